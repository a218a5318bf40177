//! The places beside a footpath for its lamps and its seats. They lie beyond the edge that people keep within.

use glam::{DVec2, DVec3};

use crate::geom::{Aabb, Footpath, Polyline};
use crate::terrain::Ground;

const SPACING_M: f64 = 8.0;
const CLEAR_OF_ROAD_M: f64 = 4.5;
/// Other paths join a path at its ends.
const CLEAR_OF_ENDS_M: f64 = 5.0;
/// One place in this many has a lamp. The number is odd, so that the lamps stand on both sides.
const PLACES_PER_LAMP: usize = 3;

/// A point on the edge of a path.
#[derive(Clone, Copy)]
pub(in crate::scenery) struct PathsidePlace {
    edge: DVec2,
    /// The direction across the path.
    pub inward: DVec2,
    pub has_lamp: bool,
}

impl PathsidePlace {
    /// Half the ground that a lamp or a piece of furniture takes, across the path and along it.
    pub(super) fn half_size_m(&self) -> DVec2 {
        if self.has_lamp { DVec2::splat(0.12) } else { DVec2::new(0.65, 1.45) }
    }

    pub(in crate::scenery) fn middle(&self) -> DVec2 {
        self.edge - self.inward * (self.half_size_m().x + 0.05)
    }

    pub(in crate::scenery) fn footprint(&self) -> [DVec2; 4] {
        let taken = Aabb { min: -self.half_size_m(), max: self.half_size_m() };
        taken.corners().map(|corner| self.middle() + self.inward.rotate(corner))
    }

    /// The middle, at a height between that of a lawn and that of paving.
    pub(in crate::scenery) fn foot(&self, ground: &Ground) -> DVec3 {
        self.middle().extend(ground.height(self.middle(), 0.0) + 0.08)
    }
}

/// Evenly spaced places, on each side in turn. One that is by a road or not free moves a little along the path, or is left out.
pub(in crate::scenery) fn pathside_places(
    path: &Footpath,
    ground: &Ground,
    is_free: impl Fn(&PathsidePlace) -> bool,
) -> Vec<PathsidePlace> {
    const SHIFTS_M: [f64; 7] = [0.0, 0.8, -0.8, 1.6, -1.6, 2.4, -2.4];
    let line = Polyline::new(path.points.clone());
    let count = ((line.length_m() - 2.0 * CLEAR_OF_ENDS_M) / SPACING_M + 1.0).max(0.0) as usize;
    let place = |rank: usize, shift_m: f64| {
        let along_m = line.length_m() / 2.0 + SPACING_M * (rank as f64 - (count - 1) as f64 / 2.0) + shift_m;
        let inward = line.direction_at(along_m).perp() * if rank.is_multiple_of(2) { 1.0 } else { -1.0 };
        let edge = line.point_at(along_m).truncate() - inward * path.width_m / 2.0;
        PathsidePlace { edge, inward, has_lamp: rank % PLACES_PER_LAMP == 1 }
    };
    let has_room =
        |place: &PathsidePlace| ground.distance_to_road(place.middle(), CLEAR_OF_ROAD_M).is_none() && is_free(place);
    (0..count).filter_map(|rank| SHIFTS_M.into_iter().map(|shift_m| place(rank, shift_m)).find(has_room)).collect()
}
