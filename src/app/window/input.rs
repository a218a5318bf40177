//! Keys and mouse to flight controls and actions.
//!
//! The flying keys are bound by position, so they spell ZQSD on AZERTY and WASD on QWERTY; the letters Z and Q fly
//! too, wherever a layout puts them.

use glam::{DVec2, DVec3};
use winit::event::MouseScrollDelta;
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};

use crate::app::fly::Controls;
use crate::app::preferences::Preferences;
use crate::app::toggles::Toggle;
use crate::app::ui::Request;

/// A touchpad reports pixels where a wheel reports notches.
const PIXELS_PER_NOTCH: f64 = 50.0;

/// In the order of [`Preferences::keys`].
const THRUSTS: [DVec3; 6] = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binding {
    /// Forward, left and up.
    Thrust(DVec3),
    Flip(Toggle),
    Ask(Request),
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
    /// What a key does, if it is ours. Other chords are left to the system and to text fields.
    pub(super) fn binding(&self, position: PhysicalKey, meaning: &Key, preferences: &Preferences) -> Option<Binding> {
        let code = if let PhysicalKey::Code(code) = position { Some(code) } else { None };
        let (letter, name) = (meaning.to_text().map(str::to_ascii_uppercase), code.map(|code| format!("{code:?}")));
        if self.modifiers.alt_key() {
            return None;
        } else if self.modifiers.intersects(ModifiersState::CONTROL | ModifiersState::SUPER) {
            // By position on a layout without Latin letters.
            let letter = letter
                .as_deref()
                .filter(|letter| letter.is_ascii())
                .or_else(|| name.as_deref()?.strip_prefix("Key"))?;
            return Some(Binding::Ask(match (letter, self.modifiers.shift_key()) {
                ("Z", false) => Request::Undo,
                ("Z" | "Y", _) => Request::Redo,
                ("S", _) => Request::Save,
                ("Q", _) => Request::Quit,
                _ => return None,
            }));
        } else if let Some(direction) = preferences.keys.iter().position(|key| Some(key) == name.as_ref()) {
            return Some(Binding::Thrust(THRUSTS[direction]));
        }
        Some(match (code, letter.as_deref()) {
            (_, Some("Z")) => Binding::Thrust(DVec3::X),
            (_, Some("Q")) => Binding::Thrust(DVec3::Y),
            (_, Some("T")) => Binding::Ask(Request::Step),
            (Some(KeyCode::F12), _) => Binding::Ask(Request::Screenshot),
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
    pub(super) fn take(&mut self, preferences: &Preferences) -> Controls {
        let held: DVec3 = self.held.iter().map(|&(_, thrust)| thrust).sum();
        Controls {
            thrust: (held + std::mem::take(&mut self.tapped)).clamp(DVec3::NEG_ONE, DVec3::ONE),
            boost: self.modifiers.shift_key(),
            look: std::mem::take(&mut self.look)
                * DVec2::new(1.0, if preferences.invert_look { -1.0 } else { 1.0 })
                * preferences.look_sensitivity,
            wheel_notches: std::mem::take(&mut self.wheel_notches),
        }
    }
}
