//! Drives one slice of the vehicles for a tick. Slices write nothing that another reads, so they can run on any threads.

use std::iter::successors;
use std::num::NonZero;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;

use super::block::{ANCHOR_SPACING_M, TickProgress, VehicleBlock, progress_index};
use super::kernel::{self, BlockProgress, KernelScratch};
use super::kinematics::Kinematics;
use super::path::{AXLE, PURSUIT_POINT, PathCursor, TrackedPoint};
use super::plan::{FAR_M, MotionPlan, NewPlan};
use super::schedule::BlockSchedule;
use super::slot_mask::{BLOCK_WIDTH, block_and_slot};
use crate::roads::Network;
use crate::traffic::cache_hint::{CACHE_LINE_BYTES, prefetch, prefetch_lines};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::pure_pursuit::LookAhead;
use crate::traffic::state::occupancy::LaneOccupancy;
use crate::traffic::state::vehicles::Vehicles;

/// This many blocks take each stage of the kernel before the next, so that no stage waits for the one before. They
/// must fit in the first-level cache, and their vehicles' two tracked points in the bits of a `u128`.
const BATCH_BLOCKS: usize = 4;

/// The indices of the blocks that are driven together.
type Batch = SmallVec<[usize; BATCH_BLOCKS]>;

/// Where one vehicle's pose is stored. It is never in both places.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) enum PoseStorage {
    /// The kernel drives the vehicle, and the pose is in its block, relative to the cursor's anchor.
    InBlock(PathCursor),
    /// The vehicle is manoeuvring, or has yet to be given a plan for its present path.
    Detached(Kinematics),
}

/// The settings that all slices share.
#[derive(Clone, Copy)]
pub(super) struct KernelSettings {
    pub simd_level: Level,
    pub step_s: f32,
    pub look_ahead: LookAhead,
}

/// The motion of some consecutive blocks, borrowed for one tick.
pub(crate) struct MotionSlice<'a> {
    pub(super) settings: KernelSettings,
    pub(super) first_block: usize,
    pub(super) blocks: &'a mut [VehicleBlock],
    pub(super) poses: &'a mut [[PoseStorage; BLOCK_WIDTH]],
    pub(super) rough_positions: &'a mut [[Vec2; BLOCK_WIDTH]],
    pub(super) schedule: &'a mut [BlockSchedule],
    pub(super) next_progress: &'a mut [BlockProgress],
    /// The whole table of the previous tick.
    pub(super) progress: &'a [TickProgress],
}

/// What the kernel reads besides the motion.
type Surroundings<'a> = (&'a Network, &'a LaneOccupancy, &'a Vehicles);

