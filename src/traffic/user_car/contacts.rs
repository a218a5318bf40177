//! Keeps the user's car out of everything else, and counts its contacts.
//!
//! Only the user's car is moved. An AI vehicle that was pushed could leave the path that keeps it clear of the others.

use std::ops::Range;

use glam::{DVec2, Vec2};
use serde::Serialize;

use super::chassis::{BODY, Chassis};
use crate::geom::OrientedBox;
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::ids::TripId;

/// The body passes over anything that is lower than this, such as a kerb.
const GROUND_CLEARANCE_M: f64 = 0.32;
/// The most obstacles that the car is moved out of in one step.
const MAX_RESOLUTIONS: usize = 6;
/// A slower touch than this is not counted.
const NOTICEABLE_M_S: f32 = 0.2;
/// Touches of one body count as one contact, until there has been none for this long.
const SAME_CONTACT_S: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BodyKind {
    Fixed,
    Parked,
    Vehicle(TripId),
    Person(u64),
}

/// Something near the car that it can hit, as it is at the end of the tick.
#[derive(Clone, Debug)]
pub(super) struct NearbyBody {
    pub kind: BodyKind,
    pub footprint: OrientedBox,
    pub heights_m: Range<f64>,
    pub velocity: Vec2,
}

impl NearbyBody {
    /// Whether the car's body would meet this one at a place, and pass neither over nor under it.
    pub(super) fn is_level_with(&self, chassis: &Chassis, place: DVec2) -> bool {
        let level_z = chassis.level_at(place);
        self.heights_m.end > level_z + GROUND_CLEARANCE_M && self.heights_m.start < level_z + f64::from(BODY.height_m)
    }
}

/// The contacts of the user's car since the run began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct ContactCounts {
    /// The contacts with anything.
    pub contacts: u32,
    /// The contacts with vehicles, moving or parked.
    pub vehicle_contacts: u32,
    /// The contacts with people.
    pub person_contacts: u32,
    /// The contacts in which the other vehicle was closing faster than the user's car.
    pub times_hit: u32,
}

#[derive(Default)]
pub(super) struct Contacts {
    pub counts: ContactCounts,
    /// The bodies that have been touched lately, each with the ticks of its first and its last touch.
    recent: Vec<(BodyKind, [Tick; 2])>,
}

impl Contacts {
    /// Moves the car out of the bodies as they are `left_s` before the tick ends.
    pub(super) fn resolve(&mut self, chassis: &mut Chassis, bodies: &[NearbyBody], left_s: f32, clock: TickClock) {
        for round in 0..MAX_RESOLUTIONS {
            let own = chassis.footprint();
            // The last rounds are for fixed bodies alone, so that no vehicle can push the car through a wall.
            let bodies = bodies.iter().filter(|body| round < MAX_RESOLUTIONS / 2 || body.kind == BodyKind::Fixed);
            let touched = bodies.filter_map(|body| {
                let penetration = own.penetration(&body.footprint.moved(-body.velocity * left_s))?;
                let is_level = body.is_level_with(chassis, penetration.point);
                // A person stops the car, but cannot push it.
                let is_solid =
                    !matches!(body.kind, BodyKind::Person(_)) || chassis.velocity().dot(penetration.normal) < 0.0;
                (is_level && is_solid).then_some((penetration, body.kind, body.velocity))
            });
            let Some((penetration, kind, velocity)) = touched.max_by(|a, b| a.0.depth_m.total_cmp(&b.0.depth_m)) else {
                return;
            };
            let was_hit = velocity.dot(penetration.normal) > -chassis.velocity().dot(penetration.normal);
            if chassis.collide(penetration, velocity) > NOTICEABLE_M_S {
                self.count(kind, was_hit, clock);
            }
        }
    }

    /// The trips of the vehicles that the car first touched on this tick.
    pub(super) fn newly_struck(&self, now: Tick) -> impl Iterator<Item = TripId> {
        self.recent.iter().filter_map(move |&(kind, [first, _])| match kind {
            BodyKind::Vehicle(trip) if first == now => Some(trip),
            _ => None,
        })
    }

    fn count(&mut self, kind: BodyKind, was_hit: bool, clock: TickClock) {
        self.recent.retain(|&(_, [_, last])| clock.seconds_since(last) < SAME_CONTACT_S);
        if let Some((_, [_, last])) = self.recent.iter_mut().find(|(recent, _)| *recent == kind) {
            *last = clock.now();
            return;
        }
        self.recent.push((kind, [clock.now(); 2]));
        self.counts.contacts += 1;
        self.counts.vehicle_contacts += u32::from(matches!(kind, BodyKind::Vehicle(_) | BodyKind::Parked));
        self.counts.person_contacts += u32::from(matches!(kind, BodyKind::Person(_)));
        self.counts.times_hit += u32::from(was_hit && matches!(kind, BodyKind::Vehicle(_)));
    }
}
