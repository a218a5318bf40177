//! Vehicles: one instanced draw call for each model and level of detail, however many there are.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::buffer::Instances;
use super::pipeline::{Pipelines, Solid, Style};
use super::scenery::MESH_LAYOUT;
use super::shadows::{Role, View};
use super::tiles::Uploaded;
use super::vehicle_models::VehicleModel;
use super::{DrawCounts, Frame, Gpu, shaders};
use crate::traffic::{Blinker, VehicleKind, VehicleView};

/// The full model is drawn within this many of its own lengths, and none beyond the other: it is under a pixel there.
const NEAR_LENGTHS: f32 = 24.0;
const FARTHEST_LENGTHS: f32 = 1200.0;
const UNDERSIDE_VERTICES: u32 = 6;

/// sRGB. A colour that is listed twice is twice as common.
const CAR_PAINTS: [u32; 16] = [
    0xE9EAE8, 0xE9EAE8, 0xB4B8BD, 0xB4B8BD, 0x62676E, 0x17181B, 0x17181B, 0xB3171B, 0xC92A1C, 0x1B3F8F, 0x2C78C4,
    0x14284B, 0x1F5C45, 0xE8B321, 0xD9661C, 0x7FB5B8,
];
const VAN_PAINTS: [u32; 6] = [0xEEEEEA, 0xEEEEEA, 0xEEEEEA, 0xA9AEB4, 0xF0BC1A, 0x24508F];
const BUS_PAINTS: [u32; 3] = [0xC8201E, 0xF0B81E, 0x1E78B8];
const LORRY_PAINTS: [u32; 5] = [0xE6E6E2, 0xB5211E, 0x1D4C96, 0x23704A, 0xE07B1A];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    centre: Vec3,
    wheel_angle_rad: f32,
    heading: Vec2,
    steering_pivot: Vec2,
    grade: f32,
    half_size_m: Vec2,
    /// sRGB and opacity.
    paint: [u8; 4],
    /// Brakes, left blinker, right blinker, and the blinker's phase.
    lamps: [u8; 4],
}

/// One mesh, and the vehicles of this frame that use it.
struct Batch {
    mesh: Option<Uploaded>,
    steering_pivot: Vec2,
    radius_m: f32,
    vehicles: Vec<Instance>,
}

struct Draw {
    view: usize,
    batch: usize,
    instances: Range<u32>,
}

pub(super) struct VehiclePass {
    pipelines: Solid,
    undersides: wgpu::RenderPipeline,
    /// The instances start with this many in the main view.
    in_view: u32,
    /// Near then far, for each kind.
    batches: Vec<Batch>,
    instances: Instances<Instance>,
    draws: Vec<Draw>,
}

