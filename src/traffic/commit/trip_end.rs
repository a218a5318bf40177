//! Taking a vehicle off the road, which every end of a trip goes through.

use super::breakdown::remove_obstruction;
use super::manoeuvre::cancel_manoeuvre;
use crate::roads::Network;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::trip_ledger::TripOutcome;
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// Ends a trip whose vehicle has reached the end of its route, which is not its destination if it has been diverted.
pub(crate) fn complete_trip(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let outcome = if state.routes[id].is_diverted { TripOutcome::Diverted } else { TripOutcome::Arrived };
    end_trip(network, state, id, outcome);
}

pub(crate) fn end_trip(network: &Network, state: &mut TrafficState, id: VehicleId, outcome: TripOutcome) {
    state.ledger.end(state.location_of(network, id), outcome, state.clock.now());
    cancel_manoeuvre(network, state, id);
    if matches!(state.vehicles[id].activity, Activity::BrokenDown { .. }) {
        remove_obstruction(network, state, id);
    }
    state.occupancy.remove_vehicle(network, id);
    state.vehicles.remove(id);
    state.motion.remove(id);
}
