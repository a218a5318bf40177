//! The start and end of trips: pulling out or driving in, and pulling over or driving off.

use glam::{DVec2, Vec2};

use super::admission::LINE_MARGIN_M;
use super::demand::{Origin, kerb_range_m};
use super::driver::{Driver, JAM_GAP_M};
use super::lane_change::least_change_m;
use super::queues::{Place, PlaceId, Role};
use super::routing::{exits_from, lane_exits};
use super::vehicle::{Goal, Shift, Task, Trip, Vehicle, VehicleId};
use super::{Traffic, TripId, VehicleKind};
use crate::geom::Id;
use crate::roads::network::{LaneId, Piece, Size};
use crate::roads::{LANE_WIDTH_M, Network};

/// The time that a vehicle takes to fade in or out.
pub(super) const FADE_S: f32 = 1.0;
/// A parked body overhangs the lane's edge by this much.
const KERB_OVERHANG_M: f32 = 0.2;
/// Nobody has to brake harder than this for a vehicle that joins.
const JOINING_BRAKING_M_S2: f32 = 1.0;
/// A new trip leaves this much of its lane free, so that no circle of lanes is ever filled by starting trips.
const LANE_SPARE_M: f32 = 13.0;
/// IDM carries the most vehicles at about this share of the desired speed.
const FULLEST_FLOW_SHARE: f32 = 0.62;
/// Tries at starting a trip on each tick: this many, and one for every so many vehicles.
const TRIES: u32 = 4;
const VEHICLES_PER_TRY: u32 = 2000;

/// The distance over which a vehicle moves between the kerb and the lane's middle.
pub(super) fn kerb_shift_m(size: Size) -> f32 {
    match size {
        Size::Light => 9.0,
        Size::Heavy => 18.0,
    }
}

fn kerb_offset_m(network: &Network, kind: VehicleKind) -> f32 {
    network.drive_on.sign() as f32 * ((LANE_WIDTH_M as f32 - kind.body().width_m) / 2.0 + KERB_OVERHANG_M)
}

/// Whether a driver would neither brake for a leader nor be nearer it than the time gap.
fn is_at_ease(driver: &Driver, speed_m_s: f32, limit_m_s: f32, gap_m: f32, leader_m_s: f32) -> bool {
    let acceleration_m_s2 = driver.free(speed_m_s, limit_m_s) - driver.restraint(speed_m_s, gap_m, leader_m_s);
    acceleration_m_s2 > -0.05 && gap_m >= JAM_GAP_M + speed_m_s * driver.time_gap_s
}

/// A vehicle about to join a lane.
#[derive(Clone, Copy)]
pub(super) struct Departure {
    pub kind: VehicleKind,
    pub driver: Driver,
    pub lane: LaneId,
    pub position_m: f32,
    pub speed_m_s: f32,
    pub from_kerb: bool,
}

impl Traffic {
    fn draw_driver(&mut self, kind: VehicleKind) -> Driver {
        Driver::typical(kind, self.settings.time_gap_s).varied(self.settings.variety, &mut self.random)
    }

    /// Spreads the vehicles over the network, already moving where there is room to.
    pub(super) fn fill(&mut self, network: &Network) {
        const FAILURES_IN_A_ROW: u32 = 300;
        let (wanted, mut failures) = (self.vehicles_wanted(), 0);
        while self.ambient < wanted && failures < FAILURES_IN_A_ROW {
            failures = if self.depart_rolling(network, None, 0.8, |_| true) { 0 } else { failures + 1 };
        }
    }

    /// Tries a place at random, in one piece of the network or any, at a share of the speed that it allows.
    pub(super) fn depart_rolling(
        &mut self,
        network: &Network,
        piece: Option<&Piece>,
        speed_share: f32,
        suits: impl Fn(DVec2) -> bool,
    ) -> bool {
        let kind = self.settings.mix.draw(&mut self.random);
        let driver = self.draw_driver(kind);
        let place = self.demand.draw_anywhere(network, kind.size(), piece, &mut self.random);
        let Some((lane, position_m)) =
            place.filter(|&(lane, at_m)| suits(network.paths.at(&network.lanes[lane].path, at_m).position))
        else {
            return false;
        };
        let rolling =
            self.rolling(network, Departure { kind, driver, lane, position_m, speed_m_s: 0.0, from_kerb: false });
        self.depart(network, Departure { speed_m_s: speed_share * rolling.speed_m_s, ..rolling }, None).is_some()
    }

