//! Imports a map as roads and scenery, from OpenStreetMap XML, PBF or JSON, or from GeoJSON.
//!
//! One of the `readers` streams the file into `MapElements`, whose elements may come in any order, and `tags`
//! interprets each element's tags on the way. `WayGeometry` then projects the ways. From those, `roads` and
//! `restrictions` make the roads, and `features` makes the scenery.

mod barriers;
mod building_parts;
mod coordinates;
mod driving_side;
mod elements;
mod features;
mod footways;
mod limits;
mod nested_buildings;
mod readers;
mod restrictions;
mod rings;
mod roads;
mod tags;
#[cfg(test)]
mod tests;
mod warnings;
mod way_geometry;

use std::path::Path;

pub(super) use self::coordinates::LonLatBounds;
use self::elements::MapElements;
pub(super) use self::readers::{SIGNATURE_BYTES, is_map, open_decompressed};
pub(super) use self::tags::road::highway_class;
pub(crate) use self::tags::{LANE_COUNT_RANGE, SPEED_LIMIT_RANGE_KM_H};
use self::way_geometry::{MAX_DISTANCE_KM, WayGeometry};
use super::{FormatError, LonLat, Projection};
use crate::roads::{Road, Side};
use crate::scenery::mapped::MapFeatures;

/// The credit that OpenStreetMap's licence requires wherever a map is shown, and in every file made from a map.
pub(super) const MAP_CREDIT: &str = "© OpenStreetMap contributors";

/// The scene's settings for importing a map. A setting that is `None` is worked out from the map.
#[derive(Clone, Copy, Default)]
pub(super) struct MapOptions {
    pub origin: Option<LonLat>,
    pub bounds: Option<LonLatBounds>,
    pub drive_on: Option<Side>,
}

/// The content of a map, in local metres.
pub(super) struct ImportedMap {
    pub roads: Vec<Road>,
    pub features: MapFeatures,
    pub projection: Projection,
    pub drive_on: Side,
    pub warnings: Vec<String>,
}

/// Imports a map file, whose format is recognised by its content.
pub(super) fn read(path: &Path, options: MapOptions) -> Result<ImportedMap, FormatError> {
    if options.drive_on.is_none() {
        driving_side::prepare();
    }
    let elements = readers::read_elements(path, options.bounds, readers::MAX_TEXT_BYTES)?;
    assemble(elements, options).map_err(|cause| FormatError::in_file(path, cause))
}

/// Turns the elements that a reader collected into roads and scenery.
fn assemble(mut elements: MapElements, options: MapOptions) -> Result<ImportedMap, String> {
    elements.sort_and_dedup();
    let mut warnings = std::mem::take(&mut elements.warnings);
    let geometry = WayGeometry::new(&elements, options.origin).ok_or_else(|| explain_missing_roads(&elements, None))?;
    let sections = roads::drivable_sections(&elements, &geometry, &mut warnings);
    if sections.is_empty() {
        return Err(explain_missing_roads(&elements, Some(&geometry)));
    }
    let drive_on = options.drive_on.unwrap_or_else(|| driving_side::detect(&sections, &geometry, &mut warnings));
    let make_roads = || {
        let arms = roads::count_arms(&sections);
        let mut roads = roads::build_roads(&sections, &elements, &geometry, &arms, drive_on);
        restrictions::attach_to_roads(&elements.restrictions, &sections, &mut roads, &mut warnings);
        barriers::close_at_barriers(roads, &elements.barriers, &arms, &mut warnings)
    };
    let (roads, features) = rayon::join(make_roads, || features::build_features(&elements, &geometry));
    Ok(ImportedMap { roads, features, projection: geometry.projection, drive_on, warnings: warnings.into_lines() })
}

/// The most helpful error message for a map that gave no roads.
fn explain_missing_roads(elements: &MapElements, geometry: Option<&WayGeometry>) -> String {
    let kept = LonLatBounds::enclosing(elements.nodes.iter().map(|node| node.lon_lat));
    match (elements.crop.and(kept.into_iter().chain(elements.discarded_bounds).reduce(LonLatBounds::union)), geometry) {
        (_, Some(geometry)) if !geometry.far_way_ids.is_empty() => {
            let LonLat { lon_deg, lat_deg } = geometry.centre;
            format!(
                "no road lies within {MAX_DISTANCE_KM} km of the origin; the middle of the map is at [{lon_deg}, {lat_deg}]"
            )
        }
        (Some(whole), _) => format!("no drivable road lies within `map.bounds`; the map covers {whole}"),
        _ if elements.ways.iter().all(|way| way.drivable.is_none()) => {
            "the map has no drivable roads (lines tagged highway=residential, primary and so on)".into()
        }
        (None, None) => "the map has roads but none of their nodes; export it with nodes".into(),
        (None, Some(_)) => "no drivable road has two consecutive nodes in the file".into(),
    }
}
