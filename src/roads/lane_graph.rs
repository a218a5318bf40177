//! The lane graph: plain data that says where the lanes are, how they connect, and who may drive them.
//!
//! The lane graph separates the two halves of building a network. `build::from_roads` makes one from centre lines, and
//! a source that already knows its lanes can fill one in directly. `build::from_lanes` reads nothing else, and adds
//! what follows from the vehicles' sizes: stop lines, conflicts, clearances and the routing graph.
//!
//! Links, edges, lanes and junctions keep their ids in the network.

use glam::DVec3;

use super::network::{
    ApproachControl, Arm, EdgeId, JunctionId, JunctionKind, LaneId, Link, LinkId, Path, Paths, PriorityRank,
    RoadTotals, SignalGroup, SignalPhase, SignalProgram,
};
use super::{AccessMask, Side, Turn};
use crate::geom::{IdRange, IdVec, Support};

/// Everything that a source must say about its roads for a network to be built.
#[derive(Debug, Default)]
pub(crate) struct LaneGraph {
    pub drive_on: Side,
    /// The carriageways between junctions, each with one or two edges.
    pub links: IdVec<LinkId, Link>,
    pub edges: IdVec<EdgeId, EdgeSpec>,
    /// The lanes of all edges, in the order of the edges.
    pub lanes: IdVec<LaneId, LaneSpec>,
    pub junctions: IdVec<JunctionId, JunctionSpec>,
    /// The samples that the shapes of lanes and connections refer to. [`Paths::add`] stores a shape.
    pub paths: Paths,
    /// The sequences of three or more edges that may not be driven in a row. A single banned turn has no connection.
    pub banned_routes: Vec<Vec<EdgeId>>,
    pub programs: Vec<SignalProgram>,
    pub absorbed_lanes: Vec<super::given::AbsorbedLane>,
    pub road_totals: RoadTotals,
}

/// One direction of a link.
#[derive(Clone, Debug)]
pub(crate) struct EdgeSpec {
    pub link: LinkId,
    /// The edge's lanes, from the kerb inward. An edge has at least one lane.
    pub lanes: IdRange<LaneId>,
    /// Whether the edge starts at the border of the map, so that trips may enter there.
    pub is_entry: bool,
    /// Whether the edge ends at the border of the map, so that trips may leave there.
    pub is_exit: bool,
}

/// A lane as its source describes it.
#[derive(Clone, Debug)]
pub(crate) struct LaneSpec {
    /// The lane's centre line, in the direction of travel.
    pub shape: Path,
    pub width_m: f32,
    pub speed_limit_m_s: f32,
    /// The classes that the source admits. Building the network removes the classes that do not fit or cannot leave.
    pub access: AccessMask,
    /// On a single track, the position up to which the lane shares its ground with the opposite lane.
    pub passing_place_m: Option<f32>,
}

/// A junction as its source describes it.
#[derive(Clone, Debug)]
pub(crate) struct JunctionSpec {
    pub centre: DVec3,
    pub kind: JunctionKind,
    /// The ends of the links that meet at the junction, counter-clockwise.
    pub arms: Vec<Arm>,
    /// The outline of the junction's surface, in the form of `Junction::kerbs`.
    pub kerbs: Vec<Vec<DVec3>>,
    pub support: Support,
    /// The connections through the junction. Connections that leave the same lane must be consecutive.
    pub connections: Vec<Connection>,
    /// The sets of signal groups that are green together. Empty if the junction has no signals.
    pub phases: Vec<SignalPhase>,
    pub plan: Option<Box<super::network::SignalPlan>>,
    /// The right of way between the connections, in the form of `Junction::priorities`.
    pub priorities: Option<Box<[bool]>>,
}

/// A permitted path through a junction from one lane to another, with its right of way. It becomes a `Connector`.
#[derive(Clone, Debug)]
pub(crate) struct Connection {
    pub from: LaneId,
    pub to: LaneId,
    /// The path from the end of the lane `from` to the start of the lane `to`.
    pub shape: Path,
    /// The classes that the source admits. A class must also be allowed on both lanes.
    pub access: AccessMask,
    /// The classes whose routes need the connection, which it is never closed to for a mere cost.
    pub required: AccessMask,
    /// The number of lanes by which the connection ends beside its source's own exit lane, as a lane change would.
    pub lanes_crossed: u8,
    pub turn: Turn,
    pub blinker: Option<Side>,
    pub approach: ApproachControl,
    pub signal_group: SignalGroup,
    pub rank: PriorityRank,
    /// The gap in priority traffic that a driver needs before taking the connection, if it must give way.
    pub critical_gap_s: f32,
}
