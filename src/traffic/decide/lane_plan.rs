//! Which lanes and connectors suit a route, looking through the next few junctions.

use super::room::unbooked_m;
use crate::roads::network::{ConnectorId, EdgeId, Lane, LaneId, LaneTurn};
use crate::roads::{EnvelopeSize, Network, VehicleClass};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::real::Real;
use crate::traffic::state::lane_plan::LanePlan;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleType;

/// A driver plans through this many junctions, or until an edge that is long enough to change lanes on at leisure.
pub(crate) const JUNCTIONS_AHEAD: usize = 6;
const LONG_EDGE_M: f32 = 350.0;
/// The most lanes that an edge can have.
const MAX_LANES: usize = 16;
/// The cost of a lane that does not lead onto the route.
const DEAD_END_COST: f32 = 1e4;
/// The cost of entering a lane that has an obstacle in it.
const OBSTACLE_COST: f32 = 5.0;
/// The cost to a bus of a lane that is not a bus lane, which only breaks a tie.
const GENERAL_LANE_COST: f32 = 0.01;
/// The cost of crossing a lane within a junction. It holds up the lane beside, but less than a change in a queue does.
const CROSSING_COST: f32 = 0.2;
/// Lanes whose costs differ by less than this are equally good.
const TIED_COST: f32 = 0.1;
/// The cost of entering a roundabout in a lane that is not meant for the exit.
const WRONG_RING_LANE_COST: f32 = 2.0;
/// The cost of a lane change that an edge is too short to make at speed, and the length that such a change needs.
const NO_ROOM_COST: f32 = 200.0;
const ROOM_PER_CHANGE_M: f32 = 45.0;
/// The cost of lane changes that an edge is too short for even at a crawl.
const IMPOSSIBLE_COST: f32 = 3e3;
/// A change at a crawl needs this much more than its own length, and the first needs this much more again.
const CRAWL_MARGIN_M: f32 = 3.0;
const FIRST_CRAWL_MARGIN_M: f32 = 0.5;

/// For each lane of an edge, by index from the kerb, roughly how many awkward lane changes the route takes from there.
type LaneCosts = [f32; MAX_LANES];

/// The part of a route that follows some edge.
#[derive(Clone, Copy)]
struct RouteAhead<'a> {
    /// The edges in reverse order, so that the next one is last.
    edges: &'a [EdgeId],
    vehicle_type: &'a VehicleType,
    ends_at_kerb: bool,
    /// Whether the driver keeps out of lanes in which others make scheduled stops, as a scenario's drivers do.
    shuns_stops: bool,
}

impl<'a> RouteAhead<'a> {
    /// The route after the edge that is `depth` edges beyond a vehicle's foremost lane.
    fn of(state: &'a TrafficState, id: VehicleId, depth: usize) -> Self {
        let route = &state.routes[id];
        let (edges, ends_at_kerb) = (&route.edges[..route.edges.len() - depth], route.destination.kerb_m().is_some());
        let shuns_stops = route.is_fixed && route.stops.is_empty();
        Self { edges, vehicle_type: state.vehicles.type_of(id), ends_at_kerb, shuns_stops }
    }
}

/// Works out the next connector, and the lanes to be in, from a vehicle's foremost lane and its route.
pub(crate) fn plan_lanes(network: &Network, state: &TrafficState, id: VehicleId) -> LanePlan {
    plan_lanes_from(network, state, id, (state.occupancy.foremost(id).lane, 0))
}

/// The lane plan that a vehicle will have once it is admitted to some connectors, if that can be told beforehand.
pub(crate) fn plan_lanes_after(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    connectors: &[ConnectorId],
) -> Option<LanePlan> {
    // An admission may drop stops, and a long one looks beyond the edges that a route has at hand.
    let last =
        connectors.last().filter(|_| state.routes[id].stops.is_empty() && connectors.len() <= JUNCTIONS_AHEAD)?;
    Some(plan_lanes_from(network, state, id, (network.connectors[*last].to, connectors.len())))
}

