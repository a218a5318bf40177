//! Vehicles: one instanced draw call for each model and level of detail, however many there are.
//!
//! They are culled and uploaded once a tick, with both their poses, and the GPU moves them in between. The culling has
//! slack, so that it holds until the camera has moved or turned some way.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::buffer::{self, Instances};
use super::canvas::Brush;
use super::frustum::Frustum;
use super::globals::UNIFORM_BINDING;
use super::pipeline::{Pipelines, Solid, Style};
use super::scenery::MESH_LAYOUT;
use super::shaders::Shader;
use super::shadows::{MAIN_VIEW, Role, View};
use super::street_lamps::LAMP_MAP_FORMATS;
use super::tiles::Uploaded;
use super::vehicle_models::VehicleModel;
use super::{Camera, DrawCounts, Frame, Gpu};
use crate::traffic::{Blinker, VehicleKind, VehicleView};

const KINDS: usize = VehicleKind::ALL.len();
/// Each level of detail is drawn within this many of a vehicle's own lengths. Beyond the last it is under a pixel.
const LEVELS_LENGTHS: [f32; 3] = [24.0, 110.0, 1200.0];
/// The last level casts no shadow, and darkens no road.
const SHADOWED_BATCHES: usize = 2 * KINDS;
const QUAD_VERTICES: u32 = 6;
/// Two at the front and two at the back.
const GLARE_VERTICES: u32 = 4 * QUAD_VERTICES;
/// The culling holds while the camera stays within these of where it was.
const SLACK_M: f32 = 10.0;
const SLACK_RAD: f32 = 0.12;
/// Out of view by this much, a vehicle may still show a corner or cast its shadow in.
const FRINGE_M: f32 = 12.0;
/// Or, at night, shine in: the length of a beam in `headlights.wgsl`.
const NIGHT_FRINGE_M: f32 = 45.0;
/// `instance.wgsl` has the same.
const STEPS_A_METRE: f32 = 512.0;

/// sRGB. A colour that is listed twice is twice as common.
const CAR_PAINTS: [u32; 16] = [
    0xE9EAE8, 0xE9EAE8, 0xB4B8BD, 0xB4B8BD, 0x62676E, 0x17181B, 0x17181B, 0xB3171B, 0xC92A1C, 0x1B3F8F, 0x2C78C4,
    0x14284B, 0x1F5C45, 0xE8B321, 0xD9661C, 0x7FB5B8,
];
const VAN_PAINTS: [u32; 6] = [0xEEEEEA, 0xEEEEEA, 0xEEEEEA, 0xA9AEB4, 0xF0BC1A, 0x24508F];
const BUS_PAINTS: [u32; 3] = [0xC8201E, 0xF0B81E, 0x1E78B8];
const LORRY_PAINTS: [u32; 5] = [0xE6E6E2, 0xB5211E, 0x1D4C96, 0x23704A, 0xE07B1A];

/// Mirrors `shaders/common/instance.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    /// From the camera that it was culled for.
    centre: Vec3,
    /// To where it was a tick before, in steps; and its grade, likewise.
    back: [i16; 4],
    /// A tick before, and now.
    headings: [i16; 4],
    /// sRGB and opacity.
    paint: [u8; 4],
    /// Its kind, its lamps as bits, the blinker's phase, and the wheels' angle in 128ths of a radian from -1.
    state: [u8; 4],
}

const _: () = assert!(size_of::<Instance>() == 36);

/// Group 1 of the vehicles' shaders.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Fleet {
    /// The camera that they were culled for, from this frame's.
    anchor: Vec3,
    tick_alpha: f32,
    /// By kind: half length, half width, and what the left front wheel turns about.
    bodies: [Vec4; KINDS],
}

/// One mesh, and the vehicles that use it.
struct Batch {
    mesh: Option<Uploaded>,
    vehicles: Vec<Instance>,
    instances: Range<u32>,
}

/// What the instances on the GPU were chosen for.
struct Culled {
    revision: Option<u64>,
    camera: Camera,
    aspect: f32,
    is_night: bool,
}

pub(super) struct VehiclePass {
    pipelines: Solid,
    undersides: wgpu::RenderPipeline,
    beams: wgpu::RenderPipeline,
    glares: wgpu::RenderPipeline,
    bodies: [Vec4; KINDS],
    fleet: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    /// By level of detail, and within that by kind.
    batches: Vec<Batch>,
    instances: Instances<Instance>,
    culled: Option<Culled>,
    /// The views that they are drawn into.
    views: Vec<usize>,
}

