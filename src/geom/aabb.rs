//! The axis-aligned bounding box: on the map by default, and in space as `Aabb<DVec3>` or `Aabb<Vec3>`.

use glam::{DVec2, DVec3, Vec3};

/// An axis-aligned bounding box, which includes its border. The box is empty if `min` exceeds `max` on any axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb<V = DVec2> {
    pub min: V,
    pub max: V,
}

/// A vector type that can be the corner of an [`Aabb`]. Every operation works on each axis separately.
pub(crate) trait AabbCorner: Copy {
    const LOWEST: Self;
    const HIGHEST: Self;
    fn lower(self, other: Self) -> Self;
    fn higher(self, other: Self) -> Self;
    fn is_at_most(self, other: Self) -> bool;
}

macro_rules! impl_aabb_corner {
    ($($vector:ty),*) => {$(
        impl AabbCorner for $vector {
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;
            #[inline]
            fn lower(self, other: Self) -> Self {
                self.min(other)
            }
            #[inline]
            fn higher(self, other: Self) -> Self {
                self.max(other)
            }
            #[inline]
            fn is_at_most(self, other: Self) -> bool {
                self.cmple(other).all()
            }
        }
    )*};
}
impl_aabb_corner!(DVec2, DVec3, Vec3);

impl<V: AabbCorner> Aabb<V> {
    /// The box that contains nothing. Its union with another box is that other box.
    pub(crate) const EMPTY: Self = Self { min: V::HIGHEST, max: V::LOWEST };

    pub(crate) const fn new(min: V, max: V) -> Self {
        Self { min, max }
    }

    /// The smallest box that contains all the points: [`Self::EMPTY`] if there are no points.
    pub(crate) fn from_points(points: impl IntoIterator<Item = V>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// The smallest box that contains this box and `point`.
    pub(crate) fn including(self, point: V) -> Self {
        self.union(Self::new(point, point))
    }

    /// The smallest box that contains both boxes.
    pub(crate) fn union(self, other: Self) -> Self {
        Self::new(self.min.lower(other.min), self.max.higher(other.max))
    }

    pub(crate) fn contains(self, point: V) -> bool {
        self.min.is_at_most(point) && point.is_at_most(self.max)
    }

    /// Whether the boxes share a point. Boxes that only touch do intersect.
    pub(crate) fn intersects(self, other: Self) -> bool {
        self.min.is_at_most(other.max) && other.min.is_at_most(self.max)
    }

    /// The point of the box that is nearest to `point`, which is `point` itself if the box contains it.
    pub(crate) fn nearest_point(self, point: V) -> V {
        point.higher(self.min).lower(self.max)
    }

    /// Converts both corners, for example to move the box. `convert` must keep their order on each axis.
    pub(crate) fn map<W>(self, mut convert: impl FnMut(V) -> W) -> Aabb<W> {
        Aabb { min: convert(self.min), max: convert(self.max) }
    }
}

impl Aabb {
    /// The square that reaches `half_side_m` from `centre` in each direction.
    pub(crate) fn around(centre: DVec2, half_side_m: f64) -> Self {
        Self::new(centre - half_side_m, centre + half_side_m)
    }

    pub(crate) fn square(south_west: DVec2, side_m: f64) -> Self {
        Self::new(south_west, south_west + side_m)
    }

    /// The box with each of its sides moved outward by `margin_m`.
    pub(crate) fn expanded(self, margin_m: f64) -> Self {
        Self::new(self.min - margin_m, self.max + margin_m)
    }

    pub(crate) fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub(crate) fn size(self) -> DVec2 {
        self.max - self.min
    }

    /// Whether the boxes share some area. Boxes that only touch do not overlap.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && self.max.cmpgt(other.min).all()
    }

    /// The four corners, anticlockwise from the south-west.
    pub(crate) fn corners(self) -> [DVec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y)]
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    #[test]
    fn boxes_that_only_touch_intersect_but_do_not_overlap() {
        let [west, east] = [0.0, 2.0].map(|x| Aabb::square(dvec2(x, 0.0), 2.0));
        assert!(west.intersects(east) && !west.overlaps(east));
        assert!(west.expanded(0.1).overlaps(east) && !west.expanded(-0.1).intersects(east));
        assert_eq!(west.union(east), Aabb::from_points(west.corners().into_iter().chain(east.corners())));
    }

    #[test]
    fn the_box_round_no_points_contains_and_intersects_nothing() {
        let (empty, square) = (Aabb::<DVec2>::from_points([]), Aabb::around(DVec2::ZERO, 1e9));
        assert!(!empty.contains(DVec2::ZERO) && !empty.intersects(square));
        assert_eq!(empty.union(square), square);
    }
}
