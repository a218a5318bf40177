//! Promises the next free room in a full lane or roundabout to the vehicle that has waited longest for it.
//!
//! Without such promises, vehicles with priority would take each bit of room as it appears. Side roads, and long vehicles, would
//! then wait for ever. Each lane also remembers the longest wait that depends on it, for its own vehicles to inherit.

use crate::geom::Id;
use crate::roads::network::LaneId;
use crate::roads::{Network, Renumbering};
use crate::traffic::cache_hint::prefetch;
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::ids::VehicleId;

/// A promise lapses if its vehicle does not ask for the lane again within this time.
const PROMISE_S: f32 = 1.2;
/// A remembered wait shrinks by this many seconds in each second. It must outlast the moments in which a queue moves
/// up, or it would never reach the head of a long jam.
const WAIT_DECAY: f32 = 2.0;

#[derive(Clone, Copy, Debug)]
struct RoomPromise {
    vehicle: VehicleId,
    length_m: f32,
    waiting_since: Tick,
    until: Tick,
}

#[derive(Clone, Copy, Debug, Default)]
struct RoomDemand {
    promise: Option<RoomPromise>,
    /// The tick at which the longest remembered wait will have shrunk to nothing.
    wait_forgotten: Tick,
}

/// One entry for each lane, and after those one for each roundabout.
pub(crate) struct RoomPromises(Vec<RoomDemand>);

/// The lanes of a roundabout share their room, and so share one promise.
#[inline]
fn index_of(network: &Network, lane: LaneId) -> usize {
    network.lanes[lane].ring.map_or(lane.index(), |ring| network.lanes.len() + ring.index())
}

impl RoomPromises {
    pub(crate) fn new(network: &Network) -> Self {
        Self(vec![RoomDemand::default(); network.lanes.len() + network.rings.len()])
    }

    #[inline]
    pub(crate) fn prefetch(&self, lane: LaneId) {
        prefetch(&self.0[lane.index()]);
    }

    #[inline]
    fn in_force(&self, network: &Network, lane: LaneId, now: Tick) -> Option<RoomPromise> {
        self.0[index_of(network, lane)].promise.filter(|promise| promise.until >= now)
    }

    /// The length of a lane that is promised to anyone but `asker`.
    #[inline]
    pub(crate) fn promised_m(&self, network: &Network, lane: LaneId, asker: Option<VehicleId>, now: Tick) -> f32 {
        let promise = self.in_force(network, lane, now).filter(|promise| Some(promise.vehicle) != asker);
        promise.map_or(0.0, |promise| promise.length_m)
    }

    /// The vehicle to which the next room in a lane is promised.
    pub(crate) fn holder(&self, network: &Network, lane: LaneId, now: Tick) -> Option<VehicleId> {
        self.in_force(network, lane, now).map(|promise| promise.vehicle)
    }

    /// The longest recent wait that depends on room in a lane, or zero if there has been none.
    #[inline]
    pub(crate) fn longest_wait_s(&self, network: &Network, lane: LaneId, clock: TickClock) -> f32 {
        WAIT_DECAY * clock.seconds_until(self.0[index_of(network, lane)].wait_forgotten)
    }

    pub(crate) fn remember_wait(&mut self, network: &Network, lane: LaneId, waited_s: f32, clock: TickClock) {
        let forgotten = &mut self.0[index_of(network, lane)].wait_forgotten;
        *forgotten = clock.after(waited_s / WAIT_DECAY).max(*forgotten);
    }

    /// Promises a length of room to a vehicle, unless the lane is promised to another that has waited as long.
    pub(crate) fn promise(
        &mut self,
        network: &Network,
        lane: LaneId,
        (vehicle, length_m): (VehicleId, f32),
        waited_s: f32,
        clock: TickClock,
    ) {
        let waiting_since = clock.now().saturating_sub(clock.ticks(waited_s));
        let yields = |held: RoomPromise| held.vehicle == vehicle || waiting_since < held.waiting_since;
        if self.in_force(network, lane, clock.now()).is_none_or(yields) {
            let until = clock.after(PROMISE_S);
            self.0[index_of(network, lane)].promise = Some(RoomPromise { vehicle, length_m, waiting_since, until });
        }
    }

    /// Keeps a vehicle's promise on a lane from lapsing, and returns whether it has one.
    #[inline]
    pub(crate) fn renew(&mut self, network: &Network, lane: LaneId, vehicle: VehicleId, clock: TickClock) -> bool {
        let own = self.0[index_of(network, lane)].promise.as_mut().filter(|promise| promise.vehicle == vehicle);
        own.map(|promise| promise.until = clock.after(PROMISE_S)).is_some()
    }

    /// Ends a vehicle's promise on a lane, if it has one.
    pub(crate) fn release(&mut self, network: &Network, lane: LaneId, vehicle: VehicleId) {
        self.0[index_of(network, lane)].promise.take_if(|promise| promise.vehicle == vehicle);
    }

    /// Takes the promises on every lane that carries over from the previous network.
    pub(crate) fn carry_over(&mut self, old: &Self, [before, after]: [&Network; 2], ids: &Renumbering) {
        for (old_lane, lane) in ids.lanes.pairs() {
            self.0[index_of(after, lane)] = old.0[index_of(before, old_lane)];
        }
    }
}
