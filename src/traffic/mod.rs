//! Vehicles on a network.
//!
//! The state is a function of the network, the settings, the seed and the commands given at each tick: there
//! is no wall clock and no hash-map order in it. docs/traffic.md explains the model.

mod admission;
mod cache;
mod demand;
mod driver;
mod fleet;
mod following;
mod incidents;
mod inspection;
mod kind;
mod lane_change;
mod lane_plan;
mod moving;
mod prefetch;
mod priority;
mod queues;
mod recovery;
mod reseating;
mod review;
mod roaming;
mod routing;
mod sending;
mod settings;
mod signals;
mod steering;
#[cfg(test)]
mod tests;
mod tick;
mod travel_times;
mod trips;
mod vehicle;
mod view;

use std::hash::Hasher;
use std::sync::Arc;

use fastrand::Rng;

use self::admission::RoomPromise;
use self::demand::{Demand, Flow};
use self::fleet::{Fleet, Tuning};
pub(crate) use self::incidents::Command;
pub(crate) use self::inspection::{Inspection, STANDING_M_S, Whereabouts};
pub(crate) use self::kind::{Body, VehicleKind};
pub(crate) use self::moving::VacantRoads;
use self::queues::{Place, PlaceId, Queues};
use self::recovery::Recovery;
pub(crate) use self::recovery::WaitCause;
use self::roaming::Roaming;
#[cfg(test)]
pub(crate) use self::roaming::SIGHT_M;
pub(crate) use self::settings::{Driving, TrafficSettings};
pub(crate) use self::signals::Aspect;
use self::signals::Signal;
use self::travel_times::TravelTimes;
use self::vehicle::{Task, Tick, Trip, Vehicle, VehicleId};
#[cfg(test)]
pub(crate) use self::view::Pose;
pub(crate) use self::view::{Blinker, TripId, VehicleView};
use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::network::{JunctionId, LaneId, LinkId, WayId};
use crate::roads::search::Router;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TrafficError {
    #[error("{what}: there is no road near {},{}", place[0], place[1])]
    OffRoad { what: String, place: [f64; 2] },
    #[error("{what}: no route leads from its start to its end")]
    NoRoute { what: String },
    #[error("{what}: the road at one of its ends is too short to stop on")]
    NoKerb { what: String },
    #[error("{what}: the road there is too short to break down on without blocking a junction")]
    NoRoomToBreakDown { what: String },
}

/// Counts since the start, but for `vehicles`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrafficStats {
    /// On the road now.
    pub vehicles: u32,
    pub trips_started: u64,
    pub trips_finished: u64,
    pub lane_changes: u64,
    pub turns_missed: u64,
    /// Other exits taken, reversings, passes and turns in the road.
    pub recoveries: u64,
    pub destinations_changed: u64,
    pub breakdowns: u64,
    /// Taken off before arriving.
    pub removed: u64,
    /// Left behind by an endless world, out of sight, or on a road that an edit moved.
    pub retired: u64,
    pub vehicle_updates: u64,
    pub distance_m: f64,
}

#[derive(Clone, Copy, Debug)]
struct Clock {
    now: Tick,
    step_s: f32,
    ticks_per_s: f32,
}

impl Clock {
    /// At least one.
    #[inline]
    fn ticks(self, duration_s: f32) -> Tick {
        ((duration_s * self.ticks_per_s + 0.5) as Tick).max(1)
    }

    fn after(self, duration_s: f32) -> Tick {
        self.now.saturating_add(self.ticks(duration_s))
    }

    fn seconds(self, ticks: u32) -> f32 {
        ticks as f32 * self.step_s
    }

    fn seconds_since(self, earlier: Tick) -> f32 {
        (self.now - earlier) as f32 * self.step_s
    }
}

pub(crate) struct Traffic {
    network: Arc<Network>,
    settings: TrafficSettings,
    clock: Clock,
    random: Rng,
    stats: TrafficStats,

    vehicles: IdVec<VehicleId, Vehicle>,
    fleet: Fleet,
    trips: IdVec<VehicleId, Trip>,
    free_slots: Vec<VehicleId>,
    /// The vehicles that count toward `settings.vehicles`.
    ambient: u32,
    queues: Queues,
    promises: IdVec<LaneId, Option<RoomPromise>>,
    signals: IdVec<JunctionId, Signal>,
    recovery: Recovery,

    /// Present on a network that is joined from regions.
    roaming: Option<Roaming>,
    demand: Demand,
    flows: Vec<Flow>,
    times: TravelTimes,
    router: Router,
    search_credit: i64,
    /// The latest route found, last way first.
    found: Vec<WayId>,

    /// The last first.
    schedule: Vec<(Tick, Command)>,
    commands: Vec<Command>,
    /// Vehicles that an edit has retired, and when: they are drawn while they fade, and nothing heeds them.
    ghosts: Vec<(VehicleView, Tick)>,
}

