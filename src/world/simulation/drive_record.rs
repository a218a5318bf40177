//! The record of a drive: the events that have happened, and those of a replay that are still to come.

use std::collections::VecDeque;

use crate::formats::{DriveEvent, TimedDriveEvent};
use crate::traffic::DriveCommand;

#[derive(Default)]
pub(super) struct DriveRecord {
    past: Vec<TimedDriveEvent>,
    upcoming: VecDeque<TimedDriveEvent>,
    /// Whether the replay says where an endless world's traffic is kept, as a drive that was saved there does.
    has_focus: bool,
}

impl DriveRecord {
    /// New controls replace those recorded at the same time, because a tick uses only the latest.
    pub(super) fn push(&mut self, time_s: f64, event: DriveEvent) {
        let are_controls = |event: &DriveEvent| matches!(event, DriveEvent::Car(DriveCommand::Controls(_)));
        self.past.pop_if(|(last_s, last)| *last_s == time_s && are_controls(last) && are_controls(&event));
        self.past.push((time_s, event));
    }

    pub(super) fn start_replay(&mut self, drive: &[TimedDriveEvent]) {
        self.has_focus = drive.iter().any(|(_, event)| matches!(event, DriveEvent::Focus(_)));
        self.upcoming = drive.iter().copied().collect();
    }

    /// Takes the replay's next event, if its time has come.
    pub(super) fn pop_due(&mut self, now_s: f64) -> Option<TimedDriveEvent> {
        self.upcoming.pop_front_if(|(time_s, _)| *time_s <= now_s)
    }

    pub(super) fn is_replaying(&self) -> bool {
        !self.upcoming.is_empty()
    }

    /// Whether the replay moves the focus and changes the network, so that the camera and the streaming must not.
    pub(super) fn controls_world(&self) -> bool {
        self.has_focus && self.is_replaying()
    }

    #[cfg(any(test, feature = "viewer"))]
    pub(super) fn events(&self) -> impl Iterator<Item = TimedDriveEvent> {
        self.past.iter().chain(&self.upcoming).copied()
    }
}
