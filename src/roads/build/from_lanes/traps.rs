//! Closes traps: the lanes that a class of vehicle could enter but never leave.

use rustc_hash::FxHashMap;

use crate::roads::AccessMask;
use crate::roads::network::{Connector, EdgeId, LaneId, NetworkTables};

/// The vehicle classes that can leave a lane for some edge that `allowed` accepts.
fn access_onward(network: &NetworkTables, lane: LaneId, allowed: impl Fn(EdgeId) -> bool) -> AccessMask {
    let connectors = network.lanes[lane].connectors.iter().map(|id| &network.connectors[id]);
    let mut access = AccessMask::NONE;
    connectors.filter(|one| allowed(network.lanes[one.to].edge)).for_each(|one| access |= one.access);
    access
}

/// Closes each lane to the classes that could enter it but never leave, and closes the connectors into it likewise.
pub(super) fn close_traps(network: &mut NetworkTables, bans: &[Vec<EdgeId>]) {
    for connector in network.connectors.iter_mut() {
        let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
        connector.access &= from.access & to.access;
    }
    // If one lane of a dead end cannot turn round, no lane does. Trips then end there, and no lane has to be closed.
    for junction in network.junctions.iter().filter(|junction| junction.arms.len() == 1) {
        if junction.connectors.iter().any(|id| !network.connectors[id].access.is_open()) {
            junction.connectors.iter().for_each(|id| network.connectors[id].access = AccessMask::NONE);
        }
    }
    close_ring_lanes_without_exit(network);
    let mut banned_after: FxHashMap<EdgeId, Vec<&[EdgeId]>> = FxHashMap::default();
    for (&last, before) in bans.iter().filter_map(|ban| ban.split_last()) {
        banned_after.entry(last).or_default().push(before);
    }
    let mut pending: Vec<LaneId> = network.lanes.ids().collect();
    while !pending.is_empty() {
        while let Some(id) = pending.pop() {
            let (edge, mut onward) = (network.lanes[id].edge, access_onward(network, id, |_| true));
            // An edge that a class can leave by none of its lanes is no trap, since that class's trips can end on it.
            let mut from_any_lane = AccessMask::NONE;
            network.edges[edge].lanes.iter().for_each(|lane| from_any_lane |= access_onward(network, lane, |_| true));
            if !network.link_of(id).roundabout {
                onward |= !from_any_lane;
            }
            if !network.edges[edge].is_exit && !onward.allows(network.lanes[id].access) {
                network.lanes[id].access &= onward;
                let limit = network.lanes[id].access;
                limit_turns_into(network, edge, limit, |connector| connector.to == id, &mut pending);
            }
        }
        // A vehicle that has driven the start of a banned route must have another way out from every lane.
        for ban in bans {
            let (via, start) = (ban[ban.len() - 2], &ban[..ban.len() - 1]);
            let allowed =
                |edge: EdgeId| !banned_after.get(&edge).into_iter().flatten().any(|before| start.ends_with(before));
            for lane in network.edges[via].lanes.iter() {
                let onward = access_onward(network, lane, allowed);
                if !onward.allows(network.lanes[lane].access) {
                    let from = network.edges[ban[0]].lanes;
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

/// Nobody changes lanes on a roundabout, so a vehicle that can take no exit from one lane would circle in it for ever.
fn close_ring_lanes_without_exit(network: &mut NetworkTables) {
    let on_ring: Vec<LaneId> = network.lanes.ids().filter(|&lane| network.link_of(lane).roundabout).collect();
    let mut can_leave: FxHashMap<LaneId, AccessMask> = on_ring.iter().map(|&lane| (lane, AccessMask::NONE)).collect();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for lane in &on_ring {
            let mut access = can_leave[lane];
            for connector in network.lanes[*lane].connectors.iter().map(|id| &network.connectors[id]) {
                access |= can_leave.get(&connector.to).map_or(connector.access, |&onward| connector.access & onward);
            }
            has_grown |= can_leave.insert(*lane, access) != Some(access);
        }
    }
    let edge_has_exit =
        |lane: &LaneId| network.edges[network.lanes[*lane].edge].lanes.iter().any(|other| can_leave[&other].is_open());
    for lane in on_ring.into_iter().filter(edge_has_exit).collect::<Vec<_>>() {
        network.lanes[lane].access &= can_leave[&lane];
        let edge = network.lanes[lane].edge;
        limit_turns_into(network, edge, can_leave[&lane], |connector| connector.to == lane, &mut Vec::new());
    }
}

/// Limits the `chosen` connectors into an edge to the classes in `limit`, and adds the lanes that they leave to
/// `changed`.
fn limit_turns_into(
    network: &mut NetworkTables,
    edge: EdgeId,
    limit: AccessMask,
    chosen: impl Fn(&Connector) -> bool,
    changed: &mut Vec<LaneId>,
) {
    for id in network.junctions[network.junction_before(edge)].connectors.iter() {
        let connector = &mut network.connectors[id];
        if network.lanes[connector.to].edge == edge && !limit.allows(connector.access) && chosen(connector) {
            connector.access &= limit;
            changed.push(connector.from);
        }
    }
}
