//! A road's vertical profile: its heights along its length, and where those call for a bridge or a tunnel.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::design_standard::{DesignStandard, PINNED_POINTS, WATER_CLEARANCE_M};
use crate::geom::Polyline;
use crate::roads::RoadStructure;
use crate::terrain::SampledTerrain;

/// A bridge is built where an embankment would reach the first height, and runs on until the embankment would be below
/// the second.
const BRIDGE_HEIGHTS_M: [f64; 2] = [8.0, 4.0];
/// A tunnel is built where a cutting would reach the first depth, and runs on until the cutting would be shallower than
/// the second.
const TUNNEL_DEPTHS_M: [f64; 2] = [15.0, 8.5];
/// The least length of a tunnel, or of a bridge over dry land. Gaps shorter than half of this length are closed.
const MIN_STRUCTURE_LENGTH_M: f64 = 32.0;
/// A road is a bridge where water is this near the middle of a carriageway.
const BRIDGE_WATER_MARGIN_M: f64 = 7.0;
/// A road is lifted where water is this near the middle of a carriageway. A lifted road is a bridge too, since finer
/// land may have a pool there.
const LIFT_WATER_MARGIN_M: f64 = 11.0;

/// The bridges and tunnels of a road, by distance along it in metres.
pub(crate) type StructureSpans = Vec<(Range<f64>, RoadStructure)>;

/// Pulls the points' heights toward the land and toward an even line, within the grade and clear of any water.
pub(super) fn fit_profile(points: &mut [DVec3], design: &DesignStandard, terrain: &SampledTerrain) {
    /// A road farther than this above or below the land is not pulled toward the land.
    const MAX_PULL_RANGE_M: f64 = 9.0;
    const FULL_PULL_OFFSET_M: f64 = 3.0;
    let (count, line) = (points.len(), Polyline::new(points.to_vec()));
    let (along_m, step_m) = (line.distances_m(), line.length_m() / (count - 1) as f64);
    let land_m: Vec<f64> = points.iter().map(|point| terrain.height_m(point.truncate())).collect();
    let mut z: Vec<f64> = points.iter().map(|point| point.z).collect();
    let floor = |at: usize| {
        let mut near_m = [-0.5, 0.0, 0.5].into_iter().map(|by| along_m[at] + by * step_m);
        let is_wet = near_m.any(|at_m| {
            carriageway_centres(&line, at_m, design.carriageway_offsets_m)
                .any(|at| terrain.is_wet(at, LIFT_WATER_MARGIN_M))
        });
        if is_wet && z[at] > land_m[at] - TUNNEL_DEPTHS_M[0] { land_m[at] + WATER_CLEARANCE_M } else { f64::MIN }
    };
    let mut floors_m: Vec<f64> = (0..count).map(floor).collect();
    // The limit is a little steeper than the search's grade, because smoothing has shortened the road.
    let steepest = design.max_grade * 1.12;
    raise_to_max_grade(&mut floors_m, along_m, steepest / 2.0);

    let (free, pull) =
        (PINNED_POINTS..count.saturating_sub(PINNED_POINTS), 0.25 * (step_m / design.profile_smoothing_m).powi(2));
    for _ in 0..(3.0 / pull) as usize {
        for at in free.clone() {
            let off_m = land_m[at] - z[at];
            let drawn_m = if off_m.abs() < MAX_PULL_RANGE_M {
                pull * off_m.clamp(-FULL_PULL_OFFSET_M, FULL_PULL_OFFSET_M)
            } else {
                0.0
            };
            z[at] = (z[at] + 0.5 * (z[at - 1].midpoint(z[at + 1]) - z[at]) + drawn_m).max(floors_m[at]);
        }
    }
    if free.is_empty() {
        return;
    }
    for end in [free.start - 1, free.end] {
        let (end_m, reach_m) = (z[end], |at: usize| steepest * (along_m[at] - along_m[end]).abs());
        free.clone().for_each(|at| z[at] = z[at].clamp(end_m - reach_m(at), end_m + reach_m(at)));
    }
    // The profile that only fills and the profile that only cuts both keep to the grade, and so does their mean.
    let mut cut_m: Vec<f64> = z.iter().map(|z| -z).collect();
    [&mut z, &mut cut_m].into_iter().for_each(|heights_m| raise_to_max_grade(heights_m, along_m, steepest));
    free.for_each(|at| points[at].z = z[at].midpoint(-cut_m[at]));
}

