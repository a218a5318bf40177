//! Has the buses among the random trips run the network's lines, and call at the stops that they pass.
//!
//! A bus joins a line at the stop nearest to the end of its first trip. The network has stops only if people walk.

use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::roads::streetside::BusStop;
use crate::traffic::ids::VehicleId;
use crate::traffic::routing::extension::{count_extension, extend_route, nearest_beyond_route};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::routes::{Destination, PlannedStop};
use crate::traffic::state::trip_ledger::TripSource;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleKind;

/// Every vehicle is checked once in this time.
const CHECK_PERIOD_S: f32 = 1.0;
/// A bus knows its route and its stops for at least this many edges ahead.
const EDGES_AHEAD: usize = 4;
/// In a bounded scene a trip ends after this many stops, and the next one goes on from there.
const STOPS_PER_TRIP: u8 = 12;
const DWELL_S: f32 = 10.0;

pub(super) fn run_bus_lines(context: &mut RoutingContext) {
    if !context.state.pedestrian_claims.walkways().has_stops() {
        return;
    }
    for id in context.state.vehicles.slots_due(context.state.clock, CHECK_PERIOD_S) {
        if context.state.vehicles.is_driving(id) && is_in_service(context.state, id) {
            (0..EDGES_AHEAD).all(|_| extend_to_next_stop(context, id));
            plan_next_call(context.network, context.state, id);
        }
    }
}

fn is_in_service(state: &TrafficState, id: VehicleId) -> bool {
    state.vehicles.type_of(id).kind == VehicleKind::Bus
        && state.vehicles.trip(id).as_asked.source == TripSource::Random
        && !state.routes[id].is_chosen_by_user
}

fn stop_in(state: &TrafficState, lane: LaneId) -> Option<&BusStop> {
    state.pedestrian_claims.walkways().stops_on(lane).find(|stop| !stop.is_for_scene_line)
}

fn stop_on<'a>(network: &Network, state: &'a TrafficState, edge: EdgeId) -> Option<&'a BusStop> {
    stop_in(state, network.edges[edge].lanes.get(0)?)
}

fn axle_at_m(stop: &BusStop) -> f32 {
    stop.nose_m - VehicleKind::Bus.body().front_m()
}

fn destination_at(network: &Network, stop: &BusStop) -> Destination {
    Destination::at_kerb(network.lanes[stop.lane].edge, axle_at_m(stop))
}

/// For a bus in service, the stop that follows the one on an edge.
pub(super) fn next_stop_after(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    edge: EdgeId,
) -> Option<Destination> {
    let next = stop_on(network, state, edge).filter(|_| is_in_service(state, id))?.next?;
    stop_in(state, next).map(|stop| destination_at(network, stop))
}

/// Returns whether the route was about to end, and now goes on.
fn extend_to_next_stop(context: &mut RoutingContext, id: VehicleId) -> bool {
    let (network, state) = (context.network, &*context.state);
    let (route, edges) = (&state.routes[id], state.routes[id].edge_count());
    let is_wanted = route.extensions < STOPS_PER_TRIP && state.vehicles.random_count() <= state.settings.vehicles;
    if edges > EDGES_AHEAD
        || !is_wanted
        || route.is_diverted
        || route.destination.kerb_m().is_none()
        || !context.planner.has_budget()
    {
        return false;
    }
    let nearest = || {
        nearest_beyond_route(network, state, id, |edge| stop_on(network, state, edge))
            .map(|(_, stop)| destination_at(network, stop))
    };
    let Some(next) = next_stop_after(network, state, id, route.destination.edge).or_else(nearest) else { return false };
    count_extension(context, id);
    extend_route(context, id, Some(next));
    context.state.routes[id].edge_count() > edges
}

fn plan_next_call(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let (route, current) = (&state.routes[id], network.lanes[state.occupancy.foremost(id).lane].edge);
    if !route.stops.is_empty() {
        return;
    }
    // The last edge of a trip has no call, since the bus pulls over there.
    let ahead = route.edges.iter().skip(1).rev().take(EDGES_AHEAD).filter(|&&edge| edge != current);
    if let Some(stop) = { ahead }.find_map(|&edge| stop_on(network, state, edge)) {
        let call =
            PlannedStop { lane: stop.lane, position_m: axle_at_m(stop), duration_s: DWELL_S, until: 0, leaves: None };
        state.routes.plan_stop(id, call);
    }
}
