//! Derives the graph that routes are found on from the connectors, and finds the rings.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::geom::{Id, IdRange};
use crate::roads::network::{Approach, Connector, LaneId, Movement, Network, Rank, Ring, WayId};

/// Closes to each size the lanes that it could enter but never leave, and the connectors into them.
pub(super) fn close_traps(network: &mut Network) {
    let mut pending: Vec<LaneId> = network.lanes.ids().collect();
    while let Some(id) = pending.pop() {
        let lane = &network.lanes[id];
        let way = &network.ways[lane.way];
        // A way with no connectors at all leaves the map.
        let leaves_map = way.lanes.iter().all(|lane| network.lanes[lane].connectors.is_empty());
        let onward = lane.connectors.iter().map(|connector| network.connectors[connector].largest).max().flatten();
        if leaves_map || onward >= lane.largest {
            continue;
        }
        let junctions = network.links[way.link].junctions;
        network.lanes[id].largest = onward;
        for connector in junctions.into_iter().flat_map(|junction| network.junctions[junction].connectors.iter()) {
            let connector = &mut network.connectors[connector];
            if connector.to == id && connector.largest > onward {
                connector.largest = onward;
                pending.push(connector.from);
            }
        }
    }
}

/// The mean wait at each kind of approach when traffic is light.
fn usual_wait_s(connector: &Connector) -> f32 {
    let control_s = match connector.approach {
        Approach::Free => 0.0,
        Approach::GiveWay => 3.0,
        Approach::Stop => 6.0,
        Approach::Signal => 8.0,
    };
    control_s + if matches!(connector.rank, Rank::MajorAcross | Rank::MinorAcross) { 3.0 } else { 0.0 }
}

pub(super) fn add_movements(network: &mut Network) {
    for id in network.ways.ids() {
        let way = &network.ways[id];
        let mut movements: Vec<Movement> = Vec::new();
        let connectors = way.lanes.iter().flat_map(|lane| network.lanes[lane].connectors.iter());
        for connector in connectors.map(|id| &network.connectors[id]).filter(|connector| connector.largest.is_some()) {
            let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
            if let Some(known) = movements.iter_mut().find(|movement| movement.to == to.way) {
                known.largest = known.largest.max(connector.largest);
                continue;
            }
            let length_m = connector.path.length_m;
            let middle = network.paths.at(&connector.path, connector.path.length_m / 2.0);
            let speed_m_s = middle.safe_speed_m_s.min(from.speed_limit_m_s.max(to.speed_limit_m_s));
            movements.push(Movement {
                to: to.way,
                junction: connector.junction,
                turn: connector.turn,
                length_m,
                free_time_s: length_m / speed_m_s + usual_wait_s(connector),
                largest: connector.largest,
            });
        }
        let first = network.movements.len();
        for movement in movements {
            network.ways[movement.to].fed = true;
            network.movements.push(movement);
        }
        network.ways[id].movements = IdRange::new(first..network.movements.len());
    }
}

pub(super) fn find_rings(network: &mut Network) {
    let on_ring = |way: WayId| network.links[network.ways[way].link].roundabout;
    let mut same = UnionFind::new(network.ways.len());
    let mut lengths_m = Vec::new();
    for (id, way) in network.ways.enumerated().filter(|&(id, _)| on_ring(id)) {
        let onward =
            way.movements.iter().map(|movement| &network.movements[movement]).find(|movement| on_ring(movement.to));
        if let Some(onward) = onward {
            same.union(id.index(), onward.to.index());
        }
        lengths_m.push((id, way.length_m + onward.map_or(0.0, |onward| onward.length_m)));
    }
    let mut rings = FxHashMap::default();
    for (way, length_m) in lengths_m {
        let ring = *rings.entry(same.find(way.index())).or_insert_with(|| network.rings.push(Ring { length_m: 0.0 }));
        network.rings[ring].length_m += length_m;
        network.ways[way].lanes.iter().for_each(|lane| network.lanes[lane].ring = Some(ring));
    }
}
