//! The profiler panel and the frame rate overlay.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Button, DragValue, RichText, Sense, Ui, vec2};

use super::colours::{ScopeColours, metric_colour};
use super::frame_plot::FramePlot;
use super::table::Table;
use super::timeline::{Timeline, slowest_between};
use crate::app::profiler::{
    Bottleneck, FrameMetric, FrameProfiler, FrameSummary, FreezeTrigger, HISTORY_DURATION, MemoryReport,
};
use crate::app::session::Session;
use crate::app::ui::request::UserRequest;
use crate::app::ui::{theme, widgets};
use crate::timing::Percentiles;

/// The percentiles cover this many of the latest frames.
const SUMMARY_FRAMES: usize = 300;
const OVERLAY_PLOT_WIDTH_POINTS: f32 = 180.0;
const SHORT_SPAN: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Times,
    Memory,
    Counts,
}

/// What the panel shows until its next refresh.
struct ProfilerReadout {
    taken_at: Instant,
    /// The table's text is laid out for this scale, and for this tab.
    shown_as: (f32, Tab),
    frames_per_second: f64,
    summary: FrameSummary,
    plot: FramePlot,
    table: Table,
}

pub(in crate::app::ui::panels) struct ProfilerPanel {
    tab: Tab,
    shows_whole_history: bool,
    /// The trigger's settings, which are kept while it is off.
    trigger: FreezeTrigger,
    figures: Option<ProfilerReadout>,
    colours: ScopeColours,
    timeline: Timeline,
}

impl Default for ProfilerPanel {
    fn default() -> Self {
        Self {
            tab: Tab::default(),
            shows_whole_history: false,
            trigger: FreezeTrigger { metric: FrameMetric::Frame, limit_ms: 33.0 },
            figures: None,
            colours: ScopeColours::default(),
            timeline: Timeline::default(),
        }
    }
}

impl ProfilerPanel {
    /// The figures change at this interval, which makes them readable and keeps the panel's own cost low.
    pub(in crate::app::ui::panels) const REFRESH_INTERVAL: Duration = Duration::from_millis(250);

