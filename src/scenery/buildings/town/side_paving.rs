//! Paves the ground beside a building that stands in a row, as far as its neighbour or the next street.

use glam::{DVec2, DVec3};

use super::height_cache::TownHeightCache;
use crate::scenery::buildings::footprint::{BuildingFootprint, FootprintIndex};
use crate::scenery::buildings::forecourt::Forecourt;
use crate::terrain::Ground;

const MAX_WIDTH_M: u8 = 12;
/// The paving ends under a pavement, this far from the kerb or up to a metre further.
const KERB_CLEARANCE_M: f64 = 0.8;
/// The paving lies a little lower than a forecourt, so that it never shows through one.
const THICKNESS_M: f64 = 0.17;

pub(super) fn pave_sides(
    (ground, heights): (&Ground, &TownHeightCache),
    (building, forecourt): (&BuildingFootprint, &Forecourt),
    buildings: &FootprintIndex,
) -> Vec<[DVec3; 4]> {
    let ([left, right, back_right, back_left], [near_left, near_right, ..]) =
        (building.corners, forecourt.corners.map(DVec3::truncate));
    let (rightward, mut pieces) = ((right - left).normalize(), Vec::new());
    for (side, starts) in [(-1.0, [near_left, left, back_left]), (1.0, [near_right, right, back_right])] {
        let out = |start: DVec2, distance_m: u8| start + rightward * side * f64::from(distance_m);
        let beside_wall = starts[1].move_towards(starts[2], 1.0);
        // Each side is paved a metre into the neighbour, or not at all if the two share a wall.
        let gap_m =
            (1..=MAX_WIDTH_M).find(|&step| buildings.floors_at(out(beside_wall, step)) > 0).unwrap_or(MAX_WIDTH_M);
        if gap_m == 1 {
            continue;
        }
        let ends = starts.map(|start| {
            let clear =
                (1..=gap_m).take_while(|&step| ground.distance_to_road(out(start, step), KERB_CLEARANCE_M).is_none());
            out(start, clear.last().unwrap_or(0))
        });
        for row in 0..2 {
            let mut corners = [starts[row], ends[row], ends[row + 1], starts[row + 1]];
            if side < 0.0 {
                corners.reverse();
            }
            pieces.push(corners.map(|at| at.extend(heights.height_m(at) + THICKNESS_M)));
        }
    }
    pieces
}
