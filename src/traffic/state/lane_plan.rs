//! The lanes and the connector that a vehicle's route asks for next.

use crate::roads::network::ConnectorId;

/// What a route means for the edge that the vehicle's foremost lane is on. Most decisions read only this.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LanePlan {
    /// The connector to take from the foremost lane, if that lane has one onto the route.
    pub next_connector: Option<ConnectorId>,
    /// A bit for each lane of the edge, by index from the kerb, from which the route can be followed.
    pub usable_lanes: u16,
    /// A bit for each of the lanes that also suit the turns after the next one best.
    pub best_lanes: u16,
    /// A bit for each of the lanes that a driver may choose for speed. On a fixed route, those are the lanes that it would
    /// not have to change out of again.
    pub good_lanes: u16,
    /// On a fixed route, a bit for each other lane of the next edge that suits it as well as the next connector's.
    pub other_exit_lanes: u16,
    /// Whether the route ends on this edge, without stopping.
    pub ends_in_lane: bool,
    /// Whether the route ends at this edge's kerb.
    pub ends_at_kerb: bool,
    /// Whether the vehicle has a stop to make on this edge, before anything else.
    pub stops_here: bool,
    /// Whether the route was given, which is copied here to save reading the route.
    pub is_fixed: bool,
}

impl LanePlan {
    /// Whether the route can be followed from the lane with an index, or else from no lane at all.
    #[inline]
    pub(crate) fn suits(&self, lane_index: u8) -> bool {
        self.usable_lanes == 0 || self.usable_lanes >> lane_index & 1 == 1
    }
}
