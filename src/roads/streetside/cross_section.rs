//! The cross-section of a street beyond its lanes: a parking bay, the kerb and the pavement.
//!
//! Where a street has room for a bay from end to end, the back of its pavement runs straight, and the kerb steps in and
//! out. So the pavement is widest at the corners. Round a shorter bay, the whole pavement steps out.

use std::ops::Range;

use glam::{DVec2, DVec3, FloatExt};

use crate::geom::{Polyline, Support};
use crate::roads::network::{ApproachControl, Arm, Junction, JunctionKind, Link, LinkSide};
use crate::roads::{MAX_STREET_SPEED_M_S, Network, RoadClass, Side};

pub(crate) const KERB_HEIGHT_M: f64 = 0.12;
pub(crate) const PAVEMENT_WIDTH_M: f64 = 2.2;
pub(crate) const SPACE_LENGTH_M: f64 = 6.5;
/// A car needs two free spaces behind its own to drive in, and one ahead to drive out.
pub(crate) const MIN_SPACES_IN_ROW: usize = 4;
/// The middle of a crossing lies this far inside its arm's mouth.
pub(crate) const CROSSING_INSET_M: f64 = 2.0;
/// Where a kerb is dropped, the pavement rises to its full height over this distance.
pub(crate) const KERB_RAMP_M: f64 = 0.7;
/// The distance from the kerb to a pole.
pub(in crate::roads) const POLE_SETBACK_M: f64 = 0.35;
/// A bus shelter lies between these distances behind the place where the nose of a bus halts.
pub(in crate::roads) const SHELTER_BEHIND_NOSE_M: Range<f64> = 2.2..6.2;
const LAMP_SPACING_M: f64 = 34.0;
const SIDE_STREET_LAMP_SPACING_M: f64 = 44.0;
/// A map's main street is taken to be built up if its junctions are no further apart than this.
const LONGEST_TOWN_BLOCK_M: f64 = 350.0;

/// A point on the side of a carriageway. Along a list of these points, the carriageway lies on the left.
#[derive(Clone, Copy)]
pub(in crate::roads) struct KerbPoint {
    pub position: DVec3,
    pub outward: DVec2,
    pub along_m: f64,
    /// The width that the pavement has here beyond the usual.
    pub extra_width_m: f64,
    /// The share of its height by which the kerb is dropped here.
    pub drop: f64,
}

/// Moves a point horizontally by `distance_m` times `direction`.
pub(in crate::roads) fn shifted(point: DVec3, direction: DVec2, distance_m: f64) -> DVec3 {
    point + (direction * distance_m).extend(0.0)
}

/// Whether a link is a street: minor and slow enough to have kerbs and pavements.
pub(in crate::roads) fn is_street(link: &Link) -> bool {
    link.class < RoadClass::Trunk && link.speed_limit_m_s <= MAX_STREET_SPEED_M_S
}

/// Whether people may walk on one side of a link. It depends on the network alone, so the traffic needs no land cover.
pub(in crate::roads) fn has_walkway(network: &Network, link: &Link, side: Side) -> bool {
    let arms = || link.junctions.iter().flat_map(|&junction| &network.junctions[junction].arms);
    let meets_side_street = || {
        arms().any(|arm| {
            network.links[arm.link].class == RoadClass::Residential || arm.approach == ApproachControl::Signal
        })
    };
    let is_built_up = || {
        link.highway.is_none()
            || link.untrimmed_length_m < LONGEST_TOWN_BLOCK_M
                && (meets_side_street() || arms().any(|arm| has_mapped_crossing(network, arm)))
    };
    link.side(side)
        .has_pavement
        .unwrap_or_else(|| is_street(link) && (link.class == RoadClass::Residential || is_built_up()))
}

/// The end of its link that an arm is: 0 for the link's first point, and 1 for its last.
pub(super) fn end_of(network: &Network, arm: &Arm) -> usize {
    usize::from(arm.outgoing != Some(network.links[arm.link].forward))
}

