//! A low-floor city bus. It has doors on both sides, and so suits either side of the road.

use super::workshop::*;
use crate::geom::{Material, Surface};

const DESTINATION_SIGN: Surface = Surface::new(Material::Metal, 0xF2A91E);
const WINDOWS: u8 = 7;

pub(super) fn build(shop: &mut Workshop) {
    let (nose, side) = (shop.nose(), shop.body.width_m / 2.0 - 0.05);
    shop.wheels(0.48, 0.3, side + 0.012);
    let sections = [[-nose, side, 0.46, 1.3], [-3.2, side, 0.3, 1.3], [nose, side, 0.3, 1.3]];
    shop.shell(&sections, 0.02, PAINT);

    let cabin =
        shop.cabin([-nose, nose, side, 1.26], [-nose + 0.08, nose - 0.22, side - 0.04, 2.8], 0.12, PAINT, WHITE);
    shop.decal(cabin.front, 0.0..0.95, 0.0..0.97, 1, GLASS);
    shop.decal(cabin.side, 0.012..0.965, 0.06..0.8, 1, GLASS);
    shop.decal(cabin.back, 0.16..1.0, 0.36..0.82, 1, GLASS);
    shop.block(-1.6..1.0, 0.0..0.8, 2.9..shop.body.height_m, WHITE.shaded(0.9));

    shop.fitting(1.0, 0.5, 0.62..1.0, 0.68..0.86, HEAD_LAMP);
    shop.fitting(1.0, 0.5, 1.0..side + 0.012, 0.68..0.86, BLINKER);
    shop.fitting(-1.0, 0.6, 0.96..side + 0.012, 0.85..1.25, BRAKE_LAMP);
    shop.fitting(-1.0, 0.6, 0.96..side + 0.012, 1.25..1.47, BLINKER);
    shop.up_close(|shop| {
        shop.fitting(1.0, 0.8, 0.0..side + 0.01, 0.29..0.55, TRIM);
        shop.fitting(1.0, 0.3, 0.0..0.85, 1.04..1.27, TRIM);
        shop.fitting(-1.0, 0.8, 0.0..side + 0.01, 0.44..0.68, TRIM);
        for louvre in [1.0, 1.12, 1.24, 1.36] {
            shop.fitting(-1.0, 0.3, 0.0..0.7, louvre..louvre + 0.06, TRIM);
        }
        shop.number_plates(0.38, 0.76);
        shop.decal(cabin.front, 0.0..0.62, 0.84..0.92, 2, DESTINATION_SIGN);
        shop.decal(cabin.side, 0.0..1.0, 0.86..0.92, 1, WHITE);
        for pillar in (1..WINDOWS).map(|window| f32::from(window) / f32::from(WINDOWS)) {
            shop.decal(cabin.side, pillar - 0.005..pillar + 0.005, 0.06..0.8, 2, TRIM);
        }
        for door in [3.85, -0.66] {
            shop.flank(door..door + 1.22, side, 0.34..1.37, TRIM);
            for leaf in [door + 0.06, door + 0.64] {
                shop.flank(leaf..leaf + 0.52, side + 0.008, 0.46..1.37, GLASS);
            }
        }
        for marker in [2.3, -3.3] {
            shop.flank(marker..marker + 0.18, side, 0.82..0.9, BLINKER);
        }
        shop.block(-4.6..-3.4, 0.0..0.6, 2.9..3.02, ALLOY);
        shop.mirror(nose - 0.1, side - 0.12, 2.0..2.42, TRIM);
    });
}
