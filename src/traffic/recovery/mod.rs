//! Getting stuck vehicles moving, by driving alone.
//!
//! A vehicle whose wait ends in something passing is left alone. Otherwise it escalates: change lane or pass
//! the obstacle, take another exit, reverse to make room, turn round, choose another destination. Taking it
//! off is the last resort, for a circle of waits or a dead end that none of these has got it out of.

mod holds;
mod manoeuvre;
mod turn_plan;
mod waits;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::holds::{HOLD_BRAKING_M_S2, along_beside, has_free_verge};
pub(super) use self::manoeuvre::{Action, Manoeuvre};
use self::turn_plan::{END_ROOM_M, Leg, TurnShape};
pub(crate) use self::waits::WaitCause;
use super::Traffic;
use super::admission::{LINE_MARGIN_M, Refusal};
use super::driver::{AT_REST_M_S, JAM_GAP_M};
use super::lane_change::{least_change_m, pull_out_gap_m};
use super::queues::{Place, PlaceId, Role};
use super::routing::{Exits, GIVEN_UP, exits_from};
use super::vehicle::{Goal, HoldBack, Task, Tick, VehicleId};
use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::network::{LaneId, LinkId, Size};

/// How long a vehicle stands before each step of the escalation.
const GET_ROUND_S: f32 = 2.0;
const LEAVE_RING_S: f32 = 2.0;
const OTHER_EXIT_WHEN_STUCK_S: f32 = 6.0;
const OTHER_EXIT_S: f32 = 45.0;
const TURN_ROUND_S: f32 = 25.0;
const TURN_ROUND_BESIDE_OPEN_LANE_S: f32 = 100.0;
const TAKE_OFF_S: f32 = 600.0;
/// How long a vehicle stays back for a manoeuvre of its own, and for the one ahead.
const STAY_BACK_S: f32 = 45.0;
const MAKE_WAY_S: f32 = 15.0;
/// How long it waits for the stretches that it holds to empty.
const HOLD_PATIENCE_S: f32 = 15.0;
/// Holds in other lanes reach this much further than the manoeuvre, for the road's curve.
const HOLD_MARGIN_M: f32 = 2.5;
/// A second wreck leaves room to get round the first if it is this far beyond: in the lane beside, and in the oncoming one.
const NEXT_WRECK_M: f32 = 60.0;
const ONCOMING_WRECK_M: f32 = 20.0;
/// Nobody backs a whole queue up further than this to find room to turn.
const LONGEST_REVERSE_M: f32 = 150.0;

pub(super) struct Recovery {
    pub link_busy_until: IdVec<LinkId, Tick>,
    turn_plans: FxHashMap<TurnShape, Option<Vec<Leg>>>,
}

impl Recovery {
    pub(super) fn new(network: &Network) -> Self {
        Self { link_busy_until: network.links.map(|_| 0), turn_plans: FxHashMap::default() }
    }

    fn turn_plan(&mut self, shape: TurnShape) -> Option<&[Leg]> {
        self.turn_plans.entry(shape).or_insert_with(|| turn_plan::plan(shape)).as_deref()
    }
}

