//! Places the cards of the open panels and tools round the edges of the view, and owns the panels that have state.

use egui::{Align2, Context, Rect, ScrollArea, Ui, vec2};

use super::map::{self, MapPanel};
use super::profiler::ProfilerPanel;
use super::settings::SettingsPanel;
use super::terrain::TerrainPanel;
use super::{bookmarks, explorers, help, light, traffic};
use crate::app::key_labels::KeyLabels;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::app::ui::layout::{self, FreeArea, GAP, KEY_HINTS_CLEARANCE, TOOLBAR_CLEARANCE};
use crate::app::ui::request::UserRequest;
use crate::app::ui::retained_ui::RetainedUi;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::tools::Tools;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};
use crate::render::DebugView;

const LEFT_WIDTH_POINTS: f32 = 304.0;
const CENTRE_WIDTH_POINTS: f32 = 740.0;
/// The least width of the right column, which grows to fit the map.
const MIN_RIGHT_WIDTH_POINTS: f32 = 300.0;
/// These panels do nothing outside their cards, so they need not be laid out in every frame.
const RETAINABLE: [Toggle; 3] = [Toggle::Debug(DebugView::Grid), Toggle::Debug(DebugView::Chunks), Toggle::Profiler];
const VIEW_CARD_REFRESH_S: f64 = 0.125;

pub(in crate::app::ui) struct Panels {
    terrain: TerrainPanel,
    settings: SettingsPanel,
    map: MapPanel,
    profiler: ProfilerPanel,
    left_column: RetainedUi,
    right_column: RetainedUi,
}

impl Panels {
    pub(in crate::app::ui) fn new(session: &Session) -> Self {
        Self {
            terrain: TerrainPanel::new(session),
            settings: SettingsPanel::default(),
            map: MapPanel::default(),
            profiler: ProfilerPanel::default(),
            left_column: RetainedUi::new(VIEW_CARD_REFRESH_S),
            right_column: RetainedUi::new(ProfilerPanel::REFRESH_INTERVAL.as_secs_f64()),
        }
    }

    /// Takes the flying direction for which the settings panel awaits a key, as an index into [`Preferences::keys`].
    pub(in crate::app::ui) fn take_direction_to_rebind(&mut self) -> Option<usize> {
        self.settings.take_direction_to_rebind()
    }

    /// Puts the terrain panel back to the world's settings, after the world has failed to rebuild with new ones.
    pub(in crate::app::ui) fn revert_terrain_settings(&mut self, session: &Session) {
        self.terrain.revert(session);
    }

    /// Shows the left column: the open tool's card, the debug views' cards, and the panels of settings. Returns the
    /// area that it covers, if anything in it is open.
    pub(in crate::app::ui) fn show_left(
        &mut self,
        viewport: &Viewport,
        session: &mut Session,
        (preferences, labels): (&mut Preferences, &KeyLabels),
        tools: &mut Tools,
        messages: &mut StatusMessages,
        requests: &mut Vec<UserRequest>,
    ) -> Option<Rect> {
        let settings = [Toggle::Terrain, Toggle::Traffic, Toggle::Light, Toggle::Bookmarks, Toggle::Settings];
        let panels = [&Toggle::TOOLS[..], &Toggle::VIEWS_WITH_CARDS, &settings].concat();
        if !session.toggles.is_on(Toggle::Settings) {
            // Closing the settings panel ends its wait for a key.
            self.settings.take_direction_to_rebind();
        }
        if session.toggles.is_on(Toggle::Debug(DebugView::Grid)) {
            explorers::hash_grid::choose_and_label_sample(viewport, session);
        }
        if session.toggles.is_on(Toggle::Debug(DebugView::Chunks)) {
            explorers::chunks::label_chunk(viewport, session);
        }
        let show_panel = |ui: &mut Ui, panel: Toggle, session: &mut Session| match panel {
            Toggle::Debug(DebugView::Grid) => explorers::hash_grid::show(ui, session),
            Toggle::Debug(DebugView::Pursuit) => explorers::pursuit::show(ui, viewport, session),
            Toggle::Debug(DebugView::Chunks) => explorers::chunks::show(ui, session),
            Toggle::Terrain => self.terrain.show(ui, session, messages),
            Toggle::Traffic => traffic::show(ui, viewport, session, messages),
            Toggle::Light => light::show(ui, session, preferences, messages),
            Toggle::Bookmarks => bookmarks::show(ui, session),
            Toggle::Settings => self.settings.show(ui, preferences, labels),
            tool => tools.show_card(ui, tool, session, messages, requests),
        };
        show_column(
            viewport.painter.ctx(),
            (Align2::LEFT_TOP, LEFT_WIDTH_POINTS),
            &mut self.left_column,
            &panels,
            session,
            show_panel,
        )
    }

