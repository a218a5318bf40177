//! The steps through the door of a building or a bus, which are drawn but not simulated.
//!
//! A person who goes in has already left the crowd. One who comes out already stands at the threshold, unseen, so
//! that its place is free when it gets there.

use std::collections::VecDeque;

use glam::{DVec3, FloatExt, Vec2};

use super::view::{DoorwayView, PersonView};
use crate::roads::streetside::THRESHOLD_M;
use crate::traffic::clock::{Tick, TickClock};

/// The time that a person takes between a threshold and the place, this far inside, where it is out of sight.
pub(super) const PASSAGE_S: f32 = 1.4;
const INSIDE_M: f64 = 1.1;
/// A door is shut this long after somebody has come out of it.
const SHUT_AFTER_S: f32 = 0.8;
/// An open doorway is drawn this far in front of its wall, which is clear of the door's own panels and handle.
const WALL_TO_OPENING_M: f64 = 0.14;
/// The list has room for this many passages from the start, so that a steady tick does not allocate.
const USUAL_PASSAGES: usize = 256;

/// One person's way between a threshold and the inside.
#[derive(Clone, Copy)]
pub(super) struct DoorPassage {
    /// The person as it is at the threshold.
    pub person: PersonView,
    /// The doorway as it is when the passage starts.
    pub doorway: DoorwayView,
    pub is_entering: bool,
    pub started: Tick,
}

/// The passages that are under way, in the order in which they started.
pub(super) struct DoorPassages(VecDeque<DoorPassage>);

/// The door behind a building's threshold and up its step, as it begins to open for one person.
pub(super) fn doorway_behind((threshold, step_m): (DVec3, f32), inward: Vec2, is_entering: bool) -> DoorwayView {
    DoorwayView {
        sill: threshold + (inward * (THRESHOLD_M - WALL_TO_OPENING_M) as f32).extend(step_m).as_dvec3(),
        inward,
        is_of_bus: false,
        open_for_s: 0.0,
        shut_in_s: PASSAGE_S + if is_entering { 0.0 } else { SHUT_AFTER_S },
    }
}

impl DoorPassage {
    fn doorway(&self, clock: TickClock) -> DoorwayView {
        let (elapsed_s, DoorwayView { open_for_s, shut_in_s, .. }) = (clock.seconds_since(self.started), self.doorway);
        DoorwayView { open_for_s: open_for_s + elapsed_s, shut_in_s: shut_in_s - elapsed_s, ..self.doorway }
    }

    /// The place at a time after the start. The path is a parabola that meets the doorway square on.
    fn position(&self, elapsed_s: f32) -> DVec3 {
        let done = f64::from(elapsed_s / PASSAGE_S).min(1.0);
        // A person who comes out slows down, since its walk starts from rest.
        let share = if self.is_entering { done } else { 1.0 - done * done * (3.0 - 2.0 * done) };
        let (sill, inward) = (self.doorway.sill, self.doorway.inward.extend(0.0).as_dvec3());
        let (bend, inside) = (sill + inward * (INSIDE_M / 4.0), sill + inward * INSIDE_M);
        let plan = self.person.position.lerp(bend, share).lerp(bend.lerp(inside, share), share);
        plan.with_z(self.person.position.z.lerp(sill.z, (2.0 * share).min(1.0)))
    }

    fn figure(&self, clock: TickClock) -> Option<PersonView> {
        const SAMPLE_S: f32 = 0.05;
        let elapsed_s = clock.seconds_since(self.started);
        let (position, next) = (self.position(elapsed_s), self.position(elapsed_s + SAMPLE_S));
        let velocity = (next - position).truncate().as_vec2() / SAMPLE_S;
        let from_threshold_m = position.distance(self.person.position) as f32;
        (clock.now() < self.started + clock.ticks(PASSAGE_S)).then(|| PersonView {
            position,
            velocity,
            heading: velocity.normalize_or(self.person.heading),
            walked_m: self.person.walked_m + if self.is_entering { from_threshold_m } else { -from_threshold_m },
            opacity: 1.0,
            doorway: Some(self.doorway(clock)),
            ..self.person
        })
    }
}

impl Default for DoorPassages {
    fn default() -> Self {
        Self(VecDeque::with_capacity(USUAL_PASSAGES))
    }
}

impl DoorPassages {
    /// Adds a passage that starts now, and forgets those that are over.
    pub(super) fn start(&mut self, passage: DoorPassage, clock: TickClock) {
        while self.0.pop_front_if(|old| clock.seconds_since(old.started) > PASSAGE_S + SHUT_AFTER_S).is_some() {}
        self.0.push_back(passage);
    }

    pub(super) fn figures(&self, clock: TickClock) -> impl Iterator<Item = PersonView> {
        self.0.iter().filter_map(move |passage| passage.figure(clock))
    }

    /// The doors of buildings that are open.
    pub(super) fn open_doors(&self, clock: TickClock) -> impl Iterator<Item = DoorwayView> {
        self.0.iter().map(move |passage| passage.doorway(clock)).filter(|it| !it.is_of_bus && it.shut_in_s > 0.0)
    }
}
