//! Evaluates the material of the land and the water, and lights them. In the geometry pass, a small triangle would run
//! this long shader on several pixels for each that it covers.

use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage};
use crate::render::resources::{LightingShader, ResidentChunks};

pub(crate) struct TerrainShadingPass {
    pipeline: Pipeline,
}

impl TerrainShadingPass {
    pub(crate) fn new(pipelines: &PipelineFactory, chunks: &ResidentChunks) -> Self {
        let desc = PipelineDesc::new("terrain_shading", PipelineOutput::Lighting).bind_group_1(&chunks.shading.layout);
        Self { pipeline: pipelines.create(desc.reads_image()) }
    }

    /// The water takes its reflections from `history`.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, chunks: &ResidentChunks, history: &RenderImage) {
        pass.set_bind_group(1, &chunks.shading.bind_group, &[]);
        pass.set_bind_group(3, &history.bind_group, &[]);
        LightingShader::Terrain.draw(pass, &self.pipeline);
    }
}
