//! A vehicle's review: everything that it decides, other than how hard to accelerate and steer.
//!
//! Each has one every second, and sooner when it passes a boundary, nears a line, stops or starts, is waiting on
//! something that may change at any moment, or is woken by a change in its queue or its signal.

use super::Traffic;
use super::admission::{MERGE_NOTICE_S, Refusal};
use super::driver::AT_REST_M_S;
use super::fleet::FAR_M;
use super::following::Outlook;
use super::steering::CHANGED_SHARE;
use super::trips::FADE_S;
use super::vehicle::{Task, Vehicle, VehicleId};
use crate::roads::Network;
use crate::roads::network::Approach;

/// The times between reviews, by [`Urgency`].
pub(super) const ROUTINE_S: f32 = 1.0;
const BRISK_S: f32 = 0.2;

/// How soon what was decided may be out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// Not until it is woken.
    Settled,
    Routine,
    Brisk,
    EveryTick,
}

/// When the next review is due: whichever of these comes first.
#[derive(Clone, Copy)]
pub(super) struct Reminder {
    pub settled: bool,
    pub ticks: u32,
    pub after_m: f32,
    /// On coming within the driver's horizon of this.
    pub near_m: f32,
}

impl Traffic {
    /// Has a vehicle look at its trip before it next moves.
    pub(super) fn alert(&mut self, id: VehicleId) {
        self.vehicles[id].attentive = true;
        self.fleet.wake(id);
    }

    /// Has the fleet forget a vehicle's path and its driver, and learn them again before it next moves.
    pub(super) fn brief_afresh(&mut self, id: VehicleId) {
        self.fleet.update(id, &mut self.vehicles[id]);
        self.fleet.park(id);
        self.fleet.wake(id);
    }

    pub(super) fn wake_disturbed(&mut self) {
        self.queues.disturbed.drain(..).for_each(|id| self.fleet.wake(id));
    }

    /// The routine review of a vehicle whose outlook still holds, which needs no more unless it decides on something.
    #[inline]
    pub(super) fn glance(&mut self, network: &Network, id: VehicleId) {
        self.fleet.update(id, &mut self.vehicles[id]);
        let vehicle = &self.vehicles[id];
        let place = &self.queues.places[vehicle.current];
        if vehicle.attentive || vehicle.standing > 0 && self.queues.lanes[place.lane].obstacles > 0 {
            return self.review(network, id, true);
        }
        self.consider_lane_change(network, id);
        if self.vehicles[id].attentive {
            self.review(network, id, false);
        }
    }

    /// All from the positions at the start of the tick.
    pub(super) fn review(&mut self, network: &Network, id: VehicleId, routine: bool) {
        self.fleet.update(id, &mut self.vehicles[id]);
        self.cross_boundaries(network, id);
        if self.vehicles[id].shift.is_some() {
            self.advance_shift(network, id);
        }
        if self.vehicles[id].attentive && self.vehicles[id].task != Task::Gone {
            self.attend_to_trip(network, id);
        }
        if self.vehicles[id].task == Task::Driving {
            if routine {
                self.consider_lane_change(network, id);
            }
            self.approach_junction(network, id);
        }
        let vehicle = &self.vehicles[id];
        if routine && vehicle.standing > 0 && matches!(vehicle.task, Task::Driving | Task::PullingOver { .. }) {
            self.recover(network, id);
        }
        if self.vehicles[id].task == Task::Manoeuvring && self.manoeuvre(network, id) {
            self.stats.distance_m += f64::from(self.vehicles[id].rolled_m.abs());
            self.fleet.park(id);
        } else if self.vehicles[id].task != Task::Gone {
            let (vehicle, outlook) = (&self.vehicles[id], self.outlook(network, id));
            let reminder = self.reminder(network, id, &outlook);
            self.fleet.brief((network, &self.queues), id, vehicle, &outlook, reminder);
        }
        self.wake_disturbed();
    }