/// The two sides that a junction's corner joins, from one arm's left to the next arm's right, each with its link.
pub(in crate::roads) fn corner_sides<'a>(network: &'a Network, arms: [&Arm; 2]) -> [(&'a Link, Side); 2] {
    [0, 1].map(|rank| (&network.links[arms[rank].link], Side::BOTH[rank ^ end_of(network, arms[rank])]))
}

/// Whether a corner has a pavement. One that ends at a street goes round the corner, to where that can be crossed.
pub(in crate::roads) fn is_corner_paved(sides: [(&Link, Side); 2], is_paved: impl Fn(&Link, Side) -> bool) -> bool {
    let paved = sides.map(|(link, side)| is_paved(link, side));
    paved.contains(&true) && (0..2).all(|rank| paved[rank] || is_street(sides[rank].0))
}

fn has_mapped_crossing(network: &Network, arm: &Arm) -> bool {
    network.links[arm.link].crossings[end_of(network, arm)].is_some()
}

/// Whether a zebra crossing is painted across an arm that has pavements.
pub(in crate::roads) fn has_zebra(network: &Network, junction: &Junction, arm: &Arm) -> bool {
    let is_main = |arm: &Arm| network.links[arm.link].class >= RoadClass::Secondary;
    match junction.kind {
        JunctionKind::DeadEnd | JunctionKind::Merge => false,
        _ if has_mapped_crossing(network, arm) => true,
        JunctionKind::Signals | JunctionKind::AllWayStop => true,
        JunctionKind::Priority => arm.approach != ApproachControl::Free && junction.arms.iter().any(is_main),
        JunctionKind::Bend | JunctionKind::Roundabout => false,
    }
}

/// Whether people may cross an arm that has pavements, on a zebra or not.
pub(in crate::roads) fn has_crossing(network: &Network, junction: &Junction, arm: &Arm) -> bool {
    let is_plain_road = matches!(junction.kind, JunctionKind::DeadEnd | JunctionKind::Bend | JunctionKind::Merge);
    !network.links[arm.link].roundabout && (!is_plain_road || has_zebra(network, junction, arm))
}

/// The point at the edge of the lanes beside a link's centre-line point `at`.
pub(in crate::roads) fn lane_edge_point(link: &Link, at: usize, side: Side) -> KerbPoint {
    let outward = link.centre.tangent(at).perp() * side.sign();
    let position = shifted(link.centre.points()[at], outward, link.half_width_m(at));
    KerbPoint {
        position,
        outward,
        along_m: link.centre.distances_m()[at],
        extra_width_m: link.side(side).widening_m(),
        drop: 0.0,
    }
}

/// The point at the edge of the lanes at any distance along a link.
pub(in crate::roads) fn lane_edge_at(link: &Link, along_m: f64, side: Side) -> KerbPoint {
    let nearest = lane_edge_point(link, link.point_index_at(along_m), side);
    let position =
        shifted(link.centre.point_at(along_m), nearest.outward, link.half_width_m(link.point_index_at(along_m)));
    KerbPoint { position, along_m, ..nearest }
}

/// The point of the kerb beside a link's centre-line point `at`, which is behind any parking bay. The kerb steps out
/// round a bay between two points.
pub(in crate::roads) fn kerb_point(link: &Link, at: usize, side: Side) -> KerbPoint {
    let edge = lane_edge_point(link, at, side);
    let spacing_m = link.centre.distances_m()[1];
    let is_beside =
        |spaces_m: &Range<f64>| (spaces_m.start - edge.along_m).max(edge.along_m - spaces_m.end) < spacing_m;
    match link.side(side).parking_m.as_ref().is_some_and(is_beside) {
        true => KerbPoint {
            position: shifted(edge.position, edge.outward, LinkSide::BAY_DEPTH_M),
            extra_width_m: 0.0,
            ..edge
        },
        false => edge,
    }
}

/// The point of the kerb at any distance along a link.
pub(in crate::roads) fn kerb_at(link: &Link, along_m: f64, side: Side) -> KerbPoint {
    let segment = link.centre.segment_at(along_m);
    let [before, after] = [segment, segment + 1].map(|at| kerb_point(link, at, side));
    let share = f64::inverse_lerp(before.along_m, after.along_m, along_m).clamp(0.0, 1.0);
    KerbPoint { position: before.position.lerp(after.position, share), along_m, ..before }
}

/// Spaces points evenly along a link, with half a space at each end. Yields the number and the centre-line index of each.
pub(in crate::roads) fn evenly_spaced_points(link: &Link, spacing_m: f64) -> impl Iterator<Item = (u32, usize)> {
    let count = (link.centre.length_m() / spacing_m).round();
    (0..count as u32)
        .map(move |rank| (rank, link.point_index_at((f64::from(rank) + 0.5) / count * link.centre.length_m())))
}

/// The centre-line index and the side of each of a street's lamps. None stands where a bus halts.
pub(in crate::roads) fn lamp_places(link: &Link) -> impl Iterator<Item = (usize, Side)> {
    const CLEAR_OF_STOP_M: f64 = 7.0;
    let spacing_m = if link.class == RoadClass::Residential { SIDE_STREET_LAMP_SPACING_M } else { LAMP_SPACING_M };
    evenly_spaced_points(link, spacing_m).map(|(rank, at)| (at, Side::BOTH[rank as usize % 2])).filter(|&(at, side)| {
        link.side(side).bus_stop_m.is_none_or(|stop_m| (stop_m - link.centre.distances_m()[at]).abs() > CLEAR_OF_STOP_M)
    })
}

/// The places on top of a street's kerbs that have room for a tree, each with the direction away from the road. They are
/// in line with the lamps, so nobody walks there, and they hide no signal and no bus stop.
pub(crate) fn tree_places(network: &Network, link: &Link) -> Vec<(DVec3, DVec2)> {
    const SPACING_M: f64 = 12.0;
    const CLEAR_OF_JUNCTION_M: f64 = 14.0;
    const CLEAR_OF_LAMP_M: f64 = 4.5;
    const CLEAR_OF_STOP_M: f64 = 12.0;
    let (along_m, lamps) = (link.centre.distances_m(), Vec::from_iter(lamp_places(link)));
    let has_room = |&(at, side): &(usize, Side)| {
        let is_clear_of = |other_m: f64, by_m: f64| (other_m - along_m[at]).abs() > by_m;
        link.support[at] == Support::Ground
            && [0.0, link.centre.length_m()].into_iter().all(|end_m| is_clear_of(end_m, CLEAR_OF_JUNCTION_M))
            && link.side(side).bus_stop_m.is_none_or(|stop_m| is_clear_of(stop_m, CLEAR_OF_STOP_M))
            && lamps.iter().all(|lamp| lamp.1 != side || is_clear_of(along_m[lamp.0], CLEAR_OF_LAMP_M))
    };
    let sides = Side::BOTH.into_iter().filter(|&side| has_walkway(network, link, side));
    let places = sides.flat_map(|side| evenly_spaced_points(link, SPACING_M).map(move |(_, at)| (at, side)));
    let kerbs = places.filter(has_room).map(|(at, side)| kerb_point(link, at, side));
    kerbs
        .map(|kerb| (shifted(kerb.position, kerb.outward, POLE_SETBACK_M) + DVec3::Z * KERB_HEIGHT_M, kerb.outward))
        .collect()
}

/// The kerb from one arm of a junction to the next.
pub(in crate::roads) struct JunctionCorner<'a> {
    pub arms: [&'a Arm; 2],
    pub line: Polyline,
    extra_widths_m: [f64; 2],
}

impl<'a> JunctionCorner<'a> {
    pub(in crate::roads) fn all(network: &'a Network, junction: &'a Junction) -> impl Iterator<Item = Self> {
        let pairs = junction.arms.iter().zip(junction.arms.iter().cycle().skip(1));
        pairs.zip(&junction.kerbs).map(|((arm, next), kerb)| Self {
            arms: [arm, next],
            line: Polyline::new(kerb.clone()),
            extra_widths_m: corner_sides(network, [arm, next]).map(|(link, side)| link.side(side).widening_m()),
        })
    }

    /// The kerb's own points. The two ends are square to the arms, to meet the links' borders.
    pub(in crate::roads) fn points(&self) -> Vec<KerbPoint> {
        let last = self.line.points().len() - 1;
        let point = |at: usize| {
            let outward = match at {
                0 => self.arms[0].outward.perp(),
                _ if at == last => -self.arms[1].outward.perp(),
                _ => -self.line.tangent(at).perp(),
            };
            KerbPoint { outward, ..self.point_at(self.line.distances_m()[at]) }
        };
        (0..=last).map(point).collect()
    }

    /// The kerb's points, with those that it takes to drop the kerb at each end that has a crossing.
    pub(in crate::roads) fn points_with_drops(&self, has_crossing: [bool; 2]) -> Vec<KerbPoint> {
        /// A kerb is fully dropped within the first distance of a crossing's middle, and not at all beyond the second.
        const DROP_REACH_M: [f64; 2] = [1.1, 1.8];
        let ([full_m, none_m], length_m) = (DROP_REACH_M, self.line.length_m());
        let ends = [CROSSING_INSET_M, length_m - CROSSING_INSET_M].into_iter().zip(has_crossing);
        let middles_m = ends.filter(|it| it.1 && length_m > CROSSING_INSET_M + none_m).map(|it| it.0);
        let breaks_m = middles_m.clone().flat_map(|at_m| [-none_m, -full_m, full_m, none_m].map(|by_m| at_m + by_m));
        let mut points = self.points();
        points.extend(breaks_m.map(|along_m| self.point_at(along_m)));
        points.sort_by(|a, b| a.along_m.total_cmp(&b.along_m));
        for point in &mut points {
            let to_middle_m = middles_m.clone().map(|at_m| (at_m - point.along_m).abs()).fold(none_m, f64::min);
            point.drop = f64::inverse_lerp(none_m, full_m, to_middle_m).min(1.0);
        }
        points
    }

    pub(in crate::roads) fn point_at(&self, along_m: f64) -> KerbPoint {
        let share = along_m / self.line.length_m().max(1e-6);
        KerbPoint {
            position: self.line.point_at(along_m),
            outward: -self.line.direction_at(along_m).perp(),
            along_m,
            extra_width_m: self.extra_widths_m[0].lerp(self.extra_widths_m[1], share),
            drop: 0.0,
        }
    }
}
