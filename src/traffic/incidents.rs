//! Breakdowns, closures and new settings, from a scene's events or a user's commands.

use glam::DVec2;

use super::demand::FURTHEST_FROM_ROAD_M;
use super::driver::Driver;
use super::queues::Role;
use super::settings::EventSettings;
use super::vehicle::{Task, Tick, VehicleId};
use super::{Clock, Driving, STANDING_M_S, Traffic, TrafficError, TripId};
use crate::roads::Network;
use crate::roads::network::{LaneId, LinkId, WayId};

/// A failing vehicle coasts to at least this far from either junction, where others can get round it.
const CLEAR_OF_JUNCTIONS_M: f32 = 32.0;

/// Takes effect at the start of the next tick.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Command {
    /// The vehicle coasts to a stop, and stays until repaired or for this long.
    BreakDown {
        trip: TripId,
        duration_s: f32,
    },
    /// The next vehicle to come along this lane does so, at this position.
    BreakDownAt {
        lane: LaneId,
        position_m: f32,
        duration_s: f32,
    },
    RepairAll,
    /// Those already on the link drive off it, and nobody else enters.
    Close(LinkId),
    Reopen(LinkId),
    SetVehicles(u32),
    Tune(Driving),
}

/// A scene's events as commands, the last first.
pub(super) fn schedule(
    network: &Network,
    events: &[EventSettings],
    clock: Clock,
) -> Result<Vec<(Tick, Command)>, TrafficError> {
    let mut commands = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let Some(place) = event.break_down.or(event.close) else { continue };
        let spot = network.spot_within(place.into(), FURTHEST_FROM_ROAD_M);
        let spot = spot.ok_or_else(|| TrafficError::OffRoad { what: format!("traffic.event {}", index + 1), place })?;
        let (start, duration_s) = (clock.ticks(event.time_s), event.duration_s.unwrap_or(f32::INFINITY));
        if event.close.is_some() {
            commands.push((start, Command::Close(spot.link)));
            commands.extend(
                event.duration_s.map(|duration_s| (start + clock.ticks(duration_s), Command::Reopen(spot.link))),
            );
        } else if let Some((lane, position_m)) = network.nearest_lane(spot, DVec2::from(place)) {
            if network.lanes[lane].capacity_m() < 2.0 * CLEAR_OF_JUNCTIONS_M + 5.0 || network.lanes[lane].ring.is_some()
            {
                return Err(TrafficError::NoRoomToBreakDown { what: format!("traffic.event {}", index + 1) });
            }
            commands.push((start, Command::BreakDownAt { lane, position_m, duration_s }));
        }
    }
    commands.sort_by_key(|command| command.0);
    commands.reverse();
    Ok(commands)
}

impl Traffic {
    pub(crate) fn command(&mut self, command: Command) {
        self.commands.push(command);
    }

    pub(crate) fn is_closed(&self, link: LinkId) -> bool {
        self.times.is_closed(self.network.links[link].forward)
    }

    pub(super) fn apply_commands(&mut self, network: &Network) {
        while let Some((_, command)) = self.schedule.pop_if(|due| due.0 <= self.clock.now) {
            self.commands.push(command);
        }
        let mut commands = std::mem::take(&mut self.commands);
        commands.retain(|&command| !self.apply(network, command));
        self.commands = commands;
    }

    /// False if it must be tried again.
    fn apply(&mut self, network: &Network, command: Command) -> bool {
        match command {
            Command::BreakDown { trip, duration_s } => {
                if let Some(id) = self.find(trip) {
                    self.trips[id].failing_s = Some(duration_s);
                    self.alert(id);
                }
            }
            Command::BreakDownAt { lane, position_m, duration_s } => {
                let mut on_lane =
                    self.queues.front_to_back(lane).filter(|(id, place)| self.vehicles[place.vehicle].current == *id);
                let found = on_lane.find_map(|(_, place)| {
                    let stop_at_m = self.coasting_stop_m(network, place.vehicle, position_m)?;
                    (stop_at_m <= position_m.max(network.lanes[lane].clear_m + CLEAR_OF_JUNCTIONS_M + place.rear_m))
                        .then_some((place.vehicle, stop_at_m))
                });
                drop(on_lane);
                let Some((id, stop_at_m)) = found else { return false };
                self.break_down(network, id, stop_at_m, duration_s);
            }
            Command::RepairAll => self.trips.iter_mut().for_each(|trip| (trip.repaired, trip.failing_s) = (0, None)),
            Command::Close(link) | Command::Reopen(link) => {
                for way in network.links[link].ways() {
                    self.times.set_closed(way, matches!(command, Command::Close(_)));
                    self.announce(way);
                }
            }
            Command::SetVehicles(count) => self.settings.vehicles = count,
            Command::Tune(driving) => self.tune(driving),
        }
        true
    }

