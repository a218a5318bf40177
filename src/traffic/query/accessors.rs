//! The read-only interface of [`Traffic`]. Each method passes the question on to the file that answers it.

use std::hash::Hasher;
use std::sync::Arc;

use glam::DVec2;

use super::debug_views::{ClaimView, WaitView, claim_view, congestion, wait_view};
use super::inspection::{VehicleInspection, inspect_vehicle};
use super::locations::vehicles_on_edge;
use super::pursuit::{PursuitInspection, inspect_pursuit};
use super::view::{VehicleView, vehicle_view};
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{EdgeId, JunctionId, LaneId, LinkId, SignalGroup, SignalProgram};
use crate::traffic::command::TrafficCommand;
use crate::traffic::ids::TripId;
use crate::traffic::state::signals::SignalAspect;
use crate::traffic::state::trip_ledger::{AskedTrip, EndedTrip, TripSource, VehicleLocation};
use crate::traffic::stats::TrafficStats;
use crate::traffic::tick_scratch::TickPhase;
use crate::traffic::user_car::controls::DriveCommand;
use crate::traffic::user_car::{DriveTotals, UserCarStatus};
use crate::traffic::vehicle_type::VehicleKind;
use crate::traffic::{PedestrianCounts, PersonView, Traffic};

impl Traffic {
    pub(crate) fn network(&self) -> &Arc<Network> {
        &self.network
    }

    pub(crate) fn stats(&self) -> TrafficStats {
        let state = &self.state;
        TrafficStats {
            vehicles: state.vehicles.count(),
            demand: state.ledger.counts(),
            mean_entry_delay_s: state.ledger.mean_backlog_ticks() * self.step_s(),
            longest_standstill_s: state.standstills.longest_ticks() as f64 * self.step_s(),
            ..state.stats
        }
    }

    /// The trips that have ended, apart from the first `known`. A reader that calls this after every tick misses none.
    pub(crate) fn trips_ended_after(&self, known: usize) -> impl Iterator<Item = &EndedTrip> {
        self.state.ledger.ended_after(known)
    }

    /// The trips that wait to enter the road.
    pub(crate) fn backlog(&self) -> impl Iterator<Item = &AskedTrip> {
        self.demand.backlog()
    }

    pub(crate) fn kind_of(&self, trip: &AskedTrip) -> VehicleKind {
        self.state.vehicles.types()[trip.type_id].kind
    }

    /// A trip's id in its scenario or on its bus line, or else its number.
    pub(crate) fn name_of(&self, trip: &AskedTrip) -> String {
        let TripSource::Scheduled { schedule, number } = trip.source else { return trip.id.0.to_string() };
        match self.demand.scheduled.schedule(schedule) {
            schedule if schedule.name.is_empty() => trip.id.0.to_string(),
            schedule if schedule.is_flow => format!("{}.{number}", schedule.name),
            schedule => schedule.name.to_string(),
        }
    }

    /// The id of a trip's type in its scenario, or else the name of its kind.
    pub(crate) fn type_name_of(&self, trip: &AskedTrip) -> &str {
        let index = trip.type_id.index().checked_sub(VehicleKind::ALL.len());
        let given = index.zip(self.state.settings.timetable.as_ref());
        given.map_or(self.kind_of(trip).name(), |(index, timetable)| &timetable.types[index].name)
    }

    /// Whether a timetable or a bus line has yet to ask for some trip.
    pub(crate) fn has_scheduled_trips_to_come(&self) -> bool {
        self.demand.scheduled.has_more()
    }

    /// The time at the first tick, on the clock that results are given in.
    pub(crate) fn begin_s(&self) -> f64 {
        self.state.settings.begin_s()
    }

    /// The time on the clock that results are given in, which is a scenario's own.
    pub(crate) fn clock_s(&self) -> f64 {
        self.begin_s() + self.time_s()
    }

    /// The program that controls a junction, with its phase and the seconds for which that has run.
    pub(crate) fn program_at(&self, junction: JunctionId) -> Option<(&SignalProgram, usize, f32)> {
        self.state.signals.program_at(junction).map(|run| (&run.program, run.phase, run.elapsed_s(self.time_s())))
    }

    /// The trips on an edge, each with the position of its nose.
    #[cfg(feature = "viewer")]
    pub(crate) fn noses_on_edge(&self, edge: EdgeId) -> impl Iterator<Item = (TripId, f32)> {
        let state = &self.state;
        vehicles_on_edge(&self.network, state, edge)
            .map(|id| (state.vehicles.trip(id).id(), state.occupancy.current(id).nose_m()))
    }

