//! Choosing and revising routes, within a budget of search for each tick.

use smallvec::SmallVec;

use super::Traffic;
use super::vehicle::{Goal, Task, VehicleId};
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{LaneId, PassageId, Size, WayId};

/// Ways expanded each tick: this many, and one for every few vehicles. An overdraft is paid off by waiting.
const SEARCH_BUDGET: i64 = 2000;
const VEHICLES_PER_EXPANSION: i64 = 4;
/// A route is searched again once it has become this much slower than when it was chosen, and by this share.
const TOLERATED_DELAY_S: f32 = 45.0;
const TOLERATED_SHARE: f32 = 0.3;
/// Each way's time is reviewed this often.
const REVIEW_S: f32 = 5.0;
/// After this many detours a driver settles for somewhere else.
const MOST_DETOURS: u8 = 6;
/// A count of detours that makes the next search choose another goal.
pub(super) const GIVEN_UP: u8 = MOST_DETOURS + 1;

/// Where a search may start, each with the time to get there.
pub(super) type Exits = SmallVec<[(PassageId, f32); 8]>;

pub(super) fn exits_from(network: &Network, passage: impl Into<PassageId>, size: Size) -> Exits {
    network.passages.exits(passage.into(), size).collect()
}

pub(super) fn lane_exits(network: &Network, passage: PassageId, lane: LaneId, size: Size) -> Exits {
    let mut exits = exits_from(network, passage, size);
    let connectors = network.lanes[lane].connectors.iter().map(|id| &network.connectors[id]);
    let usable = connectors.filter(|connector| connector.largest >= Some(size));
    exits
        .retain(|exit| usable.clone().any(|connector| network.lanes[connector.to].way == network.passages.way(exit.0)));
    exits
}

impl Traffic {
    fn search_budget(&self) -> i64 {
        SEARCH_BUDGET + i64::from(self.stats.vehicles) / VEHICLES_PER_EXPANSION
    }

    pub(super) fn review_travel_times(&mut self, network: &Network) {
        self.search_credit = (self.search_credit + self.search_budget()).min(self.search_budget());
        let period = self.clock.ticks(REVIEW_S) as usize;
        for way in (self.clock.now as usize % period..network.ways.len()).step_by(period).map(WayId::from_index) {
            let stay_s = |lane: LaneId| {
                let first = &self.queues.places[self.queues.lanes[lane].first?];
                let (vehicle, trip) = (&self.vehicles[first.vehicle], &self.trips[first.vehicle]);
                let on_it = !first.is_obstacle() && self.queues.places[vehicle.current].lane == lane;
                Some(if on_it { self.clock.seconds_since(trip.entered_lane.unwrap_or(trip.started)) } else { 0.0 })
            };
            let longest_s = network.ways[way].lanes.iter().filter_map(stay_s).reduce(f32::max);
            self.times.review(way, longest_s);
        }
    }

    /// Called as the rear axle leaves a lane. The time runs from leaving the lane before, so the usual time
    /// through that junction, which routes count apart, is taken off.
    pub(super) fn note_lane_left(&mut self, network: &Network, id: VehicleId, way: WayId) {
        /// The time through a junction and the wait before it, in light traffic.
        const USUAL_JUNCTION_S: f32 = 8.0;
        let trip = &mut self.trips[id];
        if let Some(entered) = trip.entered_lane.replace(self.clock.now) {
            self.times.record(way, self.clock.seconds_since(entered) - USUAL_JUNCTION_S);
        }
        if trip.route.len() > 2 && network.ways[way].movements.len() > 1 {
            let delay_s = self.times.route_delay_s(&trip.route);
            trip.planned_delay_s = trip.planned_delay_s.min(delay_s);
            let worse_s = delay_s - trip.planned_delay_s;
            if worse_s > TOLERATED_DELAY_S && worse_s > TOLERATED_SHARE * self.times.route_time_s(&trip.route) {
                trip.needs_route = true;
                self.vehicles[id].attentive = true;
            }
        }
    }

    /// Searches from `exits` to a goal, leaving the route in `self.found`.
    pub(super) fn search(&mut self, network: &Network, exits: &Exits, goal: WayId, size: Size) -> bool {
        if self.times.is_closed(goal) {
            return false;
        }
        let open = exits.iter().copied().filter(|exit| !self.times.is_closed(network.passages.way(exit.0)));
        let time_s = self.router.search(network, open, goal, size, |way| self.times.time_s(way), &mut self.found);
        self.search_credit -= i64::from(self.router.expanded);
        time_s.is_some()
    }

