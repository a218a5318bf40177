//! Where the cards of the open panels and tools go.

use egui::{Align2, Context, ScrollArea, Ui, vec2};

use super::lens::Lens;
use super::theme::{self, BELOW_TOOLBAR, GAP};
use super::{ABOVE_STRIP, Interface, help, incidents, light, map, profiler, settings, terrain, timeline, traffic};
use crate::app::session::Session;
use crate::app::toggles::Toggle;

const COLUMN_WIDTH: f32 = 304.0;

impl Interface {
    fn left_panel(&mut self, ui: &mut Ui, panel: Toggle, lens: &Lens, session: &mut Session) {
        match panel {
            Toggle::Edit => self.editor.card(ui, session, &mut self.requests),
            Toggle::Inspect => self.inspector.card(ui, session),
            Toggle::Route => self.route.card(ui),
            Toggle::Settings => settings::show(ui, &mut self.preferences, &mut self.rebinding),
            Toggle::Light => {
                light::show(ui, session);
                if session.quality_wanted() != session.quality {
                    self.task = Some("Changing the quality");
                }
            }
            Toggle::Traffic => {
                traffic::show(ui, session);
                if let Some(outcome) = incidents::show(ui, lens, session) {
                    self.announce(outcome.into());
                }
                egui::CollapsingHeader::new("Plots")
                    .default_open(true)
                    .show_unindented(ui, |ui| traffic::trends(ui, session));
                egui::CollapsingHeader::new("Driving").show_unindented(ui, |ui| traffic::driving(ui, session));
            }
            _ => {
                let before = self.terrain.clone();
                terrain::show(ui, &mut self.terrain, &self.original_terrain);
                if self.terrain != before {
                    session.world.set_terrain(self.terrain.clone());
                    self.task = Some("Regenerating the land");
                }
            }
        }
    }

    pub(super) fn panels(&mut self, context: &Context, lens: &Lens, session: &mut Session) {
        let panels =
            [&Toggle::TOOLS[..], &[Toggle::Terrain, Toggle::Traffic, Toggle::Light, Toggle::Settings]].concat();
        column(context, Align2::LEFT_TOP, COLUMN_WIDTH, &panels, session, |ui, panel, session| {
            self.left_panel(ui, panel, lens, session)
        });
        self.rebinding.take_if(|_| !session.toggles.is_on(Toggle::Settings));
        let width = if session.toggles.is_on(Toggle::Map) { map::side(context).max(300.0) } else { 300.0 };
        column(context, Align2::RIGHT_TOP, width, &[Toggle::Map, Toggle::Profiler], session, |ui, panel, session| {
            if panel == Toggle::Map {
                return self.map.show(ui, session);
            }
            if profiler::show(ui, &session.history, &session.counts(), &session.gpu.name()) {
                session.timeline.freeze();
            }
        });
        session.timeline.frozen.take_if(|frozen| {
            let mut is_closed = !session.toggles.is_on(Toggle::Profiler);
            theme::pin(context, "timeline", Align2::LEFT_BOTTOM, vec2(GAP, ABOVE_STRIP), |ui| {
                theme::card().show(ui, |ui| {
                    ui.set_width((context.content_rect().width() - width - 80.0).max(COLUMN_WIDTH));
                    is_closed |= timeline::show(ui, frozen, &mut self.requests);
                });
            });
            is_closed
        });
        column(context, Align2::CENTER_TOP, 560.0, &[Toggle::Help], session, |ui, _, session| {
            help::card(ui, session.placement());
        });
    }
}

/// The cards of those panels that are open, one under another, scrolling if the window is too low for them.
fn column(
    context: &Context,
    anchor: Align2,
    width: f32,
    panels: &[Toggle],
    session: &mut Session,
    mut content: impl FnMut(&mut Ui, Toggle, &mut Session),
) {
    let open: Vec<Toggle> = panels.iter().copied().filter(|&panel| session.toggles.is_on(panel)).collect();
    if open.is_empty() {
        return;
    }
    let height = (context.content_rect().height() - BELOW_TOOLBAR - ABOVE_STRIP - 2.0 * GAP).max(1.0);
    theme::pin(context, panels[0].entry().label, anchor, vec2(GAP, BELOW_TOOLBAR), |ui| {
        theme::card().show(ui, |ui| {
            ui.set_width(width);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                for (index, &panel) in open.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    if theme::title(ui, panel.entry().label) {
                        session.toggles.flip(panel);
                    }
                    ui.scope(|ui| content(ui, panel, session));
                }
            });
        });
    });
}
