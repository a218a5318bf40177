//! Where vehicles are on the network, for counting them.

use glam::DVec2;

use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::trip_ledger::AskedTrip;
use crate::traffic::traffic_state::TrafficState;

/// The little that is needed to count a vehicle, which is much cheaper than its view.
#[derive(Clone, Copy)]
pub(crate) struct VehicleLocation {
    pub trip: AskedTrip,
    /// The position of the middle of the rear axle.
    pub axle: DVec2,
    pub speed_m_s: f32,
    /// The lane that the vehicle is on or is turning into.
    pub lane: LaneId,
    /// The distance from that lane's start to the rear axle.
    pub position_m: f32,
    /// The edge that the rear axle is on, or `None` within a junction.
    pub edge: Option<EdgeId>,
    /// The speed that the driver would choose here on an empty, straight road.
    pub desired_speed_m_s: f32,
    /// Whether the vehicle stands at one of its scheduled stops.
    pub is_at_stop: bool,
}

pub(super) fn vehicle_location(network: &Network, state: &TrafficState, id: VehicleId) -> VehicleLocation {
    let own = state.occupancy.current(id);
    let lane = &network.lanes[own.lane];
    VehicleLocation {
        trip: state.vehicles.trip(id).as_asked,
        axle: state.motion.axle(id),
        speed_m_s: state.motion.speed_m_s(id),
        lane: own.lane,
        is_at_stop: state.routes.lane_plan(id).stops_here && state.routes.is_at_stop(id),
        position_m: own.position_m,
        edge: (0.0..=lane.path.length_m).contains(&own.position_m).then_some(lane.edge),
        desired_speed_m_s: state.vehicles[id].driver.desired_speed_m_s(lane.speed_limit_m_s),
    }
}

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
