//! Positions on and in front of one wall: metres along it from its left end, up from its foot, and out from its face.

use std::ops::Range;

use glam::Vec3;

use crate::geom::{Mesh, Quad, Surface};

/// How far each layer of detail stands out from the layer behind it, so that the depth buffer tells them apart.
const LAYER_M: f32 = 0.03;

#[derive(Clone, Copy)]
pub(super) struct WallPlane {
    /// The wall's left end as seen from outside.
    left: Vec3,
    /// The unit vector to the right, which follows any slope of the wall's foot.
    along: Vec3,
    pub width_m: f32,
}

impl WallPlane {
    pub(super) fn between(left: Vec3, right: Vec3) -> Self {
        let (along, width_m) = (right - left).normalize_and_length();
        Self { left, along, width_m }
    }

    /// The parallel plane that lies `out_m` further out from the wall.
    pub(super) fn moved_out(self, out_m: f32) -> Self {
        Self { left: self.left + self.along.cross(Vec3::Z) * out_m, ..self }
    }

    /// The distances along the wall and up it to a point.
    pub(super) fn locate(self, point: Vec3) -> [f32; 2] {
        [(point - self.left).dot(self.along), point.z - self.left.z]
    }

    pub(super) fn point(self, along_m: f32, up_m: f32, layer: u8) -> Vec3 {
        self.moved_out(LAYER_M * f32::from(layer)).left + self.along * along_m + Vec3::Z * up_m
    }

    /// A rectangle parallel to the wall, spanning `x` along and `z` up, and standing `layer` layers out from the wall.
    pub(super) fn rectangle(self, x: Range<f32>, z: Range<f32>, layer: u8) -> Quad {
        Quad(
            [(x.start, z.start), (x.end, z.start), (x.end, z.end), (x.start, z.end)]
                .map(|(x, z)| self.point(x, z, layer)),
        )
    }

    /// Adds a box that spans `x` along and `z` up, and projects `out_m` from the wall.
    pub(super) fn add_projecting_box(
        self,
        mesh: &mut Mesh,
        x: Range<f32>,
        z: Range<f32>,
        out_m: f32,
        surface: Surface,
    ) {
        mesh.extrude(self.rectangle(x, z, 0), out_m, surface);
    }

    /// Adds the underside, the front and the top of a projecting box, whose ends are too small to be missed.
    pub(super) fn add_ledge(self, mesh: &mut Mesh, x: Range<f32>, z: Range<f32>, out_m: f32, surface: Surface) {
        let [Quad(back), Quad(front)] =
            [self, self.moved_out(out_m)].map(|plane| plane.rectangle(x.clone(), z.clone(), 0));
        for face in [[back[0], back[1], front[1], front[0]], front, [front[3], front[2], back[2], back[3]]] {
            mesh.face(&face, surface);
        }
    }

    /// Adds a closed box that spans `x` along, `out` from the wall and `z` up.
    pub(super) fn add_box(self, mesh: &mut Mesh, x: Range<f32>, out: Range<f32>, z: Range<f32>, surface: Surface) {
        let back = self.moved_out(out.start).rectangle(x, z, 0);
        mesh.extrude(back, out.end - out.start, surface);
        mesh.quad(back.reversed(), surface);
    }
}

/// Positions from zero to a length, both included, that are about `spacing_m` apart.
pub(super) fn spaced(length_m: f32, spacing_m: f32) -> impl DoubleEndedIterator<Item = f32> {
    let steps = (length_m / spacing_m).round().max(1.0);
    (0..=steps as u16).map(move |step| length_m * f32::from(step) / steps)
}
