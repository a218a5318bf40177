//! Extending a route beyond its end, for a trip that must not end there.

use super::planner::{SearchStarts, turns_from_edge, turns_from_lane};
use super::reroute::{RoutingContext, reroute};
use crate::roads::Network;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::routes::{Destination, Detour};
use crate::traffic::traffic_state::TrafficState;

/// The turns that a vehicle could make at the end of its route.
pub(crate) fn turns_beyond_route(network: &Network, state: &TrafficState, id: VehicleId) -> SearchStarts {
    let (route, own) = (&state.routes[id], state.occupancy.foremost(id));
    match route.edge_count() {
        0 => turns_from_lane(network, route.node, own.lane, own.class),
        _ => turns_from_edge(network, route.destination.edge, own.class),
    }
}

/// Extends a route beyond its present end, to `wanted` or else to a random destination.
pub(crate) fn extend_route(context: &mut RoutingContext, id: VehicleId, wanted: Option<Destination>) {
    let (network, state) = (context.network, &*context.state);
    let (route, own) = (&state.routes[id], state.occupancy.foremost(id));
    let (previous, kept) = (route.destination, route.edge_count());
    let starts = turns_beyond_route(network, state, id);
    if starts.is_empty() {
        return;
    }
    let destination = wanted
        .or_else(|| context.planner.trip_ends().draw_destination(network, previous.edge, own.class, context.random));
    context.state.routes.choose_destination(id, destination.unwrap_or(previous));
    if reroute(context, id, (&starts, kept), Detour::AnyDestination) {
        context.state.routes.set_cut_short(id, false);
        // The new destination stands for the rest of the journey, wherever it is.
        context.state.routes.set_diverted(id, false);
        context.state.motion.wake(id);
    } else {
        context.state.routes.choose_destination(id, previous);
    }
}
