//! The fences, walls and hedges round gardens and yards.

use fastrand::Rng;
use glam::Vec3;

use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Surface, TileDetail};
use crate::scenery::RngExt;

const COPING: Surface = Surface::matte(0xA8A49A);
/// A boundary reaches this far below its ends, since the ground between them may dip.
const FOOTING_M: f32 = 0.6;
const SHOOT_SPACING_M: f32 = 0.07;

#[derive(Clone, Copy)]
pub(super) struct PlotBoundary {
    surface: Surface,
    height_m: f32,
}

impl PlotBoundary {
    /// A boundary that can be seen over, for the front of a garden.
    pub(super) fn low(rng: &mut Rng) -> Self {
        let (material, colour, height_m) = rng.pick([
            (Material::Foliage, 0x3E5634, 1.1),
            (Material::Foliage, 0x4A6034, 1.3),
            (Material::Brick, 0x8E5C48, 0.7),
            (Material::Matte, 0xE2E0D8, 0.95),
            (Material::Matte, 0x6E5A44, 0.95),
        ]);
        Self { surface: Surface::new(material, colour), height_m }
    }

    pub(super) fn tall(rng: &mut Rng) -> Self {
        let (material, colour) = rng.pick([
            (Material::Foliage, 0x3A5232),
            (Material::Brick, 0x8A5E4C),
            (Material::Boards, 0x7A6248),
            (Material::Boards, 0x8A857A),
            (Material::Boards, 0x5A4434),
        ]);
        Self { surface: Surface::new(material, colour), height_m: rng.between_f32(1.25, 1.7) }
    }

    pub(super) fn add_between(self, mesh: &mut Mesh, [from, to]: [Vec3; 2], detail: TileDetail) {
        let line = WallPlane::between(from, to);
        let (whole, up) = (0.0..line.width_m, -FOOTING_M..self.height_m);
        match self.surface.material {
            _ if detail != TileDetail::Near => {
                mesh.quad(line.rectangle(whole.clone(), up.clone(), 0), self.surface);
                mesh.quad(line.rectangle(whole, up, 0).reversed(), self.surface);
            }
            Material::Foliage => self.add_hedge(mesh, line),
            Material::Brick => {
                line.add_box(mesh, whole.clone(), -0.11..0.11, up, self.surface);
                line.add_box(mesh, whole, -0.15..0.15, self.height_m..self.height_m + 0.06, COPING);
            }
            Material::Boards => {
                line.add_box(mesh, whole, -0.015..0.015, up, self.surface);
                for x in spaced(line.width_m, 2.4) {
                    line.add_box(
                        mesh,
                        x - 0.05..x + 0.05,
                        -0.06..0.06,
                        -FOOTING_M..self.height_m + 0.08,
                        self.surface.shaded(0.8),
                    );
                }
            }
            _ => self.add_pickets(mesh, line),
        }
    }

    /// Adds a clipped hedge, whose top and sides wander a little.
    fn add_hedge(self, mesh: &mut Mesh, line: WallPlane) {
        let mut rng = Rng::with_seed(line.width_m.to_bits().into());
        let mut section = |x: f32, size: f32| -> Vec<Vec3> {
            let outline = [
                (0.3, -FOOTING_M),
                (0.38, 0.5),
                (0.33, 0.92),
                (0.0, 1.0),
                (-0.33, 0.92),
                (-0.38, 0.5),
                (-0.3, -FOOTING_M),
            ];
            let mut rough = || rng.between_f32(-0.06, 0.06);
            outline
                .map(|(out_m, share)| {
                    line.moved_out((out_m + rough()) * size).point(x, share * self.height_m + rough(), 0)
                })
                .into()
        };
        let mut rows = vec![section(line.width_m + 0.1, 0.0)];
        rows.extend(spaced(line.width_m, 1.3).rev().map(|x| section(x, 1.0)));
        rows.push(section(-0.1, 0.0));
        mesh.loft(&rows, false, self.surface);
        // Shoots stand out from the top and the shoulders, and break the outline.
        for x in spaced(line.width_m, SHOOT_SPACING_M) {
            let out_m = rng.between_f32(-0.37, 0.37);
            let foot = line.moved_out(out_m).point(x, self.height_m * (0.95 - 0.9 * out_m * out_m), 0);
            let (lean, turn) = (rng.in_unit_ball() * 0.07, rng.in_unit_ball().with_z(0.0).normalize_or(Vec3::X) * 0.08);
            let tip = line.moved_out(out_m * 1.25).point(x, 0.0, 0).with_z(foot.z + rng.between_f32(0.11, 0.2)) + lean;
            let [left, right, tip] =
                [foot - turn, foot + turn, tip].map(|at| mesh.vertex(at, Vec3::Z, self.surface.shaded(1.1)));
            mesh.indices.extend([tip, left, right, tip, right, left]);
        }
    }

    fn add_pickets(self, mesh: &mut Mesh, line: WallPlane) {
        for up_m in [0.25, 0.7] {
            line.add_box(mesh, 0.0..line.width_m, -0.04..0.0, up_m..up_m + 0.07, self.surface);
        }
        for x in spaced(line.width_m, 2.0) {
            line.add_box(mesh, x - 0.04..x + 0.04, -0.1..-0.02, -FOOTING_M..self.height_m + 0.06, self.surface);
        }
        for x in spaced(line.width_m, 0.2) {
            let picket = line.rectangle(x - 0.045..x + 0.045, -0.3..self.height_m, 1);
            mesh.quad(picket, self.surface);
            mesh.quad(picket.reversed(), self.surface);
        }
    }
}

/// Positions from zero to a length, both included, that are about `spacing_m` apart.
fn spaced(length_m: f32, spacing_m: f32) -> impl DoubleEndedIterator<Item = f32> {
    let steps = (length_m / spacing_m).round().max(1.0);
    (0..=steps as u16).map(move |step| length_m * f32::from(step) / steps)
}
