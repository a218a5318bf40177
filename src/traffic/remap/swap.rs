//! The move of every vehicle from one network to the next.
//!
//! Where the two networks are the same but for their ids, queues, claims and signals are renumbered and nothing else: no
//! vehicle there moves, brakes or has to ask again. A vehicle on a road that an edit has touched is given a new
//! [placement](super::placement), or is retired.

use std::mem::swap;

use rustc_hash::FxHashSet;

use super::placement::{NewPlacement, PlacementSearch, RemappedOccupant};
use super::prepared::PerNetworkState;
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::traffic::commit::junction::update_lane_plan;
use crate::traffic::commit::trip_end::end_trip;
use crate::traffic::decide::kerb::kerb_shift_m;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::braking::FIRM_BRAKING_M_S2;
use crate::traffic::query::fading::FadingVehicles;
use crate::traffic::query::view::vehicle_view;
use crate::traffic::routing::reroute::{RoutingContext, restart_route};
use crate::traffic::state::manoeuvres::ManoeuvreKind;
use crate::traffic::state::routes::{Arrival, Destination};
use crate::traffic::state::trip_ledger::TripOutcome;
use crate::traffic::traffic_state::TrafficState;

/// The least gap to a new leader, besides the distance needed to brake to its speed.
const MIN_NEW_GAP_M: f32 = 1.0;
/// A route that has been cut to this many edges is searched again at once. Longer ones wait their turn for the budget.
const SHORT_ROUTE_EDGES: usize = 2;

/// Moves the vehicles from `before` onto the context's network. `tables` are that network's, and end up as the old ones.
pub(crate) fn move_vehicles(
    context: &mut RoutingContext,
    fading: &mut FadingVehicles,
    (before, ids): (&Network, &Renumbering),
    tables: &mut PerNetworkState,
) {
    let (after, state) = (context.network, &mut *context.state);
    let (mut replaced, mut to_requeue) = (FxHashSet::default(), Vec::new());
    for id in state.vehicles.slots() {
        if !state.vehicles.is_on_road(id) {
            continue;
        }
        let search = PlacementSearch { before, after, ids, state, id };
        if !ids.is_edit {
            // A region that has been unloaded is out of sight, so its vehicles need not fade.
            if !search.carries_over() {
                end_trip(before, state, id, TripOutcome::Retired);
            }
            continue;
        }
        let edge = before.lanes[state.occupancy.current(id).lane].edge;
        let has_changed_bay = !tables.parking.has_same_spaces(&state.parking, edge, ids);
        match search.find() {
            _ if has_changed_bay && is_moving_to_or_from_kerb(state, id) => fade_out(before, state, fading, id),
            NewPlacement::Unchanged => {}
            NewPlacement::SameLanesNewLimits => replan_from_scratch(state, id),
            NewPlacement::Changed(occupants) => {
                let kept: Vec<_> = occupants.iter().map(|new| (new.occupant, new.via.is_some())).collect();
                state.occupancy.trim_chain(before, id, &kept);
                state.vehicles.set_refusal(id, None);
                state.routes.set_left_last_lane(id, None);
                replan_from_scratch(state, id);
                replaced.insert(id);
                to_requeue.extend(
                    occupants.into_iter().filter(|new| ids.lanes[state.occupancy[new.occupant].lane].is_none()),
                );
            }
            NewPlacement::Nowhere => fade_out(before, state, fading, id),
        }
    }
    swap_tables(state, [before, after], ids, tables);
    requeue(after, state, fading, to_requeue);
    context.planner.swap_tables(&mut tables.routing);
    for id in context.state.vehicles.slots() {
        if context.state.vehicles.is_on_road(id) {
            renumber_trip(context, id, (before, ids), replaced.contains(&id));
        }
    }
}

fn is_moving_to_or_from_kerb(state: &TrafficState, id: VehicleId) -> bool {
    state.vehicles[id].shift.is_some_and(|shift| !shift.ends_on_centre_line())
        || state.vehicles.is_pulling_out(id)
        || matches!(state.manoeuvres.kind_of(id), Some(ManoeuvreKind::Driveway(_)))
}

fn replan_from_scratch(state: &mut TrafficState, id: VehicleId) {
    state.motion.invalidate_path(id);
}

fn fade_out(network: &Network, state: &mut TrafficState, fading: &mut FadingVehicles, id: VehicleId) {
    fading.add(vehicle_view(network, state, id), state.clock);
    end_trip(network, state, id, TripOutcome::Retired);
}

/// Gives each owner of state its tables for the new network, filled with whatever carries over.
fn swap_tables(state: &mut TrafficState, networks: [&Network; 2], ids: &Renumbering, tables: &mut PerNetworkState) {
    state.occupancy.swap_tables(networks[1], &mut tables.occupancy, ids);
    state.manoeuvres.swap_cooldowns(&mut tables.cooldowns, ids);
    state.motion.renumber(ids);
    swap(&mut state.promises, &mut tables.promises);
    state.promises.carry_over(&tables.promises, networks, ids);
    swap(&mut state.signals, &mut tables.signals);
    state.signals.carry_over(&tables.signals, networks, ids);
    swap(&mut state.pedestrian_claims, &mut tables.pedestrian_claims);
    swap(&mut state.parking, &mut tables.parking);
    state.parking.carry_over(&tables.parking, ids);
    swap(&mut state.travel_times, &mut tables.travel_times);
    state.travel_times.carry_over(&tables.travel_times, networks, ids);
}

