//! Where links meet: the arms, the movements between them, and who must keep clear of whom.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{ConnectorId, EdgeId, JunctionId, LaneId, LinkId, Path};
use crate::geom::{IdRange, Support};
use crate::roads::{AccessMask, Side, Size, Turn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JunctionKind {
    /// One arm: a turning circle, or the map's edge on a one-way road.
    DeadEnd,
    /// Two arms: a corner, or a change in the lanes or the limit.
    Bend,
    /// One-way roads that join or part at a shallow angle; vehicles take turns.
    Merge,
    Priority,
    AllWayStop,
    Signals,
    Roundabout,
}

impl JunctionKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::DeadEnd => "Dead end",
            Self::Bend => "Bend",
            Self::Merge => "Merge",
            Self::Priority => "Priority",
            Self::AllWayStop => "All-way stop",
            Self::Signals => "Signals",
            Self::Roundabout => "Roundabout",
        }
    }
}

/// What traffic arriving on an arm faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// RENAME: Approach -> ApproachControl
pub(crate) enum Approach {
    Free,
    GiveWay,
    Stop,
    Signal,
}

/// A link's end at a junction.
#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub link: LinkId,
    /// The end of the link's centre line.
    pub mouth: DVec3,
    /// Away from the junction.
    pub outward: DVec2,
    pub half_width_m: f64,
    pub incoming: Option<EdgeId>,
    pub outgoing: Option<EdgeId>,
    pub approach: Approach,
}

/// The connectors that one signal head governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SignalGroup(u8);

impl SignalGroup {
    /// Each arm has two groups: the turns across oncoming traffic, and the rest.
    pub(crate) fn new(arm: usize, across_oncoming: bool) -> Self {
        // Past 32 arms groups are shared, which costs nothing in safety: that rests on the conflicts.
        Self((arm % 32 * 2) as u8 + u8::from(across_oncoming))
    }

    #[inline]
    pub(crate) fn bit(self) -> u64 {
        1 << self.0
    }
}

/// The groups that are green together, as [`SignalGroup::bit`]s.
#[derive(Clone, Copy, Debug, PartialEq)]
// RENAME: Phase -> SignalPhase
pub(crate) struct Phase {
    // RENAME: green -> green_groups
    pub green: u64,
    /// Whether it exists only to protect turns across oncoming traffic that found no gap.
    // RENAME: protects -> is_protected_turn
    pub protects: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Junction {
    /// The surface is level, at this height.
    pub centre: DVec3,
    pub kind: JunctionKind,
    /// Counter-clockwise.
    pub arms: Vec<Arm>,
    /// The surface's edge from each arm's left corner (looking outward) to the next arm's right corner.
    /// End to end they make its outline, counter-clockwise. Empty at the map's edge, and where too many roads meet.
    pub kerbs: Vec<Vec<DVec3>>,
    pub support: Support,
    pub connectors: IdRange<ConnectorId>,
    pub phases: Vec<Phase>,
    /// Shared between junctions of the same shape.
    pub(in crate::roads) conflicts: Arc<ConflictTable>,
}

impl Junction {
    /// What a vehicle on `later` must respect of one admitted before it on `earlier`, if their bodies can touch.
    #[inline]
    pub(crate) fn conflict(&self, later: (ConnectorId, Size), earlier: (ConnectorId, Size)) -> Option<Conflict> {
        let local = |(connector, size)| (self.connectors.offset_of(connector), size);
        self.conflicts.cells[self.conflicts.cell(local(later), local(earlier))]
    }
}

/// Positions are those of rear axles, in metres from the start of each one's connector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conflict {
    /// Short of this, the later vehicle is out of the zone.
    pub entry_m: f32,
    /// Past this, the earlier vehicle has left it.
    pub exit_m: f32,
    /// The two never touch while the earlier one's position leads the later one's by this much.
    pub lead_m: f32,
}

#[derive(Debug, Default)]
pub(in crate::roads) struct ConflictTable {
    connectors: usize,
    cells: Vec<Option<Conflict>>,
}

impl ConflictTable {
    pub(in crate::roads) fn new(connectors: usize) -> Self {
        Self { connectors, cells: vec![None; connectors * connectors * 4] }
    }

    #[inline]
    fn cell(&self, later: (usize, Size), earlier: (usize, Size)) -> usize {
        ((later.1 as usize * 2 + earlier.1 as usize) * self.connectors + later.0) * self.connectors + earlier.0
    }

    pub(in crate::roads) fn set(&mut self, later: (usize, Size), earlier: (usize, Size), conflict: Conflict) {
        let cell = self.cell(later, earlier);
        self.cells[cell] = Some(conflict);
    }
}

/// A turn from one way to another, whatever the lanes: an edge of the graph that routes are found on.
#[derive(Clone, Debug)]
pub(crate) struct Movement {
    pub to: EdgeId,
    pub junction: JunctionId,
    pub turn: Turn,
    pub length_m: f32,
    /// The time to drive it alone, with the usual wait at its sign or signal.
    pub free_flow_time_s: f32,
    /// The vehicle classes that may take this turn.
    pub access: AccessMask,
    #[deprecated(note = "use access: `largest >= Some(size)` is `access.allows(class)`, `is_some()` is `is_open()`")]
    pub largest: Option<Size>, // TRANSITIONAL
}

/// Who gives way to whom: the lesser to the greater, and equals in order of arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
// RENAME: Rank -> PriorityRank
pub(crate) enum Rank {
    MinorAcross,
    Minor,
    MajorAcross,
    Major,
}

/// The path through a junction from one lane to another.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Connector {
    pub path: Path,
    pub from: LaneId,
    pub to: LaneId,
    pub junction: JunctionId,
    /// Where its lane's stop line is, from its own start: zero or less.
    // RENAME: line_m -> stop_line_m
    pub line_m: f32,
    /// The safe speed at its start.
    pub entry_speed_m_s: f32,
    /// The gap in priority traffic that a driver wants, if it must give way.
    pub critical_gap_s: f32,
    pub turn: Turn,
    pub blinker: Option<Side>,
    pub approach: Approach,
    // RENAME: group -> signal_group
    pub group: SignalGroup,
    pub rank: Rank,
    /// The vehicle classes that may take this turn.
    pub access: AccessMask,
    #[deprecated(note = "use access: `largest >= Some(size)` is `access.allows(class)`, `is_some()` is `is_open()`")]
    pub largest: Option<Size>, // TRANSITIONAL
}
