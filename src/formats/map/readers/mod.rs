//! The readers of map files. Each makes one streaming pass over a file and adds what it finds to `MapElements`.
//!
//! To add a format, write its reader in a new file here, give it a `MapFileKind` in `file_kind.rs`, add its extension
//! to `is_map`, and call it from `read_elements`. Everything after that is the same for every format.

mod decompress;
mod end_signs;
mod file_kind;
mod geojson;
mod geojson_schemas;
mod json;
mod json_properties;
mod osm_pbf;
mod osm_xml;
mod overpass;
mod pbf_frames;

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

pub(in crate::formats) use self::decompress::open_decompressed;
use self::file_kind::MapFileKind;
use super::coordinates::LonLatBounds;
use super::elements::MapElements;
use crate::formats::{FormatError, lowercase_extension, text};

/// The number of bytes from the start of a file that `is_map` needs.
pub(in crate::formats) const SIGNATURE_BYTES: u64 = 256;
/// The greatest size of an XML or JSON map after decompression. A large city takes one or two gigabytes.
pub(super) const MAX_TEXT_BYTES: u64 = 4 << 30;

/// Whether a file is meant as a map and not as a scene, judged by its first bytes or its extension.
pub(in crate::formats) fn is_map(path: &Path, start: &[u8]) -> bool {
    let extension = lowercase_extension(path);
    let extensions = ["osm", "pbf", "gz", "bz2", "xml", "geojson", "json"];
    // An empty file is probably a failed download, and must not pass for an empty scene unless it is named like one.
    let is_blank = start.is_empty() && extension != "toml";
    is_blank || MapFileKind::detect(start).is_some() || extensions.contains(&extension.as_str())
}

/// Recognises a map file's format, and reads the file with that format's reader.
pub(super) fn read_elements(
    path: &Path,
    crop: Option<LonLatBounds>,
    max_text_bytes: u64,
) -> Result<MapElements, FormatError> {
    let unreadable = |error| FormatError::unreadable(path, &error);
    let refuse = |cause: &str| FormatError::in_file(path, cause);
    let too_large = || {
        let limit_gb = max_text_bytes as f64 / f64::from(1 << 30);
        refuse(&format!("the map is over the limit of {limit_gb} GB of text; crop it or save it as PBF"))
    };
    if path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) {
        return Err(refuse("a map cannot be read from a pipe; save it to a file"));
    }
    let mut input = open_decompressed(path).map_err(unreadable)?;
    let start = input.fill_buf().map_err(unreadable)?;
    let mut elements = MapElements::cropped_to(crop);
    match MapFileKind::detect(start) {
        Some(MapFileKind::Pbf) => osm_pbf::read(input, &mut elements).map_err(|cause| refuse(&cause))?,
        _ if path.metadata().is_ok_and(|file| file.len() > max_text_bytes) => return Err(too_large()),
        Some(format @ (MapFileKind::Xml | MapFileKind::Json)) => {
            let mut limited = buffered_utf8(input).take(max_text_bytes + 1);
            let outcome = match format {
                MapFileKind::Xml => {
                    osm_xml::read(&mut limited, &mut elements).map_err(|(at, cause)| (line_at(path, at), cause))
                }
                _ => json::read(&mut limited, &mut elements),
            };
            if limited.limit() == 0 {
                return Err(too_large());
            }
            outcome.map_err(|(line, cause)| FormatError::at_line(path, line, cause))?;
        }
        Some(MapFileKind::Gzip | MapFileKind::Bzip2) => return Err(refuse("this is compressed twice; unpack it once")),
        Some(MapFileKind::Unsupported(advice)) => return Err(refuse(advice)),
        None if text::decode(start).is_ok_and(|text| text.trim_ascii().is_empty()) => {
            return Err(refuse("the file is empty"));
        }
        None => return Err(refuse("this is not a map: neither OpenStreetMap XML or PBF, nor GeoJSON")),
    }
    Ok(elements)
}

fn buffered_utf8(input: impl Read) -> impl BufRead {
    BufReader::with_capacity(decompress::BUFFER_BYTES, text::utf8_stream(input))
}

/// The line of a byte offset in a map's text. It reads the file again, so that lines are only counted when there is an
/// error.
fn line_at(path: &Path, offset: u64) -> usize {
    let Ok(input) = open_decompressed(path) else { return 1 };
    let (mut input, mut line) = (buffered_utf8(input).take(offset), 1);
    while let Ok(bytes @ [_, ..]) = input.fill_buf() {
        line += bytes.iter().filter(|&&byte| byte == b'\n').count();
        let length = bytes.len();
        input.consume(length);
    }
    line
}
