//! Geometry types that every layer may use. This module depends on nothing else in the crate.

mod aabb;
mod clusters;
mod corridor;
mod curves;
mod dubins;
mod frontage;
mod grid;
mod grid_index;
mod id;
mod lettering;
mod mesh;
mod oriented_box;
mod polyline;
mod ring;
mod segment;
mod spatial_hash;
mod tiles;

pub(crate) use aabb::Aabb;
pub(crate) use clusters::{ClusteredMesh, IndicesByShader, MeshCluster, SceneryShader};
pub(crate) use corridor::{Corridor, Support, TUNNEL_HEIGHT_M, TUNNEL_MARGIN_M};
pub(crate) use curves::{Hermite, catmull_rom};
pub(crate) use dubins::dubins_path;
pub(crate) use frontage::{CarParkRow, CrossingMarking, Doorway, Driveway, Footpath, Frontage};
pub(crate) use grid::{bilinear, cells_between};
pub(crate) use grid_index::{GridIndex, GridPoint};
pub(crate) use id::{Id, IdRange, IdVec, typed_id};
pub(crate) use lettering::add_lettering;
pub(crate) use mesh::{Material, Mesh, MeshVertex, Quad, Surface};
pub(crate) use oriented_box::{OrientedBox, Penetration};
pub(crate) use polyline::Polyline;
pub(crate) use ring::{
    capsule, encloses, longest_edge, longest_edge_direction, ring_edges, signed_area_m2, subtract_rings, triangulate,
};
pub(crate) use segment::Segment;
pub(crate) use spatial_hash::SpatialHash;
pub(crate) use tiles::{TileDetail, TileIndex, TileKey};

/// The largest allowed distance of a position from the origin, along each axis.
pub(crate) const MAX_COORDINATE_M: f64 = 1e9;
