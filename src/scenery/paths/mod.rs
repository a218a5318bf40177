//! Footpaths: a map's footways, and the paths through a generated town's parks.

mod furnishing;
mod mapped;
mod mesh;
mod parks;
mod tracing;

pub(super) use self::furnishing::{PathsidePlace, pathside_places};
pub(super) use self::mapped::MappedPaths;
pub(crate) use self::mapped::mapped_footpaths;
pub(super) use self::mesh::{mesh_footpath, paved_rings};
pub(super) use self::parks::park_paths;
