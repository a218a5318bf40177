//! Slope-damped Perlin noise: a sum of octaves in which steep ground gets less detail than level ground.
//!
//! Plain fractal noise is equally rough everywhere. Real mountains are not, because loose material slides off their
//! flanks. Here each octave adds its gradient to a running slope, and counts for less the steeper that slope is:
//!
//! ```text
//! slope = (0, 0); amplitude = 1
//! for each octave:
//!     slope         += gradient
//!     influence      = 1 / (1 + gradient_power × |slope|)
//!     sum           += value × amplitude × influence
//!     amplitude_sum += amplitude
//!     amplitude     *= persistence × lerp(1, influence, gradient_smoothing)
//! noise = sum / amplitude_sum
//! ```
//!
//! Flanks come out smooth, while ridges and valley floors, where the slope is near zero, keep all their detail.
//! [`SlopeDampedPerlin::sum_octaves`] is that loop, for a batch of points. `simd_perlin.rs` has one octave.
//! `reference.rs` and the test below repeat the formula to check it, so a change must be made there too.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec2;
use smallvec::SmallVec;

use super::perlin_lattice::PerlinLattice;
use super::sample_blocks::{SIMD_BATCH, SampleBlocks};
use super::simd_perlin::{LatticeCell, SimdOctave};
use crate::terrain::settings::TerrainSettings;

/// The number of vectors of points that go through the octaves together.
const BATCH_VECTORS: usize = 16;

/// The noise of one scene: its octaves, and the three settings that shape their sum.
#[derive(Clone, Debug)]
pub(crate) struct SlopeDampedPerlin {
    /// The octaves from the broadest to the finest, each with twice the frequency of the one before.
    octaves: Vec<PerlinLattice>,
    /// The ratio of each octave's amplitude to that of the one before, on level ground.
    persistence: f32,
    /// How strongly slope damps an octave. Zero gives plain fractal noise.
    gradient_power: f32,
    /// The share of an octave's damping that is passed on to all finer octaves.
    gradient_smoothing: f32,
    instruction_set: Level,
}

impl SlopeDampedPerlin {
    pub(crate) fn new(settings: &TerrainSettings) -> Self {
        Self {
            octaves: PerlinLattice::octaves(settings),
            persistence: settings.persistence as f32,
            gradient_power: settings.gradient_power as f32,
            gradient_smoothing: settings.gradient_smoothing as f32,
            instruction_set: Level::new(),
        }
    }

