//! Biomes: what grows or lies on each point of the land, given its climate, height and slope.
//!
//! The land's shader paints from these shares and plants are scattered by them, so the two agree.

use super::climate::{ClimatePlanes, TREE_LINE_SHARE, aridity_index};
use super::erosion::slopes;
use super::ground::Ground;
use super::height_field::TerrainPlanes;
use super::sampling::{SampleGrid, fast_clamp, smoothstep_f32};

/// The value of [`BiomeInputs::altitude`] at the tree line. `palette.wgsl` repeats this constant.
const TREE_ALTITUDE: f32 = 0.3;
/// The value of [`BiomeInputs::altitude`] at the snow line. `palette.wgsl` repeats this constant.
const SNOW_ALTITUDE: f32 = 0.6;

/// The inputs to the biomes at every sample of a grid. Each value runs from 0 to 1.
pub(super) struct BiomeInputs {
    pub woods: Vec<f32>,
    pub damp: Vec<f32>,
    pub scree: Vec<f32>,
    /// The aridity: 0.5 in a steppe and 1 in a desert.
    pub arid: Vec<f32>,
    pub warmth: Vec<f32>,
    /// The height relative to the local tree line and snow line, which rise where the climate is warm.
    pub altitude: Vec<f32>,
    /// The share of the ground that is in a clearing, where people live.
    pub cleared: Vec<f32>,
}

/// The biomes and ground cover at one point, as shares from 0 to 1. Grassland is whatever desert, tundra, alpine, beach
/// and woods leave over.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Habitat {
    pub desert: f32,
    pub tundra: f32,
    pub alpine: f32,
    /// The share of beach, which includes the shingle by lakes and rivers.
    pub beach: f32,
    /// The share of the sky that the trees' canopy covers.
    pub woods: f32,
    /// The dampness of the ground, which is highest in gullies and on valley floors.
    pub damp: f32,
    pub scree: f32,
    /// The share of bare rock.
    pub rock: f32,
    pub snow: f32,
    /// The warmth: 0 in the arctic, 0.5 where it is temperate, and 1 in the tropics.
    pub warmth: f32,
    /// The aridity: 0.5 in a steppe and 1 in a desert. With `altitude`, `warmth` and `damp`, it sets the turf's colour.
    pub arid: f32,
    pub altitude: f32,
    /// The share of the ground that is lived on, and so is mown.
    pub cleared: f32,
    pub under_water: bool,
}

