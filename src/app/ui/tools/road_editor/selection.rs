//! The editor's Select mode, in which a click selects the road or the junction to change.

use egui::{Color32, Context, Ui};
use glam::DVec2;

use super::junction_control::show_junction_card;
use super::point_handles::HandleActivity;
use super::selected_road::SelectedRoad;
use super::spline::draw_centre_line;
use crate::app::session::Session;
use crate::app::ui::picking::{junction_at, junction_with_centre};
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};
use crate::roads::Road;
use crate::roads::edits::EditTarget;

/// The selected road or junction. At most one of the two is selected.
#[derive(Default)]
pub(super) struct RoadSelection {
    road: Option<SelectedRoad>,
    junction_centre: Option<DVec2>,
    /// The position at which a road was last searched for, and the result. The search is too slow for every frame.
    hover_cache: Option<(DVec2, Option<(EditTarget, Road)>)>,
}

impl RoadSelection {
    /// Forgets which road is under the pointer, because an edit has changed the roads.
    pub(super) fn clear_hover_cache(&mut self) {
        self.hover_cache = None;
    }

    /// Deletes the selected control point, or else the selected road.
    pub(super) fn delete(&mut self, session: &mut Session, messages: &mut StatusMessages) {
        self.road = self.road.take().and_then(|road| road.delete(session, messages));
        self.clear_hover_cache();
    }

    /// Gives the mouse to the selected road's handles, or else lets it select another road or junction.
    pub(super) fn update(
        &mut self,
        context: &Context,
        viewport: &Viewport,
        session: &mut Session,
        messages: &mut StatusMessages,
    ) {
        match self.road.as_mut().map_or(HandleActivity::Idle, |road| road.update(context, viewport, session)) {
            HandleActivity::Idle => self.select_under_pointer(viewport, session),
            HandleActivity::Busy => {}
            HandleActivity::Reshaped => {
                self.road = self.road.take().and_then(|road| road.commit_shape(session, messages))
            }
        }
    }

    pub(super) fn show_card(&mut self, ui: &mut Ui, session: &mut Session, messages: &mut StatusMessages) {
        match (self.road.take(), self.junction_centre) {
            (Some(road), _) => self.road = road.show_card(ui, session, messages),
            (None, Some(centre)) => show_junction_card(ui, session, centre),
            (None, None) => widgets::hint(ui, "Click a road or a junction."),
        }
    }

    /// Highlights the junction or the road under the pointer. A click selects it, and a click on neither deselects.
    fn select_under_pointer(&mut self, viewport: &Viewport, session: &Session) {
        let (network, ground) = (session.world.network(), session.world.ground());
        if let Some((id, radius_m)) = self.junction_centre.and_then(|centre| junction_with_centre(network, centre)) {
            viewport.draw_ring(network.junctions[id].centre, radius_m, theme::ACCENT);
        }
        if viewport.is_clicked {
            (self.road, self.junction_centre) = (None, None);
        }
        let Some(pick) = viewport.pick_ground(ground) else { return };
        if let Some((id, radius_m)) = junction_at(network, pick) {
            let centre = network.junctions[id].centre;
            if viewport.is_clicked {
                self.junction_centre = Some(centre.truncate());
            }
            if self.junction_centre != Some(centre.truncate()) {
                viewport.draw_ring(centre, radius_m, Color32::WHITE);
            }
            return;
        }
        self.hover_cache.take_if(|(position, _)| *position != pick.position);
        let search = || (pick.position, session.world.simulation().pick_road((pick.position, pick.radius_m)));
        if let (_, Some((target, road))) = self.hover_cache.get_or_insert_with(search) {
            draw_centre_line(viewport, road, ground, 2.5, Color32::WHITE);
            if viewport.is_clicked {
                self.road = Some(SelectedRoad::new(*target, road, pick.position, ground));
            }
        }
    }
}
