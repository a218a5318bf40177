//! The road network: flat arrays with typed ids, which never change once they are built.

mod ids;
mod junction;
mod link;
mod link_index;
mod path;
mod region_ranges;
mod routing_graph;
mod tables;

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

pub(crate) use ids::{ConnectorId, EdgeId, JunctionId, LaneId, LinkId, MovementId, RingId, RoutingNodeId};
pub(in crate::roads) use junction::ConflictTable;
pub(crate) use junction::{
    Approach, Arm, Conflict, Connector, Junction, JunctionKind, Movement, Phase, Rank, SignalGroup,
};
pub(crate) use link::{Edge, Lane, Link, RoundaboutRing};
pub(in crate::roads) use link_index::LinkIndex;
pub(crate) use link_index::Spot;
pub(crate) use path::{BEND_BRAKING_M_S2, Cursor, Path, PathPoint, Paths, SampledPath, Segment, TOP_SPEED_FACTOR};
pub(crate) use region_ranges::Piece;
pub(crate) use routing_graph::RoutingGraph;
pub(in crate::roads) use tables::NetworkTables;
pub(crate) use tables::RoadTotals;

// TRANSITIONAL: the old names of the ids.
pub(crate) use ids::{EdgeId as WayId, RoutingNodeId as PassageId};

// TRANSITIONAL: these are now `crate::roads::{NetworkSummary, Renumbering}`.
pub(crate) use super::{NetworkSummary, Renumbering};

pub(crate) use super::envelope::Size;
use super::{AccessMask, Side};
use crate::geom::{Id, IdRange, IdVec};

/// The roads as the traffic drives them and as the meshes draw them. `roads::build` makes a network.
#[derive(Debug)]
#[cfg_attr(all(), derive(Default))] // TRANSITIONAL
pub(crate) struct Network {
    pub drive_on: Side,
    pub links: IdVec<LinkId, Link>,
    // RENAME: ways -> edges
    pub ways: IdVec<EdgeId, Edge>,
    pub lanes: IdVec<LaneId, Lane>,
    pub junctions: IdVec<JunctionId, Junction>,
    pub movements: IdVec<MovementId, Movement>,
    pub connectors: IdVec<ConnectorId, Connector>,
    pub rings: IdVec<RingId, RoundaboutRing>,
    /// The sampled shapes of all lanes and connectors.
    pub paths: Paths,
    // RENAME: passages -> routing_graph
    pub passages: RoutingGraph,
    /// The id ranges of the regions that the network was joined from. Empty unless the world is endless.
    // RENAME: pieces -> regions
    pub pieces: Vec<Piece>,
    pub(in crate::roads) road_totals: RoadTotals,
    pub(in crate::roads) link_index: LinkIndex,
    /// The junctions that have signals, keyed by their centres rounded to the metre.
    signalled_junctions: FxHashMap<I64Vec3, JunctionId>,
    // TRANSITIONAL from here on.
    #[deprecated(note = "use BuiltNetwork::detection.hash()")]
    pub hash: crate::geom::SpatialHash,
    #[deprecated(note = "use BuiltNetwork::detection.heights_are_absolute")]
    pub is_planned: bool,
    #[deprecated(note = "use BuiltNetwork::detection.junctions")]
    pub meetings: Vec<DVec3>,
    #[deprecated(note = "use BuiltNetwork::warnings")]
    pub warnings: Vec<String>,
    #[deprecated(note = "keep it beside the network, and pass it to roads::join_regions")]
    pub edition: u64,
    pub(in crate::roads) sweep_cache: super::SweepCache,
}

// TRANSITIONAL
impl Default for LinkIndex {
    fn default() -> Self {
        Self::new(&IdVec::default())
    }
}

