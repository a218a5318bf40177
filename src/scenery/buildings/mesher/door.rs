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

/// Adds a glazed door with a push bar, which stands in a shop's window. Its middle is at `x`.
pub(super) fn add_shop_door(mesh: &mut Mesh, plane: WallPlane, x: f32, joinery: Surface) {
    for jamb_m in [x - 0.58, x + 0.5] {
        plane.add_projecting_box(mesh, jamb_m..jamb_m + 0.08, -FOOTING_M..2.2, 0.1, joinery);
    }
    for z in [-FOOTING_M..0.25, 2.08..2.2] {
        plane.add_projecting_box(mesh, x - 0.5..x + 0.5, z, 0.08, joinery);
    }
    plane.add_projecting_box(mesh, x - 0.5..x + 0.5, 1.0..1.05, 0.12, ZINC.shaded(1.8));
}
