//! Making trouble for the traffic: break down the vehicle, or close the road, in the middle of the view.

use egui::{Button, Color32, Rect, Stroke, Ui, vec2};
use glam::DVec3;

use super::lens::Lens;
use super::theme;
use crate::app::session::Session;
use crate::traffic::{Command, VehicleView};

/// A vehicle is aimed at within this angle of the middle of the view, and this distance.
const AIM_RAD: f64 = 0.2;
const AIM_M: f64 = 500.0;
/// A road is closed from a place this near it.
pub(super) const ROAD_WITHIN_M: f64 = 40.0;
pub(super) const BREAKDOWN_S: f32 = 120.0;
const NO_ENTRY_RED: Color32 = Color32::from_rgb(210, 40, 40);

/// Returns what to tell the user, if anything was done.
pub(super) fn show(ui: &mut Ui, lens: &Lens, session: &mut Session) -> Option<&'static str> {
    let aimed_at = aimed_at(session);
    // A tool has marks of its own.
    if session.toggles.tool().is_none() {
        lens.painter.circle(lens.painter.clip_rect().center(), 2.5, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));
        aimed_at.iter().for_each(|vehicle| lens.ring(vehicle.pose.centre, 4.0, theme::ACCENT));
    }

    let row = ui.horizontal(|ui| {
        let break_down = ui.add_enabled(aimed_at.is_some(), Button::new("Break down"));
        let break_down = break_down.on_hover_text("The ringed vehicle stops for two minutes");
        let break_down = break_down.on_disabled_hover_text("Put the dot in the middle of the view near a vehicle");
        let close = ui.button("Close road").on_hover_text("Closes the road under the dot, or opens it again");
        let clear = ui.button("Clear all").on_hover_text("Repairs every vehicle and opens every road");
        [break_down, close, clear].map(|button| button.clicked())
    });
    match (row.inner, aimed_at) {
        ([true, _, _], Some(vehicle)) => {
            session.world.command(Command::BreakDown { trip: vehicle.id, duration_s: BREAKDOWN_S });
            Some("The vehicle will coast to a stop")
        }
        ([_, true, _], _) => Some(close_or_reopen(session)),
        ([_, _, true], _) => {
            let reopenings: Vec<Command> = session.closed_links().map(Command::Reopen).collect();
            reopenings.into_iter().chain([Command::RepairAll]).for_each(|command| session.world.command(command));
            Some("Every vehicle is repaired and every road open")
        }
        _ => None,
    }
}

/// A no-entry sign over each closed road.
pub(super) fn mark_closures(lens: &Lens, session: &Session) {
    let painter = &lens.painter;
    for centre in session.closed_links().map(|link| &session.world.network().links[link].centre) {
        if let Some(sign) = lens.on_screen(centre.point_at(centre.length_m() / 2.0) + DVec3::Z * 3.0) {
            painter.circle(sign, 11.0, NO_ENTRY_RED, Stroke::new(1.5, Color32::WHITE));
            painter.rect_filled(Rect::from_center_size(sign, vec2(14.0, 4.0)), 0, Color32::WHITE);
        }
    }
}

fn close_or_reopen(session: &mut Session) -> &'static str {
    let spot =
        session.world.network().spot_within(session.camera.view.gaze_point(session.world.ground()), ROAD_WITHIN_M);
    let (command, outcome) = match spot {
        None => return "There is no road under the dot in the middle of the view",
        Some(spot) if session.world.traffic().is_closed(spot.link) => (Command::Reopen(spot.link), "The road is open"),
        Some(spot) => (Command::Close(spot.link), "The road is closed between its junctions"),
    };
    session.world.command(command);
    outcome
}

/// The vehicle nearest to the line of sight.
fn aimed_at(session: &Session) -> Option<VehicleView> {
    let (eye, forward, least_cosine) = (session.camera.view.position, session.camera.view.forward(), AIM_RAD.cos());
    let misses = session.vehicles().iter().filter_map(|vehicle| {
        let offset = vehicle.pose.centre - eye;
        let (ahead_m, distance_m) = (offset.dot(forward), offset.length());
        (distance_m < AIM_M && ahead_m > distance_m * least_cosine).then(|| (offset.cross(forward).length(), vehicle))
    });
    misses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, &vehicle)| vehicle)
}
