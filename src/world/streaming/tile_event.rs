//! The messages with which the tile and grass streamers keep the renderer up to date.

use crate::geom::TileKey;
use crate::scenery::GrassPatch;
use crate::terrain::ChunkKey;
use crate::world::geometry::TileMeshes;

/// A change to the tiles and grass patches that the renderer holds. Events must be applied in order.
#[derive(Debug)]
pub(crate) enum TileEvent {
    /// A tile is ready, and replaces any earlier tile with the same key.
    Ready(Box<TileMeshes>),
    Dropped(TileKey),
    /// From now on the renderer draws these tiles and no others.
    Shown(Vec<TileKey>),
    /// A grass patch is ready. It replaces any earlier patch with the same key, and is drawn at once.
    GrassReady(Box<GrassPatch>),
    GrassDropped(ChunkKey),
}
