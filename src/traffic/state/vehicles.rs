//! Which vehicles exist, and what each is busy with. Their poses and speeds are in [`Motion`](crate::traffic::motion).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::num::NonZero;
use std::ops::Index;

use crate::geom::{Id, IdVec};
use crate::roads::Renumbering;
use crate::roads::Side;
use crate::roads::VehicleClass;
use crate::roads::network::{ConnectorId, LaneId};
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::driver::Driver;
use crate::traffic::ids::{Appearance, TripId, VehicleId, store_in_slot};
use crate::traffic::model::lateral_shift::LateralShift;
use crate::traffic::state::pedestrian_claims::CrossingBlock;
use crate::traffic::state::trip_ledger::{AskedTrip, TripSource};
use crate::traffic::vehicle_type::{VehicleKind, VehicleType, VehicleTypeId, VehicleTypes};

/// The time that a vehicle takes to fade in at the start of its trip, or out at the end.
pub(crate) const FADE_S: f32 = 1.0;

/// The stage of its trip that a vehicle is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Activity {
    /// The vehicle has left the road, and its slot is free.
    Gone,
    /// The vehicle stands at the kerb while it fades in, or in its parking space while it signals.
    FadingIn,
    Driving,
    /// The vehicle is moving to the kerb, to stop at this position along its lane.
    PullingOver {
        stop_at_m: f32,
    },
    /// The vehicle stands at the kerb while it fades out.
    FadingOut {
        until: Tick,
    },
    /// The vehicle has failed, and coasts to this position along its lane.
    BrokenDown {
        stop_at_m: f32,
    },
    /// The vehicle is reversing, passing a breakdown, turning round or using a driveway.
    Manoeuvring,
}

/// The reason for which a vehicle is not admitted to the junction ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AdmissionRefusal {
    /// The signal of this connector is red.
    RedLight(ConnectorId),
    /// The light has just turned green, and the driver has yet to set off.
    Reacting,
    StopSign,
    /// This other vehicle has priority.
    GiveWay(VehicleId),
    /// This lane beyond the junction is full.
    NoRoom(LaneId),
    /// This other vehicle has the single track beyond the junction, or is next in turn for it.
    Oncoming(VehicleId),
    /// Somebody is on a crossing in the vehicle's path, or is about to step onto it.
    Pedestrians(CrossingBlock),
    /// The user's car is in the way, or has priority.
    UserCar,
    RoadClosed,
    /// The vehicle's lane does not lead onto its route, and no new route has been found yet.
    NoRoute,
}

/// A blinker that announces a lane change which has not yet begun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LaneChangeIntent {
    pub side: Side,
    pub since: Tick,
    /// Whether the route demands the change, because the turn ahead cannot be made from this lane.
    pub is_for_turn: bool,
}

/// A driver's agreement to fall back in `lane`, so that a vehicle in the next lane can change into it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Courtesy {
    pub lane: LaneId,
    pub merging_vehicle: VehicleId,
    pub until: Tick,
}

/// A position on a lane that a vehicle must stay behind or reverse to, to make room for itself or for another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HoldBack {
    pub lane: LaneId,
    pub position_m: f32,
    pub until: Tick,
    /// Whether the vehicle means to turn round there.
    pub is_for_turning_round: bool,
}

/// The part of a vehicle that most of its decisions read.
#[derive(Clone, Debug)]
pub(crate) struct Vehicle {
    pub driver: Driver,
    pub type_id: VehicleTypeId,
    pub activity: Activity,
    /// The reason for which the vehicle was not admitted to the next junction when it last asked.
    pub refusal: Option<AdmissionRefusal>,
    pub shift: Option<LateralShift>,
    pub lane_change_intent: Option<LaneChangeIntent>,
    pub last_lane_change: Tick,
    /// The tick at which the vehicle was last admitted to a junction that it had to give way at.
    pub last_admission: Tick,
    /// Whether the vehicle's [`Trip`] has a courtesy, a hold-back or a pending breakdown, which saves reading it.
    pub has_obligation: bool,
    /// Whether the vehicle may enter the next junction although its exit is full, to set a gridlock moving.
    pub may_overbook: bool,
    /// Whether the vehicle's last request renewed a promise of room, which lapses unless it keeps asking.
    pub has_promise: bool,
}

