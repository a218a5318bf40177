//! Braking for stop lines, for conflicts in junctions and for bends.
//!
//! IDM keeps a time gap to whatever it follows, and so would brake for a line far sooner than people do. A line is
//! instead approached at constant, comfortable braking.

use super::idm::Idm;
use super::real::Real;
use crate::roads::network::BEND_BRAKING_M_S2;

/// The hardest braking that dry asphalt gives.
pub(crate) const EMERGENCY_BRAKING_M_S2: f32 = 8.0;
/// The hardest that a driver brakes for a bend, a speed limit or a parking spot.
pub(crate) const FIRM_BRAKING_M_S2: f32 = 3.2;
/// A driver stops this far short of a stop line.
pub(crate) const LINE_MARGIN_M: f32 = 0.5;
/// The acceleration that a driver adds for each m/s by which it is slower than its braking curve.
const CURVE_GAIN_PER_S: f32 = 2.0;
/// A vehicle this near its stopping point has reached it.
const ARRIVED_M: f32 = 0.02;
/// A driver's horizon is its stopping distance from a speed this much higher, plus this distance.
const HORIZON_SPARE_M_S: f32 = 1.4;
const HORIZON_SPARE_M: f32 = 3.0;
/// A driver closes the difference to a safe speed in this time.
const SPEED_RESPONSE_S: f32 = 0.5;
/// Nobody stamps on the brake at a crawl, so braking is limited to this multiple of the speed.
const MAX_BRAKING_PER_S: f32 = 4.0;

/// Even in an emergency, the brakes take about a sixth of a second to bite fully, and as long to let go.
const MAX_JERK_M_S3: f32 = 50.0;

/// The distance to a standstill under constant braking.
#[inline(always)]
pub(crate) fn stopping_distance_m(speed_m_s: f32, braking_m_s2: f32) -> f32 {
    speed_m_s * speed_m_s / (2.0 * braking_m_s2)
}

/// The highest acceleration that still lets a driver stop within `distance_m` at `braking_m_s2`.
#[inline(always)]
pub(crate) fn stop_within<R: Real>(speed_m_s: R, distance_m: R, braking_m_s2: R) -> R {
    let twice_distance_m = distance_m.at_least(ARRIVED_M) * 2.0;
    let needed_m_s2 = speed_m_s * speed_m_s / twice_distance_m;
    let below_curve_m_s = ((braking_m_s2 * twice_distance_m).sqrt() - speed_m_s).at_least(0.0);
    let is_short_of_it = distance_m.constant(ARRIVED_M).is_below(distance_m);
    R::select(is_short_of_it, below_curve_m_s * CURVE_GAIN_PER_S - needed_m_s2, -needed_m_s2.max(braking_m_s2))
}

/// Whether a line is within the driver's horizon, beyond which [`stop_within`] would not slow the vehicle.
#[inline(always)]
pub(crate) fn is_within_horizon<R: Real>(speed_m_s: R, distance_m: R, braking_m_s2: R) -> R::Mask {
    let faster_m_s = speed_m_s + HORIZON_SPARE_M_S;
    ((distance_m - HORIZON_SPARE_M) * braking_m_s2 * 2.0).is_below(faster_m_s * faster_m_s)
}

/// The highest acceleration that a stop line allows, which is unlimited while the line is beyond the horizon.
#[inline(always)]
pub(crate) fn approach_line<R: Real>(speed_m_s: R, distance_m: R, braking_m_s2: R, max_braking_m_s2: R) -> R {
    let stopping_m_s2 = stop_within(speed_m_s, distance_m, braking_m_s2).max(-max_braking_m_s2);
    R::select(is_within_horizon(speed_m_s, distance_m, braking_m_s2), stopping_m_s2, speed_m_s.constant(f32::MAX))
}

/// A vehicle to stay behind, as its follower sees it. In a junction it may be on another path that conflicts.
#[derive(Clone, Copy)]
pub(crate) struct LeaderGap<R> {
    pub gap_m: R,
    pub speed_m_s: R,
    /// The part of its time gap that the follower gives up while both vehicles move.
    pub time_gap_relief_s: R,
    /// The distance to where the conflict with the leader begins. It is negative if stopping short is not possible.
    pub to_conflict_m: R,
}

/// The highest acceleration that a leader allows: IDM's, or that for stopping short of the conflict if that is milder.
#[inline(always)]
pub(crate) fn follow_or_stop_short<R: Real>(idm: &Idm<R>, speed_m_s: R, free_road_m_s2: R, leader: LeaderGap<R>) -> R {
    let gap_m = leader.gap_m + leader.time_gap_relief_s * speed_m_s.min(leader.speed_m_s);
    let following_m_s2 = idm.following_m_s2(free_road_m_s2, speed_m_s, gap_m, leader.speed_m_s);
    let stopping_m_s2 = stop_within(speed_m_s, leader.to_conflict_m, idm.braking_m_s2).min(free_road_m_s2);
    let can_stop_short = speed_m_s.constant(-LINE_MARGIN_M).is_below(leader.to_conflict_m);
    R::select(can_stop_short, following_m_s2.max(stopping_m_s2), following_m_s2)
}

/// The speed from which a turn that starts `distance_m` ahead can be entered at its own speed, given here squared.
#[inline(always)]
pub(crate) fn turn_approach_speed_m_s<R: Real>(speed_m_s: R, distance_m: R, turn_speed_m2_s2: R) -> R {
    let braking_room_m = (distance_m - speed_m_s * SPEED_RESPONSE_S).at_least(0.0);
    (turn_speed_m2_s2 + braking_room_m * (2.0 * BEND_BRAKING_M_S2)).sqrt()
}

/// The acceleration that brings a vehicle to a safe speed, braking firmly at most.
#[inline(always)]
pub(crate) fn track_speed<R: Real>(speed_m_s: R, safe_speed_m_s: R) -> R {
    ((safe_speed_m_s - speed_m_s) * (1.0 / SPEED_RESPONSE_S)).at_least(-FIRM_BRAKING_M_S2)
}

/// The hardest that a driver ever brakes at this speed.
#[inline(always)]
pub(crate) fn max_braking_m_s2<R: Real>(speed_m_s: R) -> R {
    (speed_m_s * MAX_BRAKING_PER_S).at_least(FIRM_BRAKING_M_S2).at_most(EMERGENCY_BRAKING_M_S2)
}

/// The acceleration nearest to a wanted one that the brakes and the engine can reach in one step.
#[inline(always)]
pub(crate) fn limit_jerk<R: Real>(wanted_m_s2: R, previous_m_s2: R, step_s: f32) -> R {
    wanted_m_s2.min(previous_m_s2 + MAX_JERK_M_S3 * step_s).max(previous_m_s2 - MAX_JERK_M_S3 * step_s)
}
