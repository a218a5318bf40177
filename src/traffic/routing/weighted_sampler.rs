//! Drawing edges at random, in proportion to their lane length and to how busy their roads usually are.

use fastrand::Rng;

use crate::geom::Id;
use crate::roads::network::{EdgeId, RegionRanges};
use crate::roads::{Network, RoadClass};

/// A stub at the rim of an endless world stands for the roads beyond it, and weighs as much as this length of road.
const STUB_WEIGHT_M: f32 = 4000.0;

/// The length of road whose trips a road that leaves the map carries, for each of its lanes. The figures are in about
/// the ratio of the traffic that a lane of each class carries.
fn length_beyond_m(class: RoadClass) -> f32 {
    match class {
        RoadClass::Motorway => 4000.0,
        RoadClass::Trunk => 2500.0,
        RoadClass::Primary => 1500.0,
        RoadClass::Secondary => 800.0,
        RoadClass::Tertiary => 300.0,
        RoadClass::Residential => 0.0,
    }
}

/// A set of edges in the order of their ids, each with the running total of the weights up to and including its own.
pub(crate) struct WeightedSampler(Vec<(f64, EdgeId)>);

impl WeightedSampler {
    /// A gateway is an edge by which traffic enters or leaves the map, and so also stands for the roads beyond.
    pub(crate) fn new(
        network: &Network,
        is_eligible: impl Fn(EdgeId) -> bool,
        is_gateway: impl Fn(EdgeId) -> bool,
    ) -> Self {
        let mut total_m = 0.0;
        let entry = |id: EdgeId| {
            let edge = &network.edges[id];
            let length_m = if network.is_stub(id) {
                STUB_WEIGHT_M
            } else {
                edge.length_m + if is_gateway(id) { length_beyond_m(network.links[edge.link].class) } else { 0.0 }
            };
            total_m += f64::from(length_m * network.links[edge.link].traffic_weight) * edge.lanes.len() as f64;
            (total_m, id)
        };
        Self(network.edges.ids().filter(|&edge| is_eligible(edge)).map(entry).collect())
    }

    /// Draws an edge of one region, or of the whole network.
    pub(crate) fn draw(&self, region: Option<&RegionRanges>, random: &mut Rng) -> Option<EdgeId> {
        let entries_before = |index: usize| self.0.partition_point(|(_, edge)| edge.index() < index);
        let [first, end] = region.map_or([0, self.0.len()], |region| {
            [region.edges.indices().start, region.edges.indices().end].map(entries_before)
        });
        let (entries, from_m) = (&self.0[first..end], self.0[..first].last().map_or(0.0, |entry| entry.0));
        let drawn_m = from_m + (entries.last()?.0 - from_m) * random.f64();
        entries.get(entries.partition_point(|entry| entry.0 < drawn_m)).map(|entry| entry.1)
    }
}
