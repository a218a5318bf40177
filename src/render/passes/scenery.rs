//! The built scenery: buildings and hedges, and the bridges, tunnels and signs of roads.

use crate::render::gpu::{
    MESH_VERTEX_LAYOUT, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines,
};
use crate::render::resources::{ResidentTiles, TilePipelines};

pub(crate) struct SceneryPass {
    pipelines: ShadowCasterPipelines,
    fading_pipeline: Pipeline,
}

impl SceneryPass {
    pub(crate) fn new(pipelines: &PipelineFactory) -> Self {
        let desc = PipelineDesc::new("scenery", PipelineOutput::Opaque)
            .vertex_buffers(&[MESH_VERTEX_LAYOUT, ResidentTiles::ORIGIN_LAYOUT]);
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            fading_pipeline: pipelines.create(desc.fragment_entry("fading_fragment")),
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, tiles: &ResidentTiles, view: usize) {
        tiles.draw_scenery(
            pass,
            TilePipelines { whole: self.pipelines.for_view(view), fading: &self.fading_pipeline },
            view,
        );
    }
}
