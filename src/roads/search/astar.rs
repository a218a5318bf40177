//! A* search for the fastest route, on a binary min-heap with lazy deletion.
//!
//! The nodes are those of the routing graph: directed edges of the network. A node's cost `g` is the travel time to
//! its start. The heuristic `h` is [`Landmarks::lower_bound_s`] on the time from there to the goal (ALT: A*, landmarks
//! and the triangle inequality). It never overestimates, so the route is the fastest one when the goal first leaves the heap.
//!
//! A search may inflate `h` by a factor (weighted A*). It then expands far fewer nodes, and its route takes at most that
//! many times as long as the fastest.
//!
//! When a node's time improves, the node is pushed again and its older heap entry is skipped when popped.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::landmarks::Landmarks;
use crate::geom::{Id, IdVec};
use crate::roads::AccessMask;
use crate::roads::network::{EdgeId, Network, RoutingGraph, RoutingNodeId};

/// An A* search of one network. It keeps its arrays between searches, so that a search allocates nothing. A
/// clone shares the landmarks.
#[derive(Clone, Debug)]
pub(crate) struct AStar {
    labels: IdVec<RoutingNodeId, NodeLabel>,
    open_set: OpenSet,
    /// The number of the current search. Labels that carry another number are stale, so they need no clearing.
    search_number: u32,
    landmarks: Arc<Landmarks>,
    /// The factor on the estimate, which is 1 for the fastest route.
    pub estimate_factor: f32,
    /// The number of nodes that the latest search expanded.
    pub expanded_count: u32,
}

/// What the search knows about one node.
#[derive(Clone, Copy, Debug, Default)]
struct NodeLabel {
    /// The best travel time found so far to the start of the node: `g`.
    time_s: f32,
    /// The node before this one on the route with that time.
    parent: Option<RoutingNodeId>,
    /// The number of the latest search that reached the node.
    reached_in: u32,
    /// The number of the latest search that expanded the node, which puts the node in that search's closed set.
    expanded_in: u32,
}

impl AStar {
    pub(crate) fn new(network: &Network) -> Self {
        let labels = network.routing_graph.map_nodes(|_| NodeLabel::default());
        assert!(labels.len() < 1 << HeapEntry::NODE_BITS, "the limit on the length of roads keeps nodes far fewer");
        Self {
            open_set: OpenSet { heap: BinaryHeap::with_capacity(labels.len()), newest_best: None },
            labels,
            search_number: 0,
            landmarks: Arc::new(Landmarks::new(network)),
            estimate_factor: 1.0,
            expanded_count: 0,
        }
    }

    /// Sets every estimate to zero, which turns A* into Dijkstra's search.
    pub(super) fn without_estimate(self) -> Self {
        Self { landmarks: Arc::default(), ..self }
    }

    /// Finds the fastest route for some vehicle `classes` to the start of `goal`, from the start of any of `starts`.
    ///
    /// Each start comes with the time already spent. `edge_time_s` gives the time to drive an edge: it must be no less
    /// than the edge's free-flow time, and infinity closes the edge.
    ///
    /// Returns the travel time, and writes the edges to `route`, **last first**. On failure `route` is untouched.
    pub(crate) fn search(
        &mut self,
        network: &Network,
        starts: impl IntoIterator<Item = (RoutingNodeId, f32)>,
        goal: EdgeId,
        classes: impl Into<AccessMask>,
        edge_time_s: impl Fn(EdgeId) -> f32,
        route: &mut Vec<EdgeId>,
    ) -> Option<f32> {
        let (graph, classes) = (&network.routing_graph, classes.into());
        self.search_number = self.search_number.wrapping_add(1);
        self.expanded_count = 0;
        self.open_set.clear();
        for (start, time_s) in starts {
            self.relax(graph, start, time_s, None, goal);
        }

        while let Some(entry) = self.open_set.pop() {
            let node = entry.node();
            let label = &mut self.labels[node];
            if label.expanded_in == self.search_number {
                continue; // Lazy deletion: a better entry for this node has been popped already.
            }
            label.expanded_in = self.search_number;
            self.expanded_count += 1;

            let (edge, time_s) = (graph.edge_of(node), label.time_s);
            if edge == goal {
                let back_to_start = std::iter::successors(Some(node), |&at| self.labels[at].parent);
                route.clear();
                route.extend(back_to_start.map(|at| graph.edge_of(at)));
                return Some(time_s);
            }
            let at_end_s = time_s + edge_time_s(edge);
            for (next, turn_s) in graph.exits(node, classes) {
                self.relax(graph, next, at_end_s + turn_s, Some(node), goal);
            }
        }
        None
    }

