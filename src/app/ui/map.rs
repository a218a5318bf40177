//! The map panel: relief, roads and names round the camera. A click flies there.

use std::sync::{Arc, Weak};

use egui::{
    Align2, Color32, ColorImage, FontId, Painter, Pos2, Rect, Sense, Shape, Stroke, TextureHandle, Ui, pos2, vec2,
};
use glam::DVec2;

use super::theme;
use crate::app::session::Session;
use crate::terrain::ChunkKey;
use crate::world::chart::Chart;
use crate::world::pool::Task;
use crate::world::townscape::Townscape;
use crate::worldgen::{Place, Rank};

const SIDE: std::ops::RangeInclusive<f32> = 240.0..=380.0;
/// The window's height that the toolbar, the strip of keys and the rest of the card take.
const SURROUND: f32 = 200.0;
/// The levels of the chunks that it is drawn from. It shows five across, which leaves the chart one to spare each way.
const LEVELS: std::ops::RangeInclusive<i8> = 3..=6;
const CHUNKS_ACROSS: f64 = 5.0;
/// A chart is drawn before the land that is farther than this.
const URGENCY_M: f64 = 500.0;
const INK: Color32 = Color32::from_rgb(28, 32, 40);

pub(super) struct MapPanel {
    level: i8,
    /// With its south-west corner and its size.
    shown: Option<(TextureHandle, DVec2, f64)>,
    /// What the latest chart is of.
    subject: Option<(ChunkKey, Weak<Townscape>)>,
    drawing: Option<Task<(ColorImage, DVec2, f64)>>,
}

impl Default for MapPanel {
    fn default() -> Self {
        Self { level: 5, shown: None, subject: None, drawing: None }
    }
}

/// As large as fits without scrolling.
pub(super) fn side(context: &egui::Context) -> f32 {
    (context.content_rect().height() - SURROUND).clamp(*SIDE.start(), *SIDE.end())
}

impl MapPanel {
    pub(super) fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let eye = session.camera.view.position.truncate();
        self.keep_up(ui, session, eye);
        let span_m = ChunkKey::size_at(self.level) * CHUNKS_ACROSS;
        let side = side(ui.ctx());
        let (response, painter) = ui.allocate_painter(vec2(side, side), Sense::click());
        let (frame, points_per_m) = (response.rect, f64::from(side) / span_m);
        let on_map = |place: DVec2| {
            frame.center() + egui::Vec2::from(((place - eye) * points_per_m).as_vec2().to_array()) * vec2(1.0, -1.0)
        };

        painter.rect_filled(frame, 0, theme::WELL);
        if let Some((texture, corner, size_m)) = &self.shown {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.image(
                texture.id(),
                Rect::from_two_pos(on_map(*corner), on_map(corner + size_m)),
                whole,
                Color32::WHITE,
            );
        }
        let mut places: Vec<&Place> =
            session.world.townscape().districts().iter().flat_map(|district| &district.plan.places).collect();
        places.sort_by_key(|place| std::cmp::Reverse(place.rank));
        let mut labels = Vec::new();
        for place in places.into_iter().filter(|place| frame.contains(on_map(place.centre))) {
            label(&painter, place, on_map(place.centre + DVec2::Y * place.radius_m * 0.8), &mut labels);
        }
        let heading = egui::Vec2::angled(-session.camera.view.yaw_rad as f32);
        let arrow = [heading * 9.0, heading.rot90() * 5.5 - heading * 6.0, -heading.rot90() * 5.5 - heading * 6.0];
        painter.add(Shape::convex_polygon(
            arrow.map(|corner| frame.center() + corner).into(),
            theme::ACCENT,
            Stroke::new(1.5, INK),
        ));

        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let offset = (pointer - frame.center()) * vec2(1.0, -1.0);
            session.camera.glide_to(eye + DVec2::new(offset.x.into(), offset.y.into()) / points_per_m);
        }
        response.on_hover_cursor(egui::CursorIcon::Crosshair);
        ui.horizontal(|ui| {
            for (sign, step, tooltip) in [("+", -1, "Zoom in"), ("−", 1, "Zoom out")] {
                let button = ui.add_enabled(LEVELS.contains(&(self.level + step)), egui::Button::new(sign));
                self.level += if button.on_hover_text(tooltip).clicked() { step } else { 0 };
            }
            ui.weak(format!("{:.1} km across, north up. Click to fly there", span_m / 1000.0));
        });
    }

    fn keep_up(&mut self, ui: &Ui, session: &Session, eye: DVec2) {
        if let Some(outcome) = self.drawing.as_ref().and_then(Task::poll) {
            self.drawing = None;
            match outcome {
                Ok((image, corner, size_m)) => {
                    self.shown = Some((ui.ctx().load_texture("map", image, Default::default()), corner, size_m))
                }
                Err(error) => log::error!("{error}"),
            }
        }
        let (middle, town) = (ChunkKey::containing(self.level, eye), session.world.townscape());
        let is_current =
            self.subject.as_ref().is_some_and(|(key, drawn)| *key == middle && drawn.as_ptr() == Arc::as_ptr(town));
        if self.drawing.is_none() && !is_current {
            self.subject = Some((middle, Arc::downgrade(town)));
            let town = Arc::clone(town);
            self.drawing = Some(session.world.pool().spawn_by_distance("drawing the map", URGENCY_M, move |_| {
                let chart = Chart::round(middle, &town);
                (ColorImage::from_rgba_unmultiplied([Chart::SIDE; 2], &chart.rgba()), chart.corner, chart.size_m)
            }));
        }
    }
}

/// Unless it would cover one of those before it.
fn label(painter: &Painter, place: &Place, above: Pos2, taken: &mut Vec<Rect>) {
    let (size, name) = match place.rank {
        Rank::City => (14.0, place.name.to_uppercase()),
        Rank::Town => (13.0, place.name.clone()),
        Rank::Village => (11.5, place.name.clone()),
        Rank::Hamlet => (10.0, place.name.clone()),
    };
    let text = painter.layout_no_wrap(name, FontId::proportional(size), INK);
    let room = Align2::CENTER_BOTTOM.anchor_size(above, text.size()).expand2(vec2(3.0, 0.0));
    if painter.clip_rect().contains_rect(room) && taken.iter().all(|other| !other.intersects(room)) {
        painter.rect_filled(room, 3, Color32::from_white_alpha(165));
        painter.galley(room.min + vec2(3.0, 0.0), text, INK);
        taken.push(room);
    }
}
