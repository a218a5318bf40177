//! Gives a mapped house a front garden that reaches to its street, and a yard behind it, since maps seldom show plots.
//! Any other building that stands close to its street is paved up to it.

use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::geom::{Aabb, Segment};
use crate::scenery::buildings::building::{BuildingDescription, Yard};
use crate::scenery::buildings::doorways::walls_with_doors;
use crate::scenery::buildings::forecourt::{FORECOURT_TO_KERB_M, Forecourt, ForecourtParking};
use crate::terrain::{Ground, PolygonSet};

/// A forecourt needs its wall to lie between these distances from the kerb, and no further askew than this.
const WALL_TO_KERB_M: Range<f64> = 2.9..20.0;
const MAX_SKEW_M: f64 = 4.0;
/// The same distances for a building that is no home. The least keeps a shop's tables off the pavement.
const PAVED_TO_KERB_M: Range<f64> = 3.4..8.0;
/// In front of a wall that is nearer to the kerb than this, a lawn would be a sliver, so the ground is paved.
const MIN_GARDEN_M: f64 = 4.5;
/// A plot takes half of the free ground beside its house and behind it, up to these distances.
const MAX_SIDE_M: f64 = 4.0;
const MAX_YARD_M: f64 = 13.0;
const MIN_YARD_M: f64 = 4.5;
/// A boundary keeps this far from a kerb, which is behind the pavement.
const KERB_CLEARANCE_M: f64 = 2.6;
/// Boundaries are straight, so a plot may be no steeper than this.
const MAX_GRADE: f64 = 0.2;
const SAME_LEVEL_M: f64 = 3.0;
const PROBE_STEP_M: f64 = 1.0;
/// A yard keeps this far inside its plot, so that two neighbours' fences do not coincide.
const INSET_M: f64 = 0.2;
/// The path to the door lies this far above the ground.
const PATH_THICKNESS_M: f64 = 0.16;

/// The land round a house: its roads, and the buildings and footways that stand on it.
#[derive(Clone, Copy)]
pub(super) struct PlotSurroundings<'a> {
    pub ground: &'a Ground,
    pub built: &'a PolygonSet,
}

