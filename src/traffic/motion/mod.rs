//! The only owner of the vehicles' poses and speeds, and the SIMD kernel that advances them.
//!
//! Every vehicle follows and steers on every tick, but what it follows and which path it is on change seldom. So a
//! decision works those out and writes a [`MotionPlan`], from which the kernel drives until the vehicle is woken again.
//!
//! Speeds are double-buffered: a block reads its own and its leaders' speeds of the previous tick, and writes only its
//! own new ones. Blocks can therefore be driven in any order with the same result.

mod block;
mod kernel;
pub(crate) mod kinematics;
pub(crate) mod path;
pub(crate) mod plan;
pub(crate) mod schedule;
pub(crate) mod slot_mask;

use fearless_simd::{Level, dispatch};
use glam::DVec2;

use self::block::{ANCHOR_SPACING_M, TickProgress, VehicleBlock, progress_index};
use self::kinematics::Kinematics;
use self::path::{AXLE, PURSUIT_POINT, PathCursor, TrackedPoint};
use self::plan::{FAR_M, MotionPlan};
use self::schedule::{DueVehicle, WakeSchedule};
use self::slot_mask::{BLOCK_WIDTH, SlotMask, block_and_slot};
use super::cache_hint::{CACHE_LINE_BYTES, prefetch, prefetch_lines};
use super::clock::TickClock;
use super::ids::VehicleId;
use super::model::pure_pursuit::LookAhead;
use super::state::occupancy::LaneOccupancy;
use super::state::vehicles::Vehicles;
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::Renumbering;

/// A vehicle that has left the road appears to any follower to leap this far ahead.
const VANISHING_LEAP_M: f32 = 1e4;

/// Where one vehicle's pose is stored. It is never in both places.
#[derive(Clone, Copy)]
enum PoseStorage {
    /// The kernel drives the vehicle, and the pose is in its block, relative to the cursor's anchor.
    InBlock(PathCursor),
    /// The vehicle is manoeuvring, or has yet to be given a plan for its present path.
    Detached(Kinematics),
}

pub(crate) struct Motion {
    simd_level: Level,
    step_s: f32,
    look_ahead: LookAhead,
    blocks: Vec<VehicleBlock>,
    poses: Vec<PoseStorage>,
    /// Each vehicle's speed and progress as of the latest tick, which is what decisions and the kernel read.
    progress: Vec<TickProgress>,
    /// The buffer that the kernel writes, which replaces `progress` when the tick ends.
    next_progress: Vec<TickProgress>,
    schedule: WakeSchedule,
}

impl Motion {
    /// The bytes of one vehicle that the kernel touches on every tick.
    #[cfg(feature = "bench")]
    pub(crate) const BYTES_PER_VEHICLE: usize = size_of::<VehicleBlock>() / BLOCK_WIDTH + 2 * size_of::<TickProgress>();

