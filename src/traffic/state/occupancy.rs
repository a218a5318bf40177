//! Who is where: an ordered queue of occupants for each lane, and the claims on the junctions between the lanes.
//!
//! A vehicle has an occupant in every lane that it is on or has been admitted to, so a lane's queue is the order in
//! which vehicles will use it. Nobody overtakes within a queue, and a junction's claims are served in the order
//! granted. [`LaneOccupancy::admit`] extends both orders at once, so they agree, which is why admitted vehicles cannot
//! wait on each other in a circle.

use std::iter::successors;
use std::ops::Index;

use super::claims::{JunctionClaim, JunctionClaims};
use super::occupant::{Occupant, OccupantChain, OccupantId, OccupantRole};
use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::network::{ConnectorId, JunctionId, LaneId, RingId};
use crate::traffic::cache_hint::prefetch;
use crate::traffic::ids::{VehicleId, store_in_slot};
use crate::traffic::state::vehicles::Vehicles;
use crate::traffic::threads::TickThreads;

/// On a roundabout a vehicle takes this much more than its length.
pub(crate) const RING_SPACING_M: f32 = 3.5;
/// Room is reserved for this many occupants a vehicle, so that a steady tick does not allocate.
const OCCUPANTS_PER_VEHICLE: usize = 4;

/// The ends of one lane's doubly linked list of occupants, and running totals over it.
#[derive(Clone, Debug, Default)]
pub(crate) struct LaneQueue {
    /// The occupant nearest the lane's end.
    pub first: Option<OccupantId>,
    pub last: Option<OccupantId>,
    /// The sum of the occupants' `booked_m`.
    pub booked_m: f32,
    /// The number of occupants that are breakdowns or reservations.
    pub obstacles: u32,
}

/// The part of [`LaneOccupancy`] that is indexed by one network's ids.
pub(crate) struct OccupancyTables {
    queues: IdVec<LaneId, LaneQueue>,
    claims: JunctionClaims,
    /// For each roundabout, the sum of its occupants' `ring_load_m`.
    ring_loads_m: IdVec<RingId, f32>,
}

impl OccupancyTables {
    pub(crate) fn new(network: &Network) -> Self {
        Self {
            queues: network.lanes.map(|_| LaneQueue::default()),
            claims: JunctionClaims::new(network),
            ring_loads_m: network.rings.map(|_| 0.0),
        }
    }
}

pub(crate) struct LaneOccupancy {
    occupants: IdVec<OccupantId, Occupant>,
    free_occupants: Vec<OccupantId>,
    chains: IdVec<VehicleId, OccupantChain>,
    tables: OccupancyTables,
    /// The vehicles whose leader has changed other than by driving on, and which must therefore decide again.
    leader_changes: Vec<VehicleId>,
}

impl Index<OccupantId> for LaneOccupancy {
    type Output = Occupant;

    #[inline]
    fn index(&self, id: OccupantId) -> &Occupant {
        &self.occupants[id]
    }
}

/// Queries.
impl LaneOccupancy {
    #[inline]
    pub(crate) fn chain(&self, vehicle: VehicleId) -> OccupantChain {
        self.chains[vehicle]
    }

    #[inline]
    pub(crate) fn prefetch_chain(&self, vehicle: VehicleId) {
        prefetch(&self.chains[vehicle]);
    }

    /// The vehicle's occupant in the lane that its rear axle is on, or is crossing a junction toward.
    #[inline]
    pub(crate) fn current(&self, vehicle: VehicleId) -> &Occupant {
        &self.occupants[self.chains[vehicle].current]
    }

    /// The vehicle's occupant in the furthest lane that it has been admitted to.
    #[inline]
    pub(crate) fn foremost(&self, vehicle: VehicleId) -> &Occupant {
        &self.occupants[self.chains[vehicle].foremost]
    }

