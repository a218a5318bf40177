//! A hipped roof over any plan, courtyards and all: the eaves close in at one speed, rising as they go.
//!
//! This is a straight skeleton, cut short where two slopes first meet in a ridge. What is still open then is left flat,
//! as it is on most real roofs of that size.

use glam::{DVec2, DVec3};

use super::plan::Rings;
use crate::geom::edges;

/// Bounds the work, which grows with the square of the corners, and the triangles.
const MAX_CORNERS: usize = 90;
const MAX_STEPS: usize = 6;
const CLOSED_M: f64 = 1e-3;

pub(super) struct Hips {
    /// Anticlockwise from above, from the lower left. Heights are runs from the walls, for a pitch to scale.
    pub slopes: Vec<[DVec3; 4]>,
    /// Round the flat part, which may have no area.
    pub top: Rings,
    pub run_m: f64,
}

/// With `overhang_m` of slope outside the walls, and at most `reach_m` inside.
pub(super) fn raise(rings: &Rings, overhang_m: f64, reach_m: f64) -> Hips {
    let mut hips = Hips { slopes: Vec::new(), top: rings.clone(), run_m: 0.0 };
    for step in 0..if rings.iter().map(Vec::len).sum::<usize>() <= MAX_CORNERS { MAX_STEPS } else { 0 } {
        let Some(speeds) = hips.top.iter().map(|ring| speeds(ring)).collect::<Option<Rings>>() else { break };
        let (closing_m, meeting_m) = next_events_m(&hips.top, &speeds);
        let advance_m = closing_m.min(meeting_m).min(reach_m - hips.run_m);
        let behind_m = if step == 0 { -overhang_m } else { 0.0 };
        for (ring, speeds) in hips.top.iter_mut().zip(&speeds) {
            let at = |corner: usize, run_m: f64| (ring[corner] + speeds[corner] * run_m).extend(hips.run_m + run_m);
            let slope = |left: usize| {
                let right = (left + 1) % ring.len();
                [at(left, behind_m), at(right, behind_m), at(right, advance_m), at(left, advance_m)]
            };
            hips.slopes.extend((0..ring.len()).map(slope));
            ring.iter_mut().zip(speeds).for_each(|(corner, speed)| *corner += *speed * advance_m);
            ring.dedup_by(|next, last| next.distance(*last) < CLOSED_M);
            if ring.len() > 1 && ring[0].distance(ring[ring.len() - 1]) < CLOSED_M {
                ring.pop();
            }
        }
        hips.run_m += advance_m;
        if advance_m < closing_m || meeting_m < closing_m + CLOSED_M {
            break;
        }
    }
    hips
}

/// How each corner moves as the walls close in by a metre. `None` if a ring has folded flat.
fn speeds(ring: &[DVec2]) -> Option<Vec<DVec2>> {
    let inward: Vec<DVec2> = edges(ring).map(|[from, to]| (to - from).normalize_or_zero().perp()).collect();
    let speed = |corner: usize| {
        let (before, after) = (inward[(corner + ring.len() - 1) % ring.len()], inward[corner]);
        (ring.len() > 2 && before.dot(after) > -0.95).then(|| (before + after) / (1.0 + before.dot(after)))
    };
    (0..ring.len()).map(speed).collect()
}

/// The runs after which a wall first shrinks to nothing, and a corner first meets a wall across from it.
fn next_events_m(rings: &Rings, speeds: &Rings) -> (f64, f64) {
    let (mut closing_m, mut meeting_m) = (f64::INFINITY, f64::INFINITY);
    let moving_walls = || rings.iter().zip(speeds).flat_map(|(ring, speeds)| edges(ring).zip(edges(speeds)));
    for ([from, to], [from_speed, to_speed]) in moving_walls() {
        let along = (to - from).normalize_or_zero();
        let shrinking = (from_speed - to_speed).dot(along);
        if shrinking > 0.0 {
            closing_m = closing_m.min(from.distance(to) / shrinking);
        }
        for ([corner, _], [speed, _]) in moving_walls() {
            let (gap_m, nearing) = (along.perp().dot(corner - from), 1.0 - along.perp().dot(speed));
            if gap_m > CLOSED_M && nearing > 1e-6 {
                let run_m = gap_m / nearing;
                let past = |end: DVec2, end_speed: DVec2| along.dot(corner - end + (speed - end_speed) * run_m);
                if past(from, from_speed) > CLOSED_M && past(to, to_speed) < -CLOSED_M {
                    meeting_m = meeting_m.min(run_m);
                }
            }
        }
    }
    (closing_m, meeting_m)
}
