//! Where trips start and end: drawn by lane length and by how busy each road is, or given as flows.

use fastrand::Rng;

use super::settings::FlowSettings;
use super::trips::kerb_shift_m;
use super::vehicle::Goal;
use super::{TrafficError, VehicleKind};
use crate::geom::Id;
use crate::roads::network::{JunctionKind, LaneId, Piece, Size, WayId};
use crate::roads::search::{Reach, Router, Spot};
use crate::roads::{Network, RoadClass};

/// A flow's end this near a dead end comes from or goes to beyond the map.
const EDGE_REACH_M: f64 = 25.0;
/// A place in a scene further than this from any road is a mistake.
pub(super) const FURTHEST_FROM_ROAD_M: f64 = 100.0;

/// In an endless world: the share of trips that stay in their region, and the road that a way out of the last stands for.
const LOCAL_SHARE: f32 = 0.75;
const BEYOND_M: f32 = 4000.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub way: WayId,
    /// Where along the kerb lane to pull out; none to drive in at its start.
    pub kerb_m: Option<f32>,
}

/// Ways to draw from, with a running total of their lane lengths.
#[derive(Default)]
struct Lottery(Vec<(f64, WayId)>);

impl Lottery {
    fn of(network: &Network, eligible: impl Fn(WayId) -> bool) -> Self {
        let mut total_m = 0.0;
        let ticket = |way: WayId| {
            let (own, link) = (&network.ways[way], &network.links[network.ways[way].link]);
            let length_m = if link.stand_in { BEYOND_M } else { own.length_m };
            total_m += f64::from(length_m * link.busyness) * own.lanes.len() as f64;
            (total_m, way)
        };
        Self(network.ways.ids().filter(|&way| eligible(way)).map(ticket).collect())
    }

    fn draw(&self, piece: Option<&Piece>, random: &mut Rng) -> Option<WayId> {
        let before = |index: usize| self.0.partition_point(|entry| entry.1.index() < index);
        let [first, end] =
            piece.map_or([0, self.0.len()], |piece| [piece.ways.indices().start, piece.ways.indices().end].map(before));
        let (entries, from_m) = (&self.0[first..end], self.0[..first].last().map_or(0.0, |entry| entry.0));
        let ticket_m = from_m + (entries.last()?.0 - from_m) * random.f64();
        entries.get(entries.partition_point(|entry| entry.0 < ticket_m)).map(|entry| entry.1)
    }
}

struct Places {
    reach: Reach,
    anywhere: Lottery,
    origins: Lottery,
    goals: Lottery,
}

pub(super) struct Demand {
    by_size: [Places; 2],
    /// Nobody stops on a motorway, unless there is nothing else.
    motorway_stops: bool,
    /// Room for any usual route across the network, so that routes seldom allocate.
    pub route_capacity: usize,
}

/// The rear axle's positions on a lane from which a vehicle can pull out, and at which it can have pulled over.
pub(super) fn kerb_range_m(network: &Network, lane: LaneId, size: Size) -> Option<(f32, f32)> {
    let (lane, envelope) = (&network.lanes[lane], size.envelope());
    let shift_m = kerb_shift_m(size) + 3.0;
    let first_m = (lane.clear_m + envelope.rear_m).max(lane.open_kerb_m[0]);
    let range = (first_m + shift_m, (lane.stop_m - envelope.front_m).min(lane.open_kerb_m[1]) - shift_m);
    (lane.largest >= Some(size) && range.0 < range.1).then_some(range)
}

fn kerb_lane(network: &Network, way: WayId) -> Option<LaneId> {
    network.ways[way].lanes.get(0)
}

impl Demand {
    pub(super) fn new(network: &Network) -> Self {
        let has_kerb = |way: WayId, size| {
            let is_real = !network.links[network.ways[way].link].stand_in;
            is_real && kerb_lane(network, way).and_then(|lane| kerb_range_m(network, lane, size)).is_some()
        };
        let motorway = |way: WayId| network.links[network.ways[way].link].class == RoadClass::Motorway;
        let motorway_stops =
            network.ways.enumerated().all(|(id, way)| (motorway(id) || !has_kerb(id, Size::Light)) && !way.is_entry);
        let places = |size: Size| {
            let reach = Reach::new(network, size);
            let admits =
                |way: WayId| kerb_lane(network, way).is_some_and(|lane| network.lanes[lane].largest >= Some(size));
            let stops = |way: WayId| has_kerb(way, size) && (motorway_stops || !motorway(way));
            let origins = Lottery::of(network, |way| stops(way) || network.ways[way].is_entry && has_kerb(way, size));
            let goals = Lottery::of(network, |way| stops(way) || network.ways[way].is_exit && admits(way));
            Places { reach, anywhere: Lottery::of(network, |way| has_kerb(way, size)), origins, goals }
        };
        Self { by_size: Size::ALL.map(places), motorway_stops, route_capacity: 16 + 2 * network.ways.len().isqrt() }
    }

    /// For filling the network, or a piece of it: any lane, and a position on it.
    pub(super) fn draw_anywhere(
        &self,
        network: &Network,
        size: Size,
        piece: Option<&Piece>,
        random: &mut Rng,
    ) -> Option<(LaneId, f32)> {
        let way = self.by_size[size as usize].anywhere.draw(piece, random)?;
        let lane = random.choice(network.ways[way].lanes.iter())?;
        let (first_m, last_m) = kerb_range_m(network, lane, size)?;
        let shift_m = kerb_shift_m(size);
        Some((lane, first_m - shift_m + random.f32() * (last_m - first_m + 2.0 * shift_m)))
    }

