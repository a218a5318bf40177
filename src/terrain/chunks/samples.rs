//! The inputs to a chunk's mesh that are slow to compute, quantised to integers.
//!
//! A fresh chunk and a chunk restored from the cache are both meshed from these samples, so they are the same to the
//! bit.

use fearless_simd::{Level, dispatch};

use super::cover::{CoverTexel, cover_texels};
use super::indices::SKIRT_QUADS;
use super::key::ChunkKey;
use crate::geom::Aabb;
use crate::terrain::earthworks::TunnelBore;
use crate::terrain::ground::Ground;
use crate::terrain::height_field::{DRY_DEPTH_M, TerrainPlanes};
use crate::terrain::hydrology::WaterPlanes;
use crate::terrain::sampling::fast_clamp;

/// The coarsest level whose chunks list their tunnels. Coarser chunks are too far off for anyone to see into a tunnel.
const MAX_LEVEL_WITH_BORES: i8 = 3;
/// The greatest water depth that is stored. Deeper water looks no different.
const MAX_DEPTH_M: f32 = 40.0;
/// The quantisation steps of the damp, scree and generated shares. The ground's patterns hide the steps.
const SHARE_STEPS: f32 = 15.0;

/// The quantised samples of one chunk's bordered grid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ChunkSamples {
    pub(super) key: ChunkKey,
    /// The planes in order: heights, water depths, damp, scree, the generated share, and the offset and half width of
    /// narrow rivers. The last two are empty if no river is near.
    pub(in crate::terrain) planes: [Vec<i32>; 7],
    pub(in crate::terrain) cover: Option<Vec<CoverTexel>>,
    /// The tunnels that the chunk's surface passes through.
    pub(in crate::terrain) bores: Vec<TunnelBore>,
}

impl ChunkSamples {
    pub(crate) fn generate(ground: &Ground, key: ChunkKey) -> Self {
        let land = ground.planes(&key.bordered_grid());
        let mut bores = Vec::new();
        if key.level <= MAX_LEVEL_WITH_BORES {
            bores = ground.bores(key.aabb());
            bores.retain(|bore| surface_may_cross_bore(key, &land.heights_m, bore, SKIRT_QUADS * key.spacing_m()));
            // A chunk draws only so many, and those that the land itself crosses matter more than those under a skirt.
            bores.sort_by_cached_key(|bore| !surface_may_cross_bore(key, &land.heights_m, bore, 0.0));
        }
        let planes = dispatch!(Level::new(), _simd => quantise(key, &land));
        Self { key, planes, cover: cover_texels(ground, key, &land.heights_m), bores }
    }

    #[inline(always)]
    pub(super) fn dequantise(&self) -> TerrainPlanes {
        let [heights, depths, damp, scree, generated_share, aside, half_width] = &self.planes;
        let [height_step_m, depth_step_m, river_step_m] = quantisation_steps_m(self.key);
        let narrow_rivers_m =
            aside.iter().zip(half_width).map(|(&aside, &half)| [aside, half].map(|steps| steps as f32 * river_step_m));
        TerrainPlanes {
            heights_m: heights.iter().map(|&steps| f64::from(steps) * f64::from(height_step_m)).collect(),
            water: WaterPlanes {
                depths_m: dequantise_plane(depths, depth_step_m),
                narrow_rivers_m: narrow_rivers_m.collect(),
            },
            damp: dequantise_plane(damp, SHARE_STEPS.recip()),
            scree: dequantise_plane(scree, SHARE_STEPS.recip()),
            generated_share: dequantise_plane(generated_share, SHARE_STEPS.recip()),
        }
    }
}

/// Rounds the land's planes to integers, in the order of [`ChunkSamples::planes`].
#[inline(always)]
fn quantise(key: ChunkKey, land: &TerrainPlanes) -> [Vec<i32>; 7] {
    let [height_step_m, depth_step_m, river_step_m] = quantisation_steps_m(key);
    let WaterPlanes { depths_m, narrow_rivers_m } = &land.water;
    let [damp, scree, generated_share] = [&land.damp, &land.scree, &land.generated_share]
        .map(|plane| round_all(plane.iter().map(|share| fast_clamp(0.0, 1.0, *share) * SHARE_STEPS)));
    let [aside, half_width] =
        [0, 1].map(|part| round_all(narrow_rivers_m.iter().map(|river| river[part] / river_step_m)));
    // Dry land needs a depth only near a shore, and clamping the rest makes it pack well.
    let driest_m = (-8.0 - 2.0 * key.spacing_m() as f32).max(DRY_DEPTH_M);
    let depths =
        round_all(depths_m.iter().map(|&depth_m| fast_clamp(driest_m, MAX_DEPTH_M, depth_m) * depth_step_m.recip()));
    [quantise_heights(&land.heights_m, height_step_m.into()), depths, damp, scree, generated_share, aside, half_width]
}

/// The quantisation steps of heights, water depths and narrow rivers. The steps depend on the level alone, so
/// neighbouring chunks round alike. Heights move by less than a centimetre, and by less still in fine chunks, where
/// rounding would show in the lighting.
fn quantisation_steps_m(key: ChunkKey) -> [f32; 3] {
    let spacing_m = key.spacing_m() as f32;
    [spacing_m.min(4.0) * 5.0 / 1024.0, (spacing_m / 128.0).clamp(1.0 / 256.0, 0.25), spacing_m / 128.0]
}

#[inline(always)]
fn quantise_heights(heights_m: &[f64], step_m: f64) -> Vec<i32> {
    // Adding this number leaves the rounded integer in the low bits, and unlike a cast it needs no range check.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    heights_m.iter().map(|height_m| (height_m * step_m.recip() + ROUNDER).to_bits() as i32).collect()
}

#[inline(always)]
fn round_all(values: impl Iterator<Item = f32>) -> Vec<i32> {
    values.map(fast_round).collect()
}

/// Rounds to the nearest integer without a range check. The value must be within a few million of zero.
#[inline(always)]
pub(super) fn fast_round(value: f32) -> i32 {
    const ROUNDER: f32 = (3u32 << 22) as f32;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

#[inline(always)]
fn dequantise_plane(steps: &[i32], step: f32) -> Vec<f32> {
    steps.iter().map(|&steps| steps as f32 * step).collect()
}

/// Whether the heights around a tunnel reach both below its top, with their skirt, and above its floor. The test looks
/// as far as the parent's triangles reach, because the chunk morphs into those triangles.
fn surface_may_cross_bore(key: ChunkKey, heights_m: &[f64], bore: &TunnelBore, skirt_m: f64) -> bool {
    let (grid, [from, to], reach_m) = (key.bordered_grid(), bore.ends, 3.0 * key.spacing_m());
    let ([min, max], extent_m) = ([from.min(to), from.max(to)], bore.half_width_m + reach_m);
    let samples = grid.samples_within(Aabb::new(min.truncate(), max.truncate()).expanded(extent_m));
    let near = samples.filter(|&(_, point)| bore.floor_m(point, reach_m).is_some());
    let mut heights_m = near.map(|(at, _)| heights_m[at]);
    heights_m.clone().any(|height_m| height_m - skirt_m < max.z + TunnelBore::HEIGHT_M)
        && heights_m.any(|height_m| height_m > min.z)
}
