//! The second stage of building a network: from a [`LaneGraph`] alone to a [`Network`].
//!
//! This stage sweeps the vehicle envelopes along every connection, and so finds where vehicles may wait and which
//! vehicles could touch. [`assemble`] lists the steps in order, and docs/roads.md explains them.

mod clearance;
mod conflicts;
mod junction_sweeps;
mod lane_bans;
mod movements;
mod overflow;
mod rings;
mod stop_lines;
mod sweep;
mod sweep_cache;
mod tables;
mod traps;

pub(crate) use self::sweep_cache::SweepCache;
use super::warnings::warning_at;
use crate::roads::Network;
use crate::roads::lane_graph::LaneGraph;

/// Builds the network of a lane graph, and adds to `warnings` if any lane or turn had to be closed.
///
/// The sweeps in `earlier` are reused for junctions of the same shape. The returned cache serves the next build.
pub(crate) fn assemble(
    mut graph: LaneGraph,
    earlier: &SweepCache,
    (warnings, needed_room): (&mut Vec<String>, &mut Vec<super::needed_room::NeededRoom>),
) -> (Network, SweepCache) {
    let mut banned_routes = std::mem::take(&mut graph.banned_routes);
    let absorbed_lanes = std::mem::take(&mut graph.absorbed_lanes);
    let mut tables = tables::from_lane_graph(graph);
    let setbacks = stop_lines::place_lines(&mut tables, &earlier.setbacks);
    traps::close_traps(&mut tables, &banned_routes);
    let closed = clearance::enforce_clearance(&mut tables, needed_room);
    warnings.extend(warning_at("a lane or turn is closed because it overlaps another road", &closed));
    // Closing a path for clearance can leave the lanes before it with no way out.
    traps::close_traps(&mut tables, &banned_routes);
    let conflicts = conflicts::add_conflict_tables(&mut tables, &earlier.conflicts);
    movements::add_movements(&mut tables);
    rings::find_rings(&mut tables);
    clearance::forbid_waiting_on_short_loops(&mut tables);
    overflow::add_overflow(&mut tables);
    banned_routes.extend(lane_bans::find_lane_bans(&tables));
    let mut network = Network::new(tables, &banned_routes);
    network.absorbed_lanes = absorbed_lanes;
    (network, SweepCache { setbacks, conflicts })
}
