//! Where each vehicle is going: its route, and the requests for new routes.

use std::num::NonZero;
use std::ops::Index;

use smallvec::SmallVec;

use super::distant_route::PackedRouteTail;
use super::lane_plan::LanePlan;
use super::travel_times::TravelTimes;
use crate::geom::{Id, IdVec};
use crate::roads::Renumbering;
use crate::roads::network::{EdgeId, LaneId, RoutingNodeId};
use crate::roads::{Network, VehicleClass};
use crate::traffic::clock::Tick;
use crate::traffic::ids::{VehicleId, store_in_slot};

/// A driver who misses more turns than this has a route that its lanes do not allow, and settles for another
/// destination.
const MAX_MISSED_TURNS: u8 = 6;
/// A driver who has given up more destinations than this ends its trip where it is.
const MAX_DIVERSIONS: u8 = 3;
/// A route that is not fixed keeps this many edges at hand, and takes more from its far end when half are driven.
const EDGES_AT_HAND: usize = 48;
/// The last reserved slots, up to this many, get their buffers at the start, since a full fleet reaches them only later.
const SPARE_BUFFERS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Destination {
    pub edge: EdgeId,
    pub arrival: Arrival,
}

/// The way in which a vehicle leaves the last edge of its route, with the position along that edge's lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arrival {
    /// The vehicle pulls over, and parks at the kerb.
    AtKerb(f32),
    /// The vehicle fades out at speed, in any lane, as its nose reaches the position or nears the lane's end.
    InLane(f32),
}

impl Destination {
    pub(crate) fn at_kerb(edge: EdgeId, position_m: f32) -> Self {
        Self { edge, arrival: Arrival::AtKerb(position_m) }
    }

    /// The destination of a trip that drives off the end of an edge.
    pub(crate) fn off_end_of(edge: EdgeId) -> Self {
        Self { edge, arrival: Arrival::InLane(f32::MAX) }
    }

    pub(crate) fn kerb_m(self) -> Option<f32> {
        if let Arrival::AtKerb(position_m) = self.arrival { Some(position_m) } else { None }
    }

    /// The position along the edge's lanes, which may lie beyond their ends.
    pub(crate) fn position_m(self) -> f32 {
        let (Arrival::AtKerb(position_m) | Arrival::InLane(position_m)) = self.arrival;
        position_m
    }
}

/// A place on a route at which the vehicle halts for a time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlannedStop {
    pub lane: LaneId,
    /// The position of the rear axle. A vehicle that cannot reach the lane halts abreast of it.
    pub position_m: f32,
    pub duration_s: f32,
    /// The vehicle leaves no sooner than this tick.
    pub until: Tick,
    /// The tick at which the vehicle leaves, once it has halted.
    pub leaves: Option<Tick>,
}

/// The rest of one vehicle's journey.
#[derive(Debug)]
pub(crate) struct VehicleRoute {
    /// The edges after that of the vehicle's foremost lane, in reverse order, so that the next one can be popped. A
    /// long route has only its next few dozen here, which is further than any rule looks.
    pub edges: Vec<EdgeId>,
    distant: Option<PackedRouteTail>,
    pub destination: Destination,
    /// The routing graph's node for the foremost lane's edge, which also remembers turn restrictions under way.
    pub node: RoutingNodeId,
    /// How much slower than on empty roads `edges` were when they were chosen.
    pub planned_delay_s: f32,
    /// The stops still to be made, the next one last.
    pub stops: Vec<PlannedStop>,
    /// Whether the route was given, so that the driver leaves it only if it is blocked.
    pub is_fixed: bool,
    /// Whether a change of network cut the route short, so that `destination` is only where it now ends.
    pub is_cut_short: bool,
    /// Whether the user chose the destination, in which case the trip ends there even in view.
    pub is_chosen_by_user: bool,
    /// Whether the vehicle is no longer heading for the destination that its trip asked for.
    pub is_diverted: bool,
    /// The times that the trip has been sent on to another street for a parking space, or to the next stop of its
    /// line.
    pub extensions: u8,
    /// The turns missed since the destination was chosen.
    missed_turns: u8,
    /// The number of destinations that the driver has given up for another.
    diversions: u8,
    /// The lane from which the last turn was missed.
    pub last_missed_from: Option<LaneId>,
    /// The tick at which the rear axle left the previous lane, if the vehicle came from one.
    left_last_lane: Option<NonZero<Tick>>,
}

