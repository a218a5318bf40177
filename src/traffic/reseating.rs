//! Finding vehicles their places again after an edit, without moving any.
//!
//! One whose lane has been cut, joined or otherwise changed takes the new lane that runs under it. It keeps the claims
//! that still make sense, and gives up the rest if it can stop for them. Failing that it is retired, and fades away.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Traffic;
use super::fleet::FIRM_BRAKING_M_S2;
use super::queues::{Place, PlaceId};
use super::routing::GIVEN_UP;
use super::steering::path_point;
use super::trips::kerb_shift_m;
use super::vehicle::{Goal, Task, Vehicle, VehicleId};
use crate::roads::Network;
use crate::roads::network::{ConnectorId, Lane, LaneId, PathPoint, Renumbering};

/// How far a vehicle's path may shift under it, along and across.
const SLACK_M: f32 = 0.12;
/// How far its road may rise or sink: this, and as much as a 1% slope would in a second.
const HEAVE_M: f32 = 0.04;
const HEAVE_S: f32 = 0.01;
/// To a new leader, besides the distance to brake to its speed.
const LEAST_GAP_M: f32 = 1.0;
/// A route that has been cut this short is searched again at once. Others wait their turn for the budget.
const SHORT_ROUTE: usize = 2;

#[derive(Clone, Copy)]
struct Seat {
    place: PlaceId,
    lane: LaneId,
    position_m: f32,
    via: Option<ConnectorId>,
}

type Seats = SmallVec<[Seat; 4]>;

#[derive(Default)]
pub(super) struct Seating {
    pub vehicles: FxHashSet<VehicleId>,
    /// Those on lanes that have changed.
    seats: Vec<Seat>,
}

/// The point of a chain of seats that lies so far ahead of the axle in one of them.
fn point_along(network: &Network, seats: &[Seat], ahead_m: f32) -> PathPoint {
    let is_on = |seat: &&Seat| seat.position_m + ahead_m <= network.lanes[seat.lane].path.length_m;
    let seat = seats.iter().find(is_on).unwrap_or(&seats[seats.len() - 1]);
    match (seat.position_m + ahead_m, seat.via.map(|via| &network.connectors[via].path)) {
        (along_m @ ..0.0, Some(path)) => network.paths.at(path, along_m + path.length_m),
        (along_m, _) => network.paths.at(&network.lanes[seat.lane].path, along_m),
    }
}

impl Traffic {
    /// Call while the traffic is still on the old network.
    pub(super) fn find_seats(&mut self, after: &Network, id: VehicleId, ids: &Renumbering, seating: &mut Seating) {
        let (before, vehicle) = (Arc::clone(&self.network), self.current_state(id));
        let kept = self.seats_by_claims(after, id, ids);
        if self.carries_over(after, id, ids)
            && kept.len() == self.places_of(id).count()
            && self.lies_on(after, &vehicle, &kept)
            && self.keeps_within_lines(after, &vehicle, &kept, ids)
        {
            let differs = |(seat, (_, place)): (&Seat, (PlaceId, &Place))| {
                let (old, new) = (&before.lanes[place.lane], &after.lanes[seat.lane]);
                (old.speed_limit_m_s, old.stop_m, old.clear_m) != (new.speed_limit_m_s, new.stop_m, new.clear_m)
            };
            if kept.iter().zip(self.places_of(id)).any(differs) {
                self.brief_afresh(id);
            }
            return;
        }
        let alone = self.seat_under(after, vehicle.current, ids).into_iter().collect();
        let Some(seats) = [kept, alone].into_iter().find(|seats| self.suits(after, &vehicle, seats, ids)) else {
            return self.fade_away(&before, id);
        };

        let places: SmallVec<[PlaceId; 8]> = self.places_of(id).map(|(place, _)| place).collect();
        for place in places {
            match seats.iter().find(|seat| seat.place == place) {
                Some(seat) if seat.via.is_none() => self.queues.release_claim(&before, place),
                Some(_) => {}
                None => {
                    self.queues.places[place].onward = None;
                    self.queues.remove(&before, place);
                }
            }
        }
        self.brief_afresh(id);
        let (vehicle, last) = (&mut self.vehicles[id], seats[seats.len() - 1].place);
        (vehicle.oldest, vehicle.newest, vehicle.refusal) = (seats[0].place, last, None);
        self.queues.withdraw_onward(last);
        self.trips[id].entered_lane = None;
        seating.vehicles.insert(id);
        seating.seats.extend(seats.into_iter().filter(|seat| ids.lanes[self.queues.places[seat.place].lane].is_none()));
    }

