//! Brings into the cache what a batch of due vehicles is about to read. This never changes a result.
//!
//! A decision's data lies several pointers deep, so in a large fleet one vehicle would wait for memory at every step.
//! Each function here takes one step for the whole batch before the next, so that the waits overlap.

use smallvec::SmallVec;

use super::cache_hint::{CACHE_LINE_BYTES, prefetch, prefetch_lines};
use super::decide::lane_change::{LaneChangeAction, LaneChangeRequest};
use super::decide::lane_plan::JUNCTIONS_AHEAD;
use super::decide::requests::DriverRequest;
use super::ids::VehicleId;
use super::motion::schedule::{DecisionTrigger, DueVehicle};
use super::state::occupant::{Occupant, OccupantId};
use super::traffic_state::TrafficState;
use crate::roads::Network;
use crate::roads::network::{ConnectorId, EdgeId, PriorityRank};

/// The number of due vehicles whose data is fetched together. It must all fit in the first-level cache.
pub(super) const BATCH_VEHICLES: usize = 32;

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

/// What tells whether a vehicle may take each of some connectors, and whether the lane beyond has room.
fn junctions_and_exits(network: &Network, state: &TrafficState, asked: &[ConnectorId]) {
    let (occupancy, connectors) = (&state.occupancy, asked.iter().map(|&via| &network.connectors[via]));
    for connector in connectors.clone() {
        prefetch(&state.signals[connector.junction]);
        prefetch(&network.junctions[connector.junction]);
        prefetch(&network.lanes[connector.to]);
        prefetch(occupancy.queue(connector.to));
        occupancy.prefetch_claims(connector.junction);
        state.promises.prefetch(connector.to);
    }
    for connector in connectors {
        occupancy.claims(connector.junction).first().into_iter().for_each(|claim| prefetch_lines(claim, 0..2));
        occupancy.queue(connector.to).last.into_iter().for_each(|last| prefetch(&occupancy[last]));
        state.travel_times.prefetch_cost(network.lanes[connector.to].edge);
        if connector.rank != PriorityRank::Major {
            network.junctions[connector.junction].arms.iter().for_each(|arm| prefetch(&arm.incoming));
        }
    }
}

/// What `advance_along_route` reads: the lanes that a vehicle is on, and whatever it leaves behind there.
#[inline(never)]
pub(super) fn for_progress(network: &Network, state: &TrafficState, batch: &[VehicleId]) {
    if !state.prefetching.is_on() {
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

/// What `decide` and the plan after it read: the junction ahead, and for a driver who weighs other lanes, the queues in those.
#[inline(never)]
pub(super) fn for_decisions(network: &Network, state: &TrafficState, batch: &[DueVehicle]) {
    if !state.prefetching.is_on() {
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
    }
    let mut asked = SmallVec::<[_; BATCH_VEHICLES]>::new();
    for &DueVehicle { id, trigger, weighs_lanes, .. } in batch {
        let (vehicle, own) = (&state.vehicles[id], occupancy.foremost(id));
        let to_line_m = network.lanes[own.lane].stop_line_m - own.nose_m();
        let asks = (trigger != DecisionTrigger::PeriodicWhileSteady)
            & vehicle.driver.is_within_horizon(state.motion.speed_m_s(id), to_line_m);
        if let Some(next) = state.routes.lane_plan(id).next_connector.filter(|_| asks) {
            prefetch(&network.connectors[next]);
            asked.push(next);
        }
        if (weighs_lanes || vehicle.lane_change_intent.is_some()) && occupancy.is_between_junctions(id) {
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
    for &DueVehicle { id, .. } in batch.iter().filter(|due| due.weighs_lanes) {
        if let Some(behind) = occupancy.current(id).behind.filter(|_| !walks.is_empty()) {
            prefetch(&state.vehicles[occupancy[behind].vehicle].driver);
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
    junctions_and_exits(network, state, &asked);
    let planners = batch.iter().filter(|due| due.trigger != DecisionTrigger::PeriodicWhileSteady);
    leaders_and_claims(network, state, planners.map(|due| due.id));
}

/// What `plan_motion` reads: a vehicle's leaders, and the claims on the junction that it has been admitted to.
#[inline(never)]
pub(super) fn for_plans(network: &Network, state: &TrafficState, batch: impl Iterator<Item = VehicleId> + Clone) {
    if state.prefetching.is_on() {
        vehicles_and_occupants(state, batch.clone());
        leaders_and_claims(network, state, batch);
    }
}

fn leaders_and_claims(network: &Network, state: &TrafficState, planners: impl Iterator<Item = VehicleId>) {
    let occupancy = &state.occupancy;
    let mut turns = SmallVec::<[_; BATCH_VEHICLES]>::new();
    for id in planners {
        let chain = occupancy.chain(id);
        prefetch(occupancy.queue(occupancy[chain.rearmost].lane));
        for own in [chain.rearmost, chain.foremost] {
            prefetch_lines(&network.lanes[occupancy[own].lane], 0..1);
            neighbour(state, own, |own| own.ahead);
        }
        if let Some(via) = occupancy[chain.foremost].via {
            prefetch(&network.connectors[via]);
            turns.push((via, occupancy[chain.foremost].size()));
        }
    }
    let junctions = turns.iter().map(|&(via, _)| network.connectors[via].junction);
    for junction in junctions.clone() {
        prefetch(&network.junctions[junction]);
        occupancy.claims(junction).first().into_iter().for_each(|claim| prefetch_lines(claim, 0..2));
    }
    for (junction, &turn) in junctions.zip(&turns) {
        for claim in occupancy.claims(junction) {
            prefetch(&occupancy[claim.occupant]);
            prefetch_lines(network.junctions[junction].conflict_cell(turn, (claim.connector, claim.size)), 0..1);
        }
    }
}

/// What `commit_request` reads.
#[inline(never)]
pub(super) fn for_requests(network: &Network, state: &TrafficState, batch: &[(VehicleId, DriverRequest)]) {
    if !state.prefetching.is_on() {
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
    junctions_and_exits(network, state, &asked);
    admitted.iter().filter_map(|&id| state.routes[id].edges.last()).for_each(prefetch);
}

/// What `plan_lanes_after` reads for the requests that are granted: the next few junctions of each route.
#[inline(never)]
pub(super) fn for_lane_plans(network: &Network, state: &TrafficState, batch: &[(VehicleId, DriverRequest)]) {
    if !state.prefetching.is_on() {
        return;
    }
    let is_granted = |request: &DriverRequest| matches!(request, DriverRequest::Admission(it) if it.is_granted());
    let admitted: SmallVec<[_; BATCH_VEHICLES]> = batch.iter().filter(|it| is_granted(&it.1)).map(|it| it.0).collect();
    admitted.iter().for_each(|&id| prefetch(&state.routes[id]));
    admitted.iter().filter_map(|&id| state.routes[id].edges.last()).for_each(prefetch);
    let edges = admitted.iter().flat_map(|&id| state.routes[id].edges.iter().rev().take(JUNCTIONS_AHEAD + 1));
    for &edge in edges.clone() {
        prefetch(&network.edges[edge]);
        prefetch(&network.lane_turns.edges[edge]);
    }
    for &edge in edges {
        network.edges[edge].lanes.iter().for_each(|lane| prefetch(state.occupancy.queue(lane)));
        let mut connectors = network.lane_turns.edges[edge].connectors.iter();
        connectors
            .next()
            .into_iter()
            .chain(connectors.next_back())
            .for_each(|via| prefetch(&network.lane_turns.turns[via]));
    }
}
