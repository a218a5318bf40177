//! Vehicles on a network.

mod kind;
mod settings;
mod view;

pub(crate) use kind::{Body, VehicleKind};
pub(crate) use settings::TrafficSettings;
pub(crate) use view::{Blinker, Pose, TripId, VehicleView};
