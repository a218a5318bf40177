//! The names that keys have on the user's keyboard.
//!
//! The flying keys are bound by position, and winit cannot say what a position types. The window therefore asks the X
//! server where there is one, and on every platform learns from each key that is pressed.

use std::collections::HashMap;

use super::preferences::Preferences;

/// The character that each position types, where it is known. A position is named as on a US keyboard, such as `KeyW`.
#[derive(Clone, Default)]
pub(super) struct KeyLabels(HashMap<String, char>);

impl KeyLabels {
    pub(super) fn learn(&mut self, position: String, typed: char) {
        if !typed.is_whitespace() && !typed.is_control() {
            self.0.extend(typed.to_uppercase().next().map(|label| (position, label)));
        }
    }

    /// The label of a position. While the layout is unknown, a key that AZERTY and QWERTY disagree on has both labels.
    pub(super) fn of(&self, position: &str) -> String {
        match (self.0.get(position), position) {
            (Some(label), _) => label.to_string(),
            (None, "KeyW") => "Z/W".into(),
            (None, "KeyA") => "Q/A".into(),
            (None, _) => ["Key", "Digit", "Arrow"].iter().fold(position, |name, it| name.trim_start_matches(it)).into(),
        }
    }

    /// The labels of the keys that fly forward, left, back, right, up and down, separated by spaces.
    pub(super) fn flying_keys(&self, preferences: &Preferences) -> String {
        preferences.keys.each_ref().map(|position| self.of(position)).join(" ")
    }
}

/// A shortcut such as `Ctrl+S`, as this platform writes it.
pub(super) fn platform_shortcut(keys: &str) -> String {
    if cfg!(target_os = "macos") { keys.replace("Ctrl", "Cmd") } else { keys.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_is_labelled_with_what_it_was_last_seen_to_type() {
        let (mut labels, preferences) = (KeyLabels::default(), Preferences::default());
        assert_eq!(labels.flying_keys(&preferences), "Z/W Q/A S D Space C");
        [("KeyW", 'w'), ("KeyW", 'z'), ("KeyA", 'ф'), ("Space", ' ')]
            .into_iter()
            .for_each(|(at, typed)| labels.learn(at.into(), typed));
        assert_eq!(labels.flying_keys(&preferences), "Z Ф S D Space C");
    }
}
