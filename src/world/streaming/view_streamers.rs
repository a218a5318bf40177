//! The streamers that feed one renderer, updated together.

use std::sync::Arc;

use anyhow::Result;
use glam::DVec3;

use super::chunks::{ChunkEvent, ChunkStreamer};
use super::tile_event::TileEvent;
use super::tiles::TileStreamer;
use crate::geom::Aabb;
use crate::terrain::LodQuality;
use crate::world::geometry::WorldGeometry;
use crate::world::pool::Pool;

/// The changes to a world that its renderer has not applied yet.
#[derive(Default)]
pub(crate) struct RendererUpdate {
    pub chunks: Vec<ChunkEvent>,
    pub tiles: Vec<TileEvent>,
    /// Whether the ground, the network and the traffic have all been replaced.
    pub rebuilt: bool,
}

/// The terrain chunks, tiles and grass of one renderer, at that renderer's level of detail.
pub(crate) struct ViewStreamers {
    chunks: ChunkStreamer,
    tiles: TileStreamer,
    /// Whether the next update must tell the renderer that the whole world has been replaced.
    pub is_rebuilt: bool,
}

impl ViewStreamers {
    pub(crate) fn new(geometry: Arc<WorldGeometry>, detail: LodQuality) -> Self {
        let chunks = ChunkStreamer::new(Arc::clone(geometry.ground()), detail);
        Self { chunks, tiles: TileStreamer::new(geometry, detail), is_rebuilt: false }
    }

    pub(crate) fn chunks(&self) -> &ChunkStreamer {
        &self.chunks
    }

    pub(crate) fn geometry(&self) -> &Arc<WorldGeometry> {
        self.tiles.geometry()
    }

    /// Streams for one frame, and never waits.
    pub(crate) fn update(&mut self, pool: &Pool, eye: DVec3) -> RendererUpdate {
        let chunks = self.chunks.update(pool, eye);
        let tiles = self.tiles.update(pool, &self.chunks);
        RendererUpdate { chunks, tiles, rebuilt: std::mem::take(&mut self.is_rebuilt) }
    }

    /// Blocks until the view from `eye` is fully streamed.
    pub(crate) fn update_blocking(&mut self, pool: &Pool, eye: DVec3) -> Result<RendererUpdate> {
        let chunks = self.chunks.finish(pool, eye)?;
        let tiles = self.tiles.finish(pool, &self.chunks)?;
        Ok(RendererUpdate { chunks, tiles, rebuilt: std::mem::take(&mut self.is_rebuilt) })
    }

    /// The share of the view that is ready, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        self.chunks.progress().min(self.tiles.progress())
    }

    /// Builds everything again for the geometry of a new world.
    pub(crate) fn restart(&mut self, geometry: &Arc<WorldGeometry>) {
        self.chunks.restart(Arc::clone(geometry.ground()));
        self.tiles.restart(Arc::clone(geometry));
        self.is_rebuilt = true;
    }

    /// Builds again whatever touches `changed_areas`, from a geometry that differs only there.
    pub(crate) fn rebuild_areas(&mut self, geometry: &Arc<WorldGeometry>, changed_areas: &[Aabb]) {
        self.chunks.rebuild_areas(Arc::clone(geometry.ground()), changed_areas);
        self.tiles.rebuild_areas(Arc::clone(geometry), changed_areas);
    }
}
