//! The arrays that a network is made from, while a builder can still change them.

use super::{
    Connector, ConnectorId, Edge, EdgeId, Junction, JunctionId, Lane, LaneId, Link, LinkId, Movement, MovementId,
    Paths, RegionRanges, RingId, RoundaboutRing, SignalProgram,
};
use crate::geom::IdVec;
use crate::roads::Side;

/// The argument of `Network::new`, which documents each array.
#[derive(Default)]
pub(in crate::roads) struct NetworkTables {
    pub drive_on: Side,
    pub links: IdVec<LinkId, Link>,
    pub edges: IdVec<EdgeId, Edge>,
    pub lanes: IdVec<LaneId, Lane>,
    pub junctions: IdVec<JunctionId, Junction>,
    pub movements: IdVec<MovementId, Movement>,
    pub connectors: IdVec<ConnectorId, Connector>,
    pub rings: IdVec<RingId, RoundaboutRing>,
    pub programs: Vec<SignalProgram>,
    pub paths: Paths,
    pub regions: Vec<RegionRanges>,
    pub road_totals: RoadTotals,
}

/// The number and the total length of the roads as their source gave them, before any trimming.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RoadTotals {
    pub count: usize,
    pub length_m: f64,
}

impl NetworkTables {
    /// The link that a lane belongs to.
    pub(in crate::roads) fn link_of(&self, lane: LaneId) -> &Link {
        &self.links[self.edges[self.lanes[lane].edge].link]
    }

    /// The junction at the start of an edge.
    pub(in crate::roads) fn junction_before(&self, edge: EdgeId) -> JunctionId {
        self.links[self.edges[edge].link].junctions_along(edge)[0]
    }
}
