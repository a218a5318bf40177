//! A line through 3D points whose length is measured on the map: height is carried along but adds no length.

use glam::{DVec2, DVec3};

use super::{Aabb, Segment};

/// Consecutive points that are closer together than this distance are merged.
const SAME_POINT_M: f64 = 1e-4;

/// A polyline always has two points or more, so that it can be sampled. Its points coincide only if its length is zero.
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

    /// The distance along the line of each of its points.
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

    /// The index of the point that starts the segment at a distance along the line.
    pub(crate) fn segment_at(&self, along_m: f64) -> usize {
        // Most lines are about evenly sampled, so a proportional guess is seldom wrong by more than one segment.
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
        let fraction = if to > from { ((along_m - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 };
        self.points[segment].lerp(self.points[segment + 1], fraction)
    }

    /// The point at a distance along the line. A distance beyond either end gives that end.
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

    /// The direction at one of the line's points, halfway between the directions of the segments that meet there.
    pub(crate) fn tangent(&self, index: usize) -> DVec2 {
        let before = self.segment_direction(index.saturating_sub(1));
        (before + self.segment_direction(index.min(self.points.len() - 2))).normalize_or(before)
    }

    /// The curvature at one of the line's points, in radians per metre and positive to the left. Each end point has its
    /// neighbour's curvature.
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
        // A very short segment at either end of the slice would have an ill-defined direction.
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

    /// Samples the line at evenly spaced points from end to end, at most `spacing_m` apart.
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

    /// Simplifies the line by the Douglas-Peucker algorithm, to within `tolerance_m` on the map. Returns the distances
    /// along the line of the points that are kept.
    pub(crate) fn simplified_distances_m(&self, tolerance_m: f64) -> Vec<f64> {
        let (mut kept, mut pending) = (vec![0], vec![self.points.len() - 1]);
        while let Some(&last) = pending.last() {
            let first = kept[kept.len() - 1];
            let chord = Segment::new(self.points[first].truncate(), self.points[last].truncate());
            let deviation_m = |index: usize| chord.distance_m(self.points[index].truncate());
            match (first + 1..last).max_by(|&a, &b| deviation_m(a).total_cmp(&deviation_m(b))) {
                Some(farthest) if deviation_m(farthest) >= tolerance_m => pending.push(farthest),
                _ => kept.extend(pending.pop()),
            }
        }
        kept.into_iter().map(|index| self.distances_m[index]).collect()
    }

    /// The line's bounding box on the map.
    pub(crate) fn aabb(&self) -> Aabb {
        Aabb::from_points(self.points.iter().map(|point| point.truncate()))
    }

    /// Finds the line's point nearest to `target`. Returns its distance along the line, and its distance from `target`.
    pub(crate) fn nearest(&self, target: DVec2) -> (f64, f64) {
        let (mut along_m, mut least) = (0.0, f64::INFINITY);
        for (pair, at) in self.points.windows(2).zip(self.distances_m.windows(2)) {
            let (fraction, foot) = Segment::new(pair[0].truncate(), pair[1].truncate()).nearest(target);
            if foot.distance_squared(target) < least {
                (along_m, least) = (at[0] + fraction * (at[1] - at[0]), foot.distance_squared(target));
            }
        }
        (along_m, least.sqrt())
    }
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
