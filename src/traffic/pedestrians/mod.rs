//! The people who walk between doors, bus stops and parks on the pavements, footpaths and crossings.
//!
//! Each decides up to five times a second, and walks straight in between. Drivers know of them only through the
//! [claims](super::state::pedestrian_claims). They draw their own random numbers.

mod bus_calls;
mod crowd;
mod doorways;
mod kerb;
mod neighbour_grid;
mod person;
mod population;
mod route_changes;
mod route_search;
mod stays;
mod turning_areas;
mod view;
mod walk;

use fastrand::Rng;
use glam::{DVec2, Vec2};
use smallvec::SmallVec;

use self::bus_calls::BusCalls;
use self::crowd::Crowd;

use self::doorways::{DoorPassage, DoorPassages, PASSAGE_S, doorway_behind};
use self::neighbour_grid::NeighbourBuffer;
use self::person::{Person, PersonFadeIn, PersonId, Stride};
#[cfg(any(test, feature = "viewer"))]
pub(crate) use self::population::PEOPLE_SIGHT_M;
use self::population::{Population, is_in_use};
use self::route_changes::{give_up_crossing, renumber, skip_ahead};
use self::route_search::RouteSearch;
use self::stays::{StayContext, decide_stay};
use self::turning_areas::TurningArea;
pub(crate) use self::view::{DoorwayView, PersonView};
use self::walk::{DECISION_PERIOD_S, WalkContext, decide_stride};
use super::clock::Tick;
use super::model::walking::FREE_SPEED_M_S;
use super::settings::TimeOfDay;
use super::traffic_state::TrafficState;
use crate::geom::{Id, IdVec};
use crate::roads::Network;
use crate::roads::streetside::{DoorId, DoorKind, WalkwayId};

/// The slots take turns to decide in blocks of this many, which share cache lines.
const BLOCK_SLOTS: usize = 32;
/// Each tick starts at most this many walks, and one more for every so many people.
const STARTS_PER_TICK: u32 = 2;
const PEOPLE_PER_EXTRA_START: u32 = 1000;
/// Each tick places at most this many people in mid-walk, each of which takes a search.
const FILLS_PER_TICK: usize = 24;
/// People's speeds differ from the mean by up to this share.
const SPEED_SPREAD: f32 = 0.25;
/// Nobody leaves a door while someone is this near to it.
const DOOR_CLEARANCE_M: f32 = 1.0;
/// A person who has waited this long at one kerb goes elsewhere, since a jam may stand on a crossing for any time.
const KERB_PATIENCE_S: f32 = 170.0;

/// Whether a walk begins at its door, or is already under way.
#[derive(Clone, Copy)]
enum WalkStart {
    /// The doorway is given if it is that of a bus.
    AtDoor(Option<DoorwayView>),
    PartWay,
}

pub(crate) struct Pedestrians {
    crowd: Crowd,
    population: Population,
    search: RouteSearch,
    random: Rng,
    /// The place that an endless world's people stay round.
    focus: Option<DVec2>,
    /// The people who have a claim on a crossing, and some who had.
    on_crossings: Vec<PersonId>,
    turning_areas: SmallVec<[TurningArea; 16]>,
    calls: BusCalls,
    passages: DoorPassages,
    /// The tick before which nobody gets off a bus.
    next_alighting: Tick,
    boardings: u64,
    walks_started: u64,
    walks_finished: u64,
    longest_wait_s: f32,
}

/// Counts of the people on foot.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(crate) struct PedestrianCounts {
    pub walking: u32,
    pub arrived: u64,
    /// The people who have got on a bus.
    pub boarded: u64,
    /// The longest that anyone has waited at one kerb.
    pub longest_wait_s: f32,
}

impl Pedestrians {
    /// Fills a bounded network with people. An endless one waits for its focus.
    pub(super) fn new(network: &Network, state: &TrafficState, seed: u64) -> Self {
        const STREAM: u64 = 0x5745_4C4B;
        let walkways = state.pedestrian_claims.walkways();
        let mut people = Self {
            crowd: Crowd::default(),
            population: Population::new(&state.settings),
            search: RouteSearch::new(walkways),
            random: Rng::with_seed(seed ^ STREAM),
            focus: None,
            on_crossings: Vec::new(),
            turning_areas: SmallVec::new(),
            calls: BusCalls::default(),
            passages: DoorPassages::default(),
            next_alighting: 0,
            boardings: 0,
            walks_started: 0,
            walks_finished: 0,
            longest_wait_s: 0.0,
        };
        if network.regions.is_empty() {
            people.population.use_doors((walkways, &state.settings), None, |_| true, &mut people.random);
            people.fill(state, usize::MAX);
        }
        people
    }

