//! The head-up display of the user's car: its speed, gear and lamps, the road's limit, and the distance left to drive.

use egui::{Align2, Color32, Context, FontId, Painter, Pos2, Sense, Shape, Stroke, Ui, vec2};
use glam::DVec2;

use super::layout::FreeArea;
use super::{theme, widgets};
use crate::app::ride::FollowMode;
use crate::app::session::Session;
use crate::render::BLINKER_PERIOD_S;
use crate::roads::Network;
use crate::roads::network::Link;
use crate::traffic::{Blinker, HeadLamps, TripId, UserCarStatus};

const WIDTH_POINTS: f32 = 176.0;
/// The car is on a road if it is within this distance of the carriageway, or of the circle through a junction's mouths.
const ROADSIDE_M: f64 = 5.0;
/// No part of a junction is further than this from one of its roads.
const ROAD_SEARCH_M: f64 = 50.0;
const UNLIT: Color32 = Color32::from_rgb(58, 66, 78);

/// Shows the display while the camera follows the user's car. In the cockpit, it leaves out what the dashboard shows.
pub(super) fn show(context: &Context, free: &mut FreeArea, session: &Session) {
    let ride = session.follow_camera.filter(|ride| ride.trip == TripId::USER);
    let Some((ride, car)) = ride.zip(session.world.traffic().user_car()) else { return };
    let road = road_at(session.world.network(), car.view.pose.centre.truncate());
    // The display keeps to the side where open panels push it less far toward the car.
    let is_pushed_left = free.rect().center().x < context.content_rect().center().x - 1.0;
    let corner = if is_pushed_left { Align2::LEFT_BOTTOM } else { Align2::RIGHT_BOTTOM };
    // It takes no strip from the free area, which would lift the notices over the car.
    free.clone().stack(context, "driving", corner, false, |ui| {
        theme::card_frame().show(ui, |ui| {
            ui.set_width(WIDTH_POINTS);
            if ride.mode == FollowMode::Chase {
                show_instruments(ui, &car, session.world.traffic().time_s());
            }
            show_road(ui, road);
            if car.is_handing_back {
                ui.label(widgets::accent_text("The AI is finding a lane"));
            }
            if let Some(remaining_m) = session.guidance.as_ref().and_then(|it| it.remaining_m(&session.world)) {
                widgets::value_row(ui, "To go", format_distance(remaining_m), "The rest of the route");
            }
            let totals = session.world.traffic().drive_totals();
            widgets::value_row(ui, "Driven", format_distance(totals.distance_m), "The distance of all your drives");
            widgets::value_row(
                ui,
                "Contacts",
                totals.contacts.contacts.to_string(),
                "With vehicles, people and fixed things",
            );
        });
    });
    if car.is_flooded && session.driver.is_at_wheel() {
        free.stack(context, "flooded", Align2::CENTER_TOP, false, |ui| {
            theme::pill_frame().show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(widgets::accent_text("The engine is flooded. Press"));
                    widgets::keycaps(ui, "Backspace");
                    ui.label(widgets::accent_text("to get back on the road"));
                });
            });
        });
    }
}

/// The road at a place. In a junction it is the nearest of the roads that meet there.
fn road_at(network: &Network, place: DVec2) -> Option<&Link> {
    let link = &network.links[network.link_position_within(place, ROAD_SEARCH_M)?.link];
    let is_in_junction = link.junctions.iter().map(|&id| &network.junctions[id]).any(|junction| {
        let distance_m = junction.centre.truncate().distance(place);
        junction.arms.iter().any(|arm| distance_m < arm.mouth.distance(junction.centre) + ROADSIDE_M)
    });
    (is_in_junction || link.centre.nearest(place).1 < link.half_width_m(0) + ROADSIDE_M).then_some(link)
}

pub(super) fn format_distance(distance_m: f64) -> String {
    if distance_m < 995.0 {
        format!("{:.0} m", (distance_m / 10.0).round() * 10.0)
    } else {
        format!("{:.1} km", distance_m / 1e3)
    }
}

