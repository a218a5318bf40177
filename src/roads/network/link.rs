//! The road between two junctions: a link, its one or two directed edges, and their lanes.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::{ConnectorId, EdgeId, JunctionId, LaneId, LinkId, MovementId, Path, RingId};
use crate::geom::{CrossingMarking, IdRange, Polyline, Support};
use crate::roads::given::{GivenDirection, GivenRoad};
use crate::roads::{AccessMask, BusLanes, RoadClass, Side, VehicleClass};

/// A queue in a passing place ends this far short of the shared lane, since drivers stop a little short of their
/// leaders.
const PASSING_PLACE_MARGIN_M: f32 = 1.5;

/// What lies along one side of a link.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkSide {
    /// Whether the side has a pavement, if its road's source says.
    pub has_pavement: Option<bool>,
    /// Whether the street is wider here by the depth of a parking bay. The pavement takes what the spaces leave of that.
    pub is_widened: bool,
    /// The stretch of the centre line that has parking spaces.
    pub parking_m: Option<Range<f64>>,
    /// The place along the centre line at which the nose of a bus halts.
    pub bus_stop_m: Option<f64>,
}

impl LinkSide {
    pub(in crate::roads) const BAY_DEPTH_M: f64 = 2.3;

    /// The width that a parking bay adds to this side of the street.
    pub(crate) fn widening_m(&self) -> f64 {
        if self.is_widened { Self::BAY_DEPTH_M } else { 0.0 }
    }
}

/// The carriageway between two junctions, with one edge for each direction that has lanes.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// The middle of the carriageway, trimmed to where the junctions' surfaces end.
    pub centre: Polyline,
    /// The length of the link's road before it was trimmed at the junctions.
    pub untrimmed_length_m: f64,
    /// The width of each lane at each point of `centre`. Lanes widen on bends, so that long vehicles stay within them.
    pub lane_width_m: Vec<f32>,
    /// The way that the road meets the land at each point of `centre`: on the ground, on a deck or in a tunnel.
    pub support: Vec<Support>,
    /// The junctions at the first and the last point of `centre`.
    pub junctions: [JunctionId; 2],
    /// The edge that runs in the order of the points of `centre`.
    pub forward: EdgeId,
    pub backward: Option<EdgeId>,
    pub lanes_forward: u8,
    pub lanes_backward: u8,
    /// The lanes for buses alone among the forward and the backward lanes.
    pub bus_lanes: [BusLanes; 2],
    /// The width of the one lane that both directions share between the link's two ends, if it is single-track.
    pub single_track_width_m: Option<f64>,
    pub class: RoadClass,
    pub speed_limit_m_s: f32,
    pub roundabout: bool,
    /// Whether the link is part of a ring that was drawn over a junction, and so must take all that the junction did.
    pub has_island: bool,
    /// The left and the right side, as seen in the order of the points of `centre`.
    pub sides: [LinkSide; 2],
    /// The crossings that a map marks at the first and at the last point of `centre`.
    pub crossings: [Option<CrossingMarking>; 2],
    /// Whether the link is closed to every class of vehicle, so that it is drawn but never driven.
    pub private: bool,
    /// Whether the scene closes the link. Vehicles already on a closed link can drive off, and the link can be
    /// reopened.
    pub closed: bool,
    /// The classes that the road's rules let drive forward and backward, whether or not they fit its bends.
    pub access: [AccessMask; 2],
    pub name: Option<String>,
    pub latin_name: Option<String>,
    pub highway: Option<&'static str>,
    /// The edges of a SUMO network that the link stands for.
    pub given: Option<Arc<GivenRoad>>,
    /// The link's share of the traffic for each metre of lane, copied from its road.
    pub traffic_weight: f32,
    /// Whether the link is a stub for a road of the neighbouring region. Other layers use `Network::real_links`.
    pub is_stub: bool,
}

impl Link {
    /// The name that the interface's font can show.
    pub(crate) fn display_name(&self) -> Option<&str> {
        self.latin_name.as_deref().or(self.name.as_deref())
    }