impl Traffic {
    /// For a vehicle that is standing, at its routine review.
    pub(super) fn recover(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &self.vehicles[id];
        let stood_s = self.clock.seconds(vehicle.standing);
        let place = &self.queues.places[vehicle.newest];
        let lane = &network.lanes[place.lane];
        let wreck = self.wreck_ahead(place.lane, place.position_m).map(|(wreck, _)| wreck);
        let free_to_manoeuvre =
            vehicle.oldest == vehicle.newest && place.via.is_none() && vehicle.speed_m_s < AT_REST_M_S;

        if let Task::PullingOver { stop_at_m } = vehicle.task {
            // Its spot is taken by a wreck or the queue for one, and here is near enough.
            if wreck.is_some() && stood_s >= GET_ROUND_S && place.position_m < stop_at_m {
                self.vehicles[id].task = Task::PullingOver { stop_at_m: place.position_m };
            }
            return;
        }
        let settled = free_to_manoeuvre && vehicle.shift.is_none();
        if settled && self.back_off(network, id) {
            return;
        }
        let vehicle = &self.vehicles[id];
        match (wreck, vehicle.refusal) {
            (Some(wreck), _) if settled && stood_s >= GET_ROUND_S => self.get_round(network, id, wreck, stood_s),
            (_, Some(Refusal::NoRoom(_))) => {
                let stuck = || self.wait_cause(network, id) != WaitCause::Passing;
                let on_ring = lane.ring.is_some() && stood_s >= LEAVE_RING_S;
                if on_ring || stood_s >= OTHER_EXIT_S || stood_s >= OTHER_EXIT_WHEN_STUCK_S && stuck() {
                    self.take_other_exit(network, id);
                }
            }
            // It has missed its spot, and there is no way round to it.
            (_, Some(Refusal::NoRoute))
                if settled && stood_s >= OTHER_EXIT_WHEN_STUCK_S && self.trips[id].route.is_empty() =>
            {
                let stop_at_m = self.queues.places[vehicle.current].position_m;
                self.vehicles[id].task = Task::PullingOver { stop_at_m };
                return self.alert(id);
            }
            (_, Some(Refusal::Closed | Refusal::NoRoute)) if stood_s >= GET_ROUND_S => {
                self.take_other_exit(network, id);
                if settled && stood_s >= OTHER_EXIT_WHEN_STUCK_S {
                    self.try_turning_round(network, id);
                }
            }
            // A long vehicle backs out of sight of the line that refused it.
            (None, None) if settled && self.trips[id].hold_back.is_some_and(|hold| hold.to_turn) => {
                self.try_turning_round(network, id)
            }
            _ => {}
        }
        let is_hopeless = |refusal| refusal == Refusal::NoRoute || self.wait_cause(network, id) == WaitCause::Circle;
        if stood_s >= TAKE_OFF_S && self.vehicles[id].refusal.is_some_and(is_hopeless) {
            self.stats.removed += 1;
            let axle = self.vehicles[id].axle;
            log::warn!(
                "vehicle {} was taken off at {:.0},{:.0}: gridlocked for {TAKE_OFF_S} s",
                self.trips[id].id.0,
                axle.x,
                axle.y
            );
            self.take_off(network, id);
        }
    }

    fn take_other_exit(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &self.vehicles[id];
        let lane = &network.lanes[self.queues.places[vehicle.newest].lane];
        let refused = vehicle.next.map(|next| network.connectors[next].to);
        // Where the full lane lies beyond some that are crossed in one go, the way out may part from it anywhere.
        if let Some(Refusal::NoRoom(full)) =
            vehicle.refusal.filter(|&refusal| Some(refusal) != refused.map(Refusal::NoRoom))
            && self.route_round(network, id, network.lanes[full].way)
        {
            self.trips[id].detours += 1;
            self.stats.recoveries += 1;
            return;
        }
        let vehicle = &self.vehicles[id];
        let mut options: SmallVec<[_; 8]> = SmallVec::new();
        for via in lane.connectors.iter() {
            let connector = &network.connectors[via];
            let exit = &network.lanes[connector.to];
            let usable = connector.largest >= Some(vehicle.size())
                && Some(connector.to) != refused
                && !self.times.is_closed(exit.way);
            if usable && (!vehicle.can_wait_on(exit) || self.has_room(network, id, via)) {
                options.extend(
                    network.passages.after(self.trips[id].passage, exit.way).map(|passage| (via, exit.way, passage)),
                );
            }
        }
        let exits: Exits = options.iter().map(|option| (option.2, 0.0)).collect();
        if self.reroute(network, id, &exits, 0) {
            let first = self.trips[id].route.last().copied();
            self.vehicles[id].next = options.iter().find(|option| Some(option.1) == first).map(|option| option.0);
            self.trips[id].detours += 1;
            self.stats.recoveries += 1;
        }
    }

