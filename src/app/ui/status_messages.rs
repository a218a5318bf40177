//! The status messages stacked between the panels: a progress bar, legends, the scene's caption and short notices.

use std::time::{Duration, Instant};

use egui::{Align2, Context, Label, RichText, Ui};

use super::layout::FreeArea;
use super::theme;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::render::DebugView;

/// The time for which a notice stays on the screen, and for which a changed flying speed does.
const NOTICE_DURATION: Duration = Duration::from_secs(4);
const SPEED_DURATION: Duration = Duration::from_millis(1500);
const MAX_NOTICES: usize = 3;
/// The label of the progress bar while a world's first view streams in.
const FIRST_LOAD_LABEL: &str = "Loading the land";

pub(in crate::app) struct StatusMessages {
    /// The label of the progress bar, or `None` while the bar is hidden.
    progress_label: Option<&'static str>,
    /// The latest notices, oldest first, each with the time at which it was announced.
    notices: Vec<(String, Instant)>,
    /// The flying speed at the previous frame, and the latest time at which it changed.
    speed: Option<(f64, Option<Instant>)>,
    /// The session's total of dropped simulated time at the previous frame.
    previous_dropped_s: f64,
    /// The latest time at which the simulation fell behind and dropped time.
    fell_behind_at: Option<Instant>,
}

impl StatusMessages {
    pub(super) fn new() -> Self {
        Self {
            progress_label: Some(FIRST_LOAD_LABEL),
            notices: Vec::new(),
            speed: None,
            previous_dropped_s: 0.0,
            fell_behind_at: None,
        }
    }

    /// Shows a notice for a few seconds.
    pub(in crate::app) fn announce(&mut self, message: impl Into<String>) {
        let message = message.into();
        log::debug!("notice: {message}");
        self.notices.retain(|(earlier, _)| *earlier != message);
        self.notices.drain(..(self.notices.len() + 1).saturating_sub(MAX_NOTICES));
        self.notices.push((message, Instant::now()));
    }

    /// Shows a progress bar with this label until everything that the camera can see has been streamed in.
    pub(in crate::app) fn start_progress(&mut self, label: &'static str) {
        self.progress_label = Some(label);
    }

    pub(super) fn show(&mut self, context: &Context, free: &mut FreeArea, session: &Session) {
        let progress = session.progress();
        if let Some(label) = self.progress_label.take_if(|_| progress == 1.0) {
            log::debug!("{label}: done");
        }
        let is_first_load = self.progress_label == Some(FIRST_LOAD_LABEL);
        // The view fades in from black as its terrain arrives, unless that arrival is what the user wants to watch.
        if is_first_load && !session.toggles.is_on(Toggle::Debug(DebugView::Chunks)) {
            let black = egui::Color32::from_black_alpha((230.0 * (1.0 - progress * progress)) as u8);
            context.layer_painter(egui::LayerId::background()).rect_filled(context.content_rect(), 0, black);
        }
        self.notices.retain(|(_, since)| since.elapsed() < NOTICE_DURATION);
        let speed_m_s = session.camera.speed_m_s;
        let changed_at =
            self.speed.and_then(|(before, at)| if before == speed_m_s { at } else { Some(Instant::now()) });
        self.speed = Some((speed_m_s, changed_at.filter(|at| at.elapsed() < SPEED_DURATION)));
        // The first frames are always slow while the GPU driver compiles shaders, so they raise no warning.
        if session.dropped_s > std::mem::replace(&mut self.previous_dropped_s, session.dropped_s) && !is_first_load {
            self.fell_behind_at = Some(Instant::now());
        }

        let text_width = free.rect().width() - theme::pill_frame().total_margin().sum().x;
        let mut stack = |name: &str, anchor: Align2, content: &dyn Fn(&mut Ui)| {
            if free.has_room_for_a_line() {
                free.stack(context, name, anchor, false, |ui| drop(theme::pill_frame().show(ui, content)));
            }
        };
        if let Some(label) = self.progress_label {
            stack("progress", Align2::CENTER_BOTTOM, &|ui| {
                ui.horizontal(|ui| {
                    ui.label(label);
                    let bar = egui::ProgressBar::new(progress).desired_width((text_width - 180.0).clamp(20.0, 220.0));
                    ui.add(bar.desired_height(6.0).fill(theme::ACCENT));
                    ui.monospace(format!("{:3.0}%", progress * 100.0));
                });
            });
        }
        let caption = session.world.scene().view.caption.iter().map(|text| (Align2::CENTER_TOP, RichText::new(text)));
        let lines = self.text_lines(session).into_iter().map(|line| (Align2::CENTER_BOTTOM, line));
        for (index, (anchor, line)) in lines.chain(caption).enumerate() {
            stack(&format!("message {index}"), anchor, &|ui| {
                ui.set_max_width(text_width);
                ui.add(Label::new(line.clone()).wrap());
            });
        }
    }

    /// The messages to show in this frame, from the bottom of the stack up.
    fn text_lines(&self, session: &Session) -> Vec<RichText> {
        let views = Toggle::DEBUG_VIEWS
            .into_iter()
            .filter(|view| session.toggles.is_on(*view) && !Toggle::VIEWS_WITH_CARDS.contains(view));
        let mut lines: Vec<RichText> = views.map(|view| RichText::new(view.info().tooltip).small()).collect();
        lines.extend(self.notices.iter().map(|(message, _)| RichText::new(message)));
        if let Some((speed_m_s, Some(_))) = self.speed {
            lines.push(RichText::new(format!("Flying at {speed_m_s:.*} m/s", usize::from(speed_m_s < 10.0))));
        }
        lines.extend(
            session.world.simulation().is_editing().then(|| RichText::new("Building the roads").color(theme::MUTED)),
        );
        if session.toggles.is_on(Toggle::Freeze) {
            lines.push(RichText::new("Streaming and culling are frozen at the pink camera").color(theme::ACCENT));
        }
        if session.toggles.is_on(Toggle::Pause) {
            lines.push(RichText::new("Paused").color(theme::ACCENT));
        } else if session.dropped_s >= 0.05 && self.fell_behind_at.is_some_and(|at| at.elapsed() < NOTICE_DURATION) {
            let message = format!("Running behind: {:.1} s of simulated time dropped", session.dropped_s);
            lines.push(RichText::new(message).color(theme::ACCENT));
        }
        lines
    }
}
