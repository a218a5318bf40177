//! Bind group 0 of every pass but the shadow maps: the frame's uniforms, and the textures that all shaders can read.
//! `shaders/common/globals.wgsl` declares the same bindings.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use wgpu::BindingResource::{Sampler, TextureView};

use super::lighting_maps::{LightingMaps, sky_lut_height_m};
use super::patterns;
use super::shadow_cascades::{CASCADE_BINDING, MAX_CASCADES, ShadowCascades};
use crate::render::camera::{Camera, VERTICAL_FOV_RAD};
use crate::render::debug_view::DebugView;
use crate::render::ephemeris::Ephemeris;
use crate::render::frame::Frame;
use crate::render::gpu::bind_group::{self, FILTERABLE_TEXTURE_2D, FILTERING_SAMPLER, UNIFORM_BUFFER};
use crate::render::gpu::{Gpu, PipelineFactory, RenderImage, buffer, texture};
use crate::render::road_fade::RoadFade;
use crate::render::sampling::ViewSample;

/// The period at which positions wrap for fine patterns, before they are narrowed to f32. Every fine pattern tiles
/// within this period, so the wrap cannot be seen.
const FINE_PERIOD_M: f64 = 256.0;
/// The period at which positions wrap for broad patterns and clouds.
const BROAD_PERIOD_M: f64 = 65_536.0;
/// The period at which the time wraps before it is narrowed to f32.
const TIME_PERIOD_S: f64 = 4096.0;
/// The velocity at which the clouds drift.
const CLOUD_WIND_M_S: DVec2 = DVec2::new(7.0, 3.0);
pub(crate) const BLINKER_PERIOD_S: f64 = 0.7;

/// The uniforms of a frame. `FrameUniforms` in `shaders/common/globals.wgsl` documents each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FrameUniforms {
    clip_from_world: Mat4,
    previous_clip_from_world: Mat4,
    ray_from_ndc: Mat4,
    cascade_spheres: [Vec4; MAX_CASCADES],
    light_direction: Vec3,
    view_distance_m: f32,
    camera_fine: Vec3,
    camera_height_m: f32,
    camera_broad: Vec2,
    camera_in_clouds: Vec2,
    render_size: Vec2,
    blinker_phase: f32,
    shows_wireframe: f32,
    mip_bias: f32,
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
    jitter_px: Vec2,
    target_size: Vec2,
    noise_offset: f32,
    max_history_weight: f32,
    road_fade_m: Vec2,
    stars_from_world: Mat4,
    light_from_world: Mat4,
}

/// The values of the uniforms that the renderer works out for a frame.
pub(crate) struct ViewSettings {
    pub render_size: [u32; 2],
    pub target_size: [u32; 2],
    pub previous_camera: Camera,
    pub road_fade: RoadFade,
    /// The camera-relative origin of the street lamps' instances.
    pub street_lamp_origin: Vec3,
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
    /// A black image, which stands in for one that a pass must not or need not read.
    pub placeholder: RenderImage,
}

