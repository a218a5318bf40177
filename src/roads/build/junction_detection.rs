//! Junction detection: finds where centre lines cross or end on each other, with a spatial hash.
//!
//! 1. Every line is cut into segments of about 4 m. A segment's midpoint is a *sample*.
//! 2. The samples are filed in a uniform 3D grid whose cells are at least as wide as the search radius.
//! 3. Each sample is compared only with the samples in its own cell and the 26 cells round it.
//! 4. A close pair is only a hint. Its two segments are tested for a true crossing, or for one line's end lying on the
//!    other's carriageway, so roads that merely run side by side stay apart.
//!
//! The work grows with the number of samples, where testing every pair grows with the square of that number.

use std::ops::Range;

use glam::DVec3;

use crate::geom::{Polyline, Segment, SpatialHash};
use crate::roads::road::SAME_LEVEL_M;

pub(crate) const SAMPLE_SPACING_M: f64 = 4.0;
/// The width of a grid cell. It is several times the search radius, since fewer cells mean fewer hash look-ups.
const CELL_M: f64 = 10.0 * SAMPLE_SPACING_M;
/// The least search radius. Segments that cross have midpoints within one spacing on the map and one level in height.
const CROSSING_RADIUS_M: f64 = 4.72;
const _: () =
    assert!(CROSSING_RADIUS_M * CROSSING_RADIUS_M >= SAMPLE_SPACING_M * SAMPLE_SPACING_M + SAME_LEVEL_M * SAME_LEVEL_M);
/// A line's end that lies this far outside another carriageway still joins that carriageway.
const END_SNAP_M: f64 = 1.5;
/// Intersections of the same two lines count as one if they are within this distance along both lines.
const SAME_INTERSECTION_M: f64 = 2.0 * SAMPLE_SPACING_M;

/// A road as junction detection sees it.
pub(crate) struct Centreline<'a> {
    pub line: &'a Polyline,
    pub half_width_m: f64,
    /// Whether the line's ends may join other lines. The ends of a closed loop may not.
    pub open_ends: bool,
}

/// A place where two centre lines cross, or where one ends on the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intersection {
    /// The indices of the two centre lines, the lower first. They are equal where a line crosses itself.
    pub lines: [usize; 2],
    /// The distance of the intersection along each line.
    pub along_m: [f64; 2],
    /// The distance from the joining end to the other centre line, or zero for a crossing.
    miss_m: f64,
}

pub(crate) struct Detection {
    pub intersections: Vec<Intersection>,
    /// The number of sample pairs whose distance was measured.
    #[cfg_attr(not(any(test, feature = "bench")), expect(dead_code, reason = "only tests and benchmarks report it"))]
    pub distance_tests: u64,
}

/// Finds all intersections by the 27-cell search.
pub(crate) fn detect(samples: &RoadSamples) -> Detection {
    let (hash, mut candidates) = (SpatialHash::new(samples.midpoints.clone(), samples.cell_m()), Vec::new());
    let distance_tests = close_pairs(&hash, samples.radius_m, |a, b| samples.test_close_pair(a, b, &mut candidates));
    Detection { intersections: merge_duplicates(candidates), distance_tests }
}

/// The 27-cell search. It passes each pair of points within `radius_m` to `on_pair`, the lower index first, and returns
/// the number of distances that it measured.
pub(super) fn close_pairs(hash: &SpatialHash, radius_m: f64, mut on_pair: impl FnMut(usize, usize)) -> u64 {
    let mut distance_tests = 0;
    for cell in hash.occupied_cells() {
        let in_cell: Vec<(DVec3, usize)> = hash.points_in(cell).collect();
        for (point_b, b) in SpatialHash::neighbourhood(cell).flat_map(|neighbour| hash.points_in(neighbour)) {
            // The search meets each pair from both samples' cells, and tests it only from the lower index.
            for &(point_a, a) in in_cell.iter().filter(|&&(_, a)| a < b) {
                distance_tests += 1;
                if point_a.distance_squared(point_b) <= radius_m * radius_m {
                    on_pair(a, b);
                }
            }
        }
    }
    distance_tests
}

/// Finds the same pairs by testing every pair once. The hash grid view shows its cost beside the search's.
pub(super) fn close_pairs_by_brute_force(
    points: &[DVec3],
    radius_m: f64,
    mut on_pair: impl FnMut(usize, usize),
) -> u64 {
    let mut distance_tests = 0;
    for (b, point_b) in points.iter().enumerate() {
        distance_tests += b as u64;
        for (a, point_a) in points[..b].iter().enumerate() {
            if point_a.distance_squared(*point_b) <= radius_m * radius_m {
                on_pair(a, b);
            }
        }
    }
    distance_tests
}

/// Finds the same intersections by brute force: the baseline for tests and benchmarks.
#[cfg(any(test, feature = "bench"))]
pub(crate) fn detect_by_brute_force(samples: &RoadSamples) -> Detection {
    let mut candidates = Vec::new();
    let test = |a, b| samples.test_close_pair(a, b, &mut candidates);
    let distance_tests = close_pairs_by_brute_force(&samples.midpoints, samples.radius_m, test);
    Detection { intersections: merge_duplicates(candidates), distance_tests }
}

/// Centre lines cut into short segments. A sample's index is also the index of its segment.
pub(crate) struct RoadSamples<'a> {
    /// The midpoint of every segment, line after line.
    pub midpoints: Vec<DVec3>,
    /// For each sample, the index of its centre line.
    line_of: Vec<u32>,
    lines: Vec<SampledLine<'a>>,
    /// The search radius: the samples of two segments that intersect are never further apart than this.
    pub radius_m: f64,
}

