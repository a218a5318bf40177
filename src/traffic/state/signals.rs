//! The state of every junction's signals, which a [program](super::signal_programs) sets or else demand actuates.
//!
//! Without a program, a vehicle calls a phase by asking for admission at a red light, and extends a green by being
//! admitted.

use std::ops::Index;

use super::occupancy::LaneOccupancy;
use super::signal_programs::ProgramRun;
use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::network::{JunctionId, SignalGroup, SignalPhase, SignalPlan, SignalState};
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::ids::VehicleId;

/// The shortest and the longest green while another phase is called.
const MIN_GREEN_S: f32 = 5.0;
const MAX_GREEN_S: f32 = 50.0;
/// The main phases of a junction share at most this much green, so that no wait grows with the number of its arms.
const MAX_CYCLE_GREEN_S: f32 = 100.0;
/// The shortest and the longest green of a phase that protects a turn across oncoming traffic.
const MIN_PROTECTED_GREEN_S: f32 = 1.0;
const MAX_PROTECTED_GREEN_S: f32 = 12.0;
/// A green ends once nobody has been admitted for this long.
const GAP_OUT_S: f32 = 3.0;
/// Once a turn has had to wait for people, a green that others are waiting to follow shows walk for only this long.
const WALK_S: f32 = 7.0;
/// A green lasts this long after a turn last waited for people, so that the queue behind it has the time to move up.
const QUEUE_START_S: f32 = 6.0;
/// Amber starts when everyone admitted on green is within this time of the line, and lasts until they are over it.
const AMBER_REACH_S: f32 = 4.5;
const MIN_AMBER_S: f32 = 3.0;
const ALL_RED_S: f32 = 1.5;
/// Each controller is updated once in this many ticks, a share of them on every tick.
const UPDATE_PERIOD: usize = 4;

/// The colour that a signal head shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SignalAspect {
    Green,
    Amber,
    Red,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum SignalInterval {
    #[default]
    Green,
    /// The heads still show green for those already admitted, but nobody more is admitted.
    GreenEnding,
    Amber,
    AllRed,
}

/// The signals of one junction. Each set of groups is a union of [`SignalGroup::bit`]s.
#[derive(Clone, Debug, Default)]
pub(crate) struct SignalController {
    /// The groups in which vehicles are admitted.
    green: u64,
    /// The groups whose green is ending, or that show amber.
    ending: u64,
    /// The groups whose green frees them from giving way.
    protected: u64,
    /// The groups that show amber after a green on which they gave way.
    clearing: u64,
    is_programmed: bool,
    /// The groups with a vehicle waiting at a red light.
    called: u64,
    /// The groups with a vehicle that has found no gap in oncoming traffic during its green.
    starved: u64,
    /// Whether a driver has had to wait for people during this green.
    has_held_turn: bool,
    interval_start: Tick,
    /// The tick from which the time until a gap-out counts. It may lie ahead.
    last_admission: Tick,
    /// The index of the phase that is green, or that is about to be.
    phase: usize,
    interval: SignalInterval,
}

impl SignalController {
    #[inline]
    pub(crate) fn admits(&self, group: SignalGroup) -> bool {
        self.green & group.bit() != 0
    }

    #[inline]
    pub(crate) fn protects(&self, group: SignalGroup) -> bool {
        self.protected & group.bit() != 0
    }

    /// Whether a driver who has waited at the line for a gap may still go, now that the oncoming traffic must stop.
    #[inline]
    pub(crate) fn lets_waiting_turn_clear(&self, group: SignalGroup) -> bool {
        self.clearing & group.bit() != 0
    }

    /// Whether people may cross the path of some groups, which are all red while another has green.
    pub(crate) fn shows_walk(&self, opposing: u64, clock: TickClock) -> bool {
        let is_walk_over = self.has_held_turn && !self.is_resting() && self.green_for_s(clock) > WALK_S;
        self.interval == SignalInterval::Green
            && self.green != 0
            && (self.green | self.ending) & opposing == 0
            && !is_walk_over
    }

    /// Shows a program's state for one group, and returns whether that has turned it green.
    fn show(&mut self, group: SignalGroup, state: SignalState, now: Tick) -> bool {
        let (bit, was_green) = (group.bit(), self.admits(group));
        let gave_way = was_green && !self.protects(group) || self.lets_waiting_turn_clear(group);
        let is_amber = state == SignalState::Amber;
        for (groups, is_in) in [
            (&mut self.green, state.is_green()),
            (&mut self.protected, state == SignalState::Protected),
            (&mut self.ending, is_amber),
            (&mut self.clearing, is_amber && gave_way),
        ] {
            *groups = *groups & !bit | if is_in { bit } else { 0 };
        }
        (self.is_programmed, self.interval) = (true, SignalInterval::Green);
        if state.is_green() && !was_green {
            self.interval_start = now;
        }
        state.is_green() && !was_green
    }

