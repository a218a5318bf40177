//! Lane changes by [MOBIL](crate::traffic::model::mobil): to overtake and return, for the turns ahead, and round obstacles.
//!
//! A change is signalled first, and the vehicle then occupies both lanes until it is done. A change never starts ahead
//! of a vehicle that has been admitted to the next junction, and always ends before the stop line.

use super::gaps::{LeaderTail, can_follow, deceleration_behind_m_s2};
use super::room::{spare_room_m, unbooked_m};
use crate::roads::Network;
use crate::roads::network::LaneId;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::lateral_shift::{MIN_LANE_CHANGE_S, NOSE_CLEAR_SHARE, pull_out_gap_m};
use crate::traffic::model::mobil::{AccelerationGains, Mobil, SAFE_BRAKING_M_S2};
use crate::traffic::state::occupant::{Occupant, OccupantId, OccupantRole};
use crate::traffic::state::vehicles::LaneChangeIntent;
use crate::traffic::traffic_state::TrafficState;

/// A lane change is laid out to take this long at the vehicle's present speed.
const LANE_CHANGE_S: f32 = 4.2;
/// The blinker shows for this long before a change begins.
const BLINKER_S: f32 = 1.0;
/// After a change the driver keeps its lane for this long, unless the route or an obstacle demands another.
const COOLDOWN_S: f32 = 8.0;
/// The bias toward a lane that suits the turns after the next one, for each lane that it is nearer to the best.
const ROUTE_BIAS_M_S2: f32 = 0.7;
/// Each lane between a vehicle and the lane for its turn must be crossed within this distance, or this time, of the line.
const SORTING_M: f32 = 120.0;
const SORTING_S: f32 = 14.0;
/// A breakdown nearer than this distance, or this time, is a reason to leave its lane.
const OBSTACLE_SIGHT_M: f32 = 80.0;
const OBSTACLE_SIGHT_S: f32 = 8.0;
/// The bias toward a lane that the route or an obstacle demands, which outweighs every gain.
const MANDATORY_BIAS_M_S2: f32 = 100.0;
/// A change ends at least this far short of the stop line.
const END_MARGIN_M: f32 = 3.0 * LINE_MARGIN_M;

/// What a driver wants to do about its lane.
#[derive(Default)]
pub(crate) struct LaneChangeRequest {
    /// The side to signal toward, if any.
    pub intent: Option<LaneChangeIntent>,
    pub action: Option<LaneChangeAction>,
}

impl LaneChangeRequest {
    pub(crate) fn begins_change(&self) -> bool {
        matches!(self.action, Some(LaneChangeAction::Begin(_)))
    }
}

pub(crate) enum LaneChangeAction {
    Begin(TargetGap),
    /// This other vehicle is asked to fall back in the target lane.
    AskToBeLetIn {
        follower: VehicleId,
        lane: LaneId,
    },
}

/// A gap in the next lane that the vehicle could move into now.
pub(crate) struct TargetGap {
    pub lane: LaneId,
    pub position_m: f32,
    pub follower: Option<OccupantId>,
    /// The distance over which the change would be driven.
    pub length_m: f32,
    gains: AccelerationGains,
    /// Whether slow traffic ahead would make the vehicle stop astride the two lanes.
    would_stall: bool,
}

/// The reason for which a lane has no gap: the follower that is too near, or `None` for any other cause.
struct NoGap(Option<OccupantId>);

/// The last position at which a change can begin on a vehicle's foremost lane.
pub(crate) fn last_chance_to_change_m(network: &Network, state: &TrafficState, id: VehicleId) -> f32 {
    let own = state.occupancy.foremost(id);
    network.lanes[own.lane].stop_line_m - END_MARGIN_M - own.front_m - state.vehicles.type_of(id).min_lane_change_m
}

