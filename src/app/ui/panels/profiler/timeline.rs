//! The timeline of a frozen frame: what the main thread, each worker and the GPU did in it and round it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Align2, Color32, FontId, Painter, Rect, Response, RichText, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::colours::{ScopeColours, metric_colour};
use super::frame_plot::{FramePlot, round_up};
use crate::app::profiler::{Capture, FrameMetric, FrameRecord};
use crate::app::ui::request::UserRequest;
use crate::app::ui::{theme, widgets};
use crate::timing::{MAX_GPU_FRAMES_PENDING, TraceSpan, TraceTrack, milliseconds};

const ROW_HEIGHT_POINTS: f32 = 17.0;
const LABEL_WIDTH_POINTS: f32 = 58.0;
/// The rows of all the workers together are no higher than this.
const WORKER_ROWS_POINTS: f32 = 68.0;
const MIN_TICK_SPACING_POINTS: f32 = 70.0;
/// The timeline zooms in to this time across, and out to this many times the selected frame's.
const MIN_ACROSS_MS: f64 = 0.005;
const MAX_ACROSS_FRAMES: f64 = 200.0;
const ZOOM_PER_SCROLL_POINT: f64 = 0.004;

/// The index of the slowest frame that overlaps a slice of time.
pub(super) fn slowest_between<'a>(
    frames: impl IntoIterator<Item = &'a Arc<FrameRecord>>,
    [from, to]: [Instant; 2],
) -> Option<usize> {
    let within = frames.into_iter().enumerate().filter(|(_, frame)| frame.start <= to && frame.end() >= from);
    within.max_by_key(|(_, frame)| frame.duration).map(|(index, _)| index)
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The start of the frame that the view was fitted to, from which the view's times are measured.
    origin: Option<Instant>,
    view_ms: Range<f64>,
    /// The plot of all the frozen frames, with the end of the last of them.
    overview: Option<(Instant, FramePlot)>,
}

/// Converts between times and positions across the timeline's tracks.
struct TimeAxis {
    rect: Rect,
    origin: Instant,
    view_ms: Range<f64>,
}

impl TimeAxis {
    fn x_at_ms(&self, time_ms: f64) -> f32 {
        let share = (time_ms - self.view_ms.start) / (self.view_ms.end - self.view_ms.start);
        self.rect.left() + self.rect.width() * share.clamp(-0.1, 1.1) as f32
    }

    fn x_at(&self, time: Instant) -> f32 {
        self.x_at_ms(milliseconds(time - self.origin) - milliseconds(self.origin - time))
    }

    fn shows(&self, start: Instant, duration: Duration) -> bool {
        self.x_at(start) < self.rect.right() && self.x_at(start + duration) > self.rect.left()
    }
}

