//! What each [`Command`] does.

use std::mem::swap;
use std::sync::Arc;

use fastrand::Rng;

use super::command::{Command, CommandOutcome, CommandQueue};
use super::commit::breakdown::{break_down_at, outdate_routes_through};
use super::demand::TripDemand;
use super::query::fading::FadingVehicles;
use super::remap::prepared::VacantRoads;
use super::remap::swap::move_vehicles;
use super::routing::planner::RoutePlanner;
use super::routing::reroute::RoutingContext;
use super::routing::send::send_vehicle;
use super::settings::Driving;
use super::traffic_state::TrafficState;
use crate::roads::Network;
use crate::roads::network::LinkId;

/// Everything that a command may change, borrowed together.
pub(super) struct CommandTargets<'a> {
    pub network: &'a mut Arc<Network>,
    pub state: &'a mut TrafficState,
    pub planner: &'a mut RoutePlanner,
    pub random: &'a mut Rng,
    pub demand: &'a mut TripDemand,
    pub queue: &'a mut CommandQueue,
    pub fading: &'a mut FadingVehicles,
}

/// Carries out every command whose tick has come, in order, and returns the outcome of the last.
pub(super) fn execute_due_commands(mut targets: CommandTargets) -> CommandOutcome {
    let mut outcome = CommandOutcome::Done;
    while let Some(command) = targets.queue.pop_due(targets.state.clock.now()) {
        outcome = execute(&mut targets, command);
    }
    outcome
}

fn execute(targets: &mut CommandTargets, command: Command) -> CommandOutcome {
    let CommandTargets { network, state, planner, random, demand, queue, .. } = targets;
    match command {
        Command::BreakDown { trip, duration_s } => {
            if let Some(id) = state.vehicles.find(trip) {
                state.vehicles.schedule_breakdown(id, duration_s);
                state.motion.wake(id);
            }
        }
        Command::BreakDownAt { lane, position_m, duration_s } => {
            if !break_down_at(network, state, (lane, position_m), duration_s) {
                queue.push(state.clock.now() + 1, command);
            }
        }
        Command::RepairAll => state.vehicles.repair_all(),
        Command::Close(link) => set_closed(network, state, link, true),
        Command::Reopen(link) => set_closed(network, state, link, false),
        Command::SetVehicles(count) => state.settings.vehicles = count,
        Command::Tune(parameters) => set_driving_parameters(state, parameters),
        Command::Send { trip, place } => {
            if let Err(error) = send_vehicle(&mut RoutingContext { network, state, planner, random }, trip, place) {
                return CommandOutcome::NotSent(error);
            }
        }
        Command::SetFocus(focus) => demand.endless_mut().into_iter().for_each(|endless| endless.set_focus(focus)),
        Command::Follow(trip) => {
            if let Some(endless) = demand.endless_mut() {
                endless.follow(state, trip.and_then(|trip| state.vehicles.find(trip)));
            }
        }
        Command::FollowNearestCar => {
            if let Some(endless) = demand.endless_mut() {
                endless.follow(state, endless.nearest_car(state));
            }
        }
        Command::SwapNetwork(mut prepared) => {
            swap_network(targets, &mut prepared);
            return CommandOutcome::OldNetwork(prepared);
        }
    }
    CommandOutcome::Done
}

fn set_closed(network: &Network, state: &mut TrafficState, link: LinkId, is_closed: bool) {
    for edge in network.links[link].ways() {
        state.travel_times.set_closed(edge, is_closed);
        outdate_routes_through(state, edge);
    }
}

fn set_driving_parameters(state: &mut TrafficState, parameters: Driving) {
    let old_time_gap_s = state.settings.time_gap_s;
    state.settings.set_driving(parameters);
    state.vehicles.rescale_time_gaps(old_time_gap_s, state.settings.time_gap_s);
    state.motion.set_look_ahead(state.settings.look_ahead());
    for id in state.vehicles.on_road() {
        state.motion.invalidate_path(id);
        state.motion.wake(id);
    }
}

/// Leaves the old network and its tables in `prepared`.
fn swap_network(targets: &mut CommandTargets, prepared: &mut VacantRoads) {
    let CommandTargets { network, state, planner, random, demand, queue, fading } = targets;
    swap(*network, &mut prepared.network);
    let VacantRoads { network: before, tables, ids } = prepared;
    move_vehicles(&mut RoutingContext { network, state, planner, random }, fading, (before, ids), tables);
    demand.swap_sources((&mut tables.flows, &mut tables.endless), [before, network], state);
    queue.renumber(ids);
    queue.push_scene_events(tables.events.drain(..).filter(|&(stamp, _)| stamp > state.clock.now()));
}