impl PlotSurroundings<'_> {
    /// Adds whichever of a front garden with its door and a yard there is room for.
    pub(super) fn add_gardens(self, building: &mut BuildingDescription) {
        let Some((front, depths_m)) = self.nearest_to_street(building, WALL_TO_KERB_M) else { return };
        building.forecourt = self.front_garden(front, depths_m);
        if let Some(Forecourt { corners: [.., right, left], .. }) = building.forecourt {
            let foot = left.midpoint(right);
            if building.doors.iter().all(|door| door.0.distance(foot) > 1.5) {
                building.doors.push((foot, front.outward()));
            }
        }
        let opposite =
            walls_with_doors(&building.plan[0]).filter(|wall| wall.direction().dot(front.direction()) < -0.9);
        building.yard = opposite.max_by(|a, b| a.length_m().total_cmp(&b.length_m())).and_then(|back| self.yard(back));
    }

    /// Paves the ground between the pavement and a building that is no home, if the two are close.
    pub(super) fn add_paving(self, building: &mut BuildingDescription) {
        let forecourt = self
            .nearest_to_street(building, PAVED_TO_KERB_M)
            .and_then(|(wall, depths_m)| self.front_garden(wall, depths_m));
        building.forecourt = forecourt.map(|it| Forecourt { is_garden: false, ..it });
    }

    /// The wall that is nearest to a street, of those within some distances of one, and its distance at each end.
    fn nearest_to_street(self, building: &BuildingDescription, within_m: Range<f64>) -> Option<(Segment, [f64; 2])> {
        let walls = walls_with_doors(&building.plan[0]);
        let facing_streets = walls.filter_map(|wall| Some((wall, self.depths_to_kerb_m(wall, &within_m)?)));
        facing_streets.min_by(|a, b| a.1[0].total_cmp(&b.1[0]))
    }

    /// The distance to the kerb from each end of a wall, if the wall faces a street across a forecourt.
    fn depths_to_kerb_m(self, wall: Segment, within_m: &Range<f64>) -> Option<[f64; 2]> {
        let depth_m = |start: DVec2| {
            let mut out_m = 0.0;
            loop {
                let clear_m = self.ground.distance_to_road(start + wall.outward() * out_m, within_m.end - out_m)?;
                out_m += clear_m;
                if clear_m < 0.1 {
                    // A tunnel or a viaduct is no street to this house.
                    let (kerb, level_m) = (start + wall.outward() * out_m, self.ground.height(start, 0.0));
                    let level = self.ground.carriageway_outlines(
                        Aabb::around(kerb, 0.5),
                        0.5,
                        level_m - SAME_LEVEL_M..level_m + SAME_LEVEL_M,
                    );
                    return (!level.is_empty()).then_some(out_m);
                }
            }
        };
        let depths_m = [depth_m(wall.from)?, depth_m(wall.to)?];
        let fits = depths_m.iter().all(|it| within_m.contains(it)) && (depths_m[0] - depths_m[1]).abs() < MAX_SKEW_M;
        fits.then_some(depths_m)
    }

    /// How far a line can run from a point before it meets anything, up to `most_m`.
    fn free_m(self, start: DVec2, direction: DVec2, most_m: f64) -> f64 {
        let steps = (0..).map(|step| (f64::from(step) + 0.5) * PROBE_STEP_M).take_while(|&out_m| out_m < most_m);
        let is_taken = |&out_m: &f64| {
            let place = start + direction * out_m;
            self.built.contains(place) || self.ground.distance_to_road(place, KERB_CLEARANCE_M).is_some()
        };
        { steps }.find(is_taken).map_or(most_m, |out_m| out_m - PROBE_STEP_M / 2.0)
    }

    /// The least free distance straight out from the middle of a wall and from near its ends.
    fn free_before_m(self, wall: Segment, most_m: f64) -> f64 {
        let starts = [0.05, 0.5, 0.95].map(|share| wall.from.lerp(wall.to, share));
        starts.into_iter().fold(most_m, |most_m, start| self.free_m(start, wall.outward(), most_m))
    }

    /// The corners of a plot on the ground, unless it is too steep.
    fn on_ground(self, plan: [DVec2; 4], lift_m: f64) -> Option<[DVec3; 4]> {
        let corners = plan.map(|at| at.extend(self.ground.height(at, 0.0) + lift_m));
        let is_gentle = |rank: usize| {
            let edge = corners[(rank + 1) % 4] - corners[rank];
            edge.z.abs() < MAX_GRADE * edge.truncate().length()
        };
        (0..4).all(is_gentle).then_some(corners)
    }

    fn front_garden(self, wall: Segment, depths_m: [f64; 2]) -> Option<Forecourt> {
        let lawn_m = depths_m[0].min(depths_m[1]) - KERB_CLEARANCE_M - PROBE_STEP_M / 2.0;
        if self.free_before_m(wall, lawn_m) < lawn_m {
            return None;
        }
        let ends = [(wall.from, depths_m[0], -wall.direction()), (wall.to, depths_m[1], wall.direction())];
        let [near_left, near_right] =
            ends.map(|(end, depth_m, _)| end + wall.outward() * (depth_m - FORECOURT_TO_KERB_M));
        let side_gardens_m = ends.map(|(end, depth_m, aside)| {
            let starts = [-1.0, depth_m - KERB_CLEARANCE_M - PROBE_STEP_M].map(|out_m| end + wall.outward() * out_m);
            starts.into_iter().fold(2.0 * MAX_SIDE_M, |most_m, start| self.free_m(start, aside, most_m)) / 2.0
        });
        let next_door = wall.to + wall.direction() * (2.0 * side_gardens_m[1] + PROBE_STEP_M / 2.0) - wall.outward();
        let corners = self.on_ground([near_left, near_right, wall.to, wall.from], PATH_THICKNESS_M)?;
        Some(Forecourt {
            corners,
            is_garden: depths_m[0].min(depths_m[1]) >= MIN_GARDEN_M,
            side_gardens_m,
            has_neighbour_on_right: self.built.contains(next_door),
            parking: ForecourtParking::None,
        })
    }

    fn yard(self, wall: Segment) -> Option<Yard> {
        let depth_m = Some(self.free_before_m(wall, 2.0 * MAX_YARD_M) / 2.0).filter(|&depth_m| depth_m > MIN_YARD_M)?;
        let (behind, inset) = (wall.outward() * (depth_m - INSET_M), wall.direction() * INSET_M);
        let [left, right] = [wall.to - inset, wall.from + inset];
        Some(Yard { corners: self.on_ground([left, right, right + behind, left + behind], 0.0)? })
    }
}
