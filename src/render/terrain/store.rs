//! Bind group 1 of the land: the pictures of every resident chunk, and what else its shader needs.

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{DVec3, Vec4};
use rustc_hash::FxHashMap;
use wgpu::TextureFormat::{R32Float, Rgba8Unorm, Rgba16Float, Rgba32Float};

use crate::render::atlas::{Atlas, Slot};
use crate::render::globals::UNIFORM_BINDING;
use crate::render::{Gpu, buffer, textures};
use crate::terrain::{CHUNK_QUADS, CHUNK_SIDE, COVER_SIDE, ChunkKey, ChunkMesh, STRIDES};

const MAX_BORES: usize = 128;
/// Points round a chunk's edge, for its debug view.
const RIM_POINTS: usize = 32;

/// `terrain.wgsl` has the same.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Uniforms {
    pub altitude_m: f32,
    pub sea_level_m: f32,
    pub shows_biomes: f32,
    pub shows_levels: f32,
}

pub(super) struct Chunk {
    pub slot: Slot,
    pub cover: Option<Slot>,
    pub bores: Option<Slot>,
    pub bore_count: u16,
    /// As in [`ChunkMesh`].
    pub extremes_m: [[f32; 2]; 4],
    pub errors_m: [f32; STRIDES.len()],
    rim_m: [f32; RIM_POINTS],
}

pub(super) struct Store {
    pub layout: wgpu::BindGroupLayout,
    pub bind_group: Option<wgpu::BindGroup>,
    uniforms: wgpu::Buffer,
    /// Heights, shapes and the two sets of shares.
    land: Atlas<4>,
    covers: Atlas<1>,
    /// Each end from the chunk's corner, with the half width.
    bores: Atlas<1>,
    reliefs: [wgpu::TextureView; 2],
    chunks: FxHashMap<ChunkKey, Chunk>,
}

impl Store {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let picture = |filterable| wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let types =
            [false, true, true, true, true, false, true, true].map(picture).into_iter().chain([UNIFORM_BINDING]);
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: &Vec<_> = &(0..).zip(types).map(entry).collect();
        Self {
            layout: gpu
                .device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("land"), entries }),
            bind_group: None,
            uniforms: buffer::writable(gpu, "land", wgpu::BufferUsages::UNIFORM, size_of::<Uniforms>()),
            land: Atlas::new(gpu, "chunks", [CHUNK_SIDE as u32; 2], [R32Float, Rgba16Float, Rgba8Unorm, Rgba8Unorm]),
            covers: Atlas::new(gpu, "covers", [COVER_SIDE as u32; 2], [Rgba8Unorm]),
            bores: Atlas::new(gpu, "bores", [2 * MAX_BORES as u32, 1], [Rgba32Float]),
            reliefs: textures::generate_reliefs(gpu),
            chunks: FxHashMap::default(),
        }
    }

    pub(super) fn get(&self, key: ChunkKey) -> Option<&Chunk> {
        self.chunks.get(&key)
    }

    /// Growing copies all that is there, so it is best done once.
    pub(super) fn reserve(&mut self, gpu: &Gpu, chunks: usize) {
        self.land.reserve(gpu, chunks);
    }

    pub(super) fn insert(&mut self, gpu: &Gpu, mesh: &ChunkMesh) {
        self.remove(mesh.key);
        let [first, second] = mesh.shares.each_ref().map(|shares| cast_slice(shares));
        let Some(slot) = self.land.store(gpu, [cast_slice(&mesh.heights_m), cast_slice(&mesh.shapes), first, second])
        else {
            return log::warn!("the GPU's textures are too small to hold all the land");
        };
        let bores = (!mesh.bores.is_empty()).then(|| {
            let mut ends = [[Vec4::ZERO; 2]; MAX_BORES];
            for (ends, bore) in ends.iter_mut().zip(&mesh.bores) {
                *ends = bore.ends.map(|end| (end - mesh.key.origin().extend(0.0)).extend(bore.half_width_m).as_vec4());
            }
            self.bores.store(gpu, [cast_slice(&ends)])
        });
        let chunk = Chunk {
            slot,
            cover: mesh.cover.as_ref().and_then(|texels| self.covers.store(gpu, [cast_slice(texels)])),
            bores: bores.flatten(),
            bore_count: mesh.bores.len().min(MAX_BORES) as u16,
            extremes_m: mesh.extremes_m,
            errors_m: mesh.errors_m,
            rim_m: std::array::from_fn(rim_vertex).map(|[column, row]| mesh.heights_m[row * CHUNK_SIDE + column]),
        };
        self.chunks.insert(mesh.key, chunk);
    }

    pub(super) fn remove(&mut self, key: ChunkKey) {
        if let Some(chunk) = self.chunks.remove(&key) {
            self.land.release(Some(chunk.slot));
            self.covers.release(chunk.cover);
            self.bores.release(chunk.bores);
        }
    }

    /// Once round a resident chunk's edge.
    pub(super) fn rim(&self, key: ChunkKey) -> impl Iterator<Item = DVec3> {
        self.get(key).into_iter().flat_map(move |chunk| {
            (0..RIM_POINTS).chain([0]).map(move |point| {
                let offset_m = glam::DVec2::from(rim_vertex(point).map(|steps| steps as f64 * key.spacing_m()));
                (key.origin() + offset_m).extend(chunk.rim_m[point].into())
            })
        })
    }

    /// Call before drawing.
    pub(super) fn bind(&mut self, gpu: &Gpu, uniforms: Uniforms) {
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        let grown =
            [&mut self.land.has_grown, &mut self.covers.has_grown, &mut self.bores.has_grown].map(std::mem::take);
        if self.bind_group.is_some() && !grown.contains(&true) {
            return;
        }
        let views = [&self.land.views()[..], &self.covers.views(), &self.bores.views(), &self.reliefs].concat();
        let resources = views.iter().map(wgpu::BindingResource::TextureView).chain([self.uniforms.as_entire_binding()]);
        let entries: &Vec<_> =
            &(0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: Some("land"), layout: &self.layout, entries };
        self.bind_group = Some(gpu.device.create_bind_group(&descriptor));
    }
}

/// The column and the row.
fn rim_vertex(point: usize) -> [usize; 2] {
    const PER_SIDE: usize = RIM_POINTS / 4;
    let (along, far) = (point % PER_SIDE * CHUNK_QUADS / PER_SIDE, CHUNK_QUADS);
    [[along, 0], [far, along], [far - along, far], [0, far - along]][point / PER_SIDE]
}
