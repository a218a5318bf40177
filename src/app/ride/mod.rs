//! The cameras that follow a vehicle, from behind or from the driver's seat.

mod chase;
mod clearance;
mod cockpit;
mod follow_camera;
mod interpolation;
mod spring;

pub(super) use self::clearance::CameraObstacles;
pub(super) use self::follow_camera::FollowCamera;
pub(crate) use self::follow_camera::FollowMode;
