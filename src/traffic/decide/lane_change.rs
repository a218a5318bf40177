//! Lane changes by [MOBIL](crate::traffic::model::mobil): to overtake and return, for the turns ahead, and round
//! obstacles.
//!
//! A change is signalled first, and the vehicle then occupies both lanes until it is done. A driver who must change and
//! finds no gap asks to be let in, waits short of the junction, and in the end gives up the turn.

use std::cell::LazyCell;

use super::lane_change_gap::{NoGap, TargetGap, find_gap, gains_from_leaving, has_room_in_own_lane};
use super::lane_suitability::{LaneSuitability, is_at_waiting_place, may_have_to_change};
use super::wait_chain::waits_in_the_end_for;
use crate::roads::network::{Lane, LaneId};
use crate::roads::{EnvelopeSize, Network, VehicleClass};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::model::mobil::Mobil;
use crate::traffic::state::lane_plan::LanePlan;
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::state::routes::RouteRequest;
use crate::traffic::state::vehicles::LaneChangeIntent;
use crate::traffic::traffic_state::TrafficState;

/// The blinker shows for this long before a change begins.
const BLINKER_S: f32 = 1.0;
/// After a change the driver keeps its lane for this long, unless the route or an obstacle demands another.
const COOLDOWN_S: f32 = 8.0;
/// Traffic that is slower than this is queueing, on any road.
const SLOW_M_S: f32 = 7.0;
/// The bias toward a lane that the route or an obstacle demands, which outweighs every gain.
const MANDATORY_BIAS_M_S2: f32 = 100.0;
/// Buses and lorries have this much more bias toward the kerb, and so overtake only for a large gain.
const HEAVY_KERB_BIAS_M_S2: f32 = 0.3;
/// A road with a lower speed limit than this is a town street.
const TOWN_LIMIT_M_S: f32 = 17.0;
/// The bias of a bus toward a bus lane, on whichever side that is. It is less than the bias toward the route's lanes.
const BUS_LANE_BIAS_M_S2: f32 = 0.6;
/// A driver who finds no gap in the lane for its next turn takes another exit after this long.
const PATIENCE_S: f32 = 60.0;
/// The same limit when waiting cannot produce a gap.
const HOPELESS_PATIENCE_S: f32 = 3.0;
/// A driver waits this many times as long if no other exit leads to its destination, unless the wait locks a circle.
const LOST_TRIP_PATIENCE_FACTOR: f32 = 4.0;

/// What a driver wants to do about its lane.
#[derive(Default)]
pub(crate) struct LaneChangeRequest {
    /// The side to signal toward, if any.
    pub intent: Option<LaneChangeIntent>,
    pub action: Option<LaneChangeAction>,
    /// Set once the driver would rather go wherever its own lane leads than wait any longer for the lane of its turn.
    pub give_up: Option<RouteRequest>,
    /// The lane in which the driver, who stands at its waiting place, needs room for its turn.
    pub needs_room_in: Option<LaneId>,
}

