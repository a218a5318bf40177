//! The time that each edge takes to drive, as measured by the vehicles on it, and which edges are closed or blocked.

use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::network::EdgeId;
use crate::traffic::cache_hint::prefetch;

/// The weight of one new measurement in an edge's moving average.
const SMOOTHING: f32 = 0.25;
/// The share of its delay that an empty edge loses each time that it is sampled.
const DECAY: f32 = 0.06;
/// An edge with a breakdown in every lane is used only where the way round takes this much longer.
const BLOCKED_PENALTY_S: f32 = 1800.0;
/// Drivers take no notice of a delay shorter than this, such as one red light.
const IGNORED_DELAY_S: f32 = 15.0;

#[derive(Clone, Copy, Debug)]
struct EdgeTime {
    free_s: f32,
    measured_s: f32,
    is_closed: bool,
    is_blocked: bool,
}

pub(crate) struct TravelTimes {
    edges: IdVec<EdgeId, EdgeTime>,
    /// Each edge's cost to a search. It and `delays_s` derive from `edges`, and are stored apart to stay in the cache.
    costs_s: IdVec<EdgeId, f32>,
    /// How much each edge's cost exceeds its time when empty.
    delays_s: IdVec<EdgeId, f32>,
}

impl TravelTimes {
    pub(crate) fn new(network: &Network) -> Self {
        let costs_s = network.edges.map(|edge| edge.free_flow_time_s);
        let edges = costs_s.map(|&free_s| EdgeTime { free_s, measured_s: free_s, is_closed: false, is_blocked: false });
        let mut times = Self { edges, delays_s: costs_s.map(|_| 0.0), costs_s };
        let closed_links = network.links.iter().filter(|link| link.closed);
        closed_links.flat_map(|link| link.edges()).for_each(|edge| times.set_closed(edge, true));
        times
    }

    /// An edge's cost to a search. It is never less than the time when empty, which keeps A*'s heuristic admissible.
    #[inline]
    pub(crate) fn cost_s(&self, edge: EdgeId) -> f32 {
        self.costs_s[edge]
    }

    #[inline]
    pub(crate) fn prefetch_cost(&self, edge: EdgeId) {
        prefetch(&self.costs_s[edge]);
    }

    pub(crate) fn route_cost_s(&self, route: &[EdgeId]) -> f32 {
        route.iter().map(|&edge| self.costs_s[edge]).sum()
    }

    /// How much longer a route takes than it would on empty roads.
    pub(crate) fn route_delay_s(&self, route: &[EdgeId]) -> f32 {
        route.iter().map(|&edge| self.delays_s[edge]).sum()
    }

    #[inline]
    pub(crate) fn is_closed(&self, edge: EdgeId) -> bool {
        self.costs_s[edge] == f32::INFINITY
    }

    /// Whether every lane of an edge has a broken-down vehicle in it.
    pub(crate) fn is_blocked(&self, edge: EdgeId) -> bool {
        self.edges[edge].is_blocked
    }

    /// Adds the time that one vehicle took to an edge's moving average.
    pub(crate) fn record(&mut self, edge: EdgeId, taken_s: f32) {
        self.edit(edge, |time| time.measured_s += SMOOTHING * (taken_s.max(time.free_s) - time.measured_s));
    }

    /// Takes in the longest time that a vehicle now on an edge has spent there, or `None` for an empty edge. In a jam
    /// nobody finishes the edge, so [`Self::record`] alone would never notice it.
    pub(crate) fn sample(&mut self, edge: EdgeId, longest_stay_s: Option<f32>) {
        self.edit(edge, |time| match longest_stay_s {
            Some(stay_s) => time.measured_s += SMOOTHING * (stay_s - time.measured_s).max(0.0),
            None => time.measured_s -= DECAY * (time.measured_s - time.free_s),
        });
    }

    pub(crate) fn set_closed(&mut self, edge: EdgeId, is_closed: bool) {
        self.edit(edge, |time| time.is_closed = is_closed);
    }

    pub(crate) fn set_blocked(&mut self, edge: EdgeId, is_blocked: bool) {
        self.edit(edge, |time| time.is_blocked = is_blocked);
    }

    /// Takes the delay and the closure of every edge that carries over from `before`, unless an edit has just opened
    /// or closed it.
    pub(crate) fn carry_over(&mut self, old: &Self, [before, after]: [&Network; 2], ids: &Renumbering) {
        for (old_edge, edge) in ids.edges.pairs() {
            let known = old.edges[old_edge];
            let was_closed_by_scene = before.links[before.edges[old_edge].link].closed;
            let is_closed_by_scene = after.links[after.edges[edge].link].closed;
            self.edit(edge, |time| {
                time.measured_s = known.measured_s + (time.free_s - known.free_s);
                time.is_blocked = known.is_blocked;
                time.is_closed =
                    if is_closed_by_scene == was_closed_by_scene { known.is_closed } else { is_closed_by_scene };
            });
        }
    }

    fn edit(&mut self, edge: EdgeId, edit: impl FnOnce(&mut EdgeTime)) {
        edit(&mut self.edges[edge]);
        self.costs_s[edge] = match self.edges[edge] {
            EdgeTime { is_closed: true, .. } => f32::INFINITY,
            EdgeTime { is_blocked: true, free_s, .. } => free_s + BLOCKED_PENALTY_S,
            time => time.free_s.max(time.measured_s - IGNORED_DELAY_S),
        };
        self.delays_s[edge] = self.costs_s[edge] - self.edges[edge].free_s;
    }
}
