//! The strip of ground that a road claims: all that the land knows about roads.

use glam::DVec3;

/// From a tunnel's floor to its ceiling: it fits, roof and all, under a road 5 m above.
pub(crate) const TUNNEL_HEIGHT_M: f64 = 4.7;
/// From the edge of the carriageway to a tunnel's wall.
pub(crate) const TUNNEL_MARGIN_M: f64 = 0.9;

/// How a stretch of road meets the land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    /// The land is cut and filled to carry it.
    Ground,
    /// It spans the land, which is cut where it would poke through but never filled.
    Deck,
    /// It runs under the land, which is left as it is.
    Tunnel,
}

/// A strip that is level across its width.
#[derive(Clone, Debug)]
pub(crate) struct Corridor {
    /// The middle of the road's surface: two points or more.
    pub points: Vec<DVec3>,
    /// Half the width of the carriageway, without pavements or verges.
    pub half_width_m: f64,
    pub support: Support,
}
