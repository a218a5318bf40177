//! Lays the lane-to-lane connections through a junction, and gives each its right of way.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::arcs::{self, ARC_SPACING_M, PathEnd, TurningCircle};
use super::lane_assignment::{self, JunctionExit};
use crate::geom::{IdRange, Polyline};
use crate::roads::EnvelopeSize;
use crate::roads::lane_graph::{Connection, LaneGraph};
use crate::roads::network::{
    ApproachControl, Arm, Cornering, EdgeId, JunctionId, JunctionKind, LaneId, Link, Path, PriorityRank, SampledPath,
    SignalGroup, TOP_SPEED_FACTOR,
};
use crate::roads::{AccessMask, BusLanes, LaneArrows, Side, Turn, VehicleClass};

/// The speed limit across a mini roundabout, whose island is only paint.
const MINI_ROUNDABOUT_M_S: f32 = 5.5;
/// A link shorter than this leaves no room to change lanes.
const SHORT_LINK_M: f32 = 70.0;
/// Lanes that a road gains for less than this length are turn bays, which drivers enter directly.
const TURN_BAY_M: f32 = 250.0;
/// A turn sharper than this, between the halves of a divided road, is allowed only when no other turn is possible.
pub(super) const HAIRPIN_RAD: f64 = 2.8;

pub(super) fn lane_end(graph: &LaneGraph, lane: LaneId, fraction: f32) -> PathEnd {
    let path = &graph.lanes[lane].shape;
    let point = graph.paths.at(path, path.length_m * fraction);
    (point.position_3d(), point.direction.as_dvec2().normalize_or_zero())
}

/// The turns that the map permits to traffic arriving on one arm, with the arrows painted on that arm's lanes.
pub(super) struct PermittedTurns<'a> {
    /// For each arm, the classes that may turn into it.
    pub to_arms: Vec<AccessMask>,
    /// For each arm, the lowest limit that the map states on the way to it, within the junction.
    pub limits_m_s: Vec<f32>,
    /// The arrows of the lanes for general traffic.
    pub arrows: &'a [LaneArrows],
}

/// The sampled curves of one junction's connections. They are made apart from the lane graph, so junctions can be
/// planned in parallel.
pub(super) struct JunctionCurves {
    junction: JunctionId,
    /// The curves, grouped by the lane that they leave.
    paths: Vec<(PlannedConnection, SampledPath)>,
}

/// The lanes and arms that a connection joins, and the vehicles that follow its curve.
#[derive(Clone, Copy)]
pub(super) struct PlannedConnection {
    pub from: LaneId,
    pub to: LaneId,
    pub from_arm: usize,
    pub to_arm: usize,
    pub access: AccessMask,
}

/// Chooses and samples the connections of a junction.
///
/// `sometimes_banned` holds the turns, from an edge to an edge, that are forbidden to vehicles that came by a certain
/// route.
pub(super) fn plan_connections(
    graph: &LaneGraph,
    junction: JunctionId,
    turns: &[PermittedTurns],
    sometimes_banned: &FxHashSet<[EdgeId; 2]>,
) -> JunctionCurves {
    let arms = &graph.junctions[junction].arms;
    let mini_roundabout = graph.junctions[junction].kind == JunctionKind::Roundabout
        && arms.iter().all(|arm| !graph.links[arm.link].roundabout);
    let mut paths = Vec::new();
    for (from_arm, turns) in turns.iter().enumerate() {
        let Some(edge) = arms[from_arm].incoming else { continue };
        let curves = ArmCurves::new(graph, arms, (from_arm, turns), LaneChoice::General);
        let mut chosen = curves.choose_curves(turns.arrows);
        // A ring has little room to change lanes, so each of its lanes connects to every exit.
        let on_ring = graph.links[arms[from_arm].link].roundabout;
        curves.give_every_lane_an_exit(&mut chosen, |to_arm| {
            on_ring || arms[to_arm].outgoing.is_some_and(|exit| sometimes_banned.contains(&[edge, exit]))
        });
        // General traffic has its turns as if there were no bus lanes, and these are added for the other classes.
        let has_reserved = has_reserved_lanes(graph, arms)
            || turns.to_arms.iter().any(|classes| classes.is_open() && !classes.allows(VehicleClass::Car));
        let all_curves = has_reserved.then(|| ArmCurves::new(graph, arms, (from_arm, turns), LaneChoice::All));
        let others = all_curves.iter().flat_map(|curves| curves.choose_curves(&[]));
        chosen.extend(others.filter(|curve| {
            let PlannedConnection { from, to, to_arm, .. } = curve.planned;
            !(curves.lanes_in.contains(from) && curves.exits[to_arm].lanes.contains(to))
        }));
        let wide_swings = curves.wide_swings(&chosen, turns);
        chosen.extend(&wide_swings);
        chosen.sort_by_key(|curve| curve.planned.from);
        let top_speed_m_s = if mini_roundabout { MINI_ROUNDABOUT_M_S } else { f32::MAX };
        paths.extend(chosen.into_iter().map(|curve| {
            let PlannedConnection { from, to, to_arm, .. } = curve.planned;
            let lanes_limit_m_s = graph.lanes[from].speed_limit_m_s.max(graph.lanes[to].speed_limit_m_s);
            // A driver's desired speed comes from its lane, so here the limit must bind the fastest and slowest alike.
            let stated_m_s = Some(turns.limits_m_s[to_arm]).filter(|&limit_m_s| limit_m_s < lanes_limit_m_s);
            let top_speed_m_s = stated_m_s.map_or(top_speed_m_s, |it| top_speed_m_s.min(it / TOP_SPEED_FACTOR));
            (curve.planned, curve.sample(graph, top_speed_m_s, Cornering::Comfortable))
        }));
    }
    JunctionCurves { junction, paths }
}

