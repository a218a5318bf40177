//! The land at the scale of kilometres down to that of gullies: landforms, erosion, rivers and lakes.
//!
//! It is a pure function of the settings and the position. See docs/terrain.md.

mod basins;
mod drainage;
mod flow;
mod landforms;
mod layers;
mod ranges;
mod rivers;
mod stencils;
#[cfg(test)]
mod tests;
mod waters;
mod weathering;

use glam::DVec2;

pub(crate) use self::layers::Patience;
use self::layers::{FINEST_CELL_M, Layers};
pub(super) use self::stencils::slopes;
use self::waters::Waters;
pub(super) use self::waters::Wetness;
use super::TerrainSettings;
use super::grid::Grid;
use super::ramp::smoothstep;
use super::window::{Curve, Span};

/// The town's plain, which is level and dry, reaches this far from the origin.
pub(super) const HOME_RADIUS_M: f64 = 750.0;
const HOME_BLEND_M: f64 = 800.0;
/// The level of a sea that is not there.
pub(super) const NO_SEA_M: f64 = -1e4;
/// The side of a tile of any layer.
const TILE_CELLS: i64 = 64;
/// Grids coarser than this span hundreds of kilometres, and get the landforms as they were before erosion.
const COARSEST_ERODED_M: f64 = 1024.0;

/// The lie of the land over a grid, before its finest detail.
pub(super) struct Lie {
    pub heights_m: Vec<f32>,
    /// From 0 on a crest to 1 where streams gather.
    pub damp: Vec<f32>,
    /// The share that is fallen rock.
    pub scree: Vec<f32>,
    /// 0 by water, 1 on a plain, and more by the slope of bedrock.
    pub roughness: Vec<f32>,
    waters: Waters,
}

#[derive(Debug)]
pub(super) struct Landscape(Layers);

impl Landscape {
    /// Without a sea, the land that it would cover is lowland.
    pub(super) fn new(settings: &TerrainSettings, has_sea: bool) -> Self {
        Self(Layers::new(settings, has_sea))
    }

    pub(super) fn sea_level_m(&self) -> f64 {
        self.0.landforms.sea_level_m()
    }

    /// Without what is finer than the grid. If it must not wait, it falls back on coarser layers.
    #[inline(always)]
    pub(super) fn lie(&self, grid: &Grid, patience: Patience) -> Lie {
        let plain = |value: f32| vec![value; grid.len()];
        let is_home = |grid: &Grid| grid.first.abs().max(grid.last().abs()).length() <= HOME_RADIUS_M;
        if is_home(grid) {
            return Lie {
                heights_m: plain(0.0),
                damp: plain(0.0),
                scree: plain(0.0),
                roughness: plain(1.0),
                waters: self.0.sea(),
            };
        }
        let finest_m = grid.spacing_m.log2().floor().exp2().clamp(FINEST_CELL_M, drainage::CELL_M);
        let mut cells_m = std::iter::successors(Some(finest_m), |cell_m| Some(cell_m * 2.0))
            .take_while(|&cell_m| cell_m <= drainage::CELL_M && grid.spacing_m <= COARSEST_ERODED_M);
        let window = cells_m.find_map(|cell_m| self.0.window(Span::round(grid, cell_m), patience));
        let waters = window.as_ref().and_then(|_| self.0.waters(grid, patience)).unwrap_or_else(|| self.0.sea());
        let [heights_m, damp, scree, roughness] = match window {
            Some(window) => {
                window.planes(grid, if grid.spacing_m < FINEST_CELL_M { Curve::Smooth } else { Curve::Through })
            }
            None => [
                grid.points().map(|at| self.0.landforms.at(at).raw_m as f32).collect(),
                plain(0.0),
                plain(0.0),
                plain(1.0),
            ],
        };
        let mut lie = Lie { heights_m, damp, scree, roughness, waters };
        lie.level_home(grid);
        lie
    }

    /// The same for a grid finer than any layer, one point at a time.
    pub(super) fn lie_plainly(&self, grid: &Grid) -> Lie {
        let window = self.0.made(Span::round(grid, FINEST_CELL_M));
        let values: Vec<_> = grid.points().map(|point| window.at(point, Curve::Smooth)).collect();
        let [heights_m, damp, scree, roughness] =
            [0, 1, 2, 3].map(|channel| values.iter().map(|value| value[channel]).collect());
        let waters = self.0.waters(grid, Patience::Waits).unwrap_or_else(|| self.0.sea());
        let mut lie = Lie { heights_m, damp, scree, roughness, waters };
        lie.level_home(grid);
        lie
    }
}

impl Lie {
    /// Once the heights have all their detail: raises what is under water to its surface.
    #[inline(always)]
    pub(super) fn flood(&mut self, grid: &Grid) -> Wetness {
        self.waters.flood(grid, &mut self.heights_m)
    }

    fn level_home(&mut self, grid: &Grid) {
        let reach = DVec2::splat(HOME_RADIUS_M + HOME_BLEND_M);
        for (at, point) in grid.samples_within(-reach, reach) {
            let wild = smoothstep(0.0, HOME_BLEND_M, point.length() - HOME_RADIUS_M) as f32;
            [&mut self.heights_m, &mut self.damp, &mut self.scree].into_iter().for_each(|plane| plane[at] *= wild);
            self.roughness[at] = self.roughness[at] * wild + (1.0 - wild);
        }
    }
}