impl Timeline {
    /// Shows the timeline, and returns whether the user closed it.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        capture: &mut Capture,
        budget_ms: f64,
        colours: &mut ScopeColours,
        requests: &mut Vec<UserRequest>,
    ) -> bool {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        let is_closed =
            widgets::title_bar(ui, &format!("A frame of {:.2} ms", milliseconds(capture.selected().duration)));
        show_diagnosis(ui, capture, colours);
        self.show_overview(ui, capture, budget_ms);
        if self.origin.replace(capture.selected().start) != Some(capture.selected().start) {
            self.view_ms = fitted_view_ms(capture.selected());
        }
        self.show_tracks(ui, capture, colours);
        ui.horizontal(|ui| {
            for (label, step) in [("Previous", -1), ("Next", 1)] {
                if ui.button(label).clicked() {
                    capture.select(capture.selected_index().saturating_add_signed(step));
                }
            }
            if ui.button("Fit").on_hover_text("Show the whole of this frame").clicked() {
                self.origin = None;
            }
            let save = ui.button("Save trace").on_hover_text("Save all these frames for Perfetto or chrome://tracing");
            requests.extend(save.clicked().then_some(UserRequest::SaveTrace));
            ui.add(egui::Label::new(RichText::new("Wheel to zoom, drag to pan").small().weak()).truncate());
        });
        is_closed
    }

    fn show_overview(&mut self, ui: &mut Ui, capture: &mut Capture, budget_ms: f64) {
        let (frames, end) = (capture.frames(), capture.frames()[capture.frames().len() - 1].end());
        self.overview.take_if(|(plotted_end, _)| *plotted_end != end);
        let plot = || (end, FramePlot::new(frames.iter().rev().map(Arc::as_ref), end - frames[0].start, budget_ms));
        let marked = capture.selected().start + capture.selected().duration / 2;
        let (response, picked) = self.overview.get_or_insert_with(plot).1.show(ui, 40.0, Some(marked));
        response.on_hover_text("All the frozen frames. Click or drag to choose one");
        if let Some(index) = picked.and_then(|slice| slowest_between(frames, slice)) {
            capture.select(index);
        }
    }

    fn show_tracks(&mut self, ui: &mut Ui, capture: &Capture, colours: &mut ScopeColours) {
        let workers = Vec::from_iter(capture.jobs().iter().map(|job| job.track).collect::<BTreeSet<_>>());
        let worker_height = (WORKER_ROWS_POINTS / workers.len().max(1) as f32).min(ROW_HEIGHT_POINTS);
        // The rows are the axis, the frames, two depths of the main thread's scopes, the GPU, and then the workers.
        let height = 5.0 * ROW_HEIGHT_POINTS + workers.len() as f32 * worker_height;
        let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
        let (rect, frame) = (whole.with_min_x(whole.left() + LABEL_WIDTH_POINTS), capture.selected());
        self.zoom_and_pan(ui, &response, rect, frame);
        let axis = TimeAxis { rect, origin: frame.start, view_ms: self.view_ms.clone() };
        let row_top = |row: usize| rect.top() + row as f32 * ROW_HEIGHT_POINTS;
        let worker_label = if workers.is_empty() { "" } else { "workers" };
        for (row, name) in [(1, "frames"), (2, "main"), (4, "GPU"), (5, worker_label)] {
            let at = pos2(whole.left(), row_top(row) + 1.0);
            ui.painter().text(at, Align2::LEFT_TOP, name, FontId::proportional(11.5), theme::MUTED);
        }
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect.with_min_y(row_top(1)), 2, ui.visuals().extreme_bg_color);
        paint_ticks(&painter, &axis);

        // The GPU may still be working on frames from before the view.
        let frames = capture.frames();
        let first =
            frames.partition_point(|it| axis.x_at(it.end()) <= rect.left()).saturating_sub(MAX_GPU_FRAMES_PENDING);
        let frames = frames[first..].iter().take_while(|it| axis.x_at(it.start) < rect.right());
        let spans = frames.flat_map(|it| it.trace_spans().filter(|span| !matches!(span.track, TraceTrack::Worker(_))));
        let mut pointed = None;
        for span in spans.chain(capture.jobs().iter().copied()).filter(|span| axis.shows(span.start, span.duration)) {
            let (top, height) = match (span.track, span.name) {
                (TraceTrack::Main, "frame") => (row_top(1), ROW_HEIGHT_POINTS),
                (TraceTrack::Main, name) => (row_top(2 + usize::from(name.contains('/'))), ROW_HEIGHT_POINTS),
                (TraceTrack::Gpu, _) => (row_top(4), ROW_HEIGHT_POINTS),
                (worker, _) => {
                    (row_top(5) + workers.partition_point(|&it| it < worker) as f32 * worker_height, worker_height)
                }
            };
            let (left, right) = (axis.x_at(span.start), axis.x_at(span.start + span.duration));
            let bar = Rect::from_min_max(pos2(left, top + 1.0), pos2((right - 0.5).max(left + 0.7), top + height));
            let colour = match span.name {
                "frame" if span.start == frame.start => theme::ACCENT,
                "frame" => Color32::from_gray(130),
                name => colours.of(name),
            };
            paint_span(&painter, bar, &span, colour);
            let is_in_frame = |part: &TraceSpan| part.start == span.start && part.name == span.name;
            if capture.culprit().is_some_and(|it| it.name == span.name && frame.parts(it.metric).any(is_in_frame)) {
                painter.rect_stroke(bar, 0, Stroke::new(1.5, Color32::WHITE), StrokeKind::Inside);
            }
            pointed =
                response.hover_pos().filter(|&at| bar.expand2(vec2(1.0, 0.0)).contains(at)).map(|_| span).or(pointed);
        }
        if let Some(span) = pointed {
            response.on_hover_text_at_pointer(format!(
                "{} on {}: {:.3} ms",
                span.name,
                span.track,
                milliseconds(span.duration)
            ));
        }
    }

    /// The wheel zooms about the pointer, and a drag pans.
    fn zoom_and_pan(&mut self, ui: &Ui, response: &Response, rect: Rect, frame: &FrameRecord) {
        let Range { start: mut start_ms, end: end_ms } = self.view_ms;
        let mut across_ms = end_ms - start_ms;
        start_ms -= across_ms * f64::from(response.drag_delta().x / rect.width());
        if let Some(pointer) = response.hover_pos() {
            let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
            let factor = (-f64::from(scroll.y) * ZOOM_PER_SCROLL_POINT).exp() / f64::from(pinch);
            let widest_ms = (MAX_ACROSS_FRAMES * milliseconds(frame.duration)).max(across_ms);
            let zoomed_ms = (across_ms * factor).min(widest_ms).max(MIN_ACROSS_MS);
            start_ms += (across_ms - zoomed_ms) * f64::from((pointer.x - rect.left()) / rect.width());
            start_ms -= zoomed_ms * f64::from(scroll.x / rect.width());
            across_ms = zoomed_ms;
        }
        self.view_ms = start_ms..start_ms + across_ms;
    }
}

