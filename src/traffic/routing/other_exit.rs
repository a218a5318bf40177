//! Finding another way out of a junction for a driver whose exit has no room.

use smallvec::SmallVec;

use super::planner::turns_from_lane;
use super::reroute::{RoutingContext, reroute};
use crate::roads::Network;
use crate::roads::network::{ConnectorId, EdgeId, LaneId, RoutingNodeId};
use crate::traffic::decide::junction::request_admission;
use crate::traffic::decide::room::{can_wait_on, has_room_after};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::lane_plan::LanePlan;
use crate::traffic::state::routes::Detour;
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::traffic_state::TrafficState;

/// Finds a route that leaves the junction ahead by another exit, one that has room now.
pub(super) fn take_other_exit(context: &mut RoutingContext, id: VehicleId, detour: Detour) {
    let (network, state) = (context.network, &*context.state);
    let refused_lane = state.routes.lane_plan(id).next_connector.map(|next| network.connectors[next].to);
    // If the full lane lies beyond lanes that are crossed in one go, the way out may branch off at any of them.
    let is_rerouted = match state.vehicles[id].refusal {
        Some(AdmissionRefusal::NoRoom(full)) if Some(full) != refused_lane => {
            blocked_edge(network, state, id, full).is_some_and(|edge| avoid_edge(context, id, edge, detour))
        }
        _ => false,
    };
    if is_rerouted || reroute_by_open_exit(context, id, refused_lane, detour) {
        context.state.stats.recoveries += 1;
    }
}

/// The edge of a vehicle's route that a full lane keeps it from. A full lane that is not on the route has a queue that
/// stands across one of the vehicle's turns, and avoiding that lane would change nothing.
fn blocked_edge(network: &Network, state: &TrafficState, id: VehicleId, full: LaneId) -> Option<EdgeId> {
    if state.routes[id].edges.contains(&network.lanes[full].edge) {
        return Some(network.lanes[full].edge);
    }
    let &blocked = request_admission(network, state, id).connectors.last()?;
    Some(network.lanes[network.connectors[blocked].to].edge)
}

/// Finds a route from the foremost lane that does not enter an edge. Returns whether there is one.
fn avoid_edge(context: &mut RoutingContext, id: VehicleId, avoided: EdgeId, detour: Detour) -> bool {
    let own = context.state.occupancy.foremost(id);
    let starts = turns_from_lane(context.network, context.state.routes[id].node, own.lane, own.class);
    let was_closed = context.state.travel_times.is_closed(avoided);
    context.state.travel_times.set_closed(avoided, true);
    let is_rerouted = reroute(context, id, (&starts, 0), detour);
    context.state.travel_times.set_closed(avoided, was_closed);
    is_rerouted
}

/// Finds a route through any connector that would admit the vehicle now. Returns whether there is one.
fn reroute_by_open_exit(
    context: &mut RoutingContext,
    id: VehicleId,
    refused_lane: Option<LaneId>,
    detour: Detour,
) -> bool {
    let (network, state) = (context.network, &*context.state);
    let vehicle_type = state.vehicles.type_of(id);
    let open_exit = |via: ConnectorId| {
        let connector = &network.connectors[via];
        let exit = &network.lanes[connector.to];
        let is_open = connector.access.allows(vehicle_type.class)
            && Some(connector.to) != refused_lane
            && !state.travel_times.is_closed(exit.edge)
            && (!can_wait_on(vehicle_type, exit) || has_room_after(network, state, id, via));
        network
            .routing_graph
            .node_after_turn(state.routes[id].node, exit.edge)
            .filter(|_| is_open)
            .map(|node| (via, node))
    };
    let connectors = network.lanes[state.occupancy.foremost(id).lane].connectors.iter();
    let exits: SmallVec<[(ConnectorId, RoutingNodeId); 8]> = connectors.filter_map(open_exit).collect();
    if !reroute(context, id, (&exits.iter().map(|&(_, node)| (node, 0.0)).collect(), 0), detour) {
        return false;
    }
    // The lane plan would choose the best lane of the next edge, which may be the very one that is full.
    let routes = &mut context.state.routes;
    let taken = exits.iter().find(|&&(_, node)| Some(&network.routing_graph.edge_of(node)) == routes[id].edges.last());
    routes.set_lane_plan(
        id,
        LanePlan { next_connector: taken.map(|&(via, _)| via), usable_lanes: 0, ..*routes.lane_plan(id) },
    );
    true
}
