//! Cumulus: a map of where it is, and a picture of it marched at a fraction of the screen's size.
//!
//! Nothing is carried from frame to frame, so there is no ghosting, and a first frame is as good as any.

use glam::{IVec3, Vec3};
use wgpu::util::DeviceExt;

use super::canvas::{self, Brush, Easel, FILTERED_TEXTURE, HDR_FORMAT, canvas, cover};
use super::globals::Globals;
use super::pipeline::Pipelines;
use super::targets::flat_texture;
use super::{Gpu, Quality};

pub(super) const MAP_SIZE: [u32; 2] = [512; 2];
pub(super) const MAP_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;
const DISTANCE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R16Float;
const BILLOWS_SIDE: i32 = 64;
/// Cells across the texture, and weight.
const BILLOWS_OCTAVES: [(i32, f32); 3] = [(4, 0.56), (8, 0.29), (16, 0.15)];

/// The clouds as the camera sees them.
struct Picture {
    size: [u32; 2],
    /// And opacity.
    radiance: wgpu::TextureView,
    distance: wgpu::TextureView,
    bind_group: wgpu::BindGroup,
}

pub(super) struct CloudPass {
    /// Taken when the map has been painted.
    map_pipeline: Option<wgpu::RenderPipeline>,
    march_pipeline: wgpu::RenderPipeline,
    billows: wgpu::BindGroup,
    pub picture_layout: wgpu::BindGroupLayout,
    picture: Picture,
    /// Of the screen, along each side of one of the picture's.
    pixels: u32,
}

impl CloudPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let types = [
            canvas::filtered_texture(wgpu::TextureViewDimension::D3),
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let layout = canvas::group_layout(gpu, "billows", &types);
        let (texture, sampler) = billows(gpu);
        let resources = [wgpu::BindingResource::TextureView(&texture), wgpu::BindingResource::Sampler(&sampler)];
        let march = Brush::covering("cloud_march", "fragment", &[HDR_FORMAT, DISTANCE_FORMAT]);
        let picture_layout = canvas::group_layout(gpu, "clouds", &[FILTERED_TEXTURE; 2]);
        Self {
            map_pipeline: Some(Brush::covering("cloud_map", "fragment", &[MAP_FORMAT]).build(gpu, pipelines)),
            march_pipeline: Brush { own_group: Some(&layout), ..march }.build(gpu, pipelines),
            billows: canvas::group(gpu, "billows", &layout, resources),
            picture: Picture::new(gpu, &picture_layout, [1, 1]),
            picture_layout,
            pixels: if pipelines.quality == Quality::High { 2 } else { 3 },
        }
    }

    /// Does nothing after the first time.
    pub(super) fn record_map(&mut self, easel: &mut Easel, globals: &Globals) {
        if let Some(pipeline) = self.map_pipeline.take() {
            easel.paint("clouds", [&globals.maps.clouds], &[&globals.without_maps], |pass| cover(pass, &pipeline));
        }
    }

    pub(super) fn record(&mut self, gpu: &Gpu, easel: &mut Easel, globals: &Globals, screen_size: [u32; 2]) {
        let size = screen_size.map(|side| side.div_ceil(self.pixels));
        if self.picture.size != size {
            self.picture = Picture::new(gpu, &self.picture_layout, size);
        }
        let canvases = [&self.picture.radiance, &self.picture.distance];
        easel
            .paint("clouds", canvases, &[&globals.bind_group, &self.billows], |pass| cover(pass, &self.march_pipeline));
    }

    pub(super) fn picture(&self) -> &wgpu::BindGroup {
        &self.picture.bind_group
    }
}

impl Picture {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, size: [u32; 2]) -> Self {
        let [radiance, distance] = [HDR_FORMAT, DISTANCE_FORMAT].map(|format| canvas(gpu, "clouds", size, format));
        let resources = [&radiance, &distance].map(wgpu::BindingResource::TextureView);
        Self { size, bind_group: canvas::group(gpu, "clouds", layout, resources), radiance, distance }
    }
}

/// A tiling block of lumps on lumps: 0 in the middle of one, and toward 1 in the creases between them.
fn billows(gpu: &Gpu) -> (wgpu::TextureView, wgpu::Sampler) {
    let random = &mut fastrand::Rng::with_seed(11);
    let mut sum = vec![0.0; BILLOWS_SIDE.pow(3) as usize];
    for (cells, weight) in BILLOWS_OCTAVES {
        sum.iter_mut().zip(lumps(random, cells)).for_each(|(sum, squared)| *sum += squared.sqrt() * weight);
    }
    let texels: Vec<u8> = sum.iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
    let side = BILLOWS_SIDE as u32;
    let mut descriptor =
        flat_texture("billows", [side; 2], wgpu::TextureFormat::R8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    (descriptor.dimension, descriptor.size.depth_or_array_layers) = (wgpu::TextureDimension::D3, side);
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &texels);
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("billows"),
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        address_mode_w: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    (texture.create_view(&Default::default()), sampler)
}

/// Worley's noise: from each texel to the nearest of some random points, one to a cell. In cells, squared, and up to 1.
fn lumps(random: &mut fastrand::Rng, cells: i32) -> Vec<f32> {
    let block = |side: i32| {
        (0..side).flat_map(move |z| (0..side).flat_map(move |y| (0..side).map(move |x| IVec3::new(x, y, z))))
    };
    let cell_texels = BILLOWS_SIDE / cells;
    let mut nearest = vec![1f32; BILLOWS_SIDE.pow(3) as usize];
    for cell in block(cells) {
        let point = (cell.as_vec3() + Vec3::new(random.f32(), random.f32(), random.f32())) * cell_texels as f32;
        let corner = point.as_ivec3() + 1 - cell_texels;
        block(2 * cell_texels).map(|step| corner + step).for_each(|texel| {
            let wrapped = texel & (BILLOWS_SIDE - 1);
            let slot = &mut nearest[((wrapped.z * BILLOWS_SIDE + wrapped.y) * BILLOWS_SIDE + wrapped.x) as usize];
            *slot = slot.min(point.distance_squared(texel.as_vec3()) / (cell_texels * cell_texels) as f32);
        });
    }
    nearest
}
