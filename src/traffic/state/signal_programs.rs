//! Runs a signal program: decides when its phase ends, and which phase comes next.

use super::occupancy::LaneOccupancy;
use crate::roads::Network;
use crate::roads::network::{ApproachControl, Connector, LaneId, ProgramControl, SignalProgram};
use crate::traffic::clock::{Tick, TickClock};

/// Under actuated control, a green ends once the loops of all its lanes have been free for this long.
const GAP_OUT_S: f32 = 3.0;
/// A loop lies this long before its stop line at the speed limit, unless the shortest green could not serve the queue
/// between the two. These are SUMO's defaults.
const LOOP_LEAD_S: f32 = 2.0;
const QUEUED_VEHICLE_M: f32 = 7.5;
const QUEUE_HEADWAY_S: f32 = 1.9;
const LOOP_SPARE_M: f32 = 0.5;
/// The loops are read this often, which no car in a town can pass between.
const LOOP_PERIOD_S: f32 = 0.2;
/// Under max-pressure control, a green lasts at least this long, and the pressures are compared this often after that.
const MIN_PRESSURE_GREEN_S: f32 = 10.0;
const PRESSURE_PERIOD_S: f32 = 2.0;
/// Each second for which a queue has had no green adds this much to its pressure, so that none waits for ever.
const PRESSURE_PER_WAIT_S: f32 = 0.1;
/// Only the vehicles this near to a junction count toward a pressure, as if detectors covered no more.
const PRESSURE_REACH_M: f32 = 120.0;

#[derive(Clone)]
pub(crate) struct ProgramRun {
    pub program: SignalProgram,
    pub phase: usize,
    /// The time at which the phase began, in seconds since the first tick.
    began_s: f64,
    /// The stage that the program is changing to, if it leaves the order of its phases.
    target: Option<usize>,
    /// Whether the stage lasts until another is asked for.
    is_held: bool,
    /// For each phase, the time at which it last ran.
    last_run_s: Vec<f64>,
    /// The tick at which a vehicle was last seen on a loop of a green lane.
    last_detection: Tick,
    next_check: Tick,
    start: ProgramStart,
}

/// What a program has yet to do before it runs.
#[derive(Clone, Copy)]
enum ProgramStart {
    /// It must find its phase from its offset, on a clock that showed this time at the first tick.
    ByOffset {
        begin_s: f64,
    },
    /// Its phase begins now.
    Afresh,
    /// It must only show its phase.
    Resumed,
    Done,
}

impl ProgramRun {
    /// A run that starts in the phase that the program's offset gives.
    pub(super) fn new(program: SignalProgram, begin_s: f64) -> Self {
        let (last_run_s, start) = (vec![0.0; program.phases.len()], ProgramStart::ByOffset { begin_s });
        Self {
            program,
            phase: 0,
            began_s: 0.0,
            target: None,
            is_held: false,
            last_run_s,
            last_detection: 0,
            next_check: 0,
            start,
        }
    }

    /// A run that starts in the stage of some groups that are green, so that no green ends without its amber.
    pub(super) fn taking_over(program: SignalProgram, green_groups: u64) -> Self {
        let is_on = |&stage: &usize| {
            program.links.iter().any(|link| link.states[stage].is_green() && link.group.bit() & green_groups != 0)
        };
        let phase = program.stages().find(is_on).unwrap_or(program.phases.len() - 1);
        Self { phase, start: ProgramStart::Afresh, ..Self::new(program, 0.0) }
    }

    /// This run, for the same program on another network.
    pub(super) fn continued_as(&self, program: SignalProgram) -> Self {
        let start = if matches!(self.start, ProgramStart::Done) { ProgramStart::Resumed } else { self.start };
        Self { program, start, next_check: 0, ..self.clone() }
    }

    /// Returns whether the program has only now started.
    fn start(&mut self, now_s: f64) -> bool {
        match std::mem::replace(&mut self.start, ProgramStart::Done) {
            ProgramStart::Done => return false,
            ProgramStart::Resumed => {}
            ProgramStart::Afresh => self.began_s = now_s,
            ProgramStart::ByOffset { begin_s } => {
                let phases = &self.program.phases;
                let mut elapsed_s = (begin_s + now_s - self.program.offset_s).rem_euclid(self.program.cycle_s());
                while self.phase + 1 < phases.len() && elapsed_s >= f64::from(phases[self.phase].duration_s) {
                    (self.phase, elapsed_s) = (self.phase + 1, elapsed_s - f64::from(phases[self.phase].duration_s));
                }
                self.began_s = now_s - elapsed_s;
            }
        }
        true
    }

    pub(crate) fn elapsed_s(&self, now_s: f64) -> f32 {
        (now_s - self.began_s) as f32
    }

    /// Changes to a stage by way of the amber after the present one, and stays there. Returns whether there is one.
    pub(super) fn hold(&mut self, stage: usize) -> bool {
        let Some(phase) = self.program.stages().nth(stage) else { return false };
        (self.target, self.is_held, self.next_check) = (Some(phase), true, 0);
        true
    }

