//! Granting or refusing a request for admission to a junction.

use crate::roads::Network;
use crate::roads::network::{ApproachControl, ConnectorId, LaneId, PriorityRank};
use crate::traffic::decide::junction::{AdmissionRequest, is_crowded_short_lane};
use crate::traffic::decide::kerb::stop_in_lane_m;
use crate::traffic::decide::lane_plan::plan_lanes;
use crate::traffic::decide::room::{NOTABLE_WAIT_S, inherited_wait_s, waited_s};
use crate::traffic::decide::single_track::single_tracks_after;
use crate::traffic::decide::wait_chain::waits_for;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::state::pedestrian_claims::CrossingBlock;
use crate::traffic::state::routes::RouteRequest;
use crate::traffic::state::vehicles::{Activity, AdmissionRefusal};
use crate::traffic::traffic_state::TrafficState;

/// Closing a roundabout's other entries costs much of its capacity, so it is the answer only to a very long wait.
const WAIT_BEFORE_RING_IS_CLEARED_S: f32 = 300.0;
/// A driver who has stood this long has sat through a whole cycle of usual length.
const MISSED_GREEN_S: f32 = 90.0;
/// A driver who has stood this long has a crossing next. People keep off it for this long after it has cleared, which
/// lets a few vehicles through.
const WAIT_BEFORE_CROSSING_IS_HELD_S: f32 = 6.0;
const CROSSING_HOLD_S: f32 = 5.0;

#[inline]
pub(crate) fn commit_admission(network: &Network, state: &mut TrafficState, id: VehicleId, request: &AdmissionRequest) {
    let mut has_promise = false;
    for &via in &request.connectors {
        has_promise |= state.promises.renew(network, network.connectors[via].to, id, state.clock);
    }
    state.vehicles.set_has_promise(id, has_promise);
    // Room beyond a roundabout is promised before the vehicle asks for the connector that leads to it.
    if let (Some(AdmissionRefusal::NoRoom(lane)), None) = (state.vehicles[id].refusal, request.refusal) {
        state.promises.release(network, lane, id);
    }
    state.vehicles.set_refusal(id, request.refusal);
    match request.refusal {
        Some(_) if request.leaves_room => {
            request.connectors.iter().for_each(|&via| state.promises.release(network, network.connectors[via].to, id));
        }
        Some(refusal) => act_on_refusal(network, state, id, refusal, &request.connectors),
        None if request.connectors.is_empty() => {}
        None => {
            for (rank, &via) in request.connectors.iter().enumerate() {
                admit(network, state, id, via, rank > 0 && network.connectors[via].approach == ApproachControl::Stop);
            }
            state.occupancy.set_held_at_entry(id, request.is_held_at_entry);
            match request.lane_plan {
                Some(plan) => state.routes.set_lane_plan(id, plan),
                None => update_lane_plan(network, state, id),
            }
            let lane = state.occupancy.foremost(id).lane;
            if is_crowded_short_lane(network, state, lane)
                && let Some(first) = state.occupancy.first_waiting(lane)
            {
                state.motion.wake(first.vehicle);
            }
        }
    }
}

/// Has the next room in a full lane promised to a vehicle, if its wait is the longest and has lasted long enough.
pub(super) fn ask_for_room(network: &Network, state: &mut TrafficState, id: VehicleId, lane: LaneId) {
    let (waited_s, length_m) = (waited_s(network, state, id), state.vehicles.type_of(id).body.length_m + JAM_GAP_M);
    if waited_s > NOTABLE_WAIT_S {
        state.promises.remember_wait(network, lane, waited_s, state.clock);
        // Under a fixed signal plan, room is only of use if it lasts until the green, despite all who change lanes.
        let has_missed_a_green = state.routes[id].is_fixed && state.standing_s(id) > MISSED_GREEN_S;
        let length_m = if has_missed_a_green { length_m.max(network.lanes[lane].capacity_m() / 2.0) } else { length_m };
        state.promises.promise(network, lane, (id, length_m), waited_s, state.clock);
    }
}

/// Has a whole roundabout promised to a vehicle, so that nobody else enters it. The order of claims on a ring cannot be
/// waived as a gap can, and a stream in the next lane could keep it against the vehicle for ever.
#[cold]
fn ask_for_whole_ring(network: &Network, state: &mut TrafficState, id: VehicleId, asked: &[ConnectorId]) {
    let mut exits = asked.iter().map(|&via| network.connectors[via].to);
    if let Some((lane, ring)) = exits.find_map(|lane| Some((lane, network.lanes[lane].ring?))) {
        let waited_s = waited_s(network, state, id);
        state.promises.promise(network, lane, (id, network.rings[ring].length_m), waited_s, state.clock);
    }
}

