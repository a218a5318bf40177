//! Bind groups and their layouts, with bindings numbered from 0 in the order that they are listed.

use super::context::Gpu;

pub(crate) const UNIFORM_BUFFER: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

pub(crate) const FILTERING_SAMPLER: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);

pub(crate) const FILTERABLE_TEXTURE_2D: wgpu::BindingType = filterable_texture(wgpu::TextureViewDimension::D2);

/// A texture that is read without filtering, which for 32-bit floats is an optional feature.
pub(crate) const FLOAT32_TEXTURE_2D: wgpu::BindingType =
    texture_2d(wgpu::TextureSampleType::Float { filterable: false });

pub(crate) const INTEGER_TEXTURE_2D: wgpu::BindingType = texture_2d(wgpu::TextureSampleType::Uint);

const fn texture_2d(sample_type: wgpu::TextureSampleType) -> wgpu::BindingType {
    wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

pub(crate) const fn filterable_texture(view_dimension: wgpu::TextureViewDimension) -> wgpu::BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable: true };
    wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// Creates a layout whose bindings are all visible to the same shader stages.
pub(crate) fn create_layout(
    gpu: &Gpu,
    label: &str,
    visibility: wgpu::ShaderStages,
    types: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

/// Creates a bind group from resources that are listed in the order of the layout's bindings.
pub(crate) fn create<'a>(
    gpu: &Gpu,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
}
