//! The editor's card: its two modes, the history, and the settings of what is selected.

use egui::{Button, DragValue, Response, Ui};
use glam::DVec2;

use super::{APART_M, Editor, Mode, Selection, spline};
use crate::app::session::Session;
use crate::app::ui::incidents::ROAD_WITHIN_M;
use crate::app::ui::lens::junction_at;
use crate::app::ui::{Request, theme};
use crate::formats::{LANES, ROAD_HEIGHT_M, SPEED_KM_H};
use crate::roads::edits::tidy;
use crate::roads::{Control, Road};

const CONTROLS: [(Option<Control>, &str, &str); 4] = [
    (None, "Usual", "As the scene governs all others"),
    (Some(Control::Priority), "Priority", "The lesser roads give way"),
    (Some(Control::Stop), "Stop", "Everyone stops, and goes in turn"),
    (Some(Control::Signals), "Signals", "Lights that answer to demand"),
];

/// A value is an edit once it has been let go, and not at every step of a drag.
fn is_settled(response: &Response) -> bool {
    response.drag_stopped() || response.changed() && !response.dragged()
}

/// Returns whether the lanes, and the limit, have been settled on.
fn style(ui: &mut Ui, road: &mut Road) -> [bool; 2] {
    let (mut lanes, mut speed_km_h) = ([road.lanes_forward, road.lanes_backward], road.speed_limit_km_h());
    let forward = DragValue::new(&mut lanes[0]).range(LANES).speed(0.03).update_while_editing(false);
    let mut has_lanes = is_settled(&theme::setting(ui, "Lanes", forward, "In the direction that it was drawn in"));
    let backward = DragValue::new(&mut lanes[1]).range(0..=*LANES.end()).speed(0.03).update_while_editing(false);
    has_lanes |= is_settled(&theme::setting(ui, "Lanes back", backward, "Against it. With none, it is one-way"));
    let limit =
        DragValue::new(&mut speed_km_h).range(SPEED_KM_H).fixed_decimals(0).suffix(" km/h").update_while_editing(false);
    let limit = theme::setting(ui, "Speed limit", limit, "Drag it, or click it and type");
    if [road.lanes_forward, road.lanes_backward] != lanes || limit.changed() {
        road.restyle(|road| {
            [road.lanes_forward, road.lanes_backward] = lanes;
            road.speed_limit_m_s =
                if limit.changed() { (speed_km_h.round() / 3.6) as f32 } else { road.speed_limit_m_s };
        });
    }
    [has_lanes, is_settled(&limit)]
}

