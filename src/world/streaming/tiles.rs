//! Streams the tiles of roads, buildings and plants round the camera.
//!
//! Only the tiles that the view needs are built, never their ancestors. A tile that is no longer needed stays in view
//! until all its replacements are ready, so nothing blinks out or is drawn twice.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::chunks::ChunkStreamer;
use super::grass::GrassStreamer;
use super::streamer::{ReceiveMode, Streamer};
use super::tile_event::TileEvent;
use crate::geom::{Aabb, TileKey};
use crate::terrain::LodQuality;
use crate::world::geometry::{TileMeshes, WorldGeometry};
use crate::world::pool::Pool;

/// At coarse detail, the distances at which tiles split into their children are scaled by this factor.
const COARSE_SPLIT_FACTOR: f64 = 0.3;
/// An update stops handing tiles to the renderer once their sizes add up to this budget.
const UPLOAD_BUDGET_BYTES: usize = 4 << 20;

#[derive(Default)]
struct TileState {
    /// Whether a job for the tile has ended, so that the tile can be shown. The tile of a failed job is shown empty.
    is_resident: bool,
}

/// Decides which tiles are built, kept and drawn for a camera, and streams the grass with them.
pub(crate) struct TileStreamer {
    geometry: Arc<WorldGeometry>,
    detail: LodQuality,
    tiles: Streamer<TileKey, TileState, TileMeshes>,
    /// The tiles that the renderer was last told to draw.
    visible: Vec<TileKey>,
    grass: GrassStreamer,
}

impl TileStreamer {
    pub(crate) fn new(geometry: Arc<WorldGeometry>, detail: LodQuality) -> Self {
        let tiles = Streamer::new("building the town");
        Self { geometry, detail, tiles, visible: Vec::new(), grass: GrassStreamer::new(detail) }
    }

    pub(crate) fn geometry(&self) -> &Arc<WorldGeometry> {
        &self.geometry
    }

    /// Builds every tile again from a new geometry. Each old tile stays in view until its replacement is ready.
    pub(crate) fn restart(&mut self, geometry: Arc<WorldGeometry>) {
        self.invalidate(geometry, |_| true);
    }

    /// Builds again the tiles that touch `changed_areas`, from a geometry that differs only there.
    pub(super) fn rebuild_areas(&mut self, geometry: Arc<WorldGeometry>, changed_areas: &[Aabb]) {
        self.invalidate(geometry, |square| changed_areas.iter().any(|area| area.overlaps(square)));
    }

    /// Streams for one frame, and never waits. Call it after updating `land`, whose viewpoint it uses.
    pub(crate) fn update(&mut self, pool: &Pool, land: &ChunkStreamer) -> Vec<TileEvent> {
        self.stream(pool, land, ReceiveMode::Poll)
    }

    /// Blocks until the view from the viewpoint of `land` is fully streamed.
    pub(crate) fn finish(&mut self, pool: &Pool, land: &ChunkStreamer) -> anyhow::Result<Vec<TileEvent>> {
        let events = self.stream(pool, land, ReceiveMode::Block);
        pool.take_failure().map_or(Ok(events), Err)
    }

