//! Bind group 1 of the land: what covers a chunk, and the tunnels that pass through its surface.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec4};
use wgpu::util::DeviceExt;

use super::globals::UNIFORM_BINDING;
use super::targets::flat_texture;
use super::{Gpu, buffer};
use crate::terrain::{Bore, COVER_SIDE, ChunkMesh, CoverTexel};

/// `terrain.wgsl` has the same.
const MAX_BORES: usize = 63;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Bores {
    count: [u32; 4],
    /// Each end, from the chunk's corner, with the half width.
    ends: [[Vec4; 2]; MAX_BORES],
}

pub(super) struct Covers {
    pub layout: wgpu::BindGroupLayout,
    bare: wgpu::TextureView,
    unbored: wgpu::Buffer,
    /// Shared by all chunks that have neither.
    plain: wgpu::BindGroup,
}

impl Covers {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let picture_binding = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let visibility = wgpu::ShaderStages::FRAGMENT;
        let entries = &[(0, picture_binding), (1, UNIFORM_BINDING)].map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        });
        let layout =
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("cover"), entries });
        let (bare, unbored) = (picture(gpu, 1, &[CoverTexel::default()]), bores(gpu, &[], DVec3::ZERO));
        Self { plain: bind(gpu, &layout, &bare, &unbored), layout, bare, unbored }
    }

    pub(super) fn of(&self, gpu: &Gpu, mesh: &ChunkMesh) -> wgpu::BindGroup {
        if mesh.cover.is_none() && mesh.bores.is_empty() {
            return self.plain.clone();
        }
        let cover = mesh.cover.as_ref().map(|texels| picture(gpu, COVER_SIDE as u32, texels));
        let bored = (!mesh.bores.is_empty()).then(|| bores(gpu, &mesh.bores, mesh.key.origin().extend(mesh.base_m)));
        bind(gpu, &self.layout, cover.as_ref().unwrap_or(&self.bare), bored.as_ref().unwrap_or(&self.unbored))
    }
}

fn picture(gpu: &Gpu, side: u32, texels: &[CoverTexel]) -> wgpu::TextureView {
    let descriptor =
        flat_texture("cover", [side; 2], wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    let texture =
        gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), bytemuck::cast_slice(texels));
    texture.create_view(&Default::default())
}

fn bores(gpu: &Gpu, bores: &[Bore], corner: DVec3) -> wgpu::Buffer {
    let mut uniforms = Bores { count: [bores.len().min(MAX_BORES) as u32; 4], ..Bores::zeroed() };
    for (ends, bore) in uniforms.ends.iter_mut().zip(bores) {
        *ends = bore.ends.map(|end| (end - corner).extend(bore.half_width_m).as_vec4());
    }
    buffer::filled(gpu, "bores", wgpu::BufferUsages::UNIFORM, &[uniforms])
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    picture: &wgpu::TextureView,
    bores: &wgpu::Buffer,
) -> wgpu::BindGroup {
    let entries = &[(0, wgpu::BindingResource::TextureView(picture)), (1, bores.as_entire_binding())]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("cover"), layout, entries })
}
