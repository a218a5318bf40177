//! The map panel, which shows the relief, roads and place names round the camera. A click flies the camera there,
//! or guides the driver there.

use std::sync::{Arc, Weak};

use egui::{
    Align2, Color32, ColorImage, FontId, Painter, Pos2, Rect, Sense, Shape, Stroke, TextureHandle, Ui, pos2, vec2,
};
use glam::DVec2;

use crate::app::driving::Guidance;
use crate::app::session::Session;
use crate::app::ui::driving_hud::format_distance;
use crate::app::ui::theme;
use crate::render::RouteMarks;
use crate::terrain::ChunkKey;
use crate::world::geometry::WorldGeometry;
use crate::world::output::Minimap;
use crate::world::pool::Task;
use crate::worldgen::{PlaceRank, PopulatedPlace};

/// The smallest and the largest side of the square map, in egui points.
const SIDE_RANGE_POINTS: std::ops::RangeInclusive<f32> = 240.0..=380.0;
/// The part of the window's height that the toolbar, the key hints and the rest of the card take, in egui points.
const RESERVED_HEIGHT_POINTS: f32 = 200.0;
/// The zoom levels, as the levels of detail of the chunks from which the map's image is drawn.
const ZOOM_LEVELS: std::ops::RangeInclusive<i8> = 3..=6;
/// The width of the visible map in chunks. The image is one chunk larger on each side, so the camera can move over it.
const CHUNKS_ACROSS: f64 = 5.0;
/// The priority of drawing the map's image: it runs before the jobs for terrain farther away than this.
const JOB_PRIORITY_DISTANCE_M: f64 = 500.0;
const LABEL_COLOUR: Color32 = Color32::from_rgb(28, 32, 40);

pub(super) struct MapPanel {
    /// The current zoom level, one of [`ZOOM_LEVELS`].
    level: i8,
    /// The map's image, the world position of its south-west corner, and its side in metres.
    image: Option<(TextureHandle, DVec2, f64)>,
    /// The centre chunk and the scenery of the latest image. A change in either starts a new image.
    image_source: Option<(ChunkKey, Weak<WorldGeometry>)>,
    /// The job that is drawing the next image.
    image_job: Option<Task<(ColorImage, DVec2, f64)>>,
}

impl Default for MapPanel {
    fn default() -> Self {
        Self { level: 5, image: None, image_source: None, image_job: None }
    }
}

/// The side of the map: the largest that fits the window without scrolling.
pub(super) fn side_points(context: &egui::Context) -> f32 {
    (context.content_rect().height() - RESERVED_HEIGHT_POINTS)
        .clamp(*SIDE_RANGE_POINTS.start(), *SIDE_RANGE_POINTS.end())
}

impl MapPanel {
    pub(super) fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let eye = session.camera.view.position.truncate();
        self.update_image(ui, session, eye);
        let span_m = ChunkKey::size_m_at_level(self.level) * CHUNKS_ACROSS;
        let side = side_points(ui.ctx());
        let (response, painter) = ui.allocate_painter(vec2(side, side), Sense::click());
        let (frame, points_per_m) = (response.rect, f64::from(side) / span_m);
        let on_map = |place: DVec2| {
            frame.center() + egui::Vec2::from(((place - eye) * points_per_m).as_vec2().to_array()) * vec2(1.0, -1.0)
        };

