//! Whether a lane has room for another vehicle.

use crate::roads::Network;
use crate::roads::network::{ConnectorId, Lane, LaneId};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::{self, FIRM_BRAKING_M_S2};
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::state::occupancy::RING_SPACING_M;
use crate::traffic::state::occupant::{Occupant, OccupantRole};
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleType;

/// This much of a roundabout always stays free, so that it cannot fill and lock.
const RING_SPARE_M: f32 = 12.0;
/// The last vehicle on a junction's exit is counted on to keep its speed for this long.
const EXIT_PROGRESS_S: f32 = 8.0;
/// A wait loses this much each time that it is passed on. Otherwise it would go round a circle of queues for ever.
const INHERITED_WAIT_LOSS_S: f32 = 2.0;
/// A wait for room that has lasted this long earns a promise of the next room, and is passed on.
pub(crate) const NOTABLE_WAIT_S: f32 = 20.0;
/// The queue behind an obstacle must leave this much room to steer round it.
const OBSTACLE_ROOM_M: f32 = 20.0;

/// Whether a vehicle may stand on a lane. Otherwise it must cross the lane and the junction after it in one go.
#[inline]
pub(crate) fn can_wait_on(vehicle_type: &VehicleType, lane: &Lane) -> bool {
    lane.ring.is_some() || lane.capacity_m() >= vehicle_type.body.length_m + JAM_GAP_M
}

/// Whether the lane after a connector, on which the vehicle [can wait](can_wait_on), can take the vehicle now.
pub(crate) fn has_room_after(network: &Network, state: &TrafficState, id: VehicleId, via: ConnectorId) -> bool {
    let connector = &network.connectors[via];
    let (length_m, exit) = (state.vehicles.type_of(id).body.length_m, &network.lanes[connector.to]);
    if let Some(ring) = exit.ring {
        let load_m = state.occupancy.ring_load_m(ring);
        let promised_m = state.promises.promised_m(network, connector.to, Some(id), state.clock.now());
        let fits = load_m + promised_m + length_m + RING_SPACING_M + RING_SPARE_M <= network.rings[ring].length_m;
        return network.lanes[connector.from].ring == exit.ring || fits || load_m + promised_m < 1.0;
    }
    // Whoever is promised room beyond a roundabout cannot get there before the vehicles that are already on it.
    let asker = match network.lanes[state.occupancy.foremost(id).lane].ring {
        Some(_) => state.promises.holder(network, connector.to, state.clock.now()),
        None => Some(id),
    };
    if spare_room_m(network, state, connector.to, asker) + exit.overflow_m < length_m + JAM_GAP_M {
        return false;
    }
    // Room that is sure to come may still take a while, and meanwhile the vehicle would block the junction.
    let promised_m = state.promises.promised_m(network, connector.to, asker, state.clock.now());
    let mut needed_tail_m = exit.clear_line_m + length_m + JAM_GAP_M + promised_m;
    for (_, occupant) in state.occupancy.back_to_front(connector.to) {
        if occupant.position_m >= 0.0 {
            let has_no_cross_traffic = network.junctions[connector.junction].arms.len() < 3 || exit.overflow_m > 0.0;
            let expected_tail_m = occupant.tail_m() + state.speed_of_m_s(occupant) * EXIT_PROGRESS_S;
            return has_no_cross_traffic || expected_tail_m >= needed_tail_m;
        }
        needed_tail_m += occupant.queue_length_m();
    }
    true
}

/// How long a vehicle at the head of its lane has stood, or if that is longer, how long another has waited for room in
/// that lane. The longest wait in a jam is thus passed on down the queues, and is served first at every merge.
#[inline]
pub(crate) fn waited_s(network: &Network, state: &TrafficState, id: VehicleId) -> f32 {
    state.standing_s(id).max(inherited_wait_s(network, state, state.occupancy.foremost(id).lane))
}

