//! The key bindings: the action that each key performs.
//!
//! The flying keys are bound by position, so they spell ZQSD on AZERTY and WASD on QWERTY. The letters Z and Q also
//! fly, wherever a layout puts them. At the wheel the same keys drive, and a few more are bound.

use glam::DVec3;
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};

use crate::app::driving::DriverAction;
use crate::app::preferences::Preferences;
use crate::app::toggles::Toggle;
use crate::app::ui::UserRequest;
use crate::traffic::Blinker;

/// The direction in which each of [`Preferences::keys`] flies, with x forward, y left and z up.
const FLYING_DIRECTIONS: [DVec3; 6] = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum KeyAction {
    /// The camera flies in this direction while the key is held. x is forward, y is left and z is up.
    Fly(DVec3),
    Flip(Toggle),
    Request(UserRequest),
    FreeMouse,
}

fn drive(action: DriverAction) -> KeyAction {
    KeyAction::Request(UserRequest::Drive(action))
}

/// The action of a key while the user is at the wheel, given the action that it `usually` has.
pub(super) fn action_at_wheel(physical: PhysicalKey, usually: Option<KeyAction>) -> Option<KeyAction> {
    let code = match (usually, physical) {
        (Some(KeyAction::Fly(DVec3::NEG_Z)), _) => return Some(drive(DriverAction::SwitchView)),
        (None, PhysicalKey::Code(code)) => code,
        (usually, _) => return usually,
    };
    Some(match code {
        KeyCode::ArrowUp => KeyAction::Fly(DVec3::X),
        KeyCode::ArrowLeft => KeyAction::Fly(DVec3::Y),
        KeyCode::ArrowDown => KeyAction::Fly(DVec3::NEG_X),
        KeyCode::ArrowRight => KeyAction::Fly(DVec3::NEG_Y),
        KeyCode::Backspace => drive(DriverAction::Reset),
        KeyCode::Digit1 => drive(DriverAction::Signal(Blinker::Left)),
        KeyCode::Digit2 => drive(DriverAction::Signal(Blinker::Hazard)),
        KeyCode::Digit3 => drive(DriverAction::Signal(Blinker::Right)),
        KeyCode::Digit4 => drive(DriverAction::CycleHeadLamps),
        _ => return None,
    })
}

/// The action that is bound to a key. Unbound keys and chords give `None`, and are left to the system and to egui.
pub(super) fn action_for_key(
    physical: PhysicalKey,
    logical: &Key,
    modifiers: ModifiersState,
    preferences: &Preferences,
) -> Option<KeyAction> {
    let code = if let PhysicalKey::Code(code) = physical { Some(code) } else { None };
    let (letter, code_name) = (logical.to_text().map(str::to_ascii_uppercase), code.map(|code| format!("{code:?}")));
    if modifiers.alt_key() {
        return None;
    } else if modifiers.intersects(ModifiersState::CONTROL | ModifiersState::SUPER) {
        // On a layout without Latin letters, a chord uses the letter that a US keyboard has in the same position.
        let letter = letter
            .as_deref()
            .filter(|letter| letter.is_ascii())
            .or_else(|| code_name.as_deref()?.strip_prefix("Key"))?;
        return Some(KeyAction::Request(match (letter, modifiers.shift_key()) {
            ("Z", false) => UserRequest::Undo,
            ("Z" | "Y", _) => UserRequest::Redo,
            ("S", false) => UserRequest::SaveScene,
            ("S", true) => UserRequest::SaveSceneAs,
            ("O", _) => UserRequest::OpenFile,
            ("E", _) => UserRequest::Export,
            ("Q", _) => UserRequest::Quit,
            _ => return None,
        }));
    } else if let Some(direction) = preferences.keys.iter().position(|key| Some(key) == code_name.as_ref()) {
        return Some(KeyAction::Fly(FLYING_DIRECTIONS[direction]));
    }
    Some(match (code, letter.as_deref()) {
        (_, Some("Z")) => KeyAction::Fly(DVec3::X),
        (_, Some("Q")) => KeyAction::Fly(DVec3::Y),
        (_, Some("T")) => KeyAction::Request(UserRequest::StepTraffic),
        (_, Some("X")) => drive(DriverAction::TakeOrHandBack),
        (Some(KeyCode::KeyX), Some(letter)) if !letter.is_ascii() => drive(DriverAction::TakeOrHandBack),
        (Some(KeyCode::F11), _) => KeyAction::Request(UserRequest::ToggleFullscreen),
        (Some(KeyCode::F12), _) => KeyAction::Request(UserRequest::SaveScreenshot),
        (Some(KeyCode::Escape), _) => KeyAction::FreeMouse,
        // A toggle is matched by the key's letter. Function keys and non-Latin letters are matched by position.
        (_, Some(letter)) if letter.is_ascii() => {
            KeyAction::Flip(Toggle::all().find(|toggle| toggle.info().key_name == letter)?)
        }
        _ => KeyAction::Flip(Toggle::all().find(|toggle| Some(toggle.info().key) == code)?),
    })
}
