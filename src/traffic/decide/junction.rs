//! Admission to junctions: a vehicle gets its claim and its room on the exit together, or waits at the stop line.
//!
//! Safety does not depend on who is admitted when, since a claim only ever follows the claims before it.
//! [`right_of_way`](super::right_of_way) only decides the order. A lane that is too short to hold the vehicle is
//! crossed in one go, so one request may cover several junctions.

use smallvec::SmallVec;

use super::blocked_junction::queue_across;
use super::gridlock::{jammed_ring_exit, must_leave_room, next_queueing_lane};
use super::kerb::can_pull_over_from;
use super::lane_plan::{best_connector, connector_with_room};
use super::lane_suitability::{last_chance_to_change_m, wait_for_lane_at_m};
use super::right_of_way::obey_junction_control;
use super::ring_order::must_follow_on_ring;
use super::room::{can_wait_on, has_room_after, unbooked_m};
use super::single_track::{can_overbook, oncoming_with_priority};
use super::user_car::must_wait_for_user;
use crate::roads::Network;
use crate::roads::network::{ApproachControl, ConnectorId, Lane, LaneId};
use crate::traffic::driver::Driver;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::state::lane_plan::LanePlan;
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::traffic_state::TrafficState;

/// At a merge everyone asks this long before arriving, whatever their speed, so that they go in order of arrival.
pub(crate) const MERGE_NOTICE_S: f32 = 8.0;

/// A driver on a short lane with less room left than this asks for its next junction from as far off as this.
const CROWDED_ROOM_M: f32 = 15.0;
pub(super) const EARLY_NOTICE_M: f32 = 70.0;

/// After standing this long, a driver checks for room on its exit even while it has no right of way.
pub(super) const LOOK_FOR_ROOM_S: f32 = 15.0;

/// After standing this long, a driver leaves its room only to an overbooked circle, or it could be passed over for ever.
const LONG_WAIT_S: f32 = 100.0;

/// A vehicle's request to cross the junctions ahead, with the answer that it gets in the state that was read.
#[derive(Default)]
pub(crate) struct AdmissionRequest {
    /// The connectors asked for, in driving order. In a refused request, they end where the search for room ended.
    pub connectors: SmallVec<[ConnectorId; 8]>,
    pub refusal: Option<AdmissionRefusal>,
    /// Whether the exit has room, but the vehicle leaves it to a circle of queues that would lock without it.
    pub leaves_room: bool,
    /// Whether the vehicle overbooks a single track, and so may go no further than the passing place at its start.
    pub is_held_at_entry: bool,
    /// The vehicle's lane plan once it is admitted, if that has been worked out ahead of the phase that one thread runs.
    pub lane_plan: Option<LanePlan>,
}

impl AdmissionRequest {
    pub(crate) fn is_granted(&self) -> bool {
        self.refusal.is_none() && !self.connectors.is_empty()
    }
}

/// Whether a vehicle is near enough to the end of `lane` to ask for the junction there.
#[inline]
pub(crate) fn is_time_to_ask(driver: &Driver, speed_m_s: f32, lane: &Lane, to_line_m: f32) -> bool {
    driver.is_within_horizon(speed_m_s, to_line_m) || lane.merges && to_line_m <= speed_m_s * MERGE_NOTICE_S
}

/// Whether a lane is short, and so full that the bookings in it would keep the next vehicle out.
#[inline]
pub(crate) fn is_crowded_short_lane(network: &Network, state: &TrafficState, lane: LaneId) -> bool {
    network.lanes[lane].is_short_piece && unbooked_m(network, state, lane) < CROWDED_ROOM_M
}

/// Whether a vehicle on a crowded short lane may ask for its next junction early, and so give up its booking. Only a
/// driver with priority and no signal may, since its claim then takes nothing from anyone.
#[inline]
pub(crate) fn may_ask_early(network: &Network, state: &TrafficState, id: VehicleId) -> bool {
    let is_free = |via: ConnectorId| network.connectors[via].approach == ApproachControl::Free;
    is_crowded_short_lane(network, state, state.occupancy.foremost(id).lane)
        && state.routes.lane_plan(id).next_connector.is_some_and(is_free)
}

