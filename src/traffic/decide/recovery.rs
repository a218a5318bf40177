//! Getting stuck vehicles moving again, by driving alone.
//!
//! A vehicle whose wait will end by itself is left alone. Otherwise it escalates: it changes lane or passes the
//! obstacle, takes another exit, moves up into the junction, reverses to make room, turns round, and chooses another
//! destination. Removing it is the last resort, for a gridlock or a dead end that none of these has got it out of.

use super::gaps::{LeaderTail, can_follow};
use super::gridlock::can_set_circle_moving;
use super::passing::{lay_out_pass, pull_out_position_m};
use super::reservations::{ManoeuvreRequest, RESERVATION_BRAKING_M_S2};
use super::single_track::oncoming_vehicle;
use super::turning_round::{TurnRoundStep, plan_turn_round};
use super::wait_chain::{WaitCause, has_been_locked_for, wait_cause};
use crate::roads::Network;
use crate::roads::network::LaneId;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::motion::kinematics::AT_REST_M_S;
use crate::traffic::motion::schedule::DECISION_PERIOD_S;
use crate::traffic::state::manoeuvres::ManoeuvreKind;
use crate::traffic::state::occupant::{Occupant, OccupantId, OccupantRole};
use crate::traffic::state::routes::Detour;
use crate::traffic::state::vehicles::{Activity, AdmissionRefusal};
use crate::traffic::traffic_state::TrafficState;

/// The times for which a vehicle stands before each step of the escalation.
const GET_ROUND_S: f32 = 2.0;
const OTHER_EXIT_WHEN_STUCK_S: f32 = 6.0;
const OVERBOOK_S: f32 = 20.0;

const TURN_ROUND_WITH_WAY_PAST_S: f32 = 240.0;
pub(crate) const REMOVE_S: f32 = 600.0;
/// A vehicle is removed only from a circle in which everybody has stood this long.
const LOCKED_S: f32 = 120.0;
/// After this long it is removed from any circle, since the others may only shuffle and never let it go.
const REMOVE_FROM_ANY_CIRCLE_S: f32 = 1800.0;
/// The times between which a driver in a queue that will move looks for another exit. After that it keeps to one, since
/// each change forfeits the room that has been saved up for it.
const OTHER_EXIT_S: std::ops::Range<f32> = 45.0..120.0;
/// How long a vehicle holds back for a manoeuvre of its own, and for that of the vehicle ahead.
const HOLD_BACK_FOR_SELF_S: f32 = 45.0;
const HOLD_BACK_FOR_OTHER_S: f32 = 15.0;
/// A vehicle whose lane leads nowhere ends its trip if it has had no chance to turn round in this time.
const GIVE_UP_TURNING_S: f32 = 40.0;
/// A vehicle that has had no way on for this long ends its trip, well before it would be removed.
const GIVE_UP_ROUTE_S: f32 = 240.0;
/// A second breakdown leaves room to get round the first if it is this far beyond it in the next lane.
const NEXT_LANE_BREAKDOWN_M: f32 = 60.0;
/// A vehicle that waits for room looks for another exit once in this time.
const OTHER_EXIT_PERIOD_S: f32 = 8.0;

/// One thing that a stuck vehicle does.
#[expect(clippy::large_enum_variant, reason = "it is rare and short-lived, and a box would allocate during a tick")]
pub(crate) enum RecoveryAction {
    /// The trip ends where the vehicle stands.
    ParkHere,
    /// This vehicle, which may be the one behind, is to stay behind a position on its lane or reverse to it.
    HoldBack {
        vehicle: VehicleId,
        position_m: f32,
        duration_s: f32,
        is_for_turning_round: bool,
    },
    TakeOtherExit(Detour),
    /// Whether the vehicle may enter the junction ahead although its exit is full.
    Overbook(bool),
    Manoeuvre(ManoeuvreRequest),
    Remove,
}

