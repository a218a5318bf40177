//! One tick of sixteen vehicles at once: choose an acceleration, then steer and roll.
//!
//! This file only loads a block's columns, calls the formulas in [`model`](crate::traffic::model) and stores the results.
//! The stages are in the order in which they run. Each is short, so that the processor can overlap it for several blocks.

use fearless_simd::{f32x16, prelude::*};

use super::block::{BlockColumn, DriverColumns, SegmentColumns, TickProgress, VehicleBlock};
use super::kinematics::STANDING_M_S;
use super::path::{AXLE, PURSUIT_POINT};
use super::plan::FAR_M;
use super::schedule::WakeCauses;
use super::slot_mask::{BLOCK_WIDTH, SlotMask};
use crate::traffic::model::braking::{self, LeaderGap};
use crate::traffic::model::idm::Idm;
use crate::traffic::model::pure_pursuit::{self, LookAhead};
use crate::traffic::model::real::RealVec2;
use crate::traffic::model::{bicycle, lateral_shift};

/// A vehicle that has been standing counts as moving again only above this speed, so that creeping does not end a wait.
pub(super) const MOVING_AGAIN_M_S: f32 = 0.8;

/// What the stages of one block's tick hand to each other.
///
/// Its alignment also aligns the kernel's stack frame, so that no spilled vector straddles two cache lines or pages.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct KernelScratch {
    leaders: [BlockProgress; 2],
    /// The speeds before the tick, until [`integrate`] replaces them with the new ones.
    pub speed_m_s: BlockColumn,
    free_road_m_s2: BlockColumn,
    /// The least acceleration that the stages so far allow.
    acceleration_m_s2: BlockColumn,
    safe_speed_m_s: BlockColumn,
    /// How far along the path the rear axle and the pursuit point now are.
    pub along_m: [BlockColumn; 2],
    /// The position in the lane that each driver steers for from the next tick on.
    lane_offset_m: BlockColumn,
    /// A copy of the block's column. Without it the compiler would use a masked store, which is slow on some processors.
    curvature_per_m: BlockColumn,
    /// The curvature of the arc through the pursuit point.
    steering_per_m: BlockColumn,
    /// The vehicles whose rear axle has passed the end of its segment, and those whose pursuit point has.
    pub past_segment: [SlotMask; 2],
    /// The vehicles that have just come to a stand or got going.
    stopped_or_started: u16,
    /// For each rank of leader, the vehicles that it has released.
    released: [u16; 2],
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, column: &BlockColumn) -> f32x16<S> {
    f32x16::load_array_ref(simd, column)
}

#[inline(always)]
fn load_vector<S: Simd>(simd: S, [x, y]: &[BlockColumn; 2]) -> RealVec2<f32x16<S>> {
    RealVec2 { x: load(simd, x), y: load(simd, y) }
}

#[inline(always)]
fn store_vector<S: Simd>(vector: RealVec2<f32x16<S>>, [x, y]: &mut [BlockColumn; 2]) {
    vector.x.store_array(x);
    vector.y.store_array(y);
}

/// The progress of each vehicle of a block, or of one leader of each.
pub(super) type BlockProgress = [TickProgress; BLOCK_WIDTH];

/// The distances gained and the speeds.
#[inline(always)]
pub(super) fn load_progress<S: Simd>(simd: S, progress: &BlockProgress) -> (f32x16<S>, f32x16<S>) {
    let [first, second]: &[BlockColumn; 2] = bytemuck::cast_ref(progress);
    load(simd, first).deinterleave(load(simd, second))
}

/// Copies the progress of a block's leaders from `progress`, the table of the previous tick.
#[inline(always)]
pub(super) fn gather_leaders(block: &VehicleBlock, progress: &[TickProgress], step: &mut KernelScratch) {
    for (columns, leaders) in block.leaders.iter().zip(&mut step.leaders) {
        for (&index, leader) in columns.progress_index.iter().zip(leaders) {
            *leader = progress[index as usize];
        }
    }
}

/// The point of the path at a distance along it, and the speed that bends allow there.
#[inline(always)]
fn on_segment<S: Simd>(simd: S, segments: &SegmentColumns, along_m: f32x16<S>) -> (RealVec2<f32x16<S>>, f32x16<S>) {
    (
        load_vector(simd, &segments.base) + load_vector(simd, &segments.direction) * along_m,
        load(simd, &segments.base_speed_m_s) + load(simd, &segments.speed_gain_per_s) * along_m,
    )
}

