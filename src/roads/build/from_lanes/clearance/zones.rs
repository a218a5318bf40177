//! Cuts the network into clearance zones, one for each junction and each 16 m of link, and finds the pairs of zones
//! whose vehicles might touch.

use glam::{DVec2, I64Vec2, Vec2};
use smallvec::SmallVec;

use crate::geom::{Aabb, GridIndex, Id};
use crate::roads::EnvelopeSize;
use crate::roads::HEADROOM_M;
use crate::roads::build::from_lanes::sweep::{OrientedBox, RUN_UP_M};
use crate::roads::network::{Junction, JunctionId, Link, LinkId, NetworkTables};

const LINK_ZONE_LENGTH_M: f64 = 16.0;
/// The cell size of the grid in which neighbouring zones are found.
const CELL_M: f64 = 40.0;
/// The distance that a vehicle at the kerb overhangs the carriageway.
const OVERHANG_M: f64 = 0.8;
/// The distance that a vehicle's nose swings beyond the carriageway, for each unit of curvature.
const NOSE_SWING_M2: f64 = 32.0;
/// The distance from a connector to the furthest corner of a vehicle on that connector.
const BODY_REACH_M: f64 = 8.0;
/// A link's zones that start within this distance of a junction were already swept when the stop lines were placed.
const SWEPT_BY_JUNCTION_M: f64 = 9.0;

#[derive(Clone, Copy)]
pub(super) enum ZoneOwner {
    /// The part of a link between two fractions of its length.
    Link(LinkId, [f64; 2]),
    Junction(JunctionId),
}

/// The ground that the vehicles on one junction, or on one short part of a link, can cover.
pub(super) struct ClearanceZone {
    pub owner: ZoneOwner,
    pub centre: DVec2,
    /// The zone's box, relative to `centre`. A junction's zone is really the circle inside this square.
    bounds: OrientedBox,
    heights_m: [f32; 2],
}

impl ClearanceZone {
    fn of_link(id: LinkId, link: &Link, fractions: [f64; 2]) -> Self {
        let (points, last) = (link.centre.points(), link.centre.points().len() - 1);
        let (first, end) =
            ((fractions[0] * last as f64) as usize, ((fractions[1] * last as f64).ceil() as usize).min(last));
        let [from, to] = fractions.map(|fraction| link.centre.point_at(fraction * link.centre.length_m()));
        let (centre, axis) = (from.midpoint(to).truncate(), (to - from).truncate().normalize_or(DVec2::X));
        // A bus's nose swings wide while its rear axle is on a bend, so bends within a bus's length of the zone count
        // too.
        let reach = (BODY_REACH_M * last as f64 / link.centre.length_m()) as usize;
        let bends =
            (first.saturating_sub(reach)..=last.min(end + reach)).map(|index| link.centre.curvature(index).abs());
        let curvature = bends.fold(0.0, f64::max);
        let half_width_m = (first..=end).map(|index| link.half_width_m(index)).fold(0.0, f64::max);
        let sag_m =
            points[first..=end].iter().map(|point| axis.perp_dot(point.truncate() - centre).abs()).fold(0.0, f64::max);
        let across_m = half_width_m + OVERHANG_M + (NOSE_SWING_M2 * curvature).min(4.0);
        let half_length_m = from.distance(to) / 2.0 + across_m * (curvature * LINK_ZONE_LENGTH_M / 2.0).min(1.0);
        let bounds = OrientedBox {
            centre: Vec2::ZERO,
            axis: axis.as_vec2(),
            half_length_m: half_length_m as f32,
            half_width_m: (across_m + sag_m) as f32,
        };
        let heights_m = [from.z.min(to.z) as f32 - 1.0, from.z.max(to.z) as f32 + 1.0];
        Self { owner: ZoneOwner::Link(id, fractions), centre, bounds, heights_m }
    }

    fn of_junction(network: &NetworkTables, id: JunctionId, junction: &Junction) -> Self {
        let points = || junction.connectors.iter().flat_map(|id| network.paths.points(&network.connectors[id].path));
        let centre = Aabb::from_points(points().map(|point| point.truncate())).centre();
        let radius_m2 = points().map(|point| point.truncate().distance_squared(centre)).fold(0.0, f64::max);
        let radius_m = (radius_m2.sqrt() + BODY_REACH_M) as f32;
        let bounds = OrientedBox { centre: Vec2::ZERO, axis: Vec2::X, half_length_m: radius_m, half_width_m: radius_m };
        Self { owner: ZoneOwner::Junction(id), centre, bounds, heights_m: [junction.centre.z as f32; 2] }
    }

    pub(super) fn bounds_from(&self, origin: DVec2) -> OrientedBox {
        OrientedBox { centre: (self.centre - origin).as_vec2(), ..self.bounds }
    }

