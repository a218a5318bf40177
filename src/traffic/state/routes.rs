//! Where each vehicle is going: its route, the lanes that suit it, and the requests for new routes.

use std::ops::Index;

use super::travel_times::TravelTimes;
use crate::geom::{Id, IdVec};
use crate::roads::Renumbering;
use crate::roads::network::{ConnectorId, EdgeId, LaneId, RoutingNodeId};
use crate::roads::{Network, VehicleClass};
use crate::traffic::clock::Tick;
use crate::traffic::ids::{VehicleId, store_in_slot};

/// After more detours than this a driver settles for another destination.
const MAX_DETOURS: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Destination {
    pub edge: EdgeId,
    /// The position along the kerb lane at which to pull over, or `None` to drive off the map at the edge's end.
    pub kerb_m: Option<f32>,
}

/// The rest of one vehicle's journey.
#[derive(Debug)]
pub(crate) struct VehicleRoute {
    /// The edges after that of the vehicle's foremost lane, in reverse order, so that the next one can be popped.
    pub edges: Vec<EdgeId>,
    pub destination: Destination,
    /// The routing graph's node for the foremost lane's edge, which also remembers turn restrictions under way.
    pub node: RoutingNodeId,
    /// How much slower than on empty roads the route was when it was chosen.
    pub planned_delay_s: f32,
    /// Whether a change of network cut the route short, so that `destination` is only where it now ends.
    pub is_cut_short: bool,
    /// Whether the user chose the destination, in which case the trip ends there even in view.
    pub is_chosen_by_user: bool,
    /// The turns missed and exits given up since the destination was chosen.
    detours: u8,
    /// The tick at which the rear axle left the previous lane, if the vehicle came from one.
    pub left_last_lane: Option<Tick>,
}

impl VehicleRoute {
    /// Whether the next search should choose another destination.
    pub(crate) fn has_given_up(&self) -> bool {
        self.detours > MAX_DETOURS
    }
}

/// What a route means for the edge that the vehicle's foremost lane is on. Most decisions read only this.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LanePlan {
    /// The connector to take from the foremost lane, if that lane has one onto the route.
    pub next_connector: Option<ConnectorId>,
    /// A bit for each lane of the edge, by index from the kerb, from which the route can be followed.
    pub usable_lanes: u16,
    /// A bit for each of the lanes that also suit the turns after the next one best.
    pub best_lanes: u16,
    /// Whether the route ends by driving off the end of this edge.
    pub leaves_map: bool,
    /// Whether the route ends at this edge's kerb.
    pub ends_at_kerb: bool,
}

/// The reason for which a vehicle cannot go on without a new route.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RouteRequest {
    /// The vehicle is bound to take `lane`, which is `depth` edges along its route and does not lead onto the rest.
    MissedTurn { lane: LaneId, depth: usize },
    /// The vehicle has waited too long for its exit from the junction ahead.
    OtherExit,
    /// The vehicle has turned round, so its route no longer starts where it is.
    Restart,
}

