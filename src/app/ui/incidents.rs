//! Making trouble for the traffic: break down the vehicle, or close the road, in the middle of the view.

use egui::{Button, Color32, Context, LayerId, Painter, Pos2, Rect, Stroke, Ui, vec2};
use glam::DVec3;

use super::theme;
use crate::app::session::Session;
use crate::traffic::{Command, VehicleView};

/// A vehicle is aimed at within this angle of the middle of the view, and this distance.
const AIM_RAD: f64 = 0.2;
const AIM_M: f64 = 500.0;
const ROAD_WITHIN_M: f64 = 40.0;
const BREAKDOWN_S: f32 = 120.0;
const NO_ENTRY_RED: Color32 = Color32::from_rgb(210, 40, 40);

/// Returns what to tell the user, if anything was done.
pub(super) fn show(ui: &mut Ui, session: &mut Session) -> Option<&'static str> {
    let aimed_at = aimed_at(session);
    let painter = ui.ctx().layer_painter(LayerId::background());
    painter.circle(painter.clip_rect().center(), 2.5, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));
    if let Some(centre) = aimed_at.and_then(|vehicle| on_screen(&painter, session, vehicle.pose.centre + DVec3::Z)) {
        painter.circle_stroke(centre, 20.0, Stroke::new(2.0, theme::ACCENT));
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
pub(super) fn mark_closures(context: &Context, session: &Session) {
    let painter = context.layer_painter(LayerId::background());
    for centre in session.closed_links().map(|link| &session.world.network().links[link].centre) {
        if let Some(sign) = on_screen(&painter, session, centre.point_at(centre.length_m() / 2.0) + DVec3::Z * 3.0) {
            painter.circle(sign, 11.0, NO_ENTRY_RED, Stroke::new(1.5, Color32::WHITE));
            painter.rect_filled(Rect::from_center_size(sign, vec2(14.0, 4.0)), 0, Color32::WHITE);
        }
    }
}

fn close_or_reopen(session: &mut Session) -> &'static str {
    let spot = session.world.network().nearest_spot(session.camera.view.gaze_point(session.world.ground()));
    let (command, outcome) = match spot.filter(|spot| spot.distance_m < ROAD_WITHIN_M) {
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

fn on_screen(painter: &Painter, session: &Session, place: DVec3) -> Option<Pos2> {
    let view = painter.clip_rect();
    let clip = session.camera.view.project(place, view.aspect_ratio())?;
    Some(view.center() + vec2(clip.x, -clip.y) * view.size() / 2.0)
}
