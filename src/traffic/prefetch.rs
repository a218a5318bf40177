//! Fetches what reviews will read a few blocks before they do, since each would otherwise wait on memory in turn.

use prefetch_index::prefetch_index;

use super::Traffic;
use super::vehicle::VehicleId;
use crate::roads::Network;

const CACHE_LINE: usize = 64;
/// A review's data lies this many pointers deep, so it is fetched in as many stages, a block apart.
pub(super) const STAGES: usize = 3;

/// Asks for every cache line of `item`.
#[inline(always)]
pub(super) fn prefetch<T>(item: &T) {
    // The crate names a byte by its index in a slice, and never reads it.
    let origin: &[u8] = &[];
    let first = std::ptr::from_ref(item).addr().wrapping_sub(origin.as_ptr().addr());
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
        prefetch_index(origin, first.wrapping_add(line * CACHE_LINE));
    }
    if align_of::<T>() < CACHE_LINE {
        prefetch_index(origin, first.wrapping_add(size_of::<T>() - 1));
    }
}

impl Traffic {
    /// Each stage reads only what the one before fetched.
    #[inline(always)]
    pub(super) fn prefetch_for_review(&self, network: &Network, id: VehicleId, stage: usize) {
        let (vehicle, places) = (&self.vehicles[id], &self.queues.places);
        match stage {
            0 => prefetch(vehicle),
            1 => {
                prefetch(&places[vehicle.oldest]);
                prefetch(&places[vehicle.newest]);
                self.fleet.prefetch_bookmark(id);
            }
            _ => {
                let newest = &places[vehicle.newest];
                for place in [&places[vehicle.oldest], newest] {
                    prefetch(&network.lanes[place.lane]);
                    prefetch(&places[place.ahead.unwrap_or(vehicle.newest)]);
                }
                if let Some(connector) = newest.via.or(vehicle.next) {
                    prefetch(&network.connectors[connector]);
                }
            }
        }
    }
}
