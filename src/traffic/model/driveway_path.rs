//! The path between a lane and a driveway that is square to it: an arc, and then a straight run. A car backs out along
//! the same path.

use glam::{DVec2, Vec2};

#[derive(Clone, Copy, Debug)]
pub(crate) struct DrivewayPath {
    /// The curvature of the arc, which is positive to the left.
    pub curvature_per_m: f32,
    pub arc_m: f32,
    pub length_m: f32,
}

impl DrivewayPath {
    /// The path of a rear axle between two poses. `None` if it would have a smaller radius than `min_radius_m`.
    pub(crate) fn between(
        (from, heading): (DVec2, Vec2),
        (to, inward): (DVec2, Vec2),
        min_radius_m: f32,
    ) -> Option<Self> {
        let (offset, turn_rad) = ((to - from).as_vec2(), heading.angle_to(inward));
        // The lines of the two headings cross this far from the first pose, and this far short of the second.
        let [first_m, second_m] = [offset.perp_dot(inward), heading.perp_dot(offset)].map(|it| it / turn_rad.sin());
        let radius_m = first_m / (turn_rad.abs() / 2.0).tan();
        let arc_m = radius_m * turn_rad.abs();
        (radius_m >= min_radius_m && second_m >= first_m).then(|| Self {
            curvature_per_m: radius_m.recip().copysign(turn_rad),
            arc_m,
            length_m: arc_m + second_m - first_m,
        })
    }

    /// The two arcs, each as a signed length and a curvature, that lead from one distance along the path to another.
    pub(crate) fn arcs_between(self, from_m: f32, to_m: f32) -> [(f32, f32); 2] {
        let on_arc_m = to_m.min(self.arc_m) - from_m.min(self.arc_m);
        let [arc, straight] = [(on_arc_m, self.curvature_per_m), (to_m - from_m - on_arc_m, 0.0)];
        if to_m > from_m { [arc, straight] } else { [straight, arc] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::traffic::model::bicycle;

    #[test]
    fn the_path_ends_in_the_driveway_on_either_side_and_a_car_that_has_overshot_gets_none() {
        for (side, skew_rad) in [(1.0, 0.0), (-1.0, 0.12), (-1.0, -0.12)] {
            let (to, inward) =
                (DVec2::new(4.3, 7.0 * f64::from(side)), Vec2::from_angle(skew_rad).rotate(Vec2::Y * side));
            let path = DrivewayPath::between((DVec2::ZERO, Vec2::X), (to, inward), 3.0).unwrap();
            let (mut axle, mut heading) = (Vec2::ZERO, Vec2::X);
            for step in 0..100 {
                for (distance_m, curvature) in
                    path.arcs_between(path.length_m * step as f32 / 100.0, path.length_m * (step + 1) as f32 / 100.0)
                {
                    let (moved, turned) = bicycle::roll(heading.into(), curvature, distance_m);
                    (axle, heading) = (axle + Vec2::from(moved), turned.into());
                }
            }
            assert!(axle.distance(to.as_vec2()) < 0.01 && heading.distance(inward) < 0.002, "{axle} {heading}");
            assert!(DrivewayPath::between((DVec2::X * 2.5, Vec2::X), (to, inward), 3.0).is_none());
        }
    }
}
