//! A plant's mesh, which is one unit tall with its foot at the origin, and the tubes and cards that it is made of. A
//! card is a flat quad with a cut-out texture of foliage.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2};

use super::card_textures::CardTexture;

/// A vertex of a plant's mesh. Its GPU attributes are `Float32x3`, `Float32x2`, `Snorm8x4`, `Snorm8x4` and `Uint8x4`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlantVertex {
    pub position: Vec3,
    pub uv: Vec2,
    /// The shading normal. A card has the normal of the whole crown, so that the crown is lit as one mass.
    pub normal: [i8; 4],
    /// A card's geometric normal, by which the card fades when seen edge on. It is zero on solid parts.
    pub face: [i8; 4],
    /// The number of the vertex's [`CardTexture`].
    pub card: u8,
    /// The fraction of the light that the plant's own leaves let through to the vertex, in 255ths.
    pub light: u8,
    /// How much the vertex trembles in the wind, in 255ths.
    pub flutter: u8,
    /// The level of detail: 0 in the full model and 1 in the simplified model.
    pub level: u8,
}

#[derive(Default)]
pub(crate) struct PlantModel {
    pub vertices: Vec<PlantVertex>,
    pub indices: Vec<u32>,
}

/// A point of a surface, from which a vertex is made.
#[derive(Clone, Copy)]
pub(super) struct SurfacePoint {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

impl PlantVertex {
    pub(super) fn normal(&self) -> Vec3 {
        unpack_snorm8(self.normal)
    }

    pub(super) fn face(&self) -> Vec3 {
        unpack_snorm8(self.face)
    }
}

impl PlantModel {
    /// Adds quads between rows of `columns` points. `face` is a card's geometric normal or zero, and `tone` is a
    /// brightness from 0 to 1.
    pub(super) fn add_quad_grid(
        &mut self,
        points: &[SurfacePoint],
        columns: usize,
        card: CardTexture,
        face: Vec3,
        tone: f32,
    ) {
        let (first, columns) = (self.vertices.len() as u32, columns as u32);
        self.vertices.extend(points.iter().map(|point| PlantVertex {
            position: point.position,
            uv: point.uv,
            normal: pack_snorm8(point.normal),
            face: pack_snorm8(face),
            card: card as u8,
            light: (tone * 255.0) as u8,
            flutter: if face == Vec3::ZERO { 0 } else { (point.uv.y * 255.0) as u8 },
            level: 0,
        }));
        for corner in (0..points.len() as u32 - columns).filter(|corner| corner % columns != columns - 1) {
            self.indices.extend([0, 1, columns + 1, 0, columns + 1, columns].map(|step| first + corner + step));
        }
    }

    /// Adds a tube round a path, given as points with their radii.
    pub(super) fn add_tube(&mut self, path: &[(Vec3, f32)], sides: usize, card: CardTexture) {
        let (mut points, mut along) = (Vec::new(), 0.0);
        let mut across = (path[1].0 - path[0].0).normalize().any_orthonormal_vector();
        for (index, &(centre, radius)) in path.iter().enumerate() {
            let (before, after) = (path[index.saturating_sub(1)].0, path[(index + 1).min(path.len() - 1)].0);
            let direction = (after - before).normalize();
            across = across.reject_from_normalized(direction).normalize();
            along += centre.distance(before) / (TAU * path[0].1);
            points.extend((0..=sides).map(|side| {
                let round = side as f32 / sides as f32;
                let turn = Vec2::from_angle(round * TAU);
                let normal = across * turn.x + direction.cross(across) * turn.y;
                SurfacePoint { position: centre + normal * radius, normal, uv: vec2(round, along) }
            }));
        }
        self.add_quad_grid(&points, sides + 1, card, Vec3::ZERO, 1.0);
    }

    /// Adds a card. `stalk` is the middle of its bottom edge, `reach` runs up the card, and `half_width` runs to its
    /// right edge.
    pub(super) fn add_card(
        &mut self,
        [stalk, reach, half_width]: [Vec3; 3],
        card: CardTexture,
        tone: f32,
        normal_at: impl Fn(Vec3) -> Vec3,
    ) {
        let points = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|uv| {
            let position = stalk + reach * uv.y + half_width * (2.0 * uv.x - 1.0);
            SurfacePoint { position, normal: normal_at(position), uv }
        });
        self.add_quad_grid(&points, 2, card, half_width.cross(reach), tone);
    }
}

fn pack_snorm8(direction: Vec3) -> [i8; 4] {
    (direction.normalize_or_zero() * 127.0).extend(0.0).to_array().map(|part| part as i8)
}

fn unpack_snorm8([x, y, z, _]: [i8; 4]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into()) / 127.0
}
