//! Meshes what marks the two ends of a parking bay: a sign, and bollards that keep cars off the pavement.

use glam::{Vec3, vec3};

use super::context::MeshContext;
use super::fixture::{RoadFixture, SIGN_WHITE, STEEL};
use super::furniture::approach_pole;
use super::tile::RoadTile;
use crate::geom::{Material, Quad, Surface, add_lettering};
use crate::roads::Side;
use crate::roads::network::Link;
use crate::roads::streetside::cross_section::{KERB_HEIGHT_M, POLE_SETBACK_M, kerb_at, shifted};

const BOLLARD: Surface = Surface::new(Material::Metal, 0x26292C);
const SIGN_BLUE: Surface = Surface::matte(0x1C4C9C);
/// The distances beyond the end of a bay at which the sign and then the bollards stand.
const BEYOND_BAY_M: [f64; 4] = [4.5, 6.0, 7.5, 9.0];
/// Nothing stands this near to the place for a junction's sign or signal.
const CLEAR_OF_POLE_M: f64 = 0.9;
const BOLLARD_PROFILE: [(f32, f32); 7] =
    [(0.075, -0.2), (0.07, 0.16), (0.05, 0.2), (0.045, 0.8), (0.062, 0.84), (0.05, 0.92), (0.0, 0.95)];

/// `is_in_tile` says whether a distance along the link belongs to this tile.
pub(super) fn add_bay_furniture(
    context: &MeshContext,
    (link, side): (&Link, Side),
    is_in_tile: impl Fn(f64) -> bool,
    tile: &mut RoadTile,
) {
    let Some(spaces_m) = &link.side(side).parking_m else { return };
    let poles = Vec::from_iter(link.edges().map(|edge| approach_pole(context.network, edge).0));
    for (end_m, sense) in [(spaces_m.start, -1.0), (spaces_m.end, 1.0)].into_iter().filter(|end| is_in_tile(end.0)) {
        let is_entry = (sense < 0.0) == (side == context.network.drive_on);
        for (rank, beyond_m) in BEYOND_BAY_M.into_iter().enumerate() {
            let kerb = kerb_at(link, end_m + sense * beyond_m, side);
            let foot = shifted(kerb.position, kerb.outward, POLE_SETBACK_M).with_z(kerb.position.z + KERB_HEIGHT_M);
            let mut fixture = RoadFixture::new(foot, link.centre.direction_at(end_m) * sense);
            if rank == 0 && is_entry {
                add_parking_sign(&mut fixture);
            } else if link.side(side).is_widened {
                fixture.mesh.lathe(Vec3::ZERO, Vec3::Z, &BOLLARD_PROFILE, 7, BOLLARD);
            }
            if !context.carriageways.is_road(foot) && poles.iter().all(|pole| pole.distance(foot) > CLEAR_OF_POLE_M) {
                fixture.add_to_tile(tile);
            }
        }
    }
}

fn add_parking_sign(sign: &mut RoadFixture) {
    sign.add_pole(0.035, 2.75);
    let plate = Quad([(-0.21, 2.28), (0.21, 2.28), (0.21, 2.7), (-0.21, 2.7)].map(|(y, z)| vec3(0.04, y, z)));
    sign.mesh.quad(plate.reversed(), STEEL);
    sign.mesh.quad(plate, SIGN_WHITE);
    sign.mesh.quad(plate.sub_quad(0.04..0.96, 0.04..0.96, 0.005), SIGN_BLUE);
    add_lettering(&mut sign.mesh, plate.sub_quad(0.2..0.84, 0.16..0.84, 0.01), "P", SIGN_WHITE);
}
