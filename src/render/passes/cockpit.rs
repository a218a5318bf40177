//! The cockpit round a camera in the driver's seat, as three rigid parts: the cabin, the steering wheel and the needle.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DVec3, Quat, Vec3};

use crate::render::cockpit_view::CockpitView;
use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{
    Gpu, InstanceBuffer, MESH_VERTEX_LAYOUT, ModelSet, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput,
};
use crate::render::vehicle_models::cockpit::{CabinShape, needle_mesh, needle_pose, wheel_mesh, wheel_pose};
use crate::render::vehicle_models::{lamp_bits, paint_of};
use crate::render::view::MAIN_VIEW;
use crate::roads::Side;
use crate::traffic::VehicleKind;

/// The meshes are the wheel, the needle, and then each shape of cabin with the driver on the left and on the right.
const WHEEL_MESH: usize = 0;
const NEEDLE_MESH: usize = 1;
const FIRST_CABIN_MESH: usize = 2;
/// The tell-tale of reverse is lit above this speed backward.
const REVERSING_M_S: f32 = 0.05;

/// One rigid part, as `cockpit.wgsl` reads it. Its poses in this frame and the last are both relative to this frame's
/// camera.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CockpitPart {
    rotations: [[f32; 4]; 2],
    origins: [Vec3; 2],
    /// The sRGB colour of the paint, and 255 while the vehicle reverses.
    paint: [u8; 4],
    /// The lit lamps as bits, and the blinker's phase, as a vehicle's instance has them.
    lamps: [u8; 4],
}

pub(crate) struct CockpitPass {
    pipeline: Pipeline,
    models: ModelSet,
    parts: InstanceBuffer<CockpitPart>,
    /// The eye and the cockpit in the latest frame of a moving picture, which give the next frame its motion vectors.
    previous: Option<(DVec3, CockpitView)>,
}

/// The poses of the cabin, the wheel and the needle, relative to the eye.
fn part_poses(cockpit: &CockpitView) -> [Affine3A; 3] {
    [Affine3A::IDENTITY, wheel_pose(cockpit.wheel_angle_rad), needle_pose(cockpit.speed_m_s)]
        .map(|pose| Affine3A::from_quat(cockpit.world_from_body) * pose)
}

impl CockpitPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        const LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<CockpitPart>::layout(
            &wgpu::vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x3, 6 => Float32x3, 7 => Unorm8x4, 8 => Uint8x4],
        );
        let two_sided = PipelineOutput::Foliage { alpha_tested: false };
        let cabins = [CabinShape::CAR, CabinShape::CAB].map(|shape| [1.0, -1.0].map(|side| shape.mesh(side)));
        Self {
            pipeline: pipelines
                .create(PipelineDesc::new("cockpit", two_sided).vertex_buffers(&[MESH_VERTEX_LAYOUT, LAYOUT])),
            models: ModelSet::new(gpu, "cockpit", [wheel_mesh(), needle_mesh()].iter().chain(cabins.as_flattened())),
            parts: InstanceBuffer::new(gpu, "cockpit parts"),
            previous: None,
        }
    }

    pub(crate) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, counts: &mut DrawCounts) {
        let now = frame.cockpit.map(|cockpit| (frame.camera.position, *cockpit));
        let previous = if frame.options.is_moving_picture { std::mem::replace(&mut self.previous, now) } else { None };
        self.parts.items.clear();
        if let Some((eye, cockpit)) = &now {
            let ((previous_eye, previous), vehicle) = (previous.unwrap_or((*eye, *cockpit)), &cockpit.vehicle);
            let ([red, green, blue], random_byte) = paint_of(vehicle);
            let is_cab = matches!(vehicle.kind, VehicleKind::Bus | VehicleKind::Lorry);
            let cabin = FIRST_CABIN_MESH + 2 * usize::from(is_cab) + usize::from(cockpit.drive_on == Side::Left);
            let poses = part_poses(cockpit).into_iter().zip(part_poses(&previous));
            for ((index, mesh), (pose, before)) in (0..).zip([cabin, WHEEL_MESH, NEEDLE_MESH]).zip(poses) {
                self.parts.items.push(CockpitPart {
                    rotations: [pose, before].map(|pose| Quat::from_mat3a(&pose.matrix3).to_array()),
                    origins: [
                        pose.translation.into(),
                        frame.camera.relative(previous_eye) + Vec3::from(before.translation),
                    ],
                    paint: [red, green, blue, if vehicle.speed_m_s < -REVERSING_M_S { u8::MAX } else { 0 }],
                    lamps: [lamp_bits(vehicle), random_byte, 0, 0],
                });
                self.models.push(MAIN_VIEW, mesh, index..index + 1);
            }
        }
        self.parts.upload(gpu);
        self.models.finish(gpu, counts);
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.models.draw(pass, MAIN_VIEW, |pass, _| {
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(1, self.parts.slice());
        });
    }
}
