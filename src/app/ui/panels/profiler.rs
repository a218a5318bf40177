//! The profiler panel: stacked plots and percentiles of recent CPU and GPU frame times, and the latest frame's counts.

use egui::{Align2, Color32, FontId, Sense, Ui, pos2, vec2};
use egui_plot::{Bar, BarChart};

use crate::app::history::{FrameSeries, TimeBreakdown};
use crate::app::session::{FRAMES_KEPT, Session};
use crate::app::ui::{plot, theme, widgets};
use crate::timing::Percentiles;

/// Each bar shows the slowest of this many frames, so that a spike is never lost between pixels.
const FRAMES_PER_BAR: usize = 3;
const COLUMN_WIDTH_POINTS: f32 = 54.0;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let freeze = ui.button("Freeze on the slowest frame");
    if freeze.on_hover_text("Show the timeline of the slowest of the last 300 frames, and save a trace").clicked() {
        session.timeline.freeze();
    }
    let (history, counts, adapter) = (&session.history, session.counts(), session.gpu.name());
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().interact_size.y = 15.0;
    ui.label(egui::RichText::new(adapter).small().weak());
    show_breakdown(
        ui,
        "CPU by phase, ms",
        &history.cpu,
        "The main thread's work in a frame, without waits for the display",
    );
    show_breakdown(
        ui,
        "GPU by pass, ms",
        &history.gpu,
        "From timestamp queries, read a few frames late so as not to stall",
    );
    widgets::section_heading(ui, "Counts");
    let rows = [
        ("Chunks", counts.chunks, "Chunks of land that are resident"),
        ("Cache, MB", counts.cached_bytes / 1_000_000, "Chunks that have left the view, kept compressed"),
        ("Queued jobs", counts.queued_jobs, "Jobs that no worker has started yet"),
        ("Vehicles", counts.vehicles, "Vehicles near enough to the camera to be drawn"),
        ("Triangles", counts.triangles, "Triangles drawn in the main view"),
        ("Draw calls", counts.draw_calls, "Draw calls in all passes"),
    ];
    widgets::value_columns(ui, rows.map(|(name, count, tooltip)| (name, widgets::format_count(count), tooltip)));
}

/// Shows a plot and a table of the parts of recent frames: the CPU's phases or the GPU's passes.
fn show_breakdown(ui: &mut Ui, title: &str, times: &TimeBreakdown, tooltip: &str) {
    widgets::section_heading(ui, title);
    let Some(total) = times.total.percentiles() else {
        ui.weak("unavailable").on_hover_text("Nothing has been measured: not every GPU driver has timestamp queries");
        return;
    };
    // A scope named `parent/child` is already counted in its parent.
    let phases = || times.parts.iter().filter(|(name, _)| !name.contains('/')).zip((0..).map(theme::series_colour));
    show_stacked_bars(ui, title, &times.total, phases().map(|((_, series), colour)| (series, colour)), total.p99);
    show_table_row(ui, "", None, theme::MUTED, ["p50", "p99", "max"].map(String::from));
    for ((name, series), colour) in phases() {
        let line = show_table_row(ui, name, Some(colour), theme::MUTED, format_percentiles(series.percentiles()));
        let is_child =
            |(child, _): &&(String, FrameSeries)| child.split_once('/').is_some_and(|(parent, _)| parent == name);
        if times.parts.iter().any(|part| is_child(&part)) {
            line.on_hover_ui(|ui| {
                ui.set_width(300.0);
                for (child, series) in times.parts.iter().filter(is_child) {
                    show_table_row(ui, child, None, theme::MUTED, format_percentiles(series.percentiles()));
                }
            });
        }
    }
    show_table_row(ui, "whole frame", None, theme::TEXT, format_percentiles(Some(total))).on_hover_text(tooltip);
}

fn format_percentiles(times: Option<Percentiles>) -> [String; 3] {
    times.map_or_else(Default::default, |times| [times.p50, times.p99, times.max].map(|ms| format!("{ms:.2}")))
}

/// Plots the parts of recent frames as stacked bars. The 99th percentile of the total sets the vertical scale.
fn show_stacked_bars<'a>(
    ui: &mut Ui,
    name: &str,
    total: &FrameSeries,
    parts: impl Iterator<Item = (&'a FrameSeries, Color32)>,
    p99_ms: f64,
) {
    let count = total.0.len();
    let slowest =
        |first: usize| (first..count.min(first + FRAMES_PER_BAR)).max_by(|&a, &b| total.0[a].total_cmp(&total.0[b]));
    let mut tops: Vec<(usize, f64)> =
        (0..count).step_by(FRAMES_PER_BAR).filter_map(slowest).map(|frame| (frame, 0.0)).collect();
    let mut bars = Vec::new();
    for (series, colour) in parts {
        for (bar_index, (frame, top_ms)) in tops.iter_mut().enumerate() {
            let time_ms = f64::from(series.0[*frame]);
            bars.push(
                Bar::new(bar_index as f64, time_ms)
                    .base_offset(*top_ms)
                    .width(1.0)
                    .fill(colour)
                    .stroke(egui::Stroke::NONE),
            );
            *top_ms += time_ms;
        }
    }
    let scale_ms = (p99_ms * 1.25).max(0.1);
    let drawn = plot::without_axes(name, 56.0).show(ui, |plot| {
        plot.set_plot_bounds_x(-0.5..=(FRAMES_KEPT / FRAMES_PER_BAR) as f64 - 0.5);
        plot.set_plot_bounds_y(0.0..=scale_ms);
        plot.bar_chart(BarChart::new("", bars).allow_hover(false));
    });
    let corner = drawn.response.rect.right_top() + vec2(-4.0, 2.0);
    ui.painter().text(corner, Align2::RIGHT_TOP, format!("{scale_ms:.1} ms"), FontId::proportional(11.0), theme::MUTED);
}

fn show_table_row(
    ui: &mut Ui,
    name: &str,
    swatch: Option<Color32>,
    colour: Color32,
    cells: [String; 3],
) -> egui::Response {
    let (line, response) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
    let painter = ui.painter();
    if let Some(swatch) = swatch {
        painter.circle_filled(line.left_center() + vec2(4.0, 0.0), 3.5, swatch);
    }
    painter.text(
        line.left_center() + vec2(13.0, 0.0),
        Align2::LEFT_CENTER,
        name,
        FontId::proportional(12.5),
        theme::TEXT,
    );
    for (cell, from_right) in cells.into_iter().zip([2.0, 1.0, 0.0]) {
        let right = pos2(line.right() - from_right * COLUMN_WIDTH_POINTS, line.center().y);
        painter.text(right, Align2::RIGHT_CENTER, cell, FontId::monospace(11.5), colour);
    }
    response
}
