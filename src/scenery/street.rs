//! A road as the code that places buildings and trees sees it: a centre line with a kerb on each side.

use glam::{DVec2, DVec3};

use super::settlement::TownArea;
use crate::geom::Polyline;

/// The street's direction is measured over this distance each way, so that offsets do not jump at its points.
const HEADING_WINDOW_M: f64 = 4.0;

/// A stretch of road from one junction to the next.
pub(crate) struct TownStreet<'a> {
    pub centre: &'a Polyline,
    /// The distance from the centre line to the kerb, or to the back of the parking bays.
    pub half_width_m: f64,
    /// Whether the street has more than one lane in each direction.
    pub is_main: bool,
    /// The places on top of the kerbs that have room for a tree, each with the direction away from the road.
    pub tree_places: Vec<(DVec3, DVec2)>,
}

impl TownStreet<'_> {
    pub(super) fn length_m(&self) -> f64 {
        self.centre.length_m()
    }

    pub(super) fn lies_in(&self, town: &TownArea) -> bool {
        [self.centre.first(), self.centre.last()].iter().all(|end| end.truncate().distance(town.centre) < town.radius_m)
    }

    /// The point that lies `back_m` behind a kerb. `side` is 1 for the left kerb and -1 for the right kerb.
    pub(super) fn point_behind_kerb(&self, along_m: f64, side: f64, back_m: f64) -> DVec2 {
        let heading = (self.extended_point_at(along_m + HEADING_WINDOW_M)
            - self.extended_point_at(along_m - HEADING_WINDOW_M))
        .normalize_or(DVec2::X);
        self.extended_point_at(along_m) + heading.perp() * side * (self.half_width_m + back_m)
    }

    /// The point at a distance along the centre line. Beyond its ends, the line is extended straight on.
    fn extended_point_at(&self, along_m: f64) -> DVec2 {
        let beyond_m = along_m - along_m.clamp(0.0, self.length_m());
        self.centre.point_at(along_m).truncate() + self.centre.direction_at(along_m) * beyond_m
    }
}
