//! Driving off the lane's centre line, slowly and within reserved space: reversing, passing a breakdown, turning round
//! and using a driveway.
//!
//! The kernel drives a pass, as a pair of lateral shifts. Reversing and turning are driven here, one tick at a time.

use smallvec::SmallVec;

use super::lane_change::shift_to_centre_line;
use crate::roads::Network;
use crate::roads::streetside::DRIVEWAY_REACH_M;
use crate::traffic::clock::Tick;
use crate::traffic::decide::passing::next_to_pass;
use crate::traffic::decide::reservations::{ManoeuvreRequest, is_of_same_platoon};
use crate::traffic::decide::single_track::oncoming_vehicle;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::FIRM_BRAKING_M_S2;
use crate::traffic::model::lateral_shift::LateralShift;
use crate::traffic::model::pure_pursuit;
use crate::traffic::model::three_point_turn::{END_ROOM_M, TurnLeg, TurnSpace};
use crate::traffic::motion::kinematics::Kinematics;
use crate::traffic::motion::path::path_point;
use crate::traffic::state::manoeuvres::{DrivewayManoeuvre, Manoeuvre, ManoeuvreKind};
use crate::traffic::state::occupant::{Occupant, OccupantId};
use crate::traffic::state::routes::RouteRequest;
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// Manoeuvres are driven at walking pace, which is reached and lost gently.
const MANOEUVRE_SPEED_M_S: f32 = 1.6;
const MANOEUVRE_ACCELERATION_M_S2: f32 = 1.2;
/// A manoeuvre pauses while the user's car is within this distance in its direction, and this margin round the body.
const USER_STOP_M: f32 = 0.9;
const USER_MARGIN_M: f32 = 0.3;
/// A driver looks behind for this long before it backs out of a driveway.
const LOOK_BEHIND_S: f32 = 1.0;
/// A leg of a turn that is this near its end is done.
const LEG_TOLERANCE_M: f32 = 1e-4;
/// A vehicle waits this long for the stretches that it has reserved to empty.
const RESERVATION_PATIENCE_S: f32 = 15.0;
/// After a manoeuvre, the traffic that it held up has the road for this long for each vehicle, within a range.
const COOLDOWN_PER_VEHICLE_S: f32 = 2.2;
const COOLDOWN_S: std::ops::RangeInclusive<f32> = 8.0..=40.0;

/// Reserves the space for a manoeuvre, which begins once that space is empty. A turn that the vehicle cannot make in
/// the road's width is not started.
pub(crate) fn start_manoeuvre(state: &mut TrafficState, id: VehicleId, request: ManoeuvreRequest) {
    let Occupant { position_m, rear_m, front_m, .. } = *state.occupancy.current(id);
    match request.kind {
        ManoeuvreKind::Reverse { to_m } => state.occupancy.set_extents(id, rear_m + position_m - to_m, front_m),
        ManoeuvreKind::Pass { .. } => {}
        ManoeuvreKind::Driveway(_) => state.occupancy.set_extents(id, rear_m, DRIVEWAY_REACH_M),
        ManoeuvreKind::TurnRound { space, .. } => {
            if state.manoeuvres.turn_plan(state.vehicles.types(), state.vehicles[id].type_id, space).is_none() {
                return;
            }
            state.occupancy.set_extents(id, rear_m + END_ROOM_M, front_m + END_ROOM_M);
        }
    }
    let reservations =
        request.stretches.into_iter().map(|(stretch, follower)| state.occupancy.reserve(stretch, follower));
    // A car in a driveway waits only for people, who walk on, and has nothing else that it could do.
    let has_no_limit = matches!(request.kind, ManoeuvreKind::Driveway(_));
    let waits_until = Some(if has_no_limit { Tick::MAX } else { state.clock.after(RESERVATION_PATIENCE_S) });
    state.manoeuvres.insert(id, Manoeuvre { kind: request.kind, reservations: reservations.collect(), waits_until });
    state.vehicles.set_activity(id, Activity::Manoeuvring);
    state.pedestrian_claims.forbid_turn(id);
    if request.is_clear && matches!(request.kind, ManoeuvreKind::Pass { .. }) {
        set_off(state, id, request.kind);
        state.motion.wake(id);
    } else {
        state.motion.place_manually(id, Kinematics { speed_m_s: 0.0, rolled_m: 0.0, ..state.motion.kinematics(id) });
    }
}

