//! Dubins paths: the shortest ways between two poses for a vehicle that cannot turn tighter than some radius.
//!
//! Such a path is an arc from the start, then a straight line or an arc the other way, and then an arc to the end.

use std::f64::consts::TAU;

use glam::DVec2;

/// A position and a unit heading.
type Pose = (DVec2, DVec2);

/// An arc round `centre`, or a straight line if there is none. `turn` is 1 for a left turn and -1 for a right turn.
#[derive(Clone, Copy)]
struct Piece {
    ends: [DVec2; 2],
    centre: Option<DVec2>,
    turn: f64,
}

impl Piece {
    fn sweep_rad(self, centre: DVec2) -> f64 {
        let angle_rad = self.turn * (self.ends[0] - centre).angle_to(self.ends[1] - centre);
        // Rounding must not make an arc of no length into a whole circle.
        if angle_rad < -1e-6 { angle_rad + TAU } else { angle_rad.max(0.0) }
    }

    fn length_m(self) -> f64 {
        let [from, to] = self.ends;
        self.centre.map_or(from.distance(to), |centre| self.sweep_rad(centre) * from.distance(centre))
    }

    fn point_at(self, fraction: f64) -> DVec2 {
        let [from, to] = self.ends;
        self.centre.map_or(from.lerp(to, fraction), |centre| {
            centre + DVec2::from_angle(self.turn * self.sweep_rad(centre) * fraction).rotate(from - centre)
        })
    }
}

/// The paths that begin and end with the given turns.
fn candidates(start: Pose, end: Pose, radius_m: f64, [first_turn, last_turn]: [f64; 2]) -> Vec<[Piece; 3]> {
    let (first, last) = (start.0 + start.1.perp() * first_turn * radius_m, end.0 + end.1.perp() * last_turn * radius_m);
    let (toward, apart_m) = ((last - first).normalize_or(start.1), first.distance(last));
    let with_middle = |middle: Piece| {
        [
            Piece { ends: [start.0, middle.ends[0]], centre: Some(first), turn: first_turn },
            middle,
            Piece { ends: [middle.ends[1], end.0], centre: Some(last), turn: last_turn },
        ]
    };
    let mut paths = Vec::new();
    let tilt_sine = (first_turn - last_turn) * radius_m / apart_m.max(1e-9);
    if tilt_sine.abs() <= 1.0 {
        let left = DVec2::from_angle(tilt_sine.asin()).rotate(toward).perp() * radius_m;
        paths.push(with_middle(Piece {
            ends: [first - left * first_turn, last - left * last_turn],
            centre: None,
            turn: 0.0,
        }));
    }
    if first_turn == last_turn && apart_m < 4.0 * radius_m {
        let aside = toward.perp() * (4.0 * radius_m * radius_m - apart_m * apart_m / 4.0).sqrt();
        paths.extend([aside, -aside].map(|aside| first.midpoint(last) + aside).map(|centre| {
            with_middle(Piece {
                ends: [first.midpoint(centre), last.midpoint(centre)],
                centre: Some(centre),
                turn: -first_turn,
            })
        }));
    }
    paths
}

/// Evenly spaced points along the shortest path, from the start to the end, no more than `spacing_m` apart.
pub(crate) fn dubins_path(start: Pose, end: Pose, radius_m: f64, spacing_m: f64) -> Vec<DVec2> {
    let length_m = |path: &[Piece; 3]| path.iter().map(|piece| piece.length_m()).sum::<f64>();
    let turns = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
    let paths = turns.into_iter().flat_map(|turns| candidates(start, end, radius_m, turns));
    let shortest =
        paths.min_by(|a, b| length_m(a).total_cmp(&length_m(b))).expect("two left turns can always be joined");
    let steps = (length_m(&shortest) / spacing_m).ceil().max(1.0);
    let point_at = |step: u32| {
        let mut left_m = length_m(&shortest) * f64::from(step) / steps;
        for piece in shortest {
            if left_m < piece.length_m() {
                return piece.point_at(left_m / piece.length_m());
            }
            left_m -= piece.length_m();
        }
        end.0
    };
    (0..=steps as u32).map(point_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Polyline;

    #[test]
    fn a_path_joins_any_two_poses_without_turning_too_tightly() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let [start, end] = [(); 2]
                .map(|()| (DVec2::new(random.f64(), random.f64()) * 30.0, DVec2::from_angle(random.f64() * TAU)));
            let line = Polyline::new(dubins_path(start, end, 6.0, 0.2).iter().map(|point| point.extend(0.0)).collect());
            assert!(line.first().truncate().distance(start.0) < 1e-6 && line.last().truncate().distance(end.0) < 1e-6);
            assert!(line.direction_at(0.0).dot(start.1) > 0.999 && line.direction_at(f64::MAX).dot(end.1) > 0.999);
            assert!(line.peak_curvature() < 1.01 / 6.0);
        }
    }

    #[test]
    fn a_corner_that_fits_is_a_quarter_circle() {
        let points = dubins_path((DVec2::ZERO, DVec2::X), (DVec2::splat(6.0), DVec2::Y), 6.0, 0.5);
        assert!(
            points.iter().all(|point| (point.distance(DVec2::new(0.0, 6.0)) - 6.0).abs() < 1e-6) && points.len() == 20
        );
    }
}
