//! The sun's shadow maps: nested cascades ahead of the camera.
//!
//! Each keeps one size and moves by whole texels, snapped in f64, so shadows hold still as the camera moves and turns.

use glam::{DMat3, DVec3, Mat4, Vec3, Vec4};

use super::frustum::Frustum;
use super::globals::UNIFORM_BINDING;
use super::pipeline::DEPTH_FORMAT;
use super::targets::{flat_texture, operations};
use super::{Camera, Gpu, Quality, buffer};

/// A unit vector to an afternoon sun: south-west, and 42 degrees up.
pub(crate) const SUN: DVec3 = DVec3::new(-6.0 / 15.0, -9.4 / 15.0, 10.031_948_963_187_562 / 15.0);

pub(super) const MAX_CASCADES: usize = 4;
/// The last of these is for the shadows of mountains, and only the land is drawn into it.
const HIGH_RADII_M: [f64; MAX_CASCADES] = [36.0, 170.0, 900.0, 9000.0];
const LOW_RADII_M: [f64; 1] = [110.0];
/// How far ahead of the camera a cascade's centre is, in radii.
const LEAD: f64 = 0.75;
/// A cascade takes in casters this far toward the sun, beyond its radius. `light.wgsl` has the same.
const HEADROOM_M: f32 = 400.0;

/// The camera's index among the views. The cascades follow it.
pub(super) const MAIN_VIEW: usize = 0;

/// A camera or a cascade: something that passes cull for and draw into.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub frustum: Frustum,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Main,
    /// Shadows of what stands on the land.
    NearShadows {
        texel_m: f32,
    },
    LandShadows,
}

impl Role {
    /// How far the land may stray from its true shape, given how far it may on screen. `None` if it is not drawn.
    pub(super) fn land_tolerance_m(self, on_screen_m: f32) -> Option<f32> {
        match self {
            Self::Main => Some(on_screen_m),
            Self::NearShadows { .. } => None,
            // Its texels are several metres wide.
            Self::LandShadows => Some(on_screen_m.max(2.0)),
        }
    }
}

pub(super) struct Cascade {
    radius_m: f64,
    /// Relative to the camera.
    centre: Vec3,
    map: wgpu::TextureView,
    uniforms: wgpu::Buffer,
    pub bind_group: wgpu::BindGroup,
}

pub(super) struct Shadows {
    pub cascades: Vec<Cascade>,
    pub maps: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    texels: u32,
}

/// Group 0 of a shadow pass. Its one binding is numbered after those of the globals, which share its shaders.
const CASTER_BINDING: u32 = 6;

pub(super) fn caster_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX;
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: CASTER_BINDING, visibility, ty: UNIFORM_BINDING, count: None }];
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("shadow caster"), entries })
}

impl Shadows {
    pub(super) fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, quality: Quality) -> Self {
        let (radii_m, texels) = match quality {
            Quality::Low => (&LOW_RADII_M[..], 1024),
            Quality::Medium | Quality::High => (&HIGH_RADII_M[..], 2048),
        };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let mut descriptor = flat_texture("shadow maps", [texels; 2], DEPTH_FORMAT, usage);
        // OpenGL takes a texture of one layer to be no array.
        descriptor.size.depth_or_array_layers = radii_m.len().max(2) as u32;
        let texture = gpu.device.create_texture(&descriptor);
        let cascade = |(layer, &radius_m)| {
            let uniforms = buffer::writable(gpu, "cascade", wgpu::BufferUsages::UNIFORM, size_of::<Mat4>());
            let entries = &[wgpu::BindGroupEntry { binding: CASTER_BINDING, resource: uniforms.as_entire_binding() }];
            let bind_group =
                gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("cascade"), layout, entries });
            let map = texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            });
            Cascade { radius_m, centre: Vec3::ZERO, map, uniforms, bind_group }
        };
        Self {
            cascades: (0..).zip(radii_m).map(cascade).collect(),
            maps: texture.create_view(&Default::default()),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("shadow maps"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            texels,
        }
    }

    /// Moves the cascades to the camera, and adds a view for each.
    pub(super) fn place(&mut self, gpu: &Gpu, camera: &Camera, views: &mut Vec<View>) {
        let across = DVec3::Z.cross(SUN).normalize();
        let world_from_sun = DMat3::from_cols(across, SUN.cross(across), SUN);
        let sun_from_world = world_from_sun.transpose();
        for (index, cascade) in self.cascades.iter_mut().enumerate() {
            let texel_m = 2.0 * cascade.radius_m / f64::from(self.texels);
            let ahead = camera.position + camera.forward() * cascade.radius_m * LEAD;
            cascade.centre = camera.near(world_from_sun * ((sun_from_world * ahead / texel_m).round() * texel_m));

            let radius_m = cascade.radius_m as f32;
            let clip_from_near = Mat4::from_translation(Vec3::Z * 0.5)
                * Mat4::from_scale(Vec3::new(radius_m, radius_m, 2.0 * (radius_m + HEADROOM_M)).recip())
                * Mat4::from_mat3(sun_from_world.as_mat3())
                * Mat4::from_translation(-cascade.centre);
            gpu.queue.write_buffer(&cascade.uniforms, 0, bytemuck::bytes_of(&clip_from_near));
            let is_last = index == MAX_CASCADES - 1;
            let role = if is_last { Role::LandShadows } else { Role::NearShadows { texel_m: texel_m as f32 } };
            views.push(View { frustum: Frustum::new(clip_from_near), role });
        }
    }

    /// Each cascade's centre and radius.
    pub(super) fn spheres(&self) -> [Vec4; MAX_CASCADES] {
        std::array::from_fn(|i| self.cascades.get(i).map_or(Vec4::ZERO, |c| c.centre.extend(c.radius_m as f32)))
    }
}

impl Cascade {
    pub(super) fn attachment(&self) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let depth_ops = Some(operations(0.0, true, true));
        wgpu::RenderPassDepthStencilAttachment { view: &self.map, depth_ops, stencil_ops: None }
    }
}
