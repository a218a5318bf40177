//! Writes terrain heights as a 16-bit heightmap, with a JSON file that gives the scale for importing it into an engine.

use std::path::{Path, PathBuf};

use glam::DVec2;
use serde::Serialize;

use super::png::write_grey_png;
use crate::formats::{FormatError, Projection, lowercase_extension, write_error, write_file};

/// The height that the 65,536 levels of an Unreal landscape span at a Z scale of 100.
const UNREAL_RANGE_M: f64 = 512.0;
/// The smallest range of heights, which keeps the scale of flat land above zero.
const MIN_RANGE_M: f64 = 1.0;

/// Terrain heights sampled on a square grid.
pub(crate) struct Heightmap {
    /// The number of columns and of rows.
    pub size: [u32; 2],
    /// The position of the first sample, in metres.
    pub north_west: DVec2,
    pub spacing_m: f64,
    /// The heights, row by row from the north-west corner.
    pub heights_m: Vec<f32>,
}

/// The content of the JSON file beside a heightmap. A level's height is `lowest_m + level / 65535 * (highest_m -
/// lowest_m)`.
#[derive(Serialize)]
pub(crate) struct HeightmapScale {
    pub size: [u32; 2],
    pub north_west: [f64; 2],
    pub spacing_m: f64,
    pub lowest_m: f64,
    pub highest_m: f64,
    /// The x, y and z scale to enter in an Unreal landscape's transform, which is in centimetres.
    pub unreal_scale: [f64; 3],
    /// The height in centimetres at which to place that landscape.
    pub unreal_location_z: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin_lonlat: Option<[f64; 2]>,
}

impl Heightmap {
    /// Writes a PNG if the path ends in `.png`, and otherwise raw little-endian levels. Returns the scale and the path
    /// of its JSON file.
    pub(crate) fn write(
        &self,
        path: &Path,
        projection: Option<Projection>,
    ) -> Result<(HeightmapScale, PathBuf), FormatError> {
        let (lowest_m, highest_m) =
            self.heights_m.iter().fold((f32::MAX, f32::MIN), |(low, high), &z| (low.min(z), high.max(z)));
        let lowest_m = f64::from(lowest_m).floor();
        let range_m = (f64::from(highest_m).ceil() - lowest_m).max(MIN_RANGE_M);
        let level = |&height_m: &f32| ((f64::from(height_m) - lowest_m) / range_m * f64::from(u16::MAX)).round() as u16;
        let levels: Vec<u16> = self.heights_m.iter().map(level).collect();
        if lowercase_extension(path) == "png" {
            write_grey_png(path, self.size, &levels)?;
        } else {
            write_file(path, &levels.iter().flat_map(|level| level.to_le_bytes()).collect::<Vec<u8>>())?;
        }
        let scale = HeightmapScale {
            size: self.size,
            north_west: self.north_west.into(),
            spacing_m: self.spacing_m,
            lowest_m,
            highest_m: lowest_m + range_m,
            unreal_scale: [self.spacing_m, self.spacing_m, range_m / UNREAL_RANGE_M].map(|scale| scale * 100.0),
            unreal_location_z: (lowest_m + range_m / 2.0) * 100.0,
            origin_lonlat: projection.map(Projection::origin_lonlat),
        };
        let scale_path = path.with_added_extension("json");
        write_file(&scale_path, &serde_json::to_vec_pretty(&scale).map_err(|error| write_error(&scale_path, error))?)?;
        Ok((scale, scale_path))
    }
}
