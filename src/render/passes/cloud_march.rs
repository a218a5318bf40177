//! Ray-marches the cumulus layer at a fraction of the screen's resolution. The sky and cloud composite passes read the
//! result.
//!
//! A first pass finds the texels from which the layer can be seen, and only those are marched.

use glam::{IVec3, Vec3};
use wgpu::util::DeviceExt;

use crate::render::gpu::bind_group::{self, FILTERABLE_TEXTURE_2D, FILTERING_SAMPLER};
use crate::render::gpu::texture::{self, HDR_FORMAT};
use crate::render::gpu::{Gpu, PassRecorder, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, RenderImage};
use crate::render::quality::Quality;
use crate::render::resources::RenderResources;

/// The formats of the radiance and the distance textures.
const OUTPUT_FORMATS: [wgpu::TextureFormat; 2] = [HDR_FORMAT, wgpu::TextureFormat::R16Float];
const OPEN_VIEW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
/// The texels along each side of the 3D noise texture.
const NOISE_SIDE: i32 = 64;
/// For each octave of the 3D noise: the cells along a side of the texture, and the octave's weight.
const NOISE_OCTAVES: [(i32, f32); 3] = [(4, 0.56), (8, 0.29), (16, 0.15)];

/// The clouds as the camera sees them.
struct CloudImage {
    /// The texels from which the cumulus layer can be seen.
    open_view: RenderImage,
    /// The clouds' premultiplied radiance (rgb) and their opacity (a).
    radiance: wgpu::TextureView,
    /// The distance to the clouds in kilometres, multiplied by their opacity.
    distance: wgpu::TextureView,
    bind_group: wgpu::BindGroup,
}

pub(crate) struct CloudMarchPass {
    open_view_pipeline: Pipeline,
    pipeline: Pipeline,
    noise_bind_group: wgpu::BindGroup,
    /// The layout of the bind group through which other passes read the clouds.
    pub output_layout: wgpu::BindGroupLayout,
    output: CloudImage,
    /// The number of screen pixels along each side of one texel of the output.
    downscale: u32,
}

impl CloudMarchPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let (label, visibility) = ("cloud noise", wgpu::ShaderStages::FRAGMENT);
        let types = [bind_group::filterable_texture(wgpu::TextureViewDimension::D3), FILTERING_SAMPLER];
        let noise_layout = &bind_group::create_layout(gpu, label, visibility, &types);
        let noise = create_noise_texture(gpu, label);
        let sampler = gpu.device.create_sampler(&texture::linear_sampler(label, wgpu::AddressMode::Repeat));
        let resources = [wgpu::BindingResource::TextureView(&noise), wgpu::BindingResource::Sampler(&sampler)];
        let desc =
            PipelineDesc::new("cloud_march", PipelineOutput::Textures(&OUTPUT_FORMATS)).bind_group_1(noise_layout);
        let open_view_desc = PipelineDesc::new("cloud_march", PipelineOutput::Textures(&[OPEN_VIEW_FORMAT]))
            .fragment_entry("open_view_fragment")
            .reads_gbuffer();
        let output_layout = bind_group::create_layout(gpu, "cloud image", visibility, &[FILTERABLE_TEXTURE_2D; 2]);
        Self {
            open_view_pipeline: pipelines.create(open_view_desc),
            pipeline: pipelines.create(desc.reads_image()),
            noise_bind_group: bind_group::create(gpu, label, noise_layout, resources),
            output: CloudImage::new(gpu, pipelines, &output_layout, [1, 1]),
            output_layout,
            downscale: if pipelines.quality == Quality::High { 2 } else { 3 },
        }
    }

    /// Renders the clouds that the geometry in the depth buffer leaves in view.
    pub(crate) fn record(
        &mut self,
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        recorder: &mut PassRecorder,
        resources: &RenderResources,
    ) {
        let size = resources.targets.size.map(|side| side.div_ceil(self.downscale));
        if self.output.open_view.size != size {
            self.output = CloudImage::new(gpu, pipelines, &self.output_layout, size);
        }
        let (globals, CloudImage { open_view, radiance, distance, .. }) =
            (Some(&resources.globals.bind_group), &self.output);
        let groups = [globals, None, Some(&resources.targets.bind_group)];
        recorder.fill_textures("clouds", [&open_view.view], &groups, &self.open_view_pipeline);
        let groups = [globals, Some(&self.noise_bind_group), None, Some(&open_view.bind_group)];
        recorder.fill_textures("clouds", [radiance, distance], &groups, &self.pipeline);
    }

    /// The bind group that `shaders/common/cloud_image.wgsl` reads.
    pub(crate) fn output_bind_group(&self) -> &wgpu::BindGroup {
        &self.output.bind_group
    }
}

impl CloudImage {
    fn new(gpu: &Gpu, pipelines: &PipelineFactory, layout: &wgpu::BindGroupLayout, size: [u32; 2]) -> Self {
        let [radiance, distance] =
            OUTPUT_FORMATS.map(|format| texture::render_target(gpu, "cloud image", size, format));
        let resources = [&radiance, &distance].map(wgpu::BindingResource::TextureView);
        Self {
            open_view: RenderImage::new(gpu, pipelines, "open view", size, OPEN_VIEW_FORMAT),
            bind_group: bind_group::create(gpu, "cloud image", layout, resources),
            radiance,
            distance,
        }
    }
}

/// Creates the tiling 3D Worley noise that gives clouds their billows. It is 0 in the middle of a billow, and rises
/// toward 1 in the creases between billows.
fn create_noise_texture(gpu: &Gpu, label: &str) -> wgpu::TextureView {
    let random = &mut fastrand::Rng::with_seed(11);
    let mut sum = vec![0.0; NOISE_SIDE.pow(3) as usize];
    for (cells, weight) in NOISE_OCTAVES {
        sum.iter_mut().zip(worley_squared(random, cells)).for_each(|(sum, squared)| *sum += squared.sqrt() * weight);
    }
    let texels: Vec<u8> = sum.iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
    let side = NOISE_SIDE as u32;
    let mut descriptor =
        texture::descriptor_2d(label, [side; 2], wgpu::TextureFormat::R8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    (descriptor.dimension, descriptor.size.depth_or_array_layers) = (wgpu::TextureDimension::D3, side);
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &texels);
    texture.create_view(&Default::default())
}

/// One octave of Worley noise, with one random point in each cell: the squared distance from each texel to the nearest
/// point. The distance is measured in cells, and is capped at 1.
fn worley_squared(random: &mut fastrand::Rng, cells: i32) -> Vec<f32> {
    let cube = |side: i32| {
        (0..side).flat_map(move |z| (0..side).flat_map(move |y| (0..side).map(move |x| IVec3::new(x, y, z))))
    };
    let cell_texels = NOISE_SIDE / cells;
    let mut nearest = vec![1f32; NOISE_SIDE.pow(3) as usize];
    for cell in cube(cells) {
        let point = (cell.as_vec3() + Vec3::new(random.f32(), random.f32(), random.f32())) * cell_texels as f32;
        let corner = point.as_ivec3() + 1 - cell_texels;
        cube(2 * cell_texels).map(|step| corner + step).for_each(|texel| {
            let wrapped = texel & (NOISE_SIDE - 1);
            let slot = &mut nearest[((wrapped.z * NOISE_SIDE + wrapped.y) * NOISE_SIDE + wrapped.x) as usize];
            *slot = slot.min(point.distance_squared(texel.as_vec3()) / (cell_texels * cell_texels) as f32);
        });
    }
    nearest
}
