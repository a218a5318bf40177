//! The pure pursuit view: for near vehicles, the path ahead by segment, the look-ahead that is spent along it, the
//! pursuit point, the steering arc and the next turn's curve.

use glam::DVec3;

use super::mark_builder::{MarkBuilder, MarkColour, Occlusion};
use crate::traffic::{PursuitInspection, PursuitPreview};

/// A path shows the ends of its segments within this distance of the camera. Beyond it they would merge.
const VERTICES_WITHIN_M: f64 = 110.0;
/// A vehicle that is not the chosen one shows its next turn from this far before it.
const TURN_NOTICE_M: f32 = 20.0;
/// Marks are drawn as if they were this much nearer than the vehicle's length, so that its own body hides none.
const BODY_CLEARANCE_M: f32 = 3.0;

/// What the pursuit view shows in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct PursuitMarks<'a> {
    /// The vehicles to mark. The first is the chosen one.
    pub vehicles: &'a [PursuitInspection],
    pub preview: Option<&'a PursuitPreview>,
}

impl PursuitMarks<'_> {
    pub(crate) const PATH: MarkColour = MarkColour::WHITE;
    pub(crate) const SPENT: MarkColour = MarkColour::AMBER;
    pub(crate) const POINT: MarkColour = MarkColour::PINK;
    pub(crate) const ARC: MarkColour = MarkColour::BLUE;
    pub(crate) const TURN: MarkColour = MarkColour::GREEN;
    pub(crate) const PREVIEW: MarkColour = MarkColour::VIOLET;
}

pub(super) fn draw(marks: &mut MarkBuilder, view: &PursuitMarks, tick_alpha: f32) {
    for (rank, pursuit) in view.vehicles.iter().enumerate().rev() {
        let occlusion = Occlusion::hidden_beyond(pursuit.view.kind.body().length_m + BODY_CLEARANCE_M);
        // The card describes the chosen vehicle, so its marks must be found even behind a building.
        marks.occlusion = if rank == 0 { occlusion.showing_through(0.6) } else { occlusion };
        draw_vehicle(marks, pursuit, tick_alpha, rank == 0, view.preview.filter(|_| rank == 0));
    }
}

fn draw_vehicle(
    marks: &mut MarkBuilder,
    pursuit: &PursuitInspection,
    tick_alpha: f32,
    is_chosen: bool,
    preview: Option<&PursuitPreview>,
) {
    let (view, scale) = (&pursuit.view, if is_chosen { 1.35 } else { 1.0 });
    let faded =
        |colour: MarkColour, opacity: f32| colour.with_opacity(view.opacity * if is_chosen { 1.0 } else { opacity });
    if let Some(turn) = pursuit.turn.as_ref().filter(|turn| is_chosen || turn.distance_m < TURN_NOTICE_M) {
        marks.polyline(turn.curve.iter().copied(), 4.0 * scale, faded(PursuitMarks::TURN, 0.45));
    }
    let show_vertices = marks.distance_m(view.rear_axle) < VERTICES_WITHIN_M;
    marks.polyline(pursuit.path.points().iter().copied(), 1.4 * scale, faded(PursuitMarks::PATH, 0.6));
    if let Some(preview) = preview {
        marks.polyline(preview.line.iter().copied(), 4.5, PursuitMarks::PREVIEW);
    }
    // The marks belong to the latest tick, and the body is drawn between two ticks, so they are moved back to the body.
    let lag = (view.previous.centre - view.pose.centre) * f64::from(1.0 - tick_alpha);
    let with_body = |point: DVec3| point + lag;
    if view.speed_m_s >= 0.0 {
        let spent = pursuit.spent_path();
        marks.polyline(spent.points().iter().copied().map(with_body), 7.0 * scale, faded(PursuitMarks::SPENT, 1.0));
    }
    for &vertex in pursuit.path.points().iter().skip(1).filter(|_| show_vertices) {
        marks.dot(vertex, 3.2 * scale, faded(PursuitMarks::PATH, 0.8));
    }
    marks.polyline(view.steering_arc().map(with_body), 2.4 * scale, faded(PursuitMarks::ARC, 1.0));
    marks.dot(with_body(view.rear_axle), 5.5 * scale, faded(PursuitMarks::ARC, 1.0));
    marks.dot(with_body(view.pursuit_point), 8.5 * scale, faded(PursuitMarks::POINT, 1.0));
}