    /// Shows the map and the profiler on the right, and a frozen frame's timeline at the bottom of what is then free.
    pub(in crate::app::ui) fn show_right(
        &mut self,
        context: &Context,
        free: &mut FreeArea,
        session: &mut Session,
        requests: &mut Vec<UserRequest>,
    ) {
        let map_width = if session.toggles.is_on(Toggle::Map) { map::side_points(context) } else { 0.0 };
        let (width, panels) = (map_width.max(MIN_RIGHT_WIDTH_POINTS), [Toggle::Map, Toggle::Profiler]);
        free.take_right(show_column(
            context,
            (Align2::RIGHT_TOP, width),
            &mut self.right_column,
            &panels,
            session,
            |ui, panel, session| {
                if panel == Toggle::Map { self.map.show(ui, session) } else { self.profiler.show(ui, session) }
            },
        ));
        if session.profiler.capture.is_some() {
            let frame = theme::card_frame();
            let width = (free.rect().width() - frame.total_margin().sum().x).max(LEFT_WIDTH_POINTS);
            free.stack(context, "timeline", Align2::CENTER_BOTTOM, true, |ui| {
                frame.show(ui, |ui| {
                    ui.set_width(width);
                    self.profiler.show_timeline(ui, &mut session.profiler, requests);
                });
            });
        }
    }

    pub(in crate::app::ui) fn show_frame_rate(&mut self, context: &Context, free: &mut FreeArea, session: &Session) {
        if session.toggles.is_on(Toggle::FrameRate) {
            free.stack(context, "frame rate", Align2::RIGHT_TOP, false, |ui| {
                theme::pill_frame().show(ui, |ui| self.profiler.show_overlay(ui, session));
            });
        }
    }

    /// Shows the help in the middle, over anything else.
    pub(in crate::app::ui) fn show_help(
        context: &Context,
        free: &mut FreeArea,
        session: &mut Session,
        flying_keys: &str,
    ) {
        free.take_top(show_column(
            context,
            (Align2::CENTER_TOP, CENTRE_WIDTH_POINTS),
            &mut RetainedUi::new(0.0),
            &[Toggle::Help],
            session,
            |ui, _, session| {
                ui.ctx().move_to_top(ui.layer_id());
                help::show(ui, session.placement(), flying_keys);
            },
        ));
    }
}

/// Shows the open members of `panels` one under another, with a scroll bar if the window is too low for them.
fn show_column(
    context: &Context,
    (anchor, width): (Align2, f32),
    retained: &mut RetainedUi,
    panels: &[Toggle],
    session: &mut Session,
    mut show_panel: impl FnMut(&mut Ui, Toggle, &mut Session),
) -> Option<Rect> {
    let open: Vec<Toggle> = panels.iter().copied().filter(|&panel| session.toggles.is_on(panel)).collect();
    if open.is_empty() {
        return None;
    }
    let height = (context.content_rect().height() - TOOLBAR_CLEARANCE - KEY_HINTS_CLEARANCE - 2.0 * GAP).max(1.0);
    let mut show_card = |ui: &mut Ui| {
        theme::card_frame().show(ui, |ui| {
            ui.set_width(width);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                for (index, &panel) in open.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    if widgets::title_bar(ui, panel.info().label) {
                        session.toggles.flip(panel);
                    }
                    ui.scope(|ui| show_panel(ui, panel, session));
                }
            });
        });
    };
    Some(layout::anchored(context, panels[0].info().label, anchor, vec2(GAP, TOOLBAR_CLEARANCE), |ui| {
        if open.iter().all(|panel| RETAINABLE.contains(panel)) { retained.show(ui, show_card) } else { show_card(ui) }
    }))
}