pub(crate) struct Routes {
    routes: IdVec<VehicleId, VehicleRoute>,
    lane_plans: IdVec<VehicleId, LanePlan>,
    /// Whether each vehicle should look for a better route when the search budget allows.
    is_outdated: IdVec<VehicleId, bool>,
    requests: Vec<(VehicleId, RouteRequest)>,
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
        Self { routes, lane_plans, is_outdated, requests: Vec::with_capacity(vehicles) }
    }

    #[inline]
    pub(crate) fn lane_plan(&self, id: VehicleId) -> &LanePlan {
        &self.lane_plans[id]
    }

    #[inline]
    pub(crate) fn is_outdated(&self, id: VehicleId) -> bool {
        self.is_outdated[id]
    }

    /// Gives a new vehicle on the edge `start` its route. `edges` is in reverse order, and leaves out `start`.
    pub(crate) fn add(
        &mut self,
        network: &Network,
        id: VehicleId,
        (start, edges, destination): (EdgeId, &[EdgeId], Destination),
        times: &TravelTimes,
    ) {
        // A slot keeps its buffer, which has room for any usual route across the network, so routes seldom allocate.
        let mut buffer = match self.routes.get_mut(id.index()) {
            Some(previous) => std::mem::take(&mut previous.edges),
            None => Vec::with_capacity(16 + 2 * network.edges.len().isqrt()),
        };
        edges.clone_into(&mut buffer);
        let route = VehicleRoute {
            edges: buffer,
            destination,
            node: start.into(),
            planned_delay_s: times.route_delay_s(edges),
            is_cut_short: false,
            is_chosen_by_user: false,
            detours: 0,
            left_last_lane: None,
        };
        store_in_slot(&mut self.routes, id, route);
        store_in_slot(&mut self.lane_plans, id, LanePlan::default());
        store_in_slot(&mut self.is_outdated, id, false);
    }

    /// Takes the next edge off the route of a vehicle that has been admitted to it.
    pub(crate) fn advance(&mut self, network: &Network, id: VehicleId, edge: EdgeId) {
        let route = &mut self.routes[id];
        route.edges.pop();
        let node = network.routing_graph.node_after_turn(route.node, edge);
        debug_assert!(node.is_some(), "a forbidden turn");
        route.node = node.unwrap_or(edge.into());
    }

    /// Replaces all but the next `kept` edges of a route with `edges`, which is in reverse order.
    pub(crate) fn replace(&mut self, id: VehicleId, edges: &[EdgeId], kept: usize, times: &TravelTimes) {
        let route = &mut self.routes[id];
        route.edges.splice(..route.edges.len() - kept, edges.iter().copied());
        route.planned_delay_s = times.route_delay_s(&route.edges);
        self.is_outdated[id] = false;
    }

    /// Makes the edge of the vehicle's foremost lane the last of its route.
    pub(crate) fn clear(&mut self, id: VehicleId) {
        self.routes[id].edges.clear();
    }

    /// Forgets how a vehicle reached `edge`, which it is now on, and where it was going from there.
    pub(crate) fn restart_on(&mut self, id: VehicleId, edge: EdgeId) {
        let route = &mut self.routes[id];
        (route.node, route.left_last_lane) = (edge.into(), None);
        route.edges.clear();
    }

    #[inline]
    pub(crate) fn set_lane_plan(&mut self, id: VehicleId, plan: LanePlan) {
        self.lane_plans[id] = plan;
    }

    /// Sets a new destination, toward which no detour has been made yet.
    pub(crate) fn choose_destination(&mut self, id: VehicleId, destination: Destination) {
        (self.routes[id].destination, self.routes[id].detours) = (destination, 0);
    }

    /// Ends the trip on the edge that the vehicle is on, for want of any route from there.
    pub(crate) fn end_early(&mut self, id: VehicleId, destination: Destination) {
        self.routes[id].destination = destination;
    }

    pub(crate) fn give_up_destination(&mut self, id: VehicleId) {
        self.routes[id].detours = MAX_DETOURS + 1;
    }

    pub(crate) fn count_detour(&mut self, id: VehicleId) {
        self.routes[id].detours += 1;
    }

    pub(crate) fn set_cut_short(&mut self, id: VehicleId, is_cut_short: bool) {
        self.routes[id].is_cut_short = is_cut_short;
    }

    pub(crate) fn mark_chosen_by_user(&mut self, id: VehicleId) {
        (self.routes[id].is_chosen_by_user, self.routes[id].is_cut_short) = (true, false);
    }

    pub(crate) fn set_outdated(&mut self, id: VehicleId, is_outdated: bool) {
        self.is_outdated[id] = is_outdated;
    }

    /// Records the tick at which the rear axle left a lane, or forgets it. Returns the tick recorded before.
    pub(crate) fn set_left_last_lane(&mut self, id: VehicleId, tick: Option<Tick>) -> Option<Tick> {
        std::mem::replace(&mut self.routes[id].left_last_lane, tick)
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

    /// Translates a route into the ids of `network`, on whose edge `start` the vehicle now is. The route is cut before
    /// the first turn that no longer exists. Returns whether it is whole, in which case its destination is translated too.
    pub(crate) fn renumber(
        &mut self,
        network: &Network,
        id: VehicleId,
        (start, class): (EdgeId, VehicleClass),
        ids: &Renumbering,
        keeps_edges: bool,
    ) -> bool {
        let (route, plan) = (&mut self.routes[id], &mut self.lane_plans[id]);
        plan.next_connector = plan.next_connector.and_then(|connector| ids.connectors[connector]);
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
