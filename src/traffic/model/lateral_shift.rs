//! A sideways move relative to the lane's centre line: a lane change, pulling out or over, or passing a breakdown.

use super::real::Real;
use crate::roads::Side;

/// A vehicle gives up its old lane when this share of a lane change is done.
pub(crate) const LANE_CHANGED_SHARE: f32 = 0.93;
/// The nose has swung clear of the old lane when this share of a lane change is done.
pub(crate) const NOSE_CLEAR_SHARE: f32 = 0.62;
/// A lane change is never driven in less time than this.
pub(crate) const MIN_LANE_CHANGE_S: f32 = 3.2;
/// A shift wider than this goes to another lane, rather than to or from the kerb.
const WIDEST_KERB_SHIFT_M: f32 = 2.0;

/// The offset from the centre line when `share` of a shift's length has been driven. It follows a smoothstep curve.
#[inline(always)]
pub(crate) fn eased_offset_m<R: Real>(share: R, from_m: R, across_m: R) -> R {
    let share = share.at_least(0.0).at_most(1.0);
    from_m + across_m * (share * share * (share * -2.0 + 3.0))
}

/// Moves a driver's offset from the centre line toward the one that it likes, or toward zero where a bend or a turn
/// limits it to `safe_speed_m_s`, since steering then needs the whole tracking margin.
#[inline(always)]
pub(crate) fn drift_in_lane_m<R: Real>(offset_m: R, liked_m: R, safe_speed_m_s: R, rolled_m: R) -> R {
    const TIGHT_M_S: f32 = 6.5;
    const GENTLE_M_S: f32 = 8.5;
    const DRIFT_PER_M: f32 = 0.03;
    let straightness = ((safe_speed_m_s - TIGHT_M_S) * (1.0 / (GENTLE_M_S - TIGHT_M_S))).at_least(0.0).at_most(1.0);
    let most_m = rolled_m * DRIFT_PER_M;
    (liked_m * straightness).min(offset_m + most_m).max(offset_m - most_m)
}

/// The gap to a standing vehicle that is needed to steer round it from rest, given the shortest possible lane change.
#[inline]
pub(crate) fn pull_out_gap_m(min_lane_change_m: f32) -> f32 {
    NOSE_CLEAR_SHARE * min_lane_change_m + 0.5
}

/// A change of offset from the centre line, spread over a stretch of the lane. Offsets are positive to the left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LateralShift {
    /// The position along the lane at which the shift begins.
    pub start_m: f32,
    pub length_m: f32,
    pub from_m: f32,
    pub to_m: f32,
}

impl LateralShift {
    pub(crate) fn offset_m(&self, position_m: f32) -> f32 {
        eased_offset_m((position_m - self.start_m) / self.length_m, self.from_m, self.to_m - self.from_m)
    }

    /// The position along the lane at which a share of the shift has been driven.
    pub(crate) fn position_at_m(&self, share: f32) -> f32 {
        self.start_m + share * self.length_m
    }

    pub(crate) fn end_m(&self) -> f32 {
        self.start_m + self.length_m
    }

    pub(crate) fn ends_on_centre_line(&self) -> bool {
        self.to_m == 0.0
    }

    pub(crate) fn crosses_lanes(&self) -> bool {
        (self.to_m - self.from_m).abs() > WIDEST_KERB_SHIFT_M
    }

    pub(crate) fn side(&self) -> Side {
        if self.to_m > self.from_m { Side::Left } else { Side::Right }
    }
}
