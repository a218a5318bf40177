//! Random trips that start and end in parking spaces.

use smallvec::SmallVec;

use super::departure::{Departure, depart, draw_driver, take_over_body};
use crate::roads::EnvelopeSize;
use crate::roads::network::EdgeId;
use crate::traffic::commit::parking::{plan_driveway, start_in_driveway};
use crate::traffic::decide::kerb::{PARKING_SHIFT_M, has_room_for_driveway, reachable_space, searches_for_space};
use crate::traffic::ids::VehicleId;
use crate::traffic::routing::extension::{count_extension, extend_route, nearest_beyond_route};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::manoeuvres::DrivewayManoeuvre;
use crate::traffic::state::routes::Destination;
use crate::traffic::state::trip_ledger::AskedTrip;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleTypeId;

/// A driver looks for a space once no more than this many edges are left of its route.
const EDGES_LEFT_TO_SEARCH: usize = 3;
/// Whether a type fits the parking spaces, and the network has any.
pub(super) fn uses_spaces(state: &TrafficState, type_id: VehicleTypeId) -> bool {
    !state.parking.spaces.is_empty() && state.vehicles.types()[type_id].size() == EnvelopeSize::Light
}

/// Tries to start a trip with one of the vehicles of its type that are parked along an edge. Returns whether it did.
pub(super) fn leave_space(
    context: &mut RoutingContext,
    (type_id, waiting): (VehicleTypeId, Option<AskedTrip>),
    edge: EdgeId,
) -> bool {
    let (network, parking, vehicle_type) =
        (context.network, &context.state.parking, &context.state.vehicles.types()[type_id]);
    let (Some(lane), body) = (network.edges[edge].lanes.get(0), vehicle_type.body) else { return false };
    let able = parking.able_to_leave(edge, context.state.clock.now()).filter(|it| it.1.kind == vehicle_type.kind);
    let able: SmallVec<[_; 16]> = able.collect();
    let Some((space, parked, centre)) = context.random.choice(able) else { return false };
    let (axle, place) =
        (centre.truncate() - (parked.heading * body.axle_to_centre_m()).as_dvec2(), &parking.spaces[space]);
    let path = &network.lanes[lane].path;
    let position_m =
        if place.is_driveway { place.position_m } else { network.paths.locate(path, place.position_m, axle) };
    let (on_lane, leader) =
        (network.paths.at(path, position_m), context.state.occupancy.neighbours_at(lane, position_m).0);
    let way_out = (place.is_driveway && has_room_for_driveway(network, context.state, (lane, position_m), leader))
        .then(|| {
            plan_driveway(
                vehicle_type,
                (on_lane.position, on_lane.direction.normalize()),
                place,
                (parked.offset, parked.heading),
            )
        })
        .flatten();
    if place.is_driveway && way_out.is_none() {
        return false;
    }
    let driver = draw_driver(context, type_id);
    let departure = Departure { type_id, driver, lane, position_m, speed_m_s: 0.0, is_parked: true };
    let Some(id) = depart(context, waiting, departure, None) else { return false };
    let state = &mut *context.state;
    state.parking.set(space, None);
    take_over_body(network, state, id, (parked.appearance, axle, parked.heading), PARKING_SHIFT_M);
    if let Some(way_in) = way_out {
        start_in_driveway(state, id, DrivewayManoeuvre { along_m: way_in.path.length_m, is_leaving: true, ..way_in });
    }
    true
}

/// Whether a vehicle's route ends on an edge that has a space for it.
pub(super) fn ends_at_free_space(state: &TrafficState, id: VehicleId) -> bool {
    let route = &state.routes[id];
    let space = match route.edges.is_empty() {
        true => reachable_space(state, id, route.destination.edge),
        false => state.parking.space_to_enter(route.destination.edge, 0.0, state.vehicles.type_of(id).kind),
    };
    uses_spaces(state, state.vehicles[id].type_id) && route.destination.kerb_m().is_some() && space.is_some()
}

/// Sends a random trip that is about to end where it cannot park on to the nearest street that has a space.
pub(super) fn search_for_space(context: &mut RoutingContext, id: VehicleId) {
    let (network, state) = (context.network, &*context.state);
    let route = &state.routes[id];
    let must_search = route.edges.len() <= EDGES_LEFT_TO_SEARCH
        && state.vehicles.is_driving(id)
        && uses_spaces(state, state.vehicles[id].type_id)
        && searches_for_space(state, id)
        && route.destination.kerb_m().is_some()
        && !route.is_cut_short
        && context.planner.has_budget()
        && !ends_at_free_space(state, id);
    if !must_search {
        return;
    }
    let kind = state.vehicles.type_of(id).kind;
    let found = nearest_beyond_route(network, state, id, |edge| state.parking.space_to_enter(edge, 0.0, kind));
    count_extension(context, id);
    if let Some((edge, space)) = found {
        let destination = Destination::at_kerb(edge, context.state.parking.spaces[space].position_m);
        extend_route(context, id, Some(destination));
    }
}
