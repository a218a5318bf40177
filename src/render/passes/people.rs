//! The people on foot, as instances of one figure that the vertex shader dresses and animates.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{FloatExt, Vec2, Vec3};

use super::doorways::DoorwayGap;
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{
    Gpu, InstanceBuffer, MESH_VERTEX_LAYOUT, ModelSet, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput,
    QUAD_VERTICES, ShadowCasterPipelines,
};
use crate::render::person_model::{PERSON_LODS, person_meshes};
use crate::render::resolution::DetailScale;
use crate::render::view::{MAIN_VIEW, RenderView, ViewKind};
use crate::traffic::{PEOPLE_SIGHT_M, PersonView};

/// The distances at which all but the last level of detail end, at 1080p.
const LOD_END_M: [f32; PERSON_LODS - 1] = [10.0, 28.0, 100.0];
/// Shadow maps get this level of detail, and only the people who are no further off than it reaches have shadows.
const SHADOW_LOD: usize = 2;
/// People fade out over this last part of the distance at which they are drawn.
const FADE_M: f32 = 60.0;
/// People do not step aside for the camera, so they fade out where their heads would fill its view.
const NEAR_FADE_M: Range<f32> = 0.5..0.6;
const HEAD_HEIGHT_M: f32 = 1.5;
/// A person this far outside the view may still cast a shadow into it.
const CULL_MARGIN_M: f32 = 6.0;
/// A shadow map with wider texels than this cannot show a person.
const MAX_SHADOW_TEXEL_M: f32 = 0.25;
/// The distance that a person walks in two steps.
const STRIDE_M: f32 = 1.42;
/// The time after which glances and shifts of weight repeat.
const IDLE_CYCLE_S: f64 = 256.0;

/// One person in this frame, as `person_instance.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PersonInstance {
    /// The point on the ground under the person, relative to the camera.
    position: Vec3,
    opacity: f32,
    heading: Vec2,
    /// The offset to where the person was in the previous frame.
    previous_offset: Vec2,
    /// The share of a stride that has been made, in this frame and in the previous one.
    phases: Vec2,
    speed_m_s: f32,
    /// The share of the idle cycle that has passed. A shadow map has no other clock.
    idle_phase: f32,
    /// The random bits that choose the build and the clothes.
    seed: u32,
    doorway: DoorwayGap,
}

pub(crate) struct PeoplePass {
    pipelines: ShadowCasterPipelines,
    blob_pipeline: Pipeline,
    models: ModelSet,
    instances: InstanceBuffer<PersonInstance>,
    /// The people at each level of detail while they are culled. The lists are empty between frames.
    pending: [Vec<PersonInstance>; PERSON_LODS],
}

impl PeoplePass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        const LAYOUT: wgpu::VertexBufferLayout<'static> = InstanceBuffer::<PersonInstance>::layout(
            &wgpu::vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4, 6 => Uint32, 10 => Float32x4, 11 => Float32x4],
        );
        let desc = PipelineDesc::new("people", PipelineOutput::Opaque).vertex_buffers(&[MESH_VERTEX_LAYOUT, LAYOUT]);
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            blob_pipeline: pipelines.create(
                PipelineDesc::new("blob_shadows", PipelineOutput::Overlay)
                    .vertex_entry("person_vertex")
                    .fragment_entry("person_fragment")
                    .vertex_buffers(&[LAYOUT]),
            ),

            models: ModelSet::new(gpu, "people", &person_meshes()),
            instances: InstanceBuffer::new(gpu, "people"),
            pending: Default::default(),
        }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        (frame, previous_time_s): (&Frame, f64),
        views: &[RenderView],
        detail: DetailScale,
        counts: &mut DrawCounts,
    ) {
        let (lag_s, frame_s) = (frame.lag_s(), (frame.time_s - previous_time_s).max(0.0) as f32);
        for person in frame.people {
            let position = frame.camera.relative(person.position) - person.velocity.extend(0.0) * lag_s;
            let distance_m = position.length();
            let from_head_m = (position + Vec3::Z * HEAD_HEIGHT_M).length();
            let opacity = person.opacity.min((PEOPLE_SIGHT_M as f32 - distance_m) / FADE_M).min(f32::inverse_lerp(
                NEAR_FADE_M.start,
                NEAR_FADE_M.end,
                from_head_m,
            ));
            if opacity > 0.0 && views[MAIN_VIEW].frustum.intersects_sphere(position, CULL_MARGIN_M) {
                let lod = LOD_END_M.iter().filter(|&&end_m| end_m * detail.0 < distance_m).count();
                self.pending[lod].push(PersonInstance::new(person, (frame, frame_s), position, opacity));
            }
        }
        self.instances.items.clear();
        let lods: [Range<u32>; PERSON_LODS] = self.pending.each_mut().map(|pending| {
            let first = self.instances.items.len() as u32;
            self.instances.items.append(pending);
            first..self.instances.items.len() as u32
        });
        self.instances.upload(gpu);
        for (view, RenderView { kind, .. }) in views.iter().enumerate() {
            match *kind {
                ViewKind::Main => (0..).zip(lods.clone()).for_each(|(lod, people)| self.models.push(view, lod, people)),
                ViewKind::ObjectShadows { texel_m } if texel_m < MAX_SHADOW_TEXEL_M => {
                    self.models.push(view, SHADOW_LOD, 0..lods[SHADOW_LOD].end)
                }
                ViewKind::ObjectShadows { .. } | ViewKind::TerrainShadows => {}
            }
        }
        self.models.finish(gpu, counts);
        if !self.instances.items.is_empty() {
            counts.add_draw(QUAD_VERTICES as usize, self.instances.items.len(), true);
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        self.models.draw(pass, view, |pass, _| {
            pass.set_pipeline(self.pipelines.for_view(view));
            pass.set_vertex_buffer(1, self.instances.slice());
        });
    }

    /// Darkens the ground round each person's feet. Without that, a person in the shade seems to float.
    pub(crate) fn draw_blob_shadows(&self, pass: &mut wgpu::RenderPass) {
        self.instances.draw(pass, &self.blob_pipeline, QUAD_VERTICES);
    }
}

impl PersonInstance {
    /// The frame comes `frame_s` after the previous one.
    fn new(person: &PersonView, (frame, frame_s): (&Frame, f32), position: Vec3, opacity: f32) -> Self {
        let speed_m_s = person.velocity.length();
        let phase = ((person.walked_m - speed_m_s * frame.lag_s()) / STRIDE_M).fract();
        Self {
            position,
            opacity,
            heading: person.heading,
            previous_offset: -person.velocity * frame_s,
            phases: Vec2::new(phase, phase - speed_m_s * frame_s / STRIDE_M),
            speed_m_s,
            idle_phase: (frame.time_s / IDLE_CYCLE_S).fract() as f32,
            seed: person.id as u32,
            doorway: person.doorway.map_or(DoorwayGap::zeroed(), |doorway| DoorwayGap::new(frame, &doorway)),
        }
    }
}