    /// The vehicle's occupants along its path, from the rearmost to the foremost.
    pub(crate) fn occupants_of(&self, vehicle: VehicleId) -> impl Iterator<Item = (OccupantId, &Occupant)> {
        successors(Some(self.chains[vehicle].rearmost), |&id| self[id].onward).map(|id| (id, &self[id]))
    }

    /// Whether the vehicle is clear of the junction behind it, and has no claim on the junction ahead.
    #[inline]
    pub(crate) fn is_between_junctions(&self, vehicle: VehicleId) -> bool {
        let chain = self.chains[vehicle];
        chain.rearmost == chain.foremost && self[chain.current].via.is_none()
    }

    #[inline]
    pub(crate) fn queue(&self, lane: LaneId) -> &LaneQueue {
        &self.tables.queues[lane]
    }

    /// The claims on a junction, the earliest first.
    #[inline]
    pub(crate) fn claims(&self, junction: JunctionId) -> &[JunctionClaim] {
        &self.tables.claims[junction]
    }

    #[inline]
    pub(crate) fn prefetch_claims(&self, junction: JunctionId) {
        self.tables.claims.prefetch(junction);
    }

    pub(crate) fn size_bytes(&self) -> usize {
        size_of_val(&*self.occupants) + size_of_val(&*self.chains) + size_of_val(&*self.tables.queues)
    }

    pub(crate) fn ring_load_m(&self, ring: RingId) -> f32 {
        self.tables.ring_loads_m[ring]
    }

    /// A lane's occupants, from the lane's end to its start.
    pub(crate) fn front_to_back(&self, lane: LaneId) -> impl Iterator<Item = (OccupantId, &Occupant)> {
        successors(self.queue(lane).first, |&id| self[id].behind).map(|id| (id, &self[id]))
    }

    pub(crate) fn back_to_front(&self, lane: LaneId) -> impl Iterator<Item = (OccupantId, &Occupant)> {
        successors(self.queue(lane).last, |&id| self[id].ahead).map(|id| (id, &self[id]))
    }

    /// A lane's foremost occupant that has not been admitted to the junction at its end.
    #[inline]
    pub(crate) fn first_waiting(&self, lane: LaneId) -> Option<&Occupant> {
        self.front_to_back(lane).map(|(_, occupant)| occupant).find(|occupant| !occupant.is_admitted_onward())
    }

    /// Whether everyone ahead of an occupant has been admitted to the junction at the lane's end.
    #[inline]
    pub(crate) fn is_first_waiting(&self, occupant: &Occupant) -> bool {
        occupant.ahead.is_none_or(|ahead| self[ahead].is_admitted_onward())
    }

    /// The leader and the follower that a vehicle would have at a position on a lane.
    pub(crate) fn neighbours_at(&self, lane: LaneId, position_m: f32) -> (Option<OccupantId>, Option<OccupantId>) {
        let follower = self.front_to_back(lane).find(|(_, occupant)| occupant.position_m < position_m);
        let mut leader = follower.map_or(self.queue(lane).last, |(_, occupant)| occupant.ahead);
        // A vehicle that is queued ahead of a reservation may not have driven past it yet, and one that leaves the lane
        // may have passed its own leader. The one beyond is then the nearer leader.
        let may_hide =
            |&id: &OccupantId| matches!(self[id].role, OccupantRole::Reservation | OccupantRole::LeavingLane);
        let mut next = leader;
        while let Some(beyond) = next.filter(may_hide).and_then(|id| self[id].ahead) {
            leader = leader.filter(|&id| self[id].tail_m() <= self[beyond].tail_m()).or(Some(beyond));
            next = Some(beyond);
        }
        (leader, follower.map(|(id, _)| id))
    }

    /// The nearest broken-down vehicle on a lane whose nose is beyond a position.
    #[inline]
    pub(crate) fn breakdown_ahead(&self, lane: LaneId, position_m: f32) -> Option<(OccupantId, &Occupant)> {
        if self.queue(lane).obstacles == 0 {
            return None;
        }
        self.back_to_front(lane)
            .find(|(_, occupant)| occupant.role == OccupantRole::BrokenDown && occupant.nose_m() > position_m)
    }
}

