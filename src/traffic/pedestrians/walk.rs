//! One person's decision: how far along its route it has come, whether it may cross, and its next velocity.
//!
//! A person's centre never leaves the segment that it is on, and it takes the next segment only from within the circle
//! that the two share. So a person without a claim is always on a walkway, which a vehicle reaches only
//! within a turning area.

use glam::{DVec2, Vec2};

use super::crowd::Crowd;
use super::kerb::ask_to_cross;
use super::person::{CrossingClaim, Person, PersonId, Stride};
use super::turning_areas::TurningArea;
use crate::roads::Network;
use crate::roads::streetside::{CrossingControl, DoorKind, PERSON_RADIUS_M};
use crate::traffic::model::walking::{ChosenVelocity, Walker};
use crate::traffic::state::user_presence::UserSighting;
use crate::traffic::traffic_state::TrafficState;

/// The least time between a person's decisions.
pub(super) const DECISION_PERIOD_S: f32 = 0.2;
/// The periods between the decisions of a person who sees nobody, who sees nobody in the way, and who stands.
const PERIODS_WHEN_ALONE: u64 = 4;
const PERIODS_WHEN_UNHINDERED: u64 = 3;
const PERIODS_WHEN_STANDING: u64 = 2;
/// A person who is held up skips a decision if it would still be this long from a collision at the next one.
const SPARE_TIME_S: f32 = 0.3;
const LOOK_AHEAD_M: f32 = 2.5;
/// A person looks for others round a point this far ahead.
const SIGHT_CENTRE_M: f32 = 1.2;

const ARRIVAL_M: f32 = 0.3;
/// A person asks to cross from this far before the place where the crossing starts.
const ASKING_M: f32 = 1.2;
/// The distance between the centres of strangers who wait together.
const WAITING_SPACING_M: f32 = 0.8;
/// A person who waits stands still once it is this near to its chosen spot, or has waited this long.
const AT_SPOT_M: f32 = 0.25;
const SETTLING_S: f32 = 4.0;
/// A person who waits steps aside from anyone who is too near until it has waited this long. Later comers do the rest.
const STEPPING_ASIDE_S: f32 = 9.0;
/// A person extends the green while it has further to go than the change of phase allows for.
const CLEARANCE_M: f32 = 8.0;
const UNHINDERED_SPEED_SHARE: f32 = 0.97;
/// Someone who gains less than this share of their speed is held up. After each of these times they keep this share of
/// their distance to others, as people turn sideways to pass, so no crowd can lock.
const BLOCKED_SPEED_SHARE: f32 = 0.15;
const SQUEEZE_AFTER_S: [(f32, f32); 2] = [(4.0, 0.0), (1.0, 0.7)];
/// The most that a person's speed rises, and that its body turns, in a second.
const ACCELERATION_M_S2: f32 = 2.0;
const TURN_RATE_RAD_S: f32 = 4.0;
/// Within these distances of the user's car and of its way, a person watches it, comes no nearer, and steps away.
const USER_NOTICE_M: f32 = 12.0;
const USER_CLEARANCE_M: f32 = 0.9;
const USER_ESCAPE_M: f32 = 0.45;

/// What one decision reads and changes, besides the crowd.
pub(super) struct WalkContext<'a> {
    pub network: &'a Network,
    pub state: &'a mut TrafficState,
    pub turning_areas: &'a [TurningArea],
    pub period_ticks: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum WalkStatus {
    Walking,
    WaitingAtKerb,
    Arrived,
}

