//! The instances of the vehicles in or near the view, sorted by level of detail and by style. The passes of the
//! vehicles, their occupants, glass, lights and blob shadows draw them.
//!
//! The vehicles are culled and uploaded once a tick, with their last two poses, and the vertex shader interpolates
//! between the poses. The culling has a margin, so it stays valid until the camera has moved or turned some way.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::render::camera::Camera;
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::bind_group::{self, UNIFORM_BUFFER};
use crate::render::gpu::{Gpu, InstanceBuffer, MESH_VERTEX_LAYOUT, PipelineDesc, PipelineOutput, buffer};
use crate::render::resolution::DetailScale;
use crate::render::vehicle_models::{self, BodyStyle, ModelDimensions, VehicleModel};
use crate::traffic::{PARKED_SIGHT_M, TripId, VehicleView};

const STYLE_COUNT: usize = BodyStyle::ALL.len();
/// The distance at which each level of detail ends, in the vehicle's own lengths. Beyond the last distance a vehicle is
/// smaller than a pixel.
const LOD_END_LENGTHS: [f32; VehicleModel::LODS] = [13.0, 110.0, 1200.0];
/// A parked vehicle's levels of detail end sooner, since such vehicles are many, hide each other and show no lamps.
const PARKED_LOD_END_LENGTHS: [f32; VehicleModel::LODS] = [10.0, 45.0, f32::MAX];
/// Parked vehicles fade out over this last part of the distance at which they are drawn.
const PARKED_FADE_M: f32 = 150.0;
/// A body tilts by this much for each m/s² forward and sideways, up to the most, which `vehicle_instance.wgsl` has too.
const TILT_PER_M_S2: Vec2 = Vec2::new(0.005, 0.009);
const MAX_TILT: f32 = 0.04;
/// The number of batches that are near enough to cast shadows and light the road: all but the last level of detail.
const NEAR_BATCHES: usize = (VehicleModel::LODS - 1) * STYLE_COUNT;
/// The vehicles are culled again once the camera has moved this far.
const RECULL_DISTANCE_M: f32 = 10.0;
/// The vehicles are culled again once the camera has turned by this angle.
const RECULL_ANGLE_RAD: f32 = 0.12;
/// A vehicle whose centre is this far outside the view may still show a corner, or cast its shadow into the view.
const CULL_MARGIN_M: f32 = 12.0;
/// The culling margin at night, which is the length of a headlight beam in `vehicle_lights.wgsl`.
const NIGHT_CULL_MARGIN_M: f32 = 45.0;
/// The fixed-point scale of an instance's motion and grade. `vehicle_instance.wgsl` has the same value.
const FIXED_POINT_SCALE: f32 = 512.0;
/// The bit of an instance that leaves its body out of the main view. `vehicle_body.wgsl` has the same value.
const SEEN_FROM_INSIDE: u8 = 128;

/// One vehicle, packed as `shaders/common/vehicle_instance.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct VehicleInstance {
    /// The vehicle's centre, relative to the camera that it was culled for.
    centre: Vec3,
    /// The offset to the vehicle's centre at the previous tick (xyz) and the road's grade (w), in fixed point.
    previous_offset_and_grade: [i16; 4],
    /// The unit heading at the previous tick (xy) and at the latest tick (zw).
    headings: [i16; 4],
    /// The sRGB colour of the paint, and the vehicle's opacity.
    paint: [u8; 4],
    /// The vehicle's style; its lamps and [`SEEN_FROM_INSIDE`], as bits; a random byte, which is also its blinker's
    /// phase; and its steering angle in 128ths of a radian above -1.
    state: [u8; 4],
    /// The body's pitch and roll as shares of `MAX_TILT`, the wheels' angle of spin as a share of a half turn, and the
    /// signed square root of the bank, which gives the slight banks of roads the finest steps.
    suspension: [i8; 4],
}

const _: () = assert!(size_of::<VehicleInstance>() == 40);

/// The uniforms in bind group 1 of the passes that draw vehicles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct VehicleUniforms {
    /// The position of the camera that the instances were culled for, relative to this frame's camera.
    instance_origin: Vec3,
    tick_alpha: f32,
    models: [ModelDimensions; STYLE_COUNT],
    /// The value that `tick_alpha` would have had in the previous frame, which is negative if a tick has passed since.
    previous_tick_alpha: f32,
    /// 1 if drivers sit on the left, and -1 if they sit on the right.
    driver_side: f32,
    padding: [f32; 2],
}

/// The vehicles of one style at one level of detail, which one call draws.
#[derive(Default)]
struct VehicleBatch {
    /// The batch's vehicles while culling collects them. The list is empty between frames.
    pending: Vec<VehicleInstance>,
    /// The batch's range in the instance buffer.
    instances: Range<u32>,
    /// The number of the batch's vehicles that are on a trip. They come before the parked ones.
    on_trip: u32,
}

