//! Collects the flying keys, the mouse's motion and the wheel between two frames into the camera's controls.
//! The same keys drive the user's car.

use std::mem::take;

use glam::{DVec2, DVec3};
use winit::event::MouseScrollDelta;
use winit::keyboard::PhysicalKey;

use crate::app::driving::DriverInput;
use crate::app::fly::FlightControls;
use crate::app::preferences::Preferences;

/// The distance that a touchpad must scroll to count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 50.0;

#[derive(Default)]
pub(super) struct FlightInput {
    /// The keys that are down, each with its direction. A physical key matches its release even if a modifier has
    /// changed its letter meanwhile.
    held: Vec<(PhysicalKey, DVec3)>,
    /// The summed directions of the keys pressed since the last frame, so that a tap shorter than a frame still counts.
    tapped: DVec3,
    mouse_counts: DVec2,
    wheel_notches: f64,
}

impl FlightInput {
    pub(super) fn press(&mut self, key: PhysicalKey, direction: DVec3) {
        self.release(key);
        self.held.push((key, direction));
        self.tapped += direction;
    }

    pub(super) fn release(&mut self, key: PhysicalKey) {
        self.held.retain(|&(held, _)| held != key);
    }

    pub(super) fn add_mouse_motion(&mut self, counts: DVec2) {
        self.mouse_counts += counts;
    }

    pub(super) fn add_scroll(&mut self, delta: MouseScrollDelta) {
        self.wheel_notches += match delta {
            MouseScrollDelta::LineDelta(_, notches) => f64::from(notches),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
        };
    }

    pub(super) fn release_all(&mut self) {
        (self.held, self.tapped) = Default::default();
    }

    /// What the keys of this frame mean at the wheel. Call it before [`Self::take_controls`].
    pub(super) fn driver_input(&self) -> DriverInput {
        let is_down = |way: DVec3| self.tapped.dot(way) > 0.0 || self.held.iter().any(|&(_, held)| held == way);
        let [forward, backward, left, right] =
            [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y].map(|way| f32::from(is_down(way)));
        DriverInput { forward, backward, steer: left - right, handbrake: is_down(DVec3::Z) }
    }

    /// Returns the controls for this frame, and starts collecting for the next.
    pub(super) fn take_controls(&mut self, boost: bool, preferences: &Preferences) -> FlightControls {
        let held: DVec3 = self.held.iter().map(|&(_, direction)| direction).sum();
        let inversion = DVec2::new(1.0, if preferences.invert_look { -1.0 } else { 1.0 });
        FlightControls {
            thrust: (held + take(&mut self.tapped)).clamp(DVec3::NEG_ONE, DVec3::ONE),
            boost,
            mouse_counts: take(&mut self.mouse_counts) * inversion * preferences.look_sensitivity,
            wheel_notches: take(&mut self.wheel_notches),
        }
    }
}
