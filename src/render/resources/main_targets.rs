//! The render targets of the main view, and bind group 2, through which later passes read them.
//! `shaders/common/gbuffer.wgsl` declares the same bindings.

use crate::render::gpu::bind_group::{self, FLOAT32_TEXTURE_2D, INTEGER_TEXTURE_2D};
use crate::render::gpu::texture::{self, DEPTH_FORMAT, GBUFFER_FORMAT, HDR_FORMAT, SHADOW_MASK_FORMAT};
use crate::render::gpu::{Gpu, PipelineFactory, RenderImage};

pub(crate) struct MainTargets {
    pub size: [u32; 2],
    pub gbuffer: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub shadow_mask: wgpu::TextureView,
    /// A depth buffer that holds each pixel's [`LightingShader`], so that the early depth test sorts the pixels.
    pub shader_depth: wgpu::TextureView,
    /// The radiance of each pixel, before anti-aliasing.
    pub lit: RenderImage,
    pub bind_group: wgpu::BindGroup,
    /// The bind group for the pass that renders the shadow mask.
    pub bind_group_without_mask: wgpu::BindGroup,
}

/// The shaders among which the lighting pass divides the pixels. `shaders/common/surface.wgsl` has the same numbers.
#[derive(Clone, Copy)]
pub(crate) enum LightingShader {
    Sky,
    Terrain,
    Plant,
    Solid,
    /// A solid surface whose reflections are traced.
    Mirror,
}

impl LightingShader {
    /// Runs a pipeline on this shader's pixels.
    pub(crate) fn draw(self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.draw(3 * self as u32..3 * (self as u32 + 1), 0..1);
    }
}

impl MainTargets {
    pub(crate) fn create_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let types = [INTEGER_TEXTURE_2D, FLOAT32_TEXTURE_2D, FLOAT32_TEXTURE_2D];
        bind_group::create_layout(gpu, "G-buffer", wgpu::ShaderStages::FRAGMENT, &types)
    }

    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, size: [u32; 2]) -> Self {
        let target = |label, format| texture::render_target(gpu, label, size, format);
        let (gbuffer, depth) = (target("G-buffer", GBUFFER_FORMAT), target("depth", DEPTH_FORMAT));
        let shadow_mask = target("shadow mask", SHADOW_MASK_FORMAT);
        let lit = RenderImage::new(gpu, pipelines, "lit image", size, HDR_FORMAT);
        let bind_group_with = |mask| {
            let resources = [&gbuffer, &depth, mask].map(wgpu::BindingResource::TextureView);
            bind_group::create(gpu, "G-buffer", &pipelines.layouts.gbuffer, resources)
        };
        Self {
            size,
            bind_group: bind_group_with(&shadow_mask),
            bind_group_without_mask: bind_group_with(&depth),
            shader_depth: target("lighting shaders", DEPTH_FORMAT),
            gbuffer,
            depth,
            shadow_mask,
            lit,
        }
    }
}
