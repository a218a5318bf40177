//! Passing a breakdown in the oncoming lane, which the two directions take in turns and in platoons.
//!
//! Each vehicle that passes reserves its own stretch of the oncoming lane. The next in the queue may follow it at once,
//! until the oncoming traffic has waited long enough. That traffic then has the road for a time that suits its queue.

use super::reservations::{
    ManoeuvreRequest, RESERVATION_MARGIN_M, may_manoeuvre_here, position_beside_m, stretch_beside,
};
use super::room::assured_tail_m;
use crate::roads::{EnvelopeSize, Network};
use crate::traffic::ids::{TripId, VehicleId};
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::{MIN_LANE_CHANGE_S, pull_out_gap_m};
use crate::traffic::motion::kinematics::AT_REST_M_S;
use crate::traffic::state::manoeuvres::ManoeuvreKind;
use crate::traffic::state::occupant::{Occupant, OccupantId, OccupantRole};
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// A driver decides to pass within this distance of where it must pull out.
const DECISION_M: f32 = 22.0;
/// A driver may be this much faster than the speed of the pass when it decides.
const SPARE_SPEED_M_S: f32 = 2.0;
/// Nobody more joins a platoon once an oncoming vehicle has stood for this long.
const ONCOMING_PATIENCE_S: f32 = 55.0;
/// An oncoming vehicle that is further than this from the reserved stretch is not held up by a pass.
const ONCOMING_NOTICE_M: f32 = 80.0;
/// The stretch that the longest vehicle reserves ends this far beyond the breakdown.
const LONGEST_RETURN_M: f32 = 41.0;
/// A second breakdown leaves room to get round the first if it is this far beyond it in the oncoming lane.
const ONCOMING_BREAKDOWN_M: f32 = 20.0;

/// The geometry of one vehicle's pass.
pub(super) struct PassLayout {
    kind: ManoeuvreKind,
    /// The stretch of the oncoming lane that the pass takes.
    stretch: Occupant,
    /// The position of the nose once the vehicle is back in its lane.
    end_m: f32,
}

/// The last position of the rear axle from which a vehicle can steer round a breakdown.
pub(super) fn pull_out_position_m(state: &TrafficState, own: &Occupant, breakdown: &Occupant) -> f32 {
    breakdown.tail_m() - pull_out_gap_m(state.vehicles.type_of(own.vehicle).min_lane_change_m) - own.front_m
}

/// The breakdown that a vehicle is next in line to pass: the occupants between them have all begun their own passes.
pub(crate) fn next_to_pass(state: &TrafficState, own: &Occupant) -> Option<OccupantId> {
    let mut ahead = std::iter::successors(own.ahead, |&id| state.occupancy[id].ahead);
    let first = ahead.find(|&id| state.occupancy[id].role != OccupantRole::LeavingLane)?;
    (state.occupancy[first].role == OccupantRole::BrokenDown).then_some(first)
}

