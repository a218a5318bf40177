//! Light shafts. The pass renders the shaft map, which holds the fraction of the haze that lies in the shadow of the
//! terrain or of a cloud.
//!
//! The shaft map is an atlas of slices: small images of the view, each of which covers a longer distance than the last.
//! A surface reads one texel, from the slice for its distance.

use crate::render::gpu::{PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput};
use crate::render::quality::Quality;
use crate::render::resources::Globals;
use crate::render::resources::lighting_maps::SHAFT_MAP_FORMAT;

pub(crate) struct LightShaftPass {
    pipeline: Pipeline,
}

impl LightShaftPass {
    /// Returns `None` at low quality, where neither the terrain nor the clouds cast shadows.
    pub(crate) fn new(pipelines: &PipelineFactory) -> Option<Self> {
        let desc = PipelineDesc::new("light_shafts", PipelineOutput::Textures(&[SHAFT_MAP_FORMAT]));
        (pipelines.quality > Quality::Low).then(|| Self { pipeline: pipelines.create(desc) })
    }

    /// Renders the shaft map. The shadow maps and the cloud map must already be recorded.
    pub(crate) fn record(&self, recorder: &mut PassRecorder, globals: &Globals) {
        recorder.fill_textures(
            "air",
            [&globals.maps.shaft_map],
            &[Some(&globals.bind_group_for_shafts)],
            &self.pipeline,
        );
    }
}