/// Drops a vehicle's manoeuvre, if it has one, and frees the stretches that it reserved.
pub(crate) fn cancel_manoeuvre(network: &Network, state: &mut TrafficState, id: VehicleId) {
    for reservation in state.manoeuvres.remove(id).into_iter().flat_map(|manoeuvre| manoeuvre.reservations) {
        state.occupancy.cancel_reservation(network, reservation);
    }
}

/// Advances a vehicle's manoeuvre by one tick.
#[cold]
pub(crate) fn advance_manoeuvre(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let Some(&Manoeuvre { kind, waits_until, ref reservations }) = state.manoeuvres.get(id) else { return };
    let mut kinematics = Kinematics { rolled_m: 0.0, ..state.motion.kinematics(id) };
    match (waits_until, kind) {
        (Some(until), _) => {
            kinematics.standing_ticks += 1;
            let own = state.occupancy.current(id);
            let is_ready = !matches!(kind, ManoeuvreKind::Driveway(DrivewayManoeuvre { is_leaving: true, .. }))
                || state.clock.seconds_since(state.vehicles.trip(id).started) >= LOOK_BEHIND_S
                    && state.user.leaves_gap(own.lane, [own.tail_m(), own.nose_m()], 0.0);
            if matches!(kind, ManoeuvreKind::Pass { .. }) && next_to_pass(state, own).is_none() {
                finish(network, state, id);
            } else if is_ready
                && reservations.iter().all(|&reservation| is_empty(state, reservation))
                && (!matches!(kind, ManoeuvreKind::TurnRound { .. } | ManoeuvreKind::Driveway(_))
                    || state.pedestrian_claims.is_clear_to_turn(id))
            {
                set_off(state, id, kind);
            } else if state.clock.now() >= until {
                finish_and_let_others_go(network, state, id);
            }
        }
        (None, ManoeuvreKind::Pass { offset_m, return_m, .. }) => return pass(network, state, id, offset_m, return_m),
        (None, ManoeuvreKind::Driveway(manoeuvre)) => use_driveway(network, state, id, &mut kinematics, manoeuvre),
        (None, ManoeuvreKind::Reverse { to_m }) => reverse(network, state, id, &mut kinematics, to_m),
        (None, ManoeuvreKind::TurnRound { space, leg, done_m }) => {
            turn_round(network, state, id, &mut kinematics, (space, leg, done_m));
        }
    }
    state.stats.distance_m += f64::from(kinematics.rolled_m.abs());
    state.motion.place_manually(id, kinematics);
}

/// Whether the vehicles that were allowed to drive through a reserved stretch first have all left it.
fn is_empty(state: &TrafficState, reservation: OccupantId) -> bool {
    // The next occupant may be another reservation, with the vehicles that drive through both queued beyond it.
    let (occupancy, own) = (&state.occupancy, &state.occupancy[reservation]);
    let is_pass = matches!(state.manoeuvres.kind_of(own.vehicle), Some(ManoeuvreKind::Pass { .. }));
    let mut ahead = std::iter::successors(own.ahead, |&id| occupancy[id].ahead).map(|id| &occupancy[id]);
    ahead.all(|other| other.tail_m() > own.nose_m() || is_pass && is_of_same_platoon(state, own.vehicle, other))
}

fn set_off(state: &mut TrafficState, id: VehicleId, kind: ManoeuvreKind) {
    state.stats.recoveries += u64::from(!matches!(kind, ManoeuvreKind::Driveway(_)));
    if let ManoeuvreKind::Pass { offset_m, start_m, .. } = kind
        && let Some(breakdown) = next_to_pass(state, state.occupancy.current(id))
    {
        state.occupancy.overtake(id, breakdown);
        let length_m = state.vehicles.type_of(id).min_lane_change_m;
        state.vehicles.set_hold_back(id, None);
        state.vehicles.set_shift(id, Some(LateralShift { start_m, length_m, from_m: 0.0, to_m: offset_m }));
    }
    state.manoeuvres.set_off(id);
}

fn finish(network: &Network, state: &mut TrafficState, id: VehicleId) {
    cancel_manoeuvre(network, state, id);
    let body = state.vehicles.type_of(id).body;
    state.occupancy.set_extents(id, body.rear_overhang_m, body.front_m());
    state.vehicles.set_activity(id, Activity::Driving);
}

