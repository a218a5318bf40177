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
        let mut required = FxHashMap::default();
        for route in &given.routes {
            let built: Vec<GivenEdgeId> = route.edges.iter().copied().filter(|&edge| edges[edge].is_some()).collect();
            built.array_windows().for_each(|&pair| *required.entry(pair).or_insert(AccessMask::NONE) |= route.classes);
        }
        Self { given, edges, required }
    }

    pub(super) fn required(&self, from: GivenEdgeId, to: GivenEdgeId) -> AccessMask {
        self.required.get(&[from, to]).copied().unwrap_or(AccessMask::NONE)
    }

    /// Every way from the lanes of an edge into the lanes of the links beyond it.
    pub(super) fn paths_from(&self, edge: GivenEdgeId) -> Vec<GivenPath<'a>> {
        let mut paths: Vec<GivenPath> = Vec::new();
        for class in VehicleClass::ALL {
            let firsts = self.given.connections[edge].iter().filter(|it| it.access.allows(class));
            let found: Vec<_> = firsts.flat_map(|first| self.chains_from(first, class)).collect();
            for (exit, lane_changes, chain) in &found {
                // A lane change within a junction counts only where no lane leads to that exit without one.
                if found.iter().any(|other| other.0 == *exit && other.1 < *lane_changes) {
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
        first: &'a GivenConnection,
        class: VehicleClass,
    ) -> Vec<(EdgeId, usize, ConnectionChain<'a>)> {
        let (mut found, mut reached) = (Vec::new(), Vec::new());
        let mut pending = VecDeque::from([(0, ConnectionChain::from_slice(&[first]))]);
        while let Some((lane_changes, chain)) = pending.pop_front() {
            let last = chain[chain.len() - 1];
            let is_known =
                |&(edge, lane, changes): &_| (edge, lane) == (last.to, last.to_lane) && changes <= lane_changes;
            if reached.iter().any(is_known) {
                continue;
            }
            reached.push((last.to, last.to_lane, lane_changes));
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
