//! Turns each road as given into a sampled centre line, refusing or naming those that cannot be one.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::NetworkError;
use crate::geom::{Polyline, catmull_rom};
use crate::roads::{Road, Shape};

const SPLINE_SPACING_M: f64 = 1.0;
/// What a mapped level counts as when looking for the drawn roads that meet it.
const LEVEL_HEIGHT_M: f64 = 6.0;
/// Distances along a lane are f32, which resolves 8 mm at this length.
pub(crate) const LONGEST_ROAD_KM: f64 = 100.0;
pub(super) const LONGEST_NETWORK_KM: f64 = 50_000.0;

pub(super) fn sample<'a>(
    roads: &'a [Road],
    warnings: &mut Vec<String>,
) -> Result<Vec<(&'a Road, Polyline)>, NetworkError> {
    let mut lines = Vec::with_capacity(roads.len());
    let mut seen = FxHashSet::default();
    let mut total_km = 0.0;
    for (index, road) in roads.iter().enumerate() {
        let label = || {
            road.name
                .as_ref()
                .map_or_else(|| format!("road {}", index + 1), |name| format!("road {} ({name})", index + 1))
        };
        let given = Polyline::new(match &road.shape {
            Shape::Drawn { points, .. } | Shape::Planned { points, .. } => points.clone(),
            Shape::Mapped { nodes } => {
                nodes.iter().map(|node| node.position.extend(f64::from(road.level) * LEVEL_HEIGHT_M)).collect()
            }
        });
        let length_km = given.length_m() / 1000.0;
        total_km += length_km;
        if !given.points().iter().all(|point| point.is_finite()) || length_km > LONGEST_ROAD_KM {
            return Err(NetworkError::RoadTooLong { road: label(), length_km });
        } else if total_km > LONGEST_NETWORK_KM {
            return Err(NetworkError::TooMuchRoad);
        }
        let Shape::Drawn { closed, .. } = road.shape else {
            lines.push((road, given));
            continue;
        };
        let mut points: Vec<DVec3> = given.points().to_vec();
        if closed && given.first().truncate().distance(given.last().truncate()) < 0.01 {
            points.pop();
        }
        let mut bits: Vec<[u64; 3]> = points.iter().map(|point| point.to_array().map(f64::to_bits)).collect();
        bits = bits.clone().min(bits.into_iter().rev().collect());
        if given.length_m() < 1.0 || closed && points.len() < 3 {
            warnings.push(format!("{} has too few distinct points to be a road, and is left out", label()));
        } else if !seen.insert(bits) {
            warnings.push(format!("{} lies exactly on an earlier road, and is left out", label()));
        } else {
            lines.push((road, Polyline::new(catmull_rom(&points, closed, SPLINE_SPACING_M))));
        }
    }
    Ok(lines)
}
