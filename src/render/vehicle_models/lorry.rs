//! A rigid box lorry with its cab over the engine.

use super::workshop::*;

const CAB_BACK_M: f32 = 2.2;
const FLOOR_M: f32 = 1.15;

pub(super) fn build(shop: &mut Workshop) {
    let (nose, box_side, roof) = (shop.nose(), shop.body.width_m / 2.0 - 0.016, shop.body.height_m);
    let side = box_side - 0.1;
    shop.wheels(0.49, 0.34, side + 0.012);
    let sections = [[CAB_BACK_M, side, 0.5, 1.7], [nose - 0.14, side, 0.42, 1.7], [nose, side - 0.08, 0.42, 1.7]];
    shop.shell(&sections, 0.03, PAINT);

    let waist = [CAB_BACK_M, nose - 0.01, side - 0.02, 1.66];
    let cabin = shop.cabin(waist, [CAB_BACK_M, nose - 0.24, side - 0.08, 2.66], 0.08, PAINT, PAINT);
    shop.decal(cabin.front, 0.0..0.93, 0.08..0.86, 1, GLASS);
    shop.decal(cabin.side, 0.07..0.6, 0.1..0.84, 1, GLASS);
    // The wind deflector, and the box behind it.
    shop.cabin([CAB_BACK_M, 3.7, 0.95, 2.7], [CAB_BACK_M, 2.75, 0.88, 3.24], 0.06, PAINT, PAINT);
    let box_front = CAB_BACK_M - 0.14;
    shop.block(-nose..box_front, 0.0..box_side, FLOOR_M..roof, WHITE);
    shop.flank(-nose..box_front, box_side, 1.5..1.95, PAINT);

    shop.fitting(1.0, 0.9, 0.6..0.94, 0.62..0.8, HEAD_LAMP);
    shop.fitting(1.0, 0.9, 0.94..side + 0.016, 0.62..0.8, BLINKER);
    shop.fitting(1.0, 0.4, 0.0..0.72, 0.95..1.48, TRIM);
    shop.fitting(-1.0, 0.8, 0.56..0.92, 0.88..1.08, BRAKE_LAMP);
    shop.fitting(-1.0, 0.8, 0.92..1.16, 0.88..1.08, BLINKER);
    shop.block(-nose..CAB_BACK_M, 0.0..0.5, 0.72..FLOOR_M, TRIM);
    shop.up_close(|shop| {
        shop.fitting(1.0, 0.6, 0.0..side + 0.008, 0.38..0.86, TRIM.shaded(1.6));
        for bar in [1.06, 1.2, 1.34] {
            shop.fitting(1.0, 0.7, 0.0..0.66, bar..bar + 0.035, ALLOY);
        }
        shop.fitting(-1.0, 0.4, 0.0..1.18, 0.85..FLOOR_M, TRIM);
        shop.fitting(-1.0, 0.4, 0.0..1.1, 0.44..0.55, ALLOY);
        shop.fitting(-1.0, 0.2, 0.4..0.48, 0.55..0.85, TRIM);
        for bar in [0.0, 0.3, 0.85] {
            shop.fitting(-1.0, 0.5, bar..bar + 0.025, FLOOR_M + 0.05..roof - 0.05, ALLOY.shaded(0.75));
        }
        shop.number_plates(0.5, 0.92);
        for rail in [FLOOR_M, roof - 0.09] {
            shop.flank(-nose..box_front, box_side, rail..rail + 0.09, ALLOY);
        }
        let [rear_axle, _] = shop.axles();
        shop.block(rear_axle - 0.68..rear_axle + 0.68, 0.5..side + 0.03, 1.04..1.1, TRIM);
        shop.block(rear_axle - 0.68..rear_axle - 0.65, 0.7..side + 0.03, 0.3..1.04, TRIM);
        shop.block(0.5..1.8, 0.55..side - 0.04, 0.42..0.98, ALLOY);
        for guard in [0.5, 0.8] {
            shop.block(rear_axle + 0.8..0.4, side - 0.04..side, guard..guard + 0.09, ALLOY);
        }
        shop.flank(2.9..2.916, side, 1.1..1.66, SEAM);
        shop.flank(3.0..3.2, side, 1.46..1.52, TRIM);
        shop.flank(3.55..3.7, side, 1.0..1.08, BLINKER);
        shop.mirror(nose - 0.3, side - 0.04, 1.9..2.36, TRIM);
    });
}
