//! Cuts the network into plots of ground, and finds the pairs of them whose vehicles might touch.

use glam::{DVec2, IVec2, Vec2};

use crate::geom::Id;
use crate::roads::HEADROOM_M;
use crate::roads::build::from_lanes::sweep::{Footprint, RUN_UP_M};
use crate::roads::network::{Junction, JunctionId, Link, LinkId, NetworkTables, Size};

const PIECE_M: f64 = 16.0;
const CELL_M: f64 = 40.0;
/// Beyond a carriageway's edge: a vehicle at the kerb, and for each unit of curvature a swinging nose.
const OVERHANG_M: f64 = 0.8;
const SWING_M2: f64 = 32.0;
/// From a connector to the furthest corner of a vehicle on it.
const BODY_REACH_M: f64 = 8.0;
/// The pieces that start this near a junction's mouth were swept when its stop lines were set.
const SURVEYED_M: f64 = 9.0;

#[derive(Clone, Copy)]
pub(super) enum Use {
    /// Between two shares of the link's length.
    Link(LinkId, [f64; 2]),
    Junction(JunctionId),
}

pub(super) struct Plot {
    pub used_by: Use,
    pub centre: DVec2,
    /// About `centre`. A junction's is a square round the circle that really bounds it.
    bounds: Footprint,
    heights_m: [f32; 2],
}

impl Plot {
    fn of_link(id: LinkId, link: &Link, shares: [f64; 2]) -> Self {
        let (points, last) = (link.centre.points(), link.centre.points().len() - 1);
        let (first, end) = ((shares[0] * last as f64) as usize, ((shares[1] * last as f64).ceil() as usize).min(last));
        let [from, to] = shares.map(|share| link.centre.point_at(share * link.centre.length_m()));
        let (centre, axis) = (from.midpoint(to).truncate(), (to - from).truncate().normalize_or(DVec2::X));
        // A nose swings wide for a bend that its axle is still on, a bus's length away.
        let reach = (BODY_REACH_M * last as f64 / link.centre.length_m()) as usize;
        let bends =
            (first.saturating_sub(reach)..=last.min(end + reach)).map(|index| link.centre.curvature(index).abs());
        let curvature = bends.fold(0.0, f64::max);
        let half_width_m = (first..=end).map(|index| link.half_width_m(index)).fold(0.0, f64::max);
        let sag_m =
            points[first..=end].iter().map(|point| axis.perp_dot(point.truncate() - centre).abs()).fold(0.0, f64::max);
        let across_m = half_width_m + OVERHANG_M + (SWING_M2 * curvature).min(4.0);
        let half_length_m = from.distance(to) / 2.0 + across_m * (curvature * PIECE_M / 2.0).min(1.0);
        let bounds = Footprint {
            centre: Vec2::ZERO,
            axis: axis.as_vec2(),
            half_length_m: half_length_m as f32,
            half_width_m: (across_m + sag_m) as f32,
        };
        let heights_m = [from.z.min(to.z) as f32 - 1.0, from.z.max(to.z) as f32 + 1.0];
        Self { used_by: Use::Link(id, shares), centre, bounds, heights_m }
    }

    fn of_junction(network: &NetworkTables, id: JunctionId, junction: &Junction) -> Self {
        let points = || junction.connectors.iter().flat_map(|id| network.paths.points(&network.connectors[id].path));
        let (least, most) =
            points().fold((DVec2::MAX, DVec2::MIN), |(a, b), at| (a.min(at.truncate()), b.max(at.truncate())));
        let centre = least.midpoint(most);
        let radius_m2 = points().map(|point| point.truncate().distance_squared(centre)).fold(0.0, f64::max);
        let radius_m = (radius_m2.sqrt() + BODY_REACH_M) as f32;
        let bounds = Footprint { centre: Vec2::ZERO, axis: Vec2::X, half_length_m: radius_m, half_width_m: radius_m };
        Self { used_by: Use::Junction(id), centre, bounds, heights_m: [junction.centre.z as f32; 2] }
    }

    pub(super) fn bounds_from(&self, origin: DVec2) -> Footprint {
        Footprint { centre: (self.centre - origin).as_vec2(), ..self.bounds }
    }

