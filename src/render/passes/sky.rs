//! The sky, with its sun, moon, stars and clouds. It is one fullscreen triangle, drawn after all opaque geometry so
//! that only the visible sky is shaded.

use super::cloud_march::CloudMarchPass;
use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{PipelineDesc, PipelineFactory, PipelineOutput, draw_fullscreen};

pub(crate) struct SkyPass {
    pipeline: wgpu::RenderPipeline,
}

impl SkyPass {
    pub(crate) fn new(pipelines: &PipelineFactory, clouds: &CloudMarchPass) -> Self {
        let desc = PipelineDesc::new("sky", PipelineOutput::Background).bind_group_1(&clouds.output_layout);
        Self { pipeline: pipelines.create(desc) }
    }

    pub(crate) fn prepare(&self, counts: &mut DrawCounts) {
        counts.add_draw(3, 1, true);
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, clouds: &CloudMarchPass) {
        pass.set_bind_group(1, clouds.output_bind_group(), &[]);
        draw_fullscreen(pass, &self.pipeline);
    }
}
