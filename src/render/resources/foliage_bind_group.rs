//! Bind group 1 of the plant model, impostor and grass passes: their textures, the table of species, and their
//! level-of-detail distances. `shaders/common/foliage.wgsl` declares the same bindings.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::util::DeviceExt;

use crate::render::frame::Frame;
use crate::render::gpu::bind_group::{self, FILTERING_SAMPLER, UNIFORM_BUFFER};
use crate::render::gpu::{Gpu, buffer, texture};
use crate::render::quality::Quality;
use crate::render::resolution::DetailScale;
use crate::scenery::FixedPosition;
use crate::scenery::{PlantLibrary, PlantTextureArray, Species};

/// The period at which the wind's phase wraps. Every motion in the wind repeats a whole number of times in it.
const WIND_PERIOD_S: f64 = 300.0;

/// The level-of-detail settings of plants and grass at one quality.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FoliageLod {
    /// The distances at which the full model and the simple model end, as multiples of the plant's height.
    pub model_end_heights: [f32; 2],
    /// The factor on the draw distance of every plant and of the grass.
    pub distance_scale: f32,
    /// The blades of grass in a square metre close to the camera.
    pub blades_per_m2: f32,
    /// The factor on the distances at which grass thins out and straightens.
    pub grass_detail: f32,
}

impl FoliageLod {
    fn new(quality: Quality, DetailScale(detail): DetailScale) -> Self {
        let (model_end_heights, distance_scale, blades_per_m2) = match quality {
            Quality::Low => ([0.9, 2.6], 0.3, 0.0),
            Quality::Medium => ([1.8, 5.5], 0.6, 300.0),
            // At high quality, an impostor takes over where its texels are about as large as the pixels.
            Quality::High => ([3.0, 8.5], 1.0, 520.0),
        };
        Self {
            model_end_heights: model_end_heights.map(|heights| heights * detail),
            distance_scale,
            blades_per_m2,
            grass_detail: detail.sqrt(),
        }
    }
}

/// The uniforms that change each frame. `FoliageUniforms` in `shaders/common/foliage.wgsl` documents each field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FoliageUniforms {
    camera_fixed: FixedPosition,
    camera_altitude_m: f32,
    lod: FoliageLod,
    wind_phase_rad: f32,
    padding: [f32; 2],
}

/// One row of the table of species. Its layout must match `SpeciesUniforms` in `shaders/common/foliage.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SpeciesUniforms {
    impostor_half_heights: Vec4,
    bark_albedo: Vec3,
    impostor_half_width: f32,
    centre_height: f32,
    is_leafy: f32,
    is_rock: f32,
    padding: f32,
}

pub(crate) struct FoliageBindGroup {
    pub layout: wgpu::BindGroupLayout,
    pub bind_group: wgpu::BindGroup,
    pub lod: FoliageLod,
    uniforms: wgpu::Buffer,
    quality: Quality,
}

impl FoliageBindGroup {
    pub(crate) fn new(gpu: &Gpu, quality: Quality, flora: &PlantLibrary) -> Self {
        let species_row = |species: Species| {
            let framing = flora.species[species as usize].framing;
            SpeciesUniforms {
                impostor_half_heights: framing.half_heights.into(),
                bark_albedo: species.bark_albedo(),
                impostor_half_width: framing.half_width,
                centre_height: framing.centre_height,
                is_leafy: species.is_leafy().into(),
                is_rock: species.is_rock().into(),
                padding: 0.0,
            }
        };
        let usage = wgpu::BufferUsages::UNIFORM;
        let uniforms = buffer::create_writable(gpu, "foliage", usage, size_of::<FoliageUniforms>());
        let species_table = buffer::create_with_data(gpu, "species table", usage, &Species::ALL.map(species_row));
        let card_textures = upload_texture_array(gpu, "foliage cards", &flora.cards);
        let impostor_textures = upload_texture_array(gpu, "impostors", &flora.impostors);
        let [card_sampler, impostor_sampler] = [wgpu::AddressMode::Repeat, wgpu::AddressMode::ClampToEdge]
            .map(|mode| gpu.device.create_sampler(&texture::linear_sampler("foliage", mode)));
        let texture_array = bind_group::filterable_texture(wgpu::TextureViewDimension::D2Array);
        let (types, resources): (Vec<_>, Vec<_>) = [
            (UNIFORM_BUFFER, uniforms.as_entire_binding()),
            (UNIFORM_BUFFER, species_table.as_entire_binding()),
            (texture_array, TextureView(&card_textures)),
            (FILTERING_SAMPLER, Sampler(&card_sampler)),
            (texture_array, TextureView(&impostor_textures)),
            (FILTERING_SAMPLER, Sampler(&impostor_sampler)),
        ]
        .into_iter()
        .unzip();
        let layout = bind_group::create_layout(gpu, "foliage", wgpu::ShaderStages::VERTEX_FRAGMENT, &types);
        Self {
            bind_group: bind_group::create(gpu, "foliage", &layout, resources),
            layout,
            lod: FoliageLod::new(quality, DetailScale(1.0)),
            uniforms,
            quality,
        }
    }

    pub(crate) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, detail: DetailScale) {
        self.lod = FoliageLod::new(self.quality, detail);
        let uniforms = FoliageUniforms {
            camera_fixed: FixedPosition::from_world(frame.camera.position),
            camera_altitude_m: frame.land.viewpoint().altitude_m as f32,
            lod: self.lod,
            wind_phase_rad: ((frame.time_s / WIND_PERIOD_S).fract() * std::f64::consts::TAU) as f32,
            padding: [0.0; 2],
        };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
    }
}

/// Uploads square layers, each with its full chain of mip levels.
fn upload_texture_array(gpu: &Gpu, label: &str, layers: &PlantTextureArray) -> wgpu::TextureView {
    let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    let mut descriptor = texture::descriptor_2d(label, [layers.side as u32; 2], format, usage);
    // On OpenGL, wgpu takes square layers for cube maps if their number is a multiple of six, so a spare one follows.
    let spare_layers = usize::from(layers.layers.is_multiple_of(6));
    let texels = [&layers.texels[..], &layers.texels[..spare_layers * layers.texels.len() / layers.layers]].concat();
    descriptor.size.depth_or_array_layers = (layers.layers + spare_layers) as u32;
    descriptor.mip_level_count = layers.side.ilog2() + 1;
    let order = wgpu::util::TextureDataOrder::LayerMajor;
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, order, texels.as_flattened());
    texture.create_view(&Default::default())
}