    pub(super) fn draw_origin(&self, network: &Network, size: Size, random: &mut Rng) -> Option<Origin> {
        let way = self.by_size[size as usize].origins.draw(None, random)?;
        let (first_m, last_m) = kerb_range_m(network, kerb_lane(network, way)?, size)?;
        Some(Origin { way, kerb_m: (!network.ways[way].is_entry).then(|| first_m + random.f32() * (last_m - first_m)) })
    }

    /// A goal that there is surely a route to, if a few draws find one.
    pub(super) fn draw_goal(&self, network: &Network, from: WayId, size: Size, random: &mut Rng) -> Option<Goal> {
        let is_through = network.links[network.ways[from].link].class == RoadClass::Motorway;
        let home = network.pieces.get(network.piece_of(from)).filter(|_| !is_through && random.f32() < LOCAL_SHARE);
        self.draw_goal_in(network, home, from, size, random)
    }

    /// The same in one piece of the network, or in any.
    pub(super) fn draw_goal_in(
        &self,
        network: &Network,
        piece: Option<&Piece>,
        from: WayId,
        size: Size,
        random: &mut Rng,
    ) -> Option<Goal> {
        const DRAWS: usize = 8;
        let places = &self.by_size[size as usize];
        let way = (0..DRAWS)
            .filter_map(|_| places.goals.draw(piece, random))
            .find(|&way| places.reach.surely_leads(from, way))?;
        self.goal_on(network, way, size, random)
    }

    pub(super) fn goal_on(&self, network: &Network, way: WayId, size: Size, random: &mut Rng) -> Option<Goal> {
        if network.ways[way].is_exit {
            return Some(Goal { way, kerb_m: None });
        }
        let stops = self.motorway_stops || network.links[network.ways[way].link].class != RoadClass::Motorway;
        let (first_m, last_m) = kerb_range_m(network, kerb_lane(network, way)?, size).filter(|_| stops)?;
        Some(Goal { way, kerb_m: Some(first_m + random.f32() * (last_m - first_m)) })
    }
}

/// Vehicles from one place to another at a steady mean rate.
pub(super) struct Flow {
    pub origin: Origin,
    pub goal: Goal,
    pub settings: FlowSettings,
    pub takes_heavy: bool,
    /// When the next vehicle is due; those overdue wait their turn to enter.
    pub next_s: f64,
    /// Drawn once, so that waiting for room does not favour small vehicles.
    pub next_kind: Option<VehicleKind>,
}

impl Flow {
    /// Picks the directions of the roads at both ends that make the trip fastest.
    pub(super) fn new(
        network: &Network,
        router: &mut Router,
        index: usize,
        settings: &FlowSettings,
    ) -> Result<Self, TrafficError> {
        let what = || format!("traffic.flow {}", index + 1);
        let spot = |place: [f64; 2]| {
            let spot = network.spot_within(place.into(), FURTHEST_FROM_ROAD_M);
            spot.ok_or_else(|| TrafficError::OffRoad { what: what(), place })
        };
        let (from, to) = (spot(settings.from)?, spot(settings.to)?);
        // Ends that suit a heavy vehicle suit all. Where there are none, the mix's heavy vehicles go as vans.
        let heavy = Self::ends(network, router, [from, to], Size::Heavy, &what);
        let takes_heavy = heavy.is_ok();
        let (origin, goal) = match settings.kind.map(VehicleKind::size) {
            Some(Size::Heavy) => heavy?,
            None if takes_heavy => heavy?,
            _ => Self::ends(network, router, [from, to], Size::Light, &what)?,
        };
        Ok(Self { origin, goal, takes_heavy, next_s: settings.start_s, next_kind: None, settings: settings.clone() })
    }

    fn ends(
        network: &Network,
        router: &mut Router,
        [from, to]: [Spot; 2],
        size: Size,
        what: &dyn Fn() -> String,
    ) -> Result<(Origin, Goal), TrafficError> {
        let route = network.route(router, from, to, size).ok_or_else(|| TrafficError::NoRoute { what: what() })?;
        // `end` is 0 for the way's start and 1 for its end.
        let kerb_m = |(way, share): (WayId, f64), end: usize| {
            let link = &network.links[network.ways[way].link];
            let junction = link.junctions[if link.forward == way { end } else { 1 - end }];
            let near_end = (share - end as f64).abs() * link.centre.length_m() <= EDGE_REACH_M;
            let range = kerb_lane(network, way).and_then(|lane| kerb_range_m(network, lane, size));
            let (first_m, last_m) = range.ok_or_else(|| TrafficError::NoKerb { what: what() })?;
            let at_edge = near_end && network.junctions[junction].kind == JunctionKind::DeadEnd;
            Ok((!at_edge).then(|| (share as f32 * network.ways[way].length_m).clamp(first_m, last_m)))
        };
        let [first, last] = route.ends;
        Ok((Origin { way: first.0, kerb_m: kerb_m(first, 0)? }, Goal { way: last.0, kerb_m: kerb_m(last, 1)? }))
    }
}
