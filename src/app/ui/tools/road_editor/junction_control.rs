//! The editor's card for a selected junction, which chooses between priority, stop signs and signals, or makes
//! it a roundabout.

use egui::Ui;
use glam::DVec2;

use crate::app::session::Session;
use crate::app::ui::picking::junction_with_centre;
use crate::app::ui::widgets;
use crate::roads::network::{Junction, JunctionKind};
use crate::roads::{JunctionControl, Road};

/// The radii of the centre lines of a roundabout with one lane and with two. Buses can drive both.
const RING_RADII_M: [f64; 2] = [16.0, 26.0];
/// A ring is long enough to give each arm its width and this much more, so that their entries stay apart.
const RING_PER_ARM_M: f64 = 18.0;
/// A junction that is higher than this above the ground is on a bridge.
const MIN_RAISED_M: f64 = 2.0;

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
    let ring = (junction.kind != JunctionKind::Roundabout).then(|| roundabout_for(session, junction));
    let current = session.world.scene().edits.control_lookup()(centre).map(|chosen| chosen.control);
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        CONTROL_BUTTONS.map(|(control, label, tooltip)| {
            ui.selectable_label(current == control, label).on_hover_text(tooltip).clicked().then_some(control)
        })
    });
    if let Some(control) = row.inner.into_iter().flatten().next() {
        session.undo.edit(&mut session.world, |edits| edits.set_control(centre, control));
    }
    let tooltip =
        "Draws a ring round the junction, at which its roads end. Drag its points, or delete it, as any road's";
    if let Some(ring) = ring.filter(|_| ui.button("Make a roundabout").on_hover_text(tooltip).clicked()) {
        session.undo.edit(&mut session.world, |edits| {
            edits.set_control(centre, None);
            edits.add_drawn_road(ring);
        });
    }
}

/// A ring round a junction, with two lanes if any of the junction's roads has more than one.
fn roundabout_for(session: &Session, junction: &Junction) -> Road {
    let network = session.world.network();
    let links = junction.arms.iter().map(|arm| &network.links[arm.link]);
    let has_two_lanes = links.map(|link| link.lanes_forward.max(link.lanes_backward)).any(|lanes| lanes > 1);
    let needed_m: f64 = junction.arms.iter().map(|arm| 2.0 * arm.half_width_m + RING_PER_ARM_M).sum();
    let radius_m = RING_RADII_M[usize::from(has_two_lanes)].max(needed_m / std::f64::consts::TAU);
    let height_m = junction.centre.z - session.world.ground().cached_height(junction.centre.truncate());
    let centre = junction.centre.with_z(if height_m > MIN_RAISED_M { height_m } else { 0.0 });
    Road::roundabout(centre, radius_m, 1 + u8::from(has_two_lanes), network.drive_on)
}