    /// The name on the street's signs. A generated street's name goes on, after a comma, with that of its place.
    pub(in crate::roads) fn street_name(&self) -> Option<&str> {
        self.display_name()?.split(',').next()
    }

    /// Half the width of the carriageway at the point `index` of `centre`.
    pub(crate) fn half_width_m(&self, index: usize) -> f64 {
        f64::from(self.lanes_forward + self.lanes_backward) * f64::from(self.lane_width_m[index]) / 2.0
    }

    /// The index of the point of `centre` that is nearest to a distance along it. The points are evenly spaced.
    pub(in crate::roads) fn point_index_at(&self, along_m: f64) -> usize {
        ((along_m / self.centre.length_m()).clamp(0.0, 1.0) * (self.centre.points().len() - 1) as f64).round() as usize
    }

    pub(crate) fn side(&self, side: Side) -> &LinkSide {
        &self.sides[side as usize]
    }

    /// The side that lies next to the kerb lane of one of the link's edges.
    pub(crate) fn kerb_side_of(&self, edge: EdgeId, drive_on: Side) -> Side {
        if edge == self.forward { drive_on } else { drive_on.opposite() }
    }

    pub(crate) fn has_parking(&self) -> bool {
        self.sides.iter().any(|side| side.parking_m.is_some())
    }

    /// The most that a parking bay adds to either side of the street.
    pub(crate) fn widening_m(&self) -> f64 {
        self.sides[0].widening_m().max(self.sides[1].widening_m())
    }

    /// The support of the segment that starts at the point `index`: a deck if either end is on one, and a tunnel if
    /// both ends are in one.
    pub(in crate::roads) fn segment_support(&self, index: usize) -> Support {
        match self.support[index..=index + 1] {
            [Support::Deck, _] | [_, Support::Deck] => Support::Deck,
            [Support::Tunnel, Support::Tunnel] => Support::Tunnel,
            _ => Support::Ground,
        }
    }

    /// The junctions at the start and at the end of one of the link's edges.
    pub(crate) fn junctions_along(&self, edge: EdgeId) -> [JunctionId; 2] {
        let [first, last] = self.junctions;
        if edge == self.forward { [first, last] } else { [last, first] }
    }

    /// The edge of a SUMO network that one of the link's edges stands for.
    pub(crate) fn given_as(&self, edge: EdgeId) -> Option<&GivenDirection> {
        self.given.as_ref()?.0[usize::from(edge != self.forward)].as_ref()
    }

    /// The lanes for buses alone on one of the link's edges.
    pub(crate) fn bus_lanes_of(&self, edge: EdgeId) -> BusLanes {
        self.bus_lanes[usize::from(edge != self.forward)]
    }

    /// Whether a turn between two links is laid out for buses and lorries, however much room that takes.
    pub(in crate::roads) fn is_main_turn(links: [&Self; 2]) -> bool {
        links.iter().all(|link| link.class > RoadClass::Residential || link.roundabout)
            || links.iter().any(|link| link.has_island)
    }

    /// The indices from the kerb of the lanes of an edge that the road's rules open to cars.
    pub(crate) fn general_lanes(&self, edge: EdgeId) -> Range<usize> {
        let direction = usize::from(edge != self.forward);
        let is_open = !self.private && self.access[direction].allows(VehicleClass::Car);
        let lanes = [self.lanes_forward, self.lanes_backward][direction];
        if is_open { self.bus_lanes[direction].general_lanes(lanes) } else { 0..0 }
    }

