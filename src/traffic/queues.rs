//! Who is where: an ordered queue for each lane, and an ordered list of claims for each junction.
//!
//! A vehicle has a place in every lane that it is on or has been admitted to, so a lane's queue is the order
//! in which vehicles will use it. Nobody overtakes within a queue, and a junction's claims are served in the
//! order granted. Those two orders agree, which is why admitted vehicles cannot wait on each other in a circle.

use super::driver::JAM_GAP_M;
use super::vehicle::VehicleId;
use crate::geom::{IdVec, typed_id};
use crate::roads::Network;
use crate::roads::network::{ConnectorId, JunctionId, LaneId, RingId, Size};

typed_id!(PlaceId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Driving,
    /// In the lane that its vehicle is changing out of.
    Leaving,
    /// Its vehicle has broken down.
    Broken,
    /// A stretch kept empty for its vehicle's manoeuvre.
    Held,
}

#[derive(Clone, Debug)]
pub(super) struct Place {
    /// Of the rear axle, from the lane's start: negative until the vehicle gets there.
    pub position_m: f32,
    pub speed_m_s: f32,
    pub rear_m: f32,
    pub front_m: f32,
    pub ahead: Option<PlaceId>,
    pub behind: Option<PlaceId>,
    /// The same vehicle's place in the next lane, once it is admitted there.
    pub onward: Option<PlaceId>,
    pub lane: LaneId,
    /// The connector that leads here, for as long as the vehicle has a claim on it.
    pub via: Option<ConnectorId>,
    pub vehicle: VehicleId,
    /// What it takes of the lane's capacity: nothing once admitted onward, since then it is sure to leave.
    pub booked_m: f32,
    /// What it takes of its ring's capacity.
    pub ring_load_m: f32,
    pub size: Size,
    pub role: Role,
}

impl Place {
    pub(super) fn new(
        vehicle: VehicleId,
        size: Size,
        lane: LaneId,
        position_m: f32,
        [rear_m, front_m]: [f32; 2],
    ) -> Self {
        Self {
            position_m,
            speed_m_s: 0.0,
            rear_m,
            front_m,
            ahead: None,
            behind: None,
            onward: None,
            lane,
            via: None,
            vehicle,
            booked_m: rear_m + front_m + JAM_GAP_M,
            ring_load_m: 0.0,
            size,
            role: Role::Driving,
        }
    }

    #[inline]
    pub(super) fn nose_m(&self) -> f32 {
        self.position_m + self.front_m
    }

    #[inline]
    pub(super) fn tail_m(&self) -> f32 {
        self.position_m - self.rear_m
    }

    /// Whether it is as near the kerb as its vehicle can get.
    pub(super) fn is_outermost(&self, network: &Network) -> bool {
        network.lane_beside(self.lane, true).is_none_or(|beside| network.lanes[beside].largest < Some(self.size))
    }