/// Gives a person its next stride. Returns false if it has arrived instead.
pub(super) fn decide_stride(context: &mut WalkContext, crowd: &mut Crowd, id: PersonId) -> bool {
    let (clock, last) = (context.state.clock, crowd.strides[id]);
    let (position, elapsed_s) = (last.position(clock), clock.seconds_since(last.since));
    let person = &mut crowd.people[id];
    let (local, last_speed_m_s) = (person.to_local(position), last.velocity.length());
    person.walked_m += last_speed_m_s * elapsed_s;
    person.z_offset_m = person.z_offset_after_m(elapsed_s);
    let progress = advance_along_route(context, person, position);
    if progress == WalkStatus::Arrived {
        // The time since the last stride has been accounted for, and must not be counted again.
        crowd.strides[id] = Stride { start: position, since: clock.now(), ..last };
        return false;
    }
    let is_waiting = progress == WalkStatus::WaitingAtKerb;
    person.waiting_s = if is_waiting { person.waiting_s + elapsed_s } else { 0.0 };
    let (segment, walker) = (person.segment, walker_of(person, local, is_waiting));
    let (z, person_speed_m_s) = (person.origin.z as f32 + segment.z_at(local), person.desired_speed_m_s);

    let nearby = match walker.desired_speed_m_s > 0.0 || person.waiting_s < STEPPING_ASIDE_S {
        true => crowd.grid.near((position, z), (walker.wish * SIGHT_CENTRE_M, Some(id)), clock, &mut crowd.nearby),
        false => &[],
    };
    let period_s = clock.seconds(context.period_ticks as u32);
    let to_end_m = segment.length_m - segment.along_m(local) - segment.ends[1].half_width_m;
    let ChosenVelocity { velocity: chosen, free_m } = walker.choose(nearby);
    let mut velocity = chosen.clamp_length_max(last_speed_m_s + ACCELERATION_M_S2 * period_s);
    let is_unhindered = !is_waiting && velocity.dot(walker.wish) > UNHINDERED_SPEED_SHARE * walker.desired_speed_m_s;
    let is_blocked = !is_waiting && velocity.dot(walker.wish) < BLOCKED_SPEED_SHARE * walker.desired_speed_m_s;
    let periods = if walker.desired_speed_m_s == 0.0 || is_blocked && velocity == chosen {
        PERIODS_WHEN_STANDING
    } else if is_waiting || velocity != chosen {
        1
    } else {
        let most = match (is_unhindered, nearby.is_empty()) {
            (true, true) => PERIODS_WHEN_ALONE,
            (true, false) => PERIODS_WHEN_UNHINDERED,
            (false, _) => {
                (((free_m / chosen.length() - SPARE_TIME_S) / period_s) as u64).clamp(1, PERIODS_WHEN_UNHINDERED)
            }
        };
        most.min(1 + (to_end_m / (walker.desired_speed_m_s * period_s)) as u64)
    };
    let user = context.state.user.sighting().filter(|user| user.is_on_level(z.into()));
    let user =
        user.map(|user| (user, user.way_out(position))).filter(|&(_, (_, distance_m))| distance_m < USER_NOTICE_M);
    let periods = if user.is_some() { 1 } else { periods };
    if let Some((_, (outward, distance_m))) = user {
        velocity = match distance_m {
            ..USER_ESCAPE_M => outward * person_speed_m_s,
            // The part of the step that runs along the car takes the person round it.
            ..USER_CLEARANCE_M => velocity - outward * velocity.dot(outward).min(0.0),
            _ => velocity,
        };
    }
    let (person, duration_s) = (&mut crowd.people[id], period_s * periods as f32);
    person.blocked_s = (person.blocked_s + if is_blocked { duration_s } else { -duration_s }).max(0.0);

    let next = local + velocity * duration_s;
    let (middle, half_width_m) = segment.middle_at(segment.along_m(next));
    if next.distance_squared(middle) > half_width_m * half_width_m {
        let inside = middle + (next - middle).clamp_length_max(half_width_m);
        velocity = ((inside - local) / duration_s).clamp_length_max(person.desired_speed_m_s);
    }
    let steps_into = |(user, (_, distance_m)): (&UserSighting, (Vec2, f32))| {
        user.way_out(position + (velocity * duration_s).as_dvec2()).1 < USER_ESCAPE_M.min(distance_m)
    };
    if user.is_some_and(steps_into) || context.turning_areas.iter().any(|area| area.stops(position, velocity)) {
        velocity = Vec2::ZERO;
    }
    let facing =
        if is_waiting && velocity.length() < 0.3 { crossing_direction(person) } else { velocity + walker.wish * 0.6 };
    person.headings = [person.headings[1], turned_toward(person.headings[1], facing, TURN_RATE_RAD_S * period_s)];
    let until = clock.now() + periods * context.period_ticks;
    crowd.strides[id] = Stride { start: position, velocity, z, since: clock.now(), until };
    crowd.grid.update(id, &crowd.strides[id], clock);
    true
}

