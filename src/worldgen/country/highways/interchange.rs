//! A diamond interchange: a flyover, and four ramps between it and the motorway.

use glam::{DVec3, FloatExt};

use super::terminal::Terminal;
use crate::geom::Polyline;
use crate::roads::{DEFAULT_LANE_WIDTH_M, RoadStructure};
use crate::worldgen::country::draft::RegionDraft;
use crate::worldgen::country::road_types::{MOTORWAY_VERGE_M, RoadType};
use crate::worldgen::country::routing::{Alignment, CARRIAGEWAY_OFFSET_M, Port, ROAD_CLEARANCE_RADIUS_M};

/// The distance along the motorway from the flyover to the nose of a ramp.
const RAMP_LENGTH_M: f64 = 320.0;
/// The distances from the motorway's axis to the flyover's abutments, to its junctions with the ramps, and to its ends.
const FLYOVER_OFFSETS_M: [f64; 3] = [24.0, 66.0, 108.0];
/// The flyover's height above the motorway: directly over the motorway, and at the junctions with the ramps.
const FLYOVER_HEIGHTS_M: [f64; 2] = [6.8, 5.2];
const MAX_SITE_GRADE: f64 = 0.035;
/// The greatest mean height of cut or fill at which an interchange is built.
const MAX_MEAN_EARTHWORK_M: f64 = 11.0;

fn flyover_line(axis: &Alignment, along_m: f64) -> Polyline {
    let point = |step: i32| {
        let left_m = f64::from(step) / 54.0 * FLYOVER_OFFSETS_M[2];
        let share = left_m.abs().smoothstep(8.0, FLYOVER_OFFSETS_M[1] - 8.0);
        axis.offset_point(along_m, left_m)
            + DVec3::Z * (FLYOVER_HEIGHTS_M[0] + (FLYOVER_HEIGHTS_M[1] - FLYOVER_HEIGHTS_M[0]) * share)
    };
    Polyline::new((-54..=54).map(point).collect())
}

/// The centre line of a ramp, from its nose up to the flyover. `sense` is -1 before the flyover and 1 after it, and
/// `side` is 1 on the left of the axis and -1 on the right.
fn ramp_line(axis: &Alignment, along_m: f64, sense: f64, side: f64) -> Polyline {
    let (kerb_lane_m, top_m) = (
        CARRIAGEWAY_OFFSET_M + DEFAULT_LANE_WIDTH_M / 2.0,
        axis.centre_line.point_at(along_m).z + FLYOVER_HEIGHTS_M[1],
    );
    let point = |step: u32| {
        let share = f64::from(step) / 160.0;
        // The ramp leaves the motorway at a shallow angle, and meets the flyover nearly square.
        let out = share.smoothstep(0.0, 1.0) + 0.33 * share * (1.0 - share) * (1.0 - 2.0 * share);
        let at = axis.offset_point(
            along_m + sense * RAMP_LENGTH_M * (1.0 - share),
            side * (kerb_lane_m + (FLYOVER_OFFSETS_M[1] - kerb_lane_m) * out),
        );
        at.with_z(at.z + (top_m - at.z) * ((share - 0.22) / 0.72).smoothstep(0.0, 1.0))
    };
    Polyline::new((0..=160).map(point).collect())
}

/// Builds an interchange at the cheapest point along a motorway. Returns `None` if no point is suitable.
pub(super) fn add_interchange(draft: &mut RegionDraft, axis: &Alignment) -> Option<Terminal> {
    const MIN_GATE_DISTANCE_M: f64 = RAMP_LENGTH_M + 260.0;
    let length_m = axis.centre_line.length_m();
    let candidates = (0..)
        .map(|step| MIN_GATE_DISTANCE_M + f64::from(step) * 60.0)
        .take_while(|&at_m| at_m < length_m - MIN_GATE_DISTANCE_M);
    let costs = candidates.filter_map(|at_m| {
        Some((interchange_cost_m(draft, axis, at_m)? + (at_m - length_m / 2.0).abs() * 0.001, at_m))
    });
    let (_, along_m) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;

    let across = flyover_line(axis, along_m);
    let bridge_m = FLYOVER_OFFSETS_M[2] - FLYOVER_OFFSETS_M[0]..FLYOVER_OFFSETS_M[2] + FLYOVER_OFFSETS_M[0];
    draft.plan.roads.push(RoadType::FLYOVER.road(
        across.points().to_vec(),
        vec![(bridge_m, RoadStructure::Bridge)],
        None,
    ));
    draft.occupancy.reserve_all_heights(across.points().iter().copied(), ROAD_CLEARANCE_RADIUS_M);
    for (sense, side) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        let (line, is_exit) = (ramp_line(axis, along_m, sense, side), sense * side * draft.drive_on.sign() < 0.0);
        let line = if is_exit { line } else { line.reversed() };
        draft.plan.roads.push(RoadType::RAMP.road_along(&line, &draft.terrain, None));
        draft.occupancy.reserve_all_heights(line.points().iter().copied(), ROAD_CLEARANCE_RADIUS_M);
        draft.add_clearings(line.even_points(24.0), MOTORWAY_VERGE_M);
    }
    draft.plan.interchanges.push(axis.centre_line.point_at(along_m).truncate());
    let left = axis.heading(along_m).perp();
    Some(Terminal::Interchange(
        [(across.first(), -left), (across.last(), left)]
            .map(|(at, outward)| Port { position: at, outward, penalty_m: 0.0 })
            .into(),
    ))
}

/// The mean height of cut or fill for an interchange at a distance along the motorway. `None` if it cannot be built
/// there.
fn interchange_cost_m(draft: &RegionDraft, axis: &Alignment, along_m: f64) -> Option<f64> {
    let rise_m = |from_m: f64| {
        (axis.centre_line.point_at(along_m + from_m + RAMP_LENGTH_M).z - axis.centre_line.point_at(along_m + from_m).z)
            .abs()
    };
    let is_on_ground_near = |at_m: f64| axis.is_on_ground(along_m + at_m - 80.0, along_m + at_m + 80.0);
    let is_open = axis.spans.iter().all(|(span_m, structure)| {
        *structure == RoadStructure::Bridge
            || span_m.end < along_m - RAMP_LENGTH_M
            || span_m.start > along_m + RAMP_LENGTH_M
    });
    if rise_m(-RAMP_LENGTH_M).max(rise_m(0.0)) > MAX_SITE_GRADE * RAMP_LENGTH_M
        || !is_open
        || ![-RAMP_LENGTH_M, 0.0, RAMP_LENGTH_M].into_iter().all(is_on_ground_near)
    {
        return None;
    }
    const STEPS: i32 = 14;
    let across = (-STEPS..=STEPS)
        .map(|step| axis.offset_point(along_m, f64::from(step) * 12.0) + DVec3::Z * FLYOVER_HEIGHTS_M[1]);
    let depth_m = |at: DVec3| {
        let is_fit =
            !draft.terrain.is_wet(at.truncate(), 12.0) && draft.region.distance_inside_m(at.truncate()) > 250.0;
        is_fit.then(|| (at.z - draft.terrain.height_m(at.truncate())).abs() / f64::from(2 * STEPS + 1))
    };
    across.map(depth_m).sum::<Option<f64>>().filter(|&mean_m| mean_m < MAX_MEAN_EARTHWORK_M)
}
