//! A cache of packed terrain chunks that have left the view. It keeps within a byte budget by dropping the oldest.

use std::sync::Arc;

use quick_cache::unsync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};
use rustc_hash::FxBuildHasher;

use crate::terrain::{ChunkKey, PackedChunk};

struct PackedBytes;

impl Weighter<ChunkKey, Arc<PackedChunk>> for PackedBytes {
    fn weight(&self, _: &ChunkKey, packed: &Arc<PackedChunk>) -> u64 {
        packed.size_bytes() as u64
    }
}

pub(super) struct ChunkCache(Cache<ChunkKey, Arc<PackedChunk>, PackedBytes, FxBuildHasher>);

impl ChunkCache {
    pub(super) fn new(budget_bytes: usize) -> Self {
        // With all of the budget in the cache's "hot" queue, chunks are evicted in the order in which they came.
        let options = OptionsBuilder::new().weight_capacity(budget_bytes as u64).hot_allocation(1.0).build();
        let options = options.expect("the capacity is set");
        Self(Cache::with_options(options, PackedBytes, FxBuildHasher, DefaultLifecycle::default()))
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.weight() as usize
    }

    pub(super) fn insert(&mut self, key: ChunkKey, packed: Arc<PackedChunk>) {
        let (budget_bytes, bytes) = (self.0.capacity(), packed.size_bytes() as u64);
        if bytes < budget_bytes {
            // Room is made first, because a full cache would put the new chunk in the queue that it evicts first.
            self.0.set_capacity(budget_bytes - bytes);
            self.0.set_capacity(budget_bytes);
            self.0.insert(key, packed);
        }
    }

    pub(super) fn remove_where(&mut self, is_outdated: impl Fn(ChunkKey) -> bool) {
        self.0.retain(|&key, _| !is_outdated(key));
    }

    pub(super) fn contains(&self, key: ChunkKey) -> bool {
        self.0.contains_key(&key)
    }

    pub(super) fn take(&mut self, key: ChunkKey) -> Option<Arc<PackedChunk>> {
        self.0.remove(&key).map(|(_, packed)| packed)
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;
    use crate::terrain::{ChunkSamples, Ground, HeightField, TerrainSettings};

    #[test]
    fn a_full_cache_holds_exactly_the_newest_chunks() {
        let key = |x| ChunkKey::new(0, IVec2::new(x, 0));
        let ground = Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..Default::default() }), &[]);
        let packed = Arc::new(PackedChunk::new(&ChunkSamples::generate(&ground, key(0))));
        for room in [0, 1, 10] {
            let mut cache = ChunkCache::new(room * packed.size_bytes() + packed.size_bytes() / 2);
            (0..100).for_each(|x| cache.insert(key(x), Arc::clone(&packed)));
            let held: Vec<i32> = (0..100).filter(|&x| cache.take(key(x)).is_some()).collect();
            assert_eq!((held, cache.bytes()), (Vec::from_iter(100 - room as i32..100), 0));
        }
    }
}
