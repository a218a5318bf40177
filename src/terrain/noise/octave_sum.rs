//! Fractal noise without slope damping: a weighted sum of Perlin octaves over a grid, in SIMD.

use fearless_simd::{Level, dispatch, prelude::*};
use smallvec::SmallVec;

use super::perlin_lattice::PerlinLattice;
use super::sample_blocks::SampleBlocks;
use super::simd_perlin::SimdOctave;

/// The mean magnitude of a Perlin sample, which is the offset that keeps ridged noise centred on zero.
const MEAN_MAGNITUDE: f32 = 0.29;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OctaveShape {
    Plain,
    /// The octave is folded, so that it has a sharp crest wherever the plain noise is zero.
    Ridged,
}

#[derive(Debug)]
pub(crate) struct OctaveSum {
    /// The lattice of each octave, with the octave's amplitude.
    lattices: Vec<(PerlinLattice, f32)>,
    shape: OctaveShape,
}

impl OctaveSum {
    pub(crate) fn new<const N: usize>(lattices: [PerlinLattice; N], amplitudes: [f32; N], shape: OctaveShape) -> Self {
        Self { lattices: lattices.into_iter().zip(amplitudes).collect(), shape }
    }

    /// Whether any octave is broad enough to show in samples `spacing_m` apart.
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

    /// The benchmark baseline: the sum at one point, computed on the `noise` crate.
    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn reference_sample(&self, point: glam::DVec2, spacing_m: f64) -> f32 {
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
