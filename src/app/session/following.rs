//! Moves the session's camera with a vehicle.

use glam::DVec3;

use super::Session;
use crate::app::fly::{FlightControls, RAD_PER_MOUSE_COUNT};
use crate::app::ride::{CameraObstacles, FollowCamera};
use crate::traffic::{TrafficCommand, TripId, VehicleView};

impl Session {
    /// Follows a vehicle, or none. A user who leaves the car in this way hands it back.
    pub(in crate::app) fn set_follow_camera(&mut self, ride: Option<FollowCamera>) {
        if ride.is_none_or(|ride| ride.trip != TripId::USER) {
            self.hand_back();
        }
        self.follow_camera = ride;
        self.world.simulation_mut().command(TrafficCommand::Follow(ride.map(|ride| ride.trip)));
    }

    /// Whether the camera follows a vehicle, or will once a replay takes one over.
    pub(in crate::app) fn is_following(&self) -> bool {
        self.follow_camera.is_some() || self.replay_view.is_some()
    }

    /// Frees the camera for a scripted flight, and leaves the user's car as it is.
    pub(in crate::app) fn detach_camera(&mut self) {
        (self.follow_camera, self.replay_view) = (None, None);
    }

    /// Stops following an AI vehicle. A user who is driving stays in the car.
    pub(in crate::app) fn stop_riding(&mut self) {
        if !self.driver.is_at_wheel() {
            self.set_follow_camera(None);
        }
    }

    /// Moves the camera with the followed vehicle. Following ends with the trip, or when the user presses a flying key.
    pub(in crate::app) fn update_follow_camera(&mut self, controls: &FlightControls, frame_s: f64) {
        self.gather_vehicles();
        if controls.thrust != DVec3::ZERO {
            self.replay_view = None;
        }
        self.follow_changes_of_driver();
        let Some(mut ride) = self.follow_camera else { return };
        let Some(vehicle) = self.drawn_vehicle(ride.trip).filter(|_| controls.thrust == DVec3::ZERO) else {
            return self.set_follow_camera(None);
        };
        let obstacles = self.world.simulation().driving_ground().filter(|_| ride.trip == TripId::USER);
        ride.look(controls.mouse_counts * RAD_PER_MOUSE_COUNT, frame_s);
        self.camera.jump_to(ride.view(
            (&vehicle, self.clock.tick_alpha()),
            CameraObstacles { ground: self.world.ground(), obstacles, vehicles: self.vehicles.views() },
            self.world.network().drive_on,
            frame_s * self.clock.rate.max(1.0),
        ));
        self.follow_camera = Some(ride);
    }

    /// Puts the camera on the user's car. A camera that was following that car under its old trip stays where it is.
    pub(super) fn follow_user_car(&mut self) {
        let (traffic, ride) = (self.world.traffic(), self.follow_camera);
        let mode = ride.map(|ride| ride.mode).or(self.replay_view).unwrap_or_default();
        let mut ride = ride
            .filter(|ride| ride.trip == TripId::USER || traffic.vehicle(ride.trip).is_none())
            .unwrap_or(FollowCamera::new(TripId::USER, mode));
        ride.trip = TripId::USER;
        self.set_follow_camera(Some(ride));
    }

    /// Keeps the camera on a car that a replay takes over, or that an AI driver has taken back.
    fn follow_changes_of_driver(&mut self) {
        let traffic = self.world.traffic();
        match (traffic.user_car(), self.follow_camera.filter(|ride| ride.trip == TripId::USER)) {
            (Some(_), None) if self.replay_view.is_some() => self.follow_user_car(),
            (None, Some(mut ride)) => {
                ride.trip = traffic.drive_totals().handed_to.unwrap_or(ride.trip);
                self.set_follow_camera(Some(ride));
            }
            _ => {}
        }
    }

    /// A vehicle as it is drawn, which may be a tick behind the traffic.
    fn drawn_vehicle(&self, trip: TripId) -> Option<VehicleView> {
        let live = self.world.traffic().vehicle(trip)?;
        // The user's car is last in the list. A car that has just changed hands is still listed under its old trip.
        let drawn = || self.vehicles.views().iter().rev();
        let listed =
            drawn().find(|view| view.id == trip).or_else(|| drawn().find(|it| it.appearance == live.appearance));
        Some(listed.copied().unwrap_or(live))
    }
}
