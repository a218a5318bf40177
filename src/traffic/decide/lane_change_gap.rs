//! Whether a vehicle could move into the next lane now.
//!
//! A change begins only if it is safe and is sure to be finished: both leaders must be bound to move far enough,
//! whatever the junction ahead does. It never begins ahead of a vehicle that has been admitted to that junction.

use super::gaps::{LeaderTail, can_follow, deceleration_behind_m_s2};
use super::lane_suitability::{END_MARGIN_M, room_for_later_changes_m};
use super::room::{assured_tail_m, room_at_m, to_scheduled_stop_m};
use crate::roads::network::LaneId;
use crate::roads::{EnvelopeSize, Network};
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::{MIN_LANE_CHANGE_S, NOSE_CLEAR_SHARE, pull_out_gap_m};
use crate::traffic::model::mobil::{AccelerationGains, SAFE_BRAKING_M_S2};
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::traffic_state::TrafficState;

/// On a bend the distances along two lanes drift apart, by up to this share of the length that a change has to spare.
const BEND_DRIFT_SHARE: f32 = 0.1;
const MIN_DRIFT_M: f32 = 0.2;
const ROOM_TO_LEAVE_BUS_LANE_M: f32 = 50.0;

/// With more sideways acceleration than this from a bend, a change takes at least this longer time.
const NOTICEABLE_BEND_M_S2: f32 = 1.2;
const MIN_CHANGE_IN_BEND_S: f32 = 4.4;

/// A change does not begin where the two lanes draw apart or together faster than this.
const MAX_SIDEWAYS_STEP_M_S: f32 = 0.2;
/// Nor does one begin, even from rest, where the lanes are not parallel or a bend is slower than this. In a hairpin no
/// one point of the next lane lies beside the vehicle.
const MIN_PARALLEL_COSINE: f32 = 0.95;
const HAIRPIN_SPEED_M_S: f32 = 4.0;
/// Lanes are this far apart only where they are widened for a hairpin, and a change there can stall across them.
const MAX_LANES_APART_M: f64 = 6.0;
/// Two lanes whose centre lines are this much further apart than their usual width have been widened for a bend.
const WIDENED_M: f32 = 0.3;

/// A driver who is slower than this does not merge ahead of one who has stood for this time, and for longer than
/// itself.
const QUEUEING_M_S: f32 = 3.0;
pub(crate) const STARVED_S: f32 = 120.0;

/// A gap in the next lane that the vehicle could move into now.
pub(crate) struct TargetGap {
    pub lane: LaneId,
    pub position_m: f32,
    pub follower: Option<OccupantId>,
    /// The distance over which the change would be driven.
    pub length_m: f32,
    pub(super) gains: AccelerationGains,
    /// Whether slow traffic ahead would make the vehicle crawl or pause astride the two lanes.
    pub(super) would_stall: bool,
}

/// The reason for which a vehicle cannot change into a lane now.
pub(super) enum NoGap {
    /// The road does not allow a change here, whatever the traffic does.
    Road,
    /// The vehicle is too fast, or too near its own leader, to steer out.
    OwnLane,
    /// The traffic in the target lane is in the way. These are the vehicles that would be ahead and behind.
    Traffic { leader: Option<OccupantId>, follower: Option<OccupantId> },
}

/// Whether a vehicle's own lane leaves it room for the shortest change, without stalling behind its leader.
#[inline]
pub(super) fn has_room_in_own_lane(network: &Network, state: &TrafficState, own: &Occupant) -> bool {
    let at_speed_m = state.motion.speed_m_s(own.vehicle) * MIN_LANE_CHANGE_S;
    let shortest_m = state.vehicles.type_of(own.vehicle).min_lane_change_m.max(at_speed_m);
    shortest_m <= network.lanes[own.lane].stop_line_m - END_MARGIN_M - own.nose_m()
        && !would_stop_within(state, own, own.ahead.map(|id| &state.occupancy[id]), NOSE_CLEAR_SHARE * shortest_m)
}

