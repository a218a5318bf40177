//! Keeps the right chunks alive round the camera.
//!
//! Meshes pass through here on their way to the renderer, and only their packed samples are kept. A chunk's ancestors
//! stay resident and stand in for whatever is not ready, so the land has no holes however fast the camera flies.

mod cache;
mod districts;
#[cfg(test)]
mod tests;
mod tiles;

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use self::cache::ChunkCache;
pub(crate) use self::districts::Districts;
pub(crate) use self::tiles::{TileEvent, TileStreamer};
use super::pool::{JobError, Pool, Task};
use super::townscape::meets_square;
use crate::terrain::{
    COARSEST_WORKED_M, ChunkKey, ChunkMesh, ChunkSamples, Detail, Ground, Lod, PackedChunk, Part, Viewpoint,
};

/// Chunks handed over in one update: about 1.4 MB.
const UPLOAD_BUDGET: usize = 16;
/// A chunk that arrives in view grows out of its parent over this many updates.
const GROWING_UPDATES: u64 = 16;

/// To be applied in order.
#[derive(Debug)]
pub(crate) enum ChunkEvent {
    /// About the most that will be resident at once.
    Room(usize),
    /// It replaces any earlier mesh of the same key.
    Ready(Box<ChunkMesh>),
    Dropped(ChunkKey),
}

/// A chunk to draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub key: ChunkKey,
    /// A bit for each quarter that a child covers.
    covered: u8,
    /// From 0 when it has just arrived, and keeps its parent's shape, to 1.
    pub grown: f32,
}

impl Piece {
    pub(crate) fn parts(self) -> impl Iterator<Item = Part> {
        let quarters = (0..4).filter(move |child| self.covered != 0 && self.covered >> child & 1 == 0);
        (self.covered == 0).then_some(Part::Whole).into_iter().chain(quarters.map(Part::Quarter))
    }
}

type Built = (Box<ChunkMesh>, Arc<PackedChunk>);

#[derive(Default)]
struct Chunk {
    /// Once a mesh has been announced: the plan by which it is fully grown. While there is a job too, the mesh is of
    /// the ground before a restart.
    grown_by: Option<u64>,
    job: Option<Task<Built>>,
    /// Of the present ground.
    packed: Option<Arc<PackedChunk>>,
    /// The last plan that wanted it.
    plan: u64,
    /// The last restart that it has been queued since.
    generation: u64,
}

impl Chunk {
    fn receive(&mut self, (mesh, packed): Built, grown_by: u64) -> ChunkEvent {
        self.packed = Some(packed);
        self.grown_by.get_or_insert(grown_by);
        ChunkEvent::Ready(mesh)
    }
}

fn build(ground: &Ground, key: ChunkKey, packed: Option<Arc<PackedChunk>>) -> Built {
    let samples = packed.as_ref().map_or_else(|| ChunkSamples::generate(ground, key), |packed| packed.unpack());
    let packed = packed.unwrap_or_else(|| Arc::new(PackedChunk::new(&samples)));
    (Box::new(ChunkMesh::of(ground, samples)), packed)
}

pub(crate) struct Streamer {
    ground: Arc<Ground>,
    detail: Detail,
    lod: Lod,
    view: Viewpoint,
    chunks: FxHashMap<ChunkKey, Chunk>,
    /// Every chunk of the plan with its distance, nearest first and parents before their children.
    wanted: Vec<(f64, ChunkKey)>,
    shown: Vec<Piece>,
    cache: ChunkCache,
    /// Until it has been announced.
    room: Option<usize>,
    plan: u64,
    generation: u64,
}

impl Streamer {
    pub(crate) fn new(ground: Arc<Ground>, detail: Detail) -> Self {
        let lod = Lod::new(ground.settings(), detail);
        Self {
            lod,
            room: Some(lod.most_chunks()),
            cache: ChunkCache::new(ground.settings().cache_bytes()),
            ground,
            detail,
            view: Viewpoint::default(),
            chunks: FxHashMap::default(),
            wanted: Vec::new(),
            shown: Vec::new(),
            plan: 0,
            generation: 1,
        }
    }

    /// Builds every chunk again from a new ground. The old ones stay in view until they are replaced.
    pub(crate) fn restart(&mut self, ground: Arc<Ground>) {
        self.lod = Lod::new(ground.settings(), self.detail);
        self.room = Some(self.lod.most_chunks());
        self.cache = ChunkCache::new(ground.settings().cache_bytes());
        self.chunks.values_mut().for_each(|chunk| chunk.packed = None);
        self.ground = ground;
        self.generation += 1;
    }

    /// The same for a ground that differs only in the works within these boxes.
    pub(crate) fn refresh(&mut self, ground: Arc<Ground>, boxes: &[[DVec2; 2]]) {
        let is_stale = |key: &ChunkKey| {
            // A chunk's border and the reach of earthworks are both within a few of its samples.
            let margin_m = 8.0 * key.spacing_m() + 16.0;
            key.spacing_m() <= COARSEST_WORKED_M
                && boxes.iter().any(|&area| meets_square(area, key.origin() - margin_m, key.size_m() + 2.0 * margin_m))
        };
        self.cache.forget(is_stale);
        for (_, chunk) in self.chunks.iter_mut().filter(|(key, _)| is_stale(key)) {
            (chunk.packed, chunk.generation) = (None, 0);
        }
        self.ground = ground;
    }

