//! Writes images as PNG.

use std::path::Path;

use crate::formats::{FormatError, write_error, write_file};

/// Writes RGBA pixels, given row by row from the top, without their alpha.
pub(crate) fn write_png(path: &Path, size: [u32; 2], rgba: &[u8]) -> Result<(), FormatError> {
    let rgb: Vec<u8> = rgba.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    write(path, size, (png::ColorType::Rgb, png::BitDepth::Eight), &rgb)
}

/// Writes 16-bit grey levels, given row by row from the top.
pub(super) fn write_grey_png(path: &Path, size: [u32; 2], levels: &[u16]) -> Result<(), FormatError> {
    let bytes: Vec<u8> = levels.iter().flat_map(|level| level.to_be_bytes()).collect();
    write(path, size, (png::ColorType::Grayscale, png::BitDepth::Sixteen), &bytes)
}

fn write(
    path: &Path,
    [width, height]: [u32; 2],
    (colour, depth): (png::ColorType, png::BitDepth),
    data: &[u8],
) -> Result<(), FormatError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(data))
        .map_err(|error| write_error(path, error))?;
    write_file(path, &bytes)
}
