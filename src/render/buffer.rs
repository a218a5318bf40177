//! GPU buffers: those filled once, those that are lent out again, and instances written afresh each frame.

use std::borrow::Cow;

use bytemuck::Pod;

use super::Gpu;

/// Written through the queue, since mapping a new buffer zeroes it first, and panics on a lost device.
pub(super) fn filled<T: Pod>(gpu: &Gpu, label: &str, usage: wgpu::BufferUsages, items: &[T]) -> wgpu::Buffer {
    let mut bytes = Cow::from(bytemuck::cast_slice::<T, u8>(items));
    let size = bytes.len().next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT as usize);
    if size > bytes.len() {
        bytes.to_mut().resize(size, 0);
    }
    let buffer = writable(gpu, label, usage, size);
    gpu.queue.write_buffer(&buffer, 0, &bytes);
    buffer
}

pub(super) fn writable(gpu: &Gpu, label: &str, usage: wgpu::BufferUsages, bytes: usize) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes as u64,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Vertex buffers that are used again, in sizes that are powers of two, so that streaming keeps memory level.
pub(super) struct Spares {
    label: &'static str,
    idle: Vec<wgpu::Buffer>,
}

impl Spares {
    const LEAST_BYTES: usize = 16 << 10;

    pub(super) fn new(label: &'static str) -> Self {
        Self { label, idle: Vec::new() }
    }

    /// One that starts with the items.
    pub(super) fn lend<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) -> wgpu::Buffer {
        let bytes = size_of_val(items).next_power_of_two().max(Self::LEAST_BYTES);
        let buffer = match self.idle.iter().position(|buffer| buffer.size() == bytes as u64) {
            Some(index) => self.idle.swap_remove(index),
            None => writable(gpu, self.label, wgpu::BufferUsages::VERTEX, bytes),
        };
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    pub(super) fn take_back(&mut self, buffer: Option<wgpu::Buffer>) {
        self.idle.extend(buffer);
    }
}

/// A list and its copy on the GPU. Both only grow, so a steady frame allocates nothing.
pub(super) struct Instances<T> {
    pub items: Vec<T>,
    label: &'static str,
    buffer: wgpu::Buffer,
}

impl<T: Pod> Instances<T> {
    const FIRST_BYTES: usize = 4096;

    pub(super) fn new(gpu: &Gpu, label: &'static str) -> Self {
        Self { items: Vec::new(), label, buffer: writable(gpu, label, wgpu::BufferUsages::VERTEX, Self::FIRST_BYTES) }
    }

    pub(super) fn upload(&mut self, gpu: &Gpu) {
        let bytes: &[u8] = bytemuck::cast_slice(&self.items);
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = writable(gpu, self.label, wgpu::BufferUsages::VERTEX, bytes.len().next_power_of_two());
        }
        if !bytes.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytes);
        }
    }

    pub(super) fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.buffer.slice(..)
    }

    pub(super) const fn layout(attributes: &[wgpu::VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
        wgpu::VertexBufferLayout { step_mode: wgpu::VertexStepMode::Instance, ..vertex_layout::<T>(attributes) }
    }
}

pub(super) const fn vertex_layout<T>(attributes: &[wgpu::VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    }
}
