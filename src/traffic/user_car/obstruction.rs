//! Enters a user's car that has stopped in the road in the lanes' queues as a breakdown, so that drivers change lanes,
//! pass it, turn round and reroute by the rules that they have for one.

use super::chassis::BODY;
use crate::roads::Network;
use crate::traffic::commit::breakdown::{remove_obstruction, set_obstructing};
use crate::traffic::ids::VehicleId;
use crate::traffic::motion::kinematics::Kinematics;
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::state::routes::Destination;
use crate::traffic::state::user_presence::LaneOverlap;
use crate::traffic::traffic_state::TrafficState;

/// Drivers give a car this long to move off, and this long where it may be waiting for a junction.
const PATIENCE_S: f32 = 5.0;
const PATIENCE_AT_JUNCTION_S: f32 = 120.0;
/// A car this near to a stop line or to the vehicle ahead is taken to be waiting its turn.
const WAITING_M: f32 = 15.0;

/// An occupant needs a vehicle's slot, so the car has a placeholder for each lane that it blocks.
#[derive(Default)]
pub(super) struct Obstruction {
    in_use: Vec<VehicleId>,
    spare: Vec<VehicleId>,
}

impl Obstruction {
    pub(super) fn update(&mut self, network: &Network, state: &mut TrafficState) {
        let Some(user) = state.user.sighting().filter(|user| user.standing_s >= PATIENCE_S) else {
            return self.clear(network, state);
        };
        let standing_s = user.standing_s;
        for cover in user.lanes.clone() {
            if self.in_use.iter().all(|&id| state.occupancy.current(id).lane != cover.lane)
                && let Some(follower) = place_in_queue(network, state, &cover, standing_s)
            {
                let id = self.spare.pop().unwrap_or_else(|| add_placeholder(network, state, &cover));
                let position_m = cover.tail_m + BODY.rear_overhang_m;
                let body = Occupant::body(id, &state.vehicles, cover.lane, position_m);
                state.occupancy.add_vehicle(Occupant { front_m: cover.nose_m - position_m, ..body }, follower);
                set_obstructing(network, state, id, true);
                self.in_use.push(id);
            }
        }
    }

    pub(super) fn clear(&mut self, network: &Network, state: &mut TrafficState) {
        for id in self.in_use.drain(..) {
            remove_obstruction(network, state, id);
            state.occupancy.remove_vehicle(network, id);
            self.spare.push(id);
        }
    }
}

/// The follower that the car would have, if it can count as a breakdown in a lane now.
fn place_in_queue(
    network: &Network,
    state: &TrafficState,
    cover: &LaneOverlap,
    standing_s: f32,
) -> Option<Option<OccupantId>> {
    let (lane, occupancy) = (&network.lanes[cover.lane], &state.occupancy);
    if lane.ring.is_some()
        || lane.is_single_track
        || cover.tail_m < lane.clear_line_m
        || cover.nose_m > lane.stop_line_m
    {
        return None;
    }
    let is_in_order = occupancy.front_to_back(cover.lane).all(|(_, other)| {
        let is_behind = other.nose_m() < cover.tail_m;
        let is_cruising = !other.is_admitted_onward() && occupancy.chain(other.vehicle).old_lane.is_none();
        state.manoeuvres.get(other.vehicle).is_none()
            && (other.tail_m() > cover.nose_m + WAITING_M || is_behind && is_cruising)
    });
    let may_wait_for_junction = lane.stop_line_m - cover.nose_m < WAITING_M && standing_s < PATIENCE_AT_JUNCTION_S;
    (is_in_order && !may_wait_for_junction).then(|| occupancy.neighbours_at(cover.lane, cover.tail_m).1)
}

/// Gives every owner of state a record for a vehicle that stands for ever, and is never on the road.
fn add_placeholder(network: &Network, state: &mut TrafficState, cover: &LaneOverlap) -> VehicleId {
    let (id, edge) = (state.vehicles.add_user_placeholder(), network.lanes[cover.lane].edge);
    state.standstills.add(id);
    state.routes.add(network, id, (edge, &[], Destination::off_end_of(edge)), &state.travel_times);
    state.motion.add(id, Kinematics { standing_ticks: 1, ..Kinematics::default() });
    state.motion.remove(id);
    id
}
