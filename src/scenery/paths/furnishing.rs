//! The places beside a footpath for its lamps and its seats. They lie beyond the edge that people keep within.

use glam::{DVec2, DVec3};

use crate::geom::{Footpath, Polyline};

const SPACING_M: f64 = 8.0;
/// Other paths join a path at its ends.
const CLEAR_OF_ENDS_M: f64 = 5.0;
/// One place in this many has a lamp. The number is odd, so that the lamps stand on both sides.
const PLACES_PER_LAMP: usize = 3;

/// A point on the edge of a path.
#[derive(Clone, Copy)]
pub(in crate::scenery) struct PathsidePlace {
    pub edge: DVec3,
    /// The direction across the path.
    pub inward: DVec2,
    pub has_lamp: bool,
}

impl PathsidePlace {
    pub(in crate::scenery) fn behind(&self, distance_m: f64) -> DVec3 {
        self.edge - self.inward.extend(0.0) * distance_m
    }
}

/// Evenly spaced places, on each side in turn. One that is not free moves a little along the path, or is left out.
pub(in crate::scenery) fn pathside_places(
    path: &Footpath,
    is_free: impl Fn(&PathsidePlace) -> bool,
) -> Vec<PathsidePlace> {
    const SHIFTS_M: [f64; 7] = [0.0, 0.8, -0.8, 1.6, -1.6, 2.4, -2.4];
    let line = Polyline::new(path.points.clone());
    let count = ((line.length_m() - 2.0 * CLEAR_OF_ENDS_M) / SPACING_M + 1.0).max(0.0) as usize;
    let place = |rank: usize, shift_m: f64| {
        let along_m = line.length_m() / 2.0 + SPACING_M * (rank as f64 - (count - 1) as f64 / 2.0) + shift_m;
        let inward = line.direction_at(along_m).perp() * if rank.is_multiple_of(2) { 1.0 } else { -1.0 };
        let edge = line.point_at(along_m) - inward.extend(0.0) * path.width_m / 2.0;
        PathsidePlace { edge, inward, has_lamp: rank % PLACES_PER_LAMP == 1 }
    };
    (0..count).filter_map(|rank| SHIFTS_M.into_iter().map(|shift_m| place(rank, shift_m)).find(&is_free)).collect()
}
