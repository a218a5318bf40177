//! Roads generated from a seed: one town, or an endless country.

mod country;
mod street_names;
#[cfg(test)]
mod tests;
mod town;

pub(crate) use country::{Country, PlaceRank, PopulatedPlace, Region, RegionPlan, RegionSet, StreetPattern};
pub(crate) use town::{Town, TownSettings};

/// The version of the road generators. Saved edits name generated roads by position, so this number must rise whenever
/// a seed's roads move, and scenes of earlier versions must then still get their own roads.
pub(crate) const GENERATOR: i64 = 1;
