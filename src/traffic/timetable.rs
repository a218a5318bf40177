//! Demand that is given trip by trip, as plain data: a SUMO scenario's vehicles and flows, and a scene's bus lines.

use std::sync::Arc;

use fastrand::Rng;
use glam::DVec2;

use super::vehicle_type::{VehicleKind, VehicleType};
use crate::roads::VehicleClass;
use crate::roads::given::GivenEdgeId;

/// The range of IDM's `a` for a timetable's types. It also sets how closely a driver keeps up with its leader, which in
/// SUMO does not depend on the engine. So a weaker vehicle has the least `a`, and a limit on its acceleration besides.
pub(super) const GIVEN_ACCELERATION_M_S2: [f32; 2] = [1.9, 2.3];
/// SUMO's `decel` is the hardest that a driver plans to brake, and IDM's is the usual braking, which leaves a reserve.
const GIVEN_BRAKING_M_S2: [f32; 2] = [1.5, 2.8];
const MIN_TIME_GAP_S: f32 = 0.8;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Timetable {
    /// The scenario's own time at the first tick, and at the last if it has an end.
    pub begin_s: f64,
    pub end_s: Option<f64>,
    pub types: Vec<GivenType>,
    pub courses: Vec<Course>,
    pub schedules: Vec<Schedule>,
    pub detectors: Vec<GivenDetector>,
}

/// A vehicle type as a scenario describes it.
#[derive(Debug, PartialEq)]
pub(crate) struct GivenType {
    pub name: String,
    /// The built-in type whose body the vehicles have.
    pub kind: VehicleKind,
    pub class: VehicleClass,
    pub length_m: f32,
    /// The gap to a standing vehicle.
    pub gap_m: f32,
    pub acceleration_m_s2: f32,
    pub braking_m_s2: f32,
    pub time_gap_s: f32,
    pub top_speed_m_s: f32,
    /// How far below its desired speed a driver cruises, on average.
    pub dawdling_m_s: f32,
    /// The desired speed divided by the speed limit.
    pub speed_factor: TruncatedNormal,
}

