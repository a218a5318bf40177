//! Admission to junctions: a vehicle gets its claim and its room on the exit together, or waits at the stop line.
//!
//! Safety does not depend on who is admitted when, since a claim only ever follows the claims before it.
//! [`right_of_way`](super::right_of_way) only decides the order. A lane that is too short to hold the vehicle is
//! crossed in one go, so one request may cover several junctions.

use smallvec::SmallVec;

use super::kerb::can_pull_over_from;
use super::lane_change::last_chance_to_change_m;
use super::lane_plan::best_connector;
use super::right_of_way::obey_junction_control;
use super::room::{can_wait_on, has_room_after};
use crate::roads::Network;
use crate::roads::network::{ConnectorId, Lane};
use crate::traffic::driver::Driver;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::traffic_state::TrafficState;

/// At a merge everyone asks this long before arriving, whatever their speed, so that they go in order of arrival.
pub(crate) const MERGE_NOTICE_S: f32 = 8.0;

/// A vehicle's request to cross the junctions ahead, with the answer that it gets in the state that was read.
#[derive(Default)]
pub(crate) struct AdmissionRequest {
    /// The connectors asked for, in driving order. In a refused request, they end where the refusal arose.
    pub connectors: SmallVec<[ConnectorId; 16]>,
    pub refusal: Option<AdmissionRefusal>,
}

impl AdmissionRequest {
    pub(crate) fn is_granted(&self) -> bool {
        self.refusal.is_none() && !self.connectors.is_empty()
    }
}

/// Whether a vehicle is near enough to the end of `lane` to ask for the junction there.
#[inline]
pub(crate) fn is_time_to_ask(driver: &Driver, speed_m_s: f32, lane: &Lane, to_line_m: f32) -> bool {
    driver.is_within_horizon(speed_m_s, to_line_m) || lane.merges && to_line_m <= speed_m_s * MERGE_NOTICE_S
}

/// The request is empty unless the vehicle is near its junction and everyone ahead of it has been admitted.
#[inline]
pub(crate) fn request_admission(network: &Network, state: &TrafficState, id: VehicleId) -> AdmissionRequest {
    let (foremost, lane_plan) = (state.occupancy.foremost(id), state.routes.lane_plan(id));
    let lane = &network.lanes[foremost.lane];
    let to_line_m = lane.stop_line_m - foremost.nose_m();
    let mut request = AdmissionRequest::default();
    if is_time_to_ask(&state.vehicles[id].driver, state.motion.speed_m_s(id), lane, to_line_m) && !lane_plan.leaves_map
    {
        request.refusal = match lane_plan.next_connector {
            None => has_missed_turn(network, state, id).then_some(AdmissionRefusal::NoRoute),
            Some(next) if state.occupancy.is_first_waiting(foremost) => {
                gather_connectors(network, state, id, (next, to_line_m), &mut request).err()
            }
            Some(_) => None,
        };
    }
    request
}

/// Adds connectors to the request, starting with `via`, until one leads to a lane on which the vehicle can wait.
fn gather_connectors(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    (mut via, mut to_line_m): (ConnectorId, f32),
    request: &mut AdmissionRequest,
) -> Result<(), AdmissionRefusal> {
    loop {
        let connector = &network.connectors[via];
        let exit = &network.lanes[connector.to];
        if state.travel_times.is_closed(exit.edge) {
            return Err(AdmissionRefusal::RoadClosed);
        }
        let right_of_way = obey_junction_control(network, state, id, (via, to_line_m), &request.connectors);
        request.connectors.push(via);
        right_of_way?;
        let depth = request.connectors.len();
        if can_wait_on(state.vehicles.type_of(id), exit) {
            return has_room_after(network, state, id, via).then_some(()).ok_or(AdmissionRefusal::NoRoom(connector.to));
        } else if depth == state.routes[id].edges.len() {
            return Ok(());
        }
        if state.occupancy.queue(connector.to).last.is_some_and(|last| !state.occupancy[last].is_admitted_onward()) {
            return Err(AdmissionRefusal::NoRoom(connector.to));
        }
        to_line_m += connector.path.length_m - connector.stop_line_m + exit.stop_line_m;
        via = best_connector(network, state, id, connector.to, depth).ok_or(AdmissionRefusal::NoRoute)?;
    }
}

/// Whether a vehicle whose lane has no connector onto its route is now too near the line to change lanes or pull over.
fn has_missed_turn(network: &Network, state: &TrafficState, id: VehicleId) -> bool {
    let foremost = state.occupancy.foremost(id);
    let lane = &network.lanes[foremost.lane];
    let earliest_m = foremost.position_m.max(lane.clear_line_m + foremost.size().envelope().rear_m);
    if state.routes[id].edges.is_empty() && foremost.is_in_outermost_lane(network) {
        !can_pull_over_from(network, state, id, earliest_m)
    } else {
        earliest_m > last_chance_to_change_m(network, state, id) || lane.ring.is_some()
    }
}