    /// The time since the current phase turned green. It is infinite between phases, for the groups that stay green.
    #[inline]
    pub(crate) fn green_for_s(&self, clock: TickClock) -> f32 {
        if self.interval == SignalInterval::Green { clock.seconds_since(self.interval_start) } else { f32::INFINITY }
    }

    pub(crate) fn aspect(&self, group: SignalGroup) -> SignalAspect {
        match self.interval {
            _ if self.admits(group) => SignalAspect::Green,
            _ if self.ending & group.bit() == 0 => SignalAspect::Red,
            SignalInterval::GreenEnding => SignalAspect::Green,
            _ => SignalAspect::Amber,
        }
    }

    /// The index of the phase that is green or about to be, and the tick since which the lights have been as they are.
    pub(crate) fn phase(&self) -> (usize, Tick) {
        (self.phase, self.interval_start)
    }

    /// Whether the controller rests on green because nobody waits for another phase.
    fn is_resting(&self) -> bool {
        self.is_programmed || self.interval == SignalInterval::Green && self.called | self.starved == 0
    }

    /// `is_short_of_line(groups, time_s)` tells whether a vehicle admitted in those groups will still be short of its
    /// stop line after that time.
    fn update(&mut self, phases: &[SignalPhase], clock: TickClock, is_short_of_line: impl Fn(u64, f32) -> bool) {
        let elapsed_s = clock.seconds_since(self.interval_start);
        self.interval = match self.interval {
            SignalInterval::Green => {
                let Some(next) = self.phase_to_change_to(phases, clock) else { return };
                // Groups that are in both phases stay green.
                self.ending = self.green & !phases[next].green_groups;
                self.green &= phases[next].green_groups;
                self.phase = next;
                match self.ending {
                    0 => SignalInterval::AllRed,
                    ending if is_short_of_line(ending, AMBER_REACH_S) => SignalInterval::GreenEnding,
                    _ => SignalInterval::Amber,
                }
            }
            SignalInterval::GreenEnding if !is_short_of_line(self.ending, AMBER_REACH_S) => SignalInterval::Amber,
            SignalInterval::Amber if elapsed_s >= MIN_AMBER_S && !is_short_of_line(self.ending, 0.0) => {
                self.ending = 0;
                SignalInterval::AllRed
            }
            SignalInterval::AllRed if elapsed_s >= ALL_RED_S => {
                // Turns that stayed green may already have used the change of phase, and then need no more time.
                if phases[self.phase].green_groups != self.green {
                    self.last_admission = clock.now();
                }
                self.green = phases[self.phase].green_groups;
                let recalled = phases.iter().filter(|phase| phase.is_recalled);
                self.called = recalled.fold(self.called, |called, phase| called | phase.green_groups) & !self.green;
                self.starved &= !self.green;
                self.has_held_turn = false;
                SignalInterval::Green
            }
            SignalInterval::GreenEnding | SignalInterval::Amber | SignalInterval::AllRed => return,
        };
        self.interval_start = clock.now();
    }

    /// A tick before which the lights do not change, whatever the traffic does.
    fn earliest_change(&self, phases: &[SignalPhase], clock: TickClock) -> Tick {
        let after = |start: Tick, duration_s: f32| start + clock.ticks(duration_s) - 1;
        match self.interval {
            SignalInterval::Green => {
                let [shortest, longest] = self.green_range_s(phases).map(|it| after(self.interval_start, it));
                shortest.max(longest.min(after(self.last_admission, GAP_OUT_S)))
            }
            SignalInterval::GreenEnding => 0,
            SignalInterval::Amber => after(self.interval_start, MIN_AMBER_S),
            SignalInterval::AllRed => after(self.interval_start, ALL_RED_S),
        }
    }

    /// The shortest and the longest time for the current green while another phase is called.
    fn green_range_s(&self, phases: &[SignalPhase]) -> [f32; 2] {
        let share_s = MAX_CYCLE_GREEN_S / phases.iter().filter(|phase| !phase.is_protected_turn).count() as f32;
        match phases[self.phase].is_protected_turn {
            true => [MIN_PROTECTED_GREEN_S, MAX_PROTECTED_GREEN_S.min(share_s)],
            false => [MIN_GREEN_S, MAX_GREEN_S.min(share_s)],
        }
    }

