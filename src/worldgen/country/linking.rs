//! Joins a region's places, gates and motorways into one network, each by a road to the nearest of those already joined.

use glam::DVec2;

use super::alignment::Alignment;
use super::claims::ROAD_ROOM_M;
use super::gates::Gate;
use super::kinds::Kind;
use super::region::Matter;
use super::search::{self, Design, Need};
use super::streets::Settlement;
use super::{Draft, Port};
use crate::geom::Polyline;
use crate::roads::Road;

/// Junctions in the country are at least this far apart, and may be at every so many metres.
const JUNCTIONS_APART_M: f64 = 150.0;
const PORT_SPACING_M: f64 = 60.0;
/// A junction needs a sight line, and fairly level ground.
const LEAST_JUNCTION_RADIUS_M: f64 = 130.0;
const STEEPEST_JUNCTION: f64 = 0.07;
/// A road is drawn toward the heart of the network: this share of the way on from a junction counts against it.
const ONWARD_SHARE: f64 = 0.45;
/// A road whose bends are all good for 80 km/h keeps its limit. Others get this, and are slowed by their bends.
const FAST_RADIUS_M: f64 = 252.0;
const WINDING_KM_H: f32 = 60.0;
/// Nobody builds more bridge and tunnel than this to reach a hamlet.
const MOST_BUILT_FOR_A_PLACE_M: f64 = 250.0;
const VERGE_M: f64 = 3.0;
const DEAD_END_M: f64 = 50.0;

/// Something that a road should reach.
pub(super) enum Terminal {
    Place(Box<Settlement>),
    Gate(Gate),
    Interchange(Vec<Port>),
    MotorwayEnd(Vec<Port>),
}

impl Terminal {
    fn ports(&self) -> &[Port] {
        match self {
            Self::Place(settlement) => &settlement.ports,
            Self::Gate(gate) => std::slice::from_ref(&gate.port),
            Self::Interchange(ports) | Self::MotorwayEnd(ports) => ports,
        }
    }

    fn gate(&self) -> Option<&Gate> {
        if let Self::Gate(gate) = self { Some(gate) } else { None }
    }
}

/// Terminals that are joined to each other.
struct Group {
    members: Vec<Terminal>,
    ports: Vec<Port>,
    /// They are added to the plan only if they lead out of the region.
    roads: Vec<(Road, Alignment)>,
}