/// The request is empty unless the vehicle is near its junction and everyone ahead of it has been admitted.
#[inline(always)]
pub(crate) fn request_admission(network: &Network, state: &TrafficState, id: VehicleId) -> AdmissionRequest {
    let (foremost, lane_plan) = (state.occupancy.foremost(id), state.routes.lane_plan(id));
    let (vehicle, lane) = (&state.vehicles[id], &network.lanes[foremost.lane]);
    let to_line_m = lane.stop_line_m - foremost.nose_m();
    let mut request = AdmissionRequest::default();
    // Nobody can change lanes ahead of an admitted vehicle, so one that is letting another in does not ask.
    let is_letting_in = || {
        vehicle.has_obligation
            && state.vehicles.trip(id).courtesy.is_some_and(|courtesy| courtesy.lane == foremost.lane)
    };
    if (is_time_to_ask(&vehicle.driver, state.motion.speed_m_s(id), lane, to_line_m)
        || to_line_m < EARLY_NOTICE_M && may_ask_early(network, state, id))
        && !lane_plan.ends_in_lane
        && !lane_plan.stops_here
        && !foremost.is_held_at_entry
        && wait_for_lane_at_m(network, state, id).is_none()
        && !is_letting_in()
    {
        request.refusal = match lane_plan.next_connector {
            None => has_missed_turn(network, state, id).then_some(AdmissionRefusal::NoRoute),
            Some(next) if state.occupancy.is_first_waiting(foremost) => {
                let next =
                    if lane_plan.other_exit_lanes != 0 { connector_with_room(network, state, id, next) } else { next };
                // Oncoming traffic is looked at last, so that a driver who is refused for it is otherwise ready to go.
                gather_connectors(network, state, id, (next, to_line_m), &mut request).err().or_else(|| {
                    let driven =
                        &request.connectors[..request.connectors.len() - usize::from(request.is_held_at_entry)];
                    let people = state.pedestrian_claims.block(&request.connectors, foremost.size(), state.clock.now());
                    let oncoming =
                        || oncoming_with_priority(network, state, id, driven).map(AdmissionRefusal::Oncoming);
                    let user = || must_wait_for_user(network, state, id, driven).then_some(AdmissionRefusal::UserCar);
                    people.map(AdmissionRefusal::Pedestrians).or_else(user).or_else(oncoming)
                })
            }
            Some(_) => None,
        };
    }
    request
}

