//! A building's front door.

use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Surface, TileDetail};

/// The colours of doors and shutters.
pub(super) const JOINERY_COLOURS: [u32; 6] = [0x2F4A3A, 0x7A2A26, 0x27405E, 0x4A3426, 0x33353A, 0x5C7078];
pub(super) const STONE: Surface = Surface::matte(0xCFCABC);
/// The metal of gutters and drainpipes.
pub(super) const ZINC: Surface = Surface::new(Material::Metal, 0x55595C);
const FANLIGHT: Surface = Surface::new(Material::Glass, 0x26323C);
/// The step and the surround reach this far down, for ground that falls away.
const FOOTING_M: f32 = 2.0;

/// Adds a panelled door under a fanlight, in a stone surround with a step. Its middle is at `x`.
pub(super) fn add_door(mesh: &mut Mesh, plane: WallPlane, x: f32, joinery: Surface, detail: TileDetail) {
    mesh.quad(plane.rectangle(x - 0.55..x + 0.55, -0.3..2.45, 2), joinery);
    if detail != TileDetail::Near {
        return;
    }
    mesh.quad(plane.rectangle(x - 0.47..x + 0.47, 2.14..2.4, 3), FANLIGHT);
    for (left_m, z) in [x - 0.42, x + 0.06].into_iter().flat_map(|left_m| [(left_m, 0.25..0.9), (left_m, 1.12..1.95)]) {
        plane.add_projecting_box(mesh, left_m..left_m + 0.36, z, 0.075, joinery.shaded(0.82));
    }
    plane.add_projecting_box(mesh, x + 0.44..x + 0.49, 0.95..1.1, 0.12, Surface::new(Material::Metal, 0xC0A860));
    for jamb_m in [x - 0.73, x + 0.55] {
        plane.add_projecting_box(mesh, jamb_m..jamb_m + 0.18, -FOOTING_M..2.45, 0.17, STONE);
    }
    plane.add_projecting_box(mesh, x - 0.85..x + 0.85, 2.45..2.66, 0.3, STONE);
    plane.add_projecting_box(mesh, x - 0.73..x + 0.73, -FOOTING_M..0.04, 0.3, STONE.shaded(0.75));
}

/// Adds a pair of glazed doors, which stand in a shop's window and hide its display. Their middle is at `x`.
pub(super) fn add_shop_door(mesh: &mut Mesh, plane: WallPlane, x: f32, joinery: Surface) {
    const HEIGHT_M: f32 = 2.1;
    const NOTICE: Surface = Surface::matte(0xE4E0D4);
    mesh.quad(plane.rectangle(x - 0.7..x + 0.7, 0.0..HEIGHT_M, 1), FANLIGHT);
    for stile in [x - 0.8..x - 0.66, x - 0.06..x + 0.06, x + 0.66..x + 0.8] {
        plane.add_projecting_box(mesh, stile, -FOOTING_M..HEIGHT_M, 0.07, joinery);
    }
    for z in [-FOOTING_M..0.3, HEIGHT_M - 0.12..HEIGHT_M] {
        plane.add_projecting_box(mesh, x - 0.7..x + 0.7, z, 0.06, joinery);
    }
    for handle_m in [x - 0.05, x + 0.025] {
        plane.add_projecting_box(mesh, handle_m..handle_m + 0.025, 0.85..1.3, 0.13, ZINC.shaded(2.0));
    }
    mesh.quad(plane.rectangle(x + 0.25..x + 0.46, 1.3..1.58, 2), NOTICE);
}