/// Whether a leader would make a vehicle that changes lanes stop within a distance.
#[inline]
fn would_stop_within(state: &TrafficState, own: &Occupant, leader: Option<&Occupant>, distance_m: f32) -> bool {
    let duration_s = state.vehicles[own.vehicle].driver.lane_change_s;
    leader.is_some_and(|it| it.tail_m() - own.nose_m() + state.speed_of_m_s(it) * duration_s < distance_m + JAM_GAP_M)
}

#[inline(always)]
fn deceleration_m_s2(state: &TrafficState, follower: &Occupant, leader: Option<&Occupant>) -> f32 {
    deceleration_behind_m_s2(state, follower, leader.map(|leader| LeaderTail::of(state, leader)))
}

/// The deceleration that a leader or the user's car causes to the driver who weighs the lanes.
#[inline(always)]
fn own_deceleration_m_s2(state: &TrafficState, own: &Occupant, leader: Option<&Occupant>) -> f32 {
    let user =
        state.user.ahead_of(own).map(|(gap_m, speed_m_s)| LeaderTail { tail_m: own.nose_m() + gap_m, speed_m_s });
    deceleration_m_s2(state, own, leader).max(deceleration_behind_m_s2(state, own, user))
}

/// The gains of a change into an empty lane, which are the most that a driver counts on from any lane.
#[inline]
pub(super) fn gains_from_leaving(state: &TrafficState, own: &Occupant) -> AccelerationGains {
    let [leader, follower] = [own.ahead, own.behind].map(|id| id.map(|id| &state.occupancy[id]));
    AccelerationGains {
        own_m_s2: own_deceleration_m_s2(state, own, leader),
        new_follower_m_s2: 0.0,
        old_follower_m_s2: follower
            .map_or(0.0, |it| deceleration_m_s2(state, it, Some(own)) - deceleration_m_s2(state, it, leader)),
    }
}

/// The gap beside the occupant `old` in the lane `target`, or `None` if its gains are not worth a closer look.
#[inline]
pub(super) fn find_gap(
    network: &Network,
    state: &TrafficState,
    (old, target): (&Occupant, LaneId),
    from_leaving: AccelerationGains,
    is_worth_it: impl FnOnce(AccelerationGains) -> bool,
) -> Option<Result<TargetGap, NoGap>> {
    let (occupancy, path) = (&state.occupancy, &network.lanes[target].path);
    let guess_m = old.position_m * path.length_m / network.lanes[old.lane].path.length_m;
    let position_m = network.paths.locate(path, guess_m, state.motion.axle(old.vehicle));
    let (new, neighbours) =
        (Occupant { lane: target, position_m, ..old.clone() }, occupancy.neighbours_at(target, position_m));
    let [leader, follower] = [neighbours.0, neighbours.1].map(|id| id.map(|id| &occupancy[id]));
    let gains = AccelerationGains {
        own_m_s2: from_leaving.own_m_s2 - own_deceleration_m_s2(state, &new, leader),
        new_follower_m_s2: follower
            .map_or(0.0, |it| deceleration_m_s2(state, it, leader) - deceleration_m_s2(state, it, Some(&new))),
        ..from_leaving
    };
    is_worth_it(gains).then(|| check_gap(network, state, (old, new), neighbours, gains))
}

