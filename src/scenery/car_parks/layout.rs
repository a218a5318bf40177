//! Fills a car park's outline with rows of spaces and the aisles between them, since maps seldom show either.

use glam::{DVec2, DVec3};

use crate::geom::{Aabb, CarParkRow, Driveway, Segment, longest_edge};
use crate::roads::PAVEMENT_WIDTH_M;
use crate::scenery::buildings::SPACE_WIDTH_M;
use crate::scenery::mapped::{BuildingIndex, MappedPolygon};
use crate::terrain::Ground;

/// The asphalt lies this far above the land, which is less than a footpath across it does.
pub(super) const THICKNESS_M: f64 = 0.08;
pub(super) const SPACE_LENGTH_M: f64 = 4.9;
/// The spaces along an aisle are narrower than those that a car turns into from the street.
const INNER_SPACE_WIDTH_M: f64 = 2.6;
const AISLE_M: f64 = 6.0;
/// A row in the middle of a car park has a cross aisle two spaces wide after this many spaces.
const SPACES_BETWEEN_AISLES: usize = 20;
/// An outline is traced by eye, so a space may reach this far beyond it.
const OUTLINE_TOLERANCE_M: f64 = 0.4;
const WALL_CLEARANCE_M: f64 = 0.4;
/// A car turns straight from the street into a space whose middle is this near to the kerb.
const MAX_FROM_KERB_M: f64 = 9.0;
const MAX_GRADE: f64 = 0.12;
/// A car stands level from side to side, so the ground under its wheels may differ by no more than this.
const MAX_CROSS_FALL_M: f64 = 0.15;

/// The rows run along the outline's longest edge. A car park that is too shallow for an aisle has one row, which cars
/// enter from the street.
pub(super) fn lay_rows(outline: &MappedPolygon, buildings: &BuildingIndex, ground: &Ground) -> Vec<CarParkRow> {
    let Some(base) = longest_edge(&outline.outer) else {
        return Vec::new();
    };
    let along = base.direction();
    let local = |&at: &DVec2| DVec2::new(along.dot(at - base.from), along.perp_dot(at - base.from));
    let site =
        CarParkSite { outline, buildings, ground, base, extent: Aabb::from_points(outline.outer.iter().map(local)) };
    let (near_m, far_m) = (site.extent.min.y, site.extent.max.y);
    if far_m - near_m < SPACE_LENGTH_M + AISLE_M - 1.0 {
        let middle = DVec2::new(site.extent.centre().x, near_m.midpoint(far_m));
        let to_road_m = |across_m: f64| {
            ground.distance_to_road(site.place(middle + DVec2::Y * across_m), 2.0 * MAX_FROM_KERB_M).unwrap_or(f64::MAX)
        };
        let (nose_m, facing) = if to_road_m(-1.0) < to_road_m(1.0) { (far_m, 1.0) } else { (near_m, -1.0) };
        return site.row(nose_m, facing, RowAccess::OffStreet);
    }
    // Each aisle has a row on either side, and the noses of two aisles' rows meet.
    let bay_m = 2.0 * SPACE_LENGTH_M + AISLE_M;
    let bays = (near_m / bay_m).floor() as i32..=(far_m / bay_m).ceil() as i32;
    let rows = bays.flat_map(|bay| [(f64::from(bay) * bay_m, -1.0), (f64::from(bay + 1) * bay_m, 1.0)]);
    let access = |nose_m: f64| if nose_m == 0.0 { RowAccess::AlongEdge } else { RowAccess::Inner };
    rows.flat_map(|(nose_m, facing)| site.row(nose_m, facing, access(nose_m))).collect()
}

/// The foot of each lamp post, and the direction toward its aisle. A post stands where the far corners of two spaces meet.
pub(in crate::scenery) fn lamp_places(rows: &[CarParkRow]) -> Vec<(DVec3, DVec2)> {
    const SPACING_M: f64 = 24.0;
    const MIN_SPACES: usize = 12;
    let mut places: Vec<(DVec3, DVec2)> = Vec::new();
    if rows.iter().map(|row| row.spaces.len()).sum::<usize>() < MIN_SPACES {
        return places;
    }
    for [first, second] in rows.iter().flat_map(|row| row.spaces.array_windows().skip(2)) {
        let to_nose = first.inward.extend(first.grade.into()) * SPACE_LENGTH_M / 2.0;
        let foot = first.centre.midpoint(second.centre) + to_nose;
        if places.iter().all(|place| place.0.distance(foot) > SPACING_M) {
            places.push((foot, -first.inward));
        }
    }
    places
}