    /// Each driver stays as far from the typical one as before.
    fn tune(&mut self, driving: Driving) {
        let before_s = self.settings.time_gap_s;
        self.settings.set_driving(driving);
        self.fleet.tuning.look_ahead_time_s = self.settings.look_ahead_time_s;
        self.fleet.tuning.min_look_ahead_m = self.settings.min_look_ahead_m;
        for id in self.vehicles.ids() {
            let vehicle = &mut self.vehicles[id];
            if vehicle.task != Task::Gone {
                let [old_s, new_s] =
                    [before_s, self.settings.time_gap_s].map(|gap_s| Driver::typical(vehicle.kind, gap_s).time_gap_s);
                vehicle.driver.time_gap_s *= new_s / old_s;
                self.brief_afresh(id);
            }
        }
    }

    /// Everyone whose route uses the way thinks again.
    fn announce(&mut self, way: WayId) {
        for id in self.vehicles.ids() {
            if self.vehicles[id].task != Task::Gone && self.trips[id].route.contains(&way) {
                self.trips[id].needs_route = true;
                self.alert(id);
            }
        }
    }

    /// Where on its lane the vehicle could break down, as near `wanted_m` as may be, without stranding
    /// anyone in a junction.
    fn coasting_stop_m(&self, network: &Network, id: VehicleId, wanted_m: f32) -> Option<f32> {
        let vehicle = &self.vehicles[id];
        let place = &self.queues.places[vehicle.current];
        let lane = &network.lanes[place.lane];
        let settled = vehicle.task == Task::Driving
            && vehicle.oldest == vehicle.newest
            && place.via.is_none()
            && vehicle.shift.is_none();
        let followers = std::iter::successors(place.behind, |&id| self.queues.places[id].behind);
        // One caught astride two lanes could neither finish its change nor start another.
        let strands_one = followers.clone().any(|id| self.vehicles[self.queues.places[id].vehicle].leaving.is_some());
        let queue_m: f32 = followers.map(|id| self.queues.places[id].booked_m).sum();
        let soonest_m = (place.position_m + vehicle.driver.stopping_distance_m(place.speed_m_s))
            .max(lane.clear_m + place.rear_m + CLEAR_OF_JUNCTIONS_M.max(queue_m + CLEAR_OF_JUNCTIONS_M / 2.0));
        let latest_m = lane.stop_m - CLEAR_OF_JUNCTIONS_M - place.front_m;
        (settled && !strands_one && lane.ring.is_none() && soonest_m <= latest_m)
            .then(|| wanted_m.clamp(soonest_m, latest_m))
    }

    pub(super) fn break_down_if_able(&mut self, network: &Network, id: VehicleId, duration_s: f32) {
        if let Some(stop_at_m) = self.coasting_stop_m(network, id, 0.0) {
            self.break_down(network, id, stop_at_m, duration_s);
        }
    }

    fn break_down(&mut self, network: &Network, id: VehicleId, stop_at_m: f32, duration_s: f32) {
        let (vehicle, trip) = (&mut self.vehicles[id], &mut self.trips[id]);
        (vehicle.task, vehicle.refusal) = (Task::Broken { stop_at_m }, None);
        (trip.failing_s, trip.intent, trip.repaired) = (None, None, self.clock.after(duration_s));
        self.stats.breakdowns += 1;
        self.alert(id);
        self.set_broken(network, id, Role::Broken);
    }

    pub(super) fn repair_if_due(&mut self, network: &Network, id: VehicleId) {
        // It waits for anyone who is passing it.
        let place = &self.queues.places[self.vehicles[id].current];
        let being_passed = place.behind.map(|behind| &self.queues.places[behind]).is_some_and(|behind| {
            behind.role == Role::Held || behind.role == Role::Leaving && behind.speed_m_s > STANDING_M_S
        });
        if self.clock.now >= self.trips[id].repaired && !being_passed {
            (self.vehicles[id].task, self.vehicles[id].standing) = (Task::Driving, 0);
            self.set_broken(network, id, Role::Driving);
        }
    }

    pub(super) fn set_broken(&mut self, network: &Network, id: VehicleId, role: Role) {
        let place = self.vehicles[id].current;
        self.queues.set_role(place, role);
        let way = network.lanes[self.queues.places[place].lane].way;
        let blocked = network.ways[way].lanes.iter().all(|lane| self.wreck_ahead(lane, 0.0).is_some());
        self.times.set_blocked(way, blocked);
        self.announce(way);
    }
}
