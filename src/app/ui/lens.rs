//! Between the world and the screen: marks drawn over the view, and what the mouse points at in it.

use std::f64::consts::TAU;

use egui::{Align2, Color32, Context, FontId, LayerId, Painter, Pos2, Shape, Stroke, vec2};
use glam::{DVec2, DVec3, Vec2};

use crate::app::session::Session;
use crate::geom::nearest_on_segment;
use crate::render::Camera;
use crate::roads::Network;
use crate::roads::network::JunctionId;
use crate::terrain::Ground;

/// Marks have an edge of this, which parts them from any background.
const INK: Color32 = Color32::from_rgba_premultiplied(8, 10, 14, 170);
/// The mouse reaches this far round its tip.
pub(super) const REACH_POINTS: f32 = 11.0;
/// Closer points of a line are one.
const FINEST_POINTS: f32 = 2.0;

pub(super) struct Lens {
    pub painter: Painter,
    camera: Camera,
    /// None while the mouse looks, or is on the interface.
    pub pointer: Option<Pos2>,
    /// Whether the left button has just gone down on the view.
    pub is_pressed: bool,
}

impl Lens {
    pub(super) fn new(context: &Context, session: &Session, is_mouse_free: bool) -> Self {
        let pointer = context.pointer_hover_pos().filter(|&pointer| is_mouse_free && !super::covers(context, pointer));
        let is_pressed = pointer.is_some() && context.input(|input| input.pointer.primary_pressed());
        Self { painter: context.layer_painter(LayerId::background()), camera: session.camera.view, pointer, is_pressed }
    }

    pub(super) fn on_screen(&self, place: DVec3) -> Option<Pos2> {
        let view = self.painter.clip_rect();
        let clip = self.camera.project(place, view.aspect_ratio())?;
        Some(view.center() + vec2(clip.x, -clip.y) * view.size() / 2.0)
    }

    /// How far a place shows from the mouse.
    pub(super) fn points_from_pointer(&self, place: DVec3) -> Option<f32> {
        Some(self.on_screen(place)?.distance(self.pointer?))
    }

    pub(super) fn sight_through(&self, point: Pos2) -> Camera {
        let view = self.painter.clip_rect();
        let offset = (point - view.center()) / view.size() * 2.0;
        self.camera.turned_toward(Vec2::new(offset.x, -offset.y), view.aspect_ratio())
    }

    pub(super) fn ground_at(&self, point: Pos2, ground: &Ground) -> Option<DVec2> {
        self.sight_through(point).gaze_hit(ground)
    }

    /// The place under the mouse, and how far the mouse reaches there.
    pub(super) fn pointed_at(&self, ground: &Ground) -> Option<(DVec2, f64)> {
        const LEAST_REACH_M: f64 = 5.0;
        let place = self.ground_at(self.pointer?, ground)?;
        Some((
            place,
            (self.metres_per_point(place.extend(ground.glimpse(place))) * f64::from(REACH_POINTS)).max(LEAST_REACH_M),
        ))
    }

    pub(super) fn metres_per_point(&self, place: DVec3) -> f64 {
        let across = self.on_screen(place).zip(self.on_screen(place + self.camera.right()));
        across.map_or(1.0, |(here, beside)| f64::from(here.distance(beside)).recip())
    }

    /// The parts of it that are in front of the camera.
    pub(super) fn line(&self, places: impl IntoIterator<Item = DVec3>, width: f32, colour: Color32) {
        for run in self.runs(places) {
            self.painter.add(Shape::line(
                run.clone(),
                Stroke::new(width + 2.0, INK.gamma_multiply(f32::from(colour.a()) / 255.0)),
            ));
            self.painter.add(Shape::line(run, Stroke::new(width, colour)));
        }
    }

    /// The same with no edge, for when there are thousands.
    pub(super) fn thread(&self, places: impl IntoIterator<Item = DVec3>, stroke: Stroke) {
        self.painter.extend(self.runs(places).into_iter().map(|run| Shape::line(run, stroke)));
    }

    pub(super) fn dot(&self, place: DVec3, radius: f32, colour: Color32) {
        if let Some(centre) = self.on_screen(place) {
            self.painter.circle(centre, radius, colour, Stroke::new(1.5, INK));
        }
    }

    /// A level circle, which is never too small to see.
    pub(super) fn ring(&self, place: DVec3, radius_m: f64, colour: Color32) {
        const SIDES: u32 = 40;
        let radius_m = radius_m.max(self.metres_per_point(place) * f64::from(REACH_POINTS));
        let corner =
            |step: u32| place + (DVec2::from_angle(TAU * f64::from(step) / f64::from(SIDES)) * radius_m).extend(0.0);
        self.line((0..=SIDES).map(corner), 2.0, colour);
    }

    /// A label that points down at a place.
    pub(super) fn tag(&self, place: DVec3, text: String, colour: Color32) {
        let Some(tip) = self.on_screen(place).map(|tip| tip - vec2(0.0, 3.0)) else { return };
        let text = self.painter.layout_no_wrap(text, FontId::proportional(12.5), Color32::BLACK);
        let label = Align2::CENTER_BOTTOM.anchor_size(tip - vec2(0.0, 8.0), text.size());
        self.painter.add(Shape::convex_polygon(
            vec![tip, tip + vec2(-5.0, -7.0), tip + vec2(5.0, -7.0)],
            colour,
            Stroke::NONE,
        ));
        self.painter.rect_filled(label.expand2(vec2(6.0, 2.0)), 5, colour);
        self.painter.galley(label.min, text, Color32::BLACK);
    }

    /// How far a line shows from the mouse.
    pub(super) fn points_from_line(&self, places: impl IntoIterator<Item = DVec3>) -> Option<f64> {
        let flat = |point: Pos2| DVec2::new(point.x.into(), point.y.into());
        let (pointer, runs) = (flat(self.pointer?), self.runs(places));
        let segments = runs.iter().flat_map(|run| run.array_windows());
        segments
            .map(|&[from, to]| nearest_on_segment(flat(from), flat(to), pointer).1.distance(pointer))
            .reduce(f64::min)
    }

    fn runs(&self, places: impl IntoIterator<Item = DVec3>) -> Vec<Vec<Pos2>> {
        let (mut runs, mut run, mut skipped) = (Vec::new(), Vec::<Pos2>::new(), None);
        let view = self.painter.clip_rect().expand2(self.painter.clip_rect().size() * 4.0);
        for point in
            places.into_iter().map(|place| self.on_screen(place).filter(|&point| view.contains(point))).chain([None])
        {
            match point {
                Some(point) if run.last().is_some_and(|last| last.distance(point) < FINEST_POINTS) => {
                    skipped = Some(point)
                }
                Some(point) => {
                    run.push(point);
                    skipped = None;
                }
                None => {
                    run.extend(skipped.take());
                    runs.extend(Some(std::mem::take(&mut run)).filter(|run| run.len() > 1));
                }
            }
        }
        runs
    }
}

/// One of three arms or more that covers a place, with its radius.
pub(super) fn junction_at(network: &Network, (place, reach_m): (DVec2, f64)) -> Option<(JunctionId, f64)> {
    let near =
        network.junctions.enumerated().filter(|(_, junction)| junction.arms.len() >= 3).filter_map(|(id, junction)| {
            let radius_m = junction.arms.iter().map(|arm| arm.mouth.distance(junction.centre)).fold(f64::MAX, f64::min);
            let apart_m = junction.centre.truncate().distance(place);
            (apart_m < radius_m.max(reach_m)).then_some((apart_m, id, radius_m))
        });
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id, radius_m)| (id, radius_m))
}
