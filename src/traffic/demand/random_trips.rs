//! Trips between random places, which hold the number of vehicles at `traffic.vehicles`.

use glam::DVec2;

use super::departure::{Departure, depart, depart_from, draw_driver, joining_speed_m_s};
use crate::roads::network::RegionRanges;
use crate::traffic::routing::reroute::RoutingContext;

/// Each tick makes this many attempts to start a trip, and one more for every so many vehicles.
const ATTEMPTS_PER_TICK: u32 = 4;
const VEHICLES_PER_EXTRA_ATTEMPT: u32 = 2000;
/// The roads count as full after this many attempts in a row have found no room.
const FAILURES_WHEN_FULL: u32 = 300;
/// The first vehicles start at this share of the speed that they could have, since their leaders are not all there yet.
const FILLING_SPEED_SHARE: f32 = 0.8;

/// Spreads up to `wanted` vehicles over the network before the first tick, already moving where there is room to.
pub(crate) fn fill_network(context: &mut RoutingContext, wanted: u32) {
    let mut failures = 0;
    while context.state.vehicles.random_count() < wanted && failures < FAILURES_WHEN_FULL {
        failures = if start_moving_trip(context, None, FILLING_SPEED_SHARE, |_| true) { 0 } else { failures + 1 };
    }
    context.planner.forgive_debt();
}

/// Replaces the trips that have ended with new ones, which pull out from a kerb or drive in at the map's edge.
pub(crate) fn start_random_trips(context: &mut RoutingContext) {
    let wanted = context.state.settings.vehicles;
    for _ in 0..ATTEMPTS_PER_TICK + wanted / VEHICLES_PER_EXTRA_ATTEMPT {
        if context.state.vehicles.random_count() >= wanted || !context.planner.has_budget() {
            break;
        }
        let types = context.state.vehicles.types();
        let type_id = types.draw(context.random);
        if let Some(origin) =
            context.planner.trip_ends().draw_origin(context.network, types[type_id].class, context.random)
        {
            depart_from(context, origin, type_id, None);
        }
    }
}

/// Tries to start a trip in mid-lane, at one random place of a region or of the whole network, and at a share of the
/// speed that the place allows. Returns whether it started.
pub(crate) fn start_moving_trip(
    context: &mut RoutingContext,
    region: Option<&RegionRanges>,
    speed_share: f32,
    is_allowed: impl Fn(DVec2) -> bool,
) -> bool {
    let network = context.network;
    let type_id = context.state.vehicles.types().draw(context.random);
    let (driver, class) = (draw_driver(context, type_id), context.state.vehicles.types()[type_id].class);
    let place = context.planner.trip_ends().draw_anywhere(network, class, region, context.random);
    let Some((lane, position_m)) = place else { return false };
    if !is_allowed(network.paths.at(&network.lanes[lane].path, position_m).position) {
        return false;
    }
    let mut departure = Departure { type_id, driver, lane, position_m, speed_m_s: 0.0, is_parked: false };
    departure.speed_m_s = speed_share * joining_speed_m_s(network, context.state, &departure);
    depart(context, departure, None)
}