impl Draft {
    /// In order of importance. Those that the sea or a cliff parts from the first make groups of their own.
    pub(super) fn link(&mut self, mut waiting: Vec<Terminal>) {
        let mut numbers = self.region.dice(self.seed, Matter::Numbers);
        while !waiting.is_empty() {
            let first = waiting.remove(0);
            let mut group = Group { ports: first.ports().to_vec(), members: vec![first], roads: Vec::new() };
            // One that fails is tried again if others have brought the network nearer since.
            for _ in 0..2 {
                let (mut next, mut last_joined) = (0, 0);
                while next < waiting.len() {
                    let others = waiting
                        .iter()
                        .enumerate()
                        .filter(|&(index, _)| index != next)
                        .filter_map(|(_, other)| other.gate());
                    let kept_clear: Vec<DVec2> =
                        others.map(|gate| gate.port.threshold(&Design::COUNTRY).truncate()).collect();
                    if self.join(&waiting[next], &mut group, &kept_clear, numbers.u32(100..1000)) {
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
            self.adopt(group);
        }
    }

    fn join(&mut self, terminal: &Terminal, group: &mut Group, kept_clear: &[DVec2], number: u32) -> bool {
        let design = &Design::COUNTRY;
        let is_open = |port: &Port| self.claims.is_free(port.threshold(design).truncate());
        group.ports.retain(is_open);
        let starts: Vec<Port> = terminal.ports().iter().copied().filter(is_open).collect();
        let need = if matches!(terminal, Terminal::Place(_)) { Need::Slight } else { Need::Great };
        let Some(course) = search::find(self, design, &starts, &group.ports, kept_clear, need) else { return false };
        let (start, end) = (starts[course.from], group.ports[course.to]);
        let road = Alignment::of(course.points, design, &self.relief);

        let built_m: f64 = road.spans.iter().map(|(span_m, _)| span_m.end - span_m.start).sum();
        if need == Need::Slight && built_m > MOST_BUILT_FOR_A_PLACE_M {
            return false;
        }
        let reaches_gate = group.members[0].gate().filter(|gate| gate.port.at == end.at);
        let (mut kind, number) = match (terminal, reaches_gate) {
            (Terminal::Gate(gate), _) | (_, Some(gate)) => (gate.kind, gate.number),
            (Terminal::MotorwayEnd(_), _) => (Kind::APPROACH, number),
            (Terminal::Interchange(_), _) => (Kind::MAIN_ROAD, number),
            (Terminal::Place(_), _) => (Kind::LANE, number),
        };
        if is_winding(&road) {
            kind.speed_km_h = WINDING_KM_H;
        }
        let letter = if kind.class >= Kind::MAIN_ROAD.class { 'A' } else { 'B' };
        let built = kind.road(road.line.points().to_vec(), road.spans.clone(), Some(&format!("{letter}{number}")));
        self.claims.take(road.line.points().iter().copied(), ROAD_ROOM_M);

        let onward_m = |along_m: f64| end.penalty_m + ONWARD_SHARE * (road.line.length_m() - along_m);
        let is_apart = |port: &Port, from: &Port| port.at.distance(from.at) > JUNCTIONS_APART_M;
        // The far side of a junction stays open, and makes a crossroads.
        group.ports.retain(|port| is_apart(port, &end) || port.at == end.at && port.outward.dot(end.outward) < -0.9);
        let spare = terminal
            .ports()
            .iter()
            .filter(|port| is_apart(port, &start) || port.outward.dot(start.outward) < 0.1 && port.at != start.at);
        group.ports.extend(spare.map(|port| Port { penalty_m: port.penalty_m + onward_m(0.0), ..*port }));
        group.ports.extend(
            self.side_ports(&road).into_iter().map(|(along_m, port)| Port { penalty_m: onward_m(along_m), ..port }),
        );
        group.roads.push((built, road));
        true
    }

    /// Where later roads may join it, with how far along it each is.
    fn side_ports(&self, road: &Alignment) -> Vec<(f64, Port)> {
        const SIGHT_M: f64 = 40.0;
        let places = (0..).map(|step| JUNCTIONS_APART_M + f64::from(step) * PORT_SPACING_M);
        let suits = |&at_m: &f64| {
            let rise_m = road.line.point_at(at_m + SIGHT_M).z - road.line.point_at(at_m - SIGHT_M).z;
            let turn_rad = [-SIGHT_M, SIGHT_M].map(|by_m| road.heading(at_m).angle_to(road.heading(at_m + by_m)).abs());
            road.is_on_ground(at_m - SIGHT_M, at_m + SIGHT_M)
                && rise_m.abs() < STEEPEST_JUNCTION * 2.0 * SIGHT_M
                && turn_rad.iter().all(|turn_rad| turn_rad * LEAST_JUNCTION_RADIUS_M < SIGHT_M)
        };
        let sides = |at_m: f64| {
            [1.0, -1.0].map(|side| {
                (at_m, Port { at: road.line.point_at(at_m), outward: road.heading(at_m).perp() * side, penalty_m: 0.0 })
            })
        };
        let places = places.take_while(|&at_m| at_m < road.line.length_m() - JUNCTIONS_APART_M).filter(suits);
        places.flat_map(sides).filter(|(_, port)| self.has_room_before(port)).collect()
    }

    /// Whether the level straight out of a port would lie on dry ground.
    pub(super) fn has_room_before(&self, port: &Port) -> bool {
        const DEEPEST_M: f64 = 6.0;
        [0.5, 1.0, 1.5]
            .into_iter()
            .map(|share| port.at.lerp(port.threshold(&Design::COUNTRY), share).truncate())
            .all(|at| !self.relief.is_wet(at, 10.0) && (self.relief.height_m(at) - port.at.z).abs() < DEEPEST_M)
    }

    /// Places that no road leads to from outside are not built.
    fn adopt(&mut self, Group { members, roads, .. }: Group) {
        let is_home =
            |member: &Terminal| matches!(member, Terminal::Place(settlement) if settlement.place.centre == DVec2::ZERO);
        if members.iter().all(|member| matches!(member, Terminal::Place(_)) && !is_home(member)) {
            return;
        }
        let is_alone = members.len() == 1;
        for (road, alignment) in roads {
            self.plan.roads.push(road);
            self.mow_beside(&alignment, VERGE_M);
        }
        for member in members {
            match member {
                Terminal::Place(settlement) => {
                    self.plan.roads.extend(settlement.roads);
                    self.plan.clearings.extend(settlement.clearings);
                    self.plan.places.push(settlement.place);
                }
                Terminal::Gate(gate) => {
                    self.plan.roads.push(gate.kind.stand_in([gate.port.at, gate.beyond()], &self.relief));
                    if is_alone {
                        // The next region's road needs somewhere to turn.
                        let line = Polyline::new(vec![
                            gate.port.at,
                            gate.port.at + (gate.port.outward * DEAD_END_M).extend(0.0),
                        ]);
                        self.plan.roads.push(gate.kind.along(&line, &self.relief, None));
                    }
                }
                Terminal::Interchange(_) | Terminal::MotorwayEnd(_) => {}
            }
        }
    }
}

/// Whether it has a slow bend away from its junctions, where traffic is slow anyway.
fn is_winding(road: &Alignment) -> bool {
    let length_m = road.line.length_m();
    let inner = road
        .line
        .slice(JUNCTIONS_APART_M.min(length_m / 3.0), (length_m - JUNCTIONS_APART_M).max(length_m * 2.0 / 3.0));
    inner.resampled(12.0).peak_curvature() * FAST_RADIUS_M > 1.0
}
