//! Gives a vehicle that has ended a random trip at the kerb the next random trip, so that it need not fade out while
//! another fades in elsewhere.

use super::bus_lines::next_stop_after;
use super::departure::{Departure, Itinerary, is_congested, random_itinerary, spawn, take_over_body};
use crate::traffic::commit::lane_change::shift_to_centre_line;
use crate::traffic::commit::trip_end::complete_trip;
use crate::traffic::decide::kerb::{fits_passing_place, kerb_offset_m, kerb_shift_m};
use crate::traffic::ids::VehicleId;
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::trip_ledger::TripSource;

/// This many routes are tried before the vehicle is left to fade out. A route fails if it needs a lane change that
/// there is no room for.
const DESTINATION_DRAWS: usize = 5;
/// A vehicle that stands this near to the middle of its lane needs no room to move back into it.
const IN_LANE_M: f32 = 0.3;
/// A vehicle needs this much road to leave by the map's edge, since it fades as it nears that.
const RUN_TO_EXIT_M: f32 = 40.0;

/// While `is_overloaded`, a vehicle in a congested lane leaves the road, as a new trip would not join it there.
pub(super) fn chain_trip(context: &mut RoutingContext, id: VehicleId, is_overloaded: bool) {
    let RoutingContext { network, state, planner, random } = context;
    let (own, vehicle) = (state.occupancy.current(id).clone(), &state.vehicles[id]);
    let (lane, shift_m) = (&network.lanes[own.lane], kerb_shift_m(own.size()));
    // The move back into the lane must be over before the junction, and is too short to get out of a parking bay.
    let shift_m = shift_m.min(lane.stop_line_m - own.nose_m());
    let left_m = shift_to_centre_line(network, (own.lane, own.position_m), state.motion.axle(id), shift_m).from_m;
    let can_go_on = (shift_m > kerb_shift_m(own.size()) / 2.0 || shift_m > 0.0 && left_m.abs() < IN_LANE_M)
        && left_m.abs() < kerb_offset_m(network, own.lane, state.vehicles.type_of(id)).abs() + IN_LANE_M
        && state.occupancy.is_between_junctions(id)
        && fits_passing_place(lane, own.class)
        && state.vehicles.random_count() <= state.settings.vehicles
        && !(is_overloaded && is_congested(network, state, own.lane));
    if !can_go_on {
        return;
    }
    let departure = Departure {
        type_id: vehicle.type_id,
        driver: vehicle.driver,
        lane: own.lane,
        position_m: own.position_m,
        speed_m_s: 0.0,
        is_parked: true,
    };
    let can_drive_off = network.edges[lane.edge].is_exit && lane.stop_line_m - own.nose_m() > RUN_TO_EXIT_M;
    let mut on_line = next_stop_after(network, state, id, lane.edge);
    // The whole fleet would gather in a place that has a way in and none out, so a trip from there must leave the map.
    let must_leave = network.regions.is_empty() && planner.trip_ends().has_no_way_back(lane.edge, own.class);
    let is_usable = |it: &Itinerary| match it.destination.kerb_m() {
        Some(_) => !must_leave,
        None => can_drive_off || !it.edges.is_empty(),
    };
    for draws_left in (0..DESTINATION_DRAWS).rev() {
        // The last try goes wherever the lane leads.
        let drawn = || planner.trip_ends().draw_destination(network, lane.edge, own.class, random);
        let wanted = on_line.take().or_else(drawn).filter(|_| draws_left > 0);
        planner.allow_one_search();
        let itinerary = random_itinerary((network, state), (planner, random), &departure, wanted);
        if let Some(itinerary) = itinerary.filter(is_usable) {
            let (appearance, now) = (state.vehicles.trip(id).appearance(), state.motion.kinematics(id));
            complete_trip(network, state, id);
            let trip = state.ledger.ask(departure.type_id, TripSource::Random, state.clock.now());
            let next = spawn(network, state, (trip, departure), own.behind, itinerary);
            return take_over_body(network, state, next, (appearance, now.axle, now.heading), shift_m);
        }
    }
}
