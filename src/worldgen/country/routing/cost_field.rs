//! How costly a region's land is to build a road on, in a coarse grid.
//!
//! All costs in the search for a road are in metres of straight, level road.

use std::f64::consts::TAU;

use glam::{DVec2, IVec2};

use crate::terrain::SampledTerrain;
use crate::worldgen::country::region::{Region, RngStream};

pub(super) const COST_CELL_M: f64 = 64.0;
pub(super) const COST_GRID_SIDE: i32 = (Region::SIDE_M / COST_CELL_M) as i32;
/// The cost of a metre of bridge.
pub(super) const BRIDGE_COST: f64 = 13.0;
/// The cost of a metre of tunnel.
pub(super) const TUNNEL_COST: f64 = 18.0;
/// A metre of road on a hillside costs this factor times the square of the hillside's slope.
const SIDE_SLOPE_COST: f64 = 1.3;
/// The farthest from a shore that a bridge goes. Water beyond that is open water, which no road crosses.
const MAX_BRIDGE_REACH_M: f64 = 170.0;

/// The cost of building on each cell of a region's land.
pub(crate) struct CostField {
    pub corner: DVec2,
    pub cells: Vec<CostCell>,
}

#[derive(Clone, Copy)]
pub(crate) struct CostCell {
    pub height_m: f64,
    pub slope: f64,
    /// The cost of a metre of road on the ground.
    pub cost: f64,
    pub is_wet: bool,
    pub is_open_water: bool,
}

fn all_cells() -> impl Iterator<Item = IVec2> {
    (0..COST_GRID_SIDE * COST_GRID_SIDE).map(|at| IVec2::new(at % COST_GRID_SIDE, at / COST_GRID_SIDE))
}

#[inline]
pub(super) fn cost_cell_index(cell: IVec2) -> usize {
    let cell = cell.clamp(IVec2::ZERO, IVec2::splat(COST_GRID_SIDE - 1));
    (cell.y * COST_GRID_SIDE + cell.x) as usize
}

impl CostField {
    pub(crate) fn new(terrain: &SampledTerrain, region: Region, seed: u64) -> Self {
        let (corner, mut rng) = (region.aabb().min, region.rng(seed, RngStream::LandCost));
        // A few random waves make some land dearer than other land, which bends roads across a plain.
        let waves = [1900.0, 1300.0, 900.0]
            .map(|length_m| (DVec2::from_angle(rng.f64() * TAU) * TAU / length_m, rng.f64() * TAU));
        let cell = |cell: IVec2| {
            let offset = (cell.as_dvec2() + 0.5) * COST_CELL_M;
            let at = corner + offset;
            let random_cost =
                waves.iter().map(|(wave, phase)| 0.075 * (1.0 + (wave.dot(offset) + phase).sin())).sum::<f64>();
            let slope = terrain.gradient(at, 24.0).length().min(2.0);
            let is_wet = terrain.depth_m(at) > 0.0;
            let has_shore = || {
                (0..8).any(|bearing| {
                    terrain.depth_m(at + DVec2::from_angle(f64::from(bearing) * TAU / 8.0) * MAX_BRIDGE_REACH_M) < 0.0
                })
            };
            let cost = 1.0 + random_cost + SIDE_SLOPE_COST * slope * slope;
            CostCell { height_m: terrain.height_m(at), slope, cost, is_wet, is_open_water: is_wet && !has_shore() }
        };
        Self { corner, cells: all_cells().map(cell).collect() }
    }

    pub(crate) fn land_share(&self) -> f64 {
        self.cells.iter().filter(|cell| !cell.is_wet).count() as f64 / self.cells.len() as f64
    }

    /// The cost of a metre of road on the ground at a point. `None` on open water.
    #[inline]
    pub(super) fn cost(&self, at: DVec2) -> Option<f64> {
        let cell = &self.cells[cost_cell_index(((at - self.corner) * COST_CELL_M.recip()).as_ivec2())];
        (!cell.is_open_water).then_some(cell.cost)
    }
}