fn has_reserved_lanes(graph: &LaneGraph, arms: &[Arm]) -> bool {
    arms.iter().any(|arm| graph.links[arm.link].bus_lanes != [BusLanes::default(); 2])
}

impl JunctionCurves {
    pub(super) fn add_to(self, graph: &mut LaneGraph) {
        for (planned, sampled) in &self.paths {
            let shape = graph.paths.add(sampled);
            let connection = classify_connection(graph, self.junction, planned, shape);
            graph.junctions[self.junction].connections.push(connection);
        }
    }
}

pub(super) struct ConnectionCurve {
    pub planned: PlannedConnection,
    line: Polyline,
    peak_curvature: f64,
}

impl ConnectionCurve {
    /// A curve for the classes of a plan that can steer it, or `None` if no vehicle can.
    pub(super) fn along(line: Polyline, planned: PlannedConnection) -> Option<Self> {
        let peak_curvature = line.peak_curvature();
        let access = planned.access & AccessMask::fitting(Some(EnvelopeSize::largest_for_curvature(peak_curvature)?));
        Some(Self { planned: PlannedConnection { access, ..planned }, line, peak_curvature })
    }

    /// Draws the usual curve between a plan's two lanes.
    pub(super) fn draw(graph: &LaneGraph, arms: &[Arm], mut planned: PlannedConnection) -> Option<Self> {
        let (from, to, arm) =
            (lane_end(graph, planned.from, 1.0), lane_end(graph, planned.to, 0.0), &arms[planned.from_arm]);
        let line = if planned.to_arm == planned.from_arm {
            let circle = if arms.len() == 1 {
                TurningCircle::at_end_of(graph.links[arm.link].class)
            } else {
                TurningCircle::FOR_CARS
            };
            planned.access &= AccessMask::fitting(Some(circle.largest));
            arcs::u_turn_curve(arm, from, to, graph.drive_on, circle.radius_m)
        } else {
            arcs::joining_curve(from, to, ARC_SPACING_M)
        };
        // An exit that starts behind the end of the entry lane gives a curve that doubles back, which is rejected.
        let is_forward = line.direction_at(0.0).dot(from.1) > 0.9 && line.direction_at(f64::MAX).dot(to.1) > 0.9;
        Self::along(line, planned).filter(|_| is_forward)
    }

    /// Samples the curve, with a speed limit of at most `top_speed_m_s`.
    pub(super) fn sample(&self, graph: &LaneGraph, top_speed_m_s: f32, cornering: Cornering) -> SampledPath {
        let (lane_in, lane_out) = (&graph.lanes[self.planned.from], &graph.lanes[self.planned.to]);
        let exit_speed_m_s = graph.paths.at(&lane_out.shape, 0.0).safe_speed_m_s;
        let limit_m_s = lane_in.speed_limit_m_s.max(lane_out.speed_limit_m_s).min(top_speed_m_s);
        let spacing_m = (0.08 / self.peak_curvature.max(1e-9)).sqrt().clamp(ARC_SPACING_M, 8.0);
        SampledPath::new(&self.line, spacing_m, [limit_m_s, exit_speed_m_s], cornering)
    }
}

