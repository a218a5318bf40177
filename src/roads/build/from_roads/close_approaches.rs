//! Finds where two carriageways come too near each other, and decides whether to separate them sideways or in height.

use std::ops::Range;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::lane_widths::{WIDENING_REACH_M, widening_m};
use super::section::{RoadSection, SectionEnd};
use super::section_graph::SectionGraph;
use crate::geom::{GridIndex, Segment};
use crate::roads::road::SAME_LEVEL_M;

pub(super) const PROBE_SPACING_M: f64 = 5.0;
/// The width of the strip left between two carriageways, over which a vehicle's nose may swing.
const MEDIAN_M: f64 = 1.5;
/// Roads with this much room to spare are recorded too, since moving other roads apart may push them together.
const WATCH_MARGIN_M: f64 = 2.0;
/// Nodes joined by less road than this count as one junction, near which carriageways may overlap.
const SAME_JUNCTION_M: f64 = 25.0;
/// Two roads that leave one junction must be this many metres apart for each metre of their two distances from it.
const DIVERGENCE_RATE: f64 = 0.1;
/// The lower divergence rate that applies if either road is fast, since slip roads part at shallow angles.
const FAST_DIVERGENCE_RATE: f64 = 0.05;
/// A road with a higher speed limit than this counts as fast, and must bend gently.
pub(super) const FAST_ROAD_M_S: f32 = 20.0;
/// Two points of one road must be this many metres apart for each metre between them along the road. The rate is under
/// 2/π, so that a half circle passes.
const BEND_DIVERGENCE_RATE: f64 = 0.5;
/// Roads on different levels are separated sideways only if they already have this fraction of the room that they need.
const ALONGSIDE_FRACTION: f64 = 0.6;

/// Evenly spaced points along every road section, both ends included, at which the distance to other roads is probed.
pub(super) struct ProbePoints {
    pub points: Vec<DVec2>,
    pub sections: Vec<u32>,
    /// The index of each section's first probe, and then the total number of probes.
    starts: Vec<usize>,
    /// Half the width of the carriageway at each probe, including any widening on a bend.
    pub half_widths_m: Vec<f64>,
}

impl ProbePoints {
    pub(super) fn along(sections: &[RoadSection]) -> Self {
        let mut probes = Self { points: Vec::new(), sections: Vec::new(), starts: vec![0], half_widths_m: Vec::new() };
        for (index, section) in sections.iter().enumerate() {
            let first = probes.points.len();
            probes.points.extend(section.line.even_points(PROBE_SPACING_M).map(DVec3::truncate));
            let own = &probes.points[first..];
            let half_width_m = |rank: usize| {
                let Some(&[a, b, c]) = own.get(rank.saturating_sub(1)..rank + 2) else {
                    return section.road.half_width_m();
                };
                let curvature = (a + c - 2.0 * b).length() / a.distance_squared(b).max(1.0);
                let lane_width_m = section.road.lane_width_m;
                section.road.half_width_m() * (1.0 + widening_m(section.road, curvature) / lane_width_m)
            };
            let at_bends_m: Vec<f64> = (0..own.len()).map(half_width_m).collect();
            let reach = (WIDENING_REACH_M / PROBE_SPACING_M).ceil() as usize;
            let near = |rank: usize| &at_bends_m[rank.saturating_sub(reach)..at_bends_m.len().min(rank + reach + 1)];
            probes.half_widths_m.extend((0..own.len()).map(|rank| near(rank).iter().copied().fold(0.0, f64::max)));
            probes.sections.resize(probes.points.len(), index as u32);
            probes.starts.push(probes.points.len());
        }
        probes
    }

    pub(super) fn range_of(&self, section: usize) -> Range<usize> {
        self.starts[section]..self.starts[section + 1]
    }

    /// The section, and the fraction of its length, at the point that lies `beyond` of the way from a probe to the next
    /// probe.
    pub(super) fn section_position(&self, probe: usize, beyond: f64) -> (usize, f64) {
        let section = self.sections[probe] as usize;
        let own = self.range_of(section);
        (section, ((probe - own.start) as f64 + beyond) / (own.len() - 1) as f64)
    }

