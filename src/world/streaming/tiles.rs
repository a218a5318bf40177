//! Keeps the right tiles of the townscape alive round the camera.
//!
//! Only the tiles that the view needs are built, never their ancestors. One that is no longer needed stays in view until
//! all that replaces it is ready, so nothing blinks out or is drawn twice.

mod swards;

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use self::swards::SwardStreamer;
use super::Streamer;
use crate::geom::TileKey;
use crate::scenery::Sward;
use crate::terrain::{ChunkKey, Detail};
use crate::world::pool::{JobError, Pool, Task};
use crate::world::townscape::{TownTile, Townscape, meets_square};

/// Of the distances at which tiles split.
const COARSE_SHARE: f64 = 0.3;
/// Tiles stop being handed over for the frame once they come to this.
const UPLOAD_BUDGET_BYTES: usize = 4 << 20;

/// To be applied in order.
#[derive(Debug)]
pub(crate) enum TileEvent {
    /// It replaces any earlier tile of the same key.
    Ready(Box<TownTile>),
    Dropped(TileKey),
    /// These, and no others, are now to be drawn.
    Shown(Vec<TileKey>),
    /// It replaces any earlier one of the same key, and is drawn at once.
    SwardReady(Box<Sward>),
    SwardDropped(ChunkKey),
}

pub(crate) struct TileStreamer {
    town: Arc<Townscape>,
    detail: Detail,
    /// Nearest first.
    wanted: Vec<(f64, TileKey)>,
    jobs: FxHashMap<TileKey, Task<TownTile>>,
    /// With whether it is of the latest townscape.
    resident: FxHashMap<TileKey, bool>,
    shown: Vec<TileKey>,
    swards: SwardStreamer,
}

impl TileStreamer {
    pub(crate) fn new(town: Arc<Townscape>, detail: Detail) -> Self {
        Self {
            town,
            detail,
            wanted: Vec::new(),
            jobs: FxHashMap::default(),
            resident: FxHashMap::default(),
            shown: Vec::new(),
            swards: SwardStreamer::new(detail),
        }
    }

    pub(crate) fn town(&self) -> &Arc<Townscape> {
        &self.town
    }

    /// Builds every tile again. The old ones stay in view until they are replaced.
    pub(crate) fn restart(&mut self, town: Arc<Townscape>) {
        self.town = town;
        self.jobs.clear();
        self.swards.restart(|_| true);
        self.resident.values_mut().for_each(|is_latest| *is_latest = false);
    }

    /// The same for a townscape that differs only within these boxes.
    pub(crate) fn refresh(&mut self, town: Arc<Townscape>, boxes: &[[DVec2; 2]]) {
        let is_stale = |corner: DVec2, size_m: f64| boxes.iter().any(|&area| meets_square(area, corner, size_m));
        self.town = town;
        self.jobs.retain(|key, _| !is_stale(key.corner(), key.size_m()));
        self.swards.restart(|key| is_stale(key.origin(), key.size_m()));
        self.resident.iter_mut().for_each(|(key, is_latest)| *is_latest &= !is_stale(key.corner(), key.size_m()));
    }

    /// Call once a frame, after updating the land, whose view it shares. Never waits. A tile whose job fails is left out.
    pub(crate) fn update(&mut self, pool: &Pool, land: &Streamer) -> Vec<TileEvent> {
        let mut spent_bytes = 0;
        let mut events = self.exchange(pool, land, |jobs, key| {
            let tile = jobs.get(&key).filter(|_| spent_bytes < UPLOAD_BUDGET_BYTES)?.poll()?;
            jobs.remove(&key);
            spent_bytes += tile.as_ref().map_or(0, TownTile::bytes);
            Some(tile)
        });
        self.swards.update(pool, &self.town, land.viewpoint(), &mut events);
        events
    }

    /// Blocks until the land's view is fully streamed: for commands without a window.
    pub(crate) fn finish(&mut self, pool: &Pool, land: &Streamer) -> anyhow::Result<Vec<TileEvent>> {
        let mut events = self.exchange(pool, land, |jobs, key| Some(jobs.remove(&key)?.wait()));
        self.swards.finish(pool, &self.town, land.viewpoint(), &mut events);
        pool.take_failure().map_or(Ok(events), Err)
    }

