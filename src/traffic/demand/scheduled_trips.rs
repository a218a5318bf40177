//! Asks for a timetable's trips when they are due, and starts those of each first edge in the order asked.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::courses::{DrivenCourse, GivenEdges, check_places};
use super::departure::draw_driver;
use super::scheduled_entry::{EntryOptions, ScheduledEntry};
use crate::geom::Id;
use crate::roads::network::EdgeId;
use crate::roads::{Network, VehicleClass};
use crate::traffic::clock::Tick;
use crate::traffic::driver::Driver;
use crate::traffic::error::FaultCause;
use crate::traffic::ids::{ScheduleId, TripId};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::settings::LineSettings;
use crate::traffic::state::trip_ledger::{AskedTrip, TripSource};
use crate::traffic::timetable::{
    Course, DepartPosition, DepartureTimes, GivenPlace, GivenStop, Headway, Schedule, Timetable,
};
use crate::traffic::vehicle_type::{VehicleKind, VehicleTypeId};

/// A trip that finds no gap tries again this often.
const RETRY_S: f32 = 0.2;
/// The time for which a bus stands at each stop, unless its line gives another.
const USUAL_DWELL_S: f32 = 20.0;

/// The next departure of one schedule. The earliest sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NextDeparture {
    due: Tick,
    schedule: ScheduleId,
    /// The number of the schedule's earlier departures, with those before the scenario's begin.
    rank: u32,
    /// The number in the trip's name, which as in SUMO counts from the scenario's begin.
    number: u32,
    /// The bits of the departure's time on the scenario's clock.
    time_bits: u64,
}

struct WaitingTrip {
    trip: AskedTrip,
    driver: Driver,
    /// The index of the route that was drawn among those of the trip's schedule.
    route: usize,
    entrance: Option<Box<EntryOptions>>,
}

/// The schedules and courses of a scenario, and after them those that a scene's lines and the library have added.
#[derive(Default)]
struct Schedules {
    timetable: Arc<Timetable>,
    /// Each added schedule has one course of its own, and a built-in type.
    added: Vec<(Schedule, Course)>,
}

impl Schedules {
    fn get(&self, id: ScheduleId) -> &Schedule {
        let given = &self.timetable.schedules;
        given.get(id.index()).unwrap_or_else(|| &self.added[id.index() - given.len()].0)
    }

    fn course(&self, index: usize) -> &Course {
        let given = &self.timetable.courses;
        given.get(index).unwrap_or_else(|| &self.added[index - given.len()].1)
    }
}

pub(crate) struct ScheduledTrips {
    schedules: Schedules,
    /// The random numbers for times, types and routes, which do not depend on what the traffic does.
    random: Rng,
    upcoming: BinaryHeap<Reverse<NextDeparture>>,
    /// The trips that are due and have yet to be given their entrance on this network.
    unplaced: Vec<WaitingTrip>,
    entrances: BTreeMap<EdgeId, VecDeque<WaitingTrip>>,
    /// The trips that have no edge to start on.
    unservable: Vec<WaitingTrip>,
    given: GivenEdges,
    driven: FxHashMap<(usize, VehicleClass), DrivenCourse>,
    step_s: f64,
}

impl ScheduledTrips {
    pub(crate) fn new(network: &Network, timetable: Arc<Timetable>, step_s: f64, seed: u64) -> Self {
        let count = timetable.schedules.len();
        let mut trips = Self {
            schedules: Schedules { timetable, added: Vec::new() },
            random: Rng::with_seed(seed.rotate_left(32) ^ 1),
            upcoming: BinaryHeap::with_capacity(count),
            unplaced: Vec::new(),
            entrances: BTreeMap::new(),
            unservable: Vec::new(),
            given: GivenEdges::new(network),
            driven: FxHashMap::default(),
            step_s,
        };
        (0..count).for_each(|index| trips.queue_departure(ScheduleId::from_index(index), None));
        trips
    }

