//! The land: its height at any point, the earthworks that carry roads, and the chunks it is drawn in.
//!
//! Everything here is a pure function of settings and position. See docs/terrain.md.

mod aridity;
mod blocks;
mod bore;
mod chunk;
mod climate;
mod earthworks;
mod field;
mod grid;
mod ground;
mod habitat;
mod indices;
mod kernel;
mod landcover;
mod landscape;
mod lattice;
mod levelling;
mod lod;
mod mesh;
mod octaves;
mod packing;
mod patch;
mod ramp;
mod raster;
mod relief;
mod roughness;
mod samples;
mod settings;
mod survey;
#[cfg(test)]
mod tests;
mod water;
mod window;
mod works;
mod zone;

pub(crate) use aridity::aridity;
pub(crate) use bore::Bore;
pub(crate) use chunk::{CHUNK_QUADS, CHUNK_SIDE, ChunkKey, Part};
pub(crate) use field::HeightField;
pub(crate) use grid::Grid;
pub(crate) use ground::{COARSEST_WORKED_M, Ground};
pub(crate) use habitat::Habitat;
pub(crate) use indices::{STRIDES, chunk_indices};
pub(crate) use landcover::{COVER_SIDE, CoverTexel, Landcover};
pub(crate) use lod::{Detail, Lod, Viewpoint};
pub(crate) use mesh::ChunkMesh;
pub(crate) use packing::PackedChunk;
pub(crate) use patch::Patch;
pub(crate) use raster::Raster;
pub(crate) use relief::Relief;
pub(crate) use samples::ChunkSamples;
pub(crate) use settings::TerrainSettings;
pub(crate) use survey::{Sheet, Survey};
pub(crate) use water::Water;
pub(crate) use works::{Clearing, Works};
pub(crate) use zone::Zone;
