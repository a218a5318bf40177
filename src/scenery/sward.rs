//! What is seen only from close by: square metres of grass, whose blades the GPU grows, and ferns and stones.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};

use super::plant::{Place, Stand, byte, soil};
use super::sowing::{Plot, Spot, ramp};
use super::wild::{fertility, mildness};
use crate::terrain::{CHUNK_QUADS, CHUNK_SIDE, ChunkKey};

/// Turfs along the side of a block, which is culled and thinned as one.
const BLOCK_TURFS: usize = 4;
/// From a carriageway: grass begins beyond a pavement or a shoulder, and a little more for its blades' lean.
const PAVEMENT_M: f32 = 2.5;
const SHOULDER_M: f32 = 0.9;
/// The length of a blade.
const LAWN_M: f32 = 0.09;
const MEADOW_M: f32 = 0.52;

/// A square metre of grass. As vertex attributes: `Sint32x3`, `Sint16x4`, and three of `Unorm8x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Turf {
    /// The south-west one.
    pub corner: Place,
    /// Of its corners, south-west to north-east, over that one, in the steps of a [`Place`].
    rises: [i16; 4],
    /// The share of the tufts that grow, at each corner.
    thickness: [u8; 4],
    soil: [u8; 4],
    /// The length of its blades in 255ths of a metre, the share in flower, the flowers' kind, and the woods' shade.
    pub growth: [u8; 4],
}

#[derive(Debug, PartialEq)]
pub(crate) struct Block {
    pub turfs: Range<u32>,
    /// Of the box round it.
    pub corners: [DVec3; 2],
}

/// That of one chunk of level 0.
#[derive(Debug, PartialEq)]
pub(crate) struct Sward {
    pub key: ChunkKey,
    pub turfs: Vec<Turf>,
    pub blocks: Vec<Block>,
    pub litter: Stand,
}

/// How grass grows at a corner of a turf.
struct Corner {
    spot: Spot,
    /// `None` where there must be none at all.
    thickness: Option<f32>,
    mown: f32,
}

impl Sward {
    /// `lawn` is the share of a place that a town keeps mown.
    pub(super) fn grow(plot: &Plot, lawn: impl Fn(&Spot) -> f32, litter: Stand) -> Self {
        let place =
            |index: usize| plot.key.origin() + DVec2::new((index % CHUNK_SIDE) as f64, (index / CHUNK_SIDE) as f64);
        let corners: Vec<Corner> =
            (0..CHUNK_SIDE * CHUNK_SIDE).map(place).map(|at| Corner::at(plot, at, &lawn)).collect();
        let (mut turfs, mut blocks) = (Vec::new(), Vec::new());
        let square = |side: usize| (0..side).flat_map(move |y| (0..side).map(move |x| y * CHUNK_SIDE + x));
        for first in square(CHUNK_QUADS / BLOCK_TURFS).map(|block| block * BLOCK_TURFS) {
            let start = turfs.len() as u32;
            let four = |index: usize| [0, 1, CHUNK_SIDE, CHUNK_SIDE + 1].map(|step| &corners[first + index + step]);
            turfs.extend(square(BLOCK_TURFS).filter_map(|index| Turf::between(four(index))));
            let feet = square(BLOCK_TURFS + 1).map(|index| corners[first + index].spot.foot);
            let [min, max] = feet.fold([DVec3::MAX, DVec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
            if turfs.len() as u32 > start {
                blocks.push(Block { turfs: start..turfs.len() as u32, corners: [min - 0.5, max + 0.8] });
            }
        }
        Self { key: plot.key, turfs, blocks, litter }
    }
}

impl Corner {
    fn at(plot: &Plot, at: DVec2, lawn: impl Fn(&Spot) -> f32) -> Self {
        let spot = plot.spot(at);
        let (habitat, cover) = (&spot.habitat, spot.cover);
        let off_road_m = plot.kerb_distance_m(at).map_or(f32::MAX, |distance_m| {
            distance_m as f32 - if plot.ground.is_settled(at) { PAVEMENT_M } else { SHOULDER_M }
        });
        let is_barred = off_road_m < 0.0
            || spot.is_wet()
            || cover.hard > 48
            || habitat.snow > 0.5
            || plot.patch.is_over_tunnel(at, spot.foot.z)
            || plot.built.contains(at);
        let thickness = (mildness(habitat) + habitat.alpine * 0.75 + habitat.tundra * 0.6 + habitat.desert * 0.025)
            * fertility(habitat)
            * (1.0 - 0.8 * ramp(0.3, 0.9, spot.shade()))
            * ramp(1.1, 0.7, spot.slope as f32)
            * ramp(0.9, 0.3, habitat.beach);
        let mown = lawn(&spot).max(ramp(30.0, 100.0, cover.tended.into())).max(ramp(3.0, 0.5, off_road_m) * 0.8);
        Self { thickness: (!is_barred).then_some(thickness), mown, spot }
    }
}

impl Turf {
    fn between(corners: [&Corner; 4]) -> Option<Self> {
        let [Some(sw), Some(se), Some(nw), Some(ne)] = corners.map(|corner| corner.thickness) else { return None };
        let Corner { spot, mown, .. } = corners[0];
        let (habitat, rankness) = (&spot.habitat, 0.55 * spot.clumping(3.7) + 0.45 * spot.clumping(17.0));
        let stunting = 1.0 - 0.6 * (habitat.alpine + habitat.tundra).min(1.0) - 0.3 * habitat.woods;
        let wild_m = MEADOW_M * (0.3 + rankness + 0.3 * habitat.damp) * stunting.max(0.3);
        let blooming = ramp(0.45, 0.9, spot.clumping(11.0)) * (1.0 - habitat.desert) * (1.0 - habitat.woods);
        let growth = [
            wild_m + (LAWN_M - wild_m) * mown,
            (0.04 + blooming) * (1.0 - 0.9 * mown),
            spot.clumping(23.0) * (1.0 - mown),
            spot.shade(),
        ];
        (sw.max(se).max(nw).max(ne) > 0.01).then(|| Self {
            corner: Place::of(spot.foot),
            rises: corners.map(|corner| ((corner.spot.foot.z - spot.foot.z) * Place::STEPS_A_METRE) as i16),
            thickness: [sw, se, nw, ne].map(byte),
            soil: soil(habitat),
            growth: growth.map(byte),
        })
    }
}
