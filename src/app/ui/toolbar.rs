//! The top of the view: a button for each panel, a menu of every other toggle, and a few live figures.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Layout, PopupCloseBehavior, RichText, Ui};

use super::{Request, theme};
use crate::app::session::Session;
use crate::app::toggles::{Toggle, Toggles};

const MENU_WIDTH: f32 = 210.0;

/// Each with its name and its keys.
pub(super) const REQUESTS: [(Request, &str, &str); 4] = [
    (Request::Step, "Step the traffic", "T"),
    (Request::Screenshot, "Save a screenshot", "F12"),
    (Request::Save, "Save the scene", "Ctrl+S"),
    (Request::Quit, "Quit", "Ctrl+Q"),
];

pub(super) fn buttons(ui: &mut Ui, toggles: &mut Toggles, requests: &mut Vec<Request>) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("SWITCHBACK").color(theme::ACCENT).extra_letter_spacing(1.6));
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(4.0);
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::from_button(Button::new("View").frame_when_inactive(false)).config(stays_open).ui(ui, |ui| {
            ui.set_width(MENU_WIDTH);
            for group in [&Toggle::DEBUG_VIEWS[..], &Toggle::OTHERS] {
                group.iter().for_each(|&toggle| menu_item(ui, toggle, toggles));
                ui.separator();
            }
            for (request, name, keys) in REQUESTS {
                if ui.add(Button::new(name).shortcut_text(keys)).clicked() {
                    requests.push(request);
                    ui.close();
                }
            }
        });
        for toggle in Toggle::TOOLS.into_iter().chain(Toggle::PANELS) {
            if toggle == Toggle::TOOLS[0] || toggle == Toggle::PANELS[0] {
                ui.add(egui::Separator::default().spacing(9.0).shrink(3.0));
            }
            let entry = toggle.entry();
            let button = ui.selectable_label(toggles.is_on(toggle), entry.label);
            if button.on_hover_text(format!("{} ({})", entry.tooltip, entry.key_name)).clicked() {
                toggles.flip(toggle);
            }
        }
    });
}

fn menu_item(ui: &mut Ui, toggle: Toggle, toggles: &mut Toggles) {
    let entry = toggle.entry();
    ui.horizontal(|ui| {
        if ui.checkbox(&mut toggles.is_on(toggle), entry.label).on_hover_text(entry.tooltip).clicked() {
            toggles.flip(toggle);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.weak(entry.key_name));
    });
}

pub(super) fn status(ui: &mut Ui, session: &Session) {
    let figures = [
        (Some(f64::from(session.world.traffic().stats().vehicles)), "vehicles", "In the simulation"),
        (Some(session.placement().height_m), "m up", "Above the ground"),
        (Some(session.camera.speed_m_s), "m/s", "Flying speed: turn the wheel to change it"),
        (session.history.frames_per_second().map(f64::from), "fps", "Frames a second"),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.set_min_height(21.0);
        for (index, (value, unit, tooltip)) in figures.into_iter().filter(|figure| figure.0.is_some()).enumerate() {
            ui.add_space(if index > 0 { 10.0 } else { 0.0 });
            ui.label(theme::grouped(value.unwrap_or_default().round() as u64)).on_hover_text(tooltip);
            ui.weak(unit).on_hover_text(tooltip);
        }
    });
}
