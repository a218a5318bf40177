//! The only owner of the vehicles' poses and speeds, and the SIMD kernel that advances them.
//!
//! Every vehicle follows and steers on every tick, but what it follows and which path it is on change seldom. So a
//! decision works those out and writes a [`plan::MotionPlan`], from which the kernel drives until the vehicle is woken again.
//!
//! Speeds are double-buffered: a block reads its own and its leaders' speeds of the previous tick, and writes only its
//! own new ones. Blocks can therefore be driven in any order with the same result.

mod block;
mod kernel;
pub(crate) mod kinematics;
pub(crate) mod odometers;
pub(crate) mod path;
pub(crate) mod plan;
pub(crate) mod schedule;
pub(crate) mod slice;
pub(crate) mod slot_mask;

use fearless_simd::Level;
use glam::{DVec2, Vec2};

use self::block::{TickProgress, VehicleBlock, progress_index};
use self::kernel::MOVING_AGAIN_M_S;
use self::kinematics::Kinematics;
use self::schedule::{BlockSchedule, SliceSchedule};
use self::slice::{KernelSettings, MotionSlice, PoseStorage};
use self::slot_mask::{BLOCK_WIDTH, SLICE_BLOCKS, SlotMask, block_and_slot};
use super::cache_hint::prefetch;
use super::ids::VehicleId;
use super::model::pure_pursuit::LookAhead;
use crate::geom::Id;
use crate::roads::Renumbering;

/// A vehicle that has left the road appears to any follower to leap this far ahead.
const VANISHING_LEAP_M: f32 = 1e4;

pub(crate) struct Motion {
    settings: KernelSettings,
    blocks: Vec<VehicleBlock>,
    poses: Vec<PoseStorage>,
    /// A compact copy of each vehicle's anchor, by which those near a place are found without reading every pose.
    rough_positions: Vec<Vec2>,
    /// Each vehicle's speed and progress as of the latest tick, which is what decisions and the kernel read.
    progress: Vec<TickProgress>,
    /// The buffer that the kernel writes, which replaces `progress` when the tick ends.
    next_progress: Vec<TickProgress>,
    schedule: Vec<BlockSchedule>,
}

impl Motion {
    /// The bytes of one vehicle that the kernel touches on every tick.
    #[cfg(feature = "bench")]
    pub(crate) const BYTES_PER_VEHICLE: usize = size_of::<VehicleBlock>() / BLOCK_WIDTH + 2 * size_of::<TickProgress>();
    /// The furthest that a vehicle is from its rough position. It drives on for one tick before it gets a new anchor.
    #[cfg(any(test, feature = "viewer"))]
    pub(crate) const ROUGH_POSITION_ERROR_M: f32 = block::MAX_FROM_ANCHOR_M + 20.0;

    pub(crate) fn with_capacity(step_s: f32, look_ahead: LookAhead, vehicles: usize) -> Self {
        let blocks = vehicles.div_ceil(BLOCK_WIDTH);
        let progress_table = || {
            let mut table = Vec::with_capacity((blocks + 1) * BLOCK_WIDTH);
            table.resize(BLOCK_WIDTH, TickProgress::default());
            table
        };
        Self {
            settings: KernelSettings { simd_level: Level::new(), step_s, look_ahead },
            blocks: Vec::with_capacity(blocks),
            poses: Vec::with_capacity(blocks * BLOCK_WIDTH),
            rough_positions: Vec::with_capacity(blocks * BLOCK_WIDTH),
            progress: progress_table(),
            next_progress: progress_table(),
            schedule: Vec::with_capacity(blocks),
        }
    }

    pub(crate) fn slice_count(&self) -> usize {
        self.blocks.len().div_ceil(SLICE_BLOCKS)
    }

    pub(crate) fn size_bytes(&self) -> usize {
        size_of_val(&*self.blocks)
            + size_of_val(&*self.poses)
            + size_of_val(&*self.rough_positions)
            + 2 * size_of_val(&*self.progress)
    }

    pub(crate) fn look_ahead(&self) -> LookAhead {
        self.settings.look_ahead
    }

    #[inline(always)]
    pub(crate) fn kinematics(&self, id: VehicleId) -> Kinematics {
        let (block, slot) = block_and_slot(id);
        match &self.poses[id.index()] {
            PoseStorage::InBlock(cursor) => self.blocks[block].kinematics(slot, cursor.anchor, self.speed_m_s(id)),
            PoseStorage::Detached(kinematics) => *kinematics,
        }
    }

    /// The position of the middle of a vehicle's rear axle.
    #[inline(always)]
    pub(crate) fn axle(&self, id: VehicleId) -> DVec2 {
        self.kinematics(id).axle
    }

