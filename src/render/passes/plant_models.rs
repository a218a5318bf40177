//! The plants and rocks that are near enough to be drawn as 3D models, with one draw call for each view, species and
//! level of detail. A species has a full model and a simple one, and the shader cross-fades between them.
//!
//! The plants are culled with a margin, and are culled again only when the camera has moved or turned by that margin.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::render::camera::Camera;
use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::buffer::{self, vertex_layout};
use crate::render::gpu::{Gpu, InstanceBuffer, PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines};
use crate::render::resources::{FoliageBindGroup, FoliageLod, PLANT_LAYOUT, ResidentPlants, draws_plant_models};
use crate::render::view::{MAIN_VIEW, RenderView};
use crate::scenery::{FixedPosition, PlantBatch, PlantInstance};
use crate::scenery::{PlantLibrary, PlantVertex};

/// The plants are culled again once the camera has moved this far.
const RECULL_DISTANCE_M: f32 = 6.0;
/// The plants are culled again once a view has turned by this angle.
const RECULL_ANGLE_RAD: f32 = 0.1;
/// A plant's height is clamped to this range before it scales the distances of the plant's levels of detail.
/// `plant.wgsl` has the same value.
const LOD_HEIGHT_RANGE_M: [f32; 2] = [6.5, 20.0];
/// Two levels of detail cross-fade over this fraction of their distance. `plant.wgsl` has the same value.
const LOD_OVERLAP: f32 = 0.08;

const MODEL_VERTEX_LAYOUT: wgpu::VertexBufferLayout = vertex_layout::<PlantVertex>(
    &wgpu::vertex_attr_array![4 => Float32x3, 5 => Float32x2, 6 => Snorm8x4, 7 => Snorm8x4, 8 => Uint8x4],
);

/// The ranges of a species' two models in the index buffer, and the models' bounding sphere.
struct SpeciesModels {
    /// The index ranges of the full model and of the simple model.
    lod_indices: [Range<u32>; 2],
    /// The height of the bounding sphere's centre, as a fraction of the plant's height.
    centre_height: f32,
    /// The radius of the bounding sphere, as a fraction of the plant's height.
    radius: f32,
}

/// The view, the level of detail and the species that the plants of one draw call share. Keys sort in the order of
/// drawing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PlantBatchKey {
    view: u8,
    lod: u8,
    species: u8,
}

pub(crate) struct PlantModelPass {
    pipelines: ShadowCasterPipelines,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    species: Vec<SpeciesModels>,
    lod: FoliageLod,
    /// The camera's position and the plants' revision at the last culling.
    last_cull: Option<(DVec3, u64)>,
    /// The views that the plants were last culled for.
    culled_views: Vec<RenderView>,
    /// The plants that passed culling, each with its batch and its distance in decimetres.
    visible: Vec<(PlantBatchKey, u16, PlantInstance)>,
    instances: InstanceBuffer<PlantInstance>,
    /// Each batch with its range of instances.
    draws: Vec<(PlantBatchKey, Range<u32>)>,
}

