//! Brings into the cache what a batch of due vehicles is about to read. This never changes a result.
//!
//! A decision's data lies several pointers deep, so in a large fleet one vehicle would wait for memory at every step.
//! Each function here takes one step for the whole batch before the next, so that the waits overlap.

use smallvec::SmallVec;

use super::cache_hint::{CACHE_LINE_BYTES, MIN_FLEET_TO_PREFETCH, prefetch, prefetch_lines};
use super::decide::lane_change::{LaneChangeAction, LaneChangeRequest};
use super::decide::lane_plan::JUNCTIONS_AHEAD;
use super::decide::requests::DriverRequest;
use super::ids::VehicleId;
use super::motion::schedule::{DecisionTrigger, DueVehicle};
use super::state::occupant::{Occupant, OccupantId};
use super::traffic_state::TrafficState;
use crate::roads::Network;
use crate::roads::network::{EdgeId, LaneId};

/// The number of due vehicles whose data is fetched together. It must all fit in the first-level cache.
pub(super) const BATCH_VEHICLES: usize = 32;

fn is_worthwhile(state: &TrafficState) -> bool {
    state.vehicles.count() >= MIN_FLEET_TO_PREFETCH
}

/// The vehicles' own records, and then their occupants.
fn vehicles_and_occupants(state: &TrafficState, batch: impl Iterator<Item = VehicleId> + Clone) {
    for id in batch.clone() {
        prefetch(&state.vehicles[id]);
        prefetch(state.routes.lane_plan(id));
        state.occupancy.prefetch_chain(id);
        state.motion.prefetch_speed(id);
    }
    for id in batch {
        let chain = state.occupancy.chain(id);
        prefetch(&state.occupancy[chain.rearmost]);
        prefetch(&state.occupancy[chain.foremost]);
    }
}

/// Asks for a neighbour of `own`. Asking for `own` again where there is none is cheaper than a branch.
#[inline(always)]
fn neighbour(state: &TrafficState, own: OccupantId, other: impl Fn(&Occupant) -> Option<OccupantId>) {
    prefetch(&state.occupancy[other(&state.occupancy[own]).unwrap_or(own)]);
}

/// What tells whether a lane beyond a junction has room.
#[inline(always)]
fn exit_lane(network: &Network, state: &TrafficState, lane: LaneId) {
    prefetch_lines(&network.lanes[lane], 0..1);
    state.promises.prefetch(lane);
}

/// What `advance_along_route` reads: the lanes that a vehicle is on, and whatever it leaves behind there.
#[inline(never)]
pub(super) fn for_progress(network: &Network, state: &TrafficState, batch: &[VehicleId]) {
    if !is_worthwhile(state) {
        return;
    }
    let occupancy = &state.occupancy;
    vehicles_and_occupants(state, batch.iter().copied());
    for &id in batch {
        let (chain, rearmost) = (occupancy.chain(id), &occupancy[occupancy.chain(id).rearmost]);
        prefetch_lines(&network.lanes[rearmost.lane], 0..1);
        prefetch(occupancy.queue(rearmost.lane));
        if chain.rearmost != chain.foremost {
            prefetch_lines(&network.lanes[occupancy[chain.foremost].lane], 0..1);
        }
    }
    let mut leaving_lane = SmallVec::<[_; BATCH_VEHICLES]>::new();
    for &id in batch {
        let rearmost = &occupancy[occupancy.chain(id).rearmost];
        let lane = &network.lanes[rearmost.lane];
        if rearmost.position_m > lane.path.length_m {
            leaving_lane.push(id);
            prefetch(&state.routes[id]);
            prefetch(&network.edges[lane.edge]);
            neighbour(state, occupancy.chain(id).rearmost, |own| own.behind);
        } else if let Some(via) = rearmost.via {
            prefetch(&network.connectors[via]);
        }
    }
    for id in leaving_lane {
        state.routes[id].edges.iter().step_by(CACHE_LINE_BYTES / size_of::<EdgeId>()).for_each(prefetch);
    }
}

