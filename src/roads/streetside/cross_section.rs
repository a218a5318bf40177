//! The cross-section of a street beyond its lanes: a parking bay, the kerb and the pavement.
//!
//! Where a street has bays, the back of its pavement runs straight, and the kerb steps in and out. So the pavement is
//! widest at the corners.

use std::ops::Range;

use glam::{DVec2, DVec3, FloatExt};

use crate::geom::{Polyline, Support};
use crate::roads::network::{ApproachControl, Arm, Junction, JunctionKind, Link};
use crate::roads::{MAX_STREET_SPEED_M_S, Network, RoadClass};

pub(crate) const KERB_HEIGHT_M: f64 = 0.12;
pub(crate) const PAVEMENT_WIDTH_M: f64 = 2.2;
pub(crate) const SPACE_LENGTH_M: f64 = 6.5;
/// The middle of a crossing lies this far inside its arm's mouth.
pub(crate) const CROSSING_INSET_M: f64 = 2.0;
/// A street with bays has points no further apart than this, and its kerb steps out round a bay between two of them.
pub(in crate::roads) const BAY_TAPER_M: f64 = 3.0;
/// The first and the last space keep this far from a junction, so that turning vehicles clear them.
const SPACES_TO_JUNCTION_M: f64 = 13.0;
/// A car needs two free spaces behind its own to drive in.
const MIN_SPACES: f64 = 4.0;
/// On a tighter bend the spaces on the inside would be too short.
const MIN_PARKING_RADIUS_M: f64 = 70.0;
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
}

/// Moves a point horizontally by `distance_m` times `direction`.
pub(in crate::roads) fn shifted(point: DVec3, direction: DVec2, distance_m: f64) -> DVec3 {
    point + (direction * distance_m).extend(0.0)
}

/// Whether a link is a street: minor and slow enough to have kerbs and pavements.
pub(in crate::roads) fn is_street(link: &Link) -> bool {
    link.class < RoadClass::Trunk && link.speed_limit_m_s <= MAX_STREET_SPEED_M_S
}

/// Whether people may walk beside a link. It depends on the network alone, so the traffic needs no land cover.
pub(in crate::roads) fn has_walkways(network: &Network, link: &Link) -> bool {
    let meets_side_street = || {
        let mut arms = link.junctions.iter().flat_map(|&junction| &network.junctions[junction].arms);
        arms.any(|arm| {
            network.links[arm.link].class == RoadClass::Residential || arm.approach == ApproachControl::Signal
        })
    };
    let is_built_up =
        || link.highway.is_none() || link.untrimmed_length_m < LONGEST_TOWN_BLOCK_M && meets_side_street();
    link.has_pavements.unwrap_or_else(|| is_street(link) && (link.class == RoadClass::Residential || is_built_up()))
}

/// Whether a zebra crossing is painted across an arm that has pavements.
pub(in crate::roads) fn has_zebra(network: &Network, junction: &Junction, arm: &Arm) -> bool {
    let is_main = |arm: &Arm| network.links[arm.link].class >= RoadClass::Secondary;
    match junction.kind {
        JunctionKind::Signals | JunctionKind::AllWayStop => true,
        JunctionKind::Priority => arm.approach != ApproachControl::Free && junction.arms.iter().any(is_main),
        _ => false,
    }
}

/// The stretch of a centre line that parking spaces can fill, which holds a whole number of them.
pub(in crate::roads) fn fit_parking_m(centre: &Polyline, support: &[Support]) -> Option<Range<f64>> {
    let spaces = ((centre.length_m() - 2.0 * SPACES_TO_JUNCTION_M) / SPACE_LENGTH_M).floor();
    let margin_m = (centre.length_m() - spaces * SPACE_LENGTH_M) / 2.0;
    let fits = spaces >= MIN_SPACES
        && support.iter().all(|&support| support == Support::Ground)
        && centre.peak_curvature() * MIN_PARKING_RADIUS_M < 1.0;
    fits.then_some(margin_m..centre.length_m() - margin_m)
}

/// The point at the edge of the lanes beside a link's centre-line point `at`. `side` is the offset to the left, in half
/// widths of the carriageway.
pub(in crate::roads) fn lane_edge_point(link: &Link, at: usize, side: f64) -> KerbPoint {
    let outward = link.centre.tangent(at).perp() * side;
    let position = shifted(link.centre.points()[at], outward, link.half_width_m(at));
    KerbPoint { position, outward, along_m: link.centre.distances_m()[at], extra_width_m: link.bay_depth_m() }
}

/// The point of the kerb beside a link's centre-line point `at`, which is behind any parking bay.
pub(in crate::roads) fn kerb_point(link: &Link, at: usize, side: f64) -> KerbPoint {
    let edge = lane_edge_point(link, at, side);
    let Some(spaces_m) = &link.parking_m else { return edge };
    let is_in_bay = (spaces_m.start - edge.along_m).max(edge.along_m - spaces_m.end) <= BAY_TAPER_M;
    let depth_m = if is_in_bay { Link::BAY_DEPTH_M } else { 0.0 };
    KerbPoint {
        position: shifted(edge.position, edge.outward, depth_m),
        extra_width_m: Link::BAY_DEPTH_M - depth_m,
        ..edge
    }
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
            extra_widths_m: [arm, next].map(|arm| network.links[arm.link].bay_depth_m()),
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

    pub(in crate::roads) fn point_at(&self, along_m: f64) -> KerbPoint {
        let share = along_m / self.line.length_m().max(1e-6);
        KerbPoint {
            position: self.line.point_at(along_m),
            outward: -self.line.direction_at(along_m).perp(),
            along_m,
            extra_width_m: self.extra_widths_m[0].lerp(self.extra_widths_m[1], share),
        }
    }
}
