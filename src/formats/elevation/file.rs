//! Reads one elevation file: unpacks it, recognises its format by its content, and calls that format's decoder.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use super::import::ElevationImport;
use super::limits::MAX_FILE_BYTES;
use super::sheet::Sheet;
use super::voids::void_implausible_heights;
use super::{geotiff, hgt};
use crate::formats::FormatError;

const RASTER_EXTENSIONS: [&str; 3] = [".hgt", ".tif", ".tiff"];
/// The endings of the layers that ASTER, ALOS and Copernicus put beside their heights: counts, masks and errors.
const QUALITY_LAYER_ENDINGS: [&str; 12] =
    ["_num", "_att", "_msk", "_stk", "_qai", "_edm", "_flm", "_hem", "_wbm", "_acm", "_srl", "_ql"];

/// Whether a file has the extension of an elevation raster, or of an archive of one.
pub(crate) fn is_elevation_file(path: &Path) -> bool {
    let name = path.as_os_str().to_string_lossy().to_lowercase();
    has_raster_extension(name.trim_end_matches(".zip").trim_end_matches(".gz"))
}

fn has_raster_extension(name: &str) -> bool {
    RASTER_EXTENSIONS.iter().any(|ending| name.to_lowercase().ends_with(ending))
}

fn is_quality_layer(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    QUALITY_LAYER_ENDINGS.iter().any(|ending| stem.ends_with(ending))
}

fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

/// Reads every raster in a file. Only a zip archive can hold more than one.
pub(super) fn read_file(path: &Path, import: &mut ElevationImport) -> Result<Vec<Sheet>, FormatError> {
    let refuse = |cause: String| FormatError::in_file(path, cause);
    if path.is_dir() {
        return Err(refuse("this is a folder; name the .hgt or GeoTIFF files in it".into()));
    }
    let file = File::open(path).map_err(|error| FormatError::unreadable(path, &error))?;
    let (metadata, name) = (file.metadata().ok(), path.file_name().unwrap_or_default().to_string_lossy());
    if is_quality_layer(&name) {
        return Err(refuse(
            "by its name this is a layer of counts, masks or errors; give the heights beside it".into(),
        ));
    }
    let mut input = BufReader::new(file);
    // A plain GeoTIFF is read in place, because only a small part of it may be needed.
    if metadata.as_ref().is_some_and(|it| it.is_file()) && input.fill_buf().is_ok_and(is_tiff) {
        return geotiff::decode(&name, input, import)
            .and_then(with_plausible_heights)
            .map(|sheet| vec![sheet])
            .map_err(refuse);
    }
    let bytes = read_limited(input, metadata.map_or(0, |metadata| metadata.len())).map_err(refuse)?;
    match bytes[..] {
        [b'P', b'K', 3 | 5, 4 | 6, ..] => unzip(&name, bytes, import),
        [0x1F, 0x8B, 8, ..] => gunzip(&bytes).and_then(|bytes| decode(&name, &bytes, import)).map(|sheet| vec![sheet]),
        _ => decode(&name, &bytes, import).map(|sheet| vec![sheet]),
    }
    .map_err(refuse)
}

/// Reads a stream to its end, up to `MAX_FILE_BYTES`. `stated_bytes` allows an early refusal, but is not trusted: a
/// pipe states no size, and an archive may state a wrong one.
fn read_limited(input: impl Read, stated_bytes: u64) -> Result<Vec<u8>, String> {
    let fits = |bytes: u64| match bytes <= MAX_FILE_BYTES {
        true => Ok(bytes as usize),
        false => Err(format!("an elevation file may unpack to {} MB at most; crop it", MAX_FILE_BYTES >> 20)),
    };
    let mut bytes = Vec::with_capacity(fits(stated_bytes)?);
    let count = input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(describe_io_error)?;
    fits(count as u64).map(|_| bytes)
}

fn describe_io_error(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the file is cut short".into(),
        _ => format!("cannot be read: {error}"),
    }
}

/// Decompresses gzip in two passes. Gzip does not state its full size, so the first pass measures it without using
/// memory.
fn gunzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let unpacked = || flate2::bufread::MultiGzDecoder::new(bytes);
    read_limited(
        unpacked(),
        io::copy(&mut unpacked().take(MAX_FILE_BYTES + 1), &mut io::sink()).map_err(describe_io_error)?,
    )
}

/// Decodes every raster in a zip archive, in any of its folders. The `._` metadata files that macOS adds are skipped.
fn unzip(archive_name: &str, bytes: Vec<u8>, import: &mut ElevationImport) -> Result<Vec<Sheet>, String> {
    let damaged = |error| format!("the zip archive is cut short or damaged ({error})");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut sheets = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| format!("cannot be unzipped: {error}"))?;
        let name = String::from_utf8_lossy(entry.name_raw()).rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        if has_raster_extension(&name) && !name.starts_with("._") && !is_quality_layer(&name) {
            // An SRTM tile's position may be in the entry's name or in the archive's name.
            let (names, stated_bytes) = (format!("{name} {archive_name}"), entry.size());
            let sheet = read_limited(entry, stated_bytes).and_then(|bytes| decode(&names, &bytes, import));
            sheets.push(sheet.map_err(|cause| format!("{name}: {cause}"))?);
        }
    }
    if sheets.is_empty() { Err("the archive holds no .hgt or GeoTIFF file".into()) } else { Ok(sheets) }
}

/// Decodes one raster in whichever format its first bytes show, and marks its voids with NaN.
fn decode(name: &str, bytes: &[u8], import: &mut ElevationImport) -> Result<Sheet, String> {
    with_plausible_heights(match bytes {
        [] => return Err("the file is empty".into()),
        _ if is_tiff(bytes) => geotiff::decode(name, Cursor::new(bytes), import)?,
        // A server that wants a login sends a web page in place of the file.
        _ if bytes.trim_ascii_start().starts_with(b"<") && bytes.iter().take(64).all(|&byte| byte > 8) => {
            return Err("this is a web page or XML, not heights".into());
        }
        _ => hgt::decode(name, bytes, &mut import.budget)?,
    })
}

fn with_plausible_heights(mut sheet: Sheet) -> Result<Sheet, String> {
    void_implausible_heights(&mut sheet.raster);
    if sheet.raster.heights_m.iter().all(|height| height.is_nan()) {
        return Err("every height in it is void".into());
    }
    Ok(sheet)
}
