//! Breakdowns, their repair, and telling drivers that a road on their route has changed.

use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::ids::VehicleId;
use crate::traffic::motion::kinematics::STANDING_M_S;
use crate::traffic::state::occupant::OccupantRole;
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// A failing vehicle coasts to at least this far from both junctions, where others can get round it.
pub(crate) const CLEAR_OF_JUNCTIONS_M: f32 = 32.0;

/// Breaks a vehicle down at the first place that it can coast to, if its lane has one.
pub(crate) fn break_down_if_possible(network: &Network, state: &mut TrafficState, id: VehicleId, duration_s: f32) {
    if let Some(stop_at_m) = coasting_stop_m(network, state, id, 0.0) {
        break_down(network, state, id, stop_at_m, duration_s);
    }
}

/// Breaks down the first vehicle on a lane that can coast to a stop at a position. Returns whether there was one.
pub(crate) fn break_down_at(
    network: &Network,
    state: &mut TrafficState,
    (lane, position_m): (LaneId, f32),
    duration_s: f32,
) -> bool {
    let occupancy = &state.occupancy;
    let on_lane =
        occupancy.front_to_back(lane).filter(|(id, occupant)| occupancy.chain(occupant.vehicle).current == *id);
    let found = { on_lane }.find_map(|(_, occupant)| {
        let stop_at_m = coasting_stop_m(network, state, occupant.vehicle, position_m)?;
        let first_allowed_m = network.lanes[lane].clear_line_m + CLEAR_OF_JUNCTIONS_M + occupant.rear_m;
        (stop_at_m <= position_m.max(first_allowed_m)).then_some((occupant.vehicle, stop_at_m))
    });
    found.map(|(id, stop_at_m)| break_down(network, state, id, stop_at_m, duration_s)).is_some()
}

/// The position nearest `wanted_m` at which a vehicle can break down without stranding anyone in a junction.
fn coasting_stop_m(network: &Network, state: &TrafficState, id: VehicleId, wanted_m: f32) -> Option<f32> {
    let (vehicle, occupancy, own) = (&state.vehicles[id], &state.occupancy, state.occupancy.current(id));
    let lane = &network.lanes[own.lane];
    let is_cruising =
        vehicle.activity == Activity::Driving && occupancy.is_between_junctions(id) && vehicle.shift.is_none();
    let followers = std::iter::successors(own.behind, |&id| occupancy[id].behind).map(|id| &occupancy[id]);
    // A follower caught astride two lanes could neither finish its change nor start another.
    let strands_a_follower = followers.clone().any(|follower| occupancy.chain(follower.vehicle).old_lane.is_some());
    let queue_m: f32 = followers.map(|follower| follower.booked_m).sum();
    let soonest_m = (own.position_m + vehicle.driver.stopping_distance_m(state.motion.speed_m_s(id)))
        .max(lane.clear_line_m + own.rear_m + CLEAR_OF_JUNCTIONS_M.max(queue_m + CLEAR_OF_JUNCTIONS_M / 2.0));
    let latest_m = lane.stop_line_m - CLEAR_OF_JUNCTIONS_M - own.front_m;
    (is_cruising && !strands_a_follower && lane.ring.is_none() && !lane.is_single_track && soonest_m <= latest_m)
        .then(|| wanted_m.clamp(soonest_m, latest_m))
}

fn break_down(network: &Network, state: &mut TrafficState, id: VehicleId, stop_at_m: f32, duration_s: f32) {
    state.vehicles.break_down(id, stop_at_m, state.clock.after(duration_s));
    state.stats.breakdowns += 1;
    state.motion.wake(id);
    set_obstructing(network, state, id, true);
}

/// Lets a broken-down vehicle drive on once its time is up, unless someone is passing it.
pub(crate) fn repair_if_due(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let follower = state.occupancy.current(id).behind.map(|behind| &state.occupancy[behind]);
    let is_being_passed = follower.is_some_and(|follower| match follower.role {
        OccupantRole::Reservation => true,
        OccupantRole::LeavingLane => state.speed_of_m_s(follower) > STANDING_M_S,
        OccupantRole::Driving | OccupantRole::BrokenDown => false,
    });
    if state.clock.now() >= state.vehicles.trip(id).repaired_at && !is_being_passed {
        state.vehicles.set_activity(id, Activity::Driving);
        state.motion.reset_standing(id);
        set_obstructing(network, state, id, false);
    }
}

/// Ends the obstruction of a vehicle that is about to leave the road. Those who are passing it give up their places
/// behind it, where they would otherwise take their own places ahead of it for leaders.
pub(crate) fn remove_obstruction(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let mut next = state.occupancy.current(id).behind;
    while let Some(follower) = next.map(|id| &state.occupancy[id]).filter(|it| it.role == OccupantRole::LeavingLane) {
        let (vehicle, behind) = (follower.vehicle, follower.behind);
        if state.manoeuvres.is_passing(vehicle) {
            state.occupancy.leave_old_lane(network, vehicle);
            state.motion.wake(vehicle);
        }
        next = behind;
    }
    set_obstructing(network, state, id, false);
}

/// Marks a vehicle as an obstacle in its lane or no longer one, and updates whether its edge is blocked.
pub(crate) fn set_obstructing(network: &Network, state: &mut TrafficState, id: VehicleId, is_obstructing: bool) {
    state.occupancy.set_broken_down(id, is_obstructing);
    let edge = network.lanes[state.occupancy.current(id).lane].edge;
    let is_blocked = network.edges[edge].lanes.iter().all(|lane| state.occupancy.breakdown_ahead(lane, 0.0).is_some());
    state.travel_times.set_blocked(edge, is_blocked);
    outdate_routes_through(network, state, edge);
}

/// Makes every driver whose route uses an edge look for a better one.
pub(crate) fn outdate_routes_through(network: &Network, state: &mut TrafficState, edge: EdgeId) {
    for id in state.vehicles.slots() {
        if state.vehicles.is_on_road(id) && state.routes[id].all_edges(network).any(|own| own == edge) {
            state.routes.set_outdated(id, true);
            state.motion.wake(id);
        }
    }
}
