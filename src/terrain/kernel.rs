//! The hot path: octave Perlin noise damped by slope, in SIMD chosen at run time.
//!
//! Points are f32 offsets from an f64 origin, whose lattice cell is split from its fraction before anything is
//! narrowed, so the result is as precise far from the world's origin as at it. No fused multiply-add is used, and so
//! every instruction set gives the same bits.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{DVec2, Vec2};
use smallvec::SmallVec;

use super::TerrainSettings;
use super::blocks::Blocks;
use super::lattice::{COLUMN_STRIDE, FOLD_BITS, Lattice, ROW_STRIDE, SCRAMBLE};

/// Slices handed to the kernel are a multiple of this long: the widest vector that it may use.
pub(super) const BATCH: usize = 16;

/// An octave's gradient is its change over this share of one of its own cells: see docs/terrain.md.
const GRADIENT_RUN_CELLS: f32 = 1.0 / 6.0;

const SIGN_BIT: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    octaves: Vec<Lattice>,
    persistence: f32,
    gradient_power: f32,
    gradient_smoothing: f32,
    level: Level,
}

/// An octave as seen from one origin.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    /// The origin's cell, already multiplied by the hash's strides.
    column_bits: u32,
    row_bits: u32,
    fraction: Vec2,
    cells_per_m: Vec2,
    /// Turns a gradient back to the world's axes, and gives it its unit.
    world_from_gradient: Vec2,
    /// Falls to zero for an octave too fine for the sample spacing, which would only alias.
    pub weight: f32,
}

impl Kernel {
    pub(crate) fn new(settings: &TerrainSettings) -> Self {
        let lattice = |octave| Lattice::new(settings.seed, octave, settings.frequency * f64::from(1 << octave));
        Self {
            octaves: (0..settings.octaves).map(lattice).collect(),
            persistence: settings.persistence as f32,
            gradient_power: settings.gradient_power as f32,
            gradient_smoothing: settings.gradient_smoothing as f32,
            level: Level::new(),
        }
    }

    /// Writes the noise, between -1 and 1, at each `origin + (east_m, north_m)`.
    pub(crate) fn sample(&self, origin: DVec2, spacing_m: f64, east_m: &[f32], north_m: &[f32], out: &mut [f32]) {
        assert!(out.len().is_multiple_of(BATCH) && east_m.len() == out.len() && north_m.len() == out.len());
        let placed: SmallVec<[Placed; 12]> = self.octaves.iter().map(|o| Placed::new(o, origin, spacing_m)).collect();
        dispatch!(self.level, simd => self.sample_vectors(simd, &placed, east_m, north_m, out));
    }

    pub(super) fn plane(&self, blocks: &Blocks) -> Vec<f32> {
        blocks.plane(|origin, east_m, north_m, out| self.sample(origin, blocks.spacing_m, east_m, north_m, out))
    }

    /// The same function written plainly on the `noise` crate, for benchmarks. The crate clips its few highest summits.
    pub(super) fn sample_plainly(&self, point: DVec2) -> f64 {
        const STEP_CELLS: f64 = 1e-6;
        let (mut sum, mut amplitudes, mut amplitude, mut slope) = (0.0, 0.0, 1.0, DVec2::ZERO);
        for lattice in &self.octaves {
            let [here, east, north] = [DVec2::ZERO, DVec2::X, DVec2::Y]
                .map(|axis| lattice.sample(point + axis * STEP_CELLS / lattice.cells_per_m) / std::f64::consts::SQRT_2);
            slope += (DVec2::new(east, north) - here) / STEP_CELLS * f64::from(GRADIENT_RUN_CELLS);
            let influence = 1.0 / (1.0 + f64::from(self.gradient_power) * slope.length());
            (sum, amplitudes) = (sum + here * amplitude * influence, amplitudes + amplitude);
            amplitude *= f64::from(self.persistence) * (1.0 + (influence - 1.0) * f64::from(self.gradient_smoothing));
        }
        sum / amplitudes
    }

