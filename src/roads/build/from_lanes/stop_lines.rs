//! Places the stop lines and clear lines, so that a vehicle waiting at a junction is clear of every envelope that turns
//! there.

use fearless_simd::{Level, Simd, dispatch};

use super::junction_sweeps::{self, SweptConnector};
use super::sweep::{ConnectorTrack, RUN_UP_M, STEP_M, Sweep};
use super::sweep_cache::{ConnectorSetbacks, ResultsByShape};
use crate::roads::EnvelopeSize;
use crate::roads::network::{LaneId, Link, NetworkTables};
use crate::roads::{AccessMask, DEFAULT_LANE_WIDTH_M, RoadClass, Turn};

/// Heavy vehicles are kept off a turn that would push a residential street's stop line back further than this.
/// A turn between two main roads is never closed for this reason.
const SIDE_STREET_SETBACK_M: f32 = 6.0;
/// A bus swings further into a narrow street, so its stop line may go back this many times as far as its lanes are
/// narrow.
const SETBACK_PER_NARROWING: f32 = 15.0;
const MAX_SETBACK_M: f32 = 12.0;
/// The setback on a lane that has no connector at a junction, and so has no sweep to measure by.
const UNMEASURED_SETBACK_M: f32 = 9.0;

/// Car following keeps apart two vehicles on one path whose axles are nearer than this, so their sweeps are not
/// compared.
const FOLLOWING_DISTANCE_M: f32 = 11.0;

/// Sets every lane's stop line and clear line, and keeps heavy vehicles off turns that would push a line too far back.
/// Returns the measurements for the cache.
pub(super) fn place_lines(
    network: &mut NetworkTables,
    earlier: &ResultsByShape<Vec<ConnectorSetbacks>>,
) -> ResultsByShape<Vec<ConnectorSetbacks>> {
    let level = Level::new();
    let (findings, found) = junction_sweeps::measure_each_junction(
        network,
        earlier,
        |swept| dispatch!(level, simd => measure_setbacks(simd, network, swept)),
    );
    for (junction, findings) in network.junctions.iter().zip(findings.iter()).filter(|(_, found)| !found.is_empty()) {
        for arm in &junction.arms {
            for lane in arm.incoming.iter().flat_map(|&edge| network.edges[edge].lanes.iter()) {
                network.lanes[lane].stop_line_m = network.lanes[lane].path.length_m - UNMEASURED_SETBACK_M;
            }
            for lane in arm.outgoing.iter().flat_map(|&edge| network.edges[edge].lanes.iter()) {
                network.lanes[lane].clear_line_m = UNMEASURED_SETBACK_M;
            }
        }
        for (connector, finding) in junction.connectors.iter().zip(findings.iter()) {
            let connector = &mut network.connectors[connector];
            connector.access &= AccessMask::fitting(finding.largest);
            network.lanes[connector.from].stop_line_m =
                network.lanes[connector.from].path.length_m - finding.stop_setback_m;
            network.lanes[connector.to].clear_line_m = finding.clear_line_m;
        }
    }
    found
}

/// A lane into or out of a junction, on which a vehicle may be waiting.
struct WaitingLane<'a> {
    lane: LaneId,
    is_exit: bool,
    track: &'a ConnectorTrack,
    size: EnvelopeSize,
    /// The furthest that a heavy vehicle's sweep may reach into the lane before its turn is closed to heavy vehicles.
    max_intrusion_m: f32,
    /// The furthest that any permitted sweep reaches into the lane.
    intrusion_m: f32,
}

fn waiting_lanes<'a>(network: &NetworkTables, swept: &'a [SweptConnector]) -> Vec<WaitingLane<'a>> {
    let mut lanes: Vec<WaitingLane> = Vec::new();
    for one in swept {
        let size = one.connector.access.largest_size().unwrap_or(EnvelopeSize::Light);
        for (lane, is_exit) in [(one.connector.from, false), (one.connector.to, true)] {
            if let Some(known) = lanes.iter_mut().find(|waiting| (waiting.lane, waiting.is_exit) == (lane, is_exit)) {
                known.size = known.size.max(size);
                continue;
            }
            let tolerated_m = match network.link_of(lane).class {
                _ if is_exit => f32::MAX,
                RoadClass::Residential => SIDE_STREET_SETBACK_M,
                _ => UNMEASURED_SETBACK_M,
            };
            let narrowing_m = (DEFAULT_LANE_WIDTH_M as f32 - network.lanes[lane].width_m).max(0.0);
            lanes.push(WaitingLane {
                lane,
                is_exit,
                track: &one.track,
                size,
                max_intrusion_m: (tolerated_m + SETBACK_PER_NARROWING * narrowing_m).min(if is_exit {
                    f32::MAX
                } else {
                    MAX_SETBACK_M
                }),
                intrusion_m: 0.0,
            });
        }
    }
    lanes
}

