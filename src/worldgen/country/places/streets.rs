//! Fits a street pattern to the land: keeps the segments that can be built and reached, and makes roads of them.

use std::f64::consts::TAU;
use std::hash::BuildHasher;

use fastrand::Rng;
use glam::{DVec2, DVec3};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use super::street_patterns::{StreetLayout, StreetRank, lay_out_streets};
use crate::geom::{Polyline, Segment, catmull_rom};
use crate::roads::Road;
use crate::scenery::Park;
use crate::terrain::Clearing;
use crate::worldgen::country::draft::RegionDraft;
use crate::worldgen::country::place::{PlaceRank, PopulatedPlace};
use crate::worldgen::country::road_types::{RoadType, roundabout_ring, roundabout_road};
use crate::worldgen::country::routing::{DesignStandard, Port, ROAD_CLEARANCE_RADIUS_M};
use crate::worldgen::street_names::street_name;

const MAX_STREET_GRADE: f64 = 0.085;
const MAX_CORNER_SLOPE: f64 = 0.22;
const MIN_SEGMENT_LENGTH_M: f64 = 56.0;
/// The least distance between two streets that do not meet.
const MIN_STREET_GAP_M: f64 = 42.0;
/// The least angle between two streets that meet.
const MIN_JUNCTION_ANGLE_RAD: f64 = 0.95;
/// The radius of an ordinary roundabout, and of the roundabout at the centre of a radial pattern.
const ROUNDABOUT_RADII_M: [f64; 2] = [20.0, 36.0];
const ROUNDABOUT_PROBABILITY: f64 = 0.3;
/// The distance from a street that is cleared of woods and crops: the depth of a lot and its back garden.
const CLEARING_RADIUS_M: f64 = 46.0;

/// A place with its streets, the ports where country roads may join them, and the clearings along them.
pub(crate) struct StreetPlan {
    pub place: PopulatedPlace,
    pub roads: Vec<Road>,
    pub ports: Vec<Port>,
    pub clearings: Vec<Clearing>,
}

/// The piece of a street line from one corner to the next.
#[derive(Clone, Copy)]
struct StreetSegment {
    line: usize,
    ends: [usize; 2],
    street_rank: StreetRank,
}

fn street_type(rank: PlaceRank, street_rank: StreetRank) -> RoadType {
    match (rank, street_rank) {
        (PlaceRank::City, StreetRank::Main) => RoadType::AVENUE,
        (PlaceRank::City, StreetRank::Through) | (PlaceRank::Town, StreetRank::Main) => RoadType::HIGH_STREET,
        (PlaceRank::City, StreetRank::Side) => RoadType::SIDE_STREET,
        (PlaceRank::Hamlet, StreetRank::Main) => RoadType { busyness: 2.0, ..RoadType::THROUGH_STREET },
        (_, StreetRank::Main) | (PlaceRank::Town, StreetRank::Through) => RoadType::THROUGH_STREET,
        _ => RoadType { busyness: 1.2, ..RoadType::SIDE_STREET },
    }
}

/// The height of a street at a point, which is smoother than the land and clear of any water near by.
fn street_height_m(draft: &RegionDraft, at: DVec2) -> f64 {
    const STREET_WATER_CLEARANCE_M: f64 = 2.2;
    let around = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|direction| at + direction * 16.0);
    let land_m = around.map(|at| draft.terrain.height_m(at)).iter().sum::<f64>() / 4.0;
    if draft.terrain.is_wet(at, 14.0) {
        land_m.max(draft.terrain.height_m(at) + STREET_WATER_CLEARANCE_M)
    } else {
        land_m
    }
}

