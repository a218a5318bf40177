//! Reads the gamepad that was used last.

use gilrs::{Axis, Button, EventType, GamepadId, Gilrs, GilrsBuilder};
use glam::Vec2;

use crate::app::driving::DriverAction;
use crate::app::driving::gamepad_mapping::GamepadState;
use crate::traffic::Blinker;

pub(super) struct Gamepads {
    /// This is `None` if the system offers no gamepads.
    gilrs: Option<Gilrs>,
    latest: Option<GamepadId>,
}

fn action_for_button(button: Button) -> Option<DriverAction> {
    Some(match button {
        Button::Start => DriverAction::TakeOrHandBack,
        Button::East => DriverAction::Reset,
        Button::North => DriverAction::SwitchView,
        Button::LeftTrigger => DriverAction::Signal(Blinker::Left),
        Button::RightTrigger => DriverAction::Signal(Blinker::Right),
        Button::DPadDown => DriverAction::Signal(Blinker::Hazard),
        Button::DPadUp => DriverAction::CycleHeadLamps,
        _ => return None,
    })
}

impl Gamepads {
    pub(super) fn new() -> Self {
        let gilrs = GilrsBuilder::new().with_force_feedback(false).build();
        Self { gilrs: gilrs.inspect_err(|error| log::debug!("there are no gamepads: {error}")).ok(), latest: None }
    }

    /// Returns the gamepad's state, and the actions of the buttons that have been pressed since the last call.
    pub(super) fn poll(&mut self) -> (GamepadState, Vec<DriverAction>) {
        let (Some(gilrs), mut actions) = (&mut self.gilrs, Vec::new()) else { return Default::default() };
        while let Some(event) = gilrs.next_event() {
            if let EventType::ButtonPressed(button, _) = event.event {
                actions.extend(action_for_button(button));
            }
            if matches!(event.event, EventType::ButtonChanged(..) | EventType::AxisChanged(..)) {
                self.latest = Some(event.id);
            }
        }
        let state = self.latest.and_then(|id| gilrs.connected_gamepad(id)).map(|pad| {
            // gilrs calls the bumpers triggers, and the analogue triggers the second triggers.
            let trigger = |button: Button| pad.button_data(button).map_or(0.0, |data| data.value());
            GamepadState {
                left_stick_x: pad.value(Axis::LeftStickX),
                right_stick: Vec2::new(pad.value(Axis::RightStickX), pad.value(Axis::RightStickY)),
                left_trigger: trigger(Button::LeftTrigger2),
                right_trigger: trigger(Button::RightTrigger2),
                is_south_held: pad.is_pressed(Button::South),
            }
        });
        (state.unwrap_or_default(), actions)
    }
}
