//! What drivers know of the people on foot: which crossings they are on or wait at, and where they have made way.
//!
//! A vehicle is admitted to a junction only if nobody has yet to pass its part of a crossing, and a person steps out
//! only once every admitted vehicle is past. So the two are never in the same place.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::geom::IdVec;
use crate::roads::EnvelopeSize;
use crate::roads::network::ConnectorId;
use crate::roads::streetside::{CrossingId, WalkwayId, Walkways};
use crate::traffic::clock::Tick;
use crate::traffic::ids::VehicleId;

/// The reason for which a vehicle may not drive over a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CrossingBlock {
    /// Somebody waits for the vehicles that were admitted earlier, and goes next.
    Called,
    Occupied,
}

#[derive(Clone, Copy)]
struct CrossingOccupancy {
    /// The position of the last person who walks along the crossing's axis, and of the last who walks against it.
    rearmost_m: [f32; 2],
    called_until: Tick,
    /// Nobody steps out before this tick, because a driver has waited long enough.
    held_until: Tick,
    /// The longest that one of those drivers has stood.
    holder_waited_s: f32,
    /// No driver can hold the crossing before this tick.
    open_until: Tick,
}

const NOBODY_M: [f32; 2] = [f32::MAX, f32::MIN];

pub(crate) struct PedestrianClaims {
    walkways: Arc<Walkways>,
    uses: IdVec<CrossingId, CrossingOccupancy>,
    /// The crossings that somebody is on. One may be listed twice.
    occupied: Vec<CrossingId>,
    /// The vehicles that wait to turn round or to use a driveway, and have nobody within their reach.
    clear_to_turn: SmallVec<[VehicleId; 16]>,
    /// The vehicles that have halted at a stop since the people last looked.
    halted: SmallVec<[VehicleId; 16]>,
}

impl PedestrianClaims {
    pub(crate) fn new(walkways: Arc<Walkways>) -> Self {
        let uses = walkways.crossings.map(|_| CrossingOccupancy {
            rearmost_m: NOBODY_M,
            called_until: 0,
            held_until: 0,
            holder_waited_s: 0.0,
            open_until: 0,
        });
        Self {
            occupied: Vec::with_capacity(2 * uses.len()),
            uses,
            walkways,
            clear_to_turn: SmallVec::new(),
            halted: SmallVec::new(),
        }
    }

    /// Takes over the calls and the holds of the crossings that `ids` match. The people record their places again.
    pub(crate) fn carry_over(&mut self, old: &Self, ids: &IdVec<WalkwayId, Option<WalkwayId>>) {
        for (from, to) in ids.enumerated() {
            if let Some((from, to)) =
                old.walkways.crossing_of(from).zip(to.and_then(|to| self.walkways.crossing_of(to)))
            {
                self.uses[to] = CrossingOccupancy { rearmost_m: NOBODY_M, ..old.uses[from] };
            }
        }
    }

    pub(crate) fn walkways(&self) -> &Arc<Walkways> {
        &self.walkways
    }

    /// The strongest reason for which a vehicle may not take some connectors now.
    #[inline]
    pub(crate) fn block(&self, connectors: &[ConnectorId], size: EnvelopeSize, now: Tick) -> Option<CrossingBlock> {
        let blocks = swept_crossings(&self.walkways, connectors, size).filter_map(|(id, [first_m, last_m])| {
            let CrossingOccupancy { rearmost_m, called_until, .. } = self.uses[id];
            match rearmost_m[0] < last_m || rearmost_m[1] > first_m {
                true => Some(CrossingBlock::Occupied),
                false => (called_until > now).then_some(CrossingBlock::Called),
            }
        });
        blocks.max()
    }

    /// Keeps more people from stepping onto the crossings that a vehicle needs, which has stood for `waited_s`.
    pub(crate) fn hold(
        &mut self,
        (connectors, size): (&[ConnectorId], EnvelopeSize),
        waited_s: f32,
        ticks: Range<Tick>,
    ) {
        for (id, _) in swept_crossings(&self.walkways, connectors, size) {
            let CrossingOccupancy { held_until, holder_waited_s, open_until, .. } = &mut self.uses[id];
            if *open_until <= ticks.start {
                *holder_waited_s = if *held_until > ticks.start { holder_waited_s.max(waited_s) } else { waited_s };
                *held_until = ticks.end;
            }
        }
    }

    /// Ends any hold on a crossing, and allows none before a tick.
    pub(crate) fn open(&mut self, id: CrossingId, until: Tick) {
        (self.uses[id].held_until, self.uses[id].open_until) = (0, until);
    }

    /// The time for which the driver who holds a crossing has stood. `None` if nobody holds it.
    pub(crate) fn holder_waited_s(&self, id: CrossingId, now: Tick) -> Option<f32> {
        (self.uses[id].held_until > now).then_some(self.uses[id].holder_waited_s)
    }

    /// Keeps more vehicles from being admitted over a crossing.
    pub(crate) fn call(&mut self, id: CrossingId, until: Tick) {
        self.uses[id].called_until = until;
    }

    /// Records a person who is on a crossing, or is stepping onto it.
    pub(crate) fn occupy(&mut self, id: CrossingId, position_m: f32, is_along_axis: bool) {
        let rearmost_m = &mut self.uses[id].rearmost_m;
        if *rearmost_m == NOBODY_M {
            self.occupied.push(id);
        }
        match is_along_axis {
            true => rearmost_m[0] = rearmost_m[0].min(position_m),
            false => rearmost_m[1] = rearmost_m[1].max(position_m),
        }
    }

    /// Forgets where everyone was, so that they can be recorded afresh.
    pub(crate) fn vacate_all(&mut self) {
        self.occupied.drain(..).for_each(|id| self.uses[id].rearmost_m = NOBODY_M);
        self.clear_to_turn.clear();
    }

    pub(crate) fn announce_halt(&mut self, id: VehicleId) {
        self.halted.extend(self.walkways.has_stops().then_some(id));
    }

    pub(crate) fn take_halted(&mut self) -> Option<VehicleId> {
        self.halted.pop()
    }

    pub(crate) fn allow_turn(&mut self, id: VehicleId) {
        self.clear_to_turn.push(id);
    }

    /// A permission is for one manoeuvre, and must not pass to the next vehicle in the same slot.
    pub(crate) fn forbid_turn(&mut self, id: VehicleId) {
        self.clear_to_turn.retain(|other| *other != id);
    }

    /// Whether a vehicle that turns off its lane would swing over nobody.
    pub(crate) fn is_clear_to_turn(&self, id: VehicleId) -> bool {
        self.walkways.doors.is_empty() || self.clear_to_turn.contains(&id)
    }
}

/// The crossings that a vehicle sweeps on some connectors, each with the span that it sweeps.
#[inline]
fn swept_crossings(
    walkways: &Walkways,
    connectors: &[ConnectorId],
    size: EnvelopeSize,
) -> impl Iterator<Item = (CrossingId, [f32; 2])> {
    let conflicts = connectors.iter().flat_map(|&via| walkways.conflicts_of(via));
    conflicts.filter(move |(_, conflict)| conflict.size <= size).map(|(id, conflict)| (*id, conflict.span_m))
}
