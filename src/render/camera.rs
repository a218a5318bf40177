//! Where the world is seen from.

use glam::camera::rh::proj::directx::perspective_infinite_reverse;
use glam::{DVec2, DVec3, Mat3, Mat4, Vec2, Vec3};

use crate::terrain::Ground;

pub(super) const FIELD_OF_VIEW_RAD: f32 = 55f32.to_radians();
pub(super) const NEAR_M: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Camera {
    pub position: DVec3,
    /// Anticlockwise from east.
    pub yaw_rad: f64,
    /// Up from level.
    pub pitch_rad: f64,
}

impl Camera {
    pub(crate) fn forward(&self) -> DVec3 {
        let ((yaw_sin, yaw_cos), (pitch_sin, pitch_cos)) = (self.yaw_rad.sin_cos(), self.pitch_rad.sin_cos());
        DVec3::new(yaw_cos * pitch_cos, yaw_sin * pitch_cos, pitch_sin)
    }

    /// Always level.
    pub(crate) fn right(&self) -> DVec3 {
        DVec3::new(self.yaw_rad.sin(), -self.yaw_rad.cos(), 0.0)
    }

    /// Where the middle of the view meets the ground; if it never does, a little way ahead.
    pub(crate) fn gaze_point(&self, ground: &Ground) -> DVec2 {
        const AHEAD_M: f64 = 60.0;
        self.gaze_hit(ground).unwrap_or((self.position + self.forward() * AHEAD_M).truncate())
    }

    pub(crate) fn gaze_hit(&self, ground: &Ground) -> Option<DVec2> {
        const FARTHEST_GAZE_M: f64 = 8000.0;
        const LANDED_M: f64 = 0.02;
        let at = |distance_m: f64| self.position + self.forward() * distance_m;
        let clearance_m = |distance_m: f64| at(distance_m).z - ground.glimpse(at(distance_m).truncate());
        let (mut short_m, mut far_m) = (0.0, 0.0);
        while let above_m @ LANDED_M.. = clearance_m(far_m) {
            (short_m, far_m) = (far_m, far_m + above_m.max(0.02 * far_m));
            if short_m > FARTHEST_GAZE_M {
                return None;
            }
        }
        for _ in 0..10 {
            let middle_m = short_m.midpoint(far_m);
            *if clearance_m(middle_m) < LANDED_M { &mut far_m } else { &mut short_m } = middle_m;
        }
        Some(at(far_m).truncate())
    }

    /// The same eye, looking at a place in the view: from -1 to 1 rightward and upward.
    pub(crate) fn turned_toward(&self, place: Vec2, aspect: f32) -> Self {
        let across = place * Vec2::new(aspect, 1.0) * (FIELD_OF_VIEW_RAD / 2.0).tan();
        let ray = (self.near_from_view() * across.extend(-1.0)).normalize().as_dvec3();
        Self { yaw_rad: ray.y.atan2(ray.x), pitch_rad: ray.z.clamp(-1.0, 1.0).asin(), ..*self }
    }

    /// Where a place shows, from -1 to 1 rightward and upward; `None` if it is behind the camera.
    pub(crate) fn project(&self, world: DVec3, aspect: f32) -> Option<Vec2> {
        let clip = self.clip_from_near(aspect) * self.near(world).extend(1.0);
        (clip.w > NEAR_M).then(|| Vec2::new(clip.x, clip.y) / clip.w)
    }

    /// A world position in "near" space: the world's axes, with the camera at the origin.
    pub(super) fn near(&self, world: DVec3) -> Vec3 {
        (world - self.position).as_vec3()
    }

    /// Columns: right, up and back.
    pub(super) fn near_from_view(&self) -> Mat3 {
        let (right, forward) = (self.right().as_vec3(), self.forward().as_vec3());
        Mat3::from_cols(right, right.cross(forward), -forward)
    }

    pub(super) fn clip_from_near(&self, aspect: f32) -> Mat4 {
        perspective_infinite_reverse(FIELD_OF_VIEW_RAD, aspect, NEAR_M)
            * Mat4::from_mat3(self.near_from_view().transpose())
    }
}
