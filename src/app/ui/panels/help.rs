//! The help panel, which lists every key and gives the current view as a `--camera` option.

use egui::{Grid, RichText, Ui};

use crate::app::fly::CameraPlacement;
use crate::app::toggles::Toggle;
use crate::app::ui::request::MENU_REQUESTS;
use crate::app::ui::{theme, widgets};

const FLYING_KEYS: [(&str, &str); 7] = [
    ("Z Q S D", "Forward, left, back, right"),
    ("W A S D", "The same keys on QWERTY"),
    ("Space C", "Up, down"),
    ("Shift", "Five times faster"),
    ("Wheel", "Set the speed"),
    ("Click", "Look with the mouse"),
    ("Esc", "Free the mouse"),
];

pub(super) fn show(ui: &mut Ui, camera: CameraPlacement) {
    let key_and_label = |toggle: Toggle| (toggle.info().key_name, toggle.info().label);
    ui.columns_const(|[left, right]| {
        show_key_table(left, "Flying", FLYING_KEYS);
        let mut panels = Toggle::PANELS.map(key_and_label);
        panels.sort_unstable_by_key(|&(key, _)| (key.len(), key));
        show_key_table(left, "Panels", panels.into_iter().chain(Toggle::TOOLS.map(key_and_label)));
        show_key_table(right, "Debug views", Toggle::DEBUG_VIEWS.map(key_and_label));
        let requests = MENU_REQUESTS.map(|(_, name, keys)| (keys, name));
        let rest = [("Ctrl Z Y", "Undo, redo"), ("Drop", "Open a map or a scene")];
        show_key_table(
            right,
            "Other",
            Toggle::OTHER_MENU_ITEMS.map(key_and_label).into_iter().chain(requests).chain(rest),
        );
    });
    ui.separator();
    let flag = ui.label(RichText::new(format!("--camera {camera}")).monospace().color(theme::MUTED));
    flag.on_hover_text("This view, for the command line: X, Y and height in metres, yaw and pitch in degrees");
}

fn show_key_table<'a>(ui: &mut Ui, title: &str, rows: impl IntoIterator<Item = (&'a str, &'a str)>) {
    widgets::section_heading(ui, title);
    Grid::new(title).min_col_width(if matches!(title, "Flying" | "Other") { 86.0 } else { 30.0 }).show(ui, |ui| {
        for (keys, meaning) in rows {
            ui.horizontal(|ui| widgets::keycaps(ui, keys));
            ui.label(meaning);
            ui.end_row();
        }
    });
}
