//! The one rule of junctions: a vehicle gets its claim and its room on the exit together, or waits at the line.
//!
//! Safety does not depend on who is admitted when, since a claim only ever follows the claims before it.
//! Signals, signs and gaps decide the order. A lane too short to hold the vehicle is crossed in one go.

use smallvec::SmallVec;

use super::Traffic;
use super::driver::JAM_GAP_M;
use super::queues::{Claim, Place};
use super::vehicle::{Tick, Vehicle, VehicleId};
use crate::roads::Network;
use crate::roads::network::{Approach, ConnectorId, JunctionKind, Lane, LaneId, Rank};

/// A driver stops this far short of the line.
pub(super) const LINE_MARGIN_M: f32 = 0.5;
/// At a merge all ask this long before they arrive, whatever their speed, so that they go in order of arrival.
pub(super) const MERGE_NOTICE_S: f32 = 8.0;
/// On a ring a vehicle takes this much more than its length, and this much of the ring always stays free.
const RING_SPACING_M: f32 = 3.5;
const RING_SPARE_M: f32 = 12.0;
/// The last vehicle on an exit is counted on to keep its speed for this long.
const EXIT_PROGRESS_S: f32 = 8.0;
/// After standing this long for room, a vehicle has the next that comes free.
const ROOM_PATIENCE_S: f32 = 40.0;
/// Room to steer round an obstacle, which its queue must leave.
const OBSTACLE_ROOM_M: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Refusal {
    Red,
    StopSign,
    /// For this vehicle, which has priority.
    GiveWay(VehicleId),
    NoRoom(LaneId),
    Closed,
    /// Its route has yet to be found.
    NoRoute,
}

/// A long wait's hold on the next room in a lane, so that small vehicles with priority cannot take it all.
#[derive(Clone, Copy, Debug)]
pub(super) struct RoomPromise {
    vehicle: VehicleId,
    length_m: f32,
    until: Tick,
}

type Chain = SmallVec<[ConnectorId; 16]>;

impl Vehicle {
    /// Whether it may stand on `lane`, rather than cross it in one go.
    #[inline]
    pub(super) fn can_wait_on(&self, lane: &Lane) -> bool {
        lane.ring.is_some() || lane.capacity_m() >= self.kind.body().length_m + JAM_GAP_M
    }

    /// Whether it is time to ask for the junction at the end of `lane`.
    #[inline]
    pub(super) fn is_near(&self, lane: &Lane, to_line_m: f32) -> bool {
        to_line_m <= self.driver.horizon_m(self.speed_m_s)
            || lane.merges && to_line_m <= self.speed_m_s * MERGE_NOTICE_S
    }
}

impl Traffic {
    /// Asks for the next junction, if the vehicle is near enough and those ahead of it have been admitted.
    #[inline]
    pub(super) fn approach_junction(&mut self, network: &Network, id: VehicleId) {
        let vehicle = &self.vehicles[id];
        let place = &self.queues.places[vehicle.newest];
        let lane = &network.lanes[place.lane];
        let to_line_m = lane.stop_m - place.nose_m();
        if !vehicle.is_near(lane, to_line_m) || vehicle.leaves_map {
            self.vehicles[id].refusal = None;
            return;
        }
        let first_waiting = self.queues.is_first_waiting(place);
        self.vehicles[id].refusal = match vehicle.next {
            None => self.come_to_wrong_line(network, id).then_some(Refusal::NoRoute),
            Some(next) if first_waiting => self.request(network, id, next, to_line_m).err(),
            Some(_) => None,
        };
    }

    fn request(&mut self, network: &Network, id: VehicleId, next: ConnectorId, to_line_m: f32) -> Result<(), Refusal> {
        let mut chain = Chain::new();
        let (mut connector_id, mut to_line_m) = (next, to_line_m);
        loop {
            let connector = &network.connectors[connector_id];
            let exit = &network.lanes[connector.to];
            if self.times.is_closed(exit.way) {
                return Err(Refusal::Closed);
            }
            self.keep_promise(id, connector.to);
            self.obey_control(network, id, connector_id, to_line_m, &chain)?;
            chain.push(connector_id);
            let trip = &self.trips[id];
            let at_goal = chain.len() == trip.route.len();
            if self.vehicles[id].can_wait_on(exit) {
                self.ask_for_room(network, id, connector_id)?;
                break;
            } else if at_goal {
                break;
            }
            if self.queues.lanes[connector.to].last.is_some_and(|last| self.queues.places[last].onward.is_none()) {
                return Err(Refusal::NoRoom(connector.to));
            }
            to_line_m += connector.path.length_m - connector.line_m + exit.stop_m;
            let Some(onward) = self.best_connector(network, id, connector.to, chain.len()) else {
                self.miss_turn(network, id, connector.to, chain.len());
                return Err(Refusal::NoRoute);
            };
            connector_id = onward;
        }
        chain.into_iter().for_each(|connector| self.admit(network, id, connector));
        self.plan_lanes(network, id);
        Ok(())
    }

