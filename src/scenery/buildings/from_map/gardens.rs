//! Gives a mapped house a front garden that reaches to its street, and a yard behind it, since maps seldom show plots.
//! Any other building that stands close to its street is paved up to it.

use std::ops::Range;

use fastrand::Rng;
use glam::{DVec2, DVec3};

use super::plot::{PROBE_STEP_M, Plot};
use crate::geom::{Aabb, Driveway, Segment, longest_edge};
use crate::scenery::buildings::building::{BuildingDescription, Yard};
use crate::scenery::buildings::doorways::walls_with_doors;
use crate::scenery::buildings::forecourt::{FORECOURT_TO_KERB_M, Forecourt, ForecourtParking, SPACE_WIDTH_M};
use crate::terrain::{Ground, PolygonSet};

/// A forecourt needs its wall to lie between these distances from the kerb, and no further askew than this.
const WALL_TO_KERB_M: Range<f64> = 2.9..20.0;
const MAX_SKEW_M: f64 = 4.0;
/// Any other building is paved up to the street if its wall lies between these distances from the kerb. The least keeps
/// a shop's tables off the pavement.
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
/// A yard keeps this far inside its plot, so that two neighbours' fences do not coincide.
const INSET_M: f64 = 0.2;
/// The path to the door lies this far above the ground.
const PATH_THICKNESS_M: f64 = 0.16;

/// A car fits between the pavement and a wall that is this far from the kerb.
const MIN_DRIVEWAY_M: f64 = 7.4;
const DRIVEWAY_SHARE: f32 = 0.8;

fn is_deep_enough_for_car(depths_m: [f64; 2]) -> bool {
    depths_m[1] > MIN_DRIVEWAY_M
}

/// Whether a house with this outline may have a driveway, which is much quicker to tell than whether it has one.
pub(super) fn may_have_driveway(ground: &Ground, outer: &[DVec2], seed: u64) -> bool {
    Rng::with_seed(seed.rotate_left(32)).f32() < DRIVEWAY_SHARE
        && nearest_wall(ground, outer, WALL_TO_KERB_M, f64::MIN..f64::MAX)
            .is_some_and(|it| is_deep_enough_for_car(it.1))
}

/// The heights of the roads that are streets to a building, which a tunnel or a viaduct is not.
fn street_heights_m(building: &BuildingDescription) -> Range<f64> {
    building.ground_floor_m - SAME_LEVEL_M..building.ground_floor_m + 2.0 * SAME_LEVEL_M
}

/// The nearest of the walls that face a road within some distances and heights, with its distance at each end.
fn nearest_wall(
    ground: &Ground,
    outer: &[DVec2],
    within_m: Range<f64>,
    heights_m: Range<f64>,
) -> Option<(Segment, [f64; 2])> {
    let area = Aabb::from_points(outer.iter().copied()).expanded(within_m.end);
    let roads = ground.carriageway_outlines(area, 0.0, heights_m);
    let depths_m = |wall: Segment| {
        let reach = wall.outward() * within_m.end;
        let depth_m = |start: DVec2| {
            let kerbs = roads.iter().flat_map(|&[a, b, c, d]| [Segment::new(a, b), Segment::new(c, d)]);
            let shares = kerbs.filter_map(|kerb| Some(Segment::new(start, start + reach).intersection(kerb)?.0));
            Some(shares.reduce(f64::min)? * within_m.end).filter(|depth_m| within_m.contains(depth_m))
        };
        Some([depth_m(wall.from)?, depth_m(wall.to)?]).filter(|[left_m, right_m]| (left_m - right_m).abs() < MAX_SKEW_M)
    };
    let facing_streets = walls_with_doors(outer).filter_map(|wall| Some((wall, depths_m(wall)?)));
    facing_streets.min_by(|a, b| a.1[0].total_cmp(&b.1[0]))
}

/// The land round a house: its roads, and the buildings and footways that stand on it.
#[derive(Clone, Copy)]
pub(super) struct PlotSurroundings<'a> {
    pub ground: &'a Ground,
    pub built: &'a PolygonSet,
}

