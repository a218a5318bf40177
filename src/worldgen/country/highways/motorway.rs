//! Motorways as dual carriageways: through a region from gate to gate, or from a gate to a roundabout outside a city.

use glam::{DVec2, DVec3};

use super::gates::Gate;
use super::interchange::add_interchange;
use super::terminal::Terminal;
use crate::geom::{Hermite, Polyline};
use crate::worldgen::country::draft::RegionDraft;
use crate::worldgen::country::road_types::{MOTORWAY_VERGE_M, RoadType, roundabout_ring, roundabout_road};
use crate::worldgen::country::routing::{
    Alignment, CARRIAGEWAY_OFFSET_M, DesignStandard, Port, ROAD_CLEARANCE_RADIUS_M, SearchEffort, StructureSpans,
    WATER_CLEARANCE_M, find_course, raise_to_max_grade,
};

const MOTORWAY_CLEARANCE_RADIUS_M: f64 = 34.0;
/// The greatest length of a searched motorway, as a multiple of the length of the direct curve between its gates.
const MAX_DETOUR_RATIO: f64 = 1.2;
/// The distance from a motorway's last gate to the centre of the roundabout where it ends.
const SPUR_LENGTH_M: f64 = 440.0;
const RING_RADIUS_M: f64 = 34.0;
/// The length over which the carriageways part before the roundabout, and the extra offset that each gains.
const SPLAY_M: [f64; 2] = [120.0, 8.0];

pub(crate) fn lay_motorways(draft: &mut RegionDraft, gates: &[Gate], is_city: bool) -> Vec<Terminal> {
    match gates {
        _ if is_city => gates.iter().map(|gate| lay_motorway_end(draft, gate)).collect(),
        [from, to] => lay_through_motorway(draft, [from, to]).into_iter().collect(),
        _ => Vec::new(),
    }
}

fn lay_through_motorway(draft: &mut RegionDraft, [from, to]: [&Gate; 2]) -> Option<Terminal> {
    let design = &DesignStandard::MOTORWAY;
    // The neighbouring regions rely on this motorway, so it takes the direct curve if the search fails or detours too
    // far.
    let direct = direct_course(draft, [from.port, to.port]);
    let is_direct =
        |points: &Vec<DVec3>| Polyline::new(points.clone()).length_m() < MAX_DETOUR_RATIO * direct.length_m();
    let found = find_course(draft.search_area(), design, &[from.port], &[to.port], &[], SearchEffort::Low)
        .map(|course| course.points);
    let course = found.filter(is_direct).unwrap_or_else(|| direct.points().to_vec());
    let axis = Alignment::from_course(course, design, &draft.terrain);
    add_carriageways(draft, &axis, from.road_number, |_| 0.0);
    [from, to].into_iter().for_each(|gate| add_stubs(draft, gate));
    add_interchange(draft, &axis)
}

/// A single curve between two ports, which stays as near the land as the grade allows and passes under steeper hills.
fn direct_course(draft: &RegionDraft, [from, to]: [Port; 2]) -> Polyline {
    let design = &DesignStandard::MOTORWAY;
    let curve =
        Hermite::between(from.approach_point(design), from.outward, to.approach_point(design), -to.outward, 1.1);
    let plan = Polyline::new(curve.points(20.0).collect());
    let mut depths_m: Vec<f64> = plan.points().iter().map(|at| -draft.terrain.height_m(at.truncate())).collect();
    raise_to_max_grade(&mut depths_m, plan.distances_m(), design.max_grade / 2.0);
    let graded = |((at, along_m), depth_m): ((&DVec3, &f64), f64)| {
        let [behind_m, ahead_m] = [*along_m, plan.length_m() - along_m].map(|run_m| run_m * design.max_grade);
        at.with_z(
            (-depth_m)
                .clamp(from.position.z - behind_m, from.position.z + behind_m)
                .clamp(to.position.z - ahead_m, to.position.z + ahead_m),
        )
    };
    let points = plan.points().iter().zip(plan.distances_m()).zip(depths_m).map(graded);
    Polyline::new([from.position].into_iter().chain(points).chain([to.position]).collect())
}

