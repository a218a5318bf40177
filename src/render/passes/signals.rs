//! The lamps of traffic signals, lit to show the aspect that the traffic obeys. The scenery pass draws their housings.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::{Gpu, InstanceBuffer, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::render::resources::ResidentTiles;
use crate::roads::mesh::{SignalHead, SignalHeadKind};
use crate::traffic::SignalAspect;

/// Beyond this distance a signal's lamp is far smaller than a pixel, and is not drawn.
const MAX_DISTANCE_M: f32 = 600.0;
const RED: [u8; 3] = [255, 40, 28];
const GREEN: [u8; 3] = [24, 255, 130];
/// The lamps of a signal head from top to bottom, each with its sRGB colour.
const TRAFFIC_LAMPS: [(SignalAspect, [u8; 3], LampSymbol); 3] = [
    (SignalAspect::Red, RED, LampSymbol::Disc),
    (SignalAspect::Amber, [255, 176, 16], LampSymbol::Disc),
    (SignalAspect::Green, GREEN, LampSymbol::Disc),
];
const PEDESTRIAN_LAMPS: [(SignalAspect, [u8; 3], LampSymbol); 2] =
    [(SignalAspect::Red, RED, LampSymbol::Standing), (SignalAspect::Green, GREEN, LampSymbol::Walking)];

/// The shape that a lamp shows. `signals.wgsl` has the same numbers.
#[derive(Clone, Copy)]
enum LampSymbol {
    Disc = 0,
    Standing = 1,
    Walking = 2,
}

const LAMP_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<SignalLampInstance>::layout(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Unorm8x4, 3 => Uint32],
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
    symbol: u32,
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
            let control = frame
                .traffic
                .and_then(|traffic| Some((traffic, traffic.network().signalled_junction_at(head.junction)?)));
            let (lamps, shown) = match head.kind {
                SignalHeadKind::Traffic(group) => {
                    (&TRAFFIC_LAMPS[..], control.map(|(traffic, id)| traffic.aspect(id, group)))
                }
                SignalHeadKind::Pedestrian { opposing } => {
                    (&PEDESTRIAN_LAMPS[..], control.map(|(traffic, id)| traffic.walk_aspect(id, opposing)))
                }
            };
            for (rank, &(aspect, colour, symbol)) in lamps.iter().enumerate() {
                let centre =
                    middle + Vec3::Z * ((lamps.len() - 1) as f32 / 2.0 - rank as f32) * SignalHead::LAMP_SPACING_M;
                let lit = if shown == Some(aspect) { u8::MAX } else { 0 };
                self.lamps.items.push(SignalLampInstance {
                    centre,
                    facing: head.facing,
                    colour,
                    lit,
                    symbol: symbol as u32,
                });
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
