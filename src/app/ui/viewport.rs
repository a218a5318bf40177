//! The 3D view as the interface sees it: conversions between world and screen, and markers drawn over the view.
//!
//! Screen positions and distances are in egui points.

use std::f64::consts::TAU;

use egui::{Align2, Color32, Context, FontId, LayerId, Painter, Pos2, Shape, Stroke, vec2};
use glam::{DVec2, DVec3, Vec2};

use super::layout::is_over_interface;
use crate::geom::Segment;
use crate::render::Camera;
use crate::terrain::Ground;

/// The colour of the dark outline that keeps a marker visible on any background.
const OUTLINE_COLOUR: Color32 = Color32::from_rgba_premultiplied(8, 10, 14, 170);
/// The pointer picks anything within this distance on the screen.
pub(super) const PICK_RADIUS_POINTS: f32 = 11.0;
/// A line's vertex is skipped if it is nearer than this to the previous vertex on the screen.
const MIN_VERTEX_SPACING_POINTS: f32 = 2.0;

/// A position on the ground that the user points at.
#[derive(Clone, Copy)]
pub(super) struct GroundPick {
    pub position: DVec2,
    /// The distance on the ground within which a road or a junction counts as picked.
    pub radius_m: f64,
}

/// The camera, the pointer and the painter of one frame.
pub(super) struct Viewport {
    pub painter: Painter,
    camera: Camera,
    /// The pointer's position, or `None` while the mouse is captured or is over the interface.
    pub pointer: Option<Pos2>,
    /// Whether the left mouse button went down on the 3D view in this frame.
    pub is_clicked: bool,
    pub is_mouse_captured: bool,
}

impl Viewport {
    pub(super) fn new(context: &Context, camera: Camera, is_mouse_captured: bool) -> Self {
        let pointer =
            context.pointer_hover_pos().filter(|&pointer| !is_mouse_captured && !is_over_interface(context, pointer));
        let is_clicked = pointer.is_some() && context.input(|input| input.pointer.primary_pressed());
        Self { painter: context.layer_painter(LayerId::background()), camera, pointer, is_clicked, is_mouse_captured }
    }

    /// The screen position of a world position, or `None` if it is behind the camera.
    pub(super) fn project(&self, position: DVec3) -> Option<Pos2> {
        let view = self.painter.clip_rect();
        let clip = self.camera.project(position, view.aspect_ratio())?;
        Some(view.center() + vec2(clip.x, -clip.y) * view.size() / 2.0)
    }

    /// The distance on the screen from the pointer to a world position.
    pub(super) fn pointer_distance_to_point(&self, position: DVec3) -> Option<f32> {
        Some(self.project(position)?.distance(self.pointer?))
    }

    /// The ray through a screen position, as a camera that looks along the ray.
    pub(super) fn ray_through(&self, point: Pos2) -> Camera {
        let view = self.painter.clip_rect();
        let offset = (point - view.center()) / view.size() * 2.0;
        self.camera.turned_toward(Vec2::new(offset.x, -offset.y), view.aspect_ratio())
    }

    /// The position at which the ray through a screen position meets the ground.
    pub(super) fn ground_at(&self, point: Pos2, ground: &Ground) -> Option<DVec2> {
        self.ray_through(point).raycast_ground(ground)
    }

    /// Picks the ground under the pointer.
    pub(super) fn pick_ground(&self, ground: &Ground) -> Option<GroundPick> {
        const MIN_RADIUS_M: f64 = 5.0;
        let position = self.ground_at(self.pointer?, ground)?;
        let radius_m =
            self.metres_per_point(position.extend(ground.cached_height(position))) * f64::from(PICK_RADIUS_POINTS);
        Some(GroundPick { position, radius_m: radius_m.max(MIN_RADIUS_M) })
    }

    /// The length in the world that one egui point covers at a world position.
    pub(super) fn metres_per_point(&self, position: DVec3) -> f64 {
        let across = self.project(position).zip(self.project(position + self.camera.right()));
        across.map_or(1.0, |(here, beside)| f64::from(here.distance(beside)).recip())
    }

    /// Draws the parts of a polyline that are in front of the camera, with a dark outline.
    pub(super) fn draw_outlined_line(&self, positions: impl IntoIterator<Item = DVec3>, width: f32, colour: Color32) {
        for run in self.project_polyline(positions) {
            self.painter.add(Shape::line(
                run.clone(),
                Stroke::new(width + 2.0, OUTLINE_COLOUR.gamma_multiply(f32::from(colour.a()) / 255.0)),
            ));
            self.painter.add(Shape::line(run, Stroke::new(width, colour)));
        }
    }

    /// Draws a polyline without an outline, which is cheaper when there are thousands of lines.
    pub(super) fn draw_line(&self, positions: impl IntoIterator<Item = DVec3>, stroke: Stroke) {
        self.painter.extend(self.project_polyline(positions).into_iter().map(|run| Shape::line(run, stroke)));
    }

    pub(super) fn draw_dot(&self, position: DVec3, radius: f32, colour: Color32) {
        if let Some(centre) = self.project(position) {
            self.painter.circle(centre, radius, colour, Stroke::new(1.5, OUTLINE_COLOUR));
        }
    }

    /// Draws a horizontal circle, enlarged if necessary to the pick radius so that it stays visible.
    pub(super) fn draw_ring(&self, position: DVec3, radius_m: f64, colour: Color32) {
        const SIDES: u32 = 40;
        let radius_m = radius_m.max(self.metres_per_point(position) * f64::from(PICK_RADIUS_POINTS));
        let corner =
            |step: u32| position + (DVec2::from_angle(TAU * f64::from(step) / f64::from(SIDES)) * radius_m).extend(0.0);
        self.draw_outlined_line((0..=SIDES).map(corner), 2.0, colour);
    }

    /// Draws a label with an arrow that points down at a world position.
    pub(super) fn draw_tag(&self, position: DVec3, text: String, colour: Color32) {
        let Some(tip) = self.project(position).map(|tip| tip - vec2(0.0, 3.0)) else { return };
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

    /// The distance on the screen from the pointer to a polyline in the world.
    pub(super) fn pointer_distance_to_line(&self, positions: impl IntoIterator<Item = DVec3>) -> Option<f64> {
        let to_dvec2 = |point: Pos2| DVec2::new(point.x.into(), point.y.into());
        let (pointer, runs) = (to_dvec2(self.pointer?), self.project_polyline(positions));
        let segments = runs.iter().flat_map(|run| run.array_windows());
        segments.map(|&[from, to]| Segment::new(to_dvec2(from), to_dvec2(to)).distance_m(pointer)).reduce(f64::min)
    }

    /// Projects a polyline to the screen. It is split wherever it passes behind the camera or far outside the view.
    fn project_polyline(&self, positions: impl IntoIterator<Item = DVec3>) -> Vec<Vec<Pos2>> {
        let (mut runs, mut run, mut skipped) = (Vec::new(), Vec::<Pos2>::new(), None);
        let view = self.painter.clip_rect().expand2(self.painter.clip_rect().size() * 4.0);
        for point in positions
            .into_iter()
            .map(|position| self.project(position).filter(|&point| view.contains(point)))
            .chain([None])
        {
            match point {
                Some(point) if run.last().is_some_and(|last| last.distance(point) < MIN_VERTEX_SPACING_POINTS) => {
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
