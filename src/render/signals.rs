//! The lamps of traffic signals, showing what the traffic obeys.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::buffer::Instances;
use super::frustum::Frustum;
use super::pipeline::{Pipelines, Style};
use super::shaders::Shader;
use super::tiles::Tiles;
use super::{DrawCounts, Frame, Gpu};
use crate::roads::mesh::SignalHead;
use crate::traffic::Aspect;

/// Beyond this a lamp is far smaller than a pixel.
const VISIBLE_M: f32 = 600.0;
const LAMP_VERTICES: u32 = 6;
/// From the top of a head down, with sRGB colours.
const LAMPS: [(Aspect, [u8; 3]); 3] =
    [(Aspect::Red, [255, 40, 28]), (Aspect::Amber, [255, 176, 16]), (Aspect::Green, [24, 255, 130])];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Lamp {
    centre: Vec3,
    facing: Vec2,
    colour: [u8; 3],
    lit: u8,
}

pub(super) struct SignalPass {
    pipeline: wgpu::RenderPipeline,
    lamps: Instances<Lamp>,
}

impl SignalPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        const LAYOUT: wgpu::VertexBufferLayout =
            Instances::<Lamp>::layout(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Unorm8x4]);
        let pipeline = pipelines.colour(Shader("signals"), &[LAYOUT], Style::Glow);
        Self { pipeline, lamps: Instances::new(gpu, "signal lamps") }
    }

    pub(super) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        tiles: &Tiles,
        frustum: Frustum,
        counts: &mut DrawCounts,
    ) {
        self.lamps.items.clear();
        for head in tiles.signals() {
            let middle = frame.camera.near(head.position);
            let faces_camera = head.facing.dot(middle.truncate()) < 0.0;
            if !(faces_camera && middle.length() < VISIBLE_M && frustum.touches_sphere(middle, 1.0)) {
                continue;
            }
            let shown = frame
                .traffic
                .and_then(|traffic| Some(traffic.aspect(traffic.network().signals_at(head.junction)?, head.group)));
            for ((aspect, colour), rise) in LAMPS.into_iter().zip([1.0, 0.0, -1.0]) {
                let centre = middle + Vec3::Z * rise * SignalHead::LAMP_SPACING_M;
                let lit = if shown == Some(aspect) { u8::MAX } else { 0 };
                self.lamps.items.push(Lamp { centre, facing: head.facing, colour, lit });
            }
        }
        self.lamps.upload(gpu);
        if !self.lamps.items.is_empty() {
            counts.add(LAMP_VERTICES as usize, self.lamps.items.len(), true);
        }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        if !self.lamps.items.is_empty() {
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, self.lamps.slice());
            pass.draw(0..LAMP_VERTICES, 0..self.lamps.items.len() as u32);
        }
    }
}
