//! A software rasteriser pays for every pixel, so on low it draws a large view smaller, and this stretches it over the
//! target. The interface is drawn afterwards, and stays sharp.

use super::canvas::{self, Brush, Easel, FILTERED_TEXTURE, canvas, cover};
use super::globals::Globals;
use super::pipeline::Pipelines;
use super::{Gpu, Quality};

/// About 900 by 500.
const MOST_PIXELS: f64 = 450_000.0;

pub(super) struct Enlarger {
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
    /// What the view is drawn into.
    pub picture: wgpu::TextureView,
}

/// The size at which the view is drawn for a target.
pub(super) fn drawn_size(gpu: &Gpu, quality: Quality, size: [u32; 2]) -> [u32; 2] {
    let scale = (MOST_PIXELS / (f64::from(size[0]) * f64::from(size[1]))).sqrt();
    if scale < 1.0 && quality == Quality::Low && gpu.is_software() {
        size.map(|side| (f64::from(side) * scale).ceil() as u32)
    } else {
        size
    }
}

impl Enlarger {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, drawn_size: [u32; 2]) -> Self {
        let layout = canvas::group_layout(gpu, "enlarger", &[FILTERED_TEXTURE]);
        let picture = canvas(gpu, "small view", drawn_size, pipelines.format);
        let formats = [pipelines.format];
        let brush = Brush { own_group: Some(&layout), ..Brush::covering("enlarger", "fragment", &formats) };
        Self {
            pipeline: brush.build(gpu, pipelines),
            bind_group: canvas::group(gpu, "enlarger", &layout, [wgpu::BindingResource::TextureView(&picture)]),
            picture,
        }
    }

    pub(super) fn record(&self, easel: &mut Easel, globals: &Globals, target: &wgpu::TextureView) {
        easel
            .paint("enlarging", [target], &[&globals.bind_group, &self.bind_group], |pass| cover(pass, &self.pipeline));
    }
}
