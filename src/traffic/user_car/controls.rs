//! What the user tells the car. A drive is a list of these commands, each with its tick.

use glam::{DVec2, DVec3, Vec2};

use crate::traffic::ids::TripId;
use crate::traffic::query::view::{Blinker, BodyPose, HeadLamps};

/// The controls, which hold until the next are given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DriveControls {
    /// The pedals, from 0 to 1.
    pub throttle: f32,
    pub brake: f32,
    /// From -1 to 1, positive to the left. The wheel takes a moment to turn, so a key may give the full value at once.
    pub steer: f32,
    /// Whether the throttle drives the car backward.
    pub reverse: bool,
    pub handbrake: bool,
    pub blinker: Blinker,
    pub head_lamps: HeadLamps,
}

/// Where a car is and how fast it moves, in the numbers of a drive file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CarPlacement {
    /// The middle of the body's footprint, on the road's surface.
    pub centre: DVec3,
    /// The direction of the nose, anticlockwise from east.
    pub heading_deg: f32,
    pub grade: f32,
    pub speed_m_s: f32,
}

impl CarPlacement {
    /// The pose of a car that has kept straight on for a time, which may be negative.
    pub(super) fn pose_after(self, time_s: f32) -> BodyPose {
        let heading = Vec2::from_angle(self.heading_deg.to_radians());
        let travel_m = heading.extend(self.grade) * self.speed_m_s * time_s;
        BodyPose { centre: self.centre + travel_m.as_dvec3(), heading, grade: self.grade }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DriveCommand {
    Controls(DriveControls),
    /// Takes over the car that is making a trip, which is then retired. [`TripId::USER`] takes back a car that is being
    /// handed back.
    Take(TripId),
    /// Starts in a new car, at rest in the lane nearest to a place.
    Start(DVec2),
    /// Puts the user's car, or a new one, exactly at a place, whatever the traffic. Vehicles in its way are retired.
    Place(CarPlacement),
    /// Hands the car back to an AI driver, who steers it into a lane and starts a random trip.
    Release,
    /// Puts the car at rest in the nearest free place in a lane.
    Reset,
}

impl DriveCommand {
    /// Whether the user is at the wheel of a car once this has been carried out, even if there was none before.
    pub(crate) fn begins_drive(&self) -> bool {
        matches!(self, Self::Take(_) | Self::Start(_) | Self::Place(_))
    }

    /// The place that the command names, if it names one.
    pub(crate) fn position(&self) -> Option<DVec2> {
        match self {
            Self::Start(place) => Some(*place),
            Self::Place(placement) => Some(placement.centre.truncate()),
            Self::Controls(_) | Self::Take(_) | Self::Release | Self::Reset => None,
        }
    }
}

/// The reason for which a command has changed nothing.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum DriveError {
    #[error("vehicle {0} is not a car on the road")]
    NoSuchCar(u64),
    #[error("no car is being driven")]
    NotDriving,
    #[error("a car is being driven already")]
    AlreadyDriving,
    #[error("no lane has room for the car")]
    NoRoom,
}
