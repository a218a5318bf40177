//! Finds where lines meet, by sampling them into a spatial hash.
//!
//! A close pair of samples is only a hint. A meeting is a true crossing of their segments, or an end that
//! lies on another line's carriageway, so roads that merely run side by side stay apart.

use std::ops::Range;

use glam::DVec3;

use crate::geom::{Polyline, SpatialHash, nearest_on_segment, segments_cross};
use crate::roads::road::SAME_LEVEL_M;

pub(crate) const SAMPLE_SPACING_M: f64 = 4.0;
/// Segments that cross have their middles within a spacing on the map, and so within this; only an end reaches further.
const CROSSING_M: f64 = 4.72;
const _: () = assert!(CROSSING_M * CROSSING_M >= SAMPLE_SPACING_M * SAMPLE_SPACING_M + SAME_LEVEL_M * SAME_LEVEL_M);
/// An end this far outside a carriageway still joins it.
const END_SNAP_M: f64 = 1.5;
/// Meetings of the same two lines within this distance along both are one.
const SAME_MEETING_M: f64 = 2.0 * SAMPLE_SPACING_M;

/// Several times as wide as a cell need be. Fewer cells save more than the extra comparisons cost.
const CELL_M: f64 = 10.0 * SAMPLE_SPACING_M;
/// A line that turns less than this, in radians, is always getting further from where it has been.
const NO_RETURN_RAD: f32 = 1.5;

pub(crate) struct Strand<'a> {
    pub line: &'a Polyline,
    pub half_width_m: f64,
    /// Whether its ends may join other lines.
    pub open_ends: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    /// Indices of strands, the lower first.
    pub strands: [usize; 2],
    pub along_m: [f64; 2],
    /// Zero for a crossing; for an end, how far it lies from the other centre line.
    miss_m: f64,
}

pub(crate) struct Detection {
    pub meetings: Vec<Meeting>,
    pub hash: SpatialHash,
    pub distance_tests: u64,
}

/// The same meetings with no hash, by testing every sample against every other: the reference for tests and benches.
pub(crate) fn detect_by_brute_force(samples: &Samples) -> (Vec<Meeting>, u64) {
    let (mut candidates, mut distance_tests) = (Vec::new(), 0);
    let reach = samples.radius_m * samples.radius_m;
    let middles = samples.middles();
    for (a, &point) in middles.iter().enumerate() {
        distance_tests += middles.len() as u64;
        for (b, &other) in middles.iter().enumerate() {
            if point.distance_squared(other) <= reach && a < b {
                samples.examine([a, b], point - other, &mut candidates);
            }
        }
    }
    (distinct(candidates), distance_tests)
}

/// The strands cut into short segments; a sample is a segment's middle.
pub(crate) struct Samples<'a> {
    strands: &'a [Strand<'a>],
    /// For each sample its strand, and for each strand how it is cut.
    owners: Vec<u32>,
    cuts: Vec<Cuts>,
    /// Any two samples whose segments meet are within this distance.
    radius_m: f64,
}

struct Cuts {
    samples: Range<usize>,
    length_m: f64,
    /// It can only meet itself after going round a loop of more samples than this.
    shortest_loop: usize,
}

