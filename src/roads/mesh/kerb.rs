//! The kerb line at the side of a carriageway, and the dimensions that the structures along it share.

use glam::{DVec2, DVec3};

use crate::geom::Surface;
use crate::roads::network::Link;

pub(super) const KERB_HEIGHT_M: f64 = 0.12;
/// The distance from a bridge deck's surface down to its underside.
pub(super) const DECK_DEPTH_M: f64 = 1.0;
pub(super) const CONCRETE: Surface = Surface::matte(0x9A978F);

/// A point on the side of a carriageway. Along a list of these points, the carriageway lies on the left.
#[derive(Clone, Copy)]
pub(super) struct KerbPoint {
    pub position: DVec3,
    pub outward: DVec2,
    pub along_m: f64,
}

/// The point beside a link's centre-line point `at`. `side` is the offset to the left, in half widths of the
/// carriageway.
pub(super) fn kerb_point(link: &Link, at: usize, side: f64) -> KerbPoint {
    let outward = link.centre.tangent(at).perp() * side;
    let position = shifted(link.centre.points()[at], outward, link.half_width_m(at));
    KerbPoint { position, outward, along_m: link.centre.distances_m()[at] }
}

/// Moves a point horizontally by `distance_m` times `direction`.
pub(super) fn shifted(point: DVec3, direction: DVec2, distance_m: f64) -> DVec3 {
    point + (direction * distance_m).extend(0.0)
}
