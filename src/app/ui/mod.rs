//! The interface: a toolbar, a strip of keys, and a few cards pinned to the edges so that the view stays clear.

mod help;
mod incidents;
mod light;
mod map;
mod profiler;
mod street;
mod terrain;
mod theme;
mod toolbar;
mod traffic;

use std::time::{Duration, Instant};

use egui::{Align2, Context, Label, RichText, ScrollArea, Ui, vec2};

use self::map::MapPanel;
use self::street::StreetLabel;
use self::theme::{BELOW_TOOLBAR, GAP};
use super::session::Session;
use super::toggles::Toggle;
use crate::render::{DebugView, Overlay};
use crate::terrain::TerrainSettings;

const LOADING: &str = "Loading the land";
const NOTICE_TIME: Duration = Duration::from_secs(4);
/// Kept clear of panels, for the strip of keys.
const ABOVE_STRIP: f32 = 52.0;
const FILE_CARD_WIDTH: f32 = 460.0;

pub(super) struct Interface {
    pub context: Context,
    pub mouse_captured: bool,
    /// Where the mouse is now, which egui learns only at the next frame.
    pub pointer: egui::Pos2,
    pub wants_screenshot: bool,
    /// A file is being dragged over the window.
    pub file_hovers: bool,
    /// The name of a dropped file that is being opened.
    pub opening: Option<String>,
    /// Why a dropped file was not opened. It stays until it is closed.
    pub refusal: Option<String>,
    street: StreetLabel,
    map: MapPanel,
    original_terrain: TerrainSettings,
    /// As edited, which the land may not have caught up with.
    terrain: TerrainSettings,
    /// What the progress bar stands for while it shows.
    task: Option<&'static str>,
    notice: Option<(String, Instant)>,
    dropped_s: f64,
    fell_behind: Option<Instant>,
}

impl Interface {
    pub(super) fn new(session: &Session) -> Self {
        let terrain = session.world.scene().terrain.clone();
        Self {
            context: theme::context(),
            mouse_captured: false,
            pointer: egui::Pos2::ZERO,
            wants_screenshot: false,
            file_hovers: false,
            opening: None,
            refusal: None,
            street: StreetLabel::default(),
            map: MapPanel::default(),
            original_terrain: terrain.clone(),
            terrain,
            task: Some(LOADING),
            notice: None,
            dropped_s: 0.0,
            fell_behind: None,
        }
    }

    /// Shows a line for a few seconds.
    pub(super) fn announce(&mut self, message: String) {
        self.notice = Some((message, Instant::now()));
    }

    pub(super) fn run(&mut self, input: egui::RawInput, session: &mut Session) -> (Overlay, egui::PlatformOutput) {
        let context = self.context.clone();
        pass(&context, input, || self.show(&context, session))
    }

    /// What a picture of the view must carry, if anything.
    pub(super) fn credit_alone(&self, input: egui::RawInput, session: &Session) -> Option<Overlay> {
        session.world.scene().projection.map(|_| pass(&self.context, input, || credit(&self.context, false)).0)
    }

