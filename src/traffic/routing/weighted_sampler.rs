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

/// The guide table has one entry for this many edges.
const EDGES_PER_GUIDE: usize = 4;

pub(crate) struct WeightedSampler {
    /// A set of edges in the order of their ids, each with the running total of the weights up to and including its own.
    entries: Vec<(f64, EdgeId)>,
    /// For each multiple of `guide_step_m`, the number of entries whose totals are less. It spares a draw a binary search.
    guide: Vec<u32>,
    guide_step_m: f64,
}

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
        let entries: Vec<_> = network.edges.ids().filter(|&edge| is_eligible(edge)).map(entry).collect();
        let steps = entries.len().div_ceil(EDGES_PER_GUIDE).max(1);
        let guide_step_m = (total_m / steps as f64).max(f64::MIN_POSITIVE);
        let entries_under = |step: usize| entries.partition_point(|entry| entry.0 < step as f64 * guide_step_m) as u32;
        Self { guide: (0..=steps).map(entries_under).collect(), guide_step_m, entries }
    }

    /// Draws an edge of one region, or of the whole network.
    pub(crate) fn draw(&self, region: Option<&RegionRanges>, random: &mut Rng) -> Option<EdgeId> {
        let entries_before = |index: usize| self.entries.partition_point(|(_, edge)| edge.index() < index);
        let [first, end] = region.map_or([0, self.entries.len()], |region| {
            [region.edges.indices().start, region.edges.indices().end].map(entries_before)
        });
        let from_m = self.entries[..first].last().map_or(0.0, |entry| entry.0);
        let drawn_m = from_m + (self.entries[first..end].last()?.0 - from_m) * random.f64();
        let guided = self.guide[(drawn_m / self.guide_step_m) as usize] as usize;
        self.entries[guided.clamp(first, end)..end].iter().find(|entry| entry.0 >= drawn_m).map(|entry| entry.1)
    }
}