/// Passes each action that a standing vehicle should take now to `act`, in order. Most have none.
pub(crate) fn choose_recovery(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    mut act: impl FnMut(RecoveryAction),
) {
    let (vehicle, own, stood_s) = (&state.vehicles[id], state.occupancy.foremost(id), state.standing_s(id));
    let breakdown = state.occupancy.breakdown_ahead(own.lane, own.position_m).map(|(breakdown, _)| breakdown);
    if let Activity::PullingOver { stop_at_m } = vehicle.activity {
        // A breakdown, or a queue that will never move, has taken its parking spot.
        let is_taken = breakdown.is_some() && stood_s >= GET_ROUND_S
            || stood_s >= OVERBOOK_S && wait_cause(network, state, id) == WaitCause::Gridlock;
        if is_taken && own.position_m < stop_at_m {
            act(RecoveryAction::ParkHere);
        }
        return;
    }
    // A follower that has set off to pass a breakdown hides it, although the breakdown is still the nearer of the two.
    let is_followed_by_a_pass =
        own.behind.is_some_and(|behind| state.manoeuvres.is_passing(state.occupancy[behind].vehicle));
    let can_manoeuvre = !is_followed_by_a_pass
        && state.occupancy.is_between_junctions(id)
        && state.motion.speed_m_s(id) < AT_REST_M_S
        && vehicle.shift.is_none();
    // Nothing can follow the start of a manoeuvre, so the first one ends the list.
    let mut has_ended = false;
    let mut offer = |action: Option<RecoveryAction>| {
        if let Some(action) = action.filter(|_| !has_ended) {
            has_ended = matches!(action, RecoveryAction::Manoeuvre(_) | RecoveryAction::ParkHere);
            act(action);
        }
    };
    if can_manoeuvre {
        offer(back_up(network, state, own));
    }
    let patience_without_route_s =
        if network.lanes[own.lane].access.allows(own.class) { GIVE_UP_ROUTE_S } else { GIVE_UP_TURNING_S };
    match (breakdown, vehicle.refusal) {
        (Some(breakdown), _) if can_manoeuvre && stood_s >= GET_ROUND_S => {
            get_round(network, state, own, breakdown).into_iter().for_each(&mut offer);
        }
        (_, Some(AdmissionRefusal::NoRoom(_)))
            if stood_s >= OTHER_EXIT_WHEN_STUCK_S
                && (stood_s - OTHER_EXIT_WHEN_STUCK_S) % OTHER_EXIT_PERIOD_S < DECISION_PERIOD_S =>
        {
            let cause = wait_cause(network, state, id);
            let is_locked = cause == WaitCause::Gridlock && stood_s >= OVERBOOK_S;
            offer(Some(RecoveryAction::Overbook(is_locked && can_set_circle_moving(network, state, id))));
            let detour = match cause {
                WaitCause::Temporary => (OTHER_EXIT_S.contains(&stood_s) && !state.routes[id].is_fixed)
                    .then_some(Detour::NoLongerThan { extra_s: stood_s }),
                WaitCause::Blockage | WaitCause::Gridlock => Some(Detour::NoLongerThan { extra_s: f32::MAX }),
            };
            offer(detour.map(RecoveryAction::TakeOtherExit));
        }
        // The vehicle has missed its parking spot, and there is no way round to it.
        (_, Some(AdmissionRefusal::NoRoute))
            if can_manoeuvre && stood_s >= OTHER_EXIT_WHEN_STUCK_S && state.routes[id].edges.is_empty() =>
        {
            offer(Some(RecoveryAction::ParkHere));
        }
        // No connector takes the vehicle on, and it has found neither a gap to leave its lane by nor room to turn round.
        (_, Some(AdmissionRefusal::NoRoute)) if can_manoeuvre && stood_s >= patience_without_route_s => {
            offer(Some(RecoveryAction::ParkHere));
        }
        (_, Some(AdmissionRefusal::RoadClosed | AdmissionRefusal::NoRoute)) if stood_s >= GET_ROUND_S => {
            offer(Some(RecoveryAction::TakeOtherExit(Detour::AnyDestination)));
            if can_manoeuvre && stood_s >= OTHER_EXIT_WHEN_STUCK_S {
                offer(turn_round(network, state, id));
            }
        }
        // A long vehicle that waits to turn round may have reversed so far that its junction no longer refuses it.
        (None, None)
            if can_manoeuvre
                && vehicle.has_obligation
                && state.vehicles.trip(id).hold_back.is_some_and(|hold_back| hold_back.is_for_turning_round) =>
        {
            offer(turn_round(network, state, id));
            // With no way on either, it would drive up to the line and back for ever.
            let is_trapped = stood_s >= GIVE_UP_TURNING_S && state.routes.lane_plan(id).next_connector.is_none();
            offer(is_trapped.then_some(RecoveryAction::ParkHere));
        }
        _ => {}
    }
    let locked_s = if stood_s < REMOVE_FROM_ANY_CIRCLE_S { LOCKED_S } else { 0.0 };
    let is_hopeless =
        |refusal| refusal == AdmissionRefusal::NoRoute || has_been_locked_for(network, state, id, locked_s);
    if stood_s >= REMOVE_S && vehicle.refusal.is_some_and(is_hopeless) {
        offer(Some(RecoveryAction::Remove));
    }
}

