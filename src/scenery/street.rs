//! A road as those who build and plant beside it see it: two kerbs to walk along.

use glam::DVec2;

use crate::geom::Corridor;

/// Directions are taken across this much of the street each way, so that offsets do not jump at its points.
const SMOOTHING_M: f64 = 4.0;

pub(super) struct Street {
    /// Each point, and its distance from the first.
    points: Vec<(DVec2, f64)>,
    pub half_width_m: f64,
}

impl Street {
    pub(super) fn new(corridor: &Corridor) -> Self {
        let mut points: Vec<(DVec2, f64)> = Vec::with_capacity(corridor.points.len());
        for point in corridor.points.iter().map(|point| point.truncate()) {
            points.push((point, points.last().map_or(0.0, |(last, along_m)| along_m + last.distance(point))));
        }
        Self { points, half_width_m: corridor.half_width_m }
    }

    pub(super) fn length_m(&self) -> f64 {
        self.points.last().map_or(0.0, |&(_, along_m)| along_m)
    }

    /// Whether it has more than a lane each way.
    pub(super) fn is_main(&self) -> bool {
        self.half_width_m > 5.0
    }

    /// The point `back_m` from the left kerb (`side` is 1) or the right (-1).
    pub(super) fn beside(&self, along_m: f64, side: f64, back_m: f64) -> DVec2 {
        let heading = (self.at(along_m + SMOOTHING_M) - self.at(along_m - SMOOTHING_M)).normalize_or(DVec2::X);
        self.at(along_m) + heading.perp() * side * (self.half_width_m + back_m)
    }

    /// Beyond its ends, the street runs straight on.
    fn at(&self, along_m: f64) -> DVec2 {
        let next = self.points.partition_point(|&(_, at_m)| at_m <= along_m).clamp(1, self.points.len() - 1);
        let [(from, from_m), (to, _)] = [self.points[next - 1], self.points[next]];
        from + (to - from).normalize_or_zero() * (along_m - from_m)
    }
}