impl Editor {
    pub(in crate::app::ui) fn card(&mut self, ui: &mut Ui, session: &mut Session, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (mode, name, tooltip) in
                [(Mode::Draw, "Draw", "Lay a new road"), (Mode::Select, "Select", "Change a road or a junction")]
            {
                if ui.selectable_value(&mut self.mode, mode, name).on_hover_text(tooltip).changed() {
                    self.put_down();
                }
            }
            ui.separator();
            let [can_undo, can_redo] = session.undo.has_steps();
            for (request, name, is_on, keys) in [
                (Request::Undo, "Undo", can_undo, "Ctrl+Z"),
                (Request::Redo, "Redo", can_redo, "Ctrl+Y"),
                (Request::Save, "Save", true, "Ctrl+S"),
            ] {
                requests
                    .extend(ui.add_enabled(is_on, Button::new(name)).on_hover_text(keys).clicked().then_some(request));
            }
        });
        match self.selection {
            _ if self.mode == Mode::Draw => self.draft_card(ui, session),
            Selection::Nothing => theme::hint(ui, "Click a road or a junction."),
            Selection::Road(_) => self.road_card(ui, session),
            Selection::Junction(place) => self.junction_card(ui, session, place),
        }
    }

    fn draft_card(&mut self, ui: &mut Ui, session: &mut Session) {
        theme::section(ui, "New road");
        style(ui, &mut self.draft);
        match spline(&mut self.draft).0.len() {
            0 => theme::hint(
                ui,
                "Click the land for each point. Points snap to roads, and junctions appear where roads cross.",
            ),
            1 => theme::hint(ui, "Click for the next point. Backspace takes one back."),
            _ => {
                theme::hint(ui, "Click the last point again to finish, or the first for a loop.");
                if ui.button("Finish").on_hover_text("Enter").clicked() {
                    self.finish_road(session, false);
                }
            }
        }
    }

    fn road_card(&mut self, ui: &mut Ui, session: &mut Session) {
        let Selection::Road(chosen) = &mut self.selection else { return };
        ui.add(egui::Label::new(theme::caption(chosen.road.name.as_deref().unwrap_or("Road"))).truncate());
        let [has_lanes, has_limit] = ui.add_enabled_ui(!chosen.road.roundabout, |ui| style(ui, &mut chosen.road)).inner;
        let mut is_reshaped = false;
        if let Some(point) = chosen.point.map(|index| &mut spline(&mut chosen.road).0[index]) {
            let height = DragValue::new(&mut point.z)
                .range(ROAD_HEIGHT_M)
                .speed(0.1)
                .fixed_decimals(1)
                .suffix(" m")
                .update_while_editing(false);
            is_reshaped = is_settled(&theme::setting(
                ui,
                "Point's height",
                height,
                "Above the ground. From 2.5 m the road is a bridge",
            ));
            *point = tidy(*point);
        }
        let network = session.world.network();
        let stretch = network
            .spot_within(chosen.place, ROAD_WITHIN_M)
            .map(|spot| (network.links[spot.link].centre.clone(), network.links[spot.link].closed));
        let is_closed = stretch.as_ref().is_some_and(|(_, is_closed)| *is_closed);
        let buttons = [
            ("Reverse", !chosen.road.roundabout, "Swap its two directions"),
            (
                if is_closed { "Reopen" } else { "Close" },
                stretch.is_some(),
                "The stretch that was clicked, between its junctions",
            ),
            (if chosen.point.is_some() { "Delete point" } else { "Delete road" }, true, "Delete"),
        ];
        let row = ui.horizontal(|ui| {
            buttons
                .map(|(name, is_on, tooltip)| ui.add_enabled(is_on, Button::new(name)).on_hover_text(tooltip).clicked())
        });
        theme::hint(ui, "Drag a point to move it, and with Shift to raise it. Drag the line for a new point.");

        let (target, lanes, limit_m_s) =
            (chosen.target, [chosen.road.lanes_forward, chosen.road.lanes_backward], chosen.road.speed_limit_m_s);
        match (row.inner, stretch) {
            ([true, _, _], _) => {
                chosen.road.reverse();
                chosen.point = None;
                self.edit(session, |edits| edits.reverse(target));
            }
            ([_, true, _], Some((line, _))) => self.edit(session, |edits| edits.set_closed(&line, !is_closed)),
            ([_, _, true], _) => self.delete(session),
            _ if has_lanes => self.edit(session, |edits| edits.set_lanes(target, lanes)),
            _ if has_limit => self.edit(session, |edits| edits.set_speed(target, limit_m_s)),
            _ if is_reshaped => self.commit_shape(session),
            _ => {}
        }
    }

    fn junction_card(&mut self, ui: &mut Ui, session: &mut Session, place: DVec2) {
        let Some((id, _)) = junction_at(session.world.network(), (place, APART_M)) else { return };
        let junction = &session.world.network().junctions[id];
        theme::section(ui, "Junction");
        theme::fact(ui, "Now", junction.kind.name(), "How it is governed. A roundabout always is one");
        let current = session.world.scene().edits.chosen_controls()(place);
        let row = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            CONTROLS.map(|(control, name, tooltip)| {
                ui.selectable_label(current == control, name).on_hover_text(tooltip).clicked().then_some(control)
            })
        });
        if let Some(control) = row.inner.into_iter().flatten().next() {
            self.edit(session, |edits| edits.set_control(place, control));
        }
    }
}
