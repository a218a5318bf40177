//! The built scenery: buildings and hedges, and the bridges, tunnels and signs of roads.

use crate::render::gpu::{MESH_VERTEX_LAYOUT, PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines};
use crate::render::resources::ResidentTiles;

pub(crate) struct SceneryPass {
    pipelines: ShadowCasterPipelines,
}

impl SceneryPass {
    pub(crate) fn new(pipelines: &PipelineFactory) -> Self {
        let desc = PipelineDesc::new("scenery", PipelineOutput::Opaque)
            .vertex_buffers(&[MESH_VERTEX_LAYOUT, ResidentTiles::ORIGIN_LAYOUT]);
        Self { pipelines: pipelines.create_shadow_caster(desc) }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, tiles: &ResidentTiles, view: usize) {
        pass.set_pipeline(self.pipelines.for_view(view));
        tiles.draw_scenery(pass, view);
    }
}