/// Passes on the wait of a vehicle that stands although it has been admitted, as it may at a roundabout. It asks for no
/// room, so the waits of the queue behind it would otherwise end with it.
#[cold]
pub(super) fn pass_on_wait_in_junction(network: &Network, state: &mut TrafficState, id: VehicleId) {
    let inherited = state.occupancy.occupants_of(id).map(|(_, own)| inherited_wait_s(network, state, own.lane));
    let waited_s = inherited.fold(state.standing_s(id), f32::max);
    if waited_s > NOTABLE_WAIT_S
        && let Ok(other) = waits_for(network, state, id)
    {
        state.promises.remember_wait(network, state.occupancy.foremost(other).lane, waited_s, state.clock);
    }
}

/// Keeps the green for a driver who waits for a crossing to clear, and after a while keeps more people off it.
fn wait_for_pedestrians(
    network: &Network,
    state: &mut TrafficState,
    id: VehicleId,
    block: CrossingBlock,
    asked: &[ConnectorId],
) {
    asked.iter().for_each(|&via| state.signals.record_held_turn(network.connectors[via].junction, state.clock));
    if block == CrossingBlock::Occupied && state.standing_s(id) > WAIT_BEFORE_CROSSING_IS_HELD_S {
        let ticks = state.clock.now()..state.clock.after(CROSSING_HOLD_S);
        state.pedestrian_claims.hold((asked, state.vehicles.type_of(id).size()), state.standing_s(id), ticks);
    }
}

/// Must be called whenever a vehicle's foremost lane or its route has changed.
pub(crate) fn update_lane_plan(network: &Network, state: &mut TrafficState, id: VehicleId) {
    state.routes.drop_missed_stops(network, id, network.lanes[state.occupancy.foremost(id).lane].edge);
    state.routes.set_lane_plan(id, plan_lanes(network, state, id));
}

fn admit(network: &Network, state: &mut TrafficState, id: VehicleId, via: ConnectorId, must_stop: bool) {
    let connector = &network.connectors[via];
    state.occupancy.admit(network, id, &state.vehicles, via, must_stop);
    if connector.approach == ApproachControl::Signal {
        state.signals.record_admission(connector.junction, connector.signal_group, state.clock.now());
    }
    if connector.rank != PriorityRank::Major {
        state.vehicles.record_admission_after_giving_way(id, state.clock.now());
    }
    state.promises.release(network, connector.to, id);
    state.routes.advance(network, id, network.lanes[connector.to].edge);
    state.vehicles.set_lane_change_intent(id, None);
    state.vehicles.set_may_overbook(id, false);
}

/// Sets in motion whatever will end the wait: a call for a green light, a promise of room, or a new route.
fn act_on_refusal(
    network: &Network,
    state: &mut TrafficState,
    id: VehicleId,
    refusal: AdmissionRefusal,
    asked: &[ConnectorId],
) {
    match (refusal, asked.last().map(|&via| &network.connectors[via])) {
        (AdmissionRefusal::RedLight(via), _) => {
            state.signals.call(network.connectors[via].junction, network.connectors[via].signal_group)
        }
        (AdmissionRefusal::GiveWay(_), _) => {
            let mut connectors = asked.iter().map(|&via| &network.connectors[via]);
            if let Some(connector) =
                connectors.find(|it| it.approach == ApproachControl::Signal && it.rank != PriorityRank::Major)
            {
                state.signals.call_protected_phase(connector.junction, connector.signal_group);
            }
            if state.standing_s(id) > WAIT_BEFORE_RING_IS_CLEARED_S {
                ask_for_whole_ring(network, state, id, asked);
            }
        }
        (AdmissionRefusal::NoRoom(lane), _) => ask_for_room(network, state, id, lane),
        (AdmissionRefusal::Pedestrians(block), _) => wait_for_pedestrians(network, state, id, block, asked),
        (AdmissionRefusal::Oncoming(_), _) => {
            single_tracks_after(network, asked).for_each(|lane| ask_for_room(network, state, id, lane));
        }
        // A driver who can no longer reach the kerb of its last edge stops in its lane.
        (AdmissionRefusal::NoRoute, None)
            if state.routes.lane_plan(id).ends_at_kerb
                && !state.routes[id].is_cut_short
                && let Some(stop_at_m) = stop_in_lane_m(network, state, id) =>
        {
            state.vehicles.set_activity(id, Activity::PullingOver { stop_at_m });
        }
        (AdmissionRefusal::NoRoute, last) => {
            let lane = last.map_or(state.occupancy.foremost(id).lane, |connector| connector.to);
            state.routes.request(id, RouteRequest::MissedTurn { lane, depth: asked.len() });
        }
        _ => {}
    }
}
