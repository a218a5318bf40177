//! Bringing a vehicle's records up to date with how far it has driven and how much time has passed, before it decides.

use super::breakdown::{break_down_if_possible, repair_if_due};
use super::junction::pass_on_wait_in_junction;
use super::lane_change::advance_shift;
use super::parking::{park_if_in_driveway, park_if_there};
use super::stops::serve_stop;
use super::trip_end::complete_trip;
use crate::roads::Network;
use crate::roads::network::EdgeId;
use crate::traffic::decide::kerb::choose_parking_spot;
use crate::traffic::decide::kerb::to_exit_point_m;
use crate::traffic::decide::plan::needs_attention;
use crate::traffic::decide::single_track::holds_back;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::motion::kinematics::STANDING_M_S;

use crate::traffic::state::vehicles::{Activity, FADE_S};
use crate::traffic::traffic_state::TrafficState;

/// The time through a junction, with the wait before it, in light traffic.
const USUAL_JUNCTION_S: f32 = 8.0;
/// A route is outdated once its delay has grown by this time, and by this share of its whole time.
const TOLERATED_DELAY_S: f32 = 45.0;
const TOLERATED_DELAY_SHARE: f32 = 0.3;

#[inline]
pub(crate) fn advance_along_route(network: &Network, state: &mut TrafficState, id: VehicleId) {
    cross_boundaries(network, state, id);
    if needs_attention(state, id) && state.vehicles.is_on_road(id) {
        advance_trip(network, state, id);
    }
}

/// Moves a vehicle on to the lanes that it has reached, and releases those that it has left. A trip that ends
/// without stopping ends here.
#[inline]
fn cross_boundaries(network: &Network, state: &mut TrafficState, id: VehicleId) {
    while let Some(lane) = state.occupancy.pass_lane_end(network, id) {
        record_edge_driven(network, state, id, network.lanes[lane].edge);
    }
    if state.vehicles.is_driving(id) && to_exit_point_m(network, state, id).is_some_and(|to_go_m| to_go_m <= 0.0) {
        return complete_trip(network, state, id);
    }
    if state.motion.speed_m_s(id) < STANDING_M_S {
        state.occupancy.record_stop(network, id, 2.0 * LINE_MARGIN_M);
        let foremost = state.occupancy.foremost(id);
        let is_held = foremost.is_held_at_entry;
        if is_held && holds_back(network, state, foremost).is_none() {
            state.occupancy.set_held_at_entry(id, false);
            state.motion.wake(id);
        }
        if is_held || !state.occupancy.is_between_junctions(id) {
            pass_on_wait_in_junction(network, state, id);
        }
    }
    state.occupancy.release_cleared(network, id);
    if let Some(shift) = state.vehicles[id].shift {
        advance_shift(network, state, id, shift);
    }
}

/// Measures the time that an edge took, and checks whether the rest of the route has become too slow.
fn record_edge_driven(network: &Network, state: &mut TrafficState, id: VehicleId, edge: EdgeId) {
    if let Some(left_previous) = state.routes.set_left_last_lane(id, Some(state.clock.now())) {
        // The time includes the junction before the edge, whose usual time a route counts separately.
        state.travel_times.record(edge, state.clock.seconds_since(left_previous) - USUAL_JUNCTION_S);
    }
    if !state.routes[id].is_fixed && state.routes[id].edges.len() > 2 && network.edges[edge].movements.len() > 1 {
        let growth_s = state.routes.update_delay_growth_s(id, &state.travel_times);
        let whole_s = || state.routes[id].cost_s(network, &state.travel_times);
        if growth_s > TOLERATED_DELAY_S && growth_s > TOLERATED_DELAY_SHARE * whole_s() {
            state.routes.set_outdated(id, true);
        }
    }
}

/// Moves a trip on to its next [`Activity`] if that is due.
#[inline(never)]
fn advance_trip(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let clock = state.clock;
    state.vehicles.expire_agreements(id, clock.now());
    match state.vehicles[id].activity {
        Activity::FadingIn if clock.seconds_since(state.vehicles.trip(id).started) >= FADE_S => {
            state.vehicles.set_activity(id, Activity::Driving);
            state.motion.reset_standing(id);
        }
        Activity::Driving => {
            if state.routes.lane_plan(id).stops_here {
                serve_stop(network, state, id);
            }
            if let Some(duration_s) = state.vehicles.trip(id).pending_breakdown_s {
                break_down_if_possible(network, state, id, duration_s);
            }
            // A failing vehicle that finds nowhere to break down still ends its trip.
            if state.routes.lane_plan(id).ends_at_kerb
                && state.vehicles.is_driving(id)
                && let Some((stop_at_m, shift)) = choose_parking_spot(network, state, id)
            {
                state.vehicles.set_shift(id, Some(shift));
                state.vehicles.set_activity(id, Activity::PullingOver { stop_at_m });
            }
        }
        Activity::PullingOver { stop_at_m } => park_if_there(network, state, id, stop_at_m),
        Activity::Manoeuvring => park_if_in_driveway(network, state, id),
        Activity::FadingOut { until } if clock.now() >= until => complete_trip(network, state, id),
        Activity::BrokenDown { .. } => repair_if_due(network, state, id),
        _ => {}
    }
}