impl MotionSlice<'_> {
    /// Takes the slice's new plans, which are in the order of their vehicles, and moves every vehicle. Returns the sum
    /// of their speeds.
    #[inline(never)]
    pub(crate) fn drive(mut self, surroundings: Surroundings, plans: &[NewPlan], prefetches: bool) -> f32 {
        dispatch!(self.settings.simd_level, simd => self.drive_batches(simd, surroundings, plans, prefetches))
    }

    /// Takes some new plans and moves nobody. A vehicle that need not decide on the next tick is no longer woken.
    pub(crate) fn take_first_plans(&mut self, surroundings: Surroundings, plans: &[NewPlan]) {
        for (id, plan) in plans.iter().filter_map(|(id, plan)| Some((*id, plan.as_ref()?))) {
            self.write_plan(surroundings, id, plan);
            if plan.wake.after_ticks > 1 {
                self.schedule[block_and_slot(id).0 - self.first_block].cancel_wake(block_and_slot(id).1);
            }
        }
    }

    #[inline(always)]
    fn drive_batches<S: Simd>(
        &mut self,
        simd: S,
        surroundings @ (network, occupancy, _): Surroundings,
        mut plans: &[NewPlan],
        prefetches: bool,
    ) -> f32 {
        let (mut steps, mut speed_sums_m_s) = (<[KernelScratch; BATCH_BLOCKS]>::default(), f32x16::splat(simd, 0.0));
        let mut next_block = 0;
        while next_block < self.blocks.len() {
            let batch = self.batch_from(&mut next_block);
            let after_batch = self.first_block + next_block;
            while let Some((id, plan)) = plans.first().filter(|(id, _)| block_and_slot(*id).0 < after_batch) {
                if let Some(plan) = plan {
                    self.write_plan(surroundings, *id, plan);
                }
                plans = &plans[1..];
            }
            for (block, slot) in plans.iter().take(if prefetches { 8 } else { 0 }).map(|(id, _)| block_and_slot(*id)) {
                prefetch(&self.poses[block - self.first_block][slot]);
            }
            self.accelerate(simd, (&batch, &mut steps), prefetches);
            self.advance_cursors((network, occupancy), (&batch, &steps), prefetches);
            self.steer(simd, (&batch, &mut steps), prefetches);
            for step in steps.iter().take(batch.len()) {
                speed_sums_m_s += f32x16::load_array_ref(simd, &step.speed_m_s);
            }
        }
        speed_sums_m_s.to_array().iter().sum()
    }

    /// The next blocks that have vehicles on the road, from `next_block` on, which is moved past them.
    #[inline(always)]
    fn batch_from(&mut self, next_block: &mut usize) -> Batch {
        let mut batch = Batch::new();
        while *next_block < self.blocks.len() && batch.len() < BATCH_BLOCKS {
            match self.schedule[*next_block].on_road().0 {
                0 => self.next_progress[*next_block] = BlockProgress::default(),
                _ => batch.push(*next_block),
            }
            *next_block += 1;
        }
        batch
    }

    #[inline(always)]
    fn accelerate<S: Simd>(&mut self, simd: S, (batch, steps): (&[usize], &mut [KernelScratch]), prefetches: bool) {
        for (&index, step) in batch.iter().zip(&mut *steps) {
            self.prefetch_quarter(prefetches, index, 0);
            kernel::gather_leaders(&self.blocks[index], self.progress, step);
        }
        for (&index, step) in batch.iter().zip(&mut *steps) {
            let own = &self.progress.as_chunks().0[self.first_block + index + 1];
            kernel::allow_for_road(simd, &self.blocks[index], own, step);
        }
        for (&index, step) in batch.iter().zip(&mut *steps) {
            self.prefetch_quarter(prefetches, index, 1);
            kernel::follow(simd, &mut self.blocks[index], 0, step);
        }
        for (&index, step) in batch.iter().zip(&mut *steps) {
            kernel::follow(simd, &mut self.blocks[index], 1, step);
        }
        for (&index, step) in batch.iter().zip(steps) {
            self.prefetch_quarter(prefetches, index, 2);
            kernel::integrate(simd, &mut self.blocks[index], step, self.settings.step_s, self.settings.look_ahead);
        }
    }

    #[inline(always)]
    fn steer<S: Simd>(&mut self, simd: S, (batch, steps): (&[usize], &mut [KernelScratch]), prefetches: bool) {
        for (&index, step) in batch.iter().zip(&mut *steps) {
            kernel::steer(simd, &mut self.blocks[index], step);
        }
        for (&index, step) in batch.iter().zip(&*steps) {
            self.prefetch_quarter(prefetches, index, 3);
            kernel::roll(simd, &mut self.blocks[index], step);
        }
        for (&index, step) in batch.iter().zip(&*steps) {
            let causes = kernel::record_progress(simd, &mut self.blocks[index], step, &mut self.next_progress[index]);
            self.schedule[index].take_wake_causes(causes);
        }
    }

    /// Asks for a part of the same block of the next batch. A block is too long for the processor to fetch ahead by
    /// itself, and too long to ask for all at once.
    #[inline(always)]
    fn prefetch_quarter(&self, is_wanted: bool, block: usize, quarter: usize) {
        const LINES: usize = size_of::<VehicleBlock>() / CACHE_LINE_BYTES;
        if is_wanted && let Some(later) = self.blocks.get(block + BATCH_BLOCKS) {
            prefetch_lines(later, quarter * LINES / 4..(quarter + 1) * LINES / 4);
        }
    }

    /// Steps each rear axle and pursuit point that has passed the end of its segment on to the next.
    #[inline(always)]
    fn advance_cursors(
        &mut self,
        roads: (&Network, &LaneOccupancy),
        (batch, steps): (&[usize], &[KernelScratch]),
        prefetches: bool,
    ) {
        // One set of bits for the whole batch makes one loop, whose end the processor mispredicts only once.
        let masks = steps.iter().take(batch.len()).flat_map(|step| step.past_segment);
        let passed = masks.rev().fold(0_u128, |bits, mask| bits << BLOCK_WIDTH | u128::from(mask.0));
        let points = successors(NonZero::new(passed), |bits| NonZero::new(bits.get() & (bits.get() - 1)))
            .map(|bits| bits.trailing_zeros() as usize)
            .map(|bit| (bit / (2 * BLOCK_WIDTH), bit / BLOCK_WIDTH % 2, bit % BLOCK_WIDTH));
        if prefetches {
            for (rank, index, slot) in points.clone() {
                if let PoseStorage::InBlock(cursor) = &self.poses[batch[rank]][slot] {
                    roads.0.paths.prefetch_next_segment(cursor.segments[index]);
                }
            }
        }
        for (rank, index, slot) in points {
            if let PoseStorage::InBlock(cursor) = &mut self.poses[batch[rank]][slot] {
                let block = &mut self.blocks[batch[rank]];
                let (along_m, axle_along_m) = (steps[rank].along_m[index][slot], block.along_m[slot]);
                cursor.advance(roads, TrackedPoint { slot, index, along_m, axle_along_m }, &mut block.segments[index]);
            }
        }
    }

    /// Has the kernel drive a vehicle by a plan, from where the vehicle now is.
    #[inline(always)]
    fn write_plan(&mut self, surroundings: Surroundings, id: VehicleId, plan: &MotionPlan) {
        let (index, slot) = (block_and_slot(id).0 - self.first_block, block_and_slot(id).1);
        let (block, vehicles) = (&mut self.blocks[index], surroundings.2);
        let new_anchor = match &mut self.poses[index][slot] {
            PoseStorage::Detached(kinematics) => {
                block.attach(slot, kinematics, &vehicles[id].driver.idm, vehicles.type_of(id).max_curvature_per_m());
                Some(kinematics.axle)
            }
            PoseStorage::InBlock(cursor) => {
                let has_changed_lanes = plan.is_changing_lanes && cursor.occupant != plan.occupant;
                let looks_past_path_end = block.segments[PURSUIT_POINT].end_m[slot] >= FAR_M / 2.0;
                cursor.occupant = plan.occupant;
                (has_changed_lanes || looks_past_path_end || block.along_m[slot] >= ANCHOR_SPACING_M)
                    .then(|| block.axle(slot, cursor.anchor))
            }
        };
        if let Some(anchor) = new_anchor {
            self.move_anchor(surroundings, id, PathCursor::new(anchor, plan.occupant));
        }
        self.blocks[index].write_plan(slot, plan, self.progress);
        self.schedule[index].take_plan(slot, &plan.wake);
    }

    /// Measures a vehicle's coordinates from the anchor of a new cursor, and finds its segments afresh.
    #[inline(never)]
    fn move_anchor(&mut self, (network, occupancy, _): Surroundings, id: VehicleId, mut cursor: PathCursor) {
        let (index, slot) = (block_and_slot(id).0 - self.first_block, block_and_slot(id).1);
        let (block, speed_m_s) = (&mut self.blocks[index], self.progress[progress_index(id)].speed_m_s);
        [block.axle[0][slot], block.axle[1][slot], block.along_m[slot]] = [0.0; 3];
        for (index, along_m) in [(AXLE, 0.0), (PURSUIT_POINT, self.settings.look_ahead.distance_m(speed_m_s))] {
            let point = TrackedPoint { slot, index, along_m, axle_along_m: 0.0 };
            cursor.seek((network, occupancy), point, &mut block.segments[index]);
        }
        self.poses[index][slot] = PoseStorage::InBlock(cursor);
        self.rough_positions[index][slot] = cursor.anchor.as_vec2();
    }
}
