//! The gap between a follower and a leader in one lane, and the braking that it causes.

use crate::roads::Network;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::pull_out_gap_m;
use crate::traffic::model::mobil;
use crate::traffic::state::occupant::{Occupant, OccupantRole};
use crate::traffic::traffic_state::TrafficState;

/// What a follower sees of its leader, which may be a vehicle that is only considering entering the lane.
#[derive(Clone, Copy)]
pub(crate) struct LeaderTail {
    pub tail_m: f32,
    pub speed_m_s: f32,
    /// Whether the follower means to steer round the leader, as it does round a breakdown.
    pub is_to_be_passed: bool,
}

impl LeaderTail {
    #[inline]
    pub(crate) fn of(state: &TrafficState, leader: &Occupant) -> Self {
        let is_to_be_passed = leader.role == OccupantRole::BrokenDown;
        Self { tail_m: leader.tail_m(), speed_m_s: state.speed_of_m_s(leader), is_to_be_passed }
    }
}

/// The gap that a follower drives by. Behind a leader that is to be passed it is shortened, so that the follower stops
/// with room to steer round.
#[inline(always)]
pub(crate) fn perceived_gap_m(state: &TrafficState, follower: &Occupant, leader: LeaderTail) -> f32 {
    let gap_m = leader.tail_m - follower.nose_m();
    if !leader.is_to_be_passed {
        return gap_m;
    }
    let (time_gap_s, speed_m_s) =
        (state.vehicles[follower.vehicle].driver.idm.time_gap_s, state.speed_of_m_s(follower));
    let room_to_steer_m = pull_out_gap_m(state.vehicles.type_of(follower.vehicle).min_lane_change_m);
    // A follower that is already too near brakes no harder for the breakdown than it comfortably can.
    let comfortable_m = gap_m.min(speed_m_s * (time_gap_s + 0.25 * speed_m_s) + 1.5);
    (gap_m - room_to_steer_m - 1.0 + JAM_GAP_M).max(comfortable_m)
}

/// IDM's interaction term for a follower behind a leader, or zero with no leader.
#[inline]
pub(crate) fn deceleration_behind_m_s2(state: &TrafficState, follower: &Occupant, leader: Option<LeaderTail>) -> f32 {
    leader.map_or(0.0, |leader| {
        let (idm, gap_m) = (&state.vehicles[follower.vehicle].driver.idm, perceived_gap_m(state, follower, leader));
        idm.interaction_m_s2(state.speed_of_m_s(follower), gap_m, leader.speed_m_s)
    })
}

/// Whether a follower can take a new leader without braking harder than `braking_m_s2`.
pub(crate) fn can_follow(
    network: &Network,
    state: &TrafficState,
    follower: &Occupant,
    leader: LeaderTail,
    braking_m_s2: f32,
) -> bool {
    let (driver, limit_m_s) = (&state.vehicles[follower.vehicle].driver, network.lanes[follower.lane].speed_limit_m_s);
    let free_road_m_s2 = driver.free_acceleration_m_s2(state.speed_of_m_s(follower), limit_m_s);
    leader.tail_m - follower.nose_m() > 0.75 * JAM_GAP_M
        && mobil::is_safe(free_road_m_s2 - deceleration_behind_m_s2(state, follower, Some(leader)), braking_m_s2)
}
