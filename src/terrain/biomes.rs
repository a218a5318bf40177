//! Biomes: what the climate, the height and the lie of the land make of each place. The land's shader paints from these
//! shares and plants grow by them, so the two agree.

use super::climate::{ClimatePlanes, TREE_LINE_SHARE, aridity_index};
use super::erosion::slopes;
use super::ground::Ground;
use super::height_field::TerrainPlanes;
use super::sampling::{SampleGrid, fast_clamp, smoothstep_f32};

/// Where the tree line and the snow line lie in [`BiomePlanes::altitude`]. `palette.wgsl` has the same.
const TREE_ALTITUDE: f32 = 0.3;
const SNOW_ALTITUDE: f32 = 0.6;

/// Over a grid, each from 0 to 1.
pub(super) struct BiomePlanes {
    pub woods: Vec<f32>,
    pub damp: Vec<f32>,
    pub scree: Vec<f32>,
    /// A steppe at a half, and a desert at the full.
    pub arid: Vec<f32>,
    pub warmth: Vec<f32>,
    /// Height, as the climate makes it felt.
    pub altitude: Vec<f32>,
    /// Lived on.
    pub cleared: Vec<f32>,
}

/// One place. The shares are from 0 to 1, and grassland is what the first four and the woods leave.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Habitat {
    pub desert: f32,
    pub tundra: f32,
    pub alpine: f32,
    /// Also the shingle by lakes and rivers.
    pub beach: f32,
    /// How closed the canopy is.
    pub woods: f32,
    /// Gullies and valley floors.
    pub damp: f32,
    pub scree: f32,
    /// Bare.
    pub rock: f32,
    pub snow: f32,
    /// 0 in the arctic, a half where it is temperate, and 1 in the tropics.
    pub warmth: f32,
    /// As `turf_colour` in `palette.wgsl` takes them, with `warmth` and `damp`.
    pub arid: f32,
    pub altitude: f32,
    /// Lived on, and so mown.
    pub cleared: f32,
    pub under_water: bool,
}

impl BiomePlanes {
    /// The grid's outermost samples are taken to be level.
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

    /// `interpolate` reads a plane at the place. `ground.wgsl` draws the same lines, roughened by its patterns.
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
