//! Finds a road's course: A* over straights and arcs, each of which keeps to the grade as it follows the land.
//!
//! So every course can be built. Where the land falls away or rises too fast, the road is left above or below it, and
//! pays for a bank, a bridge or a tunnel. Switchbacks are not planned: they are what is cheapest on a long slope.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::claims::Claim;
use super::guide::{BRIDGE_COST, Guide, TUNNEL_COST};
use super::motorway::CARRIAGEWAY_M;
use super::{Draft, Port};
use crate::geom::{Hermite, Polyline};

/// In mountains it takes a hastier search, for a somewhat dearer road.
const ATTEMPTS: [Attempt; 4] = [
    Attempt { haste: 1.1, most_steps: 5000, layer_m: 20.0 },
    Attempt { haste: 1.7, most_steps: 10_000, layer_m: 20.0 },
    Attempt { haste: 3.0, most_steps: 14_000, layer_m: f64::INFINITY },
    Attempt { haste: 6.0, most_steps: 14_000, layer_m: 60.0 },
];
/// About what it costs to wind up a metre, over the cost of the road that takes.
const CLIMBING_COST: f64 = 4.5;
/// Farther than this from the land, a road is a bridge or a tunnel, and no longer follows it.
const STRUCTURE_M: f64 = 10.0;
/// After this many steps in the air, a bridge comes down to the land as fast as it may.
const LONGEST_SPAN_STEPS: u32 = 7;
const TALLEST_PIER_M: f64 = 90.0;
pub(super) const OVER_WATER_M: f64 = 3.0;
/// Roads keep this far inside their region, and this far from a gate that has yet to get its own.
const BORDER_M: f64 = 18.0;
const GATE_ROOM_M: f64 = 62.0;
const HEADINGS: f64 = 16.0;
/// Ancestors are also linked this many steps at a time.
const STRIDE: u32 = 8;

#[derive(Clone, Copy)]
struct Attempt {
    /// How far the guide is trusted over what has been spent.
    haste: f64,
    most_steps: usize,
    /// Courses through one place are told apart by their heading, and by their height to within this.
    layer_m: f64,
}

/// How much a road is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// Only if it is easy.
    Slight,
    Great,
}

/// The standard that a road is built to.
pub(super) struct Design {
    /// The length of each straight or arc. A road starts and ends with one that is straight and level.
    pub step_m: f64,
    pub grade: f64,
    /// From the gentlest: a radius, and what a metre of it costs.
    pub bends: [(f64, f64); 3],
    /// The least and the most from which the last curve to a port is tried.
    pub finish_m: [f64; 2],
    /// Its profile follows the land's shapes down to about this length.
    pub stiffness_m: f64,
    /// How far to the left of its line the middle of each carriageway lies.
    pub carriageways_m: &'static [f64],
}

impl Design {
    /// Its bends are good for 80, 50 and 30 km/h.
    pub(super) const COUNTRY: Self = Self {
        step_m: 36.0,
        grade: 0.1,
        bends: [(320.0, 0.05), (90.0, 0.8), (27.0, 3.5)],
        finish_m: [40.0, 280.0],
        stiffness_m: 45.0,
        carriageways_m: &[0.0],
    };
    pub(super) const MOTORWAY: Self = Self {
        step_m: 84.0,
        grade: 0.045,
        bends: [(2400.0, 0.02), (1200.0, 0.08), (620.0, 0.5)],
        finish_m: [350.0, 1100.0],
        stiffness_m: 150.0,
        carriageways_m: &[-CARRIAGEWAY_M, CARRIAGEWAY_M],
    };
}

/// From the port that it starts at to the one that it reaches.
pub(super) struct Course {
    pub points: Vec<DVec3>,
    pub from: usize,
    pub to: usize,
}

#[derive(Clone, Copy)]
struct Node {
    at: DVec3,
    heading: DVec2,
    cost: f64,
    /// Signed, into the design's bends; zero for a straight.
    bend: i32,
    /// For a start, both are its own index.
    parent: usize,
    milestone: usize,
    depth: u32,
    /// The latest steps that have been in the air.
    aloft: u32,
    /// The port that its last curve reaches, if it is the end of a course.
    arrival: Option<usize>,
}

