//! Why a vehicle is doing what it does, in words for the inspector.

use std::fmt;

use crate::roads::{Network, Side};
use crate::traffic::decide::following::{BindingConstraint, scan_constraints};
use crate::traffic::decide::wait_chain::{WaitCause, wait_cause};
use crate::traffic::ids::{TripId, VehicleId};
use crate::traffic::motion::kinematics::STANDING_M_S;
use crate::traffic::state::manoeuvres::ManoeuvreKind;
use crate::traffic::state::occupant::{Occupant, OccupantRole};
use crate::traffic::state::vehicles::{Activity, AdmissionRefusal};
use crate::traffic::traffic_state::TrafficState;

/// A leader or a stop line that lowers the acceleration by less than this is not worth a mention.
const NOTICEABLE_M_S2: f32 = 0.25;

/// What matters most to a driver just now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DrivingReason {
    Cruising,
    Accelerating,
    Bend,
    Following(TripId),
    Queuing(TripId),
    /// The vehicle has been admitted to a junction after this other one, and lets it clear first.
    Yielding(TripId),
    LettingIn(TripId),
    GivingWay(TripId),
    WaitingForOncoming(TripId),
    BehindBreakdown(TripId),
    MakingRoom,
    Gridlock,
    RedLight,
    StopSign,
    Pedestrians,
    UserCar,
    ExitFull,
    RoadClosed,
    FindingRoute,
    NearingJunction,
    WantsLane(Side),
    ChangingLane(Side),
    AtStop,
    PullingOut,
    PullingOver,
    BrokenDown,
    Reversing,
    Passing,
    TurningRound,
    EnteringDriveway,
    LeavingDriveway,
}

impl DrivingReason {
    /// The other vehicle that the reason names, if any.
    pub(crate) fn other_vehicle(self) -> Option<TripId> {
        match self {
            Self::Following(other)
            | Self::Queuing(other)
            | Self::Yielding(other)
            | Self::LettingIn(other)
            | Self::GivingWay(other)
            | Self::WaitingForOncoming(other)
            | Self::BehindBreakdown(other) => Some(other),
            _ => None,
        }
    }
}

impl fmt::Display for DrivingReason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let side_name = |side: &Side| if *side == Side::Left { "left" } else { "right" };
        match self {
            Self::Cruising => write!(out, "Cruising, with a clear road ahead"),
            Self::Accelerating => write!(out, "Speeding up, with a clear road ahead"),
            Self::Bend => write!(out, "Holding its speed down for a bend or a lower limit"),
            Self::Following(other) => write!(out, "Keeping its distance behind {}", other.0),
            Self::Queuing(other) => write!(out, "Queuing behind {}", other.0),
            Self::Yielding(other) => write!(out, "Letting {} clear the junction, which it claimed first", other.0),
            Self::LettingIn(other) => write!(out, "Falling back to let {} into its lane", other.0),
            Self::GivingWay(other) => write!(out, "Waiting for {}, which has priority", other.0),
            Self::WaitingForOncoming(other) => write!(out, "Waiting for {} to come through the single track", other.0),
            Self::BehindBreakdown(TripId::USER) => write!(out, "Looking for a way round your car"),
            Self::BehindBreakdown(other) => write!(out, "Looking for a way round {}, which has broken down", other.0),
            Self::MakingRoom => write!(out, "Leaving room for another's manoeuvre"),
            Self::Gridlock => write!(out, "Caught in a circle of vehicles that wait for each other"),
            Self::RedLight => write!(out, "Waiting for a green light"),
            Self::StopSign => write!(out, "Stopping at a stop sign"),
            Self::Pedestrians => write!(out, "Giving way to people on a crossing"),
            Self::UserCar => write!(out, "Keeping clear of your car"),
            Self::ExitFull => write!(out, "Keeping the junction clear, since its exit is full"),
            Self::RoadClosed => write!(out, "Looking for another way, since the road ahead is closed"),
            Self::FindingRoute => write!(out, "Looking for a route"),
            Self::NearingJunction => write!(out, "Slowing for a junction that it has yet to be admitted to"),
            Self::WantsLane(side) => write!(out, "Signalling for a gap in the lane to its {}", side_name(side)),
            Self::ChangingLane(side) => write!(out, "Changing to the lane on its {}", side_name(side)),
            Self::AtStop => write!(out, "Halted at a scheduled stop"),
            Self::PullingOut => write!(out, "Pulling out from the kerb"),
            Self::PullingOver => write!(out, "Pulling over at the end of its trip"),
            Self::BrokenDown => write!(out, "Broken down"),
            Self::Reversing => write!(out, "Reversing to make room"),
            Self::Passing => write!(out, "Passing an obstacle in the oncoming lane"),
            Self::EnteringDriveway => write!(out, "Turning into a driveway, once the pavement is clear"),
            Self::LeavingDriveway => write!(out, "Backing out of a driveway, once the pavement is clear"),
            Self::TurningRound => write!(out, "Turning round, since the way ahead is blocked"),
        }
    }
}

