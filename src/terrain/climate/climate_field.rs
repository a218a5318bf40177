//! The generated climate: warmth and moisture, which change over tens of kilometres, and the noise that breaks up woods
//! and snow lines.

use glam::{DVec2, Vec4};

use crate::terrain::noise::{NoiseStream, OctaveShape, OctaveSum, PerlinLattice, SampleBlocks};
use crate::terrain::sampling::{RasterSpan, RasterWindow, SampleGrid, Spline, fast_clamp, smoothstep, smoothstep_f32};

/// The height of the tree line as a share of the height of the snow line.
pub(crate) const TREE_LINE_SHARE: f64 = 0.66;
/// The warmth and moisture around the origin for every seed, and everywhere if the climate does not vary.
const TEMPERATE: [f32; 2] = [0.5, 0.56];
/// The finest spacing at which the climate is sampled. Its features are several times larger, so finer grids
/// interpolate.
const FINEST_CELL_M: f64 = 16.0;

#[derive(Debug)]
pub(crate) struct ClimateField {
    /// Whether warmth and moisture change from place to place. They are constant under a map.
    pub varies: bool,
    warmth: OctaveSum,
    moisture: OctaveSum,
    woods_noise: OctaveSum,
    tree_line_noise: OctaveSum,
}

/// The climate at every sample of a grid, before height has any effect.
pub(crate) struct ClimatePlanes {
    /// The warmth, from about 0 in the arctic to 1 in the tropics.
    pub warmth: Vec<f32>,
    /// The moisture, from about 0 in the driest land to 1 in the wettest.
    pub moisture: Vec<f32>,
    /// Noise around zero, which is higher where trees grow better.
    pub woods_noise: Vec<f32>,
    /// Noise around zero, which raises and lowers the tree line and the snow line.
    pub tree_line_noise: Vec<f32>,
}

impl ClimateField {
    pub(crate) fn new(seed: u64, varies: bool) -> Self {
        let slow = |stream| {
            OctaveSum::new(
                PerlinLattice::for_cell_sizes(seed, stream, [71e3, 27e3, 6100.0]),
                [0.52, 0.2, 0.045],
                OctaveShape::Plain,
            )
        };
        let woods_noise = PerlinLattice::for_cell_sizes(seed, NoiseStream::Woods, [2300.0, 760.0, 230.0, 70.0]);
        Self {
            varies,
            warmth: slow(NoiseStream::Warmth),
            moisture: slow(NoiseStream::Moisture),
            woods_noise: OctaveSum::new(woods_noise, [0.6, 0.5, 0.3, 0.17], OctaveShape::Plain),
            tree_line_noise: OctaveSum::new(
                PerlinLattice::for_cell_sizes(seed, NoiseStream::TreeLine, [1700.0, 390.0]),
                [0.8, 0.5],
                OctaveShape::Plain,
            ),
        }
    }

    #[inline(always)]
    pub(crate) fn planes(&self, grid: &SampleGrid) -> ClimatePlanes {
        let span = RasterSpan::around(grid, grid.spacing_m.max(FINEST_CELL_M));
        let blocks = SampleBlocks::new(&span.grid());
        let [warmth, moisture, woods_noise, tree_line_noise] =
            [&self.warmth, &self.moisture, &self.woods_noise, &self.tree_line_noise]
                .map(|octaves| octaves.plane(&blocks));
        let node = |(at, point): (usize, DVec2)| {
            let [warmth, moisture] = self.warmth_and_moisture(point, [warmth[at], moisture[at]]);
            Vec4::new(warmth, moisture, woods_noise[at], tree_line_noise[at])
        };
        let window = RasterWindow { span, nodes: span.grid().points().enumerate().map(node).collect() };
        let [warmth, moisture, woods_noise, tree_line_noise] = window.planes(grid, Spline::BSpline);
        ClimatePlanes { warmth, moisture, woods_noise, tree_line_noise }
    }

    /// The [`aridity_index`] at every sample of a grid.
    pub(crate) fn aridities(&self, grid: &SampleGrid) -> Vec<f32> {
        let blocks = SampleBlocks::new(grid);
        let [warmth, moisture] = [&self.warmth, &self.moisture].map(|octaves| octaves.plane(&blocks));
        let at = |(at, point): (usize, DVec2)| {
            let [warmth, moisture] = self.warmth_and_moisture(point, [warmth[at], moisture[at]]);
            aridity_index(warmth, moisture)
        };
        grid.points().enumerate().map(at).collect()
    }

    /// For each sample, the share from 0 to 1 by which it is dry enough for dunes. `None` if no sample is dry enough.
    pub(crate) fn dune_shares(&self, grid: &SampleGrid) -> Option<Vec<f32>> {
        const CELL_M: f64 = 512.0;
        if !self.varies {
            return None;
        }
        let span = RasterSpan::around(grid, CELL_M);
        let nodes =
            self.aridities(&span.grid()).into_iter().map(|arid| Vec4::X * smoothstep_f32(0.8, 0.97, arid)).collect();
        let window = RasterWindow { span, nodes };
        window
            .nodes
            .iter()
            .any(|node| node.x > 0.0)
            .then(|| window.planes(grid, Spline::BSpline))
            .map(|[dune_shares, ..]| dune_shares)
    }

    /// Turns the two noises into warmth and moisture, which fade to [`TEMPERATE`] toward the origin.
    fn warmth_and_moisture(&self, point: DVec2, noise: [f32; 2]) -> [f32; 2] {
        let variation = if self.varies { smoothstep(5e3, 32e3, point.length()) as f32 } else { 0.0 };
        [0, 1].map(|part| TEMPERATE[part] + (0.5 + noise[part] - TEMPERATE[part]) * variation)
    }
}

/// The aridity: 0 where grass is green all year, 0.5 in a steppe, and 1 in a desert.
#[inline(always)]
pub(crate) fn aridity_index(warmth: f32, moisture: f32) -> f32 {
    fast_clamp(0.0, 1.0, (0.54 - moisture) * 3.0 + (warmth - 0.5) * 1.3) * smoothstep_f32(0.28, 0.46, warmth)
}