    fn aabb(&self) -> Aabb {
        let OrientedBox { axis, half_length_m, half_width_m, .. } = self.bounds;
        let reach = (axis.abs() * half_length_m + axis.perp().abs() * half_width_m).as_dvec2();
        Aabb::new(self.centre - reach, self.centre + reach)
    }

    /// Whether vehicles in two zones might touch. Junction zones sort first, so `other` is a junction's only if `self`
    /// is.
    fn may_touch(&self, other: &Self, network: &NetworkTables) -> bool {
        if self.heights_m[0] - other.heights_m[1] > HEADROOM_M || other.heights_m[0] - self.heights_m[1] > HEADROOM_M {
            return false;
        }
        let (theirs, radius_m) = (other.bounds_from(self.centre), self.bounds.half_length_m);
        match (self.owner, other.owner) {
            (ZoneOwner::Junction(junction), ZoneOwner::Link(link, fractions)) => {
                let link = &network.links[link];
                let from_mouth_m = [fractions[0], 1.0 - fractions[1]].map(|fraction| fraction * link.centre.length_m());
                let surveyed = (0..2).any(|end| {
                    link.junctions[end] == junction
                        && from_mouth_m[end] < SWEPT_BY_JUNCTION_M
                        && !sweeps_may_extend_further(network, link, end)
                });
                let local = Vec2::new(theirs.centre.dot(theirs.axis), theirs.centre.perp_dot(theirs.axis)).abs();
                let outside = (local - Vec2::new(theirs.half_length_m, theirs.half_width_m)).max(Vec2::ZERO);
                !surveyed && outside.length() < radius_m
            }
            (ZoneOwner::Junction(_), ZoneOwner::Junction(_)) => {
                theirs.centre.length() < radius_m + theirs.half_length_m
            }
            (ZoneOwner::Link(own, own_shares), ZoneOwner::Link(link, fractions)) if own == link => {
                let between_m = (fractions[0] - own_shares[1]) * network.links[link].centre.length_m();
                between_m > LINK_ZONE_LENGTH_M / 2.0 && self.bounds.overlaps(&theirs)
            }
            (ZoneOwner::Link(..), _) => self.bounds.overlaps(&theirs),
        }
    }
}

/// Whether the stop or clear lines at one end of a link lie at the limit of the junction's sweeps, and so may be too
/// near.
fn sweeps_may_extend_further(network: &NetworkTables, link: &Link, end: usize) -> bool {
    let envelope = EnvelopeSize::Heavy.envelope();
    link.edges().any(|edge| {
        let is_incoming = (edge == link.forward) == (end == 1);
        network.edges[edge].lanes.iter().map(|lane| &network.lanes[lane]).any(|lane| match is_incoming {
            true => lane.path.length_m - lane.stop_line_m + envelope.front_m > RUN_UP_M,
            false => lane.clear_line_m + envelope.rear_m > RUN_UP_M,
        })
    })
}

pub(super) fn cut_into_zones(network: &NetworkTables) -> Vec<ClearanceZone> {
    let junctions = network.junctions.enumerated().filter(|(_, junction)| !junction.connectors.is_empty());
    let mut zones: Vec<ClearanceZone> =
        junctions.map(|(id, junction)| ClearanceZone::of_junction(network, id, junction)).collect();
    for (index, link) in network.links.iter().enumerate().filter(|(_, link)| !link.private) {
        let count = (link.centre.length_m() / LINK_ZONE_LENGTH_M).ceil().max(1.0);
        let fractions = (0..count as u32).map(|rank| [rank, rank + 1].map(|at| f64::from(at) / count));
        zones.extend(fractions.map(|fractions| ClearanceZone::of_link(LinkId::from_index(index), link, fractions)));
    }
    zones
}

/// Finds the pairs of zones whose vehicles might touch.
pub(super) fn near_pairs<'a>(network: &NetworkTables, zones: &'a [ClearanceZone]) -> Vec<[&'a ClearanceZone; 2]> {
    let mut grid = GridIndex::<SmallVec<[u32; 6]>>::new(CELL_M);
    zones.iter().zip(0..).for_each(|(zone, index)| grid.insert_in_box(zone.aabb(), index));
    let first_cells: Vec<I64Vec2> = zones.iter().map(|zone| grid.cell_of(zone.aabb().min)).collect();
    // The order of the pairs decides which of two equally important paths is closed, so cells are sorted by position.
    let mut cells: Vec<_> = grid.iter().collect();
    cells.sort_unstable_by_key(|(cell, _)| cell.to_array());
    let mut pairs = Vec::new();
    for (cell, in_cell) in cells {
        for (rank, &a) in in_cell.iter().enumerate() {
            for (a, b) in in_cell[rank + 1..].iter().map(|&b| (a as usize, b as usize)) {
                // Two zones that share several cells are compared only in the first shared cell.
                if first_cells[a].max(first_cells[b]) == cell && zones[a].may_touch(&zones[b], network) {
                    pairs.push([&zones[a], &zones[b]]);
                }
            }
        }
    }
    pairs
}