    fn get_round(&mut self, network: &Network, id: VehicleId, wreck: PlaceId, stood_s: f32) {
        let vehicle = &self.vehicles[id];
        let (place, obstacle) = (&self.queues.places[vehicle.current], &self.queues.places[wreck]);
        let way = &network.ways[network.lanes[place.lane].way];
        let is_open = |lane: LaneId| {
            self.wreck_ahead(lane, place.position_m)
                .is_none_or(|(_, other)| other.tail_m() > obstacle.nose_m() + NEXT_WRECK_M)
        };
        let by_lane_change = way.lanes.iter().any(is_open);
        let first_in_queue = place.ahead == Some(wreck) && obstacle.speed_m_s == 0.0;
        let stretch = if by_lane_change { None } else { self.passing_stretch(network, id, wreck) };
        if first_in_queue && (by_lane_change || stretch.is_some()) {
            let pull_out_m = obstacle.tail_m() - pull_out_gap_m(vehicle.kind) - place.front_m;
            if place.position_m > pull_out_m {
                self.hold_back(id, pull_out_m - 0.5, STAY_BACK_S);
            } else if let Some((stretch, action)) = stretch.clone().filter(|_| self.link_is_free(network, id)) {
                self.start_manoeuvre(network, id, action, &[stretch]);
            }
        }
        let hopeless = !by_lane_change && stretch.is_none() && stood_s >= OTHER_EXIT_WHEN_STUCK_S;
        if self.vehicles[id].task == Task::Driving
            && (hopeless || stood_s >= if by_lane_change { TURN_ROUND_BESIDE_OPEN_LANE_S } else { TURN_ROUND_S })
        {
            self.try_turning_round(network, id);
        }
    }

    /// The stretch of the oncoming lane that passing a wreck would take, if the road allows it.
    fn passing_stretch(&self, network: &Network, id: VehicleId, wreck: PlaceId) -> Option<(Place, Action)> {
        let vehicle = &self.vehicles[id];
        let (place, obstacle) = (&self.queues.places[vehicle.current], &self.queues.places[wreck]);
        let lane = &network.lanes[place.lane];
        let way = &network.ways[lane.way];
        let oncoming = network.ways[way.opposite.filter(|_| way.lanes.len() == 1)?].lanes.iter().next_back()?;
        let length_m = least_change_m(vehicle.kind);
        let start_m = obstacle.tail_m() - pull_out_gap_m(vehicle.kind) - place.front_m;
        let from_m = if place.ahead == Some(wreck) { start_m.min(place.position_m) } else { start_m };
        let return_m = (obstacle.nose_m() + place.rear_m - 0.1 * length_m).max(start_m + length_m);
        let end_m = return_m + length_m + place.front_m;
        let beyond_is_clear = obstacle.ahead.is_none_or(|ahead| self.queues.places[ahead].tail_m() > end_m + JAM_GAP_M);
        let stretch =
            self.stretch_beside(network, id, oncoming, [from_m - place.rear_m - HOLD_MARGIN_M, end_m + HOLD_MARGIN_M])?;
        let meets_wreck = self
            .wreck_ahead(oncoming, stretch.tail_m())
            .is_some_and(|(_, other)| other.tail_m() < stretch.nose_m() + ONCOMING_WRECK_M);
        let beside = network.paths.at(&network.lanes[oncoming].path, stretch.position_m).position;
        let own = network.paths.at(&lane.path, network.paths.locate(&lane.path, obstacle.position_m, beside));
        let offset_m = own.direction.perp_dot((beside - own.position).as_vec2());
        let straight = place.size == Size::Light || own.safe_speed_m_s >= lane.speed_limit_m_s;
        let fits = end_m + 2.0 * LINE_MARGIN_M < lane.stop_m;
        (fits && straight && beyond_is_clear && !meets_wreck).then_some((stretch, Action::Pass { offset_m, return_m }))
    }

