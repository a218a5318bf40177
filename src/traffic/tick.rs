//! One fixed step of the traffic, as a list of phases.

use super::Traffic;
use super::review::ROUTINE_S;
use crate::roads::Network;
use crate::timing::scope;

impl Traffic {
    pub(crate) fn step(&mut self) {
        let network = &*self.network.clone();
        self.clock.now += 1;
        {
            let _scope = scope("traffic/trips");
            self.apply_commands(network);
            self.review_travel_times(network);
            if self.roaming.is_some() { self.roam(network) } else { self.start_trips(network) }
        }
        {
            let _scope = scope("traffic/signals");
            self.run_signals(network);
            self.wake_disturbed();
        }
        {
            let _scope = scope("traffic/driving");
            self.drive(network);
        }
        let _scope = scope("traffic/queues");
        self.fleet.advance_places(&mut self.queues, &mut self.free_slots);
    }

    /// A block is reviewed just before it is driven, so that it comes into the cache once.
    fn drive(&mut self, network: &Network) {
        let period = self.clock.ticks(ROUTINE_S) as usize;
        let mut routine_block = self.clock.now as usize % period;
        let mut speeds_m_s = 0.0;
        for block in 0..self.fleet.blocks() {
            self.prefetch_ahead_of(network, block, routine_block);
            let routine = block == routine_block;
            routine_block += if routine { period } else { 0 };
            let (due, settled) = self.fleet.take_due(block, routine);
            due.for_each(|id| self.review(network, id, routine));
            settled.for_each(|id| self.glance(network, id));
            speeds_m_s += f64::from(self.fleet.drive(block, network, &self.queues));
        }
        self.stats.vehicle_updates += u64::from(self.stats.vehicles);
        self.stats.distance_m += speeds_m_s * self.settings.step_s;
    }
}