struct Search<'a> {
    draft: &'a Draft,
    design: &'a Design,
    guide: &'a Guide,
    attempt: Attempt,
    ports: &'a [Port],
    kept_clear: &'a [DVec2],
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<(u64, usize)>>,
    /// The least estimate for each place, heading and layer; zero once it has been expanded.
    best: FxHashMap<u32, f64>,
}

impl Port {
    /// Where its straight ends.
    pub(super) fn threshold(&self, design: &Design) -> DVec3 {
        self.at + (self.outward * design.step_m).extend(0.0)
    }
}

pub(super) fn find(
    draft: &Draft,
    design: &Design,
    starts: &[Port],
    ports: &[Port],
    kept_clear: &[DVec2],
    need: Need,
) -> Option<Course> {
    let guide = &Guide::toward(draft, ports, starts.first()?.at.z, design.grade);
    ATTEMPTS.into_iter().take(if need == Need::Great { ATTEMPTS.len() } else { 2 }).find_map(|attempt| {
        let (nodes, open, best) = Default::default();
        Search { draft, design, guide, attempt, ports, kept_clear, nodes, open, best }.run(starts)
    })
}

/// Its chord and its turn, for a road heading east, and what a metre of it costs.
fn arc(design: &Design, bend: i32) -> (DVec2, DVec2, f64) {
    let Some(&(radius_m, cost)) = design.bends.get((bend.unsigned_abs() as usize).wrapping_sub(1)) else {
        return (DVec2::X * design.step_m, DVec2::X, 0.0);
    };
    let turn_rad = design.step_m / radius_m * f64::from(bend.signum());
    (
        DVec2::from_angle(turn_rad / 2.0) * 2.0 * radius_m * (turn_rad.abs() / 2.0).sin(),
        DVec2::from_angle(turn_rad),
        cost,
    )
}

