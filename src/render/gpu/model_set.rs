//! Meshes that are drawn as instances, in one pair of buffers so that a view needs only one multi-draw call for them.

use std::ops::Range;

use super::buffer;
use super::context::Gpu;
use super::draw_list::{Draw, DrawList};
use crate::geom::{Mesh, MeshVertex};
use crate::render::draw_counts::DrawCounts;

/// The layout of a [`MeshVertex`], which `shaders/common/materials.wgsl` reads.
pub(crate) const MESH_VERTEX_LAYOUT: wgpu::VertexBufferLayout = buffer::vertex_layout::<MeshVertex>(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Uint8x4, 9 => Sint16x2],
);

pub(crate) struct ModelSet {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// The indices of each mesh.
    meshes: Vec<Range<u32>>,
    draws: DrawList,
}

impl ModelSet {
    pub(crate) fn new<'a>(gpu: &Gpu, label: &str, meshes: impl IntoIterator<Item = &'a Mesh>) -> Self {
        let mut all = Mesh::default();
        let append = |mesh: &Mesh| {
            let first = all.indices.len() as u32;
            all.append(mesh, |vertex| vertex);
            first..all.indices.len() as u32
        };
        Self {
            meshes: meshes.into_iter().map(append).collect(),
            vertices: buffer::create_with_data(gpu, label, wgpu::BufferUsages::VERTEX, &all.vertices),
            indices: buffer::create_with_data(gpu, label, wgpu::BufferUsages::INDEX, &all.indices),
            draws: DrawList::new(gpu),
        }
    }

    /// Adds some instances of one mesh to a view of the next frame.
    pub(crate) fn push(&mut self, view: usize, mesh: usize, instances: Range<u32>) {
        self.push_in_group(view, 0, mesh, instances);
    }

    /// Each group has a pipeline of its own, and so takes another draw call.
    pub(crate) fn push_in_group(&mut self, view: usize, group: usize, mesh: usize, instances: Range<u32>) {
        if !instances.is_empty() {
            let indices = self.meshes[mesh].clone();
            self.draws.push(Draw { view, group, distance_m: 0.0, indices, base_vertex: 0, instances });
        }
    }

    pub(crate) fn finish(&mut self, gpu: &Gpu, counts: &mut DrawCounts) {
        self.draws.finish(gpu, counts);
    }

    /// Draws one view from vertex buffer slot 0. If there is anything to draw, `bind` sets a group's pipeline and binds the
    /// instances to slot 1.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize, bind: impl Fn(&mut wgpu::RenderPass, usize)) {
        self.draws.draw(pass, view, |pass, group| {
            bind(pass, group);
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        });
    }
}
