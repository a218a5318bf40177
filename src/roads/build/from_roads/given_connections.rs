//! Lays the connections of a junction as its source gives them, with the source's right of way and signals.
//!
//! The source's vehicles need no room to steer or to change lanes, and ours do. So a turn that a route needs swings as
//! wide as it must, and a lane that leads into a short link may enter any lane of it.

use rayon::prelude::*;

use super::arcs::{PathEnd, dubins_curve};
use super::connections::{ConnectionCurve, HAIRPIN_RAD, PlannedConnection, classify_connection, lane_end};
use super::given_paths::{ConnectionChain, GivenLayout, GivenPath};
use crate::geom::Id;
use crate::roads::build::needed_room::{EASING_M, MAX_EASING_M, NeededRoom};
use crate::roads::given::{AbsorbedLane, GivenNetwork};
use crate::roads::lane_graph::LaneGraph;
use crate::roads::network::{
    ApproachControl, Cornering, JunctionId, JunctionKind, LaneId, PriorityRank, ProgramLink, SampledPath, SignalGroup,
    SignalState,
};
use crate::roads::{AccessMask, EnvelopeSize, Turn, VehicleClass};

/// A link is short if it has less than this length for each of its lanes.
const SHORT_LINK_M_PER_LANE: f64 = 90.0;
/// The radius on which each size of vehicle swings wide. It leaves some steering lock to spare.
const SWING_RADII_M: [(EnvelopeSize, f64); 2] = [(EnvelopeSize::Light, 4.5), (EnvelopeSize::Heavy, 5.8)];
/// The gap that a driver who gives way needs. It is the least in the Highway Capacity Manual, since SUMO's drivers,
/// whom a scenario's demand was fitted to, take smaller gaps than real ones.
const CRITICAL_GAP_S: f32 = 4.1;

/// A connection that has yet to be added.
struct GivenCurve<'a> {
    curve: ConnectionCurve,
    chain: ConnectionChain<'a>,
    required: AccessMask,
    lanes_crossed: u8,
    /// The lengths by which the entry and the exit would have to be cut back, if the curve is an awkward detour.
    lacking_m: [f64; 2],
}

/// Connects every junction for which `is_as_given` holds. Returns the room that would spare some turn a detour.
pub(super) fn add_given_connections(
    graph: &mut LaneGraph,
    given: &GivenNetwork,
    is_as_given: impl Fn(JunctionId) -> bool,
) -> Vec<NeededRoom> {
    let layout = GivenLayout::new(graph, given);
    let junctions: Vec<JunctionId> = graph.junctions.ids().filter(|&junction| is_as_given(junction)).collect();
    let plan = |&junction: &JunctionId| {
        let arms = 0..graph.junctions[junction].arms.len();
        let curves: Vec<GivenCurve> = arms.flat_map(|arm| curves_from_arm(graph, &layout, junction, arm)).collect();
        let paths: Vec<SampledPath> =
            curves.iter().map(|it| it.curve.sample(graph, f32::MAX, Cornering::Brisk)).collect();
        (junction, curves, paths)
    };
    let plans: Vec<_> = junctions.par_iter().map(plan).collect();
    graph.programs = given.programs.iter().map(|given| given.program.clone()).collect();
    let mut needed_room = Vec::new();
    for (junction, curves, paths) in plans {
        for GivenCurve { curve, lacking_m: [entry_m, exit_m], .. } in &curves {
            let ends = [(curve.planned.from_arm, true, *entry_m), (curve.planned.to_arm, false, *exit_m)];
            for (arm, is_entry, lacking_m) in ends.into_iter().filter(|end| end.2 > 0.0) {
                let arm = &graph.junctions[junction].arms[arm];
                let link = &graph.links[arm.link];
                let is_at_end =
                    if is_entry { arm.incoming == Some(link.forward) } else { arm.outgoing != Some(link.forward) };
                needed_room.extend(NeededRoom::at_end(link, is_at_end.into(), lacking_m));
            }
        }
        add_to_junction(graph, given, junction, &curves, &paths);
    }
    graph.programs.retain(|program| !program.links.is_empty());
    needed_room
}

