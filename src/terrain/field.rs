//! The natural land: the eroded landscape with its fine detail, and under a map either surveyed or level.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::DVec2;

use super::blocks::Blocks;
use super::climate::Climate;
use super::grid::Grid;
use super::kernel::Kernel;
use super::landscape::{Landscape, NO_SEA_M, Patience, Wetness};
use super::levelling::{Levelling, ROUND_ROADS};
use super::roughness::Roughness;
use super::{Survey, TerrainSettings};

/// The depth given to land that is nowhere near water.
pub(super) const DRY_M: f32 = -60.0;

/// Heights before any earthworks. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct HeightField {
    settings: TerrainSettings,
    kernel: Kernel,
    /// Absent without relief.
    landscape: Option<Arc<Landscape>>,
    roughness: Arc<Roughness>,
    pub(super) climate: Arc<Climate>,
    levelling: Option<Arc<Levelling>>,
    survey: Option<Arc<Survey>>,
}

/// The land over a grid. Where there is water, the height is that of its surface.
pub(super) struct Land {
    pub heights_m: Vec<f64>,
    pub wetness: Wetness,
    /// As in [`super::landscape::Lie`].
    pub damp: Vec<f32>,
    pub scree: Vec<f32>,
    /// The share that is generated, and not a map's.
    pub wild: Vec<f32>,
}

impl HeightField {
    /// The settings must be valid.
    pub(crate) fn new(settings: &TerrainSettings) -> Self {
        let has_landscape = settings.relief && settings.height_m > 0.0;
        Self {
            settings: settings.clone(),
            kernel: Kernel::new(settings),
            landscape: has_landscape.then(|| Arc::new(Landscape::new(settings, true))),
            roughness: Arc::new(Roughness::new(settings)),
            climate: Arc::new(Climate::new(settings.seed, has_landscape)),
            levelling: None,
            survey: None,
        }
    }

    /// The same, with no sea and one climate, since a map has its own.
    pub(super) fn inland(self) -> Self {
        let landscape = self.landscape.as_ref().map(|_| Arc::new(Landscape::new(&self.settings, false)));
        Self { landscape, climate: Arc::new(Climate::new(self.settings.seed, false)), ..self }
    }

    /// The same land, but level at height zero round the points. These should lie along every road, no more than
    /// 300 m apart.
    #[must_use]
    pub(crate) fn levelled_round(self, points: impl IntoIterator<Item = DVec2>) -> Self {
        let points: Vec<DVec2> = points.into_iter().filter(|point| point.is_finite()).collect();
        let Some(levelling) = Levelling::round(&points, ROUND_ROADS) else { return self };
        Self { levelling: Some(Arc::new(levelling)), ..self.inland() }
    }

    /// The same land, but with real heights where a survey has them.
    #[must_use]
    pub(crate) fn surveyed(self, survey: Option<Arc<Survey>>) -> Self {
        if survey.is_some() { Self { survey, ..self.inland() } } else { self }
    }

    pub(crate) fn is_surveyed(&self) -> bool {
        self.survey.is_some()
    }

    pub(super) fn has_surveyed_sea(&self) -> bool {
        self.survey.as_ref().is_some_and(|survey| survey.has_sea)
    }

    /// Whether a point is well away from those that it was levelled round.
    pub(super) fn is_remote(&self, point: DVec2) -> bool {
        self.levelling.as_ref().is_none_or(|area| area.kept_at(point) > 0.0)
    }

    pub(crate) fn snow_line_m(&self) -> f64 {
        self.survey.as_ref().map_or(self.settings.snow_line_m(), |survey| survey.snow_line_m())
    }

    pub(super) fn sea_level_m(&self) -> f64 {
        self.landscape.as_ref().map_or(NO_SEA_M, |landscape| landscape.sea_level_m())
    }

    pub(crate) fn settings(&self) -> &TerrainSettings {
        &self.settings
    }

    /// Detail too fine for samples `spacing_m` apart is left out: zero gives all of it.
    pub(crate) fn height(&self, point: DVec2, spacing_m: f64) -> f64 {
        self.height_and_depth(point, spacing_m, Patience::Waits).0
    }

