//! The endless country, which is planned one region at a time.
//!
//! A region's plan is a pure function of the land and the region's coordinates. Two regions share only their gates,
//! which each computes alike from the land along their border. `planner.rs` lists the steps, and docs/country.md
//! explains them.

mod draft;
mod editing;
mod highways;
mod place;
mod places;
mod plan;
mod planner;
mod region;
mod road_types;
mod routing;

pub(crate) use place::{PlaceRank, PopulatedPlace, StreetPattern};
pub(crate) use plan::RegionPlan;
pub(crate) use planner::Country;
pub(crate) use region::{Region, RegionSet};
