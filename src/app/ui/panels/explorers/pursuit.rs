//! The pursuit view's card: the chosen vehicle's formulas with their live values, and the preview of a look-ahead.

use egui::text::LayoutJob;
use egui::{Color32, FontId, Slider, TextFormat, Ui};
use glam::DVec3;

use super::legend::colour_of;
use super::pursuit_diagrams::{show_steering, show_turn};
use crate::app::explorers::{PreviewSettings, PursuitExplorer};
use crate::app::session::Session;
use crate::app::ui::picking::{body_centre, vehicle_under_pointer};
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};
use crate::render::PursuitMarks;
use crate::roads::{STRAIGHT_ABOVE_COSINE, Turn, U_TURN_BELOW_COSINE};
use crate::traffic::{PursuitInspection, UpcomingTurn};

const PREVIEW_LOOK_AHEAD_RANGE_M: std::ops::RangeInclusive<f32> = 0.3..=30.0;
const FIRST_PREVIEW: PreviewSettings = PreviewSettings { look_ahead_m: 12.0, start_left_m: 0.0 };
/// A preview that starts off the path starts this far to its left.
const NUDGE_M: f32 = 1.5;
/// A driver who keeps to its lane aims within this distance of the centre line.
const MAX_DRIFT_M: f64 = 0.6;
/// The card lists the lengths of at most this many of the segments that the look-ahead is spent on.
const SEGMENTS_LISTED: usize = 3;

pub(in crate::app::ui::panels) fn show(ui: &mut Ui, viewport: &Viewport, session: &mut Session) {
    let is_moved = ui.input(|input| input.pointer.is_moving());
    if let Some(pointed) = is_moved.then(|| vehicle_under_pointer(viewport, session)).flatten() {
        session.pursuit.chosen = Some(pointed.id);
    }
    ui.spacing_mut().item_spacing.y = 3.0;
    widgets::hint(
        ui,
        "A driver aims at a point d metres along its path, and steers on the circle from its rear axle through that point. Hover over a vehicle to choose it.",
    );
    let Some(chosen) = session.pursuit.marks().vehicles.first() else {
        return widgets::hint(ui, "No vehicle is near the middle of the view.");
    };
    if session.follow_camera.is_none() {
        let roof = body_centre(session, &chosen.view) + DVec3::Z * f64::from(chosen.view.kind.body().height_m / 2.0);
        viewport.draw_tag(roof, format!("{} {}", chosen.view.kind.name(), chosen.view.id.0), Color32::WHITE);
    }
    show_steering(ui, chosen);
    show_formulas(ui, chosen);
    let (_, beside_m) = chosen.path.nearest(chosen.view.pursuit_point.truncate());
    if beside_m > MAX_DRIFT_M {
        widgets::hint(ui, &format!("The driver moves sideways, so the point is {beside_m:.1} m off the path."));
    }
    ui.horizontal(|ui| match &chosen.turn {
        Some(turn) => {
            show_turn(ui, turn);
            show_classification(ui, turn);
        }
        None => widgets::hint(ui, "This vehicle's lane leads to no turn on its route."),
    });
    show_preview_controls(ui, &mut session.pursuit);
}

/// Shows lines that each start with a coloured name.
fn show_lines<const N: usize>(ui: &mut Ui, lines: [(&str, Color32, String); N]) {
    let mut text = LayoutJob::default();
    for (index, (name, colour, rest)) in lines.into_iter().enumerate() {
        let format = |color| TextFormat { font_id: FontId::monospace(11.0), color, ..Default::default() };
        text.append(&format!("{}{name}", if index == 0 { "" } else { "\n" }), 0.0, format(colour));
        text.append(&rest, 0.0, format(theme::TEXT));
    }
    ui.label(text);
}