/// Whether a vehicle can move from `old` to `new`, between a leader and a follower there.
fn check_gap(
    network: &Network,
    state: &TrafficState,
    (old, new): (&Occupant, Occupant),
    (leader_id, follower_id): (Option<OccupantId>, Option<OccupantId>),
    gains: AccelerationGains,
) -> Result<TargetGap, NoGap> {
    let (occupancy, speed_m_s, target) = (&state.occupancy, state.motion.speed_m_s(old.vehicle), new.lane);
    let min_length_m = state.vehicles.type_of(old.vehicle).min_lane_change_m;
    let mut length_m = longest_change_m(network, state, old, &new).ok_or(NoGap::Road)?;
    let [leader, follower, old_leader] = [leader_id, follower_id, old.ahead].map(|id| id.map(|id| &occupancy[id]));
    let tail = |occupant: &Occupant| LeaderTail::of(state, occupant);
    let (shortest_m, blocked) = (
        min_length_m.max(speed_m_s * shortest_change_s(network, state, &new)),
        NoGap::Traffic { leader: leader_id, follower: follower_id },
    );

    if speed_m_s < QUEUEING_M_S && is_queue_starved(state, follower, old) {
        return Err(NoGap::Traffic { leader: leader_id, follower: None });
    }

    // The queue ahead is walked only if the leader is not already far enough away.
    let assured_gap_m = |leader: Option<&Occupant>, own: &Occupant, wanted_m: f32| match leader {
        Some(leader) if leader.tail_m() - own.nose_m() < wanted_m => {
            assured_tail_m(network, state, leader) - own.nose_m()
        }
        _ => f32::MAX,
    };
    let to_user_m = state.user.ahead_of(old).map_or(f32::MAX, |(gap_m, user_m_s)| gap_m + user_m_s * MIN_LANE_CHANGE_S);
    let spare_m =
        assured_gap_m(old_leader, old, length_m).min(to_user_m) - NOSE_CLEAR_SHARE * min_length_m - MIN_DRIFT_M;
    length_m = length_m.min(min_length_m + spare_m / (NOSE_CLEAR_SHARE + BEND_DRIFT_SHARE));
    if length_m < shortest_m {
        return Err(NoGap::OwnLane);
    }

    let is_safe = follower.is_none_or(|follower| {
        !follower.is_admitted_onward() && can_follow(network, state, follower, tail(&new), SAFE_BRAKING_M_S2)
    }) && leader.is_none_or(|leader| can_follow(network, state, &new, tail(leader), SAFE_BRAKING_M_S2))
        && state.user.leaves_gap(target, [new.tail_m(), new.nose_m()], speed_m_s);
    if !is_safe || room_at_m(network, state, (target, new.position_m), Some(old.vehicle)) < old.booked_m {
        return Err(blocked);
    }
    let end_gap_m = state.vehicles[old.vehicle].driver.jam_gap_m + 0.5;
    length_m = length_m.min(assured_gap_m(leader, &new, length_m + end_gap_m) - end_gap_m);
    if let Some((_, breakdown)) = occupancy.breakdown_ahead(target, new.position_m) {
        length_m = length_m.min(breakdown.tail_m() - new.nose_m() - pull_out_gap_m(min_length_m) - JAM_GAP_M);
    }
    if length_m < shortest_m {
        return Err(blocked);
    }

    let would_stall = would_stop_within(state, &new, leader, length_m)
        || would_stop_within(state, old, old_leader, NOSE_CLEAR_SHARE * length_m);
    Ok(TargetGap { lane: target, position_m: new.position_m, follower: follower_id, length_m, gains, would_stall })
}

/// Whether someone in the queue from `follower` backward has waited too long to let `own` in ahead of it. Where drivers
/// merge in turn at many places along one queue, each place halves the flow that reaches the queue's tail.
fn is_queue_starved(state: &TrafficState, follower: Option<&Occupant>, own: &Occupant) -> bool {
    let Some(first) = follower.filter(|it| state.speed_of_m_s(it) < QUEUEING_M_S) else { return false };
    // The queue behind an obstacle gains nothing from the room ahead of it.
    let queue = std::iter::successors(Some(first), |it| it.behind.map(|id| &state.occupancy[id]));
    let limit_s = STARVED_S.max(state.standing_s(own.vehicle));
    let mut waiting = queue.take_while(|it| !it.is_obstacle() && state.speed_of_m_s(it) < QUEUEING_M_S);
    waiting.any(|it| state.standing_s(it.vehicle) > limit_s)
}

