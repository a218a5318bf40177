//! What one phase of a tick hands to the next. The lists are kept between ticks only so that a tick does not allocate.

use glam::DVec2;

use super::commit::contention::JunctionContention;
use super::decide::requests::DriverRequest;
use super::ids::VehicleId;
use super::motion::plan::NewPlan;
use super::motion::schedule::DueVehicle;
use super::motion::slot_mask::SLICE_VEHICLES;

/// A slice's lists keep room for a quarter of its vehicles. All of them decide at once only after an edit.
const USUAL_DUE: usize = SLICE_VEHICLES / 4;
/// Most decisions ask for nothing.
const USUAL_REQUESTS: usize = USUAL_DUE / 4;

/// The phase of a tick that comes next, with the slice that it has reached. The phases are in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TickPhase {
    Begin,
    Progress(usize),
    Decide(usize),
    Commit(usize),
    Route,
    Plan(usize),
    Drive(usize),
    Publish,
    Walk,
    /// The user's car moves only when the tick is due, so that it has the latest controls.
    DriveUserCar,
    /// The tick is over. It stays in this phase until it is due, if a command made it finish early.
    Done,
}

pub(super) struct TickScratch {
    /// The vehicles whose light has just turned green.
    pub released: Vec<VehicleId>,
    pub slices: Vec<SliceScratch>,
    pub contention: JunctionContention,
}

/// The lists of one slice, each in the order of the vehicles' ids.
pub(super) struct SliceScratch {
    /// The vehicles that decide on this tick.
    pub due: Vec<DueVehicle>,
    /// The due vehicles whose records must be brought up to date first.
    pub to_update: Vec<VehicleId>,
    pub requests: Vec<(VehicleId, DriverRequest)>,
    /// The vehicles that may be at a standstill, with their positions.
    pub slow: Vec<(VehicleId, DVec2)>,
    pub plans: Vec<NewPlan>,
    pub speed_sum_m_s: f32,
}

impl TickScratch {
    pub(super) fn new() -> Self {
        Self { released: Vec::with_capacity(USUAL_DUE), slices: Vec::new(), contention: JunctionContention::default() }
    }

    pub(super) fn set_slice_count(&mut self, count: usize) {
        self.slices.resize_with(count, || SliceScratch {
            due: Vec::with_capacity(USUAL_DUE),
            to_update: Vec::with_capacity(USUAL_DUE),
            requests: Vec::with_capacity(USUAL_REQUESTS),
            slow: Vec::with_capacity(USUAL_DUE),
            plans: Vec::with_capacity(USUAL_DUE),
            speed_sum_m_s: 0.0,
        });
    }
}

impl SliceScratch {
    pub(super) fn clear(&mut self) {
        self.requests.clear();
        self.to_update.clear();
        self.slow.clear();
        self.plans.clear();
        self.plans.shrink_to(USUAL_DUE);
        self.requests.shrink_to(USUAL_REQUESTS);
    }
}
