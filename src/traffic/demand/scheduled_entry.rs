//! Puts a timetable's vehicle on the road: in the lane, at the place and at the speed that its schedule asks for.

use fastrand::Rng;
use smallvec::SmallVec;

use super::courses::{DrivenCourse, GivenEdges, position_of_m, standing_range_m};
use super::departure::{Departure, Itinerary, find_gap, joining_speed_m_s, spawn};
use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::decide::lane_plan::{has_room_for_route, lanes_best_for};
use crate::traffic::driver::Driver;
use crate::traffic::state::routes::{Arrival, Destination, PlannedStop};
use crate::traffic::state::trip_ledger::AskedTrip;
use crate::traffic::timetable::{DepartLane, DepartPosition, DepartSpeed, GivenStop, Schedule};
use crate::traffic::traffic_state::TrafficState;

/// A trip along a single edge covers at least this distance, in which its vehicle fades in and out.
const MIN_TRIP_M: f32 = 20.0;
/// A trip that is later than this has found no gap at its first try.
const LATE_S: f32 = 0.15;

/// A trip that is due, with all that has been drawn for it.
pub(super) struct ScheduledEntry<'a> {
    pub trip: AskedTrip,
    pub driver: Driver,
    pub schedule: &'a Schedule,
    pub course: &'a DrivenCourse,
    pub stops: &'a [GivenStop],
}

