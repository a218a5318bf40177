//! The pursuit card's diagrams, all seen from above: the geometry of pure pursuit, the chosen vehicle's steering, and
//! its next turn.

use egui::{
    Align2, Color32, FontId, Label, Painter, Pos2, Rect, RichText, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, pos2,
    vec2,
};
use glam::{DVec2, DVec3};

use super::legend::colour_of;
use crate::app::ui::theme;
use crate::geom::Aabb;
use crate::render::PursuitMarks;
use crate::traffic::{PursuitInspection, UpcomingTurn};

const STEERING_HEIGHT_POINTS: f32 = 118.0;
const SCHEMATIC_WIDTH_POINTS: f32 = 134.0;
const TURN_SIDE_POINTS: f32 = 66.0;
/// The steering diagram shows this many look-aheads ahead of the axle, and never less than this distance.
const SHOWN_LOOK_AHEADS: f32 = 1.5;
const MIN_SHOWN_M: f32 = 5.0;

fn diagram(ui: &mut Ui, size: Vec2) -> (Rect, Painter) {
    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
    ui.painter().rect_filled(rect, 4, ui.visuals().extreme_bg_color);
    (rect, ui.painter_at(rect))
}

fn label(painter: &Painter, at: Pos2, anchor: Align2, text: &str, colour: Color32) {
    painter.text(at, anchor, text, FontId::proportional(11.5), colour);
}

pub(super) fn show_steering(ui: &mut Ui, pursuit: &PursuitInspection) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        show_schematic(ui);
        show_to_scale(ui, pursuit);
    });
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(9.0, 0.0);
        ui.spacing_mut().interact_size.y = 0.0;
        for (name, colour) in [
            ("path segments", PursuitMarks::PATH),
            ("look-ahead d", PursuitMarks::SPENT),
            ("pursuit point", PursuitMarks::POINT),
            ("steering circle from the axle", PursuitMarks::ARC),
            ("turn's Hermite arc", PursuitMarks::TURN),
        ] {
            ui.add(Label::new(RichText::new(name).size(11.5).color(colour_of(colour))).extend());
        }
    });
}

/// Draws the terms of the formula in a sharp bend. To scale, y is so small that they all lie on one line.
fn show_schematic(ui: &mut Ui) {
    const RADIUS_POINTS: f32 = 92.0;
    const SWEEP_RAD: f32 = 1.2;
    let (rect, painter) = diagram(ui, vec2(SCHEMATIC_WIDTH_POINTS, STEERING_HEIGHT_POINTS));
    let [amber, pink, blue] = [PursuitMarks::SPENT, PursuitMarks::POINT, PursuitMarks::ARC].map(colour_of);
    let axle = rect.left_bottom() + vec2(20.0, -17.0);
    let centre = axle - vec2(0.0, RADIUS_POINTS);
    let on_circle = |angle_rad: f32| centre + vec2(angle_rad.sin(), angle_rad.cos()) * RADIUS_POINTS;
    let (point, bend) = (on_circle(SWEEP_RAD), axle + vec2(74.0, 0.0));
    let foot = pos2(point.x, axle.y);
    painter.line_segment([point, point + (point - bend) * 0.6], Stroke::new(1.2, theme::TEXT));
    painter.line(vec![axle, bend, point], Stroke::new(4.0, amber));
    painter.circle(bend, 2.2, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));
    for line in [[centre, axle], [centre, point], [axle, point], [bend, foot], [foot, point]] {
        painter.extend(Shape::dashed_line(&line, Stroke::new(1.0, theme::MUTED), 3.0, 2.0));
    }
    painter
        .line((0..=16_u8).map(|step| on_circle(SWEEP_RAD * f32::from(step) / 16.0)).collect(), Stroke::new(2.2, blue));
    painter.circle_filled(centre, 2.0, blue);
    painter.circle(axle, 4.5, blue, Stroke::new(1.0, Color32::BLACK));
    painter.circle(point, 5.5, pink, Stroke::new(1.0, Color32::BLACK));
    for (at, name, colour) in [
        (centre.lerp(axle, 0.5) - vec2(9.0, 0.0), "R", blue),
        (axle.lerp(point, 0.5) - vec2(5.0, 8.0), "L", theme::TEXT),
        (foot.lerp(point, 0.4) + vec2(8.0, 0.0), "y", theme::TEXT),
        (bend + vec2(-6.0, 9.0), "d", amber),
        (axle + vec2(2.0, 10.0), "axle", blue),
    ] {
        label(&painter, at, Align2::CENTER_CENTER, name, colour);
    }
}