/// Changes that vehicles make by driving.
impl LaneOccupancy {
    pub(crate) fn with_capacity(tables: OccupancyTables, vehicles: usize) -> Self {
        let (mut occupants, mut chains) = (IdVec::default(), IdVec::default());
        occupants.reserve(OCCUPANTS_PER_VEHICLE * vehicles);
        chains.reserve(vehicles);
        let free_occupants = Vec::with_capacity(OCCUPANTS_PER_VEHICLE * vehicles);
        Self { occupants, free_occupants, chains, tables, leader_changes: Vec::with_capacity(vehicles) }
    }

    /// Puts a new vehicle's body in its lane's queue, just ahead of `follower` or else last.
    pub(crate) fn add_vehicle(&mut self, body: Occupant, follower: Option<OccupantId>) {
        let (vehicle, occupant) = (body.vehicle, self.insert(body, follower));
        store_in_slot(&mut self.chains, vehicle, OccupantChain::single(occupant));
    }

    pub(crate) fn remove_vehicle(&mut self, network: &Network, vehicle: VehicleId) {
        let mut next = Some(self.chains[vehicle].rearmost);
        while let Some(id) = next {
            next = self.occupants[id].onward.take();
            self.remove(network, id);
        }
        self.leave_old_lane(network, vehicle);
    }

    /// Grants a vehicle its claim on a connector from its foremost lane, and the last place in the next lane's queue.
    pub(crate) fn admit(
        &mut self,
        network: &Network,
        vehicle: VehicleId,
        vehicles: &Vehicles,
        via: ConnectorId,
        must_stop: bool,
    ) {
        let vehicle_type = vehicles.type_of(vehicle);
        let connector = &network.connectors[via];
        let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
        let previous = self.chains[vehicle].foremost;
        let position_m = self[previous].position_m - from.path.length_m - connector.path.length_m;
        let mut occupant =
            Occupant { via: Some(via), must_stop, ..Occupant::body(vehicle, vehicles, connector.to, position_m) };
        if let Some(ring) = to.ring {
            if from.ring == to.ring {
                occupant.ring_load_m = std::mem::take(&mut self.occupants[previous].ring_load_m);
            } else {
                occupant.ring_load_m = vehicle_type.body.length_m + RING_SPACING_M;
                self.tables.ring_loads_m[ring] += occupant.ring_load_m;
            }
        }
        let id = self.insert(occupant, None);
        self.unbook(previous);
        self.notify_follower(previous);
        self.occupants[previous].onward = Some(id);
        self.chains[vehicle].foremost = id;
        self.tables.claims.grant(network, via, id, vehicle_type.size());
    }

    pub(crate) fn set_held_at_entry(&mut self, vehicle: VehicleId, is_held: bool) {
        self.occupants[self.chains[vehicle].foremost].is_held_at_entry = is_held;
    }

    /// Records that a vehicle is at a standstill, which obeys any stop sign whose line is within `within_m` of its
    /// nose.
    pub(crate) fn record_stop(&mut self, network: &Network, vehicle: VehicleId, within_m: f32) {
        let mut next = Some(self.chains[vehicle].current);
        while let Some(occupant) = next.map(|id| &mut self.occupants[id]) {
            occupant.must_stop = occupant.to_stop_sign_m(network).is_some_and(|to_line_m| to_line_m > within_m);
            next = occupant.onward;
        }
    }

    /// Moves every occupant along its lane by the distance that its vehicle has just driven. Reservations stay put.
    #[inline(never)]
    pub(crate) fn advance(&mut self, threads: TickThreads, driven_m: impl Fn(VehicleId) -> f32 + Sync) {
        const OCCUPANTS_PER_JOB: usize = 4096;
        threads.for_each(self.occupants.chunks_mut(OCCUPANTS_PER_JOB), |occupants| {
            for occupant in occupants {
                let driven_m = driven_m(occupant.vehicle);
                occupant.position_m += if occupant.role == OccupantRole::Reservation { 0.0 } else { driven_m };
            }
        });
    }

