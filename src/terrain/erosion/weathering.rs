//! The erosion of one tile of a finer layer: the coarser layer is resampled, roughened, and worn by streams and
//! rockfall.

use glam::{Vec2, Vec4};

use super::stencils::{blurred, slopes, thermal_erosion};
use crate::terrain::hydrology::{FlowRouting, fill_depressions};
use crate::terrain::sampling::{RasterSpan, fast_clamp, smoothstep_f32};

const STEPS: u32 = 4;
/// The height of the bumps that start new gullies: the height on level land, and the extra for each unit of slope.
const BUMP_HEIGHT_CELLS: [f32; 2] = [0.003, 0.25];
/// Resampling rounds a crest off. Adding this multiple of the crest's bulge sharpens it again.
const CREST_SHARPENING: f32 = 1.3;
/// The thickness of the beds of rock that stand out as benches and cliffs in dry country.
const STRATUM_THICKNESS_M: f32 = 85.0;
/// The stream-power coefficient. Gullies deepen with the square root of the area that they drain.
const ERODIBILITY: f32 = 0.17;
/// The cap on stream power. Larger valleys are cut by the coarser layers.
const MAX_STREAM_POWER: f32 = 0.7;
/// The share of the eroded height by which the surrounding land is raised again, so that ranges keep their height.
const REBOUND_SHARE: f32 = 0.85;
/// The slope at which loose rock comes to rest, as rise over run.
const REPOSE_SLOPE: f32 = 0.66;
/// The slopes at which the softest and the hardest rock give way, as rise over run.
const CLIFF_SLOPES: [f32; 2] = [0.7, 1.7];
/// The most that a hollow is filled with silt, in the layer on which rivers are found.
const MAX_SILT_DEPTH_M: f32 = 14.0;

/// One tile of a layer while it is being eroded. The planes have the same meanings as in `BaseTerrain`.
pub(super) struct ErosionTile {
    pub span: RasterSpan,
    pub heights_m: Vec<f32>,
    pub damp: Vec<f32>,
    pub scree: Vec<f32>,
}

/// The random inputs to a tile's erosion, each between -1 and 1 for every cell.
pub(super) struct ErosionNoise {
    pub bumps: Vec<f32>,
    pub hardness: Vec<f32>,
    pub warps: Vec<Vec2>,
}

impl ErosionTile {
    /// Sharpens crests, cuts gullies and lets rock fall. `protection` is 1 where the land must stay as it is to hold
    /// water, and 0 far from any water.
    pub(super) fn erode(&mut self, noise: &ErosionNoise, protection: &[f32], erosion: f32) {
        let (side, cell_m) = (self.span.side, self.span.cell_m as f32);
        // The slopes are blurred so that a crest counts as steep too, and is broken into peaks and notches.
        let steepness = blurred(&blurred(&slopes(&self.heights_m, side, cell_m), side, 1), side, 2);
        // Turf hides the smallest gullies, which only bare rock keeps.
        let turf = smoothstep_f32(96.0, 16.0, cell_m);
        let exposure: Vec<f32> = (steepness.iter().zip(protection).zip(&self.scree))
            .map(|((&slope, protection), scree)| {
                (1.0 - protection) * (1.0 - 0.8 * scree) * (1.0 - 0.8 * turf * smoothstep_f32(0.95, 0.5, slope))
            })
            .collect();
        let rounded_m = blurred(&self.heights_m, side, 1);
        for (at, height_m) in self.heights_m.iter_mut().enumerate() {
            let sharpening =
                CREST_SHARPENING * erosion.min(1.0) * smoothstep_f32(0.12, 0.5, steepness[at]) * exposure[at];
            *height_m += (*height_m - rounded_m[at]).max(0.0) * sharpening;
            *height_m += noise.bumps[at]
                * cell_m
                * (BUMP_HEIGHT_CELLS[0] + BUMP_HEIGHT_CELLS[1] * steepness[at].min(1.0))
                * exposure[at];
        }
        if erosion == 0.0 {
            return;
        }
        let steepest_m: Vec<f32> = (noise.hardness.iter().zip(&self.scree))
            .map(|(&hardness, scree)| {
                let cliff = CLIFF_SLOPES[0] + (CLIFF_SLOPES[1] - CLIFF_SLOPES[0]) * smoothstep_f32(-0.4, 0.6, hardness);
                (cliff + (REPOSE_SLOPE - cliff) * scree) * cell_m
            })
            .collect();

        let (before_m, mut flow) = (self.heights_m.clone(), FlowRouting::new(self.span));
        let mut streams = vec![0.0; before_m.len()];
        for step in 0..STEPS {
            flow.find_receivers(&self.heights_m, step ^ self.span.cell_m as u32);
            flow.accumulate();
            flow.incise(&mut self.heights_m, |at, area| {
                (ERODIBILITY * (area.sqrt() - 1.0)).min(MAX_STREAM_POWER)
                    * erosion
                    * exposure[at]
                    * (1.0 - 0.7 * noise.hardness[at])
            });
            thermal_erosion(&mut self.heights_m, side, &steepest_m, 0.5 * erosion.min(1.5));
            streams.iter_mut().zip(&flow.areas).for_each(|(sum, &area)| *sum += smoothstep_f32(1.5, 9.0, area.sqrt()));
        }
        let worn_m: Vec<f32> = before_m.iter().zip(&self.heights_m).map(|(before, after)| before - after).collect();
        let rebound_m = blurred(&blurred(&worn_m, side, 1), side, 2);
        let (streams, fallen) = (blurred(&streams, side, 1), blurred(&self.rockfall(&flow), side, 1));
        let eased_m = blurred(&self.heights_m, side, 1);
        for at in 0..before_m.len() {
            let stream = streams[at] / STEPS as f32 * (0.35 + 0.65 * exposure[at]) * erosion.min(1.0);
            self.damp[at] = fast_clamp(0.0, 1.0, self.damp[at] * 0.72 + stream * 0.75);
            self.scree[at] = fast_clamp(0.0, 1.0, (self.scree[at] * 0.9).max(fallen[at] * erosion));
            let settling = (0.1 + 0.4 * smoothstep_f32(0.5, 0.15, steepness[at]) + 0.6 * self.scree[at]).min(1.0)
                * (1.0 - protection[at]);
            self.heights_m[at] +=
                (eased_m[at] - self.heights_m[at]) * settling + rebound_m[at] * REBOUND_SHARE * (1.0 - protection[at]);
        }
    }

