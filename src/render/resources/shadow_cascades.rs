//! Cascaded shadow maps of the key light, which is the sun or the moon. One set of cascades is for objects (buildings,
//! plants and vehicles), and a wider set is for the terrain.
//!
//! A cascade keeps one size and moves by whole texels, snapped in f64, so shadows hold still as the camera moves and
//! turns. While the sun moves, each texel grid turns about its own centre, and so slides by far less than a texel a
//! frame.
//!
//! A coarse cascade is kept from frame to frame, until the camera or the light has moved on or its turn comes round.

use glam::{DMat3, DVec3, Mat4, Vec3, Vec4};

use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::bind_group::UNIFORM_BUFFER;
use crate::render::gpu::texture::{self, DEPTH_FORMAT};
use crate::render::gpu::{Gpu, PassRecorder, PipelineFactory, attachment_ops, buffer};
use crate::render::quality::Quality;
use crate::render::view::{RenderView, ViewKind};

pub(super) const MAX_CASCADES: usize = 5;
/// The only binding in group 0 of a shadow pass: the cascade's matrix. It follows the bindings of the globals, because
/// one shader file declares both.
pub(super) const CASCADE_BINDING: u32 = 12;
/// The distance from the camera forward to a cascade's centre, in the cascade's radii.
const CENTRE_AHEAD_RADII: f64 = 0.75;
/// How far an object cascade extends beyond its radius toward the light, to take in casters. `shadow.wgsl` has the
/// same value.
const OBJECT_CASTER_MARGIN_M: f32 = 400.0;
/// How far a terrain cascade extends beyond its radius toward the light. `shadow.wgsl` has the same value.
const TERRAIN_CASTER_MARGIN_M: f32 = 30_000.0;
/// A light that turns by more than this in one frame has jumped to a new hour, so the texel grids are reset.
const MAX_LIGHT_STEP_RAD: f64 = 0.02;
/// A cascade is kept while its centre should move by less than this share of its radius, and the light has turned by
/// less than this angle, which is a third of a texel at its edge.
const MAX_KEPT_DRIFT_RADII: f64 = 0.08;
const MAX_KEPT_LIGHT_TURN_RAD: f64 = 3e-4;
/// A kept cascade is drawn again once in this many frames, to take in what has been streamed or edited.
const REDRAW_PERIOD_FRAMES: usize = 8;

/// The sizes of the cascades at one quality. `shadow.wgsl` has the same numbers of cascades.
struct CascadeSizes {
    object_radii_m: &'static [f64],
    terrain_radii_m: &'static [f64],
    /// The texels along each side of a cascade.
    resolution: u32,
}

impl CascadeSizes {
    fn for_quality(quality: Quality) -> Self {
        match quality {
            Quality::Low => Self { object_radii_m: &[110.0], terrain_radii_m: &[], resolution: 1024 },
            Quality::Medium => Self { object_radii_m: &[55.0, 380.0], terrain_radii_m: &[9000.0], resolution: 2048 },
            Quality::High => {
                Self { object_radii_m: &[36.0, 170.0, 900.0], terrain_radii_m: &[2200.0, 17_000.0], resolution: 2048 }
            }
        }
    }
}

