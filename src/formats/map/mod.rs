//! Maps to roads and scenery: OpenStreetMap XML and PBF, GeoJSON and Overpass JSON, plain, gzip or bzip2.
//!
//! The format is told by content. Each reader makes one streaming pass into an `Extract`, so elements may come in any
//! order, and from there on the formats cannot be told apart.

mod atlas;
mod extract;
mod features;
mod input;
mod json;
mod limits;
mod pbf;
mod place;
mod properties;
mod restrictions;
mod rings;
mod side;
mod streets;
mod tags;
#[cfg(test)]
mod tests;
mod warnings;
mod xml;

use std::io::{BufRead, Read};
use std::path::Path;

use self::atlas::{Atlas, MAX_DISTANCE_KM};
use self::extract::Extract;
use self::input::Container;
pub(super) use self::place::Bounds;
pub(crate) use self::tags::{LANES, SPEED_KM_H};
use super::{FormatError, LonLat, Projection, extension};
use crate::roads::{Road, Side};
use crate::scenery::mapped::MapFeatures;

/// How much of a file's start `is_map` needs.
pub(super) const SIGNATURE_BYTES: u64 = 256;
/// Of XML or JSON, after decompression. A large city is one or two gigabytes.
const MAX_TEXT_BYTES: u64 = 4 << 30;

/// What a scene says of its map. Whatever is left out follows from the map itself.
#[derive(Clone, Copy, Default)]
pub(super) struct MapOptions {
    pub origin: Option<LonLat>,
    pub bounds: Option<Bounds>,
    pub drive_on: Option<Side>,
}

pub(super) struct Map {
    pub roads: Vec<Road>,
    pub features: MapFeatures,
    pub projection: Projection,
    pub drive_on: Side,
    pub warnings: Vec<String>,
}

/// Whether a file is meant as a map: by its first bytes, or by its name if they say nothing.
pub(super) fn is_map(path: &Path, start: &[u8]) -> bool {
    let extension = extension(path);
    let extensions = ["osm", "pbf", "gz", "bz2", "xml", "geojson", "json"];
    // A failed download may have any name, and should not pass for an empty scene.
    let is_blank = start.is_empty() && extension != "toml";
    is_blank || Container::of(start).is_some() || extensions.contains(&extension.as_str())
}

pub(super) fn read(path: &Path, options: MapOptions) -> Result<Map, FormatError> {
    let extract = extract(path, options.bounds, MAX_TEXT_BYTES)?;
    assemble(extract, options).map_err(|cause| FormatError::in_file(path, cause))
}

fn extract(path: &Path, crop: Option<Bounds>, max_text_bytes: u64) -> Result<Extract, FormatError> {
    let unreadable = |error| FormatError::unreadable(path, &error);
    let refuse = |cause: &str| FormatError::in_file(path, cause);
    let too_large = || {
        let limit_gb = max_text_bytes as f64 / f64::from(1 << 30);
        refuse(&format!("the map is over the limit of {limit_gb} GB of text; crop it or save it as PBF"))
    };
    if path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) {
        return Err(refuse("a map cannot be read from a pipe; save it to a file"));
    }
    let mut input = input::open(path).map_err(unreadable)?;
    let start = input.fill_buf().map_err(unreadable)?;
    let mut extract = Extract::cropped_to(crop);
    match Container::of(start) {
        Some(Container::Pbf) => pbf::read(input, &mut extract).map_err(|cause| refuse(&cause))?,
        _ if path.metadata().is_ok_and(|file| file.len() > max_text_bytes) => return Err(too_large()),
        Some(format @ (Container::Xml | Container::Json)) => {
            let mut limited = input.take(max_text_bytes + 1);
            let outcome = match format {
                Container::Xml => {
                    xml::read(&mut limited, &mut extract).map_err(|(at, cause)| (line_at(path, at), cause))
                }
                _ => json::read(&mut limited, &mut extract),
            };
            if limited.limit() == 0 {
                return Err(too_large());
            }
            outcome.map_err(|(line, cause)| FormatError::at_line(path, line, cause))?;
        }
        Some(Container::Gzip | Container::Bzip2) => return Err(refuse("this is compressed twice; unpack it once")),
        Some(Container::Other(advice)) => return Err(refuse(advice)),
        None if start.trim_ascii().is_empty() => return Err(refuse("the file is empty")),
        None => return Err(refuse("this is not a map: neither OpenStreetMap XML or PBF, nor GeoJSON")),
    }
    Ok(extract)
}

/// Lines are counted only once there is an error to report, by reading the file again.
fn line_at(path: &Path, offset: u64) -> usize {
    let Ok(input) = input::open(path) else { return 1 };
    let (mut input, mut line) = (input.take(offset), 1);
    while let Ok(bytes @ [_, ..]) = input.fill_buf() {
        line += bytes.iter().filter(|&&byte| byte == b'\n').count();
        let length = bytes.len();
        input.consume(length);
    }
    line
}

fn assemble(mut extract: Extract, options: MapOptions) -> Result<Map, String> {
    extract.sort();
    let mut warnings = std::mem::take(&mut extract.warnings);
    let atlas = Atlas::new(&extract, options.origin).ok_or_else(|| why_no_roads(&extract, None))?;
    let streets = streets::streets(&extract, &atlas, &mut warnings);
    if streets.is_empty() {
        return Err(why_no_roads(&extract, Some(&atlas)));
    }
    let drive_on = options.drive_on.unwrap_or_else(|| side::drive_on(&streets, &atlas));
    let make_roads = || {
        let mut roads = streets::roads(&streets, &extract, &atlas, drive_on);
        restrictions::attach(&extract.restrictions, &streets, &mut roads, &mut warnings);
        roads
    };
    let (roads, features) = rayon::join(make_roads, || features::features(&extract, &atlas));
    Ok(Map { roads, features, projection: atlas.projection, drive_on, warnings: warnings.into_lines() })
}

fn why_no_roads(extract: &Extract, atlas: Option<&Atlas>) -> String {
    let kept = Bounds::round(extract.nodes.iter().map(|node| node.place));
    match (extract.crop.and(kept.into_iter().chain(extract.cropped_away).reduce(Bounds::union)), atlas) {
        (_, Some(atlas)) if !atlas.strays.is_empty() => {
            let LonLat { lon_deg, lat_deg } = atlas.centre;
            format!(
                "no road lies within {MAX_DISTANCE_KM} km of the origin; the middle of the map is at [{lon_deg}, {lat_deg}]"
            )
        }
        (Some(whole), _) => format!("no drivable road lies within `map.bounds`; the map covers {whole}"),
        _ if extract.ways.iter().all(|way| way.drivable.is_none()) => {
            "the map has no drivable roads (lines tagged highway=residential, primary and so on)".into()
        }
        (None, None) => "the map has roads but none of their nodes; export it with nodes".into(),
        (None, Some(_)) => "no drivable road has two consecutive nodes in the file".into(),
    }
}
