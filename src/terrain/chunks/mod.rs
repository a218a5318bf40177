//! The land as a quadtree of chunks: choosing levels of detail, and sampling, meshing and compressing each chunk.

mod cover;
mod ground_patch;
mod indices;
mod key;
mod lod;
mod mesh;
mod packing;
mod samples;
#[cfg(test)]
mod tests;

pub(crate) use cover::{COVER_SIDE, CoverTexel};
pub(crate) use ground_patch::GroundPatch;
pub(crate) use indices::{SKIRT_QUADS, VERTEX_STRIDES, chunk_indices};
pub(crate) use key::{CHUNK_QUADS, CHUNK_SIDE, ChunkKey, ChunkPart};
pub(crate) use lod::{LodPolicy, LodQuality, Viewpoint};
pub(crate) use mesh::ChunkMesh;
pub(crate) use packing::PackedChunk;
pub(crate) use samples::ChunkSamples;