/// Reverses to where the vehicle has been asked to hold back. If its follower is in the way, that follower is asked to
/// hold back instead, so that a queue backs up tail first.
fn back_up(network: &Network, state: &TrafficState, own: &Occupant) -> Option<RecoveryAction> {
    let hold_back =
        state.vehicles[own.vehicle].has_obligation.then(|| state.vehicles.trip(own.vehicle).hold_back)??;
    let to_m = hold_back.position_m;
    let (lane, tail_m) = (&network.lanes[own.lane], to_m - own.size().envelope().rear_m);
    // In a full passing place, the last vehicle makes room by backing onto the track while nobody is coming.
    let may_take_track =
        || !hold_back.is_for_turning_round && oncoming_vehicle(network, state, own.lane, None).is_none();
    let has_room = tail_m >= lane.queue_start_m() || tail_m >= lane.clear_line_m && may_take_track();
    if hold_back.lane != own.lane || to_m >= own.position_m - 0.2 || !has_room {
        return None;
    }
    let tail =
        LeaderTail { tail_m: own.position_m - (own.rear_m + own.position_m - to_m), ..LeaderTail::of(state, own) };
    match own.behind.map(|behind| &state.occupancy[behind]) {
        Some(behind) if !can_follow(network, state, behind, tail, RESERVATION_BRAKING_M_S2) => {
            (behind.role == OccupantRole::Driving && behind.position_m >= 0.0).then(|| RecoveryAction::HoldBack {
                vehicle: behind.vehicle,
                position_m: tail.tail_m - JAM_GAP_M - behind.front_m,
                duration_s: HOLD_BACK_FOR_OTHER_S,
                is_for_turning_round: false,
            })
        }
        _ => ManoeuvreRequest::new(network, state, ManoeuvreKind::Reverse { to_m }, &[]).map(RecoveryAction::Manoeuvre),
    }
}

fn hold_back(vehicle: VehicleId, position_m: f32, is_for_turning_round: bool) -> RecoveryAction {
    RecoveryAction::HoldBack { vehicle, position_m, duration_s: HOLD_BACK_FOR_SELF_S, is_for_turning_round }
}

fn turn_round(network: &Network, state: &TrafficState, id: VehicleId) -> Option<RecoveryAction> {
    plan_turn_round(network, state, id).map(|step| match step {
        TurnRoundStep::ReverseTo(position_m) => hold_back(id, position_m, true),
        TurnRoundStep::Start(request) => RecoveryAction::Manoeuvre(request),
    })
}

/// The actions of a vehicle that queues behind a breakdown: one to make room to steer round it, and one toward turning
/// round.
fn get_round(
    network: &Network,
    state: &TrafficState,
    own: &Occupant,
    breakdown_id: OccupantId,
) -> [Option<RecoveryAction>; 2] {
    let (id, breakdown) = (own.vehicle, &state.occupancy[breakdown_id]);
    let is_open = |lane: LaneId| {
        let other = state.occupancy.breakdown_ahead(lane, own.position_m);
        other.is_none_or(|(_, other)| other.tail_m() > breakdown.nose_m() + NEXT_LANE_BREAKDOWN_M)
    };
    let can_change_lane = network.lanes_of_same_edge(own.lane).iter().any(is_open);
    let has_way_past = can_change_lane || lay_out_pass(network, state, own, breakdown).is_some();
    let is_first_in_queue = own.ahead == Some(breakdown_id) && state.speed_of_m_s(breakdown) == 0.0;
    let pull_out_m = pull_out_position_m(state, own, breakdown);
    let is_too_near = has_way_past && is_first_in_queue && own.position_m > pull_out_m;
    let patience_s = if has_way_past { TURN_ROUND_WITH_WAY_PAST_S } else { OTHER_EXIT_WHEN_STUCK_S };
    [
        is_too_near.then(|| hold_back(id, pull_out_m - 0.5, false)),
        if state.standing_s(id) >= patience_s { turn_round(network, state, id) } else { None },
    ]
}
