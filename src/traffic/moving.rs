//! Moving the traffic from one network onto the next, between two ticks.
//!
//! Where the two are the same but for their ids, queues, claims and signals are renumbered and nothing else: no vehicle
//! there moves, brakes or has to ask again. Those on roads that an edit has touched are [reseated](super::reseating).

use std::mem::swap;
use std::sync::Arc;

use super::admission::Refusal;
use super::queues::{Place, PlaceId};
use super::vehicle::{Goal, Task, VehicleId};
use super::{Command, Traffic, TrafficError, TrafficSettings};
use crate::roads::Network;
use crate::roads::network::Renumbering;

/// A network with all that traffic needs of it worked out, which takes too long for the main thread.
pub(crate) struct VacantRoads {
    empty: Traffic,
    ids: Renumbering,
}

impl VacantRoads {
    /// For traffic that is on `before`. Fails if a flow or an event does not suit the new network.
    pub(crate) fn new(before: &Network, after: Arc<Network>, settings: &TrafficSettings) -> Result<Self, TrafficError> {
        let settings = TrafficSettings { vehicles: 0, ..settings.clone() };
        let (ids, empty) =
            rayon::join(|| Renumbering::between(before, &after), || Traffic::new(Arc::clone(&after), &settings, 0));
        Ok(Self { empty: empty?, ids })
    }
}

