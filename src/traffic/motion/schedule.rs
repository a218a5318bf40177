//! Which vehicles must decide on this tick.
//!
//! Every vehicle has a periodic decision once a second, a share of the blocks on each tick. Between those it decides
//! only when it is woken: by the kernel, when one of its plan's wake conditions holds, or by a change around it.

use super::plan::WakeConditions;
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
    /// Whether the vehicle's lanes, claims or trip may have to be brought up to date first.
    pub needs_update: bool,
}

/// Each field has a bit for each of one block's vehicles.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockSchedule {
    on_road: u16,
    woken: u16,
    /// The vehicles whose plans hold until they are woken.
    steady: u16,
    /// The vehicles that have no other lane to weigh until they are woken.
    keeping_lane: u16,
    /// The vehicles whose records are updated before their next decision.
    to_update: u16,
}

impl BlockSchedule {
    #[inline]
    pub(super) fn on_road(self) -> SlotMask {
        SlotMask(self.on_road)
    }

    pub(super) fn set_on_road(&mut self, slot: usize, is_on_road: bool) {
        set_bit(&mut self.on_road, slot, is_on_road);
    }

    #[inline]
    pub(super) fn wake(&mut self, slots: SlotMask) {
        self.woken |= slots.0;
    }

    #[inline]
    pub(super) fn request_update(&mut self, slots: SlotMask) {
        self.to_update |= slots.0;
    }

    #[inline]
    pub(super) fn take_plan(&mut self, slot: usize, wake: &WakeConditions) {
        set_bit(&mut self.steady, slot, wake.is_steady);
        set_bit(&mut self.keeping_lane, slot, wake.keeps_lane);
        set_bit(&mut self.to_update, slot, wake.needs_update);
    }
}

#[inline]
pub(super) fn set_bit(bits: &mut u16, slot: usize, is_set: bool) {
    *bits = *bits & !(1 << slot) | u16::from(is_set) << slot;
}

/// Replaces `due` with the vehicles that decide on this tick, in the order of their ids. `blocks` begin at `first`.
/// A steady vehicle with no other lane to weigh is left out of its periodic decision, unless it `needs_watching`.
#[inline]
pub(super) fn take_due(
    (first, blocks): (usize, &mut [BlockSchedule]),
    clock: TickClock,
    needs_watching: impl Fn(VehicleId) -> bool,
    due: &mut Vec<DueVehicle>,
) {
    let period = clock.ticks(DECISION_PERIOD_S) as usize;
    let mut next_periodic = first + (clock.now() as usize % period + period - first % period) % period;
    due.clear();
    for (block, schedule) in (first..).zip(blocks) {
        let (woken, is_periodic) = (std::mem::take(&mut schedule.woken) & schedule.on_road, block == next_periodic);
        if woken == 0 && !is_periodic {
            continue;
        }
        next_periodic += if is_periodic { period } else { 0 };
        let (undisturbed, mut deciding) = (schedule.steady & !woken, woken);
        if is_periodic {
            let idle = SlotMask(schedule.on_road & undisturbed & schedule.keeping_lane);
            let bit_if_watched = |id| u16::from(needs_watching(id)) << block_and_slot(id).1;
            deciding = idle.vehicles(block).fold(schedule.on_road & !idle.0, |bits, id| bits | bit_if_watched(id));
        }
        let disturbed = if is_periodic { DecisionTrigger::Periodic } else { DecisionTrigger::Woken };
        for id in SlotMask(deciding).vehicles(block) {
            let has_bit = |bits: u16| bits >> block_and_slot(id).1 & 1 == 1;
            let trigger = if has_bit(undisturbed) { DecisionTrigger::PeriodicWhileSteady } else { disturbed };
            due.push(DueVehicle { id, trigger, needs_update: has_bit(schedule.to_update & !undisturbed) });
        }
    }
}
