//! Decodes a GeoTIFF that has one band of heights on a north-up grid, in degrees or projected.

use std::io::{Read, Seek};

use glam::{DVec2, IVec2};
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::coordinate_system::{CoordinateSystem, REPROJECT_ADVICE};
use super::import::ElevationImport;
use super::limits::{MAX_FILE_BYTES, MAX_WHOLE_SAMPLES, too_many_samples};
use super::sheet::{Sheet, converted_box};
use super::tiff_samples::{PixelWindow, read_band, read_mask};
use super::voids::void_collar_of_zeros;
use crate::geom::Aabb;
use crate::terrain::HeightRaster;

// These keys and values are defined by the GeoTIFF standard.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const USER_DEFINED: u16 = 32767;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
const FEET: [u16; 2] = [9002, 9003];
/// The EPSG codes of the vertical systems whose heights are in feet.
const VERTICAL_SYSTEMS_IN_FEET: [u16; 6] = [5702, 5754, 6130, 6360, 8050, 8228];
const FOOT_M: f32 = 0.3048;
/// The kinds of extra sample that the TIFF standard defines as alpha.
const ALPHA_SAMPLES: [u16; 2] = [1, 2];
/// The TIFF tag in which GDAL keeps a band's scale, offset and unit.
const GDAL_METADATA: u16 = 42112;
/// The finest plausible spacing of an elevation model's samples, which is about ten centimetres.
const FINEST_STEP_DEG: f64 = 1e-6;
const FINEST_STEP_M: f64 = 0.1;
/// No projection has larger coordinates, in metres or in feet.
const MAX_PROJECTED_COORDINATE: f64 = 2e8;

/// The directory of a file's GeoTIFF keys.
struct GeoKeys(Vec<u16>);

impl GeoKeys {
    fn get(&self, id: u16) -> Option<u16> {
        self.0.as_chunks::<4>().0.iter().skip(1).find(|key| key[..2] == [id, 0]).map(|key| key[3])
    }

    fn coordinate_system(&self) -> Result<CoordinateSystem, String> {
        let projected = self.get(PROJECTED_SYSTEM);
        if self.get(MODEL_TYPE).map_or(projected.is_none(), |model| model == GEOGRAPHIC) {
            return CoordinateSystem::geographic(self.get(GEOGRAPHIC_SYSTEM));
        }
        let code = projected.filter(|&code| code != USER_DEFINED);
        CoordinateSystem::from_code(code.ok_or(format!("its projection has no EPSG code; {REPROJECT_ADVICE}"))?)
    }

    /// Whether the heights are in feet, if the keys say.
    fn is_in_feet(&self) -> Option<bool> {
        let by_system = self.get(VERTICAL_SYSTEM).filter(|&code| code != USER_DEFINED);
        let by_unit = self.get(VERTICAL_UNITS).map(|unit| FEET.contains(&unit));
        by_unit.or(by_system.map(|code| VERTICAL_SYSTEMS_IN_FEET.contains(&code)))
    }
}

pub(super) fn decode(name: &str, input: impl Read + Seek, import: &mut ElevationImport) -> Result<Sheet, String> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_FILE_BYTES as usize, MAX_FILE_BYTES as usize);
    let tiff = &mut Decoder::new(input).map_err(describe_error)?.with_limits(limits);
    let (width, height) = tiff.dimensions().map_err(describe_error)?;
    let size = IVec2::try_from(glam::uvec2(width, height)).map_err(|_| too_many_samples())?;
    let keys =
        GeoKeys(tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(describe_error)?.unwrap_or_default());
    let has_alpha = has_alpha_band(tiff)?;
    let system = keys.coordinate_system()?;
    let (corner, step) = origin_and_step(tiff)?;
    let mut start = if keys.get(RASTER_TYPE) == Some(PIXEL_IS_POINT) { corner } else { corner + step / 2.0 };
    check_grid(&system, [start, start + step * (size - 1).as_dvec2()], step)?;

    let roads = converted_box(import.roads_deg, |degrees| system.project(degrees));
    if system.is_angular() && roads.centre().is_finite() {
        start.x += ((roads.centre().x - start.x - step.x * f64::from(width) / 2.0) / 360.0).round() * 360.0;
    }
    let window = PixelWindow::around(
        Aabb::from_points([roads.min, roads.max].map(|at| (at - start) / step)),
        size,
        MAX_WHOLE_SAMPLES,
    );
    import.budget.reserve(window.size.as_uvec2().into())?;
    let ends = [window.first, window.first + window.size - 1].map(|pixel| start + step * pixel.as_dvec2());

    let metadata = ascii_tag(tiff, Tag::from_u16_exhaustive(GDAL_METADATA));
    let is_unit_feet = |unit: &str| ["ft", "foot", "feet"].iter().any(|word| unit.to_lowercase().contains(word));
    let is_in_feet = keys.is_in_feet().or(gdal_metadata(&metadata, "unittype").map(is_unit_feet));
    if is_in_feet.is_none() && system.is_in_feet() {
        import
            .warnings
            .push(format!("{name} gives no unit for its heights, which are taken to be feet, as its grid is"));
    }
    let unit_m = if is_in_feet.unwrap_or(system.is_in_feet()) { FOOT_M } else { 1.0 };
    let number = |role, usual: f32| gdal_metadata(&metadata, role).and_then(|text| text.parse().ok()).unwrap_or(usual);
    let (scale, offset) = (number("scale", 1.0), number("offset", 0.0));
    let mut raster =
        read_heights(tiff, window, has_alpha, |value| (value * scale + offset) * unit_m).map_err(describe_error)?;
    if step.y < 0.0 {
        // The order of the rows is reversed in place, because they may take 400 MB.
        raster.heights_m.reverse();
        raster.heights_m.chunks_mut(window.size.x as usize).for_each(<[f32]>::reverse);
    }
    Ok(Sheet { system, first: ends[0].min(ends[1]), step: step.abs(), raster })
}

