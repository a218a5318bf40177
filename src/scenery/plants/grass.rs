//! The ground cover that is drawn only close to the camera: cells of grass, whose blades the GPU generates, and ferns
//! and stones.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};

use super::fixed_position::FixedPosition;
use super::instance::{PlantBatch, pack_soil, to_unorm8};
use super::scatter::{GroundSample, ScatterArea, ramp};
use super::wild::{grass_or_wood_fraction, soil_fraction};
use crate::geom::Aabb;
use crate::terrain::{CHUNK_QUADS, CHUNK_SIDE, ChunkKey};

/// The number of grass cells along each side of a [`GrassBlock`].
const BLOCK_SIDE_CELLS: usize = 4;
/// The distance from a carriageway at which grass begins in a town: beyond the pavement, with room for blades to lean.
const TOWN_GRASS_SETBACK_M: f32 = 2.5;
/// The distance from a carriageway at which grass begins in the country: beyond the shoulder.
const COUNTRY_GRASS_SETBACK_M: f32 = 0.9;
/// The length of a blade of mown grass.
const LAWN_BLADE_M: f32 = 0.09;
/// The typical length of a blade of wild grass.
const MEADOW_BLADE_M: f32 = 0.52;

/// A square metre of grass. Its GPU attributes are `Sint32x3`, `Sint16x4`, and three of `Unorm8x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GrassCell {
    /// The cell's south-west corner.
    pub corner: FixedPosition,
    /// The height of each corner above the south-west corner, in the steps of a [`FixedPosition`]. The order is
    /// south-west, south-east, north-west, north-east.
    corner_heights: [i16; 4],
    /// The fraction of the tufts that grow, at each corner.
    density: [u8; 4],
    /// The habitat's properties that decide the colour of the grass.
    soil: [u8; 4],
    /// Four values in 255ths: the blades' length in metres, the fraction in flower, the kind of flower, and the shade
    /// of trees.
    pub growth: [u8; 4],
}

/// A square of grass cells that is culled and thinned as a whole.
#[derive(Debug, PartialEq)]
pub(crate) struct GrassBlock {
    /// The block's cells, as a range of its patch's list of cells.
    pub cells: Range<u32>,
    /// The bounding box of the block's grass.
    pub bounds: Aabb<DVec3>,
}

/// The grass, ferns and stones of one terrain chunk of level 0.
#[derive(Debug, PartialEq)]
pub(crate) struct GrassPatch {
    pub key: ChunkKey,
    pub cells: Vec<GrassCell>,
    pub blocks: Vec<GrassBlock>,
    /// The ferns and stones that lie among the grass.
    pub ferns_and_stones: PlantBatch,
}

/// How grass grows at one corner of a grass cell.
struct GrassCorner {
    sample: GroundSample,
    /// The fraction of the tufts that grow, or `None` where no cell that touches this corner may have any grass.
    density: Option<f32>,
    /// How closely the grass is mown, from 0 for a meadow to 1 for a lawn.
    mown: f32,
}

impl GrassPatch {
    /// Grows the grass of an area. `lawn` gives the fraction of the ground at a point that a town keeps mown.
    pub(super) fn grow(area: &ScatterArea, lawn: impl Fn(&GroundSample) -> f32, litter: PlantBatch) -> Self {
        let position =
            |index: usize| area.key.origin() + DVec2::new((index % CHUNK_SIDE) as f64, (index / CHUNK_SIDE) as f64);
        let corners: Vec<GrassCorner> =
            (0..CHUNK_SIDE * CHUNK_SIDE).map(position).map(|at| GrassCorner::at(area, at, &lawn)).collect();
        let (mut turfs, mut blocks) = (Vec::new(), Vec::new());
        let square = |side: usize| (0..side).flat_map(move |y| (0..side).map(move |x| y * CHUNK_SIDE + x));
        for first in square(CHUNK_QUADS / BLOCK_SIDE_CELLS).map(|block| block * BLOCK_SIDE_CELLS) {
            let start = turfs.len() as u32;
            let four = |index: usize| [0, 1, CHUNK_SIDE, CHUNK_SIDE + 1].map(|step| &corners[first + index + step]);
            turfs.extend(square(BLOCK_SIDE_CELLS).filter_map(|index| GrassCell::from_corners(four(index))));
            let feet = square(BLOCK_SIDE_CELLS + 1).map(|index| corners[first + index].sample.foot);
            let Aabb { min, max } = Aabb::from_points(feet);
            let bounds = Aabb::new(min - 0.5, max + 0.8);
            if turfs.len() as u32 > start {
                blocks.push(GrassBlock { cells: start..turfs.len() as u32, bounds });
            }
        }
        Self { key: area.key, cells: turfs, blocks, ferns_and_stones: litter }
    }
}

