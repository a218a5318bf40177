//! Keeps the claims round a roundabout in an order that cannot lock.
//!
//! Elsewhere an admitted vehicle is sure to clear its junction. On a roundabout it may wait for its next claim while it
//! still holds the last. So nobody may take a claim ahead of a circulating vehicle that it is itself waiting for.

use smallvec::SmallVec;

use crate::roads::Network;
use crate::roads::network::{ConnectorId, JunctionKind, LaneId};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::traffic_state::TrafficState;

/// The search follows the waits of no more vehicles than this.
const MAX_VEHICLES_SEARCHED: usize = 48;
/// A circulating vehicle that is slower than this counts as queued for its next junction.
const QUEUED_M_S: f32 = 3.0;
/// A queue leaves gaps at the junctions, so this share of a roundabout's length is enough to reach all the way round.
const WELL_FILLED_SHARE: f32 = 0.6;
/// A walk round a roundabout gives up after this many edges.
const MAX_RING_EDGES: usize = 32;

/// Every lane of a roundabout, in driving order from the edge of `first`.
pub(super) fn lanes_round_ring(network: &Network, first: LaneId) -> impl Iterator<Item = LaneId> {
    let start = &network.lanes[first];
    let onward = move |&lane: &LaneId| {
        let mut exits = network.lanes[lane].connectors.iter().map(|via| network.connectors[via].to);
        exits.find(|&to| network.lanes[to].ring == start.ring && network.lanes[to].edge != start.edge)
    };
    let one_of_each_edge = std::iter::successors(Some(first), onward).take(MAX_RING_EDGES);
    one_of_each_edge.flat_map(|lane| network.lanes_of_same_edge(lane).iter())
}

/// A vehicle that must be admitted to the junction of the last connector in `asked` before the asking one may be.
#[inline]
pub(super) fn must_follow_on_ring(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    asked: &[ConnectorId],
) -> Option<VehicleId> {
    let last = &network.connectors[*asked.last()?];
    let is_at_ring =
        network.junctions[last.junction].kind == JunctionKind::Roundabout || network.lanes[last.from].ring.is_some();
    let is_bound_for_junction = |other: VehicleId| {
        let lane = state.occupancy.foremost(other).lane;
        // A vehicle that is queued in the same lane has its order already.
        network.lanes[lane].ring.is_some()
            && network.lanes[lane].junction == last.junction
            && lane != state.occupancy.foremost(id).lane
    };
    if !is_at_ring {
        return None;
    }
    let incoming = network.junctions[last.junction].arms.iter().filter_map(|arm| arm.incoming);
    let last_in_each =
        incoming.flat_map(|edge| network.edges[edge].lanes.iter()).filter_map(|lane| state.occupancy.queue(lane).last);
    let circulating =
        last_in_each.map(|last| state.occupancy[last].vehicle).find(|&other| is_bound_for_junction(other))?;
    let is_entering = network.lanes[state.occupancy.foremost(id).lane].ring.is_none();
    match is_entering && is_backing_up(network, state, last.to) {
        true => Some(circulating),
        false => find_among_predecessors(network, state, (id, asked), is_bound_for_junction),
    }
}

/// Whether a lane is part of a well-filled roundabout on which somebody stands and waits for room. A vehicle that joined
/// it could come to stand across its own entry, in a queue that has yet to form and so cannot be searched.
fn is_backing_up(network: &Network, state: &TrafficState, lane: LaneId) -> bool {
    let Some(ring) = network.lanes[lane].ring else { return false };
    let waits_for_room = |id: VehicleId| {
        matches!(state.vehicles[id].refusal, Some(AdmissionRefusal::NoRoom(_))) && state.motion.is_standing(id)
    };
    let mut heads = lanes_round_ring(network, lane).filter_map(|lane| state.occupancy.first_waiting(lane));
    state.occupancy.ring_load_m(ring) > WELL_FILLED_SHARE * network.rings[ring].length_m
        && heads.any(|head| waits_for_room(head.vehicle))
}

/// Searches the vehicles that one would wait for if it held the `asked` claims, those that they wait for, and so on.
fn find_among_predecessors(
    network: &Network,
    state: &TrafficState,
    (id, asked): (VehicleId, &[ConnectorId]),
    is_wanted: impl Fn(VehicleId) -> bool,
) -> Option<VehicleId> {
    let occupancy = &state.occupancy;
    let mut found: SmallVec<[VehicleId; 2 * MAX_VEHICLES_SEARCHED]> = SmallVec::from_slice(&[id]);
    for rank in 0..MAX_VEHICLES_SEARCHED {
        let vehicle = *found.get(rank)?;
        if rank > 0 && is_wanted(vehicle) {
            return Some(vehicle);
        }
        let (size, occupants) =
            (state.vehicles.type_of(vehicle).size(), || occupancy.occupants_of(vehicle).map(|it| it.1));
        // A vehicle that is queued on the ring will wait for every claim at its next junction, though it has none yet.
        let is_queued_on_ring = rank > 0
            && network.lanes[occupancy.foremost(vehicle).lane].ring.is_some()
            && state.motion.speed_m_s(vehicle) < QUEUED_M_S;
        let next = state.routes.lane_plan(vehicle).next_connector.filter(|_| is_queued_on_ring);
        let held = occupants().filter_map(|occupant| occupant.via);
        let turns = held.chain(asked.iter().copied().filter(|_| rank == 0)).chain(next);
        let earlier_claimants = turns.flat_map(|via| {
            let junction = network.connectors[via].junction;
            let claims = occupancy.claims(junction).iter().map(|claim| (claim, &occupancy[claim.occupant]));
            claims.take_while(move |(_, holder)| holder.vehicle != vehicle).filter_map(move |(claim, holder)| {
                let conflict = network.junctions[junction].conflict((via, size), (claim.connector, claim.size))?;
                (holder.position_m + claim.connector_length_m < conflict.exit_m).then_some(holder.vehicle)
            })
        });
        let on_ring = occupants().filter(|occupant| rank > 0 && network.lanes[occupant.lane].ring.is_some());
        let leaders = on_ring.filter_map(|occupant| Some(occupancy[occupant.ahead?].vehicle));
        for other in earlier_claimants.chain(leaders) {
            if found.len() < found.inline_size() && !found.contains(&other) {
                found.push(other);
            }
        }
    }
    None
}
