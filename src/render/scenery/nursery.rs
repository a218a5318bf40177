//! Bind group 1 of all that grows: its pictures, its species and its distances. Mirrors `shaders/common/flora.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::util::DeviceExt;

use crate::render::globals::UNIFORM_BINDING;
use crate::render::pipeline::Pipelines;
use crate::render::targets::flat_texture;
use crate::render::{Frame, Gpu, Quality, buffer};
use crate::scenery::Place;
use crate::scenery::flora::{Atlas, Flora, Species};

/// Every motion in the wind repeats a whole number of times in this long.
const WIND_PERIOD_S: f64 = 300.0;

/// How far each level of detail is drawn.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ranges {
    /// Where the full and the plain model end, in a plant's own heights.
    pub model_heights: [f32; 2],
    /// Of each plant's own reach, and of the grass's.
    pub reach_share: f32,
    /// In a square metre, close by.
    pub blades: f32,
}

impl Ranges {
    fn of(quality: Quality) -> Self {
        match quality {
            Quality::Low => Self { model_heights: [0.9, 2.6], reach_share: 0.3, blades: 0.0 },
            Quality::Medium => Self { model_heights: [1.8, 5.5], reach_share: 0.6, blades: 300.0 },
            // An impostor takes over where its texels are about as large as the pixels of 1080p.
            Quality::High => Self { model_heights: [3.0, 8.5], reach_share: 1.0, blades: 520.0 },
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    eye: Place,
    altitude_m: f32,
    ranges: Ranges,
    wind_rad: f32,
    multisampled: f32,
    padding: [f32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Kind {
    half_heights: Vec4,
    bark: Vec3,
    half_width: f32,
    middle: f32,
    leafy: f32,
    stony: f32,
    padding: f32,
}

pub(super) struct Nursery {
    pub layout: wgpu::BindGroupLayout,
    pub bind_group: wgpu::BindGroup,
    pub ranges: Ranges,
    view: wgpu::Buffer,
    multisampled: bool,
}

impl Nursery {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, flora: &Flora) -> Self {
        let kind = |species: Species| {
            let framing = flora.specimens[species as usize].framing;
            Kind {
                half_heights: framing.half_heights.into(),
                bark: species.bark(),
                half_width: framing.half_width,
                middle: framing.middle,
                leafy: species.is_leafy().into(),
                stony: species.is_rock().into(),
                padding: 0.0,
            }
        };
        let view = buffer::writable(gpu, "plants' view", wgpu::BufferUsages::UNIFORM, size_of::<View>());
        let kinds = buffer::filled(gpu, "species", wgpu::BufferUsages::UNIFORM, &Species::ALL.map(kind));
        let [cards, portraits] = [upload(gpu, "cards", &flora.cards), upload(gpu, "portraits", &flora.portraits)];
        let [repeating, clamped] = [wgpu::AddressMode::Repeat, wgpu::AddressMode::ClampToEdge]
            .map(|mode| sampler(gpu, mode, pipelines.quality));
        let atlas = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let filter = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let bindings = [
            (UNIFORM_BINDING, view.as_entire_binding()),
            (UNIFORM_BINDING, kinds.as_entire_binding()),
            (atlas, wgpu::BindingResource::TextureView(&cards)),
            (filter, wgpu::BindingResource::Sampler(&repeating)),
            (atlas, wgpu::BindingResource::TextureView(&portraits)),
            (filter, wgpu::BindingResource::Sampler(&clamped)),
        ];
        let (label, visibility) = (Some("plants"), wgpu::ShaderStages::VERTEX_FRAGMENT);
        let entry = |(binding, (ty, resource))| {
            let slot = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            (slot, wgpu::BindGroupEntry { binding, resource })
        };
        let (slots, entries): (Vec<_>, Vec<_>) = (0..).zip(bindings).map(entry).unzip();
        let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &slots });
        let bind_group =
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &layout, entries: &entries });
        Self { layout, bind_group, ranges: Ranges::of(pipelines.quality), view, multisampled: pipelines.samples > 1 }
    }

    pub(super) fn write(&self, gpu: &Gpu, frame: &Frame) {
        let view = View {
            eye: Place::of(frame.camera.position),
            altitude_m: frame.land.viewpoint().altitude_m as f32,
            ranges: self.ranges,
            wind_rad: ((frame.time_s / WIND_PERIOD_S).fract() * std::f64::consts::TAU) as f32,
            multisampled: self.multisampled.into(),
            padding: [0.0; 2],
        };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
    }
}

fn upload(gpu: &Gpu, label: &str, atlas: &Atlas) -> wgpu::TextureView {
    let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    let mut descriptor = flat_texture(label, [atlas.side as u32; 2], format, usage);
    (descriptor.size.depth_or_array_layers, descriptor.mip_level_count) = (atlas.layers as u32, atlas.side.ilog2() + 1);
    let order = wgpu::util::TextureDataOrder::LayerMajor;
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, order, atlas.texels.as_flattened());
    texture.create_view(&Default::default())
}

fn sampler(gpu: &Gpu, mode: wgpu::AddressMode, quality: Quality) -> wgpu::Sampler {
    let blends_mips = quality > Quality::Low;
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("plants"),
        address_mode_u: mode,
        address_mode_v: mode,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: if blends_mips { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        ..Default::default()
    })
}
