//! The buses that stand at a stop with their doors open.
//!
//! People leave the pavement for the kerb only beside such a bus, and keep it there until they are aboard or back on
//! the pavement. No other vehicle can reach that kerb meanwhile.

use fastrand::Rng;
use glam::DVec2;
use smallvec::SmallVec;

use super::doorways::PASSAGE_S;
use super::view::DoorwayView;
use crate::roads::streetside::{DoorId, DoorPath};
use crate::traffic::clock::Tick;
use crate::traffic::ids::{TripId, VehicleId};
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleKind;

/// A bus opens its doors if its nose is this near to its place.
const AT_STOP_M: f32 = 1.5;
/// A bus opens its doors only if a person who stands at them has this much room.
const ROOM_AT_DOOR_M: f32 = 0.32;
/// The places to wait at a stop lie within this distance of the door of the bus.
const QUEUE_REACH_M: f64 = 7.0;
/// A bus stays this long after a person's latest decision, which leaves the time to step in and to shut the doors.
const HOLD_S: f32 = PASSAGE_S + 0.8;
/// The middle of a bus's front door lies this far behind its nose, and its sill this far above the top of the kerb.
const NOSE_TO_DOOR_M: f32 = 0.95;
const KERB_TO_SILL_M: f64 = 0.22;
const MOST_ALIGHTING: u8 = 4;

struct BusCall {
    bus: VehicleId,
    trip: TripId,
    door: DoorId,
    opened: Tick,
    to_alight: u8,
}

#[derive(Default)]
pub(super) struct BusCalls(SmallVec<[BusCall; 16]>);

impl BusCall {
    fn is_open(&self, state: &TrafficState) -> bool {
        state.vehicles.is_making(self.bus, self.trip)
            && state.vehicles.is_driving(self.bus)
            && state.routes.is_at_stop(self.bus)
    }

    fn path(&self, state: &TrafficState) -> DoorPath {
        state.pedestrian_claims.walkways().doors[self.door]
    }

    fn doorway(&self, state: &TrafficState) -> DoorwayView {
        let (now, body) = (state.motion.kinematics(self.bus), state.vehicles.type_of(self.bus).body);
        let threshold = self.path(state).threshold.position;
        let inward = now.heading.perp() * now.heading.perp_dot((now.axle - threshold.truncate()).as_vec2()).signum();
        let from_axle = now.heading * (body.front_m() - NOSE_TO_DOOR_M) - inward * body.width_m / 2.0;
        let leaves = state.routes[self.bus].stops.last().and_then(|stop| stop.leaves).unwrap_or(0);
        DoorwayView {
            sill: (now.axle + from_axle.as_dvec2()).extend(threshold.z + KERB_TO_SILL_M),
            inward,
            is_of_bus: true,
            open_for_s: state.clock.seconds_since(self.opened),
            shut_in_s: state.clock.seconds_until(leaves),
        }
    }
}

impl BusCalls {
    /// Drops the buses that have left, and adds those that have just halted at a stop.
    pub(super) fn update(&mut self, state: &mut TrafficState, random: &mut Rng) {
        self.0.retain(|call| call.is_open(state));
        while let Some(bus) = state.pedestrian_claims.take_halted() {
            if state.vehicles.is_on_road(bus) && state.vehicles.type_of(bus).kind == VehicleKind::Bus {
                let (own, walkways, trip) =
                    (state.occupancy.foremost(bus), state.pedestrian_claims.walkways(), state.vehicles.trip(bus).id());
                let (now, half_width_m) =
                    (state.motion.kinematics(bus), state.vehicles.type_of(bus).body.width_m / 2.0);
                let is_beside = |door: DoorId| {
                    let offset = walkways.doors[door].threshold.position.truncate() - now.axle;
                    offset.as_vec2().perp_dot(now.heading).abs() > half_width_m + ROOM_AT_DOOR_M
                };
                let stop = walkways
                    .stops_on(own.lane)
                    .find(|stop| (stop.nose_m - own.nose_m()).abs() < AT_STOP_M && is_beside(stop.door));
                self.0.extend(stop.map(|stop| BusCall {
                    bus,
                    trip,
                    door: stop.door,
                    opened: state.clock.now(),
                    to_alight: random.u8(0..=MOST_ALIGHTING),
                }));
            }
        }
    }

    /// Makes the calls again on a network that has replaced the one that their doors belong to. Nobody more gets off.
    pub(super) fn renew(&mut self, state: &mut TrafficState, random: &mut Rng) {
        for call in self.0.drain(..) {
            if call.is_open(state) {
                state.pedestrian_claims.announce_halt(call.bus);
            }
        }
        self.update(state, random);
        self.0.iter_mut().for_each(|call| (call.to_alight, call.opened) = (0, 0));
    }

    /// Keeps the bus beside a place at its stop. Returns the path to its door and that door, if a bus stands there.
    pub(super) fn hold_near(&self, state: &mut TrafficState, place: DVec2) -> Option<(DoorPath, DoorwayView)> {
        let is_near = |call: &&BusCall| call.path(state).threshold.position.truncate().distance(place) < QUEUE_REACH_M;
        let call = self.0.iter().filter(is_near).find(|call| call.is_open(state))?;
        state.routes.hold_at_stop(call.bus, state.clock.after(HOLD_S));
        Some((call.path(state), call.doorway(state)))
    }

    pub(super) fn open_doors(&self, state: &TrafficState) -> impl Iterator<Item = DoorwayView> {
        self.0.iter().filter(|call| call.is_open(state)).map(|call| call.doorway(state))
    }

    /// The door of a bus that somebody has yet to get off.
    pub(super) fn door_to_alight_by(&self, state: &TrafficState, is_free: impl Fn(DoorId) -> bool) -> Option<DoorId> {
        self.0.iter().find(|call| call.to_alight > 0 && call.is_open(state) && is_free(call.door)).map(|call| call.door)
    }

    pub(super) fn count_alighted(&mut self, door: DoorId) {
        self.0
            .iter_mut()
            .filter(|call| call.door == door)
            .for_each(|call| call.to_alight = call.to_alight.saturating_sub(1));
    }
}