impl Vehicle {
    /// Whether the vehicle is doing anything but plain driving, or is about to.
    #[inline]
    pub(crate) fn has_task_besides_driving(&self) -> bool {
        self.activity != Activity::Driving || self.lane_change_intent.is_some() || self.has_obligation
    }
}

/// The part of a vehicle that few decisions read, which is stored apart so that it stays out of the cache.
#[derive(Debug)]
pub(crate) struct Trip {
    pub as_asked: AskedTrip,
    pub started: Tick,
    /// The look of a vehicle that stood there before its trip, and so does not fade in.
    pub parked_as: Option<Appearance>,
    pub courtesy: Option<Courtesy>,
    /// The tick at which the last vehicle that the driver made room for began its lane change.
    pub last_let_in: Option<NonZero<Tick>>,
    pub hold_back: Option<HoldBack>,
    /// The duration of a breakdown that the vehicle is to have at the first place where it blocks no junction.
    pub pending_breakdown_s: Option<f32>,
    /// The tick from which a broken-down vehicle may drive on.
    pub repaired_at: Tick,
}

impl Trip {
    pub(crate) fn id(&self) -> TripId {
        self.as_asked.id
    }

    pub(crate) fn appearance(&self) -> Appearance {
        self.parked_as.unwrap_or(self.id().into())
    }
}

/// What is needed to add a vehicle.
pub(crate) struct NewVehicle {
    pub trip: AskedTrip,
    pub driver: Driver,
    /// The move from the kerb into the lane, for a vehicle that starts parked.
    pub pull_out: Option<LateralShift>,
}

/// The table of vehicles. A slot is reused only from the tick after its vehicle has gone.
pub(crate) struct Vehicles {
    types: VehicleTypes,
    vehicles: IdVec<VehicleId, Vehicle>,
    trips: IdVec<VehicleId, Trip>,
    /// The lowest is taken first, which keeps the vehicles in few blocks once a rush is over.
    free_slots: BinaryHeap<Reverse<VehicleId>>,
    /// The vehicles that have gone during this tick. Their followers would mistake a newcomer in the slot for them.
    just_gone: Vec<VehicleId>,
    /// The vehicles on random trips that have stopped at the kerb during this tick.
    just_stopped: Vec<VehicleId>,
    count: u32,
    random_count: u32,
    random_by_type: IdVec<VehicleTypeId, u32>,
}

impl Index<VehicleId> for Vehicles {
    type Output = Vehicle;

    #[inline]
    fn index(&self, id: VehicleId) -> &Vehicle {
        &self.vehicles[id]
    }
}

impl Vehicles {
    pub(crate) fn with_capacity(types: VehicleTypes, capacity: usize) -> Self {
        let (mut vehicles, mut trips) = (IdVec::default(), IdVec::default());
        vehicles.reserve(capacity);
        trips.reserve(capacity);
        let (free_slots, just_gone) = (BinaryHeap::with_capacity(capacity), Vec::with_capacity(capacity));
        Self {
            random_by_type: types.ids().map(|_| 0).collect(),
            types,
            vehicles,
            trips,
            free_slots,
            just_gone,
            just_stopped: Vec::with_capacity(capacity.min(4096)),
            count: 0,
            random_count: 0,
        }
    }

    #[inline]
    pub(crate) fn types(&self) -> &VehicleTypes {
        &self.types
    }

    #[inline]
    pub(crate) fn type_of(&self, id: VehicleId) -> &VehicleType {
        &self.types[self.vehicles[id].type_id]
    }

    #[inline]
    pub(crate) fn class_of(&self, id: VehicleId) -> VehicleClass {
        self.type_of(id).class
    }

    #[inline]
    pub(crate) fn trip(&self, id: VehicleId) -> &Trip {
        &self.trips[id]
    }

