//! Bind group 0: what every shader knows about the frame. Mirrors `shaders/common/globals.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Mat4, Vec2, Vec3, Vec4};

use super::camera::FIELD_OF_VIEW_RAD;
use super::canvas::{FILTERED_TEXTURE, HDR_FORMAT, canvas};
use super::heavens::Heavens;
use super::shadows::{CASTER_BINDING, MAX_CASCADES, Shadows};
use super::{DebugView, Frame, Gpu, Quality, atmosphere, buffer, clouds, shafts, street_lamps, textures};

/// Texture coordinates are wrapped at these lengths before they are narrowed to f32. Every pattern tiles within one.
const FINE_PERIOD_M: f64 = 256.0;
const BROAD_PERIOD_M: f64 = 65_536.0;
const WIND_M_S: DVec2 = DVec2::new(7.0, 3.0);
const BLINK_PERIOD_S: f64 = 0.7;
/// Time is wrapped likewise.
const TIME_PERIOD_S: f64 = 4096.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniforms {
    clip_from_near: Mat4,
    ray_from_screen: Mat4,
    cascades: [Vec4; MAX_CASCADES],
    sun: Vec3,
    reach_m: f32,
    fine_eye: Vec3,
    eye_height_m: f32,
    broad_eye: Vec2,
    cloud_eye: Vec2,
    screen_size: Vec2,
    blink: f32,
    wireframe: f32,
    snow_line_m: f32,
    sharpening: f32,
    dimming: f32,
    surveyed: f32,
    home: Vec2,
    aridity: f32,
    time_s: f32,
    true_sun: Vec3,
    night: f32,
    lamp_anchor: Vec3,
    cloud_cover: f32,
    sun_bearing: Vec2,
    table_height_m: f32,
    padding: f32,
    stars_from_near: Mat4,
    key_from_near: Mat4,
}

/// What passes paint for all shaders to read.
pub(super) struct Maps {
    pub sky: wgpu::TextureView,
    pub clouds: wgpu::TextureView,
    pub lamps: [wgpu::TextureView; 2],
    pub shafts: wgpu::TextureView,
}

pub(super) struct Globals {
    uniforms: wgpu::Buffer,
    /// The atmosphere fills it.
    pub daylight: wgpu::Buffer,
    pub maps: Maps,
    pub bind_group: wgpu::BindGroup,
    /// With blanks in their place, for the passes that paint them.
    pub without_maps: wgpu::BindGroup,
    pub without_shafts: wgpu::BindGroup,
    sharpening: f32,
}

/// The numbers of the bindings, in order.
fn bindings() -> impl Iterator<Item = u32> {
    (0..).filter(|&binding| binding != CASTER_BINDING)
}

pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let filtering = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let (sample_type, view_dimension) = (wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
    let types = [
        UNIFORM_BINDING,
        FILTERED_TEXTURE,
        FILTERED_TEXTURE,
        filtering,
        wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
        wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        UNIFORM_BINDING,
        filtering,
        FILTERED_TEXTURE,
        FILTERED_TEXTURE,
        FILTERED_TEXTURE,
        FILTERED_TEXTURE,
        FILTERED_TEXTURE,
    ];
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries: Vec<_> = bindings()
        .zip(types)
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("globals"), entries: &entries })
}

pub(super) const UNIFORM_BINDING: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

