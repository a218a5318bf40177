//! Streams the terrain chunks round the camera.
//!
//! Meshes pass through here on their way to the renderer, and only their packed samples are kept. A chunk's ancestors
//! stay resident and are drawn wherever the chunk is not ready, so the land has no holes however fast the camera flies.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use glam::DVec3;

use super::chunk_cache::ChunkCache;
use super::chunk_status::{ChunkStage, ChunkStatus};
use super::streamer::{ReceiveMode, Streamer};
use crate::geom::Aabb;
use crate::terrain::{
    ChunkKey, ChunkMesh, ChunkPart, ChunkSamples, Ground, LodPolicy, LodQuality, MAX_EARTHWORKS_SPACING_M, PackedChunk,
    Viewpoint,
};
use crate::world::pool::{JobStage, Pool};

/// The most chunks that one update hands to the renderer. They come to about 1.4 MB.
pub(super) const MAX_CHUNK_UPLOADS_PER_FRAME: usize = 16;
/// A chunk that arrives in view morphs from its parent's shape to its own over this many updates.
pub(super) const MORPH_UPDATES: u64 = 16;
/// The debug view shows this many of the chunks that have most recently been evicted.
const EVICTIONS_REMEMBERED: usize = 600;

/// A change to the chunks that the renderer holds. Events must be applied in order.
#[derive(Debug)]
pub(crate) enum ChunkEvent {
    /// The renderer should reserve room for about this many chunks.
    Reserve(usize),
    /// A chunk's mesh is ready, and replaces any earlier mesh with the same key.
    Ready(Box<ChunkMesh>),
    Dropped(ChunkKey),
}

/// A chunk to draw, whole or in part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VisibleChunk {
    pub key: ChunkKey,
    /// One bit for each quarter of the chunk that a child chunk covers.
    covered_quarters: u8,
    /// How far the chunk has morphed since it arrived, from 0 for its parent's shape to 1 for its own.
    pub morph_progress: f32,
}

impl VisibleChunk {
    /// The parts to draw: the whole chunk, or each quarter that no child covers.
    pub(crate) fn parts(self) -> impl Iterator<Item = ChunkPart> {
        let covered = self.covered_quarters;
        let quarters = (0..4).filter(move |child| covered != 0 && covered >> child & 1 == 0);
        (covered == 0).then_some(ChunkPart::Whole).into_iter().chain(quarters.map(ChunkPart::Quarter))
    }
}

#[derive(Default)]
struct ChunkState {
    /// The update at which the chunk's morph ends, or `None` if the renderer has no mesh for the chunk.
    morph_end: Option<u64>,
    /// The chunk's samples of the current ground, which go to the cache when the chunk is evicted.
    packed: Option<Arc<PackedChunk>>,
    middle_height_m: Option<f32>,
}

type BuiltChunk = (Box<ChunkMesh>, Arc<PackedChunk>);

/// Makes a chunk's mesh from its cached samples, or else from newly generated samples.
fn build_chunk(ground: &Ground, key: ChunkKey, cached: Option<Arc<PackedChunk>>) -> BuiltChunk {
    let samples = cached.as_ref().map_or_else(|| ChunkSamples::generate(ground, key), |packed| packed.unpack());
    let packed = cached.unwrap_or_else(|| Arc::new(PackedChunk::new(&samples)));
    (Box::new(ChunkMesh::from_samples(ground, samples)), packed)
}

/// Decides which terrain chunks are built, kept and drawn for a camera.
pub(crate) struct ChunkStreamer {
    ground: Arc<Ground>,
    detail: LodQuality,
    lod: LodPolicy,
    view: Viewpoint,
    chunks: Streamer<ChunkKey, ChunkState, BuiltChunk>,
    visible: Vec<VisibleChunk>,
    cache: ChunkCache,
    /// The latest evicted chunks, oldest first, each with its height.
    evicted: VecDeque<(ChunkKey, Option<f32>)>,
    /// The number of chunks to reserve room for, until the renderer has been told.
    unannounced_capacity: Option<usize>,
    update_count: u64,
}

impl ChunkStreamer {
    pub(crate) fn new(ground: Arc<Ground>, detail: LodQuality) -> Self {
        let lod = LodPolicy::new(ground.settings(), detail);
        Self {
            lod,
            unannounced_capacity: Some(lod.max_loaded_chunks()),
            cache: ChunkCache::new(ground.settings().cache_bytes()),
            ground,
            detail,
            view: Viewpoint::default(),
            chunks: Streamer::new("building the land"),
            visible: Vec::new(),
            evicted: VecDeque::new(),
            update_count: 0,
        }
    }

