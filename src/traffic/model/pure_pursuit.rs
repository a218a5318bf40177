//! Pure pursuit: a vehicle steers along the circular arc that takes its rear axle through a point ahead on its path.
//!
//! ```text
//!                    __---o  pursuit point: one look-ahead further along the path
//!     steering    _-'   / |
//!     arc       ,'  L /   | y           curvature = 2 y / L^2
//!              /    /     |
//!   rear axle o-----------+---> heading
//! ```
//!
//! On every tick, for every vehicle, the [kernel](crate::traffic::motion) calls these three functions in order:
//!
//! 1. [`LookAhead::distance_m`] says how far along the path to look. The path is a polyline, and that distance is
//!    spent across its segments until it ends on one of them.
//! 2. [`pursuit_point`] gives the point on that segment, moved sideways during a lane change.
//! 3. [`steering_curvature_per_m`] gives the arc, along which the [bicycle model](super::bicycle) then rolls the vehicle.
//!
//! The debug view and reversing vehicles call the same functions, one vehicle at a time.

use super::real::{Real, RealVec2};

/// Below this curvature, a radius of 1,000 km, the wheel is set straight. On a road along an axis the steering error
/// would otherwise decay into subnormal numbers, on which some processors are many times slower.
const STRAIGHT_PER_M: f32 = 1e-6;
/// The squared distance to the pursuit point is kept above this, so that the curvature stays finite.
const MIN_DISTANCE_M2: f32 = 1e-6;

/// How far ahead drivers look. A long look-ahead cuts corners, and a short one weaves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LookAhead {
    pub time_s: f32,
    pub min_distance_m: f32,
}

impl LookAhead {
    /// The distance along the path from the rear axle to the pursuit point.
    #[inline(always)]
    pub(crate) fn distance_m<R: Real>(self, speed_m_s: R) -> R {
        (speed_m_s * self.time_s).at_least(self.min_distance_m)
    }
}

/// The point to steer for: `left_m` to the left of the point `on_path`, where the path has the unit `direction`.
#[inline(always)]
pub(crate) fn pursuit_point<R: Real>(on_path: RealVec2<R>, direction: RealVec2<R>, left_m: R) -> RealVec2<R> {
    on_path + direction.perp() * left_m
}

/// The curvature of the arc that leaves the rear axle along the unit `heading` and passes through the pursuit point,
/// which lies at `to_point` from the axle. It is positive to the left, and limited by the steering lock.
#[inline(always)]
pub(crate) fn steering_curvature_per_m<R: Real>(heading: RealVec2<R>, to_point: RealVec2<R>, lock_per_m: R) -> R {
    let left_m = heading.cross(to_point);
    let curvature_per_m = left_m * 2.0 / to_point.dot(to_point).at_least(MIN_DISTANCE_M2);
    let limited_per_m = curvature_per_m.min(lock_per_m).max(-lock_per_m);
    let is_straight = limited_per_m.abs().is_below(limited_per_m.constant(STRAIGHT_PER_M));
    R::select(is_straight, limited_per_m.constant(0.0), limited_per_m)
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn any_point_on_a_circle_gives_that_circles_curvature() {
        for (radius_m, angle_rad) in [(5.0, 0.3), (20.0, 1.5), (-12.0, 0.8_f32)] {
            let to_point = Vec2::new(f32::abs(radius_m) * angle_rad.sin(), radius_m * (1.0 - angle_rad.cos()));
            let curvature_per_m = steering_curvature_per_m(Vec2::X.into(), to_point.into(), 1.0);
            assert!((curvature_per_m - 1.0 / radius_m).abs() < 1e-5, "{curvature_per_m} on a radius of {radius_m}");
        }
    }

    #[test]
    fn the_steering_lock_limits_the_curvature() {
        assert_eq!(steering_curvature_per_m(Vec2::X.into(), Vec2::new(0.5, -1.0).into(), 0.25), -0.25);
    }
}
