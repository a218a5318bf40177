//! The paved ground beside a building that stands in a row, and round a tower or a block of flats.

use glam::DVec2;

use super::design::BUILDING_LINE_M;
use crate::geom::Segment;
use crate::scenery::buildings::footprint::{BuildingFootprint, FootprintIndex};
use crate::terrain::Ground;

/// Paving runs from a side wall to the neighbour or the street within the first distance, or else for the second.
const MAX_WIDTH_M: u8 = 26;
const USUAL_WIDTH_M: f64 = 8.0;
/// Paving reaches this far past the edge of a street, so that a skew or a rounded corner leaves no sliver of lawn.
const OVERLAP_M: f64 = 6.0;
const APRON_M: f64 = 7.0;
/// Furniture stands in squares of this size, this far from each other.
const FURNITURE_SIZE_M: f64 = 3.0;
const FURNITURE_SPACING_M: f64 = 5.5;

pub(in crate::scenery) struct Plaza {
    /// The paving before the roads are cut out of it.
    pub outline: BuildingFootprint,
    /// A point of the paving at its building. Whatever a road cuts off from there is left unpaved.
    pub anchor: DVec2,
    /// The middle of each piece of furniture, and the direction that it faces.
    pub furniture: Vec<(DVec2, DVec2)>,
}

impl Plaza {
    /// The middle of a piece of furniture is at least this far from any kerb, which keeps it off the way to every door.
    pub(in crate::scenery) const FURNITURE_TO_KERB_M: f64 = 5.5;
}

/// The ground that is taken already: by buildings and furniture, and by yards, gardens and car parks.
pub(super) type TakenGround<'a> = (&'a mut FootprintIndex, &'a FootprintIndex);

/// Paves beside each side wall that is not shared.
pub(super) fn pave_sides(ground: &Ground, building: &BuildingFootprint, taken: TakenGround) -> Vec<Plaza> {
    let ([left, right, back_right, back_left], (buildings, yards)) = (building.corners, taken);
    let mut plazas = Vec::new();
    for (front, back, outward) in [(left, back_left, left - right), (right, back_right, right - left)] {
        let (outward, start) = (outward.normalize(), front.move_towards(back, 1.0));
        let width_at = |step: u8| {
            let (width_m, place) = (f64::from(step), start + outward * f64::from(step));
            let beyond_street_m = || ground.distance_to_road(place, 1.0).map(|_| width_m + OVERLAP_M);
            (buildings.floors_at(place) > 0 || yards.floors_over(place).is_some())
                .then_some(width_m)
                .or_else(beyond_street_m)
        };
        let width_m = (1..=MAX_WIDTH_M).find_map(width_at).unwrap_or(USUAL_WIDTH_M);
        if width_m > 1.0 {
            let near = front + (front - back).normalize() * (BUILDING_LINE_M + OVERLAP_M);
            let mut corners = [back, near, near + outward * width_m, back + outward * width_m];
            if (near - back).perp_dot(outward) < 0.0 {
                corners = [corners[1], corners[0], corners[3], corners[2]];
            }
            let along_wall = Segment::new(corners[0], corners[1]);
            let rows = (0..2).map(|row| FURNITURE_SIZE_M + f64::from(row) * 2.0 * FURNITURE_SPACING_M);
            let rows = rows.filter(|out_m| out_m + FURNITURE_SIZE_M < width_m);
            let furniture =
                rows.flat_map(|out_m| furnish(ground, along_wall, outward * out_m, (buildings, yards))).collect();
            plazas.push(Plaza {
                outline: BuildingFootprint { corners },
                anchor: front.midpoint(back) + outward * 0.5,
                furniture,
            });
        }
    }
    plazas
}

/// Paves all round a building that stands free.
pub(super) fn pave_round(ground: &Ground, building: &BuildingFootprint, (buildings, yards): TakenGround) -> Plaza {
    let [left, right, back_right, _] = building.corners;
    let (facing, [width_m, depth_m]) =
        ((right - back_right).normalize(), [left, back_right].map(|it| it.distance(right)));
    let outline =
        BuildingFootprint::rectangle(building.centre(), facing, width_m + 2.0 * APRON_M, depth_m + 2.0 * APRON_M);
    let out = |wall: Segment| wall.outward() * (APRON_M - FURNITURE_SIZE_M / 2.0);
    let furniture = building.walls().flat_map(|wall| furnish(ground, wall, out(wall), (buildings, yards))).collect();
    Plaza { outline, anchor: building.centre(), furniture }
}

/// Takes the free places for furniture in a row that lies at an offset from a wall.
fn furnish(ground: &Ground, wall: Segment, offset: DVec2, (buildings, yards): TakenGround) -> Vec<(DVec2, DVec2)> {
    let (count, facing) = ((wall.length_m() / FURNITURE_SPACING_M).floor(), offset.normalize());
    let places = (0..count as u32).map(|rank| wall.from.lerp(wall.to, (f64::from(rank) + 0.5) / count) + offset);
    let take = |place: DVec2| {
        let square = BuildingFootprint::rectangle(place, facing, FURNITURE_SIZE_M, FURNITURE_SIZE_M);
        let is_free = buildings.is_free(&square)
            && yards.is_free(&square)
            && ground.distance_to_road(place, Plaza::FURNITURE_TO_KERB_M).is_none();
        is_free.then(|| buildings.insert(square, 0)).map(|()| (place, facing))
    };
    places.filter_map(take).collect()
}
