//! What becomes of a route when its driver is in the wrong lane for a turn.

use super::planner::turns_from_lane;
use super::reroute::{RoutingContext, reroute};
use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::decide::lane_plan::has_room_to_change;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::lane_plan::LanePlan;
use crate::traffic::state::routes::{Destination, Detour};
use crate::traffic::vehicle_type::VehicleType;

/// Before it gives up a turn, a driver sees where its lane leads over this many short edges.
const SHORT_EDGES_FORESEEN: u8 = 4;

/// Makes a driver settle for the lane that it is in, unless that would cost it its destination and it may not divert.
pub(super) fn keep_lane(context: &mut RoutingContext, id: VehicleId, may_divert: bool) {
    let RoutingContext { network, state, planner, .. } = context;
    let (own, route, plan) = (state.occupancy.foremost(id), &state.routes[id], *state.routes.lane_plan(id));
    let reaches = |edge: EdgeId| planner.trip_ends().surely_reaches(edge, route.destination.edge, own.class);
    if may_divert
        || route.edges.is_empty()
        || leads_to(network, state.vehicles.type_of(id), (own.lane, SHORT_EDGES_FORESEEN), &reaches)
    {
        let own_lane = 1 << network.lanes[own.lane].index;
        state.routes.set_lane_plan(id, LanePlan { usable_lanes: own_lane, best_lanes: own_lane, ..plan });
        state.vehicles.set_lane_change_intent(id, None);
        state.motion.wake(id);
    }
}

/// Whether a lane leads to an edge that `is_wanted`, through at most `depth` edges that are too short to change lanes on.
fn leads_to(
    network: &Network,
    vehicle_type: &VehicleType,
    (lane, depth): (LaneId, u8),
    is_wanted: &impl Fn(EdgeId) -> bool,
) -> bool {
    let connectors = network.lanes[lane].connectors.iter().map(|via| &network.connectors[via]);
    connectors.filter(|connector| connector.access.allows(vehicle_type.class)).any(|connector| {
        let edge = network.lanes[connector.to].edge;
        is_wanted(edge)
            && (depth == 0
                || has_room_to_change(network, vehicle_type, edge)
                || leads_to(network, vehicle_type, (connector.to, depth - 1), is_wanted))
    })
}

/// Finds a route that goes on from `lane`, which is `depth` edges along the present route.
pub(super) fn accept_missed_turn(context: &mut RoutingContext, id: VehicleId, lane: LaneId, depth: usize) {
    let (network, route) = (context.network, &context.state.routes[id]);
    if route.is_trapped() && context.state.occupancy.is_between_junctions(id) {
        let edge = network.routing_graph.edge_of(route.node);
        let state = &mut *context.state;
        state.routes.replace(network, id, &[], 0, &state.travel_times);
        state.routes.end_early(id, Destination::at_kerb(edge, 0.0));
        return update_lane_plan(network, state, id);
    }
    let mut kept_edges = route.edges.iter().rev().take(depth);
    let Some(node) = kept_edges.try_fold(route.node, |node, &edge| network.routing_graph.node_after_turn(node, edge))
    else {
        return;
    };
    // Where there is no room to change lanes, going round once more would end the same way.
    let vehicle_type = context.state.vehicles.type_of(id);
    if route.last_missed_from == Some(lane) && !has_room_to_change(network, vehicle_type, network.lanes[lane].edge) {
        context.state.routes.give_up_destination(id);
    }
    let starts = turns_from_lane(network, node, lane, context.state.vehicles.class_of(id));
    if reroute(context, id, (&starts, depth), Detour::AnyDestination) {
        context.state.routes.count_missed_turn(id, lane);
        context.state.stats.turns_missed += 1;
    }
}
