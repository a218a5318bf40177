//! The land: a draw call for each chunk in view, all through one index buffer.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::buffer::{self, Instances};
use super::cover::Covers;
use super::pipeline::{Pipelines, Solid};
use super::shaders::Shader;
use super::shadows::{Role, View};
use super::{DrawCounts, Frame, Gpu};
use crate::terrain::{ChunkKey, ChunkVertex, STRIDES, chunk_indices};
use crate::world::streaming::ChunkEvent;

/// A skirt hangs this many quads' widths below its edge. `terrain.wgsl` has the same.
const SKIRT_QUADS: f64 = 3.0;

struct Chunk {
    vertices: wgpu::Buffer,
    cover: wgpu::BindGroup,
    heights_m: Range<f64>,
    step_m: f32,
    errors_m: [f32; STRIDES.len()],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    /// The south-west corner, at the height of the base.
    corner: Vec3,
    spacing_m: f32,
    /// Morphing is `distance x morph.x + morph.y`, held between 0 and 1.
    morph: Vec2,
    step_m: f32,
    altitude_m: f32,
    /// In the main view, for the wireframe.
    stride: f32,
}

struct Draw {
    view: usize,
    key: ChunkKey,
    instance: u32,
    indices: Range<u32>,
}

pub(super) struct TerrainPass {
    pipelines: Solid,
    covers: Covers,
    indices: wgpu::Buffer,
    /// Within the index buffer, for each stride.
    ranges: [Range<u32>; STRIDES.len()],
    chunks: FxHashMap<ChunkKey, Chunk>,
    /// The vertex buffers of dropped chunks, all of one size. Using them again keeps memory level in flight.
    spare: Vec<wgpu::Buffer>,
    instances: Instances<Instance>,
    draws: Vec<Draw>,
}

impl TerrainPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        const BUFFERS: [wgpu::VertexBufferLayout; 2] = [
            buffer::vertex_layout::<ChunkVertex>(&wgpu::vertex_attr_array![0 => Uint16x2, 1 => Snorm8x4]),
            Instances::<Instance>::layout(&wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32]),
        ];
        let mut indices = Vec::new();
        let ranges = STRIDES.map(|stride| {
            let first = indices.len() as u32;
            indices.extend(chunk_indices(stride));
            first..indices.len() as u32
        });
        let covers = Covers::new(gpu);
        Self {
            pipelines: pipelines.solid(Shader("terrain"), &BUFFERS, Some(&covers.layout)),
            covers,
            indices: buffer::filled(gpu, "chunk indices", wgpu::BufferUsages::INDEX, &indices),
            ranges,
            chunks: FxHashMap::default(),
            spare: Vec::new(),
            instances: Instances::new(gpu, "chunk instances"),
            draws: Vec::new(),
        }
    }

    pub(super) fn apply(&mut self, gpu: &Gpu, event: ChunkEvent) {
        let displaced = match event {
            ChunkEvent::Dropped(key) => self.chunks.remove(&key),
            ChunkEvent::Ready(mesh) => {
                let bytes: &[u8] = bytemuck::cast_slice(&mesh.vertices);
                let fresh = || buffer::writable(gpu, "chunk", wgpu::BufferUsages::VERTEX, bytes.len());
                let vertices = self.spare.pop().unwrap_or_else(fresh);
                gpu.queue.write_buffer(&vertices, 0, bytes);
                let chunk = Chunk {
                    vertices,
                    cover: self.covers.of(gpu, &mesh),
                    heights_m: mesh.base_m..mesh.top_m,
                    step_m: mesh.step_m as f32,
                    errors_m: mesh.errors_m,
                };
                self.chunks.insert(mesh.key, chunk)
            }
        };
        self.spare.extend(displaced.map(|chunk| chunk.vertices));
    }

    /// The corners of the box that holds a resident chunk's surface.
    pub(super) fn bounds(&self, key: ChunkKey) -> Option<[DVec3; 2]> {
        let heights_m = &self.chunks.get(&key)?.heights_m;
        Some([key.origin().extend(heights_m.start), (key.origin() + key.size_m()).extend(heights_m.end)])
    }

    pub(super) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, views: &[View], counts: &mut DrawCounts) {
        self.instances.items.clear();
        self.draws.clear();
        for &key in frame.land.shown() {
            let Some((chunk, bounds)) = self.chunks.get(&key).zip(self.bounds(key)) else { continue };
            let [corner, top] = bounds.map(|point| frame.camera.near(point));
            let hem = corner - Vec3::Z * (SKIRT_QUADS * key.spacing_m()) as f32;
            let tolerance_m = frame.land.lod().tolerance_m(key, frame.land.viewpoint()) as f32;
            let stride_within =
                |tolerance_m| chunk.errors_m.iter().rposition(|&error_m| error_m <= tolerance_m).unwrap_or(0);
            for (index, view) in views.iter().enumerate().filter(|(_, view)| view.frustum.touches_box(hem, top)) {
                let Some(tolerance_m) = view.role.land_tolerance_m(tolerance_m) else { continue };
                let indices = self.ranges[stride_within(tolerance_m)].clone();
                counts.add(indices.len(), 1, view.role == Role::Main);
                counts.chunks += u32::from(view.role == Role::Main);
                self.draws.push(Draw { view: index, key, instance: self.instances.items.len() as u32, indices });
            }
            let morph = frame.land.lod().morph_m(key.level).map_or(Vec2::ZERO, |morph_m| {
                Vec2::new(1.0, -morph_m.start as f32) / (morph_m.end - morph_m.start) as f32
            });
            self.instances.items.push(Instance {
                corner,
                spacing_m: key.spacing_m() as f32,
                morph,
                step_m: chunk.step_m,
                altitude_m: frame.land.viewpoint().altitude_m as f32,
                stride: STRIDES[stride_within(tolerance_m)] as f32,
            });
        }
        self.instances.upload(gpu);
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        pass.set_pipeline(self.pipelines.for_view(view));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(1, self.instances.slice());
        for draw in self.draws.iter().filter(|draw| draw.view == view) {
            let Some(chunk) = self.chunks.get(&draw.key) else { continue };
            pass.set_bind_group(1, &chunk.cover, &[]);
            pass.set_vertex_buffer(0, chunk.vertices.slice(..));
            pass.draw_indexed(draw.indices.clone(), 0, draw.instance..draw.instance + 1);
        }
    }
}
