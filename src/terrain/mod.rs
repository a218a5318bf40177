//! The land: its height at any point, the earthworks that carry roads, and the chunks that it is drawn in.
//!
//! Everything here is a pure function of the settings and the position. [`HeightField`] is the natural land, built from
//! `noise`, `erosion`, `hydrology` and `elevation`. [`Ground`] adds `map_cover` and `earthworks` to it. `biomes` and
//! `chunks` read the ground. Throughout, a plane is one value for each sample of a grid. See docs/terrain.md.

mod biomes;
mod chunks;
mod climate;
mod earthworks;
mod elevation;
mod erosion;
mod ground;
mod height_field;
mod hydrology;
mod map_cover;
mod noise;
mod origin_plain;
mod sampled_terrain;
mod sampling;
mod settings;
mod surface_detail;

pub(crate) use biomes::Habitat;
pub(crate) use chunks::{
    CHUNK_QUADS, CHUNK_SIDE, COVER_SIDE, ChunkKey, ChunkMesh, ChunkSamples, CoverTexel, Detail, Lod, PackedChunk, Part,
    Patch, STRIDES, Viewpoint, chunk_indices,
};
pub(crate) use climate::aridity;
pub(crate) use earthworks::{Clearing, Works};
pub(crate) use elevation::{Raster, Sheet, Survey};
pub(crate) use ground::{COARSEST_WORKED_M, Ground};
pub(crate) use height_field::HeightField;
pub(crate) use map_cover::{Landcover, Water, Zone};
pub(crate) use sampled_terrain::Relief;
#[cfg(feature = "bench")]
pub(crate) use sampling::SampleGrid;
pub(crate) use settings::TerrainSettings;
