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

use super::{FormatError, Projection};
use crate::roads::{Road, Shape};
use crate::terrain::{Sheet, Survey};

/// After decompression. A 1 arc-second tile is 26 MB.
const MAX_FILE_BYTES: u64 = 512 << 20;
/// Eight 1 arc-second tiles, or 400 MB.
const MAX_SAMPLES: u64 = 104_000_000;
/// Heights farther than this from the origin are left out.
const REACH_M: f64 = 150_000.0;
/// Below the deepest trench or above the highest summit, a value can only mark a void.
const REAL_HEIGHTS_M: std::ops::RangeInclusive<f32> = -9000.0..=9000.0;
const RASTER_ENDINGS: [&str; 3] = [".hgt", ".tif", ".tiff"];

/// Whether a file is named as one of elevation is.
pub(crate) fn holds_heights(path: &Path) -> bool {
    let name = path.as_os_str().to_string_lossy().to_lowercase();
    is_raster(name.trim_end_matches(".zip").trim_end_matches(".gz"))
}

fn is_raster(name: &str) -> bool {
    RASTER_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending))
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
    let (mut sheets, mut room) = (Vec::new(), Room::default());
    for path in paths {
        for mut sheet in read_file(path, &mut room)? {
            sheet.first_deg.x += ((origin_deg.x - sheet.first_deg.x) / 360.0).round() * 360.0;
            sheets.push(sheet);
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

/// Counts samples against the limit, before any memory is taken for them.
#[derive(Default)]
struct Room {
    samples: u64,
}

impl Room {
    fn claim(&mut self, [width, height]: [u32; 2]) -> Result<(), String> {
        self.samples += u64::from(width) * u64::from(height);
        if self.samples > MAX_SAMPLES { Err(too_many_samples()) } else { Ok(()) }
    }
}

fn too_many_samples() -> String {
    format!("the elevation has over {} million samples; crop it or resample it", MAX_SAMPLES / 1_000_000)
}

fn read_file(path: &Path, room: &mut Room) -> Result<Vec<Sheet>, FormatError> {
    let refuse = |cause: String| FormatError::in_file(path, cause);
    if path.is_dir() {
        return Err(refuse("this is a folder; name the .hgt or GeoTIFF files in it".into()));
    }
    let file = File::open(path).map_err(|error| FormatError::unreadable(path, &error))?;
    let bytes = whole(&file, file.metadata().map_or(0, |facts| facts.len())).map_err(refuse)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match bytes[..] {
        [b'P', b'K', 3 | 5, 4 | 6, ..] => unzip(&name, bytes, room),
        [0x1F, 0x8B, 8, ..] => gunzip(&bytes).and_then(|bytes| decode(&name, &bytes, room)).map(|sheet| vec![sheet]),
        _ => decode(&name, &bytes, room).map(|sheet| vec![sheet]),
    }
    .map_err(refuse)
}

/// `stated_bytes` lets a file that is too large be refused unread. A pipe states none, and an archive may be wrong.
fn whole(input: impl Read, stated_bytes: u64) -> Result<Vec<u8>, String> {
    let fits = |bytes: u64| match bytes <= MAX_FILE_BYTES {
        true => Ok(bytes as usize),
        false => Err(format!("an elevation file may unpack to {} MB at most; crop it", MAX_FILE_BYTES >> 20)),
    };
    let mut bytes = Vec::with_capacity(fits(stated_bytes)?);
    let count = input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    fits(count as u64).map(|_| bytes)
}

fn unreadable(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the file is cut short".into(),
        _ => format!("cannot be read: {error}"),
    }
}

/// Gzip does not state its whole size, so that is measured first, which takes no memory.
fn gunzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let unpacked = || flate2::bufread::MultiGzDecoder::new(bytes);
    whole(unpacked(), io::copy(&mut unpacked().take(MAX_FILE_BYTES + 1), &mut io::sink()).map_err(unreadable)?)
}

/// Every tile in an archive, in whatever folder, but not the shadows of them that macOS adds.
fn unzip(archive_name: &str, bytes: Vec<u8>, room: &mut Room) -> Result<Vec<Sheet>, String> {
    let damaged = |error| format!("the zip archive is cut short or damaged ({error})");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut sheets = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| format!("cannot be unzipped: {error}"))?;
        let name = String::from_utf8_lossy(entry.name_raw()).rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        if is_raster(&name) && !name.starts_with("._") {
            // Either name may be the one that says where a tile lies.
            let (names, stated_bytes) = (format!("{name} {archive_name}"), entry.size());
            let sheet = whole(entry, stated_bytes).and_then(|bytes| decode(&names, &bytes, room));
            sheets.push(sheet.map_err(|cause| format!("{name}: {cause}"))?);
        }
    }
    if sheets.is_empty() { Err("the archive holds no .hgt or GeoTIFF file".into()) } else { Ok(sheets) }
}

fn decode(name: &str, bytes: &[u8], room: &mut Room) -> Result<Sheet, String> {
    let mut sheet = match bytes {
        [] => return Err("the file is empty".into()),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => geotiff::decode(bytes, room)?,
        // What a download gives when it wanted a login.
        _ if bytes.trim_ascii_start().starts_with(b"<") && bytes.iter().take(64).all(|&byte| byte > 8) => {
            return Err("this is a web page or XML, not heights".into());
        }
        _ => hgt::decode(name, bytes, room)?,
    };
    sheet.raster.heights_m.iter_mut().filter(|height| !REAL_HEIGHTS_M.contains(height)).for_each(|h| *h = f32::NAN);
    if sheet.raster.heights_m.iter().all(|height| height.is_nan()) {
        return Err("every height in it is void".into());
    }
    Ok(sheet)
}
