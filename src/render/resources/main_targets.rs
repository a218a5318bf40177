//! The depth buffer and the multisampled colour buffer of the main view.

use crate::render::gpu::texture::{self, DEPTH_FORMAT};
use crate::render::gpu::{Gpu, PipelineFactory, attachment_ops};

pub(crate) struct MainTargets {
    pub size: [u32; 2],
    pub usage: TargetUsage,
    pub depth: wgpu::TextureView,
    /// The MSAA colour buffer. Without MSAA there is none, and passes draw straight into the output.
    multisampled_colour: Option<wgpu::TextureView>,
}

/// What becomes of the buffers between passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TargetUsage {
    /// The main view is one pass, so a tile-based GPU never writes the buffers to memory.
    Transient,
    Stored,
    /// A shader also reads the depth buffer as a texture.
    DepthSampled,
}

/// A render pass's position among the passes of the main view, which sets how it loads and stores the attachments.
#[derive(Clone, Copy)]
pub(crate) struct PassPosition {
    /// The first pass clears colour and depth.
    pub is_first: bool,
    /// The last pass resolves the MSAA colour into the output, and discards the depth.
    pub is_last: bool,
    /// A pass whose depth is read-only may sample the depth buffer.
    pub is_depth_read_only: bool,
}

impl MainTargets {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, size: [u32; 2], target_usage: TargetUsage) -> Self {
        let attachment = |label, format, is_sampled| {
            let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            usage.set(wgpu::TextureUsages::TEXTURE_BINDING, is_sampled);
            usage.set(wgpu::TextureUsages::TRANSIENT_ATTACHMENT, target_usage == TargetUsage::Transient);
            let single_sampled = texture::descriptor_2d(label, size, format, usage);
            let descriptor = wgpu::TextureDescriptor { sample_count: pipelines.samples, ..single_sampled };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        Self {
            size,
            usage: target_usage,
            depth: attachment("depth", DEPTH_FORMAT, target_usage == TargetUsage::DepthSampled),
            multisampled_colour: (pipelines.samples > 1)
                .then(|| attachment("multisampled colour", pipelines.format, false)),
        }
    }

    /// The colour attachment of a pass. The finished view ends up in `output`.
    pub(crate) fn colour_attachment<'a>(
        &'a self,
        output: &'a wgpu::TextureView,
        position: PassPosition,
    ) -> wgpu::RenderPassColorAttachment<'a> {
        let resolve_target = (self.multisampled_colour.is_some() && position.is_last).then_some(output);
        let clear_colour = position.is_first.then_some(wgpu::Color::BLACK);
        wgpu::RenderPassColorAttachment {
            view: self.multisampled_colour.as_ref().unwrap_or(output),
            depth_slice: None,
            resolve_target,
            ops: attachment_ops(clear_colour, resolve_target.is_none()),
        }
    }

    pub(crate) fn depth_attachment(&self, position: PassPosition) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let clear_depth = position.is_first.then_some(0.0);
        let depth_ops = (!position.is_depth_read_only).then(|| attachment_ops(clear_depth, !position.is_last));
        wgpu::RenderPassDepthStencilAttachment { view: &self.depth, depth_ops, stencil_ops: None }
    }
}
