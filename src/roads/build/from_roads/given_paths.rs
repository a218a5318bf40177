//! Follows a source's connections from one link to the next, through any edges that a junction has absorbed.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::geom::IdVec;
use crate::roads::given::{GivenConnection, GivenEdgeId, GivenNetwork};
use crate::roads::lane_graph::LaneGraph;
use crate::roads::network::EdgeId;
use crate::roads::{AccessMask, VehicleClass};

/// A source's connections in the order in which they are driven from one link to the next.
pub(super) type ConnectionChain<'a> = SmallVec<[&'a GivenConnection; 2]>;

/// A source's network, with what has become of its edges.
pub(super) struct GivenLayout<'a> {
    pub given: &'a GivenNetwork,
    /// For each of the source's edges, the edge that starts where it does, or `None` if a junction has absorbed it.
    edges: IdVec<GivenEdgeId, Option<EdgeId>>,
    /// The classes whose routes lead from one of the source's edges straight into another, absorbed edges aside.
    required: FxHashMap<[GivenEdgeId; 2], AccessMask>,
    /// For each edge, the ways on from it that routes take: the absorbed edges, and then the next edge that is built.
    routed: FxHashMap<GivenEdgeId, Vec<&'a [GivenEdgeId]>>,
}

/// The source's way from a lane of one link into a lane of another.
#[derive(Clone)]
pub(super) struct GivenPath<'a> {
    pub chain: ConnectionChain<'a>,
    pub exit: EdgeId,
    pub access: AccessMask,
}

impl GivenPath<'_> {
    pub(super) fn first_lane(&self) -> usize {
        self.chain[0].from_lane
    }

    pub(super) fn last(&self) -> &GivenConnection {
        self.chain[self.chain.len() - 1]
    }
}

impl<'a> GivenLayout<'a> {
    pub(super) fn new(graph: &LaneGraph, given: &'a GivenNetwork) -> Self {
        let mut edges = given.connections.map(|_| None);
        for link in graph.links.iter() {
            // An edit may have cut a road into several links, which are in the order of its forward direction.
            for (edge, direction) in link.edges().filter_map(|edge| Some((edge, link.given_as(edge)?))) {
                edges[direction.edge] = edges[direction.edge].filter(|_| edge == link.forward).or(Some(edge));
            }
        }
        let (mut required, mut routed) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for route in &given.routes {
            let built: Vec<usize> = (0..route.edges.len()).filter(|&rank| edges[route.edges[rank]].is_some()).collect();
            for &[from, to] in built.array_windows() {
                *required.entry([route.edges[from], route.edges[to]]).or_insert(AccessMask::NONE) |= route.classes;
                let (known, onward) = (routed.entry(route.edges[from]).or_default(), &route.edges[from + 1..=to]);
                if !known.contains(&onward) {
                    known.push(onward);
                }
            }
        }
        Self { given, edges, required, routed }
    }

    /// Whether a chain from an edge is the whole or the start of a way that some route takes.
    fn is_routed(&self, edge: GivenEdgeId, chain: &ConnectionChain) -> bool {
        let is_start_of =
            |way: &&[GivenEdgeId]| chain.len() <= way.len() && chain.iter().zip(*way).all(|(step, &to)| step.to == to);
        self.routed.get(&edge).is_some_and(|ways| ways.iter().any(is_start_of))
    }

    pub(super) fn required(&self, from: GivenEdgeId, to: GivenEdgeId) -> AccessMask {
        self.required.get(&[from, to]).copied().unwrap_or(AccessMask::NONE)
    }

    /// Every way from the lanes of an edge into the lanes of the links beyond it.
    pub(super) fn paths_from(&self, edge: GivenEdgeId) -> Vec<GivenPath<'a>> {
        let mut paths: Vec<GivenPath> = Vec::new();
        for class in VehicleClass::ALL {
            let firsts = self.given.connections[edge].iter().filter(|it| it.access.allows(class));
            let found: Vec<_> = firsts.flat_map(|first| self.chains_from((edge, first), class)).collect();
            // Two ways to one exit may pass different signals, so a way that no route takes must not stand in for one
            // that some do. A lane change within a junction counts only where no lane leads to the exit without one.
            let drawbacks = |lane_changes: usize, chain: &ConnectionChain| match self.is_routed(edge, chain) {
                true => (0, lane_changes),
                false => (chain.len(), lane_changes),
            };
            for (exit, lane_changes, chain) in &found {
                let own = drawbacks(*lane_changes, chain);
                if found.iter().any(|other| other.0 == *exit && drawbacks(other.1, &other.2) < own) {
                    continue;
                }
                let new = GivenPath { chain: chain.clone(), exit: *exit, access: class.into() };
                let lanes = |path: &GivenPath| (path.first_lane(), path.exit, path.last().to_lane);
                match paths.iter_mut().find(|known| lanes(known) == lanes(&new)) {
                    Some(known) => known.access |= new.access,
                    None => paths.push(new),
                }
            }
        }
        paths
    }

    /// The chains that start with a connection and end on a link, each with that link and its number of lane changes.
    fn chains_from(
        &self,
        (edge, first): (GivenEdgeId, &'a GivenConnection),
        class: VehicleClass,
    ) -> Vec<(EdgeId, usize, ConnectionChain<'a>)> {
        let (mut found, mut reached) = (Vec::new(), Vec::new());
        let mut pending = VecDeque::from([(0, ConnectionChain::from_slice(&[first]))]);
        while let Some((lane_changes, chain)) = pending.pop_front() {
            let last = chain[chain.len() - 1];
            let place = (last.to, last.to_lane, self.is_routed(edge, &chain));
            if reached.iter().any(|&(known, changes)| known == place && changes <= lane_changes) {
                continue;
            }
            reached.push((place, lane_changes));
            if let Some(exit) = self.edges[last.to] {
                found.push((exit, lane_changes, chain));
                continue;
            }
            for next in self.given.connections[last.to].iter().filter(|it| it.access.allows(class)) {
                let longer = chain.iter().copied().chain([next]).collect();
                pending.push_back((lane_changes + next.from_lane.abs_diff(last.to_lane), longer));
            }
        }
        found
    }
}
