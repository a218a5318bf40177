//! One fixed step of the traffic, as a list of phases.
//!
//! The vehicles are cut into slices. `decide` and `plan` only read the state, and `drive` writes nothing that another
//! slice reads, so threads can share those phases, and a window can spread them over its frames. The result is
//! the same in every case.
//!
//! The large phases are never inlined, so that a sampling profiler names them.

use std::ops::Range;
use std::time::Instant;

use super::Traffic;
use super::commit::progress::advance_along_route;
use super::commit::requests::commit_request;
use super::decide::lane_plan::plan_lanes_after;
use super::decide::plan::plan_motion;
use super::decide::requests::{DriverRequest, decide, may_be_at_standstill, must_reconsider};
use super::motion::plan::NewPlan;
use super::motion::schedule::{DecisionCycle, DecisionTrigger};
use super::motion::slot_mask::SLICE_VEHICLES;
use super::prefetch::{self, BATCH_VEHICLES};
use super::routing::requests::serve_route_requests;
use super::routing::reroute::{RoutingContext, revise_route};
use super::routing::travel_time_sampling::sample_travel_times;
use super::threads::{TickThreads, with_threads_awake};
use super::tick_scratch::{SliceScratch, TickPhase};
use super::traffic_state::TrafficState;
use crate::roads::Network;
use crate::timing::scope;

/// Waking other threads costs more than they save on fewer slices than this.
const MIN_SLICES_FOR_THREADS: usize = 4;
/// About one decision in four leaves its plan until later, so this many hold one batch of those.
const PLANS_PER_BATCH: usize = 4 * BATCH_VEHICLES;

impl Traffic {
    /// Gives the vehicles that fill the roads their first plans, a slice at a time. The first tick would otherwise hold
    /// a plan for every vehicle at once, which is a stutter in the window and the peak of a large fleet's memory.
    pub(super) fn make_first_plans(&mut self) {
        let Self { network, state, .. } = self;
        state.occupancy.drain_leader_changes().for_each(drop);
        let (mut slots, mut plans) = (state.vehicles.slots(), Vec::new());
        for slice in 0..state.motion.slice_count() {
            plans.clear();
            plans.extend(slots.by_ref().take(SLICE_VEHICLES).map(|id| (id, plan_motion(network, state, id))));
            if let Some(mut motion) = state.motion.slices().nth(slice) {
                motion.take_first_plans((network, &state.occupancy, &state.vehicles), &plans);
            }
        }
    }

    /// Runs one tick on the calling thread, or what is left of it.
    pub(crate) fn step(&mut self) {
        self.step_on(TickThreads::One);
    }

    pub(crate) fn step_on(&mut self, threads: TickThreads) {
        if threads == TickThreads::All
            && self.state.motion.slice_count() >= MIN_SLICES_FOR_THREADS
            && rayon::current_num_threads() > 1
        {
            with_threads_awake(|| self.complete_tick(TickThreads::All));
        } else {
            self.complete_tick(TickThreads::One);
        }
        self.phase = TickPhase::Begin;
        self.state.prefetching.end_tick(self.state.clock.now(), self.state.vehicles.count());
    }

    /// Does a small part of the next tick ahead of its time. Returns false once only moving the user's car is left.
    pub(crate) fn prepare_step(&mut self) -> bool {
        let has_work = !matches!(self.phase, TickPhase::DriveUserCar | TickPhase::Done);
        if has_work {
            self.run_phase(1, TickThreads::One);
        }
        has_work
    }

    pub(super) fn complete_tick(&mut self, threads: TickThreads) {
        while self.phase != TickPhase::Done {
            self.run_phase(self.scratch.slices.len(), threads);
        }
    }

