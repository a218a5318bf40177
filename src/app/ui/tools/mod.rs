//! The tools, which take the left mouse button in the 3D view: the road editor, the inspector and the route tool.
//!
//! At most one tool is open. In each frame it first handles input and draws over the view, and then shows its card.

mod inspector;
mod road_editor;
mod route;

use egui::{Context, Ui};

pub(super) use self::inspector::BREAKDOWN_DURATION_S;
use self::inspector::Inspector;
use self::road_editor::RoadEditor;
use self::route::RouteTool;
use super::request::UserRequest;
use super::status_messages::StatusMessages;
use super::viewport::Viewport;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::traffic::TripId;

/// The state of every tool, which is kept while the tool is closed.
#[derive(Default)]
pub(super) struct Tools {
    editor: RoadEditor,
    inspector: Inspector,
    route: RouteTool,
}

impl Tools {
    pub(super) fn inspected_vehicle(&self) -> Option<TripId> {
        self.inspector.vehicle()
    }

    /// Lets the open tool handle this frame's input and draw over the 3D view.
    pub(super) fn update(
        &mut self,
        context: &Context,
        viewport: &Viewport,
        session: &mut Session,
        messages: &mut StatusMessages,
    ) {
        match session.toggles.active_tool() {
            Some(Toggle::Edit) => self.editor.update(context, viewport, session, messages),
            Some(Toggle::Inspect) => self.inspector.update(context, viewport, session, messages),
            Some(Toggle::Route) => self.route.update(context, viewport, session),
            _ => {}
        }
    }

    /// Shows the card of `tool`, which is one of [`Toggle::TOOLS`].
    pub(super) fn show_card(
        &mut self,
        ui: &mut Ui,
        tool: Toggle,
        session: &mut Session,
        messages: &mut StatusMessages,
        requests: &mut Vec<UserRequest>,
    ) {
        match tool {
            Toggle::Edit => self.editor.show_card(ui, session, messages, requests),
            Toggle::Inspect => self.inspector.show_card(ui, session, requests),
            Toggle::Route => self.route.show_card(ui),
            _ => {}
        }
    }
}