    pub(super) fn start_trips(&mut self, network: &Network) {
        for _ in 0..TRIES + self.settings.vehicles / VEHICLES_PER_TRY {
            if self.ambient >= self.settings.vehicles || self.search_credit <= 0 {
                break;
            }
            let kind = self.settings.mix.draw(&mut self.random);
            if let Some(origin) = self.demand.draw_origin(network, kind.size(), &mut self.random) {
                self.depart_from(network, origin, kind, None);
            }
        }
        // Starting from another flow each tick shares a crowded entrance between them.
        let (count, now_s) = (self.flows.len(), self.time_s());
        for rank in 0..count {
            let index = (rank + self.clock.now as usize) % count;
            let flow = &mut self.flows[index];
            if flow.next_s > now_s || flow.settings.end_s.is_some_and(|end_s| now_s >= end_s) || self.search_credit <= 0
            {
                continue;
            }
            let kind =
                flow.settings.kind.or(flow.next_kind).unwrap_or_else(|| self.settings.mix.draw(&mut self.random));
            let (origin, goal) = (flow.origin, flow.goal);
            let kind = if flow.takes_heavy || kind.size() == Size::Light { kind } else { VehicleKind::Van };
            let departed = self.depart_from(network, origin, kind, Some(goal));
            let flow = &mut self.flows[index];
            flow.next_kind = (!departed).then_some(kind);
            if departed {
                // Arrivals are random: exponential headways.
                flow.next_s -= (1.0 - self.random.f64()).ln() * 3600.0 / flow.settings.per_hour;
            }
        }
    }

    fn depart_from(&mut self, network: &Network, origin: Origin, kind: VehicleKind, goal: Option<Goal>) -> bool {
        let lanes = network.ways[origin.way].lanes;
        let index = if origin.kerb_m.is_some() { 0 } else { self.random.usize(..lanes.len()) };
        let Some(lane) = lanes.get(index) else { return false };
        let position_m = origin.kerb_m.unwrap_or(network.lanes[lane].clear_m + kind.size().envelope().rear_m);
        let standing =
            Departure { kind, driver: self.draw_driver(kind), lane, position_m, speed_m_s: 0.0, from_kerb: true };
        let departure = if origin.kerb_m.is_some() { standing } else { self.rolling(network, standing) };
        self.depart(network, departure, goal).is_some()
    }

    /// The same departure, at the speed that the road and the vehicle ahead allow.
    fn rolling(&self, network: &Network, departure: Departure) -> Departure {
        let Departure { driver, position_m, .. } = departure;
        let lane = &network.lanes[departure.lane];
        let nose_m = position_m + departure.kind.body().front_m();
        let can_stop_m_s = |distance_m: f32| (1.6 * driver.braking_m_s2 * distance_m.max(0.0)).sqrt();
        let mut speed_m_s =
            driver.desired_speed_m_s(lane.speed_limit_m_s).min(network.paths.at(&lane.path, position_m).safe_speed_m_s);
        speed_m_s = speed_m_s.min(can_stop_m_s(lane.stop_m - nose_m - 1.0));
        if let Some(leader) = self.queues.around(departure.lane, position_m).0.map(|id| &self.queues.places[id]) {
            // Slower than a lane's fullest flow goes would start a jam of its own, unless there is one already.
            let slowest_m_s = (FULLEST_FLOW_SHARE * speed_m_s).min(leader.speed_m_s);
            let speeds = (0..=4).map(|step| speed_m_s + (slowest_m_s - speed_m_s) * step as f32 / 4.0);
            let suits = |&speed_m_s: &f32| {
                is_at_ease(&driver, speed_m_s, lane.speed_limit_m_s, leader.tail_m() - nose_m, leader.speed_m_s)
            };
            speed_m_s = { speeds }.find(suits).unwrap_or(slowest_m_s);
        }
        Departure { speed_m_s, from_kerb: false, ..departure }
    }