    /// The next phase in the cycle that someone waits for, once the current green has gapped out or maxed out.
    fn phase_to_change_to(&self, phases: &[SignalPhase], clock: TickClock) -> Option<usize> {
        let ([min_s, max_s], green_s) = (self.green_range_s(phases), clock.seconds_since(self.interval_start));
        let has_gapped_out = clock.seconds_since(self.last_admission.min(clock.now())) >= GAP_OUT_S;
        if green_s < min_s || !has_gapped_out && green_s < max_s {
            return None;
        }
        let is_wanted = |phase: SignalPhase| match phase.is_protected_turn {
            // A phase for the turns of two arms together runs only if both need it. Otherwise one arm gets its own
            // phase.
            true if phase.green_groups & !SignalGroup::ACROSS_ONCOMING == 0 => phase.green_groups & !self.starved == 0,
            true => phase.green_groups & self.starved != 0,
            false => phase.green_groups & self.called != 0,
        };
        let mut later = (1..phases.len()).map(|step| (self.phase + step) % phases.len());
        later.find(|&index| is_wanted(phases[index]))
    }
}

/// A controller for each junction. Those of junctions without signals have no phases, and never change.
pub(crate) struct SignalControllers {
    controllers: IdVec<JunctionId, SignalController>,
    /// The junctions with signals that are updated on each tick of the period, each with the tick before which its
    /// lights cannot change.
    due: [Vec<(JunctionId, Tick)>; UPDATE_PERIOD],
    programs: Vec<ProgramRun>,
}

impl Index<JunctionId> for SignalControllers {
    type Output = SignalController;

    #[inline]
    fn index(&self, junction: JunctionId) -> &SignalController {
        &self.controllers[junction]
    }
}

impl SignalControllers {
    /// `begin_s` is the time at the first tick, on the clock that the programs' offsets refer to.
    pub(crate) fn new(network: &Network, begin_s: f64) -> Self {
        let controllers = network.junctions.map(|junction| SignalController {
            green: junction.phases.first().map_or(0, |phase| phase.green_groups),
            ..SignalController::default()
        });
        // A junction's turn depends on its place, which unlike its id stays the same when the network is replaced.
        let mut due: [Vec<_>; UPDATE_PERIOD] = Default::default();
        for (id, junction) in network.junctions.enumerated().filter(|(_, junction)| !junction.phases.is_empty()) {
            let place = (junction.centre.truncate() / 7.0).round().as_i64vec2();
            due[place.element_sum().rem_euclid(UPDATE_PERIOD as i64) as usize].push((id, 0));
        }
        let planned = network
            .junctions
            .enumerated()
            .filter_map(|(id, it)| Some(it.plan.as_ref()?.program(id, it.centre, &it.stages())));
        let programs = network.programs.iter().cloned().chain(planned);
        let programs = programs.map(|program| ProgramRun::new(program, begin_s)).collect();
        Self { controllers, due, programs }
    }

    /// The program that controls a junction, if any does.
    pub(crate) fn program_at(&self, junction: JunctionId) -> Option<&ProgramRun> {
        self.programs.iter().find(|run| run.program.controls(junction))
    }

    /// Makes a junction's signals change to a stage, counted from 0, and stay there. Returns whether it has that stage.
    pub(crate) fn hold_stage(&mut self, network: &Network, junction: JunctionId, stage: usize) -> bool {
        if self.program_at(junction).is_none() && stage < network.junctions[junction].stages().len() {
            let signalled = &network.junctions[junction];
            let program = SignalPlan::default().program(junction, signalled.centre, &signalled.stages());
            self.programs.push(ProgramRun::taking_over(program, self.controllers[junction].green));
        }
        let run = self.programs.iter_mut().find(|run| run.program.controls(junction));
        run.is_some_and(|run| run.hold(stage))
    }

    fn update_programs(
        &mut self,
        network: &Network,
        occupancy: &LaneOccupancy,
        time: (TickClock, f64),
        released: &mut Vec<VehicleId>,
    ) {
        let Self { controllers, programs, .. } = self;
        for run in programs {
            if run.update((network, occupancy), time) {
                for link in &run.program.links {
                    if controllers[link.junction].show(link.group, link.states[run.phase], time.0.now()) {
                        release_first_vehicles(network, occupancy, link.junction, released);
                    }
                }
            }
        }
    }

