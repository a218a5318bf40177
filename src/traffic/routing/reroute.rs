//! Serving the vehicles' requests for new routes, and sampling the travel times that routes are based on.

use fastrand::Rng;
use smallvec::SmallVec;

use super::missed_turns::{accept_missed_turn, keep_lane};
use super::planner::{RoutePlanner, SearchStarts, turns_from_edge, turns_from_lane};
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{ConnectorId, EdgeId, LaneId, RoutingNodeId};
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::decide::lane_plan::has_room_for_route;
use crate::traffic::decide::lane_suitability::last_chance_to_change_m;
use crate::traffic::decide::room::{can_wait_on, has_room_after};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::routes::{Destination, Detour, LanePlan, RouteRequest};
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::traffic_state::TrafficState;

/// The time between two samples of one edge's travel time.
const SAMPLE_PERIOD_S: f32 = 5.0;
/// A revised route may start with a lane change only if the driver has this much time and distance to find a gap.
const LANE_CHANGE_NOTICE_S: f32 = 6.0;
const LANE_CHANGE_NOTICE_M: f32 = 20.0;

/// Samples this tick's share of the edges, by how long the first vehicle in each lane has been there.
pub(crate) fn sample_travel_times(network: &Network, state: &mut TrafficState) {
    let period = state.clock.ticks(SAMPLE_PERIOD_S) as usize;
    for edge in (state.clock.now() as usize % period..network.edges.len()).step_by(period).map(EdgeId::from_index) {
        let stay_s = |lane: LaneId| {
            let first = &state.occupancy[state.occupancy.queue(lane).first?];
            let id = first.vehicle;
            if first.is_obstacle() || state.occupancy.current(id).lane != lane {
                return Some(0.0);
            }
            Some(
                state
                    .clock
                    .seconds_since(state.routes[id].left_last_lane.unwrap_or_else(|| state.vehicles.trip(id).started)),
            )
        };
        let longest_stay_s = network.edges[edge].lanes.iter().filter_map(stay_s).reduce(f32::max);
        state.travel_times.sample(edge, longest_stay_s);
    }
}

/// What giving a vehicle a route needs, borrowed together. Only code that holds this can search or draw at random.
pub(crate) struct RoutingContext<'a> {
    pub network: &'a Network,
    pub state: &'a mut TrafficState,
    pub planner: &'a mut RoutePlanner,
    pub random: &'a mut Rng,
}

/// Serves the queued requests in order. A vehicle whose request fails, or finds the budget spent, asks again later.
pub(crate) fn serve_route_requests(context: &mut RoutingContext) {
    for index in 0..context.state.routes.requests().len() {
        match context.state.routes.requests()[index] {
            (id, _) if !context.state.vehicles.is_on_road(id) => {}

            (id, RouteRequest::MissedTurn { lane, depth }) => accept_missed_turn(context, id, lane, depth),
            // An earlier request has already given the vehicle a new route, or it has begun to turn round.
            (id, RouteRequest::OtherExit(_)) if context.state.vehicles[id].refusal.is_none() => {}
            (id, RouteRequest::OtherExit(detour)) => take_other_exit(context, id, detour),
            (id, RouteRequest::KeepLane { may_divert }) => keep_lane(context, id, may_divert),
            (id, RouteRequest::Restart) => restart_route(context, id),
        }
    }
    context.state.routes.clear_requests();
}