struct SampledLine<'a> {
    centreline: &'a Centreline<'a>,
    samples: Range<usize>,
    segment_length_m: f64,
    /// The line can cross itself only after a loop of more samples than this.
    shortest_loop: usize,
}

impl<'a> RoadSamples<'a> {
    pub(crate) fn new(centrelines: &'a [Centreline<'a>]) -> Self {
        let widest_snap_m = centrelines.iter().map(|road| road.half_width_m + END_SNAP_M).fold(0.0, f64::max);
        let snap_m = if centrelines.iter().any(|road| road.open_ends) { widest_snap_m } else { 0.0 };
        let radius_m = (snap_m + SAMPLE_SPACING_M).hypot(SAME_LEVEL_M).max(CROSSING_RADIUS_M);
        let (mut midpoints, mut line_of, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for (index, centreline) in centrelines.iter().enumerate() {
            let (first, mut from) = (midpoints.len(), centreline.line.first());
            for to in centreline.line.even_points(SAMPLE_SPACING_M).skip(1) {
                midpoints.push(from.midpoint(to));
                from = to;
            }
            line_of.resize(midpoints.len(), index as u32);
            let samples = first..midpoints.len();
            let segment_length_m = centreline.line.length_m() / samples.len() as f64;
            let shortest_loop = (3.0 * radius_m / segment_length_m) as usize;
            lines.push(SampledLine { centreline, samples, segment_length_m, shortest_loop });
        }
        Self { midpoints, line_of, lines, radius_m }
    }

    /// The width of the grid's cells, which is never less than the search radius.
    pub(super) fn cell_m(&self) -> f64 {
        CELL_M.max(self.radius_m.ceil())
    }

    /// Adds the intersections, if any, of the segments of two close samples. `a` is the lower index.
    fn test_close_pair(&self, a: usize, b: usize, found: &mut Vec<Intersection>) {
        let (pair, line_indices) = ([a, b], [a, b].map(|sample| self.line_of[sample] as usize));
        let lines = line_indices.map(|line| &self.lines[line]);
        // Every line is close to itself, so nearly consecutive samples of one line say nothing.
        if line_indices[0] == line_indices[1] && b - a <= lines[0].shortest_loop {
            return;
        }
        let is_line_end = [0, 1].map(|side| lines[side].line_ends_at(pair[side]));
        let apart = self.midpoints[a] - self.midpoints[b];
        let may_cross = apart.truncate().length_squared() <= SAMPLE_SPACING_M.powi(2) && apart.z.abs() <= SAME_LEVEL_M;
        if !may_cross && is_line_end == [[false; 2]; 2] {
            return;
        }
        let tips = [0, 1].map(|side| lines[side].segment_tips(pair[side]));
        // A road that passes over another does not meet it.
        if (tips[0][0].z + tips[0][1].z - tips[1][0].z - tips[1][1].z).abs() > 2.0 * SAME_LEVEL_M {
            return;
        }

        let segments = tips.map(|[from, to]| Segment::new(from.truncate(), to.truncate()));
        let mut add = |fractions: [f64; 2], miss_m: f64| {
            let along_m = [0, 1].map(|side| lines[side].along_m(pair[side], fractions[side]));
            found.push(Intersection { lines: line_indices, along_m, miss_m });
        };
        if let Some(fractions) = segments[0].intersection(segments[1]) {
            add(fractions.into(), 0.0);
        }
        for (own, other) in [(0, 1), (1, 0)].into_iter().filter(|&(own, _)| lines[own].centreline.open_ends) {
            for tip in (0..2).filter(|&tip| is_line_end[own][tip]) {
                let line_end = tips[own][tip].truncate();
                let (fraction, nearest) = segments[other].nearest(line_end);
                let miss_m = nearest.distance(line_end);
                if miss_m <= lines[other].centreline.half_width_m + END_SNAP_M {
                    add(if own == 0 { [tip as f64, fraction] } else { [fraction, tip as f64] }, miss_m);
                }
            }
        }
    }
}

impl SampledLine<'_> {
    /// The distance along the line of the point at `fraction` of a sample's segment.
    fn along_m(&self, sample: usize, fraction: f64) -> f64 {
        ((sample - self.samples.start) as f64 + fraction) * self.segment_length_m
    }

    /// The start and the end of a sample's segment.
    fn segment_tips(&self, sample: usize) -> [DVec3; 2] {
        [0.0, 1.0].map(|fraction| self.centreline.line.point_at(self.along_m(sample, fraction)))
    }

    /// Whether a sample's segment starts the line, and whether it ends the line.
    fn line_ends_at(&self, sample: usize) -> [bool; 2] {
        [sample == self.samples.start, sample + 1 == self.samples.end]
    }
}

/// Neighbouring segments report the same intersection several times. Keeps the candidate that misses by the least.
fn merge_duplicates(mut candidates: Vec<Intersection>) -> Vec<Intersection> {
    candidates.sort_unstable_by_key(|it| (it.lines, [it.miss_m, it.along_m[0], it.along_m[1]].map(f64::to_bits)));
    let mut kept: Vec<Intersection> = Vec::new();
    for candidate in candidates {
        // The duplicates of a joining end spread as far along the other line as the end lies from that line.
        let reach_m = SAME_INTERSECTION_M + candidate.miss_m;
        // Crossings are sorted along the first line, so the look back for a crossing's duplicate can stop early.
        let may_be_near =
            |other: &Intersection| candidate.miss_m > 0.0 || candidate.along_m[0] - other.along_m[0] < reach_m;
        let mut of_same_lines =
            kept.iter().rev().take_while(|other| other.lines == candidate.lines && may_be_near(other));
        if !of_same_lines
            .any(|other| (0..2).all(|side| (other.along_m[side] - candidate.along_m[side]).abs() < reach_m))
        {
            kept.push(candidate);
        }
    }
    kept
}