    fn obey_control(
        &mut self,
        network: &Network,
        id: VehicleId,
        via: ConnectorId,
        to_line_m: f32,
        before: &Chain,
    ) -> Result<(), Refusal> {
        let connector = &network.connectors[via];
        match connector.approach {
            // Two sets of signals with no room between them may never be green together: the first rules.
            Approach::Signal
                if before.iter().any(|&earlier| network.connectors[earlier].approach == Approach::Signal) => {}
            Approach::Signal if !self.signals[connector.junction].is_green(connector.group) => {
                self.signals[connector.junction].call(connector.group);
                return Err(Refusal::Red);
            }
            Approach::Stop
                if self.vehicles[id].standing == 0 || before.is_empty() && to_line_m > 2.0 * LINE_MARGIN_M =>
            {
                return Err(Refusal::StopSign);
            }
            _ => {}
        }
        if connector.rank == Rank::Major {
            return Ok(());
        }
        let Some(other) = self.priority_vehicle(network, id, via, to_line_m) else { return Ok(()) };
        if network.junctions[connector.junction].kind == JunctionKind::Signals {
            self.signals[connector.junction].note_no_gap(connector.group);
        }
        Err(Refusal::GiveWay(other))
    }

    fn keep_promise(&mut self, id: VehicleId, lane: LaneId) {
        if let Some(promise) = self.promises[lane].as_mut().filter(|promise| promise.vehicle == id) {
            promise.until = self.clock.after(1.0);
        }
    }

    fn ask_for_room(&mut self, network: &Network, id: VehicleId, via: ConnectorId) -> Result<(), Refusal> {
        if self.has_room(network, id, via) {
            return Ok(());
        }
        let (vehicle, lane) = (&self.vehicles[id], network.connectors[via].to);
        let open = self.promises[lane].is_none_or(|promise| promise.until < self.clock.now);
        if open && self.clock.seconds(vehicle.standing) > ROOM_PATIENCE_S {
            let length_m = vehicle.kind.body().length_m + JAM_GAP_M;
            self.promises[lane] = Some(RoomPromise { vehicle: id, length_m, until: self.clock.after(1.0) });
        }
        Err(Refusal::NoRoom(lane))
    }

    /// Whether the lane after `via`, which is long enough for the vehicle or part of a ring, can take it now.
    pub(super) fn has_room(&self, network: &Network, id: VehicleId, via: ConnectorId) -> bool {
        let connector = &network.connectors[via];
        let length_m = self.vehicles[id].kind.body().length_m;
        let exit = &network.lanes[connector.to];
        if let Some(ring) = exit.ring {
            let load_m = self.queues.ring_loads_m[ring];
            let fits = load_m + length_m + RING_SPACING_M + RING_SPARE_M <= network.rings[ring].length_m;
            return network.lanes[connector.from].ring == exit.ring || fits || load_m < 1.0;
        }
        if self.spare_room_m(network, connector.to, Some(id)) < length_m + JAM_GAP_M {
            return false;
        }
        // Room that is sure to come may still be a while coming, and meanwhile the vehicle would block the box.
        let mut tail_needed_m = exit.clear_m + length_m + JAM_GAP_M;
        for (_, place) in self.queues.back_to_front(connector.to) {
            if place.position_m >= 0.0 {
                let uncrossed = network.junctions[connector.junction].arms.len() < 3;
                return uncrossed || place.tail_m() + place.speed_m_s * EXIT_PROGRESS_S >= tail_needed_m;
            }
            tail_needed_m += place.rear_m + place.front_m + JAM_GAP_M;
        }
        true
    }

    /// The length of queue that can still join a lane's end, for `asker` or for a stranger.
    pub(super) fn spare_room_m(&self, network: &Network, id: LaneId, asker: Option<VehicleId>) -> f32 {
        let (lane, queue) = (&network.lanes[id], &self.queues.lanes[id]);
        let promise =
            self.promises[id].filter(|promise| promise.until >= self.clock.now && Some(promise.vehicle) != asker);
        let mut spare_m = lane.capacity_m() - queue.booked_m;
        if queue.obstacles > 0 {
            let mut behind_m = 0.0;
            for (_, place) in self.queues.back_to_front(id) {
                if place.is_obstacle() {
                    spare_m = spare_m.min(place.tail_m() - OBSTACLE_ROOM_M - lane.clear_m - behind_m);
                }
                behind_m += place.booked_m;
            }
        }
        spare_m - promise.map_or(0.0, |promise| promise.length_m)
    }

    fn admit(&mut self, network: &Network, id: VehicleId, via: ConnectorId) {
        let connector = &network.connectors[via];
        let vehicle = &mut self.vehicles[id];
        let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
        let before = &mut self.queues.places[vehicle.newest];
        let position_m = before.position_m - from.path.length_m - connector.path.length_m;
        let mut place = Place::new(id, before.size, connector.to, position_m, vehicle.kind.body().extents_m());
        (place.via, place.speed_m_s) = (Some(via), before.speed_m_s);
        if let Some(ring) = to.ring {
            if from.ring == to.ring {
                place.ring_load_m = std::mem::take(&mut before.ring_load_m);
            } else {
                place.ring_load_m = vehicle.kind.body().length_m + RING_SPACING_M;
                self.queues.ring_loads_m[ring] += place.ring_load_m;
            }
        }
        let size = place.size;
        let place = self.queues.insert(place, None);
        self.queues.unbook(vehicle.newest);
        self.queues.disturb_follower(vehicle.newest);
        self.queues.places[vehicle.newest].onward = Some(place);
        vehicle.newest = place;
        self.queues.claims[connector.junction].push(Claim {
            place,
            connector: via,
            connector_length_m: connector.path.length_m,
            size,
        });
        if connector.approach == Approach::Signal {
            self.signals[connector.junction].note_admission(connector.group, self.clock.now);
        }
        self.promises[connector.to].take_if(|promise| promise.vehicle == id);
        let trip = &mut self.trips[id];
        trip.route.pop();
        let passage = network.passages.after(trip.passage, to.way);
        debug_assert!(passage.is_some(), "a forbidden turn");
        (trip.passage, trip.intent) = (passage.unwrap_or(to.way.into()), None);
    }
}
