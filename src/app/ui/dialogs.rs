//! The cards in the middle of the view, which show even while the interface is hidden: files, failures and questions.

use egui::{Align2, Button, Context, Key, Label, RichText, ScrollArea, Ui, vec2};

use super::{Interface, Request, theme};

const WIDTH: f32 = 460.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question {
    Quit,
    Restore,
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    Yes,
    No,
    Cancel,
}

impl Question {
    /// Its title, its text, and its answers in the order of [`Answer`].
    fn wording(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Quit => (
                "Save your edits?",
                "The roads have changed since the scene was last saved.",
                &["Save and quit", "Discard and quit", "Cancel"],
            ),
            Self::Restore => (
                "Bring back unsaved edits?",
                "This scene was last closed with edits that had not been saved.",
                &["Bring them back", "Discard them"],
            ),
            Self::Reload => (
                "The scene has changed on disk",
                "Reading it again would discard your unsaved edits.",
                &["Read it again", "Keep my edits"],
            ),
        }
    }

    fn ask(self, ui: &mut Ui) -> Option<Answer> {
        let (title, text, answers) = self.wording();
        ui.heading(title);
        ui.weak(text);
        ui.add_space(4.0);
        // No key loses any work.
        let keys = match self {
            Self::Quit => [Some(Key::Enter), None, Some(Key::Escape)],
            Self::Restore => [Some(Key::Enter), None, None],
            Self::Reload => [None, Some(Key::Escape), None],
        };
        let row = ui.horizontal(|ui| {
            let choices = answers.iter().zip(keys).zip([Answer::Yes, Answer::No, Answer::Cancel]);
            let chosen = choices.filter(|&((&name, key), _)| {
                ui.add(Button::new(name).selected(key == Some(Key::Enter))).clicked()
                    || key.is_some_and(|key| ui.input(|input| input.key_pressed(key)))
            });
            chosen.map(|(_, answer)| answer).fold(None, |_, answer| Some(answer))
        });
        row.inner
    }
}

fn card(context: &Context, name: &str, content: impl FnOnce(&mut Ui)) {
    theme::pin(context, name, Align2::CENTER_CENTER, vec2(0.0, 0.0), |ui| {
        ui.ctx().move_to_top(ui.layer_id());
        theme::card().show(ui, |ui| {
            ui.set_width(WIDTH);
            content(ui);
        });
    });
}

impl Interface {
    pub(super) fn dialogs(&mut self, context: &Context) {
        let mut is_closed = self.opening.is_some() || context.input(|input| input.key_pressed(Key::Escape));
        if let Some(question) = self.question {
            card(context, question.wording().0, |ui| {
                if let Some(answer) = question.ask(ui) {
                    self.question = None;
                    self.requests.push(Request::Answer(question, answer));
                }
            });
        } else if self.file_hovers {
            card(context, "file", |ui| {
                drop(ui.vertical_centered(|ui| ui.heading("Drop a map, a scene or heights to open it")))
            });
        } else if let Some(name) = &self.opening {
            let heading = RichText::new(format!("Opening {name}")).heading();
            card(context, "file", |ui| {
                drop(ui.horizontal(|ui| (ui.spinner(), ui.add(Label::new(heading).truncate()))))
            });
        } else if let Some((title, cause)) = &self.refusal {
            card(context, "refusal", |ui| {
                is_closed |= theme::title(ui, title);
                let text = RichText::new(cause.trim()).color(theme::ACCENT);
                // A compiler's message lines up its own columns.
                ScrollArea::vertical()
                    .max_height(300.0)
                    .show(ui, |ui| ui.label(if cause.contains('\n') { text.monospace() } else { text }));
            });
        }
        self.refusal.take_if(|_| is_closed);
    }
}
