//! Real heights: SRTM `.hgt` tiles and GeoTIFFs in degrees, plain, zipped or gzipped, recognised by content.

mod geotiff;
mod hgt;
mod mosaic;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use glam::DVec2;
use serde::Deserialize;

use super::{FormatError, Projection};
use crate::roads::{Road, Shape};
use crate::terrain::{Sheet, Survey};

/// After decompression. A 1 arc-second tile is 26 MB.
const MAX_FILE_BYTES: u64 = 512 << 20;
/// Eight 1 arc-second tiles, or 400 MB.
const MAX_SAMPLES: usize = 104_000_000;
/// Heights farther than this from the origin are left out.
const REACH_M: f64 = 150_000.0;
/// Below the deepest trench or above the highest summit, a value can only mark a void.
const REAL_HEIGHTS_M: std::ops::RangeInclusive<f32> = -9000.0..=9000.0;

/// The value of `map.elevation`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a file's name, or a list of them")]
pub(super) enum ElevationFiles {
    One(String),
    Several(Vec<String>),
}

impl ElevationFiles {
    /// Each is looked for beside the scene, and then from the working folder, where a shell would complete it.
    pub(super) fn find(&self, scene: &Path) -> Result<Vec<PathBuf>, String> {
        let beside = |name: &str| scene.parent().unwrap_or(Path::new("")).join(name);
        let find = |name: &str| [beside(name), name.into()].into_iter().find(|path| !name.is_empty() && path.exists());
        let names: Vec<&str> = match self {
            Self::One(name) if find(name).is_some() => vec![name],
            // A shell has eaten the quotes of a list.
            Self::One(list) => list.trim_matches(['[', ']']).split(',').map(str::trim).collect(),
            Self::Several(names) => names.iter().map(String::as_str).collect(),
        };
        let absent = |name: &str| match name {
            "" => "has an empty name".into(),
            _ => format!("names {}: no such file", beside(name).display()),
        };
        names.into_iter().map(|name| find(name).ok_or_else(|| absent(name))).collect()
    }
}

/// `None` without files. They must lie under some of the mapped roads; a warning says if they miss others.
pub(super) fn read(
    paths: &[PathBuf],
    projection: Projection,
    roads: &[Road],
    warnings: &mut Vec<String>,
) -> Result<Option<Survey>, FormatError> {
    let Some(first) = paths.first() else { return Ok(None) };
    let degrees_at = |point: DVec2| projection.degrees_at(point);
    let origin_deg = degrees_at(DVec2::ZERO);
    let reach_deg = (degrees_at(DVec2::ONE) - origin_deg) * REACH_M;
    let mut sheets = Vec::new();
    for path in paths {
        for mut sheet in read_file(path)? {
            sheet.first_deg.x += ((origin_deg.x - sheet.first_deg.x) / 360.0).round() * 360.0;
            sheets.push(sheet);
        }
        if sheets.iter().map(|sheet| sheet.raster.heights_m.len()).sum::<usize>() > MAX_SAMPLES {
            return Err(FormatError::in_file(path, too_many_samples()));
        }
    }

    let places: Vec<DVec2> = roads.iter().filter_map(a_mapped_point).map(degrees_at).collect();
    let covered = places.iter().filter(|&&place| sheets.iter().any(|sheet| mosaic::covers(sheet, place))).count();
    if covered == 0 {
        let place = places.first().copied().unwrap_or(origin_deg);
        let (lon, lat, tile) = (place.x, place.y, hgt::name_at(place));
        let cause = format!("these heights are not under the map, which is at {lon:.3}, {lat:.3} (SRTM tile {tile})");
        return Err(FormatError::in_file(first, cause));
    }
    if let Some(&missed) = places.iter().find(|&&place| !sheets.iter().any(|sheet| mosaic::covers(sheet, place))) {
        let (count, tile) = (places.len() - covered, hgt::name_at(missed));
        warnings.push(format!("{count} roads lie beyond `map.elevation`, on generated land; add SRTM tile {tile}"));
    }
    let sheets = mosaic::join(sheets, origin_deg - reach_deg, origin_deg + reach_deg);
    Ok(Some(Survey::new(sheets.map_err(|cause| FormatError::in_file(first, cause))?, degrees_at)))
}

