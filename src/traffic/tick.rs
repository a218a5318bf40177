//! One fixed step of the traffic, as a list of phases.
//!
//! Most of the work is in `decide` and `drive`. Both take a range of SIMD blocks, and neither reads what it writes for
//! another block. So each can be cut into slices and run in any order, with the same result.
//!
//! The large phases are never inlined, so that a sampling profiler names them.

use std::ops::Range;

use super::Traffic;
use super::commit::progress::{advance_along_route, sample_standstill};
use super::commit::requests::{commit_request, sort_requests};
use super::decide::plan::plan_motion;
use super::decide::requests::{decide, must_reconsider};
use super::motion::schedule::{DecisionTrigger, DueVehicle};
use super::motion::slot_mask::block_and_slot;
use super::prefetch::{self, BATCH_BLOCKS, BATCH_VEHICLES};
use super::routing::requests::serve_route_requests;
use super::routing::reroute::{RoutingContext, revise_route};
use super::routing::travel_time_sampling::sample_travel_times;
use crate::timing::scope;

impl Traffic {
    pub(crate) fn step(&mut self) {
        self.step_in_slices(|block_count| std::iter::once(0..block_count));
    }

    /// `slices` divides a number of blocks into ranges that cover each block once, in any order.
    pub(super) fn step_in_slices<S: Iterator<Item = Range<usize>>>(&mut self, slices: impl Fn(usize) -> S) {
        self.run_commands();
        self.state.clock.advance();
        self.start_trips();
        self.update_signals();
        self.advance_along_route();
        slices(self.state.motion.block_count()).for_each(|blocks| self.decide(blocks));
        self.commit();
        self.route();
        slices(self.state.motion.block_count()).for_each(|blocks| self.drive(blocks));
        self.publish_motion();
    }

    /// Carries out the commands that are stamped with the tick before this one.
    fn run_commands(&mut self) {
        let _scope = scope("traffic/commands");
        self.state.ledger.forget_before(self.state.clock.now());
        self.execute_due_commands();
    }

    fn start_trips(&mut self) {
        let _scope = scope("traffic/demand");
        let Self { network, state, planner, random, demand, .. } = self;
        planner.refill_budget(state.vehicles.count());
        demand.start_trips(&mut RoutingContext { network, state, planner, random });
    }

    fn update_signals(&mut self) {
        let _scope = scope("traffic/signals");
        let Self { network, state, scratch, .. } = self;
        state.signals.update(
            network,
            (state.clock, state.clock.now() as f64 * state.settings.step_s),
            (&state.occupancy, |id| state.motion.speed_m_s(id)),
            &mut scratch.released,
        );
        scratch.released.drain(..).for_each(|id| state.motion.wake(id));
    }

    /// Lists the vehicles that decide on this tick, and brings their lanes, claims and trips up to date.
    #[inline(never)]
    fn advance_along_route(&mut self) {
        let _scope = scope("traffic/progress");
        let Self { network, state, scratch, .. } = self;
        state.occupancy.drain_leader_changes().for_each(|id| state.motion.wake(id));
        state.motion.take_due(state.clock, &mut scratch.due);
        for batch in scratch.due.chunks_mut(BATCH_VEHICLES) {
            prefetch::for_progress(network, state, batch);
            for due in batch {
                if due.trigger != DecisionTrigger::Woken {
                    sample_standstill(state, due.id);
                }
                if due.trigger != DecisionTrigger::PeriodicWhileSteady {
                    advance_along_route(network, state, due.id);
                } else if must_reconsider(state, due.id) {
                    due.trigger = DecisionTrigger::Periodic;
                }
            }
        }
    }

    /// Gathers the requests of the due vehicles in some blocks. The state is only read.
    #[inline(never)]
    fn decide(&mut self, blocks: Range<usize>) {
        let _scope = scope("traffic/decide");
        let Self { network, state, scratch, .. } = self;
        for batch in due_in(&scratch.due, &blocks).chunks(BATCH_VEHICLES) {
            prefetch::for_decisions(network, state, batch);
            for &due in batch {
                decide(network, state, due, |request| scratch.requests.push((due.id, request)));
            }
        }
    }

    #[inline(never)]
    fn commit(&mut self) {
        let _scope = scope("traffic/commit");
        let Self { network, state, scratch, .. } = self;
        sort_requests(&mut scratch.requests);
        for batch in scratch.requests.chunks(BATCH_VEHICLES) {
            prefetch::for_requests(network, state, batch);
            batch.iter().for_each(|(id, request)| commit_request(network, state, *id, request));
        }
        scratch.requests.clear();
    }

    /// Finds routes for the vehicles that cannot go on without one, and then improves outdated ones as the budget
    /// allows.
    fn route(&mut self) {
        let _scope = scope("traffic/route");
        let Self { network, state, planner, random, scratch, .. } = self;
        sample_travel_times(network, state);
        let context = &mut RoutingContext { network, state, planner, random };
        serve_route_requests(context);
        for due in &scratch.due {
            if context.state.routes.is_outdated(due.id) && context.state.vehicles.is_driving(due.id) {
                revise_route(context, due.id);
            }
        }
    }

    /// For each SIMD block of vehicles, replans those that decided on this tick, and then moves them all. Planning
    /// comes last, so that it allows for this tick's junction entries, lane changes and new routes.
    #[inline(never)]
    fn drive(&mut self, blocks: Range<usize>) {
        let _scope = scope("traffic/drive");
        let Self { network, state, scratch, .. } = self;
        for first in blocks.clone().step_by(BATCH_BLOCKS) {
            let blocks = first..blocks.end.min(first + BATCH_BLOCKS);
            let due = due_in(&scratch.due, &blocks);
            prefetch::for_plans(network, state, due);
            let mut due = due.iter().peekable();
            for block in blocks {
                while let Some(&DueVehicle { id, trigger }) = due.next_if(|due| block_and_slot(due.id).0 == block) {
                    if trigger != DecisionTrigger::PeriodicWhileSteady
                        && let Some(plan) = plan_motion(network, state, id)
                    {
                        state.motion.write_plan((network, &state.occupancy, &state.vehicles), id, &plan);
                    }
                }
                state.motion.drive_block(block, network, &state.occupancy);
            }
        }
    }

    /// Makes the new speeds and positions the ones that everybody reads.
    fn publish_motion(&mut self) {
        let _scope = scope("traffic/publish");
        let state = &mut self.state;
        let speed_sum_m_s = state.motion.finish_tick(&mut state.occupancy, state.vehicles.recycle_slots());
        state.stats.vehicle_updates += u64::from(state.vehicles.count());
        state.stats.distance_m += speed_sum_m_s * state.settings.step_s;
    }
}

/// The part of the sorted list of due vehicles that lies in some blocks.
fn due_in<'a>(due: &'a [DueVehicle], blocks: &Range<usize>) -> &'a [DueVehicle] {
    let [start, end] =
        [blocks.start, blocks.end].map(|block| due.partition_point(|due| block_and_slot(due.id).0 < block));
    &due[start..end]
}