fn curves_from_arm<'a>(
    graph: &LaneGraph,
    layout: &GivenLayout<'a>,
    junction: JunctionId,
    from_arm: usize,
) -> Vec<GivenCurve<'a>> {
    let arms = &graph.junctions[junction].arms;
    let link = &graph.links[arms[from_arm].link];
    let Some((edge, own)) = arms[from_arm].incoming.and_then(|edge| Some((edge, link.given_as(edge)?))) else {
        return Vec::new();
    };
    let (lanes_in, paths) = (graph.edges[edge].lanes, layout.paths_from(own.edge));
    let mut curves: Vec<GivenCurve> = Vec::new();
    for (to_arm, exit) in arms.iter().enumerate().filter_map(|(index, arm)| Some((index, arm.outgoing?))) {
        let exit_link = &graph.links[arms[to_arm].link];
        let Some(theirs) = exit_link.given_as(exit) else { continue };
        let (lanes_out, required) = (graph.edges[exit].lanes, layout.required(own.edge, theirs.edge));
        let turn_rad = (-arms[from_arm].outward).angle_to(arms[to_arm].outward).abs();
        // Nearly every junction of such a source allows a U-turn, whose sweep would push all the stop lines back.
        let is_only_way_on = paths.iter().all(|path| path.exit == exit) && layout.given.routes.is_empty();
        if turn_rad > HAIRPIN_RAD && !required.is_open() && !is_only_way_on {
            continue;
        }
        let is_short = exit_link.centre.length_m() < SHORT_LINK_M_PER_LANE * lanes_out.len() as f64;
        let mut movement = MovementCurves { graph, junction, arms: [from_arm, to_arm], required, curves: Vec::new() };
        let lanes_of = |path: &GivenPath| {
            Some((lanes_in.get(own.rank_of(path.first_lane())?)?, lanes_out.get(theirs.rank_of(path.last().to_lane)?)?))
        };
        let pairs: Vec<_> =
            paths.iter().filter(|path| path.exit == exit).filter_map(|path| Some((path, lanes_of(path)?))).collect();
        for &(path, (from, to)) in &pairs {
            let mut others: Vec<LaneId> = lanes_out.iter().collect();
            others.sort_by_key(|&other| lanes_out.offset_of(other).abs_diff(lanes_out.offset_of(to)));
            for other in others {
                let lacking = path.access & !movement.classes(|it| it.from == from);
                movement.add(path, [from, other], if other == to { path.access } else { lacking });
            }
        }
        for other in lanes_out.iter().filter(|_| is_short) {
            let mut nearest = pairs.clone();
            nearest.sort_by_key(|&(_, (_, to))| lanes_out.offset_of(other).abs_diff(lanes_out.offset_of(to)));
            for (path, (from, _)) in nearest {
                let classes = if arms.len() == 2 { !movement.classes(|it| it.to == other) } else { AccessMask::ALL };
                movement.add(path, [from, other], path.access & classes);
            }
        }
        pairs.iter().for_each(|&(path, (from, to))| movement.add_wide_swings(path, [from, to]));
        for GivenCurve { curve, lanes_crossed, .. } in &mut movement.curves {
            let own = pairs.iter().filter(|(_, (from, _))| *from == curve.planned.from);
            *lanes_crossed =
                own.map(|(_, (_, to))| to.index().abs_diff(curve.planned.to.index()) as u8).min().unwrap_or(1);
        }
        curves.extend(movement.curves);
    }
    for lane in lanes_in.iter() {
        give_lane_an_exit(graph, junction, lane, &mut curves);
    }
    curves.sort_by_key(|it| it.curve.planned.from);
    curves
}

/// The curves from one arm into another.
struct MovementCurves<'a, 'g> {
    graph: &'g LaneGraph,
    junction: JunctionId,
    arms: [usize; 2],
    required: AccessMask,
    curves: Vec<GivenCurve<'a>>,
}

