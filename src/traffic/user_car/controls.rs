//! What the user tells the car. A drive is a list of these commands, each with its tick.

use glam::DVec2;

use crate::traffic::ids::TripId;
use crate::traffic::query::view::{Blinker, HeadLamps};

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DriveCommand {
    Controls(DriveControls),
    /// Takes over the car that is making a trip, which is then retired. [`TripId::USER`] takes back a car that is being
    /// handed back.
    Take(TripId),
    /// Starts in a new car, at rest in the lane nearest to a place.
    Start(DVec2),
    /// Hands the car back to an AI driver, who steers it into a lane and starts a random trip.
    Release,
    /// Puts the car at rest in the nearest free place in a lane.
    Reset,
}

/// A command, with the seconds from the start of the run at which it is given.
pub(crate) type TimedDriveCommand = (f64, DriveCommand);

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
