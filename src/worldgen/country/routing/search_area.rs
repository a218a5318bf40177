//! What the search for a road reads about its region.

use super::cost_field::CostField;
use super::occupancy::RoadOccupancy;
use crate::terrain::SampledTerrain;
use crate::worldgen::country::region::Region;

#[derive(Clone, Copy)]
pub(crate) struct SearchArea<'a> {
    pub region: Region,
    pub terrain: &'a SampledTerrain,
    pub cost_field: &'a CostField,
    pub occupancy: &'a RoadOccupancy,
}
