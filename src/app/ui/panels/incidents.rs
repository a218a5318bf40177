//! The traffic panel's incident buttons, which break down the vehicle or close the road in the middle of the view.

use egui::{Button, Color32, Rect, Stroke, Ui, vec2};
use glam::DVec3;

use crate::app::session::Session;
use crate::app::ui::picking::{CLOSURE_PICK_RADIUS_M, vehicle_at_view_centre};
use crate::app::ui::theme;
use crate::app::ui::tools::BREAKDOWN_DURATION_S;
use crate::app::ui::viewport::Viewport;
use crate::traffic::TrafficCommand;

const NO_ENTRY_RED: Color32 = Color32::from_rgb(210, 40, 40);

/// Shows the buttons, and returns a notice for the user if one was clicked.
pub(super) fn show(ui: &mut Ui, viewport: &Viewport, session: &mut Session) -> Option<&'static str> {
    let aimed_at = vehicle_at_view_centre(session);
    // The aiming dot and ring are hidden while a tool is open, because the tool draws its own markers.
    if session.toggles.active_tool().is_none() {
        viewport.painter.circle(
            viewport.painter.clip_rect().center(),
            2.5,
            Color32::WHITE,
            Stroke::new(1.0, Color32::BLACK),
        );
        aimed_at.iter().for_each(|vehicle| viewport.draw_ring(vehicle.pose.centre, 4.0, theme::ACCENT));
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
            session
                .world
                .simulation_mut()
                .command(TrafficCommand::BreakDown { trip: vehicle.id, duration_s: BREAKDOWN_DURATION_S });
            Some("The vehicle will coast to a stop")
        }
        ([_, true, _], _) => Some(toggle_road_closure(session)),
        ([_, _, true], _) => {
            let reopenings: Vec<TrafficCommand> = session.closed_links().map(TrafficCommand::Reopen).collect();
            reopenings
                .into_iter()
                .chain([TrafficCommand::RepairAll])
                .for_each(|command| session.world.simulation_mut().command(command));
            Some("Every vehicle is repaired and every road open")
        }
        _ => None,
    }
}

/// Draws a no-entry sign over each closed road.
pub(in crate::app::ui) fn draw_closure_signs(viewport: &Viewport, session: &Session) {
    let painter = &viewport.painter;
    for centre in session.closed_links().map(|link| &session.world.network().links[link].centre) {
        if let Some(sign) = viewport.project(centre.point_at(centre.length_m() / 2.0) + DVec3::Z * 3.0) {
            painter.circle(sign, 11.0, NO_ENTRY_RED, Stroke::new(1.5, Color32::WHITE));
            painter.rect_filled(Rect::from_center_size(sign, vec2(14.0, 4.0)), 0, Color32::WHITE);
        }
    }
}

/// Closes or reopens the road in the middle of the view, and returns a notice for the user.
fn toggle_road_closure(session: &mut Session) -> &'static str {
    let spot = session
        .world
        .network()
        .link_position_within(session.camera.view.focus_point(session.world.ground()), CLOSURE_PICK_RADIUS_M);
    let (command, outcome) = match spot {
        None => return "There is no road under the dot in the middle of the view",
        Some(spot) if session.world.traffic().is_closed(spot.link) => {
            (TrafficCommand::Reopen(spot.link), "The road is open")
        }
        Some(spot) => (TrafficCommand::Close(spot.link), "The road is closed between its junctions"),
    };
    session.world.simulation_mut().command(command);
    outcome
}
