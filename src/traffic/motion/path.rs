//! A vehicle's path, which runs along the lanes and the connectors that it has been admitted to.

use glam::{DVec2, Vec2};

use super::block::SegmentColumns;
use super::plan::FAR_M;
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::network::{Path, PathPoint, PathSegment, SegmentCursor};
use crate::traffic::state::occupancy::LaneOccupancy;
use crate::traffic::state::occupant::OccupantId;

/// The lane's or connector's path that lies `ahead_m` from an occupant's rear axle, and how far along it that is.
#[inline(always)]
fn path_at<'a>(network: &'a Network, occupancy: &LaneOccupancy, from: OccupantId, ahead_m: f32) -> (&'a Path, f32) {
    let mut occupant = &occupancy[from];
    loop {
        let along_m = occupant.position_m + ahead_m;
        let lane_path = &network.lanes[occupant.lane].path;
        match (occupant.via, occupant.onward) {
            (Some(via), _) if along_m < 0.0 => {
                let path = &network.connectors[via].path;
                return (path, along_m + path.length_m);
            }
            (_, Some(onward)) if along_m > lane_path.length_m => occupant = &occupancy[onward],
            _ => return (lane_path, along_m),
        }
    }
}

/// The point of a vehicle's path that lies `ahead_m` from an occupant's rear axle.
#[inline(always)]
pub(crate) fn path_point(network: &Network, occupancy: &LaneOccupancy, from: OccupantId, ahead_m: f32) -> PathPoint {
    let (path, along_m) = path_at(network, occupancy, from, ahead_m);
    network.paths.at(path, along_m)
}

/// The two points of a vehicle that move along its path, as indices of a block's segments.
pub(super) const AXLE: usize = 0;
pub(super) const PURSUIT_POINT: usize = 1;

/// The segments of its path that a vehicle's rear axle and pursuit point are on. With it, each steps to its next segment
/// without a search.
#[derive(Clone, Copy)]
pub(super) struct PathCursor {
    /// The origin of the vehicle's coordinates in its block: where the rear axle was when the cursor was made.
    pub anchor: DVec2,
    /// The vehicle's current occupant, from which the path is looked up when a lane or a connector ends.
    pub occupant: OccupantId,
    pub segments: [SegmentCursor; 2],
}

/// A point that moves along a vehicle's path.
#[derive(Clone, Copy)]
pub(super) struct TrackedPoint {
    /// The vehicle's slot in its block.
    pub slot: usize,
    /// [`AXLE`] or [`PURSUIT_POINT`].
    pub index: usize,
    /// The distances along the path from the anchor to the point, and to the rear axle.
    pub along_m: f32,
    pub axle_along_m: f32,
}

impl PathCursor {
    /// The segments are unset until [`Self::seek`] has been called for both points.
    pub(super) fn new(anchor: DVec2, occupant: OccupantId) -> Self {
        Self { anchor, occupant, segments: Default::default() }
    }

    /// Finds a point's segment from scratch, and writes it to the block.
    #[inline]
    pub(super) fn seek(
        &mut self,
        (network, occupancy): (&Network, &LaneOccupancy),
        point: TrackedPoint,
        columns: &mut SegmentColumns,
    ) {
        let (path, on_path_m) = path_at(network, occupancy, self.occupant, point.along_m - point.axle_along_m);
        let (cursor, start, start_m) = network.paths.cursor(path, on_path_m);
        let mut segment = network.paths.segment(cursor);
        if on_path_m > path.length_m {
            // The path runs straight on past the end of the last lane that the vehicle has been admitted to.
            segment = PathSegment { length_m: FAR_M, safe_speed_gradient_per_s: 0.0, ..segment };
        }
        let start_along_m = point.along_m - on_path_m + start_m;
        write_segment(columns, point.slot, &segment, (start - self.anchor).as_vec2(), start_along_m);
        self.segments[point.index] = cursor;
    }

    /// Steps a point that has passed the end of its segment on to the segment that it is now on.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        (network, occupancy): (&Network, &LaneOccupancy),
        point: TrackedPoint,
        columns: &mut SegmentColumns,
    ) {
        let slot = point.slot;
        while point.along_m > columns.end_m[slot] {
            let Some(next) = network.paths.next_segment(self.segments[point.index]) else {
                return self.seek((network, occupancy), point, columns);
            };
            let start_m = columns.end_m[slot];
            let start = [0, 1].map(|axis| columns.base[axis][slot] + columns.direction[axis][slot] * start_m);
            write_segment(columns, slot, &network.paths.segment(next), start.into(), start_m);
            self.segments[point.index] = next;
        }
    }

    /// Translates the cursor for another network. A segment that does not carry over is looked up afresh when it ends.
    pub(super) fn renumber(&mut self, ids: &Renumbering) {
        self.segments = self.segments.map(|cursor| ids.renumber_cursor(cursor).unwrap_or_default());
    }
}

/// The segment begins at `start`, relative to the anchor, and `start_m` along the path.
#[inline(always)]
fn write_segment(columns: &mut SegmentColumns, slot: usize, segment: &PathSegment, start: Vec2, start_m: f32) {
    [columns.base[0][slot], columns.base[1][slot]] = (start - segment.direction * start_m).to_array();
    [columns.direction[0][slot], columns.direction[1][slot]] = segment.direction.to_array();
    columns.base_speed_m_s[slot] = segment.safe_speed_m_s - segment.safe_speed_gradient_per_s * start_m;
    columns.speed_gain_per_s[slot] = segment.safe_speed_gradient_per_s;
    columns.end_m[slot] = start_m + segment.length_m;
}
