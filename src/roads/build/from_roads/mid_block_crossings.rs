//! Cuts a map's streets at the crossings between their junctions. Each becomes a junction of two arms, so that drivers
//! are admitted over it by the same rule as over any other crossing.

use std::ops::Range;

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashSet;

use super::section::{RoadSection, SIGN_REACH_M, cut_at_new_nodes};
use crate::geom::Polyline;
use crate::roads::{MAX_STREET_SPEED_M_S, NodeSign, Road, RoadClass, RoadStructure};

/// Each arm is trimmed by this much, which leaves room for the stripes.
pub(super) const CROSSING_TRIM_M: f64 = 2.25;
/// A cut leaves at least this much road on each side for each lane, to queue and change lanes in.
const MIN_PIECE_PER_LANE_M: f64 = 40.0;

/// Returns the new nodes.
pub(super) fn cut_at_crossings(
    sections: &mut Vec<RoadSection>,
    node_signs: &mut Vec<Option<NodeSign>>,
    (crossings, roads): (&[DVec2], &[(&Road, Polyline)]),
) -> Range<usize> {
    let (places, first_node): (FxHashSet<I64Vec2>, _) =
        (crossings.iter().copied().map(place_key).collect(), node_signs.len());
    // A restriction knows the sections on its way by the map's nodes at their ends, which a piece lacks.
    let restrictions = roads.iter().flat_map(|(road, _)| &road.restrictions);
    let via_nodes: FxHashSet<i64> =
        restrictions.filter(|it| it.nodes.len() > 3).flat_map(|it| it.nodes.iter().copied()).collect();
    for index in (0..sections.len()).filter(|_| !places.is_empty()) {
        let is_via =
            sections[index].map_ends.iter().all(|end| end.last_node_ids.is_some_and(|[_, id]| via_nodes.contains(&id)));
        let cuts_m = crossings_along_m(&sections[index], &places);
        if !cuts_m.is_empty() && !is_via {
            cut_at_new_nodes(sections, node_signs, index, &cuts_m);
        }
    }
    first_node..node_signs.len()
}

fn place_key(place: DVec2) -> I64Vec2 {
    (place * 10.0).round().as_i64vec2()
}

fn crossings_along_m(section: &RoadSection, places: &FxHashSet<I64Vec2>) -> Vec<f64> {
    let (road, mut cuts_m) = (section.road, Vec::new());
    let is_street = road.class < RoadClass::Trunk && road.speed_limit_m_s <= MAX_STREET_SPEED_M_S;
    if !road.has_any_pavement().unwrap_or(is_street)
        || road.roundabout
        || road.single_track_width_m.is_some()
        || road.given.is_some()
    {
        return cuts_m;
    }
    let piece_m = MIN_PIECE_PER_LANE_M * f64::from(road.lanes_forward.max(road.lanes_backward));
    // A sign with no direction belongs to the nearer end of its section, which must stay the same.
    let [mut first_m, from_end_m] =
        [0, 1].map(|end| section.sign_before(end).map_or(piece_m, |_| piece_m.max(2.0 * SIGN_REACH_M)));
    for (point, &along_m) in section.line.points().iter().zip(section.line.distances_m()) {
        if (first_m..section.line.length_m() - from_end_m).contains(&along_m)
            && places.contains(&place_key(point.truncate()))
            && is_straight_at(&section.line, along_m)
            && section.structure_at(along_m).structure == RoadStructure::Ground
        {
            cuts_m.push(along_m);
            first_m = along_m + piece_m;
        }
    }
    cuts_m
}

/// A junction on a bend would be driven on a tighter curve than the road's own.
fn is_straight_at(line: &Polyline, along_m: f64) -> bool {
    const REACH_M: f64 = 10.0;
    const MAX_TURN_RAD: f64 = 0.12;
    let turn_rad = |offset_m: f64| line.direction_at(along_m).angle_to(line.direction_at(along_m + offset_m)).abs();
    turn_rad(-REACH_M) + turn_rad(REACH_M) < MAX_TURN_RAD
}