/// The lanes that take part in an assignment of entry lanes to exit lanes.
#[derive(Clone, Copy)]
enum LaneChoice {
    /// The lanes that cars may use, on the arms that cars may turn into.
    General,
    All,
}

/// The drivable curves from one arm's lanes to every exit lane. Each curve is drawn when it is first asked for.
struct ArmCurves<'a> {
    graph: &'a LaneGraph,
    arms: &'a [Arm],
    from_arm: usize,
    lanes_in: IdRange<LaneId>,
    exits: Vec<ArmExit>,
}

/// One arm as an exit. It has no lanes if the turn into it is forbidden.
struct ArmExit {
    lanes: IdRange<LaneId>,
    access: AccessMask,
    /// The curves drawn so far, indexed by the entry lane and then the exit lane.
    curves: Vec<OnceCell<Option<ConnectionCurve>>>,
}

impl<'a> ArmCurves<'a> {
    fn new(
        graph: &'a LaneGraph,
        arms: &'a [Arm],
        (from_arm, turns): (usize, &PermittedTurns),
        choice: LaneChoice,
    ) -> Self {
        let lanes_of = |edge: Option<EdgeId>, access: AccessMask| {
            let Some(edge) = edge else { return IdRange::default() };
            let (all, general) = (graph.edges[edge].lanes, graph.links[graph.edges[edge].link].general_lanes(edge));
            match choice {
                LaneChoice::General if access.allows(VehicleClass::Car) => {
                    IdRange::new(all.indices().start + general.start..all.indices().start + general.end)
                }
                LaneChoice::All if access.is_open() => all,
                _ => IdRange::default(),
            }
        };
        let lanes_in = lanes_of(arms[from_arm].incoming, AccessMask::ALL);
        let exit = |(arm, &access): (&Arm, &AccessMask)| {
            let lanes = lanes_of(arm.outgoing, access);
            ArmExit { lanes, access, curves: (0..lanes_in.len() * lanes.len()).map(|_| OnceCell::new()).collect() }
        };
        Self { graph, arms, from_arm, lanes_in, exits: arms.iter().zip(&turns.to_arms).map(exit).collect() }
    }

    fn lanes_out(&self, to_arm: usize) -> usize {
        self.exits[to_arm].lanes.len()
    }

    fn lane_pairs(&self, to_arm: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let lanes_out = self.lanes_out(to_arm);
        (0..self.lanes_in.len()).flat_map(move |from| (0..lanes_out).map(move |to| (from, to)))
    }

    /// The angle of the turn from one arm into another, which is positive away from the kerb.
    fn across_rad(&self, from: &Arm, to_arm: usize) -> f64 {
        -self.graph.drive_on.sign() * (-from.outward).angle_to(self.arms[to_arm].outward)
    }

    /// The curve from this arm's lane `from` into the lane `to` of another arm, or `None` if no vehicle can drive it.
    fn between(&self, from: usize, to: usize, to_arm: usize) -> Option<&ConnectionCurve> {
        let (graph, from_arm) = (self.graph, self.from_arm);
        let draw = || {
            let (from, to) = (self.lanes_in.get(from)?, self.exits[to_arm].lanes.get(to)?);
            let access = self.exits[to_arm].access;
            ConnectionCurve::draw(graph, self.arms, PlannedConnection { from, to, from_arm, to_arm, access })
        };
        self.exits[to_arm].curves.get(from * self.lanes_out(to_arm) + to)?.get_or_init(draw).as_ref()
    }

    fn any_curve_to(&self, to_arm: usize) -> Option<&ConnectionCurve> {
        self.lane_pairs(to_arm).find_map(|(from, to)| self.between(from, to, to_arm))
    }

    /// The curve into the exit lane `to`, or if that is too tight, into the nearest exit lane that can be reached.
    fn nearest_drivable(&self, from: usize, to: usize, to_arm: usize) -> Option<&ConnectionCurve> {
        let mut options: Vec<usize> = (0..self.lanes_out(to_arm)).collect();
        options.sort_by_key(|option| option.abs_diff(to));
        options.into_iter().find_map(|to| self.between(from, to, to_arm))
    }