#[inline]
pub(crate) fn inherited_wait_s(network: &Network, state: &TrafficState, lane: LaneId) -> f32 {
    state.promises.longest_wait_s(network, lane, state.clock) - INHERITED_WAIT_LOSS_S
}

/// The position that a leader's tail is sure to reach, even if nobody more is admitted to the junction ahead.
pub(crate) fn assured_tail_m(network: &Network, state: &TrafficState, leader: &Occupant) -> f32 {
    if leader.is_admitted_onward() {
        return f32::MAX;
    }
    let (mut head_m, mut queue_m) = (network.lanes[leader.lane].stop_line_m, 0.0);
    for other in std::iter::successors(Some(leader), |other| other.ahead.map(|id| &state.occupancy[id])) {
        if other.is_obstacle() {
            head_m = other.tail_m() - OBSTACLE_ROOM_M;
        }
        // A driver who must change lanes for its turn may stop anywhere to wait for a gap.
        let may_stop = state.vehicles[other.vehicle].lane_change_intent.is_some_and(|intent| intent.is_for_turn);
        if may_stop {
            head_m = other.tail_m() + braking::stopping_distance_m(state.speed_of_m_s(other), FIRM_BRAKING_M_S2);
        }
        let halt_m = to_scheduled_stop_m(state, other).map(|to_halt_m| other.tail_m() + to_halt_m);
        head_m = halt_m.map_or(head_m, |halt_m| halt_m.min(head_m));
        if may_stop || halt_m.is_some() || other.is_obstacle() || other.is_admitted_onward() {
            break;
        }
        queue_m += other.booked_m;
    }
    leader.tail_m().max(head_m - queue_m)
}

/// The length of queue that can still join a lane at a position. Beyond a breakdown, the queue behind it takes no room.
pub(crate) fn room_at_m(
    network: &Network,
    state: &TrafficState,
    (lane, position_m): (LaneId, f32),
    asker: Option<VehicleId>,
) -> f32 {
    let is_behind =
        |(_, other): (_, &Occupant)| other.role == OccupantRole::BrokenDown && other.position_m < position_m;
    match state.occupancy.queue(lane).obstacles > 0 && state.occupancy.front_to_back(lane).any(is_behind) {
        true => unbooked_m(network, state, lane),
        false => spare_room_m(network, state, lane, asker),
    }
}

/// The length of a lane that nobody has booked, whatever obstacles there are in it.
#[inline]
pub(crate) fn unbooked_m(network: &Network, state: &TrafficState, lane: LaneId) -> f32 {
    network.lanes[lane].capacity_m() - state.occupancy.queue(lane).booked_m
}

/// The length of queue that can still join a lane from behind. Room that is promised counts only for its own `asker`.
pub(crate) fn spare_room_m(network: &Network, state: &TrafficState, lane: LaneId, asker: Option<VehicleId>) -> f32 {
    let mut spare_m = unbooked_m(network, state, lane);
    if state.occupancy.queue(lane).obstacles > 0 {
        let mut queue_behind_m = 0.0;
        for (_, occupant) in state.occupancy.back_to_front(lane) {
            if occupant.is_obstacle() {
                spare_m = spare_m
                    .min(occupant.tail_m() - OBSTACLE_ROOM_M - network.lanes[lane].clear_line_m - queue_behind_m);
            }
            queue_behind_m += occupant.booked_m;
        }
    }
    spare_m - state.promises.promised_m(network, lane, asker, state.clock.now())
}

/// The distance that a vehicle has left before a scheduled stop on the edge of one of its occupants.
#[inline]
pub(super) fn to_scheduled_stop_m(state: &TrafficState, own: &Occupant) -> Option<f32> {
    let stops_here = state.routes.lane_plan(own.vehicle).stops_here && !own.is_admitted_onward();
    let stop = stops_here.then(|| state.routes[own.vehicle].stops.last()).flatten()?;
    Some(if stop.leaves.is_some() { 0.0 } else { (stop.position_m - own.position_m).max(0.0) })
}
