//! The land before erosion: where the coasts lie, and how fast plains, hills and ranges rise.
//!
//! For every seed the origin is on a coastal plain, with the sea a few kilometres one way and a range the other way.

use glam::DVec2;

use crate::terrain::noise::{NoiseStream, PerlinLattice};
use crate::terrain::sampling::smoothstep;

/// The `height` setting for which this file's heights are given. They scale in proportion to the setting.
const REFERENCE_HEIGHT_M: f64 = 500.0;
/// The sea level, relative to the origin's plain at height zero.
const SEA_LEVEL_M: f64 = -32.0;
/// The sea level of a world without a sea, which is far below any land.
pub(crate) const NO_SEA_M: f64 = -1e4;
/// The rise of the lowlands from the coast to the heart of a continent.
const CONTINENT_RISE_M: f64 = 480.0;
/// The height of the summits of a range before erosion.
const RANGE_HEIGHT_M: f64 = 1900.0;
/// The farthest that [`Landforms::warp_to_erosion_grid`] moves a point along each axis.
pub(super) const MAX_GRID_WARP_M: f64 = 2000.0;
/// The approximate distance from the origin to the nearest coast.
const COAST_DISTANCE_M: f64 = 3600.0;
/// The approximate distance from the origin to the axis of the nearest range.
const RANGE_DISTANCE_M: f64 = 10_500.0;

/// The uneroded land at one point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landform {
    /// The base level, below which no valley is cut.
    pub base_m: f64,
    /// The rate of uplift, from near 0 on a plain to about 1 in the heart of a range.
    pub uplift: f64,
    /// The height with no erosion at all.
    pub uneroded_m: f64,
}

#[derive(Debug)]
pub(crate) struct Landforms {
    /// The factor on all heights: the `height` setting over [`REFERENCE_HEIGHT_M`].
    pub scale: f64,
    has_sea: bool,
    /// The unit direction from the origin toward its nearest range.
    inland: DVec2,
    warps: [PerlinLattice; 8],
    continents: [PerlinLattice; 4],
    belts: PerlinLattice,
    massifs: PerlinLattice,
    hills: PerlinLattice,
    ridges: [PerlinLattice; 3],
    hollows: PerlinLattice,
}

impl Landforms {
    pub(crate) fn new(seed: u64, height_m: f64, has_sea: bool) -> Self {
        let [belts, massifs, hills, hollows] =
            PerlinLattice::for_cell_sizes(seed, NoiseStream::Regions, [41e3, 57e3, 13e3, 7e3]);
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            scale: height_m / REFERENCE_HEIGHT_M,
            has_sea,
            inland: DVec2::new(random.f64() - 0.5, random.f64() - 0.5).normalize_or(DVec2::X),
            warps: PerlinLattice::for_cell_sizes(
                seed,
                NoiseStream::Warps,
                [23e3, 23e3, 6100.0, 6100.0, 2700.0, 2700.0, 8300.0, 8300.0],
            ),
            continents: PerlinLattice::for_cell_sizes(seed, NoiseStream::Continents, [83e3, 37e3, 15e3, 5300.0]),
            ridges: PerlinLattice::for_cell_sizes(seed, NoiseStream::Ridges, [7300.0, 3400.0, 1500.0]),
            belts,
            massifs,
            hills,
            hollows,
        }
    }

    pub(crate) fn sea_level_m(&self) -> f64 {
        if self.has_sea { SEA_LEVEL_M * self.scale } else { NO_SEA_M }
    }

    pub(super) fn at(&self, point: DVec2) -> Landform {
        let from_origin_m = point.length();
        let warped =
            point + (self.warp(0, point) * 5200.0 + self.warp(1, point) * 1300.0) * smoothstep(0.0, 9e3, from_origin_m);
        let (inland_m, origin_weight) = (warped.dot(self.inland), 1.0 - smoothstep(11e3, 36e3, from_origin_m));

        let [broad, medium, bays, coves] = self.continents.each_ref().map(|lattice| lattice.sample(warped));
        let origin_continent = -SEA_LEVEL_M / CONTINENT_RISE_M * (1.0 + inland_m / COAST_DISTANCE_M);
        let mut continent = (0.3 + broad + 0.45 * medium) * (1.0 - origin_weight)
            + origin_continent * origin_weight
            + (0.13 * bays + 0.035 * coves) * smoothstep(1500.0, 9e3, from_origin_m);
        if !self.has_sea {
            continent = (continent * continent + 0.002).sqrt();
        }
        let base_m = SEA_LEVEL_M + CONTINENT_RISE_M * continent / (1.0 + 0.5 * continent.abs());

        // Ranges run along the lines where the `belts` noise is zero, and die out where the `massifs` noise is low.
        let off_axis = self.belts.sample(warped).abs() * 2.5 + smoothstep(0.2, -0.45, self.massifs.sample(warped));
        let origin_off_axis = (inland_m - RANGE_DISTANCE_M).abs() / 9500.0;
        let off_axis = off_axis * (1.0 - origin_weight) + origin_off_axis * origin_weight;
        let range = smoothstep(1.0, 0.05, off_axis);
        let hills = smoothstep(-0.25, 0.55, self.hills.sample(warped) + 0.45 * smoothstep(1.6, 0.8, off_axis) - 0.1);
        let [massive, ridged, fine] = self.ridges.each_ref().map(|lattice| lattice.sample(warped));
        let crest = (1.0 - massive.abs()).powi(2);
        let uplift = (0.03 * (1.0 + massive)
            + 0.21 * hills * (1.0 + 0.7 * ridged)
            + range * (0.42 + 0.5 * crest) * (1.0 + 0.6 * ridged + 0.5 * fine))
            * smoothstep(-0.2, 0.04, continent)
            * (0.03 + 0.97 * smoothstep(1100.0, 4200.0, from_origin_m));
        let shape = 0.35 + 0.25 * crest + 0.35 * (1.0 - ridged.abs()).powi(2) + 0.2 * fine;
        Landform {
            base_m: base_m * self.scale,
            uplift,
            uneroded_m: (base_m + RANGE_HEIGHT_M * uplift * shape) * self.scale,
        }
    }

    /// The position of a world point on the grid of the coarsest erosion layer. The warp keeps valleys off the grid's
    /// axes.
    pub(super) fn warp_to_erosion_grid(&self, point: DVec2) -> DVec2 {
        point
            + (self.warp(2, point) * 0.3 + self.warp(3, point) * 0.7)
                * MAX_GRID_WARP_M
                * smoothstep(0.0, 8e3, point.length())
    }

    /// The depth to which glaciers have scooped the land at a point, which leaves lakes in the valleys.
    pub(super) fn glacial_hollow_m(&self, point: DVec2) -> f64 {
        const MAX_DEPTH_M: f64 = 75.0;
        let [_, lobes, coves] = self.ridges.each_ref().map(|lattice| lattice.sample(point * 1.6));
        smoothstep(0.36, 0.95, self.hollows.sample(point) + 0.3 * lobes + 0.14 * coves)
            * smoothstep(2e3, 4e3, point.length())
            * MAX_DEPTH_M
            * self.scale
    }

    fn warp(&self, octave: usize, point: DVec2) -> DVec2 {
        DVec2::new(self.warps[2 * octave].sample(point), self.warps[2 * octave + 1].sample(point))
    }
}
