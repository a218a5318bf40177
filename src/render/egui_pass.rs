//! The interface, drawn over a finished frame.

use egui_wgpu::{RendererOptions, ScreenDescriptor};

use super::Gpu;
use super::gpu_timer::GpuTimer;

/// One frame of the interface, ready to draw.
pub(crate) struct Overlay {
    pub primitives: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

pub(super) struct EguiPass {
    renderer: egui_wgpu::Renderer,
    /// Textures that the last frame was the last to use. They can go once it has been submitted.
    spent: Vec<egui::TextureId>,
}

impl EguiPass {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self { renderer: egui_wgpu::Renderer::new(&gpu.device, format, RendererOptions::default()), spent: Vec::new() }
    }

    /// `size` is the target's own, not the window's, so that no scissor can exceed it during a resize.
    pub(super) fn record(
        &mut self,
        Gpu { device, queue, .. }: &Gpu,
        timer: &GpuTimer,
        encoder: &mut wgpu::CommandEncoder,
        mut overlay: Overlay,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) {
        self.spent.drain(..).for_each(|id| self.renderer.free_texture(&id));
        self.spent.extend(overlay.textures.free.drain());
        for (id, deltas) in overlay.textures.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: overlay.pixels_per_point };
        // It returns the commands of paint callbacks, of which there are none.
        self.renderer.update_buffers(device, queue, encoder, &overlay.primitives, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let colour =
            [Some(wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops })];
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &colour, ..Default::default() };
        timer.pass(encoder, "interface", descriptor, |pass| self.renderer.render(pass, &overlay.primitives, &screen));
    }
}