    #[inline(always)]
    fn sample_vectors<S: Simd>(&self, simd: S, octaves: &[Placed], east_m: &[f32], north_m: &[f32], out: &mut [f32]) {
        let lanes = S::f32s::LEN;
        let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
        let offsets = east_m.chunks_exact(lanes).zip(north_m.chunks_exact(lanes));
        for ((east, north), out) in offsets.zip(out.chunks_exact_mut(lanes)) {
            let (east, north) = (S::f32s::from_slice(simd, east), S::f32s::from_slice(simd, north));
            let (mut sum, mut amplitudes, mut amplitude) = (zero, zero, one);
            let (mut slope_x, mut slope_y) = (zero, zero);
            for octave in octaves {
                let [sample, along, across] = octave.perlin::<S>(east, north);
                let back = octave.world_from_gradient;
                slope_x += along * back.x + across * back.y;
                slope_y += across * back.x - along * back.y;
                let influence = one / ((slope_x * slope_x + slope_y * slope_y).sqrt() * self.gradient_power + 1.0);
                sum += sample * octave.weight * amplitude * influence;
                amplitudes += amplitude;
                amplitude *= ((influence - 1.0) * self.gradient_smoothing + 1.0) * self.persistence;
            }
            (sum / amplitudes).store_slice(out);
        }
    }
}

impl Placed {
    pub(super) fn new(lattice: &Lattice, origin: DVec2, spacing_m: f64) -> Self {
        let cells = lattice.cells_from_world(origin);
        let cell = cells.floor();
        let weight = lattice.weight(spacing_m) as f32;
        Self {
            column_bits: (cell.x as i64 as u32).wrapping_mul(COLUMN_STRIDE),
            row_bits: (cell.y as i64 as u32).wrapping_mul(ROW_STRIDE).wrapping_add(lattice.salt),
            fraction: (cells - cell).as_vec2(),
            cells_per_m: (lattice.turn * lattice.cells_per_m).as_vec2(),
            world_from_gradient: lattice.turn.as_vec2() * (weight * GRADIENT_RUN_CELLS),
            weight,
        }
    }

    /// As [`Lattice::sample`] gives it.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(&self, east: S::f32s, north: S::f32s) -> S::f32s {
        (self.perlin::<S>(east, north)[0] * std::f32::consts::SQRT_2).max(-1.0).min(1.0)
    }

    /// The noise and its derivatives along the lattice's two axes.
    #[inline(always)]
    fn perlin<S: Simd>(&self, east: S::f32s, north: S::f32s) -> [S::f32s; 3] {
        let x = east * self.cells_per_m.x - north * self.cells_per_m.y + self.fraction.x;
        let y = east * self.cells_per_m.y + north * self.cells_per_m.x + self.fraction.y;
        let (column, row) = (x.floor(), y.floor());
        let (x, y) = (x - column, y - row);

        let west = column.to_int::<S::i32s>().bitcast::<S::u32s>() * COLUMN_STRIDE + self.column_bits;
        let row = row.to_int::<S::i32s>().bitcast::<S::u32s>() * ROW_STRIDE + self.row_bits;
        let (east, south, north) = (west + COLUMN_STRIDE, fold::<S>(row), fold::<S>(row + ROW_STRIDE));
        let [sw, sw_x, sw_y] = corner::<S>(west + south, x, y);
        let [se, se_x, se_y] = corner::<S>(east + south, x - 1.0, y);
        let [nw, nw_x, nw_y] = corner::<S>(west + north, x, y - 1.0);
        let [ne, ne_x, ne_y] = corner::<S>(east + north, x - 1.0, y - 1.0);

        let ([u, du], [v, dv]) = (quintic::<S>(x), quintic::<S>(y));
        let (low, high) = (lerp::<S>(sw, se, u), lerp::<S>(nw, ne, u));
        [
            lerp::<S>(low, high, v),
            lerp::<S>(lerp::<S>(sw_x, se_x, u), lerp::<S>(nw_x, ne_x, u), v) + du * lerp::<S>(se - sw, ne - nw, v),
            lerp::<S>(lerp::<S>(sw_y, se_y, u), lerp::<S>(nw_y, ne_y, u), v) + dv * (high - low),
        ]
    }
}

