//! Decides what lies along each side of each link: a pavement, a parking bay, a bus stop, and a crossing at either end.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use crate::geom::{Aabb, CrossingMarking, GridIndex, Id, IdVec, Support};
use crate::roads::build::survey::StreetSurvey;
use crate::roads::lane_graph::LaneGraph;
use crate::roads::network::{Link, LinkId, LinkIndex, LinkSide};
use crate::roads::streetside::cross_section::{
    MIN_SPACES_IN_ROW, PAVEMENT_WIDTH_M, SPACE_LENGTH_M, is_street, lane_edge_point,
};
use crate::roads::{BusLanes, Road, RoadClass, RoadShape, RoadSide, Side};

/// The first and the last space keep this far from a junction, so that turning vehicles clear them.
const SPACES_TO_JUNCTION_M: f64 = 13.0;
/// On a tighter bend the spaces on the inside would be too short.
const MIN_PARKING_RADIUS_M: f64 = 70.0;
/// A bus swings out of its lane this far before and after such a bend.
const SPACES_TO_BEND_M: f64 = 12.0;
/// A mapped building may stand this far into the pavement behind a bay, and is then drawn cut back.
const TOLERATED_INTRUSION_M: f64 = 0.8;
const BUS_STOP_SPACING_M: f64 = 300.0;
/// The nose of a bus at a stop is at least this far from the start of its link, and from the end.
const BUS_STOP_MARGINS_M: [f64; 2] = [26.0, 16.0];
/// A mapped stop is at the shelter, and the nose of the bus halts this far beyond it.
const SHELTER_TO_NOSE_M: f64 = 4.0;
/// A mapped stop belongs to a road within this distance. One as near as the second is on the road, and serves both sides.
const STOP_REACH_M: f64 = 20.0;
const ON_CENTRE_LINE_M: f64 = 1.0;
const SAME_ROAD_COSINE: f64 = 0.8;
/// A mapped crossing belongs to a link within this distance, and is painted at the link's end if that is as near as the
/// second.
const CROSSING_REACH_M: f64 = 10.0;
const CROSSING_TO_END_M: f64 = 25.0;
/// A crossing that lies further than this to the side of a link is over another way, such as a cycle track.
const CROSSING_ASIDE_M: f64 = 4.0;
const CELL_M: f64 = 32.0;

/// `roads` has the road of each link.
pub(super) fn furnish(graph: &mut LaneGraph, roads: &IdVec<LinkId, &Road>, survey: StreetSurvey) {
    let (links, drive_on) = (&mut graph.links, graph.drive_on);
    let stated: Vec<[RoadSide; 2]> = links.enumerated().map(|(id, link)| stated_sides(link, roads[id])).collect();
    for (link, stated) in links.iter_mut().zip(&stated) {
        link.sides = stated.map(|side| LinkSide { has_pavement: side.has_pavement, ..LinkSide::default() });
    }
    widen_for_parking(links, (roads, &stated), survey, drive_on);
    if survey.bus_stops.is_empty() {
        let on_routes = links.iter_mut().zip(roads.iter()).filter(|(_, road)| road.is_bus_route);
        on_routes.for_each(|(link, _)| space_out_bus_stops(link, drive_on));
    }
    if !(survey.bus_stops.is_empty() && survey.crossings.is_empty()) {
        let index = LinkIndex::new(links);
        survey.bus_stops.iter().for_each(|&place| add_mapped_bus_stop(links, &index, place, drive_on));
        survey.crossings.iter().for_each(|&crossing| mark_crossing(links, &index, crossing));
    }
}

/// A road's sides as seen along one of its links, which may run against it.
fn stated_sides(link: &Link, road: &Road) -> [RoadSide; 2] {
    let [left, right] = road.sides;
    let is_reversed = || {
        let line = road.centre_line();
        let along_m = link.centre.nearest(line.point_at(line.length_m() / 2.0).truncate()).0;
        let on_road_m = line.nearest(link.centre.point_at(along_m).truncate()).0;
        link.centre.direction_at(along_m).dot(line.direction_at(on_road_m)) < 0.0
    };
    if left != right && is_reversed() { [right, left] } else { [left, right] }
}

/// Whether vehicles drive next to one side of a link in the direction that lets them stop there.
fn has_kerb_lane(link: &Link, side: Side, drive_on: Side) -> bool {
    side == drive_on || link.backward.is_some()
}

