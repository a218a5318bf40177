//! The shadow mask: how much of the key light and of the sky reaches each pixel. The pass also marks each pixel with
//! the shader that is to light it.

use crate::render::gpu::{
    Gpu, PassAttachments, PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage,
    bind_group, draw_fullscreen,
};
use crate::render::resources::{RenderResources, ShadowCascades};

const LABEL: &str = "shadow mask";

pub(crate) struct ShadowMaskPass {
    pipeline: Pipeline,
    shadow_depths: wgpu::BindGroup,
}

impl ShadowMaskPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, shadows: &ShadowCascades) -> Self {
        let depths = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let layout = &bind_group::create_layout(gpu, LABEL, wgpu::ShaderStages::FRAGMENT, &[depths]);
        let desc = PipelineDesc::new("shadow_mask", PipelineOutput::ShadowMask).bind_group_1(layout).reads_image();
        Self {
            pipeline: pipelines.create(desc),
            shadow_depths: bind_group::create(gpu, LABEL, layout, [wgpu::BindingResource::TextureView(&shadows.maps)]),
        }
    }

    pub(crate) fn record(&self, recorder: &mut PassRecorder, resources: &RenderResources, occlusion: &RenderImage) {
        let RenderResources { globals, targets, .. } = resources;
        let groups =
            [&globals.bind_group, &self.shadow_depths, &targets.bind_group_without_mask, &occlusion.bind_group];
        let attachments = PassAttachments::cleared(&targets.shadow_mask, &targets.shader_depth);
        recorder.render_with_depth(LABEL, attachments, &groups.map(Some), |pass| draw_fullscreen(pass, &self.pipeline));
    }
}
