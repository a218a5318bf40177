//! The natural land before any earthworks: eroded terrain with its surface detail, or under a map either measured or
//! level ground.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::DVec2;

use super::climate::ClimateField;
use super::elevation::{BlendMask, Dem, FALLOFF_AROUND_ROADS};
use super::erosion::{ErodedTerrain, FetchMode, NO_SEA_M};
use super::hydrology::WaterPlanes;
use super::noise::{SampleBlocks, SlopeDampedPerlin};
use super::sampling::SampleGrid;
use super::settings::TerrainSettings;
use super::surface_detail::SurfaceDetail;

/// The water depth that is given to land which is nowhere near water.
pub(super) const DRY_DEPTH_M: f32 = -60.0;

/// The natural height of the land at any point. Clones are cheap, and share their caches.
#[derive(Clone, Debug)]
pub(crate) struct HeightField {
    settings: TerrainSettings,
    perlin: SlopeDampedPerlin,
    /// The eroded terrain. `None` if the `relief` setting is off or the land is flat.
    eroded: Option<Arc<ErodedTerrain>>,
    surface_detail: Arc<SurfaceDetail>,
    pub(super) climate: Arc<ClimateField>,
    /// The share of the generated land that is kept around a map, which is zero where the ground is level.
    level_mask: Option<Arc<BlendMask>>,
    dem: Option<Arc<Dem>>,
}

/// The land at every sample of a grid. Where there is water, the height is that of the water's surface.
pub(super) struct TerrainPlanes {
    pub heights_m: Vec<f64>,
    pub water: WaterPlanes,
    /// The dampness, from 0 on a crest to 1 where streams gather.
    pub damp: Vec<f32>,
    pub scree: Vec<f32>,
    /// The share of the land that is generated, as opposed to given by a map.
    pub generated_share: Vec<f32>,
}

impl HeightField {
    /// The generated land for `settings`, which must be valid.
    pub(crate) fn new(settings: &TerrainSettings) -> Self {
        let is_eroded = settings.relief && settings.height_m > 0.0;
        Self {
            settings: settings.clone(),
            perlin: SlopeDampedPerlin::new(settings),
            eroded: is_eroded.then(|| Arc::new(ErodedTerrain::new(settings, true))),
            surface_detail: Arc::new(SurfaceDetail::new(settings)),
            climate: Arc::new(ClimateField::new(settings.seed, is_eroded)),
            level_mask: None,
            dem: None,
        }
    }

    /// This land with no generated sea and a uniform climate, because a map has its own sea and climate.
    pub(super) fn without_sea(self) -> Self {
        let eroded = self.eroded.as_ref().map(|_| Arc::new(ErodedTerrain::new(&self.settings, false)));
        Self { eroded, climate: Arc::new(ClimateField::new(self.settings.seed, false)), ..self }
    }

    /// This land, levelled to height zero around `points`. The points should lie along every road, no more than 300 m
    /// apart.
    #[must_use]
    pub(crate) fn levelled_around(self, points: impl IntoIterator<Item = DVec2>) -> Self {
        let points: Vec<DVec2> = points.into_iter().filter(|point| point.is_finite()).collect();
        let Some(level_mask) = BlendMask::around(&points, FALLOFF_AROUND_ROADS) else { return self };
        Self { level_mask: Some(Arc::new(level_mask)), ..self.without_sea() }
    }

    /// This land with measured heights wherever `dem` has them.
    #[must_use]
    pub(crate) fn with_dem(self, dem: Option<Arc<Dem>>) -> Self {
        if dem.is_some() { Self { dem, ..self.without_sea() } } else { self }
    }

    pub(crate) fn has_dem(&self) -> bool {
        self.dem.is_some()
    }

    pub(super) fn dem_has_sea(&self) -> bool {
        self.dem.as_ref().is_some_and(|dem| dem.has_sea)
    }

    pub(super) fn may_be_dem_sea(&self, point: DVec2, spacing_m: f64) -> bool {
        self.dem.as_ref().is_some_and(|dem| dem.may_be_sea(point, spacing_m))
    }

    /// Whether a point is outside the level ground of [`Self::levelled_around`]. This is true everywhere on land that
    /// is not levelled.
    pub(super) fn is_outside_levelled_area(&self, point: DVec2) -> bool {
        self.level_mask.as_ref().is_none_or(|area| area.weight_at(point) > 0.0)
    }

    pub(crate) fn snow_line_m(&self) -> f64 {
        self.dem.as_ref().map_or(self.settings.snow_line_m(), |dem| dem.snow_line_m())
    }

    pub(super) fn sea_level_m(&self) -> f64 {
        self.eroded.as_ref().map_or(NO_SEA_M, |eroded| eroded.sea_level_m())
    }

    pub(crate) fn settings(&self) -> &TerrainSettings {
        &self.settings
    }

