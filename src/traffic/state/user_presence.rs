//! What AI drivers and people know of the user's car, which obeys no rule.
//!
//! The car holds no claim and is in no queue's order, so it can take nothing from the argument that keeps AI vehicles
//! apart. Everything here can only refuse a request or lower an acceleration.

use glam::{DVec2, Vec2};

use super::occupant::Occupant;
use crate::geom::OrientedBox;
use crate::roads::network::{ConnectorId, LaneId};
use crate::traffic::clock::Tick;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::stopping_distance_m;
use crate::traffic::model::idm::JAM_GAP_M;

/// A driver who joins the user's lane leaves this time gap, and room for the one behind to brake this gently.
const JOINING_GAP_S: f32 = 1.5;
const JOINING_BRAKING_M_S2: f32 = 2.0;
/// The user sees that a vehicle is joining its lane only this long after that vehicle has decided to.
const TIME_TO_SHOW_S: f32 = 4.0;
/// Anything whose height differs from the car's by more than this is on another level.
const SAME_LEVEL_M: f64 = 3.0;

/// The stretch of a lane that the user's car covers. It is negative for a lane that the car may be about to enter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaneOverlap {
    pub lane: LaneId,
    pub tail_m: f32,
    pub nose_m: f32,
    /// The speed along the lane, which is negative on the wrong side of the road.
    pub speed_m_s: f32,
}

/// A connector that the user's car is on or may soon take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExpectedTurn {
    pub connector: ConnectorId,
    /// The distance from the car's nose to the stop line, which is negative past it.
    pub to_line_m: f32,
}

/// The user's car as others see it on one tick.
#[derive(Clone, Debug)]
pub(crate) struct UserSighting {
    pub footprint: OrientedBox,
    pub z: f64,
    pub velocity: Vec2,
    pub standing_s: f32,
    /// The footprints along the way that the car would still go if it braked firmly now.
    pub stopping_path: Vec<OrientedBox>,
    /// The footprints of a car that is crossing a junction, at its present speed and [`Self::CROSSING_STEP_S`] apart.
    pub crossing_path: Vec<OrientedBox>,
    pub lanes: Vec<LaneOverlap>,
    pub turns: Vec<ExpectedTurn>,
}

#[derive(Default)]
pub(crate) struct UserPresence {
    sighting: Option<UserSighting>,
    /// The vehicles that the user's car holds back, each with the highest acceleration that it leaves them.
    limits: Vec<(VehicleId, f32)>,
    /// The vehicles that have touched the user's car, each with the tick until which it stops.
    struck: Vec<(VehicleId, Tick)>,
}

impl UserSighting {
    pub(crate) const CROSSING_STEP_S: f32 = 0.25;

    pub(crate) fn is_on_level(&self, z: f64) -> bool {
        (self.z - z).abs() < SAME_LEVEL_M
    }

    pub(crate) fn on_lane(&self, lane: LaneId) -> Option<&LaneOverlap> {
        self.lanes.iter().find(|cover| cover.lane == lane)
    }

    /// The time in which the car would reach a turn's line at its present speed.
    pub(crate) fn time_to_s(&self, turn: &ExpectedTurn) -> f32 {
        turn.to_line_m.max(0.0) / self.velocity.length().max(0.01)
    }

    /// The direction in which a person gets out of the car's way, and how far out of it the person is now.
    pub(crate) fn way_out(&self, place: DVec2) -> (Vec2, f32) {
        let (outward, distance_m) = self.footprint.away_from(place);
        let beside = self.stopping_path.iter().map(|ahead| {
            let left = ahead.axis.perp();
            (left * left.dot((place - ahead.centre).as_vec2()).signum(), ahead.away_from(place).1)
        });
        beside.fold((outward, distance_m), |nearest, other| if other.1 < nearest.1 { other } else { nearest })
    }
}

impl UserPresence {
    #[inline]
    pub(crate) fn sighting(&self) -> Option<&UserSighting> {
        self.sighting.as_ref()
    }

    pub(crate) fn set_sighting(&mut self, sighting: Option<UserSighting>) {
        if sighting.is_none() {
            self.struck.clear();
        }
        self.sighting = sighting;
    }

    /// The highest acceleration that the user's car leaves a vehicle, if it holds that vehicle back.
    #[inline]
    pub(crate) fn limit_m_s2(&self, id: VehicleId) -> Option<f32> {
        self.limits.iter().find(|(limited, _)| *limited == id).map(|&(_, limit_m_s2)| limit_m_s2)
    }

    pub(crate) fn set_limits(&mut self, limits: Vec<(VehicleId, f32)>, now: Tick) {
        self.limits = limits;
        self.struck.retain(|&(_, until)| until > now);
    }

    pub(crate) fn strike(&mut self, id: VehicleId, until: Tick) {
        self.struck.push((id, until));
    }

    pub(crate) fn is_struck(&self, id: VehicleId) -> bool {
        self.struck.iter().any(|(struck, _)| *struck == id)
    }

    /// The gap from an occupant to the user's car and that car's speed, if it is ahead in the same lane.
    #[inline]
    pub(crate) fn ahead_of(&self, own: &Occupant) -> Option<(f32, f32)> {
        let cover = self.sighting()?.on_lane(own.lane).filter(|cover| cover.tail_m > own.position_m)?;
        Some((cover.tail_m - own.nose_m(), cover.speed_m_s))
    }

    /// Whether a vehicle can take a stretch of a lane at some speed, with room to spare for the user's car. A slow
    /// vehicle takes a while to show in the lane, and so needs more room behind it.
    #[inline]
    pub(crate) fn leaves_gap(&self, lane: LaneId, [tail_m, nose_m]: [f32; 2], speed_m_s: f32) -> bool {
        self.sighting().and_then(|user| user.on_lane(lane)).is_none_or(|user| {
            let signed_stop_m =
                |speed_m_s: f32| stopping_distance_m(speed_m_s, JOINING_BRAKING_M_S2).copysign(speed_m_s);
            let needed_m = |behind_m_s: f32, ahead_m_s: f32| {
                let closing_m = (signed_stop_m(behind_m_s) - signed_stop_m(ahead_m_s)).max(0.0);
                JAM_GAP_M + JOINING_GAP_S * behind_m_s.max(-ahead_m_s).max(0.0) + closing_m
            };
            let unseen_m = (user.speed_m_s - speed_m_s).max(0.0) * TIME_TO_SHOW_S;
            user.tail_m - nose_m > needed_m(speed_m_s, user.speed_m_s)
                || tail_m - user.nose_m > needed_m(user.speed_m_s, speed_m_s) + unseen_m
        })
    }

    /// Whether the user's car is within a distance of a place, on any level.
    #[inline]
    pub(crate) fn is_within(&self, place: impl FnOnce() -> DVec2, distance_m: f32) -> bool {
        self.sighting().is_some_and(|user| user.way_out(place()).1 < distance_m)
    }
}
