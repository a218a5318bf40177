//! Which vehicles must decide on this tick.
//!
//! Every vehicle has a periodic decision once a second, a share of the blocks on each tick. Between those it decides
//! only when it is woken: by the kernel, when one of its plan's wake conditions holds, or by a change around it.

use super::slot_mask::{SlotMask, block_and_slot};
use crate::traffic::ids::VehicleId;

/// The time between a vehicle's periodic decisions.
pub(crate) const DECISION_PERIOD_S: f32 = 1.0;

/// A bit for each of one block's vehicles.
#[derive(Clone, Copy, Default)]
struct BlockSchedule {
    on_road: u16,
    woken: u16,
    /// The vehicles whose plans hold until they are woken.
    steady: u16,
}

#[derive(Default)]
pub(super) struct WakeSchedule(Vec<BlockSchedule>);

impl WakeSchedule {
    pub(super) fn with_capacity(blocks: usize) -> Self {
        Self(Vec::with_capacity(blocks))
    }

    pub(super) fn add(&mut self, id: VehicleId) {
        let (block, slot) = block_and_slot(id);
        self.0.resize(self.0.len().max(block + 1), BlockSchedule::default());
        self.0[block].on_road |= 1 << slot;
    }

    pub(super) fn remove(&mut self, id: VehicleId) {
        let (block, slot) = block_and_slot(id);
        self.0[block].on_road &= !(1 << slot);
    }

    pub(super) fn on_road(&self) -> impl Iterator<Item = VehicleId> {
        self.0.iter().enumerate().flat_map(|(block, schedule)| SlotMask(schedule.on_road).vehicles(block))
    }

    #[inline]
    pub(super) fn wake(&mut self, block: usize, slots: SlotMask) {
        self.0[block].woken |= slots.0;
    }

    #[inline]
    pub(super) fn set_steady(&mut self, id: VehicleId, is_steady: bool) {
        let (block, slot) = block_and_slot(id);
        self.0[block].steady = self.0[block].steady & !(1 << slot) | u16::from(is_steady) << slot;
    }

    /// Takes the slots that are due for a full decision, and those that need only weigh other lanes.
    #[inline]
    pub(super) fn take_due(&mut self, block: usize, is_periodic: bool) -> (SlotMask, SlotMask) {
        let schedule = &mut self.0[block];
        let periodic = if is_periodic { u16::MAX } else { 0 };
        let full = std::mem::take(&mut schedule.woken) | periodic & !schedule.steady;
        (SlotMask(full & schedule.on_road), SlotMask(periodic & !full & schedule.on_road))
    }
}
