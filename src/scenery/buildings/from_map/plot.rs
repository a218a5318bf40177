//! Invents the plot round a mapped home. It reaches half way to each neighbour, and all the way to a pavement.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3};

use super::doors::may_face_footway;
use crate::geom::{Aabb, Segment, encloses, ring_edges};
use crate::scenery::buildings::building::{BoundaryRun, BuildingDescription};
use crate::scenery::buildings::doorways::{MAPPED_REACH_M, walls_with_doors};
use crate::scenery::buildings::forecourt::{BOUNDARY_TO_KERB_M, HALF_PATH_M};
use crate::terrain::{Ground, PolygonSet};

/// A plot reaches this far from its house where nothing stops it, and this far to meet a street.
const USUAL_REACH_M: f64 = 11.0;
const MAX_REACH_M: f64 = 18.0;
/// A longer building is no one home.
const MAX_HOUSE_M: f64 = 70.0;
/// The free ground is probed along lines this far apart.
const PROBE_SPACING_M: f64 = 5.0;
/// The free ground is probed along such a line in steps of this length.
pub(super) const PROBE_STEP_M: f64 = 1.0;
/// Houses that touch share one boundary. Others keep theirs this far short of the middle between them.
const SHORT_OF_MIDDLE_M: f64 = 0.25;
/// The boundary is laid out in pieces of about this length, and then joined into straight runs.
const PIECE_M: f64 = 1.3;
const MAX_RUN_M: f64 = 9.0;
const MIN_RUN_M: f64 = 1.0;
const MIN_TALL_STRETCH_M: f64 = 4.0;
const STRAIGHT_WITHIN_M: f64 = 0.12;
/// There is no room for a boundary between a pavement and a wall that is nearer to it than this.
const MIN_FRONT_M: f64 = 1.3;
/// A run is straight, so it may be no steeper than this.
const MAX_RUN_GRADE: f64 = 0.25;

pub(super) struct Plot<'a> {
    ground: &'a Ground,
    built: &'a PolygonSet,
    outline: &'a [DVec2],
    front: Segment,
    /// The edges of the strips that the roads take, with their pavements.
    road_edges: Vec<Segment>,
    /// The unit vector along the front of the house. The next two fields are measured along it (x) and inward (y).
    along: DVec2,
    extent: Aabb,
    /// For the front, the right, the back and the left, whether the neighbour on that side has the boundary.
    neighbour_has_boundary: [bool; 4],
}

/// A point of a plot's edge.
#[derive(Clone, Copy)]
struct BoundaryPoint {
    at: DVec2,
    is_on_street: bool,
    from_house_m: f64,
}

impl<'a> Plot<'a> {
    /// `front` is a wall of `outline`, and the roads within `heights_m` bound the plot.
    pub(super) fn new(
        (ground, built): (&'a Ground, &'a PolygonSet),
        outline: &'a [DVec2],
        front: Segment,
        heights_m: std::ops::Range<f64>,
    ) -> Option<Self> {
        let along = front.direction();
        let house = Aabb::from_points(outline.iter().map(|&at| DVec2::new(along.dot(at), along.perp_dot(at))));
        if house.size().max_element() > MAX_HOUSE_M {
            return None;
        }
        let area = Aabb::from_points(outline.iter().copied()).expanded(1.5 * MAX_REACH_M);
        let roads = ground.carriageway_outlines(area, BOUNDARY_TO_KERB_M, heights_m);
        let road_edges = roads.iter().flat_map(|corners| ring_edges(corners)).collect();
        let mut plot = Self {
            ground,
            built,
            outline,
            front,
            road_edges,
            along,
            extent: house,
            neighbour_has_boundary: [false; 4],
        };
        // The sides come last, so that they are probed along the gardens too, and keep out of the neighbours'.
        for side in [0, 2, 1, 3] {
            plot.extend(side);
        }
        Some(plot)
    }

    /// The distance from a wall at the back of the house to the back of the plot.
    pub(super) fn depth_behind_m(&self, wall: Segment) -> f64 {
        self.extent.max.y - self.along.perp_dot(wall.midpoint())
    }

