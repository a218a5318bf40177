//! Gives a single-track road its passing places.
//!
//! The road is cut into links. Each is two lanes wide at both ends, so its junctions are those of any two-way street,
//! and its lanes converge on the centre line in between. The traffic lets one direction at a time onto that part.

use std::f64::consts::PI;

use super::section::{RoadSection, cut_at_new_nodes};
use crate::geom::Polyline;
use crate::roads::NodeSign;

/// The greatest distance between passing places, which is about as far as a driver can see that the road is clear.
const MAX_SPACING_M: f64 = 220.0;
/// A passing place may move by this many steps either way, to find a straighter piece of road.
const SEARCH_STEPS: i32 = 3;
const SEARCH_STEP_M: f64 = 8.0;
/// The length beside a cut in which two vehicles can pass. It holds a lorry or two cars.
const PASSING_LENGTH_M: f64 = 16.0;
/// A passing place is this long at a junction or a dead end, where the stop line takes up some of it.
const JUNCTION_PASSING_LENGTH_M: f64 = 28.0;
/// A link that has less than this length for passing at its two ends together has no passing places.
const MIN_PASSING_LENGTHS_M: f64 = 20.0;
/// The length over which the two lanes converge.
const TAPER_RANGE_M: [f64; 2] = [10.0, 18.0];
/// The least length between the two tapers.
const MIN_NARROW_M: f64 = 4.0;
/// A taper adds to the curvature of a bend. Beyond this sum a bus could not steer it, and the lanes stay apart.
const MAX_CURVATURE_PER_M: f64 = 0.14;
/// Samples must lie this close together to follow a taper.
pub(super) const TAPER_SPACING_M: f64 = 1.5;

/// Cuts every long single-track section at evenly spaced new nodes, each of which becomes a passing place.
pub(super) fn cut_at_passing_places(sections: &mut Vec<RoadSection>, node_signs: &mut Vec<Option<NodeSign>>) {
    for index in 0..sections.len() {
        if sections[index].road.single_track_width_m.is_none() {
            continue;
        }
        let (line, length_m) = (&sections[index].line, sections[index].line.length_m());
        let count = (length_m / MAX_SPACING_M).ceil() as usize;
        let cuts_m: Vec<f64> =
            (1..count).map(|rank| straightest_near_m(line, length_m * rank as f64 / count as f64)).collect();
        cut_at_new_nodes(sections, node_signs, index, &cuts_m);
    }
}

fn straightest_near_m(line: &Polyline, wanted_m: f64) -> f64 {
    let cost = |along_m: &f64| {
        let [before, at, after] = [-1.0, 0.0, 1.0].map(|side| line.direction_at(along_m + side * PASSING_LENGTH_M));
        before.angle_to(at).abs() + at.angle_to(after).abs() + 1e-3 * (along_m - wanted_m).abs()
    };
    let places_m = (-SEARCH_STEPS..=SEARCH_STEPS).map(|step| wanted_m + SEARCH_STEP_M * f64::from(step));
    places_m.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(wanted_m)
}

/// How the two lanes of one single-track link converge.
pub(super) struct SingleTrackProfile {
    /// For each point of the centre line, 1 where the lanes lie side by side and 0 where they coincide.
    pub separation: Vec<f64>,
    /// The length at each end in which vehicles may pass. It is zero on a link that is too short for that.
    pub passing_lengths_m: [f64; 2],
}

impl SingleTrackProfile {
    /// `is_at_junction` says for each end of the link whether more happens there than the road going on.
    pub(super) fn new(centre: &Polyline, lane_widths_m: &[f32], is_at_junction: [bool; 2]) -> Self {
        let (length_m, along_m) = (centre.length_m(), centre.distances_m());
        let wanted_m = is_at_junction.map(|is_at| if is_at { JUNCTION_PASSING_LENGTH_M } else { PASSING_LENGTH_M });
        let room_m = length_m - MIN_NARROW_M - 2.0 * TAPER_RANGE_M[0];
        if room_m < MIN_PASSING_LENGTHS_M {
            return Self { separation: vec![1.0; along_m.len()], passing_lengths_m: [0.0; 2] };
        }
        let both_m = wanted_m[0] + wanted_m[1];
        let passing_lengths_m = wanted_m.map(|wanted_m| wanted_m * (room_m / both_m).min(1.0));
        let taper_m = (TAPER_RANGE_M[0] + (room_m - both_m) / 4.0).clamp(TAPER_RANGE_M[0], TAPER_RANGE_M[1]);
        let taper_share = |at: usize| {
            (along_m[at] - passing_lengths_m[0]).min(length_m - along_m[at] - passing_lengths_m[1]) / taper_m
        };
        let can_be_steered = (0..along_m.len()).filter(|&at| (0.0..=1.0).contains(&taper_share(at))).all(|at| {
            let of_taper = f64::from(lane_widths_m[at]) / 4.0 * (PI / taper_m).powi(2);
            centre.curvature(at).abs() + of_taper < MAX_CURVATURE_PER_M
        });
        let separation =
            |at: usize| if can_be_steered { 0.5 + 0.5 * (PI * taper_share(at).clamp(0.0, 1.0)).cos() } else { 1.0 };
        Self { separation: (0..along_m.len()).map(separation).collect(), passing_lengths_m }
    }
}
