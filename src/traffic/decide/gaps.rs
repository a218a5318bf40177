//! The gap between a follower and a leader in one lane, and the braking that it causes.

use crate::roads::Network;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::mobil;
use crate::traffic::state::occupant::Occupant;
use crate::traffic::traffic_state::TrafficState;

/// What a follower sees of its leader, which may be a vehicle that is only considering entering the lane.
#[derive(Clone, Copy)]
pub(crate) struct LeaderTail {
    pub tail_m: f32,
    pub speed_m_s: f32,
}

impl LeaderTail {
    #[inline]
    pub(crate) fn of(state: &TrafficState, leader: &Occupant) -> Self {
        Self { tail_m: leader.tail_m(), speed_m_s: state.speed_of_m_s(leader) }
    }
}

/// IDM's interaction term for a follower behind a leader, or zero with no leader.
#[inline]
pub(crate) fn deceleration_behind_m_s2(state: &TrafficState, follower: &Occupant, leader: Option<LeaderTail>) -> f32 {
    leader.map_or(0.0, |leader| {
        let (idm, gap_m) = (&state.vehicles[follower.vehicle].driver.idm, leader.tail_m - follower.nose_m());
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
    let (speed_m_s, gap_m) = (state.speed_of_m_s(follower), leader.tail_m - follower.nose_m());
    let free_road_m_s2 = driver.free_acceleration_m_s2(speed_m_s, limit_m_s);
    gap_m > 0.75 * JAM_GAP_M
        && mobil::is_safe(driver.idm.following_m_s2(free_road_m_s2, speed_m_s, gap_m, leader.speed_m_s), braking_m_s2)
}