    pub(super) fn is_obstacle(&self) -> bool {
        matches!(self.role, Role::Broken | Role::Held)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct LaneQueue {
    pub first: Option<PlaceId>,
    pub last: Option<PlaceId>,
    pub booked_m: f32,
    /// Places that are broken down or held.
    pub obstacles: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    /// In the lane that the connector leads to.
    pub place: PlaceId,
    pub connector: ConnectorId,
    pub connector_length_m: f32,
    pub size: Size,
}

pub(super) struct Queues {
    pub places: IdVec<PlaceId, Place>,
    free: Vec<PlaceId>,
    pub lanes: IdVec<LaneId, LaneQueue>,
    /// Oldest first.
    pub claims: IdVec<JunctionId, Vec<Claim>>,
    pub ring_loads_m: IdVec<RingId, f32>,
    /// Vehicles whose leader has changed other than by driving on.
    pub disturbed: Vec<VehicleId>,
}

impl Queues {
    pub(super) fn new(network: &Network, vehicles: usize) -> Self {
        let mut places = IdVec::default();
        places.reserve(4 * vehicles);
        Self {
            places,
            free: Vec::with_capacity(4 * vehicles),
            lanes: network.lanes.map(|_| LaneQueue::default()),
            claims: network.junctions.map(|junction| Vec::with_capacity(8 + 2 * junction.connectors.len())),
            ring_loads_m: network.rings.map(|_| 0.0),
            disturbed: Vec::with_capacity(vehicles),
        }
    }

    /// Puts a place in its lane's queue just ahead of `behind`, or last.
    pub(super) fn insert(&mut self, place: Place, behind: Option<PlaceId>) -> PlaceId {
        let queue = &mut self.lanes[place.lane];
        queue.booked_m += place.booked_m;
        queue.obstacles += u32::from(place.is_obstacle());
        let id = match self.free.pop() {
            Some(id) => {
                self.places[id] = place;
                id
            }
            None => self.places.push(place),
        };
        self.link(id, behind);
        id
    }

    /// Puts a place of another network's last in its lane's queue.
    pub(super) fn requeue(&mut self, network: &Network, id: PlaceId) {
        let place = &mut self.places[id];
        self.lanes[place.lane].booked_m += place.booked_m;
        match network.lanes[place.lane].ring {
            Some(ring) => self.ring_loads_m[ring] += place.ring_load_m,
            None => place.ring_load_m = 0.0,
        }
        self.link(id, None);
    }

    /// Its vehicle is no longer admitted onward, and so takes up room here again.
    pub(super) fn withdraw_onward(&mut self, id: PlaceId) {
        let place = &mut self.places[id];
        if place.onward.take().is_some() {
            place.booked_m = place.rear_m + place.front_m + JAM_GAP_M;
            self.lanes[place.lane].booked_m += place.booked_m;
        }
    }

    fn link(&mut self, id: PlaceId, behind: Option<PlaceId>) {
        let queue = &mut self.lanes[self.places[id].lane];
        let ahead = match behind {
            Some(behind) => self.places[behind].ahead.replace(id),
            None => queue.last.replace(id),
        };
        *ahead.map_or(&mut queue.first, |ahead| &mut self.places[ahead].behind) = Some(id);
        (self.places[id].ahead, self.places[id].behind) = (ahead, behind);
        self.disturb_follower(id);
    }

    #[inline]
    pub(super) fn disturb_follower(&mut self, id: PlaceId) {
        if let Some(behind) = self.places[id].behind {
            self.disturbed.push(self.places[behind].vehicle);
        }
    }

    /// Whether all those ahead of it have been admitted to the junction.
    #[inline]
    pub(super) fn is_first_waiting(&self, place: &Place) -> bool {
        place.ahead.is_none_or(|ahead| self.places[ahead].onward.is_some())
    }

    fn unlink(&mut self, id: PlaceId) {
        let Place { ahead, behind, lane, onward, .. } = self.places[id];
        if onward.is_none() {
            self.disturb_follower(id);
        }
        let queue = &mut self.lanes[lane];
        *ahead.map_or(&mut queue.first, |ahead| &mut self.places[ahead].behind) = behind;
        *behind.map_or(&mut queue.last, |behind| &mut self.places[behind].ahead) = ahead;
    }

    /// The one exception to the order of a queue: passing an obstacle by way of another lane.
    pub(super) fn move_ahead_of(&mut self, id: PlaceId, obstacle: PlaceId) {
        self.unlink(id);
        self.link(id, Some(obstacle));
    }

    pub(super) fn remove(&mut self, network: &Network, id: PlaceId) {
        self.release_claim(network, id);
        self.unbook(id);
        self.lanes[self.places[id].lane].obstacles -= u32::from(self.places[id].is_obstacle());
        self.unlink(id);
        if let Some(ring) = network.lanes[self.places[id].lane].ring {
            take_from(&mut self.ring_loads_m[ring], self.places[id].ring_load_m);
        }
        self.free.push(id);
    }

    pub(super) fn unbook(&mut self, id: PlaceId) {
        let place = &mut self.places[id];
        take_from(&mut self.lanes[place.lane].booked_m, std::mem::take(&mut place.booked_m));
    }

    pub(super) fn set_role(&mut self, id: PlaceId, role: Role) {
        let place = &mut self.places[id];
        self.lanes[place.lane].obstacles -= u32::from(place.is_obstacle());
        place.role = role;
        self.lanes[place.lane].obstacles += u32::from(place.is_obstacle());
        self.disturb_follower(id);
    }

    pub(super) fn release_claim(&mut self, network: &Network, id: PlaceId) {
        if let Some(connector) = self.places[id].via.take() {
            self.claims[network.connectors[connector].junction].retain(|claim| claim.place != id);
        }
    }

    /// From the lane's end to its start.
    pub(super) fn front_to_back(&self, lane: LaneId) -> impl Iterator<Item = (PlaceId, &Place)> {
        std::iter::successors(self.lanes[lane].first, |&id| self.places[id].behind).map(|id| (id, &self.places[id]))
    }

    pub(super) fn back_to_front(&self, lane: LaneId) -> impl Iterator<Item = (PlaceId, &Place)> {
        std::iter::successors(self.lanes[lane].last, |&id| self.places[id].ahead).map(|id| (id, &self.places[id]))
    }

    /// The places just ahead of and just behind a position on a lane.
    pub(super) fn around(&self, lane: LaneId, position_m: f32) -> (Option<PlaceId>, Option<PlaceId>) {
        let behind = self.front_to_back(lane).find(|(_, place)| place.position_m < position_m);
        let mut ahead = behind.map_or(self.lanes[lane].last, |(_, place)| place.ahead);
        // Those who go by a hold first may still be short of it.
        let mut next = ahead;
        while let Some(beyond) =
            next.filter(|&id| self.places[id].role == Role::Held).and_then(|id| self.places[id].ahead)
        {
            ahead = ahead.filter(|&id| self.places[id].tail_m() <= self.places[beyond].tail_m()).or(Some(beyond));
            next = Some(beyond);
        }
        (ahead, behind.map(|(id, _)| id))
    }
}

/// Lowers a running total of vehicles' lengths. Less than any of them is nothing, or rounding would build up over a long run.
fn take_from(total_m: &mut f32, length_m: f32) {
    *total_m -= length_m;
    if *total_m < 0.5 {
        *total_m = 0.0;
    }
}