    /// The height at a point, without the detail that is too fine for samples `spacing_m` apart. A spacing of zero
    /// gives all detail. Over water it is the height of the water's surface.
    pub(crate) fn height(&self, point: DVec2, spacing_m: f64) -> f64 {
        self.height_and_depth(point, spacing_m, FetchMode::Blocking).0
    }

    /// The [`Self::height`] at a point, raised far enough above any generated water for a road to cross it dry.
    pub(crate) fn height_clear_of_water(&self, point: DVec2, spacing_m: f64) -> f64 {
        const ABOVE_WATER_M: f64 = 2.0;
        let (height_m, depth_m) = self.height_and_depth(point, spacing_m, FetchMode::Blocking);
        height_m + (ABOVE_WATER_M + depth_m.min(0.0)).max(0.0)
    }

    pub(super) fn height_and_depth(&self, point: DVec2, spacing_m: f64, fetch_mode: FetchMode) -> (f64, f64) {
        let (mapped_m, share) = self.mapped_height_and_share(point, spacing_m);
        if share == 0.0 {
            return (mapped_m, DRY_DEPTH_M.into());
        }
        let land = self.generate(&SampleGrid { first: point, spacing_m, side: 1 }, fetch_mode);
        (mapped_m + share * land.heights_m[0], dry_out_by_share(land.water.depths_m[0], share).into())
    }

    /// Samples the land on a grid, whose points must be whole multiples of its spacing.
    pub(super) fn planes(&self, grid: &SampleGrid) -> TerrainPlanes {
        if self.dem.is_none() && self.level_mask.is_none() && self.settings.height_m > 0.0 {
            return self.generate(grid, FetchMode::Blocking);
        }
        let mapped: Vec<(f64, f64)> =
            grid.points().map(|point| self.mapped_height_and_share(point, grid.spacing_m)).collect();
        let is_needed = mapped.iter().any(|&(_, share)| share > 0.0);
        let mut land = if is_needed {
            self.generate(grid, FetchMode::Blocking)
        } else {
            TerrainPlanes::dry(vec![0.0; grid.len()])
        };
        for (at, (mapped_m, share)) in mapped.into_iter().enumerate() {
            land.heights_m[at] = mapped_m + share * land.heights_m[at];
            land.water.depths_m[at] = dry_out_by_share(land.water.depths_m[at], share);
            if let Some([_, half_width_m]) = land.water.narrow_rivers_m.get_mut(at).filter(|_| share < 1.0) {
                *half_width_m = 0.0;
            }
            [&mut land.damp, &mut land.scree, &mut land.generated_share]
                .into_iter()
                .for_each(|plane| plane[at] *= share as f32);
        }
        land
    }

    /// The benchmark baseline: the heights of a grid, computed one point at a time on the `noise` crate.
    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn reference_heights(&self, grid: &SampleGrid) -> Vec<f64> {
        let Some(eroded) = &self.eroded else { return Vec::new() };
        let mut base = eroded.reference_base_terrain(grid);
        self.surface_detail.reference_add(&mut base, grid, &self.settings, &self.climate);
        base.flood(grid);
        base.heights_m.into_iter().map(f64::from).collect()
    }

    /// The slope-damped Perlin noise alone at every sample of a grid, between -1 and 1.
    pub(crate) fn slope_damped_noise(&self, grid: &SampleGrid) -> Vec<f32> {
        self.perlin.plane(&SampleBlocks::new(grid))
    }

    /// The height that a map gives a point, and the share of the generated land's height that is added to it.
    fn mapped_height_and_share(&self, point: DVec2, spacing_m: f64) -> (f64, f64) {
        let (mapped_m, share) = self.dem.as_ref().map_or((0.0, 1.0), |dem| dem.height_and_share(point, spacing_m));
        if share == 0.0 || self.settings.height_m == 0.0 {
            return (mapped_m, 0.0);
        }
        (mapped_m, share * self.level_mask.as_ref().map_or(1.0, |area| area.weight_at(point)))
    }

    fn generate(&self, grid: &SampleGrid, fetch_mode: FetchMode) -> TerrainPlanes {
        let Some(eroded) = &self.eroded else {
            return TerrainPlanes::dry(
                self.slope_damped_noise(grid)
                    .into_iter()
                    .map(|noise| self.settings.height_m * f64::from(noise))
                    .collect(),
            );
        };
        dispatch!(Level::new(), _simd => {
            let mut base = eroded.base_terrain(grid, fetch_mode);
            self.surface_detail.add(&mut base, grid, &self.perlin, &self.climate);
            let water = base.flood(grid);
            let heights_m = base.heights_m.iter().map(|&height_m| height_m.into()).collect();
            let generated_share = vec![1.0; grid.len()];
            TerrainPlanes { heights_m, water, damp: base.damp, scree: base.scree, generated_share }
        })
    }
}