impl<'a> Samples<'a> {
    pub(crate) fn new(strands: &'a [Strand<'a>]) -> Self {
        let snap = |strand: &Strand| strand.half_width_m + END_SNAP_M;
        let open = strands.iter().any(|strand| strand.open_ends);
        let snap_m = if open { strands.iter().map(snap).fold(0.0, f64::max) } else { 0.0 };
        let radius_m = (snap_m + SAMPLE_SPACING_M).hypot(SAME_LEVEL_M).max(CROSSING_M);
        let (mut owners, mut cuts) = (Vec::new(), Vec::with_capacity(strands.len()));
        for (index, strand) in strands.iter().enumerate() {
            let (first, count) = (owners.len(), strand.line.even_points(SAMPLE_SPACING_M).len() - 1);
            owners.resize(first + count, index as u32);
            let length_m = strand.line.length_m() / count as f64;
            cuts.push(Cuts {
                samples: first..first + count,
                length_m,
                shortest_loop: (3.0 * radius_m / length_m) as usize,
            });
        }
        Self { strands, owners, cuts, radius_m }
    }

    pub(crate) fn len(&self) -> usize {
        self.owners.len()
    }

    fn middles(&self) -> Vec<DVec3> {
        let mut middles = Vec::with_capacity(self.len());
        for strand in self.strands {
            let mut from = strand.line.first();
            let mut points = strand.line.even_points(SAMPLE_SPACING_M);
            points.next();
            middles.extend(points.map(|to| std::mem::replace(&mut from, to).midpoint(to)));
        }
        middles
    }

    pub(crate) fn hash(&self) -> SpatialHash {
        SpatialHash::new(self.middles(), CELL_M.max(self.radius_m.ceil()))
    }

    fn along_m(&self, sample: usize, share: f64) -> f64 {
        let cuts = &self.cuts[self.owners[sample] as usize];
        ((sample - cuts.samples.start) as f64 + share) * cuts.length_m
    }

    fn segment(&self, sample: usize) -> [DVec3; 2] {
        let line = self.strands[self.owners[sample] as usize].line;
        [line.point_at(self.along_m(sample, 0.0)), line.point_at(self.along_m(sample, 1.0))]
    }

    /// Adds the meetings of two close samples, where `a` is the lower index.
    #[inline]
    fn examine(&self, [a, b]: [usize; 2], apart: DVec3, found: &mut Vec<Meeting>) {
        let is_end = |sample: usize| self.has_end(&(sample..sample + 1));
        let may_cross = apart.truncate().length_squared() <= SAMPLE_SPACING_M.powi(2) && apart.z.abs() <= SAME_LEVEL_M;
        if (may_cross || is_end(a) || is_end(b)) && !self.in_a_row(a, b) {
            self.examine_apart(a, b, found);
        }
    }

    /// Whether any of these samples is the first or the last of its strand.
    #[inline]
    fn has_end(&self, samples: &Range<usize>) -> bool {
        let before = self.owners.get(samples.start.wrapping_sub(1));
        before.is_none() || before != self.owners.get(samples.end)
    }

    /// A line is always near itself.
    #[inline]
    fn in_a_row(&self, a: usize, b: usize) -> bool {
        self.owners[a] == self.owners[b] && b - a <= self.cuts[self.owners[a] as usize].shortest_loop
    }

    fn examine_apart(&self, a: usize, b: usize, found: &mut Vec<Meeting>) {
        let strands = [a, b].map(|sample| self.owners[sample] as usize);
        let ends = [self.segment(a), self.segment(b)];
        if (ends[0][0].z + ends[0][1].z - ends[1][0].z - ends[1][1].z).abs() > 2.0 * SAME_LEVEL_M {
            return;
        }
        let ends = ends.map(|ends| ends.map(DVec3::truncate));
        let mut add = |shares: [f64; 2], miss_m: f64| {
            let along_m = [self.along_m(a, shares[0]), self.along_m(b, shares[1])];
            found.push(Meeting { strands, along_m, miss_m });
        };
        if let Some((on_a, on_b)) = segments_cross(ends[0], ends[1]) {
            add([on_a, on_b], 0.0);
        }
        for (own, sample) in [a, b].into_iter().enumerate().filter(|&(own, _)| self.strands[strands[own]].open_ends) {
            let samples = &self.cuts[strands[own]].samples;
            let is_end = [sample == samples.start, sample + 1 == samples.end];
            for tip in (0..2).filter(|&tip| is_end[tip]) {
                let (share, foot) = nearest_on_segment(ends[1 - own][0], ends[1 - own][1], ends[own][tip]);
                let miss_m = foot.distance(ends[own][tip]);
                if miss_m <= self.strands[strands[1 - own]].half_width_m + END_SNAP_M {
                    add(if own == 0 { [tip as f64, share] } else { [share, tip as f64] }, miss_m);
                }
            }
        }
    }
}

/// Keeps the truest of each cluster of candidates.
fn distinct(mut candidates: Vec<Meeting>) -> Vec<Meeting> {
    let key = |meeting: &Meeting| {
        (meeting.strands, [meeting.miss_m, meeting.along_m[0], meeting.along_m[1]].map(f64::to_bits))
    };
    candidates.sort_unstable_by_key(key);
    let mut kept: Vec<Meeting> = Vec::new();
    for candidate in candidates {
        // An end's other candidates lie as far off as the carriageway is wide.
        let reach_m = SAME_MEETING_M + candidate.miss_m;
        // Crossings come first, in order along the first line, so only the latest can be near another.
        let may_be_near = |other: &Meeting| candidate.miss_m > 0.0 || candidate.along_m[0] - other.along_m[0] < reach_m;
        let mut same_pair =
            kept.iter().rev().take_while(|other| other.strands == candidate.strands && may_be_near(other));
        if !same_pair.any(|other| (0..2).all(|side| (other.along_m[side] - candidate.along_m[side]).abs() < reach_m)) {
            kept.push(candidate);
        }
    }
    kept
}

pub(crate) fn detect(samples: &Samples) -> Detection {
    let hash = samples.hash();
    let (middles, mut candidates) = (hash.points(), Vec::new());
    // For each sample, at least how far its strand has turned since its start.
    let mut turned_rad = vec![0.0; middles.len()];
    for cuts in &samples.cuts {
        let (own, mut total_rad) = (cuts.samples.clone(), 0.0);
        for (turned_rad, [a, b, c]) in turned_rad[own.clone()].iter_mut().skip(2).zip(middles[own].array_windows()) {
            total_rad += ((*a + *c - 2.0 * *b).truncate().abs().element_sum() * (1.0 / cuts.length_m)) as f32;
            *turned_rad = total_rad;
        }
    }
    let radius_m = |own: &Range<usize>, others: &Range<usize>| {
        let (a, b) = (own.start.min(others.start), own.end.max(others.end) - 1);
        let may_meet = samples.owners[a] != samples.owners[b] || turned_rad[b] - turned_rad[a] >= NO_RETURN_RAD;
        may_meet.then(|| if samples.has_end(own) || samples.has_end(others) { samples.radius_m } else { CROSSING_M })
    };
    let examine = |a: usize, b: usize| samples.examine([a, b], middles[a] - middles[b], &mut candidates);
    let distance_tests = hash.close_pairs(radius_m, examine);
    Detection { meetings: distinct(candidates), hash, distance_tests }
}
