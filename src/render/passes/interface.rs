//! Draws the egui interface over a finished frame, at the target's full resolution.

use egui_wgpu::{RendererOptions, ScreenDescriptor};

use crate::render::gpu::{Gpu, PassRecorder, attachment_ops};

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
        Gpu { device, queue, .. }: &Gpu,
        recorder: &mut PassRecorder,
        mut interface: InterfaceFrame,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) {
        self.textures_to_free.drain(..).for_each(|id| self.renderer.free_texture(&id));
        self.textures_to_free.extend(interface.textures.free.drain());
        for (id, deltas) in interface.textures.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: interface.pixels_per_point };
        // The result holds the commands of egui's paint callbacks, and the interface has no such callbacks.
        self.renderer.update_buffers(device, queue, recorder.encoder, &interface.primitives, &screen);
        let ops = attachment_ops(None, true);
        let colour =
            [Some(wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops })];
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &colour, ..Default::default() };
        recorder
            .record("interface", descriptor, &[], |pass| self.renderer.render(pass, &interface.primitives, &screen));
    }
}