    pub(in crate::app::ui::panels) fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let figures = self.take_figures(ui, session);
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        show_headline(ui, &figures);
        let (plot, picked) = figures.plot.show(ui, 64.0, None);
        let profiler = &mut session.profiler;
        if let Some(index) = picked.filter(|_| plot.clicked()).and_then(|it| slowest_between(profiler.frames(), it)) {
            profiler.freeze_on(index, FrameMetric::Frame);
        }
        plot.on_hover_text("Grey: frame to frame. Blue: CPU. Green: GPU. Amber: the display's budget. Click to freeze");
        self.show_freeze_controls(ui, profiler);
        ui.horizontal(|ui| {
            for (tab, name) in [(Tab::Times, "Times"), (Tab::Memory, "Memory"), (Tab::Counts, "Counts")] {
                ui.selectable_value(&mut self.tab, tab, name);
            }
            ui.separator();
            ui.toggle_value(&mut self.shows_whole_history, "60 s").on_hover_text("Plot the whole history");
        });
        if self.tab == Tab::Counts {
            show_counts(ui, session)
        } else {
            figures.table.show(ui)
        }
        self.figures = Some(figures);
    }

    /// Shows the frame rate, the three times and a small plot.
    pub(in crate::app::ui::panels) fn show_overlay(&mut self, ui: &mut Ui, session: &Session) {
        let figures = self.take_figures(ui, session);
        ui.spacing_mut().item_spacing = vec2(4.0, 0.0);
        ui.horizontal(|ui| {
            ui.monospace(format!("{:3.0} fps", figures.frames_per_second));
            let (rect, _) = ui.allocate_exact_size(vec2(OVERLAY_PLOT_WIDTH_POINTS, 22.0), Sense::hover());
            figures.plot.paint_columns(ui, rect);
        });
        ui.horizontal(|ui| show_medians(ui, &figures.summary));
        self.figures = Some(figures);
    }

    /// Shows the timeline of the frozen frame, if there is one.
    pub(in crate::app::ui::panels) fn show_timeline(
        &mut self,
        ui: &mut Ui,
        profiler: &mut FrameProfiler,
        requests: &mut Vec<UserRequest>,
    ) {
        let budget_ms = profiler.budget_ms;
        profiler.capture.take_if(|capture| self.timeline.show(ui, capture, budget_ms, &mut self.colours, requests));
    }

    fn show_freeze_controls(&mut self, ui: &mut Ui, profiler: &mut FrameProfiler) {
        let has_gpu_times = profiler.frames().iter().any(|frame| frame.gpu.is_some());
        ui.horizontal(|ui| {
            ui.weak("Find slowest");
            for metric in FrameMetric::ALL {
                let button = ui.add_enabled(metric != FrameMetric::Gpu || has_gpu_times, Button::new(metric.name()));
                if button.on_hover_text("Freeze on the last minute's slowest frame by this time").clicked() {
                    profiler.freeze_on_slowest(metric);
                }
            }
            if ui.button("Clear").on_hover_text("Forget the frames so far, such as those of the start").clicked() {
                profiler.clear();
            }
        });
        ui.horizontal(|ui| {
            let mut is_armed = profiler.trigger.is_some();
            ui.checkbox(&mut is_armed, "Freeze when").on_hover_text("This goes on while the panel is closed");
            if ui.button(self.trigger.metric.name()).on_hover_text("Click to watch another time").clicked() {
                self.trigger.metric = FrameMetric::ALL[(self.trigger.metric as usize + 1) % FrameMetric::ALL.len()];
            }
            ui.weak("is over");
            ui.add(DragValue::new(&mut self.trigger.limit_ms).range(0.1..=10_000.0).max_decimals(1).suffix(" ms"));
            profiler.trigger = is_armed.then_some(self.trigger);
        });
    }

    /// The latest figures, which are worked out again if they are out of date.
    fn take_figures(&mut self, ui: &Ui, session: &Session) -> ProfilerReadout {
        let shown_as = (ui.ctx().pixels_per_point(), self.tab);
        let is_current =
            |it: &ProfilerReadout| it.taken_at.elapsed() < Self::REFRESH_INTERVAL && it.shown_as == shown_as;
        self.figures.take().filter(is_current).unwrap_or_else(|| {
            let (profiler, frames) = (&session.profiler, session.profiler.frames());
            let latest = frames.range(frames.len().saturating_sub(SUMMARY_FRAMES)..).map(Arc::as_ref);
            let summary = FrameSummary::of(latest, profiler.budget_ms);
            let span = if self.shows_whole_history { HISTORY_DURATION } else { SHORT_SPAN };
            ProfilerReadout {
                taken_at: Instant::now(),
                shown_as,
                frames_per_second: profiler.frames_per_second().unwrap_or(0.0),
                plot: FramePlot::new(frames.iter().rev().map(Arc::as_ref), span, profiler.budget_ms),
                table: match self.tab {
                    Tab::Times => self.times_table(ui, &summary),
                    Tab::Memory => memory_table(ui, &MemoryReport::measure(&session.world, profiler, &session.gpu)),
                    Tab::Counts => Table::default(),
                },
                summary,
            }
        })
    }

    fn times_table(&mut self, ui: &Ui, summary: &FrameSummary) -> Table {
        let cells = |Percentiles { p50, p99, max }| format!("{p50:8.2}{p99:8.2}{max:8.2}");
        let total_cells = |total: Option<Percentiles>| total.map_or("unavailable".into(), cells);
        let mut table = Table::default();
        table.add_heading(ui, "milliseconds", format!("{:>8}{:>8}{:>8}", "p50", "p99", "max"), theme::MUTED);
        table.add_heading(ui, "Frame to frame", total_cells(summary.frame), theme::TEXT);
        for (metric, times) in [(FrameMetric::Cpu, &summary.cpu), (FrameMetric::Gpu, &summary.gpu)] {
            table.add_heading(ui, metric.name(), total_cells(times.total), metric_colour(metric));
            let mut add = |table: &mut Table, &(name, part): &(&'static str, Percentiles), details: Table| {
                let share = times.total.map_or(0.0, |total| part.p50 / total.p50.max(1e-6)) as f32;
                table.add_part(ui, name, cells(part), (self.colours.of(name), share), details);
            };
            // A scope named `parent/child` is already counted in its parent.
            for parent in times.parts.iter().filter(|(name, _)| !name.contains('/')) {
                let mut details = Table::default();
                let is_child = |name: &str| name.split_once('/').is_some_and(|(own, _)| own == parent.0);
                let children = times.parts.iter().filter(|(name, _)| is_child(name));
                children.for_each(|child| add(&mut details, child, Table::default()));
                add(&mut table, parent, details);
            }
        }
        table
    }
}