/// `lane` is `depth` edges further along the route than the vehicle's foremost lane.
fn plan_lanes_from(network: &Network, state: &TrafficState, id: VehicleId, (lane, depth): (LaneId, usize)) -> LanePlan {
    let (edge, route) = (network.lanes[lane].edge, RouteAhead::of(state, id, depth));
    let entry_costs = match network.lanes[lane].lanes_in_edge {
        1 => costs_to_choose_by(network, state, lane, route),
        _ => entry_costs(network, state, route, 1),
    };
    let costs = &exit_costs(network, edge, route, &entry_costs)[..network.edges[edge].lanes.len()];
    let lanes_under =
        |limit: f32| costs.iter().enumerate().fold(0, |set, (index, &cost)| set | u16::from(cost < limit) << index);
    let lowest = costs.iter().copied().fold(f32::MAX, f32::min);
    let stop = state.routes[id].stops.last().filter(|stop| network.lanes[stop.lane].edge == edge);
    let mut usable_lanes = lanes_under(DEAD_END_COST.min(lowest + NO_ROOM_COST / 2.0));
    let mut best_lanes = lanes_under(lowest + TIED_COST);
    // A vehicle halts in the lane of its stop only if it can follow its route from there.
    if let Some((stop, stop_lane)) = stop.map(|stop| (stop, &network.lanes[stop.lane])) {
        let room_m = stop_lane.stop_line_m - stop.position_m - ROOM_PER_CHANGE_M / 2.0;
        let changes = (0..stop_lane.lanes_in_edge)
            .filter(|index| usable_lanes >> index & 1 == 1)
            .map(|it| it.abs_diff(stop_lane.index));
        if changes
            .min()
            .is_none_or(|changes| f32::from(changes) <= crawling_changes(route.vehicle_type, room_m).max(0.0))
        {
            (usable_lanes, best_lanes) = (1 << stop_lane.index, 1 << stop_lane.index);
        }
    }
    let next_connector = cheapest_connector(network, lane, route, &entry_costs);
    let as_good_as = |via: ConnectorId| {
        let exit = &network.lanes[network.connectors[via].to];
        let most = entry_costs[usize::from(exit.index)] + GENERAL_LANE_COST / 2.0;
        let others = (0..exit.lanes_in_edge).filter(|&it| it != exit.index && entry_costs[usize::from(it)] <= most);
        others.fold(0, |set, index| set | 1 << index)
    };
    let is_fixed = state.routes[id].is_fixed;
    // A lane may be taken for speed if a crossing or two within junctions make up for it.
    let good_lanes = if is_fixed { lanes_under(lowest + 2.0 * CROSSING_COST + TIED_COST / 2.0) } else { u16::MAX };
    LanePlan {
        other_exit_lanes: next_connector.filter(|_| is_fixed).map_or(0, as_good_as),
        is_fixed,
        stops_here: stop.is_some(),
        next_connector,
        usable_lanes,
        best_lanes,
        good_lanes: good_lanes | best_lanes,
        ends_in_lane: route.edges.is_empty() && !route.ends_at_kerb && stop.is_none(),
        ends_at_kerb: route.edges.is_empty() && route.ends_at_kerb,
    }
}

/// The connector to take from `lane`, which is `depth` edges further along the route than the vehicle's foremost lane.
pub(crate) fn best_connector(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    lane: LaneId,
    depth: usize,
) -> Option<ConnectorId> {
    let route = RouteAhead::of(state, id, depth);
    cheapest_connector(network, lane, route, &costs_to_choose_by(network, state, lane, route))
}

/// The costs of entering the lanes of the route's next edge. They are left at zero if only one connector leads there
/// from `lane`, which saves looking through the junctions beyond.
#[inline]
fn costs_to_choose_by(network: &Network, state: &TrafficState, lane: LaneId, route: RouteAhead) -> LaneCosts {
    let leads_on = |via: &ConnectorId| route.edges.last() == Some(&network.lane_turns.turns[*via].to_edge);
    let has_choice = network.lanes[lane].connectors.iter().filter(leads_on).count() > 1;
    if has_choice { entry_costs(network, state, route, 1) } else { [0.0; MAX_LANES] }
}

/// The planned connector, or one into another lane of the same edge that suits the route as well and has a much shorter
/// queue. A SUMO network lets one lane feed several, and counts on all of them filling.
pub(crate) fn connector_with_room(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    planned: ConnectorId,
) -> ConnectorId {
    /// Another lane is worth taking if its queue is shorter by about four cars.
    const GAIN_M: f32 = 25.0;
    /// Once its own lane has less than this share free, a driver also crosses lanes, for two cars' gain for each.
    const CROWDED_FREE_SHARE: f32 = 0.3;
    const CROWDED_GAIN_M: f32 = 15.0;
    let (own, exit) = (&network.connectors[planned], &network.lanes[network.connectors[planned].to]);
    let room_m = |lane: LaneId| unbooked_m(network, state, lane);
    let is_crowded = room_m(own.to) < exit.capacity_m() * CROWDED_FREE_SHARE;
    let gain_m = |via: ConnectorId| {
        let (other, lane) = (&network.connectors[via], &network.lanes[network.connectors[via].to]);
        let crossings = other.lanes_crossed.saturating_sub(own.lanes_crossed);
        let is_option = lane.edge == exit.edge
            && state.routes.lane_plan(id).other_exit_lanes >> lane.index & 1 == 1
            && other.access.allows(state.vehicles.class_of(id))
            && (is_crowded || crossings == 0);
        let least_m = if is_crowded { CROWDED_GAIN_M * f32::from(crossings.max(1)) } else { GAIN_M };
        is_option.then(|| (via, room_m(other.to) - room_m(own.to) - least_m))
    };
    let options = network.lanes[own.from].connectors.iter().filter_map(gain_m);
    options.fold((planned, 0.0), |best, other| if other.1 > best.1 { other } else { best }).0
}

