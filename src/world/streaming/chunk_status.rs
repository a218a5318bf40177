//! The stages that a chunk goes through, as the chunk debug view shows them.

use crate::terrain::ChunkKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChunkStage {
    /// The chunk is wanted, and its job waits for a worker.
    Queued,
    Building,
    /// The mesh is built. It waits for its turn in the upload budget, or has only just had it.
    Uploading,
    Resident,
    /// The chunk is no longer wanted, and its packed samples are kept.
    Cached,
    /// The chunk is no longer wanted, and nothing of it is kept.
    Dropped,
}

impl ChunkStage {
    pub(crate) const ALL: [Self; 6] =
        [Self::Queued, Self::Building, Self::Uploading, Self::Resident, Self::Cached, Self::Dropped];
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ChunkStatus {
    pub key: ChunkKey,
    pub stage: ChunkStage,
    /// The height in the middle of the chunk, which is known once the chunk has been built.
    pub height_m: Option<f32>,
}
