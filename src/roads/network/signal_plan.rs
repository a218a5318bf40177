//! The timing that a user gives to one junction's signals, and the program that it stands for.

use std::ops::RangeInclusive;

use super::{JunctionId, ProgramControl, ProgramLink, ProgramPhase, SignalGroup, SignalProgram, SignalState};

const AMBER_S: f32 = 3.0;
const ALL_RED_S: f32 = 1.0;
/// The shortest green under actuated control.
const MIN_GREEN_S: f32 = 5.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SignalPlan {
    pub control: ProgramControl,
    /// Each stage's share of the cycle, with its amber and all-red. Under actuated control it is the longest share.
    pub splits_s: Vec<f32>,
    /// A time at which the first stage turns green.
    pub offset_s: f32,
}

impl SignalPlan {
    pub(crate) const SPLIT_RANGE_S: RangeInclusive<f32> = AMBER_S + ALL_RED_S + MIN_GREEN_S..=600.0;
    pub(crate) const OFFSET_RANGE_S: RangeInclusive<f32> = -3600.0..=3600.0;
    const DEFAULT_SPLIT_S: f32 = 30.0;

    pub(crate) fn split_s(&self, stage: usize) -> f32 {
        self.splits_s.get(stage).copied().unwrap_or(Self::DEFAULT_SPLIT_S)
    }

    /// The program that runs this plan, in which each stage has a green, an amber and an all-red phase.
    pub(crate) fn program(&self, id: JunctionId, centre: glam::DVec3, stages: &[Vec<usize>]) -> SignalProgram {
        let fixed = |duration_s| ProgramPhase { duration_s, min_s: duration_s, max_s: duration_s, next: None };
        let phases_of = |stage: usize| {
            let green = ProgramPhase { min_s: MIN_GREEN_S, ..fixed(self.split_s(stage) - AMBER_S - ALL_RED_S) };
            [green, fixed(AMBER_S), fixed(ALL_RED_S)]
        };
        let link = |arm: usize, is_across_oncoming: bool| {
            let green = if is_across_oncoming { SignalState::Permitted } else { SignalState::Protected };
            let states_in = |arms: &Vec<usize>| match arms.contains(&arm) {
                true => [green, SignalState::Amber, SignalState::Red],
                false => [SignalState::Red; 3],
            };
            let group = SignalGroup::new(arm, is_across_oncoming);
            ProgramLink { junction: id, group, states: stages.iter().flat_map(states_in).collect() }
        };
        SignalProgram {
            name: format!("{:.0},{:.0}", centre.x, centre.y),
            control: self.control,
            offset_s: self.offset_s.into(),
            phases: (0..stages.len()).flat_map(phases_of).collect(),
            links: stages.iter().flatten().flat_map(|&arm| [link(arm, false), link(arm, true)]).collect(),
        }
    }
}