#[derive(Clone, Copy, PartialEq)]
enum RowAccess {
    OffStreet,
    AlongEdge,
    /// The row leaves a way round its ends.
    Inner,
}

struct CarParkSite<'a> {
    outline: &'a MappedPolygon,
    buildings: &'a BuildingIndex,
    ground: &'a Ground,
    /// The edge from which places are measured: x along it, and y into the car park.
    base: Segment,
    extent: Aabb,
}

impl CarParkSite<'_> {
    fn place(&self, local: DVec2) -> DVec2 {
        self.base.from + self.base.direction().rotate(local)
    }

    /// The unbroken runs of spaces whose far ends lie at `nose_m`. `facing` is the sign of the way that cars point.
    fn row(&self, nose_m: f64, facing: f64, access: RowAccess) -> Vec<CarParkRow> {
        let width_m = if access == RowAccess::OffStreet { SPACE_WIDTH_M } else { INNER_SPACE_WIDTH_M };
        let count = ((self.extent.size().x + OUTLINE_TOLERANCE_M) / width_m) as usize;
        let first_m = self.extent.centre().x - (count as f64 - 1.0) * width_m / 2.0;
        let space = |rank: usize| {
            let middle = DVec2::new(first_m + rank as f64 * width_m, nose_m - facing * SPACE_LENGTH_M / 2.0);
            let is_paved = |offset: DVec2| self.outline.covers(self.place(middle + offset));
            let has_aisle = || is_paved(DVec2::Y * -facing * (SPACE_LENGTH_M / 2.0 + AISLE_M * 0.7));
            let has_way_round = || {
                rank % (SPACES_BETWEEN_AISLES + 2) < SPACES_BETWEEN_AISLES
                    && (is_paved(DVec2::X * AISLE_M) && is_paved(DVec2::NEG_X * AISLE_M)
                        || !is_paved(DVec2::Y * facing * AISLE_M))
            };
            let can_be_reached = match access {
                RowAccess::OffStreet => true,
                RowAccess::AlongEdge => has_aisle(),
                RowAccess::Inner => has_aisle() && has_way_round(),
            };
            can_be_reached.then(|| self.space_at(middle, facing, width_m))?
        };
        let spaces: Vec<_> = (0..count).map(space).collect();
        let runs = spaces.split(Option::is_none).filter(|run| run.len() > 1);
        runs.map(|run| {
            let spaces: Vec<Driveway> = run.iter().flatten().copied().collect();
            let opens_onto_street =
                access == RowAccess::OffStreet && spaces.iter().all(|it| self.has_way_to_street(it));
            CarParkRow { spaces, space_width_m: width_m, opens_onto_street }
        })
        .collect()
    }

    fn space_at(&self, middle: DVec2, facing: f64, width_m: f64) -> Option<Driveway> {
        let corners = |margin_m: f64| {
            let half = DVec2::new(width_m, SPACE_LENGTH_M) / 2.0 + margin_m;
            Aabb { min: middle - half, max: middle + half }.corners().map(|corner| self.place(corner))
        };
        let is_free = corners(-OUTLINE_TOLERANCE_M).into_iter().all(|at| {
            self.outline.covers(at)
                && self.ground.distance_to_road(at, PAVEMENT_WIDTH_M + OUTLINE_TOLERANCE_M).is_none()
        }) && !self.buildings.touches(&corners(WALL_CLEARANCE_M));
        let height_m = |offset: DVec2| self.ground.height(self.place(middle + offset), 0.0) + THICKNESS_M;
        let [tail, nose, left, right] = is_free.then(|| {
            [DVec2::Y * -1.5 * facing, DVec2::Y * 1.5 * facing, DVec2::NEG_X * 0.75, DVec2::X * 0.75].map(height_m)
        })?;
        let grade = (nose - tail) / 3.0;
        (grade.abs() < MAX_GRADE && (left - right).abs() < MAX_CROSS_FALL_M).then(|| Driveway {
            centre: self.place(middle).extend(nose.midpoint(tail)),
            inward: self.base.direction().perp() * facing,
            grade: grade as f32,
        })
    }

    /// Whether no building stands where a car would swing between a space and the street.
    fn has_way_to_street(&self, &Driveway { centre, inward, .. }: &Driveway) -> bool {
        self.ground.distance_to_road(centre.truncate(), MAX_FROM_KERB_M).is_some_and(|to_kerb_m| {
            let half_width_m = 1.5 * SPACE_WIDTH_M;
            let swept = Aabb {
                min: DVec2::new(-to_kerb_m, -half_width_m),
                max: DVec2::new(-SPACE_LENGTH_M / 2.0, half_width_m),
            };
            !self.buildings.touches(&swept.corners().map(|corner| centre.truncate() + inward.rotate(corner)))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::Vec2;

    use super::*;
    use crate::geom::{OrientedBox, Support};
    use crate::scenery::mapped::MapFeatures;
    use crate::scenery::mapped::test_maps::{building, land, rectangle, road};

    /// Lays out a car park on level land beside a road along y = 60, with a kiosk from 30,20 to 31,21.
    fn rows_in(outer: Vec<DVec2>) -> Vec<CarParkRow> {
        let buildings = vec![building(rectangle([30.0, 20.0], [31.0, 21.0]), Vec::new())];
        let buildings = BuildingIndex::new(Arc::new(MapFeatures { buildings, ..MapFeatures::default() }));
        let ground = Ground::new(land(|_| 20.0), &[road(Support::Ground, 20.0)]);
        lay_rows(&MappedPolygon { outer, holes: Vec::new() }, &buildings, &ground)
    }

    #[test]
    fn a_car_park_is_as_dense_as_a_real_one_and_its_cars_touch_nothing() {
        for turn_rad in [0.0, 0.3] {
            let outer: Vec<_> =
                rectangle([0.0, 0.0], [100.0, 66.0]).iter().map(|&at| DVec2::from_angle(turn_rad).rotate(at)).collect();
            let rows = rows_in(outer.clone());
            let car = |it: &Driveway| OrientedBox {
                centre: it.centre.truncate(),
                axis: it.inward.as_vec2(),
                half_size_m: Vec2::new(2.4, 1.0),
            };
            let cars: Vec<_> = rows.iter().flat_map(|row| &row.spaces).map(car).collect();
            // A real car park has a space for each 23 to 35 m², and the road takes a part of this one.
            assert!(
                (170..280).contains(&cars.len()) && rows.iter().all(|row| !row.opens_onto_street),
                "{}",
                cars.len()
            );
            let lamps = lamp_places(&rows);
            assert!(lamps.len() < 16, "{}", lamps.len());
            for (rank, car) in cars.iter().enumerate() {
                let to_lamp_m = lamps.iter().map(|lamp| car.away_from(lamp.0.truncate()).1).fold(f32::MAX, f32::min);
                assert!((0.25..30.0).contains(&to_lamp_m), "{to_lamp_m}");
                assert!(
                    crate::geom::encloses(&outer, car.centre)
                        && (car.centre.y - 60.0).abs() > 3.5 + PAVEMENT_WIDTH_M + 2.0
                );
                assert!(car.away_from(DVec2::new(30.5, 20.5)).1 > 0.7);
                let reversed = car.moved(car.axis * -5.5);
                assert!(cars[..rank].iter().all(|other| !other.overlaps(car) && !other.overlaps(&reversed)));
            }
        }
    }

    #[test]
    fn a_shallow_car_park_is_entered_from_the_street_on_either_side_of_it() {
        for (from_m, inward) in [(66.5, DVec2::Y), (48.0, DVec2::NEG_Y)] {
            let rows = rows_in(rectangle([100.0, from_m], [133.0, from_m + 5.5]));
            let [row] = &rows[..] else { panic!("{rows:?}") };
            assert!(row.opens_onto_street && row.spaces.len() == 10 && row.spaces.iter().all(|it| it.inward == inward));
        }
    }
}
