//! One fixed step of the traffic, as a list of phases.

use super::Traffic;
use super::commit::junction::commit_admission;
use super::commit::lane_change::commit_lane_change;
use super::commit::manoeuvre::advance_manoeuvre;
use super::commit::progress::{advance_trip, cross_boundaries};
use super::commit::recovery::commit_recovery;
use super::decide::junction::request_admission;
use super::decide::lane_change::request_lane_change;
use super::decide::plan::{is_busy, plan_motion};
use super::ids::VehicleId;
use super::motion::schedule::DECISION_PERIOD_S;
use super::routing::reroute::{RoutingContext, sample_travel_times, serve_route_requests};
use super::state::vehicles::Activity;
use crate::timing::scope;

impl Traffic {
    pub(crate) fn step(&mut self) {
        self.state.clock.advance();
        let trips = scope("traffic/trips");
        self.execute_due_commands();
        let Self { network, state, planner, random, demand, released, .. } = self;
        let context = &mut RoutingContext { network, state, planner, random };
        context.planner.refill_budget(context.state.vehicles.count());
        sample_travel_times(network, context.state);
        demand.start_trips(context);
        drop(trips);
        {
            let _scope = scope("traffic/signals");
            let state = &mut *context.state;
            state.signals.update(network, state.clock, (&state.occupancy, |id| state.motion.speed_m_s(id)), released);
            released.drain(..).chain(state.occupancy.drain_leader_changes()).for_each(|id| state.motion.wake(id));
        }
        {
            let _scope = scope("traffic/driving");
            let period = context.state.clock.ticks(DECISION_PERIOD_S) as usize;
            for block in 0..context.state.motion.block_count() {
                let is_periodic = block % period == context.state.clock.now() as usize % period;
                let [full, steady] = context.state.motion.take_due(block, is_periodic);
                full.for_each(|id| decide(context, id, is_periodic));
                steady.for_each(|id| check_lane_change(context, id));
                context.state.motion.drive_block(block, network, &context.state.occupancy);
            }
        }
        let _scope = scope("traffic/queues");
        state.stats.vehicle_updates += u64::from(state.vehicles.count());
        let speeds_m_s = state.motion.finish_tick(&mut state.occupancy, state.vehicles.recycle_slots());
        state.stats.distance_m += speeds_m_s * state.settings.step_s;
    }
}

fn consider_lane_change(context: &mut RoutingContext, id: VehicleId) {
    let request = request_lane_change(context.network, context.state, id);
    commit_lane_change(context.network, context.state, id, &request);
}

/// The periodic decision of a vehicle whose plan still holds.
fn check_lane_change(context: &mut RoutingContext, id: VehicleId) {
    let state = &mut *context.state;
    state.motion.refresh(id);
    let may_be_stuck =
        state.motion.is_standing(id) && state.occupancy.queue(state.occupancy.current(id).lane).obstacles > 0;
    if state.vehicles[id].attentive || may_be_stuck {
        return decide(context, id, true);
    }
    consider_lane_change(context, id);
    if context.state.vehicles[id].attentive {
        decide(context, id, false);
    }
}

fn decide(context: &mut RoutingContext, id: VehicleId, is_periodic: bool) {
    let network = context.network;
    context.state.motion.refresh(id);
    cross_boundaries(network, context.state, id);
    if context.state.vehicles[id].attentive && context.state.vehicles.is_on_road(id) {
        let was_driving = context.state.vehicles.is_driving(id);
        advance_trip(network, context.state, id);
        serve_route_requests(context);
        if was_driving && context.state.vehicles[id].lane_change_intent.is_some() {
            consider_lane_change(context, id);
        }
        let state = &mut *context.state;
        state.vehicles.set_attentive(id, is_busy(state, id) || state.routes.is_outdated(id));
    }
    if context.state.vehicles.is_driving(id) {
        if is_periodic {
            consider_lane_change(context, id);
        }
        let request = request_admission(network, context.state, id);
        commit_admission(network, context.state, id, &request);
        serve_route_requests(context);
    }
    let may_recover = matches!(context.state.vehicles[id].activity, Activity::Driving | Activity::PullingOver { .. });
    if is_periodic && may_recover && context.state.motion.is_standing(id) {
        commit_recovery(network, context.state, id);
        serve_route_requests(context);
    }
    if context.state.vehicles[id].activity == Activity::Manoeuvring && advance_manoeuvre(network, context.state, id) {
        serve_route_requests(context);
    } else if context.state.vehicles.is_on_road(id) {
        let state = &mut *context.state;
        let plan = plan_motion(network, state, id);
        state.motion.write_plan((network, &state.occupancy, &state.vehicles), id, &plan);
    }
    let state = &mut *context.state;
    state.occupancy.drain_leader_changes().for_each(|id| state.motion.wake(id));
}
