//! The result of planning one region.

use glam::DVec2;

use super::place::PopulatedPlace;
use crate::roads::Road;
use crate::terrain::Clearing;

#[derive(Default)]
pub(crate) struct RegionPlan {
    pub roads: Vec<Road>,
    pub places: Vec<PopulatedPlace>,
    pub clearings: Vec<Clearing>,
    pub interchanges: Vec<DVec2>,
    /// The share of the region that is not under water.
    pub land_share: f64,
}
