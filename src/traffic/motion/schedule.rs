//! Which vehicles must decide on this tick.
//!
//! Every vehicle has a periodic decision once a second, a share of the blocks on each tick. Between those it decides
//! only when it is woken: by the kernel, when one of its plan's wake conditions holds, or by a change around it.

use super::block::{TickProgress, progress_index};
use super::kinematics::STANDING_M_S;
use super::plan::WakeConditions;
use super::slot_mask::{SLICE_BLOCKS, SlotMask, block_and_slot};
use crate::traffic::clock::TickClock;
use crate::traffic::ids::VehicleId;

/// The time between a vehicle's periodic decisions.
pub(crate) const DECISION_PERIOD_S: f32 = 1.0;
/// A vehicle that is faster than this is at no standstill between two periodic decisions, and so need not be watched.
pub(crate) const SURE_PROGRESS_M_S: f32 = 3.0;
/// A vehicle that stands, and whose plan holds, is looked at only in one period of this many.
pub(crate) const PERIODS_PER_STANDING_WATCH: usize = 4;

/// The reason for which a vehicle decides on this tick, which sets how much it reconsiders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DecisionTrigger {
    /// Something has changed, so the vehicle asks for its junction and plans again.
    Woken,
    /// The vehicle asks for its junction, may weigh other lanes, checks whether it is stuck, and plans again.
    Periodic,
    /// The vehicle's plan still holds, so at most it weighs other lanes.
    PeriodicWhileSteady,
}

#[derive(Clone, Copy)]
pub(crate) struct DueVehicle {
    pub id: VehicleId,
    pub trigger: DecisionTrigger,
    /// Whether the vehicle's lanes, claims or trip may have to be brought up to date first.
    pub needs_update: bool,
    /// Whether it is time for the driver to weigh other lanes.
    pub weighs_lanes: bool,
}

/// Each set has a bit for each of one block's vehicles.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockSchedule {
    on_road: u16,
    woken: u16,
    /// The vehicles whose plans hold until they are woken.
    steady: u16,
    /// The vehicles that have no other lane to weigh until they are woken.
    keeping_lane: u16,
    /// The vehicles that weigh other lanes only in every other period.
    weighing_seldom: u16,
    /// The vehicles whose records are updated before their next decision.
    to_update: u16,
    /// The vehicles that are woken when a leader releases them.
    awaiting_release: u16,
    /// Whether the periodic decisions of the whole block are about to be listed.
    is_periodic: bool,
}

/// What a tick of the kernel has brought about. Each field has a bit for each of one block's vehicles.
#[derive(Clone, Copy)]
pub(super) struct WakeCauses {
    /// The vehicles whose plans have timed out, or whose stop line has come within their horizon.
    pub due: u16,
    /// The vehicles that have reached a boundary, come to a stand or got going.
    pub arrived: u16,
    /// The vehicles of which a leader is out of the way.
    pub released: u16,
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

    pub(super) fn cancel_wake(&mut self, slot: usize) {
        set_bit(&mut self.woken, slot, false);
    }

    #[inline]
    pub(super) fn request_update(&mut self, slots: SlotMask) {
        self.to_update |= slots.0;
    }

    #[inline]
    pub(super) fn is_woken(self, slot: usize) -> bool {
        self.woken >> slot & 1 == 1
    }

    #[inline]
    pub(super) fn take_wake_causes(&mut self, causes: WakeCauses) {
        self.woken |= causes.due | causes.arrived | causes.released & self.awaiting_release;
        self.to_update |= causes.arrived;
    }

    #[inline]
    pub(super) fn take_plan(&mut self, slot: usize, wake: &WakeConditions) {
        set_bit(&mut self.steady, slot, wake.is_steady);
        set_bit(&mut self.keeping_lane, slot, wake.keeps_lane);
        set_bit(&mut self.weighing_seldom, slot, wake.weighs_lanes_seldom);
        set_bit(&mut self.to_update, slot, wake.needs_update);
        set_bit(&mut self.awaiting_release, slot, wake.on_release);
    }
}

#[inline]
pub(super) fn set_bit(bits: &mut u16, slot: usize, is_set: bool) {
    *bits = *bits & !(1 << slot) | u16::from(is_set) << slot;
}

