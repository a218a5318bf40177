//! Keeps a circle of lanes from filling up, and sets one moving that has.
//!
//! A circle of queues, each headed by a vehicle that waits for room in the next, keeps moving as long as it has room for
//! one vehicle: whoever takes that room leaves as much behind. So the last room in such a circle is kept for its own
//! vehicles, and is refused to those that would join it from outside. If a circle fills all the same, its junctions
//! serve as the missing room: a vehicle moves up into one, and the room that it leaves travels back round to its exit.

use super::lane_plan::best_connector;
use super::ring_order::lanes_round_ring;
use super::room::{NOTABLE_WAIT_S, can_wait_on, spare_room_m, unbooked_m};
use super::wait_chain::{MAX_CHAIN_LENGTH, waits_for};
use crate::roads::Network;
use crate::roads::network::LaneId;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::traffic_state::TrafficState;

/// A lane with less room than this left cannot take the longest vehicle.
const LONGEST_VEHICLE_ROOM_M: f32 = 13.0;
/// Circles of more lanes than this are not looked for.
const MAX_CIRCLE_LANES: usize = 64;

/// Whether a lane is so full that the next vehicle to join it may take the last room in a circle.
#[inline]
pub(crate) fn may_fill_up(network: &Network, state: &TrafficState, lane: LaneId) -> bool {
    unbooked_m(network, state, lane) < 2.0 * LONGEST_VEHICLE_ROOM_M
}

fn room_needed_m(state: &TrafficState, id: VehicleId) -> f32 {
    state.vehicles.type_of(id).body.length_m + JAM_GAP_M
}

/// Whether a vehicle that joined the queue of `lane` would take the last room in a circle that it is not part of. One that
/// `has_waited_long` may take it all the same, unless the circle already uses a junction for want of room.
#[inline]
pub(crate) fn must_leave_room(
    network: &Network,
    state: &TrafficState,
    (id, lane): (VehicleId, LaneId),
    has_waited_long: impl Fn() -> bool,
) -> bool {
    let own_lane = state.occupancy.foremost(id).lane;
    let room_left_m = unbooked_m(network, state, lane) - room_needed_m(state, id);
    // A vehicle that waits on a roundabout blocks every road there, so it is never held back.
    if room_left_m >= LONGEST_VEHICLE_ROOM_M || network.lanes[own_lane].ring.is_some() {
        return false;
    }
    let (mut current, mut is_overbooked) = (lane, false);
    for _ in 0..MAX_CIRCLE_LANES {
        let Some(head) = state.occupancy.first_waiting(current) else { return false };
        match next_queueing_lane(network, state, head.vehicle) {
            Some(next) if next == lane => {
                return room_left_m < room_needed_m(state, head.vehicle) && (is_overbooked || !has_waited_long());
            }
            Some(next) if next != own_lane && unbooked_m(network, state, next) < room_needed_m(state, head.vehicle) => {
                is_overbooked |= unbooked_m(network, state, next) + network.lanes[next].overflow_m < 0.0;
                current = next;
            }
            _ => return false,
        }
    }
    false
}

/// The next lane on a vehicle's route in which it needs room: the first that can hold it and is not on a roundabout.
pub(super) fn next_queueing_lane(network: &Network, state: &TrafficState, id: VehicleId) -> Option<LaneId> {
    let mut via = state.routes.lane_plan(id).next_connector?;
    for depth in 1..=state.routes[id].edges.len() {
        let to = network.connectors[via].to;
        if network.lanes[to].ring.is_none() && can_wait_on(state.vehicles.type_of(id), &network.lanes[to]) {
            return Some(to);
        }
        via = best_connector(network, state, id, to, depth)?;
    }
    None
}

/// The jammed lane by which a vehicle would leave a roundabout, if the vehicles already on the ring will take all the
/// room in it. The vehicle would then stand on the ring, and block those whose exits are free.
pub(super) fn jammed_ring_exit(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    entered: LaneId,
) -> Option<LaneId> {
    let exit = next_queueing_lane(network, state, id)?;
    // An empty exit is not jammed, although the waits of those who are refused here would make it seem so for ever.
    let head_stood_s = state.standing_s(state.occupancy[state.occupancy.queue(exit).first?].vehicle);
    if state.promises.longest_wait_s(network, exit, state.clock).max(head_stood_s) < NOTABLE_WAIT_S {
        return None;
    }
    let circulating = lanes_round_ring(network, entered).flat_map(|lane| state.occupancy.front_to_back(lane));
    let rivals = circulating.filter(|(_, other)| {
        !other.is_admitted_onward() && next_queueing_lane(network, state, other.vehicle) == Some(exit)
    });
    let needed_m: f32 = rivals.map(|(_, other)| other.vehicle).chain([id]).map(|id| room_needed_m(state, id)).sum();
    (spare_room_m(network, state, exit, Some(id)) < needed_m).then_some(exit)
}

/// Whether a vehicle is part of a circle of waits, and could stand in the junction ahead without being in the way of
/// any other vehicle of that circle.
pub(super) fn can_set_circle_moving(network: &Network, state: &TrafficState, id: VehicleId) -> bool {
    let turn_of = |id: VehicleId| Some((state.routes.lane_plan(id).next_connector?, state.vehicles.type_of(id).size()));
    let Some(own_turn) = turn_of(id) else { return false };
    let junction = network.connectors[own_turn.0].junction;
    let crosses = |other: VehicleId| {
        let (foremost, size) = (state.occupancy.foremost(other), state.vehicles.type_of(other).size());
        let asked = turn_of(other).filter(|_| state.occupancy.is_first_waiting(foremost));
        let held = state.occupancy.occupants_of(other).filter_map(|(_, occupant)| Some((occupant.via?, size)));
        held.chain(asked).any(|turn| {
            let (connector, own) = (&network.connectors[turn.0], &network.connectors[own_turn.0]);
            // Whoever is already on the way to the same exit is simply followed.
            connector.junction == junction
                && connector.to != own.to
                && network.junctions[junction].conflict(turn, own_turn).is_some()
        })
    };
    let chain = std::iter::successors(Some(id), |&waiting| waits_for(network, state, waiting).ok());
    chain.skip(1).take(MAX_CHAIN_LENGTH).find(|&other| other == id || crosses(other)) == Some(id)
}