impl LaneChangeRequest {
    /// Whether the request settles the vehicle's lane, and so depends on what other drivers have just done.
    pub(crate) fn settles_lane(&self) -> bool {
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

/// Whether a vehicle on `lane` has another lane beside it, and is free to consider it.
#[inline]
pub(super) fn has_lanes_to_weigh(state: &TrafficState, id: VehicleId, lane: &Lane) -> bool {
    lane.lanes_in_edge > 1 && state.occupancy.is_between_junctions(id) && state.vehicles[id].shift.is_none()
}

/// Whether a driver looks for a better lane only every other second. In town or in a queue, little changes between looks.
#[inline]
pub(super) fn weighs_lanes_seldom(lane: &Lane, plan: &LanePlan, speed_m_s: f32) -> bool {
    plan.suits(lane.index) & ((lane.speed_limit_m_s < TOWN_LIMIT_M_S) | (speed_m_s < SLOW_M_S))
}

/// Weighs the lanes on both sides of a vehicle against its own.
#[inline]
pub(crate) fn request_lane_change(network: &Network, state: &TrafficState, id: VehicleId) -> LaneChangeRequest {
    let (vehicle, own) = (&state.vehicles[id], state.occupancy.current(id));
    let lane = &network.lanes[own.lane];
    if !has_lanes_to_weigh(state, id, lane) {
        return LaneChangeRequest::default();
    }
    let is_unwilling = state.clock.seconds_since(vehicle.last_lane_change) < COOLDOWN_S
        || state.motion.is_standing(id)
        || !has_room_in_own_lane(network, state, own);
    if is_unwilling && !may_have_to_change(network, state, own) {
        return LaneChangeRequest::default();
    }
    let suitability = LaneSuitability::new(network, state, own);
    // In town a scenario's drivers have no bias toward the kerb, as SUMO's hardly have between junctions.
    let may_keep_any_lane = state.routes.lane_plan(id).is_fixed && lane.speed_limit_m_s < TOWN_LIMIT_M_S;
    let mobil = Mobil {
        politeness: vehicle.driver.politeness_factor * state.settings.politeness,
        threshold_m_s2: state.settings.change_threshold_m_s2,
        kerb_bias_m_s2: if may_keep_any_lane { 0.0 } else { state.settings.kerb_bias_m_s2 }
            + if own.size() == EnvelopeSize::Heavy { HEAVY_KERB_BIAS_M_S2 } else { 0.0 },
    };
    let own_penalty = suitability.penalty(lane);
    let (mut best, mut best_incentive_m_s2, mut blocked, mut needs_room_in) = (None, mobil.threshold_m_s2, None, None);
    let at_most = LazyCell::new(|| gains_from_leaving(state, own));
    for toward_kerb in [true, false] {
        let Some(target) = network.lane_beside(own.lane, toward_kerb) else { continue };
        let target_penalty = suitability.penalty(&network.lanes[target]);
        let (is_mandatory, is_for_turn) =
            (target_penalty < own_penalty, target_penalty.for_turn < own_penalty.for_turn);
        if target_penalty > own_penalty
            || !is_mandatory && (is_unwilling || suitability.leaves_good_lanes(lane, &network.lanes[target]))
        {
            continue;
        }
        let for_lane_use_m_s2 = match (lane.is_bus_lane(), network.lanes[target].is_bus_lane()) {
            (false, true) if own.class == VehicleClass::Bus => BUS_LANE_BIAS_M_S2,
            (true, false) if own.class == VehicleClass::Bus => -BUS_LANE_BIAS_M_S2,
            _ => mobil.bias_m_s2(toward_kerb),
        };
        let bias_m_s2 = for_lane_use_m_s2 + suitability.route_bias_m_s2(lane, &network.lanes[target]);
        // No gap can give the driver more than it is losing now, so most look no further, unless a follower might gain.
        let may_gain = || {
            let free_road_m_s2 =
                vehicle.driver.free_acceleration_m_s2(state.motion.speed_m_s(id), lane.speed_limit_m_s);
            free_road_m_s2 - state.motion.acceleration_m_s2(id) + bias_m_s2 >= mobil.threshold_m_s2
        };
        if !(is_mandatory || toward_kerb && own.behind.is_some() || may_gain()) {
            continue;
        }
        if !is_mandatory && mobil.incentive_m_s2(*at_most, bias_m_s2) <= best_incentive_m_s2 {
            continue;
        }
        let side = if toward_kerb { network.drive_on } else { network.drive_on.opposite() };
        let ongoing = vehicle.lane_change_intent.filter(|intent| intent.side == side);
        let intent = LaneChangeIntent { side, since: ongoing.map_or(state.clock.now(), |it| it.since), is_for_turn };
        let is_worth_it = |gains| is_mandatory || mobil.incentive_m_s2(gains, bias_m_s2) > best_incentive_m_s2;
        let Some(gap) = find_gap(network, state, (own, target), *at_most, is_worth_it) else { continue };
        match gap {
            Ok(gap) => {
                let incentive_m_s2 =
                    mobil.incentive_m_s2(gap.gains, bias_m_s2) + if is_mandatory { MANDATORY_BIAS_M_S2 } else { 0.0 };
                if incentive_m_s2 > best_incentive_m_s2 && (is_mandatory || !gap.would_stall) {
                    (best, best_incentive_m_s2) = (Some((intent, gap, is_mandatory)), incentive_m_s2);
                }
            }
            Err(cause) if is_mandatory => {
                let waits = matches!(cause, NoGap::Traffic { .. }) && is_for_turn && state.motion.is_standing(id);
                needs_room_in = (waits && is_at_waiting_place(network, state, id)).then_some(target);
                blocked = Some((intent, cause));
            }
            Err(_) => {}
        }
    }

    let give_up = best.is_none().then(|| give_up_after_waiting(network, state, own, blocked.as_ref())).flatten();
    let (intent, action) = match (best, blocked) {
        (Some((intent, gap, _)), _) if state.clock.seconds_since(intent.since) >= BLINKER_S => {
            (Some(intent), Some(LaneChangeAction::Begin(gap)))
        }
        (Some((intent, gap, is_mandatory)), _) => {
            (Some(intent), ask_to_be_let_in(state, own, gap.follower.filter(|_| is_mandatory)))
        }
        (None, Some((intent, NoGap::Traffic { follower, .. }))) => {
            (Some(intent), ask_to_be_let_in(state, own, follower))
        }
        (None, Some((intent, NoGap::OwnLane))) => (Some(intent), None),
        (None, Some((_, NoGap::Road)) | None) => (None, None),
    };
    LaneChangeRequest { intent, action, give_up, needs_room_in }
}

/// Gives up the turn ahead if the vehicle has stood long enough at the place where it waits for that turn's lane.
fn give_up_after_waiting(
    network: &Network,
    state: &TrafficState,
    own: &Occupant,
    blocked: Option<&(LaneChangeIntent, NoGap)>,
) -> Option<RouteRequest> {
    if !is_at_waiting_place(network, state, own.vehicle) {
        return None;
    }
    let is_hopeless = match blocked {
        // Two vehicles abreast that each wait for the other's lane would wait for ever.
        Some((intent, NoGap::Traffic { leader, follower })) => [leader, follower].into_iter().flatten().any(|&other| {
            let other = &state.occupancy[other];
            let wants_own_lane =
                state.vehicles[other.vehicle].lane_change_intent.is_some_and(|it| it.side != intent.side);
            wants_own_lane
                && other.nose_m() + JAM_GAP_M > own.tail_m()
                && state.standing_s(other.vehicle) > HOPELESS_PATIENCE_S
        }),
        Some((_, NoGap::OwnLane)) => false,
        Some((_, NoGap::Road)) | None => true,
    };
    let patience_s = if is_hopeless { HOPELESS_PATIENCE_S } else { PATIENCE_S };
    let stood_s = state.standing_s(own.vehicle);
    // The gap cannot open while the queue in the next lane is, by way of a circle of lanes, waiting for this very
    // driver.
    let holds_up_own_gap = || match blocked {
        Some((_, NoGap::Traffic { leader: Some(leader), .. })) => {
            waits_in_the_end_for(network, state, state.occupancy[*leader].vehicle, own.vehicle)
        }
        _ => false,
    };
    let is_locked = stood_s > HOPELESS_PATIENCE_S && holds_up_own_gap();
    let may_divert = stood_s > LOST_TRIP_PATIENCE_FACTOR * patience_s || is_locked && stood_s > PATIENCE_S;
    (stood_s > patience_s || is_locked).then_some(RouteRequest::KeepLane { may_divert })
}

/// Asks the first occupant, from `follower` backward, that can fall back gently to let `own` in. Those nearer drive by.
fn ask_to_be_let_in(state: &TrafficState, own: &Occupant, follower: Option<OccupantId>) -> Option<LaneChangeAction> {
    let mut followers =
        std::iter::successors(follower, |&id| state.occupancy[id].behind).map(|id| &state.occupancy[id]);
    let able = followers.find(|other| {
        let closing_m_s = (state.speed_of_m_s(other) - state.speed_of_m_s(own)).max(0.0);
        !other.is_admitted_onward()
            && own.tail_m() - other.nose_m() > JAM_GAP_M + closing_m_s * (1.0 + closing_m_s / 3.0)
            && !has_just_let_one_in(state, other.vehicle)
    })?;
    Some(LaneChangeAction::AskToBeLetIn { follower: able.vehicle, lane: able.lane })
}

/// Whether a driver has let another in since it last moved. It then goes next, so that the two queues merge in turn.
fn has_just_let_one_in(state: &TrafficState, id: VehicleId) -> bool {
    let stood_s = state.standing_s(id);
    stood_s > 0.0
        && state.vehicles.trip(id).last_let_in.is_some_and(|tick| state.clock.seconds_since(tick.get()) < stood_s)
}
