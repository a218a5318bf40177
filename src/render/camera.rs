//! The camera: its pose, its projection, and rays from it to the ground.

use glam::camera::rh::proj::directx::perspective_infinite_reverse;
use glam::{DVec2, DVec3, Mat3, Mat4, Vec2, Vec3};

use crate::geom::Aabb;
use crate::terrain::Ground;

pub(super) const VERTICAL_FOV_RAD: f32 = 55f32.to_radians();
/// The distance of the near clipping plane. `gbuffer.wgsl` has the same value.
pub(super) const NEAR_PLANE_M: f32 = 0.2;

/// A perspective camera that never rolls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Camera {
    pub position: DVec3,
    /// The camera's heading, anticlockwise from east.
    pub yaw_rad: f64,
    /// The camera's angle above the horizontal.
    pub pitch_rad: f64,
}

impl Camera {
    pub(crate) fn forward(&self) -> DVec3 {
        let ((yaw_sin, yaw_cos), (pitch_sin, pitch_cos)) = (self.yaw_rad.sin_cos(), self.pitch_rad.sin_cos());
        DVec3::new(yaw_cos * pitch_cos, yaw_sin * pitch_cos, pitch_sin)
    }

    /// The unit vector to the camera's right, which is always horizontal.
    pub(crate) fn right(&self) -> DVec3 {
        DVec3::new(self.yaw_rad.sin(), -self.yaw_rad.cos(), 0.0)
    }

    /// The point where the centre of the view meets the ground, or a point a little way ahead if it never does.
    pub(crate) fn focus_point(&self, ground: &Ground) -> DVec2 {
        const FALLBACK_DISTANCE_M: f64 = 60.0;
        self.raycast_ground(ground).unwrap_or((self.position + self.forward() * FALLBACK_DISTANCE_M).truncate())
    }

    /// The point where the centre of the view meets the ground, found by ray marching and then by bisection.
    pub(crate) fn raycast_ground(&self, ground: &Ground) -> Option<DVec2> {
        const MAX_DISTANCE_M: f64 = 8000.0;
        const HIT_CLEARANCE_M: f64 = 0.02;
        let point_at = |distance_m: f64| self.position + self.forward() * distance_m;
        let clearance_m =
            |distance_m: f64| point_at(distance_m).z - ground.cached_height(point_at(distance_m).truncate());
        let (mut near_m, mut far_m) = (0.0, 0.0);
        while let above_m @ HIT_CLEARANCE_M.. = clearance_m(far_m) {
            (near_m, far_m) = (far_m, far_m + above_m.max(0.02 * far_m));
            if near_m > MAX_DISTANCE_M {
                return None;
            }
        }
        for _ in 0..10 {
            let middle_m = near_m.midpoint(far_m);
            *if clearance_m(middle_m) < HIT_CLEARANCE_M { &mut far_m } else { &mut near_m } = middle_m;
        }
        Some(point_at(far_m).truncate())
    }

    /// A camera at the same position, turned toward a point of the view. `ndc` runs from -1 to 1, rightward and upward.
    pub(crate) fn turned_toward(&self, ndc: Vec2, aspect: f32) -> Self {
        let on_image_plane = ndc * Vec2::new(aspect, 1.0) * (VERTICAL_FOV_RAD / 2.0).tan();
        let ray = (self.world_from_view() * on_image_plane.extend(-1.0)).normalize().as_dvec3();
        Self { yaw_rad: ray.y.atan2(ray.x), pitch_rad: ray.z.clamp(-1.0, 1.0).asin(), ..*self }
    }

    /// The greatest angle, seen from above, between the heading and anything in view. It is π if the view takes in the
    /// point straight above or below.
    pub(crate) fn half_angle_from_above_rad(&self, aspect: f32) -> f32 {
        let (half_height, (sin, cos)) = ((VERTICAL_FOV_RAD / 2.0).tan(), (self.pitch_rad as f32).sin_cos());
        let corner_ahead = cos - half_height * sin.abs();
        if corner_ahead > 0.0 { (aspect * half_height).atan2(corner_ahead) } else { std::f32::consts::PI }
    }

    /// The position of a world point on the screen, from -1 to 1 rightward and upward, or `None` if the point is behind
    /// the camera.
    pub(crate) fn project(&self, world: DVec3, aspect: f32) -> Option<Vec2> {
        let clip = self.clip_from_world(aspect) * self.relative(world).extend(1.0);
        (clip.w > NEAR_PLANE_M).then(|| Vec2::new(clip.x, clip.y) / clip.w)
    }

    /// Converts an absolute world position to camera-relative world space, in which the GPU works.
    pub(super) fn relative(&self, world: DVec3) -> Vec3 {
        (world - self.position).as_vec3()
    }

    /// Converts a box to camera-relative world space.
    pub(super) fn relative_box(&self, bounds: Aabb<DVec3>) -> Aabb<Vec3> {
        bounds.map(|corner| self.relative(corner))
    }

    /// The rotation from view space to the world's axes. Its columns are the camera's right, up and back.
    pub(super) fn world_from_view(&self) -> Mat3 {
        let (right, forward) = (self.right().as_vec3(), self.forward().as_vec3());
        Mat3::from_cols(right, right.cross(forward), -forward)
    }

    /// The view-projection matrix for camera-relative positions, with reversed depth and no far plane.
    pub(super) fn clip_from_world(&self, aspect: f32) -> Mat4 {
        perspective_infinite_reverse(VERTICAL_FOV_RAD, aspect, NEAR_PLANE_M)
            * Mat4::from_mat3(self.world_from_view().transpose())
    }
}
