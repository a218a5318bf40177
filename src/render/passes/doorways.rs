//! The doors that stand open, each as a quad over the shut door, on which the shader draws what lies behind.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::{Gpu, InstanceBuffer, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::traffic::{DoorwayView, PEOPLE_SIGHT_M};

const HALF_WIDTH_M: f32 = 0.5;
/// The time that a door takes to open or to shut.
const SWING_S: f32 = 0.35;

/// The gap of an open door in this frame, as `doorway.wgsl` reads it. All zeros stand for no doorway.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct DoorwayGap {
    /// The middle of the sill, relative to the camera.
    sill: Vec3,
    /// This flag is 1 for the door of a bus, and 0 for that of a building.
    is_of_bus: f32,
    inward: Vec2,
    /// The two sides of the gap, as distances to the left of the sill's middle for someone who goes in.
    sides_m: Vec2,
}

pub(crate) struct DoorwayPass {
    pipeline: Pipeline,
    gaps: InstanceBuffer<DoorwayGap>,
}

impl DoorwayGap {
    /// A building's door has one leaf, and the two leaves of a bus's door part in the middle.
    pub(super) fn new(frame: &Frame, doorway: &DoorwayView) -> Self {
        let share =
            ((doorway.open_for_s - frame.lag_s()).min(doorway.shut_in_s + frame.lag_s()) / SWING_S).clamp(0.0, 1.0);
        let sides = if doorway.is_of_bus { Vec2::new(-share, share) } else { Vec2::new(-1.0, 2.0 * share - 1.0) };
        Self {
            sill: frame.camera.relative(doorway.sill),
            is_of_bus: doorway.is_of_bus.into(),
            inward: doorway.inward,
            sides_m: sides * HALF_WIDTH_M,
        }
    }
}

impl DoorwayPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        const LAYOUT: wgpu::VertexBufferLayout =
            InstanceBuffer::<DoorwayGap>::layout(&wgpu::vertex_attr_array![10 => Float32x4, 11 => Float32x4]);
        let desc = PipelineDesc::new("doorways", PipelineOutput::Opaque).vertex_buffers(&[LAYOUT]);
        Self { pipeline: pipelines.create(desc), gaps: InstanceBuffer::new(gpu, "doorways") }
    }

    pub(crate) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, frustum: Frustum, counts: &mut DrawCounts) {
        let is_seen =
            |gap: &DoorwayGap| gap.sill.length() < PEOPLE_SIGHT_M as f32 && frustum.intersects_sphere(gap.sill, 2.5);
        self.gaps.items.clear();
        self.gaps.items.extend(frame.doorways.iter().map(|doorway| DoorwayGap::new(frame, doorway)).filter(is_seen));
        self.gaps.upload(gpu);
        if !self.gaps.items.is_empty() {
            counts.add_draw(QUAD_VERTICES as usize, self.gaps.items.len(), true);
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.gaps.draw(pass, &self.pipeline, QUAD_VERTICES);
    }
}
