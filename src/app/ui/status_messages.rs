//! The status messages stacked above the key hints: a progress bar, the debug views' legends, and short notices.

use std::time::{Duration, Instant};

use egui::{Align2, Context, RichText, Ui, vec2};

use super::layout::{self, GAP, KEY_HINTS_CLEARANCE};
use super::theme;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::render::DebugView;

/// The time for which a notice stays on the screen.
const NOTICE_DURATION: Duration = Duration::from_secs(4);
/// The label of the progress bar while a world's first view streams in.
const FIRST_LOAD_LABEL: &str = "Loading the land";

pub(in crate::app) struct StatusMessages {
    /// The label of the progress bar, or `None` while the bar is hidden.
    progress_label: Option<&'static str>,
    /// The latest notice, and the time at which it was announced.
    notice: Option<(String, Instant)>,
    /// The session's total of dropped simulated time at the previous frame.
    previous_dropped_s: f64,
    /// The latest time at which the simulation fell behind and dropped time.
    fell_behind_at: Option<Instant>,
}

impl StatusMessages {
    pub(super) fn new() -> Self {
        Self { progress_label: Some(FIRST_LOAD_LABEL), notice: None, previous_dropped_s: 0.0, fell_behind_at: None }
    }

    /// Shows a notice for a few seconds, in place of any earlier notice.
    pub(in crate::app) fn announce(&mut self, message: impl Into<String>) {
        self.notice = Some((message.into(), Instant::now()));
    }

    /// Shows a progress bar with this label until everything that the camera can see has been streamed in.
    pub(in crate::app) fn start_progress(&mut self, label: &'static str) {
        self.progress_label = Some(label);
    }

    pub(super) fn show(&mut self, context: &Context, session: &Session) {
        let progress = session.progress();
        if let Some(label) = self.progress_label.take_if(|_| progress == 1.0) {
            log::debug!("{label}: done");
        }
        let is_first_load = self.progress_label == Some(FIRST_LOAD_LABEL);
        if is_first_load {
            // The view fades in from black as its terrain arrives.
            let black = egui::Color32::from_black_alpha((230.0 * (1.0 - progress * progress)) as u8);
            context.layer_painter(egui::LayerId::background()).rect_filled(context.content_rect(), 0, black);
        }
        self.notice.take_if(|(_, since)| since.elapsed() >= NOTICE_DURATION);
        // The first frames are always slow while the GPU driver compiles shaders, so they raise no warning.
        if session.dropped_s > std::mem::replace(&mut self.previous_dropped_s, session.dropped_s) && !is_first_load {
            self.fell_behind_at = Some(Instant::now());
        }

        let mut bottom = KEY_HINTS_CLEARANCE;
        let mut stack = |name: &str, content: &dyn Fn(&mut Ui)| {
            layout::anchored_click_through(context, name, Align2::CENTER_BOTTOM, vec2(0.0, bottom), |ui| {
                bottom += theme::pill_frame().show(ui, |ui| ui.horizontal(content)).response.rect.height() + GAP / 2.0;
            });
        };
        if let Some(label) = self.progress_label {
            stack("progress", &|ui| {
                ui.label(label);
                ui.add(egui::ProgressBar::new(progress).desired_width(220.0).desired_height(6.0).fill(theme::ACCENT));
                ui.monospace(format!("{:3.0}%", progress * 100.0));
            });
        }
        for (index, line) in self.text_lines(session).into_iter().enumerate() {
            stack(&format!("message {index}"), &|ui| drop(ui.label(line.clone())));
        }
    }

    /// The messages to show in this frame, from the bottom of the stack up.
    fn text_lines(&self, session: &Session) -> Vec<RichText> {
        let views = DebugView::ALL.into_iter().filter(|&view| session.toggles.is_on(Toggle::Debug(view)));
        let mut lines: Vec<RichText> = views.map(|view| RichText::new(view.legend()).small()).collect();
        lines.extend(self.notice.iter().map(|(message, _)| RichText::new(message)));
        lines.extend(
            session.world.simulation().is_editing().then(|| RichText::new("Building the roads").color(theme::MUTED)),
        );
        if session.toggles.is_on(Toggle::Pause) {
            lines.push(RichText::new("Paused").color(theme::ACCENT));
        } else if session.dropped_s >= 0.05 && self.fell_behind_at.is_some_and(|at| at.elapsed() < NOTICE_DURATION) {
            let message = format!("Running behind: {:.1} s of simulated time dropped", session.dropped_s);
            lines.push(RichText::new(message).color(theme::ACCENT));
        }
        lines
    }
}
