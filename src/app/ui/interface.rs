//! Lays out the whole interface for one frame, and turns it into an overlay for the renderer.

use egui::{Align2, Context, Id, PlatformOutput, Pos2, RawInput, Rect, vec2};

use super::dialogs::Dialogs;
use super::layout::{self, FreeArea, GAP, KEY_HINTS_CLEARANCE};
use super::panels::{Panels, draw_closure_signs};
use super::request::UserRequest;
use super::status_messages::StatusMessages;
use super::street_label::StreetLabel;
use super::tools::Tools;
use super::viewport::Viewport;
use super::{driving_hud, key_hints, theme, toolbar};
use crate::app::key_labels::KeyLabels;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::render::DebugView;
use crate::render::InterfaceFrame;
use crate::traffic::TripId;

/// A window wider than this, in egui points, fits the status beside the toolbar.
const WIDE_WINDOW: f32 = 1160.0;

pub(in crate::app) struct Interface {
    pub dialogs: Dialogs,
    pub messages: StatusMessages,
    pub key_labels: KeyLabels,
    context: Context,
    /// The requests that the window has not yet taken.
    requests: Vec<UserRequest>,
    panels: Panels,
    tools: Tools,
    street_label: StreetLabel,
    /// The warnings about the roads that the user has been told, or that the scene opened with.
    known_road_warnings: Vec<String>,
}

impl Interface {
    pub(in crate::app) fn new(session: &Session) -> Self {
        Self {
            dialogs: Dialogs::default(),
            messages: StatusMessages::new(),
            key_labels: KeyLabels::default(),
            context: theme::styled_context(),
            requests: Vec::new(),
            panels: Panels::new(session),
            tools: Tools::default(),
            street_label: StreetLabel::default(),
            known_road_warnings: session.world.simulation().road_warnings().to_vec(),
        }
    }

    /// Resets everything but an open question and the key labels, after the session has got a new renderer.
    ///
    /// The old renderer held the font textures, and only a new egui context uploads them again.
    pub(in crate::app) fn restart(&mut self, session: &Session) {
        let question = self.dialogs.question();
        *self = Self { key_labels: std::mem::take(&mut self.key_labels), ..Self::new(session) };
        self.dialogs.set_question(question);
    }

    pub(in crate::app) fn context(&self) -> &Context {
        &self.context
    }

    /// Whether a click at `position` would go to the interface and not to the 3D view.
    pub(in crate::app) fn covers(&self, position: Pos2) -> bool {
        layout::is_over_interface(&self.context, position)
    }

    pub(in crate::app) fn push_request(&mut self, request: UserRequest) {
        self.requests.push(request);
    }

    pub(in crate::app) fn take_requests(&mut self) -> Vec<UserRequest> {
        std::mem::take(&mut self.requests)
    }

    /// The vehicle that the open inspector shows.
    pub(in crate::app) fn inspected_vehicle(&self, session: &Session) -> Option<TripId> {
        self.tools.inspected_vehicle().filter(|_| session.toggles.active_tool() == Some(Toggle::Inspect))
    }

    /// Takes the flying direction for which the settings panel awaits a key, as an index into [`Preferences::keys`].
    pub(in crate::app) fn take_direction_to_rebind(&mut self) -> Option<usize> {
        self.panels.take_direction_to_rebind()
    }

    /// Handles one frame's input, and returns the overlay to draw and egui's requests to the platform.
    pub(in crate::app) fn run(
        &mut self,
        input: RawInput,
        is_mouse_captured: bool,
        session: &mut Session,
        preferences: &mut Preferences,
    ) -> (InterfaceFrame, PlatformOutput) {
        let context = self.context.clone();
        run_egui_pass(&context, input, || self.show(&context, is_mouse_captured, session, preferences))
    }

    /// An overlay with only the map's credit, for a screenshot. A scene without a map needs none.
    pub(in crate::app) fn map_credit_overlay(&self, input: RawInput, session: &Session) -> Option<InterfaceFrame> {
        let credit = session.world.scene().credit?;
        Some(run_egui_pass(&self.context, input, || _ = show_map_credit(&self.context, credit, None)).0)
    }

    /// Lays out the interface for a picture without a window. egui needs several passes to measure and place cards.
    pub(in crate::app) fn run_headless(&mut self, session: &mut Session, size: [u32; 2]) -> InterfaceFrame {
        // An event makes every card show this frame's figures.
        let mut pass = || self.run_once_headless(session, size, vec![egui::Event::PointerGone]);
        let mut overlay = pass();
        for later in [pass(), pass()] {
            overlay.textures.append(later.textures);
            overlay.primitives = later.primitives;
        }
        overlay
    }

