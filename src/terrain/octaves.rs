//! Plain sums of Perlin lattices over a grid, in SIMD.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec2;
use smallvec::SmallVec;

use super::blocks::Blocks;
use super::kernel::Placed;
use super::lattice::Lattice;

/// The mean size of a sample, which keeps folded noise about zero.
const MEAN_SIZE: f32 = 0.29;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fold {
    None,
    /// With a sharp crest wherever a lattice is zero.
    Ridges,
}

#[derive(Debug)]
pub(super) struct Octaves {
    /// With their amplitudes.
    lattices: Vec<(Lattice, f32)>,
    fold: Fold,
}

impl Octaves {
    pub(super) fn of<const N: usize>(lattices: [Lattice; N], amplitudes: [f32; N], fold: Fold) -> Self {
        Self { lattices: lattices.into_iter().zip(amplitudes).collect(), fold }
    }

    /// Whether samples this far apart get any of it.
    pub(super) fn shows_at(&self, spacing_m: f64) -> bool {
        self.lattices.iter().any(|(lattice, _)| lattice.weight(spacing_m) > 0.0)
    }

    pub(super) fn plane(&self, blocks: &Blocks) -> Vec<f32> {
        blocks.plane(|origin, east_m, north_m, out| {
            let shown = self.lattices.iter().filter(|(lattice, _)| lattice.weight(blocks.spacing_m) > 0.0);
            let placed: SmallVec<[(Placed, f32); 6]> = shown
                .map(|(lattice, amplitude)| (Placed::new(lattice, origin, blocks.spacing_m), *amplitude))
                .collect();
            dispatch!(Level::new(), simd => sum(simd, &placed, self.fold, [east_m, north_m], out));
        })
    }

    /// The same by the `noise` crate.
    pub(super) fn at(&self, point: DVec2, spacing_m: f64) -> f32 {
        let shown = self.lattices.iter().filter(|(lattice, _)| lattice.weight(spacing_m) > 0.0);
        let octave = |(lattice, amplitude): &(Lattice, f32)| {
            let sample = lattice.sample(point) as f32;
            (if self.fold == Fold::Ridges { MEAN_SIZE - sample.abs() } else { sample })
                * amplitude
                * lattice.weight(spacing_m) as f32
        };
        shown.map(octave).sum()
    }
}

#[inline(always)]
fn sum<S: Simd>(simd: S, octaves: &[(Placed, f32)], fold: Fold, [east_m, north_m]: [&[f32]; 2], out: &mut [f32]) {
    let lanes = S::f32s::LEN;
    for ((east, north), out) in
        east_m.chunks_exact(lanes).zip(north_m.chunks_exact(lanes)).zip(out.chunks_exact_mut(lanes))
    {
        let (east, north) = (S::f32s::from_slice(simd, east), S::f32s::from_slice(simd, north));
        let mut sum = S::f32s::splat(simd, 0.0);
        for (octave, amplitude) in octaves {
            let sample = octave.sample::<S>(east, north);
            let folded = if fold == Fold::Ridges { -sample.abs() + MEAN_SIZE } else { sample };
            sum += folded * (amplitude * octave.weight);
        }
        sum.store_slice(out);
    }
}
