//! Puts a timetable's vehicle on the road: in the lane, at the place and at the speed that its schedule asks for.

use fastrand::Rng;
use smallvec::SmallVec;

use super::courses::{DrivenCourse, GivenEdges, position_of_m, standing_range_m};
use super::departure::{Departure, Itinerary, find_gap, joining_speed_m_s, spawn};
use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::decide::lane_plan::StartLaneCosts;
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

/// What a trip's first try works out about its entrance, which the later tries reuse.
pub(super) struct EntryOptions {
    /// The route's edges after the first, in reverse order.
    onward: Vec<EdgeId>,
    suitability: StartLaneCosts,
    /// Each lane that can hold the vehicle, with the first and the last position that it may start at.
    places: SmallVec<[(LaneId, [f32; 2]); 4]>,
}

impl ScheduledEntry<'_> {
    pub(super) fn entrance(&self, network: &Network, state: &TrafficState) -> EntryOptions {
        let (edge, vehicle_type) = (self.course.edges[0], &state.vehicles.types()[self.trip.type_id]);
        let place_on = |lane: LaneId| {
            let (first_m, last_m) = standing_range_m(network, lane, vehicle_type.class)?;
            let wanted_m = match self.schedule.rules.position {
                DepartPosition::Start => [first_m; 2],
                DepartPosition::NoseAt(point) => [position_of_m(network, lane, point) - vehicle_type.body.front_m(); 2],
                DepartPosition::Random => [first_m, last_m],
            };
            Some((lane, wanted_m.map(|wanted_m| wanted_m.min(last_m).max(first_m))))
        };
        let onward: Vec<EdgeId> = self.course.edges[1..].iter().rev().copied().collect();
        let suitability = StartLaneCosts::new(network, state, vehicle_type, edge, &onward);
        EntryOptions { onward, suitability, places: network.edges[edge].lanes.iter().filter_map(place_on).collect() }
    }

    /// Starts the trip if there is a gap for it, and returns whether there was.
    pub(super) fn try_to_start(
        &self,
        network: &Network,
        state: &mut TrafficState,
        (given, entrance): (&GivenEdges, &EntryOptions),
        random: &mut Rng,
    ) -> bool {
        let (onward, shares) = (&entrance.onward, [random.f32(), random.f32()]);
        let Some(departure) = self.choose_lane(network, state, entrance, shares) else { return false };
        let Some(follower) = find_gap(network, state, &departure) else { return false };

        let last = self.course.edges[self.course.edges.len() - 1];
        let kerb_lane = network.edges[last].lanes.get(0).filter(|_| !self.course.is_partial);
        let arrival_m =
            self.schedule.arrival.zip(kerb_lane).map_or(f32::MAX, |(point, lane)| position_of_m(network, lane, point));
        let soonest_m = MIN_TRIP_M + if onward.is_empty() { departure.position_m } else { 0.0 };
        let destination = Destination { edge: last, arrival: Arrival::InLane(arrival_m.max(soonest_m)) };
        let stops = self.planned_stops(network, state, given, &departure);
        let id = spawn(network, state, (self.trip, departure), follower, Itinerary { edges: onward, destination });
        state.routes.set_diverted(id, self.course.is_partial);
        state.routes.fix(network, id, stops);
        update_lane_plan(network, state, id);
        true
    }

    /// `shares` are two random numbers from 0 to 1, for the position and for the speed.
    fn choose_lane(
        &self,
        network: &Network,
        state: &TrafficState,
        entrance: &EntryOptions,
        shares: [f32; 2],
    ) -> Option<Departure> {
        let (edge, rules, type_id) = (self.course.edges[0], self.schedule.rules, self.trip.type_id);
        let on_lane = |&(lane, [first_m, last_m]): &(LaneId, [f32; 2])| {
            let position_m = first_m + shares[0] * (last_m - first_m);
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
            departure
        };
        let vehicle_type = &state.vehicles.types()[type_id];
        let given = network.links[network.edges[edge].link].given_as(edge);
        let drawbacks = |it: &Departure| {
            let (lane, booked_m) = (&network.lanes[it.lane], state.occupancy.queue(it.lane).booked_m);
            let room_m = lane.stop_line_m - it.position_m - it.driver.stopping_distance_m(it.speed_m_s);
            let is_other_lane = match rules.lane {
                DepartLane::Given(index) => given.and_then(|given| given.rank_of(index)) != Some(lane.index.into()),
                DepartLane::Best => !entrance.suitability.is_best(lane),
                DepartLane::First | DepartLane::Free => false,
            };
            let crowding =
                if matches!(rules.lane, DepartLane::Best | DepartLane::Free) { booked_m.to_bits() } else { 0 };
            (!entrance.suitability.has_room(vehicle_type, lane, room_m), is_other_lane, crowding)
        };
        entrance.places.iter().map(on_lane).min_by_key(drawbacks)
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
                Some((nose.distance(stop.place.point) as u32, rank, lane, position_m))
            };
            // A stop that lies behind the one before is made on the route's next pass, if there is one.
            let is_ahead = |&(_, rank, _, position_m): &(u32, usize, LaneId, f32)| {
                rank > from || planned.last().is_none_or(|last: &PlannedStop| position_m >= last.position_m - 1.0)
            };
            let mut on_named = lanes.clone().filter(|&(_, lane)| Some(lane) == named).filter_map(place_on);
            let on_named = on_named.find(is_ahead);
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