pub(in crate::traffic) fn driving_reason(network: &Network, state: &TrafficState, id: VehicleId) -> DrivingReason {
    let vehicle = &state.vehicles[id];
    match (vehicle.activity, state.manoeuvres.kind_of(id), vehicle.shift, vehicle.lane_change_intent) {
        (Activity::FadingIn, ..) => DrivingReason::PullingOut,
        (Activity::PullingOver { .. } | Activity::FadingOut { .. }, ..) => DrivingReason::PullingOver,
        (Activity::BrokenDown { .. }, ..) => DrivingReason::BrokenDown,
        _ if state.routes.is_at_stop(id) => DrivingReason::AtStop,
        (_, Some(ManoeuvreKind::Reverse { .. }), ..) => DrivingReason::Reversing,
        (_, Some(ManoeuvreKind::Driveway(manoeuvre)), ..) if manoeuvre.is_leaving => DrivingReason::LeavingDriveway,
        (_, Some(ManoeuvreKind::Driveway(_)), ..) => DrivingReason::EnteringDriveway,
        (_, Some(ManoeuvreKind::Pass { .. }), ..) => DrivingReason::Passing,
        (_, Some(ManoeuvreKind::TurnRound { .. }), ..) => DrivingReason::TurningRound,
        _ if state.motion.is_standing(id) && wait_cause(network, state, id) == WaitCause::Gridlock => {
            DrivingReason::Gridlock
        }
        _ if state.vehicles.is_pulling_out(id) => DrivingReason::PullingOut,
        (.., Some(shift), _) if shift.crosses_lanes() || state.occupancy.chain(id).old_lane.is_some() => {
            DrivingReason::ChangingLane(shift.side())
        }
        (.., Some(_), _) => DrivingReason::PullingOut,
        (.., Some(intent)) => DrivingReason::WantsLane(intent.side),
        _ => reason_for_speed(network, state, id),
    }
}

/// What sets the speed of a vehicle that is simply driving along its lane.
fn reason_for_speed(network: &Network, state: &TrafficState, id: VehicleId) -> DrivingReason {
    let (vehicle, now) = (&state.vehicles[id], state.motion.kinematics(id));
    let scan = scan_constraints(network, state, id);
    let (free_road_m_s2, (allowed_m_s2, constraint)) = (scan.free_road_m_s2(), scan.binding_constraint());
    let is_standing = now.standing_ticks > 0;
    let is_constrained = allowed_m_s2 < free_road_m_s2 - NOTICEABLE_M_S2
        && (is_standing || now.acceleration_m_s2 > allowed_m_s2 - NOTICEABLE_M_S2);
    match (constraint, vehicle.refusal) {
        (BindingConstraint::Leader(leader), _) if is_constrained => {
            reason_for_leader(state, id, &state.occupancy[leader])
        }
        (BindingConstraint::UserCar, _) if is_constrained => DrivingReason::UserCar,
        (_, Some(AdmissionRefusal::UserCar)) => DrivingReason::UserCar,
        (_, Some(AdmissionRefusal::RedLight(_) | AdmissionRefusal::Reacting)) => DrivingReason::RedLight,
        (_, Some(AdmissionRefusal::StopSign)) => DrivingReason::StopSign,
        (_, Some(AdmissionRefusal::GiveWay(other))) => DrivingReason::GivingWay(state.vehicles.trip(other).id()),
        (_, Some(AdmissionRefusal::Oncoming(other))) => {
            DrivingReason::WaitingForOncoming(state.vehicles.trip(other).id())
        }
        (_, Some(AdmissionRefusal::Pedestrians(_))) => DrivingReason::Pedestrians,
        (_, Some(AdmissionRefusal::NoRoom(_))) => DrivingReason::ExitFull,
        (_, Some(AdmissionRefusal::RoadClosed)) => DrivingReason::RoadClosed,
        (_, Some(AdmissionRefusal::NoRoute)) => DrivingReason::FindingRoute,
        (BindingConstraint::StopLine, None) if is_constrained => {
            let own = state.occupancy.current(id);
            match state.occupancy.breakdown_ahead(own.lane, own.nose_m()) {
                Some((_, breakdown)) => DrivingReason::BehindBreakdown(state.vehicles.trip(breakdown.vehicle).id()),
                None => DrivingReason::NearingJunction,
            }
        }
        _ if now.acceleration_m_s2 < free_road_m_s2 - NOTICEABLE_M_S2 && !is_standing => DrivingReason::Bend,
        _ if free_road_m_s2 > NOTICEABLE_M_S2 => DrivingReason::Accelerating,
        _ => DrivingReason::Cruising,
    }
}

fn reason_for_leader(state: &TrafficState, id: VehicleId, leader: &Occupant) -> DrivingReason {
    let other = state.vehicles.trip(leader.vehicle).id();
    let is_let_in = state.vehicles.trip(id).courtesy.is_some_and(|courtesy| courtesy.merging_vehicle == leader.vehicle);
    let shares_path = |own: &Occupant| own.via == leader.via || own.via.is_none() && own.lane == leader.lane;
    let crosses_path = leader.via.is_some() && !state.occupancy.occupants_of(id).any(|(_, own)| shares_path(own));
    match leader.role {
        OccupantRole::BrokenDown => DrivingReason::BehindBreakdown(other),
        OccupantRole::Reservation => DrivingReason::MakingRoom,
        _ if is_let_in => DrivingReason::LettingIn(other),
        _ if crosses_path => DrivingReason::Yielding(other),
        _ if state.speed_of_m_s(leader) < STANDING_M_S => DrivingReason::Queuing(other),
        _ => DrivingReason::Following(other),
    }
}
