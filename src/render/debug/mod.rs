//! Debug views: lines and dots drawn over the frame.
//!
//! To add one, give it a [`DebugView`], a file that draws it with a [`Pen`], and a line in [`DebugPass::prepare`].

mod chunks;
mod claims;
mod congestion;
mod graph;
mod grid;
mod pen;
mod pursuit;
mod view;
mod waits;

use pen::{Pen, Stroke};
pub(crate) use view::{DebugView, DebugViews};

use super::buffer::Instances;
use super::frustum::Frustum;
use super::pipeline::{Pipelines, Style};
use super::shaders::Shader;
use super::terrain::TerrainPass;
use super::{DrawCounts, Frame, Gpu};

const STROKE_VERTICES: u32 = 6;

pub(super) struct DebugPass {
    /// Faint where something hides them, then in full where nothing does.
    pipelines: [wgpu::RenderPipeline; 2],
    strokes: Instances<Stroke>,
}

impl DebugPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let layouts = [Instances::<Stroke>::layout(&Stroke::ATTRIBUTES)];
        Self {
            pipelines: [Style::Ghost, Style::Glow].map(|style| pipelines.colour(Shader("lines"), &layouts, style)),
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
            match (view, frame.traffic) {
                (DebugView::Chunks, _) => chunks::draw(pen, frame, terrain),
                (DebugView::Pursuit, _) => pursuit::draw(pen, frame),
                (DebugView::Grid, Some(traffic)) => {
                    grid::draw(pen, &frame.camera, traffic.network(), frame.land.ground())
                }
                (DebugView::Graph, Some(traffic)) => graph::draw(pen, traffic.network()),
                (DebugView::Congestion, Some(traffic)) => congestion::draw(pen, traffic),
                (DebugView::Claims, Some(traffic)) => claims::draw(pen, traffic),
                (DebugView::Waits, Some(traffic)) => waits::draw(pen, &frame.camera, traffic),
                // The terrain's shader draws these, so the wireframe needs no optional feature of the GPU.
                (DebugView::Biomes | DebugView::Levels | DebugView::Wireframe, _) | (_, None) => {}
            }
        }
        self.strokes.upload(gpu);
        for _ in self.pipelines.iter().filter(|_| !self.strokes.items.is_empty()) {
            counts.add(STROKE_VERTICES as usize, self.strokes.items.len(), true);
        }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        if self.strokes.items.is_empty() {
            return;
        }
        pass.set_vertex_buffer(0, self.strokes.slice());
        for pipeline in &self.pipelines {
            pass.set_pipeline(pipeline);
            pass.draw(0..STROKE_VERTICES, 0..self.strokes.items.len() as u32);
        }
    }
}
