//! The interface's colours and egui style: dark cards with one accent colour, the amber of road signs.

use egui::{Color32, Context, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, TextStyle, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 190, 70);
pub(super) const GREEN: Color32 = Color32::from_rgb(96, 214, 132);
pub(super) const RED: Color32 = Color32::from_rgb(246, 96, 84);
pub(super) const BLUE: Color32 = Color32::from_rgb(84, 178, 255);
pub(super) const TEXT: Color32 = Color32::from_rgb(238, 241, 245);
/// The colour of secondary text.
pub(super) const MUTED: Color32 = Color32::from_rgb(165, 174, 186);
const CARD_FILL: Color32 = Color32::from_rgba_premultiplied(17, 21, 27, 242);
pub(super) const WIDGET_FILL: Color32 = Color32::from_rgb(44, 51, 62);

/// Creates an egui context with the interface's fonts, spacing and colours.
pub(super) fn styled_context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    // egui times events by the frame that handles them, so on a slow GPU a quick click would count as a long press.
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
        (visuals.window_fill, visuals.window_stroke) = (CARD_FILL.to_opaque(), Stroke::new(1.0, WIDGET_FILL));
        visuals.menu_corner_radius = CornerRadius::same(8);
        visuals.extreme_bg_color = Color32::from_rgb(10, 13, 17);
        visuals.selection.bg_fill = Color32::from_rgb(128, 92, 28);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.weak_text_color = Some(MUTED);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, WIDGET_FILL);
        widgets.noninteractive.fg_stroke.color = TEXT;
        let highlight = Color32::from_rgb(66, 76, 92);
        for (state, fill) in [
            (&mut widgets.inactive, WIDGET_FILL),
            (&mut widgets.hovered, highlight),
            (&mut widgets.active, highlight),
            (&mut widgets.open, highlight),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, Stroke::NONE);
            (state.fg_stroke.color, state.corner_radius, state.expansion) = (TEXT, CornerRadius::same(5), 0.0);
        }
    });
    context
}

/// The background of a panel or a dialog.
pub(super) fn card_frame() -> Frame {
    let shadow = Shadow { offset: [0, 2], blur: 10, spread: 0, color: Color32::from_black_alpha(60) };
    Frame::new().fill(CARD_FILL).corner_radius(9).inner_margin(12).shadow(shadow)
}

/// The background of a card with a single line, such as the toolbar or a notice.
pub(super) fn pill_frame() -> Frame {
    card_frame().inner_margin(Margin::symmetric(12, 6))
}
