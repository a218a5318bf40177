//! Finds a road's course by weighted A* over straights and arcs, each of which keeps to the grade as it follows the
//! land.
//!
//! So every course can be built. Where the land falls away or rises too fast, the road is left above or below it, and
//! pays for a bank, a bridge or a tunnel. Switchbacks are not planned: they emerge as the cheapest way up a long slope.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::cost_field::{BRIDGE_COST, TUNNEL_COST};
use super::design_standard::{DesignStandard, WATER_CLEARANCE_M};
use super::heuristic_field::HeuristicField;
use super::occupancy::CellUse;
use super::port::Port;
use super::search_area::SearchArea;
use crate::geom::{Hermite, Polyline};

/// The searches that are tried in turn. Mountains need a greedier search, which finds a somewhat dearer road.
const ATTEMPTS: [SearchAttempt; 4] = [
    SearchAttempt { heuristic_weight: 1.1, max_expansions: 5000, height_band_m: 20.0 },
    SearchAttempt { heuristic_weight: 1.7, max_expansions: 10_000, height_band_m: 20.0 },
    SearchAttempt { heuristic_weight: 3.0, max_expansions: 14_000, height_band_m: f64::INFINITY },
    SearchAttempt { heuristic_weight: 6.0, max_expansions: 14_000, height_band_m: 60.0 },
];
/// The estimated cost of a metre of road that winds up or down a slope at the steepest grade.
const CLIMBING_COST: f64 = 4.5;
/// A road farther than this above or below the land is a bridge or a tunnel, and no longer follows the land.
const STRUCTURE_OFFSET_M: f64 = 10.0;
/// After this many steps in the air, a bridge comes down to the land as fast as the grade allows.
const MAX_BRIDGE_STEPS: u32 = 7;
const MAX_PIER_HEIGHT_M: f64 = 90.0;
/// The least distance from a road to the region's border.
const BORDER_MARGIN_M: f64 = 18.0;
/// The least distance from a road to a gate that has no road of its own yet.
const GATE_CLEARANCE_M: f64 = 62.0;
const HEADING_BINS: f64 = 16.0;
/// The spacing in steps of the skip links, which let [`CourseSearch::crosses_own_course`] jump over distant ancestors.
const SKIP_LINK_STEPS: u32 = 8;

#[derive(Clone, Copy)]
struct SearchAttempt {
    /// The weight of the heuristic relative to the cost so far. A higher weight finds a dearer road sooner.
    heuristic_weight: f64,
    max_expansions: usize,
    /// Courses through one cell count as different states if their headings differ, or their heights differ by about
    /// this much.
    height_band_m: f64,
}

/// How many of the [`ATTEMPTS`] are spent on finding a road.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchEffort {
    /// The search gives up after the first two attempts, so the road is built only if it is easy.
    Low,
    High,
}

/// A road's rough centre line, with the indices of the ports that it starts and ends at.
pub(crate) struct FoundCourse {
    pub points: Vec<DVec3>,
    pub start_port: usize,
    pub end_port: usize,
}

#[derive(Clone, Copy)]
struct SearchNode {
    position: DVec3,
    heading: DVec2,
    cost: f64,
    /// The last step's bend: zero for a straight, or else a one-based index into the standard's bends, positive to the
    /// left.
    bend: i32,
    /// The index of the previous node. A start node is its own parent.
    parent: usize,
    /// The index of the nearest ancestor whose depth is a multiple of [`SKIP_LINK_STEPS`].
    skip_ancestor: usize,
    depth: u32,
    /// The number of consecutive steps, up to this node, that have been high above the land.
    steps_on_bridge: u32,
    /// The index of the port that the final curve reaches, if this node ends a course.
    reached_port: Option<usize>,
}

struct CourseSearch<'a> {
    area: SearchArea<'a>,
    design: &'a DesignStandard,
    heuristic: &'a HeuristicField,
    attempt: SearchAttempt,
    ports: &'a [Port],
    unlinked_gates: &'a [DVec2],
    nodes: Vec<SearchNode>,
    open: BinaryHeap<Reverse<(u64, usize)>>,
    /// The least estimate for each state of cell, heading and height band. The value is zero once the state has been
    /// expanded.
    best: FxHashMap<u32, f64>,
}

