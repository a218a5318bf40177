//! The interface, drawn over a finished frame.

use egui_wgpu::{RendererOptions, ScreenDescriptor};

use super::gpu_timer::GpuTimer;
use super::{Gpu, PassTime};

/// One frame of the interface, ready to draw.
pub(crate) struct Overlay {
    pub primitives: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

pub(crate) struct EguiPass {
    gpu: Gpu,
    renderer: egui_wgpu::Renderer,
    timer: GpuTimer,
    latest_time: Option<PassTime>,
}

impl EguiPass {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let renderer = egui_wgpu::Renderer::new(&gpu.device, format, RendererOptions::default());
        Self { gpu: gpu.clone(), renderer, timer: GpuTimer::new(gpu), latest_time: None }
    }

    /// `size` is the target's own, not the window's, so that no scissor can exceed it during a resize.
    pub(crate) fn draw(&mut self, mut overlay: Overlay, target: &wgpu::TextureView, size: [u32; 2]) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in overlay.textures.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: overlay.pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        // It returns the commands of paint callbacks, of which there are none.
        self.renderer.update_buffers(device, queue, &mut encoder, &overlay.primitives, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let colour =
            [Some(wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops })];
        let descriptor =
            wgpu::RenderPassDescriptor { label: Some("interface"), color_attachments: &colour, ..Default::default() };
        self.timer.pass(&mut encoder, descriptor, |pass| self.renderer.render(pass, &overlay.primitives, &screen));
        self.timer.submit(&self.gpu, encoder);
        overlay.textures.free.drain().for_each(|id| self.renderer.free_texture(&id));
    }

    /// Of the latest frame that the GPU has finished. Never waits.
    pub(crate) fn gpu_time(&mut self) -> Option<&PassTime> {
        while let Some(mut passes) = self.timer.take(&self.gpu) {
            self.latest_time = passes.pop();
        }
        self.latest_time.as_ref()
    }
}