impl<'a> MovementCurves<'a, '_> {
    /// The classes that may take any of the chosen curves.
    fn classes(&self, is_chosen: impl Fn(&PlannedConnection) -> bool) -> AccessMask {
        let chosen = || self.curves.iter().map(|it| it.curve.planned).filter(&is_chosen);
        VehicleClass::ALL.into_iter().filter(|&class| chosen().any(|it| it.access.allows(class))).collect()
    }

    fn plan(&self, [from, to]: [LaneId; 2], classes: AccessMask) -> PlannedConnection {
        let known = self.classes(|it| (it.from, it.to) == (from, to));
        let access = classes & !known & self.graph.lanes[from].access & self.graph.lanes[to].access;
        PlannedConnection { from, to, from_arm: self.arms[0], to_arm: self.arms[1], access }
    }

    fn push(&mut self, path: &GivenPath<'a>, curve: Option<ConnectionCurve>) {
        let open = curve.filter(|curve| curve.planned.access.is_open());
        let required = self.required;
        self.curves.extend(open.map(|curve| GivenCurve {
            required: required & curve.planned.access,
            curve,
            chain: path.chain.clone(),
            lanes_crossed: 0,
            lacking_m: [0.0; 2],
        }));
    }

    /// Adds the usual curve between two lanes for those of some classes that can steer it, unless they have one.
    fn add(&mut self, path: &GivenPath<'a>, lanes: [LaneId; 2], classes: AccessMask) {
        let planned = self.plan(lanes, classes);
        if planned.access.is_open() {
            self.push(path, ConnectionCurve::draw(self.graph, &self.graph.junctions[self.junction].arms, planned));
        }
    }

    /// Adds the shortest steerable path for each size whose routes need the movement and that has no curve yet.
    fn add_wide_swings(&mut self, path: &GivenPath<'a>, [from, to]: [LaneId; 2]) {
        for (size, radius_m) in SWING_RADII_M {
            let lacking = path.access & size.into() & !self.classes(|_| true);
            if (lacking & self.required).is_open() {
                let ends = [lane_end(self.graph, from, 1.0), lane_end(self.graph, to, 0.0)];
                let line = dubins_curve(ends[0], ends[1], radius_m);
                // A bus may swing wide, but a car should not have to.
                let detour_m = line.length_m() - line.first().distance(line.last());
                let is_awkward = size == EnvelopeSize::Light || detour_m > 4.0 * radius_m;
                let lacking_m = if is_awkward { room_for_arc_m(ends, radius_m) } else { [0.0; 2] };
                let count = self.curves.len();
                self.push(path, ConnectionCurve::along(line, self.plan([from, to], lacking)));
                self.curves[count..].iter_mut().for_each(|curve| curve.lacking_m = lacking_m);
            }
        }
    }
}

/// The lengths by which two lanes must be cut back for one arc to join them. No length helps a U-turn.
fn room_for_arc_m([(from, heading_in), (to, heading_out)]: [PathEnd; 2], radius_m: f64) -> [f64; 2] {
    const SPARE_M: f64 = 1.0;
    const NEARLY_STRAIGHT_RAD: f64 = 0.5;
    let (chord, sine) = ((to - from).truncate(), heading_in.perp_dot(heading_out));
    match heading_in.angle_to(heading_out).abs() {
        HAIRPIN_RAD.. => [0.0; 2],
        ..NEARLY_STRAIGHT_RAD => [EASING_M; 2],
        turn_rad => [chord.perp_dot(heading_out), heading_in.perp_dot(chord)]
            .map(|moment| (radius_m * (turn_rad / 2.0).tan() + SPARE_M - moment / sine).clamp(0.0, MAX_EASING_M)),
    }
}

/// The source's vehicles change out of a lane that leads nowhere, where ours would be kept from ever entering it. So
/// such a lane shares the straightest turn of its nearest neighbour.
fn give_lane_an_exit(graph: &LaneGraph, junction: JunctionId, lane: LaneId, curves: &mut Vec<GivenCurve>) {
    let arms = &graph.junctions[junction].arms;
    let mut order: Vec<usize> = (0..curves.len()).collect();
    order.sort_by_key(|&index| {
        let PlannedConnection { from, from_arm, to_arm, .. } = curves[index].curve.planned;
        (from.index().abs_diff(lane.index()), (-arms[from_arm].outward).angle_to(arms[to_arm].outward).abs().to_bits())
    });
    for index in order {
        let mut lacking = graph.lanes[lane].access & curves[index].curve.planned.access;
        curves.iter().filter(|it| it.curve.planned.from == lane).for_each(|it| lacking &= !it.curve.planned.access);
        let planned = PlannedConnection { from: lane, access: lacking, ..curves[index].curve.planned };
        let curve = lacking.is_open().then(|| ConnectionCurve::draw(graph, arms, planned)).flatten();
        if let Some(curve) = curve.filter(|curve| curve.planned.access.is_open()) {
            curves.push(GivenCurve {
                curve,
                chain: curves[index].chain.clone(),
                required: AccessMask::NONE,
                // The source's drivers shun such a lane, so its exit counts for more than one change.
                lanes_crossed: 2,
                lacking_m: [0.0; 2],
            });
        }
    }
}

