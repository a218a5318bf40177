//! Decodes text as editors save it: in UTF-8 with or without a byte-order mark, or in UTF-16 with one.

use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::FormatError;

/// Streams text as UTF-8 without a byte-order mark. Invalid UTF-8 passes through, so that a parser can report its line.
pub(super) fn utf8_stream(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// Decodes a whole text, and ends every line with `\n`. The error is the line of the first byte that is not text.
pub(super) fn decode(bytes: &[u8]) -> Result<String, usize> {
    let mut utf8 = Vec::new();
    utf8_stream(bytes).read_to_end(&mut utf8).expect("reading from memory cannot fail");
    let text = str::from_utf8(&utf8).map_err(|error| line_at(&utf8, error.valid_up_to()))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The number of the line that holds the byte at an offset. The first line is number 1.
pub(super) fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// Reads and decodes the whole of a small text file.
pub(crate) fn read_text(path: &Path) -> Result<String, FormatError> {
    let bytes = std::fs::read(path).map_err(|error| FormatError::unreadable(path, &error))?;
    decode(&bytes).map_err(|line| FormatError::at_line(path, line, "this is not UTF-8 text"))
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_and_line_ending_gives_the_same_text() {
        for text in ["", "a", "name = 'Süd 🚗'\nlanes = 2\n"] {
            for ending in ["\n", "\r\n", "\r"] {
                let plain = text.replace('\n', ending);
                let marked = format!("\u{FEFF}{plain}");
                let [little, big] =
                    [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
                for bytes in [little, big, plain.into_bytes(), marked.into_bytes()] {
                    assert_eq!(decode(&bytes).as_deref(), Ok(text), "{bytes:?}");
                }
            }
        }
    }

    #[test]
    fn invalid_utf8_is_refused_with_its_line_even_after_a_byte_order_mark() {
        assert_eq!([&b"a\nS\xFCd"[..], b"\xEF\xBB\xBFa\nS\xFCd"].map(decode), [Err(2), Err(2)]);
    }
}
