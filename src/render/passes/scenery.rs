//! The built scenery: buildings and hedges, and the bridges, tunnels and signs of roads.

use crate::geom::SceneryShader;
use crate::render::gpu::{
    MESH_VERTEX_LAYOUT, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines,
};
use crate::render::resources::{ResidentTiles, TileShader};

pub(crate) struct SceneryPass {
    pipelines: ShadowCasterPipelines,
    glazing_pipeline: Pipeline,
    facade_pipeline: Pipeline,
    shop_pipeline: Pipeline,
    fading_pipeline: Pipeline,
}

impl SceneryPass {
    pub(crate) fn new(pipelines: &PipelineFactory) -> Self {
        let desc = PipelineDesc::new("scenery", PipelineOutput::Opaque)
            .vertex_buffers(&[MESH_VERTEX_LAYOUT, ResidentTiles::ORIGIN_LAYOUT]);
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            glazing_pipeline: pipelines.create(desc.fragment_entry("glazing_fragment")),
            facade_pipeline: pipelines.create(desc.fragment_entry("facade_fragment")),
            shop_pipeline: pipelines.create(desc.fragment_entry("shop_fragment")),
            fading_pipeline: pipelines.create(desc.fragment_entry("fading_fragment")),
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, tiles: &ResidentTiles, view: usize) {
        let pipeline_of = |shader| match shader {
            TileShader::Whole(SceneryShader::Plain) => self.pipelines.for_view(view),
            TileShader::Whole(SceneryShader::Glazing) => &self.glazing_pipeline,
            TileShader::Whole(SceneryShader::Facade) => &self.facade_pipeline,
            TileShader::Whole(SceneryShader::Shop) => &self.shop_pipeline,
            TileShader::Fading => &self.fading_pipeline,
        };
        tiles.draw_scenery(pass, pipeline_of, view);
    }
}