    /// Call once a frame. Never waits. Where a job fails, the chunk's parent goes on standing in.
    pub(crate) fn update(&mut self, pool: &Pool, eye: DVec3) -> Vec<ChunkEvent> {
        let mut events = self.replan(pool, eye, self.ground.glimpse(eye.truncate()));
        let mut budget = UPLOAD_BUDGET;
        for (_, key) in &self.wanted {
            let Some(chunk) = self.chunks.get_mut(key) else { continue };
            let Some(built) = chunk.job.as_ref().and_then(Task::poll) else { continue };
            chunk.job = None;
            events.extend(pool.excuse(built).map(|built| chunk.receive(built, self.plan + GROWING_UPDATES)));
            budget -= 1;
            if budget == 0 {
                break;
            }
        }
        self.choose_shown();
        events
    }

    /// Blocks until the view from `eye` is fully streamed: for commands without a window.
    pub(crate) fn finish(&mut self, pool: &Pool, eye: DVec3) -> Result<Vec<ChunkEvent>, JobError> {
        let mut events = self.replan(pool, eye, self.ground.height(eye.truncate(), 0.0));
        for (_, key) in &self.wanted {
            let Some(chunk) = self.chunks.get_mut(key) else { continue };
            if let Some(job) = chunk.job.take() {
                events.push(chunk.receive(job.wait()?, 0));
            }
            chunk.grown_by = chunk.grown_by.and(Some(0));
        }
        self.choose_shown();
        Ok(events)
    }

    /// The share of the wanted chunks that are ready, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        let ready = |chunk: &&Chunk| chunk.job.is_none() && chunk.generation == self.generation;
        self.chunks.values().filter(ready).count() as f32 / self.chunks.len().max(1) as f32
    }

    pub(crate) fn resident(&self) -> usize {
        self.chunks.values().filter(|chunk| chunk.grown_by.is_some()).count()
    }

    /// What the chunks that have left the view take up.
    pub(crate) fn cached_bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// Resident chunks that cover the land once over, nearest first.
    pub(crate) fn shown(&self) -> &[Piece] {
        &self.shown
    }

    pub(crate) fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub(crate) fn detail(&self) -> Detail {
        self.detail
    }

    pub(crate) fn lod(&self) -> &Lod {
        &self.lod
    }

    pub(crate) fn viewpoint(&self) -> Viewpoint {
        self.view
    }

    /// Queues the chunks that are missing, and drops those that are no longer wanted.
    fn replan(&mut self, pool: &Pool, eye: DVec3, ground_m: f64) -> Vec<ChunkEvent> {
        let position = eye.truncate();
        self.view = Viewpoint { position, altitude_m: (eye.z - ground_m).max(0.0) };
        self.plan += 1;
        self.list_wanted();
        for &(distance_m, key) in &self.wanted {
            let chunk = self.chunks.entry(key).or_default();
            chunk.plan = self.plan;
            if chunk.generation != self.generation {
                chunk.generation = self.generation;
                chunk.packed = self.cache.take(key);
                let (ground, packed) = (Arc::clone(&self.ground), chunk.packed.clone());
                let job = move |_: &_| build(&ground, key, packed);
                chunk.job = Some(pool.spawn_by_distance("building the land", distance_m, job));
            } else if let Some(job) = &chunk.job {
                job.set_distance(distance_m);
            }
        }
        let mut events = Vec::from_iter(self.room.take().map(ChunkEvent::Room));
        for (key, chunk) in self.chunks.extract_if(|_, chunk| chunk.plan != self.plan) {
            events.extend(chunk.grown_by.map(|_| ChunkEvent::Dropped(key)));
            if let Some(packed) = chunk.packed {
                self.cache.keep(key, packed);
            }
        }
        pool.sort_nearest_first();
        events
    }

    fn list_wanted(&mut self) {
        self.wanted.clear();
        self.wanted
            .extend(self.lod.prepared(self.view).into_iter().map(|key| (key.distance_m(self.view.position), key)));
        self.wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    fn choose_shown(&mut self) {
        let mut shown = std::mem::take(&mut self.shown);
        shown.clear();
        for root in self.lod.roots(self.view) {
            self.cover(root, &mut shown);
        }
        shown.sort_by_cached_key(|piece| piece.key.distance_m(self.view.position).to_bits());
        self.shown = shown;
    }

    /// Adds the finest resident chunks within `key`, and tells whether they cover all of it.
    fn cover(&self, key: ChunkKey, shown: &mut Vec<Piece>) -> bool {
        const ALL: u8 = 0b1111;
        let (grown_by, mut covered) = (self.chunks.get(&key).and_then(|chunk| chunk.grown_by), 0);
        for (quarter, child) in key.children().into_iter().enumerate() {
            let before = shown.len();
            if self.lod.shows(child, self.view) && self.cover(child, shown) {
                covered |= 1 << quarter;
            } else if grown_by.is_some() {
                shown.truncate(before);
            }
        }
        if let Some(grown_by) = grown_by.filter(|_| covered != ALL) {
            let grown = 1.0 - grown_by.saturating_sub(self.plan) as f32 / GROWING_UPDATES as f32;
            shown.push(Piece { key, covered, grown });
        }
        grown_by.is_some() || covered == ALL
    }
}