    /// The length of an edge's general lanes from the middle of one junction to the next. Each direction of a single
    /// track counts for half of it.
    pub(in crate::roads) fn general_lane_length_m(&self, edge: EdgeId) -> f64 {
        let share = if self.single_track_width_m.is_some() { 0.5 } else { 1.0 };
        self.untrimmed_length_m * self.general_lanes(edge).len() as f64 * share
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = EdgeId> {
        std::iter::once(self.forward).chain(self.backward)
    }
}

/// One direction of a link. A route is a list of edges.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub link: LinkId,
    /// The edge's lanes, from the kerb inward.
    pub lanes: IdRange<LaneId>,
    /// The turns that can be made at the edge's end.
    pub movements: IdRange<MovementId>,
    /// The edge in the other direction of the same link. A one-way link has none.
    pub opposite: Option<EdgeId>,
    /// The point of the link's centre line at which the edge starts.
    pub start: DVec3,
    pub length_m: f32,
    /// The time to drive the edge on empty roads.
    pub free_flow_time_s: f32,
    /// Whether trips drive in at the edge's start: at the map's border, or where no turn leads into the edge.
    pub is_entry: bool,
    /// Whether trips drive off at the edge's end: at the map's border, or where no turn leaves the edge.
    pub is_exit: bool,
}

/// One lane of an edge. The fields that most driving decisions read come first, within one cache line.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Lane {
    pub path: Path,
    pub speed_limit_m_s: f32,
    /// The position of the stop line. A vehicle whose nose is short of it is clear of every sweep in the junction
    /// ahead.
    pub stop_line_m: f32,
    /// The position of the clear line. A vehicle whose tail is past it is clear of every sweep in the junction behind.
    pub clear_line_m: f32,
    pub edge: EdgeId,
    /// The junction at the lane's end.
    pub junction: JunctionId,
    /// The roundabout ring that the lane is part of, if vehicles may queue on that ring.
    pub ring: Option<RingId>,
    /// The lane's number within its edge, counted from 0 at the kerb.
    pub index: u8,
    pub lanes_in_edge: u8,
    /// The vehicle classes that may drive the lane and can leave it at its end.
    pub access: AccessMask,
    /// Whether the lane ends in a merge, where its vehicles take turns with those of another lane.
    pub merges: bool,
    /// Whether the lane is one of the short ones that a SUMO network cuts its roads into.
    pub is_short_piece: bool,
    /// Whether the lane begins where two lanes merge into it.
    pub starts_at_merge: bool,
    /// Whether vehicles may never queue on the lane, however long it is, as on a small roundabout.
    pub keep_clear: bool,
    /// Whether the lane shares its ground with the opposite lane, as far as `passing_place_m`.
    pub is_single_track: bool,
    pub connectors: IdRange<ConnectorId>,
    /// The length by which the lane's queue may reach back into the junction behind, where no other road crosses it.
    pub overflow_m: f32,
    /// The position from which a single-track lane lies clear of the opposite lane until its end. Zero on other lanes.
    pub passing_place_m: f32,
    /// The positions between which a vehicle may stop at the kerb, clear of other roads. The range is empty on a
    /// roundabout.
    pub kerb_stop_range_m: [f32; 2],
    /// Whether the lane is so short that a heavy vehicle still turns at one of its junctions while it swings into the
    /// other, whose conflicts therefore allow it more width.
    pub has_wide_sweeps: bool,
    /// The width of the lane, before any widening on bends.
    pub width_m: f32,
}

impl Lane {
    #[inline]
    pub(crate) fn is_bus_lane(&self) -> bool {
        self.access.is_for_buses()
    }

    /// The length of queue that the lane holds without blocking a junction or a single track.
    #[inline]
    pub(crate) fn capacity_m(&self) -> f32 {
        if self.keep_clear { 0.0 } else { self.stop_line_m - self.queue_start_m() }
    }

    /// The earliest position at which the tail of a waiting vehicle is in nobody's way but its followers'.
    #[inline]
    pub(crate) fn queue_start_m(&self) -> f32 {
        match self.is_single_track {
            true => self.clear_line_m.max(self.passing_place_m + PASSING_PLACE_MARGIN_M),
            false => self.clear_line_m,
        }
    }
}

/// A roundabout's circle of lanes.
#[derive(Clone, Debug)]
pub(crate) struct RoundaboutRing {
    pub length_m: f32,
}