        painter.rect_filled(frame, 0, theme::WIDGET_FILL);
        if let Some((texture, corner, size_m)) = &self.image {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.image(
                texture.id(),
                Rect::from_two_pos(on_map(*corner), on_map(corner + size_m)),
                whole,
                Color32::WHITE,
            );
        }
        if let Some(guidance) = &session.guidance {
            draw_route(&painter, guidance, on_map, points_per_m);
        }
        let mut places: Vec<&PopulatedPlace> =
            session.world.geometry().regions().iter().flat_map(|district| &district.plan.places).collect();
        places.sort_by_key(|place| std::cmp::Reverse(place.rank));
        let mut labels = Vec::new();
        for place in places.into_iter().filter(|place| frame.contains(on_map(place.centre))) {
            draw_place_label(&painter, place, on_map(place.centre + DVec2::Y * place.radius_m * 0.8), &mut labels);
        }
        let heading = egui::Vec2::angled(-session.camera.view.yaw_rad as f32);
        let arrow = [heading * 9.0, heading.rot90() * 5.5 - heading * 6.0, -heading.rot90() * 5.5 - heading * 6.0];
        painter.add(Shape::convex_polygon(
            arrow.map(|corner| frame.center() + corner).into(),
            theme::ACCENT,
            Stroke::new(1.5, LABEL_COLOUR),
        ));

        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let offset = (pointer - frame.center()) * vec2(1.0, -1.0);
            let place = eye + DVec2::new(offset.x.into(), offset.y.into()) / points_per_m;
            if session.driver.is_at_wheel() {
                session.guidance = Some(Guidance::to(place));
            } else {
                session.set_follow_camera(None);
                session.camera.glide_to(place);
            }
        }
        response.on_hover_cursor(egui::CursorIcon::Crosshair);
        ui.horizontal(|ui| {
            for (sign, step, tooltip) in [("+", -1, "Zoom in"), ("−", 1, "Zoom out")] {
                let button = ui.add_enabled(ZOOM_LEVELS.contains(&(self.level + step)), egui::Button::new(sign));
                self.level += if button.on_hover_text(tooltip).clicked() { step } else { 0 };
            }
            if let Some(guidance) = &session.guidance {
                let remaining_m = guidance.remaining_m(&session.world);
                ui.label(remaining_m.map_or("Searching".into(), |it| format!("{} to go", format_distance(it))));
                session.guidance.take_if(|_| ui.button("Clear the route").clicked());
            } else {
                let action = if session.driver.is_at_wheel() { "for a route" } else { "to fly there" };
                ui.weak(format!("{:.1} km across, north up. Click {action}", span_m / 1000.0));
            }
        });
    }

    /// Takes a finished image, and starts a job for a new image if the camera or the scenery has changed.
    fn update_image(&mut self, ui: &Ui, session: &Session, eye: DVec2) {
        if let Some(outcome) = self.image_job.as_ref().and_then(Task::poll) {
            self.image_job = None;
            match outcome {
                Ok((image, corner, size_m)) => {
                    self.image = Some((ui.ctx().load_texture("map", image, Default::default()), corner, size_m))
                }
                Err(error) => log::error!("{error}"),
            }
        }
        let (middle, town) = (ChunkKey::containing(self.level, eye), session.world.geometry());
        let is_current = self
            .image_source
            .as_ref()
            .is_some_and(|(key, drawn)| *key == middle && drawn.as_ptr() == Arc::as_ptr(town));
        if self.image_job.is_none() && !is_current {
            self.image_source = Some((middle, Arc::downgrade(town)));
            let town = Arc::clone(town);
            self.image_job =
                Some(session.world.pool().spawn_by_distance("drawing the map", JOB_PRIORITY_DISTANCE_M, move |_| {
                    let chart = Minimap::paint_around(middle, &town);
                    (ColorImage::from_rgba_unmultiplied([Minimap::SIDE; 2], &chart.rgba()), chart.corner, chart.size_m)
                }));
        }
    }
}

/// Draws the rest of the driver's route, a dashed line over any gap between its end and the destination, and a dot there.
fn draw_route(painter: &Painter, guidance: &Guidance, on_map: impl Fn(DVec2) -> Pos2, points_per_m: f64) {
    const COLOUR: Color32 = Color32::from_rgb(20, 110, 255);
    const VERTEX_SPACING_POINTS: f64 = 2.0;
    let destination = on_map(guidance.destination());
    if let Some(RouteMarks { line, driven_m }) = guidance.marks() {
        let spacing_m = VERTEX_SPACING_POINTS / points_per_m;
        let along = (0..).map(|step| line.length_m() - f64::from(step) * spacing_m).take_while(|&it| it > driven_m);
        let points: Vec<Pos2> = along.chain([driven_m]).map(|it| on_map(line.point_at(it).truncate())).collect();
        painter.extend(Shape::dashed_line(&[points[0], destination], Stroke::new(2.0, COLOUR), 4.0, 4.0));
        painter.add(Shape::line(points.clone(), Stroke::new(5.0, Color32::WHITE)));
        painter.add(Shape::line(points, Stroke::new(3.0, COLOUR)));
    }
    painter.circle(destination, 5.0, COLOUR, Stroke::new(2.0, Color32::WHITE));
}

/// Draws a place's name and adds its rectangle to `taken`, unless it would overlap a label that is already there.
fn draw_place_label(painter: &Painter, place: &PopulatedPlace, above: Pos2, taken: &mut Vec<Rect>) {
    let (size, name) = match place.rank {
        PlaceRank::City => (14.0, place.name.to_uppercase()),
        PlaceRank::Town => (13.0, place.name.clone()),
        PlaceRank::Village => (11.5, place.name.clone()),
        PlaceRank::Hamlet => (10.0, place.name.clone()),
    };
    let text = painter.layout_no_wrap(name, FontId::proportional(size), LABEL_COLOUR);
    let rect = Align2::CENTER_BOTTOM.anchor_size(above, text.size()).expand2(vec2(3.0, 0.0));
    if painter.clip_rect().contains_rect(rect) && taken.iter().all(|other| !other.intersects(rect)) {
        painter.rect_filled(rect, 3, Color32::from_white_alpha(165));
        painter.galley(rect.min + vec2(3.0, 0.0), text, LABEL_COLOUR);
        taken.push(rect);
    }
}