/// The cost of entering each lane of the route's next edge, which is `junctions` junctions ahead of the vehicle.
fn entry_costs(network: &Network, state: &TrafficState, route: RouteAhead, junctions: usize) -> LaneCosts {
    let mut costs = [0.0; MAX_LANES];
    let Some((&edge, edges)) = route.edges.split_last() else { return costs };
    let (lanes, length_m) = (network.edges[edge].lanes, network.edges[edge].length_m);
    if lanes.len() == 1 {
        return costs;
    }
    let beyond = RouteAhead { edges, ..route };
    let next_entry_costs = match junctions < JUNCTIONS_AHEAD && length_m < LONG_EDGE_M {
        true => entry_costs(network, state, beyond, junctions + 1),
        false => [0.0; MAX_LANES],
    };
    let at_end = exit_costs(network, edge, beyond, &next_entry_costs);
    let room_per_change_m =
        if route.vehicle_type.size() == EnvelopeSize::Heavy { 1.5 * ROOM_PER_CHANGE_M } else { ROOM_PER_CHANGE_M };
    let room_m = network.lane_turns.edges[edge].room_to_change_m;
    let possible_changes = (room_m / room_per_change_m).max(0.0);
    // A lane change is the more awkward the shorter the edge is.
    let cost_per_change = 100.0 / (length_m - 25.0).max(1.0);
    let (mut change_costs, most_changes) = ([0.0; MAX_LANES], crawling_changes(route.vehicle_type, room_m));
    for (changes, cost) in change_costs[..lanes.len()].iter_mut().enumerate().skip(1) {
        *cost = match changes as f32 {
            changes if changes <= possible_changes => cost_per_change * changes,
            changes if changes <= most_changes => (cost_per_change + NO_ROOM_COST) * changes,
            changes => IMPOSSIBLE_COST + changes,
        };
    }
    for (index, lane) in lanes.iter().enumerate() {
        let by_exit_lane = (0..lanes.len()).map(|exit| at_end[exit] + change_costs[exit.abs_diff(index)]);
        let is_obstructed = state.occupancy.queue(lane).obstacles > 0 || route.shuns_stops && has_stop(state, lane);
        let for_obstacles = if is_obstructed { OBSTACLE_COST } else { 0.0 };
        let shuns_lane = route.vehicle_type.class == VehicleClass::Bus && !network.lanes[lane].is_bus_lane();
        let for_lane_use = if shuns_lane { GENERAL_LANE_COST } else { 0.0 };
        costs[index] = by_exit_lane.fold(f32::MAX, Real::min).min(DEAD_END_COST / 2.0) + for_obstacles + for_lane_use;
    }
    costs
}

/// Whether the first vehicle that has yet to leave a lane makes a scheduled stop in it.
fn has_stop(state: &TrafficState, lane: LaneId) -> bool {
    state.occupancy.first_waiting(lane).is_some_and(|head| state.routes.lane_plan(head.vehicle).stops_here)
}

/// The number of lane changes that a vehicle can make within a length of lane, if it slows right down.
fn crawling_changes(vehicle_type: &VehicleType, room_m: f32) -> f32 {
    (room_m - vehicle_type.body.length_m - FIRST_CRAWL_MARGIN_M) / (vehicle_type.min_lane_change_m + CRAWL_MARGIN_M)
}

pub(crate) fn has_room_to_change(network: &Network, vehicle_type: &VehicleType, edge: EdgeId) -> bool {
    crawling_changes(vehicle_type, network.lane_turns.edges[edge].room_to_change_m) >= 1.0
}

/// How well each lane of the edge on which a route starts suits that route.
pub(crate) struct StartLaneCosts(LaneCosts);

