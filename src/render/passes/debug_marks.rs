//! Draws the tiles, lines and dots of the [debug views](crate::render::debug_views) over the frame.

use crate::render::debug_views::{self, DebugLine, DebugQuad, MarkBuilder, RetainedViews};
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::{Gpu, InstanceBuffer, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::render::resources::ResidentChunks;

const LINE_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<DebugLine>::layout(
    &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32x2],
);
const QUAD_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<DebugQuad>::layout(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm8x4, 4 => Float32x2],
);

/// In each pair of pipelines, the first draws a mark where something hides it, and the second where nothing does.
pub(crate) struct DebugMarkPass {
    quad_pipelines: [wgpu::RenderPipeline; 2],
    line_pipelines: [wgpu::RenderPipeline; 2],
    quads: InstanceBuffer<DebugQuad>,
    lines: InstanceBuffer<DebugLine>,
    retained: RetainedViews,
}

impl DebugMarkPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let pair = |vertex: &str, layout: wgpu::VertexBufferLayout| {
            let variants =
                [(PipelineOutput::BlendedWhereHidden, "hidden_fragment"), (PipelineOutput::Blended, "fragment")];
            variants.map(|(output, fragment)| {
                let description =
                    PipelineDesc::new("debug_marks", output).vertex_entry(vertex).fragment_entry(fragment);
                pipelines.create(description.vertex_buffers(std::slice::from_ref(&layout)))
            })
        };
        Self {
            quad_pipelines: pair("quad_vertex", QUAD_LAYOUT),
            line_pipelines: pair("vertex", LINE_LAYOUT),
            quads: InstanceBuffer::new(gpu, "debug quads"),
            lines: InstanceBuffer::new(gpu, "debug lines"),
            retained: RetainedViews::default(),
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
        self.quads.items.clear();
        self.lines.items.clear();
        let frustum = Frustum::new(frame.camera.clip_from_world(aspect));
        let mut marks = MarkBuilder::new(frame.camera, frustum, &mut self.quads.items, &mut self.lines.items);
        debug_views::draw_enabled(&mut marks, &mut self.retained, frame, chunks, aspect);
        self.quads.upload(gpu);
        self.lines.upload(gpu);
        for instances in [self.quads.items.len(), self.lines.items.len()].into_iter().filter(|&count| count > 0) {
            self.line_pipelines.iter().for_each(|_| counts.add_draw(QUAD_VERTICES as usize, instances, true));
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.quad_pipelines.iter().for_each(|pipeline| self.quads.draw(pass, pipeline, QUAD_VERTICES));
        self.line_pipelines.iter().for_each(|pipeline| self.lines.draw(pass, pipeline, QUAD_VERTICES));
    }
}