/// Lays out the streets of a place. Returns `None` if too few can be built, or if none leads out of the place.
pub(super) fn lay_streets(draft: &mut RegionDraft, mut place: PopulatedPlace, rng: &mut Rng) -> Option<StreetPlan> {
    let layout = lay_out_streets(place.pattern, place.centre, place.radius_m, &draft.terrain, rng);
    let (segments, gaps) = buildable_segments(draft, &layout, &place, rng);
    let segments = largest_connected_part(segments, layout.corners.len());
    let block_m2 = 110.0 * 85.0;
    if (segments.len() as f64) < (0.45 * TAU / 2.0 * place.radius_m.powi(2) / block_m2).max(2.0) {
        return None;
    }
    let rings_m = choose_roundabout_radii_m(draft, &layout, &segments, place.rank, rng);
    let (mut roads, mut ends) = (Vec::new(), Vec::new());
    for run in segments.chunk_by(|a, b| a.line == b.line && a.ends[1] == b.ends[0] && rings_m[a.ends[1]] == 0.0) {
        let corners: Vec<usize> =
            [run[0].ends[0]].into_iter().chain(run.iter().map(|segment| segment.ends[1])).collect();
        let line = street_line(draft, &layout, &corners, &rings_m);
        let road_type = street_type(place.rank, run[0].street_rank);
        let name = street_name(FxBuildHasher.hash_one(&place.name), run[0].line, road_type.class);
        roads.push(road_type.road_along(&line, &draft.terrain, Some(&format!("{name}, {}", place.name))));
        draft.occupancy.reserve_all_heights(line.points().iter().copied(), ROAD_CLEARANCE_RADIUS_M);
        let penalty_m = [500.0, 200.0, 0.0][run[0].street_rank as usize];
        let tips = [
            (corners[0], line.first(), -line.direction_at(0.0)),
            (corners[run.len()], line.last(), line.direction_at(f64::MAX)),
        ];
        ends.extend(tips.into_iter().filter(|tip| rings_m[tip.0] == 0.0).map(|(_, at, outward)| Port {
            position: at,
            outward,
            penalty_m,
        }));
    }
    let islands = layout.corners.iter().zip(&rings_m).filter(|(_, radius_m)| **radius_m > 0.0);
    roads.extend(
        islands
            .clone()
            .map(|(&centre, &radius_m)| {
                roundabout_ring(centre, radius_m, draft.drive_on, |at| street_height_m(draft, at))
            })
            .map(|ring| roundabout_road(&ring, &draft.terrain)),
    );

    // A street that was left out makes a double block. Some of the double blocks nearest the centre become parks.
    let mut double_blocks: Vec<DVec2> = gaps.into_iter().filter(|&at| !draft.terrain.is_wet(at, 16.0)).collect();
    double_blocks.sort_by(|a, b| a.distance(place.centre).total_cmp(&b.distance(place.centre)));
    let (count, radius_m) = [(0, 0.0), (1, 34.0), (2, 50.0), (7, 58.0)][place.rank as usize];
    place.parks = double_blocks.into_iter().step_by(3).take(count).map(|centre| Park { centre, radius_m }).collect();
    place.parks.extend(islands.map(|(&centre, radius_m)| Park { centre, radius_m: radius_m * 0.6 }));

    let leads_out = |port: &Port| {
        let way_out = [1.0, 1.6, 2.4, 3.4]
            .map(|share| port.position.lerp(port.approach_point(&DesignStandard::COUNTRY), share).truncate());
        way_out.into_iter().all(|at| draft.occupancy.is_free(at)) && port.has_buildable_approach(&draft.terrain)
    };
    let ports: Vec<Port> = ends.into_iter().filter(leads_out).collect();
    let along = |segment: &StreetSegment| {
        [0.0, 0.33, 0.67, 1.0].map(|share| layout.corners[segment.ends[0]].lerp(layout.corners[segment.ends[1]], share))
    };
    let clearings =
        segments.iter().flat_map(along).map(|centre| Clearing { centre, radius_m: CLEARING_RADIUS_M }).collect();
    (!ports.is_empty()).then_some(StreetPlan { place, roads, ports, clearings })
}

/// The segments that can be built, in the order of their lines, and the middles of the segments that were left out at
/// random.
fn buildable_segments(
    draft: &RegionDraft,
    layout: &StreetLayout,
    place: &PopulatedPlace,
    rng: &mut Rng,
) -> (Vec<StreetSegment>, Vec<DVec2>) {
    let lobes = [2.0, 3.0, 5.0].map(|count| (count, rng.f64() * TAU));
    // A place extends farther along its main streets.
    let is_within = |at: DVec2, street_rank: StreetRank| {
        let (offset, reach) = (at - place.centre, [0.88, 0.95, 1.15][street_rank as usize]);
        let lobed =
            lobes.iter().map(|(count, phase)| 0.2 / count * (count * offset.to_angle() + phase).sin()).sum::<f64>();
        offset.length() < place.radius_m * (reach + lobed) && draft.region.distance_inside_m(at) > 200.0
    };
    let is_buildable =
        |at: DVec2| !draft.terrain.is_wet(at, 16.0) && draft.terrain.gradient(at, 20.0).length() < MAX_CORNER_SLOPE;
    let mut wanted = Vec::new();
    let mut gaps = Vec::new();
    for (line, plan) in layout.lines.iter().enumerate() {
        for &ends in plan.corners.array_windows() {
            let ([from, to], street_rank) = (ends.map(|corner| layout.corners[corner]), plan.street_rank);
            if ![from, to].into_iter().all(|at| is_within(at, street_rank) && is_buildable(at)) {
                continue;
            }
            let between = || (0..=12).map(|step| from.lerp(to, f64::from(step) / 12.0));
            let heights_m: Vec<f64> = between().step_by(6).map(|at| street_height_m(draft, at)).collect();
            let is_gentle =
                heights_m.array_windows().all(|[a, b]| (a - b).abs() < MAX_STREET_GRADE * from.distance(to) / 2.0);
            // Side streets never bridge a river.
            let wet = between().filter(|&at| draft.terrain.is_wet(at, 12.0)).count();
            let can_be_built = is_gentle
                && wet <= if street_rank > StreetRank::Side { 7 } else { 0 }
                && between().all(|at| draft.occupancy.is_free(at));
            match can_be_built && from.distance(to) > MIN_SEGMENT_LENGTH_M {
                true if street_rank == StreetRank::Side && rng.f64() < plan.gap_share => gaps.push(from.midpoint(to)),
                true => wanted.push(StreetSegment { line, ends, street_rank }),
                false => {}
            }
        }
    }
    // Where two segments would be too close, the segment of the higher rank stays.
    let mut order: Vec<usize> = (0..wanted.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(wanted[index].street_rank));
    let mut kept: Vec<usize> = Vec::new();
    for index in order {
        if kept.iter().all(|&other| !are_too_close(layout, [wanted[index], wanted[other]])) {
            kept.push(index);
        }
    }
    kept.sort_unstable();
    (kept.into_iter().map(|index| wanted[index]).collect(), gaps)
}

