//! The look of the interface: dark cards with one accent, the amber of road signs.

use egui::{Align, Align2, Color32, Context, CornerRadius, FontId, Frame, Layout, Margin, RichText, Shadow, Stroke};
use egui::{TextStyle, Ui, Vec2, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 190, 70);
pub(super) const GOOD: Color32 = Color32::from_rgb(96, 214, 132);
pub(super) const BAD: Color32 = Color32::from_rgb(246, 96, 84);
pub(super) const ROUTE: Color32 = Color32::from_rgb(84, 178, 255);
pub(super) const TEXT: Color32 = Color32::from_rgb(238, 241, 245);
pub(super) const MUTED: Color32 = Color32::from_rgb(165, 174, 186);
const CARD: Color32 = Color32::from_rgba_premultiplied(17, 21, 27, 242);
pub(super) const WELL: Color32 = Color32::from_rgb(44, 51, 62);
const PALETTE: [u32; 8] = [0x5AB0F0, 0xFFBE46, 0x6FD08C, 0xF07868, 0xB894F0, 0x52D0CC, 0xE890C0, 0xB8C060];
/// Between cards, and from the window's edge.
pub(super) const GAP: f32 = 10.0;
/// The top of the panels, under the toolbar.
pub(super) const BELOW_TOOLBAR: f32 = 54.0;

pub(super) fn context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    // Events are timed by the frame that takes them, so on a slow GPU a quick click would seem too long to count.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, FontId::proportional(13.5)),
            (TextStyle::Button, FontId::proportional(13.5)),
            (TextStyle::Small, FontId::proportional(11.5)),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(11.5)),
        ]);
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.slider_rail_height = 4.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.3;

        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.window_stroke) = (CARD.to_opaque(), Stroke::new(1.0, WELL));
        visuals.menu_corner_radius = CornerRadius::same(8);
        visuals.extreme_bg_color = Color32::from_rgb(10, 13, 17);
        visuals.selection.bg_fill = Color32::from_rgb(128, 92, 28);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.weak_text_color = Some(MUTED);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, WELL);
        widgets.noninteractive.fg_stroke.color = TEXT;
        let lit = Color32::from_rgb(66, 76, 92);
        for (state, fill) in [
            (&mut widgets.inactive, WELL),
            (&mut widgets.hovered, lit),
            (&mut widgets.active, lit),
            (&mut widgets.open, lit),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, Stroke::NONE);
            (state.fg_stroke.color, state.corner_radius, state.expansion) = (TEXT, CornerRadius::same(5), 0.0);
        }
    });
    context
}

/// Of one of several things that are plotted together.
pub(super) fn series_colour(index: usize) -> Color32 {
    let [_, red, green, blue] = PALETTE[index % PALETTE.len()].to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(super) fn card() -> Frame {
    let shadow = Shadow { offset: [0, 2], blur: 10, spread: 0, color: Color32::from_black_alpha(60) };
    Frame::new().fill(CARD).corner_radius(9).inner_margin(12).shadow(shadow)
}

/// A card of one line.
pub(super) fn pill() -> Frame {
    card().inner_margin(Margin::symmetric(12, 6))
}

/// Pins content to an edge or a corner of the view, `inset` from it.
pub(super) fn pin(context: &Context, name: &str, anchor: Align2, inset: Vec2, content: impl FnOnce(&mut Ui)) {
    pinned(name, anchor, inset).show(context, content);
}

/// The same for what comes unasked and is only read, so that a click meant for the view still reaches it.
pub(super) fn pin_note(context: &Context, name: &str, anchor: Align2, inset: Vec2, content: impl FnOnce(&mut Ui)) {
    pinned(name, anchor, inset).interactable(false).show(context, content);
}

fn pinned(name: &str, anchor: Align2, inset: Vec2) -> egui::Area {
    egui::Area::new(egui::Id::unique(name)).anchor(anchor, -anchor.to_sign() * inset).fade_in(false)
}

/// A card's title. Returns whether its close button was clicked.
pub(super) fn title(ui: &mut Ui, text: &str) -> bool {
    let row = ui.horizontal(|ui| {
        ui.heading(text);
        let close = egui::Button::new(RichText::new("×").size(17.0)).frame_when_inactive(false);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(close).on_hover_text("Close").clicked()).inner
    });
    row.inner
}

pub(super) fn section(ui: &mut Ui, text: &str) {
    ui.add_space(3.0);
    ui.label(caption(&text.to_uppercase()).extra_letter_spacing(1.0).small());
}

pub(super) fn caption(text: &str) -> RichText {
    RichText::new(text).color(ACCENT)
}

/// What to do next.
pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().color(MUTED));
}

/// A name on the left and what sets it on the right.
pub(super) fn setting(ui: &mut Ui, name: &str, widget: impl egui::Widget, tooltip: &str) -> egui::Response {
    let row = ui.horizontal(|ui| {
        ui.weak(name).on_hover_text(tooltip);
        let right = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(GAP / 2.0);
            ui.add(widget).on_hover_text(tooltip)
        });
        right.inner
    });
    row.inner
}

/// A row of a grid: a name, and the widgets that set it.
pub(super) fn row<T>(ui: &mut Ui, name: &str, tooltip: &str, widgets: impl FnOnce(&mut Ui) -> T) {
    ui.weak(name).on_hover_text(tooltip);
    ui.horizontal(widgets).response.on_hover_text(tooltip);
    ui.end_row();
}

/// A name on the left and a value on the right.
pub(super) fn fact(ui: &mut Ui, name: &str, value: impl Into<String>, tooltip: &str) {
    ui.spacing_mut().item_spacing = vec2(8.0, 1.0);
    let row = ui.horizontal(|ui| {
        ui.weak(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(GAP / 2.0);
            ui.add(egui::Label::new(value.into()).truncate());
        });
    });
    row.response.on_hover_text(tooltip);
}

/// Each a name, a value and a tooltip, down the left column and then the right.
pub(super) fn two_columns_of_facts<const N: usize>(ui: &mut Ui, facts: [(&str, String, &str); N]) {
    ui.columns_const(|columns: &mut [Ui; 2]| {
        for (index, (name, value, tooltip)) in facts.into_iter().enumerate() {
            fact(&mut columns[index / N.div_ceil(2)], name, value, tooltip);
        }
    });
}

/// Draws each word as a key of the keyboard.
pub(super) fn keycaps(ui: &mut Ui, keys: &str) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 3.0);
    for key in keys.split([' ', '+']) {
        let text = ui.painter().layout_no_wrap(key.to_owned(), FontId::monospace(11.5), TEXT);
        let (cap, _) = ui.allocate_exact_size(vec2(text.size().x + 11.0, 18.0), egui::Sense::hover());
        ui.painter().rect_filled(cap, 4, WELL.gamma_multiply(1.3));
        ui.painter().galley(cap.center() - text.size() / 2.0, text, TEXT);
    }
    ui.add_space(2.0);
    ui.spacing_mut().item_spacing.x = spacing;
}

/// With commas between thousands.
pub(super) fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}