    /// The interface for a picture. Its cards take one pass to be measured and another to be placed.
    pub(super) fn still(&mut self, session: &mut Session, [width, height]: [u32; 2]) -> Overlay {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(width as f32, height as f32)));
        let mut pass = || self.run(egui::RawInput { screen_rect, ..Default::default() }, session).0;
        let mut overlay = pass();
        for later in [pass(), pass()] {
            overlay.textures.append(later.textures);
            overlay.primitives = later.primitives;
        }
        overlay
    }

    fn show(&mut self, context: &Context, session: &mut Session) {
        if let Some(error) = session.world.take_rebuild_error() {
            self.terrain = session.world.scene().terrain.clone();
            self.announce(format!("The land is left as it was: {error}"));
        }
        if session.world.scene().projection.is_some() {
            credit(context, !session.toggles.is_on(Toggle::HideInterface));
        }
        self.files(context);
        if session.toggles.is_on(Toggle::HideInterface) {
            return;
        }
        theme::pin(context, "toolbar", Align2::LEFT_TOP, vec2(GAP, GAP), |ui| {
            self.wants_screenshot |= theme::pill().show(ui, |ui| toolbar::buttons(ui, &mut session.toggles)).inner;
        });
        if context.content_rect().width() > 970.0 {
            theme::pin(context, "status", Align2::RIGHT_TOP, vec2(GAP, GAP), |ui| {
                theme::pill().show(ui, |ui| toolbar::status(ui, session));
            });
        }
        theme::pin(context, "keys", Align2::CENTER_BOTTOM, vec2(0.0, GAP), |ui| {
            theme::pill().show(ui, |ui| help::strip(ui, self.mouse_captured));
        });
        incidents::mark_closures(context, session);
        // A free mouse names what it points at, unless that is the interface.
        let pointer = context.pointer_hover_pos().filter(|_| !self.mouse_captured);
        if !pointer.is_some_and(|pointer| covers(context, pointer)) {
            self.street.show(context, session, pointer);
        }
        self.panels(context, session);
        self.messages(context, session);
    }

    /// Dragging, opening and refusing a file, which show even while the interface is hidden.
    fn files(&mut self, context: &Context) {
        let card = |name, content: &mut dyn FnMut(&mut Ui)| {
            theme::pin(context, name, Align2::CENTER_CENTER, vec2(0.0, 0.0), |ui| {
                theme::card().show(ui, |ui| {
                    ui.set_width(FILE_CARD_WIDTH);
                    content(ui);
                });
            });
        };
        let mut is_closed = self.opening.is_some() || context.input(|input| input.key_pressed(egui::Key::Escape));
        if self.file_hovers {
            card("file", &mut |ui| {
                drop(ui.vertical_centered(|ui| ui.heading("Drop a map, a scene or heights to open it")))
            });
        } else if let Some(name) = &self.opening {
            let heading = RichText::new(format!("Opening {name}")).heading();
            card("file", &mut |ui| {
                drop(ui.horizontal(|ui| (ui.spinner(), ui.add(Label::new(heading.clone()).truncate()))))
            });
        } else if let Some(cause) = &self.refusal {
            card("refusal", &mut |ui| {
                is_closed |= theme::title(ui, "The file was not opened");
                ui.label(RichText::new(cause).color(theme::ACCENT));
            });
        }
        self.refusal.take_if(|_| is_closed);
    }

    fn panels(&mut self, context: &Context, session: &mut Session) {
        let panels = [Toggle::Terrain, Toggle::Traffic, Toggle::Light];
        column(context, Align2::LEFT_TOP, 304.0, &panels, session, |ui, panel, session| {
            if panel == Toggle::Light {
                light::show(ui, session);
                if session.quality_wanted() != session.quality {
                    self.task = Some("Changing the quality");
                }
                return;
            }
            if panel == Toggle::Traffic {
                traffic::show(ui, session);
                if let Some(outcome) = incidents::show(ui, session) {
                    self.announce(outcome.into());
                }
                return;
            }
            let before = self.terrain.clone();
            terrain::show(ui, &mut self.terrain, &self.original_terrain);
            if self.terrain != before {
                session.world.set_terrain(self.terrain.clone());
                self.task = Some("Regenerating the land");
            }
        });
        let width = if session.toggles.is_on(Toggle::Map) { map::side(context).max(300.0) } else { 300.0 };
        column(context, Align2::RIGHT_TOP, width, &[Toggle::Map, Toggle::Profiler], session, |ui, panel, session| {
            if panel == Toggle::Map {
                return self.map.show(ui, session);
            }
            profiler::show(ui, &session.history, &session.counts(), &session.gpu.name());
        });
        column(context, Align2::CENTER_TOP, 560.0, &[Toggle::Help], session, |ui, _, session| {
            help::card(ui, session.placement());
        });
    }

    /// What is going on, stacked over the strip of keys.
    fn messages(&mut self, context: &Context, session: &Session) {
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
        if session.toggles.is_on(Toggle::Pause) {
            lines.push(RichText::new("Paused").color(theme::ACCENT));
        } else if self.fell_behind.is_some_and(|since| since.elapsed() < NOTICE_TIME) {
            let message = format!("Running behind: {:.1} s of simulated time dropped", session.dropped_s);
            lines.push(RichText::new(message).color(theme::ACCENT));
        }

        let mut bottom = ABOVE_STRIP;
        let mut stack = |name: &str, content: &dyn Fn(&mut Ui)| {
            theme::pin(context, name, Align2::CENTER_BOTTOM, vec2(0.0, bottom), |ui| {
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

fn pass(context: &Context, input: egui::RawInput, mut show: impl FnMut()) -> (Overlay, egui::PlatformOutput) {
    let output = context.run_ui(input, |_| show());
    let primitives = context.tessellate(output.shapes, output.pixels_per_point);
    (
        Overlay { primitives, textures: output.textures_delta, pixels_per_point: output.pixels_per_point },
        output.platform_output,
    )
}

/// Whether a place on the screen belongs to the interface, and not to the view.
pub(super) fn covers(context: &Context, place: egui::Pos2) -> bool {
    context.any_popup_open() || context.layer_id_at(place).is_some_and(|layer| layer.order != egui::Order::Background)
}

/// The licence asks for this wherever the map is shown.
fn credit(context: &Context, beside_strip: bool) {
    let bottom = if beside_strip && context.content_rect().width() < 1100.0 { ABOVE_STRIP } else { GAP };
    theme::pin(context, "credit", Align2::RIGHT_BOTTOM, vec2(GAP, bottom), |ui| {
        theme::pill().show(ui, |ui| ui.small("© OpenStreetMap contributors"));
    });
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
