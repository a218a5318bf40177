//! The lists that one phase of a tick hands to the next. They are kept between ticks only so that a tick does not allocate.

use super::decide::requests::DriverRequest;
use super::ids::VehicleId;
use super::motion::schedule::DueVehicle;

pub(super) struct TickScratch {
    /// The vehicles whose light has just turned green.
    pub released: Vec<VehicleId>,
    /// The vehicles that decide on this tick, in the order of their ids.
    pub due: Vec<DueVehicle>,
    pub requests: Vec<(VehicleId, DriverRequest)>,
}

impl TickScratch {
    pub(super) fn with_capacity(vehicles: usize) -> Self {
        Self {
            released: Vec::with_capacity(vehicles),
            due: Vec::with_capacity(vehicles),
            requests: Vec::with_capacity(vehicles),
        }
    }
}