/// Where a tick lies in the cycle of periodic decisions.
#[derive(Clone, Copy)]
pub(crate) struct DecisionCycle {
    period_ticks: u32,
    /// The number of whole periods so far, and the ticks since the last of them.
    periods: usize,
    ticks: u32,
}

impl DecisionCycle {
    pub(crate) fn at(clock: TickClock) -> Self {
        let (now, period) = (clock.now(), clock.ticks(DECISION_PERIOD_S));
        Self { period_ticks: period as u32, periods: (now / period) as usize, ticks: (now % period) as u32 }
    }
}

/// The schedule of some consecutive blocks, borrowed for one tick.
pub(crate) struct SliceSchedule<'a> {
    pub(super) first_block: usize,
    pub(super) blocks: &'a mut [BlockSchedule],
    /// The whole table of the latest tick.
    pub(super) progress: &'a [TickProgress],
}

impl SliceSchedule<'_> {
    /// Replaces `due` with the vehicles that decide on this tick, in the order of their ids. A steady vehicle that
    /// weighs no other lane is left out of its periodic decision, unless it may be at a standstill or `is_outdated`.
    #[inline]
    pub(crate) fn take_due(
        self,
        cycle: DecisionCycle,
        is_outdated: impl Fn(VehicleId) -> bool,
        due: &mut Vec<DueVehicle>,
    ) {
        let DecisionCycle { period_ticks, periods, ticks } = cycle;
        let mut next_periodic =
            ((ticks + period_ticks - self.first_block as u32 % period_ticks) % period_ticks) as usize;
        // The blocks are listed without a branch, since which of them have work is hard to predict.
        let (mut busy, mut count) = ([0_u8; SLICE_BLOCKS], 0);
        while let Some(schedule) = self.blocks.get_mut(next_periodic) {
            schedule.is_periodic = true;
            next_periodic += period_ticks as usize;
        }
        for (index, schedule) in self.blocks.iter().enumerate() {
            busy[count % SLICE_BLOCKS] = index as u8;
            count += usize::from((schedule.woken != 0) | schedule.is_periodic);
        }
        due.clear();
        for &index in &busy[..count] {
            let (block, schedule) = (self.first_block + usize::from(index), &mut self.blocks[usize::from(index)]);
            let woken = std::mem::take(&mut schedule.woken) & schedule.on_road;
            let is_periodic = std::mem::take(&mut schedule.is_periodic);
            let (undisturbed, mut deciding, mut weighing) = (schedule.steady & !woken, woken, 0);
            if is_periodic {
                weighing = if (periods + block).is_multiple_of(2) { u16::MAX } else { !schedule.weighing_seldom };
                let watches_standing = (periods + block).is_multiple_of(PERIODS_PER_STANDING_WATCH);
                let watched_m_s = if watches_standing { 0.0 } else { STANDING_M_S }..SURE_PROGRESS_M_S;
                let is_watched = |id: VehicleId| {
                    let speed_m_s = self.progress[progress_index(id)].speed_m_s;
                    (watched_m_s.start <= speed_m_s) & (speed_m_s < watched_m_s.end)
                };
                let idle = SlotMask(schedule.on_road & undisturbed & (schedule.keeping_lane | !weighing));
                let bit_if_due = |id| u16::from(is_watched(id) | is_outdated(id)) << block_and_slot(id).1;
                deciding = idle.vehicles(block).fold(schedule.on_road & !idle.0, |bits, id| bits | bit_if_due(id));
            }
            let disturbed = if is_periodic { DecisionTrigger::Periodic } else { DecisionTrigger::Woken };
            for id in SlotMask(deciding).vehicles(block) {
                let has_bit = |bits: u16| bits >> block_and_slot(id).1 & 1 == 1;
                let trigger = if has_bit(undisturbed) { DecisionTrigger::PeriodicWhileSteady } else { disturbed };
                let needs_update = has_bit(schedule.to_update & !undisturbed);
                due.push(DueVehicle { id, trigger, needs_update, weighs_lanes: has_bit(weighing) });
            }
        }
    }
}
