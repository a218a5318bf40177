//! The settings panel: how the mouse looks, and which keys fly. They are remembered.

use egui::{Button, Checkbox, DragValue, Ui};

use super::theme;
use crate::app::preferences::Preferences;

const DIRECTIONS: [&str; 6] = ["Forward", "Left", "Back", "Right", "Up", "Down"];

/// `rebinding` is the direction that the next key pressed will fly in.
pub(super) fn show(ui: &mut Ui, preferences: &mut Preferences, rebinding: &mut Option<usize>) {
    theme::section(ui, "Mouse");
    let sensitivity = DragValue::new(&mut preferences.look_sensitivity)
        .range(Preferences::LOOK_SENSITIVITY)
        .speed(0.01)
        .fixed_decimals(2)
        .suffix("×");
    theme::setting(ui, "Sensitivity", sensitivity, "How far the view turns as the mouse moves");
    theme::setting(
        ui,
        "Invert up and down",
        Checkbox::without_text(&mut preferences.invert_look),
        "Push the mouse to look down",
    );
    theme::section(ui, "Flying keys");
    for (direction, (name, key)) in DIRECTIONS.into_iter().zip(&preferences.keys).enumerate() {
        let is_waiting = *rebinding == Some(direction);
        let button = Button::new(if is_waiting { "Press a key" } else { key.trim_start_matches("Key") })
            .selected(is_waiting)
            .min_size(egui::vec2(56.0, 0.0));
        if theme::setting(ui, name, button, "Click, then press a key. It is named as on a US keyboard").clicked() {
            *rebinding = (!is_waiting).then_some(direction);
        }
    }
    if ui.button("Reset").on_hover_text("The mouse and the keys as they first were").clicked() {
        let Preferences { look_sensitivity, invert_look, keys, .. } = Preferences::default();
        (preferences.look_sensitivity, preferences.invert_look, preferences.keys) =
            (look_sensitivity, invert_look, keys);
    }
}
