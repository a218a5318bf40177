//! The model of a van: a high-roofed panel van.

use super::builder::*;

pub(super) const PAINTS: &[u32] = &[0xEEEEEA, 0xEEEEEA, 0xEEEEEA, 0xA9AEB4, 0xF0BC1A, 0x24508F];

pub(super) fn build(model: &mut VehicleMeshBuilder) {
    let (front_x, side) = (model.front_x(), model.body.width_m / 2.0 - 0.06);
    model.wheels(0.35, 0.22, side + 0.012);
    let sections = [
        [-front_x, side, 0.36, 1.26],
        [-1.9, side, 0.27, 1.26],
        [1.2, side, 0.25, 1.26],
        [2.15, side, 0.25, 1.17],
        [front_x - 0.12, side - 0.06, 0.26, 1.07],
        [front_x, side - 0.16, 0.28, 0.95],
    ];
    model.body_shell(&sections, 0.08, PAINT);

    let cabin =
        model.cabin([-front_x, 1.86, side, 1.15], [-front_x + 0.06, 0.98, side - 0.1, 2.06], 0.14, PAINT, PAINT);
    model.decal(cabin.front, 0.0..0.92, 0.12..0.88, 1, GLASS);
    model.decal(cabin.side, 0.03..0.27, 0.14..0.82, 1, GLASS);
    model.decal(cabin.back, 0.2..0.92, 0.26..0.78, 1, GLASS);

    model.end_fitting(FRONT, 0.4, 0.45..0.72, 0.76..0.93, HEAD_LAMP);
    model.end_fitting(FRONT, 0.1, 0.72..0.83, 0.76..0.93, BLINKER);
    model.end_fitting(FRONT, 0.7, 0.0..0.83, 0.27..0.58, BLACK_TRIM);
    model.end_fitting(REAR, 0.6, 0.76..side + 0.01, 0.85..1.16, BRAKE_LAMP);
    model.end_fitting(REAR, 0.6, 0.76..side + 0.01, 0.70..0.85, BLINKER);
    model.near_only(|model| {
        model.end_fitting(FRONT, 0.4, 0.0..0.41, 0.63..0.89, BLACK_TRIM);
        model.end_fitting(REAR, 0.9, 0.0..side + 0.01, 0.33..0.54, BLACK_TRIM);
        model.end_fitting(REAR, 0.2, 0.0..0.008, 0.54..1.15, DOOR_SEAM);
        model.number_plates(0.4, 0.62);
        model.decal(cabin.back, 0.99..1.0, 0.0..0.95, 1, DOOR_SEAM);
        model.decal(cabin.back, 0.8..1.0, 0.9..0.96, 2, BRAKE_LAMP);
        for panel in [0.32..0.62, 0.65..0.96] {
            model.decal(cabin.side, panel, 0.2..0.82, 1, PAINT.shaded(0.9));
        }
        model.wing_mirror(1.42, side - 0.04, 1.28..1.54, BLACK_TRIM);
        model.side_decal(-0.96..1.26, side, 0.42..0.56, BLACK_TRIM);
        for seam in [0.55, -0.9] {
            model.side_decal(seam..seam + 0.016, side, 0.56..1.15, DOOR_SEAM);
        }
        for handle in [0.64, 0.28] {
            model.side_decal(handle..handle + 0.18, side, 1.02..1.07, BLACK_TRIM);
        }
        model.side_decal(1.5..1.62, side, 0.92..0.98, BLINKER);
    });
}
