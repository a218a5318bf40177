//! Draws the lines and dots of the [debug views](crate::render::debug_views) over the frame.

use crate::render::debug_views::{self, DebugLine, LineBuilder};
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::{Gpu, InstanceBuffer, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::render::resources::ResidentChunks;

const LINE_LAYOUT: wgpu::VertexBufferLayout =
    InstanceBuffer::<DebugLine>::layout(&wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Unorm8x4]);

pub(crate) struct DebugLinePass {
    /// The first pipeline draws a line faintly where something hides it, and the second in full where nothing does.
    pipelines: [wgpu::RenderPipeline; 2],
    lines: InstanceBuffer<DebugLine>,
}

impl DebugLinePass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let pipeline = |(output, entry)| {
            pipelines
                .create(PipelineDesc::new("debug_lines", output).fragment_entry(entry).vertex_buffers(&[LINE_LAYOUT]))
        };
        let variants = [(PipelineOutput::BlendedWhereHidden, "hidden_fragment"), (PipelineOutput::Blended, "fragment")];
        Self { pipelines: variants.map(pipeline), lines: InstanceBuffer::new(gpu, "debug lines") }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        chunks: &ResidentChunks,
        frustum: Frustum,
        counts: &mut DrawCounts,
    ) {
        self.lines.items.clear();
        debug_views::draw_enabled(&mut LineBuilder::new(frame.camera, frustum, &mut self.lines.items), frame, chunks);
        self.lines.upload(gpu);
        if !self.lines.items.is_empty() {
            self.pipelines.iter().for_each(|_| counts.add_draw(QUAD_VERTICES as usize, self.lines.items.len(), true));
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.pipelines.iter().for_each(|pipeline| self.lines.draw(pass, pipeline, QUAD_VERTICES));
    }
}
