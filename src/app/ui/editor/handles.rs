//! The points of the selected road: dragging, raising and inserting them.

use egui::{Color32, Context, CursorIcon, Pos2, Stroke};
use glam::DVec3;

use super::{APART_M, Editor, Selection, raised, snapped, spline, trace};
use crate::app::session::Session;
use crate::app::ui::lens::{Lens, REACH_POINTS};
use crate::app::ui::theme;
use crate::formats::ROAD_HEIGHT_M;
use crate::geom::Polyline;
use crate::roads::Road;
use crate::roads::edits::tidy;

/// A press that moves less than this is a click.
const STILL_POINTS: f32 = 3.0;

pub(super) struct Drag {
    /// The road and the point as they were, and where the mouse went down.
    road: Road,
    point: DVec3,
    from: Pos2,
    is_raising: bool,
    /// Whether letting go makes an edit.
    has_changed: bool,
}

/// Before which of a spline's points one belongs that lies so far along it.
fn rank_along(points: &[DVec3], line: &Polyline, along_m: f64) -> usize {
    let mut rest = line.points().iter().zip(line.distances_m());
    let passed = |point: &&DVec3| {
        rest.find(|(on_line, _)| on_line.distance(**point) < 1e-6).is_some_and(|(_, &at_m)| at_m <= along_m)
    };
    points.iter().take_while(passed).count()
}

impl Editor {
    /// Returns whether the mouse is busy with them.
    pub(super) fn work_handles(&mut self, context: &Context, lens: &Lens, session: &mut Session) -> bool {
        let Selection::Road(chosen) = &mut self.selection else { return false };
        let ground = session.world.ground();
        trace(lens, &chosen.road, ground, 3.0, theme::ACCENT);
        let (is_down, is_shifted, latest) =
            context.input(|input| (input.pointer.primary_down(), input.modifiers.shift, input.pointer.latest_pos()));
        let (before, (points, _)) = (chosen.road.clone(), spline(&mut chosen.road));
        let apart = points
            .iter()
            .enumerate()
            .filter_map(|(index, &point)| Some((index, lens.points_from_pointer(raised(point, ground))?)));
        let hovered =
            apart.filter(|&(_, apart)| apart < REACH_POINTS).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
        for (index, &point) in points.iter().enumerate() {
            lens.thread([raised(point.with_z(0.0), ground), raised(point, ground)], Stroke::new(1.5, Color32::WHITE));
            let colour = if chosen.point == Some(index) { theme::ACCENT } else { Color32::WHITE };
            lens.dot(raised(point, ground), if hovered == Some(index) { 7.0 } else { 5.0 }, colour);
        }

        if let Some((drag, index)) = self.drag.as_mut().zip(chosen.point) {
            context.set_cursor_icon(CursorIcon::Grabbing);
            let moved = latest.map_or(egui::Vec2::ZERO, |latest| latest - drag.from);
            if moved.length() > STILL_POINTS {
                points[index] = drag.moved(lens, session, moved).unwrap_or(points[index]);
                drag.has_changed = true;
            }
            if self.drag.take_if(|_| !is_down).is_some_and(|drag| drag.has_changed) {
                self.commit_shape(session);
            }
            return true;
        }

        // Between two points, the road itself offers a new one.
        let line = before.centre_line();
        let between = lens.pointed_at(ground).filter(|_| hovered.is_none()).and_then(|(place, reach_m)| {
            let (along_m, apart_m) = line.nearest(place);
            let point = tidy(line.point_at(along_m));
            let is_new = points.iter().all(|other| other.distance(point) > APART_M);
            (apart_m < reach_m / 2.0 && is_new).then(|| (rank_along(points, &line, along_m), point))
        });
        between.iter().for_each(|&(_, point)| lens.dot(raised(point, ground), 4.0, theme::GOOD));
        let Some(index) = hovered.or(between.map(|(index, _)| index)) else { return false };
        context.set_cursor_icon(if hovered.is_some() { CursorIcon::Grab } else { CursorIcon::Copy });
        if let Some(from) = lens.pointer.filter(|_| lens.is_pressed) {
            between.iter().for_each(|&(index, point)| points.insert(index, point));
            chosen.point = Some(index);
            self.drag = Some(Drag {
                road: before,
                point: points[index],
                from,
                is_raising: is_shifted,
                has_changed: between.is_some(),
            });
        }
        true
    }
}

impl Drag {
    fn moved(&self, lens: &Lens, session: &Session, by: egui::Vec2) -> Option<DVec3> {
        let ground = session.world.ground();
        let (foot, metres_per_point) =
            (raised(self.point.with_z(0.0), ground), lens.metres_per_point(raised(self.point, ground)));
        if self.is_raising {
            let lift_m = ((self.point.z - f64::from(by.y) * metres_per_point) * 2.0).round() / 2.0;
            return Some(tidy(self.point.with_z(lift_m.clamp(*ROAD_HEIGHT_M.start(), *ROAD_HEIGHT_M.end()))));
        }
        let place = lens.ground_at(lens.on_screen(foot)? + by, ground)?;
        let (point, is_on_road) =
            snapped(session, (place, metres_per_point * f64::from(REACH_POINTS)), Some(&self.road));
        if is_on_road {
            lens.ring(raised(point, ground), 0.0, theme::GOOD);
        }
        Some(if is_on_road { point } else { point.with_z(self.point.z) })
    }
}
