//! Each finer layer: the one above it at half the spacing, roughened, and worn by streams and by falling rock.

use glam::{Vec2, Vec4};

use super::flow::{Flow, flooded};
use super::stencils::{blurred, slopes, slump};
use crate::terrain::ramp::{ramp, within};
use crate::terrain::window::Span;

const STEPS: u32 = 4;
/// The height of the bumps that start new gullies, in cells: on level land, and more for each unit of slope.
const BUMPS: [f32; 2] = [0.003, 0.25];
/// Resampling rounds a crest off. This many times its bulge gives it an edge again.
const KEENNESS: f32 = 1.3;
/// The thickness of the beds of rock that stand out as benches and cliffs in dry country.
const BED_M: f32 = 85.0;
/// Gullies deepen with the root of the area that they drain, up to a limit: greater valleys are coarser layers' work.
const ERODIBILITY: f32 = 0.17;
const MOST_POWER: f32 = 0.7;
/// The share of what is worn away that the land round about is raised by, so that ranges keep their height.
const REBOUND: f32 = 0.85;
/// Rise over run: where loose rock comes to rest, and where the softest and the hardest rock gives way.
const REPOSE: f32 = 0.66;
const CLIFFS: [f32; 2] = [0.7, 1.7];
/// Hollows no deeper than this silt up in the layer that rivers are found on.
const SILT_M: f32 = 14.0;

/// A layer's four channels. See [`super::Lie`].
pub(super) struct Slab {
    pub span: Span,
    pub heights_m: Vec<f32>,
    pub damp: Vec<f32>,
    pub scree: Vec<f32>,
}

/// Noise between -1 and 1, for each cell.
pub(super) struct Grain {
    pub bumps: Vec<f32>,
    pub hardness: Vec<f32>,
    pub bends: Vec<Vec2>,
}

impl Slab {
    /// `shelter` is 1 where water holds the land as it is, and 0 well away from any.
    pub(super) fn weather(&mut self, grain: &Grain, shelter: &[f32], erosion: f32) {
        let (side, cell_m) = (self.span.side, self.span.cell_m as f32);
        // Spread, so that a crest counts as steep too, and is broken into peaks and notches.
        let steepness = blurred(&blurred(&slopes(&self.heights_m, side, cell_m), side, 1), side, 2);
        // Turf hides the smallest gullies, which only bare rock keeps.
        let turf = ramp(96.0, 16.0, cell_m);
        let exposure: Vec<f32> = (steepness.iter().zip(shelter).zip(&self.scree))
            .map(|((&slope, shelter), scree)| {
                (1.0 - shelter) * (1.0 - 0.8 * scree) * (1.0 - 0.8 * turf * ramp(0.95, 0.5, slope))
            })
            .collect();
        let rounded_m = blurred(&self.heights_m, side, 1);
        for (at, height_m) in self.heights_m.iter_mut().enumerate() {
            let keenness = KEENNESS * erosion.min(1.0) * ramp(0.12, 0.5, steepness[at]) * exposure[at];
            *height_m += (*height_m - rounded_m[at]).max(0.0) * keenness;
            *height_m += grain.bumps[at] * cell_m * (BUMPS[0] + BUMPS[1] * steepness[at].min(1.0)) * exposure[at];
        }
        if erosion == 0.0 {
            return;
        }
        let steepest_m: Vec<f32> = (grain.hardness.iter().zip(&self.scree))
            .map(|(&hardness, scree)| {
                let cliff = CLIFFS[0] + (CLIFFS[1] - CLIFFS[0]) * ramp(-0.4, 0.6, hardness);
                (cliff + (REPOSE - cliff) * scree) * cell_m
            })
            .collect();

        let (before_m, mut flow) = (self.heights_m.clone(), Flow::new(self.span));
        let mut streams = vec![0.0; before_m.len()];
        for step in 0..STEPS {
            flow.descend(&self.heights_m, step ^ self.span.cell_m as u32);
            flow.gather();
            flow.incise(&mut self.heights_m, |at, area| {
                (ERODIBILITY * (area.sqrt() - 1.0)).min(MOST_POWER)
                    * erosion
                    * exposure[at]
                    * (1.0 - 0.7 * grain.hardness[at])
            });
            slump(&mut self.heights_m, side, &steepest_m, 0.5 * erosion.min(1.5));
            streams.iter_mut().zip(&flow.areas).for_each(|(sum, &area)| *sum += ramp(1.5, 9.0, area.sqrt()));
        }
        let worn_m: Vec<f32> = before_m.iter().zip(&self.heights_m).map(|(before, after)| before - after).collect();
        let rebound_m = blurred(&blurred(&worn_m, side, 1), side, 2);
        let (streams, fallen) = (blurred(&streams, side, 1), blurred(&self.rockfall(&flow), side, 1));
        let eased_m = blurred(&self.heights_m, side, 1);
        for at in 0..before_m.len() {
            let stream = streams[at] / STEPS as f32 * (0.35 + 0.65 * exposure[at]) * erosion.min(1.0);
            self.damp[at] = within(0.0, 1.0, self.damp[at] * 0.72 + stream * 0.75);
            self.scree[at] = within(0.0, 1.0, (self.scree[at] * 0.9).max(fallen[at] * erosion));
            let settling =
                (0.1 + 0.4 * ramp(0.5, 0.15, steepness[at]) + 0.6 * self.scree[at]).min(1.0) * (1.0 - shelter[at]);
            self.heights_m[at] +=
                (eased_m[at] - self.heights_m[at]) * settling + rebound_m[at] * REBOUND * (1.0 - shelter[at]);
        }
    }