    pub(crate) fn step_s(&self) -> f64 {
        self.state.settings.step_s
    }

    /// The time of the latest tick that has been stepped, even while the next one is being prepared.
    pub(crate) fn time_s(&self) -> f64 {
        (self.state.clock.now() - u64::from(self.phase != TickPhase::Begin)) as f64 * self.step_s()
    }

    pub(crate) fn is_between_ticks(&self) -> bool {
        self.phase == TickPhase::Begin
    }

    /// Whether the tick that is under way has done all that comes before moving the vehicles.
    #[cfg(feature = "viewer")]
    pub(crate) fn is_ready_to_move(&self) -> bool {
        self.phase >= TickPhase::Drive(0)
    }

    /// Whether the tick that is under way has moved some of its vehicles and people, and not yet all.
    #[cfg(feature = "viewer")]
    pub(crate) fn is_moving_vehicles(&self) -> bool {
        self.phase > TickPhase::Drive(0) && self.phase < TickPhase::Done
    }

    /// Whether a command has completed the next tick before it was due, so that the poses are a step too far on.
    #[cfg(feature = "viewer")]
    pub(crate) fn is_ahead_of_time(&self) -> bool {
        self.phase == TickPhase::Done
    }

    /// A hash that is equal for two runs only if every vehicle and person is in exactly the same place at the same speed.
    pub(crate) fn state_hash(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write_u64(self.state.clock.now());
        for id in self.state.vehicles.on_road() {
            let now = self.state.motion.kinematics(id);
            let bits = [now.axle.x, now.axle.y, now.speed_m_s.into()].map(f64::to_bits);
            bits.into_iter().chain([self.state.vehicles.trip(id).id().0]).for_each(|word| hasher.write_u64(word));
        }
        if let Some(UserCarStatus { view, .. }) = self.user_car() {
            view.pose
                .centre
                .extend(view.speed_m_s.into())
                .to_array()
                .into_iter()
                .for_each(|it| hasher.write_u64(it.to_bits()));
        }
        for person in self.people(|_| true) {
            [person.position.x.to_bits(), person.position.y.to_bits(), person.id]
                .into_iter()
                .for_each(|word| hasher.write_u64(word));
        }
        hasher.finish()
    }

    /// The views of all the vehicles on the road.
    pub(crate) fn vehicles(&self) -> impl Iterator<Item = VehicleView> {
        self.state.vehicles.on_road().map(|id| vehicle_view(&self.network, &self.state, id))
    }

    /// The views of the people on foot at whose positions `is_shown` holds.
    pub(crate) fn people(&self, is_shown: impl Fn(DVec2) -> bool) -> impl Iterator<Item = PersonView> {
        self.pedestrians.views(&self.state, is_shown)
    }

    pub(crate) fn pedestrian_counts(&self) -> PedestrianCounts {
        self.pedestrians.counts()
    }

    /// The views of the parked vehicles within a distance of a place, and of some beyond it.
    #[cfg(any(test, feature = "viewer"))]
    pub(crate) fn parked(&self, place: DVec2, within_m: f64) -> impl Iterator<Item = VehicleView> {
        super::parked::parked_views(&self.state.parking, place, within_m)
    }

    /// The view of the vehicle that is making a trip, or `None` once that trip is over.
    pub(crate) fn vehicle(&self, trip: TripId) -> Option<VehicleView> {
        let of_user = self.user_car().map(|car| car.view).filter(|view| view.id == trip);
        of_user.or_else(|| self.state.vehicles.find(trip).map(|id| vehicle_view(&self.network, &self.state, id)))
    }

    /// The car that the user drives, which [`Self::vehicles`] leaves out.
    pub(crate) fn user_car(&self) -> Option<UserCarStatus> {
        self.user_car.status()
    }

    /// The position from which the user's car will make the next tick, which a replay may be about to change.
    pub(crate) fn user_car_position(&self) -> Option<DVec2> {
        let placed = self.commands.due(self.state.clock.now()).filter_map(|command| match command {
            TrafficCommand::Drive(command @ DriveCommand::Place(_)) => command.position(),
            _ => None,
        });
        placed.last().or_else(|| Some(self.user_car()?.view.pose.centre.truncate()))
    }

    /// Whether a replay is about to give the user a car.
    pub(crate) fn is_drive_due(&self) -> bool {
        let mut due = self.commands.due(self.state.clock.now());
        due.any(|command| matches!(command, TrafficCommand::Drive(command) if command.begins_drive()))
    }

    pub(crate) fn drive_totals(&self) -> DriveTotals {
        self.user_car.totals()
    }

