//! Small plots without axes, which cannot be panned or zoomed.

use egui::{Align2, Color32, FontId, Sense, Ui, vec2};
use egui_plot::{Line, Plot};

use super::{theme, widgets};

pub(super) fn without_axes(name: &str, height: f32) -> Plot<'_> {
    let plot = Plot::new(name).height(height).sense(Sense::hover()).allow_scroll(false);
    plot.show_axes(false).show_grid(false).show_x(false).show_y(false)
}

/// Plots a value against simulated time, under a row with its latest reading.
///
/// `labels` holds the value's name, unit and tooltip. The plot shows the last `span_s` seconds, and its vertical range
/// covers at least `min_range`.
pub(super) fn time_series(
    ui: &mut Ui,
    labels: [&str; 3],
    points: Vec<[f64; 2]>,
    span_s: f64,
    min_range: [f64; 2],
    colour: Color32,
) {
    let ([name, unit, tooltip], latest) = (labels, points.last().copied());
    // Adding 0.0 turns a negative zero into a plain zero.
    let reading = |value: f64| format!("{:.0}{}{unit}", value.round() + 0.0, if unit == "°" { "" } else { " " });
    ui.scope(|ui| widgets::value_row(ui, name, latest.map_or("–".into(), |[_, value]| reading(value)), tooltip));
    ui.add_space(-ui.spacing().item_spacing.y);
    let [low, high] =
        points.iter().fold(min_range, |[low, high], point| [low.min(point[1] * 1.1), high.max(point[1] * 1.1)]);
    let now_s = latest.map_or(span_s, |[time_s, _]| time_s);
    let drawn = without_axes(name, 44.0).show(ui, |plot| {
        plot.set_plot_bounds_x(now_s - span_s..=now_s);
        plot.set_plot_bounds_y(low - 0.05 * (high - low)..=high);
        plot.line(Line::new("", points).color(colour).width(1.5).fill(0.0).fill_alpha(0.15).allow_hover(false));
    });
    ui.painter().text(
        drawn.response.rect.left_top() + vec2(4.0, 2.0),
        Align2::LEFT_TOP,
        reading(high),
        FontId::proportional(10.5),
        theme::MUTED,
    );
    drawn.response.on_hover_text(tooltip);
}