fn show_instruments(ui: &mut Ui, car: &UserCarStatus, time_s: f64) {
    let (response, painter) = ui.allocate_painter(vec2(WIDTH_POINTS, 66.0), Sense::hover());
    let (top, controls) = (response.rect.center_top(), car.controls);
    let text = |at: Pos2, text: &str, size: f32, colour: Color32| {
        painter.text(at, Align2::CENTER_CENTER, text, FontId::proportional(size), colour);
    };
    text(top + vec2(0.0, 22.0), &format!("{:.0}", car.view.speed_m_s.abs() * 3.6), 46.0, theme::TEXT);
    text(top + vec2(0.0, 55.0), "km/h", 12.0, theme::MUTED);
    let is_flash = (time_s / BLINKER_PERIOD_S).fract() < 0.55;
    for (blinker, side) in [(Blinker::Left, -1.0), (Blinker::Right, 1.0)] {
        let is_lit = is_flash && [blinker, Blinker::Hazard].contains(&controls.blinker);
        draw_arrow(&painter, top + vec2(side * 70.0, 22.0), side, if is_lit { theme::GREEN } else { UNLIT });
    }
    let (gear, colour) = match (controls.handbrake, controls.reverse) {
        (true, _) => ("(P)", theme::RED),
        (_, true) => ("R", theme::ACCENT),
        _ => ("D", theme::MUTED),
    };
    text(top + vec2(-70.0, 55.0), gear, 16.0, colour);
    let colour = match controls.head_lamps {
        HeadLamps::Auto => theme::MUTED,
        HeadLamps::On => theme::BLUE,
        HeadLamps::Off => UNLIT,
    };
    draw_head_lamp(&painter, top + vec2(70.0, 55.0), colour);
    ui.separator();
}

/// Shows the road's name beside a sign with its speed limit.
fn show_road(ui: &mut Ui, road: Option<&Link>) {
    ui.horizontal(|ui| {
        let (response, painter) = ui.allocate_painter(vec2(28.0, 28.0), Sense::hover());
        let (centre, limit_km_h) = (response.rect.center(), road.map(|road| road.speed_limit_m_s * 3.6));
        let (fill, ring) = if road.is_some() { (Color32::WHITE, theme::RED) } else { (Color32::TRANSPARENT, UNLIT) };
        painter.circle(centre, 11.0, fill, Stroke::new(2.5, ring));
        if let Some(limit_km_h) = limit_km_h {
            let font = FontId::proportional(if limit_km_h < 99.5 { 13.0 } else { 10.5 });
            painter.text(centre, Align2::CENTER_CENTER, format!("{limit_km_h:.0}"), font, Color32::BLACK);
        }
        let name = road.map_or("Off the road", |road| road.display_name().unwrap_or("A road with no name"));
        ui.add(egui::Label::new(name).truncate());
    });
}

/// Draws a blinker's tell-tale, which points to the right if `side` is 1 and to the left if it is -1.
fn draw_arrow(painter: &Painter, centre: Pos2, side: f32, colour: Color32) {
    let head = [vec2(12.0 * side, 0.0), vec2(0.0, 10.0 * side), vec2(0.0, -10.0 * side)];
    painter.add(Shape::convex_polygon(head.map(|corner| centre + corner).into(), colour, Stroke::NONE));
    painter.line_segment([centre + vec2(side, 0.0), centre - vec2(10.0 * side, 0.0)], Stroke::new(8.0, colour));
}

fn draw_head_lamp(painter: &Painter, centre: Pos2, colour: Color32) {
    let bowl = (-4..=4i8).map(|step| centre + egui::Vec2::angled(f32::from(step) * 0.39) * vec2(10.0, 6.5));
    painter.add(Shape::convex_polygon(bowl.collect(), colour, Stroke::NONE));
    for y in [-4.5, 0.0, 4.5] {
        painter.line_segment([centre + vec2(-3.0, y), centre + vec2(-11.0, y + 2.0)], Stroke::new(1.6, colour));
    }
}