impl Traffic {
    /// What a tick must read of a vehicle with one place, even if it reviews none.
    pub(crate) const BYTES_A_TICK: usize = Fleet::BYTES_A_TICK + size_of::<Place>();

    /// Fills the network with as many of the vehicles as fit. Fails if a flow or an event does not suit it.
    pub(crate) fn new(network: Arc<Network>, settings: &TrafficSettings, seed: u64) -> Result<Self, TrafficError> {
        let clock = Clock { now: 0, step_s: settings.step_s as f32, ticks_per_s: 1.0 / settings.step_s as f32 };
        let mut router = Router::new(&network);
        let flows =
            settings.flows.iter().enumerate().map(|(index, flow)| Flow::new(&network, &mut router, index, flow));
        let flows = flows.collect::<Result<_, _>>()?;
        // No more can ever be on the road than its lanes hold.
        let room = network.lanes.iter().map(|lane| (lane.path.length_m / 6.0) as usize + 2).sum::<usize>();
        let expected = room.min(settings.vehicles as usize);
        let mut traffic = Self {
            settings: settings.clone(),
            clock,
            random: Rng::with_seed(seed),
            stats: TrafficStats::default(),
            vehicles: IdVec::default(),
            fleet: Fleet::new(
                Tuning {
                    step_s: clock.step_s,
                    look_ahead_time_s: settings.look_ahead_time_s,
                    min_look_ahead_m: settings.min_look_ahead_m,
                },
                expected,
            ),
            trips: IdVec::default(),
            free_slots: Vec::with_capacity(expected),
            ambient: 0,
            queues: Queues::new(&network, expected),
            promises: network.lanes.map(|_| None),
            signals: network.junctions.map(|junction| Signal::new(&junction.phases)),
            recovery: Recovery::new(&network),
            roaming: (!network.pieces.is_empty()).then(|| Roaming::new(&network)),
            demand: Demand::new(&network),
            flows,
            times: TravelTimes::new(&network),
            router,
            search_credit: 0,
            found: Vec::with_capacity(network.ways.len()),
            schedule: incidents::schedule(&network, &settings.events, clock)?,
            commands: Vec::new(),
            ghosts: Vec::new(),
            network: Arc::clone(&network),
        };
        traffic.vehicles.reserve(expected);
        traffic.trips.reserve(expected);
        traffic.fill(&network);
        traffic.search_credit = 0;
        Ok(traffic)
    }

    pub(crate) fn network(&self) -> &Arc<Network> {
        &self.network
    }

    pub(crate) fn stats(&self) -> TrafficStats {
        self.stats
    }

    pub(crate) fn step_s(&self) -> f64 {
        self.settings.step_s
    }

    pub(crate) fn time_s(&self) -> f64 {
        self.clock.now as f64 * self.settings.step_s
    }

    fn live(&self) -> impl Iterator<Item = VehicleId> {
        self.vehicles.ids().filter(|&id| self.vehicles[id].task != Task::Gone)
    }

    fn find(&self, trip: TripId) -> Option<VehicleId> {
        self.live().find(|&id| self.trips[id].id == trip)
    }

    /// Oldest first.
    fn places_of(&self, id: VehicleId) -> impl Iterator<Item = (PlaceId, &Place)> {
        let ids = std::iter::successors(Some(self.vehicles[id].oldest), |&place| self.queues.places[place].onward);
        ids.map(|place| (place, &self.queues.places[place]))
    }

    /// That of its newest place.
    fn way_of(&self, network: &Network, id: VehicleId) -> WayId {
        network.lanes[self.queues.places[self.vehicles[id].newest].lane].way
    }

    /// The link that its rear axle is on, or on the way into.
    fn link_of(&self, network: &Network, id: VehicleId) -> LinkId {
        network.ways[network.lanes[self.queues.places[self.vehicles[id].current].lane].way].link
    }

    /// A vehicle as it is now. In `vehicles` its pose and speed are as of its last review.
    #[inline]
    fn current_state(&self, id: VehicleId) -> Vehicle {
        let mut vehicle = self.vehicles[id].clone();
        self.fleet.update(id, &mut vehicle);
        vehicle
    }

    /// Equal for two runs only if every vehicle is in exactly the same place at the same speed.
    pub(crate) fn state_hash(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write_u64(self.clock.now);
        for id in self.live() {
            let vehicle = self.current_state(id);
            let bits = [vehicle.axle.x, vehicle.axle.y, vehicle.speed_m_s.into()].map(f64::to_bits);
            bits.into_iter().chain([self.trips[id].id.0]).for_each(|word| hasher.write_u64(word));
        }
        hasher.finish()
    }
}
