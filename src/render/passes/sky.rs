//! The sky, with its sun, moon, stars and clouds. Only the pixels that no geometry covers are shaded.

use super::cloud_march::CloudMarchPass;
use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput};
use crate::render::resources::LightingShader;

pub(crate) struct SkyPass {
    pipeline: Pipeline,
}

impl SkyPass {
    pub(crate) fn new(pipelines: &PipelineFactory, clouds: &CloudMarchPass) -> Self {
        let desc = PipelineDesc::new("sky", PipelineOutput::Lighting).bind_group_1(&clouds.output_layout);
        Self { pipeline: pipelines.create(desc) }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, clouds: &CloudMarchPass) {
        pass.set_bind_group(1, clouds.output_bind_group(), &[]);
        LightingShader::Sky.draw(pass, &self.pipeline);
    }
}
