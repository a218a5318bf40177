//! Where people live: the sites of cities, towns and villages, their names, and their streets.

mod cities;
mod names;
mod sites;
mod street_patterns;
mod streets;

pub(super) use cities::{CITY_BLOCK_REGIONS, COARSE_SPACING_M, city_block_of, city_in_block, has_city};
pub(super) use sites::plan_places;
pub(super) use streets::StreetPlan;
