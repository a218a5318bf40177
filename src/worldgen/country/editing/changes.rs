//! Applies the user's edits to a region's planned roads.
//!
//! The ends of a planned road at the region's gates never change, because the next region's roads must meet them.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::drawn_roads::{GATE_STRAIGHT_M, GATE_STUB_M, RoadSurfaceIndex, lay_drawn_road};
use crate::geom::Polyline;
use crate::roads::{Edits, Road, RoadShape};
use crate::terrain::HeightField;
use crate::worldgen::country::region::Region;

/// The part of a planned road between two distances along it.
fn slice_road(road: &Road, line: &Polyline, part_m: Range<f64>) -> Road {
    let spans = if let RoadShape::Planned { spans, .. } = &road.shape { &spans[..] } else { &[] };
    let clipped = spans.iter().map(|(span_m, structure)| {
        (span_m.start.max(part_m.start) - part_m.start..span_m.end.min(part_m.end) - part_m.start, *structure)
    });
    let spans = clipped.filter(|(span_m, _)| !span_m.is_empty()).collect();
    let points = line.slice(part_m.start, part_m.end).points().to_vec();
    Road { shape: RoadShape::Planned { points, closed: false, spans }, ..road.clone() }
}

/// Splits a planned road into its fixed stubs at the region's gates, and the editable rest if there is any.
pub(crate) fn split_off_gate_stubs(road: &Road) -> (Vec<Road>, Option<Road>) {
    let line = road.centre_line();
    let stub_m = |end: DVec3| {
        if Region::containing(end.truncate()).distance_inside_m(end.truncate()) < 0.5 { GATE_STUB_M } else { 0.0 }
    };
    let (from_m, to_m) = (stub_m(line.first()), line.length_m() - stub_m(line.last()));
    if from_m == 0.0 && to_m == line.length_m() {
        return (Vec::new(), Some(road.clone()));
    } else if to_m - from_m < GATE_STRAIGHT_M {
        return (vec![road.clone()], None);
    }
    let stubs = [0.0..from_m, to_m..line.length_m()].into_iter().filter(|part_m| !part_m.is_empty());
    (stubs.map(|part_m| slice_road(road, &line, part_m)).collect(), Some(slice_road(road, &line, from_m..to_m)))
}

/// Returns a region's roads after the edits, and the positions of the changes that found no road.
pub(crate) fn apply_edits(
    field: &HeightField,
    region: Region,
    planned: &[Road],
    edits: &Edits,
) -> (Vec<Road>, Vec<DVec2>) {
    let ((changes, unmatched), mut roads) = (edits.match_changes(planned), Vec::new());
    for (road, change) in planned.iter().zip(changes) {
        let Some(change) = change else {
            roads.push(road.clone());
            continue;
        };
        let (stubs, rest) = split_off_gate_stubs(road);
        roads.extend(stubs.into_iter().chain(rest.and_then(|rest| change.applied_to(rest))));
    }
    let (mut surfaces, mut indexed) = (RoadSurfaceIndex::new(), 0);
    for drawn in &edits.roads {
        roads[indexed..].iter().for_each(|road| surfaces.add(road));
        indexed = roads.len();
        lay_drawn_road(field, region, &drawn.road, &surfaces, &mut roads);
    }
    (roads, unmatched)
}