/// Adds connectors to the request, starting with `via`, until one leads to a lane on which the vehicle can wait.
#[inline(never)]
fn gather_connectors(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    (mut via, mut to_line_m): (ConnectorId, f32),
    request: &mut AdmissionRequest,
) -> Result<(), AdmissionRefusal> {
    let mut right_of_way = Ok(());
    loop {
        let connector = &network.connectors[via];
        let exit = &network.lanes[connector.to];
        if state.travel_times.is_closed(exit.edge) {
            return Err(AdmissionRefusal::RoadClosed);
        }
        right_of_way = right_of_way
            .and_then(|()| obey_junction_control(network, state, id, (via, to_line_m), &request.connectors));
        request.connectors.push(via);
        right_of_way = right_of_way.and_then(|()| {
            must_follow_on_ring(network, state, id, &request.connectors)
                .map_or(Ok(()), |other| Err(AdmissionRefusal::GiveWay(other)))
        });
        // A driver who has stood for long looks for room even at a red light, so as to be promised room for the green.
        if right_of_way.is_err() && state.standing_s(id) < LOOK_FOR_ROOM_S {
            return right_of_way;
        }
        if let Some(lane) = queue_across(network, state, id, via) {
            return Err(AdmissionRefusal::NoRoom(lane));
        }
        let (depth, no_room) = (request.connectors.len(), Err(AdmissionRefusal::NoRoom(connector.to)));
        to_line_m += connector.path.length_m - connector.stop_line_m + exit.stop_line_m;
        if can_wait_on(state.vehicles.type_of(id), exit) {
            // A loop back into a vehicle's own passing place ends in the room that the vehicle leaves there. So does a
            // loop into any lane, but that passes over whoever was promised the room, and so only a lock allows it.
            let is_own_place = (exit.is_single_track || state.vehicles[id].may_overbook)
                && connector.to == state.occupancy.foremost(id).lane;
            if is_own_place && unbooked_m(network, state, connector.to) >= 0.0 {
                return right_of_way;
            }
            // A vehicle that would stand across several junctions lets the others in its circle try first.
            let has_waited_long = || state.standing_s(id) > LONG_WAIT_S;
            let is_first_to_try = || depth == 1 || connector.to == state.occupancy.foremost(id).lane;
            let may_stand_short = || exit.ring.is_none() && can_overbook(network, state, id, &request.connectors);
            if state.vehicles[id].may_overbook && (is_first_to_try() || has_waited_long()) && may_stand_short() {
                request.is_held_at_entry = exit.is_single_track;
                return right_of_way;
            }
            if !has_room_after(network, state, id, via) {
                return no_room;
            }
            let enters_ring = exit.ring.is_some() && network.lanes[state.occupancy.foremost(id).lane].ring.is_none();
            if enters_ring
                && network.lanes[connector.from].ring.is_none()
                && !state.vehicles[id].may_overbook
                && let Some(jammed) = jammed_ring_exit(network, state, id, connector.to)
            {
                return Err(AdmissionRefusal::NoRoom(jammed));
            }
            let joined = match (network.lanes[connector.from].ring, exit.ring) {
                (None, Some(_)) => next_queueing_lane(network, state, id),
                (_, None) => Some(connector.to),
                (Some(_), Some(_)) => None,
            };
            if let Some(lane) = joined.filter(|&lane| must_leave_room(network, state, (id, lane), has_waited_long)) {
                request.leaves_room = true;
                return Err(AdmissionRefusal::NoRoom(lane));
            }
            // On a small roundabout the next stop line may be too near to stop at.
            let stopping_m = state.vehicles[id].driver.stopping_distance_m(state.motion.speed_m_s(id));
            if exit.ring.is_none() || to_line_m > stopping_m + LINE_MARGIN_M {
                return right_of_way;
            }
        }
        let ends_trip = depth == state.routes[id].edge_count();
        // At the end of its trip a vehicle may follow others that leave the road there, except on a single track.
        let is_leaving = |id: VehicleId| ends_trip && !exit.is_single_track && state.routes.lane_plan(id).ends_in_lane;
        let mut queue = state.occupancy.back_to_front(connector.to).take_while(|(_, it)| !it.is_admitted_onward());
        if queue.any(|(_, other)| !is_leaving(other.vehicle)) {
            return no_room;
        }
        if ends_trip {
            return right_of_way;
        }
        let Some(next) = best_connector(network, state, id, connector.to, depth) else {
            return Err(AdmissionRefusal::NoRoute);
        };
        via = next;
    }
}

/// Whether a vehicle whose lane has no connector onto its route is now too near the line to change lanes or pull over.
fn has_missed_turn(network: &Network, state: &TrafficState, id: VehicleId) -> bool {
    let foremost = state.occupancy.foremost(id);
    let lane = &network.lanes[foremost.lane];
    let earliest_m = foremost.position_m.max(lane.clear_line_m + foremost.size().envelope().rear_m);
    if state.routes[id].edges.is_empty() && foremost.is_in_outermost_lane(network) {
        !can_pull_over_from(network, state, id, earliest_m)
    } else {
        earliest_m > last_chance_to_change_m(network, state, id) || lane.ring.is_some()
    }
}
