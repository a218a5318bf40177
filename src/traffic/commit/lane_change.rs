//! Signalling, beginning and completing lane changes.

use glam::DVec2;

use super::junction::{ask_for_room, update_lane_plan};
use crate::roads::Network;
use crate::roads::network::LaneId;
use crate::traffic::decide::lane_change::{LaneChangeAction, LaneChangeRequest};
use crate::traffic::decide::lane_change_gap::TargetGap;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::lateral_shift::{LANE_CHANGED_SHARE, LateralShift};
use crate::traffic::state::vehicles::Courtesy;
use crate::traffic::traffic_state::TrafficState;

/// A driver stops making room for another that has not asked again within this time.
const COURTESY_S: f32 = 1.0;

pub(crate) fn commit_lane_change(
    network: &Network,
    state: &mut TrafficState,
    id: VehicleId,
    request: &LaneChangeRequest,
) {
    // A driver whose plan was steady must decide again, since one that signals checks its gap several times a second.
    if state.vehicles[id].lane_change_intent.is_none() && request.intent.is_some() {
        state.motion.wake(id);
    }
    state.vehicles.set_lane_change_intent(id, request.intent);

    if let Some(give_up) = request.give_up {
        state.routes.request(id, give_up);
    }
    if let Some(lane) = request.needs_room_in {
        ask_for_room(network, state, id, lane);
    }
    match &request.action {
        Some(LaneChangeAction::Begin(gap)) => begin_lane_change(network, state, id, gap),
        &Some(LaneChangeAction::AskToBeLetIn { follower, lane }) => {
            let until = state.clock.after(COURTESY_S);
            state.vehicles.set_courtesy(follower, Courtesy { lane, merging_vehicle: id, until });
            state.motion.wake(follower);
        }
        None => {}
    }
}

fn begin_lane_change(network: &Network, state: &mut TrafficState, id: VehicleId, gap: &TargetGap) {
    // The shift starts from the old lane's centre line, so that the pursuit point does not jump.
    let old = state.occupancy.current(id);
    let from = network.paths.at(&network.lanes[old.lane].path, old.position_m).position;
    let shift = shift_to_centre_line(network, (gap.lane, gap.position_m), from, gap.length_m);
    state.occupancy.begin_lane_change(id, (gap.lane, gap.position_m), gap.follower);
    state.vehicles.begin_lane_change(id, shift, state.clock.now());
    if let Some(follower) = gap.follower {
        state.vehicles.complete_courtesy(state.occupancy[follower].vehicle, id, state.clock.now());
    }
    state.promises.release(network, gap.lane, id);
    state.stats.lane_changes += 1;
    update_lane_plan(network, state, id);
}

/// The shift that brings a rear axle, which is beside a position on a lane, onto that lane's centre line.
pub(crate) fn shift_to_centre_line(
    network: &Network,
    (lane, start_m): (LaneId, f32),
    axle: DVec2,
    length_m: f32,
) -> LateralShift {
    let centre = network.paths.at(&network.lanes[lane].path, start_m);
    LateralShift { start_m, length_m, from_m: centre.direction.perp_dot((axle - centre.position).as_vec2()), to_m: 0.0 }
}

/// Gives up the old lane once a lane change is nearly done, and ends a shift that has reached the centre line.
pub(crate) fn advance_shift(network: &Network, state: &mut TrafficState, id: VehicleId, shift: LateralShift) {
    let position_m = state.occupancy.current(id).position_m;
    if let Some(old_id) = state.occupancy.chain(id).old_lane {
        let old = &state.occupancy[old_id];
        let old_position_m =
            network.paths.refine_along_m(&network.lanes[old.lane].path, old.position_m, state.motion.axle(id));
        state.occupancy.correct_position(old_id, old_position_m);
        if position_m >= shift.position_at_m(LANE_CHANGED_SHARE) {
            state.occupancy.leave_old_lane(network, id);
        }
    }
    if position_m >= shift.end_m() && shift.ends_on_centre_line() {
        state.vehicles.set_shift(id, None);
    }
}
