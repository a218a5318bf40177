//! Gives a yard to each house and terrace that has room for one behind it.

use glam::DVec2;

use super::height_cache::TownHeightCache;
use crate::scenery::buildings::building::Yard;
use crate::scenery::buildings::footprint::{BuildingFootprint, FootprintIndex};
use crate::terrain::Ground;

/// The depths that are tried, in turn.
const DEPTHS_M: [f64; 3] = [15.0, 10.0, 6.0];
/// A yard keeps this far inside its lot, so that two neighbours' fences do not coincide.
const INSET_M: f64 = 0.3;
const KERB_CLEARANCE_M: f64 = 3.5;
/// A yard's fences are straight, so its ground must be as even as this.
const MAX_UNEVENNESS_M: f64 = 0.5;

/// The deepest yard that overlaps no building, other yard, road or water. It is added to `yards`.
pub(super) fn fit_yard(
    (ground, heights): (&Ground, &TownHeightCache),
    building: &BuildingFootprint,
    (buildings, yards): (&FootprintIndex, &mut FootprintIndex),
) -> Option<Yard> {
    let [left, right, back_right, back_left] = building.corners;
    let (near_left, near_right) =
        (back_left.move_towards(back_right, INSET_M), back_right.move_towards(back_left, INSET_M));
    let behind = |depth_m: f64| {
        [near_left + (back_left - left).normalize() * depth_m, near_right + (back_right - right).normalize() * depth_m]
    };
    DEPTHS_M.into_iter().find_map(|depth_m| {
        let ([clear_left, clear_right], [far_left, far_right]) = (behind(INSET_M), behind(depth_m));
        let area = BuildingFootprint { corners: [clear_left, clear_right, far_right, far_left] };
        let is_clear = |at: DVec2| ground.distance_to_road(at, KERB_CLEARANCE_M).is_none() && !heights.is_waterside(at);
        if !(buildings.is_free(&area) && yards.is_free(&area) && area.perimeter_points(8.0).all(is_clear)) {
            return None;
        }
        let corners = [near_left, near_right, far_right, far_left].map(|at| at.extend(heights.height_m(at)));
        let mean_m = corners.iter().map(|corner| corner.z).sum::<f64>() / 4.0;
        ((heights.height_m(area.centre()) - mean_m).abs() < MAX_UNEVENNESS_M).then(|| {
            yards.insert(area, 0);
            Yard { corners }
        })
    })
}