/// The least time for a change, which is longer where a bend already takes up some of the sideways acceleration.
fn shortest_change_s(network: &Network, state: &TrafficState, new: &Occupant) -> f32 {
    let (lane, now) = (&network.lanes[new.lane], state.motion.kinematics(new.vehicle));
    let bends_ahead =
        network.paths.at(&lane.path, new.position_m + now.speed_m_s * MIN_LANE_CHANGE_S).safe_speed_m_s < now.speed_m_s;
    let is_in_bend = bends_ahead || now.speed_m_s.powi(2) * now.curvature_per_m.abs() > NOTICEABLE_BEND_M_S2;
    if is_in_bend { MIN_CHANGE_IN_BEND_S } else { MIN_LANE_CHANGE_S }
}

/// The longest change from `old` to `new` that the road and the driver allow, if they allow any.
fn longest_change_m(network: &Network, state: &TrafficState, old: &Occupant, new: &Occupant) -> Option<f32> {
    let (vehicle_type, speed_m_s) = (state.vehicles.type_of(old.vehicle), state.motion.speed_m_s(old.vehicle));
    let (old_lane, lane, position_m) = (&network.lanes[old.lane], &network.lanes[new.lane], new.position_m);
    let to_end_m =
        lane.stop_line_m.min(old_lane.stop_line_m - old.position_m + position_m) - END_MARGIN_M - new.nose_m();
    // A vehicle must not make its own stop astride the two lanes.
    let to_end_m = to_scheduled_stop_m(state, old).map_or(to_end_m, |to_stop_m| to_stop_m.min(to_end_m));
    let liked_s = state.vehicles[old.vehicle].driver.lane_change_s;
    let liked_m = speed_m_s * liked_s.max(shortest_change_s(network, state, new));
    // The next change can begin only once this one has ended, and a driver needs a little more room to wait for a gap
    // in.
    let later_m = 1.2 * room_for_later_changes_m(state, old.vehicle, old_lane);
    let length_m = liked_m.min(to_end_m - later_m).max(vehicle_type.min_lane_change_m);
    let bend_speed_m_s = network.paths.at(&lane.path, position_m + length_m / 2.0).safe_speed_m_s;
    let is_straight_enough = bend_speed_m_s >= vehicle_type.min_bend_speed_to_change_m_s.min(lane.speed_limit_m_s);
    // Where lanes widen they are not parallel, and at speed the first moment of a change would be a jerk.
    let (old_start, start) =
        (network.paths.at(&old_lane.path, old.position_m), network.paths.at(&lane.path, position_m));
    let is_smooth = old_start.direction.perp_dot(start.direction).abs() * speed_m_s < MAX_SIDEWAYS_STEP_M_S
        && old_start.direction.dot(start.direction) > MIN_PARALLEL_COSINE
        && old_start.position.distance_squared(start.position) < MAX_LANES_APART_M.powi(2)
        && start.safe_speed_m_s >= HAIRPIN_SPEED_M_S.min(lane.speed_limit_m_s);
    // Where lanes are widened, oncoming heavy vehicles swing right up to the centre line, and leave no room for a nose
    // that swings past its new lane.
    let swings_into_oncoming = vehicle_type.size() == EnvelopeSize::Heavy
        && lane.index + 1 == lane.lanes_in_edge
        && network.edges[lane.edge].opposite.is_some()
        && old_start.position.distance(start.position) > f64::from(lane.width_m + WIDENED_M);
    let fits = !swings_into_oncoming && length_m <= to_end_m && new.tail_m() >= lane.clear_line_m;
    // Anyone may use a bus lane to get round a breakdown, if there is room to leave it again.
    let leaves_room = |(_, breakdown): (_, &Occupant)| breakdown.nose_m() + ROOM_TO_LEAVE_BUS_LANE_M < lane.stop_line_m;
    let is_allowed = lane.access.allows(new.class)
        || lane.is_bus_lane() && state.occupancy.breakdown_ahead(old.lane, old.nose_m()).is_some_and(leaves_room);
    (fits && is_smooth && is_straight_enough && is_allowed && lane.ring.is_none()).then_some(length_m)
}
