//! Which vehicles must decide on this tick.
//!
//! Every vehicle has a periodic decision once a second, a share of the blocks on each tick. Between those it decides
//! only when it is woken: by the kernel, when one of its plan's wake conditions holds, or by a change around it.

use super::slot_mask::{SlotMask, block_and_slot};
use crate::traffic::clock::TickClock;
use crate::traffic::ids::VehicleId;

/// The time between a vehicle's periodic decisions.
pub(crate) const DECISION_PERIOD_S: f32 = 1.0;

/// The reason for which a vehicle decides on this tick, which sets how much it reconsiders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DecisionTrigger {
    /// Something has changed, so the vehicle asks for its junction and plans again.
    Woken,
    /// The vehicle asks for its junction, weighs other lanes, checks whether it is stuck, and plans again.
    Periodic,
    /// The vehicle's plan still holds, so it only weighs other lanes.
    PeriodicWhileSteady,
}

#[derive(Clone, Copy)]
pub(crate) struct DueVehicle {
    pub id: VehicleId,
    pub trigger: DecisionTrigger,
}

/// Each field has a bit for each of one block's vehicles.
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

    /// Replaces `due` with the vehicles that decide on this tick, in the order of their ids.
    pub(super) fn take_due(&mut self, clock: TickClock, due: &mut Vec<DueVehicle>) {
        let period = clock.ticks(DECISION_PERIOD_S) as usize;
        let mut next_periodic = clock.now() as usize % period;
        due.clear();
        for (block, schedule) in self.0.iter_mut().enumerate() {
            let woken = std::mem::take(&mut schedule.woken) & schedule.on_road;
            if block != next_periodic {
                due.extend(
                    SlotMask(woken).vehicles(block).map(|id| DueVehicle { id, trigger: DecisionTrigger::Woken }),
                );
                continue;
            }
            next_periodic += period;
            let undisturbed = schedule.steady & !woken;
            due.extend(SlotMask(schedule.on_road).vehicles(block).map(|id| {
                match undisturbed >> block_and_slot(id).1 & 1 {
                    0 => DueVehicle { id, trigger: DecisionTrigger::Periodic },
                    _ => DueVehicle { id, trigger: DecisionTrigger::PeriodicWhileSteady },
                }
            }));
        }
    }
}
