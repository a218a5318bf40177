//! Keys and mouse to flight controls and actions.
//!
//! The flying keys are bound by position, so they spell ZQSD on AZERTY and WASD on QWERTY; the letters Z and Q fly
//! too, wherever a layout puts them.

use glam::{DVec2, DVec3};
use winit::event::MouseScrollDelta;
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};

use crate::app::fly::Controls;
use crate::app::toggles::Toggle;

/// A touchpad reports pixels where a wheel reports notches.
const PIXELS_PER_NOTCH: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binding {
    /// Forward, left and up.
    Thrust(DVec3),
    Flip(Toggle),
    Screenshot,
    FreeMouse,
}

#[derive(Default)]
pub(super) struct Input {
    pub modifiers: ModifiersState,
    /// By position, so that a key is released even if a modifier has changed its letter since.
    held: Vec<(PhysicalKey, DVec3)>,
    /// Pressed since the last frame: a tap shorter than a frame still moves the camera.
    tapped: DVec3,
    look: DVec2,
    wheel_notches: f64,
}

impl Input {
    /// What a key does, if it is ours. Chords are left to the system and to text fields.
    pub(super) fn binding(&self, position: PhysicalKey, meaning: &Key) -> Option<Binding> {
        if self.modifiers.intersects(ModifiersState::CONTROL | ModifiersState::ALT | ModifiersState::SUPER) {
            return None;
        }
        let code = if let PhysicalKey::Code(code) = position { Some(code) } else { None };
        let letter = meaning.to_text().map(str::to_ascii_uppercase);
        Some(match (code, letter.as_deref()) {
            (Some(KeyCode::KeyW), _) => Binding::Thrust(DVec3::X),
            (Some(KeyCode::KeyA), _) => Binding::Thrust(DVec3::Y),
            (Some(KeyCode::KeyS), _) => Binding::Thrust(DVec3::NEG_X),
            (Some(KeyCode::KeyD), _) => Binding::Thrust(DVec3::NEG_Y),
            (_, Some("Z")) => Binding::Thrust(DVec3::X),
            (_, Some("Q")) => Binding::Thrust(DVec3::Y),
            (Some(KeyCode::Space), _) => Binding::Thrust(DVec3::Z),
            (Some(KeyCode::KeyC), _) => Binding::Thrust(DVec3::NEG_Z),
            (Some(KeyCode::F12), _) => Binding::Screenshot,
            (Some(KeyCode::Escape), _) => Binding::FreeMouse,
            // The letter on the key counts; its position serves function keys, and layouts without Latin letters.
            (_, Some(letter)) if letter.is_ascii() => {
                Binding::Flip(Toggle::all().find(|toggle| toggle.entry().key_name == letter)?)
            }
            _ => Binding::Flip(Toggle::all().find(|toggle| Some(toggle.entry().key) == code)?),
        })
    }

    pub(super) fn press(&mut self, position: PhysicalKey, thrust: DVec3) {
        self.release(position);
        self.held.push((position, thrust));
        self.tapped += thrust;
    }

    pub(super) fn release(&mut self, position: PhysicalKey) {
        self.held.retain(|&(held, _)| held != position);
    }

    pub(super) fn look(&mut self, counts: DVec2) {
        self.look += counts;
    }

    pub(super) fn scroll(&mut self, delta: MouseScrollDelta) {
        self.wheel_notches += match delta {
            MouseScrollDelta::LineDelta(_, notches) => f64::from(notches),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
        };
    }

    /// The controls for this frame.
    pub(super) fn take(&mut self) -> Controls {
        let held: DVec3 = self.held.iter().map(|&(_, thrust)| thrust).sum();
        Controls {
            thrust: (held + std::mem::take(&mut self.tapped)).clamp(DVec3::NEG_ONE, DVec3::ONE),
            boost: self.modifiers.shift_key(),
            look: std::mem::take(&mut self.look),
            wheel_notches: std::mem::take(&mut self.wheel_notches),
        }
    }
}
