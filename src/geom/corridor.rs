//! The strip of ground that a road occupies. Corridors are all that the terrain knows about roads.

use glam::DVec3;

/// The height from a tunnel's floor to its ceiling. The tunnel and its roof fit under a road that is 5 m higher.
pub(crate) const TUNNEL_HEIGHT_M: f64 = 4.7;
/// The distance from the edge of the carriageway to a tunnel's wall.
pub(crate) const TUNNEL_MARGIN_M: f64 = 0.9;

/// How a stretch of road meets the land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    /// The land is cut and filled to carry the road.
    Ground,
    /// The road is a bridge. The land is cut where it would poke through the deck, but is never filled.
    Deck,
    /// The road runs under the land, which is left unchanged.
    Tunnel,
}

/// A stretch of road as the terrain sees it: a strip that is level across its width.
#[derive(Clone, Debug)]
pub(crate) struct Corridor {
    /// The centre line of the road's surface, with two points or more.
    pub points: Vec<DVec3>,
    /// Half the width of the carriageway, without pavements or verges.
    pub half_width_m: f64,
    pub support: Support,
}
