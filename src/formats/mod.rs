//! Reading and writing files. Every format converts to or from the plain types of the lower layers.
//!
//! | To add | Go to |
//! |---|---|
//! | A format of road maps | `map/readers/` |
//! | The meaning of an OpenStreetMap tag | `map/tags/` |
//! | A format of elevation rasters | `elevation/` |
//! | A key or a section of the scene file | `scene/` |
//! | A format that the program writes | `export/` |

mod elevation;
mod error;
mod export;
#[cfg(test)]
mod fuzz;
mod map;
mod output_file;
mod paths;
mod projection;
mod scene;
mod text;

pub(crate) use elevation::holds_heights;
pub(crate) use error::FormatError;
pub(crate) use export::{
    FcdWriter, Heightmap, Layer, TableWriter, TrajectoryWriter, highway, link_line, rounded, write_glb, write_png,
    write_roads,
};
pub(crate) use map::{LANES, MAP_CREDIT, SPEED_KM_H};
pub(crate) use output_file::{OutputFile, unwritable, write_file};
pub(crate) use paths::{extension, numbered_path};
pub(crate) use projection::{LonLat, Projection};
pub(crate) use scene::{LightSettings, Override, ROAD_HEIGHT_M, Scene};
pub(crate) use text::read_text;