/// Moves a person on to the segments that it has reached, claiming and releasing crossings on the way.
fn advance_along_route(context: &mut WalkContext, person: &mut Person, position: DVec2) -> WalkStatus {
    let local = person.to_local(position);
    loop {
        let end = person.segment.ends[1];
        let to_end_m = end.position.truncate().distance(local);
        if person.is_on_last_segment() {
            // A place in the open may be taken, and then the person stops beside it.
            let is_near_enough =
                person.blocked_s > 0.0 && matches!(person.ends[1], DoorKind::Open | DoorKind::BusQueue);
            return if to_end_m < ARRIVAL_M || is_near_enough { WalkStatus::Arrived } else { WalkStatus::Walking };
        }
        let next_crossing = context.state.pedestrian_claims.walkways().crossing_of(end.walkway);
        if let Some(crossing) = next_crossing.filter(|_| person.claim.is_none()) {
            if to_end_m > end.half_width_m + ASKING_M && person.waiting_s == 0.0 {
                return WalkStatus::Walking;
            }
            if !ask_to_cross(context.network, context.state, crossing, person.waiting_s) {
                return WalkStatus::WaitingAtKerb;
            }
            let claims = &mut context.state.pedestrian_claims;
            let shape = &claims.walkways().crossings[crossing];
            let is_along_axis = shape.position_m(position) < shape.length_m / 2.0;
            claims.occupy(crossing, shape.position_m(position), is_along_axis);
            person.claim = Some(CrossingClaim { crossing, is_along_axis });
        }
        if to_end_m > end.half_width_m + 0.02 {
            person.claim.inspect(|&claim| extend_green(context.state, claim, position));
            return WalkStatus::Walking;
        }
        let z_before = person.segment.z_at(local);
        person.enter_segment(person.segment_index + 1);
        person.z_offset_m += z_before - person.segment.z_at(local);
        person.claim = person.claim.filter(|claim| Some(claim.crossing) == next_crossing);
    }
}

fn extend_green(state: &mut TrafficState, claim: CrossingClaim, position: DVec2) {
    let crossing = &state.pedestrian_claims.walkways().crossings[claim.crossing];
    let position_m = crossing.position_m(position);
    let to_go_m = if claim.is_along_axis { crossing.length_m - position_m } else { position_m };
    if matches!(crossing.control, CrossingControl::Signal { .. }) && to_go_m > CLEARANCE_M {
        state.signals.extend_green(crossing.junction, state.clock.now());
    }
}

/// The direction of the crossing that a person waits at.
fn crossing_direction(person: &Person) -> Vec2 {
    let [from, to] =
        [2, 3].map(|ahead| person.route[(person.segment_index + ahead).min(person.route.len() - 1)].position);
    (to - from).truncate().normalize_or(person.headings[1])
}

fn walker_of(person: &Person, local: Vec2, is_waiting: bool) -> Walker {
    let segment = person.segment;
    let along_m = segment.along_m(local);
    let (mut goal, goal_half_width_m) = segment.middle_at(along_m + LOOK_AHEAD_M);
    let mut desired_speed_m_s = person.desired_speed_m_s;
    if is_waiting {
        // People wait side by side toward the kerb, which leaves the back of the pavement free.
        let (end, across) = (segment.ends[1], crossing_direction(person));
        let beside = (person.number % 5) as f32 * 0.4 - 0.8;
        goal = end.position.truncate()
            + (across * (1.0 - beside * beside).sqrt() + across.perp() * beside) * end.half_width_m * 0.9;
        let is_settled = goal.distance(local) < AT_SPOT_M || person.waiting_s > SETTLING_S;
        desired_speed_m_s = if is_settled { 0.0 } else { desired_speed_m_s.min(goal.distance(local) / 0.7) };
    } else {
        goal += segment.along.perp() * (person.liked_side * goal_half_width_m);
    }
    let (middle, half_width_m) = segment.middle_at(along_m);
    let left_m = segment.along.perp_dot(local - middle);
    let squeeze = SQUEEZE_AFTER_S.into_iter().find(|&(after_s, _)| person.blocked_s > after_s);
    let walking_spacing_m = (2.0 * PERSON_RADIUS_M + 0.05) * squeeze.map_or(1.0, |(_, share)| share);
    Walker {
        wish: (goal - local).normalize_or(segment.along),
        desired_speed_m_s,
        spacing_m: if is_waiting { WAITING_SPACING_M } else { walking_spacing_m },
        along: segment.along,
        room_m: [half_width_m - left_m, half_width_m + left_m].map(|room_m| room_m.max(0.0)),
    }
}

/// Turns a unit vector toward a direction by at most an angle, which is taken to be small.
pub(super) fn turned_toward(heading: Vec2, direction: Vec2, most_rad: f32) -> Vec2 {
    let wanted = direction.normalize_or(heading);
    if heading.distance_squared(wanted) < most_rad * most_rad {
        return wanted;
    }
    (heading + heading.perp() * most_rad.copysign(heading.perp_dot(wanted))).normalize()
}