    fn link_is_free(&self, network: &Network, id: VehicleId) -> bool {
        self.clock.now >= self.recovery.link_busy_until[self.link_of(network, id)]
    }

    fn try_turning_round(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &self.vehicles[id];
        let places = &self.queues.places;
        let place = &places[vehicle.current];
        let lane = &network.lanes[place.lane];
        let way = &network.ways[lane.way];
        let Some(back) = way.opposite.filter(|_| self.link_is_free(network, id)) else { return };
        // A heavy vehicle's tail swings over the lane on its other side too.
        let for_tail = network.lane_beside(place.lane, true).filter(|_| place.size == Size::Heavy);
        let inner = way.lanes.iter().skip(usize::from(lane.index) + 1);
        let across = for_tail.into_iter().chain(inner).chain(network.ways[back].lanes.iter().rev());
        let reach_m = END_ROOM_M + HOLD_MARGIN_M;
        // It backs away from the junction ahead, from a wreck alongside, and past one that blocks the way back.
        let mut nose_limit_m = lane.stop_m - END_ROOM_M;
        for other in across.clone() {
            let (theirs, oncoming) = (&network.lanes[other], network.lanes[other].way == back);
            let beside_m = |along_m: f32| along_beside(network, other, along_m, place.lane);
            nose_limit_m =
                nose_limit_m.min(beside_m(if oncoming { theirs.clear_m } else { theirs.stop_m }) - reach_m - 0.5);
            for (_, wreck) in self.queues.front_to_back(other).filter(|(_, wreck)| wreck.role == Role::Broken) {
                let [a, b] = [wreck.tail_m(), wreck.nose_m()].map(beside_m);
                if oncoming && theirs.index == 0 || a.max(b) > place.tail_m() - reach_m - JAM_GAP_M {
                    nose_limit_m = nose_limit_m.min(a.min(b) - reach_m - JAM_GAP_M);
                }
            }
        }
        if place.nose_m() > nose_limit_m {
            if place.nose_m() - nose_limit_m <= LONGEST_REVERSE_M {
                self.hold_back(id, nose_limit_m - place.front_m - 0.5, STAY_BACK_S);
                self.trips[id].hold_back.iter_mut().for_each(|hold| hold.to_turn = true);
            }
            return;
        }
        let stretch =
            |lane| self.stretch_beside(network, id, lane, [place.tail_m() - reach_m, place.nose_m() + reach_m]);
        let Some(stretches) = across.map(stretch).collect::<Option<SmallVec<[Place; 4]>>>() else { return };
        let Some(far) = stretches.last() else { return };
        let room_ahead = place.ahead.is_none_or(|ahead| places[ahead].tail_m() - place.nose_m() > END_ROOM_M + 0.3);
        let grown = Place { rear_m: place.rear_m + END_ROOM_M, ..place.clone() };
        let room_behind = place.behind.map(|behind| &places[behind]).is_none_or(|behind| {
            behind.speed_m_s < AT_REST_M_S && grown.tail_m() - behind.nose_m() > 0.3
                || self.can_follow(network, behind, &grown, HOLD_BRAKING_M_S2)
        });
        let way_back = self.wreck_ahead(far.lane, far.tail_m()).is_none()
            && network.lanes[far.lane].capacity_m() - self.queues.lanes[far.lane].booked_m >= place.booked_m
            && (network.ways[back].movements.is_empty()
                || exits_from(network, back, place.size)
                    .iter()
                    .any(|exit| !self.times.is_closed(network.passages.way(exit.0))));
        // Its nose and tail swing over both kerbs.
        let way_back = way_back && has_free_verge(network, place) && has_free_verge(network, far);
        let lanes_across = stretches.len() as u8 - u8::from(for_tail.is_some());
        let shape = TurnShape { kind: vehicle.kind, lanes_across, tail_room: lane.index == 0 || for_tail.is_some() };
        let own = vehicle.current;
        if room_ahead
            && room_behind
            && way_back
            && self.recovery.turn_plan(shape).is_some()
            && self.start_manoeuvre(network, id, Action::TurnRound { shape, leg: 0, done_m: 0.0 }, &stretches)
        {
            self.queues.places[own].rear_m += END_ROOM_M;
            self.queues.places[own].front_m += END_ROOM_M;
            self.queues.disturb_follower(own);
        }
    }

