//! The reactions to the user's car that need no request: braking for it, and signals that detect it.
//!
//! A driver sweeps its own body along the path that it means to drive. So one rule covers a user who is ahead in the
//! lane, across the road, on the wrong side of it or in a junction.

use glam::Vec2;

use crate::geom::OrientedBox;
use crate::roads::Network;
use crate::roads::network::ApproachControl;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::{self, FIRM_BRAKING_M_S2, LINE_MARGIN_M};
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::query::view::intended_point;
use crate::traffic::state::user_presence::UserSighting;
use crate::traffic::traffic_state::TrafficState;

/// The hardest that a driver brakes for the user's car. It is short of an emergency stop, which its follower may need.
const MAX_BRAKING_M_S2: f32 = 6.5;
/// A driver who would need more than this to stop short of the user's way drives on, to be out of it sooner.
const HOPELESS_BRAKING_M_S2: f32 = 9.0;
const MAX_BRAKING_TO_MERGE_M_S2: f32 = 5.0;
/// A driver goes ahead of a user who is crossing a junction only if it will be clear this long before the user arrives.
const CROSSING_MARGIN_S: f32 = 1.0;
/// Otherwise it stops this far back if it can, so that the car is not too near as it passes.
const CROSSING_ROOM_M: f32 = 5.0;
/// A driver keeps this far from the side of the user's car, unless it is nearer already.
const SIDE_MARGIN_M: f32 = 0.2;
const SWEEP_STEP_M: f32 = 0.5;
/// A driver looks beyond its own stop by this time and this distance.
const SIGHT_S: f32 = 2.5;
const SIGHT_M: f32 = 15.0;
/// A driver stops for an oncoming car where that car will not be for this long.
const ONCOMING_S: f32 = 3.0;
/// Signals detect the car this near to their line, in distance or in time.
const DETECTOR_M: f32 = 25.0;
const DETECTOR_S: f32 = 4.0;

/// Sets the limits that the user's car puts on the vehicles near it, and has them plan again.
pub(super) fn limit_vehicles(network: &Network, state: &mut TrafficState) {
    let limit = |user, id| {
        let for_contact = state.user.is_struck(id).then_some(-FIRM_BRAKING_M_S2);
        Some((id, allowed_m_s2(network, state, user, id).into_iter().chain(for_contact).reduce(f32::min)?))
    };
    let of_user = |user| state.vehicles.on_road().filter_map(move |id| limit(user, id));
    let limits: Vec<(VehicleId, f32)> = state.user.sighting().into_iter().flat_map(of_user).collect();
    limits.iter().for_each(|&(id, _)| state.motion.wake(id));
    state.user.set_limits(limits, state.clock.now());
}

/// The highest acceleration that the user's car leaves a vehicle, if it is in that vehicle's way.
fn allowed_m_s2(network: &Network, state: &TrafficState, user: &UserSighting, id: VehicleId) -> Option<f32> {
    const FURTHEST_M: f64 = 500.0;
    if state.motion.axle(id).distance_squared(user.footprint.centre) > FURTHEST_M * FURTHEST_M {
        return None;
    }
    let (driver, speed_m_s, foremost) =
        (&state.vehicles[id].driver, state.motion.speed_m_s(id), state.occupancy.foremost(id));
    let lane = &network.lanes[foremost.lane];
    let sight_m =
        driver.stopping_distance_m(speed_m_s) + SIGHT_S * speed_m_s + ONCOMING_S * user.velocity.length() + SIGHT_M;
    let to_line_m =
        if state.routes.lane_plan(id).ends_in_lane { f32::MAX } else { lane.stop_line_m - foremost.nose_m() };
    let sweep = BodySweep { network, state, id, user, length_m: sight_m.min(to_line_m + JAM_GAP_M) };

    let stop_within =
        |distance_m: f32| braking::approach_line(speed_m_s, distance_m, driver.idm.braking_m_s2, f32::MAX);
    let free_road_m_s2 = driver.free_acceleration_m_s2(speed_m_s, lane.speed_limit_m_s);
    let for_body = sweep.first_touch(&[user.footprint]).map(|(gap_m, direction)| {
        let along_m_s = user.velocity.dot(direction);
        let following_m_s2 = driver.idm.following_m_s2(free_road_m_s2, speed_m_s, gap_m, along_m_s.max(0.0));
        let oncoming_m_s2 =
            if along_m_s < -0.5 { stop_within(gap_m - JAM_GAP_M + ONCOMING_S * along_m_s) } else { f32::MAX };
        following_m_s2.min(oncoming_m_s2)
    });
    // A driver who is about to merge ahead of the user holds back only if that is easy, since the user is closing slowly.
    let crossed = sweep.first_touch(&user.stopping_path).filter(|&(gap_m, direction)| {
        let is_merging = direction.dot(user.velocity.normalize_or_zero()) > 0.7;
        let most_m_s2 = if is_merging { MAX_BRAKING_TO_MERGE_M_S2 } else { HOPELESS_BRAKING_M_S2 };
        braking::stopping_distance_m(speed_m_s, most_m_s2) < gap_m
    });
    let gaps_m = crossed.map(|(gap_m, _)| gap_m).into_iter().chain(sweep.gap_to_crossing_m(speed_m_s));
    let for_path = gaps_m.map(|gap_m| stop_within(gap_m - 2.0 * LINE_MARGIN_M)).filter(|&limit| limit < f32::MAX);
    Some(for_body.into_iter().chain(for_path).reduce(f32::min)?.max(-MAX_BRAKING_M_S2))
}

