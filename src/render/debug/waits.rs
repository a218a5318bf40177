//! Who waits for whom, coloured by what heads each chain.

use glam::DVec3;

use super::pen::{Ink, Pen};
use crate::render::Camera;
use crate::traffic::{Traffic, WaitCause};

const WITHIN_M: f64 = 800.0;
/// Marks float at about the roofs of the cars.
const LIFT: DVec3 = DVec3::new(0.0, 0.0, 1.5);

pub(super) fn draw(pen: &mut Pen, camera: &Camera, traffic: &Traffic) {
    for wait in traffic.waits(|place| place.distance(camera.position.truncate()) < WITHIN_M) {
        let ink = match wait.cause {
            WaitCause::Passing => Ink::BLUE,
            WaitCause::Blockage => Ink::AMBER,
            WaitCause::Circle => Ink::RED,
        };
        if let Some(awaited) = wait.awaited {
            pen.line(wait.waiter + LIFT, awaited + LIFT, 3.0, ink);
        }
        pen.dot(wait.waiter + LIFT, if wait.awaited.is_some() { 8.0 } else { 14.0 }, ink);
    }
}