    /// Records `time_s` as the time to `node` if it is the best so far, and pushes the node onto the heap.
    #[inline(always)]
    fn relax(
        &mut self,
        graph: &RoutingGraph,
        node: RoutingNodeId,
        time_s: f32,
        parent: Option<RoutingNodeId>,
        goal: EdgeId,
    ) {
        graph.prefetch_exits(node);
        let label = &mut self.labels[node];
        let best_s = if label.reached_in == self.search_number { label.time_s } else { f32::INFINITY };
        if time_s < best_s && label.expanded_in != self.search_number {
            (label.time_s, label.parent, label.reached_in) = (time_s, parent, self.search_number);
            let estimate_s = self.landmarks.lower_bound_s(graph.edge_of(node), goal);
            self.open_set.push(HeapEntry::new(node, time_s, self.estimate_factor * estimate_s));
        }
    }
}

/// A min-heap, and beside it the best entry pushed since the last pop. With a good estimate that entry is usually the
/// next one popped, and then never passes through the heap.
#[derive(Clone, Debug)]
struct OpenSet {
    heap: BinaryHeap<Reverse<HeapEntry>>,
    newest_best: Option<HeapEntry>,
}

impl OpenSet {
    fn clear(&mut self) {
        self.heap.clear();
        self.newest_best = None;
    }

    #[inline(always)]
    fn push(&mut self, entry: HeapEntry) {
        if let Some(best) = self.newest_best.replace(self.newest_best.map_or(entry, |best| best.min(entry))) {
            self.heap.push(Reverse(best.max(entry)));
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<HeapEntry> {
        let Some(newest) = self.newest_best.take() else { return self.heap.pop().map(|Reverse(entry)| entry) };
        let top = self.heap.peek_mut().filter(|top| top.0 < newest);
        Some(top.map_or(newest, |mut top| std::mem::replace(&mut top.0, newest)))
    }
}

/// A node and its priority, packed so that the heap compares two entries in one integer comparison.
///
/// From the most significant bit: `f = g + h`, a coarse `h`, and the node. A positive float's bits sort as the float
/// does. Breaking ties toward a small `h` makes the search follow one of a grid's many equal routes to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HeapEntry(u64);

impl HeapEntry {
    const TIE_BREAK_BITS: u32 = 9;
    const NODE_BITS: u32 = 24;

    #[inline]
    pub(crate) fn new(node: RoutingNodeId, time_s: f32, estimate_s: f32) -> Self {
        // Between 2 and 100,002, a float's four low exponent bits and five high mantissa bits rise with its value.
        let coarse_estimate = (estimate_s.min(1e5) + 2.0).to_bits() >> 18 & ((1 << Self::TIE_BREAK_BITS) - 1);
        let priority = u64::from((time_s + estimate_s).to_bits()) << Self::TIE_BREAK_BITS | u64::from(coarse_estimate);
        Self(priority << Self::NODE_BITS | node.index() as u64)
    }

    #[inline]
    pub(crate) fn node(self) -> RoutingNodeId {
        RoutingNodeId::from_index(self.0 as usize & ((1 << Self::NODE_BITS) - 1))
    }
}
