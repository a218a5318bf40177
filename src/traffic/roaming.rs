//! Traffic in an endless world: held round a focus, and shared out by how busy each region's roads usually are.
//!
//! Vehicles come and go only out of sight of the focus. One whose trip would end within it sets off for somewhere else.

use glam::DVec2;

use super::routing::{exits_from, lane_exits};
use super::vehicle::{Goal, Task, Tick, VehicleId};
use super::{Traffic, TripId, VehicleKind};
use crate::geom::Id;
use crate::roads::network::WayId;
use crate::roads::{FASTEST_STREET_M_S, Network};

/// A car is under three pixels long from here, at 1080p.
pub(crate) const SIGHT_M: f64 = 1500.0;
/// A trip takes some seconds to end, in which the focus may come this much nearer.
const ENDING_SIGHT_M: f64 = SIGHT_M + 700.0;
/// The regions of a whole network.
const WHOLE: usize = 9;
/// However many vehicles are asked for, roads get no more than this many times their usual number.
const MOST_CROWDING: f32 = 6.0;
/// A region sheds vehicles once it has this many times its share, and a few more.
const SURPLUS: f32 = 1.25;
const SURPLUS_VEHICLES: f32 = 10.0;
/// At starting a trip, on each tick.
const TRIES: u32 = 10;
/// Each vehicle is looked at this often.
const ROUND_S: f32 = 1.0;
/// A trip is extended once no more than this many ways are left of it.
const LAST_WAYS: usize = 3;
/// A region that arrives within sight, after a leap, may be filled there for this long.
const LATECOMER_S: f32 = 12.0;

pub(super) struct Roaming {
    /// Without one, nothing is in sight.
    pub focus: Option<DVec2>,
    pub followed: Option<Followed>,
    /// For each piece of the network.
    pub shares: Vec<Share>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Share {
    usual: f32,
    /// As of the last count, with those that have come and gone by this module since.
    present: f32,
    counted: f32,
    pub is_open_until: Tick,
}

#[derive(Clone, Copy)]
pub(super) struct Followed {
    id: VehicleId,
    trip: TripId,
    /// The way that it has been making, which it keeps to so as not to go round in circles.
    bearing: DVec2,
}

impl Roaming {
    pub(super) fn new(network: &Network) -> Self {
        let usual = |way: WayId| match (&network.ways[way], &network.links[network.ways[way].link]) {
            (_, link) if link.stand_in => 0.0,
            (way, link) => way.length_m / 1000.0 * way.lanes.len() as f32 * link.busyness,
        };
        let shares =
            network.pieces.iter().map(|piece| Share { usual: piece.ways.iter().map(usual).sum(), ..Share::default() });
        Self { focus: None, followed: None, shares: shares.collect() }
    }

    fn sees(&self, place: DVec2, within_m: f64) -> bool {
        self.focus.is_some_and(|focus| focus.distance_squared(place) < within_m * within_m)
    }

    fn usual(&self) -> f32 {
        self.shares.iter().map(|share| share.usual).sum()
    }
}

impl Traffic {
    /// Takes effect at the next tick. A bounded scene ignores it.
    pub(crate) fn set_focus(&mut self, focus: DVec2) {
        if let Some(roaming) = &mut self.roaming {
            roaming.focus = Some(focus);
        }
    }

    /// Where the followed vehicle is. It is the car that was nearest the focus when first asked, and never arrives.
    pub(crate) fn follow(&mut self) -> Option<(TripId, DVec2)> {
        let roaming = self.roaming.as_ref()?;
        let is_there = |followed: &Followed| {
            self.vehicles[followed.id].task != Task::Gone && self.trips[followed.id].id == followed.trip
        };
        let followed = roaming.followed.filter(is_there).or_else(|| {
            let apart_m = |id: &VehicleId| self.vehicles[*id].axle.distance(roaming.focus.unwrap_or_default());
            let cars = self
                .live()
                .filter(|&id| (self.vehicles[id].kind, self.vehicles[id].task) == (VehicleKind::Car, Task::Driving));
            let id = cars.min_by(|a, b| apart_m(a).total_cmp(&apart_m(b)))?;
            Some(Followed { id, trip: self.trips[id].id, bearing: self.vehicles[id].heading.as_dvec2() })
        })?;
        self.roaming.as_mut()?.followed = Some(followed);
        Some((followed.trip, self.current_state(followed.id).axle))
    }