    /// The trip and the position of the car that is driving nearest to a place.
    pub(crate) fn nearest_car(&self, place: DVec2) -> Option<(TripId, DVec2)> {
        let id = self.state.nearest_car(place)?;
        Some((self.state.vehicles.trip(id).id(), self.state.motion.axle(id)))
    }

    /// The time at which a command that is given now takes effect, unless it completes the tick that is under way.
    pub(crate) fn command_time_s(&self) -> f64 {
        if self.phase == TickPhase::Done { self.state.clock.now() as f64 * self.step_s() } else { self.time_s() }
    }

    pub(crate) fn inspect(&self, trip: TripId) -> Option<VehicleInspection> {
        self.state.vehicles.find(trip).map(|id| inspect_vehicle(&self.network, &self.state, id))
    }

    /// The steering of the vehicle that a view was taken of, with `length_m` of its path, if its trip is not over.
    pub(crate) fn inspect_pursuit(&self, view: &VehicleView, length_m: f32) -> Option<PursuitInspection> {
        let id = view.slot.filter(|&id| self.state.vehicles.is_making(id, view.id))?;
        Some(inspect_pursuit(&self.network, &self.state, id, length_m))
    }

    /// The memory of the vehicles' records, motion, occupants and routes.
    pub(crate) fn size_bytes(&self) -> usize {
        let state = &self.state;
        state.vehicles.size_bytes()
            + state.motion.size_bytes()
            + state.occupancy.size_bytes()
            + state.routes.size_bytes()
    }

    /// The trip and the position of the vehicle that an endless world has been told to follow, if there is one.
    pub(crate) fn followed(&self) -> Option<(TripId, DVec2)> {
        let id = self.demand.endless()?.followed(&self.state)?;
        Some((self.state.vehicles.trip(id).id(), self.state.motion.axle(id)))
    }

    pub(crate) fn speeds_m_s(&self) -> impl Iterator<Item = f32> {
        self.state.motion.speeds_m_s()
    }

    pub(crate) fn locations(&self) -> impl Iterator<Item = VehicleLocation> {
        self.state.vehicles.on_road().map(|id| self.state.location_of(&self.network, id))
    }

    /// The trips on an edge, each with its speed in m/s and the seconds for which it has been standing.
    pub(crate) fn trips_on_edge(&self, edge: EdgeId) -> impl Iterator<Item = (TripId, f32, f32)> {
        let state = &self.state;
        vehicles_on_edge(&self.network, state, edge)
            .map(|id| (state.vehicles.trip(id).id(), state.motion.speed_m_s(id), state.standing_s(id)))
    }

    pub(crate) fn is_closed(&self, link: LinkId) -> bool {
        self.state.travel_times.is_closed(self.network.links[link].forward)
    }

    /// The index of the phase that is green or about to be, and the seconds for which the lights have been as they are.
    pub(crate) fn signal_phase(&self, junction: JunctionId) -> (usize, f32) {
        let (phase, since) = self.state.signals[junction].phase();
        (phase, self.state.clock.seconds_since(since))
    }

    /// The colour that the signal head of a group of connectors shows.
    pub(crate) fn aspect(&self, junction: JunctionId, group: SignalGroup) -> SignalAspect {
        self.state.signals[junction].aspect(group)
    }

    /// The colour that a crossing's heads show, which lies across the traffic of some groups.
    #[cfg(feature = "viewer")]
    pub(crate) fn walk_aspect(&self, junction: JunctionId, opposing: u64) -> SignalAspect {
        if self.state.signals[junction].shows_walk(opposing, self.state.clock) {
            SignalAspect::Green
        } else {
            SignalAspect::Red
        }
    }

    /// The claims on a junction, the earliest first.
    pub(crate) fn claims(&self, junction: JunctionId) -> impl Iterator<Item = ClaimView> {
        self.state.occupancy.claims(junction).iter().map(|claim| claim_view(&self.network, &self.state, claim))
    }

    /// The wait of each standing vehicle at whose position `is_shown` holds.
    pub(crate) fn waits(&self, is_shown: impl Fn(DVec2) -> bool) -> impl Iterator<Item = WaitView> {
        let motion = &self.state.motion;
        let standing =
            self.state.vehicles.on_road().filter(move |&id| motion.is_standing(id) && is_shown(motion.axle(id)));
        standing.map(|id| wait_view(&self.network, &self.state, id))
    }

    /// A lane's congestion, from 0 if it flows or is empty to 1 if it is jammed from end to end.
    pub(crate) fn congestion(&self, lane: LaneId) -> f32 {
        congestion(&self.network, &self.state, lane)
    }
}
