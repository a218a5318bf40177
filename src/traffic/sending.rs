//! Sending a vehicle to a place that a person has chosen.

use glam::DVec2;

use super::demand::FURTHEST_FROM_ROAD_M;
use super::routing::exits_from;
use super::trips::kerb_shift_m;
use super::vehicle::{Goal, Task, VehicleId};
use super::{Traffic, TripId};
use crate::roads::network::WayId;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum SendError {
    #[error("It cannot change its plans while it is parking, manoeuvring or broken down")]
    Busy,
    #[error("There is no road there")]
    NoRoad,
    #[error("It can find no route to a place to stop there")]
    NoRoute,
}

impl Traffic {
    /// Gives a vehicle another goal: the kerb nearest a place, on whichever side it gets to sooner.
    pub(crate) fn send(&mut self, trip: TripId, place: DVec2) -> Result<(), SendError> {
        let network = &*self.network.clone();
        let is_free = |&id: &VehicleId| matches!(self.vehicles[id].task, Task::Driving | Task::Starting);
        let id = self.find(trip).filter(is_free).ok_or(SendError::Busy)?;
        let spot = network.spot_within(place, FURTHEST_FROM_ROAD_M).ok_or(SendError::NoRoad)?;
        let (size, own) = (self.vehicles[id].size(), self.way_of(network, id));
        let soonest_m = self.queues.places[self.vehicles[id].newest].position_m + 3.0 * kerb_shift_m(size);
        let exits = exits_from(network, self.trips[id].passage, size);
        let mut best: Option<(f32, Goal, Vec<WayId>)> = None;
        for (way, share) in network.ways_at(spot) {
            let Some(usual) = self.demand.goal_on(network, way, size, &mut self.random) else { continue };
            let at_m = share as f32 * network.ways[way].length_m;
            self.found.clear();
            if way == own && at_m > soonest_m || self.search(network, &exits, way, size) {
                let time_s =
                    self.times.route_time_s(&self.found) - (1.0 - share as f32) * network.ways[way].free_time_s;
                best = best
                    .filter(|best| best.0 <= time_s)
                    .or_else(|| Some((time_s, Goal { kerb_m: Some(at_m), ..usual }, self.found.clone())));
            }
        }
        let (_, goal, route) = best.ok_or(SendError::NoRoute)?;
        let trip = &mut self.trips[id];
        trip.planned_delay_s = self.times.route_delay_s(&route);
        (trip.goal, trip.route, trip.detours, trip.is_sent, trip.needs_goal) = (goal, route, 0, true, false);
        self.plan_lanes(network, id);
        self.alert(id);
        Ok(())
    }
}
