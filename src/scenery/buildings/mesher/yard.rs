//! The yard behind a house: its fences, a terrace, and perhaps a shed or a washing line.

use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::boundary::PlotBoundary;
use super::builder::BuildingMeshBuilder;
use super::forecourt::add_paving_in_lawn;
use super::garden_plants::add_shrubs_along;
use super::props::add_garden_prop;
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Surface, TileDetail};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::Yard;

/// A terrace is flat, and stands this high so that the uneven lawn does not rise through it.
const TERRACE_HEIGHT_M: f32 = 0.18;

pub(super) fn add_yard(builder: &mut BuildingMeshBuilder, yard: &Yard) {
    if builder.detail == TileDetail::Distant {
        return;
    }
    let rng = &mut Rng::with_seed(builder.building.seed.rotate_left(17));
    let local = |corner: DVec3| builder.local(corner.truncate(), corner.z);
    let ([near_left, near_right, far_right, far_left], terrace) = (yard.corners.map(local), yard.terrace().map(local));
    let (boundary, detail, mesh) = (PlotBoundary::tall(rng), builder.detail, &mut *builder.mesh);
    if builder.building.boundary.is_none() {
        for ends in [[near_left, far_left], [far_left, far_right], [far_right, near_right]] {
            boundary.add_between(mesh, ends, detail);
        }
    }
    add_paving_in_lawn(mesh, terrace.map(|corner| corner + Vec3::Z * TERRACE_HEIGHT_M));
    // Seen from within the yard, the far fence runs from left to right, and the house's wall the other way.
    let (back, house) = (WallPlane::between(far_left, far_right), WallPlane::between(terrace[1], terrace[0]));
    if rng.chance(0.55) {
        add_shed(mesh, back, rng.pick([0.6, back.width_m - 3.2]), rng);
    }
    if detail == TileDetail::Near {
        add_garden_prop(
            mesh,
            WallPlane::between(house.point(0.0, TERRACE_HEIGHT_M, 0), house.point(house.width_m, TERRACE_HEIGHT_M, 0))
                .moved_out(0.6),
            1.0,
            rng,
        );
        let side = WallPlane::between(near_left, far_left);
        add_shrubs_along(mesh, side, 3.5..side.width_m - 3.0, 0.5, rng);
        if rng.chance(0.3) {
            add_washing(mesh, WallPlane::between(far_left.lerp(near_left, 0.5), far_right.lerp(near_right, 0.5)), rng);
        }
    }
}

fn add_shed(mesh: &mut Mesh, line: WallPlane, x: f32, rng: &mut Rng) {
    let boards = Surface::new(Material::Boards, rng.pick([0x6E5238, 0x4A5C48, 0x84807A, 0x7A3A2E]));
    line.add_box(mesh, x..x + 2.6, 0.6..2.6, -0.6..2.05, boards);
    line.add_box(mesh, x - 0.12..x + 2.72, 0.48..2.8, 2.05..2.13, Surface::matte(0x3E4042));
    mesh.quad(line.moved_out(2.6).rectangle(x + 0.3..x + 1.1, 0.0..1.85, 1), boards.shaded(0.7));
    mesh.quad(line.moved_out(2.6).rectangle(x + 1.5..x + 2.3, 1.1..1.7, 1), Surface::new(Material::Glass, 0x26323C));
}

fn add_washing(mesh: &mut Mesh, line: WallPlane, rng: &mut Rng) {
    const POST: Surface = Surface::new(Material::Metal, 0x8E9296);
    let first_m = line.width_m / 2.0 - 2.0;
    for x in [first_m, first_m + 4.0] {
        line.add_box(mesh, x - 0.02..x + 0.02, -0.02..0.02, -0.4..1.85, POST);
    }
    line.add_box(mesh, first_m..first_m + 4.0, -0.005..0.005, 1.79..1.8, POST);
    for x in (0..5u8).map(|rank| first_m + 0.3 + 0.7 * f32::from(rank)) {
        let cloth = line.rectangle(x..x + rng.between_f32(0.35, 0.62), rng.between_f32(0.8, 1.35)..1.8, 1);
        let colour = Surface::matte(rng.pick([0xE8E6E0, 0xE8E6E0, 0x7A9CC0, 0xC47A78, 0x3A4458, 0xD8C880]));
        [cloth, cloth.reversed()].into_iter().for_each(|side| mesh.quad(side, colour));
    }
}
