//! The owner of route searches: A*'s scratch space, and the budget that keeps the cost of a tick bounded.

use fastrand::Rng;
use smallvec::SmallVec;

use super::destinations::TripEndSampler;
use crate::roads::network::{EdgeId, LaneId, RoutingNodeId};
use crate::roads::search::AStar;
use crate::roads::{Network, VehicleClass};
use crate::traffic::state::routes::Destination;
use crate::traffic::state::travel_times::TravelTimes;

/// A tick may expand this many nodes, and one more for every few vehicles. Later ticks pay for any excess.
const BASE_BUDGET_NODES: i64 = 2000;
const VEHICLES_PER_EXTRA_NODE: i64 = 4;
/// A rough route takes at most this many times as long as the fastest.
pub(crate) const ROUGH_ROUTE_FACTOR: f32 = 1.05;
/// A random walk gives up after this many edges.
const MAX_WALK_EDGES: usize = 200;

/// The nodes from which a search may start, each with the time that it takes to get there.
pub(crate) type SearchStarts = SmallVec<[(RoutingNodeId, f32); 8]>;

/// Every turn that a vehicle can take at the end of an edge.
pub(crate) fn turns_from_edge(network: &Network, node: impl Into<RoutingNodeId>, class: VehicleClass) -> SearchStarts {
    network.routing_graph.exits(node.into(), class).collect()
}

/// The turns at the end of an edge that a vehicle can take without leaving `lane`.
pub(crate) fn turns_from_lane(
    network: &Network,
    node: RoutingNodeId,
    lane: LaneId,
    class: VehicleClass,
) -> SearchStarts {
    let connectors = network.lanes[lane].connectors.iter().map(|id| &network.connectors[id]);
    let reached =
        connectors.filter(|connector| connector.access.allows(class)).map(|connector| network.lanes[connector.to].edge);
    network
        .routing_graph
        .exits(node, class)
        .filter(|&(next, _)| reached.clone().any(|edge| edge == network.routing_graph.edge_of(next)))
        .collect()
}

/// Searches by the measured travel times, and keeps off closed edges. Returns the time that `route` takes.
pub(super) fn search_open_roads(
    network: &Network,
    times: &TravelTimes,
    router: &mut AStar,
    (starts, goal): (&SearchStarts, EdgeId),
    class: VehicleClass,
    route: &mut Vec<EdgeId>,
) -> Option<f32> {
    let is_open = |node: RoutingNodeId| !times.is_closed(network.routing_graph.edge_of(node));
    // A search with no start ends at once, where one for a closed goal would go through the whole network.
    let open_starts = starts.iter().copied().filter(|&(node, _)| is_open(node) && !times.is_closed(goal));
    router.search(network, open_starts, goal, class, |edge| times.cost_s(edge), route)
}

/// The part of [`RoutePlanner`] that belongs to one network.
pub(crate) struct RoutingTables {
    pub router: AStar,
    trip_ends: TripEndSampler,
}

impl RoutingTables {
    pub(crate) fn new(network: &Network) -> Self {
        Self { router: AStar::new(network), trip_ends: TripEndSampler::new(network) }
    }
}

pub(crate) struct RoutePlanner {
    tables: RoutingTables,
    /// The number of nodes that each tick may expand, and the number still left, which a long search makes negative.
    budget_nodes: i64,
    credit_nodes: i64,
    failed_searches: u64,
    /// The storage of the route that a search returns.
    buffer: Vec<EdgeId>,
}

impl RoutePlanner {
    pub(crate) fn new(network: &Network, tables: RoutingTables) -> Self {
        Self {
            tables,
            budget_nodes: 0,
            credit_nodes: 0,
            failed_searches: 0,
            buffer: Vec::with_capacity(network.edges.len()),
        }
    }

    pub(crate) fn swap_tables(&mut self, other: &mut RoutingTables) {
        std::mem::swap(&mut self.tables, other);
    }

    /// The search itself, for routes that are found once and are no part of any tick's budget.
    pub(crate) fn router(&mut self) -> &mut AStar {
        &mut self.tables.router
    }