impl GivenType {
    /// The type as the traffic drives it, in a scene whose car drivers keep `time_gap_s`.
    pub(super) fn as_driven(&self, time_gap_s: f32) -> VehicleType {
        VehicleType {
            class: self.class,
            acceleration_m_s2: self.acceleration_m_s2.clamp(GIVEN_ACCELERATION_M_S2[0], GIVEN_ACCELERATION_M_S2[1]),
            braking_m_s2: self.braking_m_s2.clamp(GIVEN_BRAKING_M_S2[0], GIVEN_BRAKING_M_S2[1]),
            extra_time_gap_s: self.time_gap_s.max(MIN_TIME_GAP_S) - time_gap_s,
            top_speed_km_h: 3.6 * self.top_speed_m_s,
            ..self.kind.built_in_type().clone()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TruncatedNormal {
    pub mean: f32,
    pub deviation: f32,
    pub range: [f32; 2],
}

impl TruncatedNormal {
    /// Draws a value by the Box-Muller transform.
    pub(super) fn draw(self, random: &mut Rng) -> f32 {
        let standard = (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos();
        (self.mean + self.deviation * standard).clamp(self.range[0], self.range[1])
    }
}

/// The way that a trip takes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Course {
    Edges(Arc<[GivenEdgeId]>),
    /// The fastest route through the lanes nearest to some places.
    Places(Vec<DVec2>),
}

/// Choices with their relative weights. The list is never empty.
#[derive(Debug, PartialEq)]
pub(crate) struct Weighted<T>(pub Box<[(T, f32)]>);

impl<T> Weighted<T> {
    fn only(choice: T) -> Self {
        Self(Box::new([(choice, 1.0)]))
    }

    /// The index of a choice, drawn in proportion to the weights.
    pub(super) fn draw(&self, random: &mut Rng) -> usize {
        let mut remaining = random.f32() * self.0.iter().map(|(_, weight)| weight).sum::<f32>();
        let is_drawn = |(_, weight): &(T, f32)| {
            remaining -= weight;
            remaining < 0.0
        };
        self.0.iter().position(is_drawn).unwrap_or(0)
    }
}

/// One vehicle, or a flow of them.
#[derive(Debug, PartialEq)]
pub(crate) struct Schedule {
    pub name: Box<str>,
    /// Whether each trip's name gets its number after the schedule's name.
    pub is_flow: bool,
    /// The types by their indices in the timetable. A type that is not simulated is `None`, and asks for no trip.
    pub types: Weighted<Option<usize>>,
    /// The courses by their indices in the timetable, each with the stops along it.
    pub routes: Weighted<(usize, Arc<[GivenStop]>)>,
    pub times: DepartureTimes,
    pub rules: DepartureRules,
    /// The place at which the trip ends, if that is short of the end of its last edge.
    pub arrival: Option<DVec2>,
}

impl Schedule {
    /// A schedule without a name, for a built-in kind on one route.
    pub(super) fn of_kind(kind: VehicleKind, route: (usize, Arc<[GivenStop]>), times: DepartureTimes) -> Self {
        Self {
            name: "".into(),
            is_flow: false,
            types: Weighted::only(Some(kind as usize)),
            routes: Weighted::only(route),
            times,
            rules: DepartureRules {
                lane: DepartLane::Best,
                position: DepartPosition::Start,
                speed: DepartSpeed::Highest,
            },
            arrival: None,
        }
    }
}

/// The times of a schedule's departures, on the scenario's own clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DepartureTimes {
    pub first_s: f64,
    /// No vehicle departs at this time or later.
    pub end_s: f64,
    /// The most vehicles that depart.
    pub number: u32,
    pub headway: Headway,
}

impl DepartureTimes {
    pub(crate) fn once(at_s: f64) -> Self {
        Self { first_s: at_s, end_s: f64::INFINITY, number: 1, headway: Headway::Even { period_s: 1.0 } }
    }

    pub(crate) fn expected_count(self) -> f64 {
        ((self.end_s - self.first_s) / self.headway.mean_s()).ceil().clamp(0.0, self.number.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Headway {
    Even {
        period_s: f64,
    },
    Exponential {
        mean_s: f64,
    },
    /// A vehicle departs in each second with this chance.
    EachSecond {
        chance: f64,
    },
}

impl Headway {
    pub(crate) fn mean_s(self) -> f64 {
        match self {
            Self::Even { period_s: mean_s } | Self::Exponential { mean_s } => mean_s,
            Self::EachSecond { chance } => 1.0 / chance,
        }
    }

    /// Draws the time to a departure from the one before it, or if `is_first`, from the flow's begin.
    pub(super) fn draw_s(self, is_first: bool, random: &mut Rng) -> f64 {
        let exponential = |random: &mut Rng| -(1.0 - random.f64()).ln();
        match self {
            _ if self.mean_s().is_infinite() => f64::INFINITY,
            Self::Even { period_s } => {
                if is_first {
                    0.0
                } else {
                    period_s
                }
            }
            Self::Exponential { mean_s } => mean_s * exponential(random),
            Self::EachSecond { chance } => (exponential(random) / -(1.0 - chance).ln()).floor() + f64::from(!is_first),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DepartureRules {
    pub lane: DepartLane,
    pub position: DepartPosition,
    pub speed: DepartSpeed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DepartLane {
    /// The lane nearest the kerb.
    First,
    /// The lane with this index in the source.
    Given(usize),
    /// The emptiest of the lanes that suit the route best.
    Best,
    /// The emptiest lane.
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DepartPosition {
    Start,
    NoseAt(DVec2),
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DepartSpeed {
    /// This speed in m/s, or the highest safe speed if that is lower.
    Given(f32),
    Highest,
    Random,
}

/// A point on a road, with the source's edge and lane if it names them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GivenPlace {
    pub edge: Option<GivenEdgeId>,
    pub lane: Option<usize>,
    pub point: DVec2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GivenStop {
    /// The place at which the vehicle's nose halts.
    pub place: GivenPlace,
    pub duration_s: f32,
    /// The vehicle also waits until this long after its trip was due.
    pub until_s: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GivenDetector {
    pub name: String,
    pub place: GivenPlace,
}
