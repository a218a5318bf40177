//! Junction control: the signals, signs and priority rules that decide the order in which vehicles are admitted.
//!
//! A new control needs a `JunctionControl` (what a scene asks for), a `JunctionKind` (what the junction gets), an
//! [`ApproachControl`] (what each arm faces) and its rule in [`obey_junction_control`]. The compiler then points to its
//! markings and signs in `roads/mesh`, and to its wait in a route's cost. The editor lists it in `CONTROL_BUTTONS`.

use super::room::inherited_wait_s;
use crate::roads::Network;
use crate::roads::network::{ApproachControl, ConnectorId, JunctionKind, PriorityRank};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::model::junction_gap_acceptance::{self, PriorityApproach};
use crate::traffic::state::occupant::{Occupant, OccupantRole};
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::traffic_state::TrafficState;

/// A driver who gives way watches this many of the vehicles that are coming on each lane.
const VEHICLES_WATCHED: usize = 4;

/// The least time between two vehicles that enter a roundabout from one lane, in which the second driver looks
/// for itself.
const RING_FOLLOW_UP_S: f32 = 2.3;
/// A driver who has waited for a gap clears the junction on amber if it is this near to the line, and this slow.
const CLEARING_REACH_M: f32 = 10.0;
const CLEARING_SPEED_M_S: f32 = 2.0;
/// The extra time for which a driver who gives way at signals stays patient.
const SIGNAL_PATIENCE_S: f32 = 90.0;
/// The wait of a vehicle further back in a jam makes a driver this much as impatient as a wait of its own. At full
/// weight, any side road with a long queue would take the junction from the main road.
const INHERITED_IMPATIENCE: f32 = 0.25;

/// Whether a vehicle may take the connector `via`, whose stop line is `to_line_m` ahead. `earlier` are the connectors
/// that it would cross first, in the same go.
pub(crate) fn obey_junction_control(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    (via, to_line_m): (ConnectorId, f32),
    earlier: &[ConnectorId],
) -> Result<(), AdmissionRefusal> {
    let connector = &network.connectors[via];
    let is_at_signalled_junction = |id: ConnectorId| {
        let (approach, junction) = (network.connectors[id].approach, network.connectors[id].junction);
        approach == ApproachControl::Signal && network.junctions[junction].kind == JunctionKind::Signals
    };
    match connector.approach {
        // Two junctions' signals with no room between them may never be green together, so only the first counts. Those
        // of a crossing always go back to green.
        ApproachControl::Signal
            if earlier.iter().any(|&it| is_at_signalled_junction(it)) && is_at_signalled_junction(via) => {}
        ApproachControl::Signal if !state.signals[connector.junction].admits(connector.signal_group) => {
            // Real drivers wait for a gap inside the junction, and so the first two get away at the end of the green.
            let has_waited = state.signals[connector.junction].lets_waiting_turn_clear(connector.signal_group)
                && to_line_m < CLEARING_REACH_M
                && state.motion.speed_m_s(id) < CLEARING_SPEED_M_S;
            return if has_waited { Ok(()) } else { Err(AdmissionRefusal::RedLight(via)) };
        }
        ApproachControl::Signal
            if state.signals[connector.junction].green_for_s(state.clock) < state.vehicles[id].driver.reaction_s
                && state.motion.is_standing(id) =>
        {
            return Err(AdmissionRefusal::Reacting);
        }
        // A vehicle that crosses several junctions in one go halts at a later stop sign while it holds its claims.
        ApproachControl::Stop
            if earlier.is_empty() && (!state.motion.is_standing(id) || to_line_m > 2.0 * LINE_MARGIN_M) =>
        {
            return Err(AdmissionRefusal::StopSign);
        }
        ApproachControl::Signal | ApproachControl::Stop | ApproachControl::GiveWay | ApproachControl::Free => {}
    }
    let is_protected = || {
        connector.approach == ApproachControl::Signal
            && state.signals[connector.junction].protects(connector.signal_group)
    };
    if connector.rank == PriorityRank::Major || is_protected() {
        return Ok(());
    }
    let enters_ring = earlier.is_empty() && network.lanes[connector.to].ring.is_some();
    enters_ring
        .then(|| leader_within_follow_up(network, state, via))
        .flatten()
        .or_else(|| vehicle_with_priority(network, state, id, via, to_line_m))
        .map_or(Ok(()), |other| Err(AdmissionRefusal::GiveWay(other)))
}

/// The last vehicle to take a connector, if it was admitted less than the follow-up time ago.
fn leader_within_follow_up(network: &Network, state: &TrafficState, via: ConnectorId) -> Option<VehicleId> {
    let claim =
        state.occupancy.claims(network.connectors[via].junction).iter().rfind(|claim| claim.connector == via)?;
    let leader = state.occupancy[claim.occupant].vehicle;
    (state.clock.seconds_since(state.vehicles[leader].last_admission) < RING_FOLLOW_UP_S).then_some(leader)
}