    /// Builds every chunk again from a new ground. Each old chunk stays in view until its replacement is ready.
    pub(crate) fn restart(&mut self, ground: Arc<Ground>) {
        self.lod = LodPolicy::new(ground.settings(), self.detail);
        self.unannounced_capacity = Some(self.lod.max_loaded_chunks());
        self.cache = ChunkCache::new(ground.settings().cache_bytes());
        self.invalidate(ground, |_| true);
    }

    /// Builds again the chunks that touch `changed_areas`, from a ground whose earthworks differ only there.
    pub(super) fn rebuild_areas(&mut self, ground: Arc<Ground>, changed_areas: &[Aabb]) {
        self.invalidate(ground, |key| {
            // A chunk's border and the reach of earthworks are both within a few of the chunk's samples.
            let margin_m = 8.0 * key.spacing_m() + 16.0;
            let affected = Aabb::square(key.origin() - margin_m, key.size_m() + 2.0 * margin_m);
            key.spacing_m() <= MAX_EARTHWORKS_SPACING_M && changed_areas.iter().any(|area| area.overlaps(affected))
        });
    }

    /// Replaces the ground but keeps every built and cached chunk, so that a test can tell which chunks are built anew.
    #[cfg(test)]
    pub(super) fn replace_ground_without_rebuilding(&mut self, ground: Arc<Ground>) {
        self.ground = ground;
    }

    /// Streams for one frame, and never waits. If a chunk's job fails, its parent goes on being drawn in its place.
    pub(crate) fn update(&mut self, pool: &Pool, eye: DVec3) -> Vec<ChunkEvent> {
        self.move_to(eye, self.ground.cached_height(eye.truncate()));
        let mut events = Vec::new();
        if !self.chunks.is_settled_near(eye) {
            events = self.request_and_evict(pool);
            self.receive(pool, ReceiveMode::Poll, &mut events);
            self.chunks.settle_if_complete(eye);
        }
        pool.sort_nearest_first();
        self.choose_visible();
        events
    }

    /// Blocks until the view from `eye` is fully streamed, and ends every morph.
    pub(crate) fn finish(&mut self, pool: &Pool, eye: DVec3) -> Result<Vec<ChunkEvent>> {
        self.move_to(eye, self.ground.height(eye.truncate(), 0.0));
        let mut events = self.request_and_evict(pool);
        pool.sort_nearest_first();
        self.receive(pool, ReceiveMode::Block, &mut events);
        self.chunks.settle_if_complete(eye);
        self.chunks.states_mut().for_each(|chunk| chunk.morph_end = chunk.morph_end.and(Some(0)));
        self.choose_visible();
        pool.take_failure().map_or(Ok(events), Err)
    }

