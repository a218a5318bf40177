//! Head and tail lights at night: their light on the road, which is added into the lamp map, and their glare in the
//! main view.

use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::render::resources::VehicleInstances;
use crate::render::resources::lighting_maps::LAMP_MAP_FORMATS;

/// The vertices of one vehicle's glares: a quad for each of two headlights and two tail lights.
const GLARE_VERTICES: u32 = 4 * QUAD_VERTICES;

pub(crate) struct VehicleLightPass {
    lamp_map_pipeline: Pipeline,
    glare_pipeline: Pipeline,
}

impl VehicleLightPass {
    pub(crate) fn new(pipelines: &PipelineFactory, vehicles: &VehicleInstances) -> Self {
        let pipeline = |output, vertex_entry, fragment_entry| {
            let desc = PipelineDesc::new("vehicle_lights", output)
                .vertex_entry(vertex_entry)
                .fragment_entry(fragment_entry)
                .vertex_buffers(&[VehicleInstances::LAYOUT])
                .bind_group_1(&vehicles.layout);
            pipelines.create(desc)
        };
        let lamp_map = PipelineOutput::AdditiveTextures(&LAMP_MAP_FORMATS);
        Self {
            lamp_map_pipeline: pipeline(lamp_map, "lamp_map_vertex", "lamp_map_fragment"),
            glare_pipeline: pipeline(PipelineOutput::Overlay, "glare_vertex", "glare_fragment"),
        }
    }

    pub(crate) fn prepare(&self, vehicles: &VehicleInstances, counts: &mut DrawCounts) {
        if vehicles.count() > 0 {
            counts.add_draw(QUAD_VERTICES as usize, vehicles.near_count() as usize, false);
            counts.add_draw(GLARE_VERTICES as usize, vehicles.count() as usize, true);
        }
    }

    pub(crate) fn draw_into_lamp_map(&self, pass: &mut wgpu::RenderPass, vehicles: &VehicleInstances) {
        vehicles.draw_quads(pass, &self.lamp_map_pipeline, QUAD_VERTICES, vehicles.near_count());
    }

    pub(crate) fn draw_glares(&self, pass: &mut wgpu::RenderPass, vehicles: &VehicleInstances) {
        vehicles.draw_quads(pass, &self.glare_pipeline, GLARE_VERTICES, vehicles.count());
    }
}
