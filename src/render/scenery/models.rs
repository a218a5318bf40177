//! The plants that are near enough to be drawn as models: a draw call for each species and level of detail.
//!
//! They are gathered with room to spare, and again only when the view has moved or turned by that much. The shader
//! fades each between its levels.

use std::ops::Range;

use glam::DVec3;

use super::nursery::{Nursery, Ranges};
use super::plants::{PLANT_LAYOUT, has_models, seen_from};
use crate::render::buffer::{self, Instances, vertex_layout};
use crate::render::pipeline::{Pipelines, Solid};
use crate::render::shaders::Shader;
use crate::render::shadows::{MAIN_VIEW, View};
use crate::render::{Camera, DrawCounts, Gpu};
use crate::scenery::flora::{Flora, ModelVertex};
use crate::scenery::{Place, Plant, Stand};

const SPARE_M: f32 = 6.0;
const SPARE_RAD: f32 = 0.1;
/// Ranges follow a plant's height within these bounds, and levels overlap by this share. `plant.wgsl` has the same.
const RANGED_HEIGHTS_M: [f32; 2] = [6.5, 20.0];
const OVERLAP: f32 = 0.08;

const MODEL_LAYOUT: wgpu::VertexBufferLayout = vertex_layout::<ModelVertex>(
    &wgpu::vertex_attr_array![4 => Float32x3, 5 => Float32x2, 6 => Snorm8x4, 7 => Snorm8x4, 8 => Uint8x4],
);

/// In the order of drawing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    view: u8,
    level: u8,
    species: u8,
}

pub(super) struct Models {
    pipelines: Solid,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// For each species: its indices at each level, and the height and radius of a sphere round it.
    shapes: Vec<([Range<u32>; 2], f32, f32)>,
    ranges: Ranges,
    /// Where the camera was when they were gathered, and the views. `None` if the plants have changed since.
    gathered_at: Option<DVec3>,
    gathered_for: Vec<View>,
    /// With their distances in decimetres.
    gathered: Vec<(Batch, u16, Plant)>,
    instances: Instances<Plant>,
    draws: Vec<(Batch, Range<u32>)>,
}

