//! A chunk as the GPU takes it: small pictures with a texel for each vertex.
//!
//! The land is shaded from them pixel by pixel, so skipping vertices loses no detail but that of the outline. Normals
//! come from a sampled border, so neighbours agree along edges. A chunk morphs toward its parent's own pictures.

use fearless_simd::{Level, dispatch};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::chunk::BORDERED;
use super::earthworks::ROAD_CLEARANCE_M;
use super::habitat::Shares;
use super::indices::{STRIDES, straying_m};
use super::ramp::within;
use super::samples::nearest;
use super::{Bore, CHUNK_QUADS, CHUNK_SIDE, ChunkKey, ChunkSamples, CoverTexel, Ground};

const VERTICES: usize = CHUNK_SIDE * CHUNK_SIDE;
/// The full half width of a river's thread, in quads. `terrain.wgsl` has the same.
const WIDEST_THREAD: f32 = 1.25;

/// Row by row from the south-west.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ChunkMesh {
    pub key: ChunkKey,
    pub heights_m: Vec<f32>,
    /// The normal's east and north parts, the water's depth in metres, and quads to the left of a river's thread.
    pub shapes: Vec<[f16; 4]>,
    /// A byte each: woods, damp, scree and the thread's half width; then aridity, warmth, altitude and how far it is cleared.
    pub shares: [Vec<[u8; 4]>; 2],
    /// The lowest and the highest of each quarter.
    pub extremes_m: [[f32; 2]; 4],
    /// How far the surface strays when drawn with each of [`STRIDES`]: infinite if it might rise through a road.
    pub errors_m: [f32; STRIDES.len()],
    pub cover: Option<Vec<CoverTexel>>,
    /// The tunnels that its surface passes through.
    pub bores: Vec<Bore>,
}

impl ChunkMesh {
    pub(crate) fn build(ground: &Ground, key: ChunkKey) -> Self {
        Self::of(ground, ChunkSamples::generate(ground, key))
    }

    pub(crate) fn of(ground: &Ground, samples: ChunkSamples) -> Self {
        dispatch!(Level::new(), _simd => Self::for_each_instruction_set(ground, samples))
    }

    #[inline(always)]
    fn for_each_instruction_set(ground: &Ground, samples: ChunkSamples) -> Self {
        let (key, land) = (samples.key, samples.land());
        let spacing_m = key.spacing_m() as f32;
        let shares = Shares::of(ground, &key.bordered_grid(), &land);
        let bordered_m: Vec<f32> = land.heights_m.iter().map(|&height_m| height_m as f32).collect();
        let [mut aside, mut half_widths] = [(); 2].map(|()| vec![0.0; bordered_m.len()]);
        for ((aside, half_width), [aside_m, half_width_m]) in
            aside.iter_mut().zip(&mut half_widths).zip(&land.wetness.threads_m)
        {
            (*aside, *half_width) = (aside_m / spacing_m, half_width_m / (spacing_m * WIDEST_THREAD));
        }
        let heights_m = inner(&bordered_m);
        let has_road = ground.may_have_road(key);
        let mut errors_m = [0.0; STRIDES.len()];
        for (error_m, stride) in errors_m.iter_mut().zip(STRIDES).skip(1) {
            let [above_m, below_m] = straying_m(&heights_m, stride);
            // A stride that skipped vertices could also pass through a bore that is not listed.
            let fouls_road = has_road && above_m > ROAD_CLEARANCE_M as f32 * 0.5 || !samples.bores.is_empty();
            *error_m = if fouls_road { f32::INFINITY } else { above_m.max(below_m) };
        }
        Self {
            key,
            shapes: shapes(&bordered_m, spacing_m, &land.wetness.depths_m, &aside),
            shares: [
                bytes([&shares.woods, &shares.damp, &shares.scree, &half_widths]),
                bytes([&shares.arid, &shares.warmth, &shares.altitude, &shares.cleared]),
            ],
            extremes_m: [
                extremes(&heights_m, 0),
                extremes(&heights_m, 1),
                extremes(&heights_m, 2),
                extremes(&heights_m, 3),
            ],
            heights_m,
            errors_m,
            cover: samples.cover,
            bores: samples.bores,
        }
    }
}

/// Without its border.
#[inline(always)]
fn inner<T: Copy>(bordered: &[T]) -> Vec<T> {
    let mut inner = Vec::with_capacity(VERTICES);
    (1..=CHUNK_SIDE).for_each(|row| inner.extend_from_slice(&bordered[row * BORDERED + 1..][..CHUNK_SIDE]));
    inner
}

#[inline(always)]
fn shapes(heights_m: &[f32], spacing_m: f32, depths_m: &[f32], aside: &[f32]) -> Vec<[f16; 4]> {
    let (mut shapes, mut line) = (bytemuck::zeroed_vec::<[f16; 4]>(VERTICES), [[0.0; 4]; CHUNK_SIDE]);
    for (row, out) in shapes.chunks_exact_mut(CHUNK_SIDE).enumerate() {
        let first = (row + 1) * BORDERED + 1;
        let [west, east, south, north] =
            [first - 1, first + 1, first - BORDERED, first + BORDERED].map(|at| &heights_m[at..][..CHUNK_SIDE]);
        let (depths_m, aside) = (&depths_m[first..][..CHUNK_SIDE], &aside[first..][..CHUNK_SIDE]);
        for at in 0..CHUNK_SIDE {
            let (fall_east, fall_north) = (west[at] - east[at], south[at] - north[at]);
            let scale = (fall_east * fall_east + fall_north * fall_north + 4.0 * spacing_m * spacing_m).sqrt().recip();
            line[at] = [fall_east * scale, fall_north * scale, depths_m[at], aside[at]];
        }
        out.as_flattened_mut().convert_from_f32_slice(line.as_flattened());
    }
    shapes
}

#[inline(always)]
fn bytes(planes: [&[f32]; 4]) -> Vec<[u8; 4]> {
    let mut words = vec![0u32; BORDERED * BORDERED];
    for (shift, plane) in [0, 8, 16, 24].into_iter().zip(planes) {
        for (word, &share) in words.iter_mut().zip(plane) {
            *word |= (nearest(within(0.0, 1.0, share) * 255.0) as u32) << shift;
        }
    }
    inner(&words).into_iter().map(u32::to_le_bytes).collect()
}

#[inline(always)]
fn extremes(heights_m: &[f32], quarter: usize) -> [f32; 2] {
    const HALF: usize = CHUNK_QUADS / 2;
    let first = (quarter >> 1) * HALF * CHUNK_SIDE + (quarter & 1) * HALF;
    let [mut lows, mut highs] = [[heights_m[first]; HALF + 1]; 2];
    for row in 0..=HALF {
        for ((low, high), &height_m) in
            lows.iter_mut().zip(&mut highs).zip(&heights_m[first + row * CHUNK_SIDE..][..=HALF])
        {
            (*low, *high) =
                (if height_m < *low { height_m } else { *low }, if height_m > *high { height_m } else { *high });
        }
    }
    [lows.into_iter().fold(f32::MAX, f32::min), highs.into_iter().fold(f32::MIN, f32::max)]
}
