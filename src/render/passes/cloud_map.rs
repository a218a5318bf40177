//! Renders the cloud map: a tiling texture, seen from above, of where cumulus and cirrus form.

use crate::render::gpu::{PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput};
use crate::render::resources::Globals;
use crate::render::resources::lighting_maps::CLOUD_MAP_FORMAT;

pub(crate) struct CloudMapPass {
    /// The pipeline, until the map has been rendered.
    pipeline: Option<Pipeline>,
}

impl CloudMapPass {
    pub(crate) fn new(pipelines: &PipelineFactory) -> Self {
        let desc = PipelineDesc::new("cloud_map", PipelineOutput::Textures(&[CLOUD_MAP_FORMAT]));
        Self { pipeline: Some(pipelines.create(desc)) }
    }

    /// Renders the map in the first frame. The map never changes, so later calls do nothing.
    pub(crate) fn record(&mut self, recorder: &mut PassRecorder, globals: &Globals) {
        if let Some(pipeline) = self.pipeline.take() {
            recorder.fill_textures(
                "clouds",
                [&globals.maps.cloud_map],
                &[Some(&globals.bind_group_without_maps)],
                &pipeline,
            );
        }
    }
}
