//! The radii that each kind of road has its bends opened to.

use super::section::RoadSection;
use super::{bend_easing, rounding};
use crate::geom::Polyline;

/// Every bend is opened until its inner kerb has at least this radius.
const MIN_KERB_RADIUS_M: f64 = 4.5;
/// A map's main roads are eased further where they can be, so that a bus can pass another on their widened lanes.
const MAIN_KERB_RADIUS_M: f64 = 8.5;
/// A section that is shorter than this has no room to ease a bend without running into the junctions at its ends.
const MIN_EASED_SECTION_M: f64 = 75.0;

/// The least radius that a section's centre line must have, and the radius that it is wanted to have.
fn min_bend_radii_m(section: &RoadSection) -> [f64; 2] {
    let road = section.road;
    let is_eased = road.is_mapped_main_road()
        && !road.roundabout
        && road.lanes_forward + road.lanes_backward > 1
        && section.line.length_m() >= MIN_EASED_SECTION_M;
    [MIN_KERB_RADIUS_M, if is_eased { MAIN_KERB_RADIUS_M } else { MIN_KERB_RADIUS_M }]
        .map(|kerb_m| road.half_width_m() + kerb_m)
}

/// Rounds, eases and opens the bends of a section as its source gave it.
pub(super) fn drivable_line(section: &RoadSection) -> Polyline {
    let [least_m, wanted_m] = min_bend_radii_m(section);
    let line =
        if section.is_mapped() { rounding::round_corners(&section.line, wanted_m) } else { section.line.clone() };
    let eased = if wanted_m > least_m { bend_easing::ease_bends(line, wanted_m) } else { line };
    rounding::open_tight_bends(eased, least_m)
}

/// Opens the bends of a section's line after it has been moved clear of other roads. Easing could move it back.
pub(super) fn reopen_bends(line: Polyline, section: &RoadSection) -> Polyline {
    rounding::open_tight_bends(line, min_bend_radii_m(section)[0])
}
