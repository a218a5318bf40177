//! The key hints: a strip at the bottom of the window that shows the main controls.

use egui::Ui;

use super::widgets;

pub(super) fn show(ui: &mut Ui, is_mouse_captured: bool, has_tool: bool) {
    let mouse = match (has_tool, is_mouse_captured) {
        (true, _) => ("Right-drag", "look"),
        (false, true) => ("Esc", "free the mouse"),
        (false, false) => ("Click", "look"),
    };
    let hints = [("Z Q S D", "or WASD, fly"), mouse, ("Space C", "up, down"), ("Shift", "faster"), ("F1", "help")];
    // A narrow window shows only the first few hints and the last, which points to the help.
    let hints_that_fit = (ui.ctx().content_rect().width() / 140.0) as usize;
    ui.horizontal(|ui| {
        for (index, (keys, meaning)) in hints.into_iter().enumerate() {
            if index + 1 < hints_that_fit.max(2) || index + 1 == hints.len() {
                widgets::keycaps(ui, keys);
                ui.weak(meaning);
            }
        }
    });
}