    /// Whether a vehicle can join without troubling anyone, and if so, whom it would be ahead of.
    fn gap_to_join(&self, network: &Network, departure: &Departure, place: &Place) -> Option<Option<PlaceId>> {
        let lane = &network.lanes[departure.lane];
        let spare_m = LANE_SPARE_M.min(lane.capacity_m() / 3.0);
        let open = self.queues.lanes[departure.lane].obstacles == 0
            && !self.times.is_closed(lane.way)
            && lane.largest >= Some(place.size);
        if !open || self.spare_room_m(network, departure.lane, None) < place.booked_m + spare_m {
            return None;
        }
        let (ahead, behind) = self.queues.around(departure.lane, departure.position_m);
        let Departure { driver, speed_m_s, .. } = *departure;
        let clear_ahead = ahead.map(|id| &self.queues.places[id]).is_none_or(|leader| {
            is_at_ease(&driver, speed_m_s, lane.speed_limit_m_s, leader.tail_m() - place.nose_m(), leader.speed_m_s)
        });
        let clear_behind = behind.map(|id| &self.queues.places[id]).is_none_or(|follower| {
            follower.onward.is_none() && self.can_follow(network, follower, place, JOINING_BRAKING_M_S2)
        });
        (clear_ahead && clear_behind).then_some(behind)
    }

    /// Starts a trip to `goal`, or to one drawn at random, if there is a gap and a route.
    pub(super) fn depart(&mut self, network: &Network, departure: Departure, goal: Option<Goal>) -> Option<VehicleId> {
        let Departure { kind, lane, position_m, .. } = departure;
        let (size, way) = (kind.size(), network.lanes[lane].way);
        let behind = self.gap_to_join(network, &departure, &self.first_place(&departure))?;
        // Too near the junction to change lanes, it takes a route that its own lane starts.
        let to_line_m = network.lanes[lane].stop_m - position_m;
        let exits = match to_line_m < kerb_shift_m(size) + 2.0 * least_change_m(kind) + 6.0 * departure.speed_m_s {
            true => lane_exits(network, way.into(), lane, size),
            false => exits_from(network, way, size),
        };
        let wanted = goal.or_else(|| self.demand.draw_goal(network, way, size, &mut self.random));
        let lies_ahead = |goal: &Goal| {
            goal.way == way && goal.kerb_m.is_none_or(|kerb_m| kerb_m > position_m + 3.0 * kerb_shift_m(size))
        };
        self.found.clear();
        let chosen = match wanted {
            Some(goal) if lies_ahead(&goal) || self.search(network, &exits, goal.way, size) => goal,
            _ if goal.is_some() => return None,
            _ if exits.is_empty() => Goal { way, kerb_m: None },
            _ => self.wander(network, &exits, size)?,
        };
        let id = self.join(network, departure, behind, chosen);
        self.trips[id].ambient = goal.is_none();
        self.ambient += u32::from(goal.is_none());
        Some(id)
    }

    fn first_place(&self, departure: &Departure) -> Place {
        let id = self.free_slots.last().copied().unwrap_or(VehicleId::from_index(self.vehicles.len()));
        let place = Place::new(
            id,
            departure.kind.size(),
            departure.lane,
            departure.position_m,
            departure.kind.body().extents_m(),
        );
        Place { speed_m_s: departure.speed_m_s, ..place }
    }

    /// Puts a vehicle on the road just ahead of `behind`, with the route in `self.found`.
    pub(super) fn join(
        &mut self,
        network: &Network,
        departure: Departure,
        behind: Option<PlaceId>,
        goal: Goal,
    ) -> VehicleId {
        let Departure { kind, driver, lane, position_m, speed_m_s, from_kerb } = departure;
        let place = self.queues.insert(self.first_place(&departure), behind);
        let point = network.paths.at(&network.lanes[lane].path, position_m);
        let heading = point.direction.normalize_or(Vec2::X);
        let from_m = if from_kerb { kerb_offset_m(network, kind) } else { 0.0 };
        let vehicle = Vehicle {
            axle: point.position + (heading.perp() * from_m).as_dvec2(),
            heading,
            rolled_m: 0.0,
            curvature: 0.0,
            speed_m_s,
            acceleration_m_s2: 0.0,
            safe_speed_m_s: point.safe_speed_m_s,
            driver,
            oldest: place,
            current: place,
            newest: place,
            next: None,
            refusal: None,
            shift: from_kerb.then(|| Shift {
                start_m: position_m,
                length_m: kerb_shift_m(kind.size()),
                from_m,
                to_m: 0.0,
            }),
            leaving: None,
            task: if from_kerb { Task::Starting } else { Task::Driving },
            kind,
            standing: 0,
            leaves_map: false,
            attentive: from_kerb,
        };
        let slot = self.free_slots.pop();
        let mut route = slot.map_or_else(
            || Vec::with_capacity(self.demand.route_capacity),
            |id| std::mem::take(&mut self.trips[id].route),
        );
        route.clone_from(&self.found);
        let trip = Trip {
            id: TripId(self.stats.trips_started),
            started: self.clock.now,
            fades_in: self.clock.now > 0,
            ambient: false,
            goal,
            planned_delay_s: self.times.route_delay_s(&route),
            route,
            passage: network.lanes[lane].way.into(),
            needs_route: false,
            needs_goal: false,
            is_sent: false,
            detours: 0,
            good_lanes: 0,
            best_lanes: 0,
            entered_lane: None,
            last_lane_change: self.clock.now,
            intent: None,
            courtesy: None,
            hold_back: None,
            manoeuvre: None,
            failing_s: None,
            repaired: 0,
        };
        let id = match slot {
            Some(id) => {
                (self.vehicles[id], self.trips[id]) = (vehicle, trip);
                id
            }
            None => {
                self.trips.push(trip);
                self.vehicles.push(vehicle)
            }
        };
        self.fleet.add(id, speed_m_s);
        self.stats.trips_started += 1;
        self.stats.vehicles += 1;
        self.plan_lanes(network, id);
        id
    }

