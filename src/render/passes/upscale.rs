//! Upscales the main view to the target, with bilinear filtering.
//!
//! A software rasteriser's time grows with the pixel count, so at low quality it renders a large view at a lower
//! resolution. The interface is drawn after this pass, and stays sharp.

use crate::render::gpu::bind_group::{self, FILTERABLE_TEXTURE_2D};
use crate::render::gpu::{Gpu, PassRecorder, PipelineDesc, PipelineFactory, PipelineOutput, texture};
use crate::render::quality::Quality;
use crate::render::resources::Globals;

/// The most pixels that a software rasteriser renders at low quality: about 900 by 500.
const MAX_SOFTWARE_PIXELS: f64 = 450_000.0;

pub(crate) struct UpscalePass {
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
    /// The low-resolution texture that the main view is rendered to.
    pub source: wgpu::TextureView,
}

impl UpscalePass {
    /// The resolution at which the main view is rendered for a target. The pass is needed if the two sizes differ.
    pub(crate) fn render_size(gpu: &Gpu, quality: Quality, target_size: [u32; 2]) -> [u32; 2] {
        let scale = (MAX_SOFTWARE_PIXELS / (f64::from(target_size[0]) * f64::from(target_size[1]))).sqrt();
        if scale < 1.0 && quality == Quality::Low && gpu.is_software() {
            target_size.map(|side| (f64::from(side) * scale).ceil() as u32)
        } else {
            target_size
        }
    }

    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, render_size: [u32; 2]) -> Self {
        let (label, formats) = ("upscale source", [pipelines.format]);
        let layout = &bind_group::create_layout(gpu, label, wgpu::ShaderStages::FRAGMENT, &[FILTERABLE_TEXTURE_2D]);
        let source = texture::render_target(gpu, label, render_size, pipelines.format);
        Self {
            pipeline: pipelines
                .create(PipelineDesc::new("upscale", PipelineOutput::Textures(&formats)).bind_group_1(layout)),
            bind_group: bind_group::create(gpu, label, layout, [wgpu::BindingResource::TextureView(&source)]),
            source,
        }
    }

    pub(crate) fn record(&self, recorder: &mut PassRecorder, globals: &Globals, target: &wgpu::TextureView) {
        recorder.fill_textures("enlarging", [target], &[&globals.bind_group, &self.bind_group], &self.pipeline);
    }
}
