//! Pictures of a model from several heights, rasterised here, which stand in for it at a distance.

use glam::{IVec2, Mat3, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};

use super::cards;
use super::model::{Model, ModelVertex};
use super::sheet::{CUT, Sheet};

pub(super) const SIDE: usize = 128;
/// Level, 30 and 60 degrees down, and straight down. `impostors.wgsl` has the same.
pub(super) const VIEWS: usize = 4;
/// Leaves an empty border.
const MARGIN: f32 = 1.03;

/// What the pictures take in, in the model's units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    /// The height that they are all centred on.
    pub middle: f32,
    pub half_width: f32,
    pub half_heights: [f32; VIEWS],
}

impl Framing {
    pub(super) fn of(model: &Model) -> Self {
        let most = |measure: &dyn Fn(Vec3) -> f32| {
            model.vertices.iter().map(|vertex| measure(vertex.position)).fold(0.0, f32::max)
        };
        let middle = (most(&|point| point.z) - most(&|point| -point.z)) / 2.0;
        let half_width = most(&|point| point.xy().abs().max_element()) * MARGIN;
        let half_height = |view: usize| most(&|point| (seen_from(view) * (point - Vec3::Z * middle)).y.abs()) * MARGIN;
        Self { middle, half_width, half_heights: [half_height(0), half_height(1), half_height(2), half_width] }
    }

    /// Of a sphere round the middle that holds the model, or nearly.
    pub(crate) fn radius(&self) -> f32 {
        self.half_heights.into_iter().fold(self.half_width, f32::max)
    }
}

/// From the model's axes to right, up and toward the eye, which is to the south.
fn seen_from(view: usize) -> Mat3 {
    let (sin, cos) = (30.0 * view as f32).to_radians().sin_cos();
    Mat3::from_cols(Vec3::X, vec3(0.0, sin, cos), vec3(0.0, -cos, sin)).transpose()
}

/// `cards` are by [`cards::Card`], each with its mip levels.
pub(super) fn draw(model: &Model, framing: &Framing, cards: &[Vec<Sheet>]) -> [Sheet; VIEWS] {
    std::array::from_fn(|view| {
        let turn = seen_from(view);
        let half_size = vec2(framing.half_width, framing.half_heights[view]);
        let project = |vertex: &ModelVertex| {
            let seen = turn * (vertex.position - Vec3::Z * framing.middle);
            Corner {
                place: (seen.xy() / half_size + 1.0) * (SIDE as f32 / 2.0),
                surface: Vec4::new(vertex.uv.x, vertex.uv.y, seen.z, f32::from(vertex.light) / 255.0),
                normal: turn * vertex.normal(),
            }
        };
        let corners: Vec<Corner> = model.vertices.iter().map(project).collect();
        let mut canvas = Canvas { sheet: Sheet::blank(SIDE), nearest: vec![f32::MIN; SIDE * SIDE] };
        for triangle in model.indices.as_chunks::<3>().0 {
            let first = &model.vertices[triangle[0] as usize];
            if first.face() == Vec3::ZERO || (turn * first.face()).z.abs() > 0.2 {
                canvas.fill(triangle.map(|index| corners[index as usize]), &cards[usize::from(first.card)]);
            }
        }
        canvas.sheet
    })
}

#[derive(Clone, Copy)]
struct Corner {
    place: Vec2,
    /// The card's u and v, nearness to the eye, and light.
    surface: Vec4,
    normal: Vec3,
}

struct Canvas {
    sheet: Sheet,
    nearest: Vec<f32>,
}

impl Canvas {
    fn fill(&mut self, [a, b, c]: [Corner; 3], mips: &[Sheet]) {
        let (along, across) = (b.place - a.place, c.place - a.place);
        let area = along.perp_dot(across);
        if area.abs() < 1e-3 {
            return;
        }
        let [to_b, to_c] = [b.surface - a.surface, c.surface - a.surface];
        let card_texels = to_b.truncate().xy().perp_dot(to_c.truncate().xy()) * cards::SIDE.pow(2) as f32;
        let card = &mips[(((card_texels / area).abs().log2() / 2.0) as usize).min(mips.len() - 1)];
        let [min, max] = [a.place.min(b.place).min(c.place) + 0.5, a.place.max(b.place).max(c.place) - 0.5]
            .map(|corner| corner.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE as i32 - 1)));
        let (along, across) = (along / area, across / area);
        for y in min.y..=max.y {
            for x in min.x..=max.x {
                let offset = IVec2::new(x, y).as_vec2() + 0.5 - a.place;
                let (of_b, of_c) = (offset.perp_dot(across), along.perp_dot(offset));
                let (surface, index) = (a.surface + to_b * of_b + to_c * of_c, y as usize * SIDE + x as usize);
                if of_b.min(of_c) < 0.0 || of_b + of_c > 1.0 || surface.z <= self.nearest[index] {
                    continue;
                }
                let texel = card.at(vec2(surface.x, surface.y));
                if texel.w >= CUT {
                    let normal = a.normal + (b.normal - a.normal) * of_b + (c.normal - a.normal) * of_c;
                    let normal = (normal + vec3(texel.x, texel.y, 0.0) * 0.7).normalize_or_zero();
                    self.sheet.texels[index] = Vec4::new(normal.x, normal.y, texel.z * surface.w, 1.0);
                    self.nearest[index] = surface.z;
                }
            }
        }
    }
}
