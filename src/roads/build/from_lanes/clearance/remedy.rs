//! The changes that the clearance check can make to lanes and connectors.

use glam::DVec2;

use crate::roads::EnvelopeSize;
use crate::roads::network::{ConnectorId, LaneId, NetworkTables, Path};
use crate::roads::{RoadClass, Turn};

/// The id of a path that vehicles follow: a lane or a connector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PathId {
    Lane(LaneId),
    Connector(ConnectorId),
}

impl PathId {
    pub(super) fn path(self, network: &NetworkTables) -> &Path {
        match self {
            Self::Lane(id) => &network.lanes[id].path,
            Self::Connector(id) => &network.connectors[id].path,
        }
    }

    pub(super) fn largest_size(self, network: &NetworkTables) -> Option<EnvelopeSize> {
        match self {
            Self::Lane(id) => network.lanes[id].access.largest_size(),
            Self::Connector(id) => network.connectors[id].access.largest_size(),
        }
    }

    /// Whether a scenario's routes need the path for vehicles of this size or larger.
    pub(super) fn is_required(self, network: &NetworkTables, size: EnvelopeSize) -> bool {
        let needs = |id: ConnectorId| network.connectors[id].required.largest_size() >= Some(size);
        match self {
            Self::Connector(id) => needs(id),
            Self::Lane(id) => {
                let lane = &network.lanes[id];
                let mut entries = network.junctions[network.junction_before(lane.edge)].connectors.iter();
                lane.connectors.iter().any(needs)
                    || entries.any(|entry| network.connectors[entry].to == id && needs(entry))
            }
        }
    }

    /// The cost of closing the path, for sorting: least for a U-turn, and greatest for a major road's only lane.
    pub(super) fn closure_cost(self, network: &NetworkTables) -> (u8, RoadClass) {
        let edge = |lane: LaneId| &network.edges[network.lanes[lane].edge];
        let class = |lane: LaneId| network.links[edge(lane).link].class;
        match self {
            Self::Lane(lane) => (if edge(lane).lanes.len() > 1 { 2 } else { 4 }, class(lane)),
            Self::Connector(id) => {
                let connector = &network.connectors[id];
                let is_only_exit = network.lanes[connector.from].connectors.len() == 1;
                let rank = match connector.turn {
                    Turn::UTurn => 0,
                    Turn::Left | Turn::Right if !is_only_exit => 1,
                    _ => 3,
                };
                (rank, class(connector.from).min(class(connector.to)))
            }
        }
    }
}

/// A change to the network that keeps two vehicles from touching.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ClearanceRemedy {
    /// The lane's stop line must lie no further along the lane than this distance.
    MoveStopLine(LaneId, f32),
    /// The lane's clear line must lie at least this far along the lane.
    MoveClearLine(LaneId, f32),
    /// Vehicles may not stop at the kerb near this distance along the lane.
    NoStopping(LaneId, f32),
    /// The sweeps of heavy vehicles must be wider where they run on beyond the lane's ends.
    WidenSweeps(LaneId),
    /// One of the two paths must be closed to the size given with it, because the two vehicles could touch at this
    /// place.
    Close([(PathId, EnvelopeSize); 2], DVec2),
}