#[inline(always)]
fn fold<S: Simd>(bits: S::u32s) -> S::u32s {
    (bits ^ (bits >> FOLD_BITS)) * SCRAMBLE
}

/// A corner's ramp at an offset from it, and the ramp's gradient. That is (±1, ±1), so only signs are flipped.
#[inline(always)]
fn corner<S: Simd>(cell_bits: S::u32s, x: S::f32s, y: S::f32s) -> [S::f32s; 3] {
    let hash = fold::<S>(cell_bits);
    let (sign_x, sign_y) = (hash & SIGN_BIT, (hash << 1) & SIGN_BIT);
    let ramp_x = (x.bitcast::<S::u32s>() ^ sign_x).bitcast::<S::f32s>();
    let ramp_y = (y.bitcast::<S::u32s>() ^ sign_y).bitcast::<S::f32s>();
    [ramp_x + ramp_y, (sign_x | 1f32.to_bits()).bitcast(), (sign_y | 1f32.to_bits()).bitcast()]
}

/// Perlin's fade curve and its derivative.
#[inline(always)]
fn quintic<S: Simd>(t: S::f32s) -> [S::f32s; 2] {
    let bump = t * t - t;
    [t * t * t * (t * (t * 6.0 - 15.0) + 10.0), bump * bump * 30.0]
}

#[inline(always)]
fn lerp<S: Simd>(from: S::f32s, to: S::f32s, share: S::f32s) -> S::f32s {
    from + (to - from) * share
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The formula written plainly on the `noise` crate, with gradients by finite differences. The crate's noise
    /// is √2 times the kernel's, and then clipped to ±1: this is `None` on the few summits where that bites.
    fn reference(kernel: &Kernel, settings: &TerrainSettings, point: DVec2) -> Option<f64> {
        let (mut sum, mut amplitudes, mut amplitude, mut slope) = (0.0, 0.0, 1.0, DVec2::ZERO);
        for lattice in &kernel.octaves {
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
    fn kernel_matches_the_noise_crate_near_and_far() {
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
            let kernel = Kernel::new(&settings);
            let origin = (DVec2::new(random.f64(), random.f64()) - 0.5) * 10f64.powi(case % 10);
            let (east, north, mut out) = (random_offsets(&mut random), random_offsets(&mut random), [0.0; 64]);
            kernel.sample(origin, 0.0, &east, &north, &mut out);
            for i in 0..out.len() {
                let point = origin + Vec2::new(east[i], north[i]).as_dvec2();
                let Some(expected) = reference(&kernel, &settings, point) else { continue };
                compared += 1;
                assert!((f64::from(out[i]) - expected).abs() < 2e-5, "{} is not {expected} near {origin}", out[i]);
            }
        }
        assert!(compared > 11_000, "only {compared} of 12,800 points were compared");
    }

    #[test]
    fn the_baseline_instruction_set_gives_the_same_bits_as_the_best() {
        let best = Kernel::new(&TerrainSettings::default());
        let baseline = Kernel { level: Level::baseline(), ..best.clone() };
        let mut random = fastrand::Rng::with_seed(2);
        let (east, north) = (random_offsets(&mut random), random_offsets(&mut random));
        let [a, b] = [best, baseline].map(|kernel| {
            let mut out = [0.0; 64];
            kernel.sample(DVec2::new(-7e5, 3e6), 1.0, &east, &north, &mut out);
            out
        });
        assert_eq!(a, b);
    }
}
