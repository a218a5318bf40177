//! What a map file holds, told by its first bytes, and its content as a plain stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crossbeam_channel::Receiver;

use crate::formats::text;

const BUFFER_BYTES: usize = 1 << 16;
/// How far decompression may run ahead of parsing.
const BUFFERS_AHEAD: usize = 16;
/// Only a text editor saves a map as UTF-16, so it is small enough to hold.
const MAX_UTF16_BYTES: u64 = 256 << 20;

pub(super) type Input = Box<dyn BufRead + Send>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Gzip,
    Bzip2,
    Pbf,
    Xml,
    Json,
    /// A format that is known but not read, with what to do about it.
    Other(&'static str),
}

impl Container {
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0, 0, _, _, _, _, header @ ..] if header.starts_with(b"OSMHeader") => Some(Self::Pbf),
            [b'P', b'K', 3, 4, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
                Some(Self::Other("unpack this archive first"))
            }
            [0, 0, 0x27, 0x0A, ..] => Some(Self::Other("this is a shapefile; save it as GeoJSON")),
            _ if start.starts_with(b"SQLite format 3") => Some(Self::Other("this is a GeoPackage; save it as GeoJSON")),
            [0xFF, 0xE0, 4, b'o', b'5', ..] => Some(Self::Other("this is O5M; convert it to PBF")),
            [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => {
                Some(Self::Other("this is a picture, not a map's data"))
            }
            // Skips white space, byte-order marks and the zero halves of UTF-16.
            _ => match start.iter().find(|byte| byte.is_ascii_graphic())? {
                b'<' => Some(Self::Xml),
                b'{' => Some(Self::Json),
                _ => None,
            },
        }
    }
}

/// The file's content, decompressed, in UTF-8 without a byte-order mark if it is text.
pub(super) fn open(path: &Path) -> io::Result<Input> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    let mut input: Input = match Container::of(file.fill_buf()?) {
        Some(Container::Gzip) => Box::new(ReadAhead::of(flate2::bufread::MultiGzDecoder::new(file))?),
        Some(Container::Bzip2) => Box::new(ReadAhead::of(bzip2::bufread::MultiBzDecoder::new(file))?),
        _ => Box::new(file),
    };
    let start = input.fill_buf()?;
    if start.starts_with(text::UTF8_MARK) {
        input.consume(text::UTF8_MARK.len());
    } else if text::is_utf16(start) {
        let mut bytes = Vec::new();
        if input.take(MAX_UTF16_BYTES).read_to_end(&mut bytes)? as u64 == MAX_UTF16_BYTES {
            return Err(io::Error::other(format!(
                "it is over {} MB of UTF-16; save it as UTF-8",
                MAX_UTF16_BYTES >> 20
            )));
        }
        input = Box::new(Cursor::new(text::decode(&bytes).unwrap_or_default()));
    }
    Ok(input)
}

/// Runs a decompressor on a thread of its own, which ends when this is dropped.
struct ReadAhead {
    buffers: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    fn of(mut source: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, buffers) = crossbeam_channel::bounded(BUFFERS_AHEAD);
        std::thread::Builder::new().name("decompress".into()).spawn(move || {
            loop {
                let mut buffer = Vec::with_capacity(BUFFER_BYTES);
                let outcome = source.by_ref().take(BUFFER_BYTES as u64).read_to_end(&mut buffer);
                // What came before a failure is passed on too, so that the error gets its line.
                let is_unwanted = !buffer.is_empty() && sender.send(Ok(buffer)).is_err();
                match outcome {
                    Ok(1..) if !is_unwanted => {}
                    Ok(_) => return,
                    Err(error) => return drop(sender.send(Err(error))),
                }
            }
        })?;
        Ok(Self { buffers, current: Cursor::default() })
    }
}

impl BufRead for ReadAhead {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.current.fill_buf()?.is_empty()
            && let Ok(buffer) = self.buffers.recv()
        {
            self.current = Cursor::new(buffer?);
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, bytes: usize) {
        self.current.consume(bytes);
    }
}

impl Read for ReadAhead {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(into)
    }
}
