//! A person as it is drawn and exported, and the open door that it may be passing through.

use glam::{DVec3, Vec2};

use super::person::{Person, PersonFadeIn, Stride};
use super::walk::DECISION_PERIOD_S;
use crate::roads::streetside::Walkways;
use crate::traffic::clock::TickClock;

/// A person who sets out in the open fades in over this time.
const FADE_IN_S: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PersonView {
    /// The number of the person, which is never reused.
    pub id: u64,
    /// The point on the ground under the person.
    pub position: DVec3,
    pub velocity: Vec2,
    /// The unit vector that the person faces.
    pub heading: Vec2,
    /// The distance walked so far, which sets the phase of the legs.
    pub walked_m: f32,
    /// The opacity, which is 0 while the person is still drawn coming through its door, and rises from 0 if it sets
    /// out in the open.
    pub opacity: f32,
    /// The doorway that the person is passing through, which frames as much of it as is inside.
    pub doorway: Option<DoorwayView>,
}

/// An open door.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoorwayView {
    /// The middle of the sill, and the unit vector that leads in.
    pub sill: DVec3,
    pub inward: Vec2,
    pub is_of_bus: bool,
    /// The time since the door began to open, and the time until it is shut.
    pub open_for_s: f32,
    pub shut_in_s: f32,
}

impl PersonView {
    pub(super) fn new(walkways: &Walkways, person: &Person, stride: &Stride, clock: TickClock) -> Self {
        let (position, segment) = (stride.position(clock), person.segment);
        let (local, elapsed_s) = (person.to_local(position), clock.seconds_since(stride.since));
        let drop_m = person.claim.map_or(0.0, |claim| walkways.crossings[claim.crossing].drop_m(position));
        let opacity = match person.fade_in {
            PersonFadeIn::AtOnce => 1.0,
            PersonFadeIn::FadingFrom(tick) => (clock.seconds_since(tick) / FADE_IN_S).min(1.0),
            PersonFadeIn::ThroughDoorUntil(tick) => f32::from(clock.now() >= tick),
        };
        let turned = (elapsed_s / DECISION_PERIOD_S).min(1.0);
        Self {
            id: person.number,
            position: position
                .extend(person.origin.z + f64::from(segment.z_at(local) + person.z_offset_after_m(elapsed_s) - drop_m)),
            velocity: stride.velocity,
            heading: person.headings[0].lerp(person.headings[1], turned).normalize_or(person.headings[1]),
            walked_m: person.walked_m + stride.velocity.length() * elapsed_s,
            opacity,
            doorway: None,
        }
    }
}
