//! Works out from the swept envelopes which vehicles can touch in a junction, and where.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::junction_sweeps::{self, SweptConnector};
use super::sweep::{ConnectorTrack, STEP_M, Sweep};
use super::sweep_cache::ResultsByShape;
use crate::roads::network::{Conflict, ConflictTable, NetworkTables, Size};

/// Needs the final stop and clear lines.
pub(super) fn tabulate(
    network: &mut NetworkTables,
    earlier: &ResultsByShape<ConflictTable>,
) -> ResultsByShape<ConflictTable> {
    for connector in network.connectors.iter_mut() {
        let from = &network.lanes[connector.from];
        connector.line_m = from.stop_m - from.path.length_m;
    }
    let level = Level::new();
    let (tables, found) = junction_sweeps::measure_each_junction(
        network,
        earlier,
        |swept| dispatch!(level, simd => conflict_table(simd, network, swept)),
    );
    for (junction, table) in network.junctions.iter_mut().zip(tables.iter()) {
        junction.conflicts = Arc::clone(table);
    }
    found
}

/// From the nose at the stop line to the tail clear on the exit: all the while that a claim is held.
fn claimed_sweep<'a>(network: &NetworkTables, one: &'a SweptConnector, size: Size) -> Option<Sweep<'a>> {
    let (envelope, clear_m) = (size.envelope(), network.lanes[one.connector.to].clear_m);
    let (from_m, to_m) = (one.connector.line_m - envelope.front_m, one.track.length_m + clear_m + envelope.rear_m);
    (Some(size) <= one.connector.access.largest_size()).then(|| one.track.sweep(size, from_m, to_m))
}

#[inline(always)]
fn conflict_table<S: Simd>(simd: S, network: &NetworkTables, swept: &[SweptConnector]) -> ConflictTable {
    let sweeps: Vec<[Option<Sweep>; 2]> =
        swept.iter().map(|one| Size::ALL.map(|size| claimed_sweep(network, one, size))).collect();
    // What holds for the largest pair holds for a car with a lorry, and leaves them only a few metres further apart.
    // That halves the work; but a ring has no metres to spare.
    let on_ring = |one: &SweptConnector| network.link_of(one.connector.to).roundabout;
    let exact = swept.iter().any(on_ring);
    let mut table = ConflictTable::new(swept.len());
    for a in 0..swept.len() {
        for b in 0..=a {
            let mut of_largest = None;
            'sizes: for own in sweeps[a].iter().rev().flatten() {
                for theirs in sweeps[b].iter().rev().flatten() {
                    let found = match of_largest {
                        Some(known) if own.size != theirs.size && !exact => Some(known),
                        _ => conflict_zones(simd, own, theirs),
                    };
                    of_largest = of_largest.or(found);
                    match found {
                        Some([a_later, b_later]) => {
                            table.set((a, own.size), (b, theirs.size), a_later);
                            table.set((b, theirs.size), (a, own.size), b_later);
                        }
                        // If the largest never touch, the smaller cannot.
                        None if of_largest.is_none() => break 'sizes,
                        None => {}
                    }
                }
            }
        }
    }
    table
}

/// The conflict with the first as the later vehicle, and with the second.
#[inline(always)]
fn conflict_zones<S: Simd>(simd: S, first: &Sweep, second: &Sweep) -> Option<[Conflict; 2]> {
    // For each as the later: its first step in the zone, the other's last, and the most that the other can lead by.
    let mut bounds = [[i32::MAX, 0, i32::MIN]; 2];
    first.overlaps(simd, second, |own, [their_first, their_last]| {
        for (bounds, [later, earlier]) in bounds.iter_mut().zip([[own, their_last], [their_first, own]]) {
            let (later, earlier) = (later as i32, earlier as i32);
            *bounds = [bounds[0].min(later), bounds[1].max(earlier), bounds[2].max(earlier - later)];
        }
    });
    (bounds[0][0] != i32::MAX).then(|| {
        bounds.map(|[entry, exit, lead]| Conflict {
            entry_m: ConnectorTrack::along_m(entry as usize),
            exit_m: ConnectorTrack::along_m(exit as usize) + STEP_M,
            lead_m: lead as f32 * STEP_M,
        })
    })
}
