//! Text as editors save it: with or without a byte-order mark, in UTF-8 or UTF-16, with any line ending.

use std::path::Path;

use super::FormatError;

pub(super) const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
}

/// Decodes to UTF-8 whose lines end in `\n`. On failure: the line of the first byte that is not text.
pub(super) fn decode(bytes: &[u8]) -> Result<String, usize> {
    let text = if is_utf16(bytes) {
        let unit = if bytes[0] == 0xFF { u16::from_le_bytes } else { u16::from_be_bytes };
        let units = bytes[2..].as_chunks().0.iter().map(|&pair| unit(pair));
        char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    } else {
        let bytes = bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes);
        str::from_utf8(bytes).map_err(|error| line_at(bytes, error.valid_up_to()))?.to_owned()
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The line, counted from 1, that holds a byte.
pub(super) fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// Of a small file.
pub(crate) fn read_text(path: &Path) -> Result<String, FormatError> {
    let bytes = std::fs::read(path).map_err(|error| FormatError::unreadable(path, &error))?;
    decode(&bytes).map_err(|line| FormatError::at_line(path, line, "this is not UTF-8 text"))
}
