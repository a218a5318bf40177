//! The shadow maps of the sun or the moon: nested cascades ahead of the camera, one set for what stands on the land and
//! a wider set for the land itself.
//!
//! Each keeps one size and moves by whole texels, snapped in f64, so shadows hold still as the camera moves and turns.
//! While the sun moves, each grid turns about its own centre, and so slides by far less than a texel a frame.

use glam::{DMat3, DVec3, Mat4, Vec3, Vec4};

use super::frustum::Frustum;
use super::globals::UNIFORM_BINDING;
use super::pipeline::DEPTH_FORMAT;
use super::targets::{flat_texture, operations};
use super::{Camera, Gpu, Quality, buffer};

pub(super) const MAX_CASCADES: usize = 5;
/// How far ahead of the camera a cascade's centre is, in radii.
const LEAD: f64 = 0.75;
/// A cascade takes in casters this far toward the sun, beyond its radius. `shadow.wgsl` has the same.
const HEADROOM_M: f32 = 400.0;
const LAND_HEADROOM_M: f32 = 30_000.0;
/// Beyond this the sun has been set rather than moved, and the grids start afresh.
const LONGEST_SUN_STEP_RAD: f64 = 0.02;

/// The radii of the cascades for what stands on the land, those for the land, and the texels across each.
/// `shadow.wgsl` knows how many there are.
fn plan(quality: Quality) -> (&'static [f64], &'static [f64], u32) {
    match quality {
        Quality::Low => (&[110.0], &[], 1024),
        Quality::Medium => (&[55.0, 380.0], &[9000.0], 2048),
        Quality::High => (&[36.0, 170.0, 900.0], &[2200.0, 17_000.0], 2048),
    }
}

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
            // Its texels are at least this wide.
            Self::LandShadows => Some(on_screen_m.max(2.0)),
        }
    }
}

pub(super) struct Cascade {
    radius_m: f64,
    is_of_land: bool,
    /// A corner of its grid of texels, in the world.
    anchor: DVec3,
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
    /// Toward the light, when the cascades were last placed.
    key_light: DVec3,
    /// Where the camera was then.
    eye: DVec3,
}

/// Group 0 of a shadow pass. The globals, which share its shaders, leave this number free.
pub(super) const CASTER_BINDING: u32 = 6;

pub(super) fn caster_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX;
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: CASTER_BINDING, visibility, ty: UNIFORM_BINDING, count: None }];
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("shadow caster"), entries })
}

impl Shadows {
    pub(super) fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, quality: Quality) -> Self {
        let (near_m, land_m, texels) = plan(quality);
        let radii_m = || near_m.iter().map(|&m| (m, false)).chain(land_m.iter().map(|&m| (m, true)));
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let mut descriptor = flat_texture("shadow maps", [texels; 2], DEPTH_FORMAT, usage);
        // OpenGL takes a texture of one layer to be no array.
        descriptor.size.depth_or_array_layers = radii_m().count().max(2) as u32;
        let texture = gpu.device.create_texture(&descriptor);
        let cascade = |(layer, (radius_m, is_of_land))| {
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
            Cascade { radius_m, is_of_land, anchor: DVec3::ZERO, centre: Vec3::ZERO, map, uniforms, bind_group }
        };
        Self {
            cascades: (0..).zip(radii_m()).map(cascade).collect(),
            maps: texture.create_view(&Default::default()),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("shadow maps"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            texels,
            key_light: DVec3::NEG_Z,
            eye: DVec3::ZERO,
        }
    }

    /// Moves the cascades to the camera, and adds a view for each.
    pub(super) fn place(&mut self, gpu: &Gpu, camera: &Camera, key_light: DVec3, views: &mut Vec<View>) {
        let step_rad = key_light.distance(std::mem::replace(&mut self.key_light, key_light));
        let last_eye = std::mem::replace(&mut self.eye, camera.position);
        let (world_from_key, key_from_near) = (self.world_from_key(), self.key_from_near());
        for cascade in &mut self.cascades {
            if step_rad > LONGEST_SUN_STEP_RAD {
                cascade.anchor = DVec3::ZERO;
            } else if step_rad > 0.0 {
                cascade.anchor = last_eye + cascade.centre.as_dvec3();
            }
            let texel_m = 2.0 * cascade.radius_m / f64::from(self.texels);
            let ahead = camera.position + camera.forward() * cascade.radius_m * LEAD - cascade.anchor;
            let snapped = world_from_key * ((world_from_key.transpose() * ahead / texel_m).round() * texel_m);
            cascade.centre = camera.near(cascade.anchor + snapped);

            let (role, headroom_m) = if cascade.is_of_land {
                (Role::LandShadows, LAND_HEADROOM_M)
            } else {
                (Role::NearShadows { texel_m: texel_m as f32 }, HEADROOM_M)
            };
            let radius_m = cascade.radius_m as f32;
            let clip_from_near = Mat4::from_translation(Vec3::Z * 0.5)
                * Mat4::from_scale(Vec3::new(radius_m, radius_m, 2.0 * (radius_m + headroom_m)).recip())
                * key_from_near
                * Mat4::from_translation(-cascade.centre);
            gpu.queue.write_buffer(&cascade.uniforms, 0, bytemuck::bytes_of(&clip_from_near));
            views.push(View { frustum: Frustum::new(clip_from_near), role });
        }
    }

    /// To the axes of the shadow maps: across, up, and toward the light.
    pub(super) fn key_from_near(&self) -> Mat4 {
        Mat4::from_mat3(self.world_from_key().transpose().as_mat3())
    }

    fn world_from_key(&self) -> DMat3 {
        let across = DVec3::Z.cross(self.key_light).normalize();
        DMat3::from_cols(across, self.key_light.cross(across), self.key_light)
    }

    /// Each cascade's centre, in the axes of the shadow maps, and its radius.
    pub(super) fn spheres(&self) -> [Vec4; MAX_CASCADES] {
        let sphere =
            |cascade: &Cascade| self.key_from_near().transform_vector3(cascade.centre).extend(cascade.radius_m as f32);
        std::array::from_fn(|index| self.cascades.get(index).map_or(Vec4::ZERO, sphere))
    }
}

impl Cascade {
    pub(super) fn attachment(&self) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let depth_ops = Some(operations(0.0, true, true));
        wgpu::RenderPassDepthStencilAttachment { view: &self.map, depth_ops, stencil_ops: None }
    }
}
