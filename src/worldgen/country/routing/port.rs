//! Ports: the points where a searched road may start or end.

use glam::{DVec2, DVec3};

use super::design_standard::DesignStandard;
use crate::terrain::Relief;

/// Where a road may leave from or arrive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub position: DVec3,
    pub outward: DVec2,
    /// What arriving here counts against a road, in metres of it.
    pub penalty_m: f64,
}

impl Port {
    /// Where its straight ends.
    pub(crate) fn approach_point(&self, design: &DesignStandard) -> DVec3 {
        self.position + (self.outward * design.step_m).extend(0.0)
    }

    /// Whether the level straight out of a port would lie on dry ground.
    pub(crate) fn has_buildable_approach(&self, terrain: &Relief) -> bool {
        const MAX_EARTHWORK_DEPTH_M: f64 = 6.0;
        [0.5, 1.0, 1.5]
            .into_iter()
            .map(|share| self.position.lerp(self.approach_point(&DesignStandard::COUNTRY), share).truncate())
            .all(|at| {
                !terrain.is_wet(at, 10.0) && (terrain.height_m(at) - self.position.z).abs() < MAX_EARTHWORK_DEPTH_M
            })
    }
}