/// Refuses a file whose bands are anything but heights, with or without alpha.
fn has_alpha_band(tiff: &mut Decoder<impl Read + Seek>) -> Result<bool, String> {
    let bands: u16 = tiff.find_tag_unsigned(Tag::SamplesPerPixel).map_err(describe_error)?.unwrap_or(1);
    let extra: Vec<u16> = tiff.find_tag_unsigned_vec(Tag::ExtraSamples).map_err(describe_error)?.unwrap_or_default();
    let bits: Vec<u16> = tiff.find_tag_unsigned_vec(Tag::BitsPerSample).map_err(describe_error)?.unwrap_or_default();
    if !bits.first().is_some_and(|bits| [8, 16, 32, 64].contains(bits)) {
        return Err("its samples are not 8, 16, 32 or 64 bits wide".into());
    }
    match (bands, &extra[..]) {
        (1, _) => Ok(false),
        (2, [kind]) if ALPHA_SAMPLES.contains(kind) => Ok(true),
        (2, _) => Err("it has two bands, and neither is alpha; keep the heights with `gdal_translate -b 1`".into()),
        _ => Err(format!("this is a picture with {bands} bands, not one band of heights; export the raw data")),
    }
}

/// Refuses a grid whose end samples and step cannot be in the units of its coordinate system.
fn check_grid(system: &CoordinateSystem, ends: [DVec2; 2], step: DVec2) -> Result<(), String> {
    let (largest, finest, unit) = match system.is_angular() {
        true => (DVec2::new(361.0, 91.0), FINEST_STEP_DEG, "degrees"),
        false => (DVec2::splat(MAX_PROJECTED_COORDINATE), FINEST_STEP_M, "metres or feet"),
    };
    if ends.iter().all(|end| end.abs().cmple(largest).all()) && step.x >= finest && step.y.abs() >= finest {
        return Ok(());
    }
    let advice = "give it its coordinate system with `gdal_translate -a_srs EPSG:CODE`";
    Err(format!("it starts at {} in steps of {step}, which are not {unit}; {advice}", ends[0]))
}

/// Reads the heights in a window, with NaN wherever the no-data value, the alpha band or the mask marks a void.
fn read_heights(
    tiff: &mut Decoder<impl Read + Seek>,
    window: PixelWindow,
    has_alpha: bool,
    to_metres: impl Fn(f32) -> f32,
) -> TiffResult<HeightRaster> {
    let void: Option<f32> = ascii_tag(tiff, Tag::GdalNodata).trim().parse().ok();
    let mut raster = HeightRaster { size: window.size, heights_m: read_band(tiff, window, 0)? };
    let validity = if has_alpha { Some(read_band(tiff, window, 1)?) } else { read_mask(tiff, window)? };
    raster
        .heights_m
        .iter_mut()
        .for_each(|value| *value = if Some(*value) == void { f32::NAN } else { to_metres(*value) });
    match validity {
        Some(validity) => {
            let invalid =
                raster.heights_m.iter_mut().zip(validity).filter(|(_, weight)| weight.is_nan() || *weight == 0.0);
            invalid.for_each(|(height_m, _)| *height_m = f32::NAN);
        }
        None if void.is_none() => void_collar_of_zeros(&mut raster),
        None => {}
    }
    Ok(raster)
}

/// The coordinates of the raster's first corner, and the step to the next column and row.
fn origin_and_step(tiff: &mut Decoder<impl Read + Seek>) -> Result<(DVec2, DVec2), String> {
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
fn ascii_tag(tiff: &mut Decoder<impl Read + Seek>, tag: Tag) -> String {
    tiff.get_tag_ascii_string(tag).unwrap_or_default()
}

/// The text that GDAL's metadata gives for a role, as in `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn gdal_metadata<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let (_, rest) = metadata.split_once(&format!("role=\"{role}\""))?;
    rest.split(['>', '<']).nth(1).map(str::trim)
}

fn describe_error(error: TiffError) -> String {
    match error {
        TiffError::IoError(_) => "the TIFF is cut short or damaged".into(),
        TiffError::LimitsExceeded => too_many_samples(),
        TiffError::UnsupportedError(cause) => format!("{cause}; save it with `gdal_translate -co COMPRESS=DEFLATE`"),
        other => format!("the TIFF is damaged: {other}"),
    }
}
