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
    CHUNK_QUADS, CHUNK_SIDE, COVER_SIDE, ChunkKey, ChunkMesh, ChunkPart, ChunkSamples, CoverTexel, GroundPatch,
    LodPolicy, LodQuality, PackedChunk, SKIRT_QUADS, VERTEX_STRIDES, Viewpoint, chunk_indices,
};
pub(crate) use climate::real_world_aridity;
pub(crate) use earthworks::{Clearing, Earthworks};
pub(crate) use elevation::{Dem, GeoRaster, HeightRaster};
pub(crate) use ground::{Ground, MAX_EARTHWORKS_SPACING_M};
pub(crate) use height_field::HeightField;
pub(crate) use map_cover::{Landcover, MappedWater, PolygonSet};
pub(crate) use sampled_terrain::SampledTerrain;
#[cfg(feature = "bench")]
pub(crate) use sampling::SampleGrid;
pub(crate) use settings::TerrainSettings;