/// Replaces a route beyond its next `kept` edges with one through `starts`. Returns false, and changes nothing, if the
/// budget is spent or there is no route that `detour` allows.
pub(crate) fn reroute(
    context: &mut RoutingContext,
    id: VehicleId,
    (starts, kept): (&SearchStarts, usize),
    detour: Detour,
) -> bool {
    let RoutingContext { network, state, planner, random } = context;
    let times = &state.travel_times;
    if !planner.has_budget() || starts.iter().all(|&(node, _)| times.is_closed(network.routing_graph.edge_of(node))) {
        return false;
    }
    let (vehicle_type, own, route) = (state.vehicles.type_of(id), state.occupancy.foremost(id), &state.routes[id]);
    let (class, room_m) = (vehicle_type.class, network.lanes[own.lane].stop_line_m - own.position_m);
    let is_worth_it = |edges: &&[EdgeId]| match detour {
        Detour::NoLongerThan { extra_s } => {
            times.route_cost_s(edges) <= times.route_cost_s(&route.edges) + extra_s
                && has_room_for_route(network, state, vehicle_type, (own.lane, room_m), edges)
        }
        Detour::AnyDestination => true,
    };
    if !(route.has_given_up() && detour == Detour::AnyDestination)
        && let Some(edges) = planner.search(network, times, (starts, route.destination.edge), class).filter(is_worth_it)
    {
        state.routes.replace(id, edges, kept, times);
    } else if detour != Detour::AnyDestination {
        return false;
    } else {
        let Some((destination, edges)) = planner.random_walk(network, times, starts, class, random) else {
            return false;
        };
        state.stats.destinations_changed += 1;
        state.routes.choose_destination(id, destination);
        state.routes.set_diverted(id, true);
        state.routes.replace(id, edges, kept, times);
    }
    update_lane_plan(network, state, id);
    // The vehicle has yet to ask for the connector that its new route takes.
    state.vehicles.set_refusal(id, None);
    true
}

/// Searches again for a vehicle whose route is outdated, by any turn that there is still room to change lanes for.
pub(crate) fn revise_route(context: &mut RoutingContext, id: VehicleId) {
    let (network, state) = (context.network, &mut *context.state);
    if state.routes[id].edges.is_empty() {
        return state.routes.set_outdated(id, false);
    }
    if !context.planner.has_budget_to_spare() {
        return;
    }
    let (own, node) = (state.occupancy.foremost(id), state.routes[id].node);
    let soonest_change_m =
        own.position_m.max(0.0) + LANE_CHANGE_NOTICE_S * state.motion.speed_m_s(id) + LANE_CHANGE_NOTICE_M;
    let starts = match soonest_change_m < last_chance_to_change_m(network, state, id) {
        true => turns_from_edge(network, node, own.class),
        false => turns_from_lane(network, node, own.lane, own.class),
    };
    reroute(context, id, (&starts, 0), Detour::NoLongerThan { extra_s: 0.0 });
    context.state.routes.set_outdated(id, false);
}

/// Finds a route that leaves the junction ahead by another exit, one that has room now.
fn take_other_exit(context: &mut RoutingContext, id: VehicleId, detour: Detour) {
    let (network, state) = (context.network, &*context.state);
    let refused_lane = state.routes.lane_plan(id).next_connector.map(|next| network.connectors[next].to);
    // If the full lane lies beyond lanes that are crossed in one go, the way out may branch off at any of them.
    let is_rerouted = match state.vehicles[id].refusal {
        Some(AdmissionRefusal::NoRoom(full)) if Some(full) != refused_lane => {
            avoid_edge(context, id, network.lanes[full].edge, detour)
        }
        _ => false,
    };
    if is_rerouted || reroute_by_open_exit(context, id, refused_lane, detour) {
        context.state.stats.recoveries += 1;
    }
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

/// Gives a vehicle that has turned round, or whose road was edited, a whole new route from where it is.
pub(crate) fn restart_route(context: &mut RoutingContext, id: VehicleId) {
    let (network, state) = (context.network, &mut *context.state);
    let (edge, class) = (network.lanes[state.occupancy.foremost(id).lane].edge, state.vehicles.class_of(id));
    state.routes.restart_on(id, edge);
    state.vehicles.set_hold_back(id, None);
    let runs_off_the_map = network.edges[edge].movements.is_empty();
    if !runs_off_the_map {
        if state.travel_times.is_blocked(state.routes[id].destination.edge) {
            state.routes.give_up_destination(id);
        }
        // A vehicle with no route at all cannot wait for the budget.
        context.planner.allow_one_search();
        if reroute(context, id, (&turns_from_edge(network, edge, class), 0), Detour::AnyDestination) {
            return;
        }
    }
    let routes = &mut context.state.routes;
    routes.set_diverted(id, routes[id].is_diverted || routes[id].destination.edge != edge);
    routes
        .end_early(id, if runs_off_the_map { Destination::off_end_of(edge) } else { Destination::at_kerb(edge, 0.0) });
    update_lane_plan(network, context.state, id);
}
