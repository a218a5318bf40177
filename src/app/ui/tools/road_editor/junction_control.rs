//! The editor's card for a selected junction, which chooses between priority, stop signs and signals.

use egui::Ui;
use glam::DVec2;

use crate::app::session::Session;
use crate::app::ui::picking::junction_with_centre;
use crate::app::ui::widgets;
use crate::roads::JunctionControl;

/// Each button's control, label and tooltip. `None` removes the junction's own choice.
const CONTROL_BUTTONS: [(Option<JunctionControl>, &str, &str); 4] = [
    (None, "Usual", "The control that the scene gives this junction by default"),
    (Some(JunctionControl::Priority), "Priority", "The minor roads give way"),
    (Some(JunctionControl::Stop), "Stop", "All vehicles stop, and go in turn"),
    (Some(JunctionControl::Signals), "Signals", "Traffic lights that respond to demand"),
];

pub(super) fn show_junction_card(ui: &mut Ui, session: &mut Session, centre: DVec2) {
    let Some((id, _)) = junction_with_centre(session.world.network(), centre) else { return };
    let junction = &session.world.network().junctions[id];
    widgets::section_heading(ui, "Junction");
    widgets::value_row(ui, "Now", junction.kind.name(), "The junction's current control. A roundabout's cannot change");
    let current = session.world.scene().edits.control_lookup()(centre);
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        CONTROL_BUTTONS.map(|(control, label, tooltip)| {
            ui.selectable_label(current == control, label).on_hover_text(tooltip).clicked().then_some(control)
        })
    });
    if let Some(control) = row.inner.into_iter().flatten().next() {
        session.undo.edit(&mut session.world, |edits| edits.set_control(centre, control));
    }
}
