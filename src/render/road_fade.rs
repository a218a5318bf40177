//! The distances over which an endless world's roads and towns fade in, so that no region appears all at once.

use super::frame::Frame;

/// The fade starts at this share of the distance at which it ends.
const START_SHARE: f32 = 0.85;
/// One region that is missing near the camera must not hide all the others.
const MIN_END_M: f32 = 3000.0;
/// When a region has been built, the fade moves outward by this much in each frame.
const GROWTH_M_PER_FRAME: f32 = 25.0;
/// The end of the fade in a world whose roads are all built.
const UNLIMITED_M: f32 = 1e9;

#[derive(Clone, Copy)]
pub(crate) struct RoadFade {
    pub end_m: f32,
}

impl RoadFade {
    pub(super) const NONE: Self = Self { end_m: UNLIMITED_M };

    pub(super) fn start_m(self) -> f32 {
        self.end_m * START_SHARE
    }

    pub(super) fn for_next_frame(self, frame: &Frame) -> Self {
        let Some(reach_m) = frame.roads_reach_m else { return Self::NONE };
        let max_m = if frame.options.is_moving_picture { self.end_m + GROWTH_M_PER_FRAME } else { UNLIMITED_M };
        Self { end_m: (reach_m as f32).max(MIN_END_M).min(max_m) }
    }
}
