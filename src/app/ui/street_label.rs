//! The label that names the street under the pointer or, while the mouse is captured, in the middle of the view.

use egui::{Align2, Context, RichText, vec2};

use super::layout::TOOLBAR_CLEARANCE;
use super::picking::link_under_ray;
use super::theme;
use super::viewport::Viewport;
use crate::app::session::Session;
use crate::render::Camera;

/// The label's offset from the pointer in egui points, which keeps it clear of the pointer's arrow.
const POINTER_OFFSET: egui::Vec2 = vec2(16.0, 18.0);

/// A search costs as much as drawing a frame, so a ray that keeps moving is followed only once in this many frames.
const FRAMES_PER_SEARCH: u32 = 6;

#[derive(Default)]
pub(super) struct StreetLabel {
    /// The ray of the latest search for a street. The search is repeated only when the ray changes.
    last_ray: Option<Camera>,
    previous_frames_ray: Option<Camera>,
    frames_since_search: u32,
    /// The name of the street that was found, and its speed limit in metres a second.
    street: Option<(String, f32)>,
}

impl StreetLabel {
    pub(super) fn show(&mut self, context: &Context, viewport: &Viewport, session: &Session) {
        let (pointer, ray) =
            (viewport.pointer, viewport.ray_through(viewport.pointer.unwrap_or(context.content_rect().center())));
        let is_still = self.previous_frames_ray.replace(ray) == Some(ray);
        self.frames_since_search = self.frames_since_search.saturating_add(1);
        if (is_still || self.frames_since_search >= FRAMES_PER_SEARCH) && self.last_ray.replace(ray) != Some(ray) {
            self.frames_since_search = 0;
            self.street = link_under_ray(session, ray)
                .and_then(|link| Some((link.display_name()?.to_owned(), link.speed_limit_m_s)));
        }
        let Some((name, limit_m_s)) = &self.street else { return };
        let area = egui::Area::new(egui::Id::unique("street")).interactable(false).fade_in(false);
        let area = match pointer {
            Some(pointer) => area.fixed_pos(pointer + POINTER_OFFSET),
            None => area.anchor(Align2::CENTER_TOP, vec2(0.0, TOOLBAR_CLEARANCE)),
        };
        area.order(egui::Order::Background).show(context, |ui| {
            theme::pill_frame().show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(RichText::new(name).strong());
                    ui.weak(format_speed_limit(*limit_m_s));
                });
            });
        });
    }
}

/// Formats a speed limit in mph if it is a round number only in mph, and otherwise in km/h.
fn format_speed_limit(limit_m_s: f32) -> String {
    let (km_h, mph) = (limit_m_s * 3.6, limit_m_s / 0.447_04);
    let is_round = |speed: f32| (speed - (speed / 5.0).round() * 5.0).abs() < 0.01;
    if is_round(mph) && !is_round(km_h) { format!("{mph:.0} mph") } else { format!("{km_h:.0} km/h") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_speed_limit_is_shown_in_the_unit_in_which_it_is_round() {
        let limits = [80.0, 80.467, 48.28, 7.0].map(|km_h| super::format_speed_limit(km_h / 3.6));
        assert_eq!(limits, ["80 km/h", "50 mph", "30 mph", "7 km/h"]);
    }
}
