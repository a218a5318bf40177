//! What is too fine to simulate, as a function of position: swells, crags, hummocks and dunes, each on its own ground.

use super::TerrainSettings;
use super::blocks::Blocks;
use super::climate::Climate;
use super::grid::Grid;
use super::kernel::Kernel;
use super::landscape::Lie;
use super::lattice::{Lattice, Layer};
use super::octaves::{Fold, Octaves};
use super::ramp::ramp;

/// What the kernel's noise is scaled by, in units of the `height` setting: on a plain, and more for each unit of slope.
const SWELL: [f32; 2] = [0.0155, 0.035];
/// The roughness from which rock breaks through the turf, and at which it is bare.
const CRAGGY: [f32; 2] = [1.6, 2.05];

#[derive(Debug)]
pub(super) struct Roughness {
    height_m: f32,
    crags: Octaves,
    hummocks: Octaves,
    dunes: Octaves,
}

impl Roughness {
    pub(super) fn new(settings: &TerrainSettings) -> Self {
        let (seed, size) = (settings.seed, (settings.height_m / 200.0).min(1.0) as f32);
        let crags = Lattice::set(seed, Layer::Crags, [31.0, 13.0, 5.3, 2.1, 0.83]);
        let hummocks = Lattice::set(seed, Layer::Hummocks, [4.7, 1.7, 0.61]);
        let dunes = Lattice::set(seed, Layer::Dunes, [170.0, 61.0]);
        Self {
            height_m: settings.height_m as f32,
            crags: Octaves::of(crags, [4.5, 2.3, 1.0, 0.42, 0.16].map(|height_m| height_m * size), Fold::Ridges),
            hummocks: Octaves::of(hummocks, [0.085, 0.05, 0.028].map(|height_m| height_m * size), Fold::None),
            dunes: Octaves::of(dunes, [27.0, 6.0].map(|height_m| height_m * size), Fold::Ridges),
        }
    }

    #[inline(always)]
    pub(super) fn add(&self, lie: &mut Lie, grid: &Grid, kernel: &Kernel, climate: &Climate) {
        let blocks = Blocks::new(grid);
        self.add_from(lie, grid, kernel.plane(&blocks), climate, |octaves| octaves.plane(&blocks));
    }

    /// The same by the `noise` crate.
    pub(super) fn add_plainly(&self, lie: &mut Lie, grid: &Grid, kernel: &Kernel, climate: &Climate) {
        let swells = grid.points().map(|point| kernel.sample_plainly(point) as f32).collect();
        self.add_from(lie, grid, swells, climate, |octaves| {
            grid.points().map(|at| octaves.at(at, grid.spacing_m)).collect()
        });
    }

    /// A kind of noise is skipped only where it would add exactly nothing, so that neighbouring grids still agree.
    #[inline(always)]
    fn add_from(
        &self,
        lie: &mut Lie,
        grid: &Grid,
        swells: Vec<f32>,
        climate: &Climate,
        plane: impl Fn(&Octaves) -> Vec<f32>,
    ) {
        let Lie { heights_m, damp, scree, roughness, .. } = lie;
        let sands = self.dunes.shows_at(grid.spacing_m).then(|| climate.sands(grid)).flatten();
        for ((height_m, swell), &roughness) in heights_m.iter_mut().zip(swells).zip(&*roughness) {
            let steepness = if roughness > 1.0 { roughness - 1.0 } else { 0.0 };
            *height_m += swell * self.height_m * (SWELL[0] * (roughness - steepness) + SWELL[1] * steepness);
        }
        if self.crags.shows_at(grid.spacing_m) && roughness.iter().fold(false, |any, &at| any | (at > CRAGGY[0])) {
            for ((height_m, crag_m), &roughness) in heights_m.iter_mut().zip(plane(&self.crags)).zip(&*roughness) {
                *height_m += crag_m * ramp(CRAGGY[0], CRAGGY[1], roughness);
            }
        }
        if let Some(sands) = &sands {
            for (at, dune_m) in plane(&self.dunes).into_iter().enumerate() {
                let is_open =
                    ramp(0.6, 1.0, roughness[at]) * ramp(1.22, 1.04, roughness[at]) * ramp(0.9, 0.3, damp[at]);
                heights_m[at] += (dune_m + 8.0) * sands[at] * is_open;
            }
        }
        if self.hummocks.shows_at(grid.spacing_m) {
            for (at, hummock_m) in plane(&self.hummocks).into_iter().enumerate() {
                let smoothed = sands.as_ref().map_or(0.0, |sands| sands[at] * 0.8);
                heights_m[at] += hummock_m * (roughness[at] * roughness[at] * (1.0 - smoothed) + 3.0 * scree[at]);
            }
        }
    }
}
