//! Distant plants, drawn as impostors: quads that face the viewer and show baked images of the plant's model.
//!
//! There is one draw call for each tile and view. A tile's plants are sorted by draw distance, farthest first, so the
//! call draws a prefix of the tile's instance buffer.

use glam::Vec3;

use crate::geom::TileKey;
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{Gpu, PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines, buffer};
use crate::render::resources::{FoliageBindGroup, PLANT_LAYOUT, ResidentPlants, draws_impostors};
use crate::render::view::{MAIN_VIEW, RenderView, ViewKind};

const QUAD_INDICES: [u16; 6] = [0, 1, 3, 0, 3, 2];
/// A plant's draw distance is proportional to its size. A plant whose draw distance is less than this many texels of a
/// shadow map is too small to show in that map.
const MIN_DRAW_DISTANCE_TEXELS: f32 = 650.0;

/// The draw call of one tile's impostors in one view.
struct ImpostorDraw {
    view: usize,
    tile: TileKey,
    plant_count: u32,
    distance_m: f32,
}

pub(crate) struct ImpostorPass {
    pipelines: ShadowCasterPipelines,
    quad_indices: wgpu::Buffer,
    /// The quality's factor on every plant's draw distance.
    distance_scale: f32,
    /// This frame's draw calls, nearest first.
    draws: Vec<ImpostorDraw>,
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
            draws: Vec::new(),
        }
    }

    pub(crate) fn prepare(
        &mut self,
        frame: &Frame,
        plants: &ResidentPlants,
        views: &[RenderView],
        counts: &mut DrawCounts,
    ) {
        self.draws.clear();
        let altitude_m = frame.land.viewpoint().altitude_m as f32;
        for (tile, tile_plants) in plants.shown_tiles() {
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
                    counts.add_draw(QUAD_INDICES.len(), plant_count, index == MAIN_VIEW);
                    self.draws.push(ImpostorDraw { view: index, tile, plant_count: plant_count as u32, distance_m });
                }
            }
        }
        self.draws.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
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
        for draw in self.draws.iter().filter(|draw| draw.view == view) {
            if let Some(instances) = plants.plant_instances(draw.tile) {
                pass.set_vertex_buffer(0, instances.slice(..));
                pass.draw_indexed(0..QUAD_INDICES.len() as u32, 0, 0..draw.plant_count);
            }
        }
    }
}
