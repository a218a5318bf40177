//! The land: its height at any point, the earthworks that carry roads, and the chunks it is drawn in.
//!
//! Everything here is a pure function of settings and position. See docs/terrain.md.

mod aridity;
mod bore;
mod chunk;
mod earthworks;
mod field;
mod grid;
mod ground;
mod kernel;
mod landcover;
mod lattice;
mod levelling;
mod lod;
mod mesh;
mod patch;
mod planes;
mod raster;
mod region;
mod relief;
mod settings;
mod survey;
mod water;

pub(crate) use aridity::aridity;
pub(crate) use bore::Bore;
pub(crate) use chunk::{CHUNK_QUADS, ChunkKey};
pub(crate) use field::HeightField;
pub(crate) use grid::Grid;
pub(crate) use ground::Ground;
pub(crate) use landcover::{COVER_SIDE, CoverTexel, Landcover};
pub(crate) use lod::{Detail, Lod, Viewpoint};
pub(crate) use mesh::{ChunkMesh, ChunkVertex, STRIDES, chunk_indices};
pub(crate) use patch::Patch;
pub(crate) use raster::Raster;
pub(crate) use region::Region;
pub(crate) use settings::TerrainSettings;
pub(crate) use survey::{Sheet, Survey};
pub(crate) use water::{Water, capsule};
