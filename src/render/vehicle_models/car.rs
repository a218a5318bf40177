//! The model of a car: a five-door fastback.

use super::builder::*;

pub(super) const PAINTS: &[u32] = &[
    0xE9EAE8, 0xE9EAE8, 0xB4B8BD, 0xB4B8BD, 0x62676E, 0x17181B, 0x17181B, 0xB3171B, 0xC92A1C, 0x1B3F8F, 0x2C78C4,
    0x14284B, 0x1F5C45, 0xE8B321, 0xD9661C, 0x7FB5B8,
];

pub(super) fn build(model: &mut VehicleMeshBuilder) {
    let (front_x, side) = (model.front_x(), model.body.width_m / 2.0 - 0.05);
    model.wheels(0.325, 0.21, side + 0.012);
    let sections = [
        [-front_x, side - 0.13, 0.33, 0.90],
        [-front_x + 0.10, side - 0.05, 0.27, 0.99],
        [-1.74, side, 0.22, 1.01],
        [0.00, side, 0.19, 0.97],
        [0.92, side, 0.19, 0.95],
        [1.76, side, 0.19, 0.87],
        [front_x - 0.12, side - 0.07, 0.20, 0.79],
        [front_x, side - 0.19, 0.23, 0.70],
    ];
    model.body_shell(&sections, 0.09, PAINT);

    let cabin = model.cabin([-1.86, 1.04, side - 0.06, 0.90], [-1.02, 0.16, side - 0.23, 1.40], 0.05, PAINT, PAINT);
    model.decal(cabin.front, 0.0..0.93, 0.12..0.97, 1, GLASS);
    model.decal(cabin.back, 0.12..1.0, 0.28..0.95, 1, GLASS);
    model.decal(cabin.side, 0.035..0.89, 0.16..0.94, 1, GLASS);

    model.end_fitting(FRONT, 0.5, 0.38..0.66, 0.57..0.68, HEAD_LAMP);
    model.end_fitting(FRONT, 0.1, 0.66..0.76, 0.56..0.68, BLINKER);
    model.end_fitting(FRONT, 0.6, 0.0..0.56, 0.25..0.42, BLACK_TRIM);
    model.end_fitting(REAR, 0.6, 0.36..0.78, 0.74..0.86, BRAKE_LAMP);
    model.end_fitting(REAR, 0.6, 0.52..0.79, 0.65..0.74, BLINKER);
    model.near_only(|model| {
        model.end_fitting(FRONT, 0.4, 0.0..0.34, 0.55..0.65, BLACK_TRIM);
        model.end_fitting(REAR, 0.7, 0.0..0.74, 0.29..0.43, BLACK_TRIM);
        model.number_plates(0.38, 0.54);
        model.decal(cabin.back, 0.72..1.0, 0.89..0.95, 2, BRAKE_LAMP);
        model.decal(cabin.side, 0.47..0.51, 0.16..0.94, 2, BLACK_TRIM);
        model.wing_mirror(0.66, side - 0.11, 0.97..1.08, PAINT);
        model.side_decal(-0.9..0.95, side, 0.19..0.26, BLACK_TRIM);
        for seam in [0.78, -0.36] {
            model.side_decal(seam..seam + 0.014, side, 0.26..0.85, DOOR_SEAM);
        }
        for handle in [-0.26, -1.1] {
            model.side_decal(handle..handle + 0.17, side, 0.8..0.83, ALLOY);
        }
        model.side_decal(0.84..0.94, side, 0.72..0.77, BLINKER);
    });
}
