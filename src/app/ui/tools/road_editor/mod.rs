//! The road editor, which draws new roads and changes existing roads and junctions under the running traffic.
//!
//! A drag is previewed as a line over the view, and becomes one undoable edit when the mouse button is released.

mod draft;
mod junction_control;
mod point_handles;
mod road_settings;
mod selected_road;
mod selection;
mod spline;

use std::sync::{Arc, Weak};

use egui::{Button, Context, Key, Ui};

use self::draft::RoadDraft;
use self::selection::RoadSelection;
use crate::app::key_labels::platform_shortcut;
use crate::app::session::Session;
use crate::app::ui::request::UserRequest;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::Viewport;
use crate::roads::Edits;

#[derive(Clone, Copy, Default, PartialEq)]
enum EditorMode {
    #[default]
    Draw,
    Select,
}

#[derive(Default)]
pub(super) struct RoadEditor {
    mode: EditorMode,
    draft: RoadDraft,
    selection: RoadSelection,
    /// The version of the scene's edits that the selection refers to. After an undo or a reload the selection is stale.
    selection_edits: Weak<Edits>,
}

impl RoadEditor {
    /// Handles this frame's input and draws over the 3D view.
    pub(super) fn update(
        &mut self,
        context: &Context,
        viewport: &Viewport,
        session: &mut Session,
        messages: &mut StatusMessages,
    ) {
        let edits_before = Arc::clone(&session.world.scene().edits);
        if self.selection_edits.as_ptr() != Arc::as_ptr(&edits_before) {
            (self.selection, self.selection_edits) = (RoadSelection::default(), Arc::downgrade(&edits_before));
        }
        let is_typing = context.memory(|memory| memory.focused().is_some());
        let is_pressed = |key: Key| !is_typing && context.input(|input| input.key_pressed(key));
        if is_pressed(Key::Escape) {
            self.cancel();
        }
        let is_deleting = is_pressed(Key::Delete) || is_pressed(Key::Backspace);
        match self.mode {
            EditorMode::Draw => {
                if is_deleting {
                    self.draft.remove_last_point();
                }
                self.draft.update(viewport, is_pressed(Key::Enter), session, messages);
            }
            EditorMode::Select => {
                if is_deleting {
                    self.selection.delete(session, messages);
                }
                self.selection.update(context, viewport, session, messages);
            }
        }
        self.keep_selection_after_own_edit(&edits_before, session);
    }

    pub(super) fn show_card(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        messages: &mut StatusMessages,
        requests: &mut Vec<UserRequest>,
    ) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (mode, label, tooltip) in [
                (EditorMode::Draw, "Draw", "Draw a new road"),
                (EditorMode::Select, "Select", "Change a road or a junction"),
            ] {
                if ui.selectable_value(&mut self.mode, mode, label).on_hover_text(tooltip).changed() {
                    self.cancel();
                }
            }
            ui.separator();
            for (request, label, is_enabled, shortcut) in [
                (UserRequest::Undo, "Undo", session.undo.can_undo(), "Ctrl+Z"),
                (UserRequest::Redo, "Redo", session.undo.can_redo(), "Ctrl+Y"),
                (UserRequest::SaveScene, "Save", true, "Ctrl+S"),
            ] {
                if ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(platform_shortcut(shortcut)).clicked() {
                    requests.push(request);
                }
            }
        });
        let edits_before = Arc::clone(&session.world.scene().edits);
        match self.mode {
            EditorMode::Draw => self.draft.show_card(ui, session, messages),
            EditorMode::Select => self.selection.show_card(ui, session, messages),
        }
        self.keep_selection_after_own_edit(&edits_before, session);
    }

    /// Clears the selection and the points of the road being drawn.
    fn cancel(&mut self) {
        self.selection = RoadSelection::default();
        self.draft.clear_points();
    }

    /// Marks the selection as still valid if the editor itself has changed the scene since `edits_before`.
    fn keep_selection_after_own_edit(&mut self, edits_before: &Arc<Edits>, session: &Session) {
        let edits = &session.world.scene().edits;
        if !Arc::ptr_eq(edits, edits_before) {
            self.selection_edits = Arc::downgrade(edits);
            self.selection.clear_hover_cache();
        }
    }
}
