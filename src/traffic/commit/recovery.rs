//! Carrying out what a stuck vehicle has chosen to do.

use smallvec::SmallVec;

use super::manoeuvre::start_manoeuvre;
use super::trip_end::end_trip;
use crate::roads::Network;
use crate::traffic::decide::recovery::{REMOVE_S, RecoveryAction, choose_recovery};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::routes::RouteRequest;
use crate::traffic::state::trip_ledger::TripOutcome;
use crate::traffic::state::vehicles::{Activity, HoldBack};
use crate::traffic::traffic_state::TrafficState;

/// A vehicle that parks further than this from its destination has been diverted.
const WALKING_DISTANCE_M: f32 = 100.0;

/// Chooses a standing vehicle's actions from the state as it is now, and takes them.
pub(crate) fn commit_recovery(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let mut actions: SmallVec<[RecoveryAction; 4]> = SmallVec::new();
    choose_recovery(network, state, id, |action| actions.push(action));
    for action in actions {
        match action {
            RecoveryAction::ParkHere => {
                let stop_at_m = state.occupancy.foremost(id).position_m;
                let to_go_m = (state.routes[id].destination.position_m() - stop_at_m).abs();
                if to_go_m > WALKING_DISTANCE_M || !state.routes[id].edges.is_empty() {
                    state.routes.set_diverted(id, true);
                }
                state.vehicles.set_activity(id, Activity::PullingOver { stop_at_m });
            }
            RecoveryAction::HoldBack { vehicle, position_m, duration_s, is_for_turning_round } => {
                let lane = state.occupancy.current(vehicle).lane;
                let earlier = state.vehicles.trip(vehicle).hold_back.filter(|earlier| earlier.lane == lane);
                let position_m = earlier.map_or(position_m, |earlier| earlier.position_m.min(position_m));
                let until = state.clock.after(duration_s);
                state.vehicles.set_hold_back(vehicle, Some(HoldBack { lane, position_m, until, is_for_turning_round }));
                state.motion.wake(vehicle);
            }
            RecoveryAction::TakeOtherExit(detour) => state.routes.request(id, RouteRequest::OtherExit(detour)),
            RecoveryAction::Overbook(may_overbook) => state.vehicles.set_may_overbook(id, may_overbook),
            RecoveryAction::Manoeuvre(request) => start_manoeuvre(state, id, request),
            RecoveryAction::Remove => {
                let (trip, axle) = (state.vehicles.trip(id).id().0, state.motion.axle(id));
                log::warn!("vehicle {trip} was taken off at {:.0},{:.0}: gridlocked for {REMOVE_S} s", axle.x, axle.y);
                end_trip(network, state, id, TripOutcome::Removed);
            }
        }
    }
}
