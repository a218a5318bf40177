//! The graph that routes are found on: ways, and what of the route before them restricts the turns after.

use rustc_hash::FxHashMap;

use super::{EdgeId, NetworkTables, RoutingNodeId};
use crate::geom::{Id, IdVec};
use crate::roads::AccessMask;

/// A turn out of a passage.
#[derive(Clone, Copy, Debug)]
struct RoutingArc {
    to: RoutingNodeId,
    time_s: f32,
    access: AccessMask,
}

/// Every way is a passage with its own index. A way has one more for each restriction that spans it, as reached
/// along the start of that restriction.
#[derive(Debug, Default)]
pub(crate) struct RoutingGraph {
    ways: IdVec<RoutingNodeId, EdgeId>,
    /// Where each passage's turns start, and one more for the end.
    starts: Vec<u32>,
    turns: Vec<RoutingArc>,
}

impl From<EdgeId> for RoutingNodeId {
    /// The way, as reached with no restriction under way.
    #[inline]
    fn from(way: EdgeId) -> Self {
        Self::from_index(way.index())
    }
}

impl RoutingGraph {
    /// `bans` are sequences of three ways or more that may not be driven one after another.
    pub(in crate::roads) fn new(network: &NetworkTables, bans: &[Vec<EdgeId>]) -> Self {
        // For the start of each ban its passage, and for the whole of it none.
        let mut starts_of_bans: FxHashMap<&[EdgeId], Option<RoutingNodeId>> =
            bans.iter().map(|ban| (&ban[..], None)).collect();
        let mut passages = Self { ways: network.ways.ids().collect(), starts: vec![0], turns: Vec::new() };
        let plain: Vec<EdgeId> = network.ways.ids().collect();
        let mut histories: Vec<&[EdgeId]> = plain.chunks(1).collect();
        for start in bans.iter().flat_map(|ban| (2..ban.len()).map(|length| &ban[..length])) {
            starts_of_bans.entry(start).or_insert_with(|| {
                histories.push(start);
                Some(passages.ways.push(start[start.len() - 1]))
            });
        }
        let mut driven = Vec::new();
        for history in histories {
            for movement in network.ways[history[history.len() - 1]].movements.iter().map(|id| &network.movements[id]) {
                driven.clear();
                driven.extend(history.iter().chain([&movement.to]));
                let mut matches = (0..history.len()).filter_map(|from| starts_of_bans.get(&driven[from..]).copied());
                if !movement.access.is_open() || matches.clone().any(|found| found.is_none()) {
                    continue;
                }
                let to = matches.next().flatten().unwrap_or(movement.to.into());
                passages.turns.push(RoutingArc { to, time_s: movement.free_time_s, access: movement.access });
            }
            passages.starts.push(passages.turns.len() as u32);
        }
        passages
    }

    pub(crate) fn map<T>(&self, mut make: impl FnMut(EdgeId) -> T) -> IdVec<RoutingNodeId, T> {
        self.ways.map(|&way| make(way))
    }

    #[inline]
    pub(crate) fn way(&self, passage: RoutingNodeId) -> EdgeId {
        self.ways[passage]
    }

    /// Where a vehicle of this size can turn at the end of a passage, each with the time that takes.
    #[inline]
    pub(crate) fn exits(
        &self,
        from: RoutingNodeId,
        classes: impl Into<AccessMask>,
    ) -> impl Iterator<Item = (RoutingNodeId, f32)> {
        let turns = &self.turns[self.starts[from.index()] as usize..self.starts[from.index() + 1] as usize];
        let classes = classes.into();
        turns.iter().filter(move |turn| turn.access.allows(classes)).map(|turn| (turn.to, turn.time_s))
    }

    /// None if the turn is forbidden.
    #[inline]
    pub(crate) fn after(&self, from: RoutingNodeId, way: EdgeId) -> Option<RoutingNodeId> {
        // Every arc allows the empty set of classes, so this looks at the turns of all classes.
        self.exits(from, AccessMask::NONE).map(|exit| exit.0).find(|&next| self.ways[next] == way)
    }
}