    /// Runs the phase that comes next, on at most `most` slices if it can be cut.
    fn run_phase(&mut self, most: usize, threads: TickThreads) {
        let (count, start) = (self.scratch.slices.len(), self.state.prefetching.is_timing().then(Instant::now));
        let slices = |first: usize| first..count.min(first + most);
        self.phase = match self.phase {
            TickPhase::Begin => {
                self.run_commands();
                self.state.clock.advance();
                self.sight_user_car();
                self.start_trips();
                self.update_signals();
                self.list_due_vehicles(threads);
                TickPhase::Progress(0)
            }
            TickPhase::Progress(first) => {
                self.advance_along_route(slices(first));
                if first + most < count { TickPhase::Progress(first + most) } else { TickPhase::Decide(0) }
            }
            TickPhase::Decide(first) => {
                self.read_for_slices("traffic/decide", slices(first), threads, decide_slice);
                if first + most < count { TickPhase::Decide(first + most) } else { TickPhase::Commit(0) }
            }
            TickPhase::Commit(first) => {
                self.commit(slices(first));
                if first + most < count { TickPhase::Commit(first + most) } else { TickPhase::Route }
            }
            TickPhase::Route => {
                self.route();
                TickPhase::Plan(0)
            }
            TickPhase::Plan(first) => {
                self.read_for_slices("traffic/plan", slices(first), threads, plan_slice);
                if first + most < count { TickPhase::Plan(first + most) } else { TickPhase::Drive(0) }
            }
            TickPhase::Drive(first) => {
                self.drive(slices(first), threads);
                if first + most < count { TickPhase::Drive(first + most) } else { TickPhase::Publish }
            }
            TickPhase::Publish => {
                self.publish_motion(threads);
                TickPhase::Walk
            }
            TickPhase::Walk => {
                self.walk();
                TickPhase::DriveUserCar
            }
            TickPhase::DriveUserCar => {
                self.drive_user_car();
                TickPhase::Done
            }
            TickPhase::Done => TickPhase::Done,
        };
        if let Some(start) = start {
            self.state.prefetching.add_time(start.elapsed());
        }
    }

    /// Carries out the commands that are stamped with the tick before this one.
    fn run_commands(&mut self) {
        let _scope = scope("traffic/commands");
        self.state.ledger.forget_before(self.state.clock.now());
        self.execute_due_commands();
    }

    fn sight_user_car(&mut self) {
        let Self { network, state, planner, random, user_car, .. } = self;
        if user_car.is_present(state) {
            let _scope = scope("traffic/user car");
            user_car.begin_tick(&mut RoutingContext { network, state, planner, random });
        }
    }

