//! A chunk as the GPU takes it: small textures with a texel for each vertex.
//!
//! The land is shaded from these textures pixel by pixel, so skipping vertices loses detail only in the outline.
//! Normals come from a sampled border, so neighbouring chunks agree along their edges. A chunk morphs toward the
//! textures of its parent.

use fearless_simd::{Level, dispatch};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::cover::CoverTexel;
use super::indices::{VERTEX_STRIDES, stride_error_m};
use super::key::{BORDERED_SIDE, CHUNK_QUADS, CHUNK_SIDE, ChunkKey};
use super::samples::{ChunkSamples, fast_round};
use crate::terrain::biomes::BiomeInputs;
use crate::terrain::earthworks::{ROAD_CLEARANCE_M, TunnelBore};
use crate::terrain::ground::Ground;
use crate::terrain::sampling::fast_clamp;

const VERTICES: usize = CHUNK_SIDE * CHUNK_SIDE;
/// The half width, in quads, that a byte of 255 stands for in a narrow river. `terrain_shading.wgsl` repeats this
/// constant.
const MAX_NARROW_RIVER_QUADS: f32 = 1.25;

/// The textures of one chunk, each stored row by row from the south-west.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ChunkMesh {
    pub key: ChunkKey,
    pub heights_m: Vec<f32>,
    /// For each vertex: the normal's east and north parts, the water's depth in metres, and the offset in quads to the
    /// left of a narrow river's centre line.
    pub normals_and_water: Vec<[f16; 4]>,
    /// Two textures of bytes. The first holds woods, damp, scree and a narrow river's half width. The second holds
    /// aridity, warmth, altitude and the cleared share.
    pub biome_texels: [Vec<[u8; 4]>; 2],
    /// The lowest and the highest height in each quarter of the chunk.
    pub quarter_height_ranges_m: [[f32; 2]; 4],
    /// The height error when the chunk is drawn with each of [`VERTEX_STRIDES`]. The error is infinite for a stride
    /// whose triangles might rise through a road.
    pub stride_errors_m: [f32; VERTEX_STRIDES.len()],
    /// The cover texture. `None` where no map covers the chunk.
    pub cover: Option<Vec<CoverTexel>>,
    /// The tunnels that the chunk's surface passes through.
    pub bores: Vec<TunnelBore>,
}

impl ChunkMesh {
    /// Samples and meshes a chunk in one step, without packing it for the cache.
    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn build(ground: &Ground, key: ChunkKey) -> Self {
        Self::from_samples(ground, ChunkSamples::generate(ground, key))
    }

    pub(crate) fn from_samples(ground: &Ground, samples: ChunkSamples) -> Self {
        dispatch!(Level::new(), _simd => Self::build_vectorised(ground, samples))
    }