    /// The number of vehicles on the road.
    pub(crate) fn count(&self) -> u32 {
        self.count
    }

    /// The number of vehicles on random trips, as opposed to those of flows.
    pub(crate) fn random_count(&self) -> u32 {
        self.random_count
    }

    pub(crate) fn random_count_of(&self, type_id: VehicleTypeId) -> u32 {
        self.random_by_type[type_id]
    }

    /// Every slot, in use or not. The iterator does not borrow the table, so vehicles can be changed along the way.
    pub(crate) fn slots(&self) -> impl ExactSizeIterator<Item = VehicleId> + use<> {
        self.vehicles.ids()
    }

    /// The slots whose turn it is on this tick, when each is to be visited once in a period.
    pub(crate) fn slots_due(&self, clock: TickClock, period_s: f32) -> impl Iterator<Item = VehicleId> + use<> {
        let period = clock.ticks(period_s) as usize;
        (clock.now() as usize % period..self.vehicles.len()).step_by(period).map(VehicleId::from_index)
    }

    #[inline]
    pub(crate) fn is_on_road(&self, id: VehicleId) -> bool {
        self.vehicles[id].activity != Activity::Gone
    }

    #[inline]
    pub(crate) fn is_driving(&self, id: VehicleId) -> bool {
        self.vehicles[id].activity == Activity::Driving
    }

    /// Whether a vehicle is still on its way from the kerb, or from its parking space, into its first lane.
    pub(crate) fn is_pulling_out(&self, id: VehicleId) -> bool {
        self.vehicles[id].shift.is_some() && self.vehicles[id].last_lane_change == self.trips[id].started
    }

    pub(crate) fn on_road(&self) -> impl Iterator<Item = VehicleId> {
        self.slots().filter(|&id| self.is_on_road(id))
    }

    /// Whether a slot holds the vehicle that is making a trip.
    pub(crate) fn is_making(&self, id: VehicleId, trip: TripId) -> bool {
        self.trips.get(id.index()).is_some_and(|own| own.id() == trip) && self.is_on_road(id)
    }

    pub(crate) fn size_bytes(&self) -> usize {
        size_of_val(&*self.vehicles) + size_of_val(&*self.trips)
    }

    /// The vehicle that is making a trip, found by a scan of all vehicles.
    pub(crate) fn find(&self, trip: TripId) -> Option<VehicleId> {
        self.on_road().find(|&id| self.trips[id].id() == trip)
    }

    pub(crate) fn add(&mut self, new: NewVehicle, now: Tick) -> VehicleId {
        let id = self.free_slots.pop().map_or(VehicleId::from_index(self.vehicles.len()), |Reverse(id)| id);
        self.store(id, &new, now);
        self.count += 1;
        if new.trip.source == TripSource::Random {
            self.random_count += 1;
            self.random_by_type[new.trip.type_id] += 1;
        }
        id
    }

    /// Adds a slot that is never on the road and never reused, which an occupant that stands for the user's car names.
    pub(crate) fn add_user_placeholder(&mut self) -> VehicleId {
        let (id, type_id) = (VehicleId::from_index(self.vehicles.len()), VehicleKind::Car.into());
        let trip = AskedTrip { id: TripId::USER, type_id, source: TripSource::Random, asked: 0 };
        self.store(id, &NewVehicle { trip, driver: Driver::typical(&self.types[type_id], 1.0), pull_out: None }, 0);
        self.vehicles[id].activity = Activity::Gone;
        id
    }

    fn store(&mut self, id: VehicleId, new: &NewVehicle, now: Tick) {
        let vehicle = Vehicle {
            driver: new.driver,
            type_id: new.trip.type_id,
            activity: if new.pull_out.is_some() { Activity::FadingIn } else { Activity::Driving },
            refusal: None,
            shift: new.pull_out,
            lane_change_intent: None,
            last_lane_change: now,
            last_admission: 0,
            has_obligation: false,
            may_overbook: false,
            has_promise: false,
        };
        let trip = Trip {
            as_asked: new.trip,
            started: now,
            parked_as: None,
            courtesy: None,
            last_let_in: None,
            hold_back: None,
            pending_breakdown_s: None,
            repaired_at: 0,
        };
        store_in_slot(&mut self.vehicles, id, vehicle);
        store_in_slot(&mut self.trips, id, trip);
    }

