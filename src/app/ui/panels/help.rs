//! The help panel, which lists every key and gives the current view as a `--camera` option.

use egui::{Grid, RichText, Ui};

use crate::app::fly::CameraPlacement;
use crate::app::key_labels::platform_shortcut;
use crate::app::toggles::Toggle;
use crate::app::ui::key_hints::split_flying_keys;
use crate::app::ui::request::{FILE_REQUESTS, MenuRequest, OPEN_REQUEST, VIEW_REQUESTS};
use crate::app::ui::{theme, widgets};

const OTHER_FLYING_KEYS: [(&str, &str); 4] = [
    ("Shift", "Five times faster"),
    ("Wheel", "Set the speed"),
    ("Click", "Look with the mouse"),
    ("Esc", "Free the mouse"),
];

const OTHER_DRIVING_KEYS: [(&str, &str); 3] =
    [("Backspace", "Back on the road"), ("1 2 3", "Left, hazard, right"), ("4", "Lights")];

pub(super) fn show(ui: &mut Ui, camera: CameraPlacement, flying_keys: &str) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let (level, vertical) = split_flying_keys(flying_keys);
    let key_and_label = |toggle: Toggle| (toggle.info().key_name, toggle.info().label);
    ui.columns_const(|[left, middle, right]| {
        show_key_table(
            left,
            "Flying",
            [(level, "Forward, left, back, right"), (vertical, "Up, down")].into_iter().chain(OTHER_FLYING_KEYS),
        );
        let mut panels = Toggle::PANELS.map(key_and_label);
        panels.sort_unstable_by_key(|&(key, _)| (key.len(), key));
        show_key_table(left, "Panels", panels.into_iter().chain(Toggle::TOOLS.map(key_and_label)));
        show_key_table(middle, "Debug views", Toggle::DEBUG_VIEWS.map(key_and_label));
        let (up, down) = vertical.split_once(' ').unwrap_or_default();
        let driving = [
            ("X", "Take the wheel, hand back"),
            (level, "Drive, or use the arrows"),
            (up, "Handbrake"),
            (down, "Chase or cockpit view"),
        ];
        show_key_table(right, "Driving", driving.into_iter().chain(OTHER_DRIVING_KEYS));
        let row = |(_, name, keys): MenuRequest| (keys, name);
        let files = [OPEN_REQUEST].into_iter().chain(FILE_REQUESTS).map(row);
        show_key_table(right, "Files", files.filter(|(keys, _)| !keys.is_empty()));
        show_key_table(middle, "View", Toggle::OTHER_MENU_ITEMS.map(key_and_label));
        let others = VIEW_REQUESTS.map(row).into_iter();
        show_key_table(right, "Other", others.chain([("Ctrl Z Y", "Undo, redo"), ("Drop", "Open a map or a scene")]));
    });
    ui.separator();
    ui.horizontal(|ui| {
        let option = format!("--camera {camera}");
        let label = ui.label(RichText::new(&option).monospace().color(theme::MUTED));
        label.on_hover_text("This view, for the command line: X, Y and height in metres, yaw and pitch in degrees");
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(option);
        }
    });
}

fn show_key_table<'a>(ui: &mut Ui, title: &str, rows: impl IntoIterator<Item = (&'a str, &'a str)>) {
    widgets::section_heading(ui, title);
    Grid::new(title).min_col_width(30.0).show(ui, |ui| {
        for (keys, meaning) in rows {
            ui.horizontal(|ui| widgets::keycaps(ui, &platform_shortcut(keys)));
            ui.label(meaning);
            ui.end_row();
        }
    });
}
