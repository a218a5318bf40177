//! Distant plants, drawn as impostors: quads that face the viewer and show baked images of the plant's model.
//!
//! There is one draw for each tile and view. A tile's plants are sorted by draw distance, farthest first, so the
//! draw takes a prefix of the tile's instances.

use glam::Vec3;

use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{
    Draw, DrawList, Gpu, PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines, buffer,
};
use crate::render::resources::{FoliageBindGroup, PLANT_LAYOUT, ResidentPlants, draws_impostors};
use crate::render::view::{RenderView, ViewKind};

const QUAD_INDICES: [u16; 6] = [0, 1, 3, 0, 3, 2];
/// A plant's draw distance is proportional to its size. A plant whose draw distance is less than this many texels of a
/// shadow map is too small to show in that map.
const MIN_DRAW_DISTANCE_TEXELS: f32 = 650.0;

pub(crate) struct ImpostorPass {
    pipelines: ShadowCasterPipelines,
    quad_indices: wgpu::Buffer,
    /// The quality's factor on every plant's draw distance.
    distance_scale: f32,
    draws: DrawList,
}

impl ImpostorPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, foliage: &FoliageBindGroup) -> Self {
        let desc = PipelineDesc::new("impostors", PipelineOutput::Foliage { alpha_tested: true })
            .vertex_buffers(&[PLANT_LAYOUT])
            .bind_group_1(&foliage.layout);
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            quad_indices: buffer::create_with_data(gpu, "impostor quad", wgpu::BufferUsages::INDEX, &QUAD_INDICES),
            distance_scale: foliage.lod.distance_scale,
            draws: DrawList::new(gpu),
        }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        plants: &ResidentPlants,
        views: &[RenderView],
        counts: &mut DrawCounts,
    ) {
        let altitude_m = frame.land.viewpoint().altitude_m as f32;
        for (allocation, tile_plants) in plants.shown_tiles() {
            let bounds = frame.camera.relative_box(tile_plants.bounds);
            let nearest = bounds.nearest_point(Vec3::ZERO);
            // The vertical distance is at least the camera's altitude, as it is in `place_plant` in `plant.wgsl`.
            let distance_m = nearest.with_z(nearest.z.abs().max(altitude_m)).length();
            let sees_tile = |view: &RenderView| draws_impostors(view) && view.frustum.intersects_box(bounds);
            for (index, view) in views.iter().enumerate().filter(|(_, view)| sees_tile(view)) {
                let texel_m = if let ViewKind::ObjectShadows { texel_m } = view.kind { texel_m.min(1.0) } else { 0.0 };
                let min_draw_distance_m = (distance_m / self.distance_scale).max(texel_m * MIN_DRAW_DISTANCE_TEXELS);
                let plant_count = tile_plants.drawn_at(min_draw_distance_m).len();
                if plant_count > 0 {
                    let first = allocation.elements.start;
                    self.draws.push(Draw {
                        view: index,
                        group: allocation.page,
                        distance_m,
                        indices: 0..QUAD_INDICES.len() as u32,
                        base_vertex: 0,
                        instances: first..first + plant_count as u32,
                    });
                }
            }
        }
        self.draws.finish(gpu, counts);
    }

    pub(crate) fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        plants: &ResidentPlants,
        foliage: &FoliageBindGroup,
        view: usize,
    ) {
        pass.set_pipeline(self.pipelines.for_view(view));
        pass.set_bind_group(1, &foliage.bind_group, &[]);
        pass.set_index_buffer(self.quad_indices.slice(..), wgpu::IndexFormat::Uint16);
        self.draws.draw(pass, view, |pass, page| pass.set_vertex_buffer(0, plants.plant_page(page)));
    }
}
