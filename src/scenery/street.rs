//! A road as those who build and plant beside it see it: two kerbs to walk along.

use glam::DVec2;

use crate::geom::Polyline;

/// Directions are taken across this much of the street each way, so that offsets do not jump at its points.
const SMOOTHING_M: f64 = 4.0;

/// From one junction to the next.
#[derive(Clone, Copy)]
pub(crate) struct Street<'a> {
    pub centre: &'a Polyline,
    pub half_width_m: f64,
}

impl Street<'_> {
    pub(super) fn length_m(&self) -> f64 {
        self.centre.length_m()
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
        let beyond_m = along_m - along_m.clamp(0.0, self.length_m());
        self.centre.point_at(along_m).truncate() + self.centre.direction_at(along_m) * beyond_m
    }
}