impl VehicleRoute {
    /// All the edges that are left, in driving order.
    pub(crate) fn all_edges(&self, network: &Network) -> impl Iterator<Item = EdgeId> {
        let graph = &network.routing_graph;
        let distant = self.distant.iter().flat_map(|distant| distant.nodes(graph)).map(|node| graph.edge_of(node));
        self.edges.iter().rev().copied().chain(distant)
    }

    pub(crate) fn left_last_lane(&self) -> Option<Tick> {
        self.left_last_lane.map(NonZero::get)
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.edges.len() + self.distant.as_ref().map_or(0, PackedRouteTail::len)
    }

    /// The time that all the edges that are left take.
    pub(crate) fn cost_s(&self, network: &Network, times: &TravelTimes) -> f32 {
        self.all_edges(network).map(|edge| times.cost_s(edge)).sum()
    }

    /// Takes a whole route, in reverse order.
    fn set_edges(&mut self, network: &Network, edges: &[EdgeId], times: &TravelTimes) {
        let (graph, (far, near)) = (&network.routing_graph, edges.split_at(edges.len().saturating_sub(EDGES_AT_HAND)));
        let pack = || {
            let from = near.iter().rev().try_fold(self.node, |node, &edge| graph.node_after_turn(node, edge))?;
            PackedRouteTail::new(graph, from, far.iter().rev().copied(), times.route_delay_s(far))
        };
        self.distant = (!far.is_empty() && !self.is_fixed).then(pack).flatten();
        self.edges.clear();
        self.edges.shrink_to(EDGES_AT_HAND);
        self.edges.extend_from_slice(if self.distant.is_some() { near } else { edges });
        self.planned_delay_s = times.route_delay_s(&self.edges);
    }

    /// Moves up to `count` edges from the far end to `edges`.
    fn unpack(&mut self, network: &Network, count: usize) {
        let Some(distant) = &mut self.distant else { return };
        self.planned_delay_s += distant.planned_delay_per_edge_s * count.min(distant.len()) as f32;
        self.edges.reverse();
        self.edges.extend(std::iter::from_fn(|| distant.pop(&network.routing_graph)).take(count));
        self.edges.reverse();
        self.distant.take_if(|distant| distant.len() == 0);
    }

    /// Whether the next search should choose another destination.
    pub(crate) fn has_given_up(&self) -> bool {
        self.missed_turns > MAX_MISSED_TURNS
    }

    /// Whether the vehicle seems to be caught in lanes that lead nowhere, since it has reached none of its
    /// destinations.
    pub(crate) fn is_trapped(&self) -> bool {
        self.diversions > MAX_DIVERSIONS
    }
}

/// How far a driver will go out of its way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Detour {
    /// The new route must reach the same destination, and take at most this much longer than the present one.
    NoLongerThan { extra_s: f32 },
    /// The vehicle cannot stay on its route, and is diverted if its destination is out of reach.
    AnyDestination,
}

/// The reason for which a vehicle cannot go on without a new route.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RouteRequest {
    /// The driver stays in its lane and will miss its turn, provided that it can still reach its destination or
    /// `may_divert`.
    KeepLane { may_divert: bool },
    /// The vehicle is bound to take `lane`, which is `depth` edges along its route and does not lead onto the rest.
    MissedTurn { lane: LaneId, depth: usize },
    /// The vehicle has waited too long for its exit from the junction ahead.
    OtherExit(Detour),
    /// The vehicle has turned round, so its route no longer starts where it is.
    Restart,
}

