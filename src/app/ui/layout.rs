//! Anchors the parts of the interface to the edges of the window. All lengths are in egui points.

use egui::{Align2, Area, Context, Id, Order, Pos2, Rect, Ui, Vec2};

/// The space between two cards, and between a card and the window's edge, in egui points.
pub(super) const GAP: f32 = 10.0;
/// The height at the top of the window that is kept clear for the toolbar, in egui points.
pub(super) const TOOLBAR_CLEARANCE: f32 = 54.0;
/// The height at the bottom of the window that is kept clear for the key hints, in egui points.
pub(super) const KEY_HINTS_CLEARANCE: f32 = 52.0;

/// The part of the view that no card covers. Each card that is placed takes its share, so that none covers another.
#[derive(Clone)]
pub(super) struct FreeArea(Rect);

impl FreeArea {
    /// The whole view, less the toolbar and the key hints if they are shown.
    pub(super) fn new(context: &Context, has_bars: bool) -> Self {
        let (view, [top, bottom]) =
            (context.content_rect(), if has_bars { [TOOLBAR_CLEARANCE, KEY_HINTS_CLEARANCE] } else { [GAP; 2] });
        Self(Rect::from_min_max(view.min + Vec2::new(GAP, top), view.max - Vec2::new(GAP, bottom)))
    }

    pub(super) fn rect(&self) -> Rect {
        self.0
    }

    pub(super) fn has_room_for_a_line(&self) -> bool {
        self.0.height() > 30.0 && self.0.width() > 100.0
    }

    pub(super) fn take_left(&mut self, card: Option<Rect>) {
        self.0.min.x = card.map_or(self.0.min.x, |card| card.right() + GAP);
    }

    pub(super) fn take_right(&mut self, card: Option<Rect>) {
        self.0.max.x = card.map_or(self.0.max.x, |card| card.left() - GAP);
    }

    pub(super) fn take_top(&mut self, card: Option<Rect>) {
        self.0.min.y = card.map_or(self.0.min.y, |card| self.0.min.y.max(card.bottom() + GAP / 2.0));
    }

    pub(super) fn take_bottom(&mut self, card: Option<Rect>) {
        self.0.max.y = card.map_or(self.0.max.y, |card| self.0.max.y.min(card.top() - GAP / 2.0));
    }

    /// Shows content at the top or the bottom of the free area, and takes that strip of it. Clicks on content that is
    /// not `interactable` pass through to the 3D view.
    pub(super) fn stack(
        &mut self,
        context: &Context,
        name: &str,
        anchor: Align2,
        interactable: bool,
        content: impl FnOnce(&mut Ui),
    ) {
        let area = Area::new(Id::unique(name)).pivot(anchor).fixed_pos(anchor.pos_in_rect(&self.0));
        let height = area.interactable(interactable).fade_in(false).show(context, content).response.rect.height();
        match anchor.y() {
            egui::Align::Max => self.0.max.y -= height + GAP / 2.0,
            _ => self.0.min.y += height + GAP / 2.0,
        }
    }
}

/// Shows content at an edge or a corner of the window, `inset` from it. Returns the area that it covers.
pub(super) fn anchored(
    context: &Context,
    name: &str,
    anchor: Align2,
    inset: Vec2,
    content: impl FnOnce(&mut Ui),
) -> Rect {
    anchored_area(name, anchor, inset).show(context, content).response.rect
}

/// Shows read-only content at an edge or a corner of the window, and lets clicks pass through it to the 3D view.
pub(super) fn anchored_click_through(
    context: &Context,
    name: &str,
    anchor: Align2,
    inset: Vec2,
    content: impl FnOnce(&mut Ui),
) -> Rect {
    anchored_area(name, anchor, inset).interactable(false).show(context, content).response.rect
}

fn anchored_area(name: &str, anchor: Align2, inset: Vec2) -> Area {
    Area::new(Id::unique(name)).anchor(anchor, -anchor.to_sign() * inset).fade_in(false)
}

/// Whether a click at `position` would go to the interface and not to the 3D view.
pub(super) fn is_over_interface(context: &Context, position: Pos2) -> bool {
    context.any_popup_open() || context.layer_id_at(position).is_some_and(|layer| layer.order != Order::Background)
}