    /// Makes the next occupant the current one if the rear axle has passed its lane's end, and returns the lane left.
    #[inline]
    pub(crate) fn pass_lane_end(&mut self, network: &Network, vehicle: VehicleId) -> Option<LaneId> {
        let Occupant { lane, position_m, onward, .. } = *self.current(vehicle);
        self.chains[vehicle].current = onward.filter(|_| position_m > network.lanes[lane].path.length_m)?;
        Some(lane)
    }

    /// Releases the claims, and leaves the lanes, that a vehicle's tail has cleared.
    #[inline]
    pub(crate) fn release_cleared(&mut self, network: &Network, vehicle: VehicleId) {
        loop {
            let id = self.chains[vehicle].rearmost;
            let Occupant { lane, position_m, class, via, onward, .. } = self[id];
            // The conflicts were worked out for the swept envelope, whose tail may be longer than the body's.
            if via.is_some() && position_m - class.size().envelope().rear_m >= network.lanes[lane].clear_line_m {
                self.release_claim(network, id);
            }
            let has_cleared = |_: &_| self[id].via.is_none() && self[id].tail_m() > network.lanes[lane].path.length_m;
            let Some(onward) = onward.filter(has_cleared) else { return };
            self.chains[vehicle].rearmost = onward;
            self.remove(network, id);
        }
    }

    /// Gives a vehicle that is between junctions an occupant in the lane beside it, and keeps its old one for now.
    pub(crate) fn begin_lane_change(
        &mut self,
        vehicle: VehicleId,
        (lane, position_m): (LaneId, f32),
        follower: Option<OccupantId>,
    ) {
        let old = self.chains[vehicle].current;
        let new = self.insert(Occupant { lane, position_m, ..self[old].clone() }, follower);
        self.set_role(old, OccupantRole::LeavingLane);
        self.chains[vehicle] = OccupantChain { old_lane: Some(old), ..OccupantChain::single(new) };
    }

    /// Corrects the position of an occupant in the lane that its vehicle is leaving, since two lanes of a bend differ
    /// in length. The occupant stays behind its leader there, even while the vehicle draws level with that leader.
    pub(crate) fn correct_position(&mut self, id: OccupantId, position_m: f32) {
        let limit_m = self[id].ahead.map_or(f32::MAX, |ahead| self[ahead].position_m - 0.01);
        self.occupants[id].position_m = position_m.min(limit_m);
    }

    pub(crate) fn leave_old_lane(&mut self, network: &Network, vehicle: VehicleId) {
        if let Some(old) = self.chains[vehicle].old_lane.take() {
            self.remove(network, old);
        }
    }

    /// Takes the list of vehicles whose leader has changed since the last call.
    #[inline]
    pub(crate) fn drain_leader_changes(&mut self) -> impl Iterator<Item = VehicleId> {
        self.leader_changes.drain(..)
    }
}

/// Changes for breakdowns and manoeuvres.
impl LaneOccupancy {
    pub(crate) fn set_broken_down(&mut self, vehicle: VehicleId, is_broken_down: bool) {
        let role = if is_broken_down { OccupantRole::BrokenDown } else { OccupantRole::Driving };
        self.set_role(self.chains[vehicle].current, role);
    }

    /// Puts a reservation in its lane's queue, just ahead of `follower` or else last.
    pub(crate) fn reserve(&mut self, stretch: Occupant, follower: Option<OccupantId>) -> OccupantId {
        self.insert(Occupant { role: OccupantRole::Reservation, booked_m: 0.0, ..stretch }, follower)
    }

    pub(crate) fn cancel_reservation(&mut self, network: &Network, id: OccupantId) {
        debug_assert_eq!(self[id].role, OccupantRole::Reservation);
        self.remove(network, id);
    }

