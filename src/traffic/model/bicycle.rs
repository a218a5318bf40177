//! The kinematic bicycle model: the rear axle rolls, without slip, along the arc that the front wheel sets.

use super::real::{Real, RealVec2};

/// Rolls the rear axle `distance_m` along an arc, backward if that is negative. Returns how far the axle moves, and
/// the new unit heading.
#[inline(always)]
pub(crate) fn roll<R: Real>(heading: RealVec2<R>, curvature_per_m: R, distance_m: R) -> (RealVec2<R>, RealVec2<R>) {
    // Turning twice by the arctangent of half the angle needs no trigonometry, and errs by the cube of a small angle.
    let half_turn = curvature_per_m * distance_m * 0.5;
    let chord = heading + heading.perp() * half_turn;
    let displacement = chord * (distance_m - distance_m * half_turn * half_turn * 0.5);
    let turned = (chord + chord.perp() * half_turn) * (-(half_turn * half_turn) + 1.0);
    // One step of Newton's method holds the heading's length at one.
    (displacement, turned * (turned.dot(turned) * -0.5 + 1.5))
}

/// The angle of the front wheel that gives the rear axle's path this curvature. Both are positive to the left.
pub(crate) fn wheel_angle_rad(curvature_per_m: f32, wheelbase_m: f32) -> f32 {
    (curvature_per_m * wheelbase_m).atan()
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn a_fixed_wheel_drives_a_quarter_of_a_circle() {
        let (radius_m, steps) = (10.0, 100);
        let (mut axle, mut heading) = (Vec2::ZERO, Vec2::X);
        for _ in 0..steps {
            let (moved, turned) =
                roll(heading.into(), 1.0 / radius_m, radius_m * std::f32::consts::FRAC_PI_2 / steps as f32);
            (axle, heading) = (axle + Vec2::from(moved), turned.into());
        }
        assert!(axle.distance(Vec2::splat(radius_m)) < 1e-3 && heading.distance(Vec2::Y) < 1e-4, "{axle} {heading}");
    }
}
