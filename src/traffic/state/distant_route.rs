//! The far end of a long route, packed at one byte an edge. With a million vehicles, routes would otherwise take more
//! memory than everything else about them.

use crate::roads::AccessMask;
use crate::roads::network::{EdgeId, RoutingGraph, RoutingNodeId};

/// The edges that follow some node, each as the rank of its turn among all the turns at the end of the edge before.
#[derive(Debug)]
pub(crate) struct PackedRouteTail {
    from: RoutingNodeId,
    /// The ranks in driving order, of which the first `taken` have been unpacked.
    turns: Box<[u8]>,
    taken: u32,
    /// The mean delay of the edges when they were chosen, against which a later delay counts as new.
    pub planned_delay_per_edge_s: f32,
}

fn turns_from(graph: &RoutingGraph, node: RoutingNodeId) -> impl Iterator<Item = RoutingNodeId> {
    // Every turn allows the empty set of classes.
    graph.exits(node, AccessMask::NONE).map(|(next, _)| next)
}

impl PackedRouteTail {
    /// Packs edges that are in driving order. `None` if one cannot be turned into from the one before.
    pub(super) fn new(
        graph: &RoutingGraph,
        from: RoutingNodeId,
        edges: impl ExactSizeIterator<Item = EdgeId>,
        delay_s: f32,
    ) -> Option<Self> {
        let (mut node, mut turns) = (from, Vec::with_capacity(edges.len()));
        for edge in edges {
            let (rank, next) = turns_from(graph, node).enumerate().find(|&(_, next)| graph.edge_of(next) == edge)?;
            turns.push(rank.try_into().ok()?);
            node = next;
        }
        Some(Self { planned_delay_per_edge_s: delay_s / turns.len() as f32, from, turns: turns.into(), taken: 0 })
    }

    pub(super) fn len(&self) -> usize {
        self.turns.len() - self.taken as usize
    }

    pub(super) fn size_bytes(&self) -> usize {
        self.turns.len()
    }

    /// The nodes that are still to come, in driving order.
    pub(super) fn nodes(&self, graph: &RoutingGraph) -> impl Iterator<Item = RoutingNodeId> {
        self.turns[self.taken as usize..].iter().scan(self.from, |node, &rank| {
            *node = turns_from(graph, *node).nth(rank.into())?;
            Some(*node)
        })
    }

    /// Takes the next edge off.
    pub(super) fn pop(&mut self, graph: &RoutingGraph) -> Option<EdgeId> {
        let next = self.nodes(graph).next()?;
        (self.from, self.taken) = (next, self.taken + 1);
        Some(graph.edge_of(next))
    }
}
