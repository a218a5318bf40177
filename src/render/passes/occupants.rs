//! The drivers and the passengers of near vehicles. One instance is a vehicle, and has a figure for each of its seats.

use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Gpu, ModelSet, Pipeline, PipelineFactory, PipelineOutput};
use crate::render::person_model::occupants_mesh;
use crate::render::resources::VehicleInstances;
use crate::render::vehicle_models::VehicleModel;
use crate::render::view::MAIN_VIEW;

pub(crate) struct OccupantPass {
    pipeline: Pipeline,
    models: ModelSet,
}

impl OccupantPass {
    pub(crate) fn new(
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        vehicles: &VehicleInstances,
        models: &[VehicleModel],
    ) -> Self {
        let desc = vehicles.mesh_pipeline("occupants", PipelineOutput::Opaque);
        let meshes: Vec<_> = models.iter().map(|model| occupants_mesh(&model.seats)).collect();
        Self { pipeline: pipelines.create(desc), models: ModelSet::new(gpu, "occupants", &meshes) }
    }

    pub(crate) fn prepare(&mut self, gpu: &Gpu, vehicles: &VehicleInstances, counts: &mut DrawCounts) {
        vehicles.occupied_batches().for_each(|(style, instances)| self.models.push(MAIN_VIEW, style, instances));
        self.models.finish(gpu, counts);
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, vehicles: &VehicleInstances) {
        self.models.draw(pass, MAIN_VIEW, |pass, _| {
            pass.set_pipeline(&self.pipeline);
            vehicles.bind(pass, 1);
        });
    }
}