fn show_formulas(ui: &mut Ui, pursuit: &PursuitInspection) {
    let (speed_m_s, look_ahead, point_m) =
        (pursuit.view.speed_m_s.abs(), pursuit.look_ahead, pursuit.point_from_axle_m());
    let spent = pursuit.spent_path();
    // The ends are rounded, and not the lengths, so that the lengths add up to the total that is shown.
    let lengths_m: Vec<f64> = spent
        .distances_m()
        .array_windows()
        .map(|[from_m, to_m]| ((10.0 * to_m).round() - (10.0 * from_m).round()) / 10.0)
        .collect();
    let listed: Vec<String> = lengths_m.iter().take(SEGMENTS_LISTED).map(|length_m| format!("{length_m:.1}")).collect();
    let rest = match lengths_m.len() {
        1 => " m of one segment".into(),
        count if count > SEGMENTS_LISTED => format!(" + … on {count} segments"),
        count => format!(" m on {count} segments"),
    };
    let curvature_per_m = without_negative_zero(pursuit.curvature_per_m, 3);
    let wheel_deg =
        without_negative_zero((curvature_per_m * pursuit.view.kind.body().wheelbase_m).atan().to_degrees(), 0);
    let radius = if curvature_per_m.abs() < 1e-3 {
        "straight".into()
    } else {
        format!("R = {:.0} m", curvature_per_m.abs().recip())
    };
    let [amber, blue] = [PursuitMarks::SPENT, PursuitMarks::ARC].map(colour_of);
    let (time_s, min_m, distance_m) = (look_ahead.time_s, look_ahead.min_distance_m, pursuit.look_ahead_m());
    show_lines(
        ui,
        [
            ("d", amber, format!(" = max({min_m} m, {time_s} s × {speed_m_s:.1} m/s) = {distance_m:.1} m")),
            (" ", amber, format!(" = {}{rest}", listed.join(" + "))),
            (
                "1/R",
                blue,
                format!(" = 2y/L² = 2 × {:.2} / {:.1}²", without_negative_zero(point_m.y, 2), point_m.length()),
            ),
            ("   ", blue, format!(" = {curvature_per_m:.3} /m: {radius}, wheels {wheel_deg:.0}°")),
        ],
    );
}

/// Replaces a value that would be printed as zero, with so many decimals, by a zero that has no sign.
fn without_negative_zero(value: f32, decimals: i32) -> f32 {
    if value.abs() <= 0.5 * 0.1_f32.powi(decimals) { 0.0 } else { value }
}

fn show_classification(ui: &mut Ui, turn: &UpcomingTurn) {
    let [dot, cross] = [turn.heading_in.dot(turn.heading_out), turn.heading_in.perp_dot(turn.heading_out)]
        .map(|product| without_negative_zero(product as f32, 2));
    let name = match turn.class {
        Turn::Straight => "Straight on",
        Turn::Left => "Left turn",
        Turn::Right => "Right turn",
        Turn::UTurn => "U-turn",
    };
    let when = if turn.distance_m > 0.0 { format!(" in {:.0} m", turn.distance_m) } else { " now".into() };
    let green = colour_of(PursuitMarks::TURN);
    show_lines(
        ui,
        [
            (name, green, when),
            ("in·out", theme::TEXT, format!(" = {dot:+.2}, in×out = {cross:+.2}")),
            ("straight", theme::MUTED, format!(" if in·out > {STRAIGHT_ABOVE_COSINE:.2}")),
            ("U-turn  ", theme::MUTED, format!(" if in·out < {U_TURN_BELOW_COSINE:.2}")),
            ("else    ", theme::MUTED, " in×out: + left, - right".into()),
        ],
    );
}

fn show_preview_controls(ui: &mut Ui, explorer: &mut PursuitExplorer) {
    let mut is_on = explorer.preview_settings.is_some();
    let tooltip = "Draws the line that a copy of the vehicle would drive. The traffic does not change";
    ui.checkbox(&mut is_on, egui::RichText::new("Preview another look-ahead").color(colour_of(PursuitMarks::PREVIEW)))
        .on_hover_text(tooltip);
    let stray_m = explorer.marks().preview.map(|preview| preview.stray_m);
    explorer.preview_settings = is_on.then(|| {
        let mut settings = explorer.preview_settings.unwrap_or(FIRST_PREVIEW);
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = 120.0;
            ui.add(
                Slider::new(&mut settings.look_ahead_m, PREVIEW_LOOK_AHEAD_RANGE_M)
                    .logarithmic(true)
                    .max_decimals(1)
                    .suffix(" m"),
            );
            let mut is_nudged = settings.start_left_m != 0.0;
            ui.checkbox(&mut is_nudged, "Start off line")
                .on_hover_text("Start 1.5 m to the left, to see how it gets back");
            settings.start_left_m = if is_nudged { NUDGE_M } else { 0.0 };
        });
        widgets::hint(ui, &format!("It strays {:.1} m. Long cuts corners, and short weaves.", stray_m.unwrap_or(0.0)));
        settings
    });
}
