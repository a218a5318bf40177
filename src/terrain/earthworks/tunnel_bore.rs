//! The space inside a tunnel. A height field cannot have holes, so the land's shader discards any surface inside a
//! bore.

use glam::{DVec2, DVec3};

use crate::geom::{TUNNEL_HEIGHT_M, TUNNEL_MARGIN_M};

/// A box around one straight segment of a tunnel, whose sides and top lie within the tunnel's lining.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TunnelBore {
    /// The middle of the floor at each end.
    pub ends: [DVec3; 2],
    pub half_width_m: f64,
}

impl TunnelBore {
    /// The height of a bore, whose top is half way through the tunnel's roof. `terrain.wgsl` repeats this constant.
    pub(crate) const HEIGHT_M: f64 = TUNNEL_HEIGHT_M + 0.08;
    /// A bore runs on this far past each end of its segment, to close the wedge on the outside of a bend.
    const OVERRUN_M: f64 = 0.8;
    /// A bore's sides lie this far behind the faces of the tunnel's walls, which hide the cut edge of the land.
    const INTO_WALL_M: f64 = 0.3;

    pub(in crate::terrain) fn around([from, to]: [DVec3; 2], carriageway_half_width_m: f64) -> Self {
        let overrun = (to - from).normalize_or_zero() * Self::OVERRUN_M;
        Self {
            ends: [from - overrun, to + overrun],
            half_width_m: carriageway_half_width_m + TUNNEL_MARGIN_M + Self::INTO_WALL_M,
        }
    }

    /// The height of the floor at a point. `None` if the point is more than `beyond_m` outside the bore in plan.
    pub(in crate::terrain) fn floor_m(&self, point: DVec2, beyond_m: f64) -> Option<f64> {
        let [from, to] = self.ends;
        let (run, offset) = ((to - from).truncate(), point - from.truncate());
        let (length_m, along_m) = (run.length(), offset.dot(run.normalize()));
        let is_within = (-beyond_m..=length_m + beyond_m).contains(&along_m)
            && offset.perp_dot(run).abs() <= (self.half_width_m + beyond_m) * length_m;
        is_within.then(|| from.z + (to.z - from.z) * along_m / length_m)
    }
}
