//! Reading and writing files. Every format converts to or from the plain types of the lower layers.
//!
//! | To add | Go to |
//! |---|---|
//! | A format of road maps | `map/readers/` |
//! | The meaning of an OpenStreetMap tag | `map/tags/` |
//! | An element of SUMO's files | `sumo/` |
//! | A format of elevation rasters | `elevation/` |
//! | A key or a section of the scene file | `scene/` |
//! | A format that the program writes | `export/` |

mod csv_table;
mod drive;
mod elevation;
mod error;
mod export;
#[cfg(test)]
mod fuzz;
mod map;
mod od_table;
mod output_file;
mod paths;
mod projection;
mod scene;
mod sumo;
mod text;

#[cfg(any(test, feature = "viewer"))]
pub(crate) use drive::drive_text;
pub(crate) use drive::{DriveEvent, TimedDriveEvent};
pub(crate) use elevation::is_elevation_file;
pub(crate) use error::FormatError;
pub(crate) use export::{
    DrivenTrip, FcdWriter, GltfLayer, Heightmap, TableWriter, TrajectoryWriter, TripinfoWriter, link_polyline,
    osm_highway_value, rounded_cell, write_glb, write_png, write_road_table,
};
pub(crate) use map::{LANE_COUNT_RANGE, SPEED_LIMIT_RANGE_KM_H};
pub(crate) use output_file::{OutputFile, delete_unfinished_files, resolve_output_path, write_error, write_file};
pub(crate) use paths::{format_extension, lowercase_extension, next_numbered_path};
pub(crate) use projection::{Georeference, LonLat, Projection};
pub(crate) use scene::{
    BUILT_IN_SCENES, CAMERA_HEIGHT_RANGE_M, CameraNumbers, LightSettings, ROAD_HEIGHT_RANGE_M, Scene, SceneOverride,
    SceneRevision, ViewSettings,
};
pub(crate) use text::read_text;
