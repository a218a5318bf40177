//! Who waits for whom, which is what tells a legitimate wait from being stuck.

use crate::roads::Network;
use crate::traffic::Traffic;
use crate::traffic::admission::Refusal;
use crate::traffic::following::Restraint;
use crate::traffic::queues::Role;
use crate::traffic::vehicle::{Task, VehicleId};

/// What a chain of waiting vehicles ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WaitCause {
    /// Something that will pass by itself: a red light, a gap to come, traffic that is moving.
    Passing,
    /// A vehicle that has broken down, or a closed road.
    Blockage,
    /// The chain comes back on itself.
    Circle,
}

/// Chains longer than this are followed no further, and taken to be moving somewhere.
const LONGEST_CHAIN: usize = 4096;

impl Traffic {
    /// The vehicle that a standing one is directly waiting for, or else what it waits for.
    pub(in crate::traffic) fn waits_for(&self, network: &Network, id: VehicleId) -> Result<VehicleId, WaitCause> {
        let vehicle = &self.vehicles[id];
        match vehicle.task {
            Task::Broken { .. } => return Err(WaitCause::Blockage),
            Task::Driving | Task::PullingOver { .. } if vehicle.standing > 0 => {}
            _ => return Err(WaitCause::Passing),
        }
        match (self.outlook(network, id).verdict().1, vehicle.refusal) {
            (Restraint::Leader(place), _) => match &self.queues.places[place] {
                held if held.role == Role::Held => Err(WaitCause::Passing),
                leader => Ok(leader.vehicle),
            },
            (_, Some(Refusal::GiveWay(other))) => Ok(other),
            (_, Some(Refusal::NoRoom(lane))) => {
                self.queues.lanes[lane].last.map(|last| self.queues.places[last].vehicle).ok_or(WaitCause::Passing)
            }
            (_, Some(Refusal::Closed | Refusal::NoRoute)) => Err(WaitCause::Blockage),
            _ => Err(WaitCause::Passing),
        }
    }

    /// Follows the chain to its head, finding a circle by Brent's method.
    pub(in crate::traffic) fn wait_cause(&self, network: &Network, id: VehicleId) -> WaitCause {
        let (mut marker, mut walker) = (id, id);
        for steps in 1..LONGEST_CHAIN {
            walker = match self.waits_for(network, walker) {
                Ok(next) if next == marker => return WaitCause::Circle,
                Ok(next) => next,
                Err(cause) => return cause,
            };
            if steps.is_power_of_two() {
                marker = walker;
            }
        }
        WaitCause::Passing
    }
}
