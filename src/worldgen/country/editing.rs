//! A region's roads as a person has edited them.
//!
//! The ends of a planned road at its gates never change, since the next region counts on them.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::drawn::{STRAIGHT_M, STUB_M, Surfaces};
use super::{Country, Region};
use crate::geom::Polyline;
use crate::roads::{Edits, Road, Shape};

/// Part of a planned road, by distance along it.
fn stretch(road: &Road, line: &Polyline, part_m: Range<f64>) -> Road {
    let spans = if let Shape::Planned { spans, .. } = &road.shape { &spans[..] } else { &[] };
    let clipped = spans.iter().map(|(span_m, structure)| {
        (span_m.start.max(part_m.start) - part_m.start..span_m.end.min(part_m.end) - part_m.start, *structure)
    });
    let spans = clipped.filter(|(span_m, _)| !span_m.is_empty()).collect();
    let points = line.slice(part_m.start, part_m.end).points().to_vec();
    Road { shape: Shape::Planned { points, closed: false, spans }, ..road.clone() }
}

/// A planned road's stubs at its gates, and the rest, if there is any.
fn split(road: &Road) -> (Vec<Road>, Option<Road>) {
    let line = road.centre_line();
    let stub_m =
        |end: DVec3| if Region::containing(end.truncate()).inset_m(end.truncate()) < 0.5 { STUB_M } else { 0.0 };
    let (from_m, to_m) = (stub_m(line.first()), line.length_m() - stub_m(line.last()));
    if from_m == 0.0 && to_m == line.length_m() {
        return (Vec::new(), Some(road.clone()));
    } else if to_m - from_m < STRAIGHT_M {
        return (vec![road.clone()], None);
    }
    let stubs = [0.0..from_m, to_m..line.length_m()].into_iter().filter(|part_m| !part_m.is_empty());
    (stubs.map(|part_m| stretch(road, &line, part_m)).collect(), Some(stretch(road, &line, from_m..to_m)))
}

impl Country {
    /// The part of a planned road that an edit can change.
    pub(crate) fn editable_part(road: &Road) -> Option<Road> {
        split(road).1
    }

    /// Also returns the places of the changes that find no road.
    pub(crate) fn edited_roads(&self, region: Region, planned: &[Road], edits: &Edits) -> (Vec<Road>, Vec<DVec2>) {
        let ((changes, strays), mut roads) = (edits.changes_to(planned), Vec::new());
        for (road, change) in planned.iter().zip(changes) {
            let Some(change) = change else {
                roads.push(road.clone());
                continue;
            };
            let (stubs, rest) = split(road);
            roads.extend(stubs.into_iter().chain(rest.and_then(|rest| change.applied_to(rest))));
        }
        let (mut surfaces, mut filed) = (Surfaces::default(), 0);
        for drawn in &edits.roads {
            roads[filed..].iter().for_each(|road| surfaces.add(road));
            filed = roads.len();
            self.lay_drawn(region, &drawn.road, &surfaces, &mut roads);
        }
        (roads, strays)
    }
}
