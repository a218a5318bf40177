//! What each [`TrafficCommand`] does.

use std::mem::swap;
use std::sync::Arc;

use fastrand::Rng;

use super::command::{CommandOutcome, CommandQueue, TrafficCommand};
use super::commit::breakdown::{break_down_at, outdate_routes_through};
use super::demand::TripDemand;
use super::pedestrians::Pedestrians;
use super::query::fading::FadingVehicles;
use super::remap::prepared::PreparedNetwork;
use super::remap::swap::move_vehicles;
use super::routing::planner::RoutePlanner;
use super::routing::reroute::RoutingContext;
use super::routing::send::send_vehicle;
use super::settings::DrivingParameters;
use super::traffic_state::TrafficState;
use super::user_car::UserCar;
use crate::roads::Network;
use crate::roads::network::LinkId;

/// Everything that a command may change, borrowed together.
pub(super) struct CommandTargets<'a> {
    pub network: &'a mut Arc<Network>,
    pub state: &'a mut TrafficState,
    pub planner: &'a mut RoutePlanner,
    pub random: &'a mut Rng,
    pub demand: &'a mut TripDemand,
    pub pedestrians: &'a mut Pedestrians,
    pub user_car: &'a mut UserCar,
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

fn execute(targets: &mut CommandTargets, command: TrafficCommand) -> CommandOutcome {
    let CommandTargets { network, state, planner, random, demand, pedestrians, user_car, queue, .. } = targets;
    match command {
        TrafficCommand::BreakDown { trip, duration_s } => {
            if let Some(id) = state.vehicles.find(trip) {
                state.vehicles.schedule_breakdown(id, duration_s);
                state.motion.wake(id);
            }
        }
        TrafficCommand::BreakDownAt { lane, position_m, duration_s } => {
            if !break_down_at(network, state, (lane, position_m), duration_s) {
                queue.push(state.clock.now() + 1, command);
            }
        }
        TrafficCommand::RepairAll => state.vehicles.repair_all(),
        TrafficCommand::Close(link) => set_closed(network, state, link, true),
        TrafficCommand::Reopen(link) => set_closed(network, state, link, false),
        TrafficCommand::SetVehicles(count) => state.settings.vehicles = count,
        TrafficCommand::SetDrivingParameters(parameters) => set_driving_parameters(state, parameters),
        TrafficCommand::Send { trip, place } => {
            if let Err(error) = send_vehicle(&mut RoutingContext { network, state, planner, random }, trip, place) {
                return CommandOutcome::NotSent(error);
            }
        }
        TrafficCommand::AddTrip { kind, places } => {
            let mut context = RoutingContext { network, state, planner, random };
            return CommandOutcome::Asked(demand.scheduled.add_trip(&mut context, kind, &places));
        }
        TrafficCommand::HoldStage { junction, stage } => {
            if !state.signals.hold_stage(network, junction, stage) {
                return CommandOutcome::NoSuchStage;
            }
        }
        TrafficCommand::SetFocus(focus) => {
            demand.set_focus(focus);
            pedestrians.set_focus(network, state, focus);
        }
        TrafficCommand::SetTimeOfDay(time) => pedestrians.set_time_of_day(time),
        TrafficCommand::Follow(trip) => {
            if let Some(endless) = demand.endless_mut() {
                endless.follow(state, trip.and_then(|trip| state.vehicles.find(trip)));
            }
        }
        TrafficCommand::FollowNearestCar => {
            if let Some(endless) = demand.endless_mut() {
                endless.follow(state, endless.nearest_car(state));
            }
        }
        TrafficCommand::Drive(command) => {
            if let Err(error) = user_car.execute(network, state, command) {
                log::warn!("the drive at {:.2} s: {error}", state.clock.seconds_since(0));
                return CommandOutcome::NotDriven(error);
            }
        }
        TrafficCommand::SetGround(ground) => user_car.set_ground(ground),
        TrafficCommand::SwapNetwork(mut prepared) => {
            swap_network(targets, &mut prepared);
            return CommandOutcome::OldNetwork(prepared);
        }
    }
    CommandOutcome::Done
}

fn set_closed(network: &Network, state: &mut TrafficState, link: LinkId, is_closed: bool) {
    for edge in network.links[link].edges() {
        state.travel_times.set_closed(edge, is_closed);
        outdate_routes_through(network, state, edge);
    }
}

fn set_driving_parameters(state: &mut TrafficState, parameters: DrivingParameters) {
    let old_time_gap_s = state.settings.time_gap_s;
    state.settings.set_driving_parameters(parameters);
    state.vehicles.rescale_time_gaps(old_time_gap_s, state.settings.time_gap_s);
    state.motion.set_look_ahead(state.settings.look_ahead());
    for id in state.vehicles.on_road() {
        state.motion.invalidate_path(id);
    }
}

/// Leaves the old network and its tables in `prepared`.
fn swap_network(targets: &mut CommandTargets, prepared: &mut PreparedNetwork) {
    let CommandTargets { network, state, planner, random, demand, pedestrians, user_car, queue, fading } = targets;
    user_car.leave_network(network, state);
    swap(*network, &mut prepared.network);
    let PreparedNetwork { network: before, tables, ids } = prepared;
    move_vehicles(&mut RoutingContext { network, state, planner, random }, fading, (before, ids), tables);
    let walkway_ids = state.pedestrian_claims.walkways().matching(tables.pedestrian_claims.walkways());
    state.pedestrian_claims.carry_over(&tables.pedestrian_claims, &walkway_ids);
    pedestrians.move_to(network, state, &walkway_ids);
    demand.swap_sources((&mut tables.flows, &mut tables.endless), [before, network], state);
    queue.renumber(ids);
    queue.push_scene_events(tables.events.drain(..).filter(|&(stamp, _)| stamp > state.clock.now()));
}
