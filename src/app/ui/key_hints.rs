//! The key hints: a strip at the bottom of the window that shows the main controls.

use egui::Ui;

use super::widgets;

/// Splits the labels of the six flying keys into those of the four level directions, and those of up and down.
pub(super) fn split_flying_keys(flying_keys: &str) -> (&str, &str) {
    let (level, vertical) = flying_keys.split_at(flying_keys.match_indices(' ').nth(3).map_or(0, |(at, _)| at));
    (level, vertical.trim_start())
}

pub(super) fn show(ui: &mut Ui, flying_keys: &str, is_mouse_captured: bool, has_tool: bool, is_at_wheel: bool) {
    let mouse = match (has_tool, is_mouse_captured) {
        (true, _) => ("Right-drag", "look"),
        (false, true) => ("Esc", "free the mouse"),
        (false, false) => ("Click", "look"),
    };
    let (level, vertical) = split_flying_keys(flying_keys);
    let (up, down) = vertical.split_once(' ').unwrap_or_default();
    let hints: &[_] = if is_at_wheel {
        &[
            (level, "drive"),
            ("X", "hand back"),
            (down, "camera"),
            ("Backspace", "reset"),
            (up, "handbrake"),
            ("1 3", "signal"),
            ("M", "route"),
            ("F1", "help"),
        ]
    } else {
        &[(level, "fly"), mouse, (vertical, "up, down"), ("X", "drive"), ("Shift", "faster"), ("F1", "help")]
    };
    // A narrow window shows only the first few hints and the last, which points to the help.
    let hints_that_fit = (ui.ctx().content_rect().width() / 140.0) as usize;
    ui.horizontal(|ui| {
        for (index, &(keys, meaning)) in hints.iter().enumerate() {
            if index + 1 < hints_that_fit.max(2) || index + 1 == hints.len() {
                widgets::keycaps(ui, keys);
                ui.weak(meaning);
            }
        }
    });
}
