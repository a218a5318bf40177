//! Pure pursuit: the point that each vehicle steers for, and its look-ahead line.

use super::pen::{Ink, Pen};
use crate::render::Frame;

/// Beyond this a look-ahead line is a few pixels long, and a crowd of them one blot.
const WITHIN_M: f64 = 900.0;

pub(super) fn draw(pen: &mut Pen, frame: &Frame) {
    for vehicle in
        frame.vehicles.iter().filter(|it| it.rear_axle.distance_squared(frame.camera.position) < WITHIN_M * WITHIN_M)
    {
        // The marks are of the latest tick, and the body is drawn between ticks: move them along with it.
        let lag = (vehicle.previous.centre - vehicle.pose.centre) * f64::from(1.0 - frame.tick_alpha);
        let (axle, target) = (vehicle.rear_axle + lag, vehicle.pursuit_point + lag);
        pen.line(axle, target, 3.0, Ink::AMBER.faded(vehicle.opacity));
        pen.dot(axle, 6.0, Ink::WHITE.faded(vehicle.opacity));
        pen.dot(target, 11.0, Ink::PINK.faded(vehicle.opacity));
    }
}
