//! The road network: flat arrays with typed ids, which never change once they are built.

mod ids;
mod junction;
mod lane_turns;
mod link;
mod link_index;
mod path;
mod region_ranges;
mod routing_graph;
mod signal_group;
mod signal_plan;
mod signal_program;
mod tables;

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

pub(crate) use ids::{ConnectorId, EdgeId, JunctionId, LaneId, LinkId, MovementId, RingId, RoutingNodeId};
pub(in crate::roads) use junction::ConflictTable;
pub(crate) use junction::{
    ApproachControl, Arm, Conflict, Connector, Junction, JunctionKind, Movement, PriorityRank, SignalPhase,
};
pub(crate) use lane_turns::{LaneTurn, LaneTurnTable};
pub(crate) use link::{Edge, Lane, Link, LinkSide, RoundaboutRing};
pub(in crate::roads) use link_index::LinkIndex;
pub(crate) use link_index::LinkPosition;
pub(crate) use path::{
    BEND_BRAKING_M_S2, Cornering, Path, PathPoint, PathSegment, Paths, SampledPath, SegmentCursor, TOP_SPEED_FACTOR,
};
pub(crate) use region_ranges::RegionRanges;
pub(crate) use routing_graph::RoutingGraph;
pub(crate) use signal_group::SignalGroup;
pub(crate) use signal_plan::SignalPlan;
pub(crate) use signal_program::{ProgramControl, ProgramLink, ProgramPhase, SignalProgram, SignalState};
pub(in crate::roads) use tables::NetworkTables;
pub(crate) use tables::RoadTotals;

use super::{AccessMask, Side};
use crate::geom::{Id, IdRange, IdVec};

/// The roads as the traffic drives them and as the meshes draw them. `roads::build` makes a network.
#[derive(Debug)]
pub(crate) struct Network {
    pub drive_on: Side,
    pub links: IdVec<LinkId, Link>,
    pub edges: IdVec<EdgeId, Edge>,
    pub lanes: IdVec<LaneId, Lane>,
    pub junctions: IdVec<JunctionId, Junction>,
    pub movements: IdVec<MovementId, Movement>,
    pub connectors: IdVec<ConnectorId, Connector>,
    pub rings: IdVec<RingId, RoundaboutRing>,
    /// The signal programs that came with the roads. Other signals follow their junctions' `phases`.
    pub programs: Vec<SignalProgram>,
    /// The edges of a SUMO network that no road stands for, since an edit has taken them away. They are in order.
    pub lost_edges: Vec<super::given::GivenEdgeId>,
    /// The lanes of the source that lie within junctions here, on which it may have placed detectors.
    pub absorbed_lanes: Vec<super::given::AbsorbedLane>,
    /// The sampled shapes of all lanes and connectors.
    pub paths: Paths,
    pub routing_graph: RoutingGraph,
    pub lane_turns: LaneTurnTable,
    /// The id ranges of the regions that the network was joined from. Empty unless the world is endless.
    pub regions: Vec<RegionRanges>,
    pub(in crate::roads) road_totals: RoadTotals,
    pub(in crate::roads) link_index: LinkIndex,
    /// The junctions that have signals, keyed by their centres rounded to the metre.
    signalled_junctions: FxHashMap<I64Vec3, JunctionId>,
}

/// The tests that need only land use a network with no roads.
#[cfg(test)]
impl Default for Network {
    fn default() -> Self {
        Self::new(NetworkTables::default(), &[])
    }
}

impl Network {
    /// An edge's id in its SUMO network, or else its link's index, with a minus sign for the backward direction.
    pub(crate) fn edge_name(&self, edge: EdgeId) -> String {
        let (index, link) = (crate::geom::Id::index(self.edges[edge].link), &self.links[self.edges[edge].link]);
        let sign = if link.forward == edge { "" } else { "-" };
        link.given_as(edge).map_or_else(|| format!("{sign}{index}"), |given| given.id.clone())
    }

    /// A lane's id as SUMO writes it: its edge's name and its index.
    pub(crate) fn lane_name(&self, lane: LaneId) -> String {
        let (edge, rank) = (self.lanes[lane].edge, usize::from(self.lanes[lane].index));
        let given = self.links[self.edges[edge].link].given_as(edge).and_then(|given| given.lanes.get(rank));
        format!("{}_{}", self.edge_name(edge), given.map_or(rank, |&(index, _)| index))
    }