    fn cells(&self) -> [IVec2; 2] {
        let Footprint { axis, half_length_m, half_width_m, .. } = self.bounds;
        let reach = (axis.abs() * half_length_m + axis.perp().abs() * half_width_m).as_dvec2();
        [self.centre - reach, self.centre + reach].map(|corner| (corner / CELL_M).floor().as_ivec2())
    }

    /// Junctions come first, so `other` is one only if this is.
    fn may_touch(&self, other: &Self, network: &NetworkTables) -> bool {
        if self.heights_m[0] - other.heights_m[1] > HEADROOM_M || other.heights_m[0] - self.heights_m[1] > HEADROOM_M {
            return false;
        }
        let (theirs, radius_m) = (other.bounds_from(self.centre), self.bounds.half_length_m);
        match (self.used_by, other.used_by) {
            (Use::Junction(junction), Use::Link(link, shares)) => {
                let link = &network.links[link];
                let from_mouth_m = [shares[0], 1.0 - shares[1]].map(|share| share * link.centre.length_m());
                let surveyed = (0..2).any(|end| {
                    link.junctions[end] == junction && from_mouth_m[end] < SURVEYED_M && !outreaches(network, link, end)
                });
                let local = Vec2::new(theirs.centre.dot(theirs.axis), theirs.centre.perp_dot(theirs.axis)).abs();
                let outside = (local - Vec2::new(theirs.half_length_m, theirs.half_width_m)).max(Vec2::ZERO);
                !surveyed && outside.length() < radius_m
            }
            (Use::Junction(_), Use::Junction(_)) => theirs.centre.length() < radius_m + theirs.half_length_m,
            (Use::Link(own, own_shares), Use::Link(link, shares)) if own == link => {
                let between_m = (shares[0] - own_shares[1]) * network.links[link].centre.length_m();
                between_m > PIECE_M / 2.0 && self.bounds.overlaps(&theirs)
            }
            (Use::Link(..), _) => self.bounds.overlaps(&theirs),
        }
    }
}

/// Whether the junction at one end sweeps a link as far as its survey looked, and so perhaps further.
fn outreaches(network: &NetworkTables, link: &Link, end: usize) -> bool {
    let envelope = Size::Heavy.envelope();
    link.ways().any(|way| {
        let is_incoming = (way == link.forward) == (end == 1);
        network.ways[way].lanes.iter().map(|lane| &network.lanes[lane]).any(|lane| match is_incoming {
            true => lane.path.length_m - lane.stop_m + envelope.front_m > RUN_UP_M,
            false => lane.clear_m + envelope.rear_m > RUN_UP_M,
        })
    })
}

pub(super) fn cut(network: &NetworkTables) -> Vec<Plot> {
    let junctions = network.junctions.enumerated().filter(|(_, junction)| !junction.connectors.is_empty());
    let mut plots: Vec<Plot> = junctions.map(|(id, junction)| Plot::of_junction(network, id, junction)).collect();
    for (index, link) in network.links.iter().enumerate().filter(|(_, link)| !link.private) {
        let count = (link.centre.length_m() / PIECE_M).ceil().max(1.0);
        let shares = (0..count as u32).map(|rank| [rank, rank + 1].map(|at| f64::from(at) / count));
        plots.extend(shares.map(|shares| Plot::of_link(LinkId::from_index(index), link, shares)));
    }
    plots
}

pub(super) fn near_pairs<'a>(network: &NetworkTables, plots: &'a [Plot]) -> Vec<[&'a Plot; 2]> {
    let spans: Vec<[IVec2; 2]> = plots.iter().map(Plot::cells).collect();
    let mut entries: Vec<([i32; 2], u32)> = Vec::with_capacity(3 * plots.len());
    for (index, [low, high]) in spans.iter().enumerate() {
        entries.extend((low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| ([x, y], index as u32))));
    }
    entries.sort_unstable();
    let mut pairs = Vec::new();
    for cell in entries.chunk_by(|a, b| a.0 == b.0) {
        for (rank, &(at, a)) in cell.iter().enumerate() {
            for (a, b) in cell[rank + 1..].iter().map(|entry| (a as usize, entry.1 as usize)) {
                // Two plots that share several cells are compared in the first.
                if spans[a][0].max(spans[b][0]).to_array() == at && plots[a].may_touch(&plots[b], network) {
                    pairs.push([&plots[a], &plots[b]]);
                }
            }
        }
    }
    pairs
}
