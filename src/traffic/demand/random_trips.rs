//! Trips between random places, which hold the number of vehicles at `traffic.vehicles`.

use std::cell::LazyCell;
use std::collections::VecDeque;

use glam::DVec2;

use super::departure::{Departure, depart, draw_driver, draw_moving_departure, enter_moving};
use super::parking::{leave_space, search_for_space, uses_spaces};
use super::trip_chaining::chain_trip;
use crate::geom::IdVec;
use crate::roads::network::{EdgeId, RegionRanges};
use crate::traffic::decide::kerb::has_ample_parking;
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::trip_ledger::{AskedTrip, TripSource};
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::{VehicleTypeId, VehicleTypes};

/// Each tick makes this many attempts to start a trip, and one more for every so many vehicles.
const ATTEMPTS_PER_TICK: u32 = 4;
const VEHICLES_PER_EXTRA_ATTEMPT: u32 = 2000;
/// A trip that has found no parked vehicle to take, and no way in at the map's edge, in this time fades in at any kerb.
/// The wait is longer where there are spaces for the whole fleet, since one is then sure to turn up.
const KERB_START_AFTER_S: f32 = 3.0;
const KERB_START_WITH_AMPLE_PARKING_S: f32 = 20.0;
/// The roads count as overloaded while a trip has waited this long to start.
const OVERLOADED_AFTER_S: f32 = 30.0;
/// Every vehicle is checked once in this time for whether it must look for a parking space.
const SEARCH_PERIOD_S: f32 = 1.0;
/// The backlog has room for this many trips from the start, so that a steady tick does not allocate.
const USUAL_BACKLOG: usize = 256;

/// The random trips that have been asked for and have found no place to start yet.
pub(super) struct RandomTrips {
    backlog: VecDeque<AskedTrip>,
    waiting_by_type: IdVec<VehicleTypeId, u32>,
    /// The number of trips of each type that are to be on the road or waiting, and the sum of those numbers.
    fleet_by_type: IdVec<VehicleTypeId, u32>,
    fleet_size: u32,
}

impl RandomTrips {
    pub(super) fn new(types: &VehicleTypes) -> Self {
        let [waiting_by_type, fleet_by_type] = [(); 2].map(|()| types.ids().map(|_| 0).collect());
        Self { backlog: VecDeque::with_capacity(USUAL_BACKLOG), waiting_by_type, fleet_by_type, fleet_size: 0 }
    }

    pub(super) fn backlog(&self) -> impl Iterator<Item = &AskedTrip> {
        self.backlog.iter()
    }

    /// Asks for a new trip for each one that has ended, and tries to start those in the backlog in turn.
    pub(super) fn update(&mut self, context: &mut RoutingContext) {
        let (clock, wanted) = (context.state.clock, context.state.settings.vehicles);
        if wanted != self.fleet_size {
            self.resize_fleet(context, wanted);
        }

        let is_overloaded =
            LazyCell::new(|| self.backlog.iter().any(|trip| clock.seconds_since(trip.asked) > OVERLOADED_AFTER_S));
        while let Some(id) = context.state.vehicles.take_stopped() {
            let type_id = context.state.vehicles[id].type_id;
            if context.state.vehicles.random_count_of(type_id) <= self.fleet_by_type[type_id] {
                chain_trip(context, id, *is_overloaded);
            }
        }
        let (now, state) = (clock.now(), &mut *context.state);

        let missing = wanted.saturating_sub(state.vehicles.random_count()) as usize;
        for surplus in self.backlog.drain(missing.min(self.backlog.len())..) {
            self.waiting_by_type[surplus.type_id] -= 1;
            state.ledger.withdraw(surplus, now);
        }
        self.ask_for_missing(context.state, missing);
        for _ in 0..ATTEMPTS_PER_TICK + wanted / VEHICLES_PER_EXTRA_ATTEMPT {
            let Some(trip) = self.backlog.pop_front_if(|_| context.planner.has_budget()) else { break };
            if start_at_random_origin(context, trip) {
                self.waiting_by_type[trip.type_id] -= 1;
            } else {
                self.backlog.push_back(trip);
            }
        }
        if context.state.vehicles.random_count() > 0 && has_ample_parking(context.state) {
            let due = context.state.vehicles.slots_due(clock, SEARCH_PERIOD_S);
            due.for_each(|id| search_for_space(context, id));
        }
    }

