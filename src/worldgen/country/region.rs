//! Regions: the squares that the endless country is planned in.

use std::cmp::Ordering;
use std::fmt;

use fastrand::Rng;
use glam::{DVec2, IVec2};

use crate::geom::Aabb;

/// The coordinates of a region. Region (0, 0) has the origin at its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region(pub IVec2);

/// The independent random streams of a region, so that a change to one planning step leaves the other steps as they
/// were. The variants' order seeds the streams, so it must not change.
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

    /// The distance from a point to the nearest part of the region.
    pub(crate) fn distance_m(self, point: DVec2) -> f64 {
        ((point - self.centre()).abs() - Self::HALF_M).max(DVec2::ZERO).length()
    }

    /// The distance from a point to the region's nearest border, which is negative outside the region.
    #[inline]
    pub(super) fn distance_inside_m(self, point: DVec2) -> f64 {
        Self::HALF_M - (point - self.centre()).abs().max_element()
    }

    /// This region and all regions up to `span` away along each axis, in sorted order.
    pub(crate) fn with_neighbours(self, span: i32) -> impl Iterator<Item = Self> {
        (-span..=span).flat_map(move |x| (-span..=span).map(move |y| Self(self.0 + IVec2::new(x, y))))
    }

    pub(super) fn rng(self, seed: u64, stream: RngStream) -> Rng {
        let mix = |bits: u64, part: u64| Rng::with_seed(bits ^ part).u64(..);
        Rng::with_seed([seed, stream as u64, self.0.x as u64, self.0.y as u64].into_iter().fold(0, mix))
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

/// Some of the regions in a block of three by three, as the traffic of an endless world runs on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RegionSet {
    /// The block's south-west region.
    pub corner: Region,
    /// A bit for each region of the block, in their sorted order.
    pub mask: u16,
}

impl RegionSet {
    pub(crate) const FULL_MASK: u16 = (1 << 9) - 1;

    /// The set of regions that lie in one block. `None` if there are none.
    pub(crate) fn of(regions: impl Iterator<Item = IVec2> + Clone) -> Option<Self> {
        let corner = regions.clone().reduce(IVec2::min)?;
        let mask = regions.map(|region| 1 << (region - corner).dot(IVec2::new(3, 1))).sum();
        Some(Self { corner: Region(corner), mask })
    }

    /// The regions, in sorted order.
    pub(crate) fn iter(self) -> impl Iterator<Item = Region> {
        let block = (0..).zip(Region(self.corner.0 + 1).with_neighbours(1));
        block.filter(move |(bit, _)| self.mask >> bit & 1 == 1).map(|(_, region)| region)
    }
}
