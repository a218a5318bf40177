//! Imports real elevation for a map from SRTM `.hgt` tiles and GeoTIFFs, which may be zipped or gzipped.
//!
//! To add a format, write its decoder in a new file here, and call it from `decode` in `file.rs`.

mod coordinate_system;
mod file;
mod geotiff;
mod hgt;
mod import;
mod limits;
mod mosaic;
mod sheet;
#[cfg(test)]
mod tests;
mod tiff_samples;
mod voids;

use std::path::PathBuf;

use glam::DVec2;

pub(crate) use self::file::is_elevation_file;
use self::import::ElevationImport;
use self::limits::SampleBudget;
use self::sheet::{Sheet, converted_box};
use super::{FormatError, Projection};
use crate::geom::Aabb;
use crate::roads::{Road, RoadShape};
use crate::terrain::Dem;

/// The distance from the map's origin beyond which elevation is discarded.
const MAX_DISTANCE_M: f64 = 150_000.0;

/// Reads the elevation files into one model, or returns `None` if there are no files. It is an error if they cover none
/// of the mapped roads, and a warning if they miss some.
pub(super) fn read(
    paths: &[PathBuf],
    projection: Projection,
    roads: &[Road],
    warnings: &mut Vec<String>,
) -> Result<Option<Dem>, FormatError> {
    let Some(first) = paths.first() else { return Ok(None) };
    let degrees_at = |point: DVec2| projection.unproject(point);
    let origin_deg = degrees_at(DVec2::ZERO);
    let reach_deg = (degrees_at(DVec2::ONE) - origin_deg) * MAX_DISTANCE_M;
    let roads_deg: Vec<DVec2> = roads.iter().filter_map(first_mapped_point).map(degrees_at).collect();
    let extent = roads.iter().map(Road::bounds).reduce(Aabb::union).unwrap_or(Aabb::around(DVec2::ZERO, 0.0));
    let mut import =
        ElevationImport { roads_deg: converted_box(extent, degrees_at), budget: SampleBudget::default(), warnings };
    let mut sheets = Vec::new();
    for path in paths {
        for mut sheet in file::read_file(path, &mut import)? {
            if sheet.system.is_angular() {
                let middle_deg = sheet.first.x + sheet.step.x * f64::from(sheet.raster.size.x) / 2.0;
                sheet.first.x += ((origin_deg.x - middle_deg) / 360.0).round() * 360.0;
            }
            sheets.push(sheet);
        }
    }

    let covered = roads_deg.iter().filter(|&&road_deg| sheets.iter().any(|sheet| sheet.covers(road_deg))).count();
    if covered == 0 {
        let road_deg = roads_deg.first().copied().unwrap_or(origin_deg);
        let (lon, lat, tile) = (road_deg.x, road_deg.y, hgt::tile_name_at(road_deg));
        let cause = format!("these heights are not under the map, which is at {lon:.3}, {lat:.3} (SRTM tile {tile})");
        return Err(FormatError::in_file(first, cause));
    }
    if let Some(&missed) = roads_deg.iter().find(|&&road_deg| !sheets.iter().any(|sheet| sheet.covers(road_deg))) {
        let (count, tile) = (roads_deg.len() - covered, hgt::tile_name_at(missed));
        warnings.push(format!("{count} roads lie beyond `map.elevation`, on generated land; add SRTM tile {tile}"));
    }
    let sheets = mosaic::join(sheets, Aabb::new(origin_deg - reach_deg, origin_deg + reach_deg));
    let sheets = sheets.and_then(|sheets| sheets.into_iter().map(Sheet::into_degrees).collect());
    Ok(Some(Dem::new(sheets.map_err(|cause| FormatError::in_file(first, cause))?, degrees_at)))
}

fn first_mapped_point(road: &Road) -> Option<DVec2> {
    let RoadShape::Mapped { nodes } = &road.shape else { return None };
    Some(nodes.first()?.position)
}