    fn corners(&self) -> [DVec2; 4] {
        self.extent.corners().map(|corner| self.along.rotate(corner))
    }

    /// The share of a ray that lies before the first pavement, if it meets one.
    fn share_to_street(&self, ray: Segment) -> Option<f64> {
        self.road_edges.iter().filter_map(|&edge| Some(ray.intersection(edge)?.0)).reduce(f64::min)
    }

    /// Moves one side outward as far as there is room.
    fn extend(&mut self, side: usize) {
        let corners = self.corners();
        let edge = Segment::new(corners[side], corners[(side + 1) % 4]);
        let (outward, probes) = (edge.outward(), (edge.length_m() / PROBE_SPACING_M).ceil());
        let (mut to_neighbour_m, mut meets_street) = (2.0 * MAX_REACH_M, false);
        for rank in 0..probes as u32 {
            let start = edge.from.lerp(edge.to, (f64::from(rank) + 0.5) / probes);
            let to_street_m = self.share_to_street(Segment::new(start, start + outward * MAX_REACH_M));
            let most_m = to_street_m.map_or(2.0 * USUAL_REACH_M, |share| share * MAX_REACH_M).min(to_neighbour_m);
            let steps = (0..(most_m / PROBE_STEP_M) as u32).map(|step| f64::from(step) * PROBE_STEP_M);
            let mut taken = steps.filter(|out_m| self.built.contains(start + outward * (out_m + PROBE_STEP_M / 2.0)));
            (to_neighbour_m, meets_street) =
                (taken.next().unwrap_or(to_neighbour_m), meets_street || to_street_m.is_some());
        }
        let is_shared = to_neighbour_m < PROBE_STEP_M;
        let half_m = to_neighbour_m / 2.0 - if is_shared { 0.0 } else { SHORT_OF_MIDDLE_M };
        let reach_m = half_m.min(if meets_street { MAX_REACH_M } else { USUAL_REACH_M });
        // Of two opposite directions, exactly one has a positive part along this line, which few streets are square to.
        self.neighbour_has_boundary[side] = is_shared && outward.dot(DVec2::new(1.0, 0.37)) > 0.0;
        let moved = DVec2::from_angle(FRAC_PI_2 * (side as f64 - 1.0)).round() * reach_m;
        self.extent = self.extent.including(self.extent.corners()[side] + moved);
    }

    /// The point of the plot's edge on the way from the house to a point of its rectangle.
    fn boundary_point(&self, toward: DVec2) -> BoundaryPoint {
        let on_walls = ring_edges(self.outline).map(|wall| wall.nearest(toward).1);
        let start = on_walls.min_by(|a, b| a.distance_squared(toward).total_cmp(&b.distance_squared(toward)));
        let start = start.unwrap_or(toward);
        let is_in_street = self.ground.distance_to_road(start, BOUNDARY_TO_KERB_M).is_some();
        let share = if is_in_street { Some(0.0) } else { self.share_to_street(Segment::new(start, toward)) };
        let at = start.lerp(toward, share.unwrap_or(1.0));
        BoundaryPoint { at, is_on_street: share.is_some(), from_house_m: at.distance(start) }
    }

    /// The ground that people and cars cross on their way to the building.
    fn gateways(&self, building: &BuildingDescription) -> Vec<[DVec2; 4]> {
        let way_out = |wall: Segment, length_m: f64| {
            let (door, path, aside) = (wall.midpoint(), wall.outward() * length_m, wall.direction() * HALF_PATH_M);
            [door + path - aside, door + path + aside, door + aside, door - aside]
        };
        let is_in_use = |wall: &Segment| {
            let path = Segment::new(wall.midpoint(), wall.midpoint() + wall.outward() * MAPPED_REACH_M);
            self.share_to_street(path).is_some() || may_face_footway(self.built, *wall)
        };
        let to_doors = walls_with_doors(self.outline).filter(is_in_use).map(|wall| way_out(wall, MAPPED_REACH_M));
        let to_doors = to_doors.chain([way_out(self.front, MAX_HOUSE_M)]);
        let forecourt = building.forecourt.iter().flat_map(|it| it.openings_m().map(|across_m| it.strip(across_m)));
        to_doors.chain(forecourt.map(|corners| corners.map(DVec3::truncate))).collect()
    }

