//! A high-roofed panel van.

use super::workshop::*;

pub(super) fn build(shop: &mut Workshop) {
    let (nose, side) = (shop.nose(), shop.body.width_m / 2.0 - 0.06);
    shop.wheels(0.35, 0.22, side + 0.012);
    let sections = [
        [-nose, side, 0.36, 1.26],
        [-1.9, side, 0.27, 1.26],
        [1.2, side, 0.25, 1.26],
        [2.15, side, 0.25, 1.17],
        [nose - 0.12, side - 0.06, 0.26, 1.07],
        [nose, side - 0.16, 0.28, 0.95],
    ];
    shop.shell(&sections, 0.08, PAINT);

    let cabin = shop.cabin([-nose, 1.86, side, 1.15], [-nose + 0.06, 0.98, side - 0.1, 2.06], 0.14, PAINT, PAINT);
    shop.decal(cabin.front, 0.0..0.92, 0.12..0.88, 1, GLASS);
    shop.decal(cabin.side, 0.03..0.27, 0.14..0.82, 1, GLASS);
    shop.decal(cabin.back, 0.2..0.92, 0.26..0.78, 1, GLASS);

    shop.fitting(1.0, 0.4, 0.45..0.72, 0.76..0.93, HEAD_LAMP);
    shop.fitting(1.0, 0.1, 0.72..0.83, 0.76..0.93, BLINKER);
    shop.fitting(1.0, 0.7, 0.0..0.83, 0.27..0.58, TRIM);
    shop.fitting(-1.0, 0.6, 0.76..side + 0.01, 0.85..1.16, BRAKE_LAMP);
    shop.fitting(-1.0, 0.6, 0.76..side + 0.01, 0.70..0.85, BLINKER);
    shop.up_close(|shop| {
        shop.fitting(1.0, 0.4, 0.0..0.41, 0.63..0.89, TRIM);
        shop.fitting(-1.0, 0.9, 0.0..side + 0.01, 0.33..0.54, TRIM);
        shop.fitting(-1.0, 0.2, 0.0..0.008, 0.54..1.15, SEAM);
        shop.number_plates(0.4, 0.62);
        shop.decal(cabin.back, 0.99..1.0, 0.0..0.95, 1, SEAM);
        shop.decal(cabin.back, 0.8..1.0, 0.9..0.96, 2, BRAKE_LAMP);
        for panel in [0.32..0.62, 0.65..0.96] {
            shop.decal(cabin.side, panel, 0.2..0.82, 1, PAINT.shaded(0.9));
        }
        shop.mirror(1.42, side - 0.04, 1.28..1.54, TRIM);
        shop.flank(-0.96..1.26, side, 0.42..0.56, TRIM);
        for seam in [0.55, -0.9] {
            shop.flank(seam..seam + 0.016, side, 0.56..1.15, SEAM);
        }
        for handle in [0.64, 0.28] {
            shop.flank(handle..handle + 0.18, side, 1.02..1.07, TRIM);
        }
        shop.flank(1.5..1.62, side, 0.92..0.98, BLINKER);
    });
}