/// Weighs the lanes on both sides of a vehicle against its own.
#[inline]
pub(crate) fn request_lane_change(network: &Network, state: &TrafficState, id: VehicleId) -> LaneChangeRequest {
    let (vehicle, own) = (&state.vehicles[id], state.occupancy.current(id));
    if network.lanes_of_same_edge(own.lane).len() < 2
        || !state.occupancy.is_between_junctions(id)
        || vehicle.shift.is_some()
    {
        return LaneChangeRequest::default();
    }
    let (lane, suitability) = (&network.lanes[own.lane], LaneSuitability::new(network, state, own));
    let mobil = Mobil {
        politeness: vehicle.driver.politeness_factor * state.settings.politeness,
        threshold_m_s2: state.settings.change_threshold_m_s2,
        kerb_bias_m_s2: state.settings.kerb_bias_m_s2,
    };
    let (mut best, mut best_incentive_m_s2, mut blocked) = (None, mobil.threshold_m_s2, None);
    for toward_kerb in [true, false] {
        let Some(target) = network.lane_beside(own.lane, toward_kerb) else { continue };
        let target_index = network.lanes[target].index;
        let (own_penalty, target_penalty) = (suitability.penalty(lane.index), suitability.penalty(target_index));
        let is_mandatory = target_penalty < own_penalty;
        let is_unwilling =
            || state.clock.seconds_since(vehicle.last_lane_change) < COOLDOWN_S || state.motion.is_standing(id);
        if target_penalty > own_penalty || !is_mandatory && is_unwilling() {
            continue;
        }
        let bias_m_s2 = mobil.bias_m_s2(toward_kerb) + suitability.route_bias_m_s2(lane.index, target_index);
        // No gap can give the driver more than it is losing now, so most look no further, unless a follower might gain.
        let may_gain = || {
            let free_road_m_s2 =
                vehicle.driver.free_acceleration_m_s2(state.motion.speed_m_s(id), lane.speed_limit_m_s);
            free_road_m_s2 - state.motion.kinematics(id).acceleration_m_s2 + bias_m_s2 >= mobil.threshold_m_s2
        };
        if !(is_mandatory || toward_kerb && own.behind.is_some() || may_gain()) {
            continue;
        }
        match find_gap(network, state, own, target) {
            Ok(gap) => {
                let incentive_m_s2 =
                    mobil.incentive_m_s2(gap.gains, bias_m_s2) + if is_mandatory { MANDATORY_BIAS_M_S2 } else { 0.0 };
                if incentive_m_s2 > best_incentive_m_s2 && (is_mandatory || !gap.would_stall) {
                    (best, best_incentive_m_s2) = (Some((toward_kerb, gap)), incentive_m_s2);
                }
            }
            Err(NoGap(follower)) if is_mandatory => blocked = Some((toward_kerb, follower)),
            Err(_) => {}
        }
    }

    let signal = |toward_kerb: bool| {
        let side = if toward_kerb { network.drive_on } else { network.drive_on.opposite() };
        let ongoing = vehicle.lane_change_intent.filter(|intent| intent.side == side);
        ongoing.unwrap_or(LaneChangeIntent { side, since: state.clock.now() })
    };
    let ask = |follower: Option<OccupantId>| {
        first_able_to_yield(state, own, follower)
            .map(|other| LaneChangeAction::AskToBeLetIn { follower: other.vehicle, lane: other.lane })
    };
    let (intent, action) = match (best, blocked) {
        (Some((toward_kerb, gap)), _) => match signal(toward_kerb) {
            intent if state.clock.seconds_since(intent.since) >= BLINKER_S => {
                (intent, Some(LaneChangeAction::Begin(gap)))
            }
            intent => (intent, ask(gap.follower.filter(|_| best_incentive_m_s2 > MANDATORY_BIAS_M_S2 / 2.0))),
        },
        (None, Some((toward_kerb, follower))) => (signal(toward_kerb), ask(follower)),
        (None, None) => return LaneChangeRequest::default(),
    };
    LaneChangeRequest { intent: Some(intent), action }
}

/// How well each lane of a vehicle's edge suits its route and the obstacles ahead. Sets have a bit for each lane index.
struct LaneSuitability {
    lane_count: u8,
    unobstructed_lanes: u16,
    usable_lanes: u16,
    best_lanes: u16,
    /// The distance to the stop line, or to the parking spot.
    to_end_m: f32,
    /// The distance that the driver allows for each lane that it must cross.
    sorting_m: f32,
}

