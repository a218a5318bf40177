//! The steps that plan one region of the country, in order.

use glam::DVec2;

use super::draft::RegionDraft;
use super::editing::{apply_edits, split_off_gate_stubs};
use super::highways::{Terminal, country_gates, lay_motorways, link_terminals, motorway_crossings, motorway_gate};
use super::places::{has_city, plan_places};
use super::plan::RegionPlan;
use super::region::Region;
use crate::roads::{Edits, Road, Side};
use crate::terrain::{HeightField, SampledTerrain};

/// The spacing of the land samples that roads are planned on. Roads follow the land's shape, and leave its bumps to
/// their earthworks.
const PLANNING_SPACING_M: f64 = 16.0;
/// The land is sampled this far beyond the region's borders, because a gate is chosen by the land on both sides.
const PLANNING_MARGIN_M: f64 = 224.0;

/// The planner of the endless country on one height field.
#[derive(Clone)]
pub(crate) struct Country {
    pub field: HeightField,
    pub drive_on: Side,
}

impl Country {
    pub(crate) fn plan(&self, region: Region) -> RegionPlan {
        let terrain = SampledTerrain::from_height_field(
            &self.field,
            region.centre(),
            Region::HALF_M + PLANNING_MARGIN_M,
            PLANNING_SPACING_M,
        );
        let mut draft = RegionDraft::new(region, self.field.settings().seed, self.drive_on, terrain);

        // Motorways bend least, so they are laid first and everything else makes way for them.
        let crossings = motorway_crossings(&self.field, region);
        let motorway_gates: Vec<_> = crossings.into_iter().map(|crossing| motorway_gate(&draft, crossing)).collect();
        let is_city = has_city(&self.field, region);
        let motorways = lay_motorways(&mut draft, &motorway_gates, is_city);
        let gates = country_gates(&draft, &motorway_gates);
        let places = plan_places(&mut draft, is_city, self.field.snow_line_m(), !gates.is_empty());

        // The road network grows outward from the largest place.
        let mut places = places.into_iter().map(|place| Terminal::Place(Box::new(place)));
        let terminals =
            places.next().into_iter().chain(motorways).chain(gates.into_iter().map(Terminal::Gate)).chain(places);
        link_terminals(&mut draft, terminals.collect());
        draft.plan
    }

    /// The part of a planned road that an edit can change: all but its stubs at the region's gates.
    pub(crate) fn editable_part(road: &Road) -> Option<Road> {
        split_off_gate_stubs(road).1
    }

    /// A region's roads after the user's edits, and the positions of the changes that found no road.
    pub(crate) fn edited_roads(&self, region: Region, planned: &[Road], edits: &Edits) -> (Vec<Road>, Vec<DVec2>) {
        apply_edits(&self.field, region, planned, edits)
    }
}
