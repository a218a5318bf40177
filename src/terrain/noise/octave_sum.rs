//! Plain sums of Perlin lattices over a grid, in SIMD.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec2;
use smallvec::SmallVec;

use super::perlin_lattice::PerlinLattice;
use super::sample_blocks::SampleBlocks;
use super::simd_perlin::SimdOctave;

/// The mean size of a sample, which keeps folded noise about zero.
const MEAN_MAGNITUDE: f32 = 0.29;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OctaveShape {
    Plain,
    /// With a sharp crest wherever a lattice is zero.
    Ridged,
}

#[derive(Debug)]
pub(crate) struct OctaveSum {
    /// With their amplitudes.
    lattices: Vec<(PerlinLattice, f32)>,
    shape: OctaveShape,
}

impl OctaveSum {
    pub(crate) fn new<const N: usize>(lattices: [PerlinLattice; N], amplitudes: [f32; N], shape: OctaveShape) -> Self {
        Self { lattices: lattices.into_iter().zip(amplitudes).collect(), shape }
    }

    /// Whether samples this far apart get any of it.
    pub(crate) fn is_visible_at(&self, spacing_m: f64) -> bool {
        self.lattices.iter().any(|(lattice, _)| lattice.antialias_weight(spacing_m) > 0.0)
    }

    pub(crate) fn plane(&self, blocks: &SampleBlocks) -> Vec<f32> {
        blocks.plane(|origin, east_m, north_m, out| {
            let shown = self.lattices.iter().filter(|(lattice, _)| lattice.antialias_weight(blocks.spacing_m) > 0.0);
            let octaves: SmallVec<[(SimdOctave, f32); 6]> = shown
                .map(|(lattice, amplitude)| (SimdOctave::new(lattice, origin, blocks.spacing_m), *amplitude))
                .collect();
            dispatch!(Level::new(), simd => sum_octaves(simd, &octaves, self.shape, [east_m, north_m], out));
        })
    }

    /// The same by the `noise` crate.
    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn reference_sample(&self, point: DVec2, spacing_m: f64) -> f32 {
        let shown = self.lattices.iter().filter(|(lattice, _)| lattice.antialias_weight(spacing_m) > 0.0);
        let octave = |(lattice, amplitude): &(PerlinLattice, f32)| {
            let sample = lattice.sample(point) as f32;
            (if self.shape == OctaveShape::Ridged { MEAN_MAGNITUDE - sample.abs() } else { sample })
                * amplitude
                * lattice.antialias_weight(spacing_m) as f32
        };
        shown.map(octave).sum()
    }
}

#[inline(always)]
fn sum_octaves<S: Simd>(
    simd: S,
    octaves: &[(SimdOctave, f32)],
    shape: OctaveShape,
    [east_m, north_m]: [&[f32]; 2],
    out: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    for ((east, north), out) in
        east_m.chunks_exact(lanes).zip(north_m.chunks_exact(lanes)).zip(out.chunks_exact_mut(lanes))
    {
        let (east, north) = (S::f32s::from_slice(simd, east), S::f32s::from_slice(simd, north));
        let mut sum = S::f32s::splat(simd, 0.0);
        for (octave, amplitude) in octaves {
            let sample = octave.sample::<S>(east, north);
            let shaped = if shape == OctaveShape::Ridged { -sample.abs() + MEAN_MAGNITUDE } else { sample };
            sum += shaped * (amplitude * octave.weight);
        }
        sum.store_slice(out);
    }
}