    /// The noise, between -1 and 1, at some vectors of points that are given as offsets from the octaves' origin. An
    /// octave's steps depend on each other, so all the vectors take one before the next and keep the processor busy.
    #[inline(always)]
    fn sum_octaves<S: Simd>(&self, simd: S, octaves: &[SimdOctave], offsets_m: [&[f32]; 2], out: &mut [f32]) {
        let (zero, one, lanes) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0), S::f32s::LEN);
        let mut totals = [[zero, zero, zero, zero, one]; BATCH_VECTORS];
        let (totals, mut samples) = (&mut totals[..out.len() / lanes], [[zero; 3]; BATCH_VECTORS]);
        let mut cells = [LatticeCell::<S> { within: [zero; 2], hashes: [zero.bitcast(); 4] }; BATCH_VECTORS];
        for octave in octaves {
            let points = offsets_m[0].chunks_exact(lanes).zip(offsets_m[1].chunks_exact(lanes));
            for (cell, (east_m, north_m)) in cells.iter_mut().zip(points) {
                *cell = octave.cell::<S>(S::f32s::from_slice(simd, east_m), S::f32s::from_slice(simd, north_m));
            }
            for (sample, cell) in samples.iter_mut().zip(&cells[..totals.len()]) {
                *sample = octave.sample_with_gradient::<S>(cell);
            }
            for ([slope_x, slope_y, sum, amplitude_sum, amplitude], &[value, gradient_x, gradient_y]) in
                totals.iter_mut().zip(&samples)
            {
                *slope_x += gradient_x;
                *slope_y += gradient_y;
                let steepness = (*slope_x * *slope_x + *slope_y * *slope_y).sqrt();
                let influence = one / (steepness * self.gradient_power + 1.0);
                *sum += value * *amplitude * influence;
                *amplitude_sum += *amplitude;
                *amplitude *= ((influence - 1.0) * self.gradient_smoothing + 1.0) * self.persistence;
            }
        }
        for (&[_, _, sum, amplitude_sum, _], out) in totals.iter().zip(out.chunks_exact_mut(lanes)) {
            (sum / amplitude_sum).store_slice(out);
        }
    }

    /// The noise at every point of a grid, row by row.
    pub(crate) fn plane(&self, blocks: &SampleBlocks) -> Vec<f32> {
        blocks.plane(|origin, east_m, north_m, out| self.sample(origin, blocks.spacing_m, east_m, north_m, out))
    }

    /// Writes the noise at each `origin + (east_m, north_m)`. Octaves too fine for `spacing_m` fade out.
    pub(crate) fn sample(&self, origin: DVec2, spacing_m: f64, east_m: &[f32], north_m: &[f32], out: &mut [f32]) {
        assert!(out.len().is_multiple_of(SIMD_BATCH) && east_m.len() == out.len() && north_m.len() == out.len());
        let octaves: SmallVec<[SimdOctave; 12]> =
            self.octaves.iter().map(|lattice| SimdOctave::new(lattice, origin, spacing_m)).collect();
        dispatch!(self.instruction_set, simd => self.sample_vectors(simd, &octaves, [east_m, north_m], out));
    }

    /// Cuts the points into batches of vectors of the instruction set's width.
    #[inline(always)]
    fn sample_vectors<S: Simd>(&self, simd: S, octaves: &[SimdOctave], offsets_m: [&[f32]; 2], out: &mut [f32]) {
        let (batch, [east_m, north_m]) = (BATCH_VECTORS * S::f32s::LEN, offsets_m);
        for ((east_m, north_m), out) in east_m.chunks(batch).zip(north_m.chunks(batch)).zip(out.chunks_mut(batch)) {
            self.sum_octaves(simd, octaves, [east_m, north_m], out);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::terrain::noise::simd_perlin::GRADIENT_RUN_CELLS;

    /// The formula written plainly on the `noise` crate, with gradients by central differences. The crate's noise is √2
    /// times the SIMD noise and is then clipped to ±1, so this returns `None` on the few summits that are clipped.
    fn reference(perlin: &SlopeDampedPerlin, settings: &TerrainSettings, point: DVec2) -> Option<f64> {
        let (mut sum, mut amplitudes, mut amplitude, mut slope) = (0.0, 0.0, 1.0, DVec2::ZERO);
        for lattice in &perlin.octaves {
            if lattice.sample(point).abs() > 0.995 {
                return None;
            }
            let sample = |point| lattice.sample(point) / std::f64::consts::SQRT_2;
            let step_cells = 1e-3;
            let change = |axis: DVec2| {
                let step = axis * step_cells / lattice.cells_per_m;
                (sample(point + step) - sample(point - step)) / (2.0 * step_cells)
            };
            slope += DVec2::new(change(DVec2::X), change(DVec2::Y)) * f64::from(GRADIENT_RUN_CELLS);
            let influence = 1.0 / (1.0 + settings.gradient_power * slope.length());
            sum += sample(point) * amplitude * influence;
            amplitudes += amplitude;
            amplitude *= settings.persistence * (1.0 + (influence - 1.0) * settings.gradient_smoothing);
        }
        Some(sum / amplitudes)
    }

    fn random_offsets(random: &mut fastrand::Rng) -> [f32; 64] {
        std::array::from_fn(|_| random.f32() * 256.0 - 128.0)
    }

    #[test]
    fn simd_noise_matches_the_noise_crate_near_the_origin_and_far_from_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for case in 0..200 {
            let settings = TerrainSettings {
                seed: random.u64(..),
                octaves: random.u32(1..=7),
                frequency: 0.0005 + random.f64() * 0.005,
                persistence: random.f64() * 0.7,
                gradient_power: random.f64() * 6.0,
                gradient_smoothing: random.f64(),
                ..TerrainSettings::default()
            };
            let perlin = SlopeDampedPerlin::new(&settings);
            let origin = (DVec2::new(random.f64(), random.f64()) - 0.5) * 10f64.powi(case % 10);
            let (east, north, mut out) = (random_offsets(&mut random), random_offsets(&mut random), [0.0; 64]);
            perlin.sample(origin, 0.0, &east, &north, &mut out);
            for i in 0..out.len() {
                let point = origin + Vec2::new(east[i], north[i]).as_dvec2();
                let Some(expected) = reference(&perlin, &settings, point) else { continue };
                compared += 1;
                assert!((f64::from(out[i]) - expected).abs() < 2e-5, "{} is not {expected} near {origin}", out[i]);
            }
        }
        assert!(compared > 11_000, "only {compared} of 12,800 points were compared");
    }

    #[test]
    fn the_baseline_instruction_set_gives_the_same_bits_as_the_best() {
        let best = SlopeDampedPerlin::new(&TerrainSettings::default());
        let baseline = SlopeDampedPerlin { instruction_set: Level::baseline(), ..best.clone() };
        let mut random = fastrand::Rng::with_seed(2);
        let (east, north) = (random_offsets(&mut random), random_offsets(&mut random));
        let [a, b] = [best, baseline].map(|perlin| {
            let mut out = [0.0; 64];
            perlin.sample(DVec2::new(-7e5, 3e6), 1.0, &east, &north, &mut out);
            out
        });
        assert_eq!(a, b);
    }
}