    /// Whether this arm's kerb lane began at a merge, as the continuation of a narrower road that joined from the kerb
    /// side.
    fn has_acceleration_lane(&self) -> bool {
        let (graph, arm) = (self.graph, &self.arms[self.from_arm]);
        let Some(edge) = arm.incoming else { return false };
        let merge = &graph.junctions[graph.links[arm.link].junctions_along(edge)[0]];
        let lanes = |arm: &&Arm| arm.incoming.map_or(0, |edge| graph.edges[edge].lanes.len());
        let arriving = || merge.arms.iter().filter(|arm| arm.incoming.is_some());
        let (Some(ramp), Some(main)) = (arriving().min_by_key(lanes), arriving().max_by_key(lanes)) else {
            return false;
        };
        let ramp_left_m = (-main.outward).perp_dot((ramp.mouth - main.mouth).truncate());
        merge.kind == JunctionKind::Merge && ramp_left_m * graph.drive_on.sign() > 0.0
    }

    /// Chooses the curves from this arm's lanes, given the arrows that are painted on them.
    fn choose_curves(&self, arrows: &[LaneArrows]) -> Vec<&ConnectionCurve> {
        let (graph, arms, arm) = (self.graph, self.arms, &self.arms[self.from_arm]);
        let drivable = |&to_arm: &usize| to_arm != self.from_arm && self.any_curve_to(to_arm).is_some();
        let mut targets: Vec<usize> = (0..arms.len()).filter(drivable).collect();
        let gentle = |&to_arm: &usize| self.across_rad(arm, to_arm).abs() < HAIRPIN_RAD;
        if targets.iter().any(gentle) && !graph.links[arm.link].roundabout {
            // A U-turn round a divider is kept where the divider is wide enough for the turn to be driven with ease.
            targets.retain(|to_arm| gentle(to_arm) || arm.mouth.distance(arms[*to_arm].mouth) > 10.0);
        }
        if targets.is_empty() && self.lanes_out(self.from_arm) > 0 {
            let turn_back =
                |lane: usize| self.between(lane, lane.min(self.lanes_out(self.from_arm) - 1), self.from_arm);
            return (0..self.lanes_in.len()).filter_map(turn_back).collect();
        }

        let exit = |&to_arm: &usize| {
            let (to, own_rad) = (&arms[to_arm], self.across_rad(arm, to_arm));
            let joins = |other: &Arm| {
                other.incoming.is_some() && (-0.8..own_rad - 1e-3).contains(&self.across_rad(other, to_arm))
            };
            JunctionExit {
                across_rad: own_rad,
                lanes: self.lanes_out(to_arm),
                circulates: graph.links[arm.link].roundabout && graph.links[to.link].roundabout,
                joined_from_kerb: arms.iter().any(joins),
                drops_kerb_lanes: arms.len() == 2 && self.has_acceleration_lane(),
                is_short: (graph.links[to.link].centre.length_m() as f32)
                    < if arms.len() == 2 { TURN_BAY_M } else { SHORT_LINK_M },
            }
        };
        let marks = lane_assignment::kerbwise_arrows(arrows, graph.drive_on);
        let pairs =
            lane_assignment::assign_lanes(self.lanes_in.len(), &targets.iter().map(exit).collect::<Vec<_>>(), &marks);
        let mut chosen: Vec<&ConnectionCurve> = Vec::new();
        for (&to_arm, pairs) in targets.iter().zip(pairs) {
            let before = chosen.len();
            for (from, to) in pairs {
                chosen.extend(
                    self.nearest_drivable(from, to, to_arm)
                        .filter(|&new| chosen.iter().all(|&old| !std::ptr::eq(old, new))),
                );
            }
            if chosen.len() == before {
                chosen.extend(self.any_curve_to(to_arm));
            }
        }
        chosen
    }