    pub(super) fn add_line(&mut self, line: &LineSettings) {
        let (begin_s, duration_s) = (self.schedules.timetable.begin_s, line.dwell_s.unwrap_or(USUAL_DWELL_S));
        let stop = |&at: &[f64; 2]| GivenStop {
            place: GivenPlace { edge: None, lane: None, point: at.into() },
            duration_s,
            until_s: 0.0,
        };
        let times = DepartureTimes {
            first_s: begin_s + line.start_s,
            end_s: begin_s + line.end_s.unwrap_or(f64::INFINITY),
            number: u32::MAX,
            headway: Headway::Even { period_s: line.headway_s },
        };
        let route = (self.next_course(), line.stops.iter().map(stop).collect());
        let schedule = Schedule {
            name: line.name.as_str().into(),
            is_flow: true,
            ..Schedule::of_kind(VehicleKind::Bus, route, times)
        };
        self.add(schedule, &line.stops);
    }

    /// Asks at once for a trip from the first of some places to the last.
    pub(crate) fn add_trip(
        &mut self,
        context: &mut RoutingContext,
        kind: VehicleKind,
        places: &[[f64; 2]],
    ) -> Result<TripId, FaultCause> {
        let [first, .., last] = *places else { return Err(FaultCause::NoRoute) };
        check_places(context.network, context.planner.router(), places, kind)?;
        let now_s = self.schedules.timetable.begin_s + context.state.clock.now() as f64 * self.step_s;
        let mut schedule = Schedule::of_kind(kind, (self.next_course(), Arc::default()), DepartureTimes::once(now_s));
        (schedule.rules.position, schedule.arrival) = (DepartPosition::NoseAt(first.into()), Some(last.into()));
        self.add(schedule, places);
        self.ask_for_due_trips(context).ok_or(FaultCause::NoRoute)
    }

    fn next_course(&self) -> usize {
        self.schedules.timetable.courses.len() + self.schedules.added.len()
    }

    fn add(&mut self, schedule: Schedule, places: &[[f64; 2]]) {
        let Schedules { timetable, added } = &mut self.schedules;
        let id = ScheduleId::from_index(timetable.schedules.len() + added.len());
        added.push((schedule, Course::Places(places.iter().map(|&place| place.into()).collect())));
        self.queue_departure(id, None);
    }

    pub(crate) fn schedule(&self, id: ScheduleId) -> &Schedule {
        self.schedules.get(id)
    }

    /// Whether any trip has yet to be asked for.
    pub(crate) fn has_more(&self) -> bool {
        !self.upcoming.is_empty()
    }

    pub(super) fn backlog(&self) -> impl Iterator<Item = &AskedTrip> {
        self.entrances.values().flatten().chain(&self.unplaced).chain(&self.unservable).map(|waiting| &waiting.trip)
    }

    /// Queues the departure after another, or else the first that is not before the scenario's begin.
    fn queue_departure(&mut self, schedule: ScheduleId, previous: Option<&NextDeparture>) {
        let (times, begin_s) = (self.schedules.get(schedule).times, self.schedules.timetable.begin_s);
        let (first_rank, number, mut time_s) =
            previous.map_or((0, 0, times.first_s), |it| (it.rank + 1, it.number + 1, f64::from_bits(it.time_bits)));
        for rank in first_rank..times.number {
            time_s += times.headway.draw_s(rank == 0, &mut self.random);
            // The margin keeps a sum of periods from falling just short of the end.
            if time_s >= times.end_s - 1e-6 || time_s.is_infinite() {
                return;
            } else if time_s >= begin_s {
                let due = ((time_s - begin_s) / self.step_s - 1e-6).ceil() as Tick;
                return self.upcoming.push(Reverse(NextDeparture {
                    due,
                    schedule,
                    rank,
                    number,
                    time_bits: time_s.to_bits(),
                }));
            }
        }
    }

