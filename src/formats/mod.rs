//! Files in and out, each to or from the plain types of the floors below.

mod elevation;
mod error;
mod fcd;
#[cfg(test)]
mod fuzz;
mod gltf;
mod heightmap;
mod map;
mod output;
mod picture;
mod projection;
mod roads;
mod scene;
mod table;
mod text;
mod trajectories;

pub(crate) use elevation::holds_heights;
pub(crate) use error::FormatError;
pub(crate) use fcd::FcdWriter;
pub(crate) use gltf::{Layer, write_glb};
pub(crate) use heightmap::Heightmap;
pub(crate) use map::{LANES, SPEED_KM_H};
pub(crate) use output::{OutputFile, extension, numbered_path, unwritable, write_file};
pub(crate) use picture::write_png;
pub(crate) use projection::{LonLat, Projection};
pub(crate) use roads::{highway, link_line, write_roads};
pub(crate) use scene::{LightSettings, Override, ROAD_HEIGHT_M, Scene};
pub(crate) use table::{TableWriter, rounded};
pub(crate) use text::read_text;
pub(crate) use trajectories::TrajectoryWriter;

/// The licence asks for this wherever a map is shown, and in whatever is made from one.
pub(crate) const MAP_CREDIT: &str = "© OpenStreetMap contributors";