    #[inline]
    fn reminder(&self, network: &Network, id: VehicleId, outlook: &Outlook) -> Reminder {
        let vehicle = &self.vehicles[id];
        let (mut after_m, mut near_m) = (self.to_next_boundary_m(network, vehicle), FAR_M);
        let mut urgency = match vehicle.task {
            Task::Manoeuvring => Urgency::EveryTick,
            _ if vehicle.attentive && self.has_business(id) || vehicle.leaving.is_some() => {
                outlook.urgency.max(Urgency::Brisk)
            }
            _ => outlook.urgency,
        };
        let place = &self.queues.places[vehicle.newest];
        let lane = &network.lanes[place.lane];
        let to_line_m = lane.stop_m - place.nose_m();
        if vehicle.leaves_map {
            after_m = after_m.min(to_line_m);
        } else if vehicle.task == Task::Driving && !vehicle.is_near(lane, to_line_m) {
            near_m = to_line_m;
            if lane.merges && to_line_m < (vehicle.speed_m_s + 2.0) * (MERGE_NOTICE_S + ROUTINE_S) {
                urgency = urgency.max(Urgency::Brisk);
            } else if lane.merges {
                urgency = urgency.max(Urgency::Routine);
            }
        } else if vehicle.task == Task::Driving {
            urgency = urgency.max(match (vehicle.refusal, vehicle.next) {
                // It is woken by its own signal turning green, and by the one ahead being admitted.
                (Some(Refusal::Red), Some(next)) if network.connectors[next].approach == Approach::Signal => {
                    Urgency::Routine
                }
                (None, Some(_)) if !self.queues.is_first_waiting(place) => Urgency::Settled,
                (None, Some(_)) => Urgency::EveryTick,
                _ => Urgency::Brisk,
            });
        }
        let ticks = match urgency {
            Urgency::Settled | Urgency::Routine => u32::MAX,
            Urgency::Brisk => self.clock.ticks(BRISK_S) as u32,
            Urgency::EveryTick => 1,
        };
        Reminder { settled: urgency == Urgency::Settled, ticks, after_m, near_m }
    }

    /// How far until a place, a claim or a shift is done with.
    #[inline]
    fn to_next_boundary_m(&self, network: &Network, vehicle: &Vehicle) -> f32 {
        let (oldest, current) = (&self.queues.places[vehicle.oldest], &self.queues.places[vehicle.current]);
        let mut least_m = match (oldest.via, oldest.onward) {
            (Some(_), _) => network.lanes[oldest.lane].clear_m + oldest.size.envelope().rear_m - oldest.position_m,
            (None, Some(_)) => network.lanes[oldest.lane].path.length_m - oldest.tail_m(),
            (None, None) => FAR_M,
        };
        if current.onward.is_some() {
            least_m = least_m.min(network.lanes[current.lane].path.length_m - current.position_m);
        }
        if let Some(shift) = vehicle.shift.filter(|shift| shift.to_m == 0.0) {
            let share = if vehicle.leaving.is_some() { CHANGED_SHARE } else { 1.0 };
            least_m = least_m.min(shift.start_m + share * shift.length_m - current.position_m);
        }
        least_m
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
                let just_stopped = vehicle.speed_m_s < AT_REST_M_S && self.clock.seconds(vehicle.standing) < 5.0;
                if short_m < 0.3 && vehicle.speed_m_s < AT_REST_M_S || short_m < 3.0 && just_stopped {
                    vehicle.task = Task::Ending { until: self.clock.after(FADE_S) };
                }
            }
            Task::Ending { until } if now >= until => return self.finish_trip(network, id),
            Task::Broken { .. } => self.repair_if_due(network, id),
            Task::Driving => {
                if let Some(duration_s) = trip.failing_s {
                    self.break_down_if_able(network, id, duration_s);
                }
                // One that finds nowhere to break down still ends its trip.
                if self.trips[id].route.is_empty() && self.vehicles[id].task == Task::Driving {
                    self.look_for_kerb(network, id);
                }
                if self.trips[id].needs_route {
                    self.revise_route(network, id);
                }
                if self.trips[id].intent.is_some() && self.vehicles[id].task == Task::Driving {
                    self.consider_lane_change(network, id);
                }
            }
            _ => {}
        }
        self.vehicles[id].attentive = self.has_business(id) || self.trips[id].needs_route;
    }

    /// Whether it has any but a new route, which can wait for a routine review.
    fn has_business(&self, id: VehicleId) -> bool {
        let (trip, vehicle) = (&self.trips[id], &self.vehicles[id]);
        let requests =
            trip.courtesy.is_some() || trip.hold_back.is_some() || trip.intent.is_some() || trip.failing_s.is_some();
        requests || trip.route.is_empty() && !vehicle.leaves_map || vehicle.task != Task::Driving
    }
}
