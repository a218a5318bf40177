//! The shape of a hipped roof over any plan, courtyards included. All walls move inward at one speed, and rise as they
//! move.
//!
//! This is a straight skeleton that stops where two slopes first meet in a ridge. Whatever is still uncovered then is
//! left flat, as it is on most real roofs of that size. A "run" is a horizontal distance inward from the walls.

use glam::{DVec2, DVec3};

use crate::geom::{Segment, ring_edges};
use crate::scenery::buildings::building::FloorPlan;

/// A plan with more corners is left flat, because the work grows with the square of the number of corners.
const MAX_CORNERS: usize = 90;
/// The most times that the walls advance, each time up to the next event. The limit bounds the triangles.
const MAX_STEPS: usize = 6;
/// Distances below this tolerance count as zero.
const TOLERANCE_M: f64 = 1e-3;

pub(super) struct RoofSkeleton {
    /// The corners of each slope, anticlockwise from above and starting at the lower left. The z coordinate is the
    /// corner's run, which a pitch turns into a height.
    pub slopes: Vec<[DVec3; 4]>,
    /// The outline of the part that the slopes leave uncovered, which may have no area.
    pub flat_top: FloorPlan,
    /// The run of the top of the slopes.
    pub run_m: f64,
}

/// Computes slopes that start `overhang_m` outside the walls and end at most `max_run_m` inside them.
pub(super) fn straight_skeleton(plan: &FloorPlan, overhang_m: f64, max_run_m: f64) -> RoofSkeleton {
    let mut roof = RoofSkeleton { slopes: Vec::new(), flat_top: plan.clone(), run_m: 0.0 };
    for step in 0..if plan.iter().map(Vec::len).sum::<usize>() <= MAX_CORNERS { MAX_STEPS } else { 0 } {
        let velocities = roof.flat_top.iter().map(|ring| corner_velocities(ring)).collect::<Option<Vec<_>>>();
        let Some(velocities) = velocities else { break };
        let (edge_event_m, split_event_m) = next_events_m(&roof.flat_top, &velocities);
        let advance_m = edge_event_m.min(split_event_m).min(max_run_m - roof.run_m);
        let start_m = if step == 0 { -overhang_m } else { 0.0 };
        for (ring, velocities) in roof.flat_top.iter_mut().zip(&velocities) {
            let at = |corner: usize, run_m: f64| (ring[corner] + velocities[corner] * run_m).extend(roof.run_m + run_m);
            let slope = |left: usize| {
                let right = (left + 1) % ring.len();
                [at(left, start_m), at(right, start_m), at(right, advance_m), at(left, advance_m)]
            };
            roof.slopes.extend((0..ring.len()).map(slope));
            ring.iter_mut().zip(velocities).for_each(|(corner, velocity)| *corner += *velocity * advance_m);
            ring.dedup_by(|next, last| next.distance(*last) < TOLERANCE_M);
            if ring.len() > 1 && ring[0].distance(ring[ring.len() - 1]) < TOLERANCE_M {
                ring.pop();
            }
        }
        roof.run_m += advance_m;
        if advance_m < edge_event_m || split_event_m < edge_event_m + TOLERANCE_M {
            break;
        }
    }
    roof
}

/// How far each corner of a ring moves when the walls move inward by a metre. Returns `None` if the ring has folded
/// flat at any corner.
pub(super) fn corner_velocities(ring: &[DVec2]) -> Option<Vec<DVec2>> {
    let inward: Vec<DVec2> = ring_edges(ring).map(|wall| wall.direction().perp()).collect();
    let velocity = |corner: usize| {
        let (before, after) = (inward[(corner + ring.len() - 1) % ring.len()], inward[corner]);
        (ring.len() > 2 && before.dot(after) > -0.95).then(|| (before + after) / (1.0 + before.dot(after)))
    };
    (0..ring.len()).map(velocity).collect()
}

/// The runs until the next edge event, at which a wall shrinks to nothing, and until the next split event, at which a
/// corner meets an opposite wall.
fn next_events_m(plan: &FloorPlan, velocities: &[Vec<DVec2>]) -> (f64, f64) {
    let (mut edge_event_m, mut split_event_m) = (f64::INFINITY, f64::INFINITY);
    let moving_walls =
        || plan.iter().zip(velocities).flat_map(|(ring, velocities)| ring_edges(ring).zip(ring_edges(velocities)));
    for (wall, velocity) in moving_walls() {
        let along = wall.direction();
        let shrink_rate = (velocity.from - velocity.to).dot(along);
        if shrink_rate > 0.0 {
            edge_event_m = edge_event_m.min(wall.length_m() / shrink_rate);
        }
        for (Segment { from: corner, .. }, Segment { from: corner_velocity, .. }) in moving_walls() {
            let (gap_m, closing_rate) = (along.perp().dot(corner - wall.from), 1.0 - along.perp().dot(corner_velocity));
            if gap_m > TOLERANCE_M && closing_rate > 1e-6 {
                let run_m = gap_m / closing_rate;
                let past_m = |end: DVec2, end_velocity: DVec2| {
                    along.dot(corner - end + (corner_velocity - end_velocity) * run_m)
                };
                if past_m(wall.from, velocity.from) > TOLERANCE_M && past_m(wall.to, velocity.to) < -TOLERANCE_M {
                    split_event_m = split_event_m.min(run_m);
                }
            }
        }
    }
    (edge_event_m, split_event_m)
}

#[cfg(test)]
mod tests {
    use glam::{Vec3Swizzles, dvec2};

    use super::*;
    use crate::geom::{Aabb, signed_area_m2};

    #[test]
    fn a_hipped_roof_covers_any_plan_exactly_once() {
        let mut random = fastrand::Rng::with_seed(9);
        let courtyard: Vec<_> = Aabb::new(dvec2(-2.0, -2.0), dvec2(2.0, 3.0)).corners().into_iter().rev().collect();
        for case in 0..300 {
            let corners = random.u32(4..14);
            let corner = |index| DVec2::from_angle(f64::from(index) * std::f64::consts::TAU / f64::from(corners));
            let mut plan: FloorPlan =
                vec![(0..corners).map(|index| corner(index) * (8.0 + 12.0 * random.f64())).collect()];
            plan.extend((case % 2 == 0).then(|| courtyard.clone()));
            let roof = straight_skeleton(&plan, 0.0, 7.0);
            let slopes: Vec<f64> =
                roof.slopes.iter().map(|slope| signed_area_m2(&slope.map(|corner| corner.xy()))).collect();
            let total = |plan: &FloorPlan| plan.iter().map(|ring| signed_area_m2(ring)).sum::<f64>();
            assert!(slopes.iter().all(|&area_m2| area_m2 > -1e-6) && total(&roof.flat_top) > -1e-3, "case {case}");
            assert!((slopes.iter().sum::<f64>() + total(&roof.flat_top) - total(&plan)).abs() < 0.05, "case {case}");
        }
        let oblong = Aabb::new(DVec2::ZERO, dvec2(20.0, 8.0)).corners();
        assert!((straight_skeleton(&vec![oblong.into()], 0.4, 7.0).run_m - 4.0).abs() < 1e-9);
    }
}
