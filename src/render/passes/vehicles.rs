//! The bodies of vehicles, with one instanced draw for each model and level of detail, however many vehicles there are.

use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Gpu, ModelSet, Pipeline, PipelineFactory, PipelineOutput, ShadowCasterPipelines};
use crate::render::resources::VehicleInstances;
use crate::render::vehicle_models::VehicleModel;
use crate::render::view::{RenderView, ViewKind};

/// The level of detail that casts every shadow, and the widest texel of a shadow map in which it is worth its triangles.
const SHADOW_LOD: usize = 1;
const MAX_SHAPED_SHADOW_TEXEL_M: f32 = 0.25;
/// The group of the draws of near lamps and plates, whose shader costs several times what that of a panel does.
const DETAIL_GROUP: usize = 1;

pub(crate) struct VehiclePass {
    pipelines: ShadowCasterPipelines,
    detail_pipeline: Pipeline,
    /// For each style, its levels of detail and then its near details.
    models: ModelSet,
}

impl VehiclePass {
    pub(crate) fn new(
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        vehicles: &VehicleInstances,
        models: &[VehicleModel],
    ) -> Self {
        let desc = vehicles.mesh_pipeline("vehicles", PipelineOutput::Opaque);
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            detail_pipeline: pipelines.create(desc.fragment_entry("detail_fragment")),
            models: ModelSet::new(
                gpu,
                "vehicle models",
                models.iter().flat_map(|model| model.lods.iter().chain([&model.near_details])),
            ),
        }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        vehicles: &VehicleInstances,
        views: &[RenderView],
        counts: &mut DrawCounts,
    ) {
        for (view, RenderView { kind, .. }) in views.iter().enumerate() {
            for (lod, style, instances) in vehicles.batches() {
                let lod = match *kind {
                    ViewKind::Main => lod,
                    ViewKind::ObjectShadows { texel_m } if lod <= SHADOW_LOD => {
                        SHADOW_LOD + usize::from(texel_m > MAX_SHAPED_SHADOW_TEXEL_M)
                    }
                    ViewKind::ObjectShadows { .. } | ViewKind::TerrainShadows => continue,
                };
                let first = style * (VehicleModel::LODS + 1);
                if lod == 0 {
                    self.models.push_in_group(view, DETAIL_GROUP, first + VehicleModel::LODS, instances.clone());
                }
                self.models.push(view, first + lod, instances);
            }
        }
        self.models.finish(gpu, counts);
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, vehicles: &VehicleInstances, view: usize) {
        self.models.draw(pass, view, |pass, group| {
            pass.set_pipeline(if group == DETAIL_GROUP {
                &self.detail_pipeline
            } else {
                self.pipelines.for_view(view)
            });
            vehicles.bind(pass, 1);
        });
    }
}
