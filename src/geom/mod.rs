//! Plain geometry that knows nothing of roads, land or the GPU.

mod corridor;
mod mesh;

mod tiles;

pub(crate) use corridor::{Corridor, Support, TUNNEL_HEIGHT_M, TUNNEL_MARGIN_M};
pub(crate) use mesh::{Material, Mesh, MeshVertex, Quad, Surface};
pub(crate) use tiles::{Filing, TileDetail, TileKey};
mod curves;
mod id;
mod polyline;
mod spatial_hash;
pub(crate) use curves::{Hermite, catmull_rom};
pub(crate) use id::{Id, IdRange, IdVec, typed_id};
pub(crate) use polyline::{Polyline, nearest_on_segment, segments_cross};
pub(crate) use spatial_hash::SpatialHash;

/// How far from the origin a place may be, each way.
pub(crate) const FURTHEST_OUT_M: f64 = 1e9;
