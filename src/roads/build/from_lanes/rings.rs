//! Finds the ring of each roundabout, and decides whether vehicles may queue on the ring.

use petgraph::unionfind::UnionFind;

use crate::geom::Id;
use crate::roads::network::{EdgeId, NetworkTables, RoundaboutRing};

/// Vehicles may not queue on a ring shorter than this, since a vehicle could come to wait for the vehicle behind it.
const MIN_QUEUEING_RING_M: f32 = 90.0;
/// Vehicles may not queue on a ring with fewer junctions than this, since they could wait for each other in a circle.
const MIN_QUEUEING_RING_JUNCTIONS: usize = 4;
/// Vehicles may not queue on a ring whose stop or clear lines lie further than this beyond the ends of their lanes.
const RING_OVERLAP_M: f32 = 2.0;

/// Records every ring, and marks its lanes.
///
/// On a long single-lane ring, vehicles may stand between junctions that are too close together to hold them. A short
/// ring must be crossed without stopping. Any other ring is treated as an ordinary street.
pub(super) fn find_rings(network: &mut NetworkTables) {
    let on_ring = |edge: EdgeId| network.links[network.edges[edge].link].roundabout;
    let mut same = UnionFind::new(network.edges.len());
    let mut lengths_m = Vec::new();
    for (id, edge) in network.edges.enumerated().filter(|&(id, _)| on_ring(id)) {
        let onward =
            edge.movements.iter().map(|movement| &network.movements[movement]).find(|movement| on_ring(movement.to));
        if let Some(onward) = onward {
            same.union(id.index(), onward.to.index());
        }
        lengths_m.push((id, edge.length_m + onward.map_or(0.0, |onward| onward.length_m)));
    }
    let ring_of = |entry: &(EdgeId, f32)| same.find(entry.0.index());
    lengths_m.sort_by_key(ring_of);
    for edges in lengths_m.chunk_by(|a, b| ring_of(a) == ring_of(b)) {
        let length_m = edges.iter().map(|edge| edge.1).sum();
        let ring = network.rings.push(RoundaboutRing { length_m });
        let lanes = || edges.iter().flat_map(|edge| network.edges[edge.0].lanes.iter());
        let in_file = lanes().map(|lane| &network.lanes[lane]).all(|lane| {
            lane.index == 0
                && lane.stop_line_m > -RING_OVERLAP_M
                && lane.clear_line_m < lane.path.length_m + RING_OVERLAP_M
        });
        let is_plain = in_file && length_m >= MIN_QUEUEING_RING_M && edges.len() >= MIN_QUEUEING_RING_JUNCTIONS;
        for lane in lanes() {
            let lane = &mut network.lanes[lane];
            (lane.ring, lane.keep_clear) = (is_plain.then_some(ring), length_m < MIN_QUEUEING_RING_M);
        }
    }
}
