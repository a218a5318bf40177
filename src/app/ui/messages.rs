//! What is going on, stacked over the strip of keys: progress, legends and notices.

use std::time::{Duration, Instant};

use egui::{Align2, Context, RichText, Ui, vec2};

use super::theme::{self, GAP};
use super::{ABOVE_STRIP, Interface, LOADING};
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::render::DebugView;

const NOTICE_TIME: Duration = Duration::from_secs(4);

impl Interface {
    pub(super) fn messages(&mut self, context: &Context, session: &Session) {
        let progress = session.progress();
        if let Some(task) = self.task.take_if(|_| progress == 1.0) {
            log::debug!("{task}: done");
        }
        if self.task == Some(LOADING) {
            // The view fades in as its land arrives.
            let veil = egui::Color32::from_black_alpha((230.0 * (1.0 - progress * progress)) as u8);
            context.layer_painter(egui::LayerId::background()).rect_filled(context.content_rect(), 0, veil);
        }
        self.notice = self.notice.take().filter(|(_, since)| since.elapsed() < NOTICE_TIME);
        // The first frames are slow while drivers compile shaders, which is no news.
        if session.dropped_s > std::mem::replace(&mut self.dropped_s, session.dropped_s) && self.task != Some(LOADING) {
            self.fell_behind = Some(Instant::now());
        }
        let mut lines: Vec<RichText> = Vec::new();
        let views = DebugView::ALL.into_iter().filter(|&view| session.toggles.is_on(Toggle::Debug(view)));
        lines.extend(views.map(|view| RichText::new(view.legend()).small()));
        lines.extend(self.notice.iter().map(|(message, _)| RichText::new(message)));
        lines.extend(session.world.is_editing().then(|| RichText::new("Building the roads").color(theme::MUTED)));
        if session.toggles.is_on(Toggle::Pause) {
            lines.push(RichText::new("Paused").color(theme::ACCENT));
        } else if session.dropped_s >= 0.05 && self.fell_behind.is_some_and(|since| since.elapsed() < NOTICE_TIME) {
            let message = format!("Running behind: {:.1} s of simulated time dropped", session.dropped_s);
            lines.push(RichText::new(message).color(theme::ACCENT));
        }

        let mut bottom = ABOVE_STRIP;
        let mut stack = |name: &str, content: &dyn Fn(&mut Ui)| {
            theme::pin_note(context, name, Align2::CENTER_BOTTOM, vec2(0.0, bottom), |ui| {
                bottom += theme::pill().show(ui, |ui| ui.horizontal(content)).response.rect.height() + GAP / 2.0;
            });
        };
        if let Some(task) = self.task {
            stack("progress", &|ui| {
                ui.label(task);
                ui.add(egui::ProgressBar::new(progress).desired_width(220.0).desired_height(6.0).fill(theme::ACCENT));
                ui.monospace(format!("{:3.0}%", progress * 100.0));
            });
        }
        for (index, line) in lines.into_iter().enumerate() {
            stack(&format!("message {index}"), &|ui| drop(ui.label(line.clone())));
        }
    }
}
