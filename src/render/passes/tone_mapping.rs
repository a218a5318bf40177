//! Tone-maps the HDR image to the target, and enlarges it if it is smaller.

use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage, draw_fullscreen};

pub(crate) struct ToneMappingPass {
    pipeline: Pipeline,
    enlarging_pipeline: Pipeline,
}

impl ToneMappingPass {
    pub(crate) fn new(pipelines: &PipelineFactory) -> Self {
        let formats = [pipelines.format];
        // The G-buffer is bound for the debug marks, which share the render pass.
        let desc = PipelineDesc::new("tone_mapping", PipelineOutput::Textures(&formats))
            .bind_group_1(&pipelines.layouts.image)
            .reads_gbuffer()
            .reads_image();
        Self {
            pipeline: pipelines.create(desc),
            enlarging_pipeline: pipelines.create(desc.fragment_entry("enlarging_fragment")),
        }
    }

    pub(crate) fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        image: &RenderImage,
        bloom: &RenderImage,
        target_size: [u32; 2],
    ) {
        pass.set_bind_group(1, &bloom.bind_group, &[]);
        pass.set_bind_group(3, &image.bind_group, &[]);
        draw_fullscreen(pass, if image.size == target_size { &self.pipeline } else { &self.enlarging_pipeline });
    }
}
