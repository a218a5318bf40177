//! Junctions: their arms, the connectors and movements between the arms, and the conflicts between the connectors.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{ConnectorId, EdgeId, JunctionId, LaneId, LinkId, Path, SignalGroup};
use crate::geom::{IdRange, Support};
use crate::roads::{AccessMask, EnvelopeSize, Side, Turn};

/// The kind of a junction, which decides how right of way is given there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JunctionKind {
    /// A junction of one arm: a turning circle, or the end of a road at the map's border.
    DeadEnd,
    /// A junction of two arms: a corner, a crossing, or a change in the lanes or the speed limit.
    Bend,
    /// One-way roads that join or part at a shallow angle, where vehicles take turns.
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

/// The sign or signal that traffic faces when it arrives at a junction on one arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ApproachControl {
    Free,
    GiveWay,
    Stop,
    Signal,
}

/// A link's end at a junction.
#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub link: LinkId,
    /// The end of the link's centre line, where the junction's surface begins.
    pub mouth: DVec3,
    /// The unit direction along the link, away from the junction.
    pub outward: DVec2,
    pub half_width_m: f64,
    pub incoming: Option<EdgeId>,
    pub outgoing: Option<EdgeId>,
    pub approach: ApproachControl,
}

/// A signal phase: the groups that are green together, as a set of [`SignalGroup::bit`]s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SignalPhase {
    pub green_groups: u64,
    /// Whether the phase runs only on demand, to protect turns across oncoming traffic that found no gap.
    pub is_protected_turn: bool,
    /// Whether the phase comes back after every other, although nobody has called it.
    pub is_recalled: bool,
}

/// A place where links meet, with the connectors between their lanes.
#[derive(Clone, Debug)]
pub(crate) struct Junction {
    /// The junction's centre. The whole surface is level at this height.
    pub centre: DVec3,
    pub kind: JunctionKind,
    /// The junction's arms, counter-clockwise.
    pub arms: Vec<Arm>,
    /// The kerb from each arm's left corner (looking outward) to the next arm's right corner. End to end, the kerbs
    /// outline the surface counter-clockwise. There are none at the map's border, or where too many roads meet.
    pub kerbs: Vec<Vec<DVec3>>,
    pub support: Support,
    pub connectors: IdRange<ConnectorId>,
    pub phases: Vec<SignalPhase>,
    /// The timing that the user has chosen for the signals.
    pub plan: Option<Box<super::SignalPlan>>,
    /// For each connector in turn, whether it gives way to each connector. Without this table, their ranks decide.
    pub(in crate::roads) priorities: Option<Box<[bool]>>,
    /// The conflicts between the junction's connectors. Junctions of the same shape share one table.
    pub(in crate::roads) conflicts: ConflictTable,
}

impl Junction {
    /// The arms that have green together, for each stage of a plan. The stage nearest to east and west comes first, and
    /// the others follow anticlockwise.
    pub(crate) fn stages(&self) -> Vec<Vec<usize>> {
        let arms_of = |phase: &SignalPhase| {
            (0..self.arms.len()).filter(|&arm| phase.green_groups & SignalGroup::new(arm, false).bit() != 0).collect()
        };
        let mut stages: Vec<Vec<usize>> = self.phases.iter().filter(|it| !it.is_protected_turn).map(arms_of).collect();

        let axis_deg = |arms: &[usize]| (self.arms[arms[0]].outward.to_angle().to_degrees() + 45.0).rem_euclid(180.0);
        stages.sort_by(|a, b| axis_deg(a).total_cmp(&axis_deg(b)));
        stages
    }

    /// Whether the junction has signals, as one of two arms may for its crossing.
    pub(crate) fn has_signals(&self) -> bool {
        self.kind == JunctionKind::Signals || !self.phases.is_empty()
    }

    /// Whether the junction's connectors and right of way are those of a SUMO network.
    #[inline]
    pub(crate) fn is_given(&self) -> bool {
        self.priorities.is_some()
    }