    /// The same, but enough above any generated water for a road to cross it dry.
    pub(crate) fn dry_height(&self, point: DVec2, spacing_m: f64) -> f64 {
        const ABOVE_WATER_M: f64 = 2.0;
        let (height_m, depth_m) = self.height_and_depth(point, spacing_m, Patience::Waits);
        height_m + (ABOVE_WATER_M + depth_m.min(0.0)).max(0.0)
    }

    pub(super) fn height_and_depth(&self, point: DVec2, spacing_m: f64, patience: Patience) -> (f64, f64) {
        let (mapped_m, share) = self.mapped(point, spacing_m);
        if share == 0.0 {
            return (mapped_m, DRY_M.into());
        }
        let land = self.generated(&Grid { first: point, spacing_m, side: 1 }, patience);
        (mapped_m + share * land.heights_m[0], drained(land.wetness.depths_m[0], share).into())
    }

    /// The grid's points must be whole multiples of its spacing.
    pub(super) fn land(&self, grid: &Grid) -> Land {
        if self.survey.is_none() && self.levelling.is_none() && self.settings.height_m > 0.0 {
            return self.generated(grid, Patience::Waits);
        }
        let mapped: Vec<(f64, f64)> = grid.points().map(|point| self.mapped(point, grid.spacing_m)).collect();
        let is_needed = mapped.iter().any(|&(_, share)| share > 0.0);
        let mut land = if is_needed { self.generated(grid, Patience::Waits) } else { Land::dry(vec![0.0; grid.len()]) };
        for (at, (mapped_m, share)) in mapped.into_iter().enumerate() {
            land.heights_m[at] = mapped_m + share * land.heights_m[at];
            land.wetness.depths_m[at] = drained(land.wetness.depths_m[at], share);
            if let Some([_, half_width_m]) = land.wetness.threads_m.get_mut(at).filter(|_| share < 1.0) {
                *half_width_m = 0.0;
            }
            [&mut land.damp, &mut land.scree, &mut land.wild].into_iter().for_each(|plane| plane[at] *= share as f32);
        }
        land
    }

    /// The heights of a grid, by the `noise` crate and one point at a time: what benchmarks compare with.
    pub(crate) fn heights_plainly(&self, grid: &Grid) -> Vec<f64> {
        let Some(landscape) = &self.landscape else { return Vec::new() };
        let mut lie = landscape.lie_plainly(grid);
        self.roughness.add_plainly(&mut lie, grid, &self.kernel, &self.climate);
        lie.flood(grid);
        lie.heights_m.into_iter().map(f64::from).collect()
    }

    /// The kernel alone.
    pub(crate) fn noise(&self, grid: &Grid) -> Vec<f32> {
        self.kernel.plane(&Blocks::new(grid))
    }

    /// The height that a map gives a point, and the share of the generated land that is added to that.
    fn mapped(&self, point: DVec2, spacing_m: f64) -> (f64, f64) {
        let (mapped_m, share) =
            self.survey.as_ref().map_or((0.0, 1.0), |survey| survey.height_and_share(point, spacing_m));
        if share == 0.0 || self.settings.height_m == 0.0 {
            return (mapped_m, 0.0);
        }
        (mapped_m, share * self.levelling.as_ref().map_or(1.0, |area| area.kept_at(point)))
    }

    fn generated(&self, grid: &Grid, patience: Patience) -> Land {
        let Some(landscape) = &self.landscape else {
            return Land::dry(
                self.noise(grid).into_iter().map(|noise| self.settings.height_m * f64::from(noise)).collect(),
            );
        };
        dispatch!(Level::new(), _simd => {
            let mut lie = landscape.lie(grid, patience);
            self.roughness.add(&mut lie, grid, &self.kernel, &self.climate);
            let wetness = lie.flood(grid);
            let heights_m = lie.heights_m.iter().map(|&height_m| height_m.into()).collect();
            Land { heights_m, wetness, damp: lie.damp, scree: lie.scree, wild: vec![1.0; grid.len()] }
        })
    }
}

