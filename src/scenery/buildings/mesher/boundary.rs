//! The fences, walls and hedges round gardens and yards.

use fastrand::Rng;
use glam::Vec3;

use super::builder::BuildingMeshBuilder;
use super::garden_plants::add_hedge;
use super::wall_plane::{WallPlane, spaced};
use crate::geom::{Material, Mesh, Surface, TileDetail};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::BoundaryRun;

const COPING: Surface = Surface::matte(0xA8A49A);
/// A boundary reaches this far below its ends, since the ground between them may dip.
const FOOTING_M: f32 = 0.6;

/// Adds the boundary of a whole plot, which has one low kind and one tall kind.
pub(super) fn add_plot_boundary(builder: &mut BuildingMeshBuilder, runs: &[BoundaryRun]) {
    let rng = &mut Rng::with_seed(!builder.building.seed);
    let [low, tall] = [PlotBoundary::low(rng), PlotBoundary::tall(rng)];
    for &BoundaryRun { ends, is_low } in runs {
        let ends = ends.map(|end| builder.local(end.truncate(), end.z));
        if is_low { low } else { tall }.add_between(builder.mesh, ends, builder.detail);
    }
}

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
            Material::Foliage => add_hedge(mesh, line, self.height_m, self.surface),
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