    /// Whether traffic on the first connector gives way to traffic on the second, where their paths conflict.
    #[inline]
    pub(crate) fn gives_way(&self, own: (ConnectorId, PriorityRank), other: (ConnectorId, PriorityRank)) -> bool {
        let [row, column] = [own.0, other.0].map(|id| self.connectors.offset_of(id));
        self.priorities.as_ref().map_or(other.1 > own.1, |table| table[row * self.connectors.len() + column])
    }

    /// The conflict that a vehicle on `later` must respect with a vehicle admitted before it on `earlier`. `None` if
    /// their bodies can never touch.
    #[inline]
    pub(crate) fn conflict(
        &self,
        later: (ConnectorId, EnvelopeSize),
        earlier: (ConnectorId, EnvelopeSize),
    ) -> Option<Conflict> {
        *self.conflict_cell(later, earlier)
    }

    /// Where [`Self::conflict`] is stored, so that it can be prefetched.
    #[inline]
    pub(crate) fn conflict_cell(
        &self,
        later: (ConnectorId, EnvelopeSize),
        earlier: (ConnectorId, EnvelopeSize),
    ) -> &Option<Conflict> {
        let local = |(connector, size)| (self.connectors.offset_of(connector), size);
        &self.conflicts.cells[self.conflicts.cell(local(later), local(earlier))]
    }
}

/// The zone in which two vehicles in a junction could touch. Each position is that of a rear axle, in metres from the
/// start of that vehicle's connector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conflict {
    /// The later vehicle is outside the zone until it reaches this position.
    pub entry_m: f32,
    /// The earlier vehicle has left the zone once it passes this position.
    pub exit_m: f32,
    /// The two vehicles never touch while the earlier vehicle's position exceeds the later vehicle's by this much.
    pub lead_m: f32,
}

/// The conflict, if any, for each ordered pair of one junction's connectors and each pair of envelope sizes.
/// A clone shares the cells, and reaches them through one pointer.
#[derive(Clone, Debug, Default)]
pub(in crate::roads) struct ConflictTable {
    connectors: usize,
    cells: Arc<[Option<Conflict>]>,
}

impl ConflictTable {
    pub(in crate::roads) fn new(connectors: usize) -> Self {
        Self { connectors, cells: std::iter::repeat_n(None, connectors * connectors * 4).collect() }
    }

    #[inline]
    fn cell(&self, later: (usize, EnvelopeSize), earlier: (usize, EnvelopeSize)) -> usize {
        ((later.1 as usize * 2 + earlier.1 as usize) * self.connectors + later.0) * self.connectors + earlier.0
    }

    pub(in crate::roads) fn set(
        &mut self,
        later: (usize, EnvelopeSize),
        earlier: (usize, EnvelopeSize),
        conflict: Conflict,
    ) {
        let cell = self.cell(later, earlier);
        Arc::make_mut(&mut self.cells)[cell] = Some(conflict);
    }
}

/// A turn from one edge into another, by any of their lanes. Routes are made of edges and movements.
#[derive(Clone, Debug)]
pub(crate) struct Movement {
    pub to: EdgeId,
    pub junction: JunctionId,
    pub turn: Turn,
    pub length_m: f32,
    /// The time to make the turn on empty roads, including the typical wait at its sign or signal.
    pub free_flow_time_s: f32,
    /// The vehicle classes that may take this turn.
    pub access: AccessMask,
}

/// A connector's right of way. A lower rank gives way to a higher rank, and equal ranks go in order of arrival.
/// `Across` marks a turn across oncoming traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PriorityRank {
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
    /// The position of the entry lane's stop line, measured from the connector's start, so zero or negative.
    pub stop_line_m: f32,
    /// The safe speed at the connector's start.
    pub entry_speed_m_s: f32,
    /// The gap in priority traffic that a driver needs before taking the connector, if the connector must give way.
    pub critical_gap_s: f32,
    pub turn: Turn,
    /// The number of lane changes that the connector makes within the junction, in place of those on a short exit.
    pub lanes_crossed: u8,
    pub blinker: Option<Side>,
    pub approach: ApproachControl,
    pub signal_group: SignalGroup,
    pub rank: PriorityRank,
    /// The vehicle classes that may take this turn.
    pub access: AccessMask,
    /// The classes whose given routes need this turn.
    pub(in crate::roads) required: AccessMask,
}
