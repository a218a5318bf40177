//! The data behind the debug views of junction claims, waits and congestion.

use glam::DVec3;

use super::view::vehicle_view;
use crate::roads::Network;
use crate::roads::network::{ConnectorId, LaneId};
use crate::traffic::decide::following::{BindingConstraint, scan_constraints};
use crate::traffic::decide::wait_chain::{WaitCause, wait_cause, waits_for};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::claims::JunctionClaim;
use crate::traffic::state::occupant::OccupantRole;
use crate::traffic::traffic_state::TrafficState;

/// The length of lane that one vehicle takes when the lane is just at capacity.
const SPACING_AT_CAPACITY_M: f32 = 12.0;

/// A vehicle's claim on a junction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClaimView {
    pub connector: ConnectorId,
    /// The length of the connector that the vehicle's tail has left behind, and so released.
    pub released_m: f32,
    /// Whether an earlier claim or a leader is holding the vehicle back.
    pub held: bool,
}

/// One step in a chain of waiting vehicles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WaitView {
    /// The position of the vehicle that waits.
    pub waiter: DVec3,
    /// The position of the vehicle that it waits for, unless it is at the head of its chain.
    pub awaited: Option<DVec3>,
    pub cause: WaitCause,
}

pub(super) fn claim_view(network: &Network, state: &TrafficState, claim: &JunctionClaim) -> ClaimView {
    let holder = &state.occupancy[claim.occupant];
    let (acceleration_m_s2, cause) = scan_constraints(network, state, holder.vehicle).binding_constraint();
    ClaimView {
        connector: claim.connector,
        released_m: (holder.tail_m() + claim.connector_length_m).clamp(0.0, claim.connector_length_m),
        held: matches!(cause, BindingConstraint::Leader(_))
            && acceleration_m_s2 < 0.1
            && state.speed_of_m_s(holder) < 3.0,
    }
}

pub(super) fn wait_view(network: &Network, state: &TrafficState, id: VehicleId) -> WaitView {
    let centre = |id| vehicle_view(network, state, id).pose.centre;
    WaitView {
        waiter: centre(id),
        awaited: waits_for(network, state, id).ok().map(centre),
        cause: wait_cause(network, state, id),
    }
}

/// A lane's congestion, from 0 if it flows or is empty to 1 if it is jammed from end to end.
pub(super) fn congestion(network: &Network, state: &TrafficState, id: LaneId) -> f32 {
    let lane = &network.lanes[id];
    let occupants = state.occupancy.front_to_back(id).map(|(_, occupant)| occupant);
    let on_lane = occupants.filter(|occupant| occupant.position_m >= 0.0 && occupant.role != OccupantRole::Reservation);
    let slowness = on_lane.map(|occupant| (1.0 - state.speed_of_m_s(occupant) / lane.speed_limit_m_s).max(0.0));
    let jammed_m: f32 = slowness.map(|slowness| SPACING_AT_CAPACITY_M * slowness.powi(2)).sum();
    (jammed_m / lane.path.length_m.max(3.0 * SPACING_AT_CAPACITY_M)).min(1.0)
}