impl GrassCorner {
    fn at(area: &ScatterArea, at: DVec2, lawn: impl Fn(&GroundSample) -> f32) -> Self {
        let sample = area.sample(at);
        let (habitat, cover) = (&sample.habitat, sample.cover);
        let off_road_m = area.kerb_distance_m(at).map_or(f32::MAX, |distance_m| {
            distance_m as f32 - if area.ground.is_settled(at) { TOWN_GRASS_SETBACK_M } else { COUNTRY_GRASS_SETBACK_M }
        });
        let is_bare = off_road_m < 0.0
            || sample.is_wet()
            || cover.paving_or_sand > 48
            || habitat.snow > 0.5
            || area.patch.is_over_tunnel(at, sample.foot.z)
            || area.is_built_on(at);
        let density =
            (grass_or_wood_fraction(habitat) + habitat.alpine * 0.75 + habitat.tundra * 0.6 + habitat.desert * 0.025)
                * soil_fraction(habitat)
                * (1.0 - 0.8 * ramp(0.3, 0.9, sample.canopy_cover()))
                * ramp(1.1, 0.7, sample.slope as f32)
                * ramp(0.9, 0.3, habitat.beach);
        let mown =
            lawn(&sample).max(ramp(30.0, 100.0, cover.garden_or_park.into())).max(ramp(3.0, 0.5, off_road_m) * 0.8);
        Self { density: (!is_bare).then_some(density), mown, sample }
    }
}

impl GrassCell {
    fn from_corners(corners: [&GrassCorner; 4]) -> Option<Self> {
        let [Some(sw), Some(se), Some(nw), Some(ne)] = corners.map(|corner| corner.density) else { return None };
        let GrassCorner { sample, mown, .. } = corners[0];
        let (habitat, lushness) = (&sample.habitat, 0.55 * sample.clump_noise(3.7) + 0.45 * sample.clump_noise(17.0));
        let stunting = 1.0 - 0.6 * (habitat.alpine + habitat.tundra).min(1.0) - 0.3 * habitat.woods;
        let wild_m = MEADOW_BLADE_M * (0.3 + lushness + 0.3 * habitat.damp) * stunting.max(0.3);
        let blooming = ramp(0.45, 0.9, sample.clump_noise(11.0)) * (1.0 - habitat.desert) * (1.0 - habitat.woods);
        let growth = [
            wild_m + (LAWN_BLADE_M - wild_m) * mown,
            (0.04 + blooming) * (1.0 - 0.9 * mown),
            sample.clump_noise(23.0) * (1.0 - mown),
            sample.canopy_cover(),
        ];
        (sw.max(se).max(nw).max(ne) > 0.01).then(|| Self {
            corner: FixedPosition::from_world(sample.foot),
            corner_heights: corners
                .map(|corner| ((corner.sample.foot.z - sample.foot.z) * FixedPosition::STEPS_PER_METRE) as i16),
            density: [sw, se, nw, ne].map(to_unorm8),
            soil: pack_soil(habitat),
            growth: growth.map(to_unorm8),
        })
    }
}