/// The settings of the main view that decide which vehicles are drawn, and how finely.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct VehicleViewSettings {
    pub aspect: f32,
    pub is_night: bool,
    pub detail: DetailScale,
    /// The vehicle whose cockpit is drawn in place of its body.
    pub seen_from_inside: Option<TripId>,
}

/// The inputs of the last culling, which tell whether the instances on the GPU are still valid.
struct CullInputs {
    vehicles_revision: Option<u64>,
    camera: Camera,
    view: VehicleViewSettings,
}

pub(crate) struct VehicleInstances {
    pub layout: wgpu::BindGroupLayout,
    bind_group: wgpu::BindGroup,
    uniforms: wgpu::Buffer,
    models: [ModelDimensions; STYLE_COUNT],
    /// The batches, ordered by level of detail and then by style.
    batches: [VehicleBatch; VehicleModel::LODS * STYLE_COUNT],
    instances: InstanceBuffer<VehicleInstance>,
    last_cull: Option<CullInputs>,
}

impl VehicleInstances {
    pub(crate) const LAYOUT: wgpu::VertexBufferLayout<'static> = InstanceBuffer::<VehicleInstance>::layout(
        &wgpu::vertex_attr_array![3 => Float32x3, 4 => Sint16x4, 5 => Snorm16x4, 6 => Unorm8x4, 7 => Uint8x4, 8 => Snorm8x4],
    );

    /// Creates the buffers for `models`, which are in the order of [`BodyStyle::ALL`].
    pub(crate) fn new(gpu: &Gpu, models: &[VehicleModel]) -> Self {
        let layout = bind_group::create_layout(gpu, "vehicles", wgpu::ShaderStages::VERTEX_FRAGMENT, &[UNIFORM_BUFFER]);
        let uniforms =
            buffer::create_writable(gpu, "vehicles", wgpu::BufferUsages::UNIFORM, size_of::<VehicleUniforms>());
        Self {
            bind_group: bind_group::create(gpu, "vehicles", &layout, [uniforms.as_entire_binding()]),
            layout,
            uniforms,
            models: std::array::from_fn(|style| models[style].dimensions),
            batches: std::array::from_fn(|_| VehicleBatch::default()),
            instances: InstanceBuffer::new(gpu, "vehicle instances"),
            last_cull: None,
        }
    }

    /// Describes a pipeline that draws a mesh once for each vehicle.
    pub(crate) fn mesh_pipeline<'a>(&'a self, shader: &'static str, output: PipelineOutput<'a>) -> PipelineDesc<'a> {
        PipelineDesc::new(shader, output).vertex_buffers(&[MESH_VERTEX_LAYOUT, Self::LAYOUT]).bind_group_1(&self.layout)
    }

    /// Culls and uploads the vehicles unless the last culling is still valid, and uploads the frame's uniforms.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        frustum: Frustum,
        view: VehicleViewSettings,
        previous_time_s: f64,
        counts: &mut DrawCounts,
    ) {
        let inputs = CullInputs { vehicles_revision: frame.vehicles_revision, camera: frame.camera, view };
        let last_cull = self.last_cull.take().filter(|last| last.is_valid_for(&inputs)).unwrap_or_else(|| {
            self.cull(frame, frustum, view);
            self.instances.upload(gpu);
            counts.vehicles_uploaded = self.count();
            inputs
        });
        let ticks_passed = frame.traffic.map_or(0.0, |traffic| (frame.time_s - previous_time_s) / traffic.step_s());
        let uniforms = VehicleUniforms {
            instance_origin: frame.camera.relative(last_cull.camera.position),
            tick_alpha: frame.tick_alpha,
            models: self.models,
            previous_tick_alpha: frame.tick_alpha - ticks_passed.max(0.0) as f32,
            driver_side: frame.traffic.map_or(1.0, |traffic| -traffic.network().drive_on.sign() as f32),
            padding: [0.0; 2],
        };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        self.last_cull = Some(last_cull);
        counts.vehicles = self.count();
    }

    pub(crate) fn count(&self) -> u32 {
        self.instances.items.len() as u32
    }

    /// The number of vehicles that are near enough to cast shadows and light the road. They come first in the buffer.
    pub(crate) fn near_count(&self) -> u32 {
        self.batches[NEAR_BATCHES].instances.start
    }

    /// The level of detail, the style's index and the range of instances of each batch that has vehicles.
    pub(crate) fn batches(&self) -> impl Iterator<Item = (usize, usize, Range<u32>)> {
        let filled = self.batches.iter().enumerate().filter(|(_, batch)| !batch.instances.is_empty());
        filled.map(|(index, batch)| (index / STYLE_COUNT, index % STYLE_COUNT, batch.instances.clone()))
    }

    /// The style's index and the range of instances of the vehicles in full detail that may have people in them.
    pub(crate) fn occupied_batches(&self) -> impl Iterator<Item = (usize, Range<u32>)> {
        let nearest = self.batches[..STYLE_COUNT].iter();
        nearest.map(|batch| batch.instances.start..batch.instances.start + batch.on_trip).enumerate()
    }

    /// Binds the uniforms as group 1, and the instances to a vertex buffer slot.
    pub(crate) fn bind(&self, pass: &mut wgpu::RenderPass, vertex_buffer_slot: u32) {
        pass.set_bind_group(1, &self.bind_group, &[]);
        pass.set_vertex_buffer(vertex_buffer_slot, self.instances.slice());
    }

    /// Draws the first `vehicles` instances with a pipeline that makes its `vertices` from the vertex index.
    pub(crate) fn draw_quads(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        vertices: u32,
        vehicles: u32,
    ) {
        if vehicles > 0 {
            pass.set_pipeline(pipeline);
            self.bind(pass, 0);
            pass.draw(0..vertices, 0..vehicles);
        }
    }

    fn cull(&mut self, frame: &Frame, frustum: Frustum, view: VehicleViewSettings) {
        let margin_m = if view.is_night { NIGHT_CULL_MARGIN_M } else { CULL_MARGIN_M };
        // The later levels of detail also decide which vehicles cast shadows and light the road.
        for (vehicles, mut end_lengths) in [(frame.vehicles, LOD_END_LENGTHS), (frame.parked, PARKED_LOD_END_LENGTHS)] {
            end_lengths[0] *= view.detail.0;
            // The parked vehicles come last, so the count that is left is that of the others.
            self.batches.iter_mut().for_each(|batch| batch.on_trip = batch.pending.len() as u32);
            for vehicle in vehicles {
                let (centre, style) = (frame.camera.relative(vehicle.pose.centre), BodyStyle::of(vehicle));
                let (distance_m, model) = (centre.length(), &self.models[style as usize]);
                let lod = end_lengths.iter().position(|&lengths| distance_m / (2.0 * model.body.x) < lengths);
                let fade = if vehicle.is_driven { 1.0 } else { (PARKED_SIGHT_M as f32 - distance_m) / PARKED_FADE_M };
                if let Some(lod) = lod.filter(|_| fade > 0.0)
                    && frustum.intersects_sphere(centre, margin_m + RECULL_DISTANCE_M + distance_m * RECULL_ANGLE_RAD)
                {
                    let mut instance = VehicleInstance::new(vehicle, centre, (style, model), vehicle.opacity.min(fade));
                    if vehicle.is_driven && view.seen_from_inside == Some(vehicle.id) {
                        instance.state[1] |= SEEN_FROM_INSIDE;
                    }
                    self.batches[lod * STYLE_COUNT + style as usize].pending.push(instance);
                }
            }
        }
        self.instances.items.clear();
        for batch in &mut self.batches {
            let first = self.instances.items.len() as u32;
            self.instances.items.append(&mut batch.pending);
            batch.instances = first..self.instances.items.len() as u32;
        }
    }
}