impl PlotSurroundings<'_> {
    /// Adds whichever of a front garden with its door, a yard and a boundary round them there is room for.
    pub(super) fn add_gardens(self, building: &mut BuildingDescription, may_have_driveway: bool) {
        let facing_street = self.nearest_to_street(building, WALL_TO_KERB_M);
        let Some(front) = facing_street.map(|it| it.0).or_else(|| longest_edge(&building.plan[0])) else { return };
        building.forecourt =
            facing_street.and_then(|(_, depths_m)| self.front_garden(front, depths_m, may_have_driveway));
        if let Some(Forecourt { corners: [.., right, left], .. }) = building.forecourt {
            let foot = left.midpoint(right);
            if building.doors.iter().all(|door| door.0.distance(foot) > 1.5) {
                building.doors.push((foot, front.outward()));
            }
        }
        let plot = Plot::new((self.ground, self.built), &building.plan[0], front, street_heights_m(building));
        let opposite =
            walls_with_doors(&building.plan[0]).filter(|wall| wall.direction().dot(front.direction()) < -0.9);
        let back = opposite.max_by(|a, b| a.length_m().total_cmp(&b.length_m()));
        let room_m = |back: Segment| plot.as_ref().map_or(MAX_YARD_M, |plot| plot.depth_behind_m(back));
        building.yard = back.and_then(|back| self.yard(back, room_m(back)));
        building.boundary = plot.map(|plot| plot.boundary(building));
    }

    /// The space that [`Self::add_gardens`] would give a house that may have a driveway.
    pub(super) fn driveway(self, building: &BuildingDescription) -> Option<Driveway> {
        let (front, depths_m) = self.nearest_to_street(building, WALL_TO_KERB_M)?;
        self.front_garden(front, depths_m, true)?.driveways().next()
    }

    /// Paves the ground between the pavement and a building that is no home, if the two are close.
    pub(super) fn add_paving(self, building: &mut BuildingDescription) {
        building.forecourt = self
            .nearest_to_street(building, PAVED_TO_KERB_M)
            .and_then(|(wall, depths_m)| self.paved_forecourt(wall, depths_m));
    }

    /// The wall that is nearest to a street, of those within some distances of one, and its distance at each end.
    fn nearest_to_street(self, building: &BuildingDescription, within_m: Range<f64>) -> Option<(Segment, [f64; 2])> {
        nearest_wall(self.ground, &building.plan[0], within_m, street_heights_m(building))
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

    fn paved_forecourt(self, wall: Segment, depths_m: [f64; 2]) -> Option<Forecourt> {
        let lawn_m = depths_m[0].min(depths_m[1]) - KERB_CLEARANCE_M - PROBE_STEP_M / 2.0;
        if self.free_before_m(wall, lawn_m) < lawn_m {
            return None;
        }
        let [near_left, near_right] = [(wall.from, depths_m[0]), (wall.to, depths_m[1])]
            .map(|(end, depth_m)| end + wall.outward() * (depth_m - FORECOURT_TO_KERB_M));
        Some(Forecourt {
            corners: self.on_ground([near_left, near_right, wall.to, wall.from], PATH_THICKNESS_M)?,
            is_garden: false,
            side_gardens_m: [0.0; 2],
            has_neighbour_on_right: false,
            parking: ForecourtParking::None,
        })
    }

    fn front_garden(self, wall: Segment, depths_m: [f64; 2], may_have_driveway: bool) -> Option<Forecourt> {
        let paved = self.paved_forecourt(wall, depths_m)?;
        let ends = [(wall.from, depths_m[0], -wall.direction()), (wall.to, depths_m[1], wall.direction())];
        let side_gardens_m = ends.map(|(end, depth_m, aside)| {
            let starts = [-1.0, depth_m - KERB_CLEARANCE_M - PROBE_STEP_M].map(|out_m| end + wall.outward() * out_m);
            starts.into_iter().fold(2.0 * MAX_SIDE_M, |most_m, start| self.free_m(start, aside, most_m)) / 2.0
        });
        let next_door = wall.to + wall.direction() * (2.0 * side_gardens_m[1] + PROBE_STEP_M / 2.0) - wall.outward();
        let has_driveway = may_have_driveway && is_deep_enough_for_car(depths_m) && {
            let (at_m, lawn_m) = (paved.driveway_m(), depths_m[1] - KERB_CLEARANCE_M - PROBE_STEP_M);
            let is_free = |aside_m: f64| {
                self.free_m(wall.from + wall.direction() * (at_m + aside_m), wall.outward(), lawn_m) >= lawn_m
            };
            at_m + SPACE_WIDTH_M / 2.0 < wall.length_m() + side_gardens_m[1] && [-1.0, 1.0].into_iter().all(is_free)
        };
        Some(Forecourt {
            parking: if has_driveway { ForecourtParking::Driveway } else { ForecourtParking::None },
            is_garden: depths_m[0].min(depths_m[1]) >= MIN_GARDEN_M,
            side_gardens_m,
            has_neighbour_on_right: self.built.contains(next_door),
            ..paved
        })
    }

    fn yard(self, wall: Segment, most_m: f64) -> Option<Yard> {
        let depth_m = Some(self.free_before_m(wall, 2.0 * most_m.min(MAX_YARD_M)) / 2.0)
            .filter(|&depth_m| depth_m > MIN_YARD_M)?;
        let (behind, inset) = (wall.outward() * (depth_m - INSET_M), wall.direction() * INSET_M);
        let [left, right] = [wall.to - inset, wall.from + inset];
        Some(Yard { corners: self.on_ground([left, right, right + behind, left + behind], 0.0)? })
    }
}
