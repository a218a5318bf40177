//! Carries out what the user does at the wheel, and keeps the camera and the guidance in step with it.

use anyhow::Result;

use super::Session;
use crate::app::driving::{DriverAction, DriverInput};
use crate::traffic::{DriveCommand, HeadLamps, TripId};

/// A car is looked for at the middle of the view, unless that is further than this from the camera.
const MAX_FOCUS_DISTANCE_M: f64 = 400.0;

impl Session {
    /// `chosen` is the vehicle to take over, in preference to the one that the camera follows and to the nearest car.
    pub(in crate::app) fn perform(&mut self, action: DriverAction, chosen: Option<TripId>) {
        match action {
            DriverAction::TakeOrHandBack if self.driver.is_at_wheel() => {
                self.hand_back();
                self.notices.push("The AI driver has the wheel".into());
            }
            DriverAction::TakeOrHandBack => {
                let (eye, focus) = (self.camera.view.position, self.camera.view.focus_point(self.world.ground()));
                let place = eye.truncate() + (focus - eye.truncate()).clamp_length_max(MAX_FOCUS_DISTANCE_M);
                let chosen = chosen.or(self.follow_camera.map(|ride| ride.trip));
                let outcome = self.driver.ask_for_car(&self.world, chosen, place);
                self.report(outcome);
            }
            DriverAction::Reset if self.driver.is_at_wheel() => {
                let outcome = self.world.simulation_mut().drive(DriveCommand::Reset);
                self.vehicles.mark_outdated();
                self.report(outcome);
            }
            DriverAction::Reset => {}
            DriverAction::SwitchView => self.follow_camera.iter_mut().for_each(|ride| ride.mode = ride.mode.other()),
            DriverAction::Signal(blinker) => self.driver.signal(blinker),
            DriverAction::CycleHeadLamps => {
                self.notices.extend(self.driver.cycle_head_lamps().map(|switch| match switch {
                    HeadLamps::Auto => "The lights come on in the dark".into(),
                    HeadLamps::On => "The lights are on".into(),
                    HeadLamps::Off => "The lights are off".into(),
                }));
            }
        }
    }

    /// Gives the user's car this frame's input. Call it before [`Self::advance`], which runs the ticks.
    pub(in crate::app) fn drive(&mut self, input: &DriverInput, frame_s: f64) {
        let was_at_wheel = self.driver.is_at_wheel();
        let outcome = self.driver.update(&mut self.world, input, frame_s);
        self.report(outcome);
        if self.driver.is_at_wheel() && !was_at_wheel {
            self.vehicles.mark_outdated();
            self.follow_user_car();
        }
        if let Some((guidance, car)) = self.guidance.as_mut().zip(self.world.traffic().user_car())
            && let Some(end) = guidance.update(&self.world, &car.view)
        {
            self.notices.push(end.notice().into());
            self.guidance = None;
        }
    }

    pub(super) fn hand_back(&mut self) {
        let outcome = self.driver.hand_back(&mut self.world);
        self.guidance = None;
        self.report(outcome);
    }

    fn report(&mut self, outcome: Result<()>) {
        self.notices.extend(outcome.err().map(|error| format!("That cannot be done: {error}")));
    }
}
