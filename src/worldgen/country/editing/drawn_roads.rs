//! Lays a road that the user drew over the endless country.
//!
//! The road is cut at region borders and given gates of its own, which both regions compute alike from the spline and
//! the land.

use std::ops::Range;

use glam::{DVec3, FloatExt, I64Vec2};

use crate::geom::{GridIndex, Polyline};
use crate::roads::{Road, RoadShape, RoadStructure};
use crate::terrain::HeightField;
use crate::worldgen::country::highways::STAND_IN_LENGTH_M;
use crate::worldgen::country::region::Region;
use crate::worldgen::country::routing::StructureSpans;

/// The length of road that always stays at a gate, which is room to turn around in. No shorter piece of a drawn road is
/// built.
pub(super) const GATE_STUB_M: f64 = 50.0;
/// A drawn road runs straight and level for this distance from a gate, and eases back onto its line over the same
/// distance again.
pub(super) const GATE_STRAIGHT_M: f64 = 20.0;
const STEP_M: f64 = 3.0;
/// A drawn road takes the height of any road within these distances in plan and in height, so that the two roads meet.
const MEETING_TOLERANCE_M: [f64; 2] = [5.0, 12.0];
const MAX_GRADE: f64 = 0.09;
/// A drawn road is a bridge where it is more than this height above the land.
const MIN_BRIDGE_HEIGHT_M: f64 = 2.5;
/// A drawn road is a tunnel where it is more than this depth under the land.
const MIN_TUNNEL_DEPTH_M: f64 = 12.0;
/// The usual number of vehicles on a kilometre of a drawn road's lane.
const BUSYNESS: f32 = 3.0;

/// Points along the roads that lie on the ground, indexed so that a drawn road can find the heights to meet.
pub(super) struct RoadSurfaceIndex(GridIndex<Vec<DVec3>>);

impl RoadSurfaceIndex {
    pub(super) fn new() -> Self {
        Self(GridIndex::new(MEETING_TOLERANCE_M[0]))
    }

    pub(super) fn add(&mut self, road: &Road) {
        let (RoadShape::Planned { spans, .. }, false) = (&road.shape, road.is_stub) else { return };
        let line = road.centre_line().resampled(STEP_M);
        for (point, along_m) in line.points().iter().zip(line.distances_m()) {
            if spans.iter().all(|(span_m, _)| !span_m.contains(along_m)) {
                self.0.insert(point.truncate(), *point);
            }
        }
    }

    fn height_near(&self, point: DVec3) -> Option<f64> {
        let cell = self.0.cell_of(point.truncate());
        let apart_m = |other: &DVec3| (*other - point).truncate().length();
        // The cells are walked column by column. That order breaks ties, so saved scenes depend on it.
        let cells = (-1..=1).flat_map(|x| (-1..=1).filter_map(move |y| self.0.get(cell + I64Vec2::new(x, y))));
        let near = cells.flatten().filter(|other| {
            apart_m(other) < MEETING_TOLERANCE_M[0] && (other.z - point.z).abs() < MEETING_TOLERANCE_M[1]
        });
        near.min_by(|a, b| apart_m(a).total_cmp(&apart_m(b))).map(|other| other.z)
    }
}

/// The distances along a line of its start, of each crossing from one region to another, and of its end.
fn border_crossings_m(line: &Polyline) -> Vec<f64> {
    let (line_m, region_at) = (line.length_m(), |along_m: f64| Region::containing(line.point_at(along_m).truncate()));
    let steps = (0..(line_m / STEP_M).ceil() as u32)
        .map(|step| [step, step + 1].map(|at| (f64::from(at) * STEP_M).min(line_m)));
    let crossings = steps.filter(|&[from_m, to_m]| region_at(from_m) != region_at(to_m)).map(|ends_m| {
        let halved = |[from_m, to_m]: [f64; 2], _| match from_m.midpoint(to_m) {
            middle_m if region_at(middle_m) == region_at(from_m) => [middle_m, to_m],
            middle_m => [from_m, middle_m],
        };
        (0..20).fold(ends_m, halved)[0]
    });
    [0.0].into_iter().chain(crossings).chain([line_m]).collect()
}

