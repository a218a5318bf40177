//! Ports: the points where a searched road may start or end.

use glam::{DVec2, DVec3};

use super::design_standard::DesignStandard;
use crate::terrain::SampledTerrain;

/// A point where a road may start or end, with the direction in which the road leaves it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub position: DVec3,
    pub outward: DVec2,
    /// The extra cost of using this port, in metres of straight, level road.
    pub penalty_m: f64,
}

impl Port {
    /// The far end of the straight, level step that leads out of the port.
    pub(crate) fn approach_point(&self, design: &DesignStandard) -> DVec3 {
        self.position + (self.outward * design.step_m).extend(0.0)
    }

    /// Whether the level straight out of the port would lie on dry ground, without deep cut or fill.
    pub(crate) fn has_buildable_approach(&self, terrain: &SampledTerrain) -> bool {
        const MAX_EARTHWORK_DEPTH_M: f64 = 6.0;
        [0.5, 1.0, 1.5]
            .into_iter()
            .map(|share| self.position.lerp(self.approach_point(&DesignStandard::COUNTRY), share).truncate())
            .all(|at| {
                !terrain.is_wet(at, 10.0) && (terrain.height_m(at) - self.position.z).abs() < MAX_EARTHWORK_DEPTH_M
            })
    }
}