    /// Makes a vehicle that has just been added the one that stood there, which moves into its lane by `shift`.
    pub(crate) fn start_from_rest(&mut self, id: VehicleId, appearance: Appearance, shift: LateralShift) {
        (self.trips[id].parked_as, self.vehicles[id].shift) = (Some(appearance), Some(shift));
    }

    /// Has a vehicle fade out where it stands, unless the demand gives it another trip as the next tick begins.
    pub(crate) fn stop_at_kerb(&mut self, id: VehicleId, clock: TickClock) {
        self.set_activity(id, Activity::FadingOut { until: clock.after(FADE_S) });
        self.just_stopped.extend((self.trips[id].as_asked.source == TripSource::Random).then_some(id));
    }

    /// Takes one of the vehicles on random trips that have just stopped at the kerb.
    pub(crate) fn take_stopped(&mut self) -> Option<VehicleId> {
        std::iter::from_fn(|| self.just_stopped.pop())
            .find(|&id| matches!(self.vehicles[id].activity, Activity::FadingOut { .. }))
    }

    pub(crate) fn remove(&mut self, id: VehicleId) {
        (self.vehicles[id].activity, self.vehicles[id].shift) = (Activity::Gone, None);
        self.count -= 1;
        if self.trips[id].as_asked.source == TripSource::Random {
            self.random_count -= 1;
            self.random_by_type[self.vehicles[id].type_id] -= 1;
        }
        self.just_gone.push(id);
    }

    /// The vehicles that have gone during this tick.
    pub(crate) fn just_gone(&self) -> &[VehicleId] {
        &self.just_gone
    }

    /// Frees the slots of the vehicles that have gone during this tick.
    pub(crate) fn recycle_slots(&mut self) {
        self.just_gone.drain(..).for_each(|id| self.free_slots.push(Reverse(id)));
    }

    /// Only a vehicle that is driving waits for admission or for a gap, so any other activity ends both waits.
    pub(crate) fn set_activity(&mut self, id: VehicleId, activity: Activity) {
        let vehicle = &mut self.vehicles[id];
        vehicle.activity = activity;
        if activity != Activity::Driving {
            (vehicle.refusal, vehicle.lane_change_intent) = (None, None);
        }
    }

    #[inline]
    pub(crate) fn set_refusal(&mut self, id: VehicleId, refusal: Option<AdmissionRefusal>) {
        self.vehicles[id].refusal = refusal;
    }

    #[inline]
    pub(crate) fn set_has_promise(&mut self, id: VehicleId, has_promise: bool) {
        self.vehicles[id].has_promise = has_promise;
    }

    pub(crate) fn set_may_overbook(&mut self, id: VehicleId, may_overbook: bool) {
        self.vehicles[id].may_overbook = may_overbook;
    }

    pub(crate) fn record_admission_after_giving_way(&mut self, id: VehicleId, now: Tick) {
        self.vehicles[id].last_admission = now;
    }

    pub(crate) fn set_shift(&mut self, id: VehicleId, shift: Option<LateralShift>) {
        self.vehicles[id].shift = shift;
    }

    #[inline]
    pub(crate) fn set_lane_change_intent(&mut self, id: VehicleId, intent: Option<LaneChangeIntent>) {
        self.vehicles[id].lane_change_intent = intent;
    }

    pub(crate) fn begin_lane_change(&mut self, id: VehicleId, shift: LateralShift, now: Tick) {
        let vehicle = &mut self.vehicles[id];
        (vehicle.shift, vehicle.lane_change_intent, vehicle.last_lane_change) = (Some(shift), None, now);
        self.set_hold_back(id, None);
    }

