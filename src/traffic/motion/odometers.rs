//! Running totals of how far each vehicle rolls and how much time it loses, for sixteen vehicles at a time.

use fearless_simd::{dispatch, prelude::*};

use super::Motion;
use super::block::BlockColumn;
use super::kernel::{load, load_progress};
use super::kinematics::STANDING_M_S;
use super::schedule::set_bit;
use super::slot_mask::{SlotMask, block_and_slot};
use crate::traffic::ids::VehicleId;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct BlockOdometers {
    rolled_m: BlockColumn,
    lost_s: BlockColumn,
    /// The distance along its path after which each vehicle is due to be read.
    to_go_m: BlockColumn,
    /// The slots whose vehicles have been read, and those that stood at the latest tick.
    known: u16,
    standing: u16,
}

/// The odometers of all vehicles, which only read the motion and are no part of the traffic's state.
#[derive(Default)]
pub(crate) struct Odometers(Vec<BlockOdometers>);

impl Odometers {
    /// Adds the latest tick. A vehicle is added to `due` if it is new, has gone as far as it was allowed, has stopped
    /// or started, or is moved by its manoeuvre and not by the kernel.
    #[inline(never)]
    pub(crate) fn add_tick(&mut self, motion: &Motion, due: &mut Vec<VehicleId>) {
        self.0.resize(motion.blocks.len(), BlockOdometers::default());
        let (step_s, progress) = (motion.settings.step_s, &motion.progress.as_chunks().0[1..]);
        dispatch!(motion.settings.simd_level, simd => {
            for (index, ((own, block), progress)) in self.0.iter_mut().zip(&motion.blocks).zip(progress).enumerate() {
                let on_road = motion.schedule[index].on_road().0;
                if on_road == 0 {
                    continue;
                }
                let ((gained, speed), rolled) = (load_progress(simd, progress), load(simd, &block.rolled_m));
                let lost = (-rolled * load(simd, &block.driver.desired_pace_s_m) + step_s).max(0.0);
                let to_go = load(simd, &own.to_go_m) - gained;
                (load(simd, &own.rolled_m) + rolled).store_array(&mut own.rolled_m);
                (load(simd, &own.lost_s) + lost).store_array(&mut own.lost_s);
                to_go.store_array(&mut own.to_go_m);
                let is_detached = load(simd, &block.ticks_to_wake).simd_lt(0.0);
                let standing = speed.simd_lt(STANDING_M_S).to_bitmask() as u16;
                let changed = std::mem::replace(&mut own.standing, standing) ^ standing | !own.known;
                let reached = (to_go.simd_lt(0.0) | is_detached).to_bitmask() as u16;
                SlotMask((changed | reached) & on_road).vehicles(index).for_each(|id| due.push(id));
            }
        });
    }

    /// Takes a vehicle's distance rolled and time lost since they were last taken. It is next due after `next_after_m`,
    /// and without that its slot counts as free.
    pub(crate) fn take(&mut self, id: VehicleId, next_after_m: Option<f32>) -> [f32; 2] {
        let (block, slot) = block_and_slot(id);
        let Some(own) = self.0.get_mut(block) else { return [0.0; 2] };
        set_bit(&mut own.known, slot, next_after_m.is_some());
        own.to_go_m[slot] = next_after_m.unwrap_or(0.0);
        [&mut own.rolled_m[slot], &mut own.lost_s[slot]].map(std::mem::take)
    }
}
