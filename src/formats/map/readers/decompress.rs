//! Opens a map file as a stream of plain bytes. Gzip and bzip2 are decompressed on another thread while the parser
//! runs.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crossbeam_channel::Receiver;

use super::file_kind::MapFileKind;

pub(super) const BUFFER_BYTES: usize = 1 << 16;
/// The number of buffers by which decompression may run ahead of parsing.
const BUFFERS_AHEAD: usize = 16;

/// Opens a file, and decompresses it if it is gzip or bzip2.
pub(in crate::formats) fn open_decompressed(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    Ok(match MapFileKind::detect(file.fill_buf()?) {
        Some(MapFileKind::Gzip) => Box::new(ReadAhead::spawn(flate2::bufread::MultiGzDecoder::new(file))?),
        Some(MapFileKind::Bzip2) => Box::new(ReadAhead::spawn(bzip2::bufread::MultiBzDecoder::new(file))?),
        _ => Box::new(file),
    })
}

/// A reader of the output of a decompressor that runs on its own thread. The thread ends when this reader is dropped.
struct ReadAhead {
    buffers: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    fn spawn(mut source: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, buffers) = crossbeam_channel::bounded(BUFFERS_AHEAD);
        std::thread::Builder::new().name("decompress".into()).spawn(move || {
            loop {
                let mut buffer = Vec::with_capacity(BUFFER_BYTES);
                let outcome = source.by_ref().take(BUFFER_BYTES as u64).read_to_end(&mut buffer);
                // The bytes before a failure are sent too, so that the parser can report the line of the error.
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
