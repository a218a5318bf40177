//! Carrying out the drivers' requests, one at a time and in a fixed order.
//!
//! All the requests of a tick were made from one snapshot, so two of them may want the same gap or the same room. A
//! request that [may be outdated](super::contention) is therefore checked again, by the same rule, against the state as it is by then.

use super::junction::commit_admission;
use super::lane_change::commit_lane_change;
use super::manoeuvre::{advance_manoeuvre, start_manoeuvre};
use super::recovery::commit_recovery;
use crate::roads::Network;
use crate::traffic::decide::junction::request_admission;
use crate::traffic::decide::lane_change::request_lane_change;
use crate::traffic::decide::passing::request_pass;
use crate::traffic::decide::requests::DriverRequest;
use crate::traffic::ids::VehicleId;
use crate::traffic::traffic_state::TrafficState;

#[inline]
pub(crate) fn commit_request(
    network: &Network,
    state: &mut TrafficState,
    (id, request): (VehicleId, &DriverRequest),
    may_be_outdated: bool,
) {
    match request {
        DriverRequest::LaneChange(request) if may_be_outdated && request.settles_lane() => {
            commit_lane_change(network, state, id, &request_lane_change(network, state, id));
        }
        DriverRequest::LaneChange(request) => commit_lane_change(network, state, id, request),
        DriverRequest::Admission(request) if may_be_outdated && request.is_granted() => {
            let mut checked = request_admission(network, state, id);
            checked.lane_plan = request.lane_plan.filter(|_| checked.connectors == request.connectors);
            commit_admission(network, state, id, &checked);
        }
        DriverRequest::Admission(request) => commit_admission(network, state, id, request),
        DriverRequest::Pass => {
            request_pass(network, state, id).into_iter().for_each(|pass| start_manoeuvre(state, id, pass))
        }
        DriverRequest::Recovery => commit_recovery(network, state, id),
        DriverRequest::Manoeuvre => advance_manoeuvre(network, state, id),
    }
}
