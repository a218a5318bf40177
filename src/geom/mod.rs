//! Plain geometry that every floor may use. It depends on nothing else in the crate.

mod corridor;
mod curves;
mod id;
mod mesh;
mod polyline;
mod ring;
mod spatial_hash;
mod squares;
mod tiles;

pub(crate) use corridor::{Corridor, Support, TUNNEL_HEIGHT_M, TUNNEL_MARGIN_M};
pub(crate) use curves::{Hermite, catmull_rom};
pub(crate) use id::{Id, IdRange, IdVec, typed_id};
pub(crate) use mesh::{Material, Mesh, MeshVertex, Quad, Surface};
pub(crate) use polyline::{Polyline, nearest_on_segment, segments_cross};
pub(crate) use ring::{bounds, capsule, edges, encloses, signed_area_m2};
pub(crate) use spatial_hash::SpatialHash;
pub(crate) use squares::{bilinear, cells_between};
pub(crate) use tiles::{Filing, TileDetail, TileKey};

/// How far from the origin a place may be, each way.
pub(crate) const FURTHEST_OUT_M: f64 = 1e9;
