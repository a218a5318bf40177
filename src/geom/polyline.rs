//! A line through points, measured on the map: z is carried along but adds no length.

use glam::{DVec2, DVec3};

use super::bounds;

/// Points nearer than this are one.
const SAME_POINT_M: f64 = 1e-4;

/// Always has two points or more, so that it can be sampled; they coincide only if its length is zero.
#[derive(Clone, Debug)]
pub(crate) struct Polyline {
    points: Vec<DVec3>,
    distances_m: Vec<f64>,
}

impl Polyline {
    pub(crate) fn new(mut points: Vec<DVec3>) -> Self {
        points.dedup_by(|next, kept| next.truncate().distance_squared(kept.truncate()) < SAME_POINT_M * SAME_POINT_M);
        points.resize(points.len().max(2), points.first().copied().unwrap_or_default());
        let mut distances_m = Vec::with_capacity(points.len());
        let mut total_m = 0.0;
        distances_m.push(total_m);
        for pair in points.windows(2) {
            total_m += pair[0].truncate().distance(pair[1].truncate());
            distances_m.push(total_m);
        }
        Self { points, distances_m }
    }

    pub(crate) fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// How far along each point lies.
    pub(crate) fn distances_m(&self) -> &[f64] {
        &self.distances_m
    }

    pub(crate) fn length_m(&self) -> f64 {
        self.distances_m[self.distances_m.len() - 1]
    }

    pub(crate) fn first(&self) -> DVec3 {
        self.points[0]
    }

    pub(crate) fn last(&self) -> DVec3 {
        self.points[self.points.len() - 1]
    }

    fn segment_at(&self, along_m: f64) -> usize {
        // Most lines are about evenly sampled, so a guess is seldom more than one out.
        let guess = ((along_m / self.length_m() * (self.points.len() - 1) as f64) as usize).min(self.points.len());
        let passed = match self.distances_m.get(guess.wrapping_sub(1)..guess + 3) {
            Some(&[a, b, c, d]) if a <= along_m && along_m < d => {
                guess + usize::from(b <= along_m) + usize::from(c <= along_m)
            }
            _ => self.distances_m.partition_point(|&at| at <= along_m),
        };
        passed.clamp(1, self.points.len() - 1) - 1
    }

