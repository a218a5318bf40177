//! Traffic signals actuated by demand. Vehicles call a phase by asking for admission, and extend it by getting it.

use super::queues::Queues;
use super::vehicle::Tick;
use super::{Clock, Traffic};
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{JunctionId, Phase, SignalGroup};

/// The bounds of a green while another phase is called, and of one that protects a turn across the traffic.
const LEAST_GREEN_S: f32 = 5.0;
const LONGEST_GREEN_S: f32 = 35.0;
const LEAST_PROTECTED_S: f32 = 3.0;
const LONGEST_PROTECTED_S: f32 = 12.0;
/// Green ends once nobody has been admitted for this long.
const GAP_OUT_S: f32 = 3.0;
/// Amber starts when everyone admitted on green is this near the line, and lasts until they are over it.
const AMBER_REACH_S: f32 = 4.5;
const LEAST_AMBER_S: f32 = 3.0;
const ALL_RED_S: f32 = 1.5;
/// Each signal is looked at once in this many ticks.
const STAGGER: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Green,
    Amber,
    Red,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Green,
    /// Still showing green, but admitting nobody more.
    Closing,
    Amber,
    AllRed,
}

/// Sets of groups are [`SignalGroup::bit`]s.
#[derive(Clone, Debug, Default)]
pub(super) struct Signal {
    green: u64,
    /// The groups whose green is closing or amber.
    ending: u64,
    /// Groups with a vehicle at a red light, and with one that has found no gap on green.
    calls: u64,
    starved: u64,
    stage_start: Tick,
    last_admission: Tick,
    /// The phase that is green, or is about to be.
    phase: usize,
    stage: Stage,
}

impl Signal {
    pub(super) fn new(phases: &[Phase]) -> Self {
        Self { green: phases.first().map_or(0, |phase| phase.green), ..Self::default() }
    }

    #[inline]
    pub(super) fn is_green(&self, group: SignalGroup) -> bool {
        self.green & group.bit() != 0
    }

    pub(super) fn call(&mut self, group: SignalGroup) {
        self.calls |= group.bit();
    }

    pub(super) fn note_no_gap(&mut self, group: SignalGroup) {
        self.starved |= group.bit();
    }

    pub(super) fn note_admission(&mut self, group: SignalGroup, now: Tick) {
        self.starved &= !group.bit();
        self.last_admission = now;
    }

    fn update(&mut self, phases: &[Phase], clock: Clock, still_to_cross: impl Fn(u64, f32) -> bool) {
        let elapsed_s = clock.seconds_since(self.stage_start);
        match self.stage {
            Stage::Green => {
                let (least_s, longest_s) = match phases[self.phase].protects {
                    true => (LEAST_PROTECTED_S, LONGEST_PROTECTED_S),
                    false => (LEAST_GREEN_S, LONGEST_GREEN_S),
                };
                let spent = elapsed_s >= longest_s || clock.seconds_since(self.last_admission) >= GAP_OUT_S;
                let wanted = |&index: &usize| {
                    phases[index].green & if phases[index].protects { self.starved } else { self.calls } != 0
                };
                let mut later = (1..phases.len()).map(|step| (self.phase + step) % phases.len());
                let Some(next) = later.find(wanted).filter(|_| spent && elapsed_s >= least_s) else { return };
                // Groups in both phases stay green.
                self.ending = self.green & !phases[next].green;
                self.green &= phases[next].green;
                let closing = still_to_cross(self.ending, AMBER_REACH_S);
                self.phase = next;
                self.stage = if self.ending == 0 {
                    Stage::AllRed
                } else if closing {
                    Stage::Closing
                } else {
                    Stage::Amber
                };
            }
            Stage::Closing if !still_to_cross(self.ending, AMBER_REACH_S) => self.stage = Stage::Amber,
            Stage::Amber if elapsed_s >= LEAST_AMBER_S && !still_to_cross(self.ending, 0.0) => {
                (self.ending, self.stage) = (0, Stage::AllRed);
            }
            Stage::AllRed if elapsed_s >= ALL_RED_S => {
                (self.green, self.stage, self.last_admission) = (phases[self.phase].green, Stage::Green, clock.now);
                self.calls &= !self.green;
                self.starved &= !self.green;
            }
            Stage::Closing | Stage::Amber | Stage::AllRed => return,
        }
        self.stage_start = clock.now;
    }
}

/// Whether any vehicle admitted in these groups will be short of its line after this long at its present speed.
fn still_to_cross(network: &Network, queues: &Queues, junction: JunctionId, groups: u64, after_s: f32) -> bool {
    queues.claims[junction].iter().any(|claim| {
        let (connector, place) = (&network.connectors[claim.connector], &queues.places[claim.place]);
        let nose_m = place.nose_m() + claim.connector_length_m + place.speed_m_s * after_s;
        connector.group.bit() & groups != 0 && nose_m < connector.line_m
    })
}

impl Traffic {
    pub(super) fn run_signals(&mut self, network: &Network) {
        let turn = self.clock.now as usize % STAGGER;
        for (index, signal) in self.signals.iter_mut().enumerate().skip(turn).step_by(STAGGER) {
            if signal.stage != Stage::Green || signal.calls | signal.starved != 0 {
                let junction = JunctionId::from_index(index);
                let still_to_cross = |groups, after_s| still_to_cross(network, &self.queues, junction, groups, after_s);
                let was_green = signal.green;
                signal.update(&network.junctions[junction].phases, self.clock, still_to_cross);
                if signal.green & !was_green != 0 {
                    let ways = network.junctions[junction].arms.iter().filter_map(|arm| arm.incoming);
                    for lane in ways.flat_map(|way| network.ways[way].lanes.iter()) {
                        if let Some((_, first)) =
                            self.queues.front_to_back(lane).find(|(_, place)| place.onward.is_none())
                        {
                            self.fleet.wake(first.vehicle);
                        }
                    }
                }
            }
        }
    }

    /// The phase that is green or about to be, and how long the lights have been as they are.
    pub(crate) fn phase(&self, junction: JunctionId) -> (usize, f32) {
        (self.signals[junction].phase, self.clock.seconds_since(self.signals[junction].stage_start))
    }

    /// What the head of a connector's `group` shows.
    pub(crate) fn aspect(&self, junction: JunctionId, group: SignalGroup) -> Aspect {
        match &self.signals[junction] {
            signal if signal.is_green(group) => Aspect::Green,
            signal if signal.ending & group.bit() == 0 => Aspect::Red,
            signal if signal.stage == Stage::Closing => Aspect::Green,
            _ => Aspect::Amber,
        }
    }
}