    /// From now on it drives from town to town. A bounded scene ignores it.
    pub(crate) fn set_followed(&mut self, trip: Option<TripId>) {
        let id = trip.and_then(|trip| self.find(trip));
        if let Some(roaming) = &mut self.roaming {
            roaming.followed =
                id.zip(trip).map(|(id, trip)| Followed { id, trip, bearing: self.vehicles[id].heading.as_dvec2() });
        }
    }

    /// Those asked for, as far as the regions at hand should have them.
    pub(super) fn vehicles_wanted(&self) -> u32 {
        self.roaming.as_ref().map_or(self.settings.vehicles, |roaming| {
            let crowding = if roaming.shares.len() < WHOLE { 1.0 } else { MOST_CROWDING };
            self.settings.vehicles.min((roaming.usual() * crowding) as u32)
        })
    }

    pub(super) fn roam(&mut self, network: &Network) {
        let wanted = self.vehicles_wanted();
        let Some(mut roaming) = self.roaming.take() else { return };
        let per_usual = wanted as f32 / roaming.usual().max(1.0);
        let period = self.clock.ticks(ROUND_S) as usize;
        let turn = self.clock.now as usize % period;
        if turn == 0 {
            roaming.shares.iter_mut().for_each(|share| share.present = std::mem::take(&mut share.counted));
        }
        for id in (turn..self.vehicles.len()).step_by(period).map(VehicleId::from_index) {
            if self.vehicles[id].task != Task::Gone {
                self.look_after(network, &mut roaming, id, [per_usual, wanted as f32]);
            }
        }
        for _ in 0..TRIES {
            if self.ambient >= wanted || self.search_credit <= 0 {
                break;
            }
            // Every region keeps a small chance, lest all that is short be in sight.
            let shortfall = |share: &Share| (share.usual * per_usual - share.present).max(0.01 * share.usual);
            let mut ticket = self.random.f32() * roaming.shares.iter().map(shortfall).sum::<f32>();
            let drawn = roaming.shares.iter().position(|share| {
                ticket -= shortfall(share);
                ticket < 0.0
            });
            let Some(piece) = drawn else { break };
            let is_open = roaming.shares[piece].is_open_until > self.clock.now;
            if self.depart_rolling(network, Some(&network.pieces[piece]), 1.0, |place| {
                is_open || !roaming.sees(place, SIGHT_M)
            }) {
                roaming.shares[piece].present += 1.0;
            }
        }
        self.roaming = Some(roaming);
    }

    /// After a change of network: counts everyone at once, and lets regions that came too late be filled in sight.
    pub(super) fn take_stock(&mut self, network: &Network, is_new: impl Fn(usize) -> bool) {
        let Some(mut roaming) = self.roaming.take() else { return };
        for id in self.live() {
            let share = &mut roaming.shares[network.piece_of(self.way_of(network, id))];
            share.present += 1.0;
            // The round that is under way has passed these.
            let period = self.clock.ticks(ROUND_S) as usize;
            share.counted += f32::from(id.index() % period <= self.clock.now as usize % period);
        }
        for (index, piece) in network.pieces.iter().enumerate().filter(|(index, _)| is_new(*index)) {
            if piece.ways.iter().any(|way| roaming.sees(network.ways[way].start.truncate(), SIGHT_M / 2.0)) {
                roaming.shares[index].is_open_until = self.clock.after(LATECOMER_S);
            }
        }
        self.roaming = Some(roaming);
    }

