//! What a network is: flat arrays with typed ids, never changed once built.

mod corridors;
mod differences;
mod joining;
mod junction;
mod link;
mod passages;
mod path;
mod renumbering;
mod summary;
mod surveys;

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

pub(crate) use joining::Piece;
pub(in crate::roads) use junction::ConflictTable;
pub(crate) use junction::{
    Approach, Arm, Conflict, Connector, Junction, JunctionKind, Movement, Phase, Rank, SignalGroup, Size,
};
pub(crate) use link::{Lane, Link, Ring, Way};
pub(crate) use passages::Passages;
pub(crate) use path::{BEND_BRAKING_M_S2, Cursor, Path, PathPoint, Paths, Segment, TOP_SPEED_FACTOR, Traced};
pub(crate) use renumbering::Renumbering;
pub(crate) use summary::NetworkSummary;
pub(in crate::roads) use surveys::{Findings, Setback, Surveys};

use super::Side;
use crate::geom::{Id, IdRange, IdVec, SpatialHash, typed_id};

typed_id!(LinkId);
typed_id!(WayId);
typed_id!(LaneId);
typed_id!(JunctionId);
typed_id!(MovementId);
typed_id!(ConnectorId);
typed_id!(RingId);
typed_id!(PassageId);

#[derive(Debug, Default)]
pub(crate) struct Network {
    pub drive_on: Side,
    pub links: IdVec<LinkId, Link>,
    pub ways: IdVec<WayId, Way>,
    pub lanes: IdVec<LaneId, Lane>,
    pub junctions: IdVec<JunctionId, Junction>,
    pub movements: IdVec<MovementId, Movement>,
    pub connectors: IdVec<ConnectorId, Connector>,
    pub rings: IdVec<RingId, Ring>,
    pub paths: Paths,
    pub passages: Passages,
    /// The grid in which junctions were looked for. Its z is height above the ground, unless the roads were planned.
    pub hash: SpatialHash,
    pub is_planned: bool,
    /// The regions that it was joined from, if it was.
    pub pieces: Vec<Piece>,
    /// Where roads were found to meet, in the same space as `hash`.
    pub meetings: Vec<DVec3>,
    pub warnings: Vec<String>,
    /// Of one region: equal for two networks of it only if they have the same edits.
    pub edition: u64,
    /// The junctions that have signals, by their centres to the metre.
    pub(in crate::roads) signals: FxHashMap<I64Vec3, JunctionId>,
    pub(in crate::roads) surveys: Surveys,
    pub(in crate::roads) road_count: usize,
    pub(in crate::roads) road_length_m: f64,
}

impl Network {
    pub(in crate::roads) fn file_signals(&mut self) {
        let signalled = self.junctions.enumerated().filter(|(_, junction)| junction.kind == JunctionKind::Signals);
        self.signals = signalled.map(|(id, junction)| (junction.centre.round().as_i64vec3(), id)).collect();
    }

    /// A junction's centre outlasts its id, which changes with every edit and every change of regions.
    pub(crate) fn signals_at(&self, centre: DVec3) -> Option<JunctionId> {
        self.signals.get(&centre.round().as_i64vec3()).copied()
    }

    /// Not at the map's edge, nor at the far end of a stand-in.
    pub(crate) fn has_surface(&self, junction: &Junction) -> bool {
        !junction.kerbs.is_empty() && junction.arms.iter().any(|arm| !self.links[arm.link].stand_in)
    }

    /// The ways that a vehicle of this size can turn into at the end of `way`, each with the time that takes.
    /// Restrictions that depend on how it got there are in [`Passages`].
    #[inline]
    pub(crate) fn exits(&self, way: WayId, size: Size) -> impl Iterator<Item = (WayId, f32)> {
        let movements = self.ways[way].movements.iter().map(|id| &self.movements[id]);
        movements
            .filter(move |movement| movement.largest >= Some(size))
            .map(|movement| (movement.to, movement.free_time_s))
    }

    /// The junction at a way's start.
    pub(crate) fn junction_before(&self, way: WayId) -> JunctionId {
        let link = &self.links[self.ways[way].link];
        link.junctions[usize::from(link.forward != way)]
    }

    /// The lane beside this one in the same direction, toward the kerb or away from it.
    #[inline]
    pub(crate) fn lane_beside(&self, lane: LaneId, toward_kerb: bool) -> Option<LaneId> {
        let index = usize::from(self.lanes[lane].index);
        self.lanes_abreast(lane).get(if toward_kerb { index.checked_sub(1)? } else { index + 1 })
    }

    /// The lanes of this one's way, without a look at the way.
    #[inline]
    pub(crate) fn lanes_abreast(&self, id: LaneId) -> IdRange<LaneId> {
        let lane = &self.lanes[id];
        let first = id.index() - usize::from(lane.index);
        IdRange::new(first..first + usize::from(lane.lanes_in_way))
    }
}