    pub(super) fn counts(&self) -> PedestrianCounts {
        PedestrianCounts {
            walking: self.crowd.count(),
            arrived: self.walks_finished,
            boarded: self.boardings,
            longest_wait_s: self.longest_wait_s,
        }
    }

    /// The views of the people at whose positions `is_shown` holds.
    pub(super) fn views(
        &self,
        state: &TrafficState,
        is_shown: impl Fn(DVec2) -> bool,
    ) -> impl Iterator<Item = PersonView> {
        let (crowd, walkways) = (&self.crowd, state.pedestrian_claims.walkways());
        let shown = crowd.ids().filter(move |&id| is_shown(crowd.strides[id].start));
        shown.map(|id| PersonView::new(walkways, &crowd.people[id], &crowd.strides[id], state.clock))
    }

    /// The figures of the people who are stepping through a door, which are drawn in place of their views.
    pub(super) fn figures_in_doorways(&self, state: &TrafficState) -> impl Iterator<Item = PersonView> {
        self.passages.figures(state.clock)
    }

    pub(super) fn open_doors(&self, state: &TrafficState) -> impl Iterator<Item = DoorwayView> {
        self.passages.open_doors(state.clock).chain(self.calls.open_doors(state))
    }

    /// Sets the place that an endless world's people stay round. Before the first tick, they are placed there at once.
    pub(super) fn set_focus(&mut self, network: &Network, state: &TrafficState, focus: DVec2) {
        self.focus = Some(focus).filter(|_| !network.regions.is_empty());
        if state.clock.now() == 0 {
            self.follow_focus(state);
            self.fill(state, usize::MAX);
        }
    }

    pub(super) fn set_time_of_day(&mut self, time: TimeOfDay) {
        self.population.time_of_day = self.population.time_of_day.and(Some(time));
    }

    pub(super) fn step(&mut self, network: &Network, state: &mut TrafficState) {
        self.population.time_of_day = self.population.time_of_day.map(|time| time.advanced_by(state.settings.step_s));
        if state.pedestrian_claims.walkways().doors.is_empty() {
            return;
        }
        let (now, period_ticks) = (state.clock.now(), state.clock.ticks(DECISION_PERIOD_S));
        if (now - 1).is_multiple_of(period_ticks) {
            self.crowd.grid.sort(&self.crowd.strides, state.clock);
            self.publish_claims(network, state);
            self.calls.update(state, &mut self.random);
        }
        let slots = self.crowd.people.len();
        let blocks = ((now % period_ticks) as usize * BLOCK_SLOTS..slots).step_by(period_ticks as usize * BLOCK_SLOTS);
        for id in blocks.flat_map(|first| first..slots.min(first + BLOCK_SLOTS)).map(PersonId::from_index) {
            if self.crowd.strides[id].until <= now && !self.decide(network, state, id, period_ticks) {
                self.crowd.free_slot(id);
            }
        }
        self.follow_focus(state);
        self.fill(state, FILLS_PER_TICK);
        self.start_walks(state);
    }

    /// Returns whether the person is still out.
    #[inline]
    fn decide(&mut self, network: &Network, state: &mut TrafficState, id: PersonId, period_ticks: u64) -> bool {
        let (person, place) = (&self.crowd.people[id], self.crowd.strides[id].start);
        if self.population.is_left_behind(place) {
            return false;
        }
        // A person whose bus is gone, which only an edit or the user can cause, must not stay at the kerb.
        let bus = person.needs_bus().then(|| self.calls.hold_near(state, place));
        if matches!(bus, Some(None)) {
            return false;
        }
        if person.stays_until.is_none() {
            let had_claim = person.claim.is_some();
            if person.waiting_s > KERB_PATIENCE_S {
                let place = self.crowd.strides[id].position(state.clock);
                give_up_crossing(
                    state.pedestrian_claims.walkways(),
                    (&mut self.search, &mut self.random),
                    &mut self.crowd.people[id],
                    place,
                );
            }
            let context = &mut WalkContext { network, state, turning_areas: &self.turning_areas, period_ticks };
            let is_walking = decide_stride(context, &mut self.crowd, id);
            let Person { claim, waiting_s, ends: [_, end], .. } = self.crowd.people[id];
            self.longest_wait_s = self.longest_wait_s.max(waiting_s);
            self.on_crossings.extend((!had_claim && claim.is_some()).then_some(id));
            if is_walking {
                return true;
            }
            self.walks_finished += u64::from(end != DoorKind::Bus);
            self.boardings += u64::from(end == DoorKind::Bus);
            if matches!(end, DoorKind::Building | DoorKind::Bus) {
                let Person { origin, destination, segment, .. } = self.crowd.people[id];
                let step_m = destination.map_or(0.0, |door| state.pedestrian_claims.walkways().doors[door].step_m);
                let of_building =
                    doorway_behind((origin + segment.ends[1].position.as_dvec3(), step_m), segment.along, true);
                let of_bus = bus.flatten().filter(|_| end == DoorKind::Bus);
                self.start_passage(state, id, of_bus.map_or(of_building, |(_, doorway)| doorway), true);
                return false;
            }
        }
        let must_leave =
            !self.population.has_buildings() && self.crowd.count() > self.population.wanted(&state.settings);
        let context = &mut StayContext {
            calls: &self.calls,
            search: &mut self.search,
            random: &mut self.random,
            period_ticks,
            must_leave,
        };
        decide_stay(context, state, &mut self.crowd, id)
    }

