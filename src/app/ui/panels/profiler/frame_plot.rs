//! The plot of frame, CPU and GPU times against the wall clock, with the display's budget across it.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, FontId, Mesh, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::colours::metric_colour;
use crate::app::profiler::{FrameMetric, FrameRecord};
use crate::app::ui::theme;

/// Each column shows the slowest frame of its slice of time, so that a spike is never lost between pixels.
const COLUMNS: usize = 140;
const AXIS_WIDTH_POINTS: f32 = 42.0;
const AXIS_HEIGHT_POINTS: f32 = 13.0;
/// The vertical axis covers this share of the columns whole, so that one spike does not flatten all the others.
const UNCLIPPED_SHARE: f32 = 0.95;

/// The longest time of each [`FrameMetric`] in each column.
pub(super) struct FramePlot {
    end: Instant,
    span: Duration,
    columns_ms: Box<[[f32; 3]; COLUMNS]>,
    budget_ms: f32,
    top_ms: f32,
}

impl FramePlot {
    /// Plots the last `span` of some frames, which are given newest first.
    pub(super) fn new<'a>(frames: impl Iterator<Item = &'a FrameRecord>, span: Duration, budget_ms: f64) -> Self {
        let mut frames = frames.peekable();
        let end = frames.peek().map_or_else(Instant::now, |frame| frame.end());
        let (columns_ms, budget_ms) = (Box::new([[0.0; 3]; COLUMNS]), budget_ms as f32);
        let mut plot = Self { end, span, columns_ms, budget_ms, top_ms: 0.0 };
        for frame in frames.take_while(|frame| end - frame.end() < span) {
            let [first, last] = [frame.start, frame.end()].map(|time| (plot.share_at(time) * COLUMNS as f32) as usize);
            let times_ms = FrameMetric::ALL.map(|metric| frame.time_ms(metric).unwrap_or(0.0) as f32);
            for column_ms in &mut plot.columns_ms[first.min(COLUMNS - 1)..last.max(first + 1).min(COLUMNS)] {
                *column_ms = std::array::from_fn(|metric| column_ms[metric].max(times_ms[metric]));
            }
        }
        let mut heights_ms: Vec<f32> =
            plot.columns_ms.iter().map(|ms| ms[0].max(ms[2])).filter(|&ms| ms > 0.0).collect();
        heights_ms.sort_unstable_by(f32::total_cmp);
        let usual_ms = heights_ms.get((UNCLIPPED_SHARE * heights_ms.len() as f32) as usize).copied().unwrap_or(0.0);
        plot.top_ms = round_up(1.15 * usual_ms.max(budget_ms));
        plot
    }

    /// Draws the plot with its axes. Returns the slice of time under the pointer if the plot is clicked or dragged.
    pub(super) fn show(&self, ui: &mut Ui, height: f32, marked: Option<Instant>) -> (Response, Option<[Instant; 2]>) {
        let size = vec2(ui.available_width(), height + AXIS_HEIGHT_POINTS);
        let (whole, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let rect =
            Rect::from_min_max(whole.min + vec2(AXIS_WIDTH_POINTS, 0.0), whole.max - vec2(0.0, AXIS_HEIGHT_POINTS));
        self.paint_columns(ui, rect);
        let label =
            |at, anchor, text: String, colour| ui.painter().text(at, anchor, text, FontId::proportional(10.5), colour);
        let beside = |time_ms: f32| pos2(rect.left() - 4.0, self.y_of(rect, time_ms));
        let budget =
            label(beside(self.budget_ms), Align2::RIGHT_CENTER, format!("{:.1} ms", self.budget_ms), theme::ACCENT);
        for (time_ms, anchor) in [(self.top_ms, Align2::RIGHT_TOP), (0.0, Align2::RIGHT_BOTTOM)] {
            if (beside(time_ms).y - budget.center().y).abs() > 1.4 * budget.height() {
                label(beside(time_ms), anchor, format!("{time_ms} ms"), theme::MUTED);
            }
        }
        let span_s = self.span.as_secs_f32();
        label(rect.left_bottom(), Align2::LEFT_TOP, format!("−{span_s:.0} s"), theme::MUTED);
        label(rect.center_bottom(), Align2::CENTER_TOP, format!("−{} s", (span_s * 5.0).round() / 10.0), theme::MUTED);
        label(rect.right_bottom(), Align2::RIGHT_TOP, "0".into(), theme::MUTED);
        if let Some(time) = marked {
            let x = rect.left() + self.share_at(time) * rect.width();
            ui.painter().vline(x, rect.y_range(), Stroke::new(1.5, Color32::WHITE));
        }
        let picked = response.interact_pointer_pos().map(|pointer| {
            let share = (pointer.x - rect.left()) / rect.width();
            [-1.0, 1.0].map(|side| self.time_at(share + side / COLUMNS as f32))
        });
        (response, picked)
    }

    /// Draws the frame times as grey bars, the CPU and GPU times as lines over them, and the budget.
    pub(super) fn paint_columns(&self, ui: &Ui, rect: Rect) {
        let (mut mesh, width) = (Mesh::default(), rect.width() / COLUMNS as f32);
        mesh.add_colored_rect(rect, ui.visuals().extreme_bg_color);
        let mut previous_ms = self.columns_ms[0];
        for (index, &times_ms) in self.columns_ms.iter().enumerate().filter(|(_, times_ms)| times_ms[0] > 0.0) {
            let left = rect.left() + index as f32 * width;
            let mut fill = |from_y: f32, to_y: f32, colour| {
                mesh.add_colored_rect(Rect::from_two_pos(pos2(left, from_y), pos2(left + width, to_y)), colour);
            };
            fill(rect.bottom(), self.y_of(rect, times_ms[0]), metric_colour(FrameMetric::Frame));
            for metric in [FrameMetric::Gpu, FrameMetric::Cpu].into_iter().filter(|&it| times_ms[it as usize] > 0.0) {
                let now_ms = times_ms[metric as usize];
                let before_ms = Some(previous_ms[metric as usize]).filter(|&ms| ms > 0.0).unwrap_or(now_ms);
                let [upper, lower] = [now_ms.max(before_ms), now_ms.min(before_ms)].map(|ms| self.y_of(rect, ms));
                fill(upper - 0.8, lower + 0.8, metric_colour(metric));
            }
            if times_ms.iter().any(|&time_ms| time_ms > self.top_ms) {
                fill(rect.top() - 1.0, rect.top() + 3.0, theme::RED);
            }
            previous_ms = times_ms;
        }
        let budget_y = self.y_of(rect, self.budget_ms);
        mesh.add_colored_rect(Rect::from_x_y_ranges(rect.x_range(), budget_y - 0.5..=budget_y + 0.5), theme::ACCENT);
        ui.painter().add(Shape::mesh(mesh));
    }

    fn y_of(&self, rect: Rect, time_ms: f32) -> f32 {
        rect.bottom() - rect.height() * (time_ms / self.top_ms).min(1.0)
    }

    fn share_at(&self, time: Instant) -> f32 {
        (1.0 - (self.end - time).div_duration_f32(self.span)).max(0.0)
    }

    fn time_at(&self, share: f32) -> Instant {
        self.end.checked_sub(self.span.mul_f32((1.0 - share).clamp(0.0, 1.0))).unwrap_or(self.end)
    }
}

/// The least round number that is not below `value`, for the end of an axis or the step between its ticks.
pub(super) fn round_up(value: f32) -> f32 {
    let decade = 10.0_f32.powf(value.log10().floor());
    [1.0, 2.0, 2.5, 5.0].into_iter().map(|digit| digit * decade).find(|&round| round >= value).unwrap_or(10.0 * decade)
}