impl Land {
    fn dry(heights_m: Vec<f64>) -> Self {
        let plain = |value: f32| vec![value; heights_m.len()];
        let wetness = Wetness { depths_m: plain(DRY_M), threads_m: Vec::new() };
        Self { wetness, damp: plain(0.0), scree: plain(0.0), wild: plain(1.0), heights_m }
    }
}

/// Where generated land gives way to a map's it is tilted, and its water with it, so that dries up first.
fn drained(depth_m: f32, share: f64) -> f32 {
    const DRY_BY_SHARE: f32 = 0.01;
    (depth_m + DRY_M * (1.0 - share as f32) / DRY_BY_SHARE).max(DRY_M)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steepest_grade(field: &HeightField, points: impl Iterator<Item = DVec2>) -> f64 {
        let grade = |p: DVec2, axis: DVec2| (field.height(p + axis * 5.0, 0.0) - field.height(p, 0.0)).abs() / 5.0;
        points.map(|p| grade(p, DVec2::X).max(grade(p, DVec2::Y))).fold(0.0, f64::max)
    }

    #[test]
    fn a_grid_agrees_with_single_points() {
        let field = HeightField::new(&TerrainSettings::default());
        for first in [(-5004.0, 9e6), (400.0, 400.0), (1600.0, -900.0), (4096.0, 4096.0), (-9000.0, 2000.0)] {
            let grid = Grid { first: first.into(), spacing_m: 4.0, side: 67 };
            for (point, height) in grid.points().zip(field.land(&grid).heights_m) {
                assert!((height - field.height(point, 4.0)).abs() < 0.002, "at {point}");
            }
        }
    }

    #[test]
    fn every_seed_has_a_plain_at_the_origin_and_mountains_in_view() {
        for seed in 0..20 {
            let field = HeightField::new(&TerrainSettings { seed, ..TerrainSettings::default() });
            let town = Grid { first: DVec2::splat(-700.0), spacing_m: 35.0, side: 41 };
            assert!(steepest_grade(&field, town.points().filter(|p| p.length() < 700.0)) < 0.08, "seed {seed}");
            let skyline = Grid { first: DVec2::splat(-12_800.0), spacing_m: 256.0, side: 101 };
            assert!(field.land(&skyline).heights_m.iter().any(|&height| height > 800.0), "seed {seed}");
        }
    }

    #[test]
    fn slope_damping_smooths_the_land() {
        let roughness = |gradient_power| {
            let field = HeightField::new(&TerrainSettings { gradient_power, relief: false, ..Default::default() });
            let heights = field.land(&Grid { first: DVec2::ZERO, spacing_m: 4.0, side: 200 }).heights_m;
            heights.chunks(200).flat_map(|row| row.windows(3)).map(|h| (h[0] + h[2] - 2.0 * h[1]).abs()).sum::<f64>()
        };
        assert!(roughness(3.0) < 0.6 * roughness(0.0));
    }

    #[test]
    fn zero_height_is_flat() {
        let field = HeightField::new(&TerrainSettings { height_m: 0.0, ..TerrainSettings::default() });
        assert_eq!(field.height(DVec2::new(8000.0, -3000.0), 1.0), 0.0);
    }

    #[test]
    fn levelled_land_is_flat_by_the_roads_and_rejoins_the_hills_without_a_cliff() {
        let wild = HeightField::new(&TerrainSettings::default()).inland();
        let road: Vec<DVec2> = (0..30).map(|i| DVec2::new(4000.0 + f64::from(i) * 230.0, 6000.0)).collect();
        let field = wild.clone().levelled_round(road.iter().copied());
        assert!(road.iter().all(|&point| field.height(point + 100.0, 0.0) == 0.0));
        let outward = || (0..1200).map(|i| DVec2::new(7000.0, 6000.0 + f64::from(i) * 5.0));
        assert!(steepest_grade(&field, outward()) < steepest_grade(&wild, outward()) + 0.5);
        let far = DVec2::new(7000.0, 12_000.0);
        assert_eq!(field.height(far, 0.0), wild.height(far, 0.0));
    }
}
