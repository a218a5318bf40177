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
    /// The bytes that the passes so far load and store. On a tile-based GPU this is most of a frame's memory traffic.
    pub attachment_bytes: u64,
}

impl PassRecorder<'_> {
    /// Records a render pass with any attachments. `bind_groups` are bound from index 0 before `draw` is called.
    pub(crate) fn record(
        &mut self,
        name: &'static str,
        descriptor: wgpu::RenderPassDescriptor,
        bind_groups: &[&wgpu::BindGroup],
        draw: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        self.attachment_bytes += attachment_bytes(&descriptor);
        self.timer.record_pass(self.encoder, name, descriptor, |pass| {
            (0..).zip(bind_groups).for_each(|(index, &group)| pass.set_bind_group(index, group, &[]));
            draw(pass);
        });
    }

    /// Records a render pass that clears `targets` and draws into them, with no depth buffer.
    pub(crate) fn render_to_textures<const N: usize>(
        &mut self,
        name: &'static str,
        targets: [&wgpu::TextureView; N],
        bind_groups: &[&wgpu::BindGroup],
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
        bind_groups: &[&wgpu::BindGroup],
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
        let texel_bytes = texture.format().block_copy_size(None).unwrap_or_default() * texture.sample_count();
        u64::from(texture.width()) * u64::from(texture.height()) * u64::from(texel_bytes)
    };
    let colours = pass.color_attachments.iter().flatten();
    let colours = colours.map(|it| bytes(it.view) * transfers(&it.ops) + it.resolve_target.map_or(0, bytes));
    // A read-only depth buffer is loaded.
    let depth =
        pass.depth_stencil_attachment.iter().map(|it| bytes(it.view) * it.depth_ops.as_ref().map_or(1, transfers));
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