pub(crate) struct Routes {
    routes: IdVec<VehicleId, VehicleRoute>,
    lane_plans: IdVec<VehicleId, LanePlan>,
    /// Whether each vehicle should look for a better route when the search budget allows.
    is_outdated: IdVec<VehicleId, bool>,
    requests: Vec<(VehicleId, RouteRequest)>,
    /// The buffers for the slots from `first_spare_slot` on.
    spare_buffers: Vec<Vec<EdgeId>>,
    first_spare_slot: usize,
}

impl Index<VehicleId> for Routes {
    type Output = VehicleRoute;

    #[inline]
    fn index(&self, id: VehicleId) -> &VehicleRoute {
        &self.routes[id]
    }
}

impl Routes {
    pub(crate) fn with_capacity(vehicles: usize) -> Self {
        let (mut routes, mut lane_plans, mut is_outdated) = (IdVec::default(), IdVec::default(), IdVec::default());
        routes.reserve(vehicles);
        lane_plans.reserve(vehicles);
        is_outdated.reserve(vehicles);
        let first_spare_slot = vehicles.saturating_sub(SPARE_BUFFERS);
        let spare_buffers = (first_spare_slot..vehicles).map(|_| Vec::with_capacity(EDGES_AT_HAND)).collect();
        Self {
            routes,
            lane_plans,
            is_outdated,
            requests: Vec::with_capacity(vehicles),
            spare_buffers,
            first_spare_slot,
        }
    }

    #[inline]
    pub(crate) fn lane_plan(&self, id: VehicleId) -> &LanePlan {
        &self.lane_plans[id]
    }

    #[inline]
    pub(crate) fn is_outdated(&self, id: VehicleId) -> bool {
        self.is_outdated[id]
    }

    /// Whether a vehicle has halted at a scheduled stop.
    #[inline]
    pub(crate) fn is_at_stop(&self, id: VehicleId) -> bool {
        self.lane_plans[id].stops_here && self.routes[id].stops.last().is_some_and(|stop| stop.leaves.is_some())
    }

    pub(crate) fn size_bytes(&self) -> usize {
        let edge_bytes = |route: &VehicleRoute| {
            route.edges.capacity() * size_of::<EdgeId>() + route.distant.as_ref().map_or(0, PackedRouteTail::size_bytes)
        };
        size_of_val(&*self.routes) + size_of_val(&*self.lane_plans) + self.routes.iter().map(edge_bytes).sum::<usize>()
    }

    /// Gives a new vehicle on the edge `start` its route. `edges` is in reverse order, and leaves out `start`.
    pub(crate) fn add(
        &mut self,
        network: &Network,
        id: VehicleId,
        (start, edges, destination): (EdgeId, &[EdgeId], Destination),
        times: &TravelTimes,
    ) {
        // A slot keeps its buffer, so only long routes allocate.
        let buffer = match self.routes.get_mut(id.index()) {
            Some(previous) => std::mem::take(&mut previous.edges),
            None if id.index() >= self.first_spare_slot
                && let Some(spare) = self.spare_buffers.pop() =>
            {
                spare
            }
            None => Vec::with_capacity(EDGES_AT_HAND),
        };
        let mut route = VehicleRoute {
            edges: buffer,
            distant: None,
            destination,
            node: start.into(),
            planned_delay_s: 0.0,
            stops: Vec::new(),
            is_fixed: false,
            is_cut_short: false,
            is_chosen_by_user: false,
            is_diverted: false,
            extensions: 0,
            missed_turns: 0,
            diversions: 0,
            last_missed_from: None,
            left_last_lane: None,
        };
        route.set_edges(network, edges, times);
        store_in_slot(&mut self.routes, id, route);
        store_in_slot(&mut self.lane_plans, id, LanePlan::default());
        store_in_slot(&mut self.is_outdated, id, false);
    }

    /// Binds a vehicle to its route, with some stops, the first of them last.
    pub(crate) fn fix(&mut self, network: &Network, id: VehicleId, stops: Vec<PlannedStop>) {
        self.routes[id].unpack(network, usize::MAX);
        (self.routes[id].is_fixed, self.routes[id].stops) = (true, stops);
    }

