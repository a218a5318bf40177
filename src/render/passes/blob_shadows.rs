//! The soft dark patch on the road under each near vehicle. Without it, a vehicle in the shade seems to float.

use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::render::resources::VehicleInstances;

pub(crate) struct BlobShadowPass {
    pipeline: Pipeline,
}

impl BlobShadowPass {
    pub(crate) fn new(pipelines: &PipelineFactory, vehicles: &VehicleInstances) -> Self {
        let desc = PipelineDesc::new("blob_shadows", PipelineOutput::Overlay)
            .vertex_buffers(&[VehicleInstances::LAYOUT])
            .bind_group_1(&vehicles.layout);
        Self { pipeline: pipelines.create(desc) }
    }

    pub(crate) fn prepare(&self, vehicles: &VehicleInstances, counts: &mut DrawCounts) {
        if vehicles.near_count() > 0 {
            counts.add_draw(QUAD_VERTICES as usize, vehicles.near_count() as usize, true);
        }
    }

    /// Blends the patches over the roads, which must already be drawn.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, vehicles: &VehicleInstances) {
        vehicles.draw_quads(pass, &self.pipeline, QUAD_VERTICES, vehicles.near_count());
    }
}
