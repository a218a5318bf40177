//! What the user's car asks of the world that it drives through. AI vehicles keep to their lanes, and need none of it.

use std::ops::Range;

use glam::DVec3;

use crate::geom::{Aabb, OrientedBox};

/// A wheel rolls up onto anything that is this much higher than it, and no more.
pub(crate) const MAX_STEP_UP_M: f64 = 0.5;

/// What a wheel rests on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Floor {
    pub z: f64,
    pub is_paved: bool,
    pub water_depth_m: f32,
}

/// Something fixed that stops a car: a wall, a barrier, a post or a trunk.
#[derive(Clone, Debug)]
pub(crate) struct FixedObstacle {
    pub footprint: OrientedBox,
    pub heights_m: Range<f64>,
}

/// The answers must depend on the place alone, or a drive could not be replayed.
pub(crate) trait DrivingGround: Send + Sync {
    /// The floor for a wheel at a point. The height tells a bridge or a tunnel from the land above or below it.
    fn floor(&self, wheel: DVec3) -> Floor;

    /// Visits the obstacles that touch a small area, and perhaps others, in a fixed order.
    fn obstacles(&self, area: Aabb, visit: &mut dyn FnMut(FixedObstacle));
}
