//! The bodies of vehicles, with one instanced draw call for each model and level of detail, however many vehicles there
//! are.

use std::ops::Range;

use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{
    Gpu, GpuMesh, MESH_VERTEX_LAYOUT, PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines,
};
use crate::render::resources::VehicleInstances;
use crate::render::vehicle_models::VehicleModel;
use crate::render::view::{MAIN_VIEW, RenderView, ViewKind};

/// The draw call of one model at one level of detail in one view.
struct VehicleDraw {
    view: usize,
    kind: usize,
    lod: usize,
    instances: Range<u32>,
}

pub(crate) struct VehiclePass {
    pipelines: ShadowCasterPipelines,
    /// The meshes, indexed by the kind of vehicle and then by level of detail.
    meshes: Vec<[Option<GpuMesh>; VehicleModel::LODS]>,
    draws: Vec<VehicleDraw>,
}

impl VehiclePass {
    pub(crate) fn new(
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        vehicles: &VehicleInstances,
        models: &[VehicleModel],
    ) -> Self {
        let desc = PipelineDesc::new("vehicles", PipelineOutput::Opaque)
            .vertex_buffers(&[MESH_VERTEX_LAYOUT, VehicleInstances::LAYOUT])
            .bind_group_1(&vehicles.layout);
        let upload = |model: &VehicleModel| model.lods().map(|mesh| GpuMesh::new(gpu, "vehicle model", mesh));
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            meshes: models.iter().map(upload).collect(),
            draws: Vec::new(),
        }
    }

    pub(crate) fn prepare(&mut self, vehicles: &VehicleInstances, views: &[RenderView], counts: &mut DrawCounts) {
        self.draws.clear();
        for (view, RenderView { kind, .. }) in views.iter().enumerate() {
            let drawn_instances = match kind {
                ViewKind::Main => vehicles.count(),
                ViewKind::ObjectShadows { .. } => vehicles.near_count(),
                ViewKind::TerrainShadows => continue,
            };
            for (lod, kind, instances) in vehicles.batches().filter(|(.., instances)| instances.end <= drawn_instances)
            {
                let Some(mesh) = &self.meshes[kind][lod] else { continue };
                counts.add_draw(mesh.index_count, instances.len(), view == MAIN_VIEW);
                self.draws.push(VehicleDraw { view, kind, lod, instances });
            }
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, vehicles: &VehicleInstances, view: usize) {
        pass.set_pipeline(self.pipelines.for_view(view));
        vehicles.bind(pass, 1);
        for draw in self.draws.iter().filter(|draw| draw.view == view) {
            if let Some(mesh) = &self.meshes[draw.kind][draw.lod] {
                mesh.draw(pass, draw.instances.clone());
            }
        }
    }
}
