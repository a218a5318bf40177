//! Gates: the points where roads cross a region's borders. Both neighbouring regions see the same land there and use
//! the same random stream, so they agree.

use glam::{DVec2, DVec3, IVec2};

use super::motorway_corridors::MotorwayCrossing;
use crate::worldgen::country::draft::RegionDraft;
use crate::worldgen::country::region::{Region, RngStream};
use crate::worldgen::country::road_types::RoadType;
use crate::worldgen::country::routing::Port;

/// The length of the stand-in, which is the short road beyond a gate that represents the next region's road.
pub(crate) const STAND_IN_LENGTH_M: f64 = 90.0;
/// The farthest that a gate may be from the middle of its border.
const MAX_OFFSET_FROM_MIDDLE_M: f64 = 1650.0;
/// The least distance from a country road's gate to a motorway's gate.
const MOTORWAY_GATE_GAP_M: f64 = 700.0;
/// The least distance between two country roads' gates on one border.
const SECOND_GATE_GAP_M: f64 = 1500.0;
/// The angles to the border's normal at which a road may cross.
const SKEWS_RAD: [f64; 5] = [0.0, -0.35, 0.35, -0.7, 0.7];
/// The highest cost at which a border gets a gate. A gate is level, so its cost is mostly the land's mean distance
/// above or below it.
const MAX_COST_M: f64 = 26.0;
/// The highest cost at which a border may get a second gate, which only easy country meets.
const MAX_SECOND_GATE_COST_M: f64 = 4.5;
const SECOND_GATE_PROBABILITY: f64 = 0.45;

#[derive(Clone, Copy)]
pub(crate) struct Gate {
    /// The gate's position and heading, which faces into the region.
    pub port: Port,
    pub road_type: RoadType,
    pub road_number: u32,
}

impl Gate {
    /// The far end of the gate's stand-in, inside the next region.
    pub(super) fn stub_end(&self) -> DVec3 {
        self.port.position - (self.port.outward * STAND_IN_LENGTH_M).extend(0.0)
    }
}

/// The land's mean distance above or below a level road through a point.
fn unevenness_m(draft: &RegionDraft, at: DVec2, heading: DVec2, reach_m: f64) -> f64 {
    let stray_m =
        |share: f64| (draft.terrain.height_m(at + heading * share * reach_m) - draft.terrain.height_m(at)).abs();
    // The samples are summed in opposite pairs, so that both regions get the same bits.
    [0.25, 0.5, 1.0].map(|share| stray_m(share) + stray_m(-share)).iter().sum::<f64>() / 6.0
}

fn is_dry_through(draft: &RegionDraft, at: DVec2, heading: DVec2) -> bool {
    (-6..=6).all(|step| !draft.terrain.is_wet(at + heading * f64::from(step) * 14.0, 14.0))
}

/// Refines a motorway's rough border crossing to the most level dry point near it.
pub(crate) fn motorway_gate(
    draft: &RegionDraft,
    MotorwayCrossing { position: at, max_height_m, inward, road_number: number }: MotorwayCrossing,
) -> Gate {
    let (inward, along) = (inward.as_dvec2(), inward.perp().abs().as_dvec2());
    let cost = |at: &DVec2| {
        unevenness_m(draft, *at, inward, 200.0) + if is_dry_through(draft, *at, inward) { 0.0 } else { 50.0 }
    };
    let candidates = [0, 1, -1, 2, -2, 3, -3, 4, -4].map(|step| at + along * f64::from(step) * 48.0);
    let at = candidates.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(at);
    let z = draft.terrain.height_m(at) + if is_dry_through(draft, at, inward) { 0.6 } else { 4.0 };
    Gate {
        port: Port {
            position: at.extend(if z > max_height_m + 4.0 { max_height_m } else { z }),
            outward: inward,
            penalty_m: 0.0,
        },
        road_type: RoadType::CARRIAGEWAY,
        road_number: number,
    }
}

/// The gates of the country roads on all four borders, with the highest road class first.
pub(crate) fn country_gates(draft: &RegionDraft, motorways: &[Gate]) -> Vec<Gate> {
    let mut gates = Vec::new();
    for (axis, stream) in [(IVec2::X, RngStream::EastGates), (IVec2::Y, RngStream::NorthGates)] {
        for (first, sense) in [(draft.region, -1.0), (Region(draft.region.0 - axis), 1.0)] {
            let own = motorways.iter().find(|gate| gate.port.outward == axis.as_dvec2() * sense);
            for mut gate in
                border_gates(draft, first, axis.as_dvec2(), stream, own.map(|gate| gate.port.position.truncate()))
            {
                gate.port.outward *= sense;
                gates.push(gate);
            }
        }
    }
    gates.sort_by_key(|gate| std::cmp::Reverse(gate.road_type.class));
    gates
}

/// The gates on the border between the region `first` and the next region along `axis`. They face along `axis`.
fn border_gates(
    draft: &RegionDraft,
    first: Region,
    axis: DVec2,
    stream: RngStream,
    motorway: Option<DVec2>,
) -> Vec<Gate> {
    const STEP_M: f64 = 50.0;
    let mut rng = first.rng(draft.seed, stream);
    let (middle, steps) = (first.centre() + axis * Region::HALF_M, (MAX_OFFSET_FROM_MIDDLE_M / STEP_M) as i32);
    let candidates: Vec<DVec2> = (-steps..=steps).map(|step| middle + axis.perp() * f64::from(step) * STEP_M).collect();
    let lowest_m = candidates.iter().map(|&at| draft.terrain.height_m(at)).fold(f64::MAX, f64::min);
    // A random preferred position and angle keep the gates on a plain from lining up.
    let (preferred, preferred_rad) =
        (middle + axis.perp() * (rng.f64() * 2.0 - 1.0) * MAX_OFFSET_FROM_MIDDLE_M, rng.f64() - 0.5);
    let mut options = Vec::new();
    for &at in candidates.iter().filter(|at| motorway.is_none_or(|other| at.distance(other) > MOTORWAY_GATE_GAP_M)) {
        let site_cost_m =
            (draft.terrain.height_m(at) - lowest_m) * 0.03 + draft.terrain.gradient(at, 24.0).length() * 12.0;
        for skew_rad in SKEWS_RAD {
            let heading = axis.rotate(DVec2::from_angle(skew_rad));
            if is_dry_through(draft, at, heading) {
                let preference_m = at.distance(preferred) * 0.0012 + (skew_rad - preferred_rad).abs() * 1.5;
                let port =
                    Port { position: at.extend(draft.terrain.height_m(at) + 0.3), outward: heading, penalty_m: 0.0 };
                options.push((unevenness_m(draft, at, heading, 110.0) + site_cost_m + preference_m, port));
            }
        }
    }
    options.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(_, best)) = options.first().filter(|(cost_m, _)| *cost_m < MAX_COST_M) else { return Vec::new() };
    let road_type = if rng.f64() < 0.4 { RoadType::MAIN_ROAD } else { RoadType::SECONDARY_ROAD };
    let is_second = |(cost_m, port): &&(f64, Port)| {
        *cost_m < MAX_SECOND_GATE_COST_M && port.position.distance(best.position) > SECOND_GATE_GAP_M
    };
    let second = options
        .iter()
        .find(is_second)
        .filter(|_| rng.f64() < SECOND_GATE_PROBABILITY)
        .map(|&(_, port)| (port, RoadType::COUNTRY_LANE));
    [(best, road_type)]
        .into_iter()
        .chain(second)
        .map(|(port, road_type)| Gate { port, road_type, road_number: rng.u32(100..1000) })
        .collect()
}
