//! A* by travel time over directed ways, on a binary min-heap with lazy deletion.
//!
//! The estimate is the landmarks' lower bound on the free time, so it never overestimates.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::landmarks::{self, Bearings};
use crate::geom::{Id, IdVec};
use crate::roads::network::{Network, PassageId, Passages, Size, WayId};

/// The passages waiting to be expanded. One whose time improves is pushed again, not moved.
pub(crate) trait OpenSet: Default {
    fn clear(&mut self);
    fn push(&mut self, entry: u64);
    /// The least.
    fn pop(&mut self) -> Option<u64>;
}

#[derive(Debug, Default)]
pub(crate) struct BinaryMinHeap(BinaryHeap<Reverse<u64>>);

impl OpenSet for BinaryMinHeap {
    fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    fn push(&mut self, entry: u64) {
        self.0.push(Reverse(entry));
    }

    #[inline]
    fn pop(&mut self) -> Option<u64> {
        self.0.pop().map(|Reverse(entry)| entry)
    }
}

const PASSAGE_BITS: u32 = 24;

/// Orders by the whole estimate, then by what is left of it, so that of the many equal routes across a grid one is
/// followed to its end. The bits of a positive float sort as it does, so one integer comparison does all that.
#[inline]
fn entry(time_s: f32, to_go_s: f32, passage: PassageId) -> u64 {
    let roughly_to_go = (to_go_s.min(1e5) + 2.0).to_bits() >> 18 & 0x1ff;
    (u64::from((time_s + to_go_s).to_bits()) << 9 | u64::from(roughly_to_go)) << PASSAGE_BITS | passage.index() as u64
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// To its start.
    time_s: f32,
    parent: Option<PassageId>,
    /// The last searches that reached and expanded it, which saves clearing the nodes each time.
    reached: u32,
    expanded: u32,
}

/// Reusable scratch space for searches of one network.
#[derive(Debug)]
pub(crate) struct Router<Open = BinaryMinHeap> {
    nodes: IdVec<PassageId, Node>,
    open: Open,
    search: u32,
    bearings: IdVec<WayId, Bearings>,
    /// By the latest search.
    pub expanded: u32,
}

impl<Open: OpenSet> Router<Open> {
    pub(crate) fn new(network: &Network) -> Self {
        let nodes = network.passages.map(|_| Node { time_s: 0.0, parent: None, reached: 0, expanded: 0 });
        assert!(nodes.len() < 1 << PASSAGE_BITS, "the limit on the length of roads keeps passages far fewer");
        Self { nodes, open: Open::default(), search: 0, bearings: landmarks::survey(network), expanded: 0 }
    }

    /// With no estimate, which makes it Dijkstra's search.
    pub(super) fn unguided(self) -> Self {
        Self { bearings: self.bearings.map(|_| Bearings::default()), ..self }
    }

    /// Finds the fastest route to the start of `goal` from the start of any of `starts`, each with the time
    /// already taken. `way_time_s` must be no less than a way's free time; infinity closes it.
    ///
    /// Returns the time, and leaves the ways in `route`, **last first**. On failure `route` is untouched.
    pub(crate) fn search(
        &mut self,
        network: &Network,
        starts: impl IntoIterator<Item = (PassageId, f32)>,
        goal: WayId,
        size: Size,
        way_time_s: impl Fn(WayId) -> f32,
        route: &mut Vec<WayId>,
    ) -> Option<f32> {
        self.search = self.search.wrapping_add(1);
        self.expanded = 0;
        self.open.clear();
        let target = &self.bearings[goal].clone();
        let passages = &network.passages;
        for (passage, time_s) in starts {
            self.reach(passages, passage, time_s, None, target);
        }
        while let Some(entry) = self.open.pop() {
            let passage = PassageId::from_index(entry as usize & ((1 << PASSAGE_BITS) - 1));
            let node = &mut self.nodes[passage];
            if std::mem::replace(&mut node.expanded, self.search) == self.search {
                continue;
            }
            self.expanded += 1;
            let (way, time_s) = (passages.way(passage), node.time_s);
            if way == goal {
                route.clear();
                route.extend(
                    std::iter::successors(Some(passage), |&at| self.nodes[at].parent).map(|at| passages.way(at)),
                );
                return Some(time_s);
            }
            let at_end_s = time_s + way_time_s(way);
            for (next, turn_s) in passages.exits(passage, size) {
                self.reach(passages, next, at_end_s + turn_s, Some(passage), target);
            }
        }
        None
    }

    #[inline]
    fn reach(
        &mut self,
        passages: &Passages,
        passage: PassageId,
        time_s: f32,
        parent: Option<PassageId>,
        target: &Bearings,
    ) {
        let node = &mut self.nodes[passage];
        let best_s = if node.reached == self.search { node.time_s } else { f32::INFINITY };
        if time_s < best_s && node.expanded != self.search {
            (node.time_s, node.parent, node.reached) = (time_s, parent, self.search);
            let to_go_s = landmarks::lower_bound_s(&self.bearings[passages.way(passage)], target);
            self.open.push(entry(time_s, to_go_s, passage));
        }
    }
}
