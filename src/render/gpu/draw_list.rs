//! A frame's indexed draws for all its views, in batches that one multi-draw call can issue.
//!
//! Where the GPU lacks multi-draw, a batch still binds its buffers once, and then issues its draws one by one.

use std::ops::Range;

use wgpu::util::DrawIndexedIndirectArgs;

use super::buffer::InstanceBuffer;
use super::context::Gpu;
use crate::render::draw_counts::DrawCounts;
use crate::render::view::MAIN_VIEW;

/// The main view is drawn from near to far, so that few pixels are shaded twice. Only the draws between two of these
/// distances are regrouped to make larger batches.
const BAND_EDGES_M: [f32; 3] = [60.0, 250.0, 1000.0];

pub(crate) struct Draw {
    pub view: usize,
    /// Draws of one group need the same buffers and pipeline.
    pub group: usize,
    pub distance_m: f32,
    pub indices: Range<u32>,
    pub base_vertex: u32,
    pub instances: Range<u32>,
}

struct Batch {
    view: usize,
    group: usize,
    commands: Range<usize>,
}

pub(crate) struct DrawList {
    draws: Vec<Draw>,
    batches: Vec<Batch>,
    commands: InstanceBuffer<DrawIndexedIndirectArgs>,
    is_indirect: bool,
}

impl Draw {
    fn batch_key(&self) -> (usize, usize, usize) {
        let band = BAND_EDGES_M.iter().filter(|&&edge_m| self.view == MAIN_VIEW && edge_m < self.distance_m).count();
        (self.view, band, self.group)
    }
}

impl DrawList {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        // A GPU that cannot draw indirectly cannot create a buffer for it either.
        let usage = if gpu.has_multi_draw { wgpu::BufferUsages::INDIRECT } else { wgpu::BufferUsages::empty() };
        let commands = InstanceBuffer::with_usage(gpu, "draw commands", usage);
        Self { draws: Vec::new(), batches: Vec::new(), commands, is_indirect: false }
    }

    pub(crate) fn push(&mut self, draw: Draw) {
        self.draws.push(draw);
    }

    /// Replaces the last frame's batches with those of the draws that have been pushed since.
    pub(crate) fn finish(&mut self, gpu: &Gpu, counts: &mut DrawCounts) {
        self.draws
            .sort_unstable_by_key(|it| (it.batch_key(), it.distance_m.to_bits(), it.instances.start, it.indices.start));
        self.batches.clear();
        self.commands.items.clear();
        for run in self.draws.chunk_by(|a, b| (a.view, a.group) == (b.view, b.group)) {
            let first = self.commands.items.len();
            self.batches.push(Batch { view: run[0].view, group: run[0].group, commands: first..first + run.len() });
            for draw in run {
                counts.add_triangles(draw.indices.len(), draw.instances.len(), draw.view == MAIN_VIEW);
                self.commands.items.push(DrawIndexedIndirectArgs {
                    index_count: draw.indices.len() as u32,
                    instance_count: draw.instances.len() as u32,
                    first_index: draw.indices.start,
                    base_vertex: draw.base_vertex as i32,
                    first_instance: draw.instances.start,
                });
            }
        }
        self.is_indirect = gpu.has_multi_draw;
        if self.is_indirect {
            self.commands.upload(gpu);
        }
        counts.draw_calls += if self.is_indirect { self.batches.len() } else { self.draws.len() } as u32;
        self.draws.clear();
    }

    /// Draws one view. `bind` is called with the group of each batch.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize, bind: impl Fn(&mut wgpu::RenderPass, usize)) {
        for Batch { group, commands, .. } in self.batches.iter().filter(|batch| batch.view == view) {
            bind(pass, *group);
            if self.is_indirect {
                let offset = (commands.start * size_of::<DrawIndexedIndirectArgs>()) as u64;
                pass.multi_draw_indexed_indirect(self.commands.slice().buffer(), offset, commands.len() as u32);
                continue;
            }
            for it in &self.commands.items[commands.clone()] {
                let instances = it.first_instance..it.first_instance + it.instance_count;
                pass.draw_indexed(it.first_index..it.first_index + it.index_count, it.base_vertex, instances);
            }
        }
    }
}
