//! Draws the tiles, lines and dots of the [debug views](crate::render::debug_views) over the frame.

use crate::render::debug_views::dispatch::ViewMarks;
use crate::render::debug_views::{DebugLine, DebugQuad};
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{
    Gpu, InstanceBuffer, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES, vertex_layout,
};
use crate::render::resources::ResidentChunks;

const LINE_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<DebugLine>::layout(
    &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32x2],
);
const QUAD_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<DebugQuad>::layout(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm8x4, 4 => Float32x2],
);
const OFFSET_LAYOUT: wgpu::VertexBufferLayout = vertex_layout::<glam::Vec3>(&wgpu::vertex_attr_array![5 => Float32x3]);

/// In each pair of pipelines, the first draws a mark where something hides it, and the second where nothing does.
pub(crate) struct DebugMarkPass {
    quad_pipelines: [wgpu::RenderPipeline; 2],
    line_pipelines: [wgpu::RenderPipeline; 2],
    marks: ViewMarks,
}

impl DebugMarkPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let pair = |vertex: &str, layout: wgpu::VertexBufferLayout| {
            let layouts = [layout, OFFSET_LAYOUT];
            let variants =
                [(PipelineOutput::BlendedWhereHidden, "hidden_fragment"), (PipelineOutput::Blended, "fragment")];
            variants.map(|(output, fragment)| {
                let description =
                    PipelineDesc::new("debug_marks", output).vertex_entry(vertex).fragment_entry(fragment);
                pipelines.create(description.vertex_buffers(&layouts))
            })
        };
        Self {
            quad_pipelines: pair("quad_vertex", QUAD_LAYOUT),
            line_pipelines: pair("vertex", LINE_LAYOUT),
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
            self.line_pipelines.iter().for_each(|_| counts.add_draw(QUAD_VERTICES as usize, instances, true));
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        for batch in self.marks.shown() {
            pass.set_vertex_buffer(1, batch.offset.slice());
            self.quad_pipelines.iter().for_each(|pipeline| batch.quads.draw(pass, pipeline, QUAD_VERTICES));
        }
        for batch in self.marks.shown() {
            pass.set_vertex_buffer(1, batch.offset.slice());
            self.line_pipelines.iter().for_each(|pipeline| batch.lines.draw(pass, pipeline, QUAD_VERTICES));
        }
    }
}
