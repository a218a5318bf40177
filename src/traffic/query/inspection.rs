//! Everything that the inspector shows of one vehicle.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::reason::{DrivingReason, driving_reason};
use super::view::{VehicleView, vehicle_view};
use crate::roads::Network;
use crate::roads::network::{EdgeId, Path};
use crate::traffic::ids::VehicleId;
use crate::traffic::state::occupant::Occupant;
use crate::traffic::traffic_state::TrafficState;

/// The spacing of the points of a drawn route, which is finer on a short path such as a connector's.
const ROUTE_POINT_SPACING_M: RangeInclusive<f32> = 1.0..=5.0;
const ROUTE_POINTS_PER_PATH: f32 = 24.0;

pub(crate) struct VehicleInspection {
    pub view: VehicleView,
    pub reason: DrivingReason,
    pub desired_speed_m_s: f32,
    pub acceleration_m_s2: f32,
    /// The edge that the vehicle is on or is turning into.
    pub edge: EdgeId,
    /// The points of the route, from the rear axle to the destination.
    pub route: Vec<DVec3>,
    pub route_time_s: f32,
    pub trip: crate::traffic::AskedTrip,
    /// The edges of the route, from the one that the vehicle is on.
    pub edges: Vec<EdgeId>,
}

pub(super) fn inspect_vehicle(network: &Network, state: &TrafficState, id: VehicleId) -> VehicleInspection {
    let (now, lane) = (state.motion.kinematics(id), &network.lanes[state.occupancy.current(id).lane]);
    let rest_of_lane_s = |(_, occupant): (_, &Occupant)| {
        let lane = &network.lanes[occupant.lane];
        network.edges[lane.edge].free_flow_time_s * (1.0 - occupant.position_m / lane.path.length_m).clamp(0.0, 1.0)
    };
    let admitted_s: f32 = state.occupancy.occupants_of(id).map(rest_of_lane_s).sum();
    let admitted = state.occupancy.occupants_of(id).map(|(_, occupant)| network.lanes[occupant.lane].edge);
    VehicleInspection {
        trip: state.vehicles.trip(id).as_asked,
        edges: admitted.chain(state.routes[id].all_edges(network)).collect(),
        view: vehicle_view(network, state, id),
        reason: driving_reason(network, state, id),
        desired_speed_m_s: state.vehicles[id].driver.desired_speed_m_s(lane.speed_limit_m_s),
        acceleration_m_s2: if now.standing_ticks > 0 { 0.0 } else { now.acceleration_m_s2 },
        edge: lane.edge,
        route: route_points(network, state, id),
        route_time_s: admitted_s + state.routes[id].cost_s(network, &state.travel_times),
    }
}

/// Points along the lanes that a vehicle has been admitted to, and then along one lane of each edge of its route.
fn route_points(network: &Network, state: &TrafficState, id: VehicleId) -> Vec<DVec3> {
    let (chain, route) = (state.occupancy.chain(id), &state.routes[id]);
    // Each path comes with the position along it from which it is still to be driven.
    let mut paths: Vec<(&Path, f32)> = Vec::new();
    for (_, occupant) in state.occupancy.occupants_of(id).skip_while(|&(occupant, _)| occupant != chain.current) {
        let through_junction =
            occupant.via.filter(|_| occupant.position_m < 0.0).map(|via| &network.connectors[via].path);
        paths.extend(through_junction.map(|path| (path, occupant.position_m + path.length_m)));
        paths.push((&network.lanes[occupant.lane].path, occupant.position_m));
    }
    let mut lane = state.occupancy[chain.foremost].lane;
    for edge in route.all_edges(network) {
        let lanes = [lane].into_iter().chain(network.lanes_of_same_edge(lane).iter());
        let mut connectors =
            lanes.flat_map(|lane| network.lanes[lane].connectors.iter()).map(|id| &network.connectors[id]);
        let Some(connector) = connectors.find(|connector| network.lanes[connector.to].edge == edge) else { break };
        lane = connector.to;
        paths.extend([(&connector.path, 0.0), (&network.lanes[lane].path, 0.0)]);
    }
    let (last, mut points) = (paths.len() - 1, Vec::new());
    for (index, (path, from_m)) in paths.into_iter().enumerate() {
        let to_m = if index == last { route.destination.position_m().min(path.length_m) } else { path.length_m };
        let spacing_m =
            (path.length_m / ROUTE_POINTS_PER_PATH).clamp(*ROUTE_POINT_SPACING_M.start(), *ROUTE_POINT_SPACING_M.end());
        let positions_m = (0..).map(|step| from_m.max(0.0) + step as f32 * spacing_m).take_while(|&at_m| at_m < to_m);
        points.extend(positions_m.map(|at_m| network.paths.at(path, at_m).position_3d()));
    }
    points
}