impl PlantModelPass {
    pub(crate) fn new(
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        foliage: &FoliageBindGroup,
        flora: &PlantLibrary,
    ) -> Self {
        let (mut vertices, mut indices, mut species) = (Vec::<PlantVertex>::new(), Vec::new(), Vec::new());
        for specimen in &flora.species {
            let lod_indices = specimen.models.each_ref().map(|model| {
                let start = indices.len() as u32;
                indices.extend(model.indices.iter().map(|index| vertices.len() as u32 + index));
                vertices.extend(&model.vertices);
                start..indices.len() as u32
            });
            let (centre_height, radius) = (specimen.framing.centre_height, specimen.framing.radius());
            species.push(SpeciesModels { lod_indices, centre_height, radius });
        }
        let desc = PipelineDesc::new("plant_models", PipelineOutput::Foliage { alpha_tested: true })
            .vertex_buffers(&[PLANT_LAYOUT, MODEL_VERTEX_LAYOUT])
            .bind_group_1(&foliage.layout);
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            vertices: buffer::create_with_data(gpu, "plant models", wgpu::BufferUsages::VERTEX, &vertices),
            indices: buffer::create_with_data(gpu, "plant models", wgpu::BufferUsages::INDEX, &indices),
            species,
            lod: foliage.lod,
            last_cull: None,
            culled_views: Vec::new(),
            visible: Vec::new(),
            instances: InstanceBuffer::new(gpu, "plant model instances"),
            draws: Vec::new(),
        }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        camera: &Camera,
        plants: &ResidentPlants,
        lod: FoliageLod,
        views: &[RenderView],
        counts: &mut DrawCounts,
    ) {
        if std::mem::replace(&mut self.lod, lod) != lod || !self.is_last_cull_valid(camera, plants, views) {
            self.last_cull = Some((camera.position, plants.revision()));
            views.clone_into(&mut self.culled_views);
            self.visible.clear();
            for group in plants.shown_tiles().map(|(_, tile_plants)| tile_plants).chain(plants.undergrowth()) {
                self.cull(camera, views, group);
            }
            self.upload_batches(gpu);
        }
        for (batch, instances) in &self.draws {
            counts.add_draw(self.index_range(*batch).len(), instances.len(), usize::from(batch.view) == MAIN_VIEW);
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, foliage: &FoliageBindGroup, view: usize) {
        let mut draws = self.draws.iter().filter(|(batch, _)| usize::from(batch.view) == view).peekable();
        if draws.peek().is_some() {
            pass.set_pipeline(self.pipelines.for_view(view));
            pass.set_bind_group(1, &foliage.bind_group, &[]);
            pass.set_vertex_buffer(0, self.instances.slice());
            pass.set_vertex_buffer(1, self.vertices.slice(..));
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
            draws.for_each(|(batch, instances)| pass.draw_indexed(self.index_range(*batch), 0, instances.clone()));
        }
    }

    fn index_range(&self, batch: PlantBatchKey) -> Range<u32> {
        self.species[usize::from(batch.species)].lod_indices[usize::from(batch.lod)].clone()
    }

    fn is_last_cull_valid(&self, camera: &Camera, plants: &ResidentPlants, views: &[RenderView]) -> bool {
        let [old, new] = [&self.culled_views, views].map(|views| views.iter().filter(|view| draws_plant_models(view)));
        self.last_cull.is_some_and(|(position, revision)| {
            revision == plants.revision() && position.distance(camera.position) < RECULL_DISTANCE_M.into()
        }) && old.zip(new).all(|(old, new)| new.frustum.angle_to_rad(&old.frustum) < RECULL_ANGLE_RAD)
    }

    /// Adds a group's plants to the visible list, once for each view and level of detail that may draw them.
    fn cull(&mut self, camera: &Camera, views: &[RenderView], group: &PlantBatch) {
        let FoliageLod { model_end_heights, distance_scale, .. } = self.lod;
        let [min_height_m, max_height_m] = LOD_HEIGHT_RANGE_M;
        let farthest_m = model_end_heights[1] * max_height_m * (1.0 + LOD_OVERLAP) + RECULL_DISTANCE_M;
        let nearest_m = camera.relative_box(group.bounds).nearest_point(Vec3::ZERO).length();
        if nearest_m > farthest_m {
            return;
        }
        let camera_fixed = FixedPosition::from_world(camera.position);
        for plant in group.drawn_at((nearest_m - RECULL_DISTANCE_M) / distance_scale) {
            let base = plant.foot.relative_to(camera_fixed);
            let distance_m = base.length();
            if distance_m > farthest_m.min(plant.draw_distance_m() * distance_scale + RECULL_DISTANCE_M) {
                continue;
            }
            let (species, height_m) = (plant.species() as u8, plant.height_m());
            let [full_end_m, simple_end_m] =
                model_end_heights.map(|heights| heights * height_m.clamp(min_height_m, max_height_m));
            let SpeciesModels { centre_height, radius, .. } = self.species[usize::from(species)];
            let centre = base.with_z(base.z + centre_height * height_m);
            // The margins also allow for a shadow cascade's centre, which swings as the camera turns.
            let radius_m = radius * height_m * 1.2 + RECULL_DISTANCE_M + distance_m * RECULL_ANGLE_RAD;
            let needs_lod = [
                distance_m < full_end_m * (1.0 + LOD_OVERLAP) + RECULL_DISTANCE_M,
                distance_m > full_end_m * (1.0 - LOD_OVERLAP) - RECULL_DISTANCE_M,
            ];
            for (index, view) in views.iter().enumerate().filter(|(_, view)| draws_plant_models(view)) {
                // A shadow map that has models has no impostors, so there the simple model lasts as far as it can.
                let end_m = if index == MAIN_VIEW { simple_end_m } else { farthest_m };
                if distance_m > end_m * (1.0 + LOD_OVERLAP) + RECULL_DISTANCE_M
                    || !view.frustum.intersects_sphere(centre, radius_m)
                {
                    continue;
                }
                for (lod, _) in (0..).zip(needs_lod).filter(|&(_, is_needed)| is_needed) {
                    let batch = PlantBatchKey { view: index as u8, lod, species };
                    self.visible.push((batch, (distance_m * 10.0) as u16, *plant));
                }
            }
        }
    }

    /// Sorts the visible plants into batches, nearest first within each batch, and uploads them.
    fn upload_batches(&mut self, gpu: &Gpu) {
        self.visible.sort_unstable_by_key(|&(batch, distance_dm, _)| (batch, distance_dm));
        self.instances.items.clear();
        self.draws.clear();
        for run in self.visible.chunk_by(|a, b| a.0 == b.0) {
            let start = self.instances.items.len() as u32;
            self.instances.items.extend(run.iter().map(|&(_, _, plant)| plant));
            self.draws.push((run[0].0, start..start + run.len() as u32));
        }
        self.instances.upload(gpu);
    }
}