    /// Has a person who stands at a threshold step through the doorway there.
    fn start_passage(&mut self, state: &TrafficState, id: PersonId, doorway: DoorwayView, is_entering: bool) {
        let (walkways, clock) = (state.pedestrian_claims.walkways(), state.clock);
        let person = PersonView::new(walkways, &self.crowd.people[id], &self.crowd.strides[id], clock);
        self.passages.start(DoorPassage { person, doorway, is_entering, started: clock.now() }, clock);
    }

    /// Tells the drivers where on the crossings people are now, and which turning vehicles have room.
    fn publish_claims(&mut self, network: &Network, state: &mut TrafficState) {
        self.turning_areas.clear();
        self.turning_areas.extend(TurningArea::all(network, state));
        let (crowd, claims, clock) = (&self.crowd, &mut state.pedestrian_claims, state.clock);
        claims.vacate_all();
        self.on_crossings.retain(|&id| {
            let Some(claim) = crowd.people[id].claim else { return false };
            let position_m = claims.walkways().crossings[claim.crossing].position_m(crowd.strides[id].position(clock));
            claims.occupy(claim.crossing, position_m, claim.is_along_axis);
            true
        });
        for area in self.turning_areas.iter().filter(|area| area.is_waiting) {
            // Nobody walks from beyond the margin into the area in one stride, and few start within the margin.
            let mut near = crowd.strides.iter().filter(|stride| area.is_near(stride.start) && stride.is_somebody());
            if !near.any(|stride| area.contains(stride.position(clock)) || area.contains(stride.end(clock))) {
                claims.allow_turn(area.vehicle);
            }
        }
    }

    fn follow_focus(&mut self, state: &TrafficState) {
        let Some(focus) = self.focus.filter(|&focus| self.population.must_recentre(focus)) else { return };
        let before = self.population.centre();
        let is_new = |door: DVec2| before.is_none() || !is_in_use(before, door);
        let walkways = state.pedestrian_claims.walkways();
        self.population.use_doors((walkways, &state.settings), Some(focus), is_new, &mut self.random);
        for id in self.crowd.strides.ids() {
            if self.crowd.strides[id].is_somebody() && self.population.is_left_behind(self.crowd.strides[id].start) {
                self.crowd.free_slot(id);
            }
        }
    }

    /// Places up to `most` of the people who are owed to doors that have just come into use.
    fn fill(&mut self, state: &TrafficState, most: usize) {
        for _ in 0..most {
            let Some(door) = self.population.to_fill.pop() else { return };
            // A usual number is a density, which people who have walked out of the area must not thin.
            if state.settings.pedestrians.is_none_or(|wanted| self.crowd.count() < wanted) {
                self.start_walk(state, door, WalkStart::PartWay);
            }
        }
    }

    /// Has people get off buses and leave their doors, in place of those who have gone in.
    fn start_walks(&mut self, state: &mut TrafficState) {
        let wanted = self.population.wanted(&state.settings);
        let missing = wanted.saturating_sub(self.crowd.count() + self.population.to_fill.len() as u32);
        for _ in 0..missing.min(STARTS_PER_TICK + wanted / PEOPLE_PER_EXTRA_START) {
            let threshold_of = |door: DoorId| state.pedestrian_claims.walkways().doors[door].threshold.position;
            let is_free = |door: DoorId| {
                let (place, buffer) = (threshold_of(door), &mut NeighbourBuffer::default());
                let near =
                    self.crowd.grid.near((place.truncate(), place.z as f32), (Vec2::ZERO, None), state.clock, buffer);
                is_in_use(self.population.centre(), place.truncate())
                    && near.iter().all(|other| other.offset.length() > DOOR_CLEARANCE_M)
            };
            // The grid shows a newcomer only after its next sort, so one person at most gets off in each period.
            let may_alight = state.clock.now() >= self.next_alighting;
            if let Some(door) = may_alight.then(|| self.calls.door_to_alight_by(state, is_free)).flatten() {
                let place = threshold_of(door).truncate();
                self.next_alighting = state.clock.after(DECISION_PERIOD_S);
                self.calls.count_alighted(door);
                let doorway = self.calls.hold_near(state, place).map(|(_, doorway)| doorway);
                self.start_walk(state, door, WalkStart::AtDoor(doorway));
            } else if let Some(door) = self.population.draw_door(&mut self.random).filter(|&door| is_free(door)) {
                self.start_walk(state, door, WalkStart::AtDoor(None));
            }
        }
    }