    /// Forgets all that belongs to the previous network.
    pub(super) fn move_to(&mut self, network: &Network) {
        self.unplaced
            .extend(std::mem::take(&mut self.entrances).into_values().flatten().chain(self.unservable.drain(..)));
        self.unplaced.iter_mut().for_each(|waiting| waiting.entrance = None);
        self.unplaced.sort_by_key(|waiting| waiting.trip.id);
        (self.given, self.driven) = (GivenEdges::new(network), FxHashMap::default());
    }

    /// Asks for the trips that are due, and returns the last of them.
    fn ask_for_due_trips(&mut self, context: &mut RoutingContext) -> Option<TripId> {
        let (now, mut last) = (context.state.clock.now(), None);
        while self.upcoming.peek().is_some_and(|next| next.0.due <= now) {
            let Some(Reverse(next @ NextDeparture { schedule: id, number, due, .. })) = self.upcoming.pop() else {
                break;
            };
            self.queue_departure(id, Some(&next));
            let schedule = self.schedules.get(id);
            let (route, drawn) = (schedule.routes.draw(&mut self.random), schedule.types.draw(&mut self.random));
            let Some(index) = schedule.types.0[drawn].0 else { continue };
            let timetable = &self.schedules.timetable;
            let given = timetable.types.get(index).filter(|_| id.index() < timetable.schedules.len());
            let type_id = VehicleTypeId::from_index(given.map_or(index, |_| VehicleKind::ALL.len() + index));
            let driver = draw_driver(context, type_id);
            let driver =
                given.map_or(driver, |given| driver.as_given(given, given.speed_factor.draw(&mut self.random)));
            let trip = context.state.ledger.ask(
                type_id,
                TripSource::Scheduled { schedule: id, number },
                due.max(now.saturating_sub(1)),
            );
            self.unplaced.push(WaitingTrip { trip, driver, route, entrance: None });
            last = Some(trip.id);
        }
        last
    }

    pub(super) fn update(&mut self, context: &mut RoutingContext) {
        self.ask_for_due_trips(context);
        let clock = context.state.clock;
        if self.unplaced.is_empty() && (self.entrances.is_empty() || !clock.now().is_multiple_of(clock.ticks(RETRY_S)))
        {
            return;
        }
        let Self { schedules, unplaced, entrances, unservable, given, driven, .. } = self;
        let RoutingContext { network, state, planner, random } = context;
        let schedule_of = |waiting: &WaitingTrip| match waiting.trip.source {
            TripSource::Scheduled { schedule, .. } => schedules.get(schedule),
            _ => unreachable!("only scheduled trips wait here"),
        };
        for waiting in unplaced.drain(..) {
            let (course, class) =
                (schedule_of(&waiting).routes.0[waiting.route].0.0, state.vehicles.types()[waiting.trip.type_id].class);
            let drive = || given.drive(network, planner.router(), schedules.course(course), class);
            match driven.entry((course, class)).or_insert_with(drive).edges.first() {
                Some(&edge) => entrances.entry(edge).or_default().push_back(waiting),
                None => {
                    if unservable.is_empty() {
                        let name = &schedule_of(&waiting).name;
                        log::warn!("no road on the route of {name:?} can hold its vehicle; such trips never start");
                    }
                    unservable.push(waiting);
                }
            }
        }
        entrances.retain(|_, queue| {
            let mut start = |waiting: &mut WaitingTrip| {
                let (schedule, class) = (schedule_of(waiting), state.vehicles.types()[waiting.trip.type_id].class);
                let ((course, stops), _) = &schedule.routes.0[waiting.route];
                let entry = ScheduledEntry {
                    trip: waiting.trip,
                    driver: waiting.driver,
                    schedule,
                    course: &driven[&(*course, class)],
                    stops,
                };
                let entrance = waiting.entrance.get_or_insert_with(|| entry.entrance(network, state).into());
                entry.try_to_start(network, state, (given, entrance), random)
            };
            while queue.pop_front_if(&mut start).is_some() {}
            !queue.is_empty()
        });
    }
}
