//! Extending a route beyond its end, for a trip that must not end there.

use smallvec::SmallVec;

use super::planner::{SearchStarts, turns_from_edge, turns_from_lane};
use super::reroute::{RoutingContext, reroute};
use crate::roads::Network;
use crate::roads::network::{EdgeId, RoutingNodeId};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::routes::{Destination, Detour};
use crate::traffic::traffic_state::TrafficState;

/// A search beyond the end of a route gives up after this many edges.
const MAX_EDGES_SEARCHED: usize = 48;

/// The turns that a vehicle could make at the end of its route.
fn turns_beyond_route(network: &Network, state: &TrafficState, id: VehicleId) -> SearchStarts {
    let (route, own) = (&state.routes[id], state.occupancy.foremost(id));
    match route.edge_count() {
        0 => turns_from_lane(network, route.node, own.lane, own.class),
        _ => turns_from_edge(network, route.destination.edge, own.class),
    }
}

/// The open edge that is fewest turns beyond the end of a route, among those on which `find` finds something.
pub(crate) fn nearest_beyond_route<T>(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    find: impl Fn(EdgeId) -> Option<T>,
) -> Option<(EdgeId, T)> {
    let (graph, class) = (&network.routing_graph, state.vehicles.class_of(id));
    let mut nodes: SmallVec<[RoutingNodeId; MAX_EDGES_SEARCHED + 16]> =
        turns_beyond_route(network, state, id).iter().map(|&(node, _)| node).collect();
    for rank in 0..MAX_EDGES_SEARCHED {
        let (node, edge) = nodes.get(rank).map(|&node| (node, graph.edge_of(node)))?;
        if state.travel_times.is_closed(edge) {
            continue;
        }
        if let Some(found) = find(edge) {
            return Some((edge, found));
        }
        for (next, _) in graph.exits(node, class) {
            if nodes.len() < MAX_EDGES_SEARCHED && !nodes.contains(&next) {
                nodes.push(next);
            }
        }
    }
    None
}

/// Counts an attempt to extend a route toward the limit that ends its trip. An endless world counts none, since a trip
/// there must not end in sight.
pub(crate) fn count_extension(context: &mut RoutingContext, id: VehicleId) {
    if context.network.regions.is_empty() {
        context.state.routes.count_extension(id);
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
