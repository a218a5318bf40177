//! The route that the driver is guided along, as chevrons on the road ahead.

use glam::DVec3;

use super::mark_builder::{MarkBuilder, MarkColour, Occlusion};
use crate::geom::Polyline;

const SPACING_M: f64 = 5.0;
/// The chevrons fade in over this range of distances ahead of the car's centre, and out over this one.
const FADE_IN_M: [f64; 2] = [3.0, 8.0];
const FADE_OUT_M: [f64; 2] = [120.0, 240.0];
const HALF_WIDTH_M: f64 = 0.6;
const SWEEP_M: f64 = 0.8;
const THICKNESS_M: f64 = 0.8;
const FLAG_HEIGHT_M: f64 = 5.0;

#[derive(Clone, Copy)]
pub(crate) struct RouteMarks<'a> {
    pub line: &'a Polyline,
    /// The distance along the line that the car has reached.
    pub driven_m: f64,
}

pub(super) fn draw(marks: &mut MarkBuilder, RouteMarks { line, driven_m }: RouteMarks) {
    let usual = std::mem::replace(&mut marks.occlusion, Occlusion::HIDDEN);
    // The chevrons are counted from the route's end, so that they keep their places when it is searched again.
    let to_go_m = line.length_m() - driven_m;
    let ahead = (0..).map(|rank| to_go_m % SPACING_M + f64::from(rank) * SPACING_M);
    for ahead_m in ahead.take_while(|&ahead_m| ahead_m < FADE_OUT_M[1].min(to_go_m)) {
        let share = |[from_m, to_m]: [f64; 2]| ((ahead_m - from_m) / (to_m - from_m)).clamp(0.0, 1.0) as f32;
        let colour = MarkColour::BLUE.with_opacity(0.8 * share(FADE_IN_M) * (1.0 - share(FADE_OUT_M)));
        let [tail, tip] = [-1.0, 0.0].map(|offset_m| line.point_at(driven_m + ahead_m + offset_m));
        let forward = (tip - tail).normalize_or_zero();
        for side in [-HALF_WIDTH_M, HALF_WIDTH_M] {
            let (wing, back) = (tip + DVec3::Z.cross(forward) * side - forward * SWEEP_M, forward * THICKNESS_M);
            marks.quad([tip, wing, wing - back, tip - back], colour);
        }
    }
    marks.occlusion = usual;
    if to_go_m < FADE_OUT_M[1] {
        let top = line.last() + DVec3::Z * FLAG_HEIGHT_M;
        marks.line(line.last(), top, 3.0, MarkColour::BLUE);
        marks.dot(top, 16.0, MarkColour::BLUE);
    }
}
