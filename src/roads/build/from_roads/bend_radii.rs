//! Opens the bends of each kind of road to the radius that it needs.

use rayon::prelude::*;

use super::section::{RoadSection, SAME_PLACE_M, SectionEnd};
use super::section_graph::SectionGraph;
use super::{bend_easing, rounding};
use crate::geom::Polyline;
use crate::roads::{DEFAULT_LANE_WIDTH_M, Road, RoadShape};

/// Every bend is opened until its inner kerb has at least this radius.
const MIN_KERB_RADIUS_M: f64 = 4.5;
/// A map's main roads are eased further where they can be, so that a bus can pass another on their widened lanes.
const MAIN_KERB_RADIUS_M: f64 = 8.5;
/// A section that is shorter than this has no room to ease a bend without running into the junctions at its ends.
const MIN_EASED_SECTION_M: f64 = 75.0;
/// Easing may lengthen even a short section by this much.
const JOINT_SEARCH_M: f64 = 30.0;
/// Two sections meet at a corner if the cosine of the turn between them is less than this.
const CORNER_COSINE: f64 = 0.7;

fn can_be_eased(road: &Road) -> bool {
    road.is_mapped_main_road() && !road.roundabout
}

/// Narrow lanes widen on a bend, so they need as much room there as usual ones.
fn half_width_on_bend_m(road: &Road) -> f64 {
    road.half_width_m() * (DEFAULT_LANE_WIDTH_M / road.lane_width_m).max(1.0)
}

fn min_radius_m(road: &Road) -> f64 {
    half_width_on_bend_m(road) + MIN_KERB_RADIUS_M
}

/// Rounds, eases and opens the bends of a line as its source gave it.
fn drivable_line(road: &Road, line: &Polyline) -> Polyline {
    let is_eased = can_be_eased(road) && line.length_m() >= MIN_EASED_SECTION_M;
    let wanted_m = if is_eased { half_width_on_bend_m(road) + MAIN_KERB_RADIUS_M } else { min_radius_m(road) };
    let is_mapped = matches!(road.shape, RoadShape::Mapped { .. });
    let line = if is_mapped { rounding::round_corners(line, wanted_m) } else { line.clone() };
    let eased = if is_eased { bend_easing::ease_bends(line, wanted_m) } else { line };
    rounding::open_tight_bends(eased, min_radius_m(road))
}

/// Gives every section a drivable line.
pub(super) fn open_bends(graph: &mut SectionGraph) {
    let lines: Vec<_> = runs(graph).par_iter().flat_map_iter(|run| lines_of_run(&graph.sections, run)).collect();
    lines.into_iter().for_each(|(section, line)| graph.sections[section].reshape(line));
}

/// Groups the sections into runs, each section named by the end at which the run leaves it. A main road is one run
/// through every change of its limit or its rules, since a map often gives a hairpin a limit of its own.
fn runs(graph: &SectionGraph) -> Vec<Vec<SectionEnd>> {
    let next = |from: SectionEnd| {
        let &[a, b] = &graph.ends[graph.node_at(from)][..] else { return None };
        let to = if a == from { b } else { a };
        let [own, theirs] = [from, to].map(|end| &graph.sections[end.section]);
        let lanes = |road: &Road| road.lanes_forward + road.lanes_backward;
        let joins =
            own.end_point(from.end).distance(theirs.end_point(to.end)) < 1e-3 && lanes(own.road) == lanes(theirs.road);
        // A SUMO network's corner is a junction, which a bus may swing across. As a bend it could be closed to buses.
        let outward =
            |section: &RoadSection, end: usize| section.line.direction_at([0.0, f64::MAX][end]) * [1.0, -1.0][end];
        let is_corner =
            own.road.given.is_some() && outward(own, from.end).dot(outward(theirs, to.end)) > -CORNER_COSINE;
        (joins && !is_corner && can_be_eased(own.road) && can_be_eased(theirs.road)).then_some(to.other())
    };
    let (mut runs, mut is_taken) = (Vec::new(), vec![false; graph.sections.len()]);
    for section in 0..graph.sections.len() {
        if std::mem::replace(&mut is_taken[section], true) {
            continue;
        }
        let [before, after] = [0, 1].map(|end| {
            let onward = std::iter::successors(next(SectionEnd { section, end }), |&end| next(end));
            onward.take_while(|end| !std::mem::replace(&mut is_taken[end.section], true)).collect::<Vec<_>>()
        });
        let before = before.into_iter().rev().map(SectionEnd::other);
        runs.push(before.chain([SectionEnd { section, end: 1 }]).chain(after).collect());
    }
    runs
}

/// Makes a run drivable as one line, and cuts that line again beside the run's joints.
fn lines_of_run(sections: &[RoadSection], run: &[SectionEnd]) -> Vec<(usize, Polyline)> {
    let alone =
        |end: &SectionEnd| (end.section, drivable_line(sections[end.section].road, &sections[end.section].line));
    if let [only] = run {
        return vec![alone(only)];
    }
    let along_run = |line: Polyline, end: &SectionEnd| if end.end == 1 { line } else { line.reversed() };
    let given: Vec<Polyline> = run.iter().map(|end| along_run(sections[end.section].line.clone(), end)).collect();
    let whole = Polyline::new(given.iter().flat_map(Polyline::points).copied().collect());
    let line = drivable_line(sections[run[0].section].road, &whole);
    let mut cuts_m = vec![0.0];
    for part in &given[..given.len() - 1] {
        // The search is kept short, so that a joint stays on its own leg of a hairpin.
        let from_m = cuts_m[cuts_m.len() - 1];
        let [near_m, far_m] = [0.6, 1.4].map(|share| from_m + share * part.length_m());
        let (near_m, far_m) = (near_m.min(line.length_m()), (far_m + JOINT_SEARCH_M).min(line.length_m()));
        if far_m - near_m < SAME_PLACE_M {
            return run.iter().map(alone).collect();
        }
        cuts_m.push(near_m + line.slice(near_m, far_m).nearest(part.last().truncate()).0);
    }
    cuts_m.push(line.length_m());
    if cuts_m.array_windows().any(|[from_m, to_m]| to_m - from_m < SAME_PLACE_M / 2.0) {
        return run.iter().map(alone).collect();
    }
    let piece =
        |(end, &[from_m, to_m]): (&SectionEnd, &[f64; 2])| (end.section, along_run(line.slice(from_m, to_m), end));
    run.iter().zip(cuts_m.array_windows()).map(piece).collect()
}

/// Opens the bends of a section's line after it has been moved clear of other roads. Easing could move it back.
pub(super) fn reopen_bends(line: Polyline, section: &RoadSection) -> Polyline {
    rounding::open_tight_bends(line, min_radius_m(section.road))
}
