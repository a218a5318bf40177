//! Keeps the right chunks alive round the camera.
//!
//! Meshes pass through here on their way to the renderer and are not kept. A chunk's ancestors stay resident, and one
//! is shown until all its children are ready, so the land has no holes however fast the camera flies.

#[cfg(test)]
mod tests;
mod tiles;

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

pub(crate) use self::tiles::{TileEvent, TileStreamer};
use super::pool::{JobError, Pool, Task};
use crate::terrain::{ChunkKey, ChunkMesh, Detail, Ground, Lod, Viewpoint};

/// Chunks handed over in one update: about 1.1 MB of vertices.
const UPLOAD_BUDGET: usize = 32;

/// To be applied in order.
#[derive(Debug)]
pub(crate) enum ChunkEvent {
    /// It replaces any earlier mesh of the same key.
    Ready(ChunkMesh),
    Dropped(ChunkKey),
}

#[derive(Default)]
struct Chunk {
    /// A mesh has been announced. While there is a job too, it is of the ground before a restart.
    resident: bool,
    job: Option<Task<ChunkMesh>>,
    /// The last plan that wanted it.
    plan: u64,
    /// The last restart that it has been queued since.
    generation: u64,
}

pub(crate) struct Streamer {
    ground: Arc<Ground>,
    detail: Detail,
    lod: Lod,
    view: Viewpoint,
    chunks: FxHashMap<ChunkKey, Chunk>,
    /// Every chunk of the plan with its distance, nearest first and parents before their children.
    wanted: Vec<(f64, ChunkKey)>,
    shown: Vec<ChunkKey>,
    plan: u64,
    generation: u64,
}

impl Streamer {
    pub(crate) fn new(ground: Arc<Ground>, detail: Detail) -> Self {
        Self {
            lod: Lod::new(ground.settings(), detail),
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
        self.ground = ground;
        self.generation += 1;
    }

    /// Call once a frame. Never waits.
    pub(crate) fn update(&mut self, pool: &Pool, eye: DVec3) -> Result<Vec<ChunkEvent>, JobError> {
        let mut events = self.replan(pool, eye);
        let mut budget = UPLOAD_BUDGET;
        for (_, key) in &self.wanted {
            let Some(chunk) = self.chunks.get_mut(key) else { continue };
            let Some(mesh) = chunk.job.as_ref().and_then(Task::poll) else { continue };
            chunk.job = None;
            events.push(ChunkEvent::Ready(mesh?));
            chunk.resident = true;
            budget -= 1;
            if budget == 0 {
                break;
            }
        }
        self.choose_shown();
        Ok(events)
    }

    /// Blocks until the view from `eye` is fully streamed: for commands without a window.
    pub(crate) fn finish(&mut self, pool: &Pool, eye: DVec3) -> Result<Vec<ChunkEvent>, JobError> {
        let mut events = self.replan(pool, eye);
        for (_, key) in &self.wanted {
            let Some(chunk) = self.chunks.get_mut(key) else { continue };
            if let Some(job) = chunk.job.take() {
                events.push(ChunkEvent::Ready(job.wait()?));
                chunk.resident = true;
            }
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
        self.chunks.values().filter(|chunk| chunk.resident).count()
    }

    /// Resident chunks that cover the land once over, nearest first.
    pub(crate) fn shown(&self) -> &[ChunkKey] {
        &self.shown
    }

    pub(crate) fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub(crate) fn lod(&self) -> &Lod {
        &self.lod
    }

    pub(crate) fn viewpoint(&self) -> Viewpoint {
        self.view
    }

    /// Queues the chunks that are missing, and drops those that are no longer wanted.
    fn replan(&mut self, pool: &Pool, eye: DVec3) -> Vec<ChunkEvent> {
        let position = eye.truncate();
        self.view = Viewpoint { position, altitude_m: (eye.z - self.ground.height(position, 0.0)).max(0.0) };
        self.plan += 1;
        self.list_wanted();
        for &(distance_m, key) in &self.wanted {
            let chunk = self.chunks.entry(key).or_default();
            chunk.plan = self.plan;
            if chunk.generation != self.generation {
                chunk.generation = self.generation;
                let ground = Arc::clone(&self.ground);
                let build = move |_: &_| ChunkMesh::build(&ground, key);
                chunk.job = Some(pool.spawn_by_distance("building the land", distance_m, build));
            } else if let Some(job) = &chunk.job {
                job.set_distance(distance_m);
            }
        }
        let unwanted = self.chunks.extract_if(|_, chunk| chunk.plan != self.plan);
        let events = unwanted.filter(|(_, chunk)| chunk.resident).map(|(key, _)| ChunkEvent::Dropped(key)).collect();
        pool.sort_nearest_first();
        events
    }

    fn list_wanted(&mut self) {
        let (lod, view) = (self.lod, self.view);
        let with_distance = |key: ChunkKey| (key.distance_m(view.position), key);
        self.wanted.clear();
        self.wanted.extend(lod.roots(view).map(with_distance));
        let mut next = 0;
        while let Some(&(_, key)) = self.wanted.get(next) {
            if lod.splits(key, view) {
                self.wanted.extend(key.children().map(with_distance));
            }
            next += 1;
        }
        self.wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    fn choose_shown(&mut self) {
        let mut shown = std::mem::take(&mut self.shown);
        shown.clear();
        for root in self.lod.roots(self.view) {
            self.cover(root, &mut shown);
        }
        shown.sort_by_cached_key(|key| key.distance_m(self.view.position).to_bits());
        self.shown = shown;
    }

    /// Adds the finest resident chunks that cover `key`, and tells whether they cover all of it.
    fn cover(&self, key: ChunkKey, shown: &mut Vec<ChunkKey>) -> bool {
        let before = shown.len();
        if self.lod.splits(key, self.view) && key.children().map(|child| self.cover(child, shown)) == [true; 4] {
            return true;
        }
        let resident = self.chunks.get(&key).is_some_and(|chunk| chunk.resident);
        if resident {
            shown.truncate(before);
            shown.push(key);
        }
        resident
    }
}