/// The program that controls a chain, and the chain's state in each phase. Of several signals in a row, the later ones
/// count as long as that leaves some green.
fn signal_of(given: &GivenNetwork, chain: &ConnectionChain) -> Option<(usize, Vec<SignalState>)> {
    let mut signals = chain.iter().filter_map(|connection| connection.signal);
    let first = signals.next()?;
    let mut states = given.programs[first.program].states[first.link].clone();
    for later in signals.filter(|later| later.program == first.program) {
        let both: Vec<_> =
            states.iter().zip(&given.programs[later.program].states[later.link]).map(|(a, b)| *a.min(b)).collect();
        if both.iter().any(|state| state.is_green()) {
            states = both;
        }
    }
    Some((first.program, states))
}

fn gives_way(own: &ConnectionChain, other: &ConnectionChain) -> bool {
    // The first place at which two chains meet settles it, so that they never give way to each other.
    let meetings = own.iter().flat_map(|a| other.iter().map(move |b| (a, b))).filter(|(a, b)| a.junction == b.junction);
    let mut verdicts = meetings.filter_map(|(a, b)| {
        let yields = a.gives_way_to.contains(&b.number);
        (yields || b.gives_way_to.contains(&a.number)).then_some(yields)
    });
    verdicts.next().unwrap_or(false)
}

fn add_to_junction(
    graph: &mut LaneGraph,
    given: &GivenNetwork,
    junction: JunctionId,
    curves: &[GivenCurve],
    paths: &[SampledPath],
) {
    let is_rival = |own: &GivenCurve, other: &GivenCurve| {
        own.curve.planned.from_arm != other.curve.planned.from_arm && gives_way(&own.chain, &other.chain)
    };
    let priorities: Box<[bool]> =
        curves.iter().flat_map(|own| curves.iter().map(move |other| is_rival(own, other))).collect();
    let (mut groups, mut connections) = (Vec::new(), Vec::new());
    for ((own, sampled), row) in curves.iter().zip(paths).zip(priorities.chunks(curves.len().max(1))) {
        let shape = graph.paths.add(sampled);
        let mut connection = classify_connection(graph, junction, &own.curve.planned, shape);
        let (yields, signal) = (row.contains(&true), signal_of(given, &own.chain));
        connection.approach = match &signal {
            Some(_) => ApproachControl::Signal,
            None if own.chain.iter().any(|it| it.must_stop) => ApproachControl::Stop,
            None if yields => ApproachControl::GiveWay,
            None => ApproachControl::Free,
        };
        if let Some(signal) = signal {
            let number = groups.iter().position(|known| *known == signal).unwrap_or(groups.len());
            connection.signal_group = SignalGroup::numbered(number);
            if number == groups.len() {
                let link = ProgramLink { junction, group: connection.signal_group, states: signal.1.clone() };
                graph.programs[signal.0].links.push(link);
                groups.push(signal);
            }
        }
        connection.rank = if yields { PriorityRank::Minor } else { PriorityRank::Major };
        (connection.critical_gap_s, connection.required) = (CRITICAL_GAP_S, own.required);
        connection.lanes_crossed = own.lanes_crossed;
        graph.absorbed_lanes.extend(own.chain[..own.chain.len() - 1].iter().map(|inner| AbsorbedLane {
            edge: inner.to,
            lane: inner.to_lane,
            junction,
            connection: connections.len(),
        }));
        connections.push(connection);
    }
    let spec = &mut graph.junctions[junction];
    for (index, arm) in spec.arms.iter_mut().enumerate() {
        let own =
            || curves.iter().zip(&connections).filter(|(it, _)| it.curve.planned.from_arm == index).map(|(_, it)| it);
        let has = |approach| own().any(|it| it.approach == approach);
        // A main road's turn across oncoming traffic gives way too, but its arm has no sign.
        let goes_on_freely = own().any(|it| it.approach == ApproachControl::Free && it.turn != Turn::UTurn);
        let signs = [ApproachControl::Signal, ApproachControl::Stop, ApproachControl::GiveWay];
        let is_shown = |&sign: &ApproachControl| has(sign) && (sign == ApproachControl::Signal || !goes_on_freely);
        arm.approach = signs.into_iter().find(is_shown).unwrap_or(ApproachControl::Free);
    }
    spec.kind = match spec.kind {
        _ if !groups.is_empty() => JunctionKind::Signals,
        JunctionKind::DeadEnd | JunctionKind::Bend | JunctionKind::Roundabout => spec.kind,
        JunctionKind::Merge if !priorities.contains(&true) => JunctionKind::Merge,
        _ => JunctionKind::Priority,
    };
    (spec.connections, spec.phases, spec.priorities) = (connections, Vec::new(), Some(priorities));
}