    /// The share of the wanted chunks that are ready, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        self.chunks.progress()
    }

    /// The number of chunks whose meshes the renderer holds.
    pub(crate) fn resident_count(&self) -> usize {
        self.chunks.states().filter(|chunk| chunk.morph_end.is_some()).count()
    }

    /// The stage of each wanted chunk, and of the chunks that have most recently been evicted.
    pub(crate) fn statuses(&self) -> impl Iterator<Item = ChunkStatus> {
        let wanted = self.chunks.entries().map(|(key, chunk, job)| {
            let stage = match (job, chunk.morph_end) {
                (Some(JobStage::Queued), _) => ChunkStage::Queued,
                (Some(JobStage::Running), _) => ChunkStage::Building,
                (Some(JobStage::Finished), _) => ChunkStage::Uploading,
                (None, Some(morph_end)) if morph_end > self.update_count => ChunkStage::Uploading,
                (None, Some(_)) => ChunkStage::Resident,
                // The chunk's job has failed.
                (None, None) => ChunkStage::Dropped,
            };
            ChunkStatus { key, stage, height_m: chunk.middle_height_m }
        });
        let evicted = self.evicted.iter().map(|&(key, height_m)| ChunkStatus {
            key,
            stage: if self.cache.contains(key) { ChunkStage::Cached } else { ChunkStage::Dropped },
            height_m,
        });
        evicted.chain(wanted)
    }

    /// The size of the packed samples of the wanted chunks.
    pub(crate) fn resident_bytes(&self) -> usize {
        self.chunks.states().filter_map(|chunk| Some(chunk.packed.as_ref()?.size_bytes())).sum()
    }

    /// The size of the packed chunks that have left the view.
    pub(crate) fn cached_bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// The chunks to draw, nearest first. Together they cover the land exactly once.
    pub(crate) fn visible_chunks(&self) -> &[VisibleChunk] {
        &self.visible
    }

    pub(crate) fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub(crate) fn detail(&self) -> LodQuality {
        self.detail
    }

    pub(crate) fn lod(&self) -> &LodPolicy {
        &self.lod
    }

    /// The camera's position at the latest update.
    pub(crate) fn viewpoint(&self) -> Viewpoint {
        self.view
    }

    fn invalidate(&mut self, ground: Arc<Ground>, is_outdated: impl Fn(ChunkKey) -> bool) {
        self.ground = ground;
        self.cache.remove_where(&is_outdated);
        self.chunks.invalidate(|key, chunk| {
            let is_outdated = is_outdated(key);
            chunk.packed.take_if(|_| is_outdated);
            is_outdated
        });
    }

    /// Queues the chunks that are missing, and moves the chunks that are no longer wanted to the cache.
    fn request_and_evict(&mut self, pool: &Pool) -> Vec<ChunkEvent> {
        let position = self.view.position;
        let wanted = self.lod.chunks_to_load(self.view).into_iter().map(|key| (key.distance_m(position), key));
        self.chunks.request(pool, wanted, |key, chunk| {
            chunk.packed = self.cache.take(key);
            self.evicted.retain(|&(evicted, _)| evicted != key);
            let (ground, cached) = (Arc::clone(&self.ground), chunk.packed.clone());
            move || Ok(build_chunk(&ground, key, cached))
        });
        let mut events = Vec::from_iter(self.unannounced_capacity.take().map(ChunkEvent::Reserve));
        self.chunks.evict(
            |_| false,
            |key, chunk| {
                events.extend(chunk.morph_end.map(|_| ChunkEvent::Dropped(key)));
                self.evicted.drain(..(self.evicted.len() + 1).saturating_sub(EVICTIONS_REMEMBERED));
                self.evicted.push_back((key, chunk.middle_height_m));
                if let Some(packed) = chunk.packed {
                    self.cache.insert(key, packed);
                }
            },
        );
        events
    }

    fn move_to(&mut self, eye: DVec3, ground_height_m: f64) {
        self.view = Viewpoint { position: eye.truncate(), altitude_m: (eye.z - ground_height_m).max(0.0) };
        self.update_count += 1;
    }

    fn receive(&mut self, pool: &Pool, mode: ReceiveMode, events: &mut Vec<ChunkEvent>) {
        let mut received = 0;
        self.chunks.receive(pool, mode, |_, chunk, built| {
            if let Some((mesh, packed)) = built {
                (chunk.packed, chunk.middle_height_m) = (Some(packed), Some(mesh.heights_m[mesh.heights_m.len() / 2]));
                chunk.morph_end.get_or_insert(self.update_count + MORPH_UPDATES);
                events.push(ChunkEvent::Ready(mesh));
            }
            received += 1;
            let is_budget_spent = mode == ReceiveMode::Poll && received == MAX_CHUNK_UPLOADS_PER_FRAME;
            if is_budget_spent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }

    fn choose_visible(&mut self) {
        let mut visible = std::mem::take(&mut self.visible);
        visible.clear();
        for root in self.lod.roots(self.view) {
            self.cover(root, &mut visible);
        }
        visible.sort_by_cached_key(|chunk| chunk.key.distance_m(self.view.position).to_bits());
        self.visible = visible;
    }

    /// Adds the finest resident chunks within `key` to `visible`, and returns whether they cover all of `key`.
    fn cover(&self, key: ChunkKey, visible: &mut Vec<VisibleChunk>) -> bool {
        const ALL_QUARTERS: u8 = 0b1111;
        let (morph_end, mut covered_quarters) = (self.chunks.get(key).and_then(|chunk| chunk.morph_end), 0);
        for (quarter, child) in key.children().into_iter().enumerate() {
            let before = visible.len();
            if self.lod.is_in_draw_range(child, self.view) && self.cover(child, visible) {
                covered_quarters |= 1 << quarter;
            } else if morph_end.is_some() {
                visible.truncate(before);
            }
        }
        if let Some(morph_end) = morph_end.filter(|_| covered_quarters != ALL_QUARTERS) {
            let grown = 1.0 - morph_end.saturating_sub(self.update_count) as f32 / MORPH_UPDATES as f32;
            visible.push(VisibleChunk { key, covered_quarters, morph_progress: grown });
        }
        morph_end.is_some() || covered_quarters == ALL_QUARTERS
    }
}
