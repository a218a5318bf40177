//! Meshes the signs that name streets, at one corner of a junction.

use glam::{DVec2, DVec3, Vec3, vec3};

use super::context::MeshContext;
use super::fixture::{RoadFixture, SIGN_WHITE};
use super::tile::{RoadTile, SHORT_POLE_M};
use crate::geom::{Quad, Surface, add_lettering};
use crate::roads::streetside::cross_section::{JunctionCorner, POLE_SETBACK_M, shifted};

const PLATE: Surface = Surface::matte(0x1C3C78);

const LOWEST_PLATE_M: f32 = SHORT_POLE_M + 0.1;
/// The plates go on top of a pole that stands this near to the corner's kerb.
const SHARED_WITHIN_M: f64 = 3.0;
const PLATE_HEIGHT_M: f32 = 0.22;
const LETTER_PITCH_M: f32 = 0.085;
const MAX_PLATE_LENGTH_M: f32 = 1.5;

/// Puts up a plate along each of a corner's two streets, on one of the junction's `short_poles` if that is near. Returns
/// false, and adds nothing, unless the streets have different names and there is room.
pub(super) fn add_street_names(
    context: &MeshContext,
    corner: &JunctionCorner,
    short_poles: &[DVec3],
    tile: &mut RoadTile,
) -> bool {
    let names = corner.arms.map(|arm| context.network.links[arm.link].street_name());
    let kerb = corner.point_at(corner.line.length_m() / 2.0);
    let foot = shifted(kerb.position, kerb.outward, POLE_SETBACK_M);
    if names[0] == names[1] || context.carriageways.is_road(foot) {
        return false;
    }
    let foot = short_poles
        .iter()
        .copied()
        .find(|pole| corner.line.nearest(pole.truncate()).1 < SHARED_WITHIN_M)
        .unwrap_or(foot);
    let mut pole = RoadFixture::new(foot, DVec2::X);
    pole.add_pole(0.035, LOWEST_PLATE_M + 2.0 * PLATE_HEIGHT_M + 0.1);
    pole.add_to_tile(tile);
    for (rank, (arm, name)) in (0u8..).zip(corner.arms.into_iter().zip(names)) {
        let Some(name) = name else { continue };
        let (mut sign, low_m) =
            (RoadFixture::new(foot, arm.outward), LOWEST_PLATE_M + f32::from(rank) * (PLATE_HEIGHT_M + 0.03));
        let end_m = (0.2 + LETTER_PITCH_M * name.chars().count() as f32).min(MAX_PLATE_LENGTH_M);
        sign.mesh.cuboid(vec3(0.03, -0.01, low_m), vec3(end_m, 0.01, low_m + PLATE_HEIGHT_M), PLATE);
        let corners = [(0.1, 0.05), (end_m - 0.07, 0.05), (end_m - 0.07, 0.17), (0.1, 0.17)];
        let face = Quad(corners.map(|(x, up_m)| Vec3::new(x, 0.0, low_m + up_m)));
        for side in [face, face.reversed()] {
            add_lettering(&mut sign.mesh, side.sub_quad(0.0..1.0, 0.0..1.0, 0.016), name, SIGN_WHITE);
        }
        sign.add_to_tile(tile);
    }
    true
}