    pub(crate) fn with_capacity(step_s: f32, look_ahead: LookAhead, vehicles: usize) -> Self {
        let blocks = vehicles.div_ceil(BLOCK_WIDTH);
        let progress_table = || {
            let mut table = Vec::with_capacity((blocks + 1) * BLOCK_WIDTH);
            table.resize(BLOCK_WIDTH, TickProgress::default());
            table
        };
        Self {
            simd_level: Level::new(),
            step_s,
            look_ahead,
            blocks: Vec::with_capacity(blocks),
            poses: Vec::with_capacity(blocks * BLOCK_WIDTH),
            progress: progress_table(),
            next_progress: progress_table(),
            schedule: WakeSchedule::with_capacity(blocks),
        }
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn size_bytes(&self) -> usize {
        size_of_val(&*self.blocks) + size_of_val(&*self.poses) + 2 * size_of_val(&*self.progress)
    }

    pub(crate) fn look_ahead(&self) -> LookAhead {
        self.look_ahead
    }

    #[inline]
    pub(crate) fn kinematics(&self, id: VehicleId) -> Kinematics {
        let (block, slot) = block_and_slot(id);
        match &self.poses[id.index()] {
            PoseStorage::InBlock(cursor) => self.blocks[block].kinematics(slot, cursor.anchor, self.speed_m_s(id)),
            PoseStorage::Detached(kinematics) => *kinematics,
        }
    }

    /// The position of the middle of a vehicle's rear axle.
    #[inline]
    pub(crate) fn axle(&self, id: VehicleId) -> DVec2 {
        self.kinematics(id).axle
    }

    /// A vehicle's speed along its lane, which is zero while it reverses or turns round.
    #[inline]
    pub(crate) fn speed_m_s(&self, id: VehicleId) -> f32 {
        self.progress[progress_index(id)].speed_m_s
    }

    /// The speeds along their lanes of all vehicles on the road.
    pub(crate) fn speeds_m_s(&self) -> impl Iterator<Item = f32> {
        self.schedule.on_road().map(|id| self.speed_m_s(id))
    }

    /// The number of ticks for which a vehicle has been standing, or 0 if it is moving.
    #[inline]
    pub(crate) fn standing_ticks(&self, id: VehicleId) -> u32 {
        self.kinematics(id).standing_ticks
    }

    #[inline]
    pub(crate) fn is_standing(&self, id: VehicleId) -> bool {
        self.standing_ticks(id) > 0
    }

    /// Asks the processor for what most decisions read of a vehicle's motion.
    #[inline]
    pub(crate) fn prefetch_vehicle(&self, id: VehicleId) {
        prefetch(&self.poses[id.index()]);
        prefetch(&self.progress[progress_index(id)]);
        prefetch(&self.blocks[block_and_slot(id).0].standing_ticks);
    }

    /// Adds a vehicle, which is woken to make its first plan.
    pub(crate) fn add(&mut self, id: VehicleId, kinematics: Kinematics) {
        if block_and_slot(id).0 == self.blocks.len() {
            let mut block = VehicleBlock::default();
            (0..BLOCK_WIDTH).for_each(|slot| block.detach(slot));
            self.blocks.push(block);
            self.poses.extend([PoseStorage::Detached(Kinematics::default()); BLOCK_WIDTH]);
            self.progress.extend([TickProgress::default(); BLOCK_WIDTH]);
            self.next_progress.extend([TickProgress::default(); BLOCK_WIDTH]);
        }
        self.poses[id.index()] = PoseStorage::Detached(kinematics);
        self.progress[progress_index(id)].speed_m_s = kinematics.speed_m_s;
        self.schedule.add(id);
        self.wake(id);
    }

    pub(crate) fn remove(&mut self, id: VehicleId) {
        self.detach(id, self.kinematics(id));
        self.schedule.remove(id);
    }

    /// Makes a vehicle decide again at the next opportunity. This is the only way to wake a vehicle.
    #[inline]
    pub(crate) fn wake(&mut self, id: VehicleId) {
        let (block, slot) = block_and_slot(id);
        self.schedule.wake(block, SlotMask(1 << slot));
    }

    /// Forgets a vehicle's path and driver after either has changed. Its next plan reads both again.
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
        self.poses[id.index()] = PoseStorage::Detached(kinematics);
    }

    /// Restarts the count of ticks for which a vehicle has been standing.
    pub(crate) fn reset_standing(&mut self, id: VehicleId) {
        let (block, slot) = block_and_slot(id);
        match &mut self.poses[id.index()] {
            PoseStorage::InBlock(_) => self.blocks[block].standing_ticks[slot] = 0.0,
            PoseStorage::Detached(kinematics) => kinematics.standing_ticks = 0,
        }
    }

    /// The caller must invalidate every vehicle's path, because each pursuit point moves.
    pub(crate) fn set_look_ahead(&mut self, look_ahead: LookAhead) {
        self.look_ahead = look_ahead;
    }

    #[cfg(test)]
    pub(crate) fn set_simd_level(&mut self, level: Level) {
        self.simd_level = level;
    }

    /// Translates every path cursor for another network, which still has the paths that the vehicles are on.
    pub(crate) fn renumber(&mut self, ids: &Renumbering) {
        for pose in &mut self.poses {
            if let PoseStorage::InBlock(cursor) = pose {
                cursor.renumber(ids);
            }
        }
    }

    /// Replaces `due` with the vehicles that decide on this tick, in the order of their ids.
    pub(crate) fn take_due(&mut self, clock: TickClock, due: &mut Vec<DueVehicle>) {
        self.schedule.take_due(clock, due);
    }