/// Adds to `roads` the pieces of a drawn road that lie in `region`, with a stand-in beyond each of their gates.
pub(super) fn lay_drawn_road(
    field: &HeightField,
    region: Region,
    road: &Road,
    surfaces: &RoadSurfaceIndex,
    roads: &mut Vec<Road>,
) {
    let line = road.centre_line();
    let cuts_m = border_crossings_m(&line);
    let pieces: Vec<Range<f64>> = cuts_m.array_windows().map(|&[from_m, to_m]| from_m..to_m).collect();
    let is_built = |index: usize| {
        pieces.get(index).is_some_and(|piece_m| pieces.len() == 1 || piece_m.end - piece_m.start >= GATE_STUB_M)
    };
    let is_own = |piece_m: &Range<f64>| {
        Region::containing(line.point_at(piece_m.start.midpoint(piece_m.end)).truncate()) == region
    };
    let planned = |points: Vec<DVec3>, spans: StructureSpans| {
        let closed = points.first() == points.last();
        Road { shape: RoadShape::Planned { points, closed, spans }, traffic_weight: BUSYNESS, ..road.clone() }
    };
    let raised = |point: DVec3| point.with_z(point.z + field.height_clear_of_water(point.truncate(), 2.0 * STEP_M));

    for (index, piece_m) in pieces.iter().enumerate().filter(|&(index, piece_m)| is_built(index) && is_own(piece_m)) {
        let piece = line.slice(piece_m.start, piece_m.end).resampled(STEP_M);
        let mut points: Vec<DVec3> = piece.points().iter().copied().map(raised).collect();
        let on_ground =
            |at: usize| surfaces.height_near(points[at]).filter(|_| piece.points()[at].z < MIN_BRIDGE_HEIGHT_M);
        let mut pins: Vec<(f64, f64, f64)> =
            (0..points.len()).filter_map(|at| Some((piece.distances_m()[at], 0.0, on_ground(at)?))).collect();

        for (end_m, sense, neighbour) in [(piece_m.start, 1.0, index.wrapping_sub(1)), (piece_m.end, -1.0, index + 1)] {
            if is_built(neighbour) {
                let (gate, inward) = (raised(line.point_at(end_m)), (line.direction_at(end_m) * sense).extend(0.0));
                let gate_m = if sense > 0.0 { 0.0 } else { piece.length_m() };
                for (point, from_gate_m) in
                    points.iter_mut().zip(piece.distances_m().iter().map(|at_m| (at_m - gate_m).abs()))
                {
                    let share = (from_gate_m / GATE_STRAIGHT_M).smoothstep(1.0, 2.0);
                    *point = (gate + inward * from_gate_m).with_z(point.z).lerp(*point, share);
                }
                pins.push((gate_m, GATE_STRAIGHT_M, gate.z));
                let ends = if sense > 0.0 {
                    [gate - inward * STAND_IN_LENGTH_M, gate]
                } else {
                    [gate, gate - inward * STAND_IN_LENGTH_M]
                };
                roads.push(Road { is_stub: true, roundabout: false, ..planned(ends.into(), StructureSpans::new()) });
            }
        }
        for (pin_m, level_m, z) in pins {
            for (point, along_m) in points.iter_mut().zip(piece.distances_m()) {
                let reach_m = MAX_GRADE * ((along_m - pin_m).abs() - level_m).max(0.0);
                point.z = point.z.clamp(z - reach_m, z + reach_m);
            }
        }
        let spans = drawn_road_spans(field, &Polyline::new(points.clone()));
        roads.push(planned(points, spans));
    }
}

fn drawn_road_spans(field: &HeightField, line: &Polyline) -> StructureSpans {
    let structure = |point: &DVec3| {
        let [land_m, dry_m] =
            [field.height(point.truncate(), 2.0 * STEP_M), field.height_clear_of_water(point.truncate(), 2.0 * STEP_M)];
        match point.z - land_m {
            above_m if above_m < -MIN_TUNNEL_DEPTH_M => RoadStructure::Tunnel,
            above_m if above_m > MIN_BRIDGE_HEIGHT_M || dry_m > land_m + 1.5 => RoadStructure::Bridge,
            _ => RoadStructure::Ground,
        }
    };
    let along: Vec<(RoadStructure, f64)> =
        line.points().iter().map(structure).zip(line.distances_m().iter().copied()).collect();
    let runs = along.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0 != RoadStructure::Ground && run.len() > 2);
    runs.map(|run| (run[0].1 - STEP_M / 2.0..run[run.len() - 1].1 + STEP_M / 2.0, run[0].0)).collect()
}
