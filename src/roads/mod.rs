//! Roads: what they are given as, the network made of them, and routes across it.

pub(crate) mod build;
pub(crate) mod edits;
pub(crate) mod mesh;
pub(crate) mod network;
mod places;
mod road;
pub(crate) mod search;
#[cfg(test)]
mod tests;
mod turn;

pub(crate) use build::{LONGEST_ROAD_KM, NetworkError};
pub(crate) use edits::Edits;
pub(crate) use network::Network;
pub(crate) use road::{
    Control, FASTEST_STREET_M_S, Facing, HEADROOM_M, LANE_WIDTH_M, LaneArrows, MapNode, NodeSign, Restriction, Road,
    RoadClass, Shape, Side, Structure,
};
pub(crate) use turn::Turn;
