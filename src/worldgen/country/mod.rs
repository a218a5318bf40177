//! A country without end, planned a region at a time.
//!
//! A region's plan is a pure function of the land and its own coordinates. All that two regions share is their gates,
//! which each works out alike from the land along their border. docs/country.md explains the steps.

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

pub(crate) use place::{Pattern, Place, Rank};
pub(crate) use plan::RegionPlan;
pub(crate) use planner::Country;
pub(crate) use region::Region;