impl LaneSuitability {
    #[inline]
    fn new(network: &Network, state: &TrafficState, own: &Occupant) -> Self {
        let (id, lanes) = (own.vehicle, network.lanes_of_same_edge(own.lane));
        let (plan, speed_m_s) = (state.routes.lane_plan(id), state.motion.speed_m_s(id));
        let sight_m = OBSTACLE_SIGHT_M.max(speed_m_s * OBSTACLE_SIGHT_S);
        let is_unobstructed = |lane: LaneId| {
            let breakdown = state.occupancy.breakdown_ahead(lane, own.tail_m());
            breakdown.is_none_or(|(_, breakdown)| breakdown.tail_m() - own.nose_m() >= sight_m)
        };
        let parking_m = plan.ends_at_kerb.then(|| state.routes[id].destination.kerb_m).flatten();
        Self {
            lane_count: lanes.len() as u8,
            unobstructed_lanes: lanes
                .iter()
                .enumerate()
                .fold(0, |set, (index, lane)| set | u16::from(is_unobstructed(lane)) << index),
            usable_lanes: plan.usable_lanes,
            best_lanes: plan.best_lanes,
            to_end_m: parking_m.unwrap_or(network.lanes[own.lane].stop_line_m) - own.position_m,
            sorting_m: SORTING_M.max(speed_m_s * SORTING_S),
        }
    }

    /// The number of lane changes from the lane with an index to the nearest lane of a set, or 0 if the set is empty.
    #[inline]
    fn changes_to(&self, set: u16, from: u8) -> u8 {
        (0..self.lane_count).filter(|index| set >> index & 1 == 1).map(|index| index.abs_diff(from)).min().unwrap_or(0)
    }

    /// How badly a lane suits the vehicle. An obstacle counts first, and then a turn that is too near to put off.
    #[inline]
    fn penalty(&self, index: u8) -> u8 {
        let for_turn = self.changes_to(self.usable_lanes, index);
        let is_urgent = self.to_end_m < self.sorting_m * f32::from(for_turn + 1);
        16 * self.changes_to(self.unobstructed_lanes, index) + if is_urgent { for_turn } else { 0 }
    }

    /// The bias for a change between two lane indices that the turns after the next one give.
    #[inline]
    fn route_bias_m_s2(&self, from: u8, to: u8) -> f32 {
        let changes_saved =
            f32::from(self.changes_to(self.best_lanes, from)) - f32::from(self.changes_to(self.best_lanes, to));
        if self.to_end_m < 3.0 * self.sorting_m { changes_saved * ROUTE_BIAS_M_S2 } else { 0.0 }
    }
}

/// The first occupant, from `follower` backward, that can fall back gently to let `own` in. Those nearer drive by.
fn first_able_to_yield<'a>(
    state: &'a TrafficState,
    own: &Occupant,
    follower: Option<OccupantId>,
) -> Option<&'a Occupant> {
    std::iter::successors(follower, |&id| state.occupancy[id].behind).map(|id| &state.occupancy[id]).find(|other| {
        let closing_m_s = (state.speed_of_m_s(other) - state.speed_of_m_s(own)).max(0.0);
        !other.is_admitted_onward()
            && own.tail_m() - other.nose_m() > JAM_GAP_M + closing_m_s * (1.0 + closing_m_s / 3.0)
    })
}