impl Globals {
    pub(super) fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, shadows: &Shadows, quality: Quality) -> Self {
        let uniforms = buffer::writable(gpu, "globals", wgpu::BufferUsages::UNIFORM, size_of::<Uniforms>());
        let [ground, rock] = textures::generate(gpu);
        let tiling = textures::sampler(gpu, quality);
        let daylight = buffer::writable(gpu, "daylight", wgpu::BufferUsages::UNIFORM, atmosphere::DAYLIGHT_BYTES);
        let clamped = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("clamped"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let maps = Maps {
            sky: canvas(gpu, "sky", atmosphere::sky_table_size(quality), HDR_FORMAT),
            clouds: canvas(gpu, "cloud map", clouds::MAP_SIZE, clouds::MAP_FORMAT),
            lamps: street_lamps::LAMP_MAP_FORMATS
                .map(|format| canvas(gpu, "lamp map", street_lamps::lamp_map_size(quality), format)),
            shafts: canvas(gpu, "shaft map", shafts::MAP_SIZE, shafts::MAP_FORMAT),
        };
        let blank = &canvas(gpu, "blank", [1, 1], HDR_FORMAT);
        let group = |maps: [&wgpu::TextureView; 5]| {
            let resources = [
                uniforms.as_entire_binding(),
                wgpu::BindingResource::TextureView(&ground),
                wgpu::BindingResource::TextureView(&rock),
                wgpu::BindingResource::Sampler(&tiling),
                wgpu::BindingResource::TextureView(&shadows.maps),
                wgpu::BindingResource::Sampler(&shadows.sampler),
                daylight.as_entire_binding(),
                wgpu::BindingResource::Sampler(&clamped),
            ];
            let resources = resources.into_iter().chain(maps.map(wgpu::BindingResource::TextureView));
            let entries: Vec<_> = bindings()
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("globals"),
                layout,
                entries: &entries,
            })
        };
        Self {
            bind_group: group([&maps.sky, &maps.clouds, &maps.lamps[0], &maps.lamps[1], &maps.shafts]),
            without_maps: group([blank; 5]),
            without_shafts: group([&maps.sky, &maps.clouds, blank, blank, blank]),
            sharpening: if textures::is_anisotropic(gpu, quality) { 0.0 } else { 1.0 },
            uniforms,
            daylight,
            maps,
        }
    }

    /// `lamp_anchor` is what the street lamps are measured from.
    pub(super) fn write(&self, gpu: &Gpu, frame: &Frame, screen_size: Vec2, shadows: &Shadows, lamp_anchor: Vec3) {
        let heavens = Heavens::at(frame.light.hour);
        let (camera, aspect) = (frame.camera, screen_size.x / screen_size.y);
        let half_height = (FIELD_OF_VIEW_RAD / 2.0).tan();
        let view_from_screen = Mat4::from_scale(Vec3::new(half_height * aspect, half_height, -1.0));
        let broad = |point: DVec2| point.rem_euclid(DVec2::splat(BROAD_PERIOD_M)).as_vec2();
        let uniforms = Uniforms {
            clip_from_near: camera.clip_from_near(aspect),
            ray_from_screen: Mat4::from_mat3(camera.near_from_view()) * view_from_screen,
            cascades: shadows.spheres(),
            sun: heavens.key_light().as_vec3(),
            reach_m: frame.land.lod().reach_m() as f32,
            fine_eye: camera.position.map(|part| part.rem_euclid(FINE_PERIOD_M)).as_vec3(),
            eye_height_m: camera.position.z as f32,
            broad_eye: broad(camera.position.truncate()),
            cloud_eye: broad(camera.position.truncate() - WIND_M_S * frame.time_s),
            screen_size,
            blink: (frame.time_s / BLINK_PERIOD_S).fract() as f32,
            wireframe: f32::from(frame.debug.contains(DebugView::Wireframe)),
            snow_line_m: frame.land.ground().snow_line_m() as f32,
            sharpening: self.sharpening,
            dimming: frame.debug.dimming(),
            surveyed: f32::from(frame.land.ground().is_surveyed()),
            home: -camera.position.truncate().as_vec2(),
            aridity: frame.land.ground().aridity() as f32,
            time_s: frame.time_s.rem_euclid(TIME_PERIOD_S) as f32,
            true_sun: heavens.sun.as_vec3(),
            night: heavens.night(),
            lamp_anchor,
            cloud_cover: frame.light.clouds as f32,
            sun_bearing: heavens.sun.truncate().normalize().as_vec2(),
            table_height_m: atmosphere::table_height_m(frame),
            padding: 0.0,
            stars_from_near: Mat4::from_mat3(heavens.stars_from_world.as_mat3()),
            key_from_near: shadows.key_from_near(),
        };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
    }
}
