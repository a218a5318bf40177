//! The squares that the country is planned in.

use std::cmp::Ordering;
use std::fmt;

use fastrand::Rng;
use glam::{DVec2, IVec2};

use crate::geom::Aabb;

/// Region (0, 0) has the origin at its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region(pub IVec2);

/// Each has dice of its own, so that a change to one step leaves the others as they were.
#[derive(Clone, Copy)]
pub(super) enum RngStream {
    EastGates,
    NorthGates,
    City,
    LandCost,
    Places,
    RoadNumbers,
}

impl Region {
    pub(crate) const SIDE_M: f64 = 4096.0;
    pub(crate) const HALF_M: f64 = Self::SIDE_M / 2.0;

    pub(crate) fn containing(point: DVec2) -> Self {
        Self((point / Self::SIDE_M + 0.5).floor().as_ivec2())
    }

    pub(crate) fn centre(self) -> DVec2 {
        self.0.as_dvec2() * Self::SIDE_M
    }

    pub(crate) fn aabb(self) -> Aabb {
        Aabb::around(self.centre(), Self::HALF_M)
    }

    #[deprecated(note = "use Region::aabb")]
    /// Its south-west and north-east corners.
    pub(crate) fn bounds(self) -> [DVec2; 2] {
        [self.centre() - Self::HALF_M, self.centre() + Self::HALF_M]
    }

    /// To its nearest part.
    pub(crate) fn distance_m(self, point: DVec2) -> f64 {
        ((point - self.centre()).abs() - Self::HALF_M).max(DVec2::ZERO).length()
    }

    /// From its nearest border; negative outside it.
    #[inline]
    pub(super) fn distance_inside_m(self, point: DVec2) -> f64 {
        Self::HALF_M - (point - self.centre()).abs().max_element()
    }

    /// Itself, and those up to `span` away each way, in order.
    pub(crate) fn with_neighbours(self, span: i32) -> impl Iterator<Item = Self> {
        (-span..=span).flat_map(move |x| (-span..=span).map(move |y| Self(self.0 + IVec2::new(x, y))))
    }

    pub(super) fn rng(self, seed: u64, stream: RngStream) -> Rng {
        let stir = |bits: u64, part: u64| Rng::with_seed(bits ^ part).u64(..);
        Rng::with_seed([seed, stream as u64, self.0.x as u64, self.0.y as u64].into_iter().fold(0, stir))
    }
}

impl Ord for Region {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.to_array().cmp(&other.0.to_array())
    }
}

impl PartialOrd for Region {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Region {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{}", self.0.x, self.0.y)
    }
}
