//! The road between two junctions: a link, its one or two directed ways, and their lanes.

use glam::DVec3;

use super::{ConnectorId, EdgeId, JunctionId, LaneId, LinkId, MovementId, Path, RingId};
use crate::geom::{IdRange, Polyline, Support};
use crate::roads::{AccessMask, RoadClass, Size};

#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// The middle of the carriageway, trimmed to where the junctions' surfaces end.
    pub centre: Polyline,
    /// The length of its road before that trimming.
    // RENAME: span_m -> untrimmed_length_m
    pub span_m: f64,
    /// At each point of `centre`: lanes widen on bends, so that long vehicles stay within them.
    pub lane_width_m: Vec<f32>,
    /// At each point of `centre`.
    pub support: Vec<Support>,
    /// At the first and the last point.
    pub junctions: [JunctionId; 2],
    /// Along the points.
    pub forward: EdgeId,
    pub backward: Option<EdgeId>,
    pub lanes_forward: u8,
    pub lanes_backward: u8,
    pub class: RoadClass,
    pub speed_limit_m_s: f32,
    pub roundabout: bool,
    /// Closed to general traffic.
    pub private: bool,
    /// By its scene: it can be driven off, and opened again.
    pub closed: bool,
    pub name: Option<String>,
    /// As in [`crate::roads::Road`].
    // RENAME: busyness -> traffic_weight
    pub busyness: f32,
    /// Whether the link is a stub for a road of the neighbouring region. Other layers use `Network::real_links`.
    // RENAME: stand_in -> is_stub
    pub stand_in: bool,
}

impl Link {
    /// At a point of `centre`.
    pub(crate) fn half_width_m(&self, index: usize) -> f64 {
        f64::from(self.lanes_forward + self.lanes_backward) * f64::from(self.lane_width_m[index]) / 2.0
    }

    /// Of the segment that starts at a point: a deck if either end is, and a tunnel if both are.
    pub(in crate::roads) fn segment_support(&self, index: usize) -> Support {
        match self.support[index..=index + 1] {
            [Support::Deck, _] | [_, Support::Deck] => Support::Deck,
            [Support::Tunnel, Support::Tunnel] => Support::Tunnel,
            _ => Support::Ground,
        }
    }

    /// The junctions at the start and at the end of one of the link's edges.
    pub(in crate::roads) fn junctions_along(&self, edge: EdgeId) -> [JunctionId; 2] {
        let [first, last] = self.junctions;
        if edge == self.forward { [first, last] } else { [last, first] }
    }

    // RENAME: ways -> edges
    pub(crate) fn ways(&self) -> impl Iterator<Item = EdgeId> {
        std::iter::once(self.forward).chain(self.backward)
    }
}

/// One direction of a link: what routes are made of.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub link: LinkId,
    /// From the kerb inward.
    pub lanes: IdRange<LaneId>,
    /// The turns at its end.
    pub movements: IdRange<MovementId>,
    pub opposite: Option<EdgeId>,
    /// On the link's centre line.
    pub start: DVec3,
    pub length_m: f32,
    /// The time to drive it alone.
    // RENAME: free_time_s -> free_flow_time_s
    pub free_time_s: f32,
    /// Whether trips drive in at its start and off at its end: at the map's edge, or where no turn joins it.
    pub is_entry: bool,
    pub is_exit: bool,
}

/// What most reviews read is in its first cache line.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Lane {
    pub path: Path,
    pub speed_limit_m_s: f32,
    /// The stop line: a nose short of it is clear of everything that sweeps the junction ahead.
    // RENAME: stop_m -> stop_line_m
    pub stop_m: f32,
    /// A tail beyond this is clear of everything that sweeps the junction behind.
    // RENAME: clear_m -> clear_line_m
    pub clear_m: f32,
    // RENAME: way -> edge
    pub way: EdgeId,
    /// The junction at its end.
    pub junction: JunctionId,
    pub ring: Option<RingId>,
    /// 0 at the kerb.
    pub index: u8,
    pub lanes_in_edge: u8,
    /// The vehicle classes that may drive the lane and can leave it at its end.
    pub access: AccessMask,
    #[deprecated(note = "use access: `largest >= Some(size)` is `access.allows(class)`, `is_some()` is `is_open()`")]
    pub largest: Option<Size>, // TRANSITIONAL
    /// Whether it ends where lanes take turns to become one.
    pub merges: bool,
    /// Whether it is crossed in one go however long it is, as a small roundabout is.
    pub keep_clear: bool,
    pub connectors: IdRange<ConnectorId>,
    /// The positions between which a vehicle may stop at the kerb, clear of other roads. None on a roundabout.
    // RENAME: open_kerb_m -> kerb_stop_range_m
    pub open_kerb_m: [f32; 2],
    /// The width of the lane, before any widening on bends.
    pub width_m: f32,
}

impl Lane {
    /// The length of queue that it holds without blocking a junction.
    #[inline]
    pub(crate) fn capacity_m(&self) -> f32 {
        if self.keep_clear { 0.0 } else { self.stop_m - self.clear_m }
    }
}

/// A roundabout's circle of lanes.
#[derive(Clone, Debug)]
pub(crate) struct RoundaboutRing {
    pub length_m: f32,
}