    /// Freezes finished tables, and indexes them. No route may contain one of the `banned_routes`.
    pub(in crate::roads) fn new(tables: NetworkTables, banned_routes: &[Vec<EdgeId>]) -> Self {
        let signalled = tables.junctions.enumerated().filter(|(_, junction)| junction.has_signals());
        Self {
            signalled_junctions: signalled.map(|(id, junction)| (junction.centre.round().as_i64vec3(), id)).collect(),
            routing_graph: RoutingGraph::new(&tables, banned_routes),
            lane_turns: LaneTurnTable::new(&tables),
            link_index: LinkIndex::new(&tables.links),
            drive_on: tables.drive_on,
            links: tables.links,
            edges: tables.edges,
            lanes: tables.lanes,
            junctions: tables.junctions,
            movements: tables.movements,
            connectors: tables.connectors,
            rings: tables.rings,
            programs: tables.programs,
            lost_edges: Vec::new(),
            absorbed_lanes: Vec::new(),
            paths: tables.paths.finished(),
            regions: tables.regions,
            road_totals: tables.road_totals,
        }
    }

    /// The memory of the tables, the paths and the centre lines. Conflict tables and indexes are left out.
    pub(crate) fn size_bytes(&self) -> usize {
        let centre_lines =
            self.links.iter().map(|link| size_of_val(link.centre.points()) + size_of_val(link.centre.distances_m()));
        let links_and_lanes = size_of_val(&*self.links) + size_of_val(&*self.edges) + size_of_val(&*self.lanes);
        let junctions = size_of_val(&*self.junctions) + size_of_val(&*self.movements) + size_of_val(&*self.connectors);
        links_and_lanes + junctions + self.paths.size_bytes() + centre_lines.sum::<usize>()
    }

    /// The links that are drawn and counted: all but the stubs for roads of neighbouring regions.
    pub(crate) fn real_links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.links.enumerated().filter(|(_, link)| !link.is_stub)
    }

    /// Whether an edge belongs to a stub, which carries traffic to and from a road of the neighbouring region.
    pub(crate) fn is_stub(&self, edge: EdgeId) -> bool {
        self.links[self.edges[edge].link].is_stub
    }

    /// Whether an edge is a stub that is out of use, because the neighbouring region's real road has been joined on.
    pub(crate) fn is_unused_stub(&self, edge: EdgeId) -> bool {
        self.is_stub(edge) && !self.edges[edge].is_entry && !self.edges[edge].is_exit
    }

    /// The index in `regions` of the region that an edge belongs to.
    pub(crate) fn region_index_of(&self, edge: EdgeId) -> usize {
        self.regions.partition_point(|region| region.edges.indices().end <= edge.index())
    }

    /// The signalled junction with this centre. A centre outlasts the junction's id, which changes with every edit and
    /// change of regions.
    pub(crate) fn signalled_junction_at(&self, centre: DVec3) -> Option<JunctionId> {
        self.signalled_junctions.get(&centre.round().as_i64vec3()).copied()
    }

    /// Whether a junction has a surface to draw. A junction at the map's border or at the far end of a stub has none.
    pub(crate) fn has_surface(&self, junction: &Junction) -> bool {
        !junction.kerbs.is_empty() && junction.arms.iter().any(|arm| !self.links[arm.link].is_stub)
    }

    /// The edges that all of `classes` can turn into at the end of `edge`, each with the time that the turn takes.
    ///
    /// Restrictions that depend on the route so far are ignored here. [`RoutingGraph`] applies them.
    #[inline]
    pub(crate) fn exits(&self, edge: EdgeId, classes: impl Into<AccessMask>) -> impl Iterator<Item = (EdgeId, f32)> {
        let (movements, classes) = (self.edges[edge].movements.iter().map(|id| &self.movements[id]), classes.into());
        movements
            .filter(move |movement| movement.access.allows(classes))
            .map(|movement| (movement.to, movement.free_flow_time_s))
    }

    /// The highest speed limit among an edge's lanes.
    pub(crate) fn edge_speed_limit_m_s(&self, edge: EdgeId) -> f32 {
        self.edges[edge].lanes.iter().map(|lane| self.lanes[lane].speed_limit_m_s).fold(0.0, f32::max)
    }

    /// Whether some lane of an edge is open to all of `classes`.
    pub(crate) fn edge_admits(&self, edge: EdgeId, classes: impl Into<AccessMask>) -> bool {
        let classes = classes.into();
        self.edges[edge].lanes.iter().any(|lane| self.lanes[lane].access.allows(classes))
    }

    /// The neighbouring lane in the same direction, toward the kerb or away from it.
    #[inline]
    pub(crate) fn lane_beside(&self, lane: LaneId, toward_kerb: bool) -> Option<LaneId> {
        let index = usize::from(self.lanes[lane].index);
        self.lanes_of_same_edge(lane).get(if toward_kerb { index.checked_sub(1)? } else { index + 1 })
    }

    /// All the lanes of a lane's edge. This reads only the lane, which saves a cache miss on the edge.
    #[inline]
    pub(crate) fn lanes_of_same_edge(&self, id: LaneId) -> IdRange<LaneId> {
        let lane = &self.lanes[id];
        let first = id.index() - usize::from(lane.index);
        IdRange::new(first..first + usize::from(lane.lanes_in_edge))
    }
}
