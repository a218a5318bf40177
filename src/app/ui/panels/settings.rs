//! The settings panel, which edits the stored preferences for the mouse and the flying keys.

use egui::{Button, Checkbox, DragValue, Ui};

use crate::app::key_labels::KeyLabels;
use crate::app::preferences::Preferences;
use crate::app::ui::widgets;

/// The name of the direction in which each of [`Preferences::keys`] flies.
const DIRECTION_NAMES: [&str; 6] = ["Forward", "Left", "Back", "Right", "Up", "Down"];

#[derive(Default)]
pub(super) struct SettingsPanel {
    /// The index of the flying direction that the next key pressed will be bound to.
    direction_to_rebind: Option<usize>,
}

impl SettingsPanel {
    pub(super) fn take_direction_to_rebind(&mut self) -> Option<usize> {
        self.direction_to_rebind.take()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, preferences: &mut Preferences, labels: &KeyLabels) {
        widgets::section_heading(ui, "Mouse");
        let sensitivity = DragValue::new(&mut preferences.look_sensitivity)
            .range(Preferences::LOOK_SENSITIVITY_RANGE)
            .speed(0.01)
            .fixed_decimals(2)
            .suffix("×");
        widgets::setting_row(ui, "Sensitivity", sensitivity, "How far the view turns as the mouse moves");
        widgets::setting_row(
            ui,
            "Invert up and down",
            Checkbox::without_text(&mut preferences.invert_look),
            "Push the mouse to look down",
        );
        widgets::section_heading(ui, "Flying keys");
        for (direction, (name, key)) in DIRECTION_NAMES.into_iter().zip(&preferences.keys).enumerate() {
            let is_waiting = self.direction_to_rebind == Some(direction);
            let button = Button::new(if is_waiting { "Press a key".into() } else { labels.of(key) })
                .selected(is_waiting)
                .min_size(egui::vec2(56.0, 0.0));
            if widgets::setting_row(ui, name, button, "Click, then press a key").clicked() {
                self.direction_to_rebind = (!is_waiting).then_some(direction);
            }
        }
        if ui.button("Reset").on_hover_text("Restore the default mouse settings and keys").clicked() {
            let Preferences { look_sensitivity, invert_look, keys, .. } = Preferences::default();
            (preferences.look_sensitivity, preferences.invert_look, preferences.keys) =
                (look_sensitivity, invert_look, keys);
        }
    }
}
