//! One person on foot, with the route that it follows.

use glam::{DVec2, DVec3, FloatExt, Vec2, Vec3};

use crate::geom::{Id, typed_id};
use crate::roads::streetside::{CrossingId, DoorId, DoorKind, WalkwayId};
use crate::traffic::clock::{Tick, TickClock};

typed_id!(
    /// A slot in the table of people, which is reused once its walk is over.
    PersonId
);

/// A point of a route, relative to the route's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct RoutePoint {
    pub position: Vec3,
    /// The person's centre stays within this distance of the route here.
    pub half_width_m: f32,
    /// The walkway of the segment that starts here. The path to a door counts as part of its pavement.
    pub walkway: WalkwayId,
}

impl Default for RoutePoint {
    fn default() -> Self {
        Self { position: Vec3::ZERO, half_width_m: 0.0, walkway: WalkwayId::from_index(0) }
    }
}

/// A person's motion since its last decision, which is all that others read of it.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub start: DVec2,
    pub velocity: Vec2,
    pub z: f32,
    pub since: Tick,
    /// The tick of the next decision, which never comes for an empty slot.
    pub until: Tick,
}

impl Stride {
    pub(super) const NOBODY: Self =
        Self { start: DVec2::ZERO, velocity: Vec2::ZERO, z: f32::MAX, since: 0, until: Tick::MAX };

    #[inline]
    pub(super) fn is_somebody(&self) -> bool {
        self.until != Tick::MAX
    }

    #[inline]
    pub(super) fn position(&self, clock: TickClock) -> DVec2 {
        self.start + (self.velocity * clock.seconds_since(self.since)).as_dvec2()
    }

    /// The position at the next decision.
    pub(super) fn end(&self, clock: TickClock) -> DVec2 {
        self.start + (self.velocity * clock.seconds((self.until - self.since) as u32)).as_dvec2()
    }
}

/// A person's right to be on a crossing.
#[derive(Clone, Copy)]
pub(super) struct CrossingClaim {
    pub crossing: CrossingId,
    pub is_along_axis: bool,
}

/// How a person comes into view.
#[derive(Clone, Copy, Default)]
pub(super) enum PersonFadeIn {
    /// The person is there before the first tick.
    #[default]
    AtOnce,
    FadingFrom(Tick),
    ThroughDoorUntil(Tick),
}

#[derive(Default)]
pub(super) struct Person {
    /// The person's number, which is never reused.
    pub number: u64,
    pub fade_in: PersonFadeIn,
    pub desired_speed_m_s: f32,
    /// The person's place across a walkway, from -1 at its right edge to 1 at its left.
    pub liked_side: f32,
    pub origin: DVec3,
    /// The whole walk, from one threshold to another.
    pub route: Vec<RoutePoint>,
    /// The index of the point at which the current segment starts.
    pub segment_index: usize,
    /// A copy of that segment, which saves each decision a read of the route.
    pub segment: RouteSegment,
    /// The place at which the route ends, unless that is a bus or the network has changed since it was chosen.
    pub destination: Option<DoorId>,
    /// What lies at the start of the route and at its end.
    pub ends: [DoorKind; 2],
    /// The tick until which a person who has come to the end of its route stays there.
    pub stays_until: Option<Tick>,
    /// The height above the current segment at the last decision. Two segments that meet on a slope differ in height
    /// where the person changes between them, and this makes up the difference for a moment.
    pub z_offset_m: f32,
    pub claim: Option<CrossingClaim>,
    /// The time for which the person has waited at a kerb, and has been held up by others.
    pub waiting_s: f32,
    pub blocked_s: f32,
    /// The direction that the person faced at its last decision, and that which it turns toward.
    pub headings: [Vec2; 2],
    /// The distance walked until the last decision, which sets the phase of the legs.
    pub walked_m: f32,
}

/// The segment of a route that a person is on.
#[derive(Clone, Copy, Default)]
pub(super) struct RouteSegment {
    pub ends: [RoutePoint; 2],
    pub along: Vec2,
    pub length_m: f32,
    /// The lengths at each end that are level: a door's path is level where it lies on the pavement.
    level_m: [f32; 2],
}

impl Person {
    pub(super) fn enter_segment(&mut self, index: usize) {
        self.segment_index = index;
        let ends = [self.route[index], self.route[index + 1]];
        let (along, length_m) = (ends[1].position - ends[0].position).truncate().normalize_and_length();
        let level = |is_path: bool, foot: RoutePoint| if is_path { foot.half_width_m.min(0.7 * length_m) } else { 0.0 };
        let level_m = match self.route.len() {
            2 => [0.0; 2],
            _ => [level(self.is_on_last_segment(), ends[0]), level(index == 0, ends[1])],
        };
        self.segment = RouteSegment { ends, along, length_m: length_m.max(1e-3), level_m };
    }

    #[inline]
    pub(super) fn is_on_last_segment(&self) -> bool {
        self.segment_index + 2 == self.route.len()
    }

    /// What is left of `z_offset_m` at a time after the last decision.
    #[inline]
    pub(super) fn z_offset_after_m(&self, elapsed_s: f32) -> f32 {
        const SETTLING_M_S: f32 = 0.5;
        (self.z_offset_m.abs() - SETTLING_M_S * elapsed_s).max(0.0).copysign(self.z_offset_m)
    }

    /// Whether the person is between the pavement and the door of a bus, or on its way there.
    #[inline]
    pub(super) fn needs_bus(&self) -> bool {
        self.ends[1] == DoorKind::Bus || self.ends[0] == DoorKind::Bus && self.segment_index == 0
    }

    /// Starts on the route that has just been written, from a position near its first point.
    pub(super) fn walk_on_from(
        &mut self,
        position: DVec3,
        origin: DVec3,
        (destination, kind): (Option<DoorId>, DoorKind),
    ) {
        self.route[0].position = (position - origin).as_vec3();
        self.blocked_s = 0.0;
        (self.origin, self.destination, self.ends, self.stays_until) =
            (origin, destination, [DoorKind::Open, kind], None);
        self.enter_segment(0);
    }

    #[inline]
    pub(super) fn to_local(&self, position: DVec2) -> Vec2 {
        (position - self.origin.truncate()).as_vec2()
    }
}

impl RouteSegment {
    #[inline]
    pub(super) fn along_m(&self, point: Vec2) -> f32 {
        (point - self.ends[0].position.truncate()).dot(self.along)
    }

    /// The middle of the segment and its half width, at a distance along it or else at its nearer end.
    #[inline]
    pub(super) fn middle_at(&self, along_m: f32) -> (Vec2, f32) {
        let ([from, to], share) = (self.ends, (along_m / self.length_m).clamp(0.0, 1.0));
        (from.position.lerp(to.position, share).truncate(), from.half_width_m.lerp(to.half_width_m, share))
    }

    /// The height of the ground under a point. The slope goes on before the start, where a person may already be.
    #[inline]
    pub(super) fn z_at(&self, point: Vec2) -> f32 {
        const MAX_GRADE: f32 = 0.5;
        let (rise_m, along_m) = (self.ends[1].position.z - self.ends[0].position.z, self.along_m(point));
        let slope_m = self.length_m - self.level_m[0] - self.level_m[1];
        let grade_before = if self.level_m[0] > 0.0 { 0.0 } else { (rise_m / slope_m).clamp(-MAX_GRADE, MAX_GRADE) };
        self.ends[0].position.z
            + rise_m * ((along_m - self.level_m[0]) / slope_m).clamp(0.0, 1.0)
            + grade_before * along_m.min(0.0)
    }
}
