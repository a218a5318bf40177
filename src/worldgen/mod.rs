//! Roads made from a seed: one town, or a country without end.

mod country;
mod town;

pub(crate) use country::{Country, Pattern, Place, Rank, Region, RegionPlan};
pub(crate) use town::{Town, TownSettings};

/// Saved edits name generated roads by their places. So this rises whenever a seed's roads move, and the scenes of
/// earlier generators must then still get theirs.
pub(crate) const GENERATOR: i64 = 1;
