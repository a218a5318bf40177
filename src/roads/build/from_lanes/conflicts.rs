//! Builds each junction's conflict table: which pairs of swept envelopes can touch, and over which stretch of their
//! paths.

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::junction_sweeps::{self, SweptConnector};
use super::sweep::{ConnectorTrack, RUN_UP_M, STEP_M, Sweep, SweepOverlap};
use super::sweep_cache::ResultsByShape;
use crate::roads::EnvelopeSize;
use crate::roads::network::{Conflict, ConflictTable, NetworkTables};

/// Gives every junction its conflict table, and returns the tables for the cache. The stop and clear lines must be
/// final.
pub(super) fn add_conflict_tables(
    network: &mut NetworkTables,
    earlier: &ResultsByShape<ConflictTable>,
) -> ResultsByShape<ConflictTable> {
    for connector in network.connectors.iter_mut() {
        let from = &network.lanes[connector.from];
        connector.stop_line_m = from.stop_line_m - from.path.length_m;
    }
    let level = Level::new();
    let (tables, found) =
        junction_sweeps::measure_each_junction(network, earlier, |swept| conflict_table(level, network, swept));
    for (junction, table) in network.junctions.iter_mut().zip(tables.iter()) {
        junction.conflicts = ConflictTable::clone(table);
    }
    found
}

/// The first and the last position of the rear axle while a claim is held: from the nose at the stop line until the
/// tail passes the exit's clear line.
fn claimed_range_m(network: &NetworkTables, one: &SweptConnector, size: EnvelopeSize) -> [f32; 2] {
    let (envelope, clear_m) = (size.envelope(), network.lanes[one.connector.to].clear_line_m);
    [one.connector.stop_line_m - envelope.front_m, one.track.length_m + clear_m + envelope.rear_m]
}

fn claimed_sweep<'a>(
    network: &NetworkTables,
    (one, widened): (&'a SweptConnector, &'a Option<ConnectorTrack>),
    size: EnvelopeSize,
) -> Option<Sweep<'a>> {
    let [from_m, to_m] = claimed_range_m(network, one, size);
    let track = widened.as_ref().filter(|_| size == EnvelopeSize::Heavy).unwrap_or(&one.track);
    (Some(size) <= one.connector.access.largest_size()).then(|| track.sweep(size, from_m, to_m))
}

/// Lengthens a conflict that reaches an end of a track, where a claim may reach further than the track was swept.
fn extended(
    network: &NetworkTables,
    conflict: Conflict,
    (later, later_size): (&SweptConnector, EnvelopeSize),
    (earlier, earlier_size): (&SweptConnector, EnvelopeSize),
) -> Conflict {
    let Conflict { entry_m, exit_m, lead_m } = conflict;
    let (first_m, last_m) =
        (claimed_range_m(network, later, later_size)[0], claimed_range_m(network, earlier, earlier_size)[1]);
    let sooner_m = if entry_m < STEP_M - RUN_UP_M { (entry_m - first_m).max(0.0) } else { 0.0 };
    let longer_m = if exit_m > earlier.track.length_m + RUN_UP_M - STEP_M { (last_m - exit_m).max(0.0) } else { 0.0 };
    // Vehicles that leave or join one lane follow each other there, and the lead between them is already known.
    let shares_lane = later.connector.from == earlier.connector.from || later.connector.to == earlier.connector.to;
    let lead_m = if shares_lane { lead_m } else { lead_m + sooner_m + longer_m };
    Conflict { entry_m: entry_m - sooner_m, exit_m: exit_m + longer_m, lead_m }
}

fn conflict_table(level: Level, network: &NetworkTables, swept: &[SweptConnector]) -> ConflictTable {
    /// A junction with more connectors than this is shared between threads, since it can be most of a small map's work.
    const SHARED_CONNECTORS: usize = 24;
    let widened: Vec<_> = swept.iter().map(|one| one.track.widened(network, one.connector)).collect();
    let sweeps: Vec<[Option<Sweep>; 2]> =
        swept.iter().zip(&widened).map(|one| EnvelopeSize::ALL.map(|size| claimed_sweep(network, one, size))).collect();
    let is_on_ring = swept.iter().any(|one| network.link_of(one.connector.to).roundabout);
    let mut table = ConflictTable::new(swept.len());
    let mut enter = |SweptConflict { turns: [a, b], conflicts: [a_later, b_later] }| {
        let [a_turn, b_turn] = [a, b].map(|(index, size)| (&swept[index], size));
        table.set(a, b, extended(network, a_later, a_turn, b_turn));
        table.set(b, a, extended(network, b_later, b_turn, a_turn));
    };
    if swept.len() <= SHARED_CONNECTORS {
        (0..swept.len()).for_each(|a| dispatch!(level, simd => sweep_row(simd, &sweeps, a, is_on_ring, &mut enter)));
    } else {
        let row = |a: usize| {
            let mut found = Vec::new();
            dispatch!(level, simd => sweep_row(simd, &sweeps, a, is_on_ring, |conflict| found.push(conflict)));
            found
        };
        let rows: Vec<_> = (0..swept.len()).into_par_iter().map(row).collect();
        rows.into_iter().flatten().for_each(enter);
    }
    table
}

/// The conflicts between vehicles of two sizes on two connectors, with each in turn as the later vehicle.
struct SweptConflict {
    /// Each connector's index in its junction, and the size on it.
    turns: [(usize, EnvelopeSize); 2],
    conflicts: [Conflict; 2],
}

/// Reports the conflicts of the connector `a` with itself and with those before it.
///
/// A car and a lorry reuse the conflict of two lorries, which halves the work and keeps them only a few metres further
/// apart. A roundabout has no metres to spare, so there every pair of sizes is swept.
#[inline(always)]
fn sweep_row<S: Simd>(
    simd: S,
    sweeps: &[[Option<Sweep>; 2]],
    a: usize,
    is_on_ring: bool,
    mut report: impl FnMut(SweptConflict),
) {
    for b in 0..=a {
        let mut of_largest: Option<SweepOverlap> = None;
        'sizes: for own in sweeps[a].iter().rev().flatten() {
            for theirs in sweeps[b].iter().rev().flatten() {
                let found = match of_largest {
                    Some(known) if own.size != theirs.size && !is_on_ring => Some(known),
                    // A smaller envelope lies within the larger one at every step.
                    Some(known) => own.contact_within(simd, theirs, known.steps()),
                    None => own.contact(simd, theirs),
                };
                of_largest = of_largest.or(found);
                match found.map(|overlap| conflict_zones(overlap, [own, theirs])) {
                    Some(conflicts) => report(SweptConflict { turns: [(a, own.size), (b, theirs.size)], conflicts }),
                    // If the largest vehicles on two connectors never touch, smaller vehicles cannot touch either.
                    None if of_largest.is_none() => break 'sizes,
                    None => {}
                }
            }
        }
    }
}

/// The two conflicts between two sweeps: with the first as the later vehicle, and with the second.
#[inline(always)]
fn conflict_zones(SweepOverlap { first_steps, last_steps, leads }: SweepOverlap, sweeps: [&Sweep; 2]) -> [Conflict; 2] {
    [(0, 1), (1, 0)].map(|(later, earlier)| Conflict {
        entry_m: ConnectorTrack::along_m(first_steps[later] as usize)
            - sweeps[later].early_swing_m(first_steps[later] as usize),
        exit_m: ConnectorTrack::along_m(last_steps[earlier] as usize) + STEP_M,
        lead_m: leads[earlier] as f32 * STEP_M,
    })
}
