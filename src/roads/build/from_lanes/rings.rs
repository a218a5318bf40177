//! Finds the ring of each roundabout, and decides whether vehicles may queue on the ring.

use petgraph::unionfind::UnionFind;

use crate::geom::Id;
use crate::roads::network::{EdgeId, NetworkTables, RoundaboutRing};

/// Vehicles may not queue on a ring with fewer junctions than this, since they could wait for each other in a circle.
const MIN_QUEUEING_RING_JUNCTIONS: usize = 3;
/// A ring that vehicles may not queue on is crossed without stopping if it is shorter than this.
const MAX_KEPT_CLEAR_RING_M: f32 = 90.0;

/// Vehicles may not queue on a ring if a stop or clear line lies further than this beyond its lane's ends,
/// since a vehicle could then come to wait for the one behind it.
const MAX_OVERLAP_M: f32 = 2.0;

/// One edge of a ring.
struct RingEdge {
    id: EdgeId,
    /// The length of the edge's shortest lane, with that of the turn into the ring's next edge.
    length_m: f32,
    leads_on: bool,
}

/// Records every ring, and marks its lanes.
///
/// A plain ring is whole, and its junctions are distinct and do not overlap. Vehicles may stand on it between junctions
/// that are too close together to hold them. Any other ring is crossed without stopping if it is short, and is otherwise
/// an ordinary street.
pub(super) fn find_rings(network: &mut NetworkTables) {
    let on_ring = |edge: EdgeId| network.links[network.edges[edge].link].roundabout;
    let mut same = UnionFind::new(network.edges.len());
    let mut ring_edges = Vec::new();
    for (id, edge) in network.edges.enumerated().filter(|&(id, _)| on_ring(id)) {
        let onward =
            edge.movements.iter().map(|movement| &network.movements[movement]).find(|movement| on_ring(movement.to));
        if let Some(onward) = onward {
            same.union(id.index(), onward.to.index());
        }
        let lane_m = edge.lanes.iter().map(|lane| network.lanes[lane].path.length_m).fold(f32::MAX, f32::min);
        let length_m = lane_m + onward.map_or(0.0, |onward| onward.length_m);
        ring_edges.push(RingEdge { id, length_m, leads_on: onward.is_some() });
    }
    let ring_of = |edge: &RingEdge| same.find(edge.id.index());
    ring_edges.sort_by_key(ring_of);
    for edges in ring_edges.chunk_by(|a, b| ring_of(a) == ring_of(b)) {
        let length_m = edges.iter().map(|edge| edge.length_m).sum();
        let ring = network.rings.push(RoundaboutRing { length_m });
        let mut lanes =
            edges.iter().flat_map(|edge| network.edges[edge.id].lanes.iter()).map(|lane| &network.lanes[lane]);
        let junctions_overlap = lanes
            .any(|lane| lane.stop_line_m < -MAX_OVERLAP_M || lane.clear_line_m > lane.path.length_m + MAX_OVERLAP_M);
        let mut junctions: Vec<_> = edges.iter().map(|edge| network.junction_before(edge.id)).collect();
        junctions.sort_unstable();
        junctions.dedup();
        let is_plain = junctions.len() == edges.len()
            && edges.len() >= MIN_QUEUEING_RING_JUNCTIONS
            && edges.iter().all(|edge| edge.leads_on)
            && !junctions_overlap;
        for lane in edges.iter().flat_map(|edge| network.edges[edge.id].lanes.iter()) {
            let lane = &mut network.lanes[lane];
            (lane.ring, lane.keep_clear) = (is_plain.then_some(ring), !is_plain && length_m < MAX_KEPT_CLEAR_RING_M);
            // A ring's lanes share their room, and a claim that is made early there would hold up every entry.
            lane.is_short_piece &= !is_plain;
        }
    }
}