/// The gap beside the occupant `old` in the lane `target`, if it is safe and the change can be finished.
fn find_gap(network: &Network, state: &TrafficState, old: &Occupant, target: LaneId) -> Result<TargetGap, NoGap> {
    let (occupancy, vehicle_type) = (&state.occupancy, state.vehicles.type_of(old.vehicle));
    let (new, length_m) = lay_out_change(network, state, old, target).ok_or(NoGap(None))?;
    let (leader_id, follower_id) = occupancy.neighbours_at(target, new.position_m);
    let [leader, follower, old_leader, old_follower] =
        [leader_id, follower_id, old.ahead, old.behind].map(|id| id.map(|id| &occupancy[id]));
    let tail = |occupant: &Occupant| LeaderTail::of(state, occupant);

    let is_unsafe_for_follower = follower.is_some_and(|follower| {
        follower.is_admitted_onward() || !can_follow(network, state, follower, tail(&new), SAFE_BRAKING_M_S2)
    });
    if is_unsafe_for_follower
        || leader.is_some_and(|leader| !can_follow(network, state, &new, tail(leader), SAFE_BRAKING_M_S2))
    {
        return Err(NoGap(follower_id));
    }

    // A change that begins too near something that will not move, in either lane, could never be finished.
    let has_obstacle_within = |leader: Option<&Occupant>, own: &Occupant, needed_m: f32| {
        leader.is_some_and(|leader| leader.is_obstacle() && leader.tail_m() - own.nose_m() < needed_m)
    };
    let breakdown = occupancy.breakdown_ahead(target, new.position_m).map(|(_, breakdown)| breakdown);
    // On a bend the distances along the two lanes drift apart, the more so the longer the change is.
    let drift_m = 0.2 + 0.1 * (length_m - vehicle_type.min_lane_change_m);
    if has_obstacle_within(old_leader, old, NOSE_CLEAR_SHARE * length_m + drift_m)
        || has_obstacle_within(breakdown, &new, length_m + pull_out_gap_m(vehicle_type.min_lane_change_m) + JAM_GAP_M)
    {
        return Err(NoGap(None));
    }

    let deceleration =
        |follower: &Occupant, leader: Option<&Occupant>| deceleration_behind_m_s2(state, follower, leader.map(tail));
    let gains = AccelerationGains {
        own_m_s2: deceleration(old, old_leader) - deceleration(&new, leader),
        new_follower_m_s2: follower.map_or(0.0, |it| deceleration(it, leader) - deceleration(it, Some(&new))),
        old_follower_m_s2: old_follower.map_or(0.0, |it| deceleration(it, Some(old)) - deceleration(it, old_leader)),
    };
    let would_stop_within = |leader: Option<&Occupant>, own: &Occupant, needed_m: f32| {
        leader.map(tail).is_some_and(|leader| {
            leader.tail_m - own.nose_m() + leader.speed_m_s * LANE_CHANGE_S < needed_m + JAM_GAP_M
        })
    };
    let would_stall =
        would_stop_within(leader, &new, length_m) || would_stop_within(old_leader, old, NOSE_CLEAR_SHARE * length_m);
    Ok(TargetGap { lane: target, position_m: new.position_m, follower: follower_id, length_m, gains, would_stall })
}

/// The occupant that a vehicle would have in the lane `target`, and the length of the change, if the road allows one.
fn lay_out_change(network: &Network, state: &TrafficState, old: &Occupant, target: LaneId) -> Option<(Occupant, f32)> {
    let (vehicle_type, speed_m_s) = (state.vehicles.type_of(old.vehicle), state.motion.speed_m_s(old.vehicle));
    let (old_lane, lane) = (&network.lanes[old.lane], &network.lanes[target]);
    let guess_m = old.position_m * lane.path.length_m / old_lane.path.length_m;
    let position_m = network.paths.locate(&lane.path, guess_m, state.motion.axle(old.vehicle));
    let new = Occupant { lane: target, position_m, ..old.clone() };

    let to_end_m =
        lane.stop_line_m.min(old_lane.stop_line_m - old.position_m + position_m) - END_MARGIN_M - new.nose_m();
    let length_m = (speed_m_s * LANE_CHANGE_S).min(to_end_m).max(vehicle_type.min_lane_change_m);
    let fits = length_m <= to_end_m && length_m >= speed_m_s * MIN_LANE_CHANGE_S && new.tail_m() >= lane.clear_line_m;
    let bend_speed_m_s = network.paths.at(&lane.path, position_m + length_m / 2.0).safe_speed_m_s;
    let is_straight_enough = bend_speed_m_s >= vehicle_type.min_bend_speed_to_change_m_s.min(lane.speed_limit_m_s);
    if !fits || !is_straight_enough || !lane.access.allows(new.class) || lane.ring.is_some() {
        return None;
    }

    // Beyond a breakdown, the queue behind that breakdown takes none of the room.
    let is_behind =
        |(_, other): (_, &Occupant)| other.role == OccupantRole::BrokenDown && other.position_m < position_m;
    let room_m =
        match state.occupancy.queue(target).obstacles > 0 && state.occupancy.front_to_back(target).any(is_behind) {
            true => unbooked_m(network, state, target),
            false => spare_room_m(network, state, target, None),
        };
    (room_m >= old.booked_m).then_some((new, length_m))
}