    fn segment(&self, probe: usize) -> Option<Segment> {
        (self.sections.get(probe + 1) == Some(&self.sections[probe]))
            .then(|| Segment::new(self.points[probe], self.points[probe + 1]))
    }

    fn direction(&self, probe: usize) -> DVec2 {
        let segment = self.segment(probe).or_else(|| self.segment(probe - 1));
        segment.map_or(DVec2::X, Segment::direction)
    }

    pub(super) fn grid(&self, cell_m: f64) -> GridIndex<SmallVec<[u32; 8]>> {
        let mut grid = GridIndex::new(cell_m);
        self.points.iter().zip(0..).for_each(|(&point, probe)| grid.insert(point, probe));
        grid
    }

    pub(super) fn max_half_width_m(&self) -> f64 {
        self.half_widths_m.iter().copied().fold(0.0, f64::max)
    }
}

/// A probe that is near a segment of road. The segment runs from the probe numbered `segment` to the next probe.
#[derive(Clone, Copy, Debug)]
pub(super) struct CloseApproach {
    pub probe: usize,
    pub segment: usize,
    /// The fraction of the way along the segment at which it is nearest to the probe.
    pub fraction: f64,
    /// The unit direction from the segment's nearest point toward the probe.
    pub away: DVec2,
    pub apart_m: f64,
    pub needed_m: f64,
    crosses: bool,
    /// Whether the probe and the segment need less than full room, because they leave one junction or lie on one road.
    shares_junction: bool,
}

/// A place where one road must pass over another. Each point of either road is a section and a fraction of its length.
pub(super) struct Overpass {
    pub upper: Vec<(usize, f64)>,
    pub lower: Vec<(usize, f64)>,
    pub position: DVec2,
}

#[derive(Default)]
pub(super) struct CloseApproaches {
    pub alongside: Vec<CloseApproach>,
    pub overpasses: Vec<Overpass>,
}

struct ApproachFinder<'a> {
    graph: &'a SectionGraph<'a>,
    probes: &'a ProbePoints,
    /// For each node, the nodes that count as the same junction, including the node itself.
    near_nodes: Vec<SmallVec<[usize; 4]>>,
}

/// Finds every place where two carriageways are too near or cross without a junction.
pub(super) fn find_close_approaches(graph: &SectionGraph, probes: &ProbePoints) -> CloseApproaches {
    let near_nodes = (0..graph.ends.len()).map(|node| nodes_near(graph, node)).collect();
    let finder = ApproachFinder { graph, probes, near_nodes };
    let beyond_widths_m = MEDIAN_M + WATCH_MARGIN_M + PROBE_SPACING_M;
    let radius_m = 2.0 * probes.max_half_width_m() + beyond_widths_m;
    // Most close pairs are just probes in a row along one section: neighbours, or the ends of a nearly straight
    // stretch.
    let in_a_row = |a: usize, b: usize| {
        let straight =
            || probes.points[a].distance_squared(probes.points[b]) > (0.8 * PROBE_SPACING_M * (b - a) as f64).powi(2);
        probes.sections[a] == probes.sections[b] && (b - a < 3 || b - a < 16 && straight())
    };
    let is_close = |a: usize, b: usize| {
        let reach_m = probes.half_widths_m[a] + probes.half_widths_m[b] + beyond_widths_m;
        probes.points[a].distance_squared(probes.points[b]) < reach_m * reach_m && !in_a_row(a, b)
    };
    let grid = probes.grid(radius_m);
    let approaches_in_cell = |(cell, in_cell): (_, &SmallVec<[u32; 8]>)| {
        let mut found = Vec::new();
        for b in grid.values_around(cell).flatten().map(|&b| b as usize) {
            for a in in_cell.iter().map(|&a| a as usize).filter(|&a| a < b && is_close(a, b)) {
                found.extend(finder.close_approach(a, b));
                found.extend(finder.close_approach(b, a));
            }
        }
        found
    };
    let mut found: Vec<CloseApproach> =
        Vec::from_iter(grid.iter()).into_par_iter().flat_map_iter(approaches_in_cell).collect();

    let ordered =
        |approach: &CloseApproach| [approach.probe.min(approach.segment), approach.probe.max(approach.segment)];
    found.sort_unstable_by_key(|approach| {
        (ordered(approach).map(|probe| probes.sections[probe]), ordered(approach), approach.probe)
    });
    let same_run = |a: &CloseApproach, b: &CloseApproach| {
        let mut sides = ordered(a).into_iter().zip(ordered(b));
        sides.all(|(a, b)| probes.sections[a] == probes.sections[b] && a.abs_diff(b) <= 8)
    };
    let mut approaches = CloseApproaches::default();
    found.chunk_by(same_run).for_each(|run| finder.classify_run(run, &mut approaches));
    approaches
}

