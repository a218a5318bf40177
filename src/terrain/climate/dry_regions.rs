//! The aridity of real places, from a very coarse table of the world's deserts and dry-summer coasts. It only tints the
//! land and thins its plants.

use glam::DVec2;

use crate::terrain::sampling::smoothstep;

/// Each row is an ellipse: the longitude and latitude of its centre, its two radii in degrees, and the aridity within
/// it.
const DRY_REGIONS: [[f64; 5]; 13] = [
    [10.0, 23.0, 32.0, 10.0, 1.0],   // Sahara
    [48.0, 26.0, 16.0, 12.0, 1.0],   // Arabia
    [64.0, 35.0, 14.0, 13.0, 0.85],  // Iran to the Aral Sea
    [96.0, 41.0, 20.0, 6.0, 0.9],    // Taklamakan and Gobi
    [44.0, 7.0, 7.0, 7.0, 0.7],      // Horn of Africa
    [19.0, -26.0, 8.0, 8.0, 0.85],   // Kalahari and Namib
    [131.0, -25.5, 17.0, 8.5, 0.9],  // Australia's interior
    [-111.0, 33.0, 9.0, 10.5, 0.95], // Sonora to the Great Basin
    [-71.0, -20.0, 4.5, 13.0, 1.0],  // Atacama
    [-68.0, -42.0, 4.5, 11.0, 0.7],  // Patagonia
    [15.0, 38.0, 30.0, 8.5, 0.4],    // Mediterranean
    [-120.0, 36.0, 4.5, 5.5, 0.5],   // California
    [117.0, -32.0, 4.0, 4.0, 0.45],  // South-west Australia
];

/// The aridity at a longitude and latitude, from 0 where grass is green all year to 1 in a desert. High ground is
/// wetter.
pub(crate) fn real_world_aridity(degrees: DVec2, height_m: f64) -> f64 {
    let within = |[lon, lat, east_west, north_south, aridity]: [f64; 5]| {
        let out = ((degrees - DVec2::new(lon, lat)) / DVec2::new(east_west, north_south)).length();
        aridity * (1.0 - smoothstep(0.7, 1.1, out))
    };
    (DRY_REGIONS.into_iter().map(within).fold(0.0, f64::max) - 0.3 * smoothstep(500.0, 1300.0, height_m)).max(0.0)
}
