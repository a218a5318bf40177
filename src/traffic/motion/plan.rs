//! What the kernel is told about one vehicle, which is all that it needs until that vehicle's next decision.
//!
//! Every distance here is measured from where the vehicle is when the plan is made.

use crate::traffic::ids::VehicleId;
use crate::traffic::model::lateral_shift::LateralShift;
use crate::traffic::state::occupant::OccupantId;

/// A distance further than any vehicle drives between two decisions. It is finite, so that no arithmetic yields NaN.
pub(crate) const FAR_M: f32 = 1e6;

#[derive(Clone, Copy)]
pub(crate) struct MotionPlan {
    /// The two leaders that allow the least acceleration.
    pub leaders: [PlannedLeader; 2],
    pub constraints: SpeedConstraints,
    pub wake: WakeConditions,
    /// How far to the left of its path the vehicle keeps while that path is straight.
    pub lane_offset_m: f32,
    /// The vehicle's lateral shift, whose start is measured from the rear axle.
    pub shift: Option<LateralShift>,
    /// The vehicle's current occupant.
    pub occupant: OccupantId,
    pub is_changing_lanes: bool,
}

/// A vehicle that has decided on this tick, with its plan if it has made one.
pub(crate) type NewPlan = (VehicleId, Option<MotionPlan>);

/// A vehicle or an obstacle to stay behind.
#[derive(Clone, Copy)]
pub(crate) struct PlannedLeader {
    /// The vehicle whose progress widens the gap, or `None` for something that does not move.
    pub vehicle: Option<VehicleId>,
    pub gap_m: f32,
    /// The part of its time gap that the follower gives up while both vehicles move.
    pub time_gap_relief_s: f32,
    /// The distance to where the conflict with this leader begins, or `-FAR_M` if stopping short of it is no option.
    pub to_conflict_m: f32,
    /// How much further the leader must drive to be out of the way. The kernel then releases the follower.
    pub to_release_m: f32,
}

impl PlannedLeader {
    pub(crate) const NONE: Self =
        Self { vehicle: None, gap_m: FAR_M, time_gap_relief_s: 0.0, to_conflict_m: -FAR_M, to_release_m: FAR_M };
}

/// Everything that limits a vehicle's acceleration, apart from its leaders and the bends of its own path.
#[derive(Clone, Copy)]
pub(crate) struct SpeedConstraints {
    pub desired_speed_m_s: f32,
    /// IDM's `a`, which is higher in a junction.
    pub idm_acceleration_m_s2: f32,
    /// The distance to where the vehicle must stop, such as a stop line or a parking spot.
    pub to_stop_m: f32,
    pub max_braking_for_stop_m_s2: f32,
    /// The distance to the start of the turn ahead that limits the speed most.
    pub to_turn_m: f32,
    /// The square of the speed at which that turn can be entered.
    pub turn_speed_m2_s2: f32,
    pub max_speed_m_s: f32,
    /// The limit on acceleration while the driver makes room for another vehicle.
    pub max_acceleration_m_s2: f32,
}

/// When a vehicle must next decide, which is when the first of these conditions holds.
#[derive(Clone, Copy)]
pub(crate) struct WakeConditions {
    pub after_ticks: u32,
    pub after_m: f32,
    /// The distance to a stop line that wakes the driver on coming within its horizon.
    pub to_line_m: f32,
    /// Whether being released by a leader wakes the driver, who then has another to follow.
    pub on_release: bool,
    /// Whether the plan holds until something wakes the vehicle, so that its periodic decision only weighs other lanes.
    pub is_steady: bool,
    /// Whether the vehicle has no other lane to weigh until something wakes it.
    pub keeps_lane: bool,
    /// Whether the driver weighs other lanes only at every other periodic decision.
    pub weighs_lanes_seldom: bool,
    /// Whether the vehicle's records must be updated before its next decision, even if it has crossed no boundary.
    pub needs_update: bool,
}

/// How soon a plan may be out of date, from the latest to the soonest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ReplanInterval {
    /// The plan holds until something wakes the vehicle.
    WhenWoken,
    /// The plan holds until the next periodic decision.
    Periodic,
    /// The plan depends on something that may change at any moment, and is made several times a second.
    Frequent,
    EveryTick,
}