    /// The share of the wanted tiles that are ready, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        self.tiles.progress()
    }

    fn invalidate(&mut self, geometry: Arc<WorldGeometry>, is_outdated: impl Fn(Aabb) -> bool) {
        self.geometry = geometry;
        self.tiles.invalidate(|key, _| is_outdated(key.aabb()));
        self.grass.invalidate(is_outdated);
    }

    fn stream(&mut self, pool: &Pool, land: &ChunkStreamer, mode: ReceiveMode) -> Vec<TileEvent> {
        let (view, mut events) = (land.viewpoint(), Vec::new());
        let eye = view.position.extend(view.altitude_m);
        if mode == ReceiveMode::Block || !self.tiles.is_settled_near(eye) {
            events = self.stream_tiles(pool, land, mode);
            self.tiles.settle_if_complete(eye);
        }
        self.grass.stream(pool, &self.geometry, view, mode, &mut events);
        events
    }

    fn stream_tiles(&mut self, pool: &Pool, land: &ChunkStreamer, mode: ReceiveMode) -> Vec<TileEvent> {
        let roots = roots_in_reach(land);
        self.tiles.request(pool, self.wanted_tiles(&roots, land), |key, _| {
            let geometry = Arc::clone(&self.geometry);
            move || Ok(geometry.build_tile(key))
        });

        let (mut events, mut spent_bytes) = (Vec::new(), 0);
        self.tiles.receive(pool, mode, |_, state, tile| {
            state.is_resident = true;
            spent_bytes += tile.as_ref().map_or(0, TileMeshes::upload_bytes);
            events.extend(tile.map(Box::new).map(TileEvent::Ready));
            let is_budget_spent = mode == ReceiveMode::Poll && spent_bytes >= UPLOAD_BUDGET_BYTES;
            if is_budget_spent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });

        let mut visible = Vec::new();
        for root in roots {
            self.cover(root, land, &mut visible);
        }
        let kept: FxHashSet<TileKey> = visible.iter().copied().collect();
        self.tiles.evict(
            |key| kept.contains(&key),
            |key, state| events.extend(state.is_resident.then_some(TileEvent::Dropped(key))),
        );
        if visible != self.visible {
            self.visible.clone_from(&visible);
            events.push(TileEvent::Shown(visible));
        }
        events
    }

    /// The leaves of the quadtrees under `roots` that have anything to draw, each with its distance in metres.
    fn wanted_tiles(&self, roots: &[TileKey], land: &ChunkStreamer) -> Vec<(f64, TileKey)> {
        let (mut open, mut wanted) = (roots.to_vec(), Vec::new());
        while let Some(key) = open.pop() {
            if self.splits(key, land) {
                open.extend(key.children());
            } else if self.is_needed(key, land) {
                wanted.push((key.distance_m(land.viewpoint().position), key));
            }
        }
        wanted
    }

    fn is_needed(&self, key: TileKey, land: &ChunkStreamer) -> bool {
        key.distance_m(land.viewpoint().position) < land.lod().reach_m() && self.geometry.may_have_content(key)
    }

    /// Whether the camera is so near a tile that its four children should be drawn in its place.
    fn splits(&self, key: TileKey, land: &ChunkStreamer) -> bool {
        let (view, factor) =
            (land.viewpoint(), if self.detail == LodQuality::Coarse { COARSE_SPLIT_FACTOR } else { 1.0 });
        DVec2::new(key.distance_m(view.position), view.altitude_m).length() < key.nearest_shown_m() * factor
    }

    /// Adds resident tiles within `key` to `visible`, without overlap, and returns whether they leave nothing out.
    fn cover(&self, key: TileKey, land: &ChunkStreamer, visible: &mut Vec<TileKey>) -> bool {
        let (before, splits) = (visible.len(), self.splits(key, land));
        if splits {
            let missing = key.children().filter(|&child| !self.cover(child, land, visible)).count();
            if missing == 0 {
                return true;
            }
        } else if !self.is_needed(key, land) {
            return true;
        }
        if self.tiles.get(key).is_some_and(|state| state.is_resident) {
            visible.truncate(before);
            visible.push(key);
            return true;
        }
        if !splits {
            let is_inside = |old: &&TileKey| old.level < key.level && old.cell >> (key.level - old.level) == key.cell;
            visible.extend(self.visible.iter().filter(is_inside));
        }
        false
    }
}

/// The coarsest tiles that are within the view distance of `land`.
fn roots_in_reach(land: &ChunkStreamer) -> Vec<TileKey> {
    let (eye, reach_m) = (land.viewpoint().position, land.lod().reach_m());
    let under_eye = TileKey::containing(TileKey::ROOT_LEVEL, eye);
    let candidates = under_eye.with_neighbours((reach_m / under_eye.size_m()).ceil() as i32);
    candidates.filter(|key| key.distance_m(eye) < reach_m).collect()
}