/// Builds the queues of the lanes that an edit has changed, and retires each vehicle that its new leader leaves no room.
fn requeue(network: &Network, state: &mut TrafficState, fading: &mut FadingVehicles, occupants: Vec<RemappedOccupant>) {
    let occupancy = &state.occupancy;
    let mut with_old_leaders: Vec<_> = occupants.into_iter().map(|new| (new, occupancy[new.occupant].ahead)).collect();
    with_old_leaders.sort_by_cached_key(|(new, _)| {
        // The occupants that have yet to reach their lane keep the order in which they were admitted.
        let old_rank = std::iter::successors(Some(new.occupant), |&id| occupancy[id].ahead).count();
        (new.lane, std::cmp::Reverse(new.position_m.max(0.0).to_bits()), old_rank)
    });
    for (new, _) in &with_old_leaders {
        state.occupancy.requeue(network, new.occupant, (new.lane, new.position_m), new.via);
    }
    for (new, old_leader) in with_old_leaders {
        let own = &state.occupancy[new.occupant];
        let Some(leader) = own.ahead.filter(|_| state.vehicles.is_on_road(own.vehicle)) else { continue };
        let (is_new_leader, leader) = (own.ahead != old_leader, &state.occupancy[leader]);
        let braking_m =
            (state.speed_of_m_s(own).powi(2) - state.speed_of_m_s(leader).powi(2)).max(0.0) / (2.0 * FIRM_BRAKING_M_S2);
        let is_too_near =
            is_new_leader && leader.position_m >= 0.0 && leader.tail_m() - own.nose_m() < MIN_NEW_GAP_M + braking_m;
        if is_too_near || own.is_admitted_onward() && !leader.is_admitted_onward() {
            fade_out(network, state, fading, own.vehicle);
        }
    }
}

/// Translates a vehicle's route, and mends it if it no longer reaches its destination.
fn renumber_trip(
    context: &mut RoutingContext,
    id: VehicleId,
    (before, ids): (&Network, &Renumbering),
    was_replaced: bool,
) {
    let (network, state) = (context.network, &mut *context.state);
    let own = state.occupancy.foremost(id);
    let (edge, class, soonest_stop_m) =
        (network.lanes[own.lane].edge, own.class, own.position_m + kerb_shift_m(own.size()));
    state.vehicles.renumber(id, ids);
    let is_whole = state.routes.renumber([before, network], id, (edge, class), ids, !was_replaced);
    if !ids.is_edit {
        if !is_whole {
            // The rest of the route lay in a region that has been unloaded. The endless demand will extend it.
            let last = state.routes[id].edges.first().copied().unwrap_or(edge);
            state.routes.end_early(id, Destination::at_kerb(last, network.edges[last].length_m));
            state.routes.set_cut_short(id, true);
            update_lane_plan(network, state, id);
        }
        return;
    }
    if !is_whole {
        let found = find_destination_again(context, id, (before, ids));
        let routes = &mut context.state.routes;
        routes.choose_destination(id, found.unwrap_or(Destination::at_kerb(edge, 0.0)));
        if found.is_none() {
            routes.give_up_destination(id);
            routes.set_diverted(id, true);
        }
        if found.is_some_and(|found| found.edge == edge && found.position_m() > soonest_stop_m) {
            routes.clear(id);
        } else if routes[id].edges.len() <= SHORT_ROUTE_EDGES {
            return restart_route(context, id);
        }
    }
    // After an edit everyone searches again, since there may now be a better route.
    context.state.routes.set_outdated(id, true);
    update_lane_plan(network, context.state, id);
}

/// A vehicle's destination on the edited network: on the same edge if that carries over, or else at the same place.
fn find_destination_again(
    context: &mut RoutingContext,
    id: VehicleId,
    (before, ids): (&Network, &Renumbering),
) -> Option<Destination> {
    let (network, old) = (context.network, context.state.routes[id].destination);
    if let Some(edge) = ids.edges[old.edge] {
        return Some(Destination { edge, ..old });
    }
    let old_lane = before.edges[old.edge].lanes.get(0)?;
    let old_path = &before.lanes[old_lane].path;
    let point = before.paths.at(old_path, old.position_m().min(old_path.length_m - 1.0));
    let (lane, position_m) = ids.relocate(network, old_lane, point.position, point.direction)?;
    let (edge, class) = (network.lanes[lane].edge, context.state.vehicles.class_of(id));
    if matches!(old.arrival, Arrival::InLane(_)) {
        return Some(Destination { edge, arrival: Arrival::InLane(position_m) });
    }
    let possible = context.planner.trip_ends().draw_destination_on(network, edge, class, context.random)?;
    Some(possible.kerb_m().map_or(possible, |_| Destination::at_kerb(edge, position_m)))
}