    /// Whether the newest lane leaves room to pull over, starting from this position or where a shift ends.
    pub(super) fn can_pull_over_from(&self, network: &Network, vehicle: &Vehicle, position_m: f32) -> bool {
        let place = &self.queues.places[vehicle.newest];
        let from_m = vehicle
            .shift
            .filter(|_| vehicle.current == vehicle.newest)
            .map_or(position_m, |shift| shift.end_m().max(position_m));
        kerb_range_m(network, place.lane, place.size).is_some()
            && from_m + kerb_shift_m(place.size) <= last_stop_m(network, place)
    }

    /// On the last way of its route: commits to a stop at the kerb when it is time to slow for one.
    pub(super) fn look_for_kerb(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &self.vehicles[id];
        let place = &self.queues.places[vehicle.newest];
        let Some(kerb_m) = self.trips[id].goal.kerb_m else { return };
        let settled = vehicle.current == vehicle.newest && place.position_m >= 0.0 && vehicle.shift.is_none();
        let (length_m, last_m) = (kerb_shift_m(place.size), last_stop_m(network, place));
        let soonest_m = place.position_m + vehicle.driver.stopping_distance_m(vehicle.speed_m_s).max(length_m);
        // Not in the junction's mouth, where the body would be outside its envelope.
        let lane = &network.lanes[place.lane];
        let first_m = (lane.clear_m + place.rear_m).max(lane.open_kerb_m[0]) + length_m;
        let stop_at_m = kerb_m.max(soonest_m).max(first_m).min(last_m);
        let near = stop_at_m - place.position_m < vehicle.driver.horizon_m(vehicle.speed_m_s) + length_m;
        if settled && near && place.is_outermost(network) && place.position_m + length_m <= last_m {
            let to_m = if lane.index == 0 { kerb_offset_m(network, vehicle.kind) } else { 0.0 };
            let vehicle = &mut self.vehicles[id];
            vehicle.shift = Some(Shift { start_m: stop_at_m - length_m, length_m, from_m: 0.0, to_m });
            (vehicle.task, vehicle.refusal) = (Task::PullingOver { stop_at_m }, None);
            self.trips[id].intent = None;
        }
    }

    pub(super) fn finish_trip(&mut self, network: &Network, id: VehicleId) {
        self.stats.trips_finished += 1;
        self.take_off(network, id);
    }

    pub(super) fn retire(&mut self, network: &Network, id: VehicleId) {
        self.stats.retired += 1;
        self.take_off(network, id);
    }

    pub(super) fn take_off(&mut self, network: &Network, id: VehicleId) {
        self.abandon_manoeuvre(network, id);
        if matches!(self.vehicles[id].task, Task::Broken { .. }) {
            self.set_broken(network, id, Role::Driving);
        }
        let vehicle = &mut self.vehicles[id];
        let mut next = Some(vehicle.oldest);
        while let Some(place) = next {
            next = self.queues.places[place].onward.take();
            self.queues.remove(network, place);
        }
        if let Some(leaving) = vehicle.leaving.take() {
            self.queues.remove(network, leaving);
        }
        (vehicle.task, vehicle.shift) = (Task::Gone, None);
        self.ambient -= u32::from(self.trips[id].ambient);
        self.stats.vehicles -= 1;
        self.fleet.remove(id);
    }
}

fn last_stop_m(network: &Network, place: &Place) -> f32 {
    let lane = &network.lanes[place.lane];
    (lane.stop_m - LINE_MARGIN_M - place.front_m).min(lane.open_kerb_m[1])
}
