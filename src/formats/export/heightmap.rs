//! Heights out, as 16-bit levels that span the land's range, with the scale that an engine needs beside them.

use std::path::{Path, PathBuf};

use glam::DVec2;
use serde::Serialize;

use super::png::write_grey_png;
use crate::formats::{FormatError, extension, unwritable, write_file};

/// At a Z scale of 100, Unreal's 65,536 levels span this.
const UNREAL_RANGE_M: f64 = 512.0;
/// Flat land still gets a scale.
const LEAST_RANGE_M: f64 = 1.0;

pub(crate) struct Heightmap {
    pub size: [u32; 2],
    pub north_west: DVec2,
    pub spacing_m: f64,
    /// Row by row from the north-west.
    pub heights_m: Vec<f32>,
}

/// A level's height is `lowest_m + level / 65535 x (highest_m - lowest_m)`.
#[derive(Serialize)]
pub(crate) struct HeightScale {
    pub size: [u32; 2],
    pub north_west: [f64; 2],
    pub spacing_m: f64,
    pub lowest_m: f64,
    pub highest_m: f64,
    /// For the landscape's transform, in centimetres.
    pub unreal_scale: [f64; 3],
    pub unreal_location_z: f64,
}

impl Heightmap {
    /// As PNG, or else as bare little-endian levels. Returns the scale, and the JSON file that it went to.
    pub(crate) fn write(&self, path: &Path) -> Result<(HeightScale, PathBuf), FormatError> {
        let (lowest_m, highest_m) =
            self.heights_m.iter().fold((f32::MAX, f32::MIN), |(low, high), &z| (low.min(z), high.max(z)));
        let lowest_m = f64::from(lowest_m).floor();
        let range_m = (f64::from(highest_m).ceil() - lowest_m).max(LEAST_RANGE_M);
        let level = |&height_m: &f32| ((f64::from(height_m) - lowest_m) / range_m * f64::from(u16::MAX)).round() as u16;
        let levels: Vec<u16> = self.heights_m.iter().map(level).collect();
        if extension(path) == "png" {
            write_grey_png(path, self.size, &levels)?;
        } else {
            write_file(path, &levels.iter().flat_map(|level| level.to_le_bytes()).collect::<Vec<u8>>())?;
        }
        let scale = HeightScale {
            size: self.size,
            north_west: self.north_west.into(),
            spacing_m: self.spacing_m,
            lowest_m,
            highest_m: lowest_m + range_m,
            unreal_scale: [self.spacing_m, self.spacing_m, range_m / UNREAL_RANGE_M].map(|scale| scale * 100.0),
            unreal_location_z: (lowest_m + range_m / 2.0) * 100.0,
        };
        let beside = path.with_added_extension("json");
        write_file(&beside, &serde_json::to_vec_pretty(&scale).map_err(|error| unwritable(&beside, error))?)?;
        Ok((scale, beside))
    }
}
