//! Decodes a GeoTIFF that has one band of heights on a north-up grid of longitude and latitude.

use std::io::Cursor;

use glam::{DVec2, IVec2};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::limits::{MAX_FILE_BYTES, SampleBudget, too_many_samples};
use crate::terrain::{GeoRaster, HeightRaster};

// These keys and values are defined by the GeoTIFF standard.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const PROJECTED_SYSTEM: u16 = 3072;
const USER_DEFINED: u16 = 32767;
const VERTICAL_UNITS: u16 = 4099;
const FEET: [u16; 2] = [9002, 9003];
const FOOT_M: f32 = 0.3048;
/// The TIFF tag in which GDAL keeps a band's scale and offset.
const GDAL_METADATA: u16 = 42112;
/// The finest plausible spacing of an elevation model's samples, which is about ten centimetres.
const FINEST_STEP_DEG: f64 = 1e-6;

const REPROJECT_ADVICE: &str = "convert it with `gdalwarp -t_srs EPSG:4326`";

type TiffDecoder<'a> = Decoder<Cursor<&'a [u8]>>;

pub(super) fn decode(bytes: &[u8], budget: &mut SampleBudget) -> Result<GeoRaster, String> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_FILE_BYTES as usize, MAX_FILE_BYTES as usize);
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(describe_error)?.with_limits(limits);
    let (width, height) = tiff.dimensions().map_err(describe_error)?;
    budget.reserve([width, height])?;
    let size = IVec2::new(width as i32, height as i32);
    let bands: u16 = tiff.find_tag_unsigned(Tag::SamplesPerPixel).map_err(describe_error)?.unwrap_or(1);
    if bands != 1 {
        return Err(format!("this is a picture with {bands} bands, not one band of heights; export the raw data"));
    }

    let keys: Vec<u16> =
        tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(describe_error)?.unwrap_or_default();
    let key = |id: u16| keys.as_chunks::<4>().0.iter().skip(1).find(|key| key[..2] == [id, 0]).map(|key| key[3]);
    if key(MODEL_TYPE).map_or(key(PROJECTED_SYSTEM).is_some(), |model| model != GEOGRAPHIC) {
        let system = key(PROJECTED_SYSTEM).filter(|&code| code != USER_DEFINED);
        let system = system.map_or(String::new(), |code| format!(" (EPSG:{code})"));
        return Err(format!("it is in projected coordinates{system}, not degrees; {REPROJECT_ADVICE}"));
    }
    let (corner, step) = origin_and_step(&mut tiff)?;
    let start = if key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { corner } else { corner + step / 2.0 };
    let end = start + step * (size - 1).as_dvec2();
    let is_degrees = |at: DVec2| at.x.abs() <= 361.0 && at.y.abs() <= 91.0;
    if !(is_degrees(start) && is_degrees(end) && step.x >= FINEST_STEP_DEG && step.y.abs() >= FINEST_STEP_DEG) {
        return Err(format!("it starts at {corner} in steps of {step}, which are not degrees; {REPROJECT_ADVICE}"));
    }

    let void = ascii_tag(&mut tiff, Tag::GdalNodata).trim().parse().unwrap_or(f32::NAN);
    let metadata = ascii_tag(&mut tiff, Tag::from_u16_exhaustive(GDAL_METADATA));
    let (scale, offset) = (
        gdal_metadata_number(&metadata, "scale").unwrap_or(1.0),
        gdal_metadata_number(&metadata, "offset").unwrap_or(0.0),
    );
    let unit_m = if key(VERTICAL_UNITS).is_some_and(|unit| FEET.contains(&unit)) { FOOT_M } else { 1.0 };
    let mut heights_m = as_floats(tiff.read_image().map_err(describe_error)?);
    if heights_m.is_empty() || heights_m.len() != width as usize * height as usize {
        return Err("its samples are not 8, 16, 32 or 64 bits wide".into());
    }
    for value in &mut heights_m {
        *value = if *value == void { f32::NAN } else { (*value * scale + offset) * unit_m };
    }
    if step.y < 0.0 {
        // The order of the rows is reversed in place, because they may take 400 MB.
        heights_m.reverse();
        heights_m.chunks_mut(width as usize).for_each(<[f32]>::reverse);
    }
    Ok(GeoRaster { first_deg: start.min(end), step_deg: step.abs(), raster: HeightRaster { size, heights_m } })
}

/// The coordinates of the raster's first corner, and the step to the next column and row.
fn origin_and_step(tiff: &mut TiffDecoder) -> Result<(DVec2, DVec2), String> {
    let mut numbers =
        |tag: Tag| -> TiffResult<Vec<f64>> { tiff.find_tag(tag)?.map_or(Ok(Vec::new()), |value| value.into_f64_vec()) };
    let [tie, scale, matrix] = [Tag::ModelTiepointTag, Tag::ModelPixelScaleTag, Tag::ModelTransformationTag]
        .map(|tag| numbers(tag).map_err(describe_error));
    match (&tie?[..], &scale?[..], &matrix?[..]) {
        (&[column, row, _, x, y, ..], &[across, down, ..], _) => {
            let step = DVec2::new(across, -down);
            Ok((DVec2::new(x, y) - DVec2::new(column, row) * step, step))
        }
        (_, _, &[across, 0.0, _, x, 0.0, up, _, y, ..]) => Ok((DVec2::new(x, y), DVec2::new(across, up))),
        ([], _, []) => Err("this TIFF does not say where it lies; export it as a GeoTIFF".into()),
        _ => Err(format!("its grid is turned or warped; {REPROJECT_ADVICE}")),
    }
}

/// The text of a tag, or an empty string if the file lacks the tag.
fn ascii_tag(tiff: &mut TiffDecoder, tag: Tag) -> String {
    tiff.get_tag_ascii_string(tag).unwrap_or_default()
}

/// The number that GDAL's metadata gives for a role, as in `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn gdal_metadata_number(metadata: &str, role: &str) -> Option<f32> {
    let (_, rest) = metadata.split_once(&format!("role=\"{role}\""))?;
    rest.split(['>', '<']).nth(1)?.trim().parse().ok()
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

fn describe_error(error: TiffError) -> String {
    match error {
        TiffError::IoError(_) => "the TIFF is cut short or damaged".into(),
        TiffError::LimitsExceeded => too_many_samples(),
        TiffError::UnsupportedError(cause) => format!("{cause}; save it with `gdal_translate -co COMPRESS=DEFLATE`"),
        other => format!("the TIFF is damaged: {other}"),
    }
}
