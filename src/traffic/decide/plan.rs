//! A vehicle's plan for the kernel: the constraints on its speed, and when it must decide again.

use super::following::{during_lane_change, scan_constraints};
use super::junction::{EARLY_NOTICE_M, LOOK_FOR_ROOM_S, MERGE_NOTICE_S, is_time_to_ask, may_ask_early};
use super::kerb::{nears_parking_spot, to_exit_point_m};
use super::lane_change::{has_lanes_to_weigh, weighs_lanes_seldom};
use super::lane_suitability::may_have_to_change;
use crate::roads::Network;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::lateral_shift::{LANE_CHANGED_SHARE, LateralShift};
use crate::traffic::motion::kinematics::STANDING_M_S;
use crate::traffic::motion::plan::{FAR_M, MotionPlan, ReplanInterval, WakeConditions};
use crate::traffic::motion::schedule::DECISION_PERIOD_S;
use crate::traffic::state::occupant::Occupant;
use crate::traffic::state::vehicles::{Activity, AdmissionRefusal};
use crate::traffic::traffic_state::TrafficState;

/// The time between plans at [`ReplanInterval::Frequent`].
const FREQUENT_REPLAN_S: f32 = 0.2;
/// The time between the requests of a driver who waits for room on its exit.
const ROOM_REPLAN_S: f32 = 0.5;
/// The time between the looks of a driver at a red light whose exit has room.
const RED_LIGHT_LOOK_S: f32 = 5.0;

/// A vehicle in the wrong lane for its turn plans frequently within this distance of the stop line.
const MISSED_TURN_WATCH_M: f32 = 60.0;

/// `None` for a vehicle that has left the road, or that its manoeuvre moves in place of the kernel.
#[inline(never)]
pub(crate) fn plan_motion(network: &Network, state: &TrafficState, id: VehicleId) -> Option<MotionPlan> {
    match state.vehicles[id].activity {
        Activity::Gone => return None,
        Activity::Manoeuvring if !state.manoeuvres.get(id)?.is_driven_by_kernel() => return None,
        _ => {}
    }
    let scan = scan_constraints(network, state, id);
    let vehicle = &state.vehicles[id];
    let lane_offset_m = if vehicle.shift.is_some() || vehicle.activity != Activity::Driving {
        0.0
    } else {
        vehicle.driver.lane_offset_m
    };
    let (chain, position_m) = (state.occupancy.chain(id), state.occupancy.current(id).position_m);
    Some(MotionPlan {
        shift: vehicle.shift.map(|shift| LateralShift { start_m: shift.start_m - position_m, ..shift }),
        occupant: chain.current,
        is_changing_lanes: chain.old_lane.is_some(),
        constraints: scan.constraints,
        leaders: scan.leaders.planned(),
        wake: wake_conditions(network, state, id, (scan.replan, scan.leaders.hides_another)),
        lane_offset_m,
    })
}

/// Whether a vehicle's trip may move on to its next stage, because it is busy or is on the edge where it will park.
#[inline]
pub(crate) fn needs_attention(state: &TrafficState, id: VehicleId) -> bool {
    state.vehicles[id].has_task_besides_driving()
        || state.routes.lane_plan(id).ends_at_kerb
        || state.routes.lane_plan(id).stops_here
}

