//! Warmth and moisture, which change over tens of kilometres, and the noise that breaks up woods and snow lines.

use glam::{DVec2, Vec4};

use super::blocks::Blocks;
use super::grid::Grid;
use super::lattice::{Lattice, Layer};
use super::octaves::{Fold, Octaves};
use super::ramp::{ramp, smoothstep, within};
use super::window::{Curve, Span, Window};

/// Warmth and moisture round the town, whatever the seed, and wherever the climate does not vary.
const TEMPERATE: [f32; 2] = [0.5, 0.56];
/// Nothing here is finer than a few of these, so finer grids interpolate.
const FINEST_CELL_M: f64 = 16.0;

#[derive(Debug)]
pub(super) struct Climate {
    pub varies: bool,
    warmth: Octaves,
    moisture: Octaves,
    groves: Octaves,
    lines: Octaves,
}

/// Over a grid, before height has any say.
pub(super) struct Weather {
    /// From about 0 in the arctic to 1 in the tropics.
    pub warmth: Vec<f32>,
    /// From about 0 to 1.
    pub moisture: Vec<f32>,
    /// About zero, and higher where trees do better.
    pub groves: Vec<f32>,
    /// About zero, and higher where the tree line and the snow line are.
    pub lines: Vec<f32>,
}

impl Climate {
    pub(super) fn new(seed: u64, varies: bool) -> Self {
        let slow = |layer| Octaves::of(Lattice::set(seed, layer, [71e3, 27e3, 6100.0]), [0.52, 0.2, 0.045], Fold::None);
        let groves = Lattice::set(seed, Layer::Woods, [2300.0, 760.0, 230.0, 70.0]);
        Self {
            varies,
            warmth: slow(Layer::Warmth),
            moisture: slow(Layer::Moisture),
            groves: Octaves::of(groves, [0.6, 0.5, 0.3, 0.17], Fold::None),
            lines: Octaves::of(Lattice::set(seed, Layer::Lines, [1700.0, 390.0]), [0.8, 0.5], Fold::None),
        }
    }

    #[inline(always)]
    pub(super) fn over(&self, grid: &Grid) -> Weather {
        let span = Span::round(grid, grid.spacing_m.max(FINEST_CELL_M));
        let blocks = Blocks::new(&span.grid());
        let [warmth, moisture, groves, lines] =
            [&self.warmth, &self.moisture, &self.groves, &self.lines].map(|octaves| octaves.plane(&blocks));
        let node = |(at, point): (usize, DVec2)| {
            let [warmth, moisture] = self.tempered(point, [warmth[at], moisture[at]]);
            Vec4::new(warmth, moisture, groves[at], lines[at])
        };
        let window = Window { span, nodes: span.grid().points().enumerate().map(node).collect() };
        let [warmth, moisture, groves, lines] = window.planes(grid, Curve::Smooth);
        Weather { warmth, moisture, groves, lines }
    }

    /// As [`aridity`] has it.
    pub(super) fn aridities(&self, grid: &Grid) -> Vec<f32> {
        let blocks = Blocks::new(grid);
        let [warmth, moisture] = [&self.warmth, &self.moisture].map(|octaves| octaves.plane(&blocks));
        let at = |(at, point): (usize, DVec2)| {
            let [warmth, moisture] = self.tempered(point, [warmth[at], moisture[at]]);
            aridity(warmth, moisture)
        };
        grid.points().enumerate().map(at).collect()
    }

    /// From 0 to 1 where it is dry enough for dunes. `None` if that is nowhere on the grid.
    pub(super) fn sands(&self, grid: &Grid) -> Option<Vec<f32>> {
        const CELL_M: f64 = 512.0;
        if !self.varies {
            return None;
        }
        let span = Span::round(grid, CELL_M);
        let nodes = self.aridities(&span.grid()).into_iter().map(|arid| Vec4::X * ramp(0.8, 0.97, arid)).collect();
        let window = Window { span, nodes };
        window
            .nodes
            .iter()
            .any(|node| node.x > 0.0)
            .then(|| window.planes(grid, Curve::Smooth))
            .map(|[sands, ..]| sands)
    }

    fn tempered(&self, point: DVec2, noise: [f32; 2]) -> [f32; 2] {
        let foreign = if self.varies { smoothstep(5e3, 32e3, point.length()) as f32 } else { 0.0 };
        [0, 1].map(|part| TEMPERATE[part] + (0.5 + noise[part] - TEMPERATE[part]) * foreign)
    }
}

/// From 0 where grass is green all year, through a steppe at a half, to 1 in a desert.
#[inline(always)]
pub(super) fn aridity(warmth: f32, moisture: f32) -> f32 {
    within(0.0, 1.0, (0.54 - moisture) * 3.0 + (warmth - 0.5) * 1.3) * ramp(0.28, 0.46, warmth)
}
