//! The interface: a toolbar, a strip of keys, and a few cards pinned to the edges so that the view stays clear.

mod dialogs;
mod editor;
mod help;
mod incidents;
mod inspector;
mod lens;
mod light;
mod map;
mod messages;
mod panels;
mod plot;
mod profiler;
mod search;
mod settings;
mod street;
mod terrain;
mod theme;
mod timeline;
mod toolbar;
mod traffic;

use std::time::Instant;

use egui::{Align2, Context, vec2};

pub(super) use self::dialogs::{Answer, Question};
use self::editor::Editor;
use self::inspector::Inspector;
use self::lens::Lens;
use self::map::MapPanel;
use self::search::RouteTool;
use self::street::StreetLabel;
use self::theme::GAP;
use super::preferences::Preferences;
use super::session::Session;
use super::toggles::Toggle;
use crate::formats::MAP_CREDIT;
use crate::render::Overlay;
use crate::terrain::TerrainSettings;

const LOADING: &str = "Loading the land";
/// Kept clear of panels, for the strip of keys.
const ABOVE_STRIP: f32 = 52.0;
/// A window wider than this has room for the status beside the toolbar, and for the credit beside the keys.
const WIDE: f32 = 1100.0;

/// What a key or a button asks of the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Request {
    Screenshot,
    Trace,
    Step,
    Undo,
    Redo,
    Save,
    Quit,
    Answer(Question, Answer),
}

pub(super) struct Interface {
    pub context: Context,
    pub mouse_captured: bool,
    /// Where the mouse is now, which egui learns only at the next frame.
    pub pointer: egui::Pos2,
    pub requests: Vec<Request>,
    pub question: Option<Question>,
    pub preferences: Preferences,
    /// The direction that the next key pressed will fly in.
    pub rebinding: Option<usize>,
    /// A file is being dragged over the window.
    pub file_hovers: bool,
    /// The name of a dropped file that is being opened.
    pub opening: Option<String>,
    /// What failed, and why. It stays until it is closed.
    pub refusal: Option<(&'static str, String)>,
    editor: Editor,
    inspector: Inspector,
    route: RouteTool,
    street: StreetLabel,
    map: MapPanel,
    original_terrain: TerrainSettings,
    /// As edited, which the land may not have caught up with.
    terrain: TerrainSettings,
    /// What the progress bar stands for while it shows.
    pub task: Option<&'static str>,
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
            requests: Vec::new(),
            question: None,
            preferences: Preferences::default(),
            rebinding: None,
            editor: Editor::default(),
            inspector: Inspector::default(),
            route: RouteTool::default(),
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
        if let Some(error) = session.world.take_edit_error() {
            session.undo.forget_refused(&session.world);
            self.refusal = Some(("The edit was not made", error.to_string()));
        }
        if let Some(error) = session.world.pool().take_failure() {
            self.refusal = Some(("A part of the world is left out", format!("{error:#}")));
        }
        if let Some(error) = session.shader_error.take() {
            log::error!("{error}");
            self.refusal = Some(("The last good shaders stay in use", error));
        }
        if session.world.scene().projection.is_some() {
            credit(context, !session.toggles.is_on(Toggle::HideInterface));
        }
        // The key that answers a question is not for the tool too.
        let was_asking = self.question.is_some();
        self.dialogs(context);
        if session.toggles.is_on(Toggle::HideInterface) {
            return;
        }
        theme::pin(context, "toolbar", Align2::LEFT_TOP, vec2(GAP, GAP), |ui| {
            theme::pill().show(ui, |ui| toolbar::buttons(ui, &mut session.toggles, &mut self.requests));
        });
        if context.content_rect().width() > WIDE {
            theme::pin(context, "status", Align2::RIGHT_TOP, vec2(GAP, GAP), |ui| {
                theme::pill().show(ui, |ui| toolbar::status(ui, session));
            });
        }
        theme::pin(context, "keys", Align2::CENTER_BOTTOM, vec2(0.0, GAP), |ui| {
            theme::pill().show(ui, |ui| help::strip(ui, self.mouse_captured, session.toggles.tool().is_some()));
        });
        let lens = Lens::new(context, session, !self.mouse_captured);
        if !was_asking {
            self.tool(context, &lens, session);
        }
        incidents::mark_closures(&lens, session);
        // A free mouse names what it points at, unless that is the interface.
        if lens.pointer.is_some() || self.mouse_captured || context.pointer_hover_pos().is_none() {
            self.street.show(context, &lens, session);
        }
        self.panels(context, &lens, session);
        self.messages(context, session);
    }

    fn tool(&mut self, context: &Context, lens: &Lens, session: &mut Session) {
        let mut notice = self.editor.notice.take();
        match session.toggles.tool() {
            Some(Toggle::Edit) => self.editor.work(context, lens, session),
            Some(Toggle::Inspect) => notice = self.inspector.work(context, lens, session),
            Some(Toggle::Route) => self.route.work(context, lens, session),
            _ => {}
        }
        notice.into_iter().for_each(|notice| self.announce(notice));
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
    let bottom = if beside_strip && context.content_rect().width() < WIDE { ABOVE_STRIP } else { GAP };
    theme::pin_note(context, "credit", Align2::RIGHT_BOTTOM, vec2(GAP, bottom), |ui| {
        theme::pill().show(ui, |ui| ui.small(MAP_CREDIT));
    });
}
