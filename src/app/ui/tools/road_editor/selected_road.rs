//! The road that is selected in the editor: its card, and the edits that reshape, reverse, close or delete it.
//!
//! A method that can end the selection takes the road by value, and returns it if it stays selected.

use egui::{Button, Context, DragValue, Label, Ui};
use glam::DVec2;

use super::point_handles::{HandleActivity, PointHandles};
use super::road_settings::{is_committed, show_road_settings};
use super::spline::{draw_centre_line, spline_mut, validate};
use crate::app::session::Session;
use crate::app::ui::picking::CLOSURE_PICK_RADIUS_M;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};
use crate::formats::ROAD_HEIGHT_RANGE_M;
use crate::roads::Road;
use crate::roads::edits::{EditTarget, round_to_centimetres};
use crate::terrain::Ground;

pub(super) struct SelectedRoad {
    /// The reference by which edits name the road.
    target: EditTarget,
    /// A working copy of the road as a spline, which includes any drag in progress.
    road: Road,
    /// The position at which the road was clicked. The Close button closes the link at this position.
    clicked_at: DVec2,
    handles: PointHandles,
}

impl SelectedRoad {
    pub(super) fn new(target: EditTarget, road: &Road, clicked_at: DVec2, ground: &Ground) -> Self {
        Self {
            target,
            road: road.to_editable_spline(|at| ground.cached_height(at)),
            clicked_at,
            handles: PointHandles::default(),
        }
    }

    /// Highlights the road, and lets the mouse drag its control points.
    pub(super) fn update(&mut self, context: &Context, viewport: &Viewport, session: &Session) -> HandleActivity {
        draw_centre_line(viewport, &self.road, session.world.ground(), 3.0, theme::ACCENT);
        self.handles.update(context, viewport, session, &mut self.road)
    }

    /// Applies the working copy's control points as one edit. An invalid shape is reported, and ends the selection.
    pub(super) fn commit_shape(mut self, session: &mut Session, messages: &mut StatusMessages) -> Option<Self> {
        validate(&mut self.road).map_err(|problem| messages.announce(problem)).ok()?;
        self.target = session.undo.edit(&mut session.world, |edits| edits.reshape(self.target, self.road.clone()));
        Some(self)
    }

    /// Deletes the selected control point, or the whole road if no point is selected or too few points would remain.
    pub(super) fn delete(mut self, session: &mut Session, messages: &mut StatusMessages) -> Option<Self> {
        let (points, &mut is_loop) = spline_mut(&mut self.road);
        match std::mem::take(&mut self.handles).selected().filter(|_| points.len() > 2 + usize::from(is_loop)) {
            Some(index) => {
                points.remove(index);
                self.commit_shape(session, messages)
            }
            None => {
                session.undo.edit(&mut session.world, |edits| edits.remove(self.target));
                None
            }
        }
    }

    pub(super) fn show_card(
        mut self,
        ui: &mut Ui,
        session: &mut Session,
        messages: &mut StatusMessages,
    ) -> Option<Self> {
        ui.add(Label::new(widgets::accent_text(self.road.name.as_deref().unwrap_or("Road"))).truncate());
        let committed = ui.add_enabled_ui(!self.road.roundabout, |ui| show_road_settings(ui, &mut self.road)).inner;
        let is_height_committed = self.show_point_height(ui);
        let network = session.world.network();
        let link =
            network.link_position_within(self.clicked_at, CLOSURE_PICK_RADIUS_M).map(|spot| &network.links[spot.link]);
        let is_closed = link.is_some_and(|link| link.closed);
        let buttons = [
            ("Reverse", !self.road.roundabout, "Swap the road's two directions"),
            (
                if is_closed { "Reopen" } else { "Close" },
                link.is_some(),
                "Applies to the stretch that was clicked, between its two junctions",
            ),
            (if self.handles.selected().is_some() { "Delete point" } else { "Delete road" }, true, "Delete"),
        ];
        let row = ui.horizontal(|ui| {
            buttons.map(|(label, is_enabled, tooltip)| {
                ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(tooltip).clicked()
            })
        });
        widgets::hint(ui, "Drag a point to move it, and with Shift to raise it. Drag the line for a new point.");

        let ([reverses, closes, deletes], target) = (row.inner, self.target);
        if reverses {
            self.road.reverse();
            self.handles = PointHandles::default();
            session.undo.edit(&mut session.world, |edits| edits.reverse(target));
        } else if let Some(line) = link.filter(|_| closes).map(|link| link.centre.clone()) {
            session.undo.edit(&mut session.world, |edits| edits.set_closed(&line, !is_closed));
        } else if deletes {
            return self.delete(session, messages);
        } else if committed.lanes {
            let lanes = [self.road.lanes_forward, self.road.lanes_backward];
            session.undo.edit(&mut session.world, |edits| edits.set_lanes(target, lanes));
        } else if committed.speed_limit {
            session.undo.edit(&mut session.world, |edits| edits.set_speed_limit(target, self.road.speed_limit_m_s));
        } else if is_height_committed {
            return self.commit_shape(session, messages);
        }
        Some(self)
    }

    /// Shows the height field of the selected control point, and returns whether the user has finished changing it.
    fn show_point_height(&mut self, ui: &mut Ui) -> bool {
        let Some(index) = self.handles.selected() else { return false };
        let point = &mut spline_mut(&mut self.road).0[index];
        let field = DragValue::new(&mut point.z).range(ROAD_HEIGHT_RANGE_M).speed(0.1).fixed_decimals(1).suffix(" m");
        let tooltip = "The height above the ground. From 2.5 m the road is a bridge";
        let response = widgets::setting_row(ui, "Point's height", field.update_while_editing(false), tooltip);
        *point = round_to_centimetres(*point);
        is_committed(&response)
    }
}
