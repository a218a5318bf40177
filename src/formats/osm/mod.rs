//! OpenStreetMap files to roads: XML (plain, gzip, bzip2) and PBF, recognised by content.
//!
//! One streaming pass keeps 16 bytes of each node and only the drivable ways, so elements may come in any order.

mod extract;
mod pbf;
mod tags;
#[cfg(test)]
mod tests;
mod warnings;
mod xml;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use self::extract::Extract;
pub(super) use self::tags::{LANES, SPEED_KM_H};
use super::{FormatError, LonLat, Projection, text};
use crate::roads::Road;

/// How much of a file's start `is_map` needs.
pub(super) const SIGNATURE_BYTES: u64 = 256;
/// After decompression. A large city is about a gigabyte.
const MAX_XML_BYTES: u64 = 4 << 30;
const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Map {
    pub roads: Vec<Road>,
    pub projection: Projection,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Gzip,
    Bzip2,
    Pbf,
    Xml,
    Json,
    Zip,
}

impl Container {
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [b'P', b'K', 3, 4, ..] => Some(Self::Zip),
            [0, 0, _, _, _, _, header @ ..] if header.starts_with(b"OSMHeader") => Some(Self::Pbf),
            // Skips white space, byte-order marks and the zero halves of UTF-16.
            _ => match start.iter().find(|byte| byte.is_ascii_graphic())? {
                b'<' => Some(Self::Xml),
                b'{' => Some(Self::Json),
                _ => None,
            },
        }
    }
}

/// Whether a file is meant as a map: by its first bytes, or by its name if they say nothing.
pub(super) fn is_map(path: &Path, start: &[u8]) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    Container::of(start).is_some() || ["osm", "pbf", "gz", "bz2", "xml", "geojson"].iter().any(|&map| extension == map)
}

/// Reads a map's drivable roads, projected about `origin` or else about their median node.
pub(super) fn read(path: &Path, origin: Option<LonLat>) -> Result<Map, FormatError> {
    let unreadable = |error| FormatError::unreadable(path, &error);
    let refuse = |cause: &str| FormatError::in_file(path, cause);
    let mut input = open(path).map_err(unreadable)?;
    let start = input.fill_buf().map_err(unreadable)?;
    let mut extract = Extract::default();
    match Container::of(start) {
        Some(Container::Pbf) => pbf::read(input, &mut extract).map_err(|cause| refuse(&cause))?,
        Some(Container::Xml) => {
            let mut limited = input.take(MAX_XML_BYTES);
            xml::read(&mut limited, &mut extract).map_err(|(offset, cause)| match limited.limit() {
                0 => refuse(&format!("the map is over {} GB of XML; crop it or save it as PBF", MAX_XML_BYTES >> 30)),
                _ => FormatError::at_line(path, line_at(path, offset), cause),
            })?;
        }
        Some(Container::Json) => return Err(refuse("JSON maps are not supported yet: use OpenStreetMap XML or PBF")),
        Some(Container::Zip | Container::Gzip | Container::Bzip2) => return Err(refuse("unpack this archive first")),
        None if start.is_empty() => return Err(refuse("the file is empty")),
        None => return Err(refuse("this is not OpenStreetMap XML or PBF")),
    }
    extract.into_map(origin).map_err(|cause| refuse(&cause))
}

/// The file's content, decompressed and, if it is UTF-16, transcoded.
fn open(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    fn buffered<R: Read>(reader: R) -> BufReader<R> {
        BufReader::with_capacity(BUFFER_BYTES, reader)
    }
    let mut file = buffered(File::open(path)?);
    let mut input: Box<dyn BufRead + Send> = match Container::of(file.fill_buf()?) {
        Some(Container::Gzip) => Box::new(buffered(flate2::bufread::MultiGzDecoder::new(file))),
        Some(Container::Bzip2) => Box::new(buffered(bzip2::bufread::MultiBzDecoder::new(file))),
        _ => Box::new(file),
    };
    if text::is_utf16(input.fill_buf()?) {
        // Only a text editor saves a map this way, so it is small enough to hold.
        const MAX_UTF16_BYTES: u64 = 256 << 20;
        let mut bytes = Vec::new();
        input.take(MAX_UTF16_BYTES).read_to_end(&mut bytes)?;
        input = Box::new(Cursor::new(text::decode(&bytes).unwrap_or_default()));
    }
    Ok(input)
}

/// Lines are counted only once there is an error to report, by reading the file again.
fn line_at(path: &Path, offset: u64) -> usize {
    let newlines = |input: Box<dyn BufRead + Send>| {
        input.take(offset).bytes().map_while(Result::ok).filter(|&byte| byte == b'\n').count()
    };
    1 + open(path).map_or(0, newlines)
}
