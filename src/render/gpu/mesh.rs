//! An indexed triangle mesh on the GPU.

use std::ops::Range;

use super::buffer;
use super::context::Gpu;
use crate::geom::{Mesh, MeshVertex};

/// The layout of a [`MeshVertex`], which `shaders/common/materials.wgsl` reads.
pub(crate) const MESH_VERTEX_LAYOUT: wgpu::VertexBufferLayout = buffer::vertex_layout::<MeshVertex>(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Uint8x4, 9 => Sint16x2],
);

pub(crate) struct GpuMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    pub index_count: usize,
}

impl GpuMesh {
    /// Returns `None` for an empty mesh, whose buffers could not be bound.
    pub(crate) fn new(gpu: &Gpu, label: &str, Mesh { vertices, indices, .. }: &Mesh) -> Option<Self> {
        (!indices.is_empty()).then(|| Self {
            vertices: buffer::create_with_data(gpu, label, wgpu::BufferUsages::VERTEX, vertices),
            indices: buffer::create_with_data(gpu, label, wgpu::BufferUsages::INDEX, indices),
            index_count: indices.len(),
        })
    }

    /// Draws the mesh from vertex buffer slot 0. The caller binds the instances to slot 1.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, instances: Range<u32>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.index_count as u32, 0, instances);
    }
}