fn a_mapped_point(road: &Road) -> Option<DVec2> {
    let Shape::Mapped { nodes } = &road.shape else { return None };
    Some(nodes.first()?.position)
}

fn too_many_samples() -> String {
    format!("the elevation has over {} million samples; crop it or resample it", MAX_SAMPLES / 1_000_000)
}

fn read_file(path: &Path) -> Result<Vec<Sheet>, FormatError> {
    let refuse = |cause: String| FormatError::in_file(path, cause);
    if path.is_dir() {
        return Err(refuse("this is a folder; name the .hgt or GeoTIFF files in it".into()));
    }
    let bytes = whole(File::open(path).map_err(|error| FormatError::unreadable(path, &error))?).map_err(refuse)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match bytes[..] {
        [b'P', b'K', 3 | 5, 4 | 6, ..] => unzip(&name, bytes),
        [0x1F, 0x8B, 8, ..] => whole(flate2::read::MultiGzDecoder::new(&bytes[..]))
            .and_then(|bytes| decode(&name, &bytes))
            .map(|sheet| vec![sheet]),
        _ => decode(&name, &bytes).map(|sheet| vec![sheet]),
    }
    .map_err(refuse)
}

fn whole(input: impl Read) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes) {
        Ok(count) if count as u64 <= MAX_FILE_BYTES => Ok(bytes),
        Ok(_) => Err(format!("an elevation file may unpack to {} MB at most; crop it", MAX_FILE_BYTES >> 20)),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err("the file is cut short".into()),
        Err(error) => Err(format!("cannot be read: {error}")),
    }
}

/// Every tile in an archive, in whatever folder, but not the shadows of them that macOS adds.
fn unzip(archive_name: &str, bytes: Vec<u8>) -> Result<Vec<Sheet>, String> {
    let damaged = |error| format!("the zip archive is cut short or damaged ({error})");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut sheets, mut samples) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| format!("cannot be unzipped: {error}"))?;
        let name = String::from_utf8_lossy(entry.name_raw()).rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        let is_raster = [".hgt", ".tif", ".tiff"].iter().any(|ending| name.to_lowercase().ends_with(ending));
        if is_raster && !name.starts_with("._") {
            // Either name may be the one that says where a tile lies.
            let sheet = whole(entry).and_then(|bytes| decode(&format!("{name} {archive_name}"), &bytes));
            let sheet = sheet.map_err(|cause| format!("{name}: {cause}"))?;
            samples += sheet.raster.heights_m.len();
            if samples > MAX_SAMPLES {
                return Err(too_many_samples());
            }
            sheets.push(sheet);
        }
    }
    if sheets.is_empty() { Err("the archive holds no .hgt or GeoTIFF file".into()) } else { Ok(sheets) }
}

fn decode(name: &str, bytes: &[u8]) -> Result<Sheet, String> {
    let mut sheet = match bytes {
        [] => return Err("the file is empty".into()),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => geotiff::decode(bytes)?,
        // What a download gives when it wanted a login.
        _ if bytes.trim_ascii_start().starts_with(b"<") && bytes.iter().take(64).all(|&byte| byte > 8) => {
            return Err("this is a web page or XML, not heights".into());
        }
        _ => hgt::decode(name, bytes)?,
    };
    sheet.raster.heights_m.iter_mut().filter(|height| !REAL_HEIGHTS_M.contains(height)).for_each(|h| *h = f32::NAN);
    if sheet.raster.heights_m.iter().all(|height| height.is_nan()) {
        return Err("every height in it is void".into());
    }
    Ok(sheet)
}