/// Searches for a road from any of `starts` to any of `ports`, keeping clear of `unlinked_gates`.
pub(crate) fn find_course(
    area: SearchArea,
    design: &DesignStandard,
    starts: &[Port],
    ports: &[Port],
    unlinked_gates: &[DVec2],
    effort: SearchEffort,
) -> Option<FoundCourse> {
    let heuristic = &HeuristicField::toward(area, ports, starts.first()?.position.z, design.max_grade);
    ATTEMPTS.into_iter().take(if effort == SearchEffort::High { ATTEMPTS.len() } else { 2 }).find_map(|attempt| {
        let (nodes, open, best) = Default::default();
        CourseSearch { area, design, heuristic, attempt, ports, unlinked_gates, nodes, open, best }.run(starts)
    })
}

/// The chord and the rotation of one step with a bend, for a road heading east, and the bend's cost per metre.
fn step_arc(design: &DesignStandard, bend: i32) -> (DVec2, DVec2, f64) {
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

impl CourseSearch<'_> {
    fn run(mut self, starts: &[Port]) -> Option<FoundCourse> {
        for (index, start) in starts.iter().enumerate() {
            let (position, heading, cost) = (start.approach_point(self.design), start.outward, start.penalty_m);
            self.nodes.push(SearchNode {
                position,
                heading,
                cost,
                bend: 0,
                parent: index,
                skip_ancestor: index,
                depth: 0,
                steps_on_bridge: 0,
                reached_port: None,
            });
            self.open.extend(self.estimate(&self.nodes[index]).map(|estimate| Reverse((estimate.to_bits(), index))));
        }
        let arcs: Vec<_> = (-3..=3).map(|bend| (bend, step_arc(self.design, bend))).collect();
        let mut steps = 0;
        while let Some(Reverse((_, index))) = self.open.pop().filter(|_| steps < self.attempt.max_expansions) {
            let (node, key) = (self.nodes[index], self.state_key(&self.nodes[index]));
            if let Some(to) = node.reached_port {
                log::trace!(
                    "a road from {:.0} took {steps} steps at a heuristic weight of {}",
                    starts[0].position,
                    self.attempt.heuristic_weight
                );
                return Some(self.trace_back(node.parent, starts, to));
            } else if self.best.get(&key) == Some(&0.0) || self.crosses_own_course(index, node.position.truncate(), 3) {
                continue;
            }
            steps += 1;
            self.best.insert(key, 0.0);
            self.try_final_curves(index);
            for &(bend, arc) in arcs.iter().filter(|(bend, _)| (bend - node.bend).abs() <= 3) {
                self.push_step(index, bend, arc);
            }
        }
        log::trace!(
            "no road from {:.0} in {steps} steps at a heuristic weight of {}",
            starts[0].position,
            self.attempt.heuristic_weight
        );
        None
    }

    fn state_key(&self, node: &SearchNode) -> u32 {
        // The cells are small enough that a step always leaves its cell.
        let cell = ((node.position.truncate() - self.area.region.aabb().min) * (1.5 / self.design.step_m)).as_uvec2();
        let heading = ((node.heading.to_angle() / TAU + 1.0) * HEADING_BINS + 0.5) as u32 % HEADING_BINS as u32;
        let off_m = node.position.z - self.area.terrain.height_m(node.position.truncate());
        let height_band = (off_m / self.attempt.height_band_m + 8.5).clamp(0.0, 15.0) as u32;
        cell.x << 20 | cell.y << 8 | heading << 4 | height_band
    }

    /// The estimated total cost of a course through a node. The heuristic is also read a step ahead, so that it tells
    /// headings apart.
    fn estimate(&self, node: &SearchNode) -> Option<f64> {
        let (at, step_m) = (node.position.truncate(), self.design.step_m);
        let here = self.heuristic.cost_from(at)?;
        let ahead = self
            .heuristic
            .cost_from(at + node.heading * step_m)
            .unwrap_or(here)
            .clamp(here - 2.0 * step_m, here + 2.0 * step_m);
        // The heuristic assumes a road on the ground, so a road that lags behind the slope must still pay to make up
        // the height.
        let (goal_m, land_m) = (self.heuristic.goal_height_m(at), self.area.terrain.height_m(at));
        let lag_m = (land_m.clamp(node.position.z.min(goal_m), node.position.z.max(goal_m)) - node.position.z).abs();
        let remaining = here.midpoint(ahead + step_m) + CLIMBING_COST * lag_m / self.design.max_grade;
        // Adding 1 keeps every estimate above zero, which marks an expanded state.
        Some(node.cost + self.attempt.heuristic_weight * remaining + 1.0)
    }

    /// The cost of a metre of road at a point. `None` if no road may be there.
    #[inline]
    fn cost_at(&self, point: DVec3, is_wet: bool) -> Option<f64> {
        let (area, at) = (self.area, point.truncate());
        let (on_ground, off_m) = (area.cost_field.cost(at)?, point.z - area.terrain.height_m(at));
        let crossing = match area.occupancy.at(point) {
            CellUse::Free => 0.0,
            CellUse::GradeSeparated => 2.0 * BRIDGE_COST,
            CellUse::Blocked => return None,
        };
        let built = match off_m {
            MAX_PIER_HEIGHT_M.. => return None,
            _ if off_m < -1.4 * STRUCTURE_OFFSET_M => TUNNEL_COST,
            // A road under the water's surface would have to be lifted out of it.
            _ if is_wet && off_m < 0.0 => 3.0 * BRIDGE_COST,
            _ if is_wet || off_m > STRUCTURE_OFFSET_M => BRIDGE_COST + 0.35 * off_m,
            _ => on_ground + off_m.abs() * (0.08 + 0.035 * off_m.abs()),
        };
        Some(built + crossing)
    }

    fn is_allowed(&self, at: DVec2) -> bool {
        self.area.region.distance_inside_m(at) > BORDER_MARGIN_M
            && self.unlinked_gates.iter().all(|gate| gate.distance_squared(at) > GATE_CLEARANCE_M * GATE_CLEARANCE_M)
    }

    fn push_step(&mut self, parent: usize, bend: i32, (chord, turn, bend_cost): (DVec2, DVec2, f64)) -> Option<()> {
        /// The cost of each change of curvature, which favours long straights and sweeping bends.
        const CURVATURE_CHANGE_COST_M: f64 = 8.0;
        const WATER_MARGIN_M: f64 = 12.0;
        let (from, terrain, &DesignStandard { step_m, max_grade: grade, .. }) =
            (self.nodes[parent], self.area.terrain, self.design);
        let at = Some(from.position.truncate() + from.heading.rotate(chord)).filter(|&at| self.is_allowed(at))?;
        let wet = [at.midpoint(from.position.truncate()), at].map(|at| terrain.is_wet(at, WATER_MARGIN_M));
        let (aim_m, rise_m) =
            (terrain.height_m(at) + if wet.contains(&true) { WATER_CLEARANCE_M } else { 0.0 }, grade * chord.length());
        let mut z = aim_m.clamp(from.position.z - rise_m, from.position.z + rise_m);
        if (z - aim_m).abs() > STRUCTURE_OFFSET_M && (z < aim_m || from.steps_on_bridge < MAX_BRIDGE_STEPS) {
            // A tunnel heads for the height that the road must reach. A bridge does too, if that height is lower.
            z = from.position.z
                + (self.heuristic.goal_height_m(at) - from.position.z)
                    .clamp(-rise_m, if z > aim_m { 0.0 } else { rise_m });
        }
        // Bends cost more in a greedy search, so that they still count, and more again on a bridge or in a tunnel.
        let bend_weight = self.attempt.heuristic_weight.min(2.0);
        let bend_cost = bend_cost * bend_weight * if (z - aim_m).abs() > 1.4 * STRUCTURE_OFFSET_M { 5.0 } else { 1.0 };
        let at = at.extend(z);
        let built = self.cost_at(at.midpoint(from.position), wet[0])?.midpoint(self.cost_at(at, wet[1])?);
        let steepness = 0.25 * ((z - from.position.z) / rise_m).powi(2);
        let node = SearchNode {
            position: at,
            heading: from.heading.rotate(turn),
            cost: from.cost
                + step_m * (built + bend_cost + steepness)
                + CURVATURE_CHANGE_COST_M * bend_weight * f64::from((bend - from.bend).abs()),
            bend,
            parent,
            skip_ancestor: if from.depth % SKIP_LINK_STEPS == 0 { parent } else { from.skip_ancestor },
            depth: from.depth + 1,
            steps_on_bridge: if z - aim_m > STRUCTURE_OFFSET_M { from.steps_on_bridge + 1 } else { 0 },
            reached_port: None,
        };
        let (estimate, key) = (self.estimate(&node)?, self.state_key(&node));
        let best = self.best.entry(key).or_insert(f64::MAX);
        if estimate < *best {
            *best = estimate;
            self.push(node, estimate);
        }
        Some(())
    }

    fn push(&mut self, node: SearchNode, estimate: f64) {
        self.open.push(Reverse((estimate.to_bits(), self.nodes.len())));
        self.nodes.push(node);
    }

    /// Whether a point is too near the course that leads to the node `index`, ignoring the course's last few steps.
    fn crosses_own_course(&self, mut index: usize, at: DVec2, ignored_steps: u32) -> bool {
        let (room_m, depth) = (0.95 * self.design.step_m, self.nodes[index].depth);
        loop {
            let node = &self.nodes[index];
            let apart_m = node.position.truncate().distance(at);
            if apart_m < room_m && node.depth + ignored_steps <= depth {
                return true;
            } else if node.depth == 0 {
                return false;
            }
            index = if apart_m > room_m + f64::from(SKIP_LINK_STEPS) * self.design.step_m {
                node.skip_ancestor
            } else {
                node.parent
            };
        }
    }

    fn final_curve(&self, from: &SearchNode, port: &Port) -> Polyline {
        let scale = Hermite::circular_scale(from.heading.angle_to(-port.outward).abs());
        let curve =
            Hermite::between(from.position, from.heading, port.approach_point(self.design), -port.outward, scale);
        let plan = Polyline::new(curve.points(self.design.step_m / 4.0).collect());
        let graded = |(at, along_m): (&DVec3, &f64)| {
            at.with_z(from.position.z + (port.position.z - from.position.z) * along_m / plan.length_m())
        };
        Polyline::new(plan.points().iter().zip(plan.distances_m()).map(graded).collect())
    }

    fn try_final_curves(&mut self, parent: usize) {
        let (from, design) = (self.nodes[parent], self.design);
        for (index, port) in self.ports.iter().enumerate() {
            let run = port.approach_point(design) - from.position;
            let (offset, squared_m2) = (run.truncate(), run.truncate().length_squared());
            if !(design.final_curve_range_m[0].powi(2)..design.final_curve_range_m[1].powi(2)).contains(&squared_m2) {
                continue;
            }
            let run_m = squared_m2.sqrt();
            if offset.dot(from.heading).min(-offset.dot(port.outward)) < 0.4 * run_m
                || run.z.abs() > design.max_grade * run_m
            {
                continue;
            }
            if let Some(cost) = self.final_curve_cost(parent, &self.final_curve(&from, port)) {
                let cost = from.cost + cost + port.penalty_m;
                self.push(SearchNode { cost, parent, reached_port: Some(index), ..from }, cost);
            }
        }
    }

    fn final_curve_cost(&self, parent: usize, curve: &Polyline) -> Option<f64> {
        let radius_m = curve.peak_curvature().recip();
        let (_, bend_cost) = self.design.bends.into_iter().find(|&(least_m, _)| radius_m >= least_m)?;
        let mut total = 0.0;
        for &point in &curve.points()[1..] {
            let at =
                Some(point.truncate()).filter(|&at| self.is_allowed(at) && !self.crosses_own_course(parent, at, 2))?;
            total += self.cost_at(point, self.area.terrain.is_wet(at, 6.0))? + bend_cost;
        }
        Some(total * curve.length_m() / (curve.points().len() - 1) as f64)
    }

    fn trace_back(&self, last: usize, starts: &[Port], to: usize) -> FoundCourse {
        let steps: Vec<usize> =
            std::iter::successors(Some(last), |&at| (self.nodes[at].depth > 0).then(|| self.nodes[at].parent))
                .collect();
        let from = steps[steps.len() - 1];
        let mut points = vec![starts[from].position, self.nodes[from].position];
        for [end, start] in steps.array_windows().rev().map(|pair| pair.map(|at| &self.nodes[at])) {
            let scale = Hermite::circular_scale(start.heading.angle_to(end.heading).abs());
            let arc = Hermite::between(start.position, start.heading, end.position, end.heading, scale);
            points.extend(
                [0.25, 0.5, 0.75, 1.0].map(|share| arc.point(share).with_z(start.position.lerp(end.position, share).z)),
            );
        }
        points.extend(&self.final_curve(&self.nodes[last], &self.ports[to]).points()[1..]);
        points.push(self.ports[to].position);
        FoundCourse { points, start_port: from, end_port: to }
    }
}