    pub(crate) fn begin_stop(&mut self, id: VehicleId, leaves: Tick) {
        self.routes[id].stops.last_mut().into_iter().for_each(|stop| stop.leaves = Some(leaves));
    }

    /// Gives a vehicle that has no stop to make one on a later edge of its route.
    pub(crate) fn plan_stop(&mut self, id: VehicleId, stop: PlannedStop) {
        self.routes[id].stops.push(stop);
    }

    /// Keeps a vehicle that has halted at a stop there until at least a tick.
    pub(crate) fn hold_at_stop(&mut self, id: VehicleId, until: Tick) {
        let leaves = self.routes[id].stops.last_mut().and_then(|stop| stop.leaves.as_mut());
        leaves.into_iter().for_each(|leaves| *leaves = until.max(*leaves));
    }

    pub(crate) fn end_stop(&mut self, id: VehicleId) {
        self.routes[id].stops.pop();
    }

    /// Drops the next stops for as long as they lie neither on the edge `current` nor on the route after it.
    #[inline]
    pub(crate) fn drop_missed_stops(&mut self, network: &Network, id: VehicleId, current: EdgeId) {
        let VehicleRoute { stops, edges, .. } = &mut self.routes[id];
        let is_missed = |stop: &mut PlannedStop| {
            let edge = network.lanes[stop.lane].edge;
            edge != current && !edges.contains(&edge)
        };
        while stops.pop_if(is_missed).is_some() {}
    }

    /// Takes the next edge off the route of a vehicle that has been admitted to it.
    pub(crate) fn advance(&mut self, network: &Network, id: VehicleId, edge: EdgeId) {
        let route = &mut self.routes[id];
        route.edges.pop();
        if route.edges.len() <= EDGES_AT_HAND / 2 {
            route.unpack(network, EDGES_AT_HAND / 2);
        }
        let node = network.routing_graph.node_after_turn(route.node, edge);
        debug_assert!(node.is_some(), "a forbidden turn");
        route.node = node.unwrap_or(edge.into());
    }

    /// Replaces all but the next `kept` edges of a route with `edges`, which is in reverse order.
    pub(crate) fn replace(
        &mut self,
        network: &Network,
        id: VehicleId,
        edges: &[EdgeId],
        kept: usize,
        times: &TravelTimes,
    ) {
        let route = &mut self.routes[id];
        if kept > route.edges.len() {
            route.unpack(network, usize::MAX);
        }
        let mut whole = SmallVec::<[EdgeId; 128]>::from_slice(edges);
        whole.extend_from_slice(&route.edges[route.edges.len() - kept..]);
        route.set_edges(network, &whole, times);
        self.is_outdated[id] = false;
    }

    /// Makes the edge of the vehicle's foremost lane the last of its route.
    pub(crate) fn clear(&mut self, id: VehicleId) {
        self.routes[id].edges.clear();
        self.routes[id].distant = None;
    }

    /// Forgets how a vehicle reached `edge`, which it is now on, and where it was going from there.
    pub(crate) fn restart_on(&mut self, id: VehicleId, edge: EdgeId) {
        let route = &mut self.routes[id];
        (route.node, route.left_last_lane) = (edge.into(), None);
        self.clear(id);
    }

    #[inline]
    pub(crate) fn set_lane_plan(&mut self, id: VehicleId, plan: LanePlan) {
        self.lane_plans[id] = plan;
    }

    /// Sets a new destination, toward which no turn has been missed yet.
    pub(crate) fn choose_destination(&mut self, id: VehicleId, destination: Destination) {
        (self.routes[id].destination, self.routes[id].missed_turns) = (destination, 0);
    }

    /// Ends the trip on the edge that the vehicle is on, for want of any route from there.
    pub(crate) fn end_early(&mut self, id: VehicleId, destination: Destination) {
        self.routes[id].destination = destination;
    }

    pub(crate) fn set_diverted(&mut self, id: VehicleId, is_diverted: bool) {
        let route = &mut self.routes[id];
        route.is_diverted = is_diverted;
        route.diversions = if is_diverted { route.diversions.saturating_add(1) } else { 0 };
    }