/// The nodes that lie within [`SAME_JUNCTION_M`] of a node by road, including the node itself.
fn nodes_near(graph: &SectionGraph, start: usize) -> SmallVec<[usize; 4]> {
    let mut reached: SmallVec<[(usize, f64); 4]> = smallvec::smallvec![(start, 0.0)];
    let mut next = 0;
    while let Some(&(node, gone_m)) = reached.get(next) {
        for end in &graph.ends[node] {
            let (other, gone_m) = (graph.node_at(end.other()), gone_m + graph.sections[end.section].line.length_m());
            if gone_m < SAME_JUNCTION_M && reached.iter().all(|known| known.0 != other) {
                reached.push((other, gone_m));
            }
        }
        next += 1;
    }
    reached.into_iter().map(|(node, _)| node).collect()
}

impl ApproachFinder<'_> {
    fn close_approach(&self, probe: usize, segment: usize) -> Option<CloseApproach> {
        let probes = self.probes;
        let (point, other @ Segment { from, to }) = (probes.points[probe], probes.segment(segment)?);
        let span = to - from;
        let fraction = (point - from).dot(span) / span.length_squared().max(1e-9);
        let crossing = probes.segment(probe).and_then(|own| own.intersection(other));
        let crosses = crossing
            .is_some_and(|fractions| [fractions.0, fractions.1].iter().all(|at| (1e-6..1.0 - 1e-6).contains(at)));
        if !crosses && !(-0.02..1.02).contains(&fraction) {
            return None;
        }
        let fraction = fraction.clamp(0.0, 1.0);
        let offset = point - from - span * fraction;
        let apart_m = offset.length();
        let full_m = probes.half_widths_m[probe] + probes.half_widths_m[segment] + MEDIAN_M;
        if !crosses && apart_m > full_m + WATCH_MARGIN_M {
            return None;
        }
        let allowed_m = self
            .room_near_junction_m([probes.section_position(probe, 0.0), probes.section_position(segment, fraction)]);
        let needed_m = allowed_m.map_or(full_m, |allowed_m| allowed_m.min(full_m));
        let watched_m = if needed_m == full_m { WATCH_MARGIN_M } else { 0.0 };
        // Roads that lie exactly on each other are pushed to opposite sides, chosen by the order of their probes.
        let away = offset.normalize_or(span.perp().normalize_or_zero() * if probe < segment { 1.0 } else { -1.0 });
        let shares_junction = needed_m < full_m;
        (crosses || apart_m < needed_m + watched_m).then_some(CloseApproach {
            probe,
            segment,
            fraction,
            away,
            apart_m,
            needed_m,
            crosses,
            shares_junction,
        })
    }

    /// The most room that can be demanded between two points whose roads meet nearby. `None` if the roads do not meet
    /// nearby.
    fn room_near_junction_m(&self, places: [(usize, f64); 2]) -> Option<f64> {
        let sections = places.map(|(section, _)| &self.graph.sections[section]);
        let from_end_m = |side: usize, end: usize| (places[side].1 - end as f64).abs() * sections[side].line.length_m();
        let fast = sections.iter().any(|section| section.road.speed_limit_m_s > FAST_ROAD_M_S);
        let rate = if fast { FAST_DIVERGENCE_RATE } else { DIVERGENCE_RATE };
        let along_one_road =
            (places[0].0 == places[1].0).then(|| BEND_DIVERGENCE_RATE * (from_end_m(0, 0) - from_end_m(1, 0)).abs());
        let by_ends = [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter_map(|ends: [usize; 2]| {
            let nodes = [0, 1].map(|side| sections[side].nodes[ends[side]]);
            if !self.near_nodes[nodes[0]].contains(&nodes[1]) {
                return None;
            }
            let mut room_m = rate * (from_end_m(0, ends[0]) + from_end_m(1, ends[1]));
            if nodes[0] != nodes[1] {
                // The two halves of a divided road leave a junction side by side, and need their room from the start.
                let outward = [0, 1].map(|side| self.outward(SectionEnd { section: places[side].0, end: ends[side] }));
                let between = (sections[0].end_point(ends[0]) - sections[1].end_point(ends[1])).truncate();
                if outward[0].dot(outward[1]) > 0.5 {
                    room_m += 2.0 * outward[0].perp_dot(between).abs().min(outward[1].perp_dot(between).abs());
                }
            }
            Some(room_m)
        });
        by_ends.chain(along_one_road).reduce(f64::min)
    }

    fn outward(&self, end: SectionEnd) -> DVec2 {
        let own = self.probes.range_of(end.section);
        if end.end == 0 { self.probes.direction(own.start) } else { -self.probes.direction(own.end - 1) }
    }

    /// The vertical level of the road at a probe. A drawn road's height counts as one level for each [`SAME_LEVEL_M`].
    fn level(&self, probe: usize) -> f64 {
        let (section, fraction) = self.probes.section_position(probe, 0.0);
        let section = &self.graph.sections[section];
        let along_m = fraction * section.line.length_m();
        if section.is_mapped() {
            section.structure_at(along_m).level.into()
        } else {
            section.line.point_at(along_m).z / SAME_LEVEL_M
        }
    }

    /// Files the close approaches of one stretch where two sections are near, as either side by side or an overpass.
    fn classify_run(&self, run: &[CloseApproach], approaches: &mut CloseApproaches) {
        /// An overpass has one height, so a long overpass is split into parts of this many probes.
        const MAX_OVERPASS_PROBES: usize = 6;
        let first_over_second = |approach: &CloseApproach| {
            self.level(approach.probe.min(approach.segment)) - self.level(approach.probe.max(approach.segment))
        };
        let stacked = |approach: &&CloseApproach| {
            let deep = approach.apart_m < ALONGSIDE_FRACTION * approach.needed_m;
            let head_on = approach.apart_m < approach.needed_m
                && self.probes.direction(approach.probe).dot(approach.away).abs() > 0.6;
            approach.crosses
                || !approach.shares_junction && (deep || head_on) && first_over_second(approach).abs() >= 1.0
        };
        let Some(witness) = run.iter().filter(stacked).max_by_key(|approach| approach.crosses) else {
            return approaches.alongside.extend(run);
        };
        let first_on_top = first_over_second(witness) > 0.0;
        let part = |approach: &CloseApproach| approach.probe.min(approach.segment) / MAX_OVERPASS_PROBES;
        let short = run.len() < 4 * MAX_OVERPASS_PROBES;
        for part in run.chunk_by(|a, b| short || part(a) == part(b)) {
            let mut overpass =
                Overpass { upper: Vec::new(), lower: Vec::new(), position: self.probes.points[part[0].probe] };
            for approach in
                part.iter().filter(|approach| approach.crosses || approach.apart_m < approach.needed_m + 1.0)
            {
                let mut places = [
                    self.probes.section_position(approach.probe, 0.0),
                    self.probes.section_position(approach.segment, approach.fraction),
                ];
                if (approach.probe < approach.segment) != first_on_top {
                    places.reverse();
                }
                overpass.upper.push(places[0]);
                overpass.lower.push(places[1]);
            }
            if !overpass.upper.is_empty() {
                approaches.overpasses.push(overpass);
            }
        }
    }
}
