//! The camera in the driver's seat. It smooths whatever changes only once a tick, so that the view does not judder.

use glam::{DVec2, EulerRot, Quat};

use super::spring::Spring;
use crate::app::fly::wrap_angle_rad;
use crate::render::{Camera, CockpitView, driver_eye};
use crate::roads::Side;
use crate::traffic::VehicleView;

/// The times by which the body's tilt, and the wheel and the needle, trail the simulation.
const TILT_LAG_S: f64 = 0.14;
const INSTRUMENT_LAG_S: f64 = 0.08;
/// The driver looks a little down, which brings the instruments into view.
const PITCH_RAD: f64 = -0.085;
/// The driver looks into a bend, by this share of the front wheels' angle.
const GLANCE_SHARE: f64 = 0.3;
const GLANCE_LAG_S: f64 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct CockpitCamera {
    pitch_rad: Spring,
    roll_rad: Spring,
    wheel_angle_rad: Spring,
    speed_m_s: Spring,
    glance_rad: Spring,
}

fn targets(vehicle: &VehicleView) -> [f64; 4] {
    [vehicle.pose.grade.atan(), vehicle.bank.atan(), vehicle.wheel_angle_rad, vehicle.speed_m_s].map(f64::from)
}

impl CockpitCamera {
    pub(super) fn new(vehicle: &VehicleView) -> Self {
        let [pitch_rad, roll_rad, wheel_angle_rad, speed_m_s] = targets(vehicle).map(Spring::at_rest);
        let glance_rad = Spring::at_rest(wheel_angle_rad.value * GLANCE_SHARE);
        Self { pitch_rad, roll_rad, wheel_angle_rad, speed_m_s, glance_rad }
    }

    /// Places the camera and the cockpit for one frame. The driver's head is turned by `look_rad`, to the left and up.
    pub(super) fn view(
        &mut self,
        (vehicle, tick_alpha): (&VehicleView, f32),
        look_rad: DVec2,
        drive_on: Side,
        frame_s: f64,
    ) -> (Camera, CockpitView) {
        let ((centre, heading), [pitch_rad, roll_rad, wheel_angle_rad, speed_m_s]) =
            (vehicle.between_ticks(tick_alpha), targets(vehicle));
        let (yaw_rad, pitch_rad) = (heading.to_angle(), self.pitch_rad.follow(pitch_rad, TILT_LAG_S, frame_s));
        let roll_rad = self.roll_rad.follow(roll_rad, TILT_LAG_S, frame_s);
        let cockpit = CockpitView {
            vehicle: *vehicle,
            world_from_body: Quat::from_euler(EulerRot::ZYX, yaw_rad as f32, -pitch_rad as f32, roll_rad as f32),
            wheel_angle_rad: self.wheel_angle_rad.follow(wheel_angle_rad, INSTRUMENT_LAG_S, frame_s) as f32,
            speed_m_s: self.speed_m_s.follow(speed_m_s, INSTRUMENT_LAG_S, frame_s) as f32,
            drive_on,
        };
        let turn_rad = look_rad.x + self.glance_rad.follow(wheel_angle_rad * GLANCE_SHARE, GLANCE_LAG_S, frame_s);
        let camera = Camera {
            position: centre + (cockpit.world_from_body * driver_eye(vehicle, drive_on)).as_dvec3(),
            yaw_rad: wrap_angle_rad(yaw_rad + turn_rad),
            pitch_rad: PITCH_RAD + pitch_rad * turn_rad.cos() + roll_rad * turn_rad.sin() + look_rad.y,
        };
        (camera, cockpit)
    }
}
