//! A person as it is drawn and exported.

use glam::{DVec3, Vec2};

use super::person::{Person, Stride};
use super::walk::DECISION_PERIOD_S;
use crate::roads::streetside::{DoorKind, Walkways};
use crate::traffic::clock::TickClock;

/// A person steps out of a doorway in this time, and into one over this distance.
const EMERGE_S: f32 = 0.5;
const VANISH_M: [f32; 2] = [0.3, 0.8];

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
    /// The opacity, which is below 1 only at the door of a building or a bus.
    pub opacity: f32,
}

impl PersonView {
    pub(super) fn new(walkways: &Walkways, person: &Person, stride: &Stride, clock: TickClock) -> Self {
        let (position, segment) = (stride.position(clock), person.segment);
        let (local, elapsed_s) = (person.to_local(position), clock.seconds_since(stride.since));
        let drop_m = person.claim.map_or(0.0, |claim| walkways.crossings[claim.crossing].drop_m(position));
        let door = person.route.last().filter(|_| matches!(person.ends[1], DoorKind::Building | DoorKind::Bus));
        let to_door_m = door.map_or(f32::MAX, |door| door.position.truncate().distance(local));
        // Those who are there before the first tick do not fade in.
        let emerged = if person.started > 0 { clock.seconds_since(person.started) / EMERGE_S } else { 1.0 };
        let turned = (elapsed_s / DECISION_PERIOD_S).min(1.0);
        Self {
            id: person.number,
            position: position
                .extend(person.origin.z + f64::from(segment.z_at(local) + person.z_offset_after_m(elapsed_s) - drop_m)),
            velocity: stride.velocity,
            heading: person.headings[0].lerp(person.headings[1], turned).normalize_or(person.headings[1]),
            walked_m: person.walked_m + stride.velocity.length() * elapsed_s,
            opacity: emerged.min((to_door_m - VANISH_M[0]) / (VANISH_M[1] - VANISH_M[0])).clamp(0.0, 1.0),
        }
    }
}
