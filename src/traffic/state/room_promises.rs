//! Promises of the next room that comes free in a full lane.
//!
//! Without them, short vehicles with priority would take each bit of room as it appears, and a long one would wait for ever.

use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::network::LaneId;
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::ids::VehicleId;

/// A promise lapses if its vehicle does not ask for the lane again within this time.
const PROMISE_S: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
struct RoomPromise {
    vehicle: VehicleId,
    length_m: f32,
    until: Tick,
}

/// At most one promise for each lane.
pub(crate) struct RoomPromises(IdVec<LaneId, Option<RoomPromise>>);

impl RoomPromises {
    pub(crate) fn new(network: &Network) -> Self {
        Self(network.lanes.map(|_| None))
    }

    /// The length of a lane that is promised to anyone but `asker`.
    #[inline]
    pub(crate) fn promised_m(&self, lane: LaneId, asker: Option<VehicleId>, now: Tick) -> f32 {
        let promise = self.0[lane].filter(|promise| promise.until >= now && Some(promise.vehicle) != asker);
        promise.map_or(0.0, |promise| promise.length_m)
    }

    /// Promises room to a vehicle, unless the lane is already promised.
    pub(crate) fn promise(&mut self, lane: LaneId, vehicle: VehicleId, length_m: f32, clock: TickClock) {
        if self.0[lane].is_none_or(|promise| promise.until < clock.now()) {
            self.0[lane] = Some(RoomPromise { vehicle, length_m, until: clock.after(PROMISE_S) });
        }
    }

    /// Keeps a vehicle's promise on a lane from lapsing, if it has one.
    #[inline]
    pub(crate) fn renew(&mut self, lane: LaneId, vehicle: VehicleId, clock: TickClock) {
        if let Some(promise) = self.0[lane].as_mut().filter(|promise| promise.vehicle == vehicle) {
            promise.until = clock.after(PROMISE_S);
        }
    }

    /// Ends the promise to a vehicle that has been admitted to the lane, if it had one.
    pub(crate) fn fulfil(&mut self, lane: LaneId, vehicle: VehicleId) {
        self.0[lane].take_if(|promise| promise.vehicle == vehicle);
    }

    /// Takes the promises on every lane that carries over from the previous network.
    pub(crate) fn carry_over(&mut self, old: &Self, ids: &Renumbering) {
        ids.lanes.pairs().for_each(|(old_lane, lane)| self.0[lane] = old.0[old_lane]);
    }
}
