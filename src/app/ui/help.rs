//! The keys: a strip of the main ones, and a card with all.

use egui::{Grid, RichText, Ui};

use super::theme;
use super::toolbar::REQUESTS;
use crate::app::fly::Placement;
use crate::app::toggles::Toggle;

const FLYING: [(&str, &str); 7] = [
    ("Z Q S D", "Forward, left, back, right"),
    ("W A S D", "The same keys on QWERTY"),
    ("Space C", "Up, down"),
    ("Shift", "Five times faster"),
    ("Wheel", "Set the speed"),
    ("Click", "Look with the mouse"),
    ("Esc", "Free the mouse"),
];

pub(super) fn strip(ui: &mut Ui, mouse_captured: bool, has_tool: bool) {
    let mouse = match (has_tool, mouse_captured) {
        (true, _) => ("Right-drag", "look"),
        (false, true) => ("Esc", "free the mouse"),
        (false, false) => ("Click", "look"),
    };
    let hints = [("Z Q S D", "or WASD, fly"), mouse, ("Space C", "up, down"), ("Shift", "faster"), ("F1", "help")];
    // A narrow window keeps the first hints and the last.
    let room = (ui.ctx().content_rect().width() / 140.0) as usize;
    ui.horizontal(|ui| {
        for (index, (keys, meaning)) in hints.into_iter().enumerate() {
            if index + 1 < room.max(2) || index + 1 == hints.len() {
                theme::keycaps(ui, keys);
                ui.weak(meaning);
            }
        }
    });
}

pub(super) fn card(ui: &mut Ui, camera: Placement) {
    let keyed = |toggle: Toggle| (toggle.entry().key_name, toggle.entry().label);
    ui.columns_const(|[left, right]| {
        table(left, "Flying", FLYING);
        let mut panels = Toggle::PANELS.map(keyed);
        panels.sort_unstable_by_key(|&(key, _)| (key.len(), key));
        table(left, "Panels", panels.into_iter().chain(Toggle::TOOLS.map(keyed)));
        table(right, "Debug views", Toggle::DEBUG_VIEWS.map(keyed));
        let requests = REQUESTS.map(|(_, name, keys)| (keys, name));
        let rest = [("Ctrl Z Y", "Undo, redo"), ("Drop", "Open a map or a scene")];
        table(right, "Other", Toggle::OTHERS.map(keyed).into_iter().chain(requests).chain(rest));
    });
    ui.separator();
    let flag = ui.label(RichText::new(format!("--camera {camera}")).monospace().color(theme::MUTED));
    flag.on_hover_text("This view, for the command line: X, Y and height in metres, yaw and pitch in degrees");
}

fn table<'a>(ui: &mut Ui, title: &str, rows: impl IntoIterator<Item = (&'a str, &'a str)>) {
    theme::section(ui, title);
    Grid::new(title).min_col_width(if matches!(title, "Flying" | "Other") { 86.0 } else { 30.0 }).show(ui, |ui| {
        for (keys, meaning) in rows {
            ui.horizontal(|ui| theme::keycaps(ui, keys));
            ui.label(meaning);
            ui.end_row();
        }
    });
}