    /// The share of the wanted tiles that are ready, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        let missing = self.wanted.iter().filter(|(_, key)| self.resident.get(key) != Some(&true)).count();
        1.0 - missing as f32 / self.wanted.len().max(1) as f32
    }

    fn exchange(
        &mut self,
        pool: &Pool,
        land: &Streamer,
        mut collect: impl FnMut(&mut FxHashMap<TileKey, Task<TownTile>>, TileKey) -> Option<Result<TownTile, JobError>>,
    ) -> Vec<TileEvent> {
        let roots = self.replan(pool, land);
        let mut events = Vec::new();
        for &(_, key) in &self.wanted {
            if let Some(tile) = collect(&mut self.jobs, key) {
                events.extend(pool.excuse(tile).map(Box::new).map(TileEvent::Ready));
                self.resident.insert(key, true);
            }
        }
        let mut shown = Vec::new();
        for root in roots {
            self.cover(root, land, &mut shown);
        }
        let kept: FxHashSet<TileKey> = self.wanted.iter().map(|(_, key)| key).chain(&shown).copied().collect();
        events.extend(self.resident.extract_if(|key, _| !kept.contains(key)).map(|(key, _)| TileEvent::Dropped(key)));
        if shown != self.shown {
            self.shown.clone_from(&shown);
            events.push(TileEvent::Shown(shown));
        }
        events
    }

    /// Queues the tiles that are missing, cancels those no longer wanted, and returns the roots in view.
    fn replan(&mut self, pool: &Pool, land: &Streamer) -> Vec<TileKey> {
        let (eye, reach_m) = (land.viewpoint().position, land.lod().reach_m());
        let home = TileKey::containing(TileKey::ROOT_LEVEL, eye);
        let in_reach = |key: &TileKey| key.distance_m(eye) < reach_m;
        let roots: Vec<TileKey> =
            home.with_neighbours((reach_m / home.size_m()).ceil() as i32).filter(in_reach).collect();
        let mut open = roots.clone();
        self.wanted.clear();
        while let Some(key) = open.pop() {
            if self.splits(key, land) {
                open.extend(key.children());
            } else if self.is_needed(key, land) {
                self.wanted.push((key.distance_m(eye), key));
            }
        }
        self.wanted.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut old_jobs = std::mem::take(&mut self.jobs);
        for &(distance_m, key) in self.wanted.iter().filter(|(_, key)| self.resident.get(key) != Some(&true)) {
            let job = old_jobs.remove(&key).unwrap_or_else(|| {
                let town = Arc::clone(&self.town);
                pool.spawn_by_distance("building the town", distance_m, move |_| town.tile(key))
            });
            job.set_distance(distance_m);
            self.jobs.insert(key, job);
        }
        roots
    }

    fn is_needed(&self, key: TileKey, land: &Streamer) -> bool {
        key.distance_m(land.viewpoint().position) < land.lod().reach_m() && self.town.has_any(key)
    }

    fn splits(&self, key: TileKey, land: &Streamer) -> bool {
        let (view, share) = (land.viewpoint(), if self.detail == Detail::Coarse { COARSE_SHARE } else { 1.0 });
        DVec2::new(key.distance_m(view.position), view.altitude_m).length() < key.nearest_shown_m() * share
    }

    /// Adds resident tiles that cover `key` at most once, and tells whether they are all that it needs.
    fn cover(&self, key: TileKey, land: &Streamer, shown: &mut Vec<TileKey>) -> bool {
        let (before, splits) = (shown.len(), self.splits(key, land));
        if splits {
            let missing = key.children().filter(|&child| !self.cover(child, land, shown)).count();
            if missing == 0 {
                return true;
            }
        } else if !self.is_needed(key, land) {
            return true;
        }
        if self.resident.contains_key(&key) {
            shown.truncate(before);
            shown.push(key);
            return true;
        }
        if !splits {
            let is_inside = |old: &&TileKey| old.level < key.level && old.cell >> (key.level - old.level) == key.cell;
            shown.extend(self.shown.iter().filter(is_inside));
        }
        false
    }
}