    pub(crate) fn trip_ends(&self) -> &TripEndSampler {
        &self.tables.trip_ends
    }

    /// Adds one tick's budget. What earlier ticks left unspent does not accumulate.
    pub(crate) fn refill_budget(&mut self, vehicles: u32) {
        self.budget_nodes = BASE_BUDGET_NODES + i64::from(vehicles) / VEHICLES_PER_EXTRA_NODE;
        self.credit_nodes = (self.credit_nodes + self.budget_nodes).min(self.budget_nodes);
    }

    /// Writes off the searches made so far, such as those that filled the roads before the first tick.
    pub(crate) fn forgive_debt(&mut self) {
        self.credit_nodes = self.credit_nodes.max(0);
    }

    /// Makes sure that one more search is allowed, for a vehicle that cannot wait.
    pub(crate) fn allow_one_search(&mut self) {
        self.credit_nodes = self.credit_nodes.max(1);
    }

    /// The edges that the last search found, in reverse order.
    pub(crate) fn last_route(&self) -> &[EdgeId] {
        &self.buffer
    }

    /// The number of searches so far that have found no route.
    pub(crate) fn failed_searches(&self) -> u64 {
        self.failed_searches
    }

    pub(crate) fn has_budget(&self) -> bool {
        self.credit_nodes > 0
    }

    /// Whether a route may be searched merely to improve on it. Most of the budget is kept for vehicles that have none.
    pub(crate) fn has_budget_to_spare(&self) -> bool {
        self.credit_nodes >= self.budget_nodes * 2 / 3
    }

    /// The fastest route from any of some starts to a goal, as its edges in reverse order.
    pub(crate) fn search(
        &mut self,
        network: &Network,
        times: &TravelTimes,
        ends: (&SearchStarts, EdgeId),
        class: VehicleClass,
    ) -> Option<&[EdgeId]> {
        let router = &mut self.tables.router;
        let time_s = search_open_roads(network, times, router, ends, class, &mut self.buffer);
        self.credit_nodes -= i64::from(router.expanded_count);
        self.failed_searches += u64::from(time_s.is_none());
        time_s.map(|_| &self.buffer[..])
    }

    /// As [`Self::search`], but a route that is a little slower than the fastest will do, and is found much sooner.
    pub(crate) fn search_roughly(
        &mut self,
        network: &Network,
        times: &TravelTimes,
        ends: (&SearchStarts, EdgeId),
        class: VehicleClass,
    ) -> Option<&[EdgeId]> {
        self.tables.router.estimate_factor = ROUGH_ROUTE_FACTOR;
        let is_found = self.search(network, times, ends, class).is_some();
        self.tables.router.estimate_factor = 1.0;
        is_found.then_some(self.last_route())
    }

    /// A nearby destination and the route to it, in reverse order, found by a random walk from `starts`. Unlike a
    /// search, a walk cannot fail because its destination is out of reach.
    pub(crate) fn random_walk(
        &mut self,
        network: &Network,
        times: &TravelTimes,
        starts: &SearchStarts,
        class: VehicleClass,
        random: &mut Rng,
    ) -> Option<(Destination, &[EdgeId])> {
        self.buffer.clear();
        let mut turns = starts.clone();
        while self.buffer.len() < MAX_WALK_EDGES {
            turns.retain(|turn| !times.is_closed(network.routing_graph.edge_of(turn.0)));
            if turns.iter().any(|turn| !times.is_blocked(network.routing_graph.edge_of(turn.0))) {
                turns.retain(|turn| !times.is_blocked(network.routing_graph.edge_of(turn.0)));
            }
            let Some(&(node, _)) = random.choice(&turns) else { break };
            let edge = network.routing_graph.edge_of(node);
            self.buffer.push(edge);
            let destination = self.tables.trip_ends.draw_destination_on(network, edge, class, random);
            if let Some(destination) = destination.filter(|_| !times.is_blocked(edge)) {
                self.buffer.reverse();
                return Some((destination, &self.buffer));
            }
            turns = turns_from_edge(network, node, class);
        }
        self.credit_nodes -= MAX_WALK_EDGES as i64;
        None
    }
}
