//! A country without end, planned a region at a time.
//!
//! A region's plan is a pure function of the land and its own coordinates. All that two regions share is their gates,
//! which each works out alike from the land along their border. docs/country.md explains the steps.

mod alignment;
mod cities;
mod claims;
mod drawn;
mod editing;
mod gates;
mod guide;
mod interchange;
mod kinds;
mod linking;
mod motorway;
mod names;
mod patterns;
mod profile;
mod region;
mod search;
mod sites;
mod streets;

use glam::{DVec2, DVec3};

use self::alignment::Alignment;
use self::claims::Claims;
use self::guide::Going;
use self::linking::Terminal;
pub(crate) use self::patterns::Pattern;
pub(crate) use self::region::Region;
pub(crate) use self::sites::{Place, Rank};
use crate::roads::{Road, Side, Structure};
use crate::terrain::{Clearing, HeightField, Relief};

/// Roads follow the land's shape, and leave its bumps to their earthworks.
const PLANNING_SPACING_M: f64 = 16.0;
/// A gate is chosen by the land this far to both sides of its border.
const PLANNING_MARGIN_M: f64 = 224.0;

#[derive(Clone)]
pub(crate) struct Country {
    pub field: HeightField,
    pub drive_on: Side,
}

#[derive(Default)]
pub(crate) struct RegionPlan {
    pub roads: Vec<Road>,
    pub places: Vec<Place>,
    pub clearings: Vec<Clearing>,
    pub interchanges: Vec<DVec2>,
    /// The share of the region that is not under water.
    pub land_share: f64,
}

/// Where a road may leave from or arrive.
#[derive(Clone, Copy, Debug)]
struct Port {
    at: DVec3,
    outward: DVec2,
    /// What arriving here counts against a road, in metres of it.
    penalty_m: f64,
}

/// A region as it is being planned.
struct Draft {
    region: Region,
    seed: u64,
    drive_on: Side,
    relief: Relief,
    going: Going,
    claims: Claims,
    plan: RegionPlan,
}

impl Country {
    pub(crate) fn plan(&self, region: Region) -> RegionPlan {
        let seed = self.field.settings().seed;
        let relief =
            Relief::of_field(&self.field, region.centre(), Region::HALF_M + PLANNING_MARGIN_M, PLANNING_SPACING_M);
        let going = Going::survey(&relief, region, seed);
        let plan = RegionPlan { land_share: going.land_share(), ..RegionPlan::default() };
        let mut draft =
            Draft { region, seed, drive_on: self.drive_on, relief, going, claims: Claims::new(region), plan };

        // The stiffest are laid first, and the rest make way for them.
        let trunk_gates: Vec<_> = cities::motorway_crossings(&self.field, region)
            .into_iter()
            .map(|crossing| draft.motorway_gate(crossing))
            .collect();
        let is_city = cities::is_city(&self.field, region);
        let motorways = draft.lay_motorways(&trunk_gates, is_city);
        let gates = draft.country_gates(&trunk_gates);
        let mut places = draft.settle(is_city, self.field.snow_line_m(), &gates).into_iter();
        let terminals =
            places.next().into_iter().chain(motorways).chain(gates.into_iter().map(Terminal::Gate)).chain(places);
        draft.link(terminals.collect());
        draft.plan
    }
}

impl Draft {
    /// Keeps woods and crops back from points, which are about 20 m apart.
    fn mow(&mut self, points: impl IntoIterator<Item = DVec3>, radius_m: f64) {
        self.plan.clearings.extend(points.into_iter().map(|at| Clearing { centre: at.truncate(), radius_m }));
    }

    /// The same along a road, but for its tunnels.
    fn mow_beside(&mut self, road: &Alignment, radius_m: f64) {
        let is_open = |at_m: &f64| {
            road.spans.iter().all(|(span_m, structure)| *structure != Structure::Tunnel || !span_m.contains(at_m))
        };
        let places = (0..).map(|step| f64::from(step) * 18.0).take_while(|&at_m| at_m < road.line.length_m());
        self.mow(places.filter(is_open).map(|at_m| road.line.point_at(at_m)), radius_m);
    }
}