/// Raises heights as little as possible so that no slope between them is steeper than `grade`.
pub(crate) fn raise_to_max_grade(heights_m: &mut [f64], along_m: &[f64], grade: f64) {
    let count = heights_m.len();
    for (at, from) in (1..count).map(|at| (at, at - 1)).chain((1..count).rev().map(|at| (at - 1, at))) {
        heights_m[at] = heights_m[at].max(heights_m[from] - grade * (along_m[at] - along_m[from]).abs());
    }
}

/// The middle of each carriageway at a distance along a centre line.
fn carriageway_centres(line: &Polyline, along_m: f64, carriageway_offsets_m: &[f64]) -> impl Iterator<Item = DVec2> {
    let (at, left) = (line.point_at(along_m).truncate(), line.direction_at(along_m).perp());
    carriageway_offsets_m.iter().map(move |left_m| at + left * *left_m)
}

/// The bridges and tunnels that a centre line needs on this land.
pub(crate) fn find_spans(line: &Polyline, carriageway_offsets_m: &[f64], terrain: &SampledTerrain) -> StructureSpans {
    let points: Vec<DVec3> = line.even_points(4.0).collect();
    let step_m = line.length_m() / (points.len() - 1) as f64;
    let heights_m: Vec<f64> = points.iter().map(|point| point.z - terrain.height_m(point.truncate())).collect();
    // A tunnel needs cover on both sides as well as above.
    let depth_m = |(at, point): (usize, &DVec3)| {
        let aside = line.direction_at(at as f64 * step_m).perp() * 7.0;
        [aside, -aside]
            .map(|by| terrain.height_m(point.truncate() + by) - point.z)
            .into_iter()
            .fold(-heights_m[at], f64::min)
    };
    let depths_m: Vec<f64> = points.iter().enumerate().map(depth_m).collect();
    let is_wet = |at: usize| {
        let margin_m =
            if heights_m[at] > WATER_CLEARANCE_M / 2.0 { LIFT_WATER_MARGIN_M } else { BRIDGE_WATER_MARGIN_M };
        depths_m[at] < TUNNEL_DEPTHS_M[1]
            && carriageway_centres(line, at as f64 * step_m, carriageway_offsets_m)
                .any(|at| terrain.is_wet(at, margin_m))
    };
    let runs = |goes_on: &dyn Fn(usize) -> bool, is_needed: &dyn Fn(Range<usize>) -> bool| {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for at in (0..points.len()).filter(|&at| goes_on(at)) {
            match runs.last_mut() {
                Some(run) if (at - run.end) as f64 * step_m < MIN_STRUCTURE_LENGTH_M / 2.0 => run.end = at + 1,
                _ => runs.push(at..at + 1),
            }
        }
        runs.retain(|run| is_needed(run.clone()));
        runs.into_iter().map(|run| (run.start as f64 - 0.5) * step_m..(run.end as f64 - 0.5) * step_m)
    };
    let is_long = |run: &Range<usize>| run.len() as f64 * step_m >= MIN_STRUCTURE_LENGTH_M;
    let bridges = runs(&|at| is_wet(at) || heights_m[at] > BRIDGE_HEIGHTS_M[1], &|run| {
        run.clone().any(|at| is_wet(at) || is_long(&run) && heights_m[at] > BRIDGE_HEIGHTS_M[0])
    });
    let tunnels = runs(&|at| depths_m[at] > TUNNEL_DEPTHS_M[1], &|run| {
        is_long(&run) && run.into_iter().any(|at| depths_m[at] > TUNNEL_DEPTHS_M[0])
    });
    let mut spans: StructureSpans = bridges
        .map(|span_m| (span_m, RoadStructure::Bridge))
        .chain(tunnels.map(|span_m| (span_m, RoadStructure::Tunnel)))
        .collect();
    spans.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
    spans.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    spans
}