impl Search<'_> {
    fn run(mut self, starts: &[Port]) -> Option<Course> {
        for (index, start) in starts.iter().enumerate() {
            let (at, heading, cost) = (start.threshold(self.design), start.outward, start.penalty_m);
            self.nodes.push(Node {
                at,
                heading,
                cost,
                bend: 0,
                parent: index,
                milestone: index,
                depth: 0,
                aloft: 0,
                arrival: None,
            });
            self.open.extend(self.estimate(&self.nodes[index]).map(|estimate| Reverse((estimate.to_bits(), index))));
        }
        let arcs: Vec<_> = (-3..=3).map(|bend| (bend, arc(self.design, bend))).collect();
        let mut steps = 0;
        while let Some(Reverse((_, index))) = self.open.pop().filter(|_| steps < self.attempt.most_steps) {
            let (node, key) = (self.nodes[index], self.key(&self.nodes[index]));
            if let Some(to) = node.arrival {
                log::trace!("a road from {:.0} took {steps} steps at a haste of {}", starts[0].at, self.attempt.haste);
                return Some(self.course(node.parent, starts, to));
            } else if self.best.get(&key) == Some(&0.0) || self.meets_itself(index, node.at.truncate(), 3) {
                continue;
            }
            steps += 1;
            self.best.insert(key, 0.0);
            self.try_ports(index);
            for &(bend, arc) in arcs.iter().filter(|(bend, _)| (bend - node.bend).abs() <= 3) {
                self.advance(index, bend, arc);
            }
        }
        log::trace!("no road from {:.0} in {steps} steps at a haste of {}", starts[0].at, self.attempt.haste);
        None
    }

    fn key(&self, node: &Node) -> u32 {
        // A step always leaves its cell.
        let cell = ((node.at.truncate() - self.draft.region.bounds()[0]) * (1.5 / self.design.step_m)).as_uvec2();
        let heading = ((node.heading.to_angle() / TAU + 1.0) * HEADINGS + 0.5) as u32 % HEADINGS as u32;
        let off_m = node.at.z - self.draft.relief.height_m(node.at.truncate());
        let layer = (off_m / self.attempt.layer_m + 8.5).clamp(0.0, 15.0) as u32;
        cell.x << 20 | cell.y << 8 | heading << 4 | layer
    }

    /// Taken a step ahead, so that it tells headings apart.
    fn estimate(&self, node: &Node) -> Option<f64> {
        let (at, step_m) = (node.at.truncate(), self.design.step_m);
        let here = self.guide.cost_from(at)?;
        let ahead = self
            .guide
            .cost_from(at + node.heading * step_m)
            .unwrap_or(here)
            .clamp(here - 2.0 * step_m, here + 2.0 * step_m);
        // The guide is for a road on the ground, so one that lags behind the slope still has that to make up.
        let (goal_m, land_m) = (self.guide.goal_height_m(at), self.draft.relief.height_m(at));
        let lag_m = (land_m.clamp(node.at.z.min(goal_m), node.at.z.max(goal_m)) - node.at.z).abs();
        Some(
            node.cost
                + self.attempt.haste * (here.midpoint(ahead + step_m) + CLIMBING_COST * lag_m / self.design.grade)
                + 1.0,
        )
    }

    /// What a metre of road costs at a point. `None` if there may be none.
    #[inline]
    fn cost_at(&self, point: DVec3, is_wet: bool) -> Option<f64> {
        let (draft, at) = (self.draft, point.truncate());
        let (on_ground, off_m) = (draft.going.cost(at)?, point.z - draft.relief.height_m(at));
        let crossing = match draft.claims.at(point) {
            Claim::Free => 0.0,
            Claim::Crossed => 2.0 * BRIDGE_COST,
            Claim::Taken => return None,
        };
        let built = match off_m {
            TALLEST_PIER_M.. => return None,
            _ if off_m < -1.4 * STRUCTURE_M => TUNNEL_COST,
            // It would have to be lifted out of the water.
            _ if is_wet && off_m < 0.0 => 3.0 * BRIDGE_COST,
            _ if is_wet || off_m > STRUCTURE_M => BRIDGE_COST + 0.35 * off_m,
            _ => on_ground + off_m.abs() * (0.08 + 0.035 * off_m.abs()),
        };
        Some(built + crossing)
    }

    fn is_allowed(&self, at: DVec2) -> bool {
        self.draft.region.inset_m(at) > BORDER_M
            && self.kept_clear.iter().all(|gate| gate.distance_squared(at) > GATE_ROOM_M * GATE_ROOM_M)
    }

    fn advance(&mut self, parent: usize, bend: i32, (chord, turn, bend_cost): (DVec2, DVec2, f64)) -> Option<()> {
        /// For each change of curvature, which makes for long straights and sweeping bends.
        const STEERING_M: f64 = 8.0;
        const RIVERSIDE_M: f64 = 12.0;
        let (from, relief, &Design { step_m, grade, .. }) = (self.nodes[parent], &self.draft.relief, self.design);
        let at = Some(from.at.truncate() + from.heading.rotate(chord)).filter(|&at| self.is_allowed(at))?;
        let wet = [at.midpoint(from.at.truncate()), at].map(|at| relief.is_wet(at, RIVERSIDE_M));
        let (aim_m, rise_m) =
            (relief.height_m(at) + if wet.contains(&true) { OVER_WATER_M } else { 0.0 }, grade * chord.length());
        let mut z = aim_m.clamp(from.at.z - rise_m, from.at.z + rise_m);
        if (z - aim_m).abs() > STRUCTURE_M && (z < aim_m || from.aloft < LONGEST_SPAN_STEPS) {
            // A tunnel heads for the height that the road must reach, and a bridge too if that is lower.
            z = from.at.z
                + (self.guide.goal_height_m(at) - from.at.z).clamp(-rise_m, if z > aim_m { 0.0 } else { rise_m });
        }
        // Bends still count in a hasty search, and count for more on a bridge or in a tunnel.
        let care = self.attempt.haste.min(2.0);
        let bend_cost = bend_cost * care * if (z - aim_m).abs() > 1.4 * STRUCTURE_M { 5.0 } else { 1.0 };
        let at = at.extend(z);
        let built = self.cost_at(at.midpoint(from.at), wet[0])?.midpoint(self.cost_at(at, wet[1])?);
        let steepness = 0.25 * ((z - from.at.z) / rise_m).powi(2);
        let node = Node {
            at,
            heading: from.heading.rotate(turn),
            cost: from.cost
                + step_m * (built + bend_cost + steepness)
                + STEERING_M * care * f64::from((bend - from.bend).abs()),
            bend,
            parent,
            milestone: if from.depth % STRIDE == 0 { parent } else { from.milestone },
            depth: from.depth + 1,
            aloft: if z - aim_m > STRUCTURE_M { from.aloft + 1 } else { 0 },
            arrival: None,
        };
        let (estimate, key) = (self.estimate(&node)?, self.key(&node));
        let best = self.best.entry(key).or_insert(f64::MAX);
        if estimate < *best {
            *best = estimate;
            self.push(node, estimate);
        }
        Some(())
    }

    fn push(&mut self, node: Node, estimate: f64) {
        self.open.push(Reverse((estimate.to_bits(), self.nodes.len())));
        self.nodes.push(node);
    }

    /// Whether a point is too near the course that leads to a node, but for its last few steps.
    fn meets_itself(&self, mut index: usize, at: DVec2, spared: u32) -> bool {
        let (room_m, depth) = (0.95 * self.design.step_m, self.nodes[index].depth);
        loop {
            let node = &self.nodes[index];
            let apart_m = node.at.truncate().distance(at);
            if apart_m < room_m && node.depth + spared <= depth {
                return true;
            } else if node.depth == 0 {
                return false;
            }
            index =
                if apart_m > room_m + f64::from(STRIDE) * self.design.step_m { node.milestone } else { node.parent };
        }
    }

    fn last_curve(&self, from: &Node, port: &Port) -> Polyline {
        let scale = Hermite::circular_scale(from.heading.angle_to(-port.outward).abs());
        let curve = Hermite::between(from.at, from.heading, port.threshold(self.design), -port.outward, scale);
        let plan = Polyline::new(curve.points(self.design.step_m / 4.0).collect());
        let graded =
            |(at, along_m): (&DVec3, &f64)| at.with_z(from.at.z + (port.at.z - from.at.z) * along_m / plan.length_m());
        Polyline::new(plan.points().iter().zip(plan.distances_m()).map(graded).collect())
    }

    fn try_ports(&mut self, parent: usize) {
        let (from, design) = (self.nodes[parent], self.design);
        for (index, port) in self.ports.iter().enumerate() {
            let run = port.threshold(design) - from.at;
            let (way, squared_m2) = (run.truncate(), run.truncate().length_squared());
            if !(design.finish_m[0].powi(2)..design.finish_m[1].powi(2)).contains(&squared_m2) {
                continue;
            }
            let run_m = squared_m2.sqrt();
            if way.dot(from.heading).min(-way.dot(port.outward)) < 0.4 * run_m || run.z.abs() > design.grade * run_m {
                continue;
            }
            if let Some(cost) = self.cost_of(parent, &self.last_curve(&from, port)) {
                let cost = from.cost + cost + port.penalty_m;
                self.push(Node { cost, parent, arrival: Some(index), ..from }, cost);
            }
        }
    }

    fn cost_of(&self, parent: usize, curve: &Polyline) -> Option<f64> {
        let radius_m = curve.peak_curvature().recip();
        let (_, bend_cost) = self.design.bends.into_iter().find(|&(least_m, _)| radius_m >= least_m)?;
        let mut total = 0.0;
        for &point in &curve.points()[1..] {
            let at = Some(point.truncate()).filter(|&at| self.is_allowed(at) && !self.meets_itself(parent, at, 2))?;
            total += self.cost_at(point, self.draft.relief.is_wet(at, 6.0))? + bend_cost;
        }
        Some(total * curve.length_m() / (curve.points().len() - 1) as f64)
    }

    fn course(&self, last: usize, starts: &[Port], to: usize) -> Course {
        let steps: Vec<usize> =
            std::iter::successors(Some(last), |&at| (self.nodes[at].depth > 0).then(|| self.nodes[at].parent))
                .collect();
        let from = steps[steps.len() - 1];
        let mut points = vec![starts[from].at, self.nodes[from].at];
        for [end, start] in steps.array_windows().rev().map(|pair| pair.map(|at| &self.nodes[at])) {
            let scale = Hermite::circular_scale(start.heading.angle_to(end.heading).abs());
            let arc = Hermite::between(start.at, start.heading, end.at, end.heading, scale);
            points.extend([0.25, 0.5, 0.75, 1.0].map(|share| arc.point(share).with_z(start.at.lerp(end.at, share).z)));
        }
        points.extend(&self.last_curve(&self.nodes[last], &self.ports[to]).points()[1..]);
        points.push(self.ports[to].at);
        Course { points, from, to }
    }
}
