//! Maps a gamepad's sticks and triggers to the driver's input. It needs no device, so it is tested in every build.

use glam::{DVec2, Vec2};

use super::input::DriverInput;

/// A worn stick rests up to this far from its centre, and a trigger this far from its stop.
const STICK_DEAD_ZONE: f32 = 0.12;
const TRIGGER_DEAD_ZONE: f32 = 0.04;
/// The steering grows with this power of the stick's travel, which gives fine control near the centre.
const STEERING_EXPONENT: f32 = 1.6;
/// The controls are rounded to this many steps, so that a trembling hand does not add a command to every tick.
const STEERING_STEPS: f32 = 64.0;
const PEDAL_STEPS: f32 = 16.0;
/// The rate at which the right stick turns the view at its full travel.
const LOOK_RAD_PER_S: f64 = 3.0;

/// The positions of a gamepad's controls. Sticks run from -1 to 1 rightward and upward, and triggers from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(in crate::app) struct GamepadState {
    pub left_stick_x: f32,
    pub right_stick: Vec2,
    pub left_trigger: f32,
    pub right_trigger: f32,
    pub is_south_held: bool,
}

/// An axis's travel beyond its dead zone, stretched to run from 0 to 1. A reading that is no number gives 0.
fn travel(value: f32, dead_zone: f32) -> f32 {
    if value.abs() > dead_zone { ((value.abs() - dead_zone) / (1.0 - dead_zone)).min(1.0) } else { 0.0 }
}

impl GamepadState {
    pub(in crate::app) fn driver_input(&self) -> DriverInput {
        let rounded = |value: f32, steps: f32| (value * steps).round() / steps;
        let pedal = |trigger: f32| rounded(travel(trigger.max(0.0), TRIGGER_DEAD_ZONE), PEDAL_STEPS);
        let steer = rounded(travel(self.left_stick_x, STICK_DEAD_ZONE).powf(STEERING_EXPONENT), STEERING_STEPS);
        DriverInput {
            forward: pedal(self.right_trigger),
            backward: pedal(self.left_trigger),
            steer: if self.left_stick_x > 0.0 { 0.0 - steer } else { steer },
            handbrake: self.is_south_held,
        }
    }

    /// The angles to the right and down by which the view turns in one frame.
    pub(in crate::app) fn look_rad(&self, frame_s: f64) -> DVec2 {
        let stick = self.right_stick.map(|axis| travel(axis, STICK_DEAD_ZONE).copysign(axis));
        stick.as_dvec2() * DVec2::new(1.0, -1.0) * LOOK_RAD_PER_S * frame_s
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steer(left_stick_x: f32) -> f32 {
        GamepadState { left_stick_x, ..GamepadState::default() }.driver_input().steer
    }

    #[test]
    fn a_gamepad_at_rest_or_with_faulty_readings_does_nothing() {
        for drift in [0.03, -0.03, f32::NAN] {
            let (left_stick_x, right_stick) = (3.0 * drift, Vec2::splat(3.0 * drift));
            let state = GamepadState {
                left_stick_x,
                right_stick,
                left_trigger: drift,
                right_trigger: drift,
                is_south_held: false,
            };
            assert_eq!((state.driver_input(), state.look_rad(0.1)), (DriverInput::default(), DVec2::ZERO));
        }
    }

    #[test]
    fn the_stick_steers_finely_near_its_centre_and_fully_at_its_ends_in_few_steps() {
        assert_eq!([-1.0, 1.0, 1.3].map(steer), [1.0, -1.0, -1.0]);
        assert!((0.1..0.35).contains(&steer(-0.5)));
        let mut sweep: Vec<f32> = (-1000..=1000i16).map(|step| steer(f32::from(step) / -1000.0)).collect();
        sweep.dedup();
        assert!(sweep.is_sorted() && sweep.len() == 129);
    }

    #[test]
    fn the_right_trigger_drives_the_left_one_brakes_and_the_right_stick_looks() {
        let state = GamepadState {
            right_trigger: 1.0,
            left_trigger: 0.52,
            right_stick: Vec2::ONE,
            is_south_held: true,
            left_stick_x: 0.0,
        };
        assert_eq!(state.driver_input(), DriverInput { forward: 1.0, backward: 0.5, steer: 0.0, handbrake: true });
        assert_eq!(state.look_rad(0.5), DVec2::new(1.5, -1.5));
    }
}
