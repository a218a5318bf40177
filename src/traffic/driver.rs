//! How a driver chooses an acceleration: the Intelligent Driver Model, and braking for a line.

use fastrand::Rng;

use super::VehicleKind;
use crate::roads::network::TOP_SPEED_FACTOR;

/// IDM's gap between standing vehicles.
pub(super) const JAM_GAP_M: f32 = 2.0;
/// The most that dry asphalt gives.
pub(super) const EMERGENCY_BRAKING_M_S2: f32 = 8.0;
/// How quickly a driver below the braking curve closes on it.
pub(super) const LINE_GAIN_PER_S: f32 = 2.0;
/// Slow enough to change gear or to park.
pub(super) const AT_REST_M_S: f32 = 0.05;
/// This near a line is at it.
pub(super) const ARRIVED_M: f32 = 0.02;
/// A driver's horizon is the stopping distance from this much faster, and this much more.
pub(super) const HORIZON_SPARE_M_S: f32 = 1.4;
pub(super) const HORIZON_SPARE_M: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Driver {
    pub acceleration_m_s2: f32,
    /// Comfortable braking.
    pub braking_m_s2: f32,
    pub time_gap_s: f32,
    /// Desired speed over the limit.
    pub speed_factor: f32,
    pub top_speed_m_s: f32,
    /// MOBIL's weight on what a lane change costs others, over the typical driver's.
    pub politeness: f32,
    /// 1 / (2 sqrt(ab)), which IDM needs for every leader.
    pub(super) closing_s2_m: f32,
}

impl Driver {
    pub(crate) fn typical(kind: VehicleKind, time_gap_s: f32) -> Self {
        let (acceleration_m_s2, braking_m_s2, more_gap_s, top_km_h) = match kind {
            VehicleKind::Car => (1.5, 2.1, 0.0, 180.0),
            VehicleKind::Van => (1.3, 2.0, 0.1, 130.0),
            VehicleKind::Bus => (1.0, 1.7, 0.3, 100.0),
            VehicleKind::Lorry => (0.9, 1.7, 0.4, 90.0),
        };
        Self { top_speed_m_s: top_km_h / 3.6, ..Self::new(acceleration_m_s2, braking_m_s2, time_gap_s + more_gap_s) }
    }

    pub(crate) fn new(acceleration_m_s2: f32, braking_m_s2: f32, time_gap_s: f32) -> Self {
        let (speed_factor, top_speed_m_s, politeness, closing_s2_m) = (1.0, f32::MAX, 1.0, 0.0);
        Self { acceleration_m_s2, braking_m_s2, time_gap_s, speed_factor, top_speed_m_s, politeness, closing_s2_m }
            .with_closing_term()
    }

    /// `variety` is 0 for no change and 1 for the spread of real traffic.
    pub(super) fn varied(mut self, variety: f32, random: &mut Rng) -> Self {
        // Triangular, so that most drivers are near the typical one.
        let mut spread = |most: f32| 1.0 + most * variety * (random.f32() - random.f32());
        self.acceleration_m_s2 *= spread(0.35);
        self.braking_m_s2 *= spread(0.15);
        self.time_gap_s *= spread(0.2);
        self.speed_factor *= spread(TOP_SPEED_FACTOR - 1.0);
        self.politeness *= spread(1.0);
        self.with_closing_term()
    }

    fn with_closing_term(self) -> Self {
        Self { closing_s2_m: 0.5 / (self.acceleration_m_s2 * self.braking_m_s2).sqrt(), ..self }
    }

    #[inline]
    pub(super) fn desired_speed_m_s(&self, limit_m_s: f32) -> f32 {
        least(limit_m_s * self.speed_factor, self.top_speed_m_s)
    }

    /// IDM's acceleration on an empty road.
    #[inline]
    pub(super) fn free(&self, speed_m_s: f32, limit_m_s: f32) -> f32 {
        let ratio = speed_m_s / self.desired_speed_m_s(limit_m_s);
        greatest(self.acceleration_m_s2 * (1.0 - (ratio * ratio) * (ratio * ratio)), -self.braking_m_s2)
    }

    /// What IDM takes off the free acceleration for a leader. Boundless once there is no gap.
    #[inline]
    pub(super) fn restraint(&self, speed_m_s: f32, gap_m: f32, leader_m_s: f32) -> f32 {
        let dynamic_m = speed_m_s * (self.time_gap_s + (speed_m_s - leader_m_s) * self.closing_s2_m);
        let ratio = (JAM_GAP_M + greatest(dynamic_m, 0.0)) / greatest(gap_m, 0.01);
        self.acceleration_m_s2 * ratio * ratio
    }

    /// The most acceleration that still stops comfortably within `distance_m`. IDM would brake for a line far
    /// sooner than people do, since it keeps a time gap to it.
    #[inline]
    pub(super) fn stop_within(&self, speed_m_s: f32, distance_m: f32) -> f32 {
        let needed = speed_m_s * speed_m_s / (2.0 * greatest(distance_m, ARRIVED_M));
        if distance_m <= ARRIVED_M {
            return -greatest(needed, self.braking_m_s2);
        }
        LINE_GAIN_PER_S * greatest((2.0 * self.braking_m_s2 * distance_m).sqrt() - speed_m_s, 0.0) - needed
    }

    /// Beyond this distance a line has no effect on the driver.
    #[inline]
    pub(super) fn horizon_m(&self, speed_m_s: f32) -> f32 {
        self.stopping_distance_m(speed_m_s + HORIZON_SPARE_M_S) + HORIZON_SPARE_M
    }

    pub(super) fn stopping_distance_m(&self, speed_m_s: f32) -> f32 {
        speed_m_s * speed_m_s / (2.0 * self.braking_m_s2)
    }
}

/// One instruction, where `f32::min` spends several on NaN.
#[inline(always)]
pub(super) fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greatest(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
