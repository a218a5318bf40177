//! Moving the traffic from one joined network onto the next, between two ticks.
//!
//! A region that both have is the same in both but for its ids. So its queues, claims and signals are renumbered and
//! nothing else: no vehicle there moves, brakes or has to ask again.

use std::mem::swap;
use std::sync::Arc;

use super::admission::Refusal;
use super::vehicle::{Goal, Task, VehicleId};
use super::{Command, Traffic, TrafficError, TrafficSettings};
use crate::roads::Network;
use crate::roads::network::Renumbering;

/// A network with all that traffic needs of it worked out, which takes too long for the main thread.
pub(crate) struct VacantRoads(Traffic);

impl VacantRoads {
    pub(crate) fn new(network: Network) -> Result<Self, TrafficError> {
        Traffic::new(Arc::new(network), &TrafficSettings { vehicles: 0, ..TrafficSettings::default() }, 0).map(Self)
    }
}

impl Traffic {
    /// Vehicles on roads that the new network lacks are retired. Returns the old roads, which are slow to free.
    pub(crate) fn move_onto(&mut self, VacantRoads(mut other): VacantRoads) -> VacantRoads {
        let (before, after) = (Arc::clone(&self.network), Arc::clone(&other.network));
        let ids = Renumbering::between(&before, &after);
        for id in self.vehicles.ids() {
            if self.vehicles[id].task != Task::Gone && !self.carries_over(id, &ids) {
                self.retire(&before, id);
            }
        }
        self.hand_over_roads(&mut other, &ids);
        swap(&mut self.network, &mut other.network);
        swap(&mut self.demand, &mut other.demand);
        swap(&mut self.router, &mut other.router);
        swap(&mut self.roaming, &mut other.roaming);
        if let Some((new, old)) = self.roaming.as_mut().zip(other.roaming.as_ref()) {
            (new.focus, new.followed) = (old.focus, old.followed);
            for (piece, share) in after.pieces.iter().zip(&mut new.shares) {
                let earlier = before.pieces.iter().position(|old| old.region == piece.region);
                share.is_open_until = earlier.map_or(0, |index| old.shares[index].is_open_until);
            }
        }
        self.fleet.renumber(&ids);
        for id in self.vehicles.ids() {
            if self.vehicles[id].task != Task::Gone {
                self.renumber_trip(&after, id, &ids);
            }
        }
        self.commands.retain_mut(|command| match command {
            Command::BreakDownAt { lane, .. } => ids.lane(*lane).map(|new| *lane = new).is_some(),
            Command::Close(link) | Command::Reopen(link) => ids.link(*link).map(|new| *link = new).is_some(),
            Command::BreakDown { .. } | Command::RepairAll | Command::SetVehicles(_) => true,
        });
        self.take_stock(&after, |index| before.pieces.iter().all(|old| old.region != after.pieces[index].region));
        VacantRoads(other)
    }

    /// Whether all that it stands on or has been granted is still there.
    fn carries_over(&self, id: VehicleId, ids: &Renumbering) -> bool {
        let mut places = std::iter::successors(Some(&self.queues.places[self.vehicles[id].oldest]), |place| {
            place.onward.map(|onward| &self.queues.places[onward])
        });
        places.all(|place| ids.lane(place.lane).is_some() && place.via.is_none_or(|via| ids.connector(via).is_some()))
    }

    /// Leaves this traffic with the other's tables, filled from its own.
    fn hand_over_roads(&mut self, other: &mut Self, ids: &Renumbering) {
        for (old, new) in ids.all(|piece| piece.lanes) {
            other.promises[new] = self.promises[old];
            other.queues.lanes[new] = std::mem::take(&mut self.queues.lanes[old]);
            let mut next = other.queues.lanes[new].first;
            while let Some(place) = next.map(|id| &mut self.queues.places[id]) {
                (place.lane, place.via, next) = (new, place.via.and_then(|via| ids.connector(via)), place.behind);
            }
        }
        for (old, new) in ids.all(|piece| piece.junctions) {
            swap(&mut other.signals[new], &mut self.signals[old]);
            swap(&mut other.queues.claims[new], &mut self.queues.claims[old]);
            for claim in &mut other.queues.claims[new] {
                claim.connector = ids.connector(claim.connector).unwrap_or(claim.connector);
            }
        }
        ids.all(|piece| piece.rings)
            .for_each(|(old, new)| other.queues.ring_loads_m[new] = self.queues.ring_loads_m[old]);
        ids.all(|piece| piece.ways).for_each(|(old, new)| other.times.copy(new, &self.times, old));
        ids.all(|piece| piece.links)
            .for_each(|(old, new)| other.recovery.link_busy_until[new] = self.recovery.link_busy_until[old]);
        swap(&mut self.promises, &mut other.promises);
        swap(&mut self.signals, &mut other.signals);
        swap(&mut self.times, &mut other.times);
        swap(&mut self.queues.lanes, &mut other.queues.lanes);
        swap(&mut self.queues.claims, &mut other.queues.claims);
        swap(&mut self.queues.ring_loads_m, &mut other.queues.ring_loads_m);
        swap(&mut self.recovery.link_busy_until, &mut other.recovery.link_busy_until);
    }

    fn renumber_trip(&mut self, network: &Network, id: VehicleId, ids: &Renumbering) {
        let way = self.way_of(network, id);
        let (vehicle, trip) = (&mut self.vehicles[id], &mut self.trips[id]);
        vehicle.next = vehicle.next.and_then(|next| ids.connector(next));
        if let Some(Refusal::NoRoom(lane)) = vehicle.refusal {
            vehicle.refusal = ids.lane(lane).map(Refusal::NoRoom);
        }
        trip.courtesy.take_if(|courtesy| ids.lane(courtesy.lane).map(|new| courtesy.lane = new).is_none());
        trip.hold_back.take_if(|hold| ids.lane(hold.lane).map(|new| hold.lane = new).is_none());
        trip.passage = way.into();

        // A route is kept last way first.
        let lost = trip.route.iter_mut().rposition(|way| ids.way(*way).map(|new| *way = new).is_none());
        trip.route.drain(..lost.map_or(0, |last| last + 1));
        let last = trip.route.first().copied().unwrap_or(way);
        trip.goal.way = last;
        if lost.is_some() {
            (trip.goal, trip.needs_goal) = (Goal { way: last, kerb_m: Some(network.ways[last].length_m) }, true);
            self.plan_lanes(network, id);
        }
    }
}
