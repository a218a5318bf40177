//! Making a scheduled stop: halting at its place, waiting out its time, and going on.

use super::junction::update_lane_plan;
use crate::roads::Network;
use crate::traffic::ids::VehicleId;
use crate::traffic::motion::kinematics::STANDING_M_S;
use crate::traffic::traffic_state::TrafficState;

/// A vehicle has reached its stop within this distance.
const AT_STOP_M: f32 = 1.0;
/// A bus that halts behind another at the same stop serves it from there, if it is within this distance.
const SECOND_BERTH_M: f32 = 16.0;

/// Begins or ends the stop of a vehicle whose next stop is on its foremost edge.
#[cold]
pub(super) fn serve_stop(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let (own, now) = (state.occupancy.foremost(id), state.clock.now());
    let Some(&stop) = state.routes[id].stops.last() else { return };
    let is_behind_a_halt = own.ahead.is_some_and(|ahead| state.routes.is_at_stop(state.occupancy[ahead].vehicle));
    // The lane beside the stop's may end sooner.
    let to_stop_m = (stop.position_m - own.position_m).min(network.lanes[own.lane].stop_line_m - own.nose_m());
    let is_there = to_stop_m < if is_behind_a_halt { SECOND_BERTH_M } else { AT_STOP_M };
    match stop.leaves {
        None if is_there && state.motion.speed_m_s(id) < STANDING_M_S => {
            state.routes.begin_stop(id, state.clock.after(stop.duration_s).max(stop.until));
            state.pedestrian_claims.announce_halt(id);
        }
        Some(leaves) if now >= leaves => {
            state.routes.end_stop(id);
            state.standstills.add(id);
            update_lane_plan(network, state, id);
        }
        _ => {}
    }
    if stop.leaves.is_some() {
        state.motion.reset_standing(id);
    }
}
