//! Joins a region's places, gates and motorways into one network. Each gets a road to the part of the network that is
//! built so far.

use glam::DVec2;

use super::terminal::Terminal;
use crate::geom::Polyline;
use crate::roads::Road;
use crate::worldgen::country::draft::RegionDraft;
use crate::worldgen::country::region::RngStream;
use crate::worldgen::country::road_types::RoadType;
use crate::worldgen::country::routing::{
    Alignment, DesignStandard, Port, ROAD_CLEARANCE_RADIUS_M, SearchEffort, find_course,
};

/// The least distance between two junctions in the country.
const MIN_JUNCTION_GAP_M: f64 = 150.0;
/// The spacing along a country road of the points where a later road may join it.
const PORT_SPACING_M: f64 = 60.0;
/// The tightest bend that a junction may be on, since drivers need a sight line.
const MIN_JUNCTION_RADIUS_M: f64 = 130.0;
const MAX_JUNCTION_GRADE: f64 = 0.07;
/// The share of the distance onward from a junction that counts as cost, which draws new roads toward the heart of the
/// network.
const ONWARD_COST_SHARE: f64 = 0.45;
/// The least bend radius that is good for 80 km/h. A road with no tighter bend keeps its speed limit.
const FULL_SPEED_RADIUS_M: f64 = 252.0;
/// The speed limit of a road with bends tighter than [`FULL_SPEED_RADIUS_M`].
const WINDING_LIMIT_KM_H: f32 = 60.0;
/// The greatest length of bridges and tunnels on a road that is built only to reach a place.
const MAX_STRUCTURES_TO_PLACE_M: f64 = 250.0;
const VERGE_M: f64 = 3.0;
const DEAD_END_LENGTH_M: f64 = 50.0;

/// A set of terminals that roads have joined to each other.
struct TerminalGroup {
    members: Vec<Terminal>,
    ports: Vec<Port>,
    /// The roads that join the members. They are added to the plan only if the group leads out of the region.
    roads: Vec<(Road, Alignment)>,
}

/// Joins the terminals in `waiting`, which come in order of importance. Terminals that the sea or a cliff separates
/// from the first form groups of their own.
pub(crate) fn link_terminals(draft: &mut RegionDraft, mut waiting: Vec<Terminal>) {
    let mut numbers = draft.region.rng(draft.seed, RngStream::RoadNumbers);
    while !waiting.is_empty() {
        let first = waiting.remove(0);
        let mut group = TerminalGroup { ports: first.ports().to_vec(), members: vec![first], roads: Vec::new() };
        // A terminal that fails is tried again if later roads have brought the network nearer.
        for _ in 0..2 {
            let (mut next, mut last_joined) = (0, 0);
            while next < waiting.len() {
                let others = waiting
                    .iter()
                    .enumerate()
                    .filter(|&(index, _)| index != next)
                    .filter_map(|(_, other)| other.gate());
                let unlinked_gates: Vec<DVec2> =
                    others.map(|gate| gate.port.approach_point(&DesignStandard::COUNTRY).truncate()).collect();
                if join_to_group(draft, &waiting[next], &mut group, &unlinked_gates, numbers.u32(100..1000)) {
                    group.members.push(waiting.remove(next));
                    last_joined = next;
                } else {
                    next += 1;
                }
            }
            if last_joined == 0 {
                break;
            }
        }
        add_group_to_plan(draft, group);
    }
}

/// Searches for a road from `terminal` to any port of `group`, and adds it to the group. Returns whether it succeeded.
fn join_to_group(
    draft: &mut RegionDraft,
    terminal: &Terminal,
    group: &mut TerminalGroup,
    unlinked_gates: &[DVec2],
    number: u32,
) -> bool {
    let design = &DesignStandard::COUNTRY;
    let is_open = |port: &Port| draft.occupancy.is_free(port.approach_point(design).truncate());
    group.ports.retain(is_open);
    let starts: Vec<Port> = terminal.ports().iter().copied().filter(is_open).collect();
    let effort = if matches!(terminal, Terminal::Place(_)) { SearchEffort::Low } else { SearchEffort::High };
    let Some(course) = find_course(draft.search_area(), design, &starts, &group.ports, unlinked_gates, effort) else {
        return false;
    };
    let (start, end) = (starts[course.start_port], group.ports[course.end_port]);
    let road = Alignment::from_course(course.points, design, &draft.terrain);

    let built_m: f64 = road.spans.iter().map(|(span_m, _)| span_m.end - span_m.start).sum();
    if effort == SearchEffort::Low && built_m > MAX_STRUCTURES_TO_PLACE_M {
        return false;
    }
    let reaches_gate = group.members[0].gate().filter(|gate| gate.port.position == end.position);
    let (mut road_type, number) = match (terminal, reaches_gate) {
        (Terminal::Gate(gate), _) | (_, Some(gate)) => (gate.road_type, gate.road_number),
        (Terminal::MotorwayEnd(_), _) => (RoadType::APPROACH, number),
        (Terminal::Interchange(_), _) => (RoadType::MAIN_ROAD, number),
        (Terminal::Place(_), _) => (RoadType::COUNTRY_LANE, number),
    };
    if is_winding(&road) {
        road_type.speed_km_h = WINDING_LIMIT_KM_H;
    }
    let letter = if road_type.class >= RoadType::MAIN_ROAD.class { 'A' } else { 'B' };
    let built =
        road_type.road(road.centre_line.points().to_vec(), road.spans.clone(), Some(&format!("{letter}{number}")));
    draft.occupancy.reserve(road.centre_line.points().iter().copied(), ROAD_CLEARANCE_RADIUS_M);

    let onward_m = |along_m: f64| end.penalty_m + ONWARD_COST_SHARE * (road.centre_line.length_m() - along_m);
    let is_apart = |port: &Port, from: &Port| port.position.distance(from.position) > MIN_JUNCTION_GAP_M;
    // The port on the far side of the new junction stays open, so that a later road can make a crossroads.
    group
        .ports
        .retain(|port| is_apart(port, &end) || port.position == end.position && port.outward.dot(end.outward) < -0.9);
    let spare = terminal.ports().iter().filter(|port| {
        is_apart(port, &start) || port.outward.dot(start.outward) < 0.1 && port.position != start.position
    });
    group.ports.extend(spare.map(|port| Port { penalty_m: port.penalty_m + onward_m(0.0), ..*port }));
    group.ports.extend(
        side_ports(draft, &road).into_iter().map(|(along_m, port)| Port { penalty_m: onward_m(along_m), ..port }),
    );
    group.roads.push((built, road));
    true
}

