//! Chooses which regions have a city, from the seed and from terrain that is sampled every 256 m. The origin's region
//! always has one.
//!
//! Each block of 5 × 5 regions may have one city, in one of its inner nine regions.

use glam::{DVec2, IVec2};

use crate::terrain::{HeightField, SampledTerrain};
use crate::worldgen::country::region::{Region, RngStream};

/// The regions along each side of a block that may have one city.
pub(crate) const CITY_BLOCK_REGIONS: i32 = 5;
/// The spacing of the land samples that cities and motorway corridors are chosen by.
pub(crate) const COARSE_SPACING_M: f64 = 256.0;
const SITE_RADIUS_M: f64 = 1024.0;
/// The least share of a city's site that must be dry, low, and no steeper than [`MAX_SITE_SLOPE`].
const MIN_BUILDABLE_SHARE: f64 = 0.55;
const MAX_SITE_SLOPE: f64 = 0.085;
pub(crate) fn city_block_of(region: Region) -> IVec2 {
    (region.0 + CITY_BLOCK_REGIONS / 2).div_euclid(IVec2::splat(CITY_BLOCK_REGIONS))
}

/// The region that has a block's city. `None` if the block has no suitable site.
pub(crate) fn city_in_block(field: &HeightField, block: IVec2) -> Option<Region> {
    let middle = Region(block * CITY_BLOCK_REGIONS);
    if block == IVec2::ZERO {
        return Some(middle);
    }
    let fitness = |region: Region| {
        let terrain = SampledTerrain::from_height_field(
            field,
            region.centre(),
            SITE_RADIUS_M + COARSE_SPACING_M,
            COARSE_SPACING_M,
        );
        let probes = (0..49)
            .map(|at| region.centre() + DVec2::new(f64::from(at % 7 - 3), f64::from(at / 7 - 3)) * SITE_RADIUS_M / 3.5);
        let fits = |at: &DVec2| {
            terrain.depth_m(*at) < -2.0
                && terrain.gradient(*at, COARSE_SPACING_M / 2.0).length() < MAX_SITE_SLOPE
                && terrain.height_m(*at) < field.snow_line_m() / 2.0
        };
        let share = probes.filter(fits).count() as f64 / 49.0;
        let random_bonus = 0.3 * region.rng(field.settings().seed, RngStream::City).f64();
        (share >= MIN_BUILDABLE_SHARE && fits(&region.centre())).then_some((share + random_bonus, region))
    };
    middle.with_neighbours(1).filter_map(fitness).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, region)| region)
}

pub(crate) fn has_city(field: &HeightField, region: Region) -> bool {
    (region.0 - city_block_of(region) * CITY_BLOCK_REGIONS).abs().max_element() <= 1
        && city_in_block(field, city_block_of(region)) == Some(region)
}
