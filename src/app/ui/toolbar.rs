//! The toolbar: the File and View menus, a button for each tool and panel, and a status line of live figures.

use std::path::PathBuf;

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Layout, PopupCloseBehavior, RichText, Ui};

use super::request::{FILE_REQUESTS, MenuRequest, OPEN_REQUEST, UserRequest, VIEW_REQUESTS};
use super::{theme, widgets};
use crate::app::driving::DriverAction;
use crate::app::key_labels::platform_shortcut;
use crate::app::session::Session;
use crate::app::source::file_name;
use crate::app::toggles::{Toggle, Toggles};
use crate::formats::BUILT_IN_SCENES;

const MENU_WIDTH_POINTS: f32 = 230.0;

pub(super) fn show_buttons(
    ui: &mut Ui,
    (toggles, is_at_wheel): (&mut Toggles, bool),
    recent_files: &[PathBuf],
    requests: &mut Vec<UserRequest>,
) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("SWITCHBACK").color(theme::ACCENT).extra_letter_spacing(1.6));
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(4.0);
        let menu = |name: &'static str| MenuButton::from_button(Button::new(name).frame_when_inactive(false));
        menu("File").ui(ui, |ui| show_file_menu(ui, recent_files, requests));
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        menu("View").config(stays_open).ui(ui, |ui| show_view_menu(ui, toggles, requests));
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
        let drive = ui.selectable_label(is_at_wheel, widgets::accent_text("Drive"));
        if drive.on_hover_text("Take the wheel of the chosen or the nearest car, or hand it back (X)").clicked() {
            requests.push(UserRequest::Drive(DriverAction::TakeOrHandBack));
        }
    });
}

fn show_file_menu(ui: &mut Ui, recent_files: &[PathBuf], requests: &mut Vec<UserRequest>) {
    ui.set_width(MENU_WIDTH_POINTS);
    show_request(ui, &OPEN_REQUEST, requests);
    ui.menu_button("Examples", |ui| {
        requests.extend(ui.button("The endless country").clicked().then_some(UserRequest::OpenScene(None)));
        for (name, _) in BUILT_IN_SCENES {
            requests.extend(ui.button(name).clicked().then(|| UserRequest::OpenScene(Some(name.into()))));
        }
    });
    ui.add_enabled_ui(!recent_files.is_empty(), |ui| {
        ui.menu_button("Recent files", |ui| {
            for path in recent_files {
                let button = ui.button(file_name(path)).on_hover_text(path.display().to_string());
                requests.extend(button.clicked().then(|| UserRequest::OpenScene(Some(path.clone()))));
            }
        });
    });
    ui.separator();
    FILE_REQUESTS.iter().for_each(|item| show_request(ui, item, requests));
}

fn show_view_menu(ui: &mut Ui, toggles: &mut Toggles, requests: &mut Vec<UserRequest>) {
    ui.set_width(MENU_WIDTH_POINTS);
    ui.spacing_mut().item_spacing.y = 3.0;
    for group in [&Toggle::DEBUG_VIEWS[..], &Toggle::OTHER_MENU_ITEMS] {
        group.iter().for_each(|&toggle| show_toggle(ui, toggle, toggles));
        ui.separator();
    }
    VIEW_REQUESTS.iter().for_each(|item| show_request(ui, item, requests));
}

fn show_request(ui: &mut Ui, (request, name, keys): &MenuRequest, requests: &mut Vec<UserRequest>) {
    if ui.add(Button::new(*name).shortcut_text(platform_shortcut(keys))).clicked() {
        requests.push(request.clone());
        ui.close();
    }
}

fn show_toggle(ui: &mut Ui, toggle: Toggle, toggles: &mut Toggles) {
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
        (
            Some(session.camera.speed_m_s).filter(|_| !session.driver.is_at_wheel()),
            "m/s",
            "Flying speed: turn the wheel to change it",
        ),
        (session.profiler.frames_per_second(), "fps", "Frames a second"),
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
