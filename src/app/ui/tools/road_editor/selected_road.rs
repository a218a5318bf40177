//! The road that is selected in the editor: its card, and the edits that reshape, reverse, close or delete it.
//!
//! A method that can end the selection takes the road by value, and returns it if it stays selected.

use egui::{Button, Context, DragValue, Label, Ui};
use glam::{DVec2, DVec3};

use super::point_handles::{HandleActivity, PointHandles};
use super::road_settings::{is_committed, show_road_settings};
use super::spline::{draw_centre_line, spline_mut, validate};
use crate::app::session::Session;
use crate::app::ui::picking::CLOSURE_PICK_RADIUS_M;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};
use crate::formats::ROAD_HEIGHT_RANGE_M;
use crate::roads::edits::{EditTarget, round_to_centimetres};
use crate::roads::node_edits::{apply_node_edits, can_remove_node, changes_nothing, node_edits_between};
use crate::roads::{Road, RoadShape};
use crate::terrain::Ground;

pub(super) struct SelectedRoad {
    /// The reference by which edits name the road.
    target: EditTarget,
    /// A working copy of the road as a spline, which includes any drag in progress.
    road: Road,
    /// A map's road as the latest edit left it, with its control points. It is reshaped by edits to its nodes.
    mapped: Option<(Road, Vec<DVec3>)>,
    /// The position at which the road was clicked. The Close button closes the link at this position.
    clicked_at: DVec2,
    handles: PointHandles,
}

impl SelectedRoad {
    pub(super) fn new(target: EditTarget, road: &Road, clicked_at: DVec2, ground: &Ground) -> Self {
        let mut spline = road.to_editable_spline(|at| ground.cached_height(at));
        let mapped =
            matches!(road.shape, RoadShape::Mapped { .. }).then(|| (road.clone(), spline_mut(&mut spline).0.clone()));
        Self { target, road: spline, mapped, clicked_at, handles: PointHandles::default() }
    }

    /// Highlights the road, and lets the mouse drag its control points.
    pub(super) fn update(&mut self, context: &Context, viewport: &Viewport, session: &Session) -> HandleActivity {
        draw_centre_line(viewport, &self.road, session.world.ground(), 3.0, theme::ACCENT);
        self.handles.update(context, viewport, session, &mut self.road)
    }

    /// Applies the working copy's control points as one edit. An invalid shape is reported, and ends the selection.
    pub(super) fn commit_shape(mut self, session: &mut Session, messages: &mut StatusMessages) -> Option<Self> {
        validate(&mut self.road).map_err(|problem| messages.announce(problem)).ok()?;
        let points = spline_mut(&mut self.road).0.clone();
        match self.mapped.take() {
            Some((mut road, before)) if !is_raised(&before, &points) => {
                let [from, to] = [&before, &points].map(|points| Vec::from_iter(points.iter().map(|it| it.truncate())));
                let mut nodes = node_edits_between(&from, &to);
                nodes.retain(|&edit| !changes_nothing(&road, edit));
                if nodes.iter().any(|edit| {
                    edit.to.is_none() && !can_remove_node(&session.world.scene().mapped_roads, &road, edit.at)
                }) {
                    messages.announce("A point at a junction, at a sign or at a road's end cannot be removed");
                    return None;
                }
                apply_node_edits(std::slice::from_mut(&mut road), &nodes);
                session.undo.edit(&mut session.world, |edits| edits.nodes.extend(nodes));
                self.mapped = Some((road, points));
            }
            mapped => {
                if mapped.is_some() {
                    messages
                        .announce("A raised road is a drawn road, without the map's restrictions, arrows or tunnels");
                }
                self.target =
                    session.undo.edit(&mut session.world, |edits| edits.reshape(self.target, self.road.clone()));
            }
        }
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
        ui.add(
            Label::new(widgets::accent_text(
                self.road.latin_name.as_deref().or(self.road.name.as_deref()).unwrap_or("Road"),
            ))
            .truncate(),
        );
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
            self.mapped.iter_mut().for_each(|(_, points)| points.reverse());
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

/// Whether a control point has been raised or lowered where it stands, which a map's road cannot express.
fn is_raised(before: &[DVec3], after: &[DVec3]) -> bool {
    before.iter().zip(after).any(|(old, new)| old.truncate() == new.truncate() && old.z != new.z)
}
