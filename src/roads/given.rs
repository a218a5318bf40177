//! What a source that knows its own lanes, such as a SUMO network, says beyond the shapes of its roads.
//!
//! Such roads are laid out as any others are, so that vehicles can steer them. An edge that is too short to be left
//! between its junctions is absorbed, and the connections into it and out of it are joined into one.

use std::sync::Arc;

use super::AccessMask;
use super::network::{JunctionId, SignalProgram, SignalState};
use crate::geom::{IdVec, typed_id};

typed_id!(
    /// One of the source's own edges.
    GivenEdgeId
);

/// The source's edges that a road's forward and backward lanes stand for.
#[derive(Debug, PartialEq)]
pub(crate) struct GivenRoad(pub [Option<GivenDirection>; 2]);

impl GivenRoad {
    /// Returns the road's edges after an edit that leaves `lane_counts` lanes, and may have swapped the directions.
    pub(super) fn edited(&self, lane_counts: [u8; 2], is_reversed: bool) -> Self {
        Self([0, 1].map(|rank| {
            let old = self.0[rank ^ usize::from(is_reversed)].as_ref().filter(|_| lane_counts[rank] > 0)?;
            Some(GivenDirection { edge: old.edge, id: old.id.clone(), lanes: Vec::new() })
        }))
    }

    /// Whether the source's connections still fit the road's lanes.
    pub(super) fn has_own_lanes(&self) -> bool {
        self.0.iter().flatten().next().is_some_and(|direction| !direction.lanes.is_empty())
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct GivenDirection {
    pub edge: GivenEdgeId,
    /// The source's name for the edge.
    pub id: String,
    /// For each lane from the kerb, its index in the source and the classes that it admits. Empty after an edit.
    pub lanes: Vec<(usize, AccessMask)>,
}

impl GivenDirection {
    /// The index from the kerb of the lane that has an index in the source.
    pub(crate) fn rank_of(&self, source_index: usize) -> Option<usize> {
        self.lanes.iter().position(|&(index, _)| index == source_index)
    }
}

/// A lane of one of the source's edges that a junction has absorbed, and one of the ways through that junction along it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AbsorbedLane {
    pub edge: GivenEdgeId,
    /// The lane's index in the source.
    pub lane: usize,
    pub junction: JunctionId,
    /// The way's index among the junction's connections.
    pub connection: usize,
}

#[derive(Debug)]
pub(crate) struct GivenNetwork {
    /// The connections that leave each edge.
    pub connections: IdVec<GivenEdgeId, Vec<GivenConnection>>,
    pub programs: Vec<GivenProgram>,
    /// The routes that must be drivable.
    pub routes: Vec<UsedRoute>,
}

impl GivenNetwork {
    pub(super) fn edges_missing_from<'a>(&self, roads: impl Iterator<Item = &'a GivenRoad>) -> Vec<GivenEdgeId> {
        let mut is_missing = self.connections.map(|_| true);
        let directions = roads.flat_map(|given| given.0.iter().flatten());
        directions.for_each(|direction| is_missing[direction.edge] = false);
        is_missing.enumerated().filter(|(_, is_missing)| **is_missing).map(|(edge, _)| edge).collect()
    }
}

/// A way through one of the source's junctions. Its lanes are numbered as in the source.
#[derive(Debug)]
pub(crate) struct GivenConnection {
    pub from_lane: usize,
    pub to: GivenEdgeId,
    pub to_lane: usize,
    pub access: AccessMask,
    /// The source's junction, the connection's number there, and the numbers of those that it gives way to.
    pub junction: usize,
    pub number: usize,
    pub gives_way_to: Vec<usize>,
    pub must_stop: bool,
    pub signal: Option<SignalLink>,
}

/// One signal of one of the source's programs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SignalLink {
    pub program: usize,
    pub link: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct GivenProgram {
    /// The program, which controls no junction yet.
    pub program: SignalProgram,
    /// For each of the program's signals, its state in each phase.
    pub states: Vec<Vec<SignalState>>,
}

#[derive(Debug)]
pub(crate) struct UsedRoute {
    pub edges: Arc<[GivenEdgeId]>,
    pub classes: AccessMask,
}