fn lay_motorway_end(draft: &mut RegionDraft, gate: &Gate) -> Terminal {
    let (Port { position: at, outward, .. }, design) = (gate.port, &DesignStandard::MOTORWAY);
    let (centre, climb_m) =
        (at.truncate() + outward * SPUR_LENGTH_M, design.max_grade * (SPUR_LENGTH_M - 2.0 * design.step_m) / 2.0);
    let rim = || (0..12).map(|step| centre + DVec2::from_angle(f64::from(step) * 0.524) * RING_RADIUS_M);
    let above_m = if rim().any(|at| draft.terrain.is_wet(at, 8.0)) { WATER_CLEARANCE_M } else { 0.5 };
    let z = (draft.terrain.height_m(centre) + above_m).clamp(at.z - climb_m, at.z + climb_m);
    let short_m = (RING_RADIUS_M.powi(2) - (CARRIAGEWAY_OFFSET_M + SPLAY_M[1]).powi(2)).sqrt();
    let end = Port { position: (centre - outward * short_m).extend(z), outward: -outward, penalty_m: 0.0 };
    let axis = Alignment::from_course(
        vec![at, gate.port.approach_point(design), end.approach_point(design), end.position],
        design,
        &draft.terrain,
    );
    let length_m = axis.centre_line.length_m();
    add_carriageways(draft, &axis, gate.road_number, |along_m| {
        SPLAY_M[1] * (1.0 - (length_m - along_m) / SPLAY_M[0]).max(0.0).powi(2)
    });
    add_stubs(draft, gate);
    let ring = roundabout_ring(centre, RING_RADIUS_M, draft.drive_on, |_| z);
    draft.occupancy.reserve_all_heights(ring.points().iter().copied(), ROAD_CLEARANCE_RADIUS_M);
    draft.add_clearings(ring.points().iter().copied().step_by(24), MOTORWAY_VERGE_M);
    draft.plan.roads.push(roundabout_road(&ring, &draft.terrain));
    let port =
        |outward: DVec2| Port { position: (centre + outward * RING_RADIUS_M).extend(z), outward, penalty_m: 0.0 };
    Terminal::MotorwayEnd([outward, outward.perp(), -outward.perp()].map(port).into())
}

fn add_carriageways(draft: &mut RegionDraft, axis: &Alignment, number: u32, splay_m: impl Fn(f64) -> f64) {
    for is_forward in [true, false] {
        let side = draft.drive_on.sign() * if is_forward { 1.0 } else { -1.0 };
        let along_m = axis.centre_line.distances_m();
        let line = Polyline::new(
            along_m
                .iter()
                .map(|&at_m| axis.offset_point(at_m, side * (CARRIAGEWAY_OFFSET_M + splay_m(at_m))))
                .collect(),
        );
        // Distances along the axis are mapped onto this carriageway, so that both carriageways' bridges and tunnels are
        // abreast.
        let own_m =
            |at_m: f64| line.distances_m()[along_m.partition_point(|&other_m| other_m < at_m).min(along_m.len() - 1)];
        let mut spans: StructureSpans =
            axis.spans.iter().map(|(span_m, structure)| (own_m(span_m.start)..own_m(span_m.end), *structure)).collect();
        let mut points = line.points().to_vec();
        if !is_forward {
            points.reverse();
            spans.reverse();
            spans
                .iter_mut()
                .for_each(|(span_m, _)| *span_m = line.length_m() - span_m.end..line.length_m() - span_m.start);
        }
        draft.plan.roads.push(RoadType::CARRIAGEWAY.road(points, spans, Some(&format!("M{number}"))));
    }
    draft.occupancy.reserve(axis.centre_line.points().iter().copied(), MOTORWAY_CLEARANCE_RADIUS_M);
    draft.add_clearings_along(axis, MOTORWAY_VERGE_M);
}

fn add_stubs(draft: &mut RegionDraft, gate: &Gate) {
    let aside = (gate.port.outward.perp() * draft.drive_on.sign() * CARRIAGEWAY_OFFSET_M).extend(0.0);
    let (arriving, leaving) =
        ([gate.stub_end() + aside, gate.port.position + aside], [gate.port.position - aside, gate.stub_end() - aside]);
    draft.plan.roads.extend([arriving, leaving].map(|ends| RoadType::CARRIAGEWAY.stub(ends, &draft.terrain)));
}