/// What `decide` reads: the junction ahead, and for a driver who weighs other lanes, the queues in those.
#[inline(never)]
pub(super) fn for_decisions(network: &Network, state: &TrafficState, batch: &[DueVehicle]) {
    if !is_worthwhile(state) {
        return;
    }
    let occupancy = &state.occupancy;
    vehicles_and_occupants(state, batch.iter().map(|due| due.id));
    // Each entry is a position, and how far the walk from the head of the lane beside it has come.
    let mut walks = SmallVec::<[(f32, OccupantId); 2 * BATCH_VEHICLES]>::new();
    for &DueVehicle { id, .. } in batch {
        let foremost = occupancy.chain(id).foremost;
        state.motion.prefetch_details(id);
        prefetch_lines(&network.lanes[occupancy[foremost].lane], 0..1);
        prefetch(occupancy.queue(occupancy[foremost].lane));
        neighbour(state, foremost, |own| own.ahead);
        if let Some(next) = state.routes.lane_plan(id).next_connector.filter(|_| state.vehicles[id].refusal.is_some()) {
            prefetch(&network.connectors[next]);
        }
    }
    for &DueVehicle { id, trigger, .. } in batch {
        let (vehicle, own) = (&state.vehicles[id], occupancy.foremost(id));
        if let Some(next) = state.routes.lane_plan(id).next_connector.filter(|_| vehicle.refusal.is_some()) {
            prefetch(&state.signals[network.connectors[next].junction]);
            exit_lane(network, state, network.connectors[next].to);
        }
        let weighs_lanes = trigger != DecisionTrigger::Woken || vehicle.lane_change_intent.is_some();
        if weighs_lanes && occupancy.is_between_junctions(id) {
            neighbour(state, occupancy.chain(id).current, |own| own.behind);
            for lane in [true, false].into_iter().filter_map(|toward_kerb| network.lane_beside(own.lane, toward_kerb)) {
                prefetch_lines(&network.lanes[lane], 0..1);
                if let Some(first) = occupancy.queue(lane).first.filter(|_| state.motion.speed_m_s(id) > 0.0) {
                    prefetch(&occupancy[first]);
                    walks.push((own.position_m, first));
                }
            }
        }
    }
    while !walks.is_empty() {
        walks.retain(|(position_m, reached)| {
            let other = &occupancy[*reached];
            if other.position_m < *position_m {
                prefetch(&state.vehicles[other.vehicle].driver);
                return false;
            }
            *reached = other.behind.unwrap_or(*reached);
            prefetch(&occupancy[*reached]);
            other.behind.is_some()
        });
    }
}

/// What `plan_motion` reads: a vehicle's leaders, and the claims on the junction that it has been admitted to.
#[inline(never)]
pub(super) fn for_plans(network: &Network, state: &TrafficState, batch: &[DueVehicle]) {
    if !is_worthwhile(state) {
        return;
    }
    let occupancy = &state.occupancy;
    let planners = batch.iter().map(|due| due.id);
    vehicles_and_occupants(state, planners.clone());
    let mut connectors = SmallVec::<[_; BATCH_VEHICLES]>::new();
    for id in planners {
        let chain = occupancy.chain(id);
        prefetch(occupancy.queue(occupancy[chain.rearmost].lane));
        for own in [chain.rearmost, chain.foremost] {
            prefetch_lines(&network.lanes[occupancy[own].lane], 0..1);
            neighbour(state, own, |own| own.ahead);
        }
        if let Some(via) = occupancy[chain.foremost].via {
            prefetch(&network.connectors[via]);
            connectors.push(via);
        }
    }
    let junctions = connectors.iter().map(|&via| network.connectors[via].junction);
    for junction in junctions.clone() {
        prefetch(&network.junctions[junction]);
        occupancy.claims(junction).first().into_iter().for_each(|claim| prefetch_lines(claim, 0..2));
    }
    for claim in junctions.flat_map(|junction| occupancy.claims(junction)) {
        prefetch(&occupancy[claim.occupant]);
    }
}

/// What `commit_request` reads. An admission makes a new lane plan, which looks through the next few junctions.
#[inline(never)]
pub(super) fn for_requests(network: &Network, state: &TrafficState, batch: &[(VehicleId, DriverRequest)]) {
    if !is_worthwhile(state) {
        return;
    }
    vehicles_and_occupants(state, batch.iter().map(|&(id, _)| id));
    let (mut admitted, mut asked) = (SmallVec::<[_; BATCH_VEHICLES]>::new(), SmallVec::<[_; BATCH_VEHICLES]>::new());
    for (id, request) in batch {
        match request {
            DriverRequest::Admission(request) if let Some(&via) = request.connectors.first() => {
                prefetch(&network.connectors[via]);
                asked.push(via);
                if request.is_granted() {
                    prefetch(&state.routes[*id]);
                    admitted.push(*id);
                }
            }
            &DriverRequest::LaneChange(LaneChangeRequest {
                action: Some(LaneChangeAction::AskToBeLetIn { follower, .. }),
                ..
            }) => prefetch(state.vehicles.trip(follower)),
            _ => {}
        }
    }
    for connector in asked.iter().map(|&via| &network.connectors[via]) {
        exit_lane(network, state, connector.to);
        prefetch(&state.signals[connector.junction]);
    }
    admitted.iter().filter_map(|&id| state.routes[id].edges.last()).for_each(prefetch);
    let edges = admitted.iter().flat_map(|&id| state.routes[id].edges.iter().rev().take(JUNCTIONS_AHEAD + 1));
    let edges = edges.map(|&edge| &network.edges[edge]);
    edges.clone().for_each(prefetch);
    let lanes = edges.flat_map(|edge| edge.lanes.iter());
    for lane in lanes.clone() {
        prefetch(&network.lanes[lane]);
        prefetch(state.occupancy.queue(lane));
    }
    let connectors = lanes.flat_map(|lane| network.lanes[lane].connectors.iter()).map(|via| &network.connectors[via]);
    connectors.clone().for_each(prefetch);
    connectors.for_each(|connector| prefetch_lines(&network.lanes[connector.to], 0..1));
}
