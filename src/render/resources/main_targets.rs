//! The depth buffer and the multisampled colour buffer of the main view.

use crate::render::gpu::texture::{self, DEPTH_FORMAT};
use crate::render::gpu::{Gpu, PipelineFactory, attachment_ops};

pub(crate) struct MainTargets {
    pub size: [u32; 2],
    pub depth: wgpu::TextureView,
    /// The MSAA colour buffer. Without MSAA there is none, and passes draw straight into the output.
    multisampled_colour: Option<wgpu::TextureView>,
}

/// A render pass's position among the passes of the main view, which sets how it loads and stores the attachments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PassPosition {
    /// The first pass, which clears colour and depth.
    First,
    /// A pass that loads and stores colour and depth.
    Middle,
    /// A pass after all opaque geometry whose depth is read-only, so that its shaders may sample the depth buffer.
    ReadOnlyDepth,
    /// The last pass, which resolves the MSAA colour into the output and discards the depth.
    Last,
}

impl MainTargets {
    /// Creates the buffers. `is_depth_sampled` says whether any shader will read the depth buffer as a texture.
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, size: [u32; 2], is_depth_sampled: bool) -> Self {
        let attachment = |label, format, is_sampled| {
            let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            usage.set(wgpu::TextureUsages::TEXTURE_BINDING, is_sampled);
            let single_sampled = texture::descriptor_2d(label, size, format, usage);
            let descriptor = wgpu::TextureDescriptor { sample_count: pipelines.samples, ..single_sampled };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        Self {
            size,
            depth: attachment("depth", DEPTH_FORMAT, is_depth_sampled),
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
        let resolve_target = (self.multisampled_colour.is_some() && position == PassPosition::Last).then_some(output);
        let clear_colour = (position == PassPosition::First).then_some(wgpu::Color::BLACK);
        wgpu::RenderPassColorAttachment {
            view: self.multisampled_colour.as_ref().unwrap_or(output),
            depth_slice: None,
            resolve_target,
            ops: attachment_ops(clear_colour, resolve_target.is_none()),
        }
    }

    pub(crate) fn depth_attachment(&self, position: PassPosition) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let clear_depth = (position == PassPosition::First).then_some(0.0);
        let depth_ops = (position != PassPosition::ReadOnlyDepth)
            .then(|| attachment_ops(clear_depth, position != PassPosition::Last));
        wgpu::RenderPassDepthStencilAttachment { view: &self.depth, depth_ops, stencil_ops: None }
    }
}
