//! The Intelligent Driver Model (IDM) of car following:
//!
//! ```text
//! acceleration = a (1 - (v / v0)^4) - a (s* / s)^2        s* = s0 + max(0, v T + v (v - v_leader) / (2 sqrt(a b)))
//!                ^ free-road term     ^ interaction term
//! ```
//!
//! Here `v` is the speed, `v0` the desired speed, `s` the gap to the leader and `s*` the desired gap.
//!
//! IDM+ (Schakel and others, 2010) takes the lesser of the free-road term and `a` less the interaction term. Its steady
//! gap is exactly `s*` at any speed, as that of SUMO's Krauss model is, so a scenario's drivers use it.

use super::real::Real;

/// The typical gap between standing vehicles, which is IDM's `s0`. A driver with another `s0` sees its gap offset.
pub(crate) const JAM_GAP_M: f32 = 2.0;
/// A smaller gap is taken to be this one, so that the interaction term stays finite.
const MIN_GAP_M: f32 = 0.01;

/// A driver's IDM parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Idm<R> {
    /// The maximum acceleration, `a`.
    pub acceleration_m_s2: R,
    /// The comfortable braking, `b`.
    pub braking_m_s2: R,
    /// The desired time gap, `T`.
    pub time_gap_s: R,
    /// `1 / (2 sqrt(a b))`, which is stored because every leader needs it on every tick.
    pub closing_factor_s2_m: R,
    /// The acceleration that a leader's term is subtracted from is at least this: `a` for IDM+, and no limit for IDM.
    pub least_base_m_s2: R,
}

impl Idm<f32> {
    pub(crate) fn new(acceleration_m_s2: f32, braking_m_s2: f32, time_gap_s: f32) -> Self {
        let closing_factor_s2_m = 0.5 / (acceleration_m_s2 * braking_m_s2).sqrt();
        Self { acceleration_m_s2, braking_m_s2, time_gap_s, closing_factor_s2_m, least_base_m_s2: f32::MIN }
    }

    /// The same parameters for IDM+.
    pub(crate) fn as_plus(self) -> Self {
        Self { least_base_m_s2: self.acceleration_m_s2, ..self }
    }
}

impl<R: Real> Idm<R> {
    /// The free-road term, for `speed_ratio = v / v0`. A driver who is too fast brakes no harder than is comfortable.
    #[inline(always)]
    pub(crate) fn free_road_m_s2(&self, speed_ratio: R) -> R {
        let squared = speed_ratio * speed_ratio;
        (self.acceleration_m_s2 - self.acceleration_m_s2 * (squared * squared)).max(-self.braking_m_s2)
    }

    /// The acceleration behind a leader, given the free-road term.
    #[inline(always)]
    pub(crate) fn following_m_s2(&self, free_road_m_s2: R, speed_m_s: R, gap_m: R, leader_speed_m_s: R) -> R {
        let base_m_s2 = free_road_m_s2.max(self.least_base_m_s2);
        (base_m_s2 - self.interaction_m_s2(speed_m_s, gap_m, leader_speed_m_s)).min(free_road_m_s2)
    }

    /// The interaction term: the deceleration that a leader causes, to be subtracted from the free-road term.
    #[inline(always)]
    pub(crate) fn interaction_m_s2(&self, speed_m_s: R, gap_m: R, leader_speed_m_s: R) -> R {
        let dynamic_gap_m = speed_m_s * (self.time_gap_s + (speed_m_s - leader_speed_m_s) * self.closing_factor_s2_m);
        let gap_ratio = (dynamic_gap_m.at_least(0.0) + JAM_GAP_M) / gap_m.at_least(MIN_GAP_M);
        self.acceleration_m_s2 * gap_ratio * gap_ratio
    }
}
