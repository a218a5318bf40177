//! Places the cards of the open panels and tools in three columns, and owns the panels that have state.

use egui::{Align2, Context, ScrollArea, Ui, vec2};

use super::map::{self, MapPanel};
use super::settings::SettingsPanel;
use super::terrain::TerrainPanel;
use super::{frame_timeline, help, light, profiler, traffic};
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::app::ui::layout::{self, GAP, KEY_HINTS_CLEARANCE, TOOLBAR_CLEARANCE};
use crate::app::ui::request::UserRequest;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::tools::Tools;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};

const LEFT_WIDTH_POINTS: f32 = 304.0;
const CENTRE_WIDTH_POINTS: f32 = 560.0;
/// The least width of the right column, which grows to fit the map.
const MIN_RIGHT_WIDTH_POINTS: f32 = 300.0;

pub(in crate::app::ui) struct Panels {
    terrain: TerrainPanel,
    settings: SettingsPanel,
    map: MapPanel,
}

impl Panels {
    pub(in crate::app::ui) fn new(session: &Session) -> Self {
        Self { terrain: TerrainPanel::new(session), settings: SettingsPanel::default(), map: MapPanel::default() }
    }

    /// Takes the flying direction for which the settings panel awaits a key, as an index into [`Preferences::keys`].
    pub(in crate::app::ui) fn take_direction_to_rebind(&mut self) -> Option<usize> {
        self.settings.take_direction_to_rebind()
    }

    /// Puts the terrain panel back to the world's settings, after the world has failed to rebuild with new ones.
    pub(in crate::app::ui) fn revert_terrain_settings(&mut self, session: &Session) {
        self.terrain.revert(session);
    }

    /// Shows the left column: the open tool's card, and the terrain, traffic, light and settings panels.
    pub(in crate::app::ui) fn show_left(
        &mut self,
        viewport: &Viewport,
        session: &mut Session,
        preferences: &mut Preferences,
        tools: &mut Tools,
        messages: &mut StatusMessages,
        requests: &mut Vec<UserRequest>,
    ) {
        let panels =
            [&Toggle::TOOLS[..], &[Toggle::Terrain, Toggle::Traffic, Toggle::Light, Toggle::Settings]].concat();
        let show_panel = |ui: &mut Ui, panel: Toggle, session: &mut Session| match panel {
            Toggle::Terrain => self.terrain.show(ui, session, messages),
            Toggle::Traffic => traffic::show(ui, viewport, session, messages),
            Toggle::Light => light::show(ui, session, messages),
            Toggle::Settings => self.settings.show(ui, preferences),
            tool => tools.show_card(ui, tool, session, messages, requests),
        };
        show_column(viewport.painter.ctx(), Align2::LEFT_TOP, LEFT_WIDTH_POINTS, &panels, session, show_panel);
        if !session.toggles.is_on(Toggle::Settings) {
            // Closing the settings panel ends its wait for a key.
            self.settings.take_direction_to_rebind();
        }
    }

    /// Shows the map and the profiler on the right, a frozen frame's timeline beside them, and the help in the centre.
    pub(in crate::app::ui) fn show_right_and_centre(
        &mut self,
        context: &Context,
        session: &mut Session,
        requests: &mut Vec<UserRequest>,
    ) {
        let map_width = if session.toggles.is_on(Toggle::Map) { map::side_points(context) } else { 0.0 };
        let width = map_width.max(MIN_RIGHT_WIDTH_POINTS);
        show_column(
            context,
            Align2::RIGHT_TOP,
            width,
            &[Toggle::Map, Toggle::Profiler],
            session,
            |ui, panel, session| {
                if panel == Toggle::Map { self.map.show(ui, session) } else { profiler::show(ui, session) }
            },
        );
        session.timeline.frozen.take_if(|frozen| {
            let mut is_closed = !session.toggles.is_on(Toggle::Profiler);
            layout::anchored(context, "timeline", Align2::LEFT_BOTTOM, vec2(GAP, KEY_HINTS_CLEARANCE), |ui| {
                theme::card_frame().show(ui, |ui| {
                    ui.set_width((context.content_rect().width() - width - 80.0).max(LEFT_WIDTH_POINTS));
                    is_closed |= frame_timeline::show(ui, frozen, requests);
                });
            });
            is_closed
        });
        show_column(context, Align2::CENTER_TOP, CENTRE_WIDTH_POINTS, &[Toggle::Help], session, |ui, _, session| {
            help::show(ui, session.placement());
        });
    }
}

/// Shows the open members of `panels` one under another, with a scroll bar if the window is too low for them.
fn show_column(
    context: &Context,
    anchor: Align2,
    width: f32,
    panels: &[Toggle],
    session: &mut Session,
    mut show_panel: impl FnMut(&mut Ui, Toggle, &mut Session),
) {
    let open: Vec<Toggle> = panels.iter().copied().filter(|&panel| session.toggles.is_on(panel)).collect();
    if open.is_empty() {
        return;
    }
    let height = (context.content_rect().height() - TOOLBAR_CLEARANCE - KEY_HINTS_CLEARANCE - 2.0 * GAP).max(1.0);
    layout::anchored(context, panels[0].info().label, anchor, vec2(GAP, TOOLBAR_CLEARANCE), |ui| {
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
    });
}