/// For each corner, the radius of its roundabout, or zero if it has none.
fn choose_roundabout_radii_m(
    draft: &RegionDraft,
    layout: &StreetLayout,
    segments: &[StreetSegment],
    rank: PlaceRank,
    rng: &mut Rng,
) -> Vec<f64> {
    let mut arms: Vec<Vec<StreetSegment>> = vec![Vec::new(); layout.corners.len()];
    segments.iter().for_each(|&segment| segment.ends.into_iter().for_each(|corner| arms[corner].push(segment)));
    let radius_m = |(corner, arms): (usize, &Vec<StreetSegment>)| {
        let is_roomy = |arm: &StreetSegment| layout.corners[arm.ends[0]].distance(layout.corners[arm.ends[1]]) > 75.0;
        let suits = |arm: &StreetSegment| {
            arm.street_rank > StreetRank::Side && street_type(rank, arm.street_rank).lanes == [1, 1] && is_roomy(arm)
        };
        let is_level = || draft.terrain.gradient(layout.corners[corner], 24.0).length() < 0.05;
        match arms.len() {
            3.. if layout.hub == Some(corner) => ROUNDABOUT_RADII_M[1],
            4 if rank >= PlaceRank::Town
                && arms.iter().all(suits)
                && is_level()
                && rng.f64() < ROUNDABOUT_PROBABILITY =>
            {
                ROUNDABOUT_RADII_M[0]
            }
            _ => 0.0,
        }
    };
    arms.iter().enumerate().map(radius_m).collect()
}

/// The centre line of a street through `corners`, which stops at the ring of any roundabout at its ends.
fn street_line(draft: &RegionDraft, layout: &StreetLayout, corners: &[usize], rings_m: &[f64]) -> Polyline {
    let last = corners.len() - 1;
    let mut points: Vec<DVec3> = corners.iter().map(|&corner| layout.corners[corner].extend(0.0)).collect();
    let is_closed = corners[0] == corners[last] && rings_m[corners[0]] == 0.0;
    for (end, inner) in [(0, 1), (last, last - 1)] {
        points[end] = points[end].move_towards(layout.corners[corners[inner]].extend(0.0), rings_m[corners[end]]);
    }
    let mut curve = catmull_rom(&points[..points.len() - usize::from(is_closed)], is_closed, 1.5);
    if curve.len() == 2 {
        curve = Polyline::new(curve).even_points(4.0).collect();
    } else if is_closed {
        curve.pop();
        curve.push(curve[0]);
    }
    Polyline::new(curve.into_iter().map(|at| at.with_z(street_height_m(draft, at.truncate()))).collect())
}

fn are_too_close(layout: &StreetLayout, pair: [StreetSegment; 2]) -> bool {
    let [[a, b], [c, d]] = pair.map(|segment| segment.ends.map(|corner| layout.corners[corner]));
    if a.midpoint(b).distance_squared(c.midpoint(d)) > 200.0 * 200.0 {
        return false;
    }
    match [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)].into_iter().find(|(own, _, other, _)| own == other) {
        Some((shared, own, _, other)) => (own - shared).angle_to(other - shared).abs() < MIN_JUNCTION_ANGLE_RAD,
        None => {
            let is_near =
                |(at, from, to): (DVec2, DVec2, DVec2)| Segment::new(from, to).distance_m(at) < MIN_STREET_GAP_M;
            Segment::new(a, b).intersection(Segment::new(c, d)).is_some()
                || [(a, c, d), (b, c, d), (c, a, b), (d, a, b)].into_iter().any(is_near)
        }
    }
}

fn largest_connected_part(mut segments: Vec<StreetSegment>, corners: usize) -> Vec<StreetSegment> {
    let (mut same, mut sizes) = (UnionFind::new(corners), vec![0; corners]);
    for segment in &segments {
        same.union(segment.ends[0], segment.ends[1]);
    }
    segments.iter().for_each(|segment| sizes[same.find(segment.ends[0])] += 1);
    let largest = (0..corners).max_by_key(|&corner| sizes[corner]);
    segments.retain(|segment| Some(same.find(segment.ends[0])) == largest);
    segments
}
