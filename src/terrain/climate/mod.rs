//! Warmth, moisture and aridity: generated from the seed, or looked up by longitude and latitude under a map.

mod climate_field;
mod dry_regions;

pub(super) use climate_field::{ClimateField, ClimatePlanes, TREE_LINE_SHARE, aridity_index};
pub(crate) use dry_regions::real_world_aridity;