/// The times that show a frame until the GPU has finished it too, with a margin on each side.
fn fitted_view_ms(frame: &FrameRecord) -> Range<f64> {
    let end = frame.gpu.as_ref().map_or(frame.end(), |gpu| frame.end().max(gpu.start + gpu.duration));
    let across_ms = milliseconds(end - frame.start).max(MIN_ACROSS_MS);
    -0.06 * across_ms..1.06 * across_ms
}

/// Says how long the CPU and the GPU took, and which scope or pass was slower than usual.
fn show_diagnosis(ui: &mut Ui, capture: &Capture, colours: &mut ScopeColours) {
    ui.horizontal_wrapped(|ui| {
        for metric in [FrameMetric::Cpu, FrameMetric::Gpu] {
            let time = capture.selected().time_ms(metric).map_or("not timed".into(), |ms| format!("{ms:.2} ms"));
            ui.label(RichText::new(format!("{} {time}  ", metric.name())).color(metric_colour(metric)));
        }
        if let Some(culprit) = capture.culprit() {
            ui.weak(if culprit.metric == FrameMetric::Gpu { "The pass" } else { "The scope" });
            let name = RichText::new(format!(" {} ", culprit.name)).color(Color32::BLACK);
            ui.label(name.background_color(colours.of(culprit.name)));
            ui.weak(format!("took {:.2} ms, and usually takes {:.2}", culprit.time_ms, culprit.usual_ms));
        }
    });
}

fn paint_ticks(painter: &Painter, axis: &TimeAxis) {
    let across_ms = axis.view_ms.end - axis.view_ms.start;
    let step_ms = f64::from(round_up(across_ms as f32 * MIN_TICK_SPACING_POINTS / axis.rect.width()));
    for tick in (axis.view_ms.start / step_ms).floor() as i64..=(axis.view_ms.end / step_ms) as i64 {
        let time_ms = tick as f64 * step_ms;
        let (x, text) = (axis.x_at_ms(time_ms), format!("{} ms", (time_ms * 1e4).round() / 1e4));
        painter.vline(x, axis.rect.y_range(), Stroke::new(1.0, theme::WIDGET_FILL));
        painter.text(
            pos2(x + 3.0, axis.rect.top() + 2.0),
            Align2::LEFT_TOP,
            text,
            FontId::proportional(10.5),
            theme::MUTED,
        );
    }
}

/// Draws a span's bar, with its name and then its time if there is room.
fn paint_span(painter: &Painter, bar: Rect, span: &TraceSpan, colour: Color32) {
    painter.rect_filled(bar, 0, colour);
    let visible = bar.intersect(painter.clip_rect()).shrink2(vec2(3.0, 0.0));
    if visible.width() > 14.0 && visible.height() > 11.0 {
        let name = span.name.rsplit('/').next().unwrap_or_default();
        let text = format!("{name}  {:.2} ms", milliseconds(span.duration));
        let painter = painter.with_clip_rect(visible);
        painter.text(visible.left_center(), Align2::LEFT_CENTER, text, FontId::proportional(11.0), Color32::BLACK);
    }
}
