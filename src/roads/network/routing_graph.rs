//! The routing graph: the nodes and arcs that A* searches, with turn restrictions built in.

use rustc_hash::FxHashMap;

use super::tables::NetworkTables;
use super::{EdgeId, RoutingNodeId};
use crate::geom::{Id, IdVec};
use crate::roads::AccessMask;

/// A permitted turn from one routing node to another.
#[derive(Clone, Copy, Debug)]
struct RoutingArc {
    to: RoutingNodeId,
    time_s: f32,
    access: AccessMask,
}

/// The graph that routes are found on.
///
/// Every edge of the network is a node with the same index. An edge that a turn restriction spans has an extra node for
/// that restriction, which is reached only by driving the start of the restriction and lacks the forbidden turn.
#[derive(Debug, Default)]
pub(crate) struct RoutingGraph {
    edges: IdVec<RoutingNodeId, EdgeId>,
    edge_count: usize,
    /// The index of each node's first arc, and then the total number of arcs.
    first_arcs: Vec<u32>,
    arcs: Vec<RoutingArc>,
}

impl From<EdgeId> for RoutingNodeId {
    /// Gives the node of an edge that was reached with no turn restriction under way.
    #[inline]
    fn from(edge: EdgeId) -> Self {
        Self::from_index(edge.index())
    }
}

impl RoutingGraph {
    /// Builds the graph. Each of the `bans` is a sequence of three or more edges that may not be driven one after
    /// another.
    pub(in crate::roads) fn new(network: &NetworkTables, bans: &[Vec<EdgeId>]) -> Self {
        // Each prefix of a ban maps to its extra node, and each complete ban maps to `None`.
        let mut starts_of_bans: FxHashMap<&[EdgeId], Option<RoutingNodeId>> =
            bans.iter().map(|ban| (&ban[..], None)).collect();
        let mut passages = Self {
            edges: network.edges.ids().collect(),
            edge_count: network.edges.len(),
            first_arcs: vec![0],
            arcs: Vec::new(),
        };
        let plain: Vec<EdgeId> = network.edges.ids().collect();
        let mut histories: Vec<&[EdgeId]> = plain.chunks(1).collect();
        for start in bans.iter().flat_map(|ban| (2..ban.len()).map(|length| &ban[..length])) {
            starts_of_bans.entry(start).or_insert_with(|| {
                histories.push(start);
                Some(passages.edges.push(start[start.len() - 1]))
            });
        }
        let mut driven = Vec::new();
        for history in histories {
            for movement in network.edges[history[history.len() - 1]].movements.iter().map(|id| &network.movements[id])
            {
                driven.clear();
                driven.extend(history.iter().chain([&movement.to]));
                let mut matches = (0..history.len()).filter_map(|from| starts_of_bans.get(&driven[from..]).copied());
                if !movement.access.is_open() || matches.clone().any(|found| found.is_none()) {
                    continue;
                }
                let to = matches.next().flatten().unwrap_or(movement.to.into());
                passages.arcs.push(RoutingArc { to, time_s: movement.free_flow_time_s, access: movement.access });
            }
            passages.first_arcs.push(passages.arcs.len() as u32);
        }
        passages
    }

    pub(crate) fn map_nodes<T>(&self, mut make: impl FnMut(EdgeId) -> T) -> IdVec<RoutingNodeId, T> {
        self.edges.map(|&edge| make(edge))
    }

    #[inline]
    pub(crate) fn edge_of(&self, node: RoutingNodeId) -> EdgeId {
        if node.index() < self.edge_count { EdgeId::from_index(node.index()) } else { self.edges[node] }
    }

    /// Asks the processor for a node's arcs, which a search may soon follow.
    #[inline]
    pub(in crate::roads) fn prefetch_exits(&self, node: RoutingNodeId) {
        prefetch_index::prefetch_index(&self.arcs, self.first_arcs[node.index()] as usize + 1);
    }

    /// The nodes that all of `classes` can turn into at the end of the node `from`, each with the time that the turn
    /// takes.
    #[inline]
    pub(crate) fn exits(
        &self,
        from: RoutingNodeId,
        classes: impl Into<AccessMask>,
    ) -> impl Iterator<Item = (RoutingNodeId, f32)> {
        let turns = &self.arcs[self.first_arcs[from.index()] as usize..self.first_arcs[from.index() + 1] as usize];
        let classes = classes.into();
        turns.iter().filter(move |turn| turn.access.allows(classes)).map(|turn| (turn.to, turn.time_s))
    }

    /// The node that is reached by turning from the node `from` into `edge`, or `None` if that turn is forbidden.
    #[inline]
    pub(crate) fn node_after_turn(&self, from: RoutingNodeId, edge: EdgeId) -> Option<RoutingNodeId> {
        // Every arc allows the empty set of classes, so the empty mask yields the turns of all classes.
        self.exits(from, AccessMask::NONE).map(|exit| exit.0).find(|&next| self.edge_of(next) == edge)
    }
}
