//! The handles on a selected road's control points, with which the user moves, raises and inserts points.

use egui::{Color32, Context, CursorIcon, Pos2, Stroke};
use glam::DVec3;

use super::spline::{MIN_POINT_SPACING_M, snap_to_roads, spline_mut, world_position};
use crate::app::session::Session;
use crate::app::ui::theme;
use crate::app::ui::viewport::{GroundPick, PICK_RADIUS_POINTS, Viewport};
use crate::formats::ROAD_HEIGHT_RANGE_M;
use crate::geom::Polyline;
use crate::roads::Road;
use crate::roads::edits::round_to_centimetres;

/// A press that moves the pointer less than this is a click and not a drag.
const DRAG_THRESHOLD_POINTS: f32 = 3.0;

/// What the mouse did with the handles in one frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HandleActivity {
    /// The pointer is away from the handles, so a click may select something else.
    Idle,
    /// The pointer is over a handle, or is dragging one.
    Busy,
    /// A drag that changed the road's shape has just ended.
    Reshaped,
}

#[derive(Default)]
pub(super) struct PointHandles {
    /// The index of the selected control point.
    selected: Option<usize>,
    drag: Option<PointDrag>,
}

impl PointHandles {
    /// The index of the selected control point.
    pub(super) fn selected(&self) -> Option<usize> {
        self.selected
    }

    /// Draws the handles, and applies the mouse's dragging to the control points of `road`.
    pub(super) fn update(
        &mut self,
        context: &Context,
        viewport: &Viewport,
        session: &Session,
        road: &mut Road,
    ) -> HandleActivity {
        let ground = session.world.ground();
        let (is_button_down, is_shift_down, pointer) =
            context.input(|input| (input.pointer.primary_down(), input.modifiers.shift, input.pointer.latest_pos()));
        let (road_before, (points, _)) = (road.clone(), spline_mut(road));
        let distances = points.iter().enumerate().filter_map(|(index, &point)| {
            Some((index, viewport.pointer_distance_to_point(world_position(point, ground))?))
        });
        let within_reach = distances.filter(|&(_, distance)| distance < PICK_RADIUS_POINTS);
        let hovered = within_reach.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
        for (index, &point) in points.iter().enumerate() {
            let [foot, handle] = [point.with_z(0.0), point].map(|point| world_position(point, ground));
            viewport.draw_line([foot, handle], Stroke::new(1.5, Color32::WHITE));
            let colour = if self.selected == Some(index) { theme::ACCENT } else { Color32::WHITE };
            viewport.draw_dot(handle, if hovered == Some(index) { 7.0 } else { 5.0 }, colour);
        }

        if let Some((drag, index)) = self.drag.as_mut().zip(self.selected) {
            context.set_cursor_icon(CursorIcon::Grabbing);
            let offset = pointer.map_or(egui::Vec2::ZERO, |pointer| pointer - drag.pointer_at_start);
            if offset.length() > DRAG_THRESHOLD_POINTS {
                points[index] = drag.dragged_point(viewport, session, offset).unwrap_or(points[index]);
                drag.has_changed_road = true;
            }
            let is_reshaped = self.drag.take_if(|_| !is_button_down).is_some_and(|drag| drag.has_changed_road);
            return if is_reshaped { HandleActivity::Reshaped } else { HandleActivity::Busy };
        }

        // Pointing at the road between two control points offers to insert a new point there.
        let line = road_before.centre_line();
        let insertion = viewport.pick_ground(ground).filter(|_| hovered.is_none()).and_then(|pick| {
            let (along_m, distance_m) = line.nearest(pick.position);
            let point = round_to_centimetres(line.point_at(along_m));
            let is_new = points.iter().all(|other| other.distance(point) > MIN_POINT_SPACING_M);
            (distance_m < pick.radius_m / 2.0 && is_new).then(|| (insertion_index(points, &line, along_m), point))
        });
        insertion.iter().for_each(|&(_, point)| viewport.draw_dot(world_position(point, ground), 4.0, theme::GREEN));
        let Some(index) = hovered.or(insertion.map(|(index, _)| index)) else { return HandleActivity::Idle };
        context.set_cursor_icon(if hovered.is_some() { CursorIcon::Grab } else { CursorIcon::Copy });
        if let Some(pointer_at_start) = viewport.pointer.filter(|_| viewport.is_clicked) {
            insertion.iter().for_each(|&(index, point)| points.insert(index, point));
            self.selected = Some(index);
            self.drag = Some(PointDrag {
                road_at_start: road_before,
                point_at_start: points[index],
                pointer_at_start,
                is_vertical: is_shift_down,
                has_changed_road: insertion.is_some(),
            });
        }
        HandleActivity::Busy
    }
}

/// The index at which to insert a control point that lies `along_m` along `line`, the spline through `points`.
fn insertion_index(points: &[DVec3], line: &Polyline, along_m: f64) -> usize {
    let mut samples = line.points().iter().zip(line.distances_m());
    let comes_before = |point: &&DVec3| {
        samples.find(|(sample, _)| sample.distance(**point) < 1e-6).is_some_and(|(_, &at_m)| at_m <= along_m)
    };
    points.iter().take_while(comes_before).count()
}

struct PointDrag {
    road_at_start: Road,
    point_at_start: DVec3,
    pointer_at_start: Pos2,
    /// Whether the drag changes the point's height instead of moving it over the ground.
    is_vertical: bool,
    /// Whether a point has been moved or inserted, so that releasing the button makes an edit.
    has_changed_road: bool,
}

impl PointDrag {
    /// The control point after the pointer has moved by `offset`, or `None` if the pointer has left the ground.
    fn dragged_point(&self, viewport: &Viewport, session: &Session, offset: egui::Vec2) -> Option<DVec3> {
        let (ground, start) = (session.world.ground(), self.point_at_start);
        let metres_per_point = viewport.metres_per_point(world_position(start, ground));
        if self.is_vertical {
            // The height changes in steps of half a metre.
            let height_m = ((start.z - f64::from(offset.y) * metres_per_point) * 2.0).round() / 2.0;
            return Some(round_to_centimetres(
                start.with_z(height_m.clamp(*ROAD_HEIGHT_RANGE_M.start(), *ROAD_HEIGHT_RANGE_M.end())),
            ));
        }
        let foot = viewport.project(world_position(start.with_z(0.0), ground))?;
        let position = viewport.ground_at(foot + offset, ground)?;
        let pick = GroundPick { position, radius_m: metres_per_point * f64::from(PICK_RADIUS_POINTS) };
        let (point, is_snapped) = snap_to_roads(session, pick, Some(&self.road_at_start));
        if is_snapped {
            viewport.draw_ring(world_position(point, ground), 0.0, theme::GREEN);
        }
        Some(if is_snapped { point } else { point.with_z(start.z) })
    }
}