#[inline(always)]
fn load_idm<S: Simd>(simd: S, driver: &DriverColumns) -> Idm<f32x16<S>> {
    Idm {
        acceleration_m_s2: load(simd, &driver.acceleration_m_s2),
        braking_m_s2: load(simd, &driver.braking_m_s2),
        time_gap_s: load(simd, &driver.time_gap_s),
        closing_factor_s2_m: load(simd, &driver.closing_factor_s2_m),
        least_base_m_s2: load(simd, &driver.least_base_m_s2),
    }
}

/// Finds the least acceleration that the free road, the stop line and the bends allow.
#[inline(always)]
pub(super) fn allow_for_road<S: Simd>(simd: S, block: &VehicleBlock, own: &BlockProgress, step: &mut KernelScratch) {
    let (speed, along, idm) = (load_progress(simd, own).1, load(simd, &block.along_m), load_idm(simd, &block.driver));
    let free_road = idm.free_road_m_s2(speed * load(simd, &block.driver.desired_pace_s_m));
    let (to_stop, max_for_stop) = (load(simd, &block.stop_m) - along, load(simd, &block.max_braking_for_stop_m_s2));
    let for_line = braking::approach_line(speed, to_stop, idm.braking_m_s2, max_for_stop);
    let to_turn = load(simd, &block.turn_m) - along;
    let turn_speed = braking::turn_approach_speed_m_s(speed, to_turn, load(simd, &block.turn_speed_m2_s2));
    let safe_speed = load(simd, &block.bend_speed_m_s).min(load(simd, &block.max_speed_m_s)).min(turn_speed);
    let acceleration = free_road.min(load(simd, &block.max_acceleration_m_s2)).min(for_line);
    acceleration.min(braking::track_speed(speed, safe_speed)).store_array(&mut step.acceleration_m_s2);
    speed.store_array(&mut step.speed_m_s);
    free_road.store_array(&mut step.free_road_m_s2);
    safe_speed.store_array(&mut step.safe_speed_m_s);
}

/// Lowers the acceleration to what each vehicle's leader of one rank allows.
#[inline(always)]
pub(super) fn follow<S: Simd>(simd: S, block: &mut VehicleBlock, rank: usize, step: &mut KernelScratch) {
    let (columns, along) = (&mut block.leaders[rank], load(simd, &block.along_m));
    let (gained_m, speed_m_s) = load_progress(simd, &step.leaders[rank]);
    let contact = load(simd, &columns.contact_m) + gained_m;
    // A release counts from the next tick, by when a follower that it wakes has found its next leader.
    let is_released = contact.simd_gt(load(simd, &columns.release_m));
    is_released.select(f32x16::splat(simd, FAR_M), contact).store_array(&mut columns.contact_m);
    step.released[rank] = is_released.to_bitmask() as u16;
    let leader = LeaderGap {
        gap_m: contact - along,
        speed_m_s,
        time_gap_relief_s: load(simd, &columns.time_gap_relief_s),
        to_conflict_m: load(simd, &columns.conflict_m) - along,
    };
    let (speed, free_road) = (load(simd, &step.speed_m_s), load(simd, &step.free_road_m_s2));
    let allowed = braking::follow_or_stop_short(&load_idm(simd, &block.driver), speed, free_road, leader);
    load(simd, &step.acceleration_m_s2).min(allowed).store_array(&mut step.acceleration_m_s2);
}

/// Limits the acceleration to what the brakes can do, and integrates it over one step.
#[inline(always)]
pub(super) fn integrate<S: Simd>(
    simd: S,
    block: &mut VehicleBlock,
    step: &mut KernelScratch,
    step_s: f32,
    look_ahead: LookAhead,
) {
    let (speed, along) = (load(simd, &step.speed_m_s), load(simd, &block.along_m));
    let acceleration = load(simd, &step.acceleration_m_s2).max(-braking::max_braking_m_s2(speed));
    let acceleration = braking::limit_jerk(acceleration, load(simd, &block.acceleration_m_s2), step_s);
    let new_speed = (speed + acceleration * step_s).max(0.0);
    let rolled = (speed + new_speed) * (0.5 * step_s);
    acceleration.store_array(&mut block.acceleration_m_s2);
    rolled.store_array(&mut block.rolled_m);
    new_speed.store_array(&mut step.speed_m_s);

    let (offset, liked_offset) = (load(simd, &block.lane_offset_m), load(simd, &block.liked_lane_offset_m));
    lateral_shift::drift_in_lane_m(offset, liked_offset, load(simd, &step.safe_speed_m_s), rolled)
        .store_array(&mut step.lane_offset_m);
    let standing_ticks = load(simd, &block.standing_ticks);
    let was_standing = standing_ticks.simd_gt(0.0);
    let is_standing = new_speed.simd_lt(STANDING_M_S) | was_standing & new_speed.simd_le(MOVING_AGAIN_M_S);
    is_standing.select(standing_ticks + 1.0, f32x16::splat(simd, 0.0)).store_array(&mut block.standing_ticks);
    step.stopped_or_started = (is_standing ^ was_standing).to_bitmask() as u16;
    step.curvature_per_m = block.curvature_per_m;

    for (index, along) in [(AXLE, along + rolled), (PURSUIT_POINT, along + look_ahead.distance_m(new_speed))] {
        along.store_array(&mut step.along_m[index]);
        let is_past = along.simd_gt(load(simd, &block.segments[index].end_m));
        step.past_segment[index] = SlotMask(is_past.to_bitmask() as u16);
    }
}

