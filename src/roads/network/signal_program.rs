//! A signal program: a cycle of phases that gives every signal group of one or more junctions its state.

use serde::{Deserialize, Serialize};

use super::{JunctionId, SignalGroup};

/// What one signal shows, from the most restrictive to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SignalState {
    Red,
    Amber,
    /// Green, for traffic that must still give way.
    Permitted,
    Protected,
}

impl SignalState {
    pub(crate) fn is_green(self) -> bool {
        self >= Self::Permitted
    }
}

/// The rule by which a program's phases end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ProgramControl {
    #[default]
    Fixed,
    /// A green lasts from its least to its greatest time, for as long as vehicles keep coming.
    Actuated,
    /// The green goes to the phase whose queues most exceed the queues that they lead to.
    MaxPressure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ProgramPhase {
    pub duration_s: f32,
    /// The least and the greatest duration under actuated control.
    pub min_s: f32,
    pub max_s: f32,
    /// The phase that follows, if that is not the next in the list.
    pub next: Option<usize>,
}

/// One signal group, with its state in each phase.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ProgramLink {
    pub junction: JunctionId,
    pub group: SignalGroup,
    pub states: Vec<SignalState>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SignalProgram {
    pub name: String,
    pub control: ProgramControl,
    /// A time at which the first phase begins.
    pub offset_s: f64,
    pub phases: Vec<ProgramPhase>,
    pub links: Vec<ProgramLink>,
}

impl SignalProgram {
    pub(crate) fn cycle_s(&self) -> f64 {
        self.phases.iter().map(|phase| f64::from(phase.duration_s)).sum()
    }

    pub(crate) fn controls(&self, junction: JunctionId) -> bool {
        self.links.iter().any(|link| link.junction == junction)
    }

    /// Whether another program is the same but for the ids of its junctions.
    pub(crate) fn is_timed_as(&self, other: &Self) -> bool {
        (&self.name, self.control, self.offset_s, &self.phases)
            == (&other.name, other.control, other.offset_s, &other.phases)
    }

    /// Whether a phase lets some traffic go, and is no mere change from one green to another.
    pub(crate) fn is_stage(&self, phase: usize) -> bool {
        let states = || self.links.iter().map(|link| link.states[phase]);
        states().any(SignalState::is_green) && states().all(|state| state != SignalState::Amber)
    }

    pub(crate) fn stages(&self) -> impl Iterator<Item = usize> {
        (0..self.phases.len()).filter(|&phase| self.is_stage(phase))
    }
}