    /// Has the kernel drive a vehicle by a plan, from where the vehicle now is.
    #[inline]
    pub(crate) fn write_plan(
        &mut self,
        (network, occupancy, vehicles): (&Network, &LaneOccupancy, &Vehicles),
        id: VehicleId,
        plan: &MotionPlan,
    ) {
        let (index, slot) = block_and_slot(id);
        let (chain, speed_m_s) = (occupancy.chain(id), self.speed_m_s(id));
        let (block, pose) = (&mut self.blocks[index], &mut self.poses[id.index()]);
        let new_anchor = match pose {
            PoseStorage::Detached(kinematics) => {
                block.attach(slot, kinematics, &vehicles[id].driver.idm, vehicles.type_of(id).max_curvature_per_m());
                Some(kinematics.axle)
            }
            PoseStorage::InBlock(cursor) => {
                let has_changed_lanes = chain.old_lane.is_some() && cursor.occupant != chain.current;
                let looks_past_path_end = block.segments[PURSUIT_POINT].end_m[slot] >= FAR_M / 2.0;
                cursor.occupant = chain.current;
                (has_changed_lanes || looks_past_path_end || block.along_m[slot] >= ANCHOR_SPACING_M)
                    .then(|| block.axle(slot, cursor.anchor))
            }
        };
        if let Some(anchor) = new_anchor {
            let mut cursor = PathCursor::new(anchor, chain.current);
            [block.axle[0][slot], block.axle[1][slot], block.along_m[slot]] = [0.0; 3];
            for (index, along_m) in [(AXLE, 0.0), (PURSUIT_POINT, self.look_ahead.distance_m(speed_m_s))] {
                let point = TrackedPoint { slot, index, along_m, axle_along_m: 0.0 };
                cursor.seek((network, occupancy), point, &mut block.segments[index]);
            }
            *pose = PoseStorage::InBlock(cursor);
        }
        block.write_plan(slot, plan, &self.progress);
        block.write_shift(slot, vehicles[id].shift, occupancy[chain.current].position_m);
        self.schedule.set_steady(id, plan.wake.is_steady);
    }

    /// Drives one block's vehicles for one tick.
    #[inline]
    pub(crate) fn drive_block(&mut self, index: usize, network: &Network, occupancy: &LaneOccupancy) {
        let [block, later @ ..] = &mut self.blocks[index..] else { return };
        let poses = &mut self.poses[index * BLOCK_WIDTH..][..BLOCK_WIDTH];
        // A block is too long for the processor to fetch ahead by itself, and too long to ask for all at once.
        let prefetch_third = |third: usize| {
            const LINES: usize = size_of::<VehicleBlock>() / CACHE_LINE_BYTES;
            if let Some(later) = later.get(1) {
                prefetch_lines(later, third * LINES / 3..(third + 1) * LINES / 3);
            }
        };
        let progress = (&self.progress.as_chunks().0[index + 1], &self.progress[..]);
        let next_progress = &mut self.next_progress.as_chunks_mut().0[index + 1];
        let (step_s, look_ahead) = (self.step_s, self.look_ahead);
        let woken = dispatch!(self.simd_level, simd => {
            prefetch_third(0);
            let step = kernel::accelerate(simd, block, progress, step_s, look_ahead);
            prefetch_third(1);
            for index in [AXLE, PURSUIT_POINT] {
                for slot in step.past_segment[index] {
                    let PoseStorage::InBlock(cursor) = &mut poses[slot] else { continue };
                    let (along_m, axle_along_m) = (step.along_m[index][slot], block.along_m[slot]);
                    let point = TrackedPoint { slot, index, along_m, axle_along_m };
                    cursor.advance((network, occupancy), point, &mut block.segments[index]);
                }
            }
            prefetch_third(2);
            kernel::steer(simd, block, &step, next_progress)
        });
        self.schedule.wake(index, woken);
    }

    /// Ends the tick once every block has been driven: publishes the new speeds, and moves each vehicle's occupants as
    /// far as it went. `gone` are the vehicles that left the road in this tick. Returns the sum of all speeds.
    pub(crate) fn finish_tick(&mut self, occupancy: &mut LaneOccupancy, gone: &[VehicleId]) -> f64 {
        std::mem::swap(&mut self.progress, &mut self.next_progress);
        let progress = &self.progress[..];
        occupancy.advance(|id| progress[progress_index(id)].gained_m);
        // A follower that has not yet decided again must not take the slot's next vehicle for its leader.
        for &id in gone {
            self.progress[progress_index(id)] = TickProgress { gained_m: VANISHING_LEAP_M, speed_m_s: 0.0 };
        }
        // One running sum for each slot lets the compiler use SIMD.
        let mut sums_m_s = [0.0_f64; BLOCK_WIDTH];
        for block in self.progress.as_chunks::<BLOCK_WIDTH>().0 {
            sums_m_s.iter_mut().zip(block).for_each(|(sum_m_s, it)| *sum_m_s += f64::from(it.speed_m_s));
        }
        sums_m_s.iter().sum()
    }
}
