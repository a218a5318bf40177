//! The name of the street that the mouse points at or, while it looks, of the one in the middle of the view.

use egui::{Align2, Context, RichText, vec2};

use super::lens::Lens;
use super::theme;
use crate::app::session::Session;
use crate::render::Camera;
use crate::roads::network::Link;

/// Beside the carriageway: a fixed margin, and more with distance, where a street is a few pixels wide.
const MARGIN_M: f64 = 4.0;
const MARGIN_RAD: f64 = 0.008;
/// Clear of the mouse's arrow.
const FROM_POINTER: egui::Vec2 = vec2(16.0, 18.0);

#[derive(Default)]
pub(super) struct StreetLabel {
    /// The line of sight that was last searched along.
    sight: Option<Camera>,
    /// Its name, and its speed limit.
    found: Option<(String, f32)>,
}

impl StreetLabel {
    pub(super) fn show(&mut self, context: &Context, lens: &Lens, session: &Session) {
        let (pointer, sight) =
            (lens.pointer, lens.sight_through(lens.pointer.unwrap_or(context.content_rect().center())));
        if self.sight.replace(sight) != Some(sight) {
            self.found = link_along(session, sight).and_then(|link| Some((link.name.clone()?, link.speed_limit_m_s)));
        }
        let Some((name, limit_m_s)) = &self.found else { return };
        let area = egui::Area::new(egui::Id::unique("street")).interactable(false).fade_in(false);
        let area = match pointer {
            Some(pointer) => area.fixed_pos(pointer + FROM_POINTER),
            None => area.anchor(Align2::CENTER_TOP, vec2(0.0, theme::BELOW_TOOLBAR)),
        };
        area.order(egui::Order::Background).show(context, |ui| {
            theme::pill().show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(RichText::new(name).strong());
                    ui.weak(as_signed(*limit_m_s));
                });
            });
        });
    }
}

/// In miles an hour if it is a round number only in those.
fn as_signed(limit_m_s: f32) -> String {
    let (km_h, mph) = (limit_m_s * 3.6, limit_m_s / 0.447_04);
    let is_round = |speed: f32| (speed - (speed / 5.0).round() * 5.0).abs() < 0.01;
    if is_round(mph) && !is_round(km_h) { format!("{mph:.0} mph") } else { format!("{km_h:.0} km/h") }
}

fn link_along(session: &Session, sight: Camera) -> Option<&Link> {
    let place = sight.gaze_hit(session.world.ground())?;
    let margin_m = MARGIN_M + MARGIN_RAD * sight.position.truncate().distance(place);
    let is_in_reach = |link: &&Link| {
        link.centre.first().truncate().distance(place) < link.centre.length_m() + link.half_width_m(0) + margin_m
    };
    let links = session.world.network().links.iter().filter(is_in_reach);
    let beside = links.map(|link| (link.centre.nearest(place).1 - link.half_width_m(0), link));
    beside.filter(|&(beside_m, _)| beside_m < margin_m).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, link)| link)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_limit_reads_as_its_sign_does() {
        let limits = [80.0, 80.467, 48.28, 7.0].map(|km_h| super::as_signed(km_h / 3.6));
        assert_eq!(limits, ["80 km/h", "50 mph", "30 mph", "7 km/h"]);
    }
}
