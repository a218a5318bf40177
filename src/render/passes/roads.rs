//! The surfaces of roads: asphalt with its markings, kerbs, pavements and retaining walls.

use crate::render::gpu::buffer::vertex_layout;
use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput};
use crate::render::resources::{ResidentTiles, TileShader};
use crate::roads::mesh::RoadVertex;

const ROAD_VERTEX_LAYOUT: wgpu::VertexBufferLayout =
    vertex_layout::<RoadVertex>(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Sint8x4, 2 => Float32x4, 3 => Uint32x3]);

pub(crate) struct RoadPass {
    pipeline: Pipeline,
    fading_pipeline: Pipeline,
}

impl RoadPass {
    pub(crate) fn new(pipelines: &PipelineFactory) -> Self {
        let desc = PipelineDesc::new("roads", PipelineOutput::Opaque)
            .vertex_buffers(&[ROAD_VERTEX_LAYOUT, ResidentTiles::ORIGIN_LAYOUT]);
        Self {
            pipeline: pipelines.create(desc),
            fading_pipeline: pipelines.create(desc.fragment_entry("fading_fragment")),
        }
    }

    /// Draws into the main view only. A road surface lies on the terrain or on a bridge's deck, which casts the shadow.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, tiles: &ResidentTiles) {
        tiles.draw_road_surfaces(pass, |shader| match shader {
            TileShader::Whole(_) => &self.pipeline,
            TileShader::Fading => &self.fading_pipeline,
        });
    }
}
