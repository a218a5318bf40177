//! Finds where lines meet, by sampling them into a spatial hash.
//!
//! A close pair of samples is only a hint. A meeting is a true crossing of their segments, or an end that
//! lies on another line's carriageway, so roads that merely run side by side stay apart.

use glam::{DVec2, DVec3};

use crate::geom::{Polyline, SpatialHash, nearest_on_segment, segments_cross};

pub(crate) const SAMPLE_SPACING_M: f64 = 4.0;
/// Lines further apart in height than this pass over one another.
const SAME_LEVEL_M: f64 = 2.5;
/// An end this far outside a carriageway still joins it.
const END_SNAP_M: f64 = 1.5;
/// Meetings of the same two lines within this distance along both are one.
const SAME_MEETING_M: f64 = 2.0 * SAMPLE_SPACING_M;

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
    for (a, &point) in samples.middles.iter().enumerate() {
        distance_tests += samples.middles.len() as u64;
        for (b, &other) in samples.middles.iter().enumerate() {
            if point.distance_squared(other) <= reach && a < b {
                samples.examine(a, b, &mut candidates);
            }
        }
    }
    (distinct(candidates), distance_tests)
}

/// The strands cut into short segments; a sample is a segment's middle.
pub(crate) struct Samples<'a> {
    strands: &'a [Strand<'a>],
    pub middles: Vec<DVec3>,
    segments: Vec<Segment>,
    /// Any two samples whose segments meet are within this distance.
    pub radius_m: f64,
}

struct Segment {
    strand: u32,
    half_span: DVec2,
    from_m: f64,
    length_m: f64,
}

impl<'a> Samples<'a> {
    pub(crate) fn new(strands: &'a [Strand<'a>]) -> Self {
        let count = strands.iter().map(|strand| (strand.line.length_m() / SAMPLE_SPACING_M) as usize + 1).sum();
        let (mut middles, mut segments) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (index, strand) in strands.iter().enumerate() {
            let points = strand.line.even_points(SAMPLE_SPACING_M);
            let length_m = strand.line.length_m() / (points.len() - 1) as f64;
            let mut from = strand.line.first();
            for (rank, to) in points.skip(1).enumerate() {
                middles.push(from.midpoint(to));
                let half_span = (to - from).truncate() / 2.0;
                segments.push(Segment { strand: index as u32, half_span, from_m: rank as f64 * length_m, length_m });
                from = to;
            }
        }
        let snap = |strand: &Strand| strand.half_width_m + END_SNAP_M;
        let open = strands.iter().any(|strand| strand.open_ends);
        let snap_m = if open { strands.iter().map(snap).fold(0.0, f64::max) } else { 0.0 };
        Self { strands, middles, segments, radius_m: (snap_m + SAMPLE_SPACING_M).hypot(SAME_LEVEL_M) }
    }

    pub(crate) fn hash(&self) -> SpatialHash {
        SpatialHash::new(&self.middles, self.radius_m.ceil())
    }

    fn ends(&self, sample: usize) -> [DVec2; 2] {
        [-1.0, 1.0].map(|sign| self.middles[sample].truncate() + self.segments[sample].half_span * sign)
    }

    fn along_m(&self, sample: usize, share: f64) -> f64 {
        self.segments[sample].from_m + self.segments[sample].length_m * share
    }

    /// Adds the meetings of two close samples, where `a` is the lower index.
    #[inline]
    fn examine(&self, a: usize, b: usize, found: &mut Vec<Meeting>) {
        if !self.in_a_row(a, b) {
            self.examine_apart(a, b, found);
        }
    }

    /// A line is always near itself: it can only meet itself after going round a loop.
    #[inline]
    fn in_a_row(&self, a: usize, b: usize) -> bool {
        let (first, second) = (&self.segments[a], &self.segments[b]);
        first.strand == second.strand && second.from_m - first.from_m <= 3.0 * self.radius_m
    }

    fn examine_apart(&self, a: usize, b: usize, found: &mut Vec<Meeting>) {
        if (self.middles[a].z - self.middles[b].z).abs() > SAME_LEVEL_M {
            return;
        }
        let strands = [a, b].map(|sample| self.segments[sample].strand as usize);
        let mut add = |shares: [f64; 2], miss_m: f64| {
            let along_m = [self.along_m(a, shares[0]), self.along_m(b, shares[1])];
            found.push(Meeting { strands, along_m, miss_m });
        };
        let ends = [self.ends(a), self.ends(b)];
        if let Some((on_a, on_b)) = segments_cross(ends[0], ends[1]) {
            add([on_a, on_b], 0.0);
        }
        for (own, sample) in [a, b].into_iter().enumerate().filter(|&(own, _)| self.strands[strands[own]].open_ends) {
            let is_last = self.segments.get(sample + 1).is_none_or(|next| next.strand as usize != strands[own]);
            let is_end = [self.segments[sample].from_m == 0.0, is_last];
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
        let mut same_pair = kept.iter().rev().take_while(|other| other.strands == candidate.strands);
        if !same_pair.any(|other| (0..2).all(|side| (other.along_m[side] - candidate.along_m[side]).abs() < reach_m)) {
            kept.push(candidate);
        }
    }
    kept
}

pub(crate) fn detect(samples: &Samples) -> Detection {
    let hash = samples.hash();
    let mut candidates = Vec::new();
    let distance_tests = hash.close_pairs_unless(
        samples.radius_m,
        |a, b| samples.in_a_row(a, b),
        |a, b| samples.examine(a, b, &mut candidates),
    );
    Detection { meetings: distinct(candidates), hash, distance_tests }
}