/// Draws the vehicle heading to the right, with its path, the look-ahead, the pursuit point and the arc.
fn show_to_scale(ui: &mut Ui, pursuit: &PursuitInspection) {
    let (rect, painter) = diagram(ui, vec2(ui.available_width(), STEERING_HEIGHT_POINTS));
    let (body, point_m) = (pursuit.view.kind.body(), pursuit.point_from_axle_m());
    let ahead_m = (SHOWN_LOOK_AHEADS * pursuit.look_ahead_m()).max(MIN_SHOWN_M);
    let points_per_m = 0.8 * rect.width() / ahead_m;
    let axle = pos2(rect.left() + 0.2 * rect.width(), rect.center().y + 0.4 * point_m.y * points_per_m);
    let place = |ahead_m: f32, left_m: f32| axle + vec2(ahead_m, -left_m) * points_per_m;
    let on_screen = |point: DVec3| place(pursuit.to_vehicle_frame(point).x, pursuit.to_vehicle_frame(point).y);
    let [amber, pink, blue] = [PursuitMarks::SPENT, PursuitMarks::POINT, PursuitMarks::ARC].map(colour_of);

    let outline = Rect::from_two_pos(
        place(-body.rear_overhang_m, body.width_m / 2.0),
        place(body.front_m(), -body.width_m / 2.0),
    );
    painter.rect(outline, 6, Color32::from_gray(30), Stroke::new(1.0, Color32::from_gray(80)), StrokeKind::Inside);
    for (along_m, angle_rad) in [(0.0, 0.0), (body.wheelbase_m, pursuit.view.wheel_angle_rad)] {
        for centre in [-0.42, 0.42].map(|side| place(along_m, side * body.width_m)) {
            let half = Vec2::angled(-angle_rad) * 0.33 * points_per_m;
            painter
                .line_segment([centre - half, centre + half], Stroke::new(0.2 * points_per_m, Color32::from_gray(95)));
        }
    }

    let shown = pursuit.path.slice(0.0, pursuit.path.length_m().min(1.3 * f64::from(ahead_m)));
    let path: Vec<Pos2> = shown.points().iter().copied().map(on_screen).collect();
    painter.line(path.clone(), Stroke::new(1.2, theme::TEXT));
    painter.line(pursuit.spent_path().points().iter().copied().map(on_screen).collect(), Stroke::new(7.0, amber));
    path[1..]
        .iter()
        .for_each(|&vertex| _ = painter.circle(vertex, 2.2, Color32::WHITE, Stroke::new(1.0, Color32::BLACK)));

    painter.line(pursuit.view.steering_arc().map(on_screen).collect(), Stroke::new(2.2, blue));
    painter.circle(axle, 4.5, blue, Stroke::new(1.0, Color32::BLACK));
    painter.circle(place(point_m.x, point_m.y), 5.5, pink, Stroke::new(1.0, Color32::BLACK));
    let title = format!("{} {}, to scale", pursuit.view.kind.name(), pursuit.view.id.0);
    label(&painter, rect.left_top() + vec2(5.0, 2.0), Align2::LEFT_TOP, &title, theme::MUTED);
}

/// Draws a turn's curve with the two headings that classify it. The way in points up.
pub(super) fn show_turn(ui: &mut Ui, turn: &UpcomingTurn) {
    const ARROW_POINTS: f32 = 15.0;
    let (rect, painter) = diagram(ui, Vec2::splat(TURN_SIDE_POINTS));
    let turned = |vector: DVec2| DVec2::new(-turn.heading_in.perp_dot(vector), -turn.heading_in.dot(vector));
    let curve: Vec<DVec2> = turn.curve.iter().map(|&point| turned((point - turn.curve[0]).truncate())).collect();
    let bounds = Aabb::from_points(curve.iter().copied());
    let points_per_m = f64::from(TURN_SIDE_POINTS - 2.0 * ARROW_POINTS - 6.0) / bounds.size().max_element().max(1.0);
    let to_vec2 = |vector: DVec2| vec2(vector.x as f32, vector.y as f32);
    let line: Vec<Pos2> =
        curve.iter().map(|&point| rect.center() + to_vec2((point - bounds.centre()) * points_per_m)).collect();
    let ([heading_in, heading_out], [start, end]) = (
        [turn.heading_in, turn.heading_out].map(|it| to_vec2(turned(it)) * ARROW_POINTS),
        [line[0], line[line.len() - 1]],
    );
    painter.line(line, Stroke::new(3.0, colour_of(PursuitMarks::TURN)));
    for (from, arrow, name) in [(start - heading_in, heading_in, "in"), (end, heading_out, "out")] {
        painter.arrow(from, arrow, Stroke::new(1.4, theme::TEXT));
        let beside = if arrow.x.abs() > arrow.y.abs() { vec2(0.0, -9.0) } else { vec2(12.0, 0.0) };
        label(&painter, from + arrow / 2.0 + beside, Align2::CENTER_CENTER, name, theme::MUTED);
    }
}