    /// The share of each cell that is covered by rock which has broken off the cliffs above and rolled down as far as
    /// it can.
    fn rockfall(&self, flow: &FlowRouting) -> Vec<f32> {
        let cell_m = self.span.cell_m as f32;
        let mut loads = vec![0.0; self.heights_m.len()];
        for cell in flow.order.iter().map(|&cell| cell as usize) {
            let receiver = flow.receivers[cell] as usize;
            let slope = (self.heights_m[cell] - self.heights_m[receiver]) * flow.inverse_run(cell) / cell_m;
            let load = loads[cell] + smoothstep_f32(1.0, 1.5, slope);
            loads[receiver] += load * smoothstep_f32(0.2, REPOSE_SLOPE, slope) * (1.0 - cell_m / 400.0);
            loads[cell] = (load * 0.5).min(1.0) * smoothstep_f32(0.95, 0.7, slope) * smoothstep_f32(0.15, 0.4, slope);
        }
        loads
    }

    /// Wears the slopes of dry country into terraces.
    pub(super) fn terrace(&mut self, aridities: &[f32], protection: &[f32], erosion: f32) {
        let steepness = slopes(&self.heights_m, self.span.side, self.span.cell_m as f32);
        for (at, height_m) in self.heights_m.iter_mut().enumerate() {
            let within_stratum = (*height_m / STRATUM_THICKNESS_M).rem_euclid(1.0);
            let share = smoothstep_f32(0.4, 0.8, aridities[at])
                * smoothstep_f32(0.02, 0.1, steepness[at])
                * smoothstep_f32(0.9, 0.4, steepness[at]);
            *height_m += (smoothstep_f32(0.25, 0.75, within_stratum) - within_stratum)
                * STRATUM_THICKNESS_M
                * share
                * (1.0 - protection[at])
                * 0.6
                * erosion.min(1.0);
        }
    }

    /// Fills shallow hollows, so that valleys still run downhill after resampling.
    pub(super) fn fill_shallow_hollows(&mut self, sea_level_m: f32, scale: f32) {
        let filled_m = fill_depressions(&self.heights_m, self.span.side, sea_level_m);
        for (height_m, filled_m) in self.heights_m.iter_mut().zip(filled_m) {
            *height_m = filled_m.min(*height_m + MAX_SILT_DEPTH_M * scale);
        }
    }

    /// The tile's raster nodes: height, damp, scree and roughness.
    pub(super) fn to_nodes(&self, protection: &[f32]) -> Vec<Vec4> {
        let steepness = slopes(&self.heights_m, self.span.side, self.span.cell_m as f32);
        let roughness = |at: usize| (1.0 - protection[at]) * (1.0 + steepness[at].min(1.5) * (1.0 - self.scree[at]));
        (0..steepness.len())
            .map(|at| Vec4::new(self.heights_m[at], self.damp[at], self.scree[at], roughness(at)))
            .collect()
    }
}
