//! All the owners of the traffic's state, gathered so that a rule can borrow them together.

use glam::DVec2;

use super::clock::TickClock;
use super::ids::VehicleId;
use super::motion::Motion;
use super::prefetch_tuner::PrefetchTuner;
use super::settings::TrafficSettings;
use super::state::manoeuvres::Manoeuvres;
use super::state::occupancy::LaneOccupancy;
use super::state::occupant::{Occupant, OccupantRole};
use super::state::parking::Parking;
use super::state::pedestrian_claims::PedestrianClaims;
use super::state::room_promises::RoomPromises;
use super::state::routes::Routes;
use super::state::signals::SignalControllers;
use super::state::standstills::Standstills;
use super::state::travel_times::TravelTimes;
use super::state::trip_ledger::{TripLedger, VehicleLocation};
use super::state::user_presence::UserPresence;
use super::state::vehicles::Vehicles;
use super::stats::TrafficStats;
use super::vehicle_type::VehicleKind;
use crate::roads::Network;

/// Borrowed immutably, this is the snapshot that decisions and queries read. Borrowed mutably, it gives access to the
/// owners' methods, and never to their fields.
pub(crate) struct TrafficState {
    pub clock: TickClock,
    pub settings: TrafficSettings,
    pub stats: TrafficStats,
    pub vehicles: Vehicles,
    pub motion: Motion,
    pub occupancy: LaneOccupancy,
    pub promises: RoomPromises,
    pub signals: SignalControllers,
    pub pedestrian_claims: PedestrianClaims,
    pub user: UserPresence,
    pub parking: Parking,
    pub routes: Routes,
    pub travel_times: TravelTimes,
    pub manoeuvres: Manoeuvres,
    pub ledger: TripLedger,
    pub standstills: Standstills,
    pub prefetching: PrefetchTuner,
}

impl TrafficState {
    /// The speed at which an occupant moves along its lane, which is zero for a reservation.
    #[inline]
    pub(crate) fn speed_of_m_s(&self, occupant: &Occupant) -> f32 {
        if occupant.role == OccupantRole::Reservation { 0.0 } else { self.motion.speed_m_s(occupant.vehicle) }
    }

    #[inline]
    pub(crate) fn location_of(&self, network: &Network, id: VehicleId) -> VehicleLocation {
        let own = self.occupancy.current(id);
        let lane = &network.lanes[own.lane];
        VehicleLocation {
            trip: self.vehicles.trip(id).as_asked,
            slot: id,
            axle: self.motion.axle(id),
            speed_m_s: self.motion.speed_m_s(id),
            lane: own.lane,
            is_at_stop: self.routes.lane_plan(id).stops_here && self.routes.is_at_stop(id),
            position_m: own.position_m,
            edge: (0.0..=lane.path.length_m).contains(&own.position_m).then_some(lane.edge),
            desired_speed_m_s: self.vehicles[id].driver.desired_speed_m_s(lane.speed_limit_m_s),
        }
    }

    /// The car that is driving nearest to a place.
    pub(crate) fn nearest_car(&self, place: DVec2) -> Option<VehicleId> {
        let distance_m = |id: &VehicleId| self.motion.axle(*id).distance(place);
        let is_car =
            |&id: &VehicleId| self.vehicles.is_driving(id) && self.vehicles.type_of(id).kind == VehicleKind::Car;
        self.vehicles.slots().filter(is_car).min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)))
    }

    /// The time for which a vehicle has been standing, or 0 if it is moving.
    #[inline]
    pub(crate) fn standing_s(&self, id: VehicleId) -> f32 {
        self.clock.seconds(self.motion.standing_ticks(id))
    }
}