fn widen_for_parking(
    links: &mut IdVec<LinkId, Link>,
    (roads, stated): (&IdVec<LinkId, &Road>, &[[RoadSide; 2]]),
    survey: StreetSurvey,
    drive_on: Side,
) {
    let is_wanted = |id: LinkId, side: Side| {
        let (link, stated) = (&links[id], stated[id.index()][side as usize]);
        let is_usual = link.highway == Some("residential")
            && link.given.is_none()
            && !link.private
            && stated.has_pavement != Some(false);
        stated.has_parking.unwrap_or(is_usual)
            && is_street(link)
            && has_kerb_lane(link, side, drive_on)
            && link.single_track_width_m.is_none()
            && link.bus_lanes == [BusLanes::default(); 2]
    };
    let is_mapped = |id: LinkId| matches!(roads[id].shape, RoadShape::Mapped { .. });
    let needs_room = links.ids().any(|id| is_mapped(id) && Side::BOTH.into_iter().any(|side| is_wanted(id, side)));
    let centres = needs_room.then(|| CentreLineGrid::of(links));
    let fit = |id: LinkId| {
        let (link, centres) = (&links[id], centres.as_ref().filter(|_| is_mapped(id)));
        let along_m = link.centre.distances_m();
        let is_bend = |&at: &usize| link.centre.curvature(at).abs() * MIN_PARKING_RADIUS_M >= 1.0;
        let bends_m = LazyCell::new(|| Vec::from_iter((0..along_m.len()).filter(is_bend).map(|at| along_m[at])));
        Side::BOTH.map(|side| {
            if !is_wanted(id, side) {
                return None;
            }
            let has_room = |at: usize| {
                let next_bend_m =
                    bends_m.get(bends_m.partition_point(|&bend_m| bend_m < along_m[at] - SPACES_TO_BEND_M));
                link.support[at] == Support::Ground
                    && next_bend_m.is_none_or(|&bend_m| bend_m > along_m[at] + SPACES_TO_BEND_M)
                    && centres.is_none_or(|it| it.leave_room((id, link), (side, at), survey))
            };
            // Buildings are placed along a generated street as if it had one width.
            fit_bay(link, has_room).filter(|bay| bay.has_room_throughout || is_mapped(id))
        })
    };
    let fitted: Vec<_> = (0..links.len()).into_par_iter().map(LinkId::from_index).map(fit).collect();
    for (side, bay) in links.iter_mut().flat_map(|link| &mut link.sides).zip(fitted.into_iter().flatten()) {
        side.is_widened = bay.as_ref().is_some_and(|bay| bay.has_room_throughout);
        side.parking_m = bay.map(|bay| bay.spaces_m);
    }
}

struct FittedBay {
    spaces_m: Range<f64>,
    /// Whether the link has the room for a bay from end to end.
    has_room_throughout: bool,
}

/// The longest stretch of a link that has room for a whole number of spaces. `has_room` is asked about the points of
/// the centre line.
fn fit_bay(link: &Link, has_room: impl Fn(usize) -> bool) -> Option<FittedBay> {
    let (along_m, length_m) = (link.centre.distances_m(), link.centre.length_m());
    if length_m < 2.0 * SPACES_TO_JUNCTION_M + MIN_SPACES_IN_ROW as f64 * SPACE_LENGTH_M {
        return None;
    }
    let points: Vec<Option<f64>> = (0..along_m.len()).map(|at| has_room(at).then_some(along_m[at])).collect();
    // The kerb steps out between the two points before the first space, and back between the two after the last.
    let step_m = 2.0 * along_m[1];
    let stretches = points.split(Option::is_none).filter_map(|run| {
        let [first_m, last_m] = [(*run.first()?)? + step_m, (*run.last()?)? - step_m];
        Some(first_m.max(SPACES_TO_JUNCTION_M)..last_m.min(length_m - SPACES_TO_JUNCTION_M))
    });
    let Range { start, end } = stretches.max_by(|a, b| (a.end - a.start).total_cmp(&(b.end - b.start)))?;
    let (spaces, margin_m) = (((end - start) / SPACE_LENGTH_M).floor(), (end - start) % SPACE_LENGTH_M / 2.0);
    (spaces >= MIN_SPACES_IN_ROW as f64)
        .then(|| FittedBay { spaces_m: start + margin_m..end - margin_m, has_room_throughout: !points.contains(&None) })
}

/// A point of a link's centre line.
struct CentrePoint {
    position: DVec2,
    link: LinkId,
    along_m: f64,
    half_width_m: f64,
}

struct CentreLineGrid(GridIndex<Vec<CentrePoint>>);

impl CentreLineGrid {
    /// Another carriageway is at least this far from the back of the pavement, so that it can have a bay too.
    const OTHER_ROAD_M: f64 = LinkSide::BAY_DEPTH_M + PAVEMENT_WIDTH_M;
    const WIDEST_HALF_ROAD_M: f64 = 9.0;
    /// A link that comes back beside itself from this far along counts as another road.
    const DOUBLING_BACK_M: f64 = 20.0;

    fn of(links: &IdVec<LinkId, Link>) -> Self {
        let mut grid = GridIndex::new(CELL_M);
        for (id, link) in links.enumerated() {
            for (at, point) in link.centre.points().iter().enumerate() {
                let (position, along_m) = (point.truncate(), link.centre.distances_m()[at]);
                grid.insert(position, CentrePoint { position, link: id, along_m, half_width_m: link.half_width_m(at) });
            }
        }
        Self(grid)
    }

