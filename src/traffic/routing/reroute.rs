//! Replacing the route of a vehicle that is already on the road.

use fastrand::Rng;

use super::planner::{RoutePlanner, SearchStarts, turns_from_edge, turns_from_lane};
use crate::roads::Network;
use crate::roads::network::EdgeId;
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::decide::lane_plan::has_room_for_route;
use crate::traffic::decide::lane_suitability::last_chance_to_change_m;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::routes::{Destination, Detour};
use crate::traffic::traffic_state::TrafficState;

/// A revised route may start with a lane change only if the driver has this much time and distance to find a gap.
const LANE_CHANGE_NOTICE_S: f32 = 6.0;
const LANE_CHANGE_NOTICE_M: f32 = 20.0;

/// Two sums of the same times in another order differ by less than this.
const ROUNDING_S: f32 = 0.01;

/// What giving a vehicle a route needs, borrowed together. Only code that holds this can search or draw at random.
pub(crate) struct RoutingContext<'a> {
    pub network: &'a Network,
    pub state: &'a mut TrafficState,
    pub planner: &'a mut RoutePlanner,
    pub random: &'a mut Rng,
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
            times.route_cost_s(edges) <= route.cost_s(network, times) + extra_s + ROUNDING_S
                && has_room_for_route(network, state, vehicle_type, (own.lane, room_m), edges)
        }
        Detour::AnyDestination => true,
    };
    if !(route.has_given_up() && detour == Detour::AnyDestination)
        && let Some(edges) = planner.search(network, times, (starts, route.destination.edge), class).filter(is_worth_it)
    {
        state.routes.replace(network, id, edges, kept, times);
    } else if detour != Detour::AnyDestination {
        return false;
    } else {
        let Some((destination, edges)) = planner.random_walk(network, times, starts, class, random) else {
            return false;
        };
        state.stats.destinations_changed += 1;
        state.routes.choose_destination(id, destination);
        state.routes.set_diverted(id, true);
        state.routes.replace(network, id, edges, kept, times);
    }
    update_lane_plan(network, state, id);
    // The vehicle has yet to ask for the connector that its new route takes.
    state.vehicles.set_refusal(id, None);
    true
}

/// Searches again for a vehicle whose route is outdated, by any turn that there is still room to change lanes for.
pub(crate) fn revise_route(context: &mut RoutingContext, id: VehicleId) {
    let (network, state) = (context.network, &mut *context.state);
    let (route, times) = (&state.routes[id], &state.travel_times);
    if route.edges.is_empty() || route.is_fixed && !route.edges.iter().any(|&edge| times.is_closed(edge)) {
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
