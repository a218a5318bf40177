//! Fetches what reviews will read a few blocks before they do, since each would otherwise wait on memory in turn.
//!
//! A review's data lies several pointers deep. It is fetched in as many stages, a block apart, and each stage reads
//! only what the one before fetched.

use super::Traffic;
use super::cache::{prefetch, prefetch_early};
use super::vehicle::VehicleId;
use crate::roads::Network;

/// The stages for any review, and those for a routine one's look at the lanes beside.
const OWN_STAGES: usize = 4;
const BESIDE_STAGES: usize = 6;
/// Fewer vehicles than this mostly stay in the cache, so their reviews are not fetched ahead.
pub(super) const FEWEST_VEHICLES: u32 = 5000;

impl Traffic {
    /// Called once for each block, in order, with the next block that is due for routine reviews.
    #[inline(always)]
    pub(super) fn prefetch_ahead_of(&self, network: &Network, block: usize, routine_block: usize) {
        if self.stats.vehicles < FEWEST_VEHICLES {
            return;
        }
        let to_routine = routine_block - block;
        for stage in 0..OWN_STAGES {
            // In parts, since a core stalls once it has asked for a dozen lines or so.
            self.fleet.prefetch_block_after(block, stage);
            let due = self.fleet.due_soon(block + OWN_STAGES - stage, false);
            due.for_each(|id| self.prefetch_own(network, id, stage));
            if to_routine == BESIDE_STAGES + 1 - stage {
                self.fleet.due_soon(routine_block, true).for_each(|id| self.prefetch_own(network, id, stage));
            }
        }
        if (1..=BESIDE_STAGES).contains(&to_routine) {
            let all = self.fleet.due_soon(routine_block, true);
            all.for_each(|id| self.prefetch_beside(network, id, BESIDE_STAGES - to_routine));
        }
    }

    /// The vehicle, its places, their lanes and leaders, and the junction that it is in or waits at.
    #[inline(always)]
    fn prefetch_own(&self, network: &Network, id: VehicleId, stage: usize) {
        let (vehicle, places) = (&self.vehicles[id], &self.queues.places);
        match stage {
            0 => prefetch(vehicle),
            1 => {
                prefetch(&places[vehicle.oldest]);
                prefetch(&places[vehicle.newest]);
                self.fleet.prefetch_bookmark(id);
                if vehicle.attentive {
                    prefetch_early(&self.trips[id], 0..3);
                }
            }
            2 => {
                let newest = &places[vehicle.newest];
                for place in [&places[vehicle.oldest], newest] {
                    prefetch(&network.lanes[place.lane].way);
                    prefetch(&places[place.ahead.unwrap_or(vehicle.newest)]);
                }
                if let Some(connector) = newest.via.or(vehicle.next) {
                    prefetch(&network.connectors[connector]);
                }
            }
            _ => {
                if let Some(via) = places[vehicle.newest].via {
                    let junction = network.connectors[via].junction;
                    self.queues.claims[junction].first().into_iter().for_each(|claim| prefetch_early(claim, 0..1));
                    prefetch(&network.junctions[junction].connectors);
                } else if let Some(next) = vehicle.next.filter(|_| vehicle.refusal.is_some()) {
                    let connector = &network.connectors[next];
                    prefetch(&self.signals[connector.junction]);
                    prefetch(&network.lanes[connector.to].way);
                    prefetch(&self.promises[connector.to]);
                }
            }
        }
    }

    /// The trip's choice of lanes, and for a vehicle that could change, its neighbours and their drivers.
    fn prefetch_beside(&self, network: &Network, id: VehicleId, stage: usize) {
        if stage == 0 {
            return prefetch(&self.trips[id].good_lanes);
        }
        let (vehicle, places) = (&self.vehicles[id], &self.queues.places);
        let place = &places[vehicle.current];
        if stage == 1 {
            return prefetch(&self.queues.lanes[place.lane]);
        }
        if vehicle.standing > 0 || vehicle.oldest != vehicle.newest {
            return;
        }
        let behind = &places[place.behind.unwrap_or(vehicle.current)];
        match stage {
            2 => prefetch(behind),
            3 => prefetch(&self.vehicles[behind.vehicle].driver),
            _ => {}
        }
        for lane in [true, false].into_iter().filter_map(|toward_kerb| network.lane_beside(place.lane, toward_kerb)) {
            if stage == 2 {
                prefetch(&network.lanes[lane].way);
                prefetch(&self.promises[lane]);
            }
            // One step further down its queue at each stage, as far as the follower.
            let mut next = self.queues.lanes[lane].first;
            for _ in 2..stage {
                let Some(other) = next.take().map(|other| &places[other]) else { break };
                if other.position_m < place.position_m {
                    prefetch(&self.vehicles[other.vehicle].driver);
                } else {
                    next = other.behind;
                }
            }
            next.into_iter().for_each(|next| prefetch(&places[next]));
        }
    }
}
