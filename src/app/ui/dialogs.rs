//! The dialogs in the middle of the window: questions, file drops and errors. They show even with the interface hidden.

use egui::{Align2, Button, Context, Key, Label, RichText, ScrollArea, Ui, vec2};

use super::request::{Answer, Question, UserRequest};
use super::{layout, theme, widgets};

/// The width of every dialog, in egui points.
const DIALOG_WIDTH: f32 = 460.0;

/// The dialogs that are waiting to be seen. One shows at a time, and an earlier field takes precedence.
#[derive(Default)]
pub(in crate::app) struct Dialogs {
    question: Option<Question>,
    /// Whether a file is being dragged over the window.
    is_file_hovering: bool,
    /// The name of a dropped file that is being loaded.
    loading_file: Option<String>,
    /// The title and the cause of an error, which stays until the user closes it.
    error: Option<(&'static str, String)>,
}

impl Dialogs {
    pub(in crate::app) fn question(&self) -> Option<Question> {
        self.question
    }

    pub(in crate::app) fn set_question(&mut self, question: Option<Question>) {
        self.question = question;
    }

    pub(in crate::app) fn set_file_hovering(&mut self, is_hovering: bool) {
        self.is_file_hovering = is_hovering;
    }

    pub(in crate::app) fn set_loading_file(&mut self, name: Option<String>) {
        self.loading_file = name;
    }

    pub(in crate::app) fn set_error(&mut self, title: &'static str, cause: String) {
        self.error = Some((title, cause));
    }

    pub(in crate::app) fn clear_error(&mut self) {
        self.error = None;
    }

    pub(super) fn show(&mut self, context: &Context, requests: &mut Vec<UserRequest>) {
        let mut closes_error = self.loading_file.is_some() || context.input(|input| input.key_pressed(Key::Escape));
        if let Some(question) = self.question {
            show_dialog(context, QuestionText::of(question).title, |ui| {
                if let Some(answer) = show_question(ui, question) {
                    self.question = None;
                    requests.push(UserRequest::Answer(question, answer));
                }
            });
        } else if self.is_file_hovering {
            show_dialog(context, "file", |ui| {
                ui.vertical_centered(|ui| ui.heading("Drop a map, a scene or an elevation file to open it"));
            });
        } else if let Some(name) = &self.loading_file {
            let heading = RichText::new(format!("Opening {name}")).heading();
            show_dialog(context, "file", |ui| {
                ui.horizontal(|ui| (ui.spinner(), ui.add(Label::new(heading).truncate())));
            });
        } else if let Some((title, cause)) = &self.error {
            show_dialog(context, "error", |ui| {
                closes_error |= widgets::title_bar(ui, title);
                let text = RichText::new(cause.trim()).color(theme::ACCENT);
                // A message of several lines comes from the shader compiler, whose columns need a monospace font.
                let text = if cause.contains('\n') { text.monospace() } else { text };
                ScrollArea::vertical().max_height(300.0).show(ui, |ui| ui.label(text));
            });
        }
        self.error.take_if(|_| closes_error);
    }
}

struct QuestionText {
    title: &'static str,
    explanation: &'static str,
    /// Each button's answer, label and shortcut. An answer that loses the user's work has no shortcut.
    buttons: &'static [(Answer, &'static str, Option<Key>)],
}

impl QuestionText {
    fn of(question: Question) -> Self {
        match question {
            Question::Quit => Self {
                title: "Save your edits?",
                explanation: "The roads or the bookmarks have changed since the scene was last saved.",
                buttons: &[
                    (Answer::Yes, "Save and quit", Some(Key::Enter)),
                    (Answer::No, "Discard and quit", None),
                    (Answer::Cancel, "Cancel", Some(Key::Escape)),
                ],
            },
            Question::Restore => Self {
                title: "Restore unsaved edits?",
                explanation: "This scene was last closed with edits that had not been saved.",
                buttons: &[(Answer::Yes, "Restore", Some(Key::Enter)), (Answer::No, "Discard", None)],
            },
            Question::Reload => Self {
                title: "The scene has changed on disk",
                explanation: "Reloading it would discard your unsaved edits.",
                buttons: &[(Answer::Yes, "Reload", None), (Answer::No, "Keep my edits", Some(Key::Escape))],
            },
        }
    }
}

/// Shows a question with its buttons, and returns the answer if the user gave one in this frame.
fn show_question(ui: &mut Ui, question: Question) -> Option<Answer> {
    let text = QuestionText::of(question);
    ui.heading(text.title);
    ui.weak(text.explanation);
    ui.add_space(4.0);
    let mut chosen = None;
    ui.horizontal(|ui| {
        for &(answer, label, key) in text.buttons {
            let is_clicked = ui.add(Button::new(label).selected(key == Some(Key::Enter))).clicked();
            if is_clicked || key.is_some_and(|key| ui.input(|input| input.key_pressed(key))) {
                chosen = Some(answer);
            }
        }
    });
    chosen
}

fn show_dialog(context: &Context, name: &str, content: impl FnOnce(&mut Ui)) {
    layout::anchored(context, name, Align2::CENTER_CENTER, vec2(0.0, 0.0), |ui| {
        ui.ctx().move_to_top(ui.layer_id());
        theme::card_frame().show(ui, |ui| {
            ui.set_width(DIALOG_WIDTH);
            content(ui);
        });
    });
}