impl Models {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, nursery: &Nursery, flora: &Flora) -> Self {
        let (mut vertices, mut indices, mut shapes) = (Vec::<ModelVertex>::new(), Vec::new(), Vec::new());
        for specimen in &flora.specimens {
            let levels = specimen.models.each_ref().map(|model| {
                let start = indices.len() as u32;
                indices.extend(model.indices.iter().map(|index| vertices.len() as u32 + index));
                vertices.extend(&model.vertices);
                start..indices.len() as u32
            });
            shapes.push((levels, specimen.framing.middle, specimen.framing.radius()));
        }
        Self {
            pipelines: pipelines.cut_out(Shader("plants"), &[PLANT_LAYOUT, MODEL_LAYOUT], &nursery.layout),
            vertices: buffer::filled(gpu, "plant models", wgpu::BufferUsages::VERTEX, &vertices),
            indices: buffer::filled(gpu, "plant models", wgpu::BufferUsages::INDEX, &indices),
            shapes,
            ranges: nursery.ranges,
            gathered_at: None,
            gathered_for: Vec::new(),
            gathered: Vec::new(),
            instances: Instances::new(gpu, "near plants"),
            draws: Vec::new(),
        }
    }

    /// Call when the plants have changed.
    pub(super) fn forget(&mut self) {
        self.gathered_at = None;
    }

    pub(super) fn prepare<'a>(
        &mut self,
        gpu: &Gpu,
        camera: &Camera,
        views: &[View],
        stands: impl Iterator<Item = &'a Stand>,
        counts: &mut DrawCounts,
    ) {
        let holds = |(old, new): (&View, &View)| {
            has_models(old) == has_models(new) && new.frustum.turn_from_rad(&old.frustum) < SPARE_RAD
        };
        let is_fresh = self.gathered_at.is_some_and(|eye| eye.distance(camera.position) < SPARE_M.into())
            && self.gathered_for.len() == views.len()
            && self.gathered_for.iter().zip(views).all(holds);
        if !is_fresh {
            self.gathered_at = Some(camera.position);
            views.clone_into(&mut self.gathered_for);
            self.gathered.clear();
            stands.for_each(|stand| self.gather(camera, views, stand));
            self.batch(gpu);
        }
        for (batch, instances) in &self.draws {
            counts.add(self.indices_of(*batch).len(), instances.len(), usize::from(batch.view) == MAIN_VIEW);
        }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        let mut draws = self.draws.iter().filter(|(batch, _)| usize::from(batch.view) == view).peekable();
        if draws.peek().is_some() {
            pass.set_pipeline(self.pipelines.for_view(view));
            pass.set_vertex_buffer(0, self.instances.slice());
            pass.set_vertex_buffer(1, self.vertices.slice(..));
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
            draws.for_each(|(batch, instances)| pass.draw_indexed(self.indices_of(*batch), 0, instances.clone()));
        }
    }

    fn indices_of(&self, batch: Batch) -> Range<u32> {
        self.shapes[usize::from(batch.species)].0[usize::from(batch.level)].clone()
    }

    fn gather(&mut self, camera: &Camera, views: &[View], stand: &Stand) {
        let Ranges { model_heights, reach_share, .. } = self.ranges;
        let farthest_m = model_heights[1] * RANGED_HEIGHTS_M[1] * (1.0 + OVERLAP) + SPARE_M;
        let nearest_m = seen_from(camera, stand.corners).1.length();
        if nearest_m > farthest_m {
            return;
        }
        let eye = Place::of(camera.position);
        for plant in stand.reaching((nearest_m - SPARE_M) / reach_share) {
            let foot = plant.foot.seen_from(eye);
            let distance_m = foot.length();
            if distance_m > farthest_m.min(plant.reach_m() * reach_share + SPARE_M) {
                continue;
            }
            let (species, height_m) = (plant.species() as u8, plant.height_m());
            let [full_m, plain_m] =
                model_heights.map(|heights| heights * height_m.clamp(RANGED_HEIGHTS_M[0], RANGED_HEIGHTS_M[1]));
            let (_, middle, radius) = self.shapes[usize::from(species)];
            let centre = foot.with_z(foot.z + middle * height_m);
            // A cascade's centre swings as the camera turns, which the second term allows for too.
            let radius_m = radius * height_m * 1.2 + SPARE_M + distance_m * SPARE_RAD;
            for (index, view) in views.iter().enumerate().filter(|(_, view)| has_models(view)) {
                // No impostor takes over in a shadow map that has models.
                let plain_m = if index == MAIN_VIEW { plain_m } else { farthest_m };
                if distance_m > plain_m * (1.0 + OVERLAP) + SPARE_M || !view.frustum.touches_sphere(centre, radius_m) {
                    continue;
                }
                let levels =
                    [distance_m < full_m * (1.0 + OVERLAP) + SPARE_M, distance_m > full_m * (1.0 - OVERLAP) - SPARE_M];
                for (level, _) in (0..).zip(levels).filter(|&(_, is_due)| is_due) {
                    self.gathered.push((
                        Batch { view: index as u8, level, species },
                        (distance_m * 10.0) as u16,
                        *plant,
                    ));
                }
            }
        }
    }

    fn batch(&mut self, gpu: &Gpu) {
        self.gathered.sort_unstable_by_key(|&(batch, distance_dm, _)| (batch, distance_dm));
        self.instances.items.clear();
        self.draws.clear();
        for run in self.gathered.chunk_by(|a, b| a.0 == b.0) {
            let start = self.instances.items.len() as u32;
            self.instances.items.extend(run.iter().map(|&(_, _, plant)| plant));
            self.draws.push((run[0].0, start..start + run.len() as u32));
        }
        self.instances.upload(gpu);
    }
}