    /// The height of the road under a vehicle's rear axle, if the kernel's cursor tells it.
    #[cfg(any(test, feature = "viewer"))]
    #[inline]
    pub(crate) fn axle_z(&self, paths: &crate::roads::network::Paths, id: VehicleId) -> Option<f32> {
        let ((block, slot), PoseStorage::InBlock(cursor)) = (block_and_slot(id), &self.poses[id.index()]) else {
            return None;
        };
        let to_end_m = self.blocks[block].segments[path::AXLE].end_m[slot] - self.blocks[block].along_m[slot];
        paths.z_before_end(cursor.segments[path::AXLE], to_end_m).filter(|_| to_end_m < plan::FAR_M / 2.0)
    }

    /// A vehicle's speed along its lane, which is zero while it reverses or turns round.
    #[inline]
    pub(crate) fn speed_m_s(&self, id: VehicleId) -> f32 {
        self.progress[progress_index(id)].speed_m_s
    }

    /// The speeds along their lanes of all vehicles on the road.
    pub(crate) fn speeds_m_s(&self) -> impl Iterator<Item = f32> {
        let on_road = self.schedule.iter().enumerate().flat_map(|(block, it)| it.on_road().vehicles(block));
        on_road.map(|id| self.speed_m_s(id))
    }

    /// The number of ticks for which a vehicle has been standing, or 0 if it is moving.
    #[inline]
    pub(crate) fn standing_ticks(&self, id: VehicleId) -> u32 {
        // The speed is nearly always in the cache, and the pose seldom is.
        if self.speed_m_s(id) > MOVING_AGAIN_M_S { 0 } else { self.kinematics(id).standing_ticks }
    }

    #[inline]
    pub(crate) fn is_standing(&self, id: VehicleId) -> bool {
        self.standing_ticks(id) > 0
    }

    /// The acceleration in the latest tick, of a vehicle that has a plan.
    #[inline]
    pub(crate) fn acceleration_m_s2(&self, id: VehicleId) -> f32 {
        let (block, slot) = block_and_slot(id);
        self.blocks[block].acceleration_m_s2[slot]
    }

    #[inline]
    pub(crate) fn prefetch_speed(&self, id: VehicleId) {
        prefetch(&self.progress[progress_index(id)]);
    }

    /// Asks the processor for what a decision reads of a vehicle's pose.
    #[inline]
    pub(crate) fn prefetch_details(&self, id: VehicleId) {
        prefetch(&self.poses[id.index()]);
        prefetch(&self.blocks[block_and_slot(id).0].standing_ticks);
    }

    /// Every slot, with a position that is within [`Self::ROUGH_POSITION_ERROR_M`] of its vehicle.
    #[cfg(any(test, feature = "viewer"))]
    #[inline]
    pub(crate) fn rough_positions(&self) -> impl Iterator<Item = (VehicleId, Vec2)> {
        self.rough_positions.iter().enumerate().map(|(index, &position)| (VehicleId::from_index(index), position))
    }

    #[cfg(any(test, feature = "viewer"))]
    #[inline]
    pub(crate) fn prefetch_kinematics(&self, id: VehicleId) {
        let block = &self.blocks[block_and_slot(id).0];
        prefetch(&self.poses[id.index()]);
        block.axle.iter().chain(&block.heading).for_each(prefetch);
        prefetch(&block.rolled_m);
        prefetch(&block.along_m);
        prefetch(&block.segments[path::AXLE].end_m);
    }

    /// Adds a vehicle, which is woken to make its first plan.
    pub(crate) fn add(&mut self, id: VehicleId, kinematics: Kinematics) {
        if block_and_slot(id).0 == self.blocks.len() {
            let mut block = VehicleBlock::default();
            (0..BLOCK_WIDTH).for_each(|slot| block.detach(slot));
            self.blocks.push(block);
            self.schedule.push(BlockSchedule::default());
            self.poses.extend([PoseStorage::Detached(Kinematics::default()); BLOCK_WIDTH]);
            self.rough_positions.extend([Vec2::ZERO; BLOCK_WIDTH]);
            self.progress.extend([TickProgress::default(); BLOCK_WIDTH]);
            self.next_progress.extend([TickProgress::default(); BLOCK_WIDTH]);
        }
        self.detach(id, kinematics);
        self.progress[progress_index(id)].speed_m_s = kinematics.speed_m_s;
        self.schedule[block_and_slot(id).0].set_on_road(block_and_slot(id).1, true);
    }

    pub(crate) fn remove(&mut self, id: VehicleId) {
        self.detach(id, self.kinematics(id));
        self.schedule[block_and_slot(id).0].set_on_road(block_and_slot(id).1, false);
    }

    /// Makes a vehicle decide again at the next opportunity. This is the only way to wake a vehicle.
    #[inline]
    pub(crate) fn wake(&mut self, id: VehicleId) {
        let (block, slot) = block_and_slot(id);
        self.schedule[block].wake(SlotMask(1 << slot));
    }

