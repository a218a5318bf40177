//! Blades of grass and flowers. An instance is one square metre, on which the vertex shader generates the blades.
//!
//! The number of indices drawn sets the number of blades. With distance, blades become fewer and wider.

use glam::Vec3;

use crate::render::camera::Camera;
use crate::render::draw_counts::DrawCounts;
use crate::render::frustum::Frustum;
use crate::render::gpu::{
    Draw, DrawList, Gpu, InstanceBuffer, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, buffer,
};
use crate::render::resources::{FoliageBindGroup, FoliageLod, ResidentPlants};
use crate::render::view::MAIN_VIEW;
use crate::scenery::GrassCell;

// The distances are for high quality, and `FoliageLod::distance_scale` scales them. `grass.wgsl` has the same values.

/// All the blades are drawn within this distance.
const FULL_DENSITY_M: f32 = 4.5;
/// No grass is drawn beyond this distance.
const MAX_DISTANCE_M: f32 = 64.0;
/// Beyond the distance of full density, the number of blades falls with this power of the distance.
const THINNING_EXPONENT: f32 = 1.55;
/// Within this distance a blade is a curve of three triangles, and beyond it a single triangle.
const BENT_WITHIN_M: f32 = 12.0;
const BLADE_VERTICES: u16 = 5;
const BENT_BLADE_INDICES: [u16; 9] = [0, 1, 2, 2, 1, 3, 2, 3, 4];
const STRAIGHT_BLADE_INDICES: [u16; 3] = [0, 1, 4];

const INSTANCE_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<GrassCell>::layout(
    &wgpu::vertex_attr_array![0 => Sint32x3, 1 => Sint16x4, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Unorm8x4],
);

pub(crate) struct GrassPass {
    pipeline: Pipeline,
    /// The index buffer: every blade of a square metre bent, followed by every blade straight.
    indices: wgpu::Buffer,
    draws: DrawList,
}

impl GrassPass {
    /// Returns `None` at a quality that has no grass.
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, foliage: &FoliageBindGroup) -> Option<Self> {
        let blades = foliage.lod.blades_per_m2 as u16;
        let all_blades = |shape: &'static [u16]| {
            (0..blades).flat_map(move |blade| shape.iter().map(move |corner| blade * BLADE_VERTICES + corner))
        };
        let indices: Vec<u16> = all_blades(&BENT_BLADE_INDICES).chain(all_blades(&STRAIGHT_BLADE_INDICES)).collect();
        let desc = PipelineDesc::new("grass", PipelineOutput::Foliage { alpha_tested: false })
            .vertex_buffers(&[INSTANCE_LAYOUT])
            .bind_group_1(&foliage.layout);
        (blades > 0).then(|| Self {
            pipeline: pipelines.create(desc),
            indices: buffer::create_with_data(gpu, "grass blades", wgpu::BufferUsages::INDEX, &indices),
            draws: DrawList::new(gpu),
        })
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        camera: &Camera,
        plants: &ResidentPlants,
        lod: FoliageLod,
        frustum: Frustum,
        counts: &mut DrawCounts,
    ) {
        let FoliageLod { blades_per_m2, distance_scale, grass_detail, .. } = lod;
        for (allocation, block) in plants.grass_blocks() {
            let bounds = camera.relative_box(block.bounds);
            let distance_m = bounds.nearest_point(Vec3::ZERO).length() / distance_scale;
            if distance_m < MAX_DISTANCE_M && frustum.intersects_box(bounds) {
                let blades = (blades_per_m2
                    * (FULL_DENSITY_M * grass_detail / distance_m).min(1.0).powf(THINNING_EXPONENT))
                .ceil() as u32;
                let (first, per_blade) = if distance_m < BENT_WITHIN_M * grass_detail {
                    (0, BENT_BLADE_INDICES.len())
                } else {
                    (blades_per_m2 as usize * BENT_BLADE_INDICES.len(), STRAIGHT_BLADE_INDICES.len())
                };
                let indices = first as u32..first as u32 + blades * per_blade as u32;
                let instances =
                    allocation.elements.start + block.cells.start..allocation.elements.start + block.cells.end;
                let (view, group) = (MAIN_VIEW, allocation.page);
                self.draws.push(Draw { view, group, distance_m, indices, base_vertex: 0, instances });
            }
        }
        self.draws.finish(gpu, counts);
    }

    /// Draws into the main view only, since grass casts no shadow.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, plants: &ResidentPlants, foliage: &FoliageBindGroup) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, &foliage.bind_group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        self.draws.draw(pass, MAIN_VIEW, |pass, page| pass.set_vertex_buffer(0, plants.grass_page(page)));
    }
}
