//! Roads made from a seed: one town, or a country without end.

mod country;
mod town;

pub(crate) use country::{Country, Pattern, Place, Rank, Region, RegionPlan};
pub(crate) use town::{Town, TownSettings};
