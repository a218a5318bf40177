//! The cockpit of the vehicle that the camera sits in.

use glam::Quat;

use crate::roads::Side;
use crate::traffic::VehicleView;

/// The cockpit is drawn round the camera, and the vehicle itself then only casts its shadow and its lights.
#[derive(Clone, Copy)]
pub(crate) struct CockpitView {
    pub vehicle: VehicleView,
    pub world_from_body: Quat,
    /// The front wheels' angle and the speed that the instruments show, which are smoothed between ticks.
    pub wheel_angle_rad: f32,
    pub speed_m_s: f32,
    pub drive_on: Side,
}
