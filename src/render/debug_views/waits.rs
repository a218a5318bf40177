//! The waiting chain view: a line from each waiting vehicle to the vehicle that it waits for, coloured by the cause at
//! the head of the chain.

use glam::DVec3;

use super::mark_builder::{MarkBuilder, MarkColour};
use crate::render::camera::Camera;
use crate::traffic::{Traffic, WaitCause};

const MAX_DISTANCE_M: f64 = 800.0;
/// The offset that lifts the marks to about the height of a car's roof.
const LIFT: DVec3 = DVec3::new(0.0, 0.0, 1.5);

pub(super) fn draw(marks: &mut MarkBuilder, camera: &Camera, traffic: &Traffic) {
    for wait in traffic.waits(|position| position.distance(camera.position.truncate()) < MAX_DISTANCE_M) {
        let colour = match wait.cause {
            WaitCause::Temporary => MarkColour::BLUE,
            WaitCause::Blockage => MarkColour::AMBER,
            WaitCause::Gridlock => MarkColour::RED,
        };
        if let Some(awaited) = wait.awaited {
            marks.line(wait.waiter + LIFT, awaited + LIFT, 3.0, colour);
        }
        marks.dot(wait.waiter + LIFT, if wait.awaited.is_some() { 8.0 } else { 14.0 }, colour);
    }
}