    /// The body of the meshing, which is inlined so that it is compiled for each SIMD instruction set.
    #[inline(always)]
    fn build_vectorised(ground: &Ground, samples: ChunkSamples) -> Self {
        let (key, land) = (samples.key, samples.dequantise());
        let spacing_m = key.spacing_m() as f32;
        let biomes = BiomeInputs::new(ground, &key.bordered_grid(), &land);
        let bordered_m: Vec<f32> = land.heights_m.iter().map(|&height_m| height_m as f32).collect();
        let [mut river_offsets, mut half_widths] = [(); 2].map(|()| vec![0.0; bordered_m.len()]);
        for ((river_offsets, half_width), [aside_m, half_width_m]) in
            river_offsets.iter_mut().zip(&mut half_widths).zip(&land.water.narrow_rivers_m)
        {
            (*river_offsets, *half_width) = (aside_m / spacing_m, half_width_m / (spacing_m * MAX_NARROW_RIVER_QUADS));
        }
        let heights_m = without_border(&bordered_m);
        let has_road = ground.may_have_road(&key.vertex_grid());
        let mut errors_m = [0.0; VERTEX_STRIDES.len()];
        for (error_m, stride) in errors_m.iter_mut().zip(VERTEX_STRIDES).skip(1) {
            let [above_m, below_m] = stride_error_m(&heights_m, stride);
            // Triangles that skip vertices could also pass through a tunnel that is not in the chunk's list.
            let pierces_road = has_road && above_m > ROAD_CLEARANCE_M as f32 * 0.5 || !samples.bores.is_empty();
            *error_m = if pierces_road { f32::INFINITY } else { above_m.max(below_m) };
        }
        Self {
            key,
            normals_and_water: normal_and_water_texels(&bordered_m, spacing_m, &land.water.depths_m, &river_offsets),
            biome_texels: [
                pack_channels([&biomes.woods, &biomes.damp, &biomes.scree, &half_widths]),
                pack_channels([&biomes.arid, &biomes.warmth, &biomes.altitude, &biomes.cleared]),
            ],
            quarter_height_ranges_m: [
                quarter_height_range_m(&heights_m, 0),
                quarter_height_range_m(&heights_m, 1),
                quarter_height_range_m(&heights_m, 2),
                quarter_height_range_m(&heights_m, 3),
            ],
            heights_m,
            stride_errors_m: errors_m,
            cover: samples.cover,
            bores: samples.bores,
        }
    }
}

/// The values at a chunk's vertices, from those of its bordered grid.
#[inline(always)]
fn without_border<T: Copy>(bordered: &[T]) -> Vec<T> {
    let mut inner = Vec::with_capacity(VERTICES);
    (1..=CHUNK_SIDE).for_each(|row| inner.extend_from_slice(&bordered[row * BORDERED_SIDE + 1..][..CHUNK_SIDE]));
    inner
}

#[inline(always)]
fn normal_and_water_texels(
    heights_m: &[f32],
    spacing_m: f32,
    depths_m: &[f32],
    river_offsets: &[f32],
) -> Vec<[f16; 4]> {
    let (mut shapes, mut line) = (bytemuck::zeroed_vec::<[f16; 4]>(VERTICES), [[0.0; 4]; CHUNK_SIDE]);
    for (row, out) in shapes.chunks_exact_mut(CHUNK_SIDE).enumerate() {
        let first = (row + 1) * BORDERED_SIDE + 1;
        let [west, east, south, north] = [first - 1, first + 1, first - BORDERED_SIDE, first + BORDERED_SIDE]
            .map(|at| &heights_m[at..][..CHUNK_SIDE]);
        let (depths_m, river_offsets) = (&depths_m[first..][..CHUNK_SIDE], &river_offsets[first..][..CHUNK_SIDE]);
        for at in 0..CHUNK_SIDE {
            let (fall_east, fall_north) = (west[at] - east[at], south[at] - north[at]);
            let scale = (fall_east * fall_east + fall_north * fall_north + 4.0 * spacing_m * spacing_m).sqrt().recip();
            line[at] = [fall_east * scale, fall_north * scale, depths_m[at], river_offsets[at]];
        }
        out.as_flattened_mut().convert_from_f32_slice(line.as_flattened());
    }
    shapes
}

/// Interleaves four bordered planes of shares into one texel of four bytes for each vertex.
#[inline(always)]
fn pack_channels(planes: [&[f32]; 4]) -> Vec<[u8; 4]> {
    let mut words = vec![0u32; BORDERED_SIDE * BORDERED_SIDE];
    for (shift, plane) in [0, 8, 16, 24].into_iter().zip(planes) {
        for (word, &share) in words.iter_mut().zip(plane) {
            *word |= (fast_round(fast_clamp(0.0, 1.0, share) * 255.0) as u32) << shift;
        }
    }
    without_border(&words).into_iter().map(u32::to_le_bytes).collect()
}

#[inline(always)]
fn quarter_height_range_m(heights_m: &[f32], quarter: usize) -> [f32; 2] {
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
