//! The small widgets from which the panels and the tools' cards are built.

use egui::{Align, FontId, Layout, RichText, Ui, vec2};

use super::layout::GAP;
use super::theme::{ACCENT, MUTED, TEXT, WIDGET_FILL};

/// Shows a card's title with a close button, and returns whether that button was clicked.
pub(super) fn title_bar(ui: &mut Ui, text: &str) -> bool {
    let row = ui.horizontal(|ui| {
        ui.heading(text);
        let close = egui::Button::new(RichText::new("×").size(17.0)).frame_when_inactive(false);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(close).on_hover_text("Close").clicked()).inner
    });
    row.inner
}

pub(super) fn section_heading(ui: &mut Ui, text: &str) {
    ui.add_space(3.0);
    ui.label(accent_text(&text.to_uppercase()).extra_letter_spacing(1.0).small());
}

pub(super) fn accent_text(text: &str) -> RichText {
    RichText::new(text).color(ACCENT)
}

/// Shows a line of small text that tells the user what to do next.
pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().color(MUTED));
}

/// Shows a setting's name on the left and its widget on the right.
pub(super) fn setting_row(ui: &mut Ui, name: &str, widget: impl egui::Widget, tooltip: &str) -> egui::Response {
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

/// Shows one row of an egui grid: a setting's name, and then its widgets.
pub(super) fn grid_row<T>(ui: &mut Ui, name: &str, tooltip: &str, widgets: impl FnOnce(&mut Ui) -> T) {
    ui.weak(name).on_hover_text(tooltip);
    ui.horizontal(widgets).response.on_hover_text(tooltip);
    ui.end_row();
}

/// Shows a name on the left and a read-only value on the right.
pub(super) fn value_row(ui: &mut Ui, name: &str, value: impl Into<String>, tooltip: &str) {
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

/// Shows rows of a name, a value and a tooltip in two columns, filling the left column first.
pub(super) fn value_columns<'a>(ui: &mut Ui, rows: impl IntoIterator<Item = (&'a str, String, &'a str)>) {
    let rows: Vec<_> = rows.into_iter().collect();
    let per_column = rows.len().div_ceil(2);
    ui.columns_const(|columns: &mut [Ui; 2]| {
        for (index, (name, value, tooltip)) in rows.into_iter().enumerate() {
            value_row(&mut columns[index / per_column], name, value, tooltip);
        }
    });
}

/// Draws each word of `keys` as a key of a keyboard.
pub(super) fn keycaps(ui: &mut Ui, keys: &str) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 3.0);
    for key in keys.split([' ', '+']) {
        let text = ui.painter().layout_no_wrap(key.to_owned(), FontId::monospace(11.5), TEXT);
        let (cap, _) = ui.allocate_exact_size(vec2(text.size().x + 11.0, 18.0), egui::Sense::hover());
        ui.painter().rect_filled(cap, 4, WIDGET_FILL.gamma_multiply(1.3));
        ui.painter().galley(cap.center() - text.size() / 2.0, text, TEXT);
    }
    ui.add_space(2.0);
    ui.spacing_mut().item_spacing.x = spacing;
}

/// Formats a count with commas between the thousands.
pub(super) fn format_count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}
