//! The state that the steps of planning a region share.

use glam::DVec3;

use super::plan::RegionPlan;
use super::region::Region;
use super::routing::{Alignment, CostField, RoadOccupancy, SearchArea};
use crate::roads::{RoadStructure, Side};
use crate::terrain::{Clearing, SampledTerrain};

/// A region while it is being planned: its land, the ground that roads have taken, and the plan so far.
pub(super) struct RegionDraft {
    pub region: Region,
    pub seed: u64,
    pub drive_on: Side,
    pub terrain: SampledTerrain,
    pub cost_field: CostField,
    pub occupancy: RoadOccupancy,
    pub plan: RegionPlan,
}

impl RegionDraft {
    pub(super) fn new(region: Region, seed: u64, drive_on: Side, terrain: SampledTerrain) -> Self {
        let cost_field = CostField::new(&terrain, region, seed);
        let plan = RegionPlan { land_share: cost_field.land_share(), ..RegionPlan::default() };
        Self { region, seed, drive_on, terrain, cost_field, occupancy: RoadOccupancy::new(region), plan }
    }

    pub(super) fn search_area(&self) -> SearchArea<'_> {
        SearchArea {
            region: self.region,
            terrain: &self.terrain,
            cost_field: &self.cost_field,
            occupancy: &self.occupancy,
        }
    }

    /// Keeps woods and crops back from `points`, which should be about 20 m apart.
    pub(super) fn add_clearings(&mut self, points: impl IntoIterator<Item = DVec3>, radius_m: f64) {
        self.plan.clearings.extend(points.into_iter().map(|at| Clearing { centre: at.truncate(), radius_m }));
    }

    /// Keeps woods and crops back from a road, except over its tunnels.
    pub(super) fn add_clearings_along(&mut self, road: &Alignment, radius_m: f64) {
        let is_open = |at_m: &f64| {
            road.spans.iter().all(|(span_m, structure)| *structure != RoadStructure::Tunnel || !span_m.contains(at_m))
        };
        let distances_m =
            (0..).map(|step| f64::from(step) * 18.0).take_while(|&at_m| at_m < road.centre_line.length_m());
        self.add_clearings(distances_m.filter(is_open).map(|at_m| road.centre_line.point_at(at_m)), radius_m);
    }
}
