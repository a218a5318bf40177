//! The editor's Draw mode, in which each click adds a control point to a new road.

use egui::{Color32, Ui};

use super::road_settings::show_road_settings;
use super::spline::{MIN_POINT_SPACING_M, draw_centre_line, snap_to_roads, spline_mut, validate, world_position};
use crate::app::session::Session;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::{PICK_RADIUS_POINTS, Viewport};
use crate::app::ui::{theme, widgets};
use crate::roads::{Road, RoadShape};

pub(super) struct RoadDraft {
    /// The road being drawn. Its lanes and its speed limit carry over to the next road.
    road: Road,
}

impl Default for RoadDraft {
    fn default() -> Self {
        Self { road: Road::new(RoadShape::Drawn { points: Vec::new(), closed: false }) }
    }
}

impl RoadDraft {
    pub(super) fn clear_points(&mut self) {
        spline_mut(&mut self.road).0.clear();
    }

    pub(super) fn remove_last_point(&mut self) {
        spline_mut(&mut self.road).0.pop();
    }

    /// Previews the road up to the pointer. A click adds a point, or finishes the road if it is on an end point.
    pub(super) fn update(
        &mut self,
        viewport: &Viewport,
        is_enter_pressed: bool,
        session: &mut Session,
        messages: &mut StatusMessages,
    ) {
        let (ground, (points, _)) = (session.world.ground(), spline_mut(&mut self.road));
        let is_under_pointer = |point: Option<&_>| {
            let distance = point.and_then(|&point| viewport.pointer_distance_to_point(world_position(point, ground)));
            distance.is_some_and(|distance| distance < PICK_RADIUS_POINTS)
        };
        let closes_loop = points.len() > 2 && is_under_pointer(points.first());
        let (is_on_last_point, has_points) = (is_under_pointer(points.last()), !points.is_empty());
        let pick = viewport.pick_ground(ground).filter(|_| !closes_loop && !is_on_last_point);
        let next = pick.map(|pick| snap_to_roads(session, pick, None)).filter(|(next, _)| {
            points.last().is_none_or(|last| last.truncate().distance(next.truncate()) > MIN_POINT_SPACING_M)
        });

        let mut preview = self.road.clone();
        let (points, is_loop) = spline_mut(&mut preview);
        *is_loop = closes_loop;
        points.extend(next.map(|(next, _)| next));
        let points = points.clone();
        if points.len() > 1 {
            draw_centre_line(viewport, &preview, ground, 3.0, theme::ACCENT);
        }
        points.iter().for_each(|&point| viewport.draw_dot(world_position(point, ground), 4.5, Color32::WHITE));
        if let Some((snapped, true)) = next {
            viewport.draw_ring(world_position(snapped, ground), 0.0, theme::GREEN);
        }

        if viewport.is_clicked && (closes_loop || is_on_last_point && points.len() > 1)
            || is_enter_pressed && has_points
        {
            self.finish(viewport.is_clicked && closes_loop, session, messages);
        } else if viewport.is_clicked {
            spline_mut(&mut self.road).0.extend(next.map(|(next, _)| next));
        }
    }

    pub(super) fn show_card(&mut self, ui: &mut Ui, session: &mut Session, messages: &mut StatusMessages) {
        widgets::section_heading(ui, "New road");
        show_road_settings(ui, &mut self.road);
        match spline_mut(&mut self.road).0.len() {
            0 => widgets::hint(
                ui,
                "Click the land for each point. Points snap to roads, and junctions appear where roads cross.",
            ),
            1 => widgets::hint(ui, "Click for the next point. Backspace removes the last point."),
            _ => {
                widgets::hint(ui, "Click the last point again to finish, or the first for a loop.");
                if ui.button("Finish").on_hover_text("Enter").clicked() {
                    self.finish(false, session, messages);
                }
            }
        }
    }

    /// Adds the road to the scene as one edit, or tells the user why it is invalid.
    fn finish(&mut self, is_loop: bool, session: &mut Session, messages: &mut StatusMessages) {
        let mut road = self.road.clone();
        (*spline_mut(&mut road).1, road.class) = (is_loop, self.road.default_class());
        match validate(&mut road) {
            Ok(()) => {
                session.undo.edit(&mut session.world, |edits| edits.add_drawn_road(road));
                self.clear_points();
            }
            Err(problem) => messages.announce(problem),
        }
    }
}
