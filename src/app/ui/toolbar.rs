//! The toolbar: the View menu, a button for each tool and panel, and a status line of live figures.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Layout, PopupCloseBehavior, RichText, Ui};

use super::request::{MENU_REQUESTS, UserRequest};
use super::{theme, widgets};
use crate::app::session::Session;
use crate::app::toggles::{Toggle, Toggles};

const MENU_WIDTH_POINTS: f32 = 210.0;

pub(super) fn show_buttons(ui: &mut Ui, toggles: &mut Toggles, requests: &mut Vec<UserRequest>) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("SWITCHBACK").color(theme::ACCENT).extra_letter_spacing(1.6));
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(4.0);
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::from_button(Button::new("View").frame_when_inactive(false)).config(stays_open).ui(ui, |ui| {
            ui.set_width(MENU_WIDTH_POINTS);
            for group in [&Toggle::DEBUG_VIEWS[..], &Toggle::OTHER_MENU_ITEMS] {
                group.iter().for_each(|&toggle| show_menu_item(ui, toggle, toggles));
                ui.separator();
            }
            for (request, name, keys) in MENU_REQUESTS {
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
            let info = toggle.info();
            let button = ui.selectable_label(toggles.is_on(toggle), info.label);
            if button.on_hover_text(format!("{} ({})", info.tooltip, info.key_name)).clicked() {
                toggles.flip(toggle);
            }
        }
    });
}

fn show_menu_item(ui: &mut Ui, toggle: Toggle, toggles: &mut Toggles) {
    let info = toggle.info();
    ui.horizontal(|ui| {
        if ui.checkbox(&mut toggles.is_on(toggle), info.label).on_hover_text(info.tooltip).clicked() {
            toggles.flip(toggle);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.weak(info.key_name));
    });
}

pub(super) fn show_status(ui: &mut Ui, session: &Session) {
    let figures = [
        (Some(f64::from(session.world.traffic().stats().vehicles)), "vehicles", "Vehicles in the simulation"),
        (Some(session.placement().height_m), "m up", "The camera's height above the ground"),
        (Some(session.camera.speed_m_s), "m/s", "Flying speed: turn the wheel to change it"),
        (session.history.frames_per_second().map(f64::from), "fps", "Frames a second"),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.set_min_height(21.0);
        for (index, (value, unit, tooltip)) in figures.into_iter().filter(|figure| figure.0.is_some()).enumerate() {
            ui.add_space(if index > 0 { 10.0 } else { 0.0 });
            ui.label(widgets::format_count(value.unwrap_or_default().round() as u64)).on_hover_text(tooltip);
            ui.weak(unit).on_hover_text(tooltip);
        }
    });
}
