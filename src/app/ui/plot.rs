//! Small plots with no axes, which ignore the mouse.

use egui::{Align2, Color32, FontId, Sense, Ui, vec2};
use egui_plot::{Line, Plot};

use super::theme;

pub(super) fn bare(name: &str, height: f32) -> Plot<'_> {
    let plot = Plot::new(name).height(height).sense(Sense::hover()).allow_scroll(false);
    plot.show_axes(false).show_grid(false).show_x(false).show_y(false)
}

/// One value against simulated time.
/// `words` are its name, its unit and its tooltip. It shows the last `span_s`, and at least the `usual` range.
pub(super) fn trace(
    ui: &mut Ui,
    words: [&str; 3],
    points: Vec<[f64; 2]>,
    span_s: f64,
    usual: [f64; 2],
    colour: Color32,
) {
    let ([name, unit, tooltip], latest) = (words, points.last().copied());
    let reading = |value: f64| format!("{:.0}{}{unit}", value.round() + 0.0, if unit == "°" { "" } else { " " });
    ui.scope(|ui| theme::fact(ui, name, latest.map_or("–".into(), |[_, value]| reading(value)), tooltip));
    ui.add_space(-ui.spacing().item_spacing.y);
    let [low, high] =
        points.iter().fold(usual, |[low, high], point| [low.min(point[1] * 1.1), high.max(point[1] * 1.1)]);
    let now_s = latest.map_or(span_s, |[time_s, _]| time_s);
    let drawn = bare(name, 44.0).show(ui, |plot| {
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