/// One vehicle's body along the next stretch of its path.
struct BodySweep<'a> {
    network: &'a Network,
    state: &'a TrafficState,
    id: VehicleId,
    user: &'a UserSighting,
    length_m: f32,
}

impl BodySweep<'_> {
    /// The distance within which to stop for a user who is crossing a junction, if the driver would not be past in
    /// good time and can still stop. A claim that the driver holds means nothing to the user.
    fn gap_to_crossing_m(&self, speed_m_s: f32) -> Option<f32> {
        let path = &self.user.crossing_path;
        let (gap_m, _) = self.first_touch(path)?;
        let needed_m = |braking_m_s2| braking::stopping_distance_m(speed_m_s, braking_m_s2) + 2.0 * LINE_MARGIN_M;
        let wanted_m = (gap_m - CROSSING_ROOM_M).max(needed_m(FIRM_BRAKING_M_S2)).min(gap_m);
        // A driver who has begun to brake is no longer sure to get past, and so goes through with the stop.
        if self.state.user.limit_m_s2(self.id).is_some_and(|limit_m_s2| limit_m_s2 < 0.0) {
            return (needed_m(MAX_BRAKING_M_S2) < gap_m).then_some(wanted_m);
        }
        let to_clear_m = gap_m + self.state.vehicles.type_of(self.id).body.length_m + JAM_GAP_M;
        let steps = (to_clear_m / speed_m_s.max(1.0) + CROSSING_MARGIN_S) / UserSighting::CROSSING_STEP_S;
        let would_meet = || self.first_touch(&path[..path.len().min(steps as usize)]).is_some();
        (needed_m(FIRM_BRAKING_M_S2) < gap_m && would_meet()).then_some(wanted_m)
    }

    /// The distance that the vehicle can drive before it touches one of some boxes, and its direction there.
    fn first_touch(&self, boxes: &[OrientedBox]) -> Option<(f32, Vec2)> {
        let (body, now) = (self.state.vehicles.type_of(self.id).body, self.state.motion.kinematics(self.id));
        // The part behind the rear axle runs into nothing, so a vehicle drives away from a car that touches its tail.
        let front_at = |axle, axis: Vec2, margin_m: f32| {
            let half_size_m = Vec2::new(body.front_m() / 2.0, body.width_m / 2.0 + margin_m);
            OrientedBox { centre: axle, axis, half_size_m }.moved(axis * half_size_m.x)
        };
        let touches = |own: OrientedBox| boxes.iter().any(|other| own.overlaps(other));
        let margin_m = if touches(front_at(now.axle, now.heading, SIDE_MARGIN_M)) { -0.05 } else { SIDE_MARGIN_M };
        let mut ahead_m = SWEEP_STEP_M;
        while ahead_m <= self.length_m && !boxes.is_empty() {
            let [axle, next] =
                [0.0, 1.0].map(|more_m| intended_point(self.network, self.state, self.id, ahead_m + more_m));
            let axis = (next - axle).truncate().as_vec2().normalize_or(now.heading);
            if self.user.is_on_level(axle.z) && touches(front_at(axle.truncate(), axis, margin_m)) {
                return Some((ahead_m - SWEEP_STEP_M, axis));
            }
            let nearest_m = boxes.iter().map(|other| other.away_from(axle.truncate()).1).fold(f32::MAX, f32::min);
            ahead_m += (nearest_m - body.length_m - 1.0).max(SWEEP_STEP_M);
        }
        None
    }
}

/// Has the signals that the car is nearing detect it, as they would an AI vehicle's request.
pub(super) fn call_signals(network: &Network, state: &mut TrafficState) {
    let TrafficState { user, signals, clock, .. } = state;
    let Some(user) = user.sighting() else { return };
    let is_detected = |turn: &&_| user.time_to_s(turn) < DETECTOR_S || turn.to_line_m < DETECTOR_M;
    let detected = user.turns.iter().filter(|turn| turn.to_line_m > -JAM_GAP_M).filter(is_detected);
    for connector in detected.map(|turn| &network.connectors[turn.connector]) {
        match connector.approach {
            ApproachControl::Signal if !signals[connector.junction].admits(connector.signal_group) => {
                signals.call(connector.junction, connector.signal_group);
            }
            ApproachControl::Signal if user.standing_s == 0.0 => signals.extend_green(connector.junction, clock.now()),
            _ => {}
        }
    }
}
