//! Draws the tiles, lines and dots of the [debug views](crate::render::debug_views) over the frame.

use crate::render::debug_views::dispatch::ViewMarks;
use crate::render::debug_views::{DebugLine, DebugQuad};
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{
    Gpu, InstanceBuffer, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES, vertex_layout,
};
use crate::render::resources::ResidentChunks;

const LINE_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<DebugLine>::layout(
    &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32x2],
);
const QUAD_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<DebugQuad>::layout(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm8x4, 4 => Float32x2],
);
const OFFSET_LAYOUT: wgpu::VertexBufferLayout = vertex_layout::<glam::Vec3>(&wgpu::vertex_attr_array![5 => Float32x3]);

pub(crate) struct DebugMarkPass {
    quad_pipeline: Pipeline,
    line_pipeline: Pipeline,
    marks: ViewMarks,
}

impl DebugMarkPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let formats = [pipelines.format];
        let desc = PipelineDesc::new("debug_marks", PipelineOutput::BlendedTextures(&formats)).reads_gbuffer();
        Self {
            quad_pipeline: pipelines
                .create(desc.vertex_entry("quad_vertex").vertex_buffers(&[QUAD_LAYOUT, OFFSET_LAYOUT])),
            line_pipeline: pipelines.create(desc.vertex_buffers(&[LINE_LAYOUT, OFFSET_LAYOUT])),
            marks: ViewMarks::new(gpu),
        }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        chunks: &ResidentChunks,
        aspect: f32,
        counts: &mut DrawCounts,
    ) {
        self.marks.update(gpu, frame, chunks, aspect);
        for instances in self
            .marks
            .shown()
            .flat_map(|batch| [batch.quads.items.len(), batch.lines.items.len()])
            .filter(|&count| count > 0)
        {
            counts.add_draw(QUAD_VERTICES as usize, instances, true);
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        for batch in self.marks.shown() {
            pass.set_vertex_buffer(1, batch.offset.slice());
            batch.quads.draw(pass, &self.quad_pipeline, QUAD_VERTICES);
        }
        for batch in self.marks.shown() {
            pass.set_vertex_buffer(1, batch.offset.slice());
            batch.lines.draw(pass, &self.line_pipeline, QUAD_VERTICES);
        }
    }
}
