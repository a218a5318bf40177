//! Derives the graph that routes are found on from the connectors, and finds the rings.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::geom::{Id, IdRange};
use crate::roads::network::{Approach, Connector, LaneId, Movement, Network, Rank, Ring, Size, WayId};

/// On a ring shorter than this, or with fewer junctions, a vehicle could come to wait for the very one behind it.
const SHORTEST_RING_M: f32 = 90.0;
const FEWEST_RING_JUNCTIONS: usize = 4;
/// The furthest that a plain ring's lines lie beyond their lanes.
const RING_OVERLAP_M: f32 = 2.0;

/// The largest vehicle that can leave a lane for a way that `allowed` accepts.
fn largest_onward(network: &Network, lane: LaneId, allowed: impl Fn(WayId) -> bool) -> Option<Size> {
    let connectors = network.lanes[lane].connectors.iter().map(|id| &network.connectors[id]);
    connectors.filter(|one| allowed(network.lanes[one.to].way)).map(|one| one.largest).max().flatten()
}

/// Closes to each size the lanes that it could enter but never leave, and the connectors into them.
pub(super) fn close_traps(network: &mut Network, bans: &[Vec<WayId>]) {
    for connector in network.connectors.iter_mut() {
        let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
        connector.largest = connector.largest.min(from.largest).min(to.largest);
    }
    // Rather than lose a whole lane for its turning circle, all of a dead end's lanes do without.
    for junction in network.junctions.iter().filter(|junction| junction.arms.len() == 1) {
        if junction.connectors.iter().any(|id| network.connectors[id].largest.is_none()) {
            junction.connectors.iter().for_each(|id| network.connectors[id].largest = None);
        }
    }
    // Trips end at the map's edge, and on a way with no turns but a turning circle that there is no room for.
    let ends_trips = network.ways.map(|way| {
        let connectors = way.lanes.iter().flat_map(|lane| network.lanes[lane].connectors.iter());
        way.is_exit
            || connectors
                .map(|id| &network.connectors[id])
                .all(|one| one.largest.is_none() && Some(network.lanes[one.to].way) == way.opposite)
    });
    let mut banned_after: FxHashMap<WayId, Vec<&[WayId]>> = FxHashMap::default();
    for (&last, before) in bans.iter().filter_map(|ban| ban.split_last()) {
        banned_after.entry(last).or_default().push(before);
    }
    let mut pending: Vec<LaneId> = network.lanes.ids().collect();
    while !pending.is_empty() {
        while let Some(id) = pending.pop() {
            let (way, onward) = (network.lanes[id].way, largest_onward(network, id, |_| true));
            if !ends_trips[way] && onward < network.lanes[id].largest {
                network.lanes[id].largest = onward;
                limit_turns_into(network, way, onward, |connector| connector.to == id, &mut pending);
            }
        }
        // One who has driven the start of a ban must have somewhere else to go from every lane.
        for ban in bans {
            let (via, start) = (ban[ban.len() - 2], &ban[..ban.len() - 1]);
            let allowed =
                |way: WayId| !banned_after.get(&way).into_iter().flatten().any(|before| start.ends_with(before));
            for lane in network.ways[via].lanes.iter() {
                let onward = largest_onward(network, lane, allowed);
                if onward < network.lanes[lane].largest {
                    let from = network.ways[ban[0]].lanes;
                    limit_turns_into(
                        network,
                        ban[1],
                        onward,
                        |one| from.iter().any(|lane| lane == one.from),
                        &mut pending,
                    );
                }
            }
        }
    }
}

/// Limits the chosen connectors into a way, and notes the lanes that they leave.
fn limit_turns_into(
    network: &mut Network,
    way: WayId,
    largest: Option<Size>,
    chosen: impl Fn(&Connector) -> bool,
    changed: &mut Vec<LaneId>,
) {
    for id in network.junctions[network.junction_before(way)].connectors.iter() {
        let connector = &mut network.connectors[id];
        if network.lanes[connector.to].way == way && connector.largest > largest && chosen(connector) {
            connector.largest = largest;
            changed.push(connector.from);
        }
    }
}

/// Rounded so that sums of such times are exact, and equal routes tie.
pub(super) fn summable_s(time_s: f32) -> f32 {
    (time_s * 256.0).round() / 256.0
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
    let mut fed = network.ways.map(|_| false);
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
                free_time_s: summable_s(length_m / speed_m_s + usual_wait_s(connector)),
                largest: connector.largest,
            });
        }
        let first = network.movements.len();
        for movement in movements {
            fed[movement.to] = true;
            network.movements.push(movement);
        }
        network.ways[id].movements = IdRange::new(first..network.movements.len());
    }
    for (way, fed) in network.ways.iter_mut().zip(fed.iter()) {
        way.is_entry |= !fed;
        way.is_exit |= way.movements.is_empty();
    }
}

/// Only on a plain ring, where traffic goes round in single file, may vehicles stand between junctions that are too
/// close to hold them. Any other is a street like the rest, or if small is crossed in one go.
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
    let ring_of = |entry: &(WayId, f32)| same.find(entry.0.index());
    lengths_m.sort_by_key(ring_of);
    for ways in lengths_m.chunk_by(|a, b| ring_of(a) == ring_of(b)) {
        let length_m = ways.iter().map(|way| way.1).sum();
        let ring = network.rings.push(Ring { length_m });
        let lanes = || ways.iter().flat_map(|way| network.ways[way.0].lanes.iter());
        let in_file = lanes().map(|lane| &network.lanes[lane]).all(|lane| {
            lane.index == 0 && lane.stop_m > -RING_OVERLAP_M && lane.clear_m < lane.path.length_m + RING_OVERLAP_M
        });
        let is_plain = in_file && length_m >= SHORTEST_RING_M && ways.len() >= FEWEST_RING_JUNCTIONS;
        for lane in lanes() {
            let lane = &mut network.lanes[lane];
            (lane.ring, lane.keep_clear) = (is_plain.then_some(ring), length_m < SHORTEST_RING_M);
        }
    }
}
