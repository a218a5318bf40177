//! Reads a window of a TIFF's samples, decoding only the tiles or strips that it touches.

use std::io::{Read, Seek};

use glam::{IVec2, UVec2};
use tiff::decoder::{ChunkType, Decoder, DecodingResult};
use tiff::tags::{CompressionMethod, Tag};
use tiff::{TiffError, TiffFormatError, TiffResult, TiffUnsupportedError};

use super::limits::MAX_SAMPLES;
use crate::geom::Aabb;
use crate::terrain::HeightRaster;

// These values are defined by the TIFF standard.
const SEPARATE_PLANES: u16 = 2;
const MASK_SUBFILE: u32 = 4;
/// A damaged file's list of images may be a loop.
const MAX_IMAGES: usize = 64;

/// A rectangle of an image: its first column and row, counted from the top, and its size.
#[derive(Clone, Copy)]
pub(super) struct PixelWindow {
    pub first: IVec2,
    pub size: IVec2,
}

impl PixelWindow {
    /// The largest window of at most `max_samples` round `core`, which is in pixels. It always holds all of the core
    /// that lies in the image.
    pub(super) fn around(core: Aabb, image_size: IVec2, max_samples: u64) -> Self {
        let grown = |margin: i32| {
            let first = (core.min.floor() - f64::from(margin)).as_ivec2().clamp(IVec2::ZERO, image_size - 1);
            let end = (core.max.ceil() + f64::from(margin)).as_ivec2().clamp(first + 1, image_size);
            Self { first, size: end - first }
        };
        let fits = |window: &Self| window.size.as_u64vec2().element_product() <= max_samples;
        let whole = Self { first: IVec2::ZERO, size: image_size };
        let margins =
            std::iter::successors(Some(image_size.max_element()), |&margin| (margin > 8).then(|| margin / 8 * 7));
        [whole].into_iter().chain(margins.map(grown)).find(fits).unwrap_or_else(|| grown(8))
    }
}

/// Reads one band of the current image, row by row from the top. A tile that the file leaves out gives NaN.
pub(super) fn read_band(tiff: &mut Decoder<impl Read + Seek>, window: PixelWindow, band: u32) -> TiffResult<Vec<f32>> {
    let image_size = UVec2::from(tiff.dimensions()?);
    let chunk_size = UVec2::from(tiff.chunk_dimensions()).min(image_size).max(UVec2::ONE);
    let chunks = (image_size + chunk_size - 1) / chunk_size;
    let is_planar = tiff.find_tag_unsigned(Tag::PlanarConfiguration)? == Some(SEPARATE_PLANES);
    let is_packed = tiff.find_tag_unsigned_vec::<u16>(Tag::BitsPerSample)?.is_none_or(|bits| bits.first() == Some(&1));
    let bands = if is_planar { 1 } else { tiff.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1) };
    let is_tiled = tiff.get_chunk_type() == ChunkType::Tile;
    let byte_counts = tiff.get_tag_u64_vec(if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts })?;
    let offsets = tiff.get_tag_u64_vec(if is_tiled { Tag::TileOffsets } else { Tag::StripOffsets })?;
    let packed_row_bytes = tiff.chunk_dimensions().0.div_ceil(8) as usize;
    let (first, end) = (window.first.as_uvec2(), (window.first + window.size).as_uvec2());
    let (first_chunk, last_chunk) = (first / chunk_size, (end - 1) / chunk_size);
    let mut values = vec![f32::NAN; window.size.as_u64vec2().element_product() as usize];
    for chunk in HeightRaster::cells((last_chunk - first_chunk + 1).as_ivec2()).map(|it| it.as_uvec2() + first_chunk) {
        let index = (u64::from(if is_planar { band } else { 0 }) * u64::from(chunks.y) + u64::from(chunk.y))
            * u64::from(chunks.x)
            + u64::from(chunk.x);
        if *byte_counts.get(index as usize).ok_or_else(inconsistent_sizes)? == 0 {
            continue;
        }
        let samples = match is_packed {
            true => read_packed_chunk(
                tiff,
                *offsets.get(index as usize).ok_or_else(inconsistent_sizes)?,
                byte_counts[index as usize],
            )?,
            false => as_floats(tiff.read_chunk(index as u32)?),
        };
        let corner = chunk * chunk_size;
        let width = chunk_size.x.min(image_size.x - corner.x) as usize;
        let (from, to) = (corner.max(first), (corner + chunk_size).min(end));
        for pixel in HeightRaster::cells((to - from).as_ivec2()).map(|it| it.as_uvec2() + from) {
            let [column, row] = (pixel - corner).to_array().map(|it| it as usize);
            let sample = match is_packed {
                true => samples
                    .get(row * packed_row_bytes + column / 8)
                    .map(|&byte| f32::from(byte as u8 >> (7 - column % 8) & 1)),
                false => {
                    samples.get((row * width + column) * bands + if is_planar { 0 } else { band as usize }).copied()
                }
            };
            let at = (pixel - first).to_array().map(|it| it as usize);
            values[at[1] * window.size.x as usize + at[0]] = sample.ok_or_else(inconsistent_sizes)?;
        }
    }
    Ok(values)
}

/// Reads the internal mask that GDAL may store after the first image. It is 0 or NaN where that image has no data.
pub(super) fn read_mask(tiff: &mut Decoder<impl Read + Seek>, window: PixelWindow) -> TiffResult<Option<Vec<f32>>> {
    let size = tiff.dimensions()?;
    for _ in 0..MAX_IMAGES {
        if !tiff.more_images() {
            break;
        }
        tiff.next_image()?;
        if tiff.find_tag_unsigned(Tag::NewSubfileType)? == Some(MASK_SUBFILE) && tiff.dimensions()? == size {
            return read_band(tiff, window, 0).map(Some);
        }
    }
    Ok(None)
}

/// Reads the bytes of a chunk that has one bit for each pixel. The `tiff` crate does not decode a mask.
fn read_packed_chunk(tiff: &mut Decoder<impl Read + Seek>, offset: u64, stored_bytes: u64) -> TiffResult<Vec<f32>> {
    let (width, height) = tiff.chunk_dimensions();
    let chunk_bytes = (u64::from(width.div_ceil(8)) * u64::from(height)).min(MAX_SAMPLES / 8);
    let compression = CompressionMethod::from_u16_exhaustive(tiff.find_tag_unsigned(Tag::Compression)?.unwrap_or(1));
    tiff.goto_offset_u64(offset)?;
    let (mut stored, mut bytes) = (tiff.inner().take(stored_bytes), Vec::new());
    match compression {
        CompressionMethod::None => stored.take(chunk_bytes).read_to_end(&mut bytes)?,
        CompressionMethod::Deflate | CompressionMethod::OldDeflate => {
            flate2::read::ZlibDecoder::new(&mut stored).take(chunk_bytes).read_to_end(&mut bytes)?
        }
        other => return Err(TiffUnsupportedError::UnsupportedCompressionMethod(other).into()),
    };
    Ok(bytes.into_iter().map(f32::from).collect())
}

fn inconsistent_sizes() -> TiffError {
    TiffFormatError::InconsistentSizesEncountered.into()
}

fn as_floats(samples: DecodingResult) -> Vec<f32> {
    macro_rules! narrowed {
        ($($kind:ident),*) => {
            match samples {
                DecodingResult::F32(values) => values,
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f32).collect(),)*
            }
        };
    }
    narrowed!(U8, U16, U32, U64, I8, I16, I32, I64, F64)
}
