//! Packed chunks that have left the view, within a budget of bytes. Those that left first are forgotten first.

use std::sync::Arc;

use lru::LruCache;

use crate::terrain::{ChunkKey, PackedChunk};

pub(super) struct ChunkCache {
    chunks: LruCache<ChunkKey, Arc<PackedChunk>>,
    bytes: usize,
    budget_bytes: usize,
}

impl ChunkCache {
    pub(super) fn new(budget_bytes: usize) -> Self {
        Self { chunks: LruCache::unbounded(), bytes: 0, budget_bytes }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn keep(&mut self, key: ChunkKey, packed: Arc<PackedChunk>) {
        self.bytes += packed.bytes();
        self.bytes -= self.chunks.put(key, packed).map_or(0, |old| old.bytes());
        while self.bytes > self.budget_bytes
            && let Some((_, oldest)) = self.chunks.pop_lru()
        {
            self.bytes -= oldest.bytes();
        }
    }

    pub(super) fn forget(&mut self, is_stale: impl Fn(&ChunkKey) -> bool) {
        let stale: Vec<ChunkKey> = self.chunks.iter().map(|(key, _)| *key).filter(is_stale).collect();
        stale.into_iter().for_each(|key| drop(self.take(key)));
    }

    pub(super) fn take(&mut self, key: ChunkKey) -> Option<Arc<PackedChunk>> {
        self.chunks.pop(&key).inspect(|packed| self.bytes -= packed.bytes())
    }
}
