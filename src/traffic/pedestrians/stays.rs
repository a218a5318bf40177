//! What a person does at the end of a walk that ends in the open: it lingers or waits for a bus, and then goes on.

use fastrand::Rng;
use glam::{DVec3, Vec2};

use super::bus_calls::BusCalls;
use super::crowd::Crowd;
use super::person::{PersonId, Stride};
use super::route_search::{RouteSearch, write_way_to_bus};
use super::walk::turned_toward;
use crate::roads::streetside::DoorKind;
use crate::traffic::traffic_state::TrafficState;

/// A person lingers for a time that is drawn from this range. It is short, since a vehicle may be waiting to turn there.
const LINGER_S: [f32; 2] = [2.0, 12.0];
/// A person who has waited this long for a bus walks instead.
const BUS_PATIENCE_S: f32 = 200.0;
/// The periods between the decisions of a person who stays, and the angle by which it turns in each of them.
const PERIODS_WHEN_STAYING: u64 = 3;
const TURN_PER_DECISION_RAD: f32 = 0.9;

/// What a person who stays reads and changes, besides the crowd and the traffic.
pub(super) struct StayContext<'a> {
    pub calls: &'a BusCalls,
    pub search: &'a mut RouteSearch,
    pub random: &'a mut Rng,
    pub period_ticks: u64,
    /// Whether there are more people than are wanted, and no building that they could go into.
    pub must_leave: bool,
}

/// Keeps a person where it is, or starts it on its next walk. Returns false if it has nowhere to go.
pub(super) fn decide_stay(
    context: &mut StayContext,
    state: &mut TrafficState,
    crowd: &mut Crowd,
    id: PersonId,
) -> bool {
    let (person, clock, random) = (&mut crowd.people[id], state.clock, &mut *context.random);
    person.z_offset_m = person.z_offset_after_m(clock.seconds_since(crowd.strides[id].since));
    let place = crowd.strides[id].position(clock);
    let position: DVec3 = place.extend(person.origin.z + f64::from(person.segment.z_at(person.to_local(place))));
    let is_in_queue = person.ends[1] == DoorKind::BusQueue;
    let stay_s = || if is_in_queue { BUS_PATIENCE_S } else { LINGER_S[0] + (LINGER_S[1] - LINGER_S[0]) * random.f32() };
    let until = *person.stays_until.get_or_insert_with(|| clock.after({ stay_s }()));
    let bus = is_in_queue.then(|| context.calls.hold_near(state, place)).flatten();
    let walkways = state.pedestrian_claims.walkways();
    if let Some((door, _)) = bus {
        write_way_to_bus(walkways, position, &door, &mut person.route);
        person.walk_on_from(position, position, (None, DoorKind::Bus));
    } else if clock.now() >= until {
        let Some(from) = person.destination.filter(|_| !context.must_leave) else { return false };
        let Some(to) = context.search.find(walkways, &walkways.doors[from], random, &mut person.route) else {
            return false;
        };
        person.walk_on_from(position, walkways.doors[from].threshold.position, (Some(to), walkways.doors[to].kind));
    }
    // The last steps led away from the road, and a person who stays turns to face it.
    let facing = if person.stays_until.is_some() { -person.segment.along } else { person.segment.along };
    person.headings = [person.headings[1], turned_toward(person.headings[1], facing, TURN_PER_DECISION_RAD)];
    let until =
        clock.now() + context.period_ticks * if person.stays_until.is_some() { PERIODS_WHEN_STAYING } else { 1 };
    crowd.strides[id] = Stride { start: place, velocity: Vec2::ZERO, z: position.z as f32, since: clock.now(), until };
    crowd.grid.update(id, &crowd.strides[id], clock);
    true
}