impl Globals {
    pub(crate) fn create_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let (sample_type, view_dimension) = (wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
        let types = [
            UNIFORM_BUFFER,
            bind_group::filterable_texture(view_dimension),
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
        let patterns = patterns::generate(gpu);
        let repeat_sampler = gpu.device.create_sampler(&texture::linear_sampler("repeat", wgpu::AddressMode::Repeat));
        let clamp_sampler =
            gpu.device.create_sampler(&texture::linear_sampler("clamp", wgpu::AddressMode::ClampToEdge));
        let maps = LightingMaps::new(gpu, quality);
        let LightingMaps { sky_lut, daylight, cloud_map, lamp_map, shaft_map } = &maps;
        let placeholder = RenderImage::new(gpu, pipelines, "placeholder", [1, 1], texture::HDR_FORMAT);
        let black = &placeholder.view;
        let bind_group_with = |maps: [&wgpu::TextureView; 5]| {
            let resources = [
                uniforms.as_entire_binding(),
                TextureView(&patterns),
                Sampler(&repeat_sampler),
                TextureView(&shadows.maps),
                Sampler(&shadows.sampler),
                daylight.as_entire_binding(),
                Sampler(&clamp_sampler),
            ];
            let resources = resources.into_iter().chain(maps.map(TextureView));
            bind_group::create(gpu, "globals", &pipelines.layouts.globals, resources)
        };
        Self {
            bind_group: bind_group_with([sky_lut, cloud_map, &lamp_map[0], &lamp_map[1], shaft_map]),
            bind_group_without_maps: bind_group_with([black; 5]),
            bind_group_for_shafts: bind_group_with([sky_lut, cloud_map, black, black, black]),
            placeholder,
            uniforms,
            maps,
        }
    }

    /// Uploads the uniforms for one sample of a frame.
    pub(in crate::render) fn write_uniforms(
        &self,
        gpu: &Gpu,
        frame: &Frame,
        view: &ViewSettings,
        sample: ViewSample,
        shadows: &ShadowCascades,
    ) {
        let render_size = UVec2::from(view.render_size).as_vec2();
        let jitter_ndc = sample.jitter_px / render_size * Vec2::new(2.0, -2.0);
        let ephemeris = Ephemeris::at(frame.light.hour);
        let (camera, aspect) = (frame.camera, render_size.x / render_size.y);
        let half_height = (VERTICAL_FOV_RAD / 2.0).tan();
        let view_from_ndc = Mat4::from_scale(Vec3::new(half_height * aspect, half_height, -1.0))
            * Mat4::from_mat3(Mat3::from_translation(jitter_ndc));
        let wrap_broad = |point: DVec2| point.rem_euclid(DVec2::splat(BROAD_PERIOD_M)).as_vec2();
        // The fog that hides the edge of the land would also hide the chunks that load and unload there.
        let shows_edge = frame.debug.contains(DebugView::Chunks) || frame.frozen_camera.is_some();
        let land = frame.land.lod().extent(frame.land.viewpoint());
        let uniforms = FrameUniforms {
            clip_from_world: Mat4::from_translation(-jitter_ndc.extend(0.0)) * camera.clip_from_world(aspect),
            previous_clip_from_world: view.previous_camera.clip_from_world(aspect)
                * Mat4::from_translation(view.previous_camera.relative(camera.position)),
            ray_from_ndc: Mat4::from_mat3(camera.world_from_view()) * view_from_ndc,
            cascade_spheres: shadows.bounding_spheres(),
            light_direction: ephemeris.key_light_direction().as_vec3(),
            view_distance_m: frame.land.lod().reach_m() as f32,
            camera_fine: camera.position.map(|coordinate| coordinate.rem_euclid(FINE_PERIOD_M)).as_vec3(),
            camera_height_m: camera.position.z as f32,
            camera_broad: wrap_broad(camera.position.truncate()),
            camera_in_clouds: wrap_broad(camera.position.truncate() - CLOUD_WIND_M_S * frame.time_s),
            render_size,
            blinker_phase: (frame.time_s / BLINKER_PERIOD_S).fract() as f32,
            shows_wireframe: f32::from(frame.debug.contains(DebugView::Wireframe)),
            mip_bias: sample.mip_bias,
            debug_dimming: frame.debug.scene_dimming(),
            world_origin: -camera.position.truncate().as_vec2(),
            aridity: frame.land.ground().aridity() as f32,
            time_s: frame.time_s.rem_euclid(TIME_PERIOD_S) as f32,
            sun_direction: ephemeris.sun_direction.as_vec3(),
            night: ephemeris.night_factor(),
            street_lamp_origin: view.street_lamp_origin,
            cloud_cover: frame.light.clouds as f32,
            sun_azimuth: ephemeris.sun_direction.truncate().normalize().as_vec2(),
            sky_lut_height_m: sky_lut_height_m(&camera),
            bare_land_half_side_m: if shows_edge { land.size().x as f32 / 2.0 } else { 0.0 },
            land_centre: (land.centre() - camera.position.truncate()).as_vec2(),
            jitter_px: sample.jitter_px,
            target_size: UVec2::from(view.target_size).as_vec2(),
            noise_offset: sample.noise_offset,
            max_history_weight: sample.max_history_weight,
            road_fade_m: Vec2::new(view.road_fade.start_m(), view.road_fade.end_m),
            stars_from_world: Mat4::from_mat3(ephemeris.stars_from_world.as_mat3()),
            light_from_world: shadows.light_from_world(),
        };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
    }
}
