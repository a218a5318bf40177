//! Clearings: discs of ground that are lived on or kept mown.

use glam::DVec2;

use crate::geom::Aabb;
use crate::terrain::origin_plain::ORIGIN_PLAIN_RADIUS_M;

/// A disc of ground that is lived on or mown, and so is neither farmed nor wooded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearing {
    pub centre: DVec2,
    pub radius_m: f64,
}

impl Clearing {
    /// The clearing at the origin, where a scene's own town or roads are.
    pub(crate) const ORIGIN_PLAIN: Self = Self { centre: DVec2::ZERO, radius_m: ORIGIN_PLAIN_RADIUS_M };

    /// The distance from the centre at which the clearing has faded out entirely.
    pub(in crate::terrain) fn reach_m(&self) -> f64 {
        self.radius_m + 24.0 + (0.5 * self.radius_m).min(130.0)
    }

    pub(super) fn aabb(&self) -> Aabb {
        Aabb::around(self.centre, self.reach_m())
    }
}