    /// Returns whether the phase has changed.
    #[inline]
    pub(super) fn update(
        &mut self,
        (network, occupancy): (&Network, &LaneOccupancy),
        (clock, now_s): (TickClock, f64),
    ) -> bool {
        if clock.now() < self.next_check {
            return false;
        } else if self.start(now_s) {
            return true;
        }
        let (phase, elapsed_s) = (self.program.phases[self.phase], self.elapsed_s(now_s) + 1e-3);
        let (is_stage, control) = (self.program.is_stage(self.phase), self.program.control);
        self.target = self.target.filter(|&target| target != self.phase);
        let remaining_s = match control {
            _ if self.is_held && is_stage => self.target.map_or(f32::MAX, |_| 0.0),
            ProgramControl::MaxPressure if is_stage && elapsed_s < MIN_PRESSURE_GREEN_S => {
                MIN_PRESSURE_GREEN_S - elapsed_s
            }
            ProgramControl::MaxPressure if is_stage => {
                self.target =
                    Some(self.stage_under_most_pressure(network, occupancy, now_s)).filter(|&it| it != self.phase);
                self.target.map_or(PRESSURE_PERIOD_S, |_| 0.0)
            }
            ProgramControl::Actuated if phase.min_s < phase.max_s => {
                if self.is_loop_occupied(network, occupancy) {
                    self.last_detection = clock.now();
                }
                let to_gap_out_s = GAP_OUT_S - clock.seconds_since(self.last_detection);
                (phase.min_s - elapsed_s).max(to_gap_out_s.min(phase.max_s - elapsed_s)).min(LOOP_PERIOD_S)
            }
            _ => phase.duration_s - elapsed_s,
        };
        if remaining_s > 0.0 {
            self.next_check = clock.now().saturating_add((remaining_s / clock.step_s()) as Tick);
            return false;
        }
        // A fixed cycle keeps its exact length, whatever the step, so that offsets hold for a whole day.
        let keeps_time = control == ProgramControl::Fixed && !self.is_held;
        self.began_s = if keeps_time { self.began_s + f64::from(phase.duration_s) } else { now_s };
        self.last_run_s[self.phase] = now_s;
        let next = phase.next.unwrap_or((self.phase + 1) % self.program.phases.len());
        self.phase = self.target.filter(|_| self.program.is_stage(next)).unwrap_or(next);
        true
    }

    /// The connectors that have green in a phase.
    fn green_connectors<'a>(&'a self, network: &'a Network, phase: usize) -> impl Iterator<Item = &'a Connector> {
        self.program.links.iter().filter(move |link| link.states[phase].is_green()).flat_map(|link| {
            let connectors = network.junctions[link.junction].connectors.iter().map(|id| &network.connectors[id]);
            connectors.filter(|it| it.approach == ApproachControl::Signal && it.signal_group == link.group)
        })
    }

    fn is_loop_occupied(&self, network: &Network, occupancy: &LaneOccupancy) -> bool {
        let served_m = (self.program.phases[self.phase].min_s / QUEUE_HEADWAY_S + 0.5) * QUEUED_VEHICLE_M;
        self.green_connectors(network, self.phase).any(|connector| {
            let lane = &network.lanes[connector.from];
            let loop_m = (lane.stop_line_m - served_m.min(LOOP_LEAD_S * lane.speed_limit_m_s)).max(0.0);
            let mut queue = occupancy.front_to_back(connector.from).map(|(_, occupant)| occupant);
            // A loop is longer than the gaps in a standing queue, or it could miss that queue in every cycle.
            queue.find(|it| it.tail_m() < loop_m).is_some_and(|it| it.tail_m() + it.booked_m + LOOP_SPARE_M > loop_m)
        })
    }

    fn stage_under_most_pressure(&self, network: &Network, occupancy: &LaneOccupancy, now_s: f64) -> usize {
        let count_near = |lane: LaneId, from_m: f32| {
            let queue = occupancy.front_to_back(lane).map(|(_, occupant)| occupant);
            queue.filter(|it| (from_m..from_m + PRESSURE_REACH_M).contains(&it.position_m)).count() as f32
        };
        let pressure = |stage: usize| {
            let mut served: Vec<(LaneId, LaneId)> =
                self.green_connectors(network, stage).map(|connector| (connector.from, connector.to)).collect();
            served.sort_unstable();
            let of_lane = |turns: &[(LaneId, LaneId)]| {
                let waiting = count_near(turns[0].0, network.lanes[turns[0].0].stop_line_m - PRESSURE_REACH_M);
                // Only a queue counts against an exit, and not the vehicles that are leaving along it.
                let excess = |&(_, exit): &(LaneId, LaneId)| (count_near(exit, 0.0) - PRESSURE_REACH_M / 20.0).max(0.0);
                (waiting - turns.iter().map(excess).sum::<f32>() / turns.len() as f32).max(0.0)
            };
            let queues: f32 = served.chunk_by(|a, b| a.0 == b.0).map(of_lane).sum();
            let waited_s =
                if stage == self.phase || queues == 0.0 { 0.0 } else { (now_s - self.last_run_s[stage]) as f32 };
            queues + PRESSURE_PER_WAIT_S * waited_s
        };
        let others = self.program.stages().map(|stage| (stage, pressure(stage)));
        others.fold((self.phase, pressure(self.phase)), |best, other| if other.1 > best.1 { other } else { best }).0
    }
}
