//! The network that people walk: pavements, footpaths and crossings, the nodes where they meet, and the paths to
//! doors and buses.

use std::ops::Index;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bus_lines::join_into_lines;
use super::bus_stops::{BusStop, BusStopLayout, place_bus_stops};
use super::crossings::{Crossing, CrossingConflict, CrossingId};
use super::doors::{DoorId, DoorKind, DoorPath, lay_door_paths};
use super::footpaths::add_footpaths;
use super::pavement_index::PavementIndex;
use super::pavements::{lay_corners, lay_link};
use super::vehicle_space::VehicleSpace;
use super::walkway::{WalkNodeId, WalkPoint, Walkway, WalkwayId};
use crate::geom::{Frontage, Id, IdRange, IdVec};
use crate::roads::Network;
use crate::roads::network::{ConnectorId, JunctionId, LaneId, LinkId};

#[derive(Default)]
pub(crate) struct Walkways {
    /// The crossings come first, in the order of their own ids, and the pavements after them.
    walkways: IdVec<WalkwayId, Walkway>,
    pub crossings: IdVec<CrossingId, Crossing>,
    pub doors: IdVec<DoorId, DoorPath>,
    /// The bus stops, in the order of their lanes.
    stops: Vec<BusStop>,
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
    pub(super) fn new(
        (network, space): (&Network, &VehicleSpace),
        frontage: &Frontage,
        line_stops: &[(LaneId, f32)],
    ) -> Self {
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
        let mut node_count = node_points.len();
        add_footpaths(space, &mut pavements, &frontage.footpaths, &mut node_count);
        let index = PavementIndex::new(&pavements);
        let (mut doors, mut stops) = number_paths(
            &index,
            lay_door_paths(space, &index, &frontage.doorways),
            place_bus_stops(network, &index, line_stops),
        );
        join_into_lines(network, &mut stops);
        doors.iter_mut().for_each(|door| door.walkway = WalkwayId::from_index(walkways.len() + door.walkway.index()));
        walkways.append(&mut pavements);
        Self { stops, ..Self::indexed((network, node_count), walkways.into_iter().collect(), crossings, doors) }
    }

    fn indexed(
        (network, node_count): (&Network, usize),
        walkways: IdVec<WalkwayId, Walkway>,
        crossings: IdVec<CrossingId, Crossing>,
        doors: IdVec<DoorId, DoorPath>,
    ) -> Self {
        let mut at_nodes: IdVec<WalkNodeId, SmallVec<_>> = std::iter::repeat_n(SmallVec::new(), node_count).collect();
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
            stops: Vec::new(),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Walkway> {
        self.walkways.iter()
    }

    pub(crate) fn has_stops(&self) -> bool {
        !self.stops.is_empty()
    }

    pub(crate) fn stops_on(&self, lane: LaneId) -> impl Iterator<Item = &BusStop> {
        self.stops[self.stops.partition_point(|stop| stop.lane < lane)..]
            .iter()
            .take_while(move |stop| stop.lane == lane)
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

/// Puts the paths to doors and those of the bus stops in the order of their walkways. A path that would lead through a
/// shelter is left out.
fn number_paths(
    index: &PavementIndex,
    doors: Vec<DoorPath>,
    placed: Vec<BusStopLayout>,
) -> (IdVec<DoorId, DoorPath>, Vec<BusStop>) {
    const SHELTER_REACH_M: f64 = 2.0;
    let shelters: FxHashMap<WalkwayId, _> =
        placed.iter().filter_map(|it| Some((it.paths[0].walkway, it.shelter?))).collect();
    let is_free = |path: &DoorPath| {
        let foot = index.walkways[path.walkway.index()].point_at(path.foot_index).position.truncate();
        shelters.get(&path.walkway).is_none_or(|shelter| {
            let (share, nearest) = shelter.nearest(foot);
            share <= 0.0 || share >= 1.0 || nearest.distance(foot) > SHELTER_REACH_M
        })
    };
    let of_stops = placed
        .iter()
        .enumerate()
        .flat_map(|(stop, it)| it.paths.iter().map(move |&path| (path, (path.kind == DoorKind::Bus).then_some(stop))));
    let mut paths: Vec<_> = doors.into_iter().filter(is_free).map(|path| (path, None)).chain(of_stops).collect();
    paths.sort_by_key(|(path, _)| path.walkway);
    let mut stops: Vec<BusStop> = placed.iter().map(|it| it.stop).collect();
    for (id, stop) in paths.iter().enumerate().filter_map(|(id, &(_, stop))| Some((id, stop?))) {
        stops[stop].door = DoorId::from_index(id);
    }
    (paths.into_iter().map(|(path, _)| path).collect(), stops)
}