impl TerrainPlanes {
    fn dry(heights_m: Vec<f64>) -> Self {
        let uniform = |value: f32| vec![value; heights_m.len()];
        let water = WaterPlanes { depths_m: uniform(DRY_DEPTH_M), narrow_rivers_m: Vec::new() };
        Self { water, damp: uniform(0.0), scree: uniform(0.0), generated_share: uniform(1.0), heights_m }
    }
}

/// Reduces a water depth where only `share` of the generated land is kept. The blend into a map tilts the land, so its
/// water must dry up before the tilt shows.
fn dry_out_by_share(depth_m: f32, share: f64) -> f32 {
    const DRYING_SHARE: f32 = 0.01;
    (depth_m + DRY_DEPTH_M * (1.0 - share as f32) / DRYING_SHARE).max(DRY_DEPTH_M)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steepest_grade(field: &HeightField, points: impl Iterator<Item = DVec2>) -> f64 {
        let grade = |p: DVec2, axis: DVec2| (field.height(p + axis * 5.0, 0.0) - field.height(p, 0.0)).abs() / 5.0;
        points.map(|p| grade(p, DVec2::X).max(grade(p, DVec2::Y))).fold(0.0, f64::max)
    }

    #[test]
    fn heights_sampled_on_a_grid_agree_with_heights_at_single_points() {
        let field = HeightField::new(&TerrainSettings::default());
        for first in [(-5004.0, 9e6), (400.0, 400.0), (1600.0, -900.0), (4096.0, 4096.0), (-9000.0, 2000.0)] {
            let grid = SampleGrid { first: first.into(), spacing_m: 4.0, side: 67 };
            for (point, height) in grid.points().zip(field.planes(&grid).heights_m) {
                assert!((height - field.height(point, 4.0)).abs() < 0.002, "at {point}");
            }
        }
    }

    #[test]
    fn the_benchmark_baseline_gives_the_same_heights_as_the_simd_path() {
        let field = HeightField::new(&TerrainSettings::default());
        let grid = SampleGrid { first: DVec2::new(8192.0, -4096.0), spacing_m: 1.0, side: 67 };
        let pairs = field.reference_heights(&grid).into_iter().zip(field.planes(&grid).heights_m);
        let mean_error_m = pairs.map(|(a, b)| (a - b).abs()).sum::<f64>() / grid.len() as f64;
        assert!(mean_error_m < 0.01, "{mean_error_m}");
    }

    #[test]
    fn every_seed_has_a_plain_at_the_origin_and_mountains_in_view() {
        for seed in 0..20 {
            let field = HeightField::new(&TerrainSettings { seed, ..TerrainSettings::default() });
            let town = SampleGrid { first: DVec2::splat(-700.0), spacing_m: 35.0, side: 41 };
            assert!(steepest_grade(&field, town.points().filter(|p| p.length() < 700.0)) < 0.08, "seed {seed}");
            let skyline = SampleGrid { first: DVec2::splat(-12_800.0), spacing_m: 256.0, side: 101 };
            assert!(field.planes(&skyline).heights_m.iter().any(|&height| height > 800.0), "seed {seed}");
        }
    }

    #[test]
    fn slope_damping_smooths_the_land() {
        let roughness = |gradient_power| {
            let field = HeightField::new(&TerrainSettings { gradient_power, relief: false, ..Default::default() });
            let heights = field.planes(&SampleGrid { first: DVec2::ZERO, spacing_m: 4.0, side: 200 }).heights_m;
            heights.chunks(200).flat_map(|row| row.windows(3)).map(|h| (h[0] + h[2] - 2.0 * h[1]).abs()).sum::<f64>()
        };
        assert!(roughness(3.0) < 0.6 * roughness(0.0));
    }

    #[test]
    fn a_height_setting_of_zero_gives_flat_land() {
        let field = HeightField::new(&TerrainSettings { height_m: 0.0, ..TerrainSettings::default() });
        assert_eq!(field.height(DVec2::new(8000.0, -3000.0), 1.0), 0.0);
    }

    #[test]
    fn levelled_land_is_flat_by_the_roads_and_rejoins_the_hills_without_a_cliff() {
        let unlevelled = HeightField::new(&TerrainSettings::default()).without_sea();
        let road: Vec<DVec2> = (0..30).map(|i| DVec2::new(4000.0 + f64::from(i) * 230.0, 6000.0)).collect();
        let field = unlevelled.clone().levelled_around(road.iter().copied());
        assert!(road.iter().all(|&point| field.height(point + 100.0, 0.0) == 0.0));
        let outward = || (0..1200).map(|i| DVec2::new(7000.0, 6000.0 + f64::from(i) * 5.0));
        assert!(steepest_grade(&field, outward()) < steepest_grade(&unlevelled, outward()) + 0.5);
        let far = DVec2::new(7000.0, 12_000.0);
        assert_eq!(field.height(far, 0.0), unlevelled.height(far, 0.0));
    }
}