    fn look_after(&mut self, network: &Network, roaming: &mut Roaming, id: VehicleId, [per_usual, wanted]: [f32; 2]) {
        let is_seen = roaming.sees(self.fleet.axle(id).unwrap_or(self.vehicles[id].axle), ENDING_SIGHT_M);
        let share = &mut roaming.shares[network.piece_of(self.way_of(network, id))];
        let is_surplus = share.present > share.usual * per_usual * SURPLUS + SURPLUS_VEHICLES
            || self.ambient as f32 > wanted && share.present > share.usual * per_usual;
        if is_surplus && !is_seen {
            share.present -= 1.0;
            return self.retire(network, id);
        }
        share.counted += 1.0;

        let trip = &self.trips[id];
        let is_followed = roaming.followed.is_some_and(|followed| followed.trip == trip.id);
        let ends_in_sight = || {
            let path = network.ways[trip.goal.way].lanes.get(0).map(|lane| &network.lanes[lane].path);
            path.is_some_and(|path| {
                roaming.sees(network.paths.at(path, trip.goal.kerb_m.unwrap_or(path.length_m)).position, ENDING_SIGHT_M)
            })
        };
        let is_due = trip.needs_goal
            || !trip.is_sent && trip.route.len() <= LAST_WAYS && (is_followed || is_seen || ends_in_sight());
        if is_due && self.vehicles[id].task == Task::Driving && self.search_credit > 0 {
            let goal = roaming
                .followed
                .as_mut()
                .filter(|_| is_followed)
                .and_then(|followed| self.next_town(network, followed));
            self.carry_on(network, id, goal);
        }
    }

    /// A street in another region, as nearly on the same bearing as may be.
    fn next_town(&mut self, network: &Network, followed: &mut Followed) -> Option<Goal> {
        const DRAWS: usize = 12;
        let (from, size) = (self.trips[followed.id].goal.way, self.vehicles[followed.id].size());
        let (here, mut best) = (network.ways[from].start.truncate(), None::<(f64, Goal)>);
        for piece in network.pieces.iter().filter(|piece| !piece.ways.contains(from)) {
            let is_in_a_street = |goal: &Goal| {
                goal.kerb_m.is_some()
                    && network.links[network.ways[goal.way].link].speed_limit_m_s <= FASTEST_STREET_M_S
            };
            let mut goals =
                (0..DRAWS).filter_map(|_| self.demand.draw_goal_in(network, Some(piece), from, size, &mut self.random));
            let Some(goal) = goals.find(is_in_a_street) else { continue };
            let merit = (network.ways[goal.way].start.truncate() - here).normalize_or_zero().dot(followed.bearing)
                + 0.5 * self.random.f64();
            best = best.filter(|best| best.0 > merit).or(Some((merit, goal)));
        }
        let (_, goal) = best?;
        followed.bearing = (2.0 * followed.bearing
            + (network.ways[goal.way].start.truncate() - here).normalize_or_zero())
        .normalize_or(DVec2::X);
        Some(goal)
    }

    /// Extends its route to a goal, or to one drawn at random.
    fn carry_on(&mut self, network: &Network, id: VehicleId, goal: Option<Goal>) {
        let (size, trip) = (self.vehicles[id].size(), &self.trips[id]);
        let (before, kept) = (trip.goal, trip.route.len());
        let exits = match kept {
            0 => lane_exits(network, trip.passage, self.queues.places[self.vehicles[id].newest].lane, size),
            _ => exits_from(network, before.way, size),
        };
        if exits.is_empty() {
            return;
        }
        let goal = goal.or_else(|| self.demand.draw_goal(network, before.way, size, &mut self.random));
        (self.trips[id].goal, self.trips[id].detours) = (goal.unwrap_or(before), 0);
        if self.reroute(network, id, &exits, kept) {
            self.trips[id].needs_goal = false;
            self.alert(id);
        } else {
            self.trips[id].goal = before;
        }
    }
}
