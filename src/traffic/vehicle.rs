//! One vehicle's state: what every review reads, and apart from it the trip, which few do.

use glam::{DVec2, Vec2};

use super::admission::Refusal;
use super::driver::Driver;
use super::queues::PlaceId;
use super::recovery::Manoeuvre;
use super::{TripId, VehicleKind};
use crate::geom::typed_id;
use crate::roads::Side;
use crate::roads::network::{ConnectorId, LaneId, PassageId, Size, WayId};

typed_id!(
    /// A slot, which a later trip reuses.
    VehicleId
);

/// A count of fixed steps since the start.
pub(super) type Tick = u64;

/// A move sideways from the lane's middle, eased over a stretch of it. Offsets are positive to the left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    pub start_m: f32,
    pub length_m: f32,
    pub from_m: f32,
    pub to_m: f32,
}

impl Shift {
    #[inline]
    pub(super) fn offset_m(&self, position_m: f32) -> f32 {
        let share = ((position_m - self.start_m) / self.length_m).clamp(0.0, 1.0);
        self.from_m + (self.to_m - self.from_m) * share * share * (3.0 - 2.0 * share)
    }

    pub(super) fn end_m(&self) -> f32 {
        self.start_m + self.length_m
    }

    /// Whether it goes to another lane, rather than to or from the kerb.
    pub(super) fn crosses_lanes(&self) -> bool {
        (self.to_m - self.from_m).abs() > 2.0
    }

    pub(super) fn side(&self) -> Side {
        if self.to_m > self.from_m { Side::Left } else { Side::Right }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Task {
    /// The slot is free.
    Gone,
    /// Standing at the kerb while it fades in.
    Starting,
    Driving,
    PullingOver {
        stop_at_m: f32,
    },
    /// Standing while it fades out.
    Ending {
        until: Tick,
    },
    Broken {
        stop_at_m: f32,
    },
    /// The trip's [`Manoeuvre`] has the wheel.
    Manoeuvring,
}

#[derive(Clone, Debug)]
pub(super) struct Vehicle {
    pub axle: DVec2,
    pub heading: Vec2,
    /// The arc of the latest tick: its length, negative in reverse, and the curvature that the wheel set.
    pub rolled_m: f32,
    pub curvature: f32,
    pub speed_m_s: f32,
    pub acceleration_m_s2: f32,
    /// The least of the path's safe speeds here and at the pursuit point.
    pub safe_speed_m_s: f32,
    pub driver: Driver,
    /// Its places: the oldest, the one that the rear axle is on or on the way into, and the newest.
    pub oldest: PlaceId,
    pub current: PlaceId,
    pub newest: PlaceId,
    /// The connector that it means to take from the newest, if that lane has one on its route.
    pub next: Option<ConnectorId>,
    /// Why it was not admitted there when it last asked.
    pub refusal: Option<Refusal>,
    pub shift: Option<Shift>,
    /// Its place in the lane that it is changing out of.
    pub leaving: Option<PlaceId>,
    pub task: Task,
    pub kind: VehicleKind,
    /// Ticks since it last got anywhere.
    pub standing: u32,
    /// Whether its route ends by driving off the newest lane.
    pub leaves_map: bool,
    /// Whether anything in the trip needs a look at every review, which keeps the trip out of the cache otherwise.
    pub attentive: bool,
}

impl Vehicle {
    #[inline]
    pub(super) fn size(&self) -> Size {
        self.kind.size()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Goal {
    pub way: WayId,
    /// Where along the kerb lane to pull over; none to drive off the map at its end.
    pub kerb_m: Option<f32>,
}

/// A position on the current lane to stay behind, for someone else's sake or to make room to steer.
#[derive(Clone, Copy, Debug)]
pub(super) struct HoldBack {
    pub lane: LaneId,
    pub position_m: f32,
    pub until: Tick,
    /// It means to turn round there.
    pub to_turn: bool,
}

/// A vehicle in the next lane that is being let in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Courtesy {
    pub lane: LaneId,
    pub to: VehicleId,
    pub until: Tick,
}

/// A lane change that is being signalled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Intent {
    pub side: Side,
    pub since: Tick,
}

/// What a look at the lanes reads is in its first cache line.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Trip {
    /// The ways after the newest place's, last first.
    pub route: Vec<WayId>,
    pub goal: Goal,
    /// Bits by lane index in the newest place's way: lanes that lead on, and those best for the turns after.
    pub good_lanes: u16,
    pub best_lanes: u16,
    pub last_lane_change: Tick,
    pub intent: Option<Intent>,
    pub id: TripId,
    pub started: Tick,
    /// Whether it fades in: those there from the start do not.
    pub fades_in: bool,
    /// Whether it counts toward `traffic.vehicles`, rather than belonging to a flow.
    pub ambient: bool,
    /// The newest place's way, with what of the route so far restricts the turns ahead.
    pub passage: PassageId,
    /// How much slower than on empty roads the route was when chosen.
    pub planned_delay_s: f32,
    pub needs_route: bool,
    /// Its route was cut short when the network changed, and its goal is only where that now ends.
    pub needs_goal: bool,
    /// A person chose its goal, so it ends there even in sight.
    pub is_sent: bool,
    /// Turns missed and exits given up since the goal was chosen.
    pub detours: u8,
    /// When the rear axle reached the current lane, if it came in at the lane's start.
    pub entered_lane: Option<Tick>,
    pub courtesy: Option<Courtesy>,
    pub hold_back: Option<HoldBack>,
    pub manoeuvre: Option<Manoeuvre>,
    /// It will break down at the first place where it can, and stay there this long.
    pub failing_s: Option<f32>,
    pub repaired: Tick,
}
