//! One fixed step of the traffic, as a list of phases.

use super::Traffic;
use super::trips::FADE_S;
use super::vehicle::{Task, VehicleId};
use crate::geom::Id;
use crate::roads::Network;
use crate::timing::scope;

/// A driver weighs up the other lanes this often, and more often while signalling.
const LANE_REVIEW_S: f32 = 1.0;
const SIGNALLING_REVIEW_S: f32 = 0.25;

impl Traffic {
    pub(crate) fn step(&mut self) {
        let network = &*self.network.clone();
        self.clock.now += 1;
        {
            let _scope = scope("traffic/trips");
            self.apply_commands(network);
            self.review_travel_times(network);
            self.start_trips(network);
        }
        {
            let _scope = scope("traffic/decisions");
            self.run_signals(network);
            self.review_lanes(network);
            self.decide(network);
        }
        let _scope = scope("traffic/steering");
        self.drive(network);
    }

    fn review_lanes(&mut self, network: &Network) {
        let period = self.clock.ticks(LANE_REVIEW_S) as usize;
        for id in (self.clock.now as usize % period..self.vehicles.len()).step_by(period).map(VehicleId::from_index) {
            if self.vehicles[id].task == Task::Driving {
                self.consider_lane_change(network, id);
            }
        }
    }

    /// Admission, recovery and the choice of acceleration, all from the positions at the start of the tick.
    fn decide(&mut self, network: &Network) {
        for id in self.vehicles.ids() {
            if self.vehicles[id].task == Task::Gone {
                continue;
            }
            if self.vehicles[id].attentive {
                self.attend_to_trip(network, id);
            }
            if self.vehicles[id].task == Task::Driving {
                self.approach_junction(network, id);
            }
            if self.vehicles[id].standing > 0
                && matches!(self.vehicles[id].task, Task::Driving | Task::PullingOver { .. })
            {
                self.recover(network, id);
            }
            if !matches!(self.vehicles[id].task, Task::Gone | Task::Manoeuvring) {
                self.vehicles[id].acceleration_m_s2 = self.choose_acceleration(network, id).0;
            }
        }
    }

    fn drive(&mut self, network: &Network) {
        self.stats.vehicle_updates += u64::from(self.stats.vehicles);
        let mut speeds_m_s = 0.0;
        for id in self.vehicles.ids() {
            match self.vehicles[id].task {
                Task::Gone => continue,
                Task::Manoeuvring => self.manoeuvre(network, id),
                _ => self.steer_and_move(network, id),
            }
            speeds_m_s += f64::from(self.vehicles[id].speed_m_s.abs());
        }
        self.stats.distance_m += speeds_m_s * self.settings.step_s;
    }

    /// The rare business of a trip: its start and end, a new route, requests from others, a breakdown.
    #[inline(never)]
    fn attend_to_trip(&mut self, network: &Network, id: VehicleId) {
        let (now, trip, vehicle) = (self.clock.now, &mut self.trips[id], &mut self.vehicles[id]);
        trip.courtesy.take_if(|courtesy| courtesy.until < now);
        trip.hold_back.take_if(|hold| {
            // The time spent reversing to get there does not count.
            hold.until += u64::from(vehicle.task == Task::Manoeuvring);
            hold.until < now
        });
        match vehicle.task {
            Task::Starting if self.clock.seconds_since(trip.started) >= FADE_S => {
                (vehicle.task, vehicle.standing) = (Task::Driving, 0)
            }
            Task::PullingOver { stop_at_m } => {
                // Queued traffic may stop it short: within a car's length is near enough.
                let short_m = stop_at_m - self.queues.places[vehicle.current].position_m;
                let just_stopped = vehicle.speed_m_s < 0.05 && self.clock.seconds(vehicle.standing) < 5.0;
                if short_m < 0.3 && vehicle.speed_m_s < 0.05 || short_m < 3.0 && just_stopped {
                    vehicle.task = Task::Ending { until: self.clock.after(FADE_S) };
                }
            }
            Task::Ending { until } if now >= until => return self.finish_trip(network, id),
            Task::Broken { .. } => self.repair_if_due(network, id),
            Task::Driving => {
                let signalling =
                    trip.intent.is_some_and(|intent| (now - intent.since) % self.clock.ticks(SIGNALLING_REVIEW_S) == 0);
                if let Some(duration_s) = trip.failing_s {
                    self.break_down_if_able(network, id, duration_s);
                } else if trip.route.is_empty() {
                    self.look_for_kerb(network, id);
                }
                if self.trips[id].needs_route && (now + id.index() as u64) % self.clock.ticks(SIGNALLING_REVIEW_S) == 0
                {
                    self.revise_route(network, id);
                }
                if signalling && self.vehicles[id].task == Task::Driving {
                    self.consider_lane_change(network, id);
                }
            }
            _ => {}
        }
        let (trip, vehicle) = (&self.trips[id], &mut self.vehicles[id]);
        let requests =
            trip.courtesy.is_some() || trip.hold_back.is_some() || trip.intent.is_some() || trip.failing_s.is_some();
        vehicle.attentive = requests || trip.needs_route || trip.route.is_empty() || vehicle.task != Task::Driving;
    }
}
