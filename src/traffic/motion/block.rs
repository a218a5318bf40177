//! The data that the kernel reads and writes for sixteen vehicles, as a structure of arrays with one cache line a field.
//!
//! Positions, and distances along the path, are relative to each vehicle's anchor, so that `f32` is precise enough.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::kinematics::Kinematics;
use super::plan::{FAR_M, MotionPlan};
use super::slot_mask::BLOCK_WIDTH;
use crate::geom::Id;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::EMERGENCY_BRAKING_M_S2;
use crate::traffic::model::idm::Idm;

/// A vehicle gets a new anchor with its first plan after this distance.
pub(super) const ANCHOR_SPACING_M: f32 = 150.0;
/// It is woken for that at this distance, which keeps its coordinates exact to a hundredth of a millimetre.
pub(super) const MAX_FROM_ANCHOR_M: f32 = 250.0;

/// One value for each vehicle of a block.
pub(super) type BlockColumn = [f32; BLOCK_WIDTH];

/// A vehicle's speed, and the distance that it gained along its path in the latest tick. Its followers read both.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TickProgress {
    pub gained_m: f32,
    pub speed_m_s: f32,
}

/// The index of a vehicle in a table of [`TickProgress`]. The table's first block stands for things that never move.
#[inline]
pub(super) fn progress_index(id: VehicleId) -> usize {
    BLOCK_WIDTH + id.index()
}

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct VehicleBlock {
    pub axle: [BlockColumn; 2],
    pub heading: [BlockColumn; 2],
    pub acceleration_m_s2: BlockColumn,
    pub rolled_m: BlockColumn,
    pub curvature_per_m: BlockColumn,
    /// The distance along the path from the anchor to the rear axle.
    pub along_m: BlockColumn,
    pub bend_speed_m_s: BlockColumn,
    pub lane_offset_m: BlockColumn,
    pub standing_ticks: BlockColumn,
    pub ticks_to_wake: BlockColumn,

    pub driver: DriverColumns,
    pub leaders: [LeaderColumns; 2],
    pub stop_m: BlockColumn,
    pub max_braking_for_stop_m_s2: BlockColumn,
    pub turn_m: BlockColumn,
    pub turn_speed_m2_s2: BlockColumn,
    pub max_speed_m_s: BlockColumn,
    pub max_acceleration_m_s2: BlockColumn,
    /// The segments of the path that the rear axle and the pursuit point are on, in that order.
    pub segments: [SegmentColumns; 2],
    pub shift: ShiftColumns,
    pub liked_lane_offset_m: BlockColumn,
    /// The vehicle is woken on getting this far along its path.
    pub wake_at_m: BlockColumn,
    /// The vehicle is woken when this point comes within its driver's horizon.
    pub wake_line_m: BlockColumn,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct DriverColumns {
    pub acceleration_m_s2: BlockColumn,
    pub braking_m_s2: BlockColumn,
    pub time_gap_s: BlockColumn,
    pub closing_factor_s2_m: BlockColumn,
    pub least_base_m_s2: BlockColumn,
    /// One over the desired speed, which saves a division on every tick.
    pub desired_pace_s_m: BlockColumn,
    pub max_curvature_per_m: BlockColumn,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct LeaderColumns {
    /// Each leader's index in the table of [`TickProgress`].
    pub progress_index: [u32; BLOCK_WIDTH],
    /// How far along its own path the follower can get before the gap is zero.
    pub contact_m: BlockColumn,
    pub time_gap_relief_s: BlockColumn,
    pub conflict_m: BlockColumn,
    /// The value of `contact_m` at which the leader is out of the way.
    pub release_m: BlockColumn,
}

/// Straight segments of path, as linear functions of the distance along the path: the point at `along_m` is
/// `base + direction * along_m`, and the speed that bends allow there is `base_speed_m_s + speed_gain_per_s * along_m`.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct SegmentColumns {
    pub base: [BlockColumn; 2],
    pub direction: [BlockColumn; 2],
    pub base_speed_m_s: BlockColumn,
    pub speed_gain_per_s: BlockColumn,
    pub end_m: BlockColumn,
}

/// Lateral shifts. All four values are zero for a vehicle that keeps to its lane's centre line.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct ShiftColumns {
    pub start_m: BlockColumn,
    /// One over the shift's length.
    pub share_per_m: BlockColumn,
    pub from_m: BlockColumn,
    pub across_m: BlockColumn,
}

impl VehicleBlock {
    #[inline]
    pub(super) fn axle(&self, slot: usize, anchor: DVec2) -> DVec2 {
        anchor + Vec2::new(self.axle[0][slot], self.axle[1][slot]).as_dvec2()
    }

