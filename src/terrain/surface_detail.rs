//! Detail that is too fine to simulate, added as noise: swells, crags, hummocks and dunes, each on the ground that
//! suits it.

use super::climate::ClimateField;
use super::erosion::BaseTerrain;
use super::noise::{NoiseStream, OctaveShape, OctaveSum, PerlinLattice, SampleBlocks, SlopeDampedPerlin};
use super::sampling::{SampleGrid, smoothstep_f32};
use super::settings::TerrainSettings;

/// The amplitude of the slope-damped noise as a share of the `height` setting: the amplitude on a plain, and the extra
/// for each unit of slope.
const SWELL_SCALE: [f32; 2] = [0.0155, 0.035];
/// The roughness at which rock starts to break through the turf, and the roughness at which it is bare.
const CRAG_ROUGHNESS: [f32; 2] = [1.6, 2.05];

#[derive(Debug)]
pub(super) struct SurfaceDetail {
    height_m: f32,
    crags: OctaveSum,
    hummocks: OctaveSum,
    dunes: OctaveSum,
}

impl SurfaceDetail {
    pub(super) fn new(settings: &TerrainSettings) -> Self {
        let (seed, size) = (settings.seed, (settings.height_m / 200.0).min(1.0) as f32);
        let crags = PerlinLattice::for_cell_sizes(seed, NoiseStream::Crags, [31.0, 13.0, 5.3, 2.1, 0.83]);
        let hummocks = PerlinLattice::for_cell_sizes(seed, NoiseStream::Hummocks, [4.7, 1.7, 0.61]);
        let dunes = PerlinLattice::for_cell_sizes(seed, NoiseStream::Dunes, [170.0, 61.0]);
        Self {
            height_m: settings.height_m as f32,
            crags: OctaveSum::new(
                crags,
                [4.5, 2.3, 1.0, 0.42, 0.16].map(|height_m| height_m * size),
                OctaveShape::Ridged,
            ),
            hummocks: OctaveSum::new(
                hummocks,
                [0.085, 0.05, 0.028].map(|height_m| height_m * size),
                OctaveShape::Plain,
            ),
            dunes: OctaveSum::new(dunes, [27.0, 6.0].map(|height_m| height_m * size), OctaveShape::Ridged),
        }
    }

    #[inline(always)]
    pub(super) fn add(
        &self,
        base: &mut BaseTerrain,
        grid: &SampleGrid,
        perlin: &SlopeDampedPerlin,
        climate: &ClimateField,
    ) {
        let blocks = SampleBlocks::new(grid);
        self.add_with(base, grid, perlin.plane(&blocks), climate, |octaves| octaves.plane(&blocks));
    }

    /// The benchmark baseline of [`Self::add`], computed one point at a time on the `noise` crate.
    #[cfg(any(test, feature = "bench"))]
    pub(super) fn reference_add(
        &self,
        base: &mut BaseTerrain,
        grid: &SampleGrid,
        settings: &TerrainSettings,
        climate: &ClimateField,
    ) {
        let swells = super::noise::reference_slope_damped_perlin(settings, grid);
        self.add_with(base, grid, swells, climate, |octaves| {
            grid.points().map(|at| octaves.reference_sample(at, grid.spacing_m)).collect()
        });
    }

    /// Adds every kind of detail, with `plane` sampling the noise. A kind is skipped only where it would add exactly
    /// nothing, so that neighbouring grids still agree.
    #[inline(always)]
    fn add_with(
        &self,
        base: &mut BaseTerrain,
        grid: &SampleGrid,
        swells: Vec<f32>,
        climate: &ClimateField,
        plane: impl Fn(&OctaveSum) -> Vec<f32>,
    ) {
        let BaseTerrain { heights_m, damp, scree, roughness, .. } = base;
        let dune_shares = self.dunes.is_visible_at(grid.spacing_m).then(|| climate.dune_shares(grid)).flatten();
        for ((height_m, swell), &roughness) in heights_m.iter_mut().zip(swells).zip(&*roughness) {
            let steepness = if roughness > 1.0 { roughness - 1.0 } else { 0.0 };
            *height_m +=
                swell * self.height_m * (SWELL_SCALE[0] * (roughness - steepness) + SWELL_SCALE[1] * steepness);
        }
        if self.crags.is_visible_at(grid.spacing_m)
            && roughness.iter().fold(false, |any, &at| any | (at > CRAG_ROUGHNESS[0]))
        {
            for ((height_m, crag_m), &roughness) in heights_m.iter_mut().zip(plane(&self.crags)).zip(&*roughness) {
                *height_m += crag_m * smoothstep_f32(CRAG_ROUGHNESS[0], CRAG_ROUGHNESS[1], roughness);
            }
        }
        if let Some(dune_shares) = &dune_shares {
            for (at, dune_m) in plane(&self.dunes).into_iter().enumerate() {
                let is_open = smoothstep_f32(0.6, 1.0, roughness[at])
                    * smoothstep_f32(1.22, 1.04, roughness[at])
                    * smoothstep_f32(0.9, 0.3, damp[at]);
                heights_m[at] += (dune_m + 8.0) * dune_shares[at] * is_open;
            }
        }
        if self.hummocks.is_visible_at(grid.spacing_m) {
            for (at, hummock_m) in plane(&self.hummocks).into_iter().enumerate() {
                let smoothed = dune_shares.as_ref().map_or(0.0, |dune_shares| dune_shares[at] * 0.8);
                heights_m[at] += hummock_m * (roughness[at] * roughness[at] * (1.0 - smoothed) + 3.0 * scree[at]);
            }
        }
    }
}
