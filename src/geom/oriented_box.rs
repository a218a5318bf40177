//! Rectangles at any angle, and their overlaps by the separating axis theorem.

use glam::{DVec2, Vec2};

use super::Aabb;

/// A rectangle on the map. One of no width is a line segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OrientedBox {
    pub centre: DVec2,
    /// The unit vector along the box's length.
    pub axis: Vec2,
    /// Half the length and half the width.
    pub half_size_m: Vec2,
}

/// The shortest move that takes one box out of another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Penetration {
    /// The unit direction of the move.
    pub normal: Vec2,
    pub depth_m: f32,
    /// The middle of the stretch along which the boxes touch.
    pub point: DVec2,
}

impl OrientedBox {
    pub(crate) fn expanded(self, margin_m: f32) -> Self {
        Self { half_size_m: self.half_size_m + margin_m, ..self }
    }

    pub(crate) fn bounds(&self) -> Aabb {
        let reach_m = DVec2::new(self.reach_m(Vec2::X).into(), self.reach_m(Vec2::Y).into());
        Aabb { min: self.centre - reach_m, max: self.centre + reach_m }
    }

    pub(crate) fn moved(self, offset: Vec2) -> Self {
        Self { centre: self.centre + offset.as_dvec2(), ..self }
    }

    /// The distance that the box reaches from its centre along a unit direction.
    pub(crate) fn reach_m(&self, direction: Vec2) -> f32 {
        Vec2::new(direction.dot(self.axis), direction.perp_dot(self.axis)).abs().dot(self.half_size_m)
    }

    /// The unit direction from the box's outline out toward a point, and the distance, which is negative inside.
    pub(crate) fn away_from(&self, point: DVec2) -> (Vec2, f32) {
        let offset = (point - self.centre).as_vec2();
        let local = Vec2::new(offset.dot(self.axis), self.axis.perp_dot(offset));
        let beyond = local.abs() - self.half_size_m;
        let (outward, distance_m) = match beyond.max_element() > 0.0 {
            true => beyond.max(Vec2::ZERO).normalize_and_length(),
            false => (if beyond.x > beyond.y { Vec2::X } else { Vec2::Y }, beyond.max_element()),
        };
        (self.axis.rotate(outward * local.signum()), distance_m)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.overlaps_by_axis(other).all(|(_, depth_m)| depth_m > 0.0)
    }

    /// The move that takes this box out of another, if they overlap.
    pub(crate) fn penetration(&self, other: &Self) -> Option<Penetration> {
        let (normal, depth_m) = self.overlaps_by_axis(other).min_by(|a, b| a.1.total_cmp(&b.1))?;
        (depth_m > 0.0).then(|| {
            let tangent = normal.perp();
            let [own, theirs] = [self.leading_span_m(-normal, tangent), other.leading_span_m(normal, tangent)];
            let shift_m = (other.centre - self.centre).as_vec2().dot(tangent);
            let along_m = own[0].max(theirs[0] + shift_m).midpoint(own[1].min(theirs[1] + shift_m));
            let point = self.centre + (tangent * along_m - normal * self.reach_m(normal)).as_dvec2();
            Penetration { normal, depth_m, point }
        })
    }

    /// The overlap along each side's normal, which is turned to point from `other` toward this box.
    fn overlaps_by_axis(&self, other: &Self) -> impl Iterator<Item = (Vec2, f32)> {
        let between = (self.centre - other.centre).as_vec2();
        [other.axis.perp(), other.axis, self.axis.perp(), self.axis].into_iter().map(move |axis| {
            let apart_m = between.dot(axis);
            (axis * apart_m.signum(), self.reach_m(axis) + other.reach_m(axis) - apart_m.abs())
        })
    }

    /// The range along `tangent`, from the centre, of the corner or the side that lies furthest in a direction.
    fn leading_span_m(&self, direction: Vec2, tangent: Vec2) -> [f32; 2] {
        const FLUSH_M: f32 = 0.08;
        let signs = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        let corners = signs.into_iter().map(|sign| self.axis.rotate(sign * self.half_size_m));
        let leading = corners.filter(|corner| corner.dot(direction) >= self.reach_m(direction) - FLUSH_M);
        leading
            .map(|corner| corner.dot(tangent))
            .fold([f32::MAX, f32::MIN], |[low, high], at| [low.min(at), high.max(at)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_overlap_where_sampled_points_say_so_and_the_penetration_parts_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || OrientedBox {
            centre: DVec2::new(random.f64(), random.f64()) * 6.0 + 1e6,
            axis: Vec2::from_angle(random.f32() * 7.0),
            half_size_m: Vec2::new(0.3 + 2.0 * random.f32(), 0.3 + random.f32()),
        };
        let mut overlapping = 0;
        for _ in 0..300 {
            let (a, b) = (draw(), draw());
            let shares = (0..41 * 41).map(|at| Vec2::new((at % 41) as f32, (at / 41) as f32) / 20.0 - 1.0);
            let points = shares.map(|share| a.moved(a.axis.rotate(share * a.half_size_m)).centre);
            let nearest_m = points.map(|point| b.away_from(point).1).fold(f32::MAX, f32::min);
            assert!(if a.overlaps(&b) { nearest_m < 0.08 } else { nearest_m > -1e-4 }, "{a:?} {b:?}");
            if let Some(Penetration { normal, depth_m, point }) = a.penetration(&b) {
                assert!(
                    !a.moved(normal * (depth_m + 1e-3)).overlaps(&b) && a.moved(normal * depth_m * 0.9).overlaps(&b)
                );
                assert!(depth_m > 0.1 || a.away_from(point).1.abs() < 0.2 && b.away_from(point).1.abs() < 0.2);
                overlapping += 1;
            }
        }
        assert!((50..250).contains(&overlapping));
    }
}
