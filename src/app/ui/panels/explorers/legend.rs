//! The legends that say what a debug view's colours mean.

use egui::text::LayoutJob;
use egui::{Color32, FontId, TextFormat, Ui};

use crate::app::ui::theme;
use crate::render::MarkColour;

pub(super) fn colour_of(mark: MarkColour) -> Color32 {
    let [red, green, blue, _] = mark.rgba();
    Color32::from_rgb(red, green, blue)
}

/// Shows a swatch and a meaning on each line.
pub(super) fn show_legend<'a>(ui: &mut Ui, entries: impl IntoIterator<Item = (MarkColour, &'a str)>) {
    let (mut text, font_id) = (LayoutJob::default(), FontId::proportional(12.0));
    for (index, (colour, meaning)) in entries.into_iter().enumerate() {
        let plain = TextFormat { font_id: font_id.clone(), color: theme::TEXT, ..Default::default() };
        text.append(if index == 0 { "" } else { "\n" }, 0.0, plain.clone());
        text.append(
            "\u{A0}\u{A0}\u{A0}",
            0.0,
            TextFormat { background: colour_of(colour), expand_bg: -1.5, ..plain.clone() },
        );
        text.append(meaning, 5.0, plain);
    }
    ui.label(text);
}
