//! Slope-damped Perlin noise on the `noise` crate, one point at a time: the baseline of the chunk benchmark.

use std::f64::consts::SQRT_2;

use glam::DVec2;

use super::perlin_lattice::PerlinLattice;
use super::simd_perlin::GRADIENT_RUN_CELLS;
use crate::terrain::sampling::SampleGrid;
use crate::terrain::settings::TerrainSettings;

/// The noise at every point of a grid, with gradients by finite differences. The crate clips its few highest summits.
pub(crate) fn reference_slope_damped_perlin(settings: &TerrainSettings, grid: &SampleGrid) -> Vec<f32> {
    const STEP_CELLS: f64 = 1e-6;
    let octaves = PerlinLattice::octaves(settings);
    let sample = |point: DVec2| {
        let (mut sum, mut amplitude_sum, mut amplitude, mut slope) = (0.0, 0.0, 1.0, DVec2::ZERO);
        for lattice in &octaves {
            let [here, east, north] = [DVec2::ZERO, DVec2::X, DVec2::Y]
                .map(|axis| lattice.sample(point + axis * STEP_CELLS / lattice.cells_per_m) / SQRT_2);
            slope += (DVec2::new(east, north) - here) / STEP_CELLS * f64::from(GRADIENT_RUN_CELLS);
            let influence = 1.0 / (1.0 + settings.gradient_power * slope.length());
            sum += here * amplitude * influence;
            amplitude_sum += amplitude;
            amplitude *= settings.persistence * (1.0 + (influence - 1.0) * settings.gradient_smoothing);
        }
        (sum / amplitude_sum) as f32
    };
    grid.points().map(sample).collect()
}
