//! Generated water: where it flows, the lakes and rivers that it forms, and how those shape the land beside them.

mod basins;
mod drainage;
mod flow_routing;
mod rivers;
mod water_bodies;

pub(super) use drainage::{DRAINAGE_CELL_M, DrainageTile};
#[cfg(test)]
pub(super) use flow_routing::is_on_edge;
pub(super) use flow_routing::{FlowRouting, fill_depressions, neighbour_offsets};
pub(super) use water_bodies::{WaterBodies, WaterPlanes};