    /// The share of each cell under rock that has broken off the cliffs above, and run down as far as it can.
    fn rockfall(&self, flow: &Flow) -> Vec<f32> {
        let cell_m = self.span.cell_m as f32;
        let mut loads = vec![0.0; self.heights_m.len()];
        for cell in flow.order.iter().map(|&cell| cell as usize) {
            let receiver = flow.receivers[cell] as usize;
            let slope = (self.heights_m[cell] - self.heights_m[receiver]) * flow.inverse_run(cell) / cell_m;
            let load = loads[cell] + ramp(1.0, 1.5, slope);
            loads[receiver] += load * ramp(0.2, REPOSE, slope) * (1.0 - cell_m / 400.0);
            loads[cell] = (load * 0.5).min(1.0) * ramp(0.95, 0.7, slope) * ramp(0.15, 0.4, slope);
        }
        loads
    }

    /// Wears dry country back into steps.
    pub(super) fn terrace(&mut self, aridities: &[f32], shelter: &[f32], erosion: f32) {
        let steepness = slopes(&self.heights_m, self.span.side, self.span.cell_m as f32);
        for (at, height_m) in self.heights_m.iter_mut().enumerate() {
            let within_bed = (*height_m / BED_M).rem_euclid(1.0);
            let share = ramp(0.4, 0.8, aridities[at]) * ramp(0.02, 0.1, steepness[at]) * ramp(0.9, 0.4, steepness[at]);
            *height_m += (ramp(0.25, 0.75, within_bed) - within_bed)
                * BED_M
                * share
                * (1.0 - shelter[at])
                * 0.6
                * erosion.min(1.0);
        }
    }

    /// Fills shallow hollows, so that valleys which were resampled still run downhill.
    pub(super) fn silt_up(&mut self, sea_level_m: f32, scale: f32) {
        let filled_m = flooded(&self.heights_m, self.span.side, sea_level_m);
        for (height_m, filled_m) in self.heights_m.iter_mut().zip(filled_m) {
            *height_m = filled_m.min(*height_m + SILT_M * scale);
        }
    }

    pub(super) fn nodes(&self, shelter: &[f32]) -> Vec<Vec4> {
        let steepness = slopes(&self.heights_m, self.span.side, self.span.cell_m as f32);
        let roughness = |at: usize| (1.0 - shelter[at]) * (1.0 + steepness[at].min(1.5) * (1.0 - self.scree[at]));
        (0..steepness.len())
            .map(|at| Vec4::new(self.heights_m[at], self.damp[at], self.scree[at], roughness(at)))
            .collect()
    }
}
