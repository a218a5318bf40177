//! Groups each edge's connectors into movements, which are the turns that routes are made of, and gives each a travel
//! time.

use crate::geom::IdRange;
use crate::roads::network::{ApproachControl, Connector, JunctionKind, Movement, NetworkTables, PriorityRank};

/// Rounds a time to 1/256 s, so that sums of such times are exact and equally fast routes tie.
pub(super) fn quantise_time_s(time_s: f32) -> f32 {
    (time_s * 256.0).round() / 256.0
}

/// The mean wait before a connector in light traffic, which depends on its sign or signal and on crossing oncoming
/// traffic.
fn typical_wait_s(network: &NetworkTables, connector: &Connector) -> f32 {
    let control_s = match connector.approach {
        ApproachControl::Free => 0.0,
        ApproachControl::GiveWay => 3.0,
        ApproachControl::Stop => 6.0,
        // The signals of a crossing between junctions rest on green.
        ApproachControl::Signal if network.junctions[connector.junction].kind == JunctionKind::Bend => 0.0,
        ApproachControl::Signal => 8.0,
    };
    control_s + if matches!(connector.rank, PriorityRank::MajorAcross | PriorityRank::MinorAcross) { 3.0 } else { 0.0 }
}

/// Adds every edge's movements, and marks the edges that no movement enters or leaves as entries and exits for trips.
pub(super) fn add_movements(network: &mut NetworkTables) {
    let mut fed = network.edges.map(|_| false);
    for id in network.edges.ids() {
        let edge = &network.edges[id];
        let mut movements: Vec<Movement> = Vec::new();
        let connectors = edge.lanes.iter().flat_map(|lane| network.lanes[lane].connectors.iter());
        for connector in connectors.map(|id| &network.connectors[id]).filter(|connector| connector.access.is_open()) {
            let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
            if let Some(known) = movements.iter_mut().find(|movement| movement.to == to.edge) {
                known.access |= connector.access;
                continue;
            }
            let length_m = connector.path.length_m;
            let middle = network.paths.at(&connector.path, connector.path.length_m / 2.0);
            let speed_m_s = middle.safe_speed_m_s.min(from.speed_limit_m_s.max(to.speed_limit_m_s));
            movements.push(Movement {
                to: to.edge,
                junction: connector.junction,
                turn: connector.turn,
                length_m,
                free_flow_time_s: quantise_time_s(length_m / speed_m_s + typical_wait_s(network, connector)),
                access: connector.access,
            });
        }
        let first = network.movements.len();
        for movement in movements {
            fed[movement.to] = true;
            network.movements.push(movement);
        }
        network.edges[id].movements = IdRange::new(first..network.movements.len());
    }
    for (edge, fed) in network.edges.iter_mut().zip(fed.iter()) {
        edge.is_entry |= !fed;
        edge.is_exit |= edge.movements.is_empty();
    }
}
