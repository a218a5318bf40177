//! The land before water has worked on it: where the coasts lie, and how fast plains, hills and ranges rise.
//!
//! For every seed the origin is on a coastal plain, with the sea a few kilometres one way and a range the other.

use glam::DVec2;

use crate::terrain::lattice::{Lattice, Layer};
use crate::terrain::ramp::smoothstep;

/// Heights here are those of this `height` setting, and scale with it.
const USUAL_HEIGHT_M: f64 = 500.0;
/// The town's plain is at height zero.
const SEA_LEVEL_M: f64 = -32.0;
/// The rise of the lowlands from the coast to the heart of a continent.
const CONTINENT_M: f64 = 480.0;
/// The summits of a range that is not eroded.
const RANGE_M: f64 = 1900.0;
pub(super) const MOST_BEND_M: f64 = 2000.0;
const COAST_FROM_HOME_M: f64 = 3600.0;
const RANGE_FROM_HOME_M: f64 = 10_500.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Landform {
    /// No valley is cut below this.
    pub base_m: f64,
    /// From near 0 on a plain to about 1 in the heart of a range.
    pub uplift: f64,
    /// The height with no erosion at all.
    pub raw_m: f64,
}

#[derive(Debug)]
pub(super) struct Landforms {
    /// What heights are multiplied by.
    pub scale: f64,
    has_sea: bool,
    /// From the origin, toward its range.
    inland: DVec2,
    warps: [Lattice; 8],
    continents: [Lattice; 4],
    belts: Lattice,
    massifs: Lattice,
    hills: Lattice,
    ridges: [Lattice; 3],
    hollows: Lattice,
}

impl Landforms {
    pub(super) fn new(seed: u64, height_m: f64, has_sea: bool) -> Self {
        let [belts, massifs, hills, hollows] = Lattice::set(seed, Layer::Regions, [41e3, 57e3, 13e3, 7e3]);
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            scale: height_m / USUAL_HEIGHT_M,
            has_sea,
            inland: DVec2::new(random.f64() - 0.5, random.f64() - 0.5).normalize_or(DVec2::X),
            warps: Lattice::set(seed, Layer::Warps, [23e3, 23e3, 6100.0, 6100.0, 2700.0, 2700.0, 8300.0, 8300.0]),
            continents: Lattice::set(seed, Layer::Continents, [83e3, 37e3, 15e3, 5300.0]),
            ridges: Lattice::set(seed, Layer::Ridges, [7300.0, 3400.0, 1500.0]),
            belts,
            massifs,
            hills,
            hollows,
        }
    }

    pub(super) fn sea_level_m(&self) -> f64 {
        if self.has_sea { SEA_LEVEL_M * self.scale } else { super::NO_SEA_M }
    }

    pub(super) fn at(&self, point: DVec2) -> Landform {
        let from_home_m = point.length();
        let warped =
            point + (self.warp(0, point) * 5200.0 + self.warp(1, point) * 1300.0) * smoothstep(0.0, 9e3, from_home_m);
        let (inland_m, homely) = (warped.dot(self.inland), 1.0 - smoothstep(11e3, 36e3, from_home_m));

        let [broad, middling, bays, coves] = self.continents.each_ref().map(|lattice| lattice.sample(warped));
        let at_home = -SEA_LEVEL_M / CONTINENT_M * (1.0 + inland_m / COAST_FROM_HOME_M);
        let mut continent = (0.3 + broad + 0.45 * middling) * (1.0 - homely)
            + at_home * homely
            + (0.13 * bays + 0.035 * coves) * smoothstep(1500.0, 9e3, from_home_m);
        if !self.has_sea {
            continent = (continent * continent + 0.002).sqrt();
        }
        let base_m = SEA_LEVEL_M + CONTINENT_M * continent / (1.0 + 0.5 * continent.abs());

        // Ranges run along the lines where one lattice is zero, and die out where another is low.
        let off_axis = self.belts.sample(warped).abs() * 2.5 + smoothstep(0.2, -0.45, self.massifs.sample(warped));
        let home_off_axis = (inland_m - RANGE_FROM_HOME_M).abs() / 9500.0;
        let off_axis = off_axis * (1.0 - homely) + home_off_axis * homely;
        let range = smoothstep(1.0, 0.05, off_axis);
        let hills = smoothstep(-0.25, 0.55, self.hills.sample(warped) + 0.45 * smoothstep(1.6, 0.8, off_axis) - 0.1);
        let [massive, ridged, fine] = self.ridges.each_ref().map(|lattice| lattice.sample(warped));
        let crest = (1.0 - massive.abs()).powi(2);
        let uplift = (0.03 * (1.0 + massive)
            + 0.21 * hills * (1.0 + 0.7 * ridged)
            + range * (0.42 + 0.5 * crest) * (1.0 + 0.6 * ridged + 0.5 * fine))
            * smoothstep(-0.2, 0.04, continent)
            * (0.03 + 0.97 * smoothstep(1100.0, 4200.0, from_home_m));
        let shape = 0.35 + 0.25 * crest + 0.35 * (1.0 - ridged.abs()).powi(2) + 0.2 * fine;
        Landform { base_m: base_m * self.scale, uplift, raw_m: (base_m + RANGE_M * uplift * shape) * self.scale }
    }

    /// Where on the simulation's grid a point of the world lies. Bending it keeps valleys off the grid's axes.
    pub(super) fn bent(&self, point: DVec2) -> DVec2 {
        point
            + (self.warp(2, point) * 0.3 + self.warp(3, point) * 0.7)
                * MOST_BEND_M
                * smoothstep(0.0, 8e3, point.length())
    }

    /// How deeply ice has scooped the land, which leaves lakes in its valleys.
    pub(super) fn hollow_m(&self, point: DVec2) -> f64 {
        const DEEPEST_M: f64 = 75.0;
        let [_, lobes, coves] = self.ridges.each_ref().map(|lattice| lattice.sample(point * 1.6));
        smoothstep(0.36, 0.95, self.hollows.sample(point) + 0.3 * lobes + 0.14 * coves)
            * smoothstep(2e3, 4e3, point.length())
            * DEEPEST_M
            * self.scale
    }

    fn warp(&self, octave: usize, point: DVec2) -> DVec2 {
        DVec2::new(self.warps[2 * octave].sample(point), self.warps[2 * octave + 1].sample(point))
    }
}