    /// Sets how far a vehicle's current occupant reaches behind and ahead of the axle, to take room for a manoeuvre.
    pub(crate) fn set_extents(&mut self, vehicle: VehicleId, rear_m: f32, front_m: f32) {
        let id = self.chains[vehicle].current;
        (self.occupants[id].rear_m, self.occupants[id].front_m) = (rear_m, front_m);
        self.notify_follower(id);
    }

    /// Moves a reversing vehicle's axle back within the room that it has taken, whose rear end stays where it is.
    pub(crate) fn reverse_to(&mut self, vehicle: VehicleId, position_m: f32) {
        let occupant = &mut self.occupants[self.chains[vehicle].current];
        (occupant.position_m, occupant.rear_m) = (position_m, position_m - occupant.tail_m());
    }

    /// Moves a vehicle ahead of an obstacle in its queue, which is the one exception to a queue's order. As in a lane
    /// change, it keeps its old place too until it has swung clear.
    pub(crate) fn overtake(&mut self, vehicle: VehicleId, obstacle: OccupantId) {
        let Occupant { lane, position_m, .. } = *self.current(vehicle);
        self.begin_lane_change(vehicle, (lane, position_m), Some(obstacle));
    }

    /// Replaces the only occupant of a vehicle that has turned round with `body`, just ahead of its own reservation.
    pub(crate) fn turn_round(&mut self, network: &Network, body: Occupant, reservation: OccupantId) {
        let (vehicle, new) = (body.vehicle, self.insert(body, Some(reservation)));
        self.remove(network, self.chains[vehicle].current);
        self.chains[vehicle] = OccupantChain::single(new);
    }
}

/// Changes for a move to another network.
impl LaneOccupancy {
    /// Cuts a vehicle's chain down to a run of its occupants, each given with whether it keeps its claim.
    pub(crate) fn trim_chain(&mut self, network: &Network, vehicle: VehicleId, kept: &[(OccupantId, bool)]) {
        let mut next = Some(self.chains[vehicle].rearmost);
        while let Some(id) = next {
            next = self[id].onward;
            match kept.iter().find(|(kept, _)| *kept == id) {
                Some((_, true)) => {}
                Some((_, false)) => self.release_claim(network, id),
                None => {
                    self.occupants[id].onward = None;
                    self.remove(network, id);
                }
            }
        }
        let (rearmost, foremost) = (kept[0].0, kept[kept.len() - 1].0);
        self.chains[vehicle] = OccupantChain { rearmost, foremost, ..self.chains[vehicle] };
        // A vehicle that is no longer admitted onward takes up room in its lane again.
        let last = &mut self.occupants[foremost];
        if last.onward.take().is_some() {
            last.booked_m = last.queue_length_m();
            self.tables.queues[last.lane].booked_m += last.booked_m;
        }
    }

    /// Exchanges the tables for the empty ones of `network`, and carries over every lane and junction that `ids` match.
    pub(crate) fn swap_tables(&mut self, network: &Network, other: &mut OccupancyTables, ids: &Renumbering) {
        std::mem::swap(&mut self.tables, other);
        for (old_lane, lane) in ids.lanes.pairs() {
            self.tables.queues[lane] = std::mem::take(&mut other.queues[old_lane]);
            let mut next = self.tables.queues[lane].first;
            while let Some(occupant) = next.map(|id| &mut self.occupants[id]) {
                (occupant.lane, occupant.via) = (lane, occupant.via.and_then(|via| ids.connectors[via]));
                if let Some(ring) = network.lanes[lane].ring {
                    self.tables.ring_loads_m[ring] += occupant.ring_load_m;
                }
                next = occupant.behind;
            }
        }
        self.tables.claims.carry_over(&mut other.claims, ids);
    }

