//! Draws the egui interface over a finished frame, at the target's full resolution.

use egui_wgpu::{RendererOptions, ScreenDescriptor};

use crate::render::gpu::{Gpu, PassRecorder, attachment_ops};

/// The colour of a window that has no world to show yet.
const BACKDROP: wgpu::Color = wgpu::Color { r: 0.094, g: 0.118, b: 0.157, a: 1.0 };

/// One frame of the egui interface, tessellated and ready to draw.
pub(crate) struct InterfaceFrame {
    pub primitives: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

pub(crate) struct InterfacePass {
    renderer: egui_wgpu::Renderer,
    /// The textures that egui released in the previous frame. They are freed a frame late, once that frame is
    /// submitted.
    textures_to_free: Vec<egui::TextureId>,
}

impl InterfacePass {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let renderer = egui_wgpu::Renderer::new(&gpu.device, format, RendererOptions::default());
        Self { renderer, textures_to_free: Vec::new() }
    }

    /// Draws the interface over `target`. `size` must be the target's size and not the window's, which can differ
    /// during a resize, so that no scissor rectangle exceeds the target.
    pub(crate) fn record(
        &mut self,
        gpu: &Gpu,
        recorder: &mut PassRecorder,
        mut interface: InterfaceFrame,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) {
        let screen = self.upload(gpu, recorder.encoder, &mut interface, size);
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments: &[attachment(target, None)], ..Default::default() };
        recorder
            .record("interface", descriptor, &[], |pass| self.renderer.render(pass, &interface.primitives, &screen));
    }

    /// Draws the interface on a plain backdrop, with no renderer, and submits the work.
    pub(crate) fn draw_alone(
        &mut self,
        gpu: &Gpu,
        mut interface: InterfaceFrame,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let screen = self.upload(gpu, &mut encoder, &mut interface, size);
        self.renderer.render(&mut begin_backdrop(&mut encoder, target), &interface.primitives, &screen);
        gpu.queue.submit([encoder.finish()]);
    }

    fn upload(
        &mut self,
        Gpu { device, queue, .. }: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        interface: &mut InterfaceFrame,
        size: [u32; 2],
    ) -> ScreenDescriptor {
        self.textures_to_free.drain(..).for_each(|id| self.renderer.free_texture(&id));
        self.textures_to_free.extend(interface.textures.free.drain());
        for (id, deltas) in interface.textures.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: interface.pixels_per_point };
        // The result holds the commands of egui's paint callbacks, and the interface has no such callbacks.
        self.renderer.update_buffers(device, queue, encoder, &interface.primitives, &screen);
        screen
    }
}

/// Fills `target` with the backdrop, which needs no shader.
pub(crate) fn clear_to_backdrop(gpu: &Gpu, target: &wgpu::TextureView) {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    drop(begin_backdrop(&mut encoder, target));
    gpu.queue.submit([encoder.finish()]);
}

fn begin_backdrop(encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> wgpu::RenderPass<'static> {
    let color_attachments = &[attachment(target, Some(BACKDROP))];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() }).forget_lifetime()
}

fn attachment(
    view: &wgpu::TextureView,
    clear_colour: Option<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: attachment_ops(clear_colour, true),
    })
}
