//! Turns the course that a search found into a finished centre line: smoothed in plan, given its heights, and then
//! given its bridges and tunnels.

use glam::{DVec2, DVec3};

use super::design_standard::{DesignStandard, PINNED_POINTS};
use super::profile::{StructureSpans, find_spans, fit_profile};
use crate::geom::{Polyline, catmull_rom};
use crate::terrain::SampledTerrain;

pub(crate) struct Alignment {
    pub centre_line: Polyline,
    pub spans: StructureSpans,
}

impl Alignment {
    pub(crate) fn from_course(course: Vec<DVec3>, design: &DesignStandard, terrain: &SampledTerrain) -> Self {
        let mut points: Vec<DVec3> = Polyline::new(course).even_points(design.step_m / PINNED_POINTS as f64).collect();
        smooth_plan(&mut points, design, terrain);
        fit_profile(&mut points, design, terrain);
        let least_radius_m = Polyline::new(points.clone()).peak_curvature().recip();
        // The spline is sampled more finely than the road network will sample it.
        let line = Polyline::new(catmull_rom(&points, false, if least_radius_m > 200.0 { 2.0 } else { 1.0 }));
        Self { spans: find_spans(&line, design.carriageway_offsets_m, terrain), centre_line: line }
    }

    /// Whether the road has no bridge or tunnel between two distances along it.
    pub(crate) fn is_on_ground(&self, from_m: f64, to_m: f64) -> bool {
        self.spans.iter().all(|(span_m, _)| span_m.end < from_m || span_m.start > to_m)
    }

    /// The point at `along_m` on the centre line, moved `left_m` to the left.
    pub(crate) fn offset_point(&self, along_m: f64, left_m: f64) -> DVec3 {
        self.centre_line.point_at(along_m) + (self.heading(along_m).perp() * left_m).extend(0.0)
    }

    /// The road's direction at a distance along it, which turns smoothly, unlike the centre line's own segments.
    pub(crate) fn heading(&self, along_m: f64) -> DVec2 {
        (self.centre_line.point_at(along_m + 4.0) - self.centre_line.point_at(along_m - 4.0))
            .truncate()
            .normalize_or(DVec2::X)
    }
}

/// Smooths out small wiggles where the land leaves room, and makes the curvature change gradually into every bend.
fn smooth_plan(points: &mut [DVec3], design: &DesignStandard, terrain: &SampledTerrain) {
    const SMOOTHING_PASSES: usize = 60;
    const TRANSITION_PASSES: usize = 14;
    let (line, count) = (Polyline::new(points.to_vec()), points.len());
    let freedom = |at: usize| {
        let from_end = (at.min(count - 1 - at) as f64 - PINNED_POINTS as f64 + 1.0).max(0.0) / 10.0;
        let near = at.saturating_sub(4)..count.min(at + 5);
        let tightness = near.clone().map(|at| line.curvature(at).abs() * design.bends[2].0).fold(0.0, f64::max);
        let is_by_water = near.into_iter().any(|at| terrain.is_wet(points[at].truncate(), 16.0));
        let slope = terrain.gradient(points[at].truncate(), 24.0).length();
        let room = (1.0 - slope / 0.35).clamp(0.03, 1.0) * if is_by_water { 0.2 } else { 1.0 };
        from_end.min(1.0).powi(2) * room * (1.6 - 2.0 * tightness).clamp(0.0, 1.0)
    };
    let freedoms: Vec<f64> = (0..count).map(freedom).collect();
    let mut plan: Vec<DVec2> = points.iter().map(|point| point.truncate()).collect();
    let bends = |plan: &[DVec2]| -> Vec<DVec2> {
        let inner = plan.array_windows().map(|[before, at, after]| (before - at) + (after - at));
        [DVec2::ZERO].into_iter().chain(inner).chain([DVec2::ZERO]).collect()
    };
    for _ in 0..SMOOTHING_PASSES {
        let bent = bends(&plan);
        plan.iter_mut().zip(bent).zip(&freedoms).for_each(|((at, bend), freedom)| *at += bend * 0.4 * freedom);
    }
    for _ in 0..TRANSITION_PASSES {
        let changes = bends(&bends(&plan));
        (PINNED_POINTS..count.saturating_sub(PINNED_POINTS)).for_each(|at| plan[at] -= changes[at] * 0.08);
    }
    points.iter_mut().zip(plan).for_each(|(point, at)| *point = at.extend(point.z));
}
