//! The model of a bus: a low-floor city bus. It has doors on both sides, so it suits traffic on either side of the
//! road.

use super::builder::*;
use crate::geom::{Material, Surface};

pub(super) const PAINTS: &[u32] = &[0xC8201E, 0xF0B81E, 0x1E78B8];

const DESTINATION_SIGN: Surface = Surface::new(Material::Metal, 0xF2A91E);
const SIDE_WINDOWS: u8 = 7;

pub(super) fn build(model: &mut VehicleMeshBuilder) {
    let (front_x, side) = (model.front_x(), model.body.width_m / 2.0 - 0.05);
    model.wheels(0.48, 0.3, side + 0.012);
    let sections = [[-front_x, side, 0.46, 1.3], [-3.2, side, 0.3, 1.3], [front_x, side, 0.3, 1.3]];
    model.body_shell(&sections, 0.02, PAINT);

    let cabin = model.cabin(
        [-front_x, front_x, side, 1.26],
        [-front_x + 0.08, front_x - 0.22, side - 0.04, 2.8],
        0.12,
        PAINT,
        WHITE,
    );
    model.decal(cabin.front, 0.0..0.95, 0.0..0.97, 1, GLASS);
    model.decal(cabin.side, 0.012..0.965, 0.06..0.8, 1, GLASS);
    model.decal(cabin.back, 0.16..1.0, 0.36..0.82, 1, GLASS);
    model.cuboid(-1.6..1.0, 0.0..0.8, 2.9..model.body.height_m, WHITE.shaded(0.9));

    model.end_fitting(FRONT, 0.5, 0.62..1.0, 0.68..0.86, HEAD_LAMP);
    model.end_fitting(FRONT, 0.5, 1.0..side + 0.012, 0.68..0.86, BLINKER);
    model.end_fitting(REAR, 0.6, 0.96..side + 0.012, 0.85..1.25, BRAKE_LAMP);
    model.end_fitting(REAR, 0.6, 0.96..side + 0.012, 1.25..1.47, BLINKER);
    model.near_only(|model| {
        model.end_fitting(FRONT, 0.8, 0.0..side + 0.01, 0.29..0.55, BLACK_TRIM);
        model.end_fitting(FRONT, 0.3, 0.0..0.85, 1.04..1.27, BLACK_TRIM);
        model.end_fitting(REAR, 0.8, 0.0..side + 0.01, 0.44..0.68, BLACK_TRIM);
        for louvre in [1.0, 1.12, 1.24, 1.36] {
            model.end_fitting(REAR, 0.3, 0.0..0.7, louvre..louvre + 0.06, BLACK_TRIM);
        }
        model.number_plates(0.38, 0.76);
        model.decal(cabin.front, 0.0..0.62, 0.84..0.92, 2, DESTINATION_SIGN);
        model.decal(cabin.side, 0.0..1.0, 0.86..0.92, 1, WHITE);
        for pillar in (1..SIDE_WINDOWS).map(|window| f32::from(window) / f32::from(SIDE_WINDOWS)) {
            model.decal(cabin.side, pillar - 0.005..pillar + 0.005, 0.06..0.8, 2, BLACK_TRIM);
        }
        for door in [3.85, -0.66] {
            model.side_decal(door..door + 1.22, side, 0.34..1.37, BLACK_TRIM);
            for leaf in [door + 0.06, door + 0.64] {
                model.side_decal(leaf..leaf + 0.52, side + 0.008, 0.46..1.37, GLASS);
            }
        }
        for marker in [2.3, -3.3] {
            model.side_decal(marker..marker + 0.18, side, 0.82..0.9, BLINKER);
        }
        model.cuboid(-4.6..-3.4, 0.0..0.6, 2.9..3.02, ALLOY);
        model.wing_mirror(front_x - 0.1, side - 0.12, 2.0..2.42, BLACK_TRIM);
    });
}
