//! One driver's own parameters for the driving models.

use fastrand::Rng;

use super::model::braking;
use super::model::idm::{Idm, JAM_GAP_M};
use super::model::lateral_shift::MIN_LANE_CHANGE_S;
use super::timetable::{GIVEN_ACCELERATION_M_S2, GivenType};
use super::vehicle_type::VehicleType;
use crate::roads::network::TOP_SPEED_FACTOR;

const MIN_JAM_GAP_M: f32 = 1.4;
/// An eager driver of a strong type would otherwise leave a junction faster than an ordinary car can.
const MAX_GIVEN_ACCELERATION_M_S2: f32 = 2.9;
const TYPICAL_REACTION_S: f32 = 0.7;
/// The mean duration of a lane change that Toledo and Zohar measured.
const TYPICAL_LANE_CHANGE_S: f32 = 4.6;
/// A driver keeps at most this far off centre, which is what steering into a fast bend leaves of the tracking margin.
const MAX_LANE_OFFSET_M: f32 = 0.08;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Driver {
    pub idm: Idm<f32>,
    /// The desired speed divided by the speed limit.
    pub speed_factor: f32,
    pub top_speed_m_s: f32,
    /// How far below that speed the driver cruises.
    pub dawdling_m_s: f32,
    /// The most that the vehicle can accelerate, if that is less than IDM's `a`.
    pub top_acceleration_m_s2: f32,
    /// The multiple of the scene's MOBIL politeness that this driver has.
    pub politeness_factor: f32,
    /// The gap that the driver leaves to a standing vehicle, which is IDM's `s0`.
    pub jam_gap_m: f32,
    /// How far to the left of the lane's centre line the driver keeps on a straight road.
    pub lane_offset_m: f32,
    /// The time that the driver takes to set off once its light has turned green.
    pub reaction_s: f32,
    /// The time that the driver takes over a lane change, where there is room.
    pub lane_change_s: f32,
}

impl Driver {
    /// The average driver of a type, in a scene whose car drivers keep `time_gap_s`.
    pub(crate) fn typical(vehicle_type: &VehicleType, time_gap_s: f32) -> Self {
        let time_gap_s = time_gap_s + vehicle_type.extra_time_gap_s;
        Self {
            idm: Idm::new(vehicle_type.acceleration_m_s2, vehicle_type.braking_m_s2, time_gap_s),
            speed_factor: 1.0,
            top_speed_m_s: vehicle_type.top_speed_km_h / 3.6,
            dawdling_m_s: 0.0,
            top_acceleration_m_s2: f32::MAX,
            politeness_factor: 1.0,
            jam_gap_m: JAM_GAP_M,
            lane_offset_m: 0.0,
            reaction_s: TYPICAL_REACTION_S,
            lane_change_s: TYPICAL_LANE_CHANGE_S,
        }
    }

    /// Scatters the parameters at random. `variety` is 0 for no change and 1 for the spread of real traffic.
    pub(crate) fn varied(self, vehicle_type: &VehicleType, variety: f32, random: &mut Rng) -> Self {
        // The distribution is triangular, so that most drivers are near the typical one.
        let mut factor = |max_change: f32| 1.0 + max_change * variety * (random.f32() - random.f32());
        // A body that is narrower than its swept envelope has that much more room to either side.
        let spare_width_m = vehicle_type.size().envelope().half_width_m - vehicle_type.body.width_m / 2.0;
        let Idm { acceleration_m_s2, braking_m_s2, time_gap_s, .. } = self.idm;
        Self {
            idm: Idm::new(acceleration_m_s2 * factor(0.35), braking_m_s2 * factor(0.15), time_gap_s * factor(0.2)),
            speed_factor: self.speed_factor * factor(TOP_SPEED_FACTOR - 1.0),
            politeness_factor: self.politeness_factor * factor(1.0),
            jam_gap_m: self.jam_gap_m * factor(0.3),
            lane_offset_m: (MAX_LANE_OFFSET_M + spare_width_m) * (factor(1.6) - 1.0).clamp(-1.0, 1.0),
            reaction_s: self.reaction_s * factor(0.8),
            lane_change_s: (self.lane_change_s * factor(0.5)).max(MIN_LANE_CHANGE_S),
            ..self
        }
    }

    /// Takes a given type's gap, and a speed factor. The gap also stands for whatever length the body lacks, so that a
    /// queue is as long as the type says.
    pub(crate) fn as_given(self, given: &GivenType, speed_factor: f32) -> Self {
        let jam_gap_m = (given.length_m + given.gap_m - given.kind.body().length_m).max(MIN_JAM_GAP_M);
        let is_weak = given.acceleration_m_s2 < GIVEN_ACCELERATION_M_S2[0];
        let top_acceleration_m_s2 = if is_weak { given.acceleration_m_s2 } else { MAX_GIVEN_ACCELERATION_M_S2 };
        Self {
            idm: self.idm.as_plus(),
            speed_factor,
            jam_gap_m,
            top_acceleration_m_s2,
            dawdling_m_s: given.dawdling_m_s,
            ..self
        }
    }

    #[inline]
    pub(crate) fn desired_speed_m_s(&self, limit_m_s: f32) -> f32 {
        let speed_m_s = (limit_m_s * self.speed_factor).min(self.top_speed_m_s);
        (speed_m_s - self.dawdling_m_s).max(speed_m_s / 2.0)
    }

    /// The acceleration on an empty road with this speed limit.
    #[inline]
    pub(crate) fn free_acceleration_m_s2(&self, speed_m_s: f32, limit_m_s: f32) -> f32 {
        self.idm.free_road_m_s2(speed_m_s / self.desired_speed_m_s(limit_m_s))
    }

    /// Whether a stop line this far ahead is near enough to affect the driver.
    #[inline]
    pub(crate) fn is_within_horizon(&self, speed_m_s: f32, distance_m: f32) -> bool {
        braking::is_within_horizon(speed_m_s, distance_m, self.idm.braking_m_s2)
    }

    /// The distance to a standstill under comfortable braking.
    #[inline]
    pub(crate) fn stopping_distance_m(&self, speed_m_s: f32) -> f32 {
        braking::stopping_distance_m(speed_m_s, self.idm.braking_m_s2)
    }
}
