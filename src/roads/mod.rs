//! Roads: how sources describe them, the network that is built from them, and routes across that network.
//!
//! ```text
//! Road ─► build::from_roads ─► LaneGraph ─► build::from_lanes ─► Network ─► search, mesh, corridors
//! ```
//!
//! `network` says what a network is, `build` how it is made, and `search` how it is searched.

mod access;
pub(crate) mod build;
mod compare;
mod corridors;
pub(crate) mod edits;
mod envelope;
pub(crate) mod lane_graph;
pub(crate) mod mesh;
pub(crate) mod network;
mod road;
pub(crate) mod search;
mod summary;
#[cfg(test)]
mod tests;
mod transitional; // TRANSITIONAL
mod turn_classification;

pub(crate) use access::{AccessMask, VehicleClass};
pub(crate) use build::{
    BuiltNetwork, DetectionGrid, LONGEST_ROAD_KM, NetworkBuilder, NetworkError, SweepCache, join_regions, warning_at,
};
pub(crate) use compare::{Renumbering, changed_areas};
pub(crate) use corridors::corridors;
pub(crate) use edits::Edits;
pub(crate) use envelope::Size;
pub(crate) use network::Network;
pub(crate) use road::{
    Control, FASTEST_STREET_M_S, Facing, HEADROOM_M, LANE_WIDTH_M, LaneArrows, MapNode, NodeSign, Restriction, Road,
    RoadClass, Shape, Side, Structure,
};
pub(crate) use summary::NetworkSummary;
pub(crate) use turn_classification::Turn;
