//! Moves mapped roads apart where their lanes, which are wider than many real lanes, would overlap.

use glam::{DVec2, DVec3};

use super::close_approaches::{CloseApproach, FAST_ROAD_M_S, ProbePoints};
use super::section::RoadSection;
use super::section_graph::SectionGraph;
use crate::geom::Polyline;
use crate::roads::RoadClass;

/// No road is moved further than this from where it was mapped.
const MAX_SHIFT_M: f64 = 7.0;
/// A road's sideways shift fades out over this many probes.
const SPREAD_PROBES: usize = 14;
/// The strength of the push in each round. A round pushes apart what still overlaps, and then smooths the push. Later
/// rounds meet only short overlaps, which smoothing weakens more, so they push harder.
const PUSH_GAINS: [f64; 12] = [1.0, 1.0, 1.0, 1.5, 1.5, 2.0, 2.0, 2.0, 2.5, 2.5, 2.5, 2.5];
const SMOOTHING_PASSES: usize = 20;
/// The fraction by which one pass blends a fast road's push with its neighbours' pushes. A fast road must bend gently.
const FAST_SMOOTHING: f64 = 0.7;
/// The fraction by which one pass blends a slow road's push with its neighbours' pushes.
const SLOW_SMOOTHING: f64 = 0.12;
/// The spacing of the points of a line that has been shifted.
const POINT_SPACING_M: f64 = 1.5;

/// The readiness of a road to be moved, from 0 to 1. A roundabout never moves, since it would no longer be round.
fn mobility(section: &RoadSection) -> f64 {
    match section.road.class {
        _ if !section.is_mapped() || section.road.roundabout => 0.0,
        _ if section.road.slip || section.road.private => 1.0,
        RoadClass::Residential => 1.0,
        RoadClass::Tertiary | RoadClass::Secondary | RoadClass::Primary => 0.5,
        RoadClass::Trunk | RoadClass::Motorway => 0.25,
    }
}

/// The probes as points that can be moved. All the probes at one node move as a single point.
struct MovablePoints<'a> {
    graph: &'a SectionGraph<'a>,
    probes: &'a ProbePoints,
    /// For each probe, the probe that represents its movable point.
    representative: Vec<usize>,
    mobility: Vec<f64>,
}

impl<'a> MovablePoints<'a> {
    fn new(graph: &'a SectionGraph, probes: &'a ProbePoints) -> Self {
        let mut movable: Vec<usize> = (0..probes.points.len()).collect();
        let mut mobility: Vec<f64> =
            probes.sections.iter().map(|&section| mobility(&graph.sections[section as usize])).collect();
        for ends in &graph.ends {
            let mut tips = ends
                .iter()
                .map(|end| probes.range_of(end.section).start + end.end * (probes.range_of(end.section).len() - 1));
            let Some(first) = tips.next() else { continue };
            for tip in tips {
                (movable[tip], mobility[first]) = (first, mobility[first].min(mobility[tip]));
            }
        }
        Self { graph, probes, representative: movable, mobility }
    }

    fn neighbours(&self, movable: usize) -> smallvec::SmallVec<[usize; 4]> {
        let section = self.probes.sections[movable] as usize;
        let own = self.probes.range_of(section);
        if own.start < movable && movable + 1 < own.end {
            return smallvec::smallvec![self.representative[movable - 1], self.representative[movable + 1]];
        }
        let ends = &self.graph.ends[self.graph.sections[section].nodes[usize::from(movable > own.start)]];
        let inward = |section: usize, end: usize| {
            if end == 0 { self.probes.range_of(section).start + 1 } else { self.probes.range_of(section).end - 2 }
        };
        ends.iter().map(|end| self.representative[inward(end.section, end.end)]).collect()
    }

    /// The three points that a close approach pushes, each with the signed weight by which moving it widens the gap.
    fn pushed_points(&self, approach: &CloseApproach) -> [(usize, f64); 3] {
        let parts = [
            (approach.probe, 1.0),
            (approach.segment, approach.fraction - 1.0),
            (approach.segment + 1, -approach.fraction),
        ];
        parts.map(|(probe, part)| (self.representative[probe], part))
    }

    fn push_apart(&self, approach: &CloseApproach, moves: &mut [DVec2]) {
        let pushed = self.pushed_points(approach);
        let gained_m = pushed.iter().map(|&(movable, part)| moves[movable] * part).sum::<DVec2>().dot(approach.away);
        let lacking_m = approach.needed_m - approach.apart_m - gained_m;
        let mobility: f64 = pushed.iter().map(|&(movable, part)| self.mobility[movable] * part * part).sum();
        if lacking_m > 0.0 && mobility > 0.05 {
            for (movable, part) in pushed {
                let moved = moves[movable] + approach.away * (lacking_m * part * self.mobility[movable] / mobility);
                moves[movable] = moved.clamp_length_max(MAX_SHIFT_M);
            }
        }
    }
}