    fn start_walk(&mut self, state: &TrafficState, door: DoorId, start: WalkStart) {
        let (walkways, random, id) = (state.pedestrian_claims.walkways(), &mut self.random, self.crowd.take_slot());
        let person = &mut self.crowd.people[id];
        let Some(to) = self.search.find(walkways, &walkways.doors[door], random, &mut person.route) else {
            return self.crowd.free_slot(id);
        };
        let origin = walkways.doors[door].threshold.position;
        *person = Person {
            number: self.walks_started,
            fade_in: if state.clock.now() == 0 {
                PersonFadeIn::AtOnce
            } else {
                PersonFadeIn::FadingFrom(state.clock.now())
            },
            desired_speed_m_s: FREE_SPEED_M_S * (1.0 + SPEED_SPREAD * (random.f32() - random.f32())),
            // Most people keep to the right.
            liked_side: 0.2 - random.f32().sqrt(),
            origin,
            destination: Some(to),
            ends: [door, to].map(|end| walkways.doors[end].kind),
            route: std::mem::take(&mut person.route),
            walked_m: 2.0 * random.f32(),
            ..Person::default()
        };
        let is_part_way = matches!(start, WalkStart::PartWay);
        let along_m = if is_part_way { skip_ahead(walkways, person, random) } else { 0.0 };
        person.enter_segment(person.segment_index);
        let segment = person.segment;
        let (middle, half_width_m) = segment.middle_at(along_m);
        let local = middle + segment.along.perp() * (person.liked_side * half_width_m);
        let position = origin.truncate() + local.as_dvec2();
        if self.turning_areas.iter().any(|area| area.is_near(position))
            || state.user.is_within(|| position, DOOR_CLEARANCE_M)
        {
            return self.crowd.free_slot(id);
        }
        person.headings = [segment.along; 2];
        // A stride that is not yet confined to its segment must be too short to leave it.
        let has_room = is_part_way && along_m + 1.0 < segment.length_m && half_width_m > 0.5;
        let velocity = if has_room { segment.along * person.desired_speed_m_s } else { Vec2::ZERO };
        let (z, now) = (origin.z as f32 + segment.z_at(local), state.clock.now());
        self.crowd.strides[id] = Stride { start: position, velocity, z, since: now, until: now };
        self.walks_started += 1;
        if let (WalkStart::AtDoor(of_bus), DoorKind::Building | DoorKind::Bus) = (start, walkways.doors[door].kind) {
            let outside_at = state.clock.after(PASSAGE_S);
            self.crowd.people[id].fade_in = PersonFadeIn::ThroughDoorUntil(outside_at);
            self.crowd.strides[id].until = outside_at;
            let doorway =
                of_bus.unwrap_or(doorway_behind((origin, walkways.doors[door].step_m), -segment.along, false));
            self.start_passage(state, id, doorway, false);
        }
    }

    /// Moves everyone onto the walkways that `state` now has. `ids` translates from the old ones. Those whose way has
    /// changed are retired.
    pub(super) fn move_to(
        &mut self,
        network: &Network,
        state: &mut TrafficState,
        ids: &IdVec<WalkwayId, Option<WalkwayId>>,
    ) {
        let walkways = state.pedestrian_claims.walkways();
        for id in self.crowd.strides.ids() {
            let person = &mut self.crowd.people[id];
            if self.crowd.strides[id].is_somebody() && renumber(walkways, person, ids).is_none() {
                self.crowd.free_slot(id);
            }
        }
        self.search = RouteSearch::new(walkways);

        self.population.to_fill.clear();
        let is_empty = self.crowd.count() == 0;
        let centre = self.population.centre();
        if centre.is_some() || network.regions.is_empty() {
            self.population.use_doors((walkways, &state.settings), centre, |_| is_empty, &mut self.random);
        }
        self.publish_claims(network, state);
        self.calls.renew(state, &mut self.random);
    }
}
