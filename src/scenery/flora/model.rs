//! A plant's mesh, one unit tall with its foot at the origin, and the tubes and cards that it is made of.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2};

use super::cards::Card;

/// As vertex attributes: `Float32x3`, `Float32x2`, `Snorm8x4`, `Snorm8x4`, `Uint8x4`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ModelVertex {
    pub position: Vec3,
    pub uv: Vec2,
    /// On a card it is the crown's, so that a crown is lit as one mass.
    pub normal: [i8; 4],
    /// A card's true normal, by which it fades when seen edge on. Zero on a solid.
    pub face: [i8; 4],
    pub card: u8,
    /// The share of 255 of the light that the plant's own leaves let through.
    pub light: u8,
    /// How much it trembles in the wind, of 255.
    pub flutter: u8,
    /// 0 in the full model and 1 in the plain one.
    pub level: u8,
}

#[derive(Default)]
pub(crate) struct Model {
    pub vertices: Vec<ModelVertex>,
    pub indices: Vec<u32>,
}

/// A point of a surface.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

impl ModelVertex {
    pub(super) fn normal(&self) -> Vec3 {
        unpacked(self.normal)
    }

    pub(super) fn face(&self) -> Vec3 {
        unpacked(self.face)
    }
}

impl Model {
    /// Quads between rows of `columns` knots. `face` is a card's, and `tone` is from 0 to 1.
    pub(super) fn lattice(&mut self, knots: &[Knot], columns: usize, card: Card, face: Vec3, tone: f32) {
        let (first, columns) = (self.vertices.len() as u32, columns as u32);
        self.vertices.extend(knots.iter().map(|knot| ModelVertex {
            position: knot.position,
            uv: knot.uv,
            normal: packed(knot.normal),
            face: packed(face),
            card: card as u8,
            light: (tone * 255.0) as u8,
            flutter: if face == Vec3::ZERO { 0 } else { (knot.uv.y * 255.0) as u8 },
            level: 0,
        }));
        for corner in (0..knots.len() as u32 - columns).filter(|corner| corner % columns != columns - 1) {
            self.indices.extend([0, 1, columns + 1, 0, columns + 1, columns].map(|step| first + corner + step));
        }
    }

    /// Round a path of points with their radii.
    pub(super) fn tube(&mut self, path: &[(Vec3, f32)], sides: usize, card: Card) {
        let (mut knots, mut along) = (Vec::new(), 0.0);
        let mut across = (path[1].0 - path[0].0).normalize().any_orthonormal_vector();
        for (index, &(centre, radius)) in path.iter().enumerate() {
            let (before, after) = (path[index.saturating_sub(1)].0, path[(index + 1).min(path.len() - 1)].0);
            let way = (after - before).normalize();
            across = across.reject_from_normalized(way).normalize();
            along += centre.distance(before) / (TAU * path[0].1);
            knots.extend((0..=sides).map(|side| {
                let round = side as f32 / sides as f32;
                let turn = Vec2::from_angle(round * TAU);
                let normal = across * turn.x + way.cross(across) * turn.y;
                Knot { position: centre + normal * radius, normal, uv: vec2(round, along) }
            }));
        }
        self.lattice(&knots, sides + 1, card, Vec3::ZERO, 1.0);
    }

    /// From the middle of its bottom edge, up by `reach` and out each way by `half_width`.
    pub(super) fn card(
        &mut self,
        [stalk, reach, half_width]: [Vec3; 3],
        card: Card,
        tone: f32,
        normal_at: impl Fn(Vec3) -> Vec3,
    ) {
        let knots = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|uv| {
            let position = stalk + reach * uv.y + half_width * (2.0 * uv.x - 1.0);
            Knot { position, normal: normal_at(position), uv }
        });
        self.lattice(&knots, 2, card, half_width.cross(reach), tone);
    }
}

fn packed(direction: Vec3) -> [i8; 4] {
    (direction.normalize_or_zero() * 127.0).extend(0.0).to_array().map(|part| part as i8)
}

fn unpacked([x, y, z, _]: [i8; 4]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into()) / 127.0
}