    #[inline(always)]
    fn point_on(&self, segment: usize, along_m: f64) -> DVec3 {
        let (from, to) = (self.distances_m[segment], self.distances_m[segment + 1]);
        let share = if to > from { ((along_m - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 };
        self.points[segment].lerp(self.points[segment + 1], share)
    }

    /// Clamped to the ends.
    pub(crate) fn point_at(&self, along_m: f64) -> DVec3 {
        self.point_on(self.segment_at(along_m), along_m)
    }

    pub(crate) fn direction_at(&self, along_m: f64) -> DVec2 {
        self.segment_direction(self.segment_at(along_m))
    }

    fn segment_direction(&self, segment: usize) -> DVec2 {
        let length_m = self.distances_m[segment + 1] - self.distances_m[segment];
        if length_m > 0.0 {
            (self.points[segment + 1] - self.points[segment]).truncate() * (1.0 / length_m)
        } else {
            DVec2::X
        }
    }

    /// The direction at a point: halfway between those of the segments that meet there.
    pub(crate) fn tangent(&self, index: usize) -> DVec2 {
        let before = self.segment_direction(index.saturating_sub(1));
        (before + self.segment_direction(index.min(self.points.len() - 2))).normalize_or(before)
    }

    /// Turning for each metre at a point, positive to the left; the ends take their neighbour's.
    pub(crate) fn curvature(&self, index: usize) -> f64 {
        if self.points.len() < 3 {
            return 0.0;
        }
        let index = index.clamp(1, self.points.len() - 2);
        let (before, after) = (self.segment_direction(index - 1), self.segment_direction(index));
        let chord = before.distance(after).copysign(before.perp_dot(after));
        2.0 * chord / (self.distances_m[index + 1] - self.distances_m[index - 1])
    }

    pub(crate) fn peak_curvature(&self) -> f64 {
        let mut before = self.segment_direction(0);
        let squared = (1..self.points.len() - 1).map(|index| {
            let after = self.segment_direction(index);
            std::mem::replace(&mut before, after).distance_squared(after)
                / (self.distances_m[index + 1] - self.distances_m[index - 1]).powi(2)
        });
        2.0 * squared.fold(0.0, f64::max).sqrt()
    }

    pub(crate) fn slice(&self, from_m: f64, to_m: f64) -> Self {
        // A sliver of a segment at either end would have an ill-defined direction.
        const SLIVER_M: f64 = 0.01;
        let (first, last) = (self.segment_at(from_m + SLIVER_M) + 1, self.segment_at(to_m - SLIVER_M));
        let mut points = vec![self.point_at(from_m)];
        points.extend(self.points.get(first..=last).unwrap_or_default());
        points.push(self.point_at(to_m));
        Self::new(points)
    }

    pub(crate) fn reversed(&self) -> Self {
        Self::new(self.points.iter().rev().copied().collect())
    }

    /// Evenly spaced points from end to end, at most `spacing_m` apart.
    pub(crate) fn even_points(&self, spacing_m: f64) -> impl ExactSizeIterator<Item = DVec3> {
        let segments = ((self.length_m() / spacing_m - 1e-9).ceil() as usize).max(1);
        let (mut segment, step_m) = (0, self.length_m() / segments as f64);
        (0..segments as u32 + 1).map(
            #[inline(always)]
            move |index| {
                let along_m = step_m * f64::from(index);
                while segment + 2 < self.points.len() && self.distances_m[segment + 1] < along_m {
                    segment += 1;
                }
                self.point_on(segment, along_m)
            },
        )
    }

    pub(crate) fn resampled(&self, spacing_m: f64) -> Self {
        Self::new(self.even_points(spacing_m).collect())
    }

    /// How far along those points lie that keep it within a distance of its course in plan, by Douglas and Peucker.
    pub(crate) fn outline_m(&self, within_m: f64) -> Vec<f64> {
        let (mut kept, mut pending) = (vec![0], vec![self.points.len() - 1]);
        while let Some(&last) = pending.last() {
            let first = kept[kept.len() - 1];
            let [from, to] = [first, last].map(|index| self.points[index].truncate());
            let astray_m = |index: usize| {
                let point = self.points[index].truncate();
                nearest_on_segment(from, to, point).1.distance(point)
            };
            match (first + 1..last).max_by(|&a, &b| astray_m(a).total_cmp(&astray_m(b))) {
                Some(farthest) if astray_m(farthest) >= within_m => pending.push(farthest),
                _ => kept.extend(pending.pop()),
            }
        }
        kept.into_iter().map(|index| self.distances_m[index]).collect()
    }

    /// The least and the greatest corner of the box round it, in plan.
    pub(crate) fn bounds(&self) -> [DVec2; 2] {
        bounds(self.points.iter().map(|point| point.truncate()))
    }

    /// How far along the nearest point to `target` lies, and how far from it.
    pub(crate) fn nearest(&self, target: DVec2) -> (f64, f64) {
        let (mut along_m, mut least) = (0.0, f64::INFINITY);
        for (pair, at) in self.points.windows(2).zip(self.distances_m.windows(2)) {
            let (share, foot) = nearest_on_segment(pair[0].truncate(), pair[1].truncate(), target);
            if foot.distance_squared(target) < least {
                (along_m, least) = (at[0] + share * (at[1] - at[0]), foot.distance_squared(target));
            }
        }
        (along_m, least.sqrt())
    }
}

/// The share of the way from `from` to `to` that is nearest to `target`, and that point.
pub(crate) fn nearest_on_segment(from: DVec2, to: DVec2, target: DVec2) -> (f64, DVec2) {
    let span = to - from;
    let share = ((target - from).dot(span) / span.length_squared().max(1e-18)).clamp(0.0, 1.0);
    (share, from + span * share)
}

/// Where two segments cross or touch, as a share of each. Parallel segments never do.
pub(crate) fn segments_cross(a: [DVec2; 2], b: [DVec2; 2]) -> Option<(f64, f64)> {
    let (along_a, along_b, between) = (a[1] - a[0], b[1] - b[0], b[0] - a[0]);
    let area = along_a.perp_dot(along_b);
    if area.abs() < 1e-6 {
        return None;
    }
    let shares = (between.perp_dot(along_b) / area, between.perp_dot(along_a) / area);
    let within = -1e-9..=1.0 + 1e-9;
    (within.contains(&shares.0) && within.contains(&shares.1)).then_some(shares)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curvature_of_a_circle_is_one_over_its_radius() {
        let circle = (0..60).map(|step| (DVec2::from_angle(f64::from(step) * 0.05) * 20.0).extend(0.0));
        let line = Polyline::new(circle.collect());
        assert!((line.curvature(30) - 0.05).abs() < 1e-4);
        assert!((line.reversed().curvature(30) + 0.05).abs() < 1e-4);
    }

    #[test]
    fn a_slice_keeps_the_corners_between_its_ends() {
        let line = Polyline::new(vec![DVec3::ZERO, DVec3::new(10.0, 0.0, 1.0), DVec3::new(10.0, 10.0, 3.0)]);
        let expected = [DVec3::new(5.0, 0.0, 0.5), DVec3::new(10.0, 0.0, 1.0), DVec3::new(10.0, 5.0, 2.0)];
        assert_eq!(line.slice(5.0, 15.0).points(), expected);
        assert_eq!(line.nearest(DVec2::new(13.0, 4.0)), (14.0, 3.0));
    }
}