fn show_headline(ui: &mut Ui, figures: &ProfilerReadout) {
    let (verdict, colour) = match figures.summary.bottleneck {
        None => ("", theme::MUTED),
        Some(Bottleneck::Display) => ("at the display's rate", theme::MUTED),
        Some(Bottleneck::Cpu) => ("limited by the CPU", metric_colour(FrameMetric::Cpu)),
        Some(Bottleneck::Gpu) => ("limited by the GPU", metric_colour(FrameMetric::Gpu)),
        Some(Bottleneck::Presenting) => ("waiting for the driver or the display", theme::ACCENT),
    };
    ui.horizontal(|ui| {
        let decimals = usize::from(figures.frames_per_second < 10.0);
        ui.heading(format!("{:.decimals$} fps", figures.frames_per_second));
        ui.label(RichText::new(verdict).color(colour));
    });
    ui.horizontal(|ui| show_medians(ui, &figures.summary));
}

/// The median of each of the three times, in the colour that it has in the plot.
fn show_medians(ui: &mut Ui, summary: &FrameSummary) {
    for (metric, times) in FrameMetric::ALL.into_iter().zip([summary.frame, summary.cpu.total, summary.gpu.total]) {
        let colour = if metric == FrameMetric::Frame { theme::MUTED } else { metric_colour(metric) };
        let time = times.map_or("–".into(), |times| format!("{:.1} ms", times.p50));
        ui.label(RichText::new(format!("{} {time} ", metric.name())).size(12.5).color(colour));
    }
}

fn memory_table(ui: &Ui, report: &MemoryReport) -> Table {
    let (mut table, megabytes) = (Table::default(), |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6));
    for (list, metric) in [(&report.process, FrameMetric::Cpu), (&report.gpu, FrameMetric::Gpu)] {
        let Some(((title, total_bytes), owners)) = list.split_first() else {
            table.add_heading(ui, metric.name(), "unavailable".into(), metric_colour(metric));
            continue;
        };
        table.add_heading(ui, title, megabytes(*total_bytes), metric_colour(metric));
        for (name, bytes) in owners {
            let bar = (metric_colour(metric), *bytes as f32 / (*total_bytes).max(1) as f32);
            table.add_part(ui, name, megabytes(*bytes), bar, Table::default());
        }
    }
    table
}

fn show_counts(ui: &mut Ui, session: &Session) {
    let counts = session.counts();
    let rows = [
        ("Chunks", counts.chunks, "Chunks of land that are resident"),
        ("Queued jobs", counts.queued_jobs, "Jobs that no worker has started yet"),
        ("Vehicles", counts.vehicles, "Vehicles near the camera, and those further off in the direction of view"),
        ("Triangles", counts.triangles, "Triangles drawn in the main view"),
        ("Draw calls", counts.draw_calls, "Draw calls in all passes"),
    ];
    rows.into_iter()
        .for_each(|(name, count, tooltip)| widgets::value_row(ui, name, widgets::format_count(count), tooltip));
    let [width, height] = counts.targets.render_size;
    widgets::hint(ui, &format!("{width} × {height} on {}", session.gpu.name()));
}