    /// Whether something has woken a vehicle, moved it or taken it off the road since it was last listed as due.
    #[inline]
    pub(crate) fn is_woken(&self, id: VehicleId) -> bool {
        let (block, slot) = block_and_slot(id);
        self.schedule[block].is_woken(slot)
    }

    /// Forgets a vehicle's path and driver after either has changed, and wakes it to read both again.
    pub(crate) fn invalidate_path(&mut self, id: VehicleId) {
        self.detach(id, self.kinematics(id));
    }

    /// Sets the pose of a manoeuvring vehicle. The kernel leaves it there, and wakes it on every tick, until it has a plan.
    pub(crate) fn place_manually(&mut self, id: VehicleId, kinematics: Kinematics) {
        self.detach(id, kinematics);
        self.progress[progress_index(id)].speed_m_s = 0.0;
    }

    fn detach(&mut self, id: VehicleId, kinematics: Kinematics) {
        let (block, slot) = block_and_slot(id);
        self.blocks[block].detach(slot);
        self.schedule[block].request_update(SlotMask(1 << slot));
        self.wake(id);
        self.poses[id.index()] = PoseStorage::Detached(kinematics);
        self.rough_positions[id.index()] = kinematics.axle.as_vec2();
    }

    /// Restarts the count of ticks for which a vehicle has been standing. A count of zero would have the kernel wake
    /// it for coming to a stand anew.
    pub(crate) fn reset_standing(&mut self, id: VehicleId) {
        let (block, slot) = block_and_slot(id);
        match &mut self.poses[id.index()] {
            PoseStorage::InBlock(_) => {
                let ticks = &mut self.blocks[block].standing_ticks[slot];
                *ticks = ticks.min(1.0);
            }
            PoseStorage::Detached(kinematics) => kinematics.standing_ticks = kinematics.standing_ticks.min(1),
        }
    }

    /// The caller must invalidate every vehicle's path, because each pursuit point moves.
    pub(crate) fn set_look_ahead(&mut self, look_ahead: LookAhead) {
        self.settings.look_ahead = look_ahead;
    }

    #[cfg(test)]
    pub(crate) fn set_simd_level(&mut self, level: Level) {
        self.settings.simd_level = level;
    }

    /// Translates every path cursor for another network, which still has the paths that the vehicles are on.
    pub(crate) fn renumber(&mut self, ids: &Renumbering) {
        for pose in &mut self.poses {
            if let PoseStorage::InBlock(cursor) = pose {
                cursor.renumber(ids);
            }
        }
    }

    /// The schedule of each slice, in order.
    pub(crate) fn schedules(&mut self) -> impl Iterator<Item = SliceSchedule<'_>> + Send {
        let progress = &self.progress[..];
        let slices = self.schedule.chunks_mut(SLICE_BLOCKS).enumerate();
        slices.map(move |(index, blocks)| SliceSchedule { first_block: index * SLICE_BLOCKS, blocks, progress })
    }

    /// The slices in order, each of which must be driven once before [`Self::finish_tick`].
    pub(crate) fn slices(&mut self) -> impl Iterator<Item = MotionSlice<'_>> + Send {
        let (settings, progress) = (self.settings, &self.progress[..]);
        let blocks = self.blocks.chunks_mut(SLICE_BLOCKS).zip(self.poses.as_chunks_mut().0.chunks_mut(SLICE_BLOCKS));
        let blocks = blocks.zip(self.rough_positions.as_chunks_mut().0.chunks_mut(SLICE_BLOCKS));
        let results = self.next_progress.as_chunks_mut().0[1..].chunks_mut(SLICE_BLOCKS);
        blocks.zip(self.schedule.chunks_mut(SLICE_BLOCKS).zip(results)).enumerate().map(
            move |(index, (((blocks, poses), rough_positions), (schedule, next_progress)))| MotionSlice {
                settings,
                first_block: index * SLICE_BLOCKS,
                blocks,
                poses,
                rough_positions,
                schedule,
                next_progress,
                progress,
            },
        )
    }

    /// Makes the new speeds the ones that everybody reads. `gone` are the vehicles that left the road in this tick.
    pub(crate) fn finish_tick(&mut self, gone: &[VehicleId]) {
        std::mem::swap(&mut self.progress, &mut self.next_progress);
        // A follower that has not yet decided again must not take the slot's next vehicle for its leader.
        for &id in gone {
            self.progress[progress_index(id)] = TickProgress { gained_m: VANISHING_LEAP_M, speed_m_s: 0.0 };
        }
    }

    /// The distance that a vehicle gained along its path in the latest tick.
    #[inline]
    pub(crate) fn gained_m(&self, id: VehicleId) -> f32 {
        self.progress[progress_index(id)].gained_m
    }
}
