//! The fields for a road's lanes and speed limit, shared by the cards of a new road and of a selected road.

use egui::{DragValue, Response, Ui};

use crate::app::ui::widgets;
use crate::formats::{LANE_COUNT_RANGE, SPEED_LIMIT_RANGE_KM_H};
use crate::roads::Road;

/// The settings that the user has finished changing in this frame.
pub(super) struct CommittedSettings {
    pub lanes: bool,
    pub speed_limit: bool,
}

/// Whether the user has finished changing a field. A drag counts once, on release, so that it makes one undo step.
pub(super) fn is_committed(response: &Response) -> bool {
    response.drag_stopped() || response.changed() && !response.dragged()
}

/// Shows the fields, and applies every change to `road` at once, even in the middle of a drag.
pub(super) fn show_road_settings(ui: &mut Ui, road: &mut Road) -> CommittedSettings {
    let (mut lanes, mut speed_km_h) = ([road.lanes_forward, road.lanes_backward], road.speed_limit_km_h());
    let forward = DragValue::new(&mut lanes[0]).range(LANE_COUNT_RANGE).speed(0.03).update_while_editing(false);
    let forward = widgets::setting_row(ui, "Lanes", forward, "Lanes in the direction in which the road was drawn");
    let backward =
        DragValue::new(&mut lanes[1]).range(0..=*LANE_COUNT_RANGE.end()).speed(0.03).update_while_editing(false);
    let backward =
        widgets::setting_row(ui, "Lanes back", backward, "Lanes in the opposite direction. With 0 the road is one-way");
    let limit = DragValue::new(&mut speed_km_h)
        .range(SPEED_LIMIT_RANGE_KM_H)
        .fixed_decimals(0)
        .suffix(" km/h")
        .update_while_editing(false);
    let limit = widgets::setting_row(ui, "Speed limit", limit, "Drag the number, or click it and type");
    if [road.lanes_forward, road.lanes_backward] != lanes || limit.changed() {
        road.change_keeping_default_class(|road| {
            [road.lanes_forward, road.lanes_backward] = lanes;
            if limit.changed() {
                road.speed_limit_m_s = (speed_km_h.round() / 3.6) as f32;
            }
        });
    }
    CommittedSettings { lanes: is_committed(&forward) || is_committed(&backward), speed_limit: is_committed(&limit) }
}