    fn start_manoeuvre(&mut self, network: &Network, id: VehicleId, action: Action, stretches: &[Place]) -> bool {
        let Some(holds) = self.take_holds(network, stretches) else { return false };
        let vehicle = &mut self.vehicles[id];
        (vehicle.task, vehicle.speed_m_s, vehicle.refusal) = (Task::Manoeuvring, 0.0, None);
        self.queues.places[vehicle.current].speed_m_s = 0.0;
        let trip = &mut self.trips[id];
        trip.intent = None;
        trip.manoeuvre = Some(Manoeuvre { action, holds, pending_until: Some(self.clock.after(HOLD_PATIENCE_S)) });
        true
    }

    fn hold_back(&mut self, id: VehicleId, position_m: f32, duration_s: f32) {
        let lane = self.queues.places[self.vehicles[id].current].lane;
        let position_m = self.trips[id]
            .hold_back
            .filter(|hold| hold.lane == lane)
            .map_or(position_m, |hold| hold.position_m.min(position_m));
        self.trips[id].hold_back =
            Some(HoldBack { lane, position_m, until: self.clock.after(duration_s), to_turn: false });
        self.alert(id);
    }

    /// Reverses to where it has been asked to stay, or passes the request back, so that a queue backs up tail
    /// first. True if it is now reversing.
    fn back_off(&mut self, network: &Network, id: VehicleId) -> bool {
        let own = self.vehicles[id].current;
        let place = &self.queues.places[own];
        let wanted = |hold: &HoldBack| hold.lane == place.lane && hold.position_m < place.position_m - 0.2;
        let Some(to_m) = self.trips[id].hold_back.filter(wanted).map(|hold| hold.position_m) else { return false };
        let grown = Place { rear_m: place.rear_m + place.position_m - to_m, ..place.clone() };
        if to_m - place.size.envelope().rear_m < network.lanes[place.lane].clear_m {
            return false;
        }
        if let Some(behind) = place
            .behind
            .map(|behind| &self.queues.places[behind])
            .filter(|behind| !self.can_follow(network, behind, &grown, HOLD_BRAKING_M_S2))
        {
            if behind.role == Role::Driving && behind.position_m >= 0.0 {
                self.hold_back(behind.vehicle, grown.tail_m() - JAM_GAP_M - behind.front_m, MAKE_WAY_S);
            }
            return false;
        }
        self.queues.places[own].rear_m = grown.rear_m;
        self.queues.disturb_follower(own);
        self.start_manoeuvre(network, id, Action::Reverse { to_m }, &[])
    }

    /// After turning round or an edit: a new route to the same goal, or to another if that is out of reach.
    pub(super) fn start_afresh(&mut self, network: &Network, id: VehicleId) {
        let place = &self.queues.places[self.vehicles[id].newest];
        let (way, size) = (network.lanes[place.lane].way, place.size);
        let trip = &mut self.trips[id];
        (trip.entered_lane, trip.hold_back, trip.passage) = (None, None, way.into());
        trip.route.clear();
        if network.ways[way].movements.is_empty() {
            trip.goal = Goal { way, kerb_m: None };
            return self.plan_lanes(network, id);
        }
        if self.times.is_blocked(trip.goal.way) {
            trip.detours = GIVEN_UP;
        }
        // It cannot wait for the search budget with a route that no longer starts where it is.
        self.search_credit = self.search_credit.max(1);
        if !self.reroute(network, id, &exits_from(network, way, size), 0) {
            self.trips[id].goal = Goal { way, kerb_m: Some(0.0) };
            self.plan_lanes(network, id);
        }
    }
}