impl VehiclePass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        const INSTANCES: wgpu::VertexBufferLayout = Instances::<Instance>::layout(
            &wgpu::vertex_attr_array![3 => Float32x3, 4 => Sint16x4, 5 => Snorm16x4, 6 => Unorm8x4, 7 => Uint8x4],
        );
        let models = VehicleKind::ALL.map(VehicleModel::of);
        let meshes = (0..LEVELS_LENGTHS.len())
            .flat_map(|level| models.iter().map(move |model| [&model.near, &model.far, &model.distant][level]));
        let batch =
            |mesh| Batch { mesh: Uploaded::of_mesh(gpu, "vehicle", mesh), vehicles: Vec::new(), instances: 0..0 };
        let body = |index: usize| {
            let (body, pivot) = (VehicleKind::ALL[index].body(), models[index].steering_pivot);
            Vec4::new(body.length_m / 2.0, body.width_m / 2.0, pivot.x, pivot.y)
        };

        let (label, visibility) = (Some("fleet"), wgpu::ShaderStages::VERTEX);
        let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty: UNIFORM_BINDING, count: None }];
        let layout = &gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let fleet = buffer::writable(gpu, "fleet", wgpu::BufferUsages::UNIFORM, size_of::<Fleet>());
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: fleet.as_entire_binding() }];
        let beams = Brush {
            shader: Shader("headlights"),
            entry_points: ["beam_vertex", "beam_fragment"],
            canvases: &LAMP_MAP_FORMATS,
            instances: Some(&INSTANCES),
            own_group: Some(layout),
        };
        Self {
            beams: beams.build(gpu, pipelines),
            glares: pipelines.colour_with(beams.shader, &[INSTANCES], Style::Glow, Some(layout)),
            pipelines: pipelines.solid(Shader("vehicles"), &[MESH_LAYOUT, INSTANCES], Some(layout)),
            undersides: pipelines.colour_with(Shader("undersides"), &[INSTANCES], Style::Glow, Some(layout)),
            bodies: std::array::from_fn(body),
            bind_group: gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries }),
            fleet,
            batches: meshes.map(batch).collect(),
            instances: Instances::new(gpu, "vehicles"),
            culled: None,
            views: Vec::new(),
        }
    }

    pub(super) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        aspect: f32,
        is_night: bool,
        views: &[View],
        counts: &mut DrawCounts,
    ) {
        let culled =
            self.culled.take().filter(|culled| culled.holds_for(frame, aspect, is_night)).unwrap_or_else(|| {
                self.cull(frame, views[MAIN_VIEW].frustum, if is_night { NIGHT_FRINGE_M } else { FRINGE_M });
                self.instances.upload(gpu);
                counts.vehicles_uploaded = self.instances.items.len() as u32;
                Culled { revision: frame.vehicles_revision, camera: frame.camera, aspect, is_night }
            });
        let fleet = Fleet {
            anchor: frame.camera.near(culled.camera.position),
            tick_alpha: frame.tick_alpha,
            bodies: self.bodies,
        };
        gpu.queue.write_buffer(&self.fleet, 0, bytemuck::bytes_of(&fleet));
        self.culled = Some(culled);

        self.views.clear();
        self.views.extend((0..views.len()).filter(|&view| views[view].role != Role::LandShadows));
        for &view in &self.views {
            for (mesh, instances) in self.draws(view) {
                counts.add(mesh.index_count, instances.len(), view == MAIN_VIEW);
            }
        }
        counts.vehicles = self.instances.items.len() as u32;
        if self.shadowed() > 0 {
            counts.add(QUAD_VERTICES as usize, self.shadowed() as usize, true);
        }
        if is_night && counts.vehicles > 0 {
            counts.add(QUAD_VERTICES as usize, self.shadowed() as usize, false);
            counts.add(GLARE_VERTICES as usize, self.instances.items.len(), true);
        }
    }

    /// Darkens the road under each vehicle, so it comes after the roads.
    pub(super) fn draw_undersides(&self, pass: &mut wgpu::RenderPass) {
        self.draw_quads(pass, &self.undersides, QUAD_VERTICES, self.shadowed());
    }

    /// Into the lamp map.
    pub(super) fn paint_beams(&self, pass: &mut wgpu::RenderPass) {
        self.draw_quads(pass, &self.beams, QUAD_VERTICES, self.shadowed());
    }

    pub(super) fn draw_glares(&self, pass: &mut wgpu::RenderPass) {
        self.draw_quads(pass, &self.glares, GLARE_VERTICES, self.instances.items.len() as u32);
    }

    fn draw_quads(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, vertices: u32, vehicles: u32) {
        if vehicles > 0 {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &self.bind_group, &[]);
            pass.set_vertex_buffer(0, self.instances.slice());
            pass.draw(0..vertices, 0..vehicles);
        }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        if self.views.contains(&view) {
            pass.set_pipeline(self.pipelines.for_view(view));
            pass.set_bind_group(1, &self.bind_group, &[]);
            pass.set_vertex_buffer(1, self.instances.slice());
            self.draws(view).for_each(|(mesh, instances)| mesh.draw(pass, instances));
        }
    }

    fn draws(&self, view: usize) -> impl Iterator<Item = (&Uploaded, Range<u32>)> {
        let batches = if view == MAIN_VIEW { &self.batches[..] } else { &self.batches[..SHADOWED_BATCHES] };
        let used = batches.iter().filter(|batch| !batch.instances.is_empty());
        used.filter_map(|batch| Some((batch.mesh.as_ref()?, batch.instances.clone())))
    }

    /// The instances start with this many that cast shadows.
    fn shadowed(&self) -> u32 {
        self.batches[SHADOWED_BATCHES].instances.start
    }

    fn cull(&mut self, frame: &Frame, frustum: Frustum, fringe_m: f32) {
        for vehicle in frame.vehicles {
            let (centre, kind) = (frame.camera.near(vehicle.pose.centre), vehicle.kind as usize);
            let distance_m = centre.length();
            let level = LEVELS_LENGTHS.iter().position(|lengths| distance_m < lengths * 2.0 * self.bodies[kind].x);
            if let Some(level) = level
                && frustum.touches_sphere(centre, fringe_m + SLACK_M + distance_m * SLACK_RAD)
            {
                self.batches[level * KINDS + kind].vehicles.push(Instance::new(vehicle, centre));
            }
        }
        self.instances.items.clear();
        for batch in &mut self.batches {
            let first = self.instances.items.len() as u32;
            self.instances.items.append(&mut batch.vehicles);
            batch.instances = first..self.instances.items.len() as u32;
        }
    }
}