#[inline]
fn wake_conditions(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    (for_constraints, on_release): (ReplanInterval, bool),
) -> WakeConditions {
    let (vehicle, lane_plan) = (&state.vehicles[id], state.routes.lane_plan(id));
    let for_trip = match vehicle.activity {
        Activity::Manoeuvring => ReplanInterval::EveryTick,
        _ if vehicle.has_task_besides_driving() => ReplanInterval::Frequent,
        _ if state.occupancy.chain(id).old_lane.is_some() => during_lane_change(state.motion.speed_m_s(id)),
        _ if lane_plan.ends_at_kerb && nears_parking_spot(state, id) => ReplanInterval::Frequent,
        _ if lane_plan.ends_at_kerb || lane_plan.stops_here => ReplanInterval::Periodic,
        _ => ReplanInterval::WhenWoken,
    };
    let (mut after_m, mut wake_line_m) = (to_next_boundary_m(network, state, id), FAR_M);
    let foremost = state.occupancy.foremost(id);
    let lane = &network.lanes[foremost.lane];
    let (to_line_m, speed_m_s) = (lane.stop_line_m - foremost.nose_m(), state.motion.speed_m_s(id));
    let mut sleep_ticks = u32::MAX;
    let for_junction = if let Some(to_exit_m) = to_exit_point_m(network, state, id) {
        after_m = after_m.min(to_exit_m);
        ReplanInterval::WhenWoken
    } else if vehicle.activity != Activity::Driving || lane_plan.stops_here {
        if let Some(leaves) = lane_plan.stops_here.then(|| state.routes[id].stops.last()?.leaves).flatten() {
            sleep_ticks = leaves.saturating_sub(state.clock.now()).min(u32::MAX.into()) as u32;
        }
        ReplanInterval::WhenWoken
    } else if !lane_plan.suits(lane.index) && !state.motion.is_standing(id) && to_line_m > MISSED_TURN_WATCH_M {
        wake_line_m = to_line_m;
        ReplanInterval::Periodic
    } else if !lane_plan.suits(lane.index) {
        ReplanInterval::Frequent
    } else if lane_plan.next_connector.is_some()
        && !state.occupancy.is_first_waiting(foremost)
        && vehicle.refusal.is_none()
    {
        // The admission of the vehicle ahead wakes one that is not yet first.
        ReplanInterval::WhenWoken
    } else if !is_time_to_ask(&vehicle.driver, speed_m_s, lane, to_line_m) {
        wake_line_m = to_line_m;
        // The kernel knows only the driver's horizon, and at a merge the time to ask comes sooner.
        let asks_soon = to_line_m < (speed_m_s + 2.0) * (MERGE_NOTICE_S + DECISION_PERIOD_S);
        // The admission of a follower wakes a vehicle whose lane it crowds.
        let asks_early = may_ask_early(network, state, id);
        if asks_early && to_line_m >= EARLY_NOTICE_M {
            after_m = after_m.min(to_line_m - EARLY_NOTICE_M);
        }
        match (lane.merges, asks_soon) {
            _ if asks_early && to_line_m < EARLY_NOTICE_M => ReplanInterval::Frequent,
            (true, true) => ReplanInterval::Frequent,
            (true, false) => ReplanInterval::Periodic,
            (false, _) => ReplanInterval::WhenWoken,
        }
    } else {
        match (vehicle.refusal, lane_plan.next_connector) {
            // The vehicle's own signal wakes it on turning green. Until then it asks again only to look for room, or to
            // clear the junction on amber.
            (Some(AdmissionRefusal::RedLight(via)), Some(next)) if via == next => {
                let (connector, to_look_s) = (&network.connectors[via], LOOK_FOR_ROOM_S - state.standing_s(id));
                if vehicle.has_promise
                    || state.signals[connector.junction].lets_waiting_turn_clear(connector.signal_group)
                {
                    ReplanInterval::Periodic
                } else {
                    sleep_ticks = state.clock.ticks(if to_look_s > 0.0 { to_look_s } else { RED_LIGHT_LOOK_S }) as u32;
                    ReplanInterval::WhenWoken
                }
            }
            (Some(AdmissionRefusal::Reacting), Some(next)) => {
                let green_s = state.signals[network.connectors[next].junction].green_for_s(state.clock);
                sleep_ticks = state.clock.ticks((vehicle.driver.reaction_s - green_s).max(FREQUENT_REPLAN_S)) as u32;
                ReplanInterval::Periodic
            }
            (None, Some(_)) => ReplanInterval::EveryTick,
            _ => ReplanInterval::Frequent,
        }
    };
    let interval = for_constraints.max(for_trip).max(for_junction);
    // Room comes only as fast as a queue moves up, so a driver who waits for nothing else looks less often.
    let waits_for_room = matches!(vehicle.refusal, Some(AdmissionRefusal::NoRoom(_)))
        && for_constraints.max(for_trip) < ReplanInterval::Frequent;
    let after_ticks = match interval {
        ReplanInterval::WhenWoken | ReplanInterval::Periodic => sleep_ticks,
        ReplanInterval::Frequent if waits_for_room => state.clock.ticks(ROOM_REPLAN_S) as u32,
        ReplanInterval::Frequent => state.clock.ticks(FREQUENT_REPLAN_S) as u32,
        ReplanInterval::EveryTick => 1,
    };
    // A vehicle that stands in a junction passes on its wait, and may creep up to a stop sign without counting as moving.
    let stands_in_junction = !state.occupancy.is_between_junctions(id) && state.motion.is_standing(id);
    let needs_update =
        needs_attention(state, id) || vehicle.shift.is_some() || foremost.is_held_at_entry || stands_in_junction;
    let is_steady = interval == ReplanInterval::WhenWoken && !stands_in_junction;
    let keeps_lane = !has_lanes_to_weigh(state, id, lane)
        || speed_m_s < STANDING_M_S && !may_have_to_change(network, state, foremost);
    WakeConditions {
        after_ticks,
        after_m,
        to_line_m: wake_line_m,
        on_release,
        is_steady,
        keeps_lane,
        weighs_lanes_seldom: weighs_lanes_seldom(lane, lane_plan, speed_m_s),
        needs_update,
    }
}

/// The distance until the vehicle enters a lane, clears a junction or a roundabout, or completes a lateral shift.
/// It leaves the queue of the lane behind at one of those, since the kernel releases its follower in the meantime.
#[inline]
fn to_next_boundary_m(network: &Network, state: &TrafficState, id: VehicleId) -> f32 {
    let chain = state.occupancy.chain(id);
    let (rearmost, current) = (&state.occupancy[chain.rearmost], &state.occupancy[chain.current]);
    let to_clear_m =
        |own: &Occupant| network.lanes[own.lane].clear_line_m + own.size().envelope().rear_m - own.position_m;
    let mut nearest_m = match (rearmost.via, rearmost.onward) {
        (Some(_), _) => to_clear_m(rearmost),
        (None, Some(onward)) => {
            let lane = &network.lanes[rearmost.lane];
            let to_leave_m = lane.path.length_m - rearmost.tail_m();
            // A roundabout's load, and the order of claims on it, depend on who is still in its queues.
            if lane.ring.is_some() { to_leave_m } else { to_leave_m.max(to_clear_m(&state.occupancy[onward])) }
        }
        (None, None) => FAR_M,
    };
    if current.is_admitted_onward() {
        nearest_m = nearest_m.min(network.lanes[current.lane].path.length_m - current.position_m);
    }
    if let Some(shift) = state.vehicles[id].shift.filter(|shift| shift.ends_on_centre_line()) {
        let share = if chain.old_lane.is_some() { LANE_CHANGED_SHARE } else { 1.0 };
        nearest_m = nearest_m.min(shift.position_at_m(share) - current.position_m);
    }
    nearest_m
}