    /// Puts an occupant whose lane did not carry over last in the queue of a lane of the new network.
    pub(crate) fn requeue(
        &mut self,
        network: &Network,
        id: OccupantId,
        (lane, position_m): (LaneId, f32),
        via: Option<ConnectorId>,
    ) {
        let occupant = &mut self.occupants[id];
        (occupant.lane, occupant.position_m, occupant.via) = (lane, position_m, via);
        self.tables.queues[lane].booked_m += occupant.booked_m;
        match network.lanes[lane].ring {
            Some(ring) => self.tables.ring_loads_m[ring] += occupant.ring_load_m,
            None => occupant.ring_load_m = 0.0,
        }
        self.link(id, None);
    }
}

/// The linked lists and their running totals.
impl LaneOccupancy {
    fn insert(&mut self, occupant: Occupant, follower: Option<OccupantId>) -> OccupantId {
        let queue = &mut self.tables.queues[occupant.lane];
        queue.booked_m += occupant.booked_m;
        queue.obstacles += u32::from(occupant.is_obstacle());
        let id = match self.free_occupants.pop() {
            Some(id) => {
                self.occupants[id] = occupant;
                id
            }
            None => self.occupants.push(occupant),
        };
        self.link(id, follower);
        id
    }

    fn remove(&mut self, network: &Network, id: OccupantId) {
        self.release_claim(network, id);
        self.unbook(id);
        let occupant = &self.occupants[id];
        self.tables.queues[occupant.lane].obstacles -= u32::from(occupant.is_obstacle());
        if let Some(ring) = network.lanes[occupant.lane].ring {
            subtract_length(&mut self.tables.ring_loads_m[ring], occupant.ring_load_m);
        }
        self.unlink(id);
        self.free_occupants.push(id);
    }

    fn link(&mut self, id: OccupantId, behind: Option<OccupantId>) {
        let queue = &mut self.tables.queues[self.occupants[id].lane];
        let ahead = match behind {
            Some(behind) => self.occupants[behind].ahead.replace(id),
            None => queue.last.replace(id),
        };
        *ahead.map_or(&mut queue.first, |ahead| &mut self.occupants[ahead].behind) = Some(id);
        (self.occupants[id].ahead, self.occupants[id].behind) = (ahead, behind);
        self.notify_follower(id);
    }

    fn unlink(&mut self, id: OccupantId) {
        let Occupant { ahead, behind, lane, onward, .. } = self.occupants[id];
        // The kernel has already released the follower of a vehicle that has merely driven on to its next lane.
        if onward.is_none() {
            self.notify_follower(id);
        }
        let queue = &mut self.tables.queues[lane];
        *ahead.map_or(&mut queue.first, |ahead| &mut self.occupants[ahead].behind) = behind;
        *behind.map_or(&mut queue.last, |behind| &mut self.occupants[behind].ahead) = ahead;
    }

    #[inline]
    fn notify_follower(&mut self, id: OccupantId) {
        if let Some(behind) = self.occupants[id].behind {
            self.leader_changes.push(self.occupants[behind].vehicle);
        }
    }

    fn unbook(&mut self, id: OccupantId) {
        let occupant = &mut self.occupants[id];
        subtract_length(&mut self.tables.queues[occupant.lane].booked_m, std::mem::take(&mut occupant.booked_m));
    }

    fn set_role(&mut self, id: OccupantId, role: OccupantRole) {
        let occupant = &mut self.occupants[id];
        let queue = &mut self.tables.queues[occupant.lane];
        queue.obstacles -= u32::from(occupant.is_obstacle());
        occupant.role = role;
        queue.obstacles += u32::from(occupant.is_obstacle());
        self.notify_follower(id);
    }

    fn release_claim(&mut self, network: &Network, id: OccupantId) {
        if let Some(connector) = self.occupants[id].via.take() {
            self.tables.claims.release(network, connector, id);
        }
    }
}

/// Lowers a running total of vehicles' lengths. A remainder shorter than any vehicle is set to zero, or rounding errors
/// would build up over a long run.
fn subtract_length(total_m: &mut f32, length_m: f32) {
    *total_m -= length_m;
    if *total_m < 0.5 {
        *total_m = 0.0;
    }
}