fn finish_and_let_others_go(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let link = network.edges[network.lanes[state.occupancy.current(id).lane].edge].link;
    let reservations = state.manoeuvres.get(id).into_iter().flat_map(|manoeuvre| &manoeuvre.reservations);
    let behind = |&id: &OccupantId| std::iter::successors(state.occupancy[id].behind, |&id| state.occupancy[id].behind);
    let queued =
        reservations.flat_map(behind).filter(|&id| state.motion.is_standing(state.occupancy[id].vehicle)).count();
    let cooldown_s = (COOLDOWN_PER_VEHICLE_S * queued as f32).clamp(*COOLDOWN_S.start(), *COOLDOWN_S.end());
    state.manoeuvres.forbid_until(link, state.clock.after(cooldown_s));
    finish(network, state, id);
}

/// Sets the speed for stopping after `to_go_m`, which is negative in reverse, and returns this tick's part of that distance.
fn creep(state: &TrafficState, id: VehicleId, kinematics: &mut Kinematics, to_go_m: f32) -> f32 {
    let (previous_m_s, step_s) = (kinematics.speed_m_s.abs(), state.clock.step_s());
    // The braking curve is that for whole steps, or the last step would have more speed than distance left.
    let half_step_m_s = MANOEUVRE_ACCELERATION_M_S2 * step_s / 2.0;
    let stoppable_m_s =
        (half_step_m_s.powi(2) + 2.0 * MANOEUVRE_ACCELERATION_M_S2 * to_go_m.abs()).sqrt() - half_step_m_s;
    let speed_m_s = (previous_m_s + MANOEUVRE_ACCELERATION_M_S2 * step_s).min(MANOEUVRE_SPEED_M_S).min(stoppable_m_s);
    let is_blocked = state.user.sighting().is_some_and(|user| {
        let own = state.vehicles.type_of(id).body.footprint_from_axle(kinematics.axle, kinematics.heading);
        let ahead = own.expanded(USER_MARGIN_M).moved(kinematics.heading * USER_STOP_M.copysign(to_go_m));
        user.stopping_path.iter().chain([&user.footprint]).any(|taken| taken.overlaps(&ahead))
    });
    let speed_m_s =
        if is_blocked { (previous_m_s - FIRM_BRAKING_M_S2 * step_s).clamp(0.0, speed_m_s) } else { speed_m_s };
    kinematics.speed_m_s = speed_m_s.copysign(to_go_m);
    kinematics.acceleration_m_s2 = (speed_m_s - previous_m_s) / step_s;
    kinematics.standing_ticks = 0;
    (speed_m_s * step_s).min(to_go_m.abs()).copysign(to_go_m)
}

fn reverse(network: &Network, state: &mut TrafficState, id: VehicleId, kinematics: &mut Kinematics, to_m: f32) {
    let Occupant { lane, position_m, .. } = *state.occupancy.current(id);
    if to_m - position_m > -0.01 {
        kinematics.speed_m_s = 0.0;
        return finish(network, state, id);
    }
    let distance_m = creep(state, id, kinematics, to_m - position_m);
    // Pure pursuit works backward too, with the pursuit point behind the axle.
    let behind_m = -state.motion.look_ahead().distance_m(0.0);
    let point = path_point(network, &state.occupancy, state.occupancy.chain(id).current, behind_m);
    let (to_point, lock_per_m) =
        ((point.position - kinematics.axle).as_vec2(), state.vehicles.type_of(id).max_curvature_per_m());
    kinematics.roll(
        distance_m,
        pure_pursuit::steering_curvature_per_m(kinematics.heading.into(), to_point.into(), lock_per_m),
    );
    let position_m = network.paths.refine_along_m(&network.lanes[lane].path, position_m + distance_m, kinematics.axle);
    state.occupancy.reverse_to(id, position_m);
}

/// A car that has come to rest in its driveway stays in the manoeuvre, until its trip ends.
fn use_driveway(
    network: &Network,
    state: &mut TrafficState,
    id: VehicleId,
    kinematics: &mut Kinematics,
    mut manoeuvre: DrivewayManoeuvre,
) {
    let to_go_m = if manoeuvre.is_leaving { 0.0 } else { manoeuvre.path.length_m } - manoeuvre.along_m;
    if to_go_m.abs() < LEG_TOLERANCE_M {
        kinematics.speed_m_s = 0.0;
        if manoeuvre.is_leaving {
            finish(network, state, id);
        }
        return;
    }
    let rolled_m = creep(state, id, kinematics, to_go_m);
    for (distance_m, curvature_per_m) in manoeuvre.path.arcs_between(manoeuvre.along_m, manoeuvre.along_m + rolled_m) {
        if distance_m.abs() > f32::EPSILON {
            kinematics.roll(distance_m, curvature_per_m);
        }
    }
    (kinematics.rolled_m, manoeuvre.along_m) = (rolled_m, manoeuvre.along_m + rolled_m);
    state.manoeuvres.set_progress(id, ManoeuvreKind::Driveway(manoeuvre));
}

