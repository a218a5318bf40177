//! Records wgpu render passes into a frame's command encoder, each timed under its name.

use super::timer::GpuTimer;

/// The vertex count of a quad that a shader makes from the vertex index, with `quad_corner` in `globals.wgsl`.
pub(crate) const QUAD_VERTICES: u32 = 6;

/// A frame's command encoder, with the timer that measures the passes recorded into it.
///
/// The name of a pass is its GPU label and its row in the profiler, which adds up passes of the same name.
pub(crate) struct PassRecorder<'a> {
    pub timer: &'a GpuTimer,
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// The image that is bound where a list of bind groups has a gap.
    pub placeholder: &'a wgpu::BindGroup,
    /// The bytes that the passes so far load and store. On a tile-based GPU this is most of a frame's memory traffic.
    pub attachment_bytes: u64,
}

/// A colour target and a depth buffer, with whether a pass clears each or loads it.
#[derive(Clone, Copy)]
pub(crate) struct PassAttachments<'a> {
    pub colour: &'a wgpu::TextureView,
    pub depth: &'a wgpu::TextureView,
    pub clears_colour: bool,
    pub clears_depth: bool,
    pub stores_depth: bool,
}

impl<'a> PassAttachments<'a> {
    pub(crate) fn cleared(colour: &'a wgpu::TextureView, depth: &'a wgpu::TextureView) -> Self {
        Self { colour, depth, clears_colour: true, clears_depth: true, stores_depth: true }
    }
}

impl PassRecorder<'_> {
    /// Records a render pass with any attachments. `bind_groups` are bound from index 0 before `draw` is called.
    pub(crate) fn record(
        &mut self,
        name: &'static str,
        descriptor: wgpu::RenderPassDescriptor,
        bind_groups: &[Option<&wgpu::BindGroup>],
        draw: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        self.attachment_bytes += attachment_bytes(&descriptor);
        self.timer.record_pass(self.encoder, name, descriptor, |pass| {
            for (index, group) in (0..).zip(bind_groups) {
                pass.set_bind_group(index, group.unwrap_or(self.placeholder), &[]);
            }
            draw(pass);
        });
    }

    pub(crate) fn render_with_depth(
        &mut self,
        name: &'static str,
        PassAttachments { colour, depth, clears_colour, clears_depth, stores_depth }: PassAttachments,
        bind_groups: &[Option<&wgpu::BindGroup>],
        draw: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        let ops = attachment_ops(clears_colour.then_some(wgpu::Color::TRANSPARENT), true);
        let depth_ops = Some(attachment_ops(clears_depth.then_some(0.0), stores_depth));
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: colour,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        };
        self.record(name, descriptor, bind_groups, draw);
    }

    /// Records a render pass that clears `targets` and draws into them, with no depth buffer.
    pub(crate) fn render_to_textures<const N: usize>(
        &mut self,
        name: &'static str,
        targets: [&wgpu::TextureView; N],
        bind_groups: &[Option<&wgpu::BindGroup>],
        draw: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        let color_attachments = &targets.map(|view| {
            let ops = attachment_ops(Some(wgpu::Color::TRANSPARENT), true);
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        });
        self.record(name, wgpu::RenderPassDescriptor { color_attachments, ..Default::default() }, bind_groups, draw);
    }

    /// Records a render pass that runs a pipeline's fragment shader once for every texel of `targets`.
    pub(crate) fn fill_textures<const N: usize>(
        &mut self,
        name: &'static str,
        targets: [&wgpu::TextureView; N],
        bind_groups: &[Option<&wgpu::BindGroup>],
        pipeline: &wgpu::RenderPipeline,
    ) {
        self.render_to_textures(name, targets, bind_groups, |pass| draw_fullscreen(pass, pipeline));
    }
}

fn attachment_bytes(pass: &wgpu::RenderPassDescriptor) -> u64 {
    fn transfers<V>(ops: &wgpu::Operations<V>) -> u64 {
        u64::from(matches!(ops.load, wgpu::LoadOp::Load)) + u64::from(ops.store == wgpu::StoreOp::Store)
    }
    let bytes = |view: &wgpu::TextureView| {
        let texture = view.texture();
        let texel_bytes = texture.format().block_copy_size(None).unwrap_or_default();
        u64::from(texture.width()) * u64::from(texture.height()) * u64::from(texel_bytes)
    };
    let colours = pass.color_attachments.iter().flatten();
    let colours = colours.map(|it| bytes(it.view) * transfers(&it.ops));
    let depth =
        pass.depth_stencil_attachment.iter().map(|it| bytes(it.view) * it.depth_ops.as_ref().map_or(0, transfers));
    colours.chain(depth).sum()
}

/// Draws the one triangle of `shaders/common/fullscreen.wgsl`, which covers the whole target.
pub(crate) fn draw_fullscreen(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}

/// The load and store operations of an attachment. Without a `clear_value`, the earlier contents are loaded.
pub(crate) fn attachment_ops<V>(clear_value: Option<V>, store: bool) -> wgpu::Operations<V> {
    wgpu::Operations {
        load: clear_value.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: if store { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard },
    }
}