    pub(crate) fn give_up_destination(&mut self, id: VehicleId) {
        self.routes[id].missed_turns = MAX_MISSED_TURNS + 1;
    }

    pub(crate) fn count_missed_turn(&mut self, id: VehicleId, from: LaneId) {
        self.routes[id].last_missed_from = Some(from);
        self.routes[id].missed_turns = self.routes[id].missed_turns.saturating_add(1);
    }

    pub(crate) fn set_cut_short(&mut self, id: VehicleId, is_cut_short: bool) {
        self.routes[id].is_cut_short = is_cut_short;
    }

    pub(crate) fn count_extension(&mut self, id: VehicleId) {
        self.routes[id].extensions += 1;
    }

    pub(crate) fn mark_chosen_by_user(&mut self, id: VehicleId) {
        let route = &mut self.routes[id];
        (route.is_chosen_by_user, route.is_cut_short, route.is_diverted) = (true, false, false);
    }

    pub(crate) fn set_outdated(&mut self, id: VehicleId, is_outdated: bool) {
        self.is_outdated[id] = is_outdated;
    }

    /// Records the tick at which the rear axle left a lane, or forgets it. Returns the tick recorded before.
    pub(crate) fn set_left_last_lane(&mut self, id: VehicleId, tick: Option<Tick>) -> Option<Tick> {
        std::mem::replace(&mut self.routes[id].left_last_lane, tick.and_then(NonZero::new)).map(NonZero::get)
    }

    /// How much the route's delay has grown from the lowest that it has had, which this call also updates.
    pub(crate) fn update_delay_growth_s(&mut self, id: VehicleId, times: &TravelTimes) -> f32 {
        let route = &mut self.routes[id];
        let delay_s = times.route_delay_s(&route.edges);
        route.planned_delay_s = route.planned_delay_s.min(delay_s);
        delay_s - route.planned_delay_s
    }

    /// Queues a request for the tick's routing phase.
    pub(crate) fn request(&mut self, id: VehicleId, request: RouteRequest) {
        self.requests.push((id, request));
    }

    /// The queued requests, in the order in which they were made.
    pub(crate) fn requests(&self) -> &[(VehicleId, RouteRequest)] {
        &self.requests
    }

    pub(crate) fn clear_requests(&mut self) {
        self.requests.clear();
    }

    /// Translates a route from the ids of `before` into those of `network`, on whose edge `start` the vehicle now is.
    /// The route is cut before the first turn that no longer exists. Returns whether it is whole, in which case its
    /// destination is translated too.
    pub(crate) fn renumber(
        &mut self,
        [before, network]: [&Network; 2],
        id: VehicleId,
        (start, class): (EdgeId, VehicleClass),
        ids: &Renumbering,
        keeps_edges: bool,
    ) -> bool {
        let (route, plan) = (&mut self.routes[id], &mut self.lane_plans[id]);
        route.unpack(before, usize::MAX);
        plan.next_connector = plan.next_connector.and_then(|connector| ids.connectors[connector]);
        route.stops.retain_mut(|stop| ids.lanes[stop.lane].map(|lane| stop.lane = lane).is_some());
        plan.stops_here &= route.stops.last().is_some_and(|stop| network.lanes[stop.lane].edge == start);
        route.node = start.into();
        let mut node = route.node;
        let first_lost = route.edges.iter_mut().rposition(|edge| {
            let mut exits =
                network.routing_graph.exits(node, class).map(|(next, _)| (next, network.routing_graph.edge_of(next)));
            let next = exits.find(|&(_, next_edge)| keeps_edges && Some(next_edge) == ids.edges[*edge]);
            next.map(|next| (node, *edge) = next).is_none()
        });
        route.edges.drain(..first_lost.map_or(0, |index| index + 1));
        let is_whole = keeps_edges && first_lost.is_none();
        if is_whole {
            route.destination.edge = route.edges.first().copied().unwrap_or(start);
        }
        is_whole
    }
}
