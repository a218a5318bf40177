//! Which vehicles are on an edge, for counting them.

use crate::roads::Network;
use crate::roads::network::EdgeId;
use crate::traffic::ids::VehicleId;
use crate::traffic::traffic_state::TrafficState;

/// The vehicles whose rear axle is on an edge, from the front of each lane to its back.
pub(super) fn vehicles_on_edge<'a>(
    network: &Network,
    state: &'a TrafficState,
    edge: EdgeId,
) -> impl Iterator<Item = VehicleId> + use<'a> {
    let occupants = network.edges[edge].lanes.iter().flat_map(|lane| state.occupancy.front_to_back(lane));
    occupants
        .filter(|(id, occupant)| state.occupancy.chain(occupant.vehicle).current == *id && occupant.position_m >= 0.0)
        .map(|(_, occupant)| occupant.vehicle)
}
