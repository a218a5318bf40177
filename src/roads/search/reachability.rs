//! Answers whether one edge can be reached from another without a search, from the strongly connected components.

use petgraph::graph::DiGraph;
use petgraph::visit::{Dfs, Reversed, Walker};

use crate::geom::{Id, IdVec};
use crate::roads::AccessMask;
use crate::roads::network::{EdgeId, Network};

#[derive(Clone, Copy, Debug, Default)]
struct EdgeConnectivity {
    component: u32,
    reaches_main: bool,
    reached_from_main: bool,
    /// Whether the edge leads to a circuit, or off the map.
    can_leave: bool,
}

/// The strongly connected components of a network for some vehicle classes. The main component has the most lane
/// length.
#[derive(Debug)]
pub(crate) struct Reachability(IdVec<EdgeId, EdgeConnectivity>);

impl Reachability {
    pub(crate) fn new(network: &Network, classes: impl Into<AccessMask>) -> Self {
        let classes = classes.into();
        let mut graph: DiGraph<(), ()> = DiGraph::with_capacity(network.edges.len(), network.movements.len());
        let nodes = network.edges.map(|_| graph.add_node(()));
        for edge in network.edges.ids() {
            graph.extend_with_edges(network.exits(edge, classes).map(|(next, _)| (nodes[edge], nodes[next])));
        }
        let parts = petgraph::algo::kosaraju_scc(&graph);
        let mut standings = network.edges.map(|_| EdgeConnectivity::default());
        let (mut main, mut main_lane_m) = (None, 0.0);
        for (index, part) in parts.iter().enumerate() {
            let mut lane_m = 0.0;
            for edge in part.iter().map(|node| EdgeId::from_index(node.index())) {
                standings[edge].component = index as u32;
                lane_m += network.edges[edge].length_m * network.edges[edge].lanes.len() as f32;
            }
            // The components come in reverse topological order, so those that this one leads to are already done.
            let first = EdgeId::from_index(part[0].index());
            let can_leave = part.len() > 1
                || network.edges[first].is_exit
                || network.exits(first, classes).any(|(next, _)| next == first || standings[next].can_leave);
            part.iter().for_each(|node| standings[Id::from_index(node.index())].can_leave = can_leave);
            if lane_m > main_lane_m {
                (main, main_lane_m) = (Some(part[0]), lane_m);
            }
        }
        if let Some(main) = main {
            Dfs::new(&graph, main)
                .iter(&graph)
                .for_each(|node| standings[Id::from_index(node.index())].reached_from_main = true);
            let reversed = Reversed(&graph);
            Dfs::new(reversed, main)
                .iter(reversed)
                .for_each(|node| standings[Id::from_index(node.index())].reaches_main = true);
        }
        Self(standings)
    }

    /// Whether an edge can both reach the main component and be reached from it.
    pub(crate) fn in_main_component(&self, edge: EdgeId) -> bool {
        self.0[edge].reaches_main && self.0[edge].reached_from_main
    }

    /// Whether vehicles can get to an edge from the main component, and not back.
    pub(crate) fn has_no_way_back(&self, edge: EdgeId) -> bool {
        self.0[edge].reached_from_main && !self.0[edge].reaches_main
    }

    /// Whether a vehicle on an edge can drive on for ever, or off the map, rather than only into dead ends.
    pub(crate) fn can_leave(&self, edge: EdgeId) -> bool {
        self.0[edge].can_leave
    }

    /// Whether a route surely exists between two edges. If the answer is false, one may still exist between minor
    /// components.
    pub(crate) fn surely_reaches(&self, from: EdgeId, to: EdgeId) -> bool {
        self.0[from].component == self.0[to].component || self.0[from].reaches_main && self.0[to].reached_from_main
    }
}