    /// Records that a vehicle waits at a red light.
    pub(crate) fn call(&mut self, junction: JunctionId, group: SignalGroup) {
        self.controllers[junction].called |= group.bit();
    }

    /// Records that a person has pressed the button of a crossing that is walked during the green of some groups.
    pub(crate) fn call_groups(&mut self, junction: JunctionId, groups: u64) {
        self.controllers[junction].called |= groups & !self.controllers[junction].green;
    }

    /// Keeps a green from ending for want of traffic.
    pub(crate) fn extend_green(&mut self, junction: JunctionId, now: Tick) {
        let controller = &mut self.controllers[junction];
        controller.last_admission = controller.last_admission.max(now);
    }

    /// Records that a driver on green waits for people on a crossing. The rest of the green is then for the drivers.
    pub(crate) fn record_held_turn(&mut self, junction: JunctionId, clock: TickClock) {
        self.controllers[junction].has_held_turn = true;
        self.extend_green(junction, clock.after(QUEUE_START_S));
    }

    /// Records that a vehicle on green has found no gap in oncoming traffic, which calls its protected phase.
    pub(crate) fn call_protected_phase(&mut self, junction: JunctionId, group: SignalGroup) {
        self.controllers[junction].starved |= group.bit();
    }

    /// Records that a vehicle was admitted, which extends the green.
    pub(crate) fn record_admission(&mut self, junction: JunctionId, group: SignalGroup, now: Tick) {
        self.controllers[junction].starved &= !group.bit();
        self.extend_green(junction, now);
    }

    /// Updates this tick's share of the controllers. Where a light turns green, the first vehicle that waits on each
    /// of the junction's lanes is added to `released`.
    pub(crate) fn update(
        &mut self,
        network: &Network,
        (clock, now_s): (TickClock, f64),
        (occupancy, speed_m_s): (&LaneOccupancy, impl Fn(VehicleId) -> f32),
        released: &mut Vec<VehicleId>,
    ) {
        self.update_programs(network, occupancy, (clock, now_s), released);
        let due = self.due[clock.now() as usize % UPDATE_PERIOD].iter_mut();
        for &mut (id, ref mut unchanged_until) in due.filter(|(_, tick)| *tick <= clock.now()) {
            let controller = &mut self.controllers[id];
            if controller.is_resting() {
                continue;
            }
            let is_short_of_line = |groups: u64, after_s: f32| {
                occupancy.claims(id).iter().any(|claim| {
                    let (connector, occupant) = (&network.connectors[claim.connector], &occupancy[claim.occupant]);
                    let nose_m = occupant.nose_m() + claim.connector_length_m + speed_m_s(occupant.vehicle) * after_s;
                    connector.signal_group.bit() & groups != 0 && nose_m < connector.stop_line_m
                })
            };
            let was_green = controller.green;
            controller.update(&network.junctions[id].phases, clock, is_short_of_line);
            *unchanged_until = controller.earliest_change(&network.junctions[id].phases, clock);
            if controller.green & !was_green != 0 {
                release_first_vehicles(network, occupancy, id, released);
            }
        }
    }

    /// Takes the state of every controller whose junction carries over from `before` with the same phases.
    pub(crate) fn carry_over(&mut self, old: &Self, [before, after]: [&Network; 2], ids: &Renumbering) {
        for run in &mut self.programs {
            if let Some(old) = old.programs.iter().find(|old| old.program.is_timed_as(&run.program)) {
                *run = old.continued_as(run.program.clone());
            }
        }
        for (old_junction, junction) in ids.junctions.pairs() {
            if !old.controllers[old_junction].is_programmed
                && before.junctions[old_junction].phases == after.junctions[junction].phases
            {
                self.controllers[junction] = old.controllers[old_junction].clone();
            }
        }
    }
}

/// Adds the first vehicle that waits on each of a junction's lanes to `released`.
fn release_first_vehicles(
    network: &Network,
    occupancy: &LaneOccupancy,
    junction: JunctionId,
    released: &mut Vec<VehicleId>,
) {
    let incoming = network.junctions[junction].arms.iter().filter_map(|arm| arm.incoming);
    let lanes = incoming.flat_map(|edge| network.edges[edge].lanes.iter());
    released.extend(lanes.filter_map(|lane| occupancy.first_waiting(lane)).map(|first| first.vehicle));
}
