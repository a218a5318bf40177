//! Bind group 0 of every pass but the shadow maps: the frame's uniforms, and the textures that all shaders can read.
//! `shaders/common/globals.wgsl` declares the same bindings.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Mat4, Vec2, Vec3, Vec4};
use wgpu::BindingResource::{Sampler, TextureView};

use super::lighting_maps::{LightingMaps, sky_lut_height_m};
use super::patterns;
use super::shadow_cascades::{CASCADE_BINDING, MAX_CASCADES, ShadowCascades};
use crate::render::camera::VERTICAL_FOV_RAD;
use crate::render::debug_view::DebugView;
use crate::render::ephemeris::Ephemeris;
use crate::render::frame::Frame;
use crate::render::gpu::bind_group::{self, FILTERABLE_TEXTURE_2D, FILTERING_SAMPLER, UNIFORM_BUFFER};
use crate::render::gpu::{Gpu, PipelineFactory, buffer, texture};
use crate::render::quality::Quality;

/// The period at which positions wrap for fine patterns, before they are narrowed to f32. Every fine pattern tiles
/// within this period, so the wrap cannot be seen.
const FINE_PERIOD_M: f64 = 256.0;
/// The period at which positions wrap for broad patterns and clouds.
const BROAD_PERIOD_M: f64 = 65_536.0;
/// The period at which the time wraps before it is narrowed to f32.
const TIME_PERIOD_S: f64 = 4096.0;
/// The velocity at which the clouds drift.
const CLOUD_WIND_M_S: DVec2 = DVec2::new(7.0, 3.0);
const BLINKER_PERIOD_S: f64 = 0.7;

/// The uniforms of a frame. `FrameUniforms` in `shaders/common/globals.wgsl` documents each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FrameUniforms {
    clip_from_world: Mat4,
    ray_from_ndc: Mat4,
    cascade_spheres: [Vec4; MAX_CASCADES],
    light_direction: Vec3,
    view_distance_m: f32,
    camera_fine: Vec3,
    camera_height_m: f32,
    camera_broad: Vec2,
    camera_in_clouds: Vec2,
    screen_size: Vec2,
    blinker_phase: f32,
    shows_wireframe: f32,
    mip_sharpening: f32,
    debug_dimming: f32,
    world_origin: Vec2,
    aridity: f32,
    time_s: f32,
    sun_azimuth: Vec2,
    sun_direction: Vec3,
    night: f32,
    street_lamp_origin: Vec3,
    cloud_cover: f32,
    sky_lut_height_m: f32,
    bare_land_half_side_m: f32,
    land_centre: Vec2,
    stars_from_world: Mat4,
    light_from_world: Mat4,
}

/// The resources of bind group 0, and the bind group in three variants. A pass cannot bind the texture that it renders
/// to, so two variants have a placeholder in place of some lighting maps.
pub(crate) struct Globals {
    uniforms: wgpu::Buffer,
    pub maps: LightingMaps,
    /// The bind group with all the lighting maps, for the main view.
    pub bind_group: wgpu::BindGroup,
    /// The bind group with none of the lighting maps, for the passes that render them.
    pub bind_group_without_maps: wgpu::BindGroup,
    /// The bind group with only the sky LUT and the cloud map, for the light shaft pass.
    pub bind_group_for_shafts: wgpu::BindGroup,
    mip_sharpening: f32,
}

