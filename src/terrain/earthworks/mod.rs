//! What roads and settlements do to the land: cuttings, embankments, tunnel bores and clearings.

mod clearing;
mod cut_and_fill;
mod roadbed_index;
mod tunnel_bore;

pub(crate) use clearing::Clearing;
pub(super) use cut_and_fill::{
    DEM_STEEPENING, EarthworkPass, ROAD_CLEARANCE_M, RoadbedSegment, TUNNEL_COVER_M, VERGE_WIDTH_M, max_reach_m,
};
pub(crate) use roadbed_index::Earthworks;
pub(super) use roadbed_index::{MAX_SEGMENT_M, RoadbedCell};
pub(super) use tunnel_bore::TunnelBore;
