//! The lamps of traffic signals, lit to show the aspect that the traffic obeys. The scenery pass draws their housings.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::{Gpu, InstanceBuffer, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::render::resources::ResidentTiles;
use crate::roads::mesh::SignalHead;
use crate::traffic::SignalAspect;

/// Beyond this distance a signal's lamp is far smaller than a pixel, and is not drawn.
const MAX_DISTANCE_M: f32 = 600.0;
/// The lamps of a signal head from top to bottom, each with its sRGB colour.
const LAMPS: [(SignalAspect, [u8; 3]); 3] =
    [(SignalAspect::Red, [255, 40, 28]), (SignalAspect::Amber, [255, 176, 16]), (SignalAspect::Green, [24, 255, 130])];

const LAMP_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<SignalLampInstance>::layout(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Unorm8x4],
);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SignalLampInstance {
    /// The lamp's centre, relative to the camera.
    centre: Vec3,
    /// The horizontal direction in which the lamp shines.
    facing: Vec2,
    colour: [u8; 3],
    /// This flag is 255 if the lamp is lit, and 0 if it is dark.
    lit: u8,
}

pub(crate) struct SignalPass {
    pipeline: Pipeline,
    lamps: InstanceBuffer<SignalLampInstance>,
}

impl SignalPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let desc = PipelineDesc::new("signals", PipelineOutput::Overlay).vertex_buffers(&[LAMP_LAYOUT]);
        Self { pipeline: pipelines.create(desc), lamps: InstanceBuffer::new(gpu, "signal lamps") }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        tiles: &ResidentTiles,
        frustum: Frustum,
        counts: &mut DrawCounts,
    ) {
        self.lamps.items.clear();
        for head in tiles.signal_heads() {
            let middle = frame.camera.relative(head.position);
            let faces_camera = head.facing.dot(middle.truncate()) < 0.0;
            if !(faces_camera && middle.length() < MAX_DISTANCE_M && frustum.intersects_sphere(middle, 1.0)) {
                continue;
            }
            let shown = frame.traffic.and_then(|traffic| {
                Some(traffic.aspect(traffic.network().signalled_junction_at(head.junction)?, head.group))
            });
            for ((aspect, colour), rise) in LAMPS.into_iter().zip([1.0, 0.0, -1.0]) {
                let centre = middle + Vec3::Z * rise * SignalHead::LAMP_SPACING_M;
                let lit = if shown == Some(aspect) { u8::MAX } else { 0 };
                self.lamps.items.push(SignalLampInstance { centre, facing: head.facing, colour, lit });
            }
        }
        self.lamps.upload(gpu);
        if !self.lamps.items.is_empty() {
            counts.add_draw(QUAD_VERTICES as usize, self.lamps.items.len(), true);
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.lamps.draw(pass, &self.pipeline, QUAD_VERTICES);
    }
}
