//! The network that people walk: pavements and crossings, the nodes where they meet, and the paths to doors.

use std::ops::Index;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::crossings::{Crossing, CrossingConflict, CrossingId};
use super::doors::{DoorId, DoorPath, lay_door_paths};
use super::pavements::{lay_corners, lay_link};
use super::vehicle_space::VehicleSpace;
use super::walkway::{WalkNodeId, WalkPoint, Walkway, WalkwayId};
use crate::geom::{Doorway, Id, IdRange, IdVec};
use crate::roads::Network;
use crate::roads::network::{ConnectorId, JunctionId, LinkId};

#[derive(Default)]
pub(crate) struct Walkways {
    /// The crossings come first, in the order of their own ids, and the pavements after them.
    walkways: IdVec<WalkwayId, Walkway>,
    pub crossings: IdVec<CrossingId, Crossing>,
    pub doors: IdVec<DoorId, DoorPath>,
    doors_by_walkway: IdVec<WalkwayId, IdRange<DoorId>>,
    at_nodes: IdVec<WalkNodeId, SmallVec<[WalkwayId; 3]>>,
    /// Every crossing's conflicts, in the order of their connectors, and the index at which each connector's begin.
    conflicts: Vec<(CrossingId, CrossingConflict)>,
    first_conflicts: Vec<u32>,
    by_shape: FxHashMap<u64, WalkwayId>,
}

impl Index<WalkwayId> for Walkways {
    type Output = Walkway;

    #[inline]
    fn index(&self, id: WalkwayId) -> &Walkway {
        &self.walkways[id]
    }
}

impl Walkways {
    pub(super) fn new(network: &Network, space: &VehicleSpace, doorways: &[Doorway]) -> Self {
        let lay_junction = |id: JunctionId| {
            let (corners, arm_ends) = lay_corners(network, space, &network.junctions[id]);
            let arms = network.junctions[id].arms.iter().zip(&arm_ends);
            let crossings =
                arms.filter_map(|(arm, ends)| Crossing::over((network, space), (id, arm), [ends[0]?, ends[1]?]));
            (crossings.collect::<Vec<_>>(), corners, arm_ends)
        };
        let junctions: Vec<_> =
            (0..network.junctions.len()).into_par_iter().map(JunctionId::from_index).map(lay_junction).collect();
        let mut node_points: Vec<Option<WalkPoint>> = vec![None; network.links.len() * WalkNodeId::PER_LINK];
        let (mut walkways, mut crossings, mut pavements) = (Vec::new(), IdVec::default(), Vec::new());
        for (own_crossings, corners, arm_ends) in junctions {
            arm_ends.iter().flatten().flatten().for_each(|end| node_points[end.node.index()] = Some(end.point));
            pavements.extend(corners);
            for (walkway, crossing) in own_crossings {
                walkways.push(walkway);
                crossings.push(crossing);
            }
        }
        let links = (0..network.links.len()).into_par_iter().map(LinkId::from_index);
        pavements.par_extend(links.flat_map_iter(|id| lay_link(network, space, id, |node| node_points[node.index()])));
        let mut doors = lay_door_paths(space, &pavements, doorways);
        doors.iter_mut().for_each(|door| door.walkway = WalkwayId::from_index(walkways.len() + door.walkway.index()));
        walkways.append(&mut pavements);
        Self::indexed(network, walkways.into_iter().collect(), crossings, doors)
    }

    fn indexed(
        network: &Network,
        walkways: IdVec<WalkwayId, Walkway>,
        crossings: IdVec<CrossingId, Crossing>,
        doors: IdVec<DoorId, DoorPath>,
    ) -> Self {
        let mut at_nodes: IdVec<WalkNodeId, SmallVec<_>> =
            std::iter::repeat_n(SmallVec::new(), network.links.len() * WalkNodeId::PER_LINK).collect();
        for (id, walkway) in walkways.enumerated() {
            walkway.ends.iter().flatten().for_each(|&node| at_nodes[node].push(id));
        }
        let mut conflicts: Vec<_> = crossings
            .enumerated()
            .flat_map(|(id, it)| it.conflicts.iter().map(move |&conflict| (id, conflict)))
            .collect();
        conflicts.sort_by_key(|(_, conflict)| conflict.connector);
        let first_conflict = |index: usize| conflicts.partition_point(|(_, it)| it.connector.index() < index) as u32;
        let first_door = |index: usize| doors.partition_point(|door| door.walkway.index() < index);
        Self {
            first_conflicts: (0..=network.connectors.len()).map(first_conflict).collect(),
            doors_by_walkway: (0..walkways.len()).map(|it| IdRange::new(first_door(it)..first_door(it + 1))).collect(),
            by_shape: walkways.enumerated().map(|(id, walkway)| (walkway.shape_key(), id)).collect(),
            walkways,
            crossings,
            doors,
            at_nodes,
            conflicts,
        }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.at_nodes.len()
    }

    pub(crate) fn at_node(&self, node: WalkNodeId) -> &[WalkwayId] {
        &self.at_nodes[node]
    }

    pub(crate) fn doors_on(&self, id: WalkwayId) -> IdRange<DoorId> {
        self.doors_by_walkway[id]
    }

    /// The crossing that a walkway is, or `None` for a pavement.
    #[inline]
    pub(crate) fn crossing_of(&self, id: WalkwayId) -> Option<CrossingId> {
        (id.index() < self.crossings.len()).then(|| CrossingId::from_index(id.index()))
    }

    /// The crossings that the vehicles on a connector sweep.
    #[inline]
    pub(crate) fn conflicts_of(&self, connector: ConnectorId) -> &[(CrossingId, CrossingConflict)] {
        match self.first_conflicts.get(connector.index()..connector.index() + 2) {
            Some(&[first, end]) => &self.conflicts[first as usize..end as usize],
            _ => &[],
        }
    }

    /// For each of another network's walkways, the one here that has the same shape.
    pub(crate) fn matching(&self, other: &Self) -> IdVec<WalkwayId, Option<WalkwayId>> {
        let mut ids: IdVec<WalkwayId, _> = other.walkways.map(|_| None);
        other.by_shape.iter().for_each(|(key, &id)| ids[id] = self.by_shape.get(key).copied());
        ids
    }
}
