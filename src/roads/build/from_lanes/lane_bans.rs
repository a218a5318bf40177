//! Finds the sequences of edges that no car can drive, because they need more lane changes than there is room for.
//!
//! Routes are made of edges, so without these bans a route could turn left just after joining a wide road on its right.

use smallvec::SmallVec;

use crate::roads::VehicleClass;
use crate::roads::network::{EdgeId, Lane, NetworkTables};

/// The shortest lane change of any vehicle, and the length that the vehicle itself takes before its first change.
const SHORTEST_CHANGE_M: f32 = 14.0;
const VEHICLE_ROOM_M: f32 = 6.0;
/// Longer sequences are not looked for. A vehicle that meets one misses its turn, and finds another route.
const MAX_BAN_EDGES: usize = 6;

/// A set of one edge's lanes, with a bit for each index from the kerb.
type LaneSet = u32;

pub(super) fn find_lane_bans(network: &NetworkTables) -> Vec<Vec<EdgeId>> {
    let mut bans = Vec::new();
    for edge in network.edges.ids() {
        extend_sequence(network, &mut vec![edge], open_lanes(network, edge), &mut bans);
    }
    bans
}

fn open_lanes(network: &NetworkTables, edge: EdgeId) -> LaneSet {
    let lanes = network.edges[edge].lanes.iter().map(|lane| &network.lanes[lane]);
    lanes.filter(|lane| lane.access.allows(VehicleClass::Car)).fold(0, |set, lane| set | 1 << lane.index)
}

/// Tries every turn after a sequence of edges, at whose end a vehicle can be in any lane of `lanes`.
fn extend_sequence(network: &NetworkTables, sequence: &mut Vec<EdgeId>, lanes: LaneSet, bans: &mut Vec<Vec<EdgeId>>) {
    let edge = &network.edges[sequence[sequence.len() - 1]];
    let movements = edge.movements.iter().map(|id| &network.movements[id]);
    for next in movements.filter(|movement| movement.access.allows(VehicleClass::Car)).map(|movement| movement.to) {
        let from = edge.lanes.iter().map(|lane| &network.lanes[lane]).filter(|lane| lanes >> lane.index & 1 == 1);
        let connectors = from.flat_map(|lane| lane.connectors.iter()).map(|id| &network.connectors[id]);
        let exits = connectors
            .filter(|connector| connector.access.allows(VehicleClass::Car))
            .map(|connector| &network.lanes[connector.to]);
        let entered = exits.filter(|exit| exit.edge == next).fold(0, |set, exit| set | 1 << exit.index);
        let reached = after_lane_changes(network, next, entered);
        sequence.push(next);
        if entered == 0 {
            bans.push(sequence.clone());
        } else if reached != open_lanes(network, next) && sequence.len() < MAX_BAN_EDGES {
            extend_sequence(network, sequence, reached, bans);
        }
        sequence.pop();
    }
}

/// The lanes that the nimblest vehicle can be in at the end of an edge, having entered in one of `entered`.
fn after_lane_changes(network: &NetworkTables, edge: EdgeId, entered: LaneSet) -> LaneSet {
    let lanes: SmallVec<[&Lane; 4]> = network.edges[edge].lanes.iter().map(|lane| &network.lanes[lane]).collect();
    let mut reached = entered;
    for first in (0..lanes.len()).filter(|index| entered >> index & 1 == 1) {
        for step in [-1, 1] {
            let (mut index, mut position_m) = (first, lanes[first].clear_line_m);
            while let Some(next) = index.checked_add_signed(step).filter(|&next| next < lanes.len()) {
                position_m = position_m.max(lanes[next].clear_line_m) + SHORTEST_CHANGE_M;
                if position_m + VEHICLE_ROOM_M > lanes[index].stop_line_m.min(lanes[next].stop_line_m) {
                    break;
                }
                (index, reached) = (next, reached | 1 << next);
            }
        }
    }
    reached & open_lanes(network, edge)
}
