//! Meshes a bus stop: its box on the road, its sign at the kerb, and its shelter at the back of the pavement.

use glam::{DVec3, Vec3, vec3};

use super::context::MeshContext;
use super::fixture::RoadFixture;
use super::tile::{PAINT_LIFT_M, RoadFinish, RoadTile};
use crate::geom::{Material, Polyline, Quad, Surface, TileDetail, add_lettering};
use crate::roads::Side;
use crate::roads::network::Link;
use crate::roads::streetside::cross_section::{
    KERB_HEIGHT_M, PAVEMENT_WIDTH_M, POLE_SETBACK_M, SHELTER_BEHIND_NOSE_M, lane_edge_at, shifted,
};

const FRAME: Surface = Surface::new(Material::Metal, 0x2A2F33);
const GLASS: Surface = Surface::new(Material::Glass, 0x6C8088);
const POSTER: Surface = Surface::new(Material::Sign, 0x8CA4B0);
const FLAG: Surface = Surface::matte(0xE0B818);
const DARK_LETTERS: Surface = Surface::matte(0x1C2A22);
const PALE_LETTERS: Surface = Surface::new(Material::Sign, 0xE8E8E0);
const ZIGZAG_STEP_M: f64 = 1.75;
const ZIGZAG_STEPS: u8 = 8;
const ZIGZAG_DEPTH_M: f64 = 2.0;

/// `nose_m` is the place along the link at which the nose of a bus halts.
pub(super) fn add_bus_stop(context: &MeshContext, link: &Link, (side, nose_m): (Side, f64), tile: &mut RoadTile) {
    let sense = if side == context.network.drive_on { 1.0 } else { -1.0 };
    let kerb = |behind_m: f64| lane_edge_at(link, nose_m - sense * behind_m, side);
    let corner = |step: u8| {
        let at = kerb(ZIGZAG_STEP_M * f64::from(step) - 1.0);
        shifted(at.position, at.outward, if step.is_multiple_of(2) { -0.4 } else { -ZIGZAG_DEPTH_M })
    };
    for step in 0..ZIGZAG_STEPS {
        tile.add_line(
            &Polyline::new(vec![corner(step), corner(step + 1)]),
            (0.12, 3.0 * PAINT_LIFT_M),
            RoadFinish::Paint,
        );
    }
    let middle = kerb(SHELTER_BEHIND_NOSE_M.start.midpoint(SHELTER_BEHIND_NOSE_M.end));
    let back =
        shifted(middle.position, middle.outward, PAVEMENT_WIDTH_M + middle.extra_width_m) + DVec3::Z * KERB_HEIGHT_M;
    if !context.carriageways.is_road(back) {
        let mut shelter = RoadFixture::new(back, -middle.outward);
        add_shelter(&mut shelter, link.street_name().filter(|_| context.detail == TileDetail::Near));
        shelter.add_to_tile(tile);
    }
    let front = kerb(-0.6);
    let mut sign = RoadFixture::new(shifted(front.position, front.outward, POLE_SETBACK_M), front.outward);
    add_flag(&mut sign);
    sign.add_to_tile(tile);
}

/// The roof is a cantilever from the back, so that nothing stands where people walk.
fn add_shelter(shelter: &mut RoadFixture, name: Option<&str>) {
    let (mesh, half_m) = (&mut shelter.mesh, (SHELTER_BEHIND_NOSE_M.end - SHELTER_BEHIND_NOSE_M.start) as f32 / 2.0);
    mesh.cuboid(vec3(-0.05, -half_m - 0.1, 2.42), vec3(1.55, half_m + 0.1, 2.6), FRAME);
    mesh.cuboid(vec3(0.02, -half_m, 0.25), vec3(0.04, half_m, 2.25), GLASS);
    mesh.cuboid(vec3(0.0, half_m - 1.25, 0.45), vec3(0.07, half_m - 0.1, 2.1), POSTER);
    mesh.cuboid(vec3(0.04, -half_m + 0.1, 0.72), vec3(0.14, half_m - 1.4, 0.8), FRAME.shaded(2.5));
    mesh.cuboid(vec3(0.6, -half_m + 0.3, 2.4), vec3(0.7, half_m - 0.3, 2.43), PALE_LETTERS);
    for y in [-1.0, -0.33, 0.33, 1.0].map(|share| share * half_m) {
        mesh.cuboid(vec3(-0.02, y - 0.04, -0.5), vec3(0.08, y + 0.04, 2.45), FRAME);
    }
    if let Some(name) = name {
        let corners = [(-half_m, 2.45), (half_m, 2.45), (half_m, 2.57), (-half_m, 2.57)];
        add_lettering(mesh, Quad(corners.map(|(y, z)| vec3(1.56, y, z))), name, PALE_LETTERS);
    }
}

fn add_flag(sign: &mut RoadFixture) {
    sign.add_pole(0.04, 3.0);
    sign.mesh.cuboid(vec3(0.03, -0.012, 2.45), vec3(0.55, 0.012, 2.95), FLAG);
    sign.mesh.cuboid(vec3(-0.05, -0.16, 1.3), vec3(0.06, 0.16, 1.85), FRAME);
    let timetable = Quad([(-0.14, 1.32), (0.14, 1.32), (0.14, 1.83), (-0.14, 1.83)].map(|(y, z)| vec3(0.065, y, z)));
    sign.mesh.quad(timetable, Surface::matte(0xE4E2DA));
    sign.mesh.quad(timetable.sub_quad(0.0..1.0, 0.86..1.0, 0.004), FLAG);
    for up in (0..7u8).map(|row| 0.08 + 0.11 * f32::from(row)) {
        sign.mesh.quad(timetable.sub_quad(0.1..0.9, up..up + 0.03, 0.004), FRAME.shaded(2.5));
    }
    let face = Quad([(0.08, 2.6), (0.5, 2.6), (0.5, 2.8), (0.08, 2.8)].map(|(x, z)| Vec3::new(x, 0.0, z)));
    for side in [face, face.reversed()] {
        add_lettering(&mut sign.mesh, side.sub_quad(0.0..1.0, 0.0..1.0, 0.018), "Bus", DARK_LETTERS);
    }
}
