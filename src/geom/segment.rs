//! A straight line segment on the map, with nearest-point and intersection tests.

use glam::DVec2;

use super::Aabb;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Segment {
    pub from: DVec2,
    pub to: DVec2,
}

impl Segment {
    pub(crate) const fn new(from: DVec2, to: DVec2) -> Self {
        Self { from, to }
    }

    /// The vector from the segment's start to its end.
    #[inline]
    pub(crate) fn vector(self) -> DVec2 {
        self.to - self.from
    }

    /// The unit vector along the segment, or zero if the segment has no length.
    pub(crate) fn direction(self) -> DVec2 {
        self.vector().normalize_or_zero()
    }

    /// The unit vector to the segment's right, which points out of an anticlockwise ring.
    pub(crate) fn outward(self) -> DVec2 {
        -self.direction().perp()
    }

    pub(crate) fn length_m(self) -> f64 {
        self.from.distance(self.to)
    }

    pub(crate) fn midpoint(self) -> DVec2 {
        self.from.midpoint(self.to)
    }

    pub(crate) fn aabb(self) -> Aabb {
        Aabb::new(self.from.min(self.to), self.from.max(self.to))
    }

    /// Finds the segment's point nearest to `target`. Returns its fraction of the way along, and the point itself.
    #[inline]
    pub(crate) fn nearest(self, target: DVec2) -> (f64, DVec2) {
        let vector = self.vector();
        let fraction = ((target - self.from).dot(vector) / vector.length_squared().max(1e-18)).clamp(0.0, 1.0);
        (fraction, self.from + vector * fraction)
    }

    #[inline]
    pub(crate) fn distance_m(self, target: DVec2) -> f64 {
        self.nearest(target).1.distance(target)
    }

    /// Where two segments cross or touch, as a fraction of the way along each. Parallel segments never intersect.
    pub(crate) fn intersection(self, other: Self) -> Option<(f64, f64)> {
        let (along_self, along_other, between) = (self.vector(), other.vector(), other.from - self.from);
        let area = along_self.perp_dot(along_other);
        if area.abs() < 1e-6 {
            return None;
        }
        let fractions = (between.perp_dot(along_other) / area, between.perp_dot(along_self) / area);
        let within = -1e-9..=1.0 + 1e-9;
        (within.contains(&fractions.0) && within.contains(&fractions.1)).then_some(fractions)
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    const EASTWARD: Segment = Segment::new(DVec2::ZERO, dvec2(8.0, 0.0));

    #[test]
    fn the_nearest_point_stays_between_the_ends() {
        assert_eq!(EASTWARD.nearest(dvec2(2.0, 5.0)), (0.25, dvec2(2.0, 0.0)));
        assert_eq!(EASTWARD.distance_m(dvec2(11.0, 4.0)), 5.0);
    }

    #[test]
    fn segments_intersect_where_they_cross_or_touch_unless_they_are_parallel() {
        let northward = |from_y| Segment::new(dvec2(2.0, from_y), dvec2(2.0, from_y + 2.0));
        let found = [-1.0, 0.0, 1.0].map(|from_y| EASTWARD.intersection(northward(from_y)));
        assert_eq!(found, [Some((0.25, 0.5)), Some((0.25, 0.0)), None]);
        assert_eq!(EASTWARD.intersection(EASTWARD), None);
    }
}
