//! Ambient occlusion: corners, eaves and the ground under trees are shut off from some of the sky, and so darker.
//!
//! It is worked out from the depth buffer at half size, and laid over the picture before the sky is.

use super::canvas::{self, Brush, Easel, canvas, cover};
use super::globals::Globals;
use super::pipeline::{Pipelines, Style};
use super::shaders::Shader;
use super::targets::Targets;
use super::{Gpu, Quality};

/// The entry points of `occlusion.wgsl`. Each reads what the one before it painted.
const STAGES: [&str; 3] = ["paint_depth", "paint_darkness", "paint_smoothed"];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// What a stage paints, and that with the depth buffer as the next reads them.
struct Sheet {
    canvas: wgpu::TextureView,
    bind_group: wgpu::BindGroup,
}

pub(super) struct OcclusionPass {
    layout: wgpu::BindGroupLayout,
    stages: [wgpu::RenderPipeline; STAGES.len()],
    darkening: wgpu::RenderPipeline,
    sheets: [Sheet; STAGES.len()],
}

impl OcclusionPass {
    /// Only on high, and not on OpenGL, whose shaders cannot read a multisampled depth buffer.
    pub(super) fn is_drawn(gpu: &Gpu, pipelines: &Pipelines) -> bool {
        pipelines.quality == Quality::High
            && pipelines.samples > 1
            && gpu.adapter.get_info().backend != wgpu::Backend::Gl
    }

    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, targets: &Targets) -> Self {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let types = [(wgpu::TextureSampleType::Depth, true), (wgpu::TextureSampleType::Uint, false)].map(
            |(sample_type, multisampled)| wgpu::BindingType::Texture { sample_type, view_dimension, multisampled },
        );
        let layout = canvas::group_layout(gpu, "occlusion", &types);
        let stage = |entry_point| {
            Brush { own_group: Some(&layout), ..Brush::covering("occlusion", entry_point, &[FORMAT]) }
                .build(gpu, pipelines)
        };
        Self {
            stages: STAGES.map(stage),
            darkening: pipelines.colour_with(Shader("occlusion"), &[], Style::Ghost, Some(&layout)),
            sheets: sheets(gpu, &layout, targets),
            layout,
        }
    }

    pub(super) fn resize(&mut self, gpu: &Gpu, targets: &Targets) {
        self.sheets = sheets(gpu, &self.layout, targets);
    }

    /// After everything solid.
    pub(super) fn record(&self, easel: &mut Easel, globals: &Globals) {
        let read = self.sheets.iter().cycle().skip(STAGES.len() - 1);
        for ((pipeline, painted), read) in self.stages.iter().zip(&self.sheets).zip(read) {
            let groups = [&globals.bind_group, &read.bind_group];
            easel.paint("occlusion", [&painted.canvas], &groups, |pass| cover(pass, pipeline));
        }
    }

    /// In a pass that only reads its depth.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        let [.., smoothed] = &self.sheets;
        pass.set_bind_group(1, &smoothed.bind_group, &[]);
        cover(pass, &self.darkening);
    }
}

fn sheets(gpu: &Gpu, layout: &wgpu::BindGroupLayout, targets: &Targets) -> [Sheet; STAGES.len()] {
    STAGES.map(|_| {
        let canvas = canvas(gpu, "occlusion", targets.size.map(|side| side.div_ceil(2)), FORMAT);
        let resources = [&targets.depth, &canvas].map(wgpu::BindingResource::TextureView);
        Sheet { bind_group: canvas::group(gpu, "occlusion", layout, resources), canvas }
    })
}
