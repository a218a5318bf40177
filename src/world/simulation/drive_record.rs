//! Gives the traffic the commands that a drive consists of, records them, and replays a saved drive.

use std::collections::VecDeque;

use anyhow::Result;
use glam::DVec2;

use crate::formats::{DriveEvent, TimedDriveEvent};
use crate::traffic::{CommandOutcome, DriveCommand, PreparedNetwork, Traffic, TrafficCommand, TripId};
use crate::worldgen::RegionSet;

/// The traffic learns of a new focus once it has moved this far, which keeps the record of a long flight short.
const FOCUS_STEP_M: f64 = 20.0;

#[derive(Default)]
pub(super) struct DriveRecord {
    past: Vec<TimedDriveEvent>,
    /// The events of a replay that are still to come.
    upcoming: VecDeque<TimedDriveEvent>,
    /// Whether the replay says where an endless world's traffic is kept, as a drive that was saved there does.
    replays_focus: bool,
    /// The place that an endless world's traffic was last told to stay round.
    focus: Option<DVec2>,
}

impl DriveRecord {
    /// The error tells the user why nothing has changed.
    pub(super) fn drive(&mut self, traffic: &mut Traffic, command: DriveCommand) -> Result<()> {
        if let CommandOutcome::NotDriven(error) = traffic.command(TrafficCommand::Drive(command)) {
            return Err(error.into());
        }
        self.push(traffic, DriveEvent::Car(command));
        Ok(())
    }

    pub(super) fn set_focus(&mut self, traffic: &mut Traffic, focus: DVec2) {
        let has_moved = self.focus.is_none_or(|old| old.distance(focus) >= FOCUS_STEP_M);
        if has_moved && !self.controls_world() {
            self.apply(traffic, DriveEvent::Focus(focus));
        }
    }

    pub(super) fn follow(&mut self, traffic: &mut Traffic, trip: Option<TripId>) {
        if !self.controls_world() {
            self.apply(traffic, DriveEvent::Follow(trip));
        }
    }

    /// Records the regions that the traffic has started on or moved onto.
    pub(super) fn record_regions(&mut self, traffic: &Traffic) {
        if let Some(regions) = RegionSet::of(traffic.network().regions.iter().map(|ranges| ranges.region)) {
            self.push(traffic, DriveEvent::Regions(regions));
        }
    }

    pub(super) fn start_replay(&mut self, drive: &[TimedDriveEvent]) {
        self.replays_focus = drive.iter().any(|(_, event)| matches!(event, DriveEvent::Focus(_)));
        self.upcoming = drive.iter().copied().collect();
    }

    /// Carries out the replay's due events as far as the next change of network, which is returned for the caller to
    /// make. `join` builds that network, or gives `None` if it would change nothing.
    pub(super) fn replay_until_swap(
        &mut self,
        traffic: &mut Traffic,
        mut join: impl FnMut(RegionSet, &Traffic) -> Result<Option<PreparedNetwork>>,
    ) -> Option<PreparedNetwork> {
        let now_s = traffic.time_s() + 1e-3 * traffic.step_s();
        while let Some((time_s, event)) = self.upcoming.pop_front_if(|(time_s, _)| *time_s <= now_s) {
            match event {
                DriveEvent::Regions(regions) => match join(regions, traffic) {
                    Ok(None) => {}
                    Ok(prepared) => return prepared,
                    Err(error) => log::warn!("the drive at {time_s:.2} s: {error:#}"),
                },
                _ => self.apply(traffic, event),
            }
        }
        None
    }

    pub(super) fn is_replaying(&self) -> bool {
        !self.upcoming.is_empty()
    }

    /// Whether the replay moves the focus and changes the network, so that the camera and the streaming must not.
    pub(super) fn controls_world(&self) -> bool {
        self.replays_focus && self.is_replaying()
    }

    pub(super) fn focus(&self) -> Option<DVec2> {
        self.focus
    }

    /// The events so far and those still to be replayed, from which a replay makes the same run.
    #[cfg(any(test, feature = "viewer"))]
    pub(super) fn whole_drive(&self, traffic: &Traffic) -> Vec<TimedDriveEvent> {
        // A replay keeps control of the world only until its last event.
        let end = self.focus.filter(|_| !self.is_replaying()).map(DriveEvent::Focus);
        let events = self.past.iter().chain(&self.upcoming).copied();
        events.chain(end.map(|event| (traffic.command_time_s(), event))).collect()
    }

    /// A bounded scene has no use for anything but the car's commands.
    fn apply(&mut self, traffic: &mut Traffic, event: DriveEvent) {
        match event {
            DriveEvent::Car(command) => traffic.queue(TrafficCommand::Drive(command)),
            _ if traffic.network().regions.is_empty() => return,
            DriveEvent::Focus(focus) => drop(traffic.command(TrafficCommand::SetFocus(*self.focus.insert(focus)))),
            DriveEvent::Follow(trip) => drop(traffic.command(TrafficCommand::Follow(trip))),
            DriveEvent::Regions(_) => return,
        }
        self.push(traffic, event);
    }

    /// New controls replace those recorded at the same time, because a tick uses only the latest.
    fn push(&mut self, traffic: &Traffic, event: DriveEvent) {
        let time_s = traffic.command_time_s();
        let are_controls = |event: &DriveEvent| matches!(event, DriveEvent::Car(DriveCommand::Controls(_)));
        self.past.pop_if(|(last_s, last)| *last_s == time_s && are_controls(last) && are_controls(&event));
        self.past.push((time_s, event));
    }
}