    /// The curves for buses and lorries alone, beside the turns between main roads that are too tight for them.
    fn wide_swings(&self, chosen: &[&ConnectionCurve], turns: &PermittedTurns) -> Vec<ConnectionCurve> {
        let is_main = |arms: [usize; 2]| Link::is_main_turn(arms.map(|arm| &self.graph.links[self.arms[arm].link]));
        let suits_heavy = |from: LaneId, to_arm: usize, heavy: AccessMask| {
            let mut planned = chosen.iter().map(|curve| curve.planned);
            planned.any(|turn| (turn.from, turn.to_arm) == (from, to_arm) && turn.access.allows(heavy))
        };
        let wide_swing = |tight: &&ConnectionCurve| {
            let PlannedConnection { from, to, to_arm, .. } = tight.planned;
            let access = turns.to_arms[to_arm] & EnvelopeSize::Heavy.into();
            let is_between_main_roads = self.arms.len() > 1 && is_main([self.from_arm, to_arm]);
            if !is_between_main_roads || !access.is_open() || suits_heavy(from, to_arm, access) {
                return None;
            }
            let line =
                arcs::wide_swing_curve(lane_end(self.graph, from, 1.0), lane_end(self.graph, to, 0.0), &tight.line)?;
            let planned = PlannedConnection { access, ..tight.planned };
            Some(ConnectionCurve { planned, peak_curvature: line.peak_curvature(), line })
        };
        chosen.iter().filter_map(wide_swing).collect()
    }

    /// Adds curves until each lane has one turn that suits every vehicle, or else has every turn. `is_not_enough` says
    /// whether the turn into an arm is unsuitable for some vehicles.
    fn give_every_lane_an_exit<'s>(
        &'s self,
        chosen: &mut Vec<&'s ConnectionCurve>,
        is_not_enough: impl Fn(usize) -> bool,
    ) {
        let mut targets: Vec<usize> = chosen.iter().map(|curve| curve.planned.to_arm).collect();
        targets.dedup();
        let arm = &self.arms[self.from_arm];
        targets.sort_by_key(|&to_arm| (is_not_enough(to_arm), self.across_rad(arm, to_arm).abs().to_bits()));
        for (index, lane) in self.lanes_in.iter().enumerate() {
            for &to_arm in &targets {
                let own = || chosen.iter().filter(|curve| curve.planned.from == lane).map(|curve| curve.planned.to_arm);
                if own().all(|known| known != to_arm && is_not_enough(known)) {
                    chosen.extend(self.nearest_drivable(index, index, to_arm));
                }
            }
        }
    }
}

/// Classifies a planned curve's turn, and decides its blinker, its signal group and its right of way.
pub(super) fn classify_connection(
    graph: &LaneGraph,
    junction: JunctionId,
    plan: &PlannedConnection,
    shape: Path,
) -> Connection {
    let (arms, from_arm) = (&graph.junctions[junction].arms, plan.from_arm);
    let (from, to) = (&arms[from_arm], &arms[plan.to_arm]);
    let kind = graph.junctions[junction].kind;
    let turn = Turn::between(-from.outward, to.outward);
    let side = match turn {
        _ if from_arm == plan.to_arm => Some(graph.drive_on.opposite()),
        Turn::Straight => None,
        _ if (-from.outward).perp_dot((to.mouth - from.mouth).truncate()) > 0.0 => Some(Side::Left),
        _ => Some(Side::Right),
    };
    let across = side == Some(graph.drive_on.opposite());
    let on_ring = [from, to].map(|arm| graph.links[arm.link].roundabout);
    let blinker = match on_ring {
        [true, true] => None,
        [true, false] => Some(graph.drive_on),
        _ => side,
    };
    // The critical gaps come from the Highway Capacity Manual. Its 5 s for a roundabout is partly covered by how early
    // vehicles on the ring make their claims, and the rest is calibrated to the manual's entry capacity.
    let (rank, critical_gap_s) = match (kind, from.approach) {
        (JunctionKind::Roundabout, ApproachControl::GiveWay | ApproachControl::Stop) => (PriorityRank::Minor, 3.75),
        (JunctionKind::Signals, _) if across => (PriorityRank::MajorAcross, 4.5),
        (JunctionKind::Priority, ApproachControl::Free) if across && to.approach != ApproachControl::Free => {
            (PriorityRank::MajorAcross, 4.1)
        }
        (JunctionKind::Priority, ApproachControl::GiveWay | ApproachControl::Stop) => match side {
            _ if across => (PriorityRank::MinorAcross, 7.1),
            None => (PriorityRank::Minor, 6.5),
            Some(_) => (PriorityRank::Minor, 6.2),
        },
        _ => (PriorityRank::Major, 0.0),
    };
    Connection {
        from: plan.from,
        to: plan.to,
        shape,
        access: plan.access,
        required: AccessMask::NONE,
        lanes_crossed: 0,
        turn,
        blinker,
        approach: from.approach,
        signal_group: SignalGroup::new(from_arm, across),
        rank,
        critical_gap_s,
    }
}