impl<'a> WaitingLane<'a> {
    /// The ground that a vehicle which stands on the lane may cover.
    fn standing_sweep(&self) -> Sweep<'a> {
        let (envelope, end_m) = (self.size.envelope(), self.track.length_m);
        match self.is_exit {
            true => self.track.sweep(self.size, end_m + envelope.rear_m, end_m + RUN_UP_M),
            false => self.track.sweep(self.size, -RUN_UP_M, -envelope.front_m),
        }
    }
}

/// The rear axle's positions from when a vehicle's nose enters the junction until its tail leaves.
fn passing_range_m(network: &NetworkTables, mover: &SweptConnector, size: EnvelopeSize) -> [f32; 2] {
    let [from, to] = [mover.connector.from, mover.connector.to].map(|lane| network.lanes[lane].path.length_m);
    [-size.envelope().front_m.min(from), mover.track.length_m + size.envelope().rear_m.min(to)]
}

/// Measures how far the body of a vehicle on `mover` reaches into a lane where another vehicle may be waiting.
#[inline(always)]
fn sweep_intrusion_m<S: Simd>(
    simd: S,
    network: &NetworkTables,
    mover: &SweptConnector,
    passing: &Sweep,
    (waiting, standing): (&WaitingLane, &Sweep),
) -> f32 {
    let turning_back;
    let mut passing = passing;
    if waiting.lane == if waiting.is_exit { mover.connector.to } else { mover.connector.from } {
        // Vehicles in the mover's own lanes follow or lead it, so they matter only if a U-turn brings the mover back at
        // them.
        let (size, [from_m, to_m]) = (passing.size, passing_range_m(network, mover, passing.size));
        turning_back = match (mover.connector.turn, waiting.is_exit) {
            (Turn::UTurn, true) => mover.track.sweep(size, from_m, mover.track.length_m - FOLLOWING_DISTANCE_M),
            (Turn::UTurn, false) => mover.track.sweep(size, FOLLOWING_DISTANCE_M, to_m),
            _ => return 0.0,
        };
        passing = &turning_back;
    }
    let Some(contact) = standing.contact(simd, passing) else { return 0.0 };
    let envelope = waiting.size.envelope();
    let out_m = match waiting.is_exit {
        true => ConnectorTrack::along_m(contact.last_steps[0] as usize) - waiting.track.length_m - envelope.rear_m,
        false => -ConnectorTrack::along_m(contact.first_steps[0] as usize) - envelope.front_m,
    };
    (STEP_M + out_m).max(0.0)
}

#[inline(always)]
fn measure_setbacks<S: Simd>(simd: S, network: &NetworkTables, swept: &[SweptConnector]) -> Vec<ConnectorSetbacks> {
    let mut lanes = waiting_lanes(network, swept);
    let standing: Vec<Sweep> = lanes.iter().map(WaitingLane::standing_sweep).collect();
    let mut reaches_m = vec![0.0; lanes.len()];
    let mut sizes = Vec::with_capacity(swept.len());
    for mover in swept {
        let mut largest = mover.connector.access.largest_size();
        while let Some(size) = largest {
            let [from_m, to_m] = passing_range_m(network, mover, size);
            let passing = mover.track.sweep(size, from_m, to_m);
            for (reached_m, waiting) in reaches_m.iter_mut().zip(lanes.iter().zip(&standing)) {
                *reached_m = sweep_intrusion_m(simd, network, mover, &passing, waiting);
            }
            let is_main = Link::is_main_turn([mover.connector.from, mover.connector.to].map(|it| network.link_of(it)));
            if size == EnvelopeSize::Light
                || is_main
                || mover.connector.required.largest_size() == Some(size)
                || reaches_m.iter().zip(&lanes).all(|(&reach_m, waiting)| reach_m <= waiting.max_intrusion_m)
            {
                lanes
                    .iter_mut()
                    .zip(&reaches_m)
                    .for_each(|(waiting, &reach_m)| waiting.intrusion_m = waiting.intrusion_m.max(reach_m));
                break;
            }
            largest = Some(EnvelopeSize::Light);
        }
        sizes.push(largest);
    }
    let reached_m = |lane: LaneId, is_exit: bool| {
        lanes
            .iter()
            .find(|waiting| (waiting.lane, waiting.is_exit) == (lane, is_exit))
            .map_or(0.0, |waiting| waiting.intrusion_m)
    };
    let finding = |(one, largest): (&SweptConnector, Option<EnvelopeSize>)| ConnectorSetbacks {
        largest,
        stop_setback_m: reached_m(one.connector.from, false),
        clear_line_m: reached_m(one.connector.to, true),
    };
    swept.iter().zip(sizes).map(finding).collect()
}