impl VehiclePass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        const INSTANCES: wgpu::VertexBufferLayout = Instances::<Instance>::layout(
            &wgpu::vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x3, 6 => Unorm8x4, 7 => Unorm8x4],
        );
        let batches = VehicleKind::ALL.into_iter().flat_map(|kind| {
            let (VehicleModel { near, far, steering_pivot }, body) = (VehicleModel::of(kind), kind.body());
            let radius_m = Vec3::new(body.length_m / 2.0, body.width_m / 2.0, body.height_m).length();
            let upload = |mesh: crate::geom::Mesh| Uploaded::of_mesh(gpu, "vehicle", &mesh);
            [near, far].map(|mesh| Batch { mesh: upload(mesh), steering_pivot, radius_m, vehicles: Vec::new() })
        });
        Self {
            pipelines: pipelines.solid(shaders::VEHICLES, &[MESH_LAYOUT, INSTANCES], None),
            undersides: pipelines.colour(shaders::UNDERSIDES, &[INSTANCES], Style::Glow),
            in_view: 0,
            batches: batches.collect(),
            instances: Instances::new(gpu, "vehicles"),
            draws: Vec::new(),
        }
    }

    pub(super) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, views: &[View], counts: &mut DrawCounts) {
        self.sort_into_batches(frame);
        self.instances.items.clear();
        self.draws.clear();
        for (view_index, view) in views.iter().enumerate().filter(|(_, view)| view.role != Role::LandShadows) {
            for (index, batch) in self.batches.iter().enumerate() {
                let first = self.instances.items.len();
                let seen =
                    batch.vehicles.iter().filter(|vehicle| view.frustum.touches_sphere(vehicle.centre, batch.radius_m));
                self.instances.items.extend(seen);
                let count = self.instances.items.len() - first;
                let Some(mesh) = batch.mesh.as_ref().filter(|_| count > 0) else { continue };
                counts.add(mesh.index_count, count, view.role == Role::Main);
                counts.vehicles += if view.role == Role::Main { count as u32 } else { 0 };
                self.draws.push(Draw {
                    view: view_index,
                    batch: index,
                    instances: first as u32..(first + count) as u32,
                });
            }
        }
        self.instances.upload(gpu);
        self.in_view = counts.vehicles;
        if self.in_view > 0 {
            counts.add(UNDERSIDE_VERTICES as usize, self.in_view as usize, true);
        }
    }

    /// Darkens the road under each vehicle, so it comes after the roads.
    pub(super) fn draw_undersides(&self, pass: &mut wgpu::RenderPass) {
        if self.in_view > 0 {
            pass.set_pipeline(&self.undersides);
            pass.set_vertex_buffer(0, self.instances.slice());
            pass.draw(0..UNDERSIDE_VERTICES, 0..self.in_view);
        }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        pass.set_pipeline(self.pipelines.for_view(view));
        pass.set_vertex_buffer(1, self.instances.slice());
        for draw in self.draws.iter().filter(|draw| draw.view == view) {
            if let Some(mesh) = &self.batches[draw.batch].mesh {
                mesh.draw(pass, draw.instances.clone());
            }
        }
    }

    fn sort_into_batches(&mut self, frame: &Frame) {
        self.batches.iter_mut().for_each(|batch| batch.vehicles.clear());
        for vehicle in frame.vehicles {
            let centre = frame.camera.near(vehicle.previous.centre.lerp(vehicle.pose.centre, frame.tick_alpha.into()));
            let lengths = centre.length() / vehicle.kind.body().length_m;
            if lengths < FARTHEST_LENGTHS {
                let batch = &mut self.batches[vehicle.kind as usize * 2 + usize::from(lengths > NEAR_LENGTHS)];
                batch.vehicles.push(Instance::new(vehicle, centre, frame.tick_alpha, batch.steering_pivot));
            }
        }
    }
}

impl Instance {
    fn new(vehicle: &VehicleView, centre: Vec3, tick_alpha: f32, steering_pivot: Vec2) -> Self {
        let paints: &[u32] = match vehicle.kind {
            VehicleKind::Car => &CAR_PAINTS,
            VehicleKind::Van => &VAN_PAINTS,
            VehicleKind::Bus => &BUS_PAINTS,
            VehicleKind::Lorry => &LORRY_PAINTS,
        };
        // Multiplying by the golden ratio scatters consecutive trips.
        let [choice, phase, ..] = vehicle.id.0.wrapping_mul(0x9E37_79B9_7F4A_7C15).to_be_bytes();
        let [_, red, green, blue] = paints[usize::from(choice) % paints.len()].to_be_bytes();
        let lamp = |lit: bool| if lit { u8::MAX } else { 0 };
        let blinking = |side: Blinker| lamp(vehicle.blinker == side || vehicle.blinker == Blinker::Hazard);
        let (from, to) = (vehicle.previous, vehicle.pose);
        Self {
            centre,
            wheel_angle_rad: vehicle.wheel_angle_rad,
            heading: from.heading.lerp(to.heading, tick_alpha),
            steering_pivot,
            grade: from.grade + (to.grade - from.grade) * tick_alpha,
            half_size_m: Vec2::new(vehicle.kind.body().length_m, vehicle.kind.body().width_m) / 2.0,
            paint: [red, green, blue, (vehicle.opacity * 255.0) as u8],
            lamps: [lamp(vehicle.braking), blinking(Blinker::Left), blinking(Blinker::Right), phase],
        }
    }
}