    /// From its oldest place, for as long as its claims are on junctions that are still there and still join up.
    fn seats_by_claims(&self, after: &Network, id: VehicleId, ids: &Renumbering) -> Seats {
        let mut seats = Seats::new();
        for (own, place) in self.places_of(id) {
            let seat = |lane, position_m, via| Seat { place: own, lane, position_m, via };
            let found = match place.via {
                Some(via) => ids.connectors[via].map(|via| seat(after.connectors[via].to, place.position_m, Some(via))),
                None => ids.lanes[place.lane].map(|lane| seat(lane, place.position_m, None)).or_else(|| {
                    self.seat_under(after, own, ids).or_else(|| {
                        // Only its tail is still on the lane, whose end is where it was.
                        let lane = after.connectors[ids.connectors[self.queues.places[place.onward?].via?]?].from;
                        let gained_m = after.lanes[lane].path.length_m - self.network.lanes[place.lane].path.length_m;
                        Some(seat(lane, place.position_m + gained_m, None))
                    })
                }),
            };
            let joins_up = |next: &Seat| {
                seats.last().zip(next.via.map(|via| &after.connectors[via])).is_none_or(|(last, connector)| {
                    let between_m = after.lanes[last.lane].path.length_m + connector.path.length_m;
                    connector.from == last.lane && (last.position_m - between_m - next.position_m).abs() < SLACK_M
                })
            };
            let is_open = |next: &Seat| next.via.is_none_or(|via| after.connectors[via].largest >= Some(place.size));
            let Some(next) = found.filter(joins_up).filter(is_open) else { break };
            seats.push(next);
        }
        seats
    }

    /// On the new lane that runs where a place's axle is.
    fn seat_under(&self, after: &Network, place: PlaceId, ids: &Renumbering) -> Option<Seat> {
        let point = path_point(&self.network, &self.queues, place, 0.0);
        let (lane, position_m) =
            ids.relocate(after, self.queues.places[place].lane, point.position, point.direction)?;
        Some(Seat { place, lane, position_m, via: None })
    }

    /// Whether the seats' path runs where its old one did, from the rear axle to the nose.
    fn lies_on(&self, after: &Network, vehicle: &Vehicle, seats: &[Seat]) -> bool {
        let Some(current) = seats.iter().position(|seat| seat.place == vehicle.current) else { return false };
        [0.0, vehicle.kind.body().wheelbase_m, vehicle.kind.body().front_m()].into_iter().all(|ahead_m| {
            let (old, new) = (
                path_point(&self.network, &self.queues, vehicle.current, ahead_m),
                point_along(after, &seats[current..], ahead_m),
            );
            old.position.distance(new.position) < SLACK_M.into()
                && (old.z - new.z).abs() < HEAVE_M + HEAVE_S * vehicle.speed_m_s
        })
    }

    /// Whether its lanes are open to it; and it is clear of the junction behind, can stop for the one ahead, and has its
    /// kerb, where those are new.
    fn keeps_within_lines(&self, after: &Network, vehicle: &Vehicle, seats: &[Seat], ids: &Renumbering) -> bool {
        let (first, last, body) = (seats[0], seats[seats.len() - 1], vehicle.kind.body());
        let has_moved = |seat: Seat, mark_m: fn(&Lane) -> f32| {
            let old = self.queues.places[seat.place].lane;
            ids.lanes[old].is_none()
                || (mark_m(&self.network.lanes[old]) - mark_m(&after.lanes[seat.lane])).abs() > SLACK_M
        };
        let (is_start_new, lane) = (has_moved(first, |lane| lane.clear_m), &after.lanes[last.lane]);
        let is_end_new = has_moved(last, |lane| lane.stop_m) || last.place != vehicle.newest;
        let is_kerb_new = has_moved(last, |lane| lane.open_kerb_m[0]) || has_moved(last, |lane| lane.open_kerb_m[1]);

        let stopped_m = match vehicle.task {
            Task::PullingOver { stop_at_m } | Task::Broken { stop_at_m } => stop_at_m,
            _ => last.position_m + vehicle.speed_m_s.powi(2) / (1.8 * FIRM_BRAKING_M_S2),
        };
        let shifted_m = vehicle.shift.filter(|_| last.place == vehicle.current).map_or(f32::MIN, |shift| shift.end_m());
        let (tail_m, nose_m) = (first.position_m - body.rear_overhang_m, stopped_m.max(shifted_m) + body.front_m());
        let is_at_kerb = vehicle.shift.is_some() && vehicle.leaving.is_none();
        let admits_it = |seat: &Seat| {
            let lane = after.lanes[seat.lane].largest;
            seat.via.map_or(lane, |via| after.connectors[via].largest.min(lane)) >= Some(vehicle.size())
        };
        seats.iter().all(admits_it)
            && (!is_start_new || first.via.is_some() || tail_m > after.lanes[first.lane].clear_m - SLACK_M)
            && (!is_end_new || nose_m <= lane.stop_m)
            && (!is_kerb_new || !is_at_kerb || lane.open_kerb_m[0] <= tail_m && nose_m <= lane.open_kerb_m[1])
            && (vehicle.task != Task::Manoeuvring || !(is_start_new || is_end_new || is_kerb_new))
    }