struct Cascade {
    radius_m: f64,
    is_for_terrain: bool,
    /// The absolute world position that the texel grid is snapped to.
    grid_origin: DVec3,
    /// The cascade's absolute centre when it was last drawn.
    centre: DVec3,
    /// The direction toward the key light when the cascade was last drawn.
    drawn_for_light: DVec3,
    /// The index of the cascade's view in this frame, or `None` if the frame keeps the old map.
    view: Option<usize>,
    /// The cascade's layer of the shadow map array.
    depth: wgpu::TextureView,
    uniforms: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

pub(crate) struct ShadowCascades {
    cascades: Vec<Cascade>,
    /// The array of shadow maps, with one layer for each cascade.
    pub maps: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    resolution: u32,
    /// The direction toward the key light at the last update.
    light_direction: DVec3,
    /// The camera's position at the last update.
    camera_position: DVec3,
    frame_count: usize,
}

impl ShadowCascades {
    /// Creates the layout of bind group 0 for the pipelines that draw shadow maps.
    pub(crate) fn create_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let (label, visibility) = (Some("shadow cascade"), wgpu::ShaderStages::VERTEX);
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: CASCADE_BINDING, visibility, ty: UNIFORM_BUFFER, count: None }];
        gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries })
    }

    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let CascadeSizes { object_radii_m, terrain_radii_m, resolution } = CascadeSizes::for_quality(pipelines.quality);
        let radii_m = object_radii_m.iter().chain(terrain_radii_m);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let mut descriptor = texture::descriptor_2d("shadow maps", [resolution; 2], DEPTH_FORMAT, usage);
        // OpenGL does not treat a texture of one layer as an array.
        descriptor.size.depth_or_array_layers = radii_m.clone().count().max(2) as u32;
        let maps = gpu.device.create_texture(&descriptor);
        let cascade = |(layer, &radius_m): (usize, &f64)| {
            let label = "shadow cascade";
            let uniforms = buffer::create_writable(gpu, label, wgpu::BufferUsages::UNIFORM, size_of::<Mat4>());
            let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(label),
                layout: &pipelines.layouts.cascade,
                entries: &[wgpu::BindGroupEntry { binding: CASCADE_BINDING, resource: uniforms.as_entire_binding() }],
            });
            let depth = maps.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer as u32,
                array_layer_count: Some(1),
                ..Default::default()
            });
            let is_for_terrain = layer >= object_radii_m.len();
            Cascade {
                radius_m,
                is_for_terrain,
                grid_origin: DVec3::ZERO,
                centre: DVec3::ZERO,
                drawn_for_light: DVec3::ZERO,
                view: None,
                depth,
                uniforms,
                bind_group,
            }
        };
        Self {
            cascades: radii_m.enumerate().map(cascade).collect(),
            maps: maps.create_view(&Default::default()),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..texture::linear_sampler("shadow maps", wgpu::AddressMode::ClampToEdge)
            }),
            resolution,
            light_direction: DVec3::NEG_Z,
            camera_position: DVec3::ZERO,
            frame_count: 0,
        }
    }

    /// Moves the cascades to the camera, uploads their matrices, and appends a view to `views` for each that must be
    /// drawn.
    pub(crate) fn update(&mut self, gpu: &Gpu, frame: &Frame, light_direction: DVec3, views: &mut Vec<RenderView>) {
        let camera = &frame.camera;
        let light_step_rad = light_direction.distance(std::mem::replace(&mut self.light_direction, light_direction));
        (self.camera_position, self.frame_count) = (camera.position, self.frame_count + 1);
        let (world_from_light, light_from_world) = (self.world_from_light(), self.light_from_world());
        for (layer, cascade) in self.cascades.iter_mut().enumerate() {
            if light_step_rad > MAX_LIGHT_STEP_RAD {
                cascade.grid_origin = DVec3::ZERO;
            } else if light_step_rad > 0.0 {
                cascade.grid_origin = cascade.centre;
            }
            let texel_m = 2.0 * cascade.radius_m / f64::from(self.resolution);
            let ahead =
                camera.position + camera.forward() * cascade.radius_m * CENTRE_AHEAD_RADII - cascade.grid_origin;
            let snapped = world_from_light * ((world_from_light.transpose() * ahead / texel_m).round() * texel_m);
            let centre = cascade.grid_origin + snapped;

            let (kind, caster_margin_m) = if cascade.is_for_terrain {
                (ViewKind::TerrainShadows, TERRAIN_CASTER_MARGIN_M)
            } else {
                (ViewKind::ObjectShadows { texel_m: texel_m as f32 }, OBJECT_CASTER_MARGIN_M)
            };
            let is_kept = frame.options.keeps_far_shadows
                && kind.may_be_kept()
                && !(self.frame_count + 3 * layer).is_multiple_of(REDRAW_PERIOD_FRAMES)
                && centre.distance(cascade.centre) < MAX_KEPT_DRIFT_RADII * cascade.radius_m
                && light_direction.distance(cascade.drawn_for_light) < MAX_KEPT_LIGHT_TURN_RAD;
            cascade.view = (!is_kept).then_some(views.len());
            if is_kept {
                continue;
            }
            (cascade.centre, cascade.drawn_for_light) = (centre, light_direction);
            let radius_m = cascade.radius_m as f32;
            let cascade_from_world = Mat4::from_translation(Vec3::Z * 0.5)
                * Mat4::from_scale(Vec3::new(radius_m, radius_m, 2.0 * (radius_m + caster_margin_m)).recip())
                * light_from_world
                * Mat4::from_translation(-camera.relative(centre));
            gpu.queue.write_buffer(&cascade.uniforms, 0, bytemuck::bytes_of(&cascade_from_world));
            views.push(RenderView { frustum: Frustum::new(cascade_from_world), kind });
        }
    }

    /// Records a depth pass for each cascade that is not kept. `draw_casters` is given the index of the cascade's view.
    pub(crate) fn record(&self, recorder: &mut PassRecorder, draw_casters: impl Fn(&mut wgpu::RenderPass, usize)) {
        for (view, cascade) in self.cascades.iter().filter_map(|cascade| Some((cascade.view?, cascade))) {
            let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
                view: &cascade.depth,
                depth_ops: Some(attachment_ops(Some(0.0), true)),
                stencil_ops: None,
            });
            let descriptor = wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() };
            recorder.record("shadows", descriptor, &[Some(&cascade.bind_group)], |pass| draw_casters(pass, view));
        }
    }

    /// The rotation into light space, where x and y lie in the plane of the shadow maps and z points toward the light.
    pub(super) fn light_from_world(&self) -> Mat4 {
        Mat4::from_mat3(self.world_from_light().transpose().as_mat3())
    }

    fn world_from_light(&self) -> DMat3 {
        let across = DVec3::Z.cross(self.light_direction).normalize();
        DMat3::from_cols(across, self.light_direction.cross(across), self.light_direction)
    }

    /// Each cascade's centre in light space (xyz) and its radius (w).
    pub(super) fn bounding_spheres(&self) -> [Vec4; MAX_CASCADES] {
        let sphere = |cascade: &Cascade| {
            self.light_from_world()
                .transform_vector3((cascade.centre - self.camera_position).as_vec3())
                .extend(cascade.radius_m as f32)
        };
        std::array::from_fn(|index| self.cascades.get(index).map_or(Vec4::ZERO, sphere))
    }
}
