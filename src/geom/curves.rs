//! Smooth curves, sampled into points: Hermite arcs and centripetal Catmull-Rom splines.

use glam::{DVec2, DVec3};

/// A cubic Hermite curve, given by its end points and its derivatives at those points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hermite {
    pub from: DVec3,
    pub from_tangent: DVec3,
    pub to: DVec3,
    pub to_tangent: DVec3,
}

impl Hermite {
    /// Makes a curve that is level at both ends, with tangents `scale` times as long as the chord.
    pub(crate) fn between(from: DVec3, from_direction: DVec2, to: DVec3, to_direction: DVec2, scale: f64) -> Self {
        let reach_m = from.truncate().distance(to.truncate()) * scale;
        let tangent = |direction: DVec2| (direction * reach_m).extend(0.0);
        Self { from, from_tangent: tangent(from_direction), to, to_tangent: tangent(to_direction) }
    }

    /// The tangent scale with which [`Self::between`] best follows a circular arc that turns by `turn_rad`.
    pub(crate) fn circular_scale(turn_rad: f64) -> f64 {
        (turn_rad / 4.0).cos().powi(-2)
    }

    pub(crate) fn point(&self, t: f64) -> DVec3 {
        let rest = 1.0 - t;
        self.from.lerp(self.to, t * t * (3.0 - 2.0 * t)) + (self.from_tangent * rest - self.to_tangent * t) * t * rest
    }

    /// Samples the curve at points about `spacing_m` apart, including both ends.
    pub(crate) fn points(self, spacing_m: f64) -> impl Iterator<Item = DVec3> {
        let middle = self.point(0.5);
        let steps = (((self.from.distance(middle) + middle.distance(self.to)) / spacing_m).ceil() as usize).max(1);
        (0..=steps).map(move |step| self.point(step as f64 / steps as f64))
    }
}

/// Samples the centripetal Catmull-Rom spline through `points`, of which no two neighbours may coincide. Unlike a
/// uniform Catmull-Rom spline, the centripetal spline has no loops or cusps between its points.
pub(crate) fn catmull_rom(points: &[DVec3], closed: bool, spacing_m: f64) -> Vec<DVec3> {
    let count = points.len() as isize;
    if count < 3 {
        return points.to_vec();
    }
    let control = |index: isize| match index {
        _ if closed => points[index.rem_euclid(count) as usize],
        -1 => 2.0 * points[0] - points[1],
        _ if index == count => 2.0 * points[points.len() - 1] - points[points.len() - 2],
        _ => points[index as usize],
    };
    let mut samples = Vec::new();
    for span in 0..count - isize::from(!closed) {
        let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| control(span + offset));
        let [ab, bc, cd] = [(a, b), (b, c), (c, d)].map(|(from, to)| from.distance(to).sqrt());
        let from_tangent = ((b - a) / ab - (c - a) / (ab + bc) + (c - b) / bc) * bc;
        let to_tangent = ((c - b) / bc - (d - b) / (bc + cd) + (d - c) / cd) * bc;
        samples.pop();
        samples.extend(Hermite { from: b, from_tangent, to: c, to_tangent }.points(spacing_m));
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Polyline;

    #[test]
    fn spline_passes_through_its_points_without_kinks() {
        let points = [[0.0, 0.0], [100.0, 10.0], [130.0, 60.0], [20.0, 200.0]].map(|at| DVec2::from(at).extend(0.0));
        for closed in [false, true] {
            let line = Polyline::new(catmull_rom(&points, closed, 1.0));
            assert!(points.iter().all(|point| line.nearest(point.truncate()).1 < 1e-9));
            assert!(line.peak_curvature() < 0.3);
            assert_eq!(line.first().distance(line.last()) < 1e-9, closed);
        }
    }

    #[test]
    fn circular_scale_follows_a_quarter_circle() {
        let scale = Hermite::circular_scale(std::f64::consts::FRAC_PI_2);
        let arc = Hermite::between(DVec3::X * 10.0, DVec2::Y, DVec3::Y * 10.0, -DVec2::X, scale);
        assert!(arc.points(0.5).all(|point| (point.length() - 10.0).abs() < 0.005));
    }
}
