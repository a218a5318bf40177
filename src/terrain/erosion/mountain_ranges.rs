//! The coarsest erosion layer: land that rises while rivers cut into it, until valleys branch all the way to the
//! crests.

use super::landforms::Landforms;
use crate::terrain::hydrology::{FlowRouting, fill_depressions};
use crate::terrain::sampling::RasterSpan;

const STEPS: u32 = 22;
/// The drop from a crest to the next cell where the uplift is 1, once uplift and erosion are in balance.
const CREST_DROP_M: f32 = 270.0;
/// The stream-power coefficient: the share of the way to balance that a crest comes in one step. Streams get there
/// sooner.
const ERODIBILITY: f32 = 0.3;
/// The share of the uneroded relief that the simulation starts with, which decides where the first streams run.
const INITIAL_RELIEF_SHARE: f32 = 0.4;
/// Valleys are cut to this depth under the sea, which then floods their mouths.
const OUTLET_DEPTH_M: f32 = 50.0;

/// The heights of the nodes of `span` after uplift and stream-power erosion. `erosion` is the scene's setting.
pub(super) fn erode_ranges(landforms: &Landforms, span: RasterSpan, erosion: f32) -> Vec<f32> {
    let forms: Vec<_> = span.grid().points().map(|point| landforms.at(point)).collect();
    let uneroded_m = forms.iter().map(|form| form.uneroded_m as f32);
    if erosion == 0.0 {
        return uneroded_m.collect();
    }
    let scale = landforms.scale as f32;
    let outlet_m = landforms.sea_level_m() as f32 - OUTLET_DEPTH_M * scale;
    let mut heights: Vec<f32> = forms
        .iter()
        .map(|form| (form.base_m + (form.uneroded_m - form.base_m) * f64::from(INITIAL_RELIEF_SHARE)) as f32)
        .collect();
    let mut flow = FlowRouting::new(span);
    for step in 0..STEPS {
        flow.find_receivers(&fill_depressions(&heights, span.side, outlet_m), step);
        flow.accumulate();
        for ((cell, height_m), form) in (0..).zip(&mut heights).zip(&forms) {
            // An outlet is not lifted: nothing would wear it down again, and it would dam everything upstream.
            let is_outlet = flow.receivers[cell as usize] == cell;
            *height_m += if is_outlet { 0.0 } else { form.uplift as f32 * CREST_DROP_M * ERODIBILITY * scale };
        }
        // The area's power of 3/8 is taken by square roots, which every machine rounds alike. A power of 1/2 would
        // leave walls between flats.
        flow.incise(&mut heights, |_, area| ERODIBILITY * (area * area.sqrt()).sqrt().sqrt());
        heights.iter_mut().zip(&forms).for_each(|(height_m, form)| *height_m = height_m.max(form.base_m as f32));
    }
    heights
        .iter()
        .zip(uneroded_m)
        .map(|(eroded_m, uneroded_m)| uneroded_m + (eroded_m - uneroded_m) * erosion.min(1.0))
        .collect()
}
