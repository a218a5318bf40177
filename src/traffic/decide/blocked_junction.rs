//! Keeps vehicles from being admitted behind a claim whose holder may have to stand in the junction.

use super::room::unbooked_m;
use super::single_track::holding_line_m;
use crate::roads::Network;
use crate::roads::network::{ConnectorId, LaneId};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::traffic_state::TrafficState;

/// Another lane whose queue reaches back across a connector, or is about to: because it overflows or is overbooked,
/// or because a vehicle is held at the start of its single track. A vehicle that was admitted behind it would not be
/// sure to move on, and yet could take claims at the next junction, or let another onto the track behind it.
///
/// A roundabout's own queue does not count for a vehicle that is on it. The ring stays open only because its vehicles
/// close up through its junctions, and one that waited at the line would leave that room unused.
#[inline]
pub(super) fn queue_across(network: &Network, state: &TrafficState, id: VehicleId, via: ConnectorId) -> Option<LaneId> {
    let connector = &network.connectors[via];
    let (junction, size) = (&network.junctions[connector.junction], state.vehicles.type_of(id).size());
    state.occupancy.claims(connector.junction).iter().find_map(|claim| {
        let holder = &state.occupancy[claim.occupant];
        if holder.vehicle == id || holder.lane == connector.to || holder.is_admitted_onward() {
            return None;
        }
        let (lane, unbooked_m) = (&network.lanes[holder.lane], unbooked_m(network, state, holder.lane));
        if lane.ring.is_some() && lane.ring == network.lanes[connector.from].ring {
            return None;
        }
        let last_axle_m = match holder.is_held_at_entry {
            true => holding_line_m(network, holder.lane) - holder.front_m - LINE_MARGIN_M,
            false if unbooked_m < 0.0 => lane.clear_line_m + unbooked_m,
            false => return None,
        };
        let conflict = junction.conflict((via, size), (claim.connector, claim.size))?;
        (claim.connector_length_m + last_axle_m.max(holder.position_m) < conflict.exit_m).then_some(holder.lane)
    })
}