/// The ports where later roads may join a road, each with its distance along the road.
fn side_ports(draft: &RegionDraft, road: &Alignment) -> Vec<(f64, Port)> {
    const SIGHT_DISTANCE_M: f64 = 40.0;
    let candidates = (0..).map(|step| MIN_JUNCTION_GAP_M + f64::from(step) * PORT_SPACING_M);
    let suits = |&at_m: &f64| {
        let rise_m =
            road.centre_line.point_at(at_m + SIGHT_DISTANCE_M).z - road.centre_line.point_at(at_m - SIGHT_DISTANCE_M).z;
        let turn_rad = [-SIGHT_DISTANCE_M, SIGHT_DISTANCE_M]
            .map(|by_m| road.heading(at_m).angle_to(road.heading(at_m + by_m)).abs());
        road.is_on_ground(at_m - SIGHT_DISTANCE_M, at_m + SIGHT_DISTANCE_M)
            && rise_m.abs() < MAX_JUNCTION_GRADE * 2.0 * SIGHT_DISTANCE_M
            && turn_rad.iter().all(|turn_rad| turn_rad * MIN_JUNCTION_RADIUS_M < SIGHT_DISTANCE_M)
    };
    let sides = |at_m: f64| {
        let (position, left) = (road.centre_line.point_at(at_m), road.heading(at_m).perp());
        [left, -left].map(|outward| (at_m, Port { position, outward, penalty_m: 0.0 }))
    };
    let candidates =
        candidates.take_while(|&at_m| at_m < road.centre_line.length_m() - MIN_JUNCTION_GAP_M).filter(suits);
    candidates.flat_map(sides).filter(|(_, port)| port.has_buildable_approach(&draft.terrain)).collect()
}

/// Adds a group's roads and places to the plan. Places that no road reaches from outside the region are not built.
fn add_group_to_plan(draft: &mut RegionDraft, TerminalGroup { members, roads, .. }: TerminalGroup) {
    let is_origin_city =
        |member: &Terminal| matches!(member, Terminal::Place(street_plan) if street_plan.place.centre == DVec2::ZERO);
    if members.iter().all(|member| matches!(member, Terminal::Place(_)) && !is_origin_city(member)) {
        return;
    }
    let is_alone = members.len() == 1;
    for (road, alignment) in roads {
        draft.plan.roads.push(road);
        draft.add_clearings_along(&alignment, VERGE_M);
    }
    for member in members {
        match member {
            Terminal::Place(street_plan) => {
                draft.plan.roads.extend(street_plan.roads);
                draft.plan.clearings.extend(street_plan.clearings);
                draft.plan.places.push(street_plan.place);
            }
            Terminal::Gate(gate) => {
                let Port { position, outward, .. } = gate.port;
                draft.plan.roads.push(gate.road_type.stub([position, gate.stub_end()], &draft.terrain));
                if is_alone {
                    // The next region's road needs somewhere to turn.
                    let line = Polyline::new(vec![position, position + (outward * DEAD_END_LENGTH_M).extend(0.0)]);
                    draft.plan.roads.push(gate.road_type.road_along(&line, &draft.terrain, None));
                }
            }
            Terminal::Interchange(_) | Terminal::MotorwayEnd(_) => {}
        }
    }
}

/// Whether a road has a slow bend. Bends near its junctions do not count, because traffic is slow there anyway.
fn is_winding(road: &Alignment) -> bool {
    let length_m = road.centre_line.length_m();
    let inner = road
        .centre_line
        .slice(MIN_JUNCTION_GAP_M.min(length_m / 3.0), (length_m - MIN_JUNCTION_GAP_M).max(length_m * 2.0 / 3.0));
    inner.resampled(12.0).peak_curvature() * FULL_SPEED_RADIUS_M > 1.0
}
