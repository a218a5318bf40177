//! Perlin noise that never repeats. `slope_damped_perlin.rs` adds the detail to the eroded terrain, and is the whole
//! terrain when `relief = false`.

mod octave_sum;
mod perlin_lattice;
#[cfg(any(test, feature = "bench"))]
mod reference;
mod sample_blocks;
mod simd_perlin;
mod slope_damped_perlin;

pub(super) use octave_sum::{OctaveShape, OctaveSum};
pub(super) use perlin_lattice::{COLUMN_STRIDE, NoiseStream, PerlinLattice, ROW_STRIDE, mix_bits};
#[cfg(any(test, feature = "bench"))]
pub(super) use reference::reference_slope_damped_perlin;
pub(super) use sample_blocks::SampleBlocks;
pub(super) use slope_damped_perlin::SlopeDampedPerlin;