impl CullInputs {
    /// Whether the instances that were culled with these inputs can be drawn in a frame with the inputs `now`.
    fn is_valid_for(&self, now: &Self) -> bool {
        let turned_rad =
            (now.camera.yaw_rad - self.camera.yaw_rad).abs() + (now.camera.pitch_rad - self.camera.pitch_rad).abs();
        let is_camera_steady = now.camera.relative(self.camera.position).length() < RECULL_DISTANCE_M
            && turned_rad < RECULL_ANGLE_RAD.into();
        let are_vehicles_unchanged =
            self.vehicles_revision.is_some() && self.vehicles_revision == now.vehicles_revision;
        is_camera_steady && are_vehicles_unchanged && now.view == self.view
    }
}

impl VehicleInstance {
    fn new(vehicle: &VehicleView, centre: Vec3, (style, model): (BodyStyle, &ModelDimensions), opacity: f32) -> Self {
        let ([red, green, blue], random_byte) = vehicle_models::paint_of(vehicle);
        let bank = vehicle.bank.abs().sqrt().copysign(vehicle.bank) * 127.0;
        let tilt = vehicle.acceleration_m_s2 * TILT_PER_M_S2 * (127.0 / MAX_TILT);
        let spin = (vehicle.rolled_m / model.axle_and_driver.y * (128.0 / std::f32::consts::PI)) as i32 as i8;
        let (previous, latest) = (vehicle.previous, vehicle.pose);
        let to_i16 = |values: Vec4| values.to_array().map(|value| value as i16);
        let concat = |a: Vec2, b: Vec2| Vec4::new(a.x, a.y, b.x, b.y);
        let previous_offset = (previous.centre - latest.centre).as_vec3();
        Self {
            centre,
            previous_offset_and_grade: to_i16(previous_offset.extend(latest.grade) * FIXED_POINT_SCALE),
            headings: to_i16(concat(previous.heading, latest.heading) * f32::from(i16::MAX)),
            paint: [red, green, blue, (opacity * 255.0) as u8],
            state: [
                style as u8,
                vehicle_models::lamp_bits(vehicle),
                random_byte,
                (vehicle.wheel_angle_rad * 128.0 + 128.5) as u8,
            ],
            suspension: [tilt.x as i8, tilt.y as i8, spin.wrapping_add_unsigned(random_byte), bank.round() as i8],
        }
    }
}