/// Pushes overlapping roads apart. Returns the new line of each section that must move, and `None` for the others.
pub(super) fn push_roads_apart(
    graph: &SectionGraph,
    probes: &ProbePoints,
    approaches: &[CloseApproach],
) -> Vec<Option<Polyline>> {
    let points = MovablePoints::new(graph, probes);
    let mut hops = vec![usize::MAX; probes.points.len()];
    let mut loose = Vec::new();
    let mut loosen = |movable: usize, away: usize, loose: &mut Vec<_>| {
        if hops[movable] == usize::MAX && points.mobility[movable] > 0.0 && away <= SPREAD_PROBES {
            hops[movable] = away;
            loose.push((movable, away, points.neighbours(movable)));
        }
    };
    for approach in approaches.iter().filter(|approach| approach.apart_m < approach.needed_m - 0.1) {
        points.pushed_points(approach).into_iter().for_each(|(movable, _)| loosen(movable, 0, &mut loose));
    }
    let mut next = 0;
    while let Some((_, away, neighbours)) = loose.get(next).cloned() {
        neighbours.into_iter().for_each(|movable| loosen(movable, away + 1, &mut loose));
        next += 1;
    }
    let mobility =
        points.mobility.iter().zip(&hops).map(|(&free, &away)| if away <= SPREAD_PROBES { free } else { 0.0 });
    let points = MovablePoints { mobility: mobility.collect(), ..points };
    let felt = |approach: &&CloseApproach| {
        points.pushed_points(approach).iter().any(|&(movable, _)| points.mobility[movable] > 0.0)
    };
    let approaches: Vec<&CloseApproach> = approaches.iter().filter(felt).collect();

    let smoothing =
        |movable: usize| match graph.sections[probes.sections[movable] as usize].road.speed_limit_m_s > FAST_ROAD_M_S {
            true => FAST_SMOOTHING,
            false => SLOW_SMOOTHING,
        };
    let mut loose: Vec<_> =
        loose.into_iter().map(|(movable, _, neighbours)| (movable, smoothing(movable), neighbours)).collect();
    loose.sort_unstable_by_key(|entry| entry.0);
    let [mut moves, mut pushed, mut pushes] = [(); 3].map(|()| vec![DVec2::ZERO; probes.points.len()]);
    let mut means = vec![DVec2::ZERO; loose.len()];
    for gain in PUSH_GAINS {
        approaches.iter().for_each(|approach| points.push_apart(approach, &mut pushed));
        loose.iter().for_each(|&(movable, ..)| pushes[movable] = (pushed[movable] - moves[movable]) * gain);
        for _ in 0..SMOOTHING_PASSES {
            for (mean, (.., neighbours)) in means.iter_mut().zip(&loose) {
                *mean = neighbours.iter().map(|&other| pushes[other]).sum::<DVec2>() / neighbours.len() as f64;
            }
            for (&mean, &(movable, smoothing, _)) in means.iter().zip(&loose) {
                pushes[movable] = pushes[movable].lerp(mean, smoothing);
            }
        }
        for &(movable, ..) in &loose {
            moves[movable] += pushes[movable];
            pushed[movable] = moves[movable];
        }
    }
    let moved = |(index, section): (usize, &RoadSection)| {
        let own: Vec<DVec2> = probes.range_of(index).map(|probe| moves[points.representative[probe]]).collect();
        own.iter().any(|moved| moved.length_squared() > 1e-4).then(|| shifted(&section.line, &own))
    };
    graph.sections.iter().enumerate().map(moved).collect()
}

/// Shifts a line by a cubic B-spline of `moves`, which lie evenly along it. The line's ends move by exactly the first
/// and last.
fn shifted(line: &Polyline, moves: &[DVec2]) -> Polyline {
    let last = moves.len() - 1;
    let control = |index: usize| match index {
        0 => 2.0 * moves[0] - moves[1],
        _ if index > last + 1 => 2.0 * moves[last] - moves[last - 1],
        _ => moves[index - 1],
    };
    let shift = |point: DVec3, along_m: f64| {
        let scaled = along_m / line.length_m() * last as f64;
        let span = (scaled as usize).min(last - 1);
        let (t, rest) = (scaled - span as f64, 1.0 - scaled + span as f64);
        let weights = [rest.powi(3), 4.0 + t * t * (3.0 * t - 6.0), 4.0 + rest * rest * (3.0 * rest - 6.0), t.powi(3)];
        point + ((0..4).map(|at| control(span + at) * weights[at]).sum::<DVec2>() / 6.0).extend(0.0)
    };
    let mut points = vec![shift(line.first(), 0.0)];
    for ([from, to], [from_m, to_m]) in line.points().array_windows().zip(line.distances_m().array_windows()) {
        let steps = ((to_m - from_m) / POINT_SPACING_M).ceil().max(1.0);
        let fractions = (1..=steps as u32).map(|step| f64::from(step) / steps);
        points.extend(fractions.map(|fraction| shift(from.lerp(*to, fraction), from_m + (to_m - from_m) * fraction)));
    }
    Polyline::new(points)
}
