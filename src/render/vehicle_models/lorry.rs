//! The model of a lorry: a rigid box lorry with its cab over the engine.

use super::builder::*;

pub(super) const PAINTS: &[u32] = &[0xE6E6E2, 0xB5211E, 0x1D4C96, 0x23704A, 0xE07B1A];

/// The x of the cab's back wall.
const CAB_BACK_M: f32 = 2.2;
/// The height of the cargo box's floor.
const FLOOR_M: f32 = 1.15;

pub(super) fn build(model: &mut VehicleMeshBuilder) {
    let (front_x, box_side, roof) = (model.front_x(), model.body.width_m / 2.0 - 0.016, model.body.height_m);
    let side = box_side - 0.1;
    model.wheels(0.49, 0.34, side + 0.012);
    let sections = [[CAB_BACK_M, side, 0.5, 1.7], [front_x - 0.14, side, 0.42, 1.7], [front_x, side - 0.08, 0.42, 1.7]];
    model.body_shell(&sections, 0.03, PAINT);

    let waist = [CAB_BACK_M, front_x - 0.01, side - 0.02, 1.66];
    let cabin = model.cabin(waist, [CAB_BACK_M, front_x - 0.24, side - 0.08, 2.66], 0.08, PAINT, PAINT);
    model.decal(cabin.front, 0.0..0.93, 0.08..0.86, 1, GLASS);
    model.decal(cabin.side, 0.07..0.6, 0.1..0.84, 1, GLASS);
    // The next parts are the wind deflector on the cab's roof, and the cargo box behind it.
    model.cabin([CAB_BACK_M, 3.7, 0.95, 2.7], [CAB_BACK_M, 2.75, 0.88, 3.24], 0.06, PAINT, PAINT);
    let box_front = CAB_BACK_M - 0.14;
    model.cuboid(-front_x..box_front, 0.0..box_side, FLOOR_M..roof, WHITE);
    model.side_decal(-front_x..box_front, box_side, 1.5..1.95, PAINT);

    model.end_fitting(FRONT, 0.9, 0.6..0.94, 0.62..0.8, HEAD_LAMP);
    model.end_fitting(FRONT, 0.9, 0.94..side + 0.016, 0.62..0.8, BLINKER);
    model.end_fitting(FRONT, 0.4, 0.0..0.72, 0.95..1.48, BLACK_TRIM);
    model.end_fitting(REAR, 0.8, 0.56..0.92, 0.88..1.08, BRAKE_LAMP);
    model.end_fitting(REAR, 0.8, 0.92..1.16, 0.88..1.08, BLINKER);
    model.cuboid(-front_x..CAB_BACK_M, 0.0..0.5, 0.72..FLOOR_M, BLACK_TRIM);
    model.near_only(|model| {
        model.end_fitting(FRONT, 0.6, 0.0..side + 0.008, 0.38..0.86, BLACK_TRIM.shaded(1.6));
        for bar in [1.06, 1.2, 1.34] {
            model.end_fitting(FRONT, 0.7, 0.0..0.66, bar..bar + 0.035, ALLOY);
        }
        model.end_fitting(REAR, 0.4, 0.0..1.18, 0.85..FLOOR_M, BLACK_TRIM);
        model.end_fitting(REAR, 0.4, 0.0..1.1, 0.44..0.55, ALLOY);
        model.end_fitting(REAR, 0.2, 0.4..0.48, 0.55..0.85, BLACK_TRIM);
        for bar in [0.0, 0.3, 0.85] {
            model.end_fitting(REAR, 0.5, bar..bar + 0.025, FLOOR_M + 0.05..roof - 0.05, ALLOY.shaded(0.75));
        }
        model.number_plates(0.5, 0.92);
        for rail in [FLOOR_M, roof - 0.09] {
            model.side_decal(-front_x..box_front, box_side, rail..rail + 0.09, ALLOY);
        }
        let [rear_axle, _] = model.axle_xs();
        model.cuboid(rear_axle - 0.68..rear_axle + 0.68, 0.5..side + 0.03, 1.04..1.1, BLACK_TRIM);
        model.cuboid(rear_axle - 0.68..rear_axle - 0.65, 0.7..side + 0.03, 0.3..1.04, BLACK_TRIM);
        model.cuboid(0.5..1.8, 0.55..side - 0.04, 0.42..0.98, ALLOY);
        for guard in [0.5, 0.8] {
            model.cuboid(rear_axle + 0.8..0.4, side - 0.04..side, guard..guard + 0.09, ALLOY);
        }
        model.side_decal(2.9..2.916, side, 1.1..1.66, DOOR_SEAM);
        model.side_decal(3.0..3.2, side, 1.46..1.52, BLACK_TRIM);
        model.side_decal(3.55..3.7, side, 1.0..1.08, BLINKER);
        model.wing_mirror(front_x - 0.3, side - 0.04, 1.9..2.36, BLACK_TRIM);
    });
}