    /// Whether a bay and its pavement beside a centre-line point would be clear of all buildings and, except near the
    /// link's own junctions, of all other roads.
    fn leave_room(&self, (id, link): (LinkId, &Link), (side, at): (Side, usize), survey: StreetSurvey) -> bool {
        let edge = lane_edge_point(link, at, side);
        let out = |distance_m: f64| edge.position.truncate() + edge.outward * distance_m;
        let back = out(Self::OTHER_ROAD_M);
        let is_near_road = || {
            let mut near = self.0.items_near_box(Aabb::around(back, Self::OTHER_ROAD_M + Self::WIDEST_HALF_ROAD_M));
            near.any(|it| {
                (it.link != id || (it.along_m - edge.along_m).abs() > Self::DOUBLING_BACK_M)
                    && it.position.distance_squared(back) < (Self::OTHER_ROAD_M + it.half_width_m).powi(2)
            })
        };
        let is_by_junction = edge.along_m.min(link.centre.length_m() - edge.along_m) < SPACES_TO_JUNCTION_M;
        !((survey.is_built_on)(out(Self::OTHER_ROAD_M - TOLERATED_INTRUSION_M)) || !is_by_junction && is_near_road())
    }
}

fn can_have_bus_stop(link: &Link) -> bool {
    link.centre.length_m() > BUS_STOP_MARGINS_M.iter().sum()
        && link.class < RoadClass::Motorway
        && !(link.roundabout || link.private || link.is_stub)
        && link.single_track_width_m.is_none()
}

/// A stop takes the place of that side's parking, and the pavement is built out to the lane there.
fn add_bus_stop(link: &mut Link, side: Side, shelter_m: f64, drive_on: Side) {
    let length_m = link.centre.length_m();
    let driven_m = |along_m: f64| if side == drive_on { along_m } else { length_m - along_m };
    let nose_m = driven_m(
        (driven_m(shelter_m) + SHELTER_TO_NOSE_M).clamp(BUS_STOP_MARGINS_M[0], length_m - BUS_STOP_MARGINS_M[1]),
    );
    if has_kerb_lane(link, side, drive_on) && link.support[link.point_index_at(nose_m)] == Support::Ground {
        let side = &mut link.sides[side as usize];
        (side.bus_stop_m, side.parking_m) = (Some(nose_m), None);
    }
}

/// A link is chosen by its place alone, so that it keeps its stops whatever else is loaded or edited.
fn space_out_bus_stops(link: &mut Link, drive_on: Side) {
    let middle_m = link.centre.length_m() / 2.0;
    let hash =
        rustc_hash::FxBuildHasher.hash_one((link.centre.point_at(middle_m).truncate() / 8.0).round().as_i64vec2());
    if is_street(link)
        && can_have_bus_stop(link)
        && fastrand::Rng::with_seed(hash).f64() * BUS_STOP_SPACING_M < link.untrimmed_length_m
    {
        Side::BOTH.into_iter().for_each(|side| add_bus_stop(link, side, middle_m, drive_on));
    }
}

fn add_mapped_bus_stop(links: &mut IdVec<LinkId, Link>, index: &LinkIndex, place: DVec2, drive_on: Side) {
    let nearest = [|_: &Link| true, can_have_bus_stop]
        .map(|is_wanted: fn(&Link) -> bool| index.nearest(links, place, STOP_REACH_M, is_wanted));
    let [Some(own), Some(position)] = nearest else { return };
    // A stop on a link that cannot have one may move along its road, but not round a corner.
    let [own_direction, direction] = [&own, &position].map(|it| links[it.link].centre.direction_at(it.along_m));
    if own_direction.dot(direction).abs() < SAME_ROAD_COSINE {
        return;
    }
    let link = &mut links[position.link];
    let offset = place - link.centre.point_at(position.along_m).truncate();
    let left_m = link.centre.direction_at(position.along_m).perp_dot(offset);
    for side in Side::BOTH.into_iter().filter(|side| left_m * side.sign() > -ON_CENTRE_LINE_M) {
        add_bus_stop(link, side, position.along_m, drive_on);
    }
}

fn mark_crossing(links: &mut IdVec<LinkId, Link>, index: &LinkIndex, (place, marking): (DVec2, CrossingMarking)) {
    if let Some(position) = index.nearest(links, place, CROSSING_REACH_M, |link| !link.roundabout) {
        let link = &mut links[position.link];
        let to_ends_m = [position.along_m, link.centre.length_m() - position.along_m];
        let end = usize::from(to_ends_m[1] < to_ends_m[0]);
        let offset = place - link.centre.point_at(position.along_m).truncate();
        let is_on_road = link.centre.direction_at(position.along_m).perp_dot(offset).abs() < CROSSING_ASIDE_M;
        link.crossings[end] =
            link.crossings[end].max((is_on_road && to_ends_m[end] < CROSSING_TO_END_M).then_some(marking));
    }
}