impl Network {
    /// Freezes finished tables, and indexes them. No route may contain one of the `banned_routes`.
    pub(in crate::roads) fn new(tables: NetworkTables, banned_routes: &[Vec<EdgeId>]) -> Self {
        let signalled = tables.junctions.enumerated().filter(|(_, junction)| junction.kind == JunctionKind::Signals);
        Self {
            signalled_junctions: signalled.map(|(id, junction)| (junction.centre.round().as_i64vec3(), id)).collect(),
            passages: RoutingGraph::new(&tables, banned_routes),
            link_index: LinkIndex::new(&tables.links),
            drive_on: tables.drive_on,
            links: tables.links,
            ways: tables.edges,
            lanes: tables.lanes,
            junctions: tables.junctions,
            movements: tables.movements,
            connectors: tables.connectors,
            rings: tables.rings,
            paths: tables.paths.finished(),
            pieces: tables.regions,
            road_totals: tables.road_totals,
            ..Self::default() // TRANSITIONAL
        }
        .with_largest() // TRANSITIONAL
    }

    /// The links that are drawn and counted: all but the stubs for roads of neighbouring regions.
    pub(crate) fn real_links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.links.enumerated().filter(|(_, link)| !link.stand_in)
    }

    /// Whether an edge belongs to a stub, which carries traffic to and from a road of the neighbouring region.
    pub(crate) fn is_stub(&self, edge: EdgeId) -> bool {
        self.links[self.ways[edge].link].stand_in
    }

    /// Whether an edge is a stub that is out of use, because the neighbouring region's real road has been joined on.
    // RENAME: is_superseded -> is_unused_stub
    pub(crate) fn is_superseded(&self, edge: EdgeId) -> bool {
        self.is_stub(edge) && !self.ways[edge].is_entry && !self.ways[edge].is_exit
    }

    /// The index in `regions` of the region that an edge belongs to.
    // RENAME: piece_of -> region_index_of
    pub(crate) fn piece_of(&self, edge: EdgeId) -> usize {
        self.pieces.partition_point(|region| region.ways.indices().end <= edge.index())
    }

    /// The signalled junction with this centre. A centre outlasts the junction's id, which changes with every edit and
    /// change of regions.
    // RENAME: signals_at -> signalled_junction_at
    pub(crate) fn signals_at(&self, centre: DVec3) -> Option<JunctionId> {
        self.signalled_junctions.get(&centre.round().as_i64vec3()).copied()
    }

    /// Whether a junction has a surface to draw. A junction at the map's border or at the far end of a stub has none.
    pub(crate) fn has_surface(&self, junction: &Junction) -> bool {
        !junction.kerbs.is_empty() && junction.arms.iter().any(|arm| !self.links[arm.link].stand_in)
    }

    /// The edges that all of `classes` can turn into at the end of `edge`, each with the time that the turn takes.
    ///
    /// Restrictions that depend on the route so far are ignored here. [`RoutingGraph`] applies them.
    #[inline]
    pub(crate) fn exits(&self, edge: EdgeId, classes: impl Into<AccessMask>) -> impl Iterator<Item = (EdgeId, f32)> {
        let (movements, classes) = (self.ways[edge].movements.iter().map(|id| &self.movements[id]), classes.into());
        movements
            .filter(move |movement| movement.access.allows(classes))
            .map(|movement| (movement.to, movement.free_flow_time_s))
    }

    /// The junction at the start of an edge.
    pub(crate) fn junction_before(&self, edge: EdgeId) -> JunctionId {
        self.links[self.ways[edge].link].junctions_along(edge)[0]
    }

    /// The neighbouring lane in the same direction, toward the kerb or away from it.
    #[inline]
    pub(crate) fn lane_beside(&self, lane: LaneId, toward_kerb: bool) -> Option<LaneId> {
        let index = usize::from(self.lanes[lane].index);
        self.lanes_abreast(lane).get(if toward_kerb { index.checked_sub(1)? } else { index + 1 })
    }

    /// All the lanes of a lane's edge. This reads only the lane, which saves a cache miss on the edge.
    #[inline]
    // RENAME: lanes_abreast -> lanes_of_same_edge
    pub(crate) fn lanes_abreast(&self, id: LaneId) -> IdRange<LaneId> {
        let lane = &self.lanes[id];
        let first = id.index() - usize::from(lane.index);
        IdRange::new(first..first + usize::from(lane.lanes_in_edge))
    }
}
