//! One vehicle's decision: which of the rules it consults, and what it then asks for.

use super::junction::{AdmissionRequest, request_admission};
use super::lane_change::{LaneChangeRequest, request_lane_change};
use super::passing::request_pass;
use super::recovery::choose_recovery;
use crate::roads::Network;
use crate::traffic::ids::VehicleId;
use crate::traffic::motion::schedule::{DecisionTrigger, DueVehicle, SURE_PROGRESS_M_S};
use crate::traffic::state::vehicles::{Activity, AdmissionRefusal};
use crate::traffic::traffic_state::TrafficState;

/// A change to the shared state that a driver asks for. Most decisions ask for none.
pub(crate) enum DriverRequest {
    LaneChange(LaneChangeRequest),
    Admission(AdmissionRequest),
    /// The vehicle can start to pass a breakdown in the oncoming lane.
    Pass,
    /// The vehicle is stuck, and has something to do about it.
    Recovery,
    /// The vehicle's manoeuvre is to advance by one tick.
    Manoeuvre,
}

impl DriverRequest {
    /// Whether the request may take room that another vehicle has counted on in the same tick.
    #[inline]
    pub(crate) fn may_take_room(&self) -> bool {
        match self {
            Self::LaneChange(request) => request.settles_lane(),
            Self::Admission(request) => request.is_granted(),
            Self::Pass | Self::Recovery | Self::Manoeuvre => true,
        }
    }
}

/// Whether a vehicle is trying to move, and is so slow that it may have made no progress since its last sample.
#[inline]
pub(crate) fn may_be_at_standstill(state: &TrafficState, id: VehicleId) -> bool {
    state.motion.speed_m_s(id) < SURE_PROGRESS_M_S
        && matches!(
            state.vehicles[id].activity,
            Activity::Driving | Activity::PullingOver { .. } | Activity::Manoeuvring
        )
        && !state.routes.is_at_stop(id)
}

/// Whether a vehicle whose plan still holds must make a full decision all the same, because its route is outdated or
/// it may be stuck behind an obstacle.
#[inline]
pub(crate) fn must_reconsider(state: &TrafficState, id: VehicleId) -> bool {
    let has_obstacle = || state.occupancy.queue(state.occupancy.current(id).lane).obstacles > 0;
    state.routes.is_outdated(id) || has_obstacle() && state.motion.is_standing(id)
}

/// Passes each of a vehicle's requests to `ask`, in the order in which they are to be committed.
#[inline]
pub(crate) fn decide(
    network: &Network,
    state: &TrafficState,
    DueVehicle { id, trigger, weighs_lanes, .. }: DueVehicle,
    mut ask: impl FnMut(DriverRequest),
) {
    let (vehicle, is_periodic) = (&state.vehicles[id], trigger != DecisionTrigger::Woken);
    match vehicle.activity {
        Activity::Driving => {
            if weighs_lanes || vehicle.lane_change_intent.is_some() {
                let request = request_lane_change(network, state, id);
                let settles_lane = request.settles_lane();
                if request.action.is_some() || request.give_up.is_some() || request.intent != vehicle.lane_change_intent
                {
                    ask(DriverRequest::LaneChange(request));
                }
                // The junction is asked for from the new lane, at the next decision.
                if settles_lane {
                    return;
                }
            }
            if trigger == DecisionTrigger::PeriodicWhileSteady {
                return;
            }
            if state.occupancy.queue(state.occupancy.current(id).lane).obstacles > 0
                && request_pass(network, state, id).is_some()
            {
                return ask(DriverRequest::Pass);
            }
            let request = request_admission(network, state, id);
            let is_unchanged = !request.is_granted() && request.refusal == vehicle.refusal;
            // A refusal that is repeated still renews its call, its promise or its request for a route.
            if !is_unchanged || !request.connectors.is_empty() || request.refusal == Some(AdmissionRefusal::NoRoute) {
                ask(DriverRequest::Admission(request));
            }
            // A vehicle whose wait has only just changed its cause is not stuck.
            if !is_unchanged {
                return;
            }
        }
        Activity::PullingOver { .. } => {}
        Activity::Manoeuvring => return ask(DriverRequest::Manoeuvre),
        Activity::Gone | Activity::FadingIn | Activity::FadingOut { .. } | Activity::BrokenDown { .. } => return,
    }
    if is_periodic && state.motion.is_standing(id) {
        let mut has_action = false;
        choose_recovery(network, state, id, |_| has_action = true);
        if has_action {
            ask(DriverRequest::Recovery);
        }
    }
}
