//! Writers of the files that the program exports, one format in each file.
//!
//! A new output format is a new file here. It takes plain data from the lower layers, and writes through
//! `OutputFile`, so that a failure never leaves half a file.

mod fcd;
mod gltf;
mod heightmap;
mod png;
mod road_table;
mod table;
mod trajectories;
mod tripinfo;

pub(crate) use self::fcd::FcdWriter;
pub(crate) use self::gltf::{GltfLayer, write_glb};
pub(crate) use self::heightmap::Heightmap;
pub(crate) use self::png::write_png;
pub(crate) use self::road_table::{link_polyline, osm_highway_value, write_road_table};
pub(crate) use self::table::{TableWriter, rounded_cell};
pub(crate) use self::trajectories::TrajectoryWriter;
pub(crate) use self::tripinfo::{DrivenTrip, TripinfoWriter};
