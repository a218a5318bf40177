//! The camera that follows a vehicle, from behind or from the driver's seat.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::fly::wrap_angle_rad;
use crate::render::Camera;
use crate::traffic::{TripId, VehicleView};

/// The time constants with which the camera swings in behind the vehicle, and turns back after the user looks aside.
const CHASE_TIME_CONSTANT_S: f64 = 0.35;
const RECENTRE_TIME_CONSTANT_S: f64 = 2.5;
const CHASE_PITCH_RAD: f64 = -0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FollowMode {
    Chase,
    Driver,
}

#[derive(Clone, Copy)]
pub(super) struct FollowCamera {
    pub trip: TripId,
    pub mode: FollowMode,
    /// The vehicle's heading, smoothed so that the chase camera lags behind a turn.
    yaw_rad: Option<f64>,
    /// The angles to the left and up by which the mouse has turned the view.
    look_offset_rad: DVec2,
}

impl VehicleView {
    /// The vehicle's centre and heading as they are drawn, interpolated between the last two ticks.
    pub(super) fn between_ticks(&self, blend: f32) -> (DVec3, DVec2) {
        (
            self.previous.centre.lerp(self.pose.centre, blend.into()),
            self.previous.heading.lerp(self.pose.heading, blend).as_dvec2(),
        )
    }
}

impl FollowCamera {
    pub(super) fn new(trip: TripId, seat: FollowMode) -> Self {
        Self { trip, mode: seat, yaw_rad: None, look_offset_rad: DVec2::ZERO }
    }

    /// Places the camera for one frame. `turn_rad` is the mouse's turn to the right and down.
    pub(super) fn view(&mut self, vehicle: &VehicleView, blend: f32, turn_rad: DVec2, frame_s: f64) -> Camera {
        let ((centre, heading), body) = (vehicle.between_ticks(blend), vehicle.kind.body());
        let [length_m, height_m, grade] = [body.length_m, body.height_m, vehicle.pose.grade].map(f64::from);
        self.look_offset_rad = ((self.look_offset_rad - turn_rad) * (-frame_s / RECENTRE_TIME_CONSTANT_S).exp())
            .clamp(DVec2::new(-PI, -0.9), DVec2::new(PI, 0.3));
        let lag_rad = self.yaw_rad.map_or(0.0, |yaw_rad| wrap_angle_rad(yaw_rad - heading.to_angle()));
        let yaw_rad = *self.yaw_rad.insert(
            heading.to_angle()
                + if self.mode == FollowMode::Chase { lag_rad * (-frame_s / CHASE_TIME_CONSTANT_S).exp() } else { 0.0 },
        );
        let mut view = Camera {
            position: centre,
            yaw_rad: yaw_rad + self.look_offset_rad.x,
            pitch_rad: grade.atan() + self.look_offset_rad.y,
        };
        match self.mode {
            // The driver's view is from above the vehicle's nose, because a vehicle's model has no interior.
            FollowMode::Driver => {
                view.position += heading.extend(grade) * (length_m / 2.0 - 0.1) + DVec3::Z * (0.5 + 0.55 * height_m)
            }
            FollowMode::Chase => {
                view.pitch_rad += CHASE_PITCH_RAD;
                view.position += DVec3::Z * (height_m + 0.8) - view.forward() * (6.0 + 1.1 * length_m);
            }
        }
        view
    }
}
