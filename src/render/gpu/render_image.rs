//! A texture that one pass renders and a later pass reads, with the bind group that it is read through.

use super::bind_group::{self, FILTERABLE_TEXTURE_2D};
use super::context::Gpu;
use super::pipeline::PipelineFactory;
use super::texture::render_target;

pub(crate) struct RenderImage {
    pub size: [u32; 2],
    pub view: wgpu::TextureView,
    pub bind_group: wgpu::BindGroup,
}

impl RenderImage {
    pub(crate) fn create_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        bind_group::create_layout(gpu, "image", wgpu::ShaderStages::FRAGMENT, &[FILTERABLE_TEXTURE_2D])
    }

    pub(crate) fn new(
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Self {
        let view = render_target(gpu, label, size, format);
        let resources = [wgpu::BindingResource::TextureView(&view)];
        Self { size, bind_group: bind_group::create(gpu, label, &pipelines.layouts.image, resources), view }
    }
}
