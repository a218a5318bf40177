//! Drives one slice of the vehicles for a tick. Slices write nothing that another reads, so they can run on any threads.

use fearless_simd::{Level, Simd, dispatch};

use super::block::{ANCHOR_SPACING_M, TickProgress, VehicleBlock, progress_index};
use super::kernel::{self, BlockProgress, LongitudinalStep};
use super::kinematics::Kinematics;
use super::path::{AXLE, PURSUIT_POINT, PathCursor, TrackedPoint};
use super::plan::{FAR_M, MotionPlan};
use super::schedule::BlockSchedule;
use super::slot_mask::{BLOCK_WIDTH, SlotMask, block_and_slot};
use crate::roads::Network;
use crate::traffic::cache_hint::{CACHE_LINE_BYTES, MIN_FLEET_TO_PREFETCH, prefetch, prefetch_lines};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::pure_pursuit::LookAhead;
use crate::traffic::state::occupancy::LaneOccupancy;
use crate::traffic::state::vehicles::Vehicles;

/// This many blocks take each step of the kernel before the next, so that no step waits for the one before. They must
/// fit in the first-level cache.
const BATCH_BLOCKS: usize = 4;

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
    pub(crate) fn drive(mut self, surroundings: Surroundings, plans: &[(VehicleId, MotionPlan)]) -> f32 {
        dispatch!(self.settings.simd_level, simd => self.drive_batches(simd, surroundings, plans))
    }

    #[inline(always)]
    fn drive_batches<S: Simd>(
        &mut self,
        simd: S,
        surroundings @ (network, occupancy, vehicles): Surroundings,
        mut plans: &[(VehicleId, MotionPlan)],
    ) -> f32 {
        let (KernelSettings { step_s, look_ahead, .. }, mut sums_m_s) = (self.settings, [0.0; 2 * BLOCK_WIDTH]);
        let mut leaders = [[BlockProgress::default(); 2]; BATCH_BLOCKS];
        let mut steps: [LongitudinalStep; BATCH_BLOCKS] = Default::default();
        let is_large = vehicles.count() >= MIN_FLEET_TO_PREFETCH;
        for first in (0..self.blocks.len()).step_by(BATCH_BLOCKS) {
            let end = self.blocks.len().min(first + BATCH_BLOCKS);
            let next_batch = self.first_block + end;
            while let Some((id, plan)) = plans.first().filter(|(id, _)| block_and_slot(*id).0 < next_batch) {
                self.write_plan(surroundings, *id, plan);
                plans = &plans[1..];
            }
            for (block, slot) in plans.iter().take(if is_large { 8 } else { 0 }).map(|(id, _)| block_and_slot(*id)) {
                prefetch(&self.poses[block - self.first_block][slot]);
            }
            for (index, leaders) in (first..end).zip(&mut leaders) {
                self.prefetch_quarter(is_large, index, 0);
                if self.is_in_use(index) {
                    kernel::gather_leaders(&self.blocks[index], self.progress, leaders);
                }
            }
            for ((index, leaders), step) in (first..end).zip(&leaders).zip(&mut steps) {
                self.prefetch_quarter(is_large, index, 1);
                if self.is_in_use(index) {
                    let own = &self.progress.as_chunks().0[self.first_block + index + 1];
                    *step = kernel::accelerate(simd, &mut self.blocks[index], (own, leaders), step_s, look_ahead);
                    let passed = SlotMask(step.past_segment[AXLE].0 | step.past_segment[PURSUIT_POINT].0);
                    passed
                        .take(if is_large { BLOCK_WIDTH } else { 0 })
                        .for_each(|slot| prefetch(&self.poses[index][slot]));
                }
                self.prefetch_quarter(is_large, index, 2);
            }
            for (index, step) in (first..end).zip(&steps) {
                if self.is_in_use(index) {
                    self.advance_cursors((network, occupancy), index, step);
                }
            }
            for (index, step) in (first..end).zip(&steps) {
                self.prefetch_quarter(is_large, index, 3);
                if !self.is_in_use(index) {
                    self.next_progress[index] = BlockProgress::default();
                    continue;
                }
                let [woken, arrived] =
                    kernel::steer(simd, &mut self.blocks[index], step, &mut self.next_progress[index]);
                self.schedule[index].wake(woken);
                self.schedule[index].request_update(arrived);
                let values: &[f32; 2 * BLOCK_WIDTH] = bytemuck::cast_ref(&self.next_progress[index]);
                sums_m_s.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
        }
        // The speed is the second value of each vehicle's progress.
        sums_m_s.iter().skip(1).step_by(2).sum()
    }

    #[inline(always)]
    fn is_in_use(&self, block: usize) -> bool {
        self.schedule[block].on_road().0 != 0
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
    fn advance_cursors(&mut self, roads: (&Network, &LaneOccupancy), block: usize, step: &LongitudinalStep) {
        let (poses, block) = (&mut self.poses[block], &mut self.blocks[block]);
        let mut passed =
            u32::from(step.past_segment[AXLE].0) | u32::from(step.past_segment[PURSUIT_POINT].0) << BLOCK_WIDTH;
        while passed != 0 {
            let bit = passed.trailing_zeros() as usize;
            let (index, slot) = (bit / BLOCK_WIDTH % 2, bit % BLOCK_WIDTH);
            passed &= passed - 1;
            if let PoseStorage::InBlock(cursor) = &mut poses[slot] {
                let (along_m, axle_along_m) = (step.along_m[index][slot], block.along_m[slot]);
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
    }
}
