//! Sending a vehicle to a place that the user has chosen.

use glam::DVec2;

use super::destinations::MAX_DISTANCE_FROM_ROAD_M;
use super::planner::turns_from_edge;
use super::reroute::RoutingContext;
use crate::roads::network::EdgeId;
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::decide::kerb::kerb_shift_m;
use crate::traffic::error::SendError;
use crate::traffic::ids::{TripId, VehicleId};
use crate::traffic::state::routes::Destination;
use crate::traffic::state::vehicles::Activity;

/// Makes the kerb nearest a place a vehicle's destination, on whichever side of the road it can reach sooner.
pub(crate) fn send_vehicle(context: &mut RoutingContext, trip: TripId, place: DVec2) -> Result<(), SendError> {
    let RoutingContext { network, state, planner, random } = context;
    let is_free = |&id: &VehicleId| matches!(state.vehicles[id].activity, Activity::Driving | Activity::FadingIn);
    let id = state.vehicles.find(trip).filter(is_free).ok_or(SendError::Busy)?;
    let spot = network.link_position_within(place, MAX_DISTANCE_FROM_ROAD_M).ok_or(SendError::NoRoad)?;
    let (own, times) = (state.occupancy.foremost(id), &state.travel_times);
    let soonest_stop_m = own.position_m + 3.0 * kerb_shift_m(own.size());
    let starts = turns_from_edge(network, state.routes[id].node, own.class);
    let mut best: Option<(f32, Destination, Vec<EdgeId>)> = None;
    for (edge, share) in network.edges_at(spot) {
        if planner.trip_ends().draw_destination_on(network, edge, own.class, random).is_none() {
            continue;
        }
        let kerb_m = share as f32 * network.edges[edge].length_m;
        let lies_ahead = edge == network.lanes[own.lane].edge && kerb_m > soonest_stop_m;
        let route = if lies_ahead { Some(&[][..]) } else { planner.search(network, times, (&starts, edge), own.class) };
        let Some(route) = route else { continue };
        let time_s = times.route_cost_s(route) - (1.0 - share as f32) * network.edges[edge].free_flow_time_s;
        if best.as_ref().is_none_or(|best| time_s < best.0) {
            best = Some((time_s, Destination::at_kerb(edge, kerb_m), route.to_vec()));
        }
    }
    let (_, destination, route) = best.ok_or(SendError::NoRoute)?;
    state.routes.replace(network, id, &route, 0, times);
    state.routes.choose_destination(id, destination);
    state.routes.mark_chosen_by_user(id);
    update_lane_plan(network, state, id);
    state.motion.wake(id);
    Ok(())
}
