//! Decodes an SRTM `.hgt` tile: one square degree of big-endian 16-bit metres, with the north row first. Only the
//! file's name says where the tile lies.

use glam::{DVec2, IVec2};

use super::coordinate_system::CoordinateSystem;
use super::limits::SampleBudget;
use super::sheet::Sheet;
use crate::terrain::HeightRaster;

/// The samples on a side of a tile at 3 and at 1 arc-second. A tile shares its edge samples with its neighbours.
const TILE_SIDE_SAMPLES: [usize; 2] = [1201, 3601];

pub(super) fn decode(name: &str, bytes: &[u8], budget: &mut SampleBudget) -> Result<Sheet, String> {
    let side = TILE_SIDE_SAMPLES.into_iter().find(|side| 2 * side * side == bytes.len());
    let (side, first_deg) = match (side, corner_from_name(name)) {
        (Some(side), Some(corner)) => (side, corner),
        (Some(_), None) => return Err("an SRTM tile's name must give its south-west corner, as in N43E007.hgt".into()),
        (None, _) if name.to_lowercase().contains(".hgt") => {
            let [coarse, fine] = TILE_SIDE_SAMPLES.map(|side| 2 * side * side);
            return Err(format!(
                "cut short or padded: it has {} bytes, and an SRTM tile {coarse} or {fine}",
                bytes.len()
            ));
        }
        (None, _) => return Err("this is neither an SRTM .hgt tile nor a GeoTIFF".into()),
    };
    budget.reserve([side as u32; 2])?;
    let mut heights_m = Vec::with_capacity(side * side);
    for row in bytes.chunks(2 * side).rev() {
        heights_m.extend(row.as_chunks().0.iter().map(|&pair| f32::from(i16::from_be_bytes(pair))));
    }
    let raster = HeightRaster { size: IVec2::splat(side as i32), heights_m };
    Ok(Sheet {
        system: CoordinateSystem::Degrees,
        first: first_deg,
        step: DVec2::splat(1.0 / (side - 1) as f64),
        raster,
    })
}

/// The name, such as `N43E007`, of the SRTM tile that holds a longitude and latitude.
pub(super) fn tile_name_at(degrees: DVec2) -> String {
    let (lon, lat) = (((degrees.x + 180.0).rem_euclid(360.0) - 180.0).floor(), degrees.y.floor());
    let (east, north) = (if lon < 0.0 { 'W' } else { 'E' }, if lat < 0.0 { 'S' } else { 'N' });
    format!("{north}{:02}{east}{:03}", lat.abs(), lon.abs())
}

/// The longitude and latitude of a tile's south-west corner, from the first text like `N43E007` in a file's name.
fn corner_from_name(name: &str) -> Option<DVec2> {
    let signed = |text: &[u8], [plus, minus]: [u8; 2]| {
        let sign = [(plus, 1.0), (minus, -1.0)].into_iter().find(|(letter, _)| *letter == text[0])?.1;
        let digits = text[1..].iter().map(|&digit| char::from(digit).to_digit(10));
        digits.into_iter().try_fold(0.0, |sum, digit| Some(sum * 10.0 + f64::from(digit?))).map(|size| sign * size)
    };
    let corner = |text: &[u8]| Some(DVec2::new(signed(&text[3..], *b"EW")?, signed(&text[..3], *b"NS")?));
    let mut corners = name.as_bytes().windows(7).filter_map(|text| corner(&text.to_ascii_uppercase()));
    corners.find(|corner| corner.x.abs() <= 180.0 && corner.y.abs() <= 90.0)
}