    fn drive_user_car(&mut self) {
        if self.user_car.is_present(&self.state) {
            let _scope = scope("traffic/user car");
            self.user_car.drive(&self.network, &mut self.state, &self.pedestrians);
        }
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

    #[inline(never)]
    fn list_due_vehicles(&mut self, threads: TickThreads) {
        let _scope = scope("traffic/progress");
        let Self { state, scratch, .. } = self;
        state.occupancy.drain_leader_changes().for_each(|id| state.motion.wake(id));
        scratch.set_slice_count(state.motion.slice_count());
        let (routes, cycle) = (&state.routes, DecisionCycle::at(state.clock));
        threads.for_each(state.motion.schedules().zip(&mut scratch.slices), |(schedule, slice)| {
            slice.clear();
            schedule.take_due(cycle, |id| routes.is_outdated(id), &mut slice.due);
            slice.to_update.extend(slice.due.iter().filter(|due| due.needs_update).map(|due| due.id));
        });
    }

    /// Brings the lanes, claims and trips of the due vehicles up to date.
    #[inline(never)]
    fn advance_along_route(&mut self, slices: Range<usize>) {
        let _scope = scope("traffic/progress");
        let Self { network, state, scratch, .. } = self;
        for batch in scratch.slices[slices].iter().flat_map(|slice| slice.to_update.chunks(BATCH_VEHICLES)) {
            prefetch::for_progress(network, state, batch);
            batch.iter().for_each(|&id| advance_along_route(network, state, id));
        }
    }

    /// Runs a phase that only reads the state, and writes to each slice's lists.
    fn read_for_slices(
        &mut self,
        name: &'static str,
        slices: Range<usize>,
        threads: TickThreads,
        phase: fn(&Network, &TrafficState, &mut SliceScratch),
    ) {
        let _scope = scope(name);
        let Self { network, state, scratch, .. } = self;
        threads.for_each(scratch.slices[slices].iter_mut(), |slice| phase(network, state, slice));
    }

    #[inline(never)]
    fn commit(&mut self, slices: Range<usize>) {
        let _scope = scope("traffic/commit");
        let Self { network, state, scratch, .. } = self;
        for slice in &scratch.slices[slices] {
            slice.slow.iter().for_each(|&(id, place)| state.standstills.sample(id, place, state.clock));
            for batch in slice.requests.chunks(BATCH_VEHICLES) {
                prefetch::for_requests(network, state, batch);
                for (id, request) in batch {
                    let may_be_outdated = scratch.contention.record(network, state, (*id, request));
                    commit_request(network, state, (*id, request), may_be_outdated);
                }
            }
        }
    }

    /// Finds routes for the vehicles that cannot go on without one, and then improves outdated ones as the budget
    /// allows.
    #[inline(never)]
    fn route(&mut self) {
        let _scope = scope("traffic/route");
        let Self { network, state, planner, random, scratch, .. } = self;
        sample_travel_times(network, state);
        let context = &mut RoutingContext { network, state, planner, random };
        serve_route_requests(context);
        for due in scratch.slices.iter().flat_map(|slice| &slice.due) {
            if context.state.routes.is_outdated(due.id) && context.state.vehicles.is_driving(due.id) {
                revise_route(context, due.id);
            }
        }
    }

    fn drive(&mut self, slices: Range<usize>, threads: TickThreads) {
        let _scope = scope("traffic/drive");
        let Self { network, state, scratch, .. } = self;
        let (surroundings, prefetches) = ((&**network, &state.occupancy, &state.vehicles), state.prefetching.is_on());
        let motions = state.motion.slices().skip(slices.start);
        threads.for_each(motions.zip(&mut scratch.slices[slices]), |(motion, slice)| {
            slice.speed_sum_m_s = motion.drive(surroundings, &slice.plans, prefetches);
        });
    }

    fn walk(&mut self) {
        let _scope = scope("traffic/walk");
        self.pedestrians.step(&self.network, &mut self.state);
    }

    /// Makes the new speeds and positions the ones that everybody reads.
    fn publish_motion(&mut self, threads: TickThreads) {
        let _scope = scope("traffic/publish");
        let Self { state, scratch, .. } = self;
        state.motion.finish_tick(state.vehicles.just_gone());
        state.vehicles.recycle_slots();
        state.occupancy.advance(threads, |id| state.motion.gained_m(id));
        let speed_sum_m_s: f64 = scratch.slices.iter().map(|slice| f64::from(slice.speed_sum_m_s)).sum();
        state.stats.vehicle_updates += u64::from(state.vehicles.count());
        state.stats.distance_m += speed_sum_m_s * state.settings.step_s;
    }
}

/// Gathers the requests of a slice's due vehicles. One that asks for nothing plans at once, while its data is in the cache.
#[inline(never)]
fn decide_slice(network: &Network, state: &TrafficState, slice: &mut SliceScratch) {
    slice.plans.reserve_exact(slice.due.len());
    for batch in slice.due.chunks(BATCH_VEHICLES) {
        prefetch::for_decisions(network, state, batch);
        for &(mut due) in batch {
            let id = due.id;
            if due.trigger != DecisionTrigger::Woken && may_be_at_standstill(state, id) {
                slice.slow.push((id, state.motion.axle(id)));
            }
            if due.trigger == DecisionTrigger::PeriodicWhileSteady && must_reconsider(state, id) {
                due.trigger = DecisionTrigger::Periodic;
            }
            let earlier_requests = slice.requests.len();
            decide(network, state, due, |request| slice.requests.push((id, request)));
            if due.trigger != DecisionTrigger::PeriodicWhileSteady {
                let is_settled = slice.requests.len() == earlier_requests && !state.routes.is_outdated(id);
                let (_, plan) = slice.plans.push_mut((id, None));
                if is_settled {
                    *plan = plan_motion(network, state, id);
                }
            }
        }
    }
    for batch in slice.requests.chunks_mut(BATCH_VEHICLES) {
        prefetch::for_lane_plans(network, state, batch);
        for (id, request) in batch {
            if let DriverRequest::Admission(request) = request
                && request.is_granted()
            {
                request.lane_plan = plan_lanes_after(network, state, *id, &request.connectors);
            }
        }
    }
}

/// Plans for the due vehicles that have asked for something or been disturbed since, so as to allow for this tick's
/// junction entries, lane changes and new routes.
#[inline(never)]
fn plan_slice(network: &Network, state: &TrafficState, slice: &mut SliceScratch) {
    let is_unplanned = |(id, plan): &NewPlan| plan.is_none() | state.motion.is_woken(*id);
    for batch in slice.plans.chunks_mut(PLANS_PER_BATCH) {
        prefetch::for_plans(network, state, batch.iter().filter(|new| is_unplanned(new)).map(|(id, _)| *id));
        batch
            .iter_mut()
            .filter(|new| is_unplanned(new))
            .for_each(|(id, plan)| *plan = plan_motion(network, state, *id));
    }
}