impl Globals {
    pub(crate) fn create_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let (sample_type, view_dimension) = (wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
        let types = [
            UNIFORM_BUFFER,
            FILTERABLE_TEXTURE_2D,
            FILTERABLE_TEXTURE_2D,
            FILTERING_SAMPLER,
            wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            UNIFORM_BUFFER,
            FILTERING_SAMPLER,
            FILTERABLE_TEXTURE_2D,
            FILTERABLE_TEXTURE_2D,
            FILTERABLE_TEXTURE_2D,
            FILTERABLE_TEXTURE_2D,
            FILTERABLE_TEXTURE_2D,
        ];
        assert_eq!(types.len(), CASCADE_BINDING as usize, "a shadow pass's binding must follow those of the globals");
        bind_group::create_layout(gpu, "globals", wgpu::ShaderStages::VERTEX_FRAGMENT, &types)
    }

    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, shadows: &ShadowCascades) -> Self {
        let quality = pipelines.quality;
        let uniforms = buffer::create_writable(gpu, "globals", wgpu::BufferUsages::UNIFORM, size_of::<FrameUniforms>());
        let [ground_patterns, rock_patterns] = patterns::generate_shared(gpu);
        // Mesa's software anisotropic filter can take minutes over one frame of ground that is seen edge on.
        let is_anisotropic = quality > Quality::Low && !gpu.is_software();
        let repeat_sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mipmap_filter: texture::mipmap_filter(quality > Quality::Low),
            anisotropy_clamp: if is_anisotropic { 8 } else { 1 },
            ..texture::linear_sampler("repeat", wgpu::AddressMode::Repeat)
        });
        let clamp_sampler =
            gpu.device.create_sampler(&texture::linear_sampler("clamp", wgpu::AddressMode::ClampToEdge));
        let maps = LightingMaps::new(gpu, quality);
        let LightingMaps { sky_lut, daylight, cloud_map, lamp_map, shaft_map } = &maps;
        let placeholder = &texture::render_target(gpu, "placeholder", [1, 1], texture::HDR_FORMAT);
        let bind_group_with = |maps: [&wgpu::TextureView; 5]| {
            let resources = [
                uniforms.as_entire_binding(),
                TextureView(&ground_patterns),
                TextureView(&rock_patterns),
                Sampler(&repeat_sampler),
                TextureView(&shadows.maps),
                Sampler(&shadows.sampler),
                daylight.as_entire_binding(),
                Sampler(&clamp_sampler),
            ];
            let resources = resources.into_iter().chain(maps.map(TextureView));
            bind_group::create(gpu, "globals", &pipelines.globals_layout, resources)
        };
        Self {
            bind_group: bind_group_with([sky_lut, cloud_map, &lamp_map[0], &lamp_map[1], shaft_map]),
            bind_group_without_maps: bind_group_with([placeholder; 5]),
            bind_group_for_shafts: bind_group_with([sky_lut, cloud_map, placeholder, placeholder, placeholder]),
            mip_sharpening: if is_anisotropic { 0.0 } else { 1.0 },
            uniforms,
            maps,
        }
    }

    /// Uploads the frame's uniforms. `street_lamp_origin` is the camera-relative origin of the street lamps' instances.
    pub(crate) fn write_uniforms(
        &self,
        gpu: &Gpu,
        frame: &Frame,
        screen_size: Vec2,
        shadows: &ShadowCascades,
        street_lamp_origin: Vec3,
    ) {
        let ephemeris = Ephemeris::at(frame.light.hour);
        let (camera, aspect) = (frame.camera, screen_size.x / screen_size.y);
        let half_height = (VERTICAL_FOV_RAD / 2.0).tan();
        let view_from_ndc = Mat4::from_scale(Vec3::new(half_height * aspect, half_height, -1.0));
        let wrap_broad = |point: DVec2| point.rem_euclid(DVec2::splat(BROAD_PERIOD_M)).as_vec2();
        // The fog that hides the edge of the land would also hide the chunks that load and unload there.
        let shows_edge = frame.debug.contains(DebugView::Chunks) || frame.frozen_camera.is_some();
        let land = frame.land.lod().extent(frame.land.viewpoint());
        let uniforms = FrameUniforms {
            clip_from_world: camera.clip_from_world(aspect),
            ray_from_ndc: Mat4::from_mat3(camera.world_from_view()) * view_from_ndc,
            cascade_spheres: shadows.bounding_spheres(),
            light_direction: ephemeris.key_light_direction().as_vec3(),
            view_distance_m: frame.land.lod().reach_m() as f32,
            camera_fine: camera.position.map(|coordinate| coordinate.rem_euclid(FINE_PERIOD_M)).as_vec3(),
            camera_height_m: camera.position.z as f32,
            camera_broad: wrap_broad(camera.position.truncate()),
            camera_in_clouds: wrap_broad(camera.position.truncate() - CLOUD_WIND_M_S * frame.time_s),
            screen_size,
            blinker_phase: (frame.time_s / BLINKER_PERIOD_S).fract() as f32,
            shows_wireframe: f32::from(frame.debug.contains(DebugView::Wireframe)),
            mip_sharpening: self.mip_sharpening,
            debug_dimming: frame.debug.scene_dimming(),
            world_origin: -camera.position.truncate().as_vec2(),
            aridity: frame.land.ground().aridity() as f32,
            time_s: frame.time_s.rem_euclid(TIME_PERIOD_S) as f32,
            sun_direction: ephemeris.sun_direction.as_vec3(),
            night: ephemeris.night_factor(),
            street_lamp_origin,
            cloud_cover: frame.light.clouds as f32,
            sun_azimuth: ephemeris.sun_direction.truncate().normalize().as_vec2(),
            sky_lut_height_m: sky_lut_height_m(&camera),
            bare_land_half_side_m: if shows_edge { land.size().x as f32 / 2.0 } else { 0.0 },
            land_centre: (land.centre() - camera.position.truncate()).as_vec2(),
            stars_from_world: Mat4::from_mat3(ephemeris.stars_from_world.as_mat3()),
            light_from_world: shadows.light_from_world(),
        };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
    }
}
