//! The windows of near vehicles, which tint what is behind them and add their reflections.

use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Gpu, ModelSet, Pipeline, PipelineFactory, PipelineOutput, RenderImage};
use crate::render::resources::VehicleInstances;
use crate::render::vehicle_models::VehicleModel;
use crate::render::view::MAIN_VIEW;

pub(crate) struct VehicleGlassPass {
    pipeline: Pipeline,
    models: ModelSet,
}

impl VehicleGlassPass {
    pub(crate) fn new(
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        vehicles: &VehicleInstances,
        models: &[VehicleModel],
    ) -> Self {
        let desc = vehicles.mesh_pipeline("vehicle_glass", PipelineOutput::Overlay).reads_image();
        let models = ModelSet::new(gpu, "vehicle glass", models.iter().map(|model| &model.near_glass));
        Self { pipeline: pipelines.create(desc), models }
    }

    pub(crate) fn prepare(&mut self, gpu: &Gpu, vehicles: &VehicleInstances, counts: &mut DrawCounts) {
        for (_, style, instances) in vehicles.batches().filter(|&(lod, ..)| lod == 0) {
            self.models.push(MAIN_VIEW, style, instances);
        }
        self.models.finish(gpu, counts);
    }

    /// The glass takes its reflections from `history`.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, vehicles: &VehicleInstances, history: &RenderImage) {
        self.models.draw(pass, MAIN_VIEW, |pass, _| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(3, &history.bind_group, &[]);
            vehicles.bind(pass, 1);
        });
    }
}