impl ScheduledEntry<'_> {
    /// Starts the trip if there is a gap for it, and returns whether there was.
    pub(super) fn try_to_start(
        &self,
        network: &Network,
        state: &mut TrafficState,
        given: &GivenEdges,
        random: &mut Rng,
    ) -> bool {
        let departures = self.departure_in_each_lane(network, state, [random.f32(), random.f32()]);
        // Most tries find every lane full, and then need not weigh the lanes.
        if departures.iter().all(|departure| find_gap(network, state, departure).is_none()) {
            return false;
        }
        let onward: SmallVec<[EdgeId; 64]> = self.course.edges[1..].iter().rev().copied().collect();
        let Some(departure) = self.choose_lane(network, state, &onward, &departures) else { return false };
        let Some(follower) = find_gap(network, state, &departure) else { return false };

        let last = self.course.edges[self.course.edges.len() - 1];
        let kerb_lane = network.edges[last].lanes.get(0).filter(|_| !self.course.is_partial);
        let arrival_m =
            self.schedule.arrival.zip(kerb_lane).map_or(f32::MAX, |(point, lane)| position_of_m(network, lane, point));
        let soonest_m = MIN_TRIP_M + if onward.is_empty() { departure.position_m } else { 0.0 };
        let destination = Destination { edge: last, arrival: Arrival::InLane(arrival_m.max(soonest_m)) };
        let stops = self.planned_stops(network, state, given, &departure);
        let id = spawn(network, state, (self.trip, departure), follower, Itinerary { edges: &onward, destination });
        state.routes.set_diverted(id, self.course.is_partial);
        state.routes.fix(id, stops);
        update_lane_plan(network, state, id);
        true
    }

    /// `shares` are two random numbers from 0 to 1, for the position and for the speed.
    fn departure_in_each_lane(&self, network: &Network, state: &TrafficState, shares: [f32; 2]) -> SmallVec<[Departure; 4]> {
        let (edge, rules, type_id) = (self.course.edges[0], self.schedule.rules, self.trip.type_id);
        let vehicle_type = &state.vehicles.types()[type_id];
        let on_lane = |lane: LaneId| {
            let (first_m, last_m) = standing_range_m(network, lane, vehicle_type.class)?;
            let wanted_m = match rules.position {
                DepartPosition::Start => first_m,
                DepartPosition::NoseAt(point) => position_of_m(network, lane, point) - vehicle_type.body.front_m(),
                DepartPosition::Random => first_m + shares[0] * (last_m - first_m),
            };
            let position_m = wanted_m.min(last_m).max(first_m);
            let mut departure =
                Departure { type_id, driver: self.driver, lane, position_m, speed_m_s: 0.0, is_parked: false };
            departure.speed_m_s = match rules.speed {
                // A trip that has had to wait rolls in behind its leader, as from a queue that reaches beyond the road.
                _ if state.clock.seconds_since(self.trip.asked) > LATE_S => {
                    joining_speed_m_s(network, state, &departure)
                }
                DepartSpeed::Given(0.0) => 0.0,
                DepartSpeed::Given(speed_m_s) => speed_m_s.min(joining_speed_m_s(network, state, &departure)),
                DepartSpeed::Highest => joining_speed_m_s(network, state, &departure),
                DepartSpeed::Random => shares[1] * joining_speed_m_s(network, state, &departure),
            };
            Some(departure)
        };
        network.edges[edge].lanes.iter().filter_map(on_lane).collect()
    }

    fn choose_lane(&self, network: &Network, state: &TrafficState, onward: &[EdgeId], departures: &[Departure]) -> Option<Departure> {
        if let [only] = departures {
            return Some(*only);
        }
        let (edge, rules) = (self.course.edges[0], self.schedule.rules);
        let vehicle_type = &state.vehicles.types()[self.trip.type_id];
        let best_lanes = std::cell::LazyCell::new(|| lanes_best_for(network, state, vehicle_type, edge, onward));
        let given = network.links[network.edges[edge].link].given_as(edge);
        let drawbacks = |it: &Departure| {
            let (lane, booked_m) = (&network.lanes[it.lane], state.occupancy.queue(it.lane).booked_m);
            let room_m = lane.stop_line_m - it.position_m - it.driver.stopping_distance_m(it.speed_m_s);
            let is_other_lane = match rules.lane {
                DepartLane::Given(index) => given.and_then(|given| given.rank_of(index)) != Some(lane.index.into()),
                DepartLane::Best => *best_lanes >> lane.index & 1 == 0,
                DepartLane::First | DepartLane::Free => false,
            };
            let crowding =
                if matches!(rules.lane, DepartLane::Best | DepartLane::Free) { booked_m.to_bits() } else { 0 };
            (!has_room_for_route(network, state, vehicle_type, (it.lane, room_m), onward), is_other_lane, crowding)
        };
        departures.iter().copied().min_by_key(drawbacks)
    }

    /// Places the stops along the route, the last one first. A stop on a lane that cannot hold the vehicle moves to the
    /// nearest edge that can.
    fn planned_stops(
        &self,
        network: &Network,
        state: &TrafficState,
        given: &GivenEdges,
        start: &Departure,
    ) -> Vec<PlannedStop> {
        let (vehicle_type, mut planned, mut from) = (&state.vehicles.types()[self.trip.type_id], Vec::new(), 0);
        for stop in self.stops {
            let named = given.locate(network, stop.place).map(|(lane, _)| lane);
            let lanes = self.course.edges.iter().enumerate().skip(from);
            let lanes = lanes.flat_map(|(rank, &edge)| network.edges[edge].lanes.iter().map(move |lane| (rank, lane)));
            let place_on = |(rank, lane): (usize, LaneId)| {
                let (first_m, last_m) = standing_range_m(network, lane, vehicle_type.class)?;
                let first_m = if rank == 0 {
                    start.position_m + start.driver.stopping_distance_m(start.speed_m_s)
                } else {
                    first_m
                };
                let nose_m = position_of_m(network, lane, stop.place.point);
                let position_m = (nose_m - vehicle_type.body.front_m()).max(first_m).min(last_m);
                let nose =
                    network.paths.at(&network.lanes[lane].path, position_m + vehicle_type.body.front_m()).position;
                Some((
                    nose.distance(stop.place.point) as u32,
                    rank,
                    lane,
                    position_m,
                ))
            };
            let on_named = lanes.clone().filter(|&(_, lane)| Some(lane) == named).find_map(place_on);
            let nearest = || lanes.filter_map(place_on).min_by_key(|place| place.0);
            let Some((_, rank, lane, position_m)) = on_named.or_else(nearest) else { continue };
            let until = self.trip.asked + state.clock.ticks(stop.until_s);
            planned.push(PlannedStop { lane, position_m, duration_s: stop.duration_s, until, leaves: None });
            from = rank;
        }
        planned.reverse();
        planned
    }
}