    /// Draws the type of each place that the fleet gains. A smaller fleet is drawn afresh, since the trips that are
    /// left by then are mostly of the slower types.
    fn resize_fleet(&mut self, context: &mut RoutingContext, size: u32) {
        let vehicles = &context.state.vehicles;
        let is_first_fleet = self.fleet_size == 0 && vehicles.random_count() <= size;
        if is_first_fleet || size < self.fleet_size {
            self.fleet_by_type = vehicles
                .types()
                .ids()
                .map(|id| if is_first_fleet { vehicles.random_count_of(id) } else { 0 })
                .collect();
        }
        for _ in self.fleet_by_type.iter().sum()..size {
            self.fleet_by_type[vehicles.types().draw(context.random)] += 1;
        }
        self.fleet_size = size;
    }

    /// Fills the backlog up to `missing` trips, of the types that are short of their part of the fleet. So no type that
    /// is slow to start or to finish takes the place of others, and no lorry need fade in for a car that has parked.
    fn ask_for_missing(&mut self, state: &mut TrafficState, missing: usize) {
        for (type_id, &fleet) in self.fleet_by_type.enumerated() {
            if self.backlog.len() == missing {
                return;
            }
            let present = self.waiting_by_type[type_id] + state.vehicles.random_count_of(type_id);
            for _ in (present..fleet).take(missing - self.backlog.len()) {
                self.waiting_by_type[type_id] += 1;
                self.backlog.push_back(state.ledger.ask(type_id, TripSource::Random, state.clock.now()));
            }
        }
    }
}

/// Tries to pull out from a parking space or a kerb at one random place, or to drive in at the map's edge.
/// Returns whether the trip started.
fn start_at_random_origin(context: &mut RoutingContext, trip: AskedTrip) -> bool {
    let (network, type_id) = (context.network, trip.type_id);
    let class = context.state.vehicles.types()[type_id].class;
    let Some(origin) = context.planner.trip_ends().draw_origin(network, class, context.random) else { return false };
    let Some(position_m) = origin.kerb_m else {
        return enter_moving(context, trip, (origin.edge, 0.0), None).is_some();
    };
    let has_spaces = uses_spaces(context.state, type_id);
    if has_spaces && leave_space(context, (type_id, Some(trip)), origin.edge) {
        return true;
    }
    let has_other_way = has_spaces || context.planner.trip_ends().has_entries(class);
    let is_ample = has_spaces && has_ample_parking(context.state);
    let patience_s = if is_ample { KERB_START_WITH_AMPLE_PARKING_S } else { KERB_START_AFTER_S };
    if has_other_way && context.state.clock.seconds_since(trip.asked) < patience_s {
        return false;
    }
    let Some(lane) = network.edges[origin.edge].lanes.get(0) else { return false };
    let driver = draw_driver(context, type_id);
    let departure = Departure { type_id, driver, lane, position_m, speed_m_s: 0.0, is_parked: true };
    depart(context, Some(trip), departure, None).is_some()
}

/// Tries to start a trip in mid-lane, at one random place of a region or of the whole network, and at a share of the
/// speed that the place allows. Returns whether it started.
pub(super) fn start_moving_trip(
    context: &mut RoutingContext,
    type_id: VehicleTypeId,
    region: Option<&RegionRanges>,
    speed_share: f32,
    is_allowed: impl Fn(DVec2) -> bool,
) -> bool {
    let paths = &context.network.paths;
    draw_edge(context, type_id, region)
        .and_then(|edge| draw_moving_departure(context, (type_id, edge), speed_share))
        .filter(|it| is_allowed(paths.at(&context.network.lanes[it.lane].path, it.position_m).position))
        .is_some_and(|departure| depart(context, None, departure, None).is_some())
}

/// Tries to start a trip with a vehicle that is parked at one random place of a region. Returns whether it started.
pub(super) fn start_from_random_space(
    context: &mut RoutingContext,
    type_id: VehicleTypeId,
    region: Option<&RegionRanges>,
) -> bool {
    uses_spaces(context.state, type_id)
        && draw_edge(context, type_id, region).is_some_and(|edge| leave_space(context, (type_id, None), edge))
}

pub(super) fn draw_edge(
    context: &mut RoutingContext,
    type_id: VehicleTypeId,
    region: Option<&RegionRanges>,
) -> Option<EdgeId> {
    let class = context.state.vehicles.types()[type_id].class;
    context.planner.trip_ends().draw_any_edge(class, region, context.random)
}
