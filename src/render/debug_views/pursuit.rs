//! The pure pursuit view: the look-ahead point that each vehicle steers for, and a line to that point from its rear
//! axle.

use super::line_builder::{LineBuilder, LineColour};
use crate::render::frame::Frame;

/// Beyond this distance a look-ahead line is a few pixels long, and many such lines merge into one blot.
const MAX_DISTANCE_M: f64 = 900.0;

pub(super) fn draw(lines: &mut LineBuilder, frame: &Frame) {
    for vehicle in frame
        .vehicles
        .iter()
        .filter(|vehicle| vehicle.rear_axle.distance_squared(frame.camera.position) < MAX_DISTANCE_M * MAX_DISTANCE_M)
    {
        // The marks belong to the latest tick, and the body is drawn between two ticks, so the marks are moved back to
        // the body.
        let lag = (vehicle.previous.centre - vehicle.pose.centre) * f64::from(1.0 - frame.tick_alpha);
        let (axle, target) = (vehicle.rear_axle + lag, vehicle.pursuit_point + lag);
        lines.line(axle, target, 3.0, LineColour::AMBER.with_opacity(vehicle.opacity));
        lines.dot(axle, 6.0, LineColour::WHITE.with_opacity(vehicle.opacity));
        lines.dot(target, 11.0, LineColour::PINK.with_opacity(vehicle.opacity));
    }
}