    pub(crate) fn set_courtesy(&mut self, id: VehicleId, courtesy: Courtesy) {
        self.edit_trip(id, |trip| trip.courtesy = Some(courtesy));
    }

    /// Ends a driver's courtesy, if it was for `merging_vehicle`, which has now taken the gap.
    pub(crate) fn complete_courtesy(&mut self, id: VehicleId, merging_vehicle: VehicleId, now: Tick) {
        self.edit_trip(id, |trip| {
            if trip.courtesy.take_if(|courtesy| courtesy.merging_vehicle == merging_vehicle).is_some() {
                trip.last_let_in = NonZero::new(now);
            }
        });
    }

    pub(crate) fn set_hold_back(&mut self, id: VehicleId, hold_back: Option<HoldBack>) {
        self.edit_trip(id, |trip| trip.hold_back = hold_back);
    }

    /// Drops a vehicle's courtesy and hold-back if their time is up.
    pub(crate) fn expire_agreements(&mut self, id: VehicleId, now: Tick) {
        if !self.vehicles[id].has_obligation {
            return;
        }
        let is_manoeuvring = self.vehicles[id].activity == Activity::Manoeuvring;
        self.edit_trip(id, |trip| {
            trip.courtesy.take_if(|courtesy| courtesy.until < now);
            trip.hold_back.take_if(|hold_back| {
                // The time spent reversing to the position does not count.
                hold_back.until += u64::from(is_manoeuvring);
                hold_back.until < now
            });
        });
    }

    pub(crate) fn schedule_breakdown(&mut self, id: VehicleId, duration_s: f32) {
        self.edit_trip(id, |trip| trip.pending_breakdown_s = Some(duration_s));
    }

    pub(crate) fn break_down(&mut self, id: VehicleId, stop_at_m: f32, repaired_at: Tick) {
        self.set_activity(id, Activity::BrokenDown { stop_at_m });
        self.edit_trip(id, |trip| (trip.pending_breakdown_s, trip.repaired_at) = (None, repaired_at));
    }

    /// Makes every breakdown due for repair, and cancels those that are pending.
    pub(crate) fn repair_all(&mut self) {
        for id in self.slots() {
            self.edit_trip(id, |trip| (trip.pending_breakdown_s, trip.repaired_at) = (None, 0));
        }
    }

    /// Follows a change of the scene's time gap. Each driver stays as far from the typical one as before.
    pub(crate) fn rescale_time_gaps(&mut self, old_time_gap_s: f32, new_time_gap_s: f32) {
        for vehicle in self.vehicles.iter_mut() {
            let extra_s = self.types[vehicle.type_id].extra_time_gap_s;
            vehicle.driver.idm.time_gap_s *= (new_time_gap_s + extra_s) / (old_time_gap_s + extra_s);
        }
    }

    /// Translates the lanes that a vehicle refers to into another network's ids, and forgets those that are gone.
    pub(crate) fn renumber(&mut self, id: VehicleId, ids: &Renumbering) {
        self.vehicles[id].refusal = match self.vehicles[id].refusal {
            Some(AdmissionRefusal::NoRoom(lane)) => ids.lanes[lane].map(AdmissionRefusal::NoRoom),
            Some(AdmissionRefusal::RedLight(via)) => ids.connectors[via].map(AdmissionRefusal::RedLight),
            other => other,
        };
        self.edit_trip(id, |trip| {
            trip.courtesy = trip.courtesy.and_then(|old| Some(Courtesy { lane: ids.lanes[old.lane]?, ..old }));
            trip.hold_back = trip.hold_back.and_then(|old| Some(HoldBack { lane: ids.lanes[old.lane]?, ..old }));
        });
    }

    fn edit_trip(&mut self, id: VehicleId, edit: impl FnOnce(&mut Trip)) {
        let trip = &mut self.trips[id];
        edit(trip);
        self.vehicles[id].has_obligation =
            trip.courtesy.is_some() || trip.hold_back.is_some() || trip.pending_breakdown_s.is_some();
    }
}
