//! Samples the eroded land on any grid, from the erosion layer that suits the grid's spacing.

use glam::DVec2;

use super::layers::{ErosionLayers, FINEST_LAYER_CELL_M, FetchMode};
use crate::geom::Aabb;
use crate::terrain::hydrology::{DRAINAGE_CELL_M, WaterBodies, WaterPlanes};
use crate::terrain::origin_plain::{ORIGIN_PLAIN_BLEND_M, ORIGIN_PLAIN_RADIUS_M};
use crate::terrain::sampling::{RasterSpan, SampleGrid, Spline, smoothstep};
use crate::terrain::settings::TerrainSettings;

/// The coarsest sample spacing that gets eroded land. Coarser grids span hundreds of kilometres, and get the uneroded
/// landforms.
const MAX_ERODED_SPACING_M: f64 = 1024.0;

/// The eroded land at every sample of a grid, before surface detail and water are added.
pub(crate) struct BaseTerrain {
    pub heights_m: Vec<f32>,
    /// The dampness, from 0 on a crest to 1 where streams gather.
    pub damp: Vec<f32>,
    /// The share of the ground that is covered by fallen rock.
    pub scree: Vec<f32>,
    /// The strength of the surface detail: 0 beside water, 1 on a plain, and more on steep bedrock.
    pub roughness: Vec<f32>,
    waters: WaterBodies,
}

#[derive(Debug)]
pub(crate) struct ErodedTerrain {
    pub layers: ErosionLayers,
}

impl ErodedTerrain {
    /// Prepares the erosion layers, which are computed on demand. If `has_sea` is false, the sea's area is lowland.
    pub(crate) fn new(settings: &TerrainSettings, has_sea: bool) -> Self {
        Self { layers: ErosionLayers::new(settings, has_sea) }
    }

    pub(crate) fn sea_level_m(&self) -> f64 {
        self.layers.landforms.sea_level_m()
    }

    /// Samples the land without the detail that is finer than the grid. With [`FetchMode::CachedOnly`], it falls back
    /// on whichever coarser layer is cached, or else on the uneroded heights.
    #[inline(always)]
    pub(crate) fn base_terrain(&self, grid: &SampleGrid, fetch_mode: FetchMode) -> BaseTerrain {
        let uniform = |value: f32| vec![value; grid.len()];
        let is_within_plain =
            |grid: &SampleGrid| grid.first.abs().max(grid.last().abs()).length() <= ORIGIN_PLAIN_RADIUS_M;
        if is_within_plain(grid) {
            return BaseTerrain {
                heights_m: uniform(0.0),
                damp: uniform(0.0),
                scree: uniform(0.0),
                roughness: uniform(1.0),
                waters: self.layers.sea_only(),
            };
        }
        let finest_m = grid.spacing_m.log2().floor().exp2().clamp(FINEST_LAYER_CELL_M, DRAINAGE_CELL_M);
        let mut cells_m = std::iter::successors(Some(finest_m), |cell_m| Some(cell_m * 2.0))
            .take_while(|&cell_m| cell_m <= DRAINAGE_CELL_M && grid.spacing_m <= MAX_ERODED_SPACING_M);
        let window = cells_m.find_map(|cell_m| self.layers.window(RasterSpan::around(grid, cell_m), fetch_mode));
        let waters = window
            .as_ref()
            .and_then(|_| self.layers.water_bodies(grid, fetch_mode))
            .unwrap_or_else(|| self.layers.sea_only());
        let [heights_m, damp, scree, roughness] = match window {
            Some(window) => window
                .planes(grid, if grid.spacing_m < FINEST_LAYER_CELL_M { Spline::BSpline } else { Spline::CatmullRom }),
            None => [
                grid.points().map(|at| self.layers.landforms.at(at).uneroded_m as f32).collect(),
                uniform(0.0),
                uniform(0.0),
                uniform(1.0),
            ],
        };
        let mut base = BaseTerrain { heights_m, damp, scree, roughness, waters };
        base.level_origin_plain(grid);
        base
    }

    /// The benchmark baseline of [`Self::base_terrain`], which interpolates one point at a time. The grid must be finer
    /// than every layer.
    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn reference_base_terrain(&self, grid: &SampleGrid) -> BaseTerrain {
        let window = self.layers.blocking_window(RasterSpan::around(grid, FINEST_LAYER_CELL_M));
        let values: Vec<_> = grid.points().map(|point| window.at(point, Spline::BSpline)).collect();
        let [heights_m, damp, scree, roughness] =
            [0, 1, 2, 3].map(|channel| values.iter().map(|value| value[channel]).collect());
        let waters = self.layers.water_bodies(grid, FetchMode::Blocking).unwrap_or_else(|| self.layers.sea_only());
        let mut base = BaseTerrain { heights_m, damp, scree, roughness, waters };
        base.level_origin_plain(grid);
        base
    }
}

impl BaseTerrain {
    /// Raises every height that is under water to the water's surface. Call this after the surface detail has been
    /// added.
    #[inline(always)]
    pub(crate) fn flood(&mut self, grid: &SampleGrid) -> WaterPlanes {
        self.waters.flood(grid, &mut self.heights_m)
    }

    fn level_origin_plain(&mut self, grid: &SampleGrid) {
        let area = Aabb::around(DVec2::ZERO, ORIGIN_PLAIN_RADIUS_M + ORIGIN_PLAIN_BLEND_M);
        for (at, point) in grid.samples_within(area) {
            let eroded_share = smoothstep(0.0, ORIGIN_PLAIN_BLEND_M, point.length() - ORIGIN_PLAIN_RADIUS_M) as f32;
            [&mut self.heights_m, &mut self.damp, &mut self.scree]
                .into_iter()
                .for_each(|plane| plane[at] *= eroded_share);
            self.roughness[at] = self.roughness[at] * eroded_share + (1.0 - eroded_share);
        }
    }
}