impl Culled {
    fn holds_for(&self, frame: &Frame, aspect: f32, is_night: bool) -> bool {
        let (then, now) = (self.camera, frame.camera);
        let turned_rad = (now.yaw_rad - then.yaw_rad).abs() + (now.pitch_rad - then.pitch_rad).abs();
        let is_steady =
            now.near(then.position).length() < SLACK_M && turned_rad < SLACK_RAD.into() && aspect == self.aspect;
        is_steady && is_night == self.is_night && self.revision.is_some() && self.revision == frame.vehicles_revision
    }
}

impl Instance {
    fn new(vehicle: &VehicleView, centre: Vec3) -> Self {
        let paints: &[u32] = match vehicle.kind {
            VehicleKind::Car => &CAR_PAINTS,
            VehicleKind::Van => &VAN_PAINTS,
            VehicleKind::Bus => &BUS_PAINTS,
            VehicleKind::Lorry => &LORRY_PAINTS,
        };
        // Multiplying by the golden ratio scatters consecutive trips.
        let [choice, phase, ..] = vehicle.id.0.wrapping_mul(0x9E37_79B9_7F4A_7C15).to_be_bytes();
        let [_, red, green, blue] = paints[(usize::from(choice) * paints.len()) >> 8].to_be_bytes();
        let blinking = |side: Blinker| u8::from(vehicle.blinker == side || vehicle.blinker == Blinker::Hazard);
        let lamps = u8::from(vehicle.braking) | blinking(Blinker::Left) << 1 | blinking(Blinker::Right) << 2;
        let (from, to) = (vehicle.previous, vehicle.pose);
        let whole = |parts: Vec4| parts.to_array().map(|part| part as i16);
        let pair = |a: Vec2, b: Vec2| Vec4::new(a.x, a.y, b.x, b.y);
        Self {
            centre,
            back: whole((from.centre - to.centre).as_vec3().extend(to.grade) * STEPS_A_METRE),
            headings: whole(pair(from.heading, to.heading) * f32::from(i16::MAX)),
            paint: [red, green, blue, (vehicle.opacity * 255.0) as u8],
            state: [vehicle.kind as u8, lamps, phase, (vehicle.wheel_angle_rad * 128.0 + 128.5) as u8],
        }
    }
}
