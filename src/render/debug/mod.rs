//! Debug views: lines and dots drawn over the frame.
//!
//! To add one, give it a [`DebugView`], a file that draws it with a [`Pen`], and a line in [`DebugPass::prepare`].

mod chunks;
mod graph;
mod grid;
mod pen;
mod pursuit;
mod view;

use pen::{Pen, Stroke};
pub(crate) use view::{DebugView, DebugViews};

use super::buffer::Instances;
use super::frustum::Frustum;
use super::pipeline::{Pipelines, Style};
use super::terrain::TerrainPass;
use super::{DrawCounts, Frame, Gpu, shaders};

const STROKE_VERTICES: u32 = 6;

pub(super) struct DebugPass {
    pipeline: wgpu::RenderPipeline,
    strokes: Instances<Stroke>,
}

impl DebugPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let layout = Instances::<Stroke>::layout(&Stroke::ATTRIBUTES);
        Self {
            pipeline: pipelines.colour(shaders::LINES, &[layout], Style::Overlay),
            strokes: Instances::new(gpu, "strokes"),
        }
    }

    pub(super) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        terrain: &TerrainPass,
        frustum: Frustum,
        counts: &mut DrawCounts,
    ) {
        self.strokes.items.clear();
        let pen = &mut Pen::new(frame.camera, frustum, &mut self.strokes.items);
        for view in DebugView::ALL.into_iter().filter(|view| frame.debug.contains(*view)) {
            match (view, frame.network) {
                (DebugView::Chunks, _) => chunks::draw(pen, frame, terrain),
                (DebugView::Pursuit, _) => pursuit::draw(pen, frame),
                (DebugView::Grid, Some(network)) => grid::draw(pen, &frame.camera, network, frame.land.ground()),
                (DebugView::Graph, Some(network)) => graph::draw(pen, network),
                // The terrain's shader draws this one, so it needs no optional feature of the GPU.
                (DebugView::Wireframe, _) | (_, None) => {}
            }
        }
        self.strokes.upload(gpu);
        if !self.is_empty() {
            counts.add(STROKE_VERTICES as usize, self.strokes.items.len(), true);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.strokes.items.is_empty()
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.strokes.slice());
        pass.draw(0..STROKE_VERTICES, 0..self.strokes.items.len() as u32);
    }
}