    fn suits(&self, after: &Network, vehicle: &Vehicle, seats: &[Seat], ids: &Renumbering) -> bool {
        let Some(last) = seats.last() else { return false };
        let kept = |seat: &Seat| ids.lanes[self.queues.places[seat.place].lane];
        let is_plain = vehicle.shift.is_none() && vehicle.leaving.is_none();
        let takes_it =
            |seat: &Seat| kept(seat).map_or(is_plain || seat.place != vehicle.current, |lane| lane == seat.lane);
        let has_room = last.via.is_none() || vehicle.can_wait_on(&after.lanes[last.lane]);
        // A lower limit can be braked for at leisure, but not a new bend.
        let holds_the_road = || {
            let current = seats.iter().position(|seat| seat.place == vehicle.current).unwrap_or_default();
            let safe_m_s = point_along(after, &seats[current..], 0.0).safe_speed_m_s;
            safe_m_s >= (0.9 * vehicle.speed_m_s).min(after.lanes[seats[current].lane].speed_limit_m_s)
        };
        vehicle.task == Task::Driving
            && seats.iter().all(takes_it)
            && has_room
            && self.lies_on(after, vehicle, seats)
            && self.keeps_within_lines(after, vehicle, seats, ids)
            && holds_the_road()
    }

    /// Call once the traffic is on the new network. Queues the changed lanes afresh.
    pub(super) fn take_seats(&mut self, network: &Network, seating: &Seating) {
        let places = &self.queues.places;
        // Those yet to arrive come in the order that they were admitted in.
        let rank = |seat: &Seat| std::iter::successors(Some(seat.place), |&id| places[id].ahead).count();
        let mut seats: Vec<(Seat, Option<PlaceId>)> =
            seating.seats.iter().map(|&seat| (seat, places[seat.place].ahead)).collect();
        seats.sort_by_cached_key(|(seat, _)| {
            (seat.lane, std::cmp::Reverse(seat.position_m.max(0.0).to_bits()), rank(seat))
        });
        for &(Seat { place: id, lane, position_m, via }, _) in &seats {
            let place = &mut self.queues.places[id];
            (place.lane, place.position_m, place.via) = (lane, position_m, via);
            self.queues.requeue(network, id);
        }
        for (seat, was_ahead) in seats {
            let place = &self.queues.places[seat.place];
            let Some(leader) = place
                .ahead
                .filter(|_| self.vehicles[place.vehicle].task != Task::Gone)
                .map(|id| &self.queues.places[id])
            else {
                continue;
            };
            let braking_m = (place.speed_m_s.powi(2) - leader.speed_m_s.powi(2)).max(0.0) / (2.0 * FIRM_BRAKING_M_S2);
            let is_too_near = place.ahead != was_ahead
                && leader.position_m >= 0.0
                && leader.tail_m() - place.nose_m() < LEAST_GAP_M + braking_m;
            if is_too_near || place.onward.is_some() && leader.onward.is_none() {
                self.fade_away(network, place.vehicle);
            }
        }
    }

    /// After an edit everyone thinks again, since there may be a better way. `is_cut` if its route no longer gets there.
    pub(super) fn mend_route(
        &mut self,
        [before, network]: [&Network; 2],
        id: VehicleId,
        ids: &Renumbering,
        is_cut: bool,
    ) {
        let (way, size) = (self.way_of(network, id), self.vehicles[id].size());
        if is_cut {
            let goal = self.trips[id].goal;
            let found = ids.ways[goal.way].map(|way| Goal { way, ..goal }).or_else(|| {
                let lane = before.ways[goal.way].lanes.get(0)?;
                let path = &before.lanes[lane].path;
                let point = before.paths.at(path, goal.kerb_m.unwrap_or(path.length_m - 1.0));
                let (lane, at_m) = ids.relocate(network, lane, point.position, point.direction)?;
                let usual = self.demand.goal_on(network, network.lanes[lane].way, size, &mut self.random)?;
                Some(Goal { kerb_m: usual.kerb_m.and(Some(at_m)), ..usual })
            });
            let trip = &mut self.trips[id];
            trip.goal = found.unwrap_or(Goal { way, kerb_m: Some(0.0) });
            trip.detours = if found.is_some() { 0 } else { GIVEN_UP };
            let soonest_m = self.queues.places[self.vehicles[id].newest].position_m + kerb_shift_m(size);
            if found.is_some_and(|goal| goal.way == way && goal.kerb_m.is_none_or(|kerb_m| kerb_m > soonest_m)) {
                trip.route.clear();
            } else if trip.route.len() <= SHORT_ROUTE {
                return self.start_afresh(network, id);
            }
        }
        (self.trips[id].needs_route, self.vehicles[id].attentive) = (true, true);
        self.plan_lanes(network, id);
    }

    fn fade_away(&mut self, network: &Network, id: VehicleId) {
        self.leave_ghost(id);
        self.retire(network, id);
    }
}
