//! Anchors the parts of the interface to the edges of the window. All lengths are in egui points.

use egui::{Align2, Area, Context, Id, Order, Pos2, Ui, Vec2};

/// The space between two cards, and between a card and the window's edge, in egui points.
pub(super) const GAP: f32 = 10.0;
/// The height at the top of the window that is kept clear for the toolbar, in egui points.
pub(super) const TOOLBAR_CLEARANCE: f32 = 54.0;
/// The height at the bottom of the window that is kept clear for the key hints, in egui points.
pub(super) const KEY_HINTS_CLEARANCE: f32 = 52.0;

/// Shows content at an edge or a corner of the window, `inset` from it.
pub(super) fn anchored(context: &Context, name: &str, anchor: Align2, inset: Vec2, content: impl FnOnce(&mut Ui)) {
    anchored_area(name, anchor, inset).show(context, content);
}

/// Shows read-only content at an edge or a corner of the window, and lets clicks pass through it to the 3D view.
pub(super) fn anchored_click_through(
    context: &Context,
    name: &str,
    anchor: Align2,
    inset: Vec2,
    content: impl FnOnce(&mut Ui),
) {
    anchored_area(name, anchor, inset).interactable(false).show(context, content);
}

fn anchored_area(name: &str, anchor: Align2, inset: Vec2) -> Area {
    Area::new(Id::unique(name)).anchor(anchor, -anchor.to_sign() * inset).fade_in(false)
}

/// Whether a click at `position` would go to the interface and not to the 3D view.
pub(super) fn is_over_interface(context: &Context, position: Pos2) -> bool {
    context.any_popup_open() || context.layer_id_at(position).is_some_and(|layer| layer.order != Order::Background)
}