/// Starts the shift back into the vehicle's own lane when its pursuit point reaches `return_m`, and ends the pass there.
fn pass(network: &Network, state: &mut TrafficState, id: VehicleId, offset_m: f32, return_m: f32) {
    let pursuit_m =
        state.occupancy.current(id).position_m + state.motion.look_ahead().distance_m(state.motion.speed_m_s(id));
    match state.vehicles[id].shift {
        Some(shift) if !shift.ends_on_centre_line() && pursuit_m >= return_m => {
            state.occupancy.leave_old_lane(network, id);
            state
                .vehicles
                .set_shift(id, Some(LateralShift { start_m: return_m, from_m: offset_m, to_m: 0.0, ..shift }));
        }
        Some(_) => {}
        None => finish_and_let_others_go(network, state, id),
    }
}

fn turn_round(
    network: &Network,
    state: &mut TrafficState,
    id: VehicleId,
    kinematics: &mut Kinematics,
    (space, mut leg, mut done_m): (TurnSpace, usize, f32),
) {
    let legs = state.manoeuvres.turn_plan(state.vehicles.types(), state.vehicles[id].type_id, space);
    let legs: SmallVec<[TurnLeg; 32]> = legs.unwrap_or_default().into();
    let Some(&current) = legs.get(leg) else { return join_opposite_lane(network, state, id) };
    let in_same_gear = legs[leg + 1..].iter().take_while(|next| next.distance_m * current.distance_m > 0.0);
    let to_gear_change_m = current.distance_m - done_m + in_same_gear.map(|next| next.distance_m).sum::<f32>();
    let rolled_m = creep(state, id, kinematics, to_gear_change_m);
    if (rolled_m - to_gear_change_m).abs() < LEG_TOLERANCE_M {
        kinematics.speed_m_s = 0.0;
    }
    // One tick may span the end of a leg.
    let mut remaining_m = rolled_m;
    while let Some(current) = legs.get(leg).filter(|current| current.distance_m * remaining_m > 0.0) {
        let distance_m = remaining_m.abs().min((current.distance_m - done_m).abs()).copysign(remaining_m);
        kinematics.roll(distance_m, -current.curvature_per_m * network.drive_on.sign() as f32);
        (remaining_m, done_m) = (remaining_m - distance_m, done_m + distance_m);
        if (current.distance_m - done_m).abs() < LEG_TOLERANCE_M {
            (leg, done_m) = (leg + 1, 0.0);
        }
    }
    kinematics.rolled_m = rolled_m;
    state.manoeuvres.set_progress(id, ManoeuvreKind::TurnRound { space, leg, done_m });
}

/// Ends a turn: the vehicle leaves its old lane for the stretch that it reserved in the far one, and asks for a route.
fn join_opposite_lane(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let Some(&reservation) = state.manoeuvres.get(id).and_then(|manoeuvre| manoeuvre.reservations.last()) else {
        return;
    };
    let (Occupant { lane, position_m, .. }, axle) = (state.occupancy[reservation].clone(), state.motion.axle(id));
    let vehicle_type = state.vehicles.type_of(id);
    let position_m = network.paths.locate(&network.lanes[lane].path, position_m, axle);
    let body = Occupant::body(id, &state.vehicles, lane, position_m);
    let shift_m =
        (network.lanes[lane].stop_line_m - body.nose_m() - 1.0).clamp(END_ROOM_M, vehicle_type.min_lane_change_m / 2.0);
    // A driver who keeps having to turn round gives up its destination, as one who keeps missing turns does.
    state.routes.count_missed_turn(id, state.occupancy.current(id).lane);
    state.occupancy.turn_round(network, body, reservation);
    // On a single track, those who followed the vehicle may still have to come through the shared part.
    let is_held = oncoming_vehicle(network, state, state.occupancy.current(id).lane, Some(id)).is_some();
    state.occupancy.set_held_at_entry(id, is_held);
    state.vehicles.set_shift(id, Some(shift_to_centre_line(network, (lane, position_m), axle, shift_m)));
    finish(network, state, id);
    state.routes.request(id, RouteRequest::Restart);
}
