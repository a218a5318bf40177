//! Pictures out, as PNG.

use std::io::Write;
use std::path::Path;

use super::FormatError;

/// Writes opaque RGBA pixels, row by row from the top.
pub(crate) fn write_png(path: &Path, [width, height]: [u32; 2], rgba: &[u8]) -> Result<(), FormatError> {
    let write = || -> Result<(), png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let rgb: Vec<u8> = rgba.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        encoder.write_header()?.write_image_data(&rgb)?;
        Ok(std::fs::File::create(path)?.write_all(&bytes)?)
    };
    write().map_err(|error| FormatError::in_file(path, format_args!("cannot be written: {error}")))
}
