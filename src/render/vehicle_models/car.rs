//! A five-door fastback.

use super::workshop::*;

pub(super) fn build(shop: &mut Workshop) {
    let (nose, side) = (shop.nose(), shop.body.width_m / 2.0 - 0.05);
    shop.wheels(0.325, 0.21, side + 0.012);
    let sections = [
        [-nose, side - 0.13, 0.33, 0.90],
        [-nose + 0.10, side - 0.05, 0.27, 0.99],
        [-1.74, side, 0.22, 1.01],
        [0.00, side, 0.19, 0.97],
        [0.92, side, 0.19, 0.95],
        [1.76, side, 0.19, 0.87],
        [nose - 0.12, side - 0.07, 0.20, 0.79],
        [nose, side - 0.19, 0.23, 0.70],
    ];
    shop.shell(&sections, 0.09, PAINT);

    let cabin = shop.cabin([-1.86, 1.04, side - 0.06, 0.90], [-1.02, 0.16, side - 0.23, 1.40], 0.05, PAINT, PAINT);
    shop.decal(cabin.front, 0.0..0.93, 0.12..0.97, 1, GLASS);
    shop.decal(cabin.back, 0.12..1.0, 0.28..0.95, 1, GLASS);
    shop.decal(cabin.side, 0.035..0.89, 0.16..0.94, 1, GLASS);

    shop.fitting(1.0, 0.5, 0.38..0.66, 0.57..0.68, HEAD_LAMP);
    shop.fitting(1.0, 0.1, 0.66..0.76, 0.56..0.68, BLINKER);
    shop.fitting(1.0, 0.6, 0.0..0.56, 0.25..0.42, TRIM);
    shop.fitting(-1.0, 0.6, 0.36..0.78, 0.74..0.86, BRAKE_LAMP);
    shop.fitting(-1.0, 0.6, 0.52..0.79, 0.65..0.74, BLINKER);
    shop.up_close(|shop| {
        shop.fitting(1.0, 0.4, 0.0..0.34, 0.55..0.65, TRIM);
        shop.fitting(-1.0, 0.7, 0.0..0.74, 0.29..0.43, TRIM);
        shop.number_plates(0.38, 0.54);
        shop.decal(cabin.back, 0.72..1.0, 0.89..0.95, 2, BRAKE_LAMP);
        shop.decal(cabin.side, 0.47..0.51, 0.16..0.94, 2, TRIM);
        shop.mirror(0.66, side - 0.11, 0.97..1.08, PAINT);
        shop.flank(-0.9..0.95, side, 0.19..0.26, TRIM);
        for seam in [0.78, -0.36] {
            shop.flank(seam..seam + 0.014, side, 0.26..0.85, SEAM);
        }
        for handle in [-0.26, -1.1] {
            shop.flank(handle..handle + 0.17, side, 0.8..0.83, ALLOY);
        }
        shop.flank(0.84..0.94, side, 0.72..0.77, BLINKER);
    });
}
