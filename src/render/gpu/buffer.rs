//! GPU buffers: buffers that are filled once, and instance buffers that are rewritten each frame.

use std::borrow::Cow;

use bytemuck::Pod;

use super::context::Gpu;

/// Creates a buffer that holds `items`. They are written through the queue, because mapping a new buffer zeroes it
/// first, and panics on a lost device.
pub(crate) fn create_with_data<T: Pod>(gpu: &Gpu, label: &str, usage: wgpu::BufferUsages, items: &[T]) -> wgpu::Buffer {
    let mut bytes = Cow::from(bytemuck::cast_slice::<T, u8>(items));
    let size = bytes.len().next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT as usize);
    if size > bytes.len() {
        bytes.to_mut().resize(size, 0);
    }
    let buffer = create_writable(gpu, label, usage, size);
    gpu.queue.write_buffer(&buffer, 0, &bytes);
    buffer
}

/// Creates a zeroed buffer that the queue can write to.
pub(crate) fn create_writable(gpu: &Gpu, label: &str, usage: wgpu::BufferUsages, bytes: usize) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes as u64,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// A list of instances and its copy on the GPU. Their capacities only grow, so a steady frame allocates nothing.
pub(crate) struct InstanceBuffer<T> {
    pub items: Vec<T>,
    label: &'static str,
    buffer: wgpu::Buffer,
}

impl<T: Pod> InstanceBuffer<T> {
    const INITIAL_BYTES: usize = 4096;

    pub(crate) fn new(gpu: &Gpu, label: &'static str) -> Self {
        Self::with_usage(gpu, label, wgpu::BufferUsages::VERTEX)
    }

    pub(super) fn with_usage(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { items: Vec::new(), label, buffer: create_writable(gpu, label, usage, Self::INITIAL_BYTES) }
    }

    pub(crate) fn upload(&mut self, gpu: &Gpu) {
        let bytes: &[u8] = bytemuck::cast_slice(&self.items);
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = create_writable(gpu, self.label, self.buffer.usage(), bytes.len().next_power_of_two());
        }
        if !bytes.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytes);
        }
    }

    pub(crate) fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.buffer.slice(..)
    }

    /// Draws every instance with a pipeline that makes its `vertices` from the vertex index.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, vertices: u32) {
        if !self.items.is_empty() {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, self.slice());
            pass.draw(0..vertices, 0..self.items.len() as u32);
        }
    }

    /// The layout of a vertex buffer that holds one `T` for each instance.
    pub(crate) const fn layout(attributes: &[wgpu::VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
        wgpu::VertexBufferLayout { step_mode: wgpu::VertexStepMode::Instance, ..vertex_layout::<T>(attributes) }
    }
}

/// The layout of a vertex buffer that holds one `T` for each vertex.
pub(crate) const fn vertex_layout<T>(attributes: &[wgpu::VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    }
}