impl StartLaneCosts {
    /// The route's `edges` follow `edge`, and are in reverse order.
    pub(crate) fn new(
        network: &Network,
        state: &TrafficState,
        vehicle_type: &VehicleType,
        edge: EdgeId,
        edges: &[EdgeId],
    ) -> Self {
        let route = RouteAhead { edges, vehicle_type, ends_at_kerb: false, shuns_stops: false };
        Self(exit_costs(network, edge, route, &entry_costs(network, state, route, 1)))
    }

    /// Whether a vehicle `room_m` short of a lane's stop line has room for the lane changes that the route needs.
    pub(crate) fn has_room(&self, vehicle_type: &VehicleType, lane: &Lane, room_m: f32) -> bool {
        let is_in_reach =
            |&index: &u8| f32::from(index.abs_diff(lane.index)) <= crawling_changes(vehicle_type, room_m).max(0.0);
        (0..lane.lanes_in_edge).filter(is_in_reach).any(|index| self.0[usize::from(index)] < IMPOSSIBLE_COST)
    }

    /// Whether a lane is one of those from which the route needs the fewest awkward lane changes.
    pub(crate) fn is_best(&self, lane: &Lane) -> bool {
        self.0[..lane.lanes_in_edge.into()].iter().all(|&cost| self.0[usize::from(lane.index)] < cost + TIED_COST)
    }
}

/// As [`StartLaneCosts::has_room`], for one lane alone.
pub(crate) fn has_room_for_route(
    network: &Network,
    state: &TrafficState,
    vehicle_type: &VehicleType,
    (lane, room_m): (LaneId, f32),
    edges: &[EdgeId],
) -> bool {
    let lane = &network.lanes[lane];
    StartLaneCosts::new(network, state, vehicle_type, lane.edge, edges).has_room(vehicle_type, lane, room_m)
}

/// The cost of being in each lane at the end of `edge`, given the costs of entering the lanes of the edge after it.
fn exit_costs(network: &Network, edge: EdgeId, route: RouteAhead, entry_costs: &LaneCosts) -> LaneCosts {
    let mut costs = [DEAD_END_COST; MAX_LANES];
    let Some(cost_of) = turn_costs(network, edge, route, entry_costs) else {
        costs[..if route.ends_at_kerb { 1 } else { MAX_LANES }].fill(0.0);
        return costs;
    };
    for turn in network.lane_turns.edges[edge].connectors.iter().map(|id| network.lane_turns.turns[id]) {
        let cost = &mut costs[usize::from(turn.from_index)];
        *cost = Real::min(*cost, cost_of(turn));
    }
    costs
}

/// The cost of entering a roundabout in a lane. The first exit is taken from the outer lane, the second from any lane,
/// and later exits from an inner lane.
fn ring_lane_cost(network: &Network, route: RouteAhead, lane_index: u8) -> f32 {
    let on_ring = route.edges.iter().rev().take_while(|&&edge| network.links[network.edges[edge].link].roundabout);
    let has_exit = |edge: &&EdgeId| network.edges[**edge].movements.len() > 1;
    match (on_ring.filter(has_exit).count(), lane_index) {
        (1, 1..) | (3.., 0) => WRONG_RING_LANE_COST,
        _ => 0.0,
    }
}

/// The cost of following the route by each turn at the end of `edge`, or `None` if the route ends there.
#[inline(always)]
fn turn_costs(
    network: &Network,
    edge: EdgeId,
    route: RouteAhead,
    entry_costs: &LaneCosts,
) -> Option<impl Fn(LaneTurn) -> f32> {
    let (&next, edges) = (route.edges.last()?, &network.lane_turns.edges);
    let enters_wide_ring = edges[next].is_ring && !edges[edge].is_ring && network.edges[next].lanes.len() > 1;
    Some(move |turn: LaneTurn| {
        let is_option = (turn.to_edge == next) & turn.access.allows(route.vehicle_type.class);
        let for_ring = if enters_wide_ring { ring_lane_cost(network, route, turn.to_index) } else { 0.0 };
        let cost = entry_costs[usize::from(turn.to_index)] + for_ring + CROSSING_COST * f32::from(turn.lanes_crossed);
        cost + DEAD_END_COST * f32::from(u8::from(!is_option))
    })
}

#[inline]
fn cheapest_connector(
    network: &Network,
    lane: LaneId,
    route: RouteAhead,
    entry_costs: &LaneCosts,
) -> Option<ConnectorId> {
    let cost_of = turn_costs(network, network.lanes[lane].edge, route, entry_costs)?;
    let options = network.lanes[lane].connectors.iter().map(|id| (Some(id), cost_of(network.lane_turns.turns[id])));
    options.fold((None, DEAD_END_COST), |best, other| if other.1 < best.1 { other } else { best }).0
}