    /// Lays out one frame, as the window does for each of its frames.
    pub(in crate::app) fn run_once_headless(
        &mut self,
        session: &mut Session,
        [width, height]: [u32; 2],
        events: Vec<egui::Event>,
    ) -> InterfaceFrame {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32)));
        self.run(RawInput { screen_rect, events, ..Default::default() }, false, session, &mut Preferences::default()).0
    }

    fn show(
        &mut self,
        context: &Context,
        is_mouse_captured: bool,
        session: &mut Session,
        preferences: &mut Preferences,
    ) {
        self.report_background_errors(session);
        session.notices.drain(..).for_each(|notice| self.messages.announce(notice));
        let is_hidden = session.toggles.is_on(Toggle::HideInterface);
        let (flying_keys, is_at_wheel) = (self.key_labels.flying_keys(preferences), session.driver.is_at_wheel());
        let has_tool = session.toggles.active_tool().is_some();
        let key_hints = (!is_hidden).then(|| {
            layout::anchored(context, "keys", Align2::CENTER_BOTTOM, vec2(0.0, GAP), |ui| {
                theme::pill_frame()
                    .show(ui, |ui| key_hints::show(ui, &flying_keys, is_mouse_captured, has_tool, is_at_wheel));
            })
        });
        let credit = session.world.scene().credit.map(|credit| show_map_credit(context, credit, key_hints));
        let had_question = self.dialogs.question().is_some();
        self.dialogs.show(context, &mut self.requests);
        let mut free = FreeArea::new(context, !is_hidden);
        free.take_bottom(credit);
        if is_hidden {
            return self.panels.show_frame_rate(context, &mut free, session);
        }
        layout::anchored(context, "toolbar", Align2::LEFT_TOP, vec2(GAP, GAP), |ui| {
            theme::pill_frame().show(ui, |ui| {
                toolbar::show_buttons(
                    ui,
                    (&mut session.toggles, is_at_wheel),
                    &preferences.recent_files,
                    &mut self.requests,
                )
            });
        });
        if context.content_rect().width() > WIDE_WINDOW {
            layout::anchored(context, "status", Align2::RIGHT_TOP, vec2(GAP, GAP), |ui| {
                theme::pill_frame().show(ui, |ui| toolbar::show_status(ui, session));
            });
        }
        let viewport = Viewport::new(context, session.camera.view, is_mouse_captured);
        // The key that answers a question must not also reach the tool.
        if !had_question {
            self.tools.update(context, &viewport, session, &mut self.messages);
        }
        draw_closure_signs(&viewport, session);
        // No street is labelled while the pointer is over the interface, while a view labels what is pointed at, or
        // while the driver's display names the street.
        let is_labelled = session.follow_camera.is_some_and(|ride| ride.trip == TripId::USER)
            || [DebugView::Grid, DebugView::Pursuit].into_iter().any(|view| session.toggles.is_on(Toggle::Debug(view)));
        if !is_labelled && (viewport.pointer.is_some() || is_mouse_captured || context.pointer_hover_pos().is_none()) {
            self.street_label.show(context, &viewport, session);
        }
        let Self { panels, tools, messages, requests, key_labels, .. } = self;
        free.take_left(panels.show_left(&viewport, session, (preferences, key_labels), tools, messages, requests));
        panels.show_right(context, &mut free, session, requests);
        panels.show_frame_rate(context, &mut free, session);
        driving_hud::show(context, &mut free, session);
        Panels::show_help(context, &mut free, session, &flying_keys);
        messages.show(context, &mut free, session);
    }

    /// Tells the user about work on other threads that has failed since the last frame.
    fn report_background_errors(&mut self, session: &mut Session) {
        if let Some(error) = session.world.take_rebuild_error() {
            self.panels.revert_terrain_settings(session);
            self.messages.announce(format!("The land is left as it was: {error}"));
        }
        if let Some(error) = session.world.simulation_mut().take_edit_error() {
            session.undo.discard_rejected_steps(&session.world);
            self.dialogs.set_error("The edit was not made", error.to_string());
        }
        let warnings = session.world.simulation().road_warnings();
        if warnings != self.known_road_warnings {
            let new = warnings.iter().filter(|warning| !self.known_road_warnings.contains(warning));
            new.for_each(|warning| self.messages.announce(format!("Warning: {warning}")));
            self.known_road_warnings = warnings.to_vec();
        }
        if let Some(error) = session.world.pool().take_failure() {
            self.dialogs.set_error("A part of the world is left out", format!("{error:#}"));
        }
        if let Some(error) = session.shader_error.take() {
            log::error!("{error}");
            self.dialogs.set_error("The last good shaders stay in use", error);
        }
    }
}

/// Runs `show` as one egui pass, and tessellates the shapes that it paints.
pub(super) fn run_egui_pass(
    context: &Context,
    input: RawInput,
    mut show: impl FnMut(),
) -> (InterfaceFrame, PlatformOutput) {
    let output = context.run_ui(input, |_| show());
    let primitives = context.tessellate(output.shapes, output.pixels_per_point);
    let overlay =
        InterfaceFrame { primitives, textures: output.textures_delta, pixels_per_point: output.pixels_per_point };
    (overlay, output.platform_output)
}

/// Shows the attribution that OpenStreetMap's licence requires wherever a map is shown. It goes above the key hints if
/// it has no room beside them.
fn show_map_credit(context: &Context, credit: &str, key_hints: Option<Rect>) -> Rect {
    let last_area = context.memory(|memory| memory.area_rect(Id::unique("credit")));
    let is_crowded = key_hints.zip(last_area).is_some_and(|(hints, own)| hints.right() + GAP > own.left());
    let bottom = if is_crowded { KEY_HINTS_CLEARANCE } else { GAP };
    layout::anchored_click_through(context, "credit", Align2::RIGHT_BOTTOM, vec2(GAP, bottom), |ui| {
        theme::pill_frame().show(ui, |ui| ui.small(credit));
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_map_credit_keeps_clear_of_key_hints_of_any_width() {
        let (context, screen) = (theme::styled_context(), Rect::from_min_size(Pos2::ZERO, vec2(1000.0, 600.0)));
        for (width, is_beside) in [(400.0, true), (700.0, false), (980.0, false), (400.0, true)] {
            let hints = Align2::CENTER_BOTTOM.align_size_within_rect(vec2(width, 32.0), screen.shrink(GAP));
            let mut credit = Rect::NOTHING;
            for _ in 0..3 {
                let input = RawInput { screen_rect: Some(screen), ..Default::default() };
                run_egui_pass(&context, input, || {
                    credit = show_map_credit(&context, "© OpenStreetMap contributors", Some(hints))
                });
            }
            assert!(!credit.intersects(hints) && (credit.bottom() > hints.top()) == is_beside, "{credit} {hints}");
        }
    }
}
