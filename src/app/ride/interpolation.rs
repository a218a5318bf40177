//! A vehicle's pose between two ticks, as the renderer draws it.

use glam::{DVec2, DVec3};

use crate::traffic::VehicleView;

impl VehicleView {
    /// The vehicle's centre and heading as they are drawn, interpolated between the last two ticks.
    pub(in crate::app) fn between_ticks(&self, blend: f32) -> (DVec3, DVec2) {
        (
            self.previous.centre.lerp(self.pose.centre, blend.into()),
            self.previous.heading.lerp(self.pose.heading, blend).as_dvec2(),
        )
    }
}
