//! The slow layer that sorts the land into plains, hills and ranges.
//!
//! It scales the kernel's noise and lifts it onto broad ridges. For every seed it leaves a plain round the origin,
//! where the town stands, with hills beyond it and ranges beyond those.
//!
//! It is written twice: on the `noise` crate for a point, and in SIMD for a grid. A test holds the two together.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{DVec2, Vec2};

use super::kernel::Placed;
use super::lattice::Lattice;

/// The plain reaches at least this far from the origin.
const HOME_RADIUS_M: f64 = 750.0;
/// Beyond the plain: where hills are fully grown, where ranges begin, and where those are fully grown.
const HILLS_GROWN_M: f64 = 1300.0;
const RANGES_BEGIN_M: f64 = 900.0;
const RANGES_GROWN_M: f64 = 6000.0;

/// The size of a lattice cell in the layer that says where ranges lie, and in the first octave of their ridges.
const REGION_CELL_M: f64 = 17_000.0;
const RIDGE_CELL_M: f64 = 5200.0;
const RIDGE_OCTAVES: usize = 4;
const HILL_CELL_M: f64 = 1500.0;
/// Keeps these lattices apart from the kernel's, which are numbered by octave.
const FIRST_LAYER: u32 = 100;

/// What the kernel's noise is scaled by, from a plain that roads cross at a few percent to the crest of a range.
const PLAIN_SCALE: f64 = 0.0155;
const HILL_SCALE: f64 = 0.085;
const RANGE_SCALE: f64 = 0.38;
/// In units of the `height` setting.
const HILL_LIFT: f64 = 0.42;
const RANGE_LIFT: f64 = 3.5;

const CREST_ROUNDING: f64 = 0.002;

/// The land is `height x (lift + scale x noise)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shaping {
    pub lift: f64,
    pub scale: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Relief {
    regions: Lattice,
    hills: Lattice,
    ridges: [Lattice; RIDGE_OCTAVES],
}

impl Relief {
    pub(super) fn new(seed: u64) -> Self {
        let lattice = |layer: usize, cell_m: f64| Lattice::new(seed, FIRST_LAYER + layer as u32, 1.0 / cell_m);
        Self {
            regions: lattice(0, REGION_CELL_M),
            hills: lattice(1, HILL_CELL_M),
            ridges: std::array::from_fn(|octave| lattice(2 + octave, RIDGE_CELL_M / f64::from(1 << octave))),
        }
    }

    pub(super) fn at(&self, point: DVec2) -> Shaping {
        let beyond_home_m = point.length() - HOME_RADIUS_M;
        if beyond_home_m <= 0.0 {
            return Shaping { lift: 0.0, scale: PLAIN_SCALE };
        }
        // Near home the region leans to mountain, so that the town has a skyline whatever the seed.
        let region = self.regions.sample(point) + 0.45 * (1.0 - smoothstep(6000.0, 16_000.0, beyond_home_m));
        let swell = self.hills.sample(point);
        let hilly = smoothstep(-0.5, -0.05, region) * smoothstep(0.0, HILLS_GROWN_M, beyond_home_m);
        let hill = hilly * smoothstep(-0.7, 0.9, swell);
        let rugged = smoothstep(-0.2, 0.55, region) * smoothstep(RANGES_BEGIN_M, RANGES_GROWN_M, beyond_home_m);
        // Bending the ridges by the swell keeps them from running straight.
        let range = if rugged > 0.0 { rugged * self.ridge(point + swell * 260.0) } else { 0.0 };
        Shaping {
            lift: hill * HILL_LIFT + range * RANGE_LIFT,
            scale: PLAIN_SCALE + hill * HILL_SCALE + range * RANGE_SCALE,
        }
    }

    /// Turns the noise at each `origin + (east_m, north_m)` into `lift + scale x noise`, as [`Self::at`] does.
    pub(super) fn shape(&self, origin: DVec2, east_m: &[f32], north_m: &[f32], noise: &mut [f32]) {
        let place = |lattice: &Lattice| Placed::new(lattice, origin, 0.0);
        let (slow, ridges) = ([&self.regions, &self.hills].map(place), self.ridges.each_ref().map(place));
        dispatch!(Level::new(), simd => shape_vectors(simd, origin.as_vec2(), &slow, &ridges, [east_m, north_m], noise));
    }

    /// From 0 on a valley floor to about 1 on a summit. Each octave grows only on the crests of the one before.
    fn ridge(&self, point: DVec2) -> f64 {
        let (mut sum, mut amplitude, mut foothold) = (0.0, 0.6, 1.0);
        for lattice in &self.ridges {
            let sample = lattice.sample(point);
            let crest = (1.0 - (sample * sample + CREST_ROUNDING).sqrt()).powi(2) * foothold;
            sum += crest * amplitude;
            foothold = crest * (2.0 - crest);
            amplitude *= 0.47;
        }
        sum
    }
}

#[inline(always)]
fn shape_vectors<S: Simd>(
    simd: S,
    origin: Vec2,
    [regions, hills]: &[Placed; 2],
    ridges: &[Placed; RIDGE_OCTAVES],
    [east_m, north_m]: [&[f32]; 2],
    noise: &mut [f32],
) {
    let (lanes, zero, one) = (S::f32s::LEN, S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let offsets = east_m.chunks_exact(lanes).zip(north_m.chunks_exact(lanes));
    for ((east, north), noise) in offsets.zip(noise.chunks_exact_mut(lanes)) {
        let (east, north) = (S::f32s::from_slice(simd, east), S::f32s::from_slice(simd, north));
        let (x, y) = (east + origin.x, north + origin.y);
        let beyond_home_m = (x * x + y * y).sqrt() - HOME_RADIUS_M as f32;
        let region = regions.sample::<S>(east, north) + (one - ease::<S>(6000.0, 16_000.0, beyond_home_m)) * 0.45;
        let swell = hills.sample::<S>(east, north);
        let hilly = ease::<S>(-0.5, -0.05, region) * ease::<S>(0.0, HILLS_GROWN_M, beyond_home_m);
        let hill = hilly * ease::<S>(-0.7, 0.9, swell);
        let rugged = ease::<S>(-0.2, 0.55, region) * ease::<S>(RANGES_BEGIN_M, RANGES_GROWN_M, beyond_home_m);
        let (mut ridge, mut amplitude, mut foothold) = (zero, 0.6, one);
        for octave in if rugged.simd_gt(zero).any_true() { &ridges[..] } else { &[] } {
            let sample = octave.sample::<S>(east + swell * 260.0, north + swell * 260.0);
            let flank = one - (sample * sample + CREST_ROUNDING as f32).sqrt();
            let crest = flank * flank * foothold;
            ridge += crest * amplitude;
            foothold = crest * (one + one - crest);
            amplitude *= 0.47;
        }
        let range = rugged * ridge;
        let scale = hill * HILL_SCALE as f32 + range * RANGE_SCALE as f32 + PLAIN_SCALE as f32;
        (hill * HILL_LIFT as f32 + range * RANGE_LIFT as f32 + scale * S::f32s::from_slice(simd, noise))
            .store_slice(noise);
    }
}

/// [`smoothstep`] of a vector.
#[inline(always)]
fn ease<S: Simd>(from: f64, to: f64, value: S::f32s) -> S::f32s {
    let t = ((value - from as f32) * (to - from).recip() as f32).max(0.0).min(1.0);
    t * t * (t * -2.0 + 3.0)
}

pub(super) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
