//! Taking a vehicle off the road, which every end of a trip goes through.

use super::breakdown::set_obstructing;
use super::manoeuvre::cancel_manoeuvre;
use crate::roads::Network;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// The way in which a trip ends. Each has its own count in the statistics.
#[derive(Clone, Copy)]
pub(crate) enum TripEnd {
    Arrived,
    /// An endless world dropped the vehicle out of sight, or an edit moved its road.
    Retired,
    /// The vehicle was stuck, and nothing else got it out.
    Removed,
}

pub(crate) fn end_trip(network: &Network, state: &mut TrafficState, id: VehicleId, end: TripEnd) {
    *match end {
        TripEnd::Arrived => &mut state.stats.trips_finished,
        TripEnd::Retired => &mut state.stats.retired,
        TripEnd::Removed => &mut state.stats.removed,
    } += 1;
    cancel_manoeuvre(network, state, id);
    if matches!(state.vehicles[id].activity, Activity::BrokenDown { .. }) {
        set_obstructing(network, state, id, false);
    }
    state.occupancy.remove_vehicle(network, id);
    state.vehicles.remove(id);
    state.motion.remove(id);
}
