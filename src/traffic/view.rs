//! What the rest of the program may see of a vehicle.

use glam::{DVec3, Vec2};

use super::VehicleKind;

/// One trip: never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TripId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blinker {
    None,
    Left,
    Right,
    Hazard,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    /// The middle of the body's footprint, on the road's surface.
    pub centre: DVec3,
    /// A unit vector.
    pub heading: Vec2,
    /// Rise over run along the heading.
    pub grade: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VehicleView {
    pub id: TripId,
    pub kind: VehicleKind,
    pub pose: Pose,
    /// The pose one tick earlier, to interpolate from.
    pub previous: Pose,
    /// Along the heading; negative in reverse.
    pub speed_m_s: f32,
    /// Of the front wheels, positive to the left.
    pub wheel_angle_rad: f32,
    pub blinker: Blinker,
    pub braking: bool,
    /// Rises from 0 to 1 as a trip starts, and falls as it ends.
    pub opacity: f32,
    /// Where the look-ahead line starts.
    pub rear_axle: DVec3,
    /// The point that it steers for.
    pub pursuit_point: DVec3,
}