    #[inline]
    pub(super) fn kinematics(&self, slot: usize, anchor: DVec2, speed_m_s: f32) -> Kinematics {
        Kinematics {
            axle: self.axle(slot, anchor),
            heading: Vec2::new(self.heading[0][slot], self.heading[1][slot]),
            speed_m_s,
            acceleration_m_s2: self.acceleration_m_s2[slot],
            rolled_m: self.rolled_m[slot],
            curvature_per_m: self.curvature_per_m[slot],
            bend_speed_m_s: self.bend_speed_m_s[slot],
            lane_offset_m: self.lane_offset_m[slot],
            standing_ticks: self.standing_ticks[slot] as u32,
        }
    }

    /// Takes over a vehicle that is new, or that the kernel has not been driving. Its anchor is set separately.
    pub(super) fn attach(&mut self, slot: usize, kinematics: &Kinematics, idm: &Idm<f32>, max_curvature_per_m: f32) {
        [self.heading[0][slot], self.heading[1][slot]] = kinematics.heading.to_array();
        self.acceleration_m_s2[slot] = kinematics.acceleration_m_s2;
        self.curvature_per_m[slot] = kinematics.curvature_per_m;
        self.bend_speed_m_s[slot] = kinematics.bend_speed_m_s;
        self.lane_offset_m[slot] = kinematics.lane_offset_m;
        self.standing_ticks[slot] = kinematics.standing_ticks as f32;
        self.driver.acceleration_m_s2[slot] = idm.acceleration_m_s2;
        self.driver.braking_m_s2[slot] = idm.braking_m_s2;
        self.driver.time_gap_s[slot] = idm.time_gap_s;
        self.driver.closing_factor_s2_m[slot] = idm.closing_factor_s2_m;
        self.driver.least_base_m_s2[slot] = idm.least_base_m_s2;
        self.driver.max_curvature_per_m[slot] = max_curvature_per_m;
    }

    /// Makes a slot inert: the kernel does not accelerate it or look up its path, and wakes it on every tick.
    pub(super) fn detach(&mut self, slot: usize) {
        self.ticks_to_wake[slot] = 0.0;
        self.acceleration_m_s2[slot] = -EMERGENCY_BRAKING_M_S2;
        self.max_acceleration_m_s2[slot] = -EMERGENCY_BRAKING_M_S2;
        self.segments.iter_mut().for_each(|segments| segments.end_m[slot] = FAR_M);
        self.leaders.iter_mut().for_each(|leader| leader.progress_index[slot] = 0);
    }

    /// `progress` is the table of the latest tick.
    #[inline]
    pub(super) fn write_plan(&mut self, slot: usize, plan: &MotionPlan, progress: &[TickProgress]) {
        let (along_m, MotionPlan { constraints, wake, lane_offset_m, shift, .. }) = (self.along_m[slot], plan);
        self.liked_lane_offset_m[slot] = *lane_offset_m;
        self.driver.desired_pace_s_m[slot] = 1.0 / constraints.desired_speed_m_s;
        self.driver.acceleration_m_s2[slot] = constraints.idm_acceleration_m_s2;
        for (columns, leader) in self.leaders.iter_mut().zip(&plan.leaders) {
            let index = leader.vehicle.map_or(0, progress_index);
            columns.progress_index[slot] = index as u32;
            // The kernel is about to add the leader's latest progress, which the gap already includes.
            columns.contact_m[slot] = along_m + leader.gap_m - progress[index].gained_m;
            columns.release_m[slot] = along_m + leader.gap_m + leader.to_release_m;
            columns.time_gap_relief_s[slot] = leader.time_gap_relief_s;
            columns.conflict_m[slot] = along_m + leader.to_conflict_m;
        }
        self.stop_m[slot] = along_m + constraints.to_stop_m;
        self.max_braking_for_stop_m_s2[slot] = constraints.max_braking_for_stop_m_s2;
        self.turn_m[slot] = along_m + constraints.to_turn_m;
        self.turn_speed_m2_s2[slot] = constraints.turn_speed_m2_s2;
        self.max_speed_m_s[slot] = constraints.max_speed_m_s;
        self.max_acceleration_m_s2[slot] = constraints.max_acceleration_m_s2;
        self.wake_at_m[slot] = (along_m + wake.after_m).min(MAX_FROM_ANCHOR_M);
        self.wake_line_m[slot] = along_m + wake.to_line_m;
        self.ticks_to_wake[slot] = wake.after_ticks as f32;
        let ShiftColumns { start_m, share_per_m, from_m, across_m } = &mut self.shift;
        [start_m[slot], share_per_m[slot], from_m[slot], across_m[slot]] = shift.map_or([0.0; 4], |shift| {
            [along_m + shift.start_m, 1.0 / shift.length_m, shift.from_m, shift.to_m - shift.from_m]
        });
    }
}
