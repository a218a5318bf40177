//! Roads: how sources describe them, the network that is built from them, and routes across that network.
//!
//! ```text
//! Road ─► build::from_roads ─► LaneGraph ─► build::from_lanes ─► Network ─► search, streetside, mesh, corridors
//! ```
//!
//! `network` says what a network is, `build` how it is made, and `search` how it is searched.

mod access;
pub(crate) mod build;
mod compare;
mod corridors;
pub(crate) mod edits;
mod envelope;
pub(crate) mod given;
pub(crate) mod lane_graph;
mod map_node;
pub(crate) mod mesh;
pub(crate) mod network;
pub(crate) mod node_edits;
mod road;
pub(crate) mod search;
mod side;
pub(crate) mod streetside;
mod summary;
#[cfg(test)]
mod tests;
mod turn_classification;
mod unconnected;

pub(crate) use access::{AccessMask, BusLanes, VehicleClass};
pub(crate) use build::{
    BuiltNetwork, DetectionGrid, MAX_ROAD_LENGTH_KM, NetworkBuilder, NetworkError, SearchCounts, StreetSurvey,
    SweepCache, TimedSearch, join_regions, warning_at,
};
pub(crate) use compare::{Renumbering, changed_areas};
pub(crate) use corridors::corridors;
pub(crate) use edits::Edits;
pub(crate) use envelope::EnvelopeSize;
pub(crate) use map_node::{MapNode, NodeSign, SignFacing};
pub(crate) use network::Network;
pub(crate) use road::{
    DEFAULT_LANE_WIDTH_M, HEADROOM_M, JunctionControl, LaneArrows, MAX_STREET_SPEED_M_S, Road, RoadClass, RoadShape,
    RoadSide, RoadStructure, TurnRestriction,
};
pub(crate) use side::Side;
pub(crate) use streetside::cross_section::{PAVEMENT_WIDTH_M, tree_places};
pub(crate) use summary::NetworkSummary;
pub(crate) use turn_classification::{STRAIGHT_ABOVE_COSINE, Turn, U_TURN_BELOW_COSINE};
pub(crate) use unconnected::UnconnectedLanes;