/// Finds the arc that takes each vehicle through its pursuit point.
#[inline(always)]
pub(super) fn steer<S: Simd>(simd: S, block: &mut VehicleBlock, step: &mut KernelScratch) {
    let (pursuit_along, shift) = (load(simd, &step.along_m[PURSUIT_POINT]), &block.shift);
    let shift_share = (pursuit_along - load(simd, &shift.start_m)) * load(simd, &shift.share_per_m);
    let left = lateral_shift::eased_offset_m(shift_share, load(simd, &shift.from_m), load(simd, &shift.across_m))
        + load(simd, &block.lane_offset_m);
    block.lane_offset_m = step.lane_offset_m;
    let ahead = &block.segments[PURSUIT_POINT];
    let (on_path_ahead, bend_speed_ahead) = on_segment(simd, ahead, pursuit_along);
    let point = pure_pursuit::pursuit_point(on_path_ahead, load_vector(simd, &ahead.direction), left);
    let (axle, heading) = (load_vector(simd, &block.axle), load_vector(simd, &block.heading));
    let lock = load(simd, &block.driver.max_curvature_per_m);
    pure_pursuit::steering_curvature_per_m(heading, point - axle, lock).store_array(&mut step.steering_per_m);
    bend_speed_ahead.store_array(&mut block.bend_speed_m_s);
}

/// Rolls each vehicle along its arc.
#[inline(always)]
pub(super) fn roll<S: Simd>(simd: S, block: &mut VehicleBlock, step: &KernelScratch) {
    let (curvature, rolled) = (load(simd, &step.steering_per_m), load(simd, &block.rolled_m));
    rolled.simd_gt(0.0).select(curvature, load(simd, &step.curvature_per_m)).store_array(&mut block.curvature_per_m);
    let (displacement, heading) = bicycle::roll(load_vector(simd, &block.heading), curvature, rolled);
    store_vector(load_vector(simd, &block.axle) + displacement, &mut block.axle);
    store_vector(heading, &mut block.heading);
}

/// Writes each vehicle's progress along its path to `progress`. It follows the steered pose, and not the other way round.
#[inline(always)]
pub(super) fn record_progress<S: Simd>(
    simd: S,
    block: &mut VehicleBlock,
    step: &KernelScratch,
    progress: &mut BlockProgress,
) -> WakeCauses {
    let (segments, rolled) = (&block.segments[AXLE], load(simd, &block.rolled_m));
    let (on_path, bend_speed_here) = on_segment(simd, segments, load(simd, &step.along_m[AXLE]));
    let overshoot = (load_vector(simd, &block.axle) - on_path).dot(load_vector(simd, &segments.direction));
    let (gained, speed) = (rolled.simd_gt(0.0).select(rolled + overshoot, rolled), load(simd, &step.speed_m_s));
    let along = load(simd, &block.along_m) + gained;
    along.store_array(&mut block.along_m);
    bend_speed_here.min(load(simd, &block.bend_speed_m_s)).store_array(&mut block.bend_speed_m_s);
    let [first, second]: &mut [BlockColumn; 2] = bytemuck::cast_mut(progress);
    let pairs = gained.interleave(speed);
    pairs.0.store_array(first);
    pairs.1.store_array(second);

    let ticks_to_wake = load(simd, &block.ticks_to_wake) - 1.0;
    ticks_to_wake.store_array(&mut block.ticks_to_wake);
    let to_line = load(simd, &block.wake_line_m) - along;
    let nears_line = braking::is_within_horizon(speed, to_line, load(simd, &block.driver.braking_m_s2));
    let arrived = along.simd_gt(load(simd, &block.wake_at_m)).to_bitmask() as u16 | step.stopped_or_started;
    let due = (ticks_to_wake.simd_le(0.0) | nears_line).to_bitmask() as u16;
    WakeCauses { due, arrived, released: step.released[0] | step.released[1] }
}
