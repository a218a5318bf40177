//! Upscales the main view to the target. The interface is drawn after this pass, and stays sharp.

use crate::render::gpu::bind_group::{self, FILTERABLE_TEXTURE_2D};
use crate::render::gpu::{Gpu, PassRecorder, PipelineDesc, PipelineFactory, PipelineOutput, texture};
use crate::render::quality::Quality;
use crate::render::resources::Globals;

const LABEL: &str = "upscale source";
/// A software rasteriser's time grows with the pixel count, so at low quality it renders at most about 900 by 500.
const MAX_SOFTWARE_PIXELS: f64 = 450_000.0;

/// The low-resolution texture that the main view is rendered to.
struct UpscaleSource {
    size: [u32; 2],
    view: wgpu::TextureView,
    bind_group: wgpu::BindGroup,
}

pub(crate) struct UpscalePass {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    /// There is a source only while the main view is smaller than the target.
    source: Option<UpscaleSource>,
}

impl UpscalePass {
    /// The resolution at which the main view is rendered for a target, with a given scale of each side or the usual one.
    pub(crate) fn render_size(gpu: &Gpu, quality: Quality, scale: Option<f64>, target_size: [u32; 2]) -> [u32; 2] {
        let pixels = f64::from(target_size[0]) * f64::from(target_size[1]);
        let is_capped = quality == Quality::Low && gpu.is_software();
        let scale = scale.unwrap_or(if is_capped { (MAX_SOFTWARE_PIXELS / pixels).sqrt() } else { 1.0 });
        target_size.map(|side| ((f64::from(side) * scale).round() as u32).clamp(1, side))
    }

    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let layout = bind_group::create_layout(gpu, LABEL, wgpu::ShaderStages::FRAGMENT, &[FILTERABLE_TEXTURE_2D]);
        let formats = [pipelines.format];
        let desc = PipelineDesc::new("upscale", PipelineOutput::Textures(&formats)).bind_group_1(&layout);
        Self { pipeline: pipelines.create(desc), layout, source: None }
    }

    pub(crate) fn resize(&mut self, gpu: &Gpu, format: wgpu::TextureFormat, size: [u32; 2], target_size: [u32; 2]) {
        self.source.take_if(|source| source.size != size || size == target_size);
        if self.source.is_none() && size != target_size {
            let view = texture::render_target(gpu, LABEL, size, format);
            let bind_group = bind_group::create(gpu, LABEL, &self.layout, [wgpu::BindingResource::TextureView(&view)]);
            self.source = Some(UpscaleSource { size, view, bind_group });
        }
    }

    /// The texture that the main view must be rendered to, if not the target itself.
    pub(crate) fn source(&self) -> Option<&wgpu::TextureView> {
        self.source.as_ref().map(|source| &source.view)
    }

    pub(crate) fn record(&self, recorder: &mut PassRecorder, globals: &Globals, target: &wgpu::TextureView) {
        if let Some(source) = &self.source {
            recorder.fill_textures("enlarging", [target], &[&globals.bind_group, &source.bind_group], &self.pipeline);
        }
    }
}
