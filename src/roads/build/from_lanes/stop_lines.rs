//! Works out from the swept envelopes where vehicles may wait at a junction, clear of all that turns in it.

use fearless_simd::{Level, Simd, dispatch};

use super::junction_sweeps::{self, Swept};
use super::sweep::{RUN_UP_M, STEP_M, Track};
use super::sweep_cache::{Findings, Setback};
use crate::roads::network::{LaneId, NetworkTables, Size};
use crate::roads::{AccessMask, RoadClass, Turn};

/// A heavy vehicle is kept off a turn that would push a side street's stop line back further than this.
const SIDE_STREET_SETBACK_M: f32 = 3.0;
/// What is kept clear on a lane that no connector joins, where there is no sweep to measure by.
const UNMEASURED_SETBACK_M: f32 = 9.0;

/// Vehicles on one path whose axles are nearer than this are kept apart by following.
const IN_FILE_M: f32 = 11.0;

/// Sets the lanes' stop and clear lines, and keeps heavy vehicles off the turns that would push them too far.
pub(super) fn set(network: &mut NetworkTables, earlier: &Findings<Vec<Setback>>) -> Findings<Vec<Setback>> {
    let level = Level::new();
    let (findings, found) =
        junction_sweeps::each(network, earlier, |swept| dispatch!(level, simd => measure(simd, network, swept)));
    for (junction, findings) in network.junctions.iter().zip(findings.iter()).filter(|(_, found)| !found.is_empty()) {
        for arm in &junction.arms {
            for lane in arm.incoming.iter().flat_map(|&way| network.ways[way].lanes.iter()) {
                network.lanes[lane].stop_m = network.lanes[lane].path.length_m - UNMEASURED_SETBACK_M;
            }
            for lane in arm.outgoing.iter().flat_map(|&way| network.ways[way].lanes.iter()) {
                network.lanes[lane].clear_m = UNMEASURED_SETBACK_M;
            }
        }
        for (connector, finding) in junction.connectors.iter().zip(findings.iter()) {
            let connector = &mut network.connectors[connector];
            connector.access &= AccessMask::fitting(finding.largest);
            network.lanes[connector.from].stop_m = network.lanes[connector.from].path.length_m - finding.setback_m;
            network.lanes[connector.to].clear_m = finding.clear_m;
        }
    }
    found
}

/// A lane into or out of the junction, on which a vehicle may stand.
struct Stand<'a> {
    lane: LaneId,
    leaving: bool,
    track: &'a Track,
    size: Size,
    /// The most that a heavy vehicle may reach into it, and the most that any does.
    tolerated_m: f32,
    reached_m: f32,
}

fn stands<'a>(network: &NetworkTables, swept: &'a [Swept]) -> Vec<Stand<'a>> {
    let mut stands: Vec<Stand> = Vec::new();
    for one in swept {
        let size = one.connector.access.largest_size().unwrap_or(Size::Light);
        for (lane, leaving) in [(one.connector.from, false), (one.connector.to, true)] {
            if let Some(known) = stands.iter_mut().find(|stand| (stand.lane, stand.leaving) == (lane, leaving)) {
                known.size = known.size.max(size);
                continue;
            }
            let tolerated_m = match network.link_of(lane).class {
                _ if leaving => f32::MAX,
                RoadClass::Residential => SIDE_STREET_SETBACK_M,
                _ => UNMEASURED_SETBACK_M,
            };
            stands.push(Stand { lane, leaving, track: &one.track, size, tolerated_m, reached_m: 0.0 });
        }
    }
    stands
}

/// How far the body of a vehicle on `mover` reaches into a stand.
#[inline(always)]
fn reach_m<S: Simd>(simd: S, network: &NetworkTables, mover: &Swept, size: Size, stand: &Stand) -> f32 {
    // From when its nose enters the junction until its tail leaves.
    let mut from_m = -size.envelope().front_m.min(network.lanes[mover.connector.from].path.length_m);
    let mut to_m = mover.track.length_m + size.envelope().rear_m.min(network.lanes[mover.connector.to].path.length_m);
    if stand.lane == if stand.leaving { mover.connector.to } else { mover.connector.from } {
        // Those in its own lanes follow it or lead it, unless it turns so far as to come back at them.
        match (mover.connector.turn, stand.leaving) {
            (Turn::Back, true) => to_m = mover.track.length_m - IN_FILE_M,
            (Turn::Back, false) => from_m = IN_FILE_M,
            _ => return 0.0,
        }
    }
    let passing = mover.track.sweep(size, from_m, to_m);
    let (envelope, end_m) = (stand.size.envelope(), stand.track.length_m);
    let standing = match stand.leaving {
        true => stand.track.sweep(stand.size, end_m + envelope.rear_m, end_m + RUN_UP_M),
        false => stand.track.sweep(stand.size, -RUN_UP_M, -envelope.front_m),
    };
    let mut reach_m = 0.0_f32;
    standing.overlaps(simd, &passing, |step, _| {
        let along_m = Track::along_m(step);
        let out_m = if stand.leaving { along_m - end_m - envelope.rear_m } else { -along_m - envelope.front_m };
        reach_m = reach_m.max(STEP_M + out_m);
    });
    reach_m
}

#[inline(always)]
fn measure<S: Simd>(simd: S, network: &NetworkTables, swept: &[Swept]) -> Vec<Setback> {
    let mut stands = stands(network, swept);
    let mut reaches_m = vec![0.0; stands.len()];
    let mut sizes = Vec::with_capacity(swept.len());
    for mover in swept {
        let mut largest = mover.connector.access.largest_size();
        while let Some(size) = largest {
            for (reached_m, stand) in reaches_m.iter_mut().zip(&stands) {
                *reached_m = reach_m(simd, network, mover, size, stand);
            }
            if size == Size::Light
                || reaches_m.iter().zip(&stands).all(|(&reach_m, stand)| reach_m <= stand.tolerated_m)
            {
                stands
                    .iter_mut()
                    .zip(&reaches_m)
                    .for_each(|(stand, &reach_m)| stand.reached_m = stand.reached_m.max(reach_m));
                break;
            }
            largest = Some(Size::Light);
        }
        sizes.push(largest);
    }
    let reached_m = |lane: LaneId, leaving: bool| {
        stands.iter().find(|stand| (stand.lane, stand.leaving) == (lane, leaving)).map_or(0.0, |stand| stand.reached_m)
    };
    let finding = |(one, largest): (&Swept, Option<Size>)| Setback {
        largest,
        setback_m: reached_m(one.connector.from, false),
        clear_m: reached_m(one.connector.to, true),
    };
    swept.iter().zip(sizes).map(finding).collect()
}
