//! The slow layer that sorts the land into plains, hills and ranges.
//!
//! It scales the kernel's noise and lifts it onto broad ridges. For every seed it leaves a plain round the origin,
//! where the town stands, with hills beyond it and ranges beyond those.

use glam::DVec2;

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

    /// From 0 on a valley floor to about 1 on a summit. Each octave grows only on the crests of the one before.
    fn ridge(&self, point: DVec2) -> f64 {
        const CREST_ROUNDING: f64 = 0.002;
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

pub(super) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
