//! Who waits for whom, which tells a wait that will end by itself from being stuck.

use super::following::{BindingConstraint, scan_constraints};
use super::lane_suitability::is_at_waiting_place;
use super::ring_order::lanes_round_ring;
use super::single_track::holds_back;
use crate::roads::Network;
use crate::roads::network::LaneId;
use crate::traffic::ids::{TripId, VehicleId};
use crate::traffic::state::occupant::OccupantRole;
use crate::traffic::state::vehicles::{Activity, AdmissionRefusal};
use crate::traffic::traffic_state::TrafficState;

/// A chain longer than this is followed no further, and is assumed to be moving somewhere.
pub(super) const MAX_CHAIN_LENGTH: usize = 4096;
/// A user's car that has stood for this long, which outlasts a red light, is taken to block the road.
const USER_BLOCKAGE_S: f32 = 120.0;

/// What a chain of vehicles that wait for each other ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WaitCause {
    /// Something that ends by itself: a red light, a gap still to come, or traffic that is moving.
    Temporary,
    /// A vehicle that has broken down, a closed road, or a user's car that stays in the way.
    Blockage,
    /// The chain comes back on itself.
    Gridlock,
}

/// The vehicle that a standing one directly waits for, or else the cause of its wait.
pub(crate) fn waits_for(network: &Network, state: &TrafficState, id: VehicleId) -> Result<VehicleId, WaitCause> {
    let (vehicle, occupancy) = (&state.vehicles[id], &state.occupancy);
    match vehicle.activity {
        Activity::BrokenDown { .. } => return Err(WaitCause::Blockage),
        Activity::Driving | Activity::PullingOver { .. } if state.motion.is_standing(id) => {}
        _ if state.vehicles.trip(id).id() == TripId::USER => return Err(WaitCause::Blockage),
        _ => return Err(WaitCause::Temporary),
    }
    match (scan_constraints(network, state, id).binding_constraint().1, vehicle.refusal) {
        (BindingConstraint::Leader(leader), _) if occupancy[leader].role == OccupantRole::Reservation => {
            Err(WaitCause::Temporary)
        }
        (BindingConstraint::Leader(leader), _) => Ok(occupancy[leader].vehicle),
        (BindingConstraint::UserCar, _) | (_, Some(AdmissionRefusal::UserCar)) => {
            let has_stopped_for_good = state.user.sighting().is_some_and(|user| user.standing_s > USER_BLOCKAGE_S);
            Err(if has_stopped_for_good { WaitCause::Blockage } else { WaitCause::Temporary })
        }
        _ if occupancy.foremost(id).is_held_at_entry => {
            holds_back(network, state, occupancy.foremost(id)).ok_or(WaitCause::Temporary)
        }
        (_, Some(AdmissionRefusal::GiveWay(other) | AdmissionRefusal::Oncoming(other))) => Ok(other),
        (_, Some(AdmissionRefusal::NoRoom(lane)))
            if let Some(holder) = state.promises.holder(network, lane, state.clock.now())
                && holder != id
                && state.vehicles.is_on_road(holder)
                && state.vehicles[holder].refusal != vehicle.refusal =>
        {
            Ok(holder)
        }
        (_, Some(AdmissionRefusal::NoRoom(lane))) if network.lanes[lane].ring.is_some() => {
            next_on_ring(network, state, lane).ok_or(WaitCause::Temporary)
        }
        (_, Some(AdmissionRefusal::NoRoom(lane))) => {
            occupancy.queue(lane).last.map(|last| occupancy[last].vehicle).ok_or(WaitCause::Temporary)
        }
        (_, Some(AdmissionRefusal::RoadClosed | AdmissionRefusal::NoRoute)) => Err(WaitCause::Blockage),
        // The vehicle has stopped short of its leader or of a breakdown, to keep room to steer out.
        (_, None)
            if vehicle.lane_change_intent.is_some_and(|intent| intent.is_for_turn)
                && !is_at_waiting_place(network, state, id)
                && let Some(leader) = occupancy.current(id).ahead =>
        {
            Ok(occupancy[leader].vehicle)
        }
        (_, None) => {
            let own = occupancy.current(id);
            occupancy
                .breakdown_ahead(own.lane, own.nose_m())
                .map(|(_, breakdown)| breakdown.vehicle)
                .ok_or(WaitCause::Temporary)
        }
        _ => Err(WaitCause::Temporary),
    }
}

/// The first vehicle on a roundabout from the start of a lane onward.
fn next_on_ring(network: &Network, state: &TrafficState, first: LaneId) -> Option<VehicleId> {
    let last = lanes_round_ring(network, first).find_map(|lane| state.occupancy.queue(lane).last)?;
    Some(state.occupancy[last].vehicle)
}

/// Whether the chain of waits from the vehicle `id` leads to `other`.
pub(super) fn waits_in_the_end_for(network: &Network, state: &TrafficState, id: VehicleId, other: VehicleId) -> bool {
    let chain = std::iter::successors(Some(id), |&waiting| waits_for(network, state, waiting).ok());
    chain.take(MAX_CHAIN_LENGTH).any(|waited_for| waited_for == other)
}

/// Whether the chain of waits from a vehicle comes back on itself, and nobody in it has moved for a time. A slow jam
/// often forms a circle for a few seconds.
pub(super) fn has_been_locked_for(network: &Network, state: &TrafficState, id: VehicleId, duration_s: f32) -> bool {
    let chain = std::iter::successors(Some(id), |&waiting| waits_for(network, state, waiting).ok());
    wait_cause(network, state, id) == WaitCause::Gridlock
        && chain.take(MAX_CHAIN_LENGTH).all(|waiting| state.standing_s(waiting) >= duration_s)
}

/// Follows the chain of waits from a vehicle to its head. Brent's algorithm detects a cycle.
pub(crate) fn wait_cause(network: &Network, state: &TrafficState, id: VehicleId) -> WaitCause {
    let (mut checkpoint, mut current) = (id, id);
    for steps in 1..MAX_CHAIN_LENGTH {
        current = match waits_for(network, state, current) {
            Ok(next) if next == checkpoint => return WaitCause::Gridlock,
            Ok(next) => next,
            Err(cause) => return cause,
        };
        if steps.is_power_of_two() {
            checkpoint = current;
        }
    }
    WaitCause::Temporary
}