    /// The plot's fences, walls or hedges, which leave every path and driveway open.
    pub(super) fn boundary(&self, building: &BuildingDescription) -> Vec<BoundaryRun> {
        let (gateways, mut runs) = (self.gateways(building), Vec::<(Segment, bool)>::new());
        for (edge, neighbour_has_boundary) in ring_edges(&self.corners()).zip(self.neighbour_has_boundary) {
            let pieces = (edge.length_m() / PIECE_M).ceil();
            let points =
                (0..=pieces as u32).map(|rank| self.boundary_point(edge.from.lerp(edge.to, f64::from(rank) / pieces)));
            for &[from, to] in points.collect::<Vec<_>>().array_windows() {
                let (piece, is_on_street) = (Segment::new(from.at, to.at), from.is_on_street && to.is_on_street);
                let has_room = [from, to].iter().all(|it| !it.is_on_street || it.from_house_m > MIN_FRONT_M)
                    && (is_on_street || !neighbour_has_boundary)
                    && self.is_clear(piece, &gateways);
                if has_room {
                    // A boundary can be seen over along a street, and beside a front garden.
                    let is_in_front = building
                        .forecourt
                        .is_some_and(|it| self.along.perp_dot(piece.midpoint() - it.corners[3].truncate()) < 0.0);
                    join_run(&mut runs, piece, is_on_street || is_in_front);
                }
            }
        }
        let runs = Vec::from_iter(runs.into_iter().filter_map(|(run, is_low)| self.on_ground(run, is_low)));
        let stretches = runs.chunk_by(|a, b| a.ends[1].distance(b.ends[0]) < PIECE_M);
        let length_m =
            |stretch: &[BoundaryRun]| stretch.iter().map(|run| run.ends[0].distance(run.ends[1])).sum::<f64>();
        // A short piece belongs beside a gate, but a tall one looks stray.
        let is_kept = |stretch: &&[BoundaryRun]| stretch[0].is_low || length_m(stretch) > MIN_TALL_STRETCH_M;
        stretches.filter(is_kept).flatten().copied().collect()
    }

    fn is_clear(&self, piece: Segment, gateways: &[[DVec2; 4]]) -> bool {
        let (middle, aside) = (piece.midpoint(), piece.outward() * 0.3);
        piece.length_m() < 3.0 * PIECE_M
            && !(self.built.contains(middle + aside) || self.built.contains(middle - aside))
            && self.ground.distance_to_road(middle, BOUNDARY_TO_KERB_M - 0.3).is_none()
            && [piece.from, middle, piece.to].into_iter().all(|at| !gateways.iter().any(|it| encloses(it, at)))
    }

    fn on_ground(&self, run: Segment, is_low: bool) -> Option<BoundaryRun> {
        let ends = [run.from, run.to].map(|at| at.extend(self.ground.height(at, 0.0)));
        let is_wet = [run.from, run.midpoint(), run.to].into_iter().any(|at| self.ground.is_in_mapped_water(at));
        let is_gentle = (ends[1].z - ends[0].z).abs() < MAX_RUN_GRADE * run.length_m();
        (run.length_m() > MIN_RUN_M && is_gentle && !is_wet).then_some(BoundaryRun { ends, is_low })
    }
}

/// Adds a piece to the last run if it goes straight on from there, and otherwise starts a new run.
fn join_run(runs: &mut Vec<(Segment, bool)>, piece: Segment, is_low: bool) {
    let goes_on = |(run, was_low): &&mut (Segment, bool)| {
        let joined = Segment::new(run.from, piece.to);
        *was_low == is_low
            && run.to.distance(piece.from) < STRAIGHT_WITHIN_M
            && joined.length_m() < MAX_RUN_M
            && joined.distance_m(run.to) < STRAIGHT_WITHIN_M
    };
    match runs.last_mut().filter(goes_on) {
        Some((run, _)) => run.to = piece.to,
        None => runs.push((piece, is_low)),
    }
}
