//! Bakes impostors: pictures of a plant's model from several elevations, which replace the model at a distance. The
//! pictures are rasterised on the CPU.

use glam::{IVec2, Mat3, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};

use super::card_textures;
use super::model::{PlantModel, PlantVertex};
use super::texture::{ALPHA_CUTOFF, PlantTexture};

/// The side of every impostor texture, in texels.
pub(super) const IMPOSTOR_TEXELS: usize = 128;
/// The number of views: level, 30 and 60 degrees down, and straight down. The impostors' shader has the same views.
pub(super) const VIEW_COUNT: usize = 4;
/// The views are enlarged by this factor, which leaves an empty border round the plant.
const BORDER_SCALE: f32 = 1.03;

/// The part of a model that its impostor's views cover, in the model's units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImpostorFraming {
    /// The height on which all the views are centred.
    pub centre_height: f32,
    pub half_width: f32,
    pub half_heights: [f32; VIEW_COUNT],
}

impl ImpostorFraming {
    pub(super) fn of_model(model: &PlantModel) -> Self {
        let most = |measure: &dyn Fn(Vec3) -> f32| {
            model.vertices.iter().map(|vertex| measure(vertex.position)).fold(0.0, f32::max)
        };
        let middle = (most(&|point| point.z) - most(&|point| -point.z)) / 2.0;
        let half_width = most(&|point| point.xy().abs().max_element()) * BORDER_SCALE;
        let half_height =
            |view: usize| most(&|point| (view_from_model(view) * (point - Vec3::Z * middle)).y.abs()) * BORDER_SCALE;
        Self {
            centre_height: middle,
            half_width,
            half_heights: [half_height(0), half_height(1), half_height(2), half_width],
        }
    }

    /// The radius of a sphere round the views' centre that contains the model, or nearly.
    pub(crate) fn radius(&self) -> f32 {
        self.half_heights.into_iter().fold(self.half_width, f32::max)
    }
}

/// The rotation from the model's axes to a view's axes: right, up and toward the camera, which is to the south.
fn view_from_model(view: usize) -> Mat3 {
    let (sin, cos) = (30.0 * view as f32).to_radians().sin_cos();
    Mat3::from_cols(Vec3::X, vec3(0.0, sin, cos), vec3(0.0, -cos, sin)).transpose()
}

/// Rasterises each view of a model. `cards` holds the mip levels of each [`card_textures::CardTexture`].
pub(super) fn bake_views(
    model: &PlantModel,
    framing: &ImpostorFraming,
    cards: &[Vec<PlantTexture>],
) -> [PlantTexture; VIEW_COUNT] {
    std::array::from_fn(|view| {
        let rotation = view_from_model(view);
        let half_size = vec2(framing.half_width, framing.half_heights[view]);
        let project = |vertex: &PlantVertex| {
            let seen = rotation * (vertex.position - Vec3::Z * framing.centre_height);
            ProjectedVertex {
                position: (seen.xy() / half_size + 1.0) * (IMPOSTOR_TEXELS as f32 / 2.0),
                attributes: Vec4::new(vertex.uv.x, vertex.uv.y, seen.z, f32::from(vertex.light) / 255.0),
                normal: rotation * vertex.normal(),
            }
        };
        let corners: Vec<ProjectedVertex> = model.vertices.iter().map(project).collect();
        let mut rasteriser = ImpostorRasteriser {
            texture: PlantTexture::blank(IMPOSTOR_TEXELS),
            nearest: vec![f32::MIN; IMPOSTOR_TEXELS * IMPOSTOR_TEXELS],
        };
        for triangle in model.indices.as_chunks::<3>().0 {
            let first = &model.vertices[triangle[0] as usize];
            if first.face() == Vec3::ZERO || (rotation * first.face()).z.abs() > 0.2 {
                rasteriser
                    .fill_triangle(triangle.map(|index| corners[index as usize]), &cards[usize::from(first.card)]);
            }
        }
        rasteriser.texture
    })
}

#[derive(Clone, Copy)]
struct ProjectedVertex {
    position: Vec2,
    /// The texture's u and v, the nearness to the camera, and the baked light.
    attributes: Vec4,
    normal: Vec3,
}

struct ImpostorRasteriser {
    texture: PlantTexture,
    /// The depth buffer: for each texel, the greatest nearness to the camera that has been drawn.
    nearest: Vec<f32>,
}

impl ImpostorRasteriser {
    fn fill_triangle(&mut self, [a, b, c]: [ProjectedVertex; 3], mips: &[PlantTexture]) {
        let (along, across) = (b.position - a.position, c.position - a.position);
        let area = along.perp_dot(across);
        if area.abs() < 1e-3 {
            return;
        }
        let [to_b, to_c] = [b.attributes - a.attributes, c.attributes - a.attributes];
        let card_texels =
            to_b.truncate().xy().perp_dot(to_c.truncate().xy()) * card_textures::CARD_TEXELS.pow(2) as f32;
        let card = &mips[(((card_texels / area).abs().log2() / 2.0) as usize).min(mips.len() - 1)];
        let [min, max] =
            [a.position.min(b.position).min(c.position) + 0.5, a.position.max(b.position).max(c.position) - 0.5]
                .map(|corner| corner.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(IMPOSTOR_TEXELS as i32 - 1)));
        let (along, across) = (along / area, across / area);
        for y in min.y..=max.y {
            for x in min.x..=max.x {
                let offset = IVec2::new(x, y).as_vec2() + 0.5 - a.position;
                let (weight_b, weight_c) = (offset.perp_dot(across), along.perp_dot(offset));
                let (attributes, index) =
                    (a.attributes + to_b * weight_b + to_c * weight_c, y as usize * IMPOSTOR_TEXELS + x as usize);
                if weight_b.min(weight_c) < 0.0 || weight_b + weight_c > 1.0 || attributes.z <= self.nearest[index] {
                    continue;
                }
                let texel = card.at(vec2(attributes.x, attributes.y));
                if texel.w >= ALPHA_CUTOFF {
                    let normal = a.normal + (b.normal - a.normal) * weight_b + (c.normal - a.normal) * weight_c;
                    let normal = (normal + vec3(texel.x, texel.y, 0.0) * 0.7).normalize_or_zero();
                    self.texture.texels[index] = Vec4::new(normal.x, normal.y, texel.z * attributes.w, 1.0);
                    self.nearest[index] = attributes.z;
                }
            }
        }
    }
}
