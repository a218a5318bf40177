//! Keeps the spaces of the scenery's car parks in which a car is in nobody's way.

use glam::{DVec2, Vec2};
use rayon::prelude::*;

use super::vehicle_space::VehicleSpace;
use super::walkway::{PERSON_RADIUS_M, WalkPoint};
use super::walkways::Walkways;
use crate::geom::{CarParkRow, Driveway, GridIndex, OrientedBox, Segment};

const CELL_M: f64 = 16.0;
/// Half the size of the largest car, however it stands in its space.
const HALF_CAR_M: Vec2 = Vec2::new(2.5, 1.05);
/// A car lies within two circles of this radius, this far ahead of its centre and behind it.
const BODY_RADIUS_M: f64 = 1.8;
const BODY_CIRCLES_M: f64 = 1.25;

fn body_in(space: &Driveway) -> OrientedBox {
    OrientedBox { centre: space.centre.truncate(), axis: space.inward.as_vec2(), half_size_m: HALF_CAR_M }
}

/// The ground that people can cover between two points of a path.
fn walked_between([from, to]: [WalkPoint; 2]) -> OrientedBox {
    let segment = Segment::new(from.position.truncate(), to.position.truncate());
    let half_width_m = from.half_width_m.max(to.half_width_m) + PERSON_RADIUS_M;
    let axis = segment.vector().normalize_or(DVec2::X).as_vec2();
    OrientedBox { centre: segment.midpoint(), axis, half_size_m: Vec2::X * segment.length_m() as f32 / 2.0 }
        .expanded(half_width_m)
}

/// The rows without the spaces that a walkway, a path to a door, a road or an earlier space reaches into.
pub(super) fn usable_rows(space: &VehicleSpace, walkways: &Walkways, rows: &[CarParkRow]) -> Vec<CarParkRow> {
    // Only the cells that have spaces are filled, since most walkways are nowhere near a car park.
    let mut wanted = GridIndex::<Vec<()>>::new(CELL_M);
    rows.iter().flat_map(|row| &row.spaces).for_each(|it| wanted.insert_in_box(body_in(it).bounds(), ()));
    let along_walkways = walkways.iter().flat_map(|walkway| walkway.points.array_windows().copied());
    let to_doors = walkways.doors.iter().map(|door| [walkways[door.walkway].point_at(door.foot_index), door.threshold]);
    let mut taken = GridIndex::<Vec<OrientedBox>>::new(CELL_M);
    for walked in along_walkways.chain(to_doors).map(walked_between) {
        if wanted.items_near_box(walked.bounds()).next().is_some() {
            taken.insert_in_box(walked.bounds(), walked);
        }
    }
    let is_off_roads = |it: &Driveway| {
        let ends = [-BODY_CIRCLES_M, BODY_CIRCLES_M].map(|ahead_m| it.centre + (it.inward * ahead_m).extend(0.0));
        ends.into_iter().all(|end| space.clearance_m(end, None) > BODY_RADIUS_M)
    };
    let mut rows = rows.to_vec();
    rows.par_iter_mut().for_each(|row| row.spaces.retain(is_off_roads));
    // A map may have one car park over another.
    for row in &mut rows {
        let is_free = |body: OrientedBox| !taken.items_near_box(body.bounds()).any(|other| other.overlaps(&body));
        row.spaces.retain(|it| is_free(body_in(it)));
        let bodies = row.spaces.iter().map(|it| body_in(it).expanded(-0.15));
        bodies.for_each(|body| taken.insert_in_box(body.bounds(), body));
    }
    rows
}
