//! What a driver reads to choose lanes for the junctions ahead, in a few bytes for each edge and connector.
//!
//! Every admission looks through several junctions. The lanes and connectors themselves would take a cache line each.

use super::tables::NetworkTables;
use super::{ConnectorId, Edge, EdgeId};
use crate::geom::{IdRange, IdVec};
use crate::roads::AccessMask;

/// A connector, as the indices from the kerb of the two lanes that it joins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaneTurn {
    pub to_edge: EdgeId,
    pub from_index: u8,
    pub to_index: u8,
    pub lanes_crossed: u8,
    pub access: AccessMask,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct EdgeTurns {
    /// The connectors that leave any of the edge's lanes.
    pub connectors: IdRange<ConnectorId>,
    /// The length over which all of the lanes are clear of both junctions. Nobody changes lanes on a roundabout.
    pub room_to_change_m: f32,
    pub is_ring: bool,
}

#[derive(Debug)]
pub(crate) struct LaneTurnTable {
    pub edges: IdVec<EdgeId, EdgeTurns>,
    pub turns: IdVec<ConnectorId, LaneTurn>,
}

impl LaneTurnTable {
    pub(super) fn new(network: &NetworkTables) -> Self {
        let turns = network.connectors.map(|connector| LaneTurn {
            to_edge: network.lanes[connector.to].edge,
            from_index: network.lanes[connector.from].index,
            to_index: network.lanes[connector.to].index,
            lanes_crossed: connector.lanes_crossed,
            access: connector.access,
        });
        Self { edges: network.edges.map(|edge| EdgeTurns::new(network, edge)), turns }
    }
}

impl EdgeTurns {
    fn new(network: &NetworkTables, edge: &Edge) -> Self {
        let lanes = edge.lanes.iter().map(|lane| &network.lanes[lane]);
        let ranges = lanes.clone().map(|lane| lane.connectors.indices()).filter(|range| !range.is_empty());
        let connectors = ranges.reduce(|before, next| {
            debug_assert_eq!(before.end, next.start, "connectors are in the order of the lanes that they leave");
            before.start..next.end
        });
        let is_ring = lanes.clone().any(|lane| lane.ring.is_some());
        let start_m = lanes.clone().map(|lane| lane.clear_line_m).fold(0.0, f32::max);
        let end_m = lanes.map(|lane| lane.stop_line_m).fold(f32::MAX, f32::min);
        Self {
            connectors: IdRange::new(connectors.unwrap_or_default()),
            room_to_change_m: if is_ring { 0.0 } else { end_m - start_m },
            is_ring,
        }
    }
}
