//! What the window shows until it has a world to draw.

use egui::{Align2, Context, ProgressBar, RawInput, Rect, RichText, ViewportInfo, vec2};

use super::interface::run_egui_pass;
use super::theme;
use crate::render::InterfaceFrame;

const BAR_WIDTH_POINTS: f32 = 280.0;
/// The share of the bar that compiling the shaders fills. The time that the world takes is not known beforehand.
const SHADER_SHARE: f32 = 0.7;

pub(in crate::app) struct LoadingScreen(Context);

impl LoadingScreen {
    pub(in crate::app) fn new() -> Self {
        let context = theme::styled_context();
        context.global_style_mut(|style| style.animation_time = 0.0);
        Self(context)
    }

    /// Lays out the screen for a window of `size` pixels, `time_s` after it opened.
    pub(in crate::app) fn run(
        &self,
        size: [u32; 2],
        scale: f32,
        time_s: f32,
        [compiled, total]: [usize; 2],
    ) -> InterfaceFrame {
        let screen_rect = Some(Rect::from_min_size(Default::default(), vec2(size[0] as f32, size[1] as f32) / scale));
        let mut input = RawInput { screen_rect, ..Default::default() };
        input
            .viewports
            .insert(input.viewport_id, ViewportInfo { native_pixels_per_point: Some(scale), ..Default::default() });
        let text = match total {
            0 => "Making textures and trees".to_owned(),
            _ if compiled < total => format!("Compiling shaders: {compiled} of {total}"),
            _ => "Building the roads and their traffic".to_owned(),
        };
        let progress =
            SHADER_SHARE * compiled as f32 / total.max(1) as f32 + (1.0 - SHADER_SHARE) * time_s / (time_s + 3.0);
        let show = || {
            egui::Area::new(egui::Id::unique("loading")).anchor(Align2::CENTER_CENTER, vec2(0.0, 0.0)).show(
                &self.0,
                |ui| {
                    ui.set_width(BAR_WIDTH_POINTS);
                    ui.vertical_centered(|ui| {
                        ui.label(RichText::new("Switchback").size(30.0));
                        ui.add_space(10.0);
                        ui.add(ProgressBar::new(progress).desired_height(5.0).fill(theme::ACCENT));
                        ui.add_space(4.0);
                        ui.weak(&text);
                    });
                },
            );
        };
        run_egui_pass(&self.0, input, show).0
    }
}