    /// Replaces the route beyond its first `kept` ways with one through `exits`, to another goal if need be.
    /// False if the budget is spent or the exits lead nowhere.
    pub(super) fn reroute(&mut self, network: &Network, id: VehicleId, exits: &Exits, kept: usize) -> bool {
        if self.search_credit <= 0 || exits.iter().all(|exit| self.times.is_closed(network.passages.way(exit.0))) {
            return false;
        }
        let (size, trip) = (self.vehicles[id].size(), &self.trips[id]);
        if trip.detours > MOST_DETOURS || !self.search(network, exits, trip.goal.way, size) {
            let Some(goal) = self.wander(network, exits, size) else { return false };
            self.stats.destinations_changed += 1;
            (self.trips[id].goal, self.trips[id].detours) = (goal, 0);
        }
        let trip = &mut self.trips[id];
        self.found.extend(&trip.route[trip.route.len() - kept..]);
        trip.route.clone_from(&self.found);
        (trip.planned_delay_s, trip.needs_route) = (self.times.route_delay_s(&trip.route), false);
        self.plan_lanes(network, id);
        true
    }

    /// A goal near `exits`, found by a random walk that is left in `self.found`. It needs no search, and so
    /// cannot fail for a goal being out of reach.
    pub(super) fn wander(&mut self, network: &Network, exits: &Exits, size: Size) -> Option<Goal> {
        const LONGEST_WALK: usize = 200;
        self.found.clear();
        let mut exits = exits.clone();
        while self.found.len() < LONGEST_WALK {
            exits.retain(|exit| !self.times.is_closed(network.passages.way(exit.0)));
            if exits.iter().any(|exit| !self.times.is_blocked(network.passages.way(exit.0))) {
                exits.retain(|exit| !self.times.is_blocked(network.passages.way(exit.0)));
            }
            let Some(&(passage, _)) = self.random.choice(&exits) else { break };
            let way = network.passages.way(passage);
            self.found.push(way);
            if let Some(goal) =
                self.demand.goal_on(network, way, size, &mut self.random).filter(|_| !self.times.is_blocked(way))
            {
                self.found.reverse();
                return Some(goal);
            }
            exits = exits_from(network, passage, size);
        }
        self.search_credit -= LONGEST_WALK as i64;
        None
    }

    /// Searches again from the newest place, by any exit that there is still room to change lanes for.
    pub(super) fn revise_route(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &self.vehicles[id];
        let place = &self.queues.places[vehicle.newest];
        if self.trips[id].route.is_empty() {
            self.trips[id].needs_route = false;
            return;
        }
        // A better route can wait; most of the budget is kept for those who have none.
        if self.search_credit < self.search_budget() * 2 / 3 {
            return;
        }
        let time_to_change =
            place.position_m.max(0.0) + 6.0 * vehicle.speed_m_s + 20.0 < self.last_chance_m(network, vehicle);
        let exits = match time_to_change {
            true => exits_from(network, self.trips[id].passage, place.size),
            false => lane_exits(network, self.trips[id].passage, place.lane, place.size),
        };
        self.reroute(network, id, &exits, 0);
    }

    /// Finds a route from the newest lane that does not enter a way. False if there is none.
    pub(super) fn route_round(&mut self, network: &Network, id: VehicleId, avoided: WayId) -> bool {
        let place = &self.queues.places[self.vehicles[id].newest];
        let (exits, was_closed) =
            (lane_exits(network, self.trips[id].passage, place.lane, place.size), self.times.is_closed(avoided));
        self.times.set_closed(avoided, true);
        let found = self.reroute(network, id, &exits, 0);
        self.times.set_closed(avoided, was_closed);
        found
    }

    /// Gives up the turn that `lane`, `depth` ways along the route, does not lead to.
    pub(super) fn miss_turn(&mut self, network: &Network, id: VehicleId, lane: LaneId, depth: usize) -> bool {
        let mut before = self.trips[id].route.iter().rev().take(depth);
        let passage = before.try_fold(self.trips[id].passage, |passage, &way| network.passages.after(passage, way));
        let Some(passage) = passage else { return false };
        let missed = self.reroute(network, id, &lane_exits(network, passage, lane, self.vehicles[id].size()), depth);
        self.trips[id].detours += u8::from(missed);
        self.stats.turns_missed += u64::from(missed);
        missed
    }

    /// For a vehicle nearing a line with no connector to take. True if it is left without a route for now.
    pub(super) fn come_to_wrong_line(&mut self, network: &Network, id: VehicleId) -> bool {
        let vehicle = &self.vehicles[id];
        let place = &self.queues.places[vehicle.newest];
        let lane = &network.lanes[place.lane];
        let earliest_m = place.position_m.max(lane.clear_m + place.size.envelope().rear_m);
        let too_late = match self.trips[id].route.is_empty() && place.is_outermost(network) {
            true => !self.can_pull_over_from(network, vehicle, earliest_m),
            false => earliest_m > self.last_chance_m(network, vehicle) || lane.ring.is_some(),
        };
        if !too_late || vehicle.task != Task::Driving {
            return false;
        }
        !self.miss_turn(network, id, place.lane, 0)
    }
}