impl BiomeInputs {
    /// Computes each input at every sample of `grid`. The slope is taken as zero at the grid's outermost samples.
    #[inline(always)]
    pub(super) fn new(ground: &Ground, grid: &SampleGrid, land: &TerrainPlanes) -> Self {
        let (count, climate) = (grid.len(), ground.field.climate.planes(grid));
        let heights_m: Vec<f32> = land.heights_m.iter().map(|&height_m| height_m as f32).collect();
        let slopes = slopes(&heights_m, grid.side, grid.spacing_m as f32);
        let ClimatePlanes { mut warmth, moisture: mut arid, woods_noise: mut woods, tree_line_noise: mut altitude } =
            climate;
        let (usual_snow_m, mapped_aridity) = (ground.snow_line_m() as f32, ground.aridity() as f32);
        let per_m = (SNOW_ALTITUDE - TREE_ALTITUDE) / (usual_snow_m * (1.0 - TREE_LINE_SHARE as f32));
        {
            let [heights_m, slopes, damp, scree, generated_share, depths_m] =
                [&heights_m, &slopes, &land.damp, &land.scree, &land.generated_share, &land.water.depths_m]
                    .map(|plane| &plane[..count]);
            let [warmth, arid, woods, altitude] =
                [&mut warmth, &mut arid, &mut woods, &mut altitude].map(|plane| &mut plane[..count]);
            for at in 0..count {
                let (moisture, woods_noise, tree_line_noise, slope) = (arid[at], woods[at], altitude[at], slopes[at]);
                warmth[at] = fast_clamp(0.0, 1.0, warmth[at]);
                let snow_line_m =
                    usual_snow_m * (fast_clamp(0.24, 2.0, 1.0 + (warmth[at] - 0.5) * 3.6) + tree_line_noise * 0.07);
                altitude[at] = fast_clamp(0.0, 1.0, SNOW_ALTITUDE + (heights_m[at] - snow_line_m) * per_m);
                // Mountains catch rain, and a river waters its banks.
                let watered = 0.45 * smoothstep_f32(0.0, TREE_ALTITUDE, altitude[at])
                    + 0.1 * damp[at]
                    + 0.5 * smoothstep_f32(-9.0, -2.0, depths_m[at]) * damp[at];
                let dry = aridity_index(warmth[at], moisture) * (1.0 + woods_noise * 0.22 - watered);
                arid[at] = fast_clamp(mapped_aridity, 1.0, dry);
                // Level land is grazed and farmed, so woods keep to slopes and streams unless it is very wet.
                let suitability =
                    woods_noise + (moisture - 0.58) * 2.0 + fast_clamp(0.0, 0.4, slope) * 1.35 + damp[at] * 0.22
                        - 0.3
                        - arid[at] * arid[at] * 1.5
                        - smoothstep_f32(TREE_ALTITUDE - 0.14, TREE_ALTITUDE + 0.1, altitude[at]) * 1.1;
                woods[at] = smoothstep_f32(-0.14, 0.14, suitability)
                    * smoothstep_f32(1.15, 0.85, slope)
                    * smoothstep_f32(TREE_ALTITUDE + 0.06, TREE_ALTITUDE, altitude[at])
                    * smoothstep_f32(-2.0, -4.5, depths_m[at])
                    * smoothstep_f32(0.95, 0.5, scree[at])
                    * smoothstep_f32(0.05, 0.5, generated_share[at]);
            }
        }
        // A town plants its own trees.
        let cleared = ground.cleared_shares(grid);
        woods.iter_mut().zip(&cleared).for_each(|(woods, cleared)| *woods *= 1.0 - cleared);
        Self { woods, damp: land.damp.clone(), scree: land.scree.clone(), arid, warmth, altitude, cleared }
    }

    /// The habitat at one point, where `interpolate` reads a plane. `ground.wgsl` draws the same biome borders,
    /// roughened by its patterns.
    pub(super) fn habitat(&self, interpolate: impl Fn(&[f32]) -> f32, depth_m: f32, slope: f32) -> Habitat {
        let [woods, damp, scree, arid, warmth, altitude] =
            [&self.woods, &self.damp, &self.scree, &self.arid, &self.warmth, &self.altitude]
                .map(|plane| interpolate(plane).clamp(0.0, 1.0));
        let (treeless, cold) =
            (smoothstep_f32(TREE_ALTITUDE - 0.08, TREE_ALTITUDE + 0.06, altitude), smoothstep_f32(0.42, 0.3, warmth));
        let shore_m = (slope * 40.0).clamp(0.9, 2.6);
        let beach = smoothstep_f32(-1.25 * shore_m, -0.8 * shore_m, depth_m) * smoothstep_f32(0.5, 0.3, slope);
        let desert = smoothstep_f32(0.55, 0.9, arid) * (1.0 - beach);
        let highland = treeless * (1.0 - beach - desert);
        Habitat {
            desert,
            tundra: highland * cold,
            alpine: highland * (1.0 - cold),
            beach,
            woods,
            damp,
            scree,
            rock: smoothstep_f32(0.8, 1.1, slope + 0.3 * smoothstep_f32(TREE_ALTITUDE, SNOW_ALTITUDE, altitude)),
            snow: smoothstep_f32(SNOW_ALTITUDE - 0.04, SNOW_ALTITUDE + 0.04, altitude),
            warmth,
            arid,
            altitude,
            cleared: interpolate(&self.cleared),
            under_water: depth_m > -0.1,
        }
    }
}
