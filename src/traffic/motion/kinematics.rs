//! One vehicle's pose and speed, as a value.

use glam::{DVec2, Vec2};

use crate::traffic::model::bicycle;

/// Below this speed a vehicle is standing: to its driver, in the results and on the screen.
pub(crate) const STANDING_M_S: f32 = 0.1;
/// Below this speed a vehicle is slow enough to change gear or to park.
pub(crate) const AT_REST_M_S: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Kinematics {
    /// The position of the middle of the rear axle.
    pub axle: DVec2,
    /// The unit vector from the tail toward the nose.
    pub heading: Vec2,
    /// The speed along the heading, which is negative in reverse.
    pub speed_m_s: f32,
    pub acceleration_m_s2: f32,
    /// The length of the arc that the rear axle drove in the latest tick, which is negative in reverse.
    pub rolled_m: f32,
    /// The curvature of that arc, which is positive to the left.
    pub curvature_per_m: f32,
    /// The lower of the speeds that the path's bends allow at the rear axle and at the pursuit point.
    pub bend_speed_m_s: f32,
    /// How far to the left of its path the driver is aiming, apart from any lateral shift.
    pub lane_offset_m: f32,
    /// The number of ticks for which the vehicle has been standing, or 0 if it is moving.
    pub standing_ticks: u32,
}

impl Kinematics {
    /// Drives the rear axle `distance_m` along an arc.
    #[inline]
    pub(crate) fn roll(&mut self, distance_m: f32, curvature_per_m: f32) {
        let (displacement, heading) = bicycle::roll(self.heading.into(), curvature_per_m, distance_m);
        (self.axle, self.heading) = (self.axle + Vec2::from(displacement).as_dvec2(), heading.into());
        (self.rolled_m, self.curvature_per_m) = (distance_m, curvature_per_m);
    }
}