impl Traffic {
    /// Vehicles on roads that the new network lacks are retired. Returns the old roads, which are slow to free.
    pub(crate) fn move_onto(&mut self, VacantRoads { empty: mut other, ids }: VacantRoads) -> VacantRoads {
        let (before, after) = (Arc::clone(&self.network), Arc::clone(&other.network));
        let mut seating = Default::default();
        for id in self.vehicles.ids() {
            if self.vehicles[id].task == Task::Gone {
                continue;
            } else if ids.is_edit {
                self.find_seats(&after, id, &ids, &mut seating);
            } else if !self.carries_over(&after, id, &ids) {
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
        self.hand_over_plans(&mut other, &ids);
        self.fleet.renumber(&ids);
        self.take_seats(&after, &seating);
        for id in self.vehicles.ids() {
            if self.vehicles[id].task != Task::Gone {
                self.renumber_trip([&before, &after], id, &ids, seating.vehicles.contains(&id));
            }
        }
        self.take_stock(&after, |index| before.pieces.iter().all(|old| old.region != after.pieces[index].region));
        VacantRoads { empty: other, ids }
    }

    /// Whether all that it stands on or has been granted is still there.
    pub(super) fn carries_over(&self, after: &Network, id: VehicleId, ids: &Renumbering) -> bool {
        let is_there = |(_, place): (PlaceId, &Place)| {
            let leads_there = |lane| {
                place.via.is_none_or(|via| ids.connectors[via].is_some_and(|via| after.connectors[via].to == lane))
            };
            ids.lanes[place.lane].is_some_and(leads_there)
        };
        // A manoeuvre holds stretches of the other direction too.
        let link = self.network.ways[self.way_of(&self.network, id)].link;
        self.places_of(id).all(is_there) && (self.trips[id].manoeuvre.is_none() || ids.links[link].is_some())
    }

    /// Leaves this traffic with the other's tables, filled from its own.
    fn hand_over_roads(&mut self, other: &mut Self, ids: &Renumbering) {
        let (before, after) = (&*self.network, &*other.network);
        for (old, new) in ids.lanes.pairs() {
            other.promises[new] = self.promises[old];
            other.queues.lanes[new] = std::mem::take(&mut self.queues.lanes[old]);
            let mut next = other.queues.lanes[new].first;
            while let Some(place) = next.map(|id| &mut self.queues.places[id]) {
                (place.lane, place.via, next) = (new, place.via.and_then(|via| ids.connectors[via]), place.behind);
                after.lanes[new].ring.into_iter().for_each(|ring| other.queues.ring_loads_m[ring] += place.ring_load_m);
            }
        }
        for (old, new) in ids.junctions.pairs() {
            if before.junctions[old].phases == after.junctions[new].phases {
                swap(&mut other.signals[new], &mut self.signals[old]);
            }
            swap(&mut other.queues.claims[new], &mut self.queues.claims[old]);
            for claim in &mut other.queues.claims[new] {
                claim.connector = ids.connectors[claim.connector].unwrap_or(claim.connector);
            }
        }
        for (old, new) in ids.ways.pairs() {
            other.times.copy(new, &self.times, old);
            let is_closed = after.links[after.ways[new].link].closed;
            if is_closed != before.links[before.ways[old].link].closed {
                other.times.set_closed(new, is_closed);
            }
        }
        ids.links
            .pairs()
            .for_each(|(old, new)| other.recovery.link_busy_until[new] = self.recovery.link_busy_until[old]);
        swap(&mut self.promises, &mut other.promises);
        swap(&mut self.signals, &mut other.signals);
        swap(&mut self.times, &mut other.times);
        swap(&mut self.queues.lanes, &mut other.queues.lanes);
        swap(&mut self.queues.claims, &mut other.queues.claims);
        swap(&mut self.queues.ring_loads_m, &mut other.queues.ring_loads_m);
        swap(&mut self.recovery.link_busy_until, &mut other.recovery.link_busy_until);
    }

    /// Flows, events and commands, which all name places on the network.
    fn hand_over_plans(&mut self, other: &mut Self, ids: &Renumbering) {
        for (new, old) in other.flows.iter_mut().zip(&self.flows) {
            (new.next_s, new.next_kind) = (old.next_s, old.next_kind);
        }
        other.schedule.retain(|&(due, _)| due > self.clock.now);
        swap(&mut self.flows, &mut other.flows);
        swap(&mut self.schedule, &mut other.schedule);
        self.commands.retain_mut(|command| match command {
            Command::BreakDownAt { lane, .. } => ids.lanes[*lane].map(|new| *lane = new).is_some(),
            Command::Close(link) | Command::Reopen(link) => ids.links[*link].map(|new| *link = new).is_some(),
            Command::BreakDown { .. } | Command::RepairAll | Command::SetVehicles(_) | Command::Tune(_) => true,
        });
    }

    fn renumber_trip(&mut self, [before, network]: [&Network; 2], id: VehicleId, ids: &Renumbering, is_reseated: bool) {
        let way = self.way_of(network, id);
        let (vehicle, trip) = (&mut self.vehicles[id], &mut self.trips[id]);
        vehicle.next = vehicle.next.and_then(|next| ids.connectors[next]);
        if let Some(Refusal::NoRoom(lane)) = vehicle.refusal {
            vehicle.refusal = ids.lanes[lane].map(Refusal::NoRoom);
        }
        trip.courtesy.take_if(|courtesy| ids.lanes[courtesy.lane].map(|new| courtesy.lane = new).is_none());
        trip.hold_back.take_if(|hold| ids.lanes[hold.lane].map(|new| hold.lane = new).is_none());
        trip.passage = way.into();

        // A route is kept last way first.
        let mut passage = trip.passage;
        let lost = trip.route.iter_mut().rposition(|way| {
            let next = network
                .passages
                .exits(passage, vehicle.size())
                .find(|exit| Some(network.passages.way(exit.0)) == ids.ways[*way]);
            next.filter(|_| !is_reseated)
                .map(|(next, _)| (passage, *way) = (next, network.passages.way(next)))
                .is_none()
        });
        trip.route.drain(..lost.map_or(0, |last| last + 1));
        let last = trip.route.first().copied().unwrap_or(way);
        if lost.is_none() && !is_reseated {
            trip.goal.way = last;
        } else if !ids.is_edit {
            (trip.goal, trip.needs_goal) = (Goal { way: last, kerb_m: Some(network.ways[last].length_m) }, true);
            self.plan_lanes(network, id);
        }
        if ids.is_edit {
            self.mend_route([before, network], id, ids, lost.is_some() || is_reseated);
        }
    }
}