/// A vehicle that has priority over the connector `via`, and would arrive within the gap that the driver wants.
fn vehicle_with_priority(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    via: ConnectorId,
    to_line_m: f32,
) -> Option<VehicleId> {
    let connector = &network.connectors[via];
    let (junction, own_edge) = (&network.junctions[connector.junction], network.lanes[connector.from].edge);
    let is_signalled = connector.approach == ApproachControl::Signal;
    // At signals a long wait usually ends with a protected phase, so impatience sets in later.
    let inherited_s = inherited_wait_s(network, state, state.occupancy.foremost(id).lane);
    let waited_s = state.standing_s(id).max(INHERITED_IMPATIENCE * inherited_s)
        - if is_signalled { SIGNAL_PATIENCE_S } else { 0.0 };
    let gap_s = junction_gap_acceptance::wanted_gap_s(connector.critical_gap_s, waited_s)?;
    let needed_s = time_until_entry_s(network, state, id, via, to_line_m) + gap_s;
    let own_size = state.vehicles.type_of(id).size();

    let other_edges = junction.arms.iter().filter_map(|arm| arm.incoming).filter(|&edge| edge != own_edge);
    for lane in other_edges.flat_map(|edge| network.edges[edge].lanes.iter()) {
        let queue = state.occupancy.front_to_back(lane).map(|(_, occupant)| occupant);
        let waiting =
            queue.filter(|occupant| !occupant.is_admitted_onward() && occupant.role != OccupantRole::LeavingLane);
        // Nobody can come from behind a vehicle that is itself held up.
        for other in waiting.take(VEHICLES_WATCHED).take_while(|other| !is_held_up(state, other)) {
            let Some(other_via) = state.routes.lane_plan(other.vehicle).next_connector else { continue };
            let theirs = &network.connectors[other_via];
            let is_stopped_by_signal = theirs.approach == ApproachControl::Signal
                && !state.signals[connector.junction].admits(theirs.signal_group);
            if theirs.from != lane
                || !junction.gives_way((via, connector.rank), (other_via, theirs.rank))
                || is_stopped_by_signal
            {
                continue;
            }
            let Some(conflict) = junction.conflict((other_via, other.size()), (via, own_size)) else { continue };
            let approach = PriorityApproach {
                distance_m: network.lanes[lane].path.length_m + conflict.entry_m - other.position_m,
                speed_m_s: state.motion.speed_m_s(other.vehicle),
                acceleration_m_s2: state.vehicles[other.vehicle].driver.idm.acceleration_m_s2,
                entry_speed_m_s: theirs.entry_speed_m_s,
            };
            if approach.arrives_within(needed_s) {
                return Some(other.vehicle);
            }
        }
    }
    None
}

/// The time until the vehicle has reached its stop line and those already admitted are out of its way.
fn time_until_entry_s(network: &Network, state: &TrafficState, id: VehicleId, via: ConnectorId, to_line_m: f32) -> f32 {
    let (connector, vehicle_type) = (&network.connectors[via], state.vehicles.type_of(id));
    let (junction, speed_m_s) = (&network.junctions[connector.junction], state.motion.speed_m_s(id));
    let to_line_s = junction_gap_acceptance::time_to_cover_s(
        to_line_m,
        (speed_m_s + connector.entry_speed_m_s.min(speed_m_s)) / 2.0,
    );
    let axle_at_line_m = connector.stop_line_m - vehicle_type.body.front_m();
    let to_clear_s = state.occupancy.claims(connector.junction).iter().filter_map(|claim| {
        let conflict = junction.conflict((via, vehicle_type.size()), (claim.connector, claim.size))?;
        let holder = &state.occupancy[claim.occupant];
        let to_go_m =
            conflict.exit_m.min(axle_at_line_m + conflict.lead_m) - holder.position_m - claim.connector_length_m;
        Some(junction_gap_acceptance::time_to_cover_s(to_go_m, state.motion.speed_m_s(holder.vehicle)))
    });
    to_clear_s.fold(to_line_s, f32::max)
}

/// Whether a vehicle on another approach will not reach the junction for now.
fn is_held_up(state: &TrafficState, occupant: &Occupant) -> bool {
    let is_refused = match state.vehicles[occupant.vehicle].refusal {
        None => {
            state.vehicles[occupant.vehicle].lane_change_intent.is_some() && state.motion.is_standing(occupant.vehicle)
        }
        Some(AdmissionRefusal::Reacting) => false,
        Some(AdmissionRefusal::RedLight(_) | AdmissionRefusal::NoRoom(_) | AdmissionRefusal::RoadClosed) => true,
        Some(_) => state.motion.is_standing(occupant.vehicle),
    };
    is_refused || occupant.is_obstacle() || !state.vehicles.is_driving(occupant.vehicle)
}