/// The pass that a vehicle can start now, if it has a breakdown ahead and it is its turn.
pub(crate) fn request_pass(network: &Network, state: &TrafficState, id: VehicleId) -> Option<ManoeuvreRequest> {
    let (occupancy, own, speed_m_s) = (&state.occupancy, state.occupancy.current(id), state.motion.speed_m_s(id));
    let breakdown = &occupancy[next_to_pass(state, own)?];
    let to_pull_out_m = pull_out_position_m(state, own, breakdown) - own.position_m;
    // A vehicle that has failed in a queue stands, but has yet to roll on to where it will stay.
    let has_arrived = matches!(
        state.vehicles[breakdown.vehicle].activity,
        Activity::BrokenDown { stop_at_m } if stop_at_m - breakdown.position_m < LINE_MARGIN_M
    ) || state.vehicles.trip(breakdown.vehicle).id() == TripId::USER;
    let is_ready = (0.0..DECISION_M).contains(&to_pull_out_m)
        && has_arrived
        && speed_m_s < state.vehicles.type_of(id).min_lane_change_m / MIN_LANE_CHANGE_S + SPARE_SPEED_M_S
        && state.motion.is_standing(breakdown.vehicle)
        && state.vehicles[id].shift.is_none()
        && !state.routes.is_at_stop(id)
        && occupancy.is_between_junctions(id);
    let layout = lay_out_pass(network, state, own, is_ready.then_some(breakdown)?)?;
    let leader = breakdown.ahead.map(|ahead| &occupancy[ahead]);
    // Even those who have been admitted may come to queue, since a U-turn can lead them into the reserved stretch.
    let ahead = std::iter::successors(leader, |other| other.ahead.map(|id| &occupancy[id]));
    let queue_tail_m = network.lanes[own.lane].stop_line_m - ahead.map(Occupant::queue_length_m).sum::<f32>();
    let needed_m = layout.end_m + 2.0 * JAM_GAP_M;
    if leader.is_some_and(|leader| assured_tail_m(network, state, leader) < needed_m || queue_tail_m < needed_m) {
        return None;
    }
    let request = ManoeuvreRequest::new(network, state, layout.kind, std::slice::from_ref(&layout.stretch))?;
    let oncoming = request.stretches[0].1.map(|id| &occupancy[id]);
    let held_up = oncoming.filter(|oncoming| layout.stretch.tail_m() - oncoming.nose_m() < ONCOMING_NOTICE_M);
    let follows_platoon = leader.is_some_and(|leader| state.manoeuvres.is_passing(leader.vehicle));
    let is_its_turn = held_up.is_none_or(|oncoming| match follows_platoon {
        true => state.standing_s(oncoming.vehicle) < ONCOMING_PATIENCE_S,
        false => may_manoeuvre_here(network, state, id),
    });
    // Only a vehicle at rest can wait for oncoming traffic to drive through first.
    (is_its_turn && (request.is_clear || speed_m_s < AT_REST_M_S)).then_some(request)
}

/// Plans the path round a broken-down vehicle through the oncoming lane, if the road and other breakdowns allow one.
pub(super) fn lay_out_pass(
    network: &Network,
    state: &TrafficState,
    own: &Occupant,
    breakdown: &Occupant,
) -> Option<PassLayout> {
    let (occupancy, lane) = (&state.occupancy, &network.lanes[own.lane]);
    let edge = &network.edges[lane.edge];
    let oncoming = network.edges[edge.opposite.filter(|_| edge.lanes.len() == 1 && !lane.is_single_track)?]
        .lanes
        .iter()
        .next_back()?;
    let shift_m = state.vehicles.type_of(own.vehicle).min_lane_change_m;
    let start_m = pull_out_position_m(state, own, breakdown);
    let return_m = (breakdown.nose_m() + own.rear_m - 0.1 * shift_m).max(start_m + shift_m);
    let end_m = return_m + shift_m + own.front_m;
    let ends_m = [start_m - own.rear_m - RESERVATION_MARGIN_M, end_m + RESERVATION_MARGIN_M];
    // Oncoming traffic is held far enough back for a long vehicle to join the platoon, where the road has room for
    // that.
    let for_any_vehicle_m = [ends_m[0], ends_m[1].max(breakdown.nose_m() + LONGEST_RETURN_M)];
    let stretch = stretch_beside(network, own, oncoming, for_any_vehicle_m)
        .or_else(|| stretch_beside(network, own, oncoming, ends_m))?;

    let beside = network
        .paths
        .at(&network.lanes[oncoming].path, position_beside_m(network, own.lane, breakdown.position_m, oncoming))
        .position;
    let centre = network.paths.at(&lane.path, network.paths.locate(&lane.path, breakdown.position_m, beside));
    let offset_m = centre.direction.perp_dot((beside - centre.position).as_vec2());
    let is_straight_enough = own.size() == EnvelopeSize::Light || centre.safe_speed_m_s >= lane.speed_limit_m_s;
    let ends_before_line = end_m + 2.0 * LINE_MARGIN_M < lane.stop_line_m;
    let is_open_until = |other: Option<(_, &Occupant)>, until_m: f32| {
        other.is_none_or(|(_, other)| other.tail_m() >= until_m + ONCOMING_BREAKDOWN_M)
    };
    let is_open = is_open_until(occupancy.breakdown_ahead(own.lane, breakdown.nose_m()), end_m)
        && is_open_until(occupancy.breakdown_ahead(oncoming, stretch.tail_m()), stretch.nose_m());
    let kind = ManoeuvreKind::Pass { offset_m, start_m, return_m };
    (ends_before_line && is_straight_enough && is_open).then_some(PassLayout { kind, stretch, end_m })
}
