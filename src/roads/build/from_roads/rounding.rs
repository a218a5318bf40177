//! Makes a centre line drivable: rounds its corners, and opens bends that are too tight for a car.

use glam::DVec3;

use crate::geom::{Hermite, Polyline, catmull_rom};

/// A rounded corner may cut this far inside the mapped corner, unless it must cut more to be drivable.
const CORNER_CUT_M: f64 = 1.0;
/// The spacing of points on a rounded corner. It is finer than a link's sampling, or the link's curvature would have
/// spikes.
const ARC_SPACING_M: f64 = 0.5;
/// The furthest that the sampled points of a rounded corner may stray from its true arc.
const ARC_ERROR_M: f64 = 0.002;
/// The point spacings at which a tight bend is relaxed. The coarse pass comes first, since it opens a hairpin much
/// faster.
const RELAX_SPACINGS_M: [f64; 2] = [4.0, 2.0];
/// Relaxing a tight bend may move the line within this many minimum radii of the bend.
const RELAX_REACH_RADII: f64 = 6.0;
const RELAX_ROUNDS: usize = 60;
const PASSES_PER_ROUND: usize = 12;
/// The fraction of a correction that moves a bend's middle point inward, while relaxing may still shorten the line.
/// This cuts the corner, and alone would draw a hairpin back without end.
const CORNER_CUTTING_FRACTION: f64 = 2.0 / 3.0;
/// The smaller inward fraction that is used once the line may shorten no more. It makes the bend swell outward.
const LOOP_FORMING_FRACTION: f64 = 0.58;
/// Relaxing a bend that is not a hairpin may shorten the line by this much.
const MAX_SHORTENING_M: f64 = 4.0;
/// The length that a hairpin must gain to open into a loop whose tip stays where it was.
const HAIRPIN_LOOP_M: f64 = 10.0;

/// Replaces each corner of a mapped line with an arc, of at least `min_radius_m` where there is room.
pub(super) fn round_corners(line: &Polyline, min_radius_m: f64) -> Polyline {
    let (points, at_m) = (line.points(), line.distances_m());
    let last = points.len() - 1;
    let turns: Vec<f64> = (0..=last)
        .map(|index| match index {
            _ if index == 0 || index == last => 0.0,
            _ => (points[index] - points[index - 1])
                .truncate()
                .angle_to((points[index + 1] - points[index]).truncate())
                .abs(),
        })
        .collect();
    let mut rounded = vec![points[0]];
    for index in 1..last {
        let turn = turns[index].clamp(1e-4, 3.0);
        let lever = (turn / 2.0).tan();
        // Neighbouring corners divide the segment between them so that both get the same radius.
        let fraction =
            |other: usize| (at_m[other] - at_m[index]).abs() * lever / (lever + (turns[other].min(3.0) / 2.0).tan());
        let wanted_m = (CORNER_CUT_M / (turn / 4.0).tan()).max(min_radius_m * lever);
        let reach_m = wanted_m.min(fraction(index - 1)).min(fraction(index + 1)).min(60.0);
        if turn < 2e-3 {
            rounded.push(points[index]);
            continue;
        }
        let [from, to] = [index - 1, index + 1]
            .map(|other| points[index].lerp(points[other], 0.98 * reach_m / (at_m[other] - at_m[index]).abs()));
        let [heading_in, heading_out] =
            [points[index] - from, to - points[index]].map(|span| span.truncate().normalize_or_zero());
        let spacing_m = (8.0 * ARC_ERROR_M * reach_m / lever).sqrt().max(ARC_SPACING_M);
        rounded.extend(
            Hermite::between(from, heading_in, to, heading_out, Hermite::circular_scale(turn)).points(spacing_m),
        );
    }
    rounded.push(points[last]);
    Polyline::new(rounded)
}

/// Opens every bend to at least `min_radius_m`, and keeps the line's ends in place. A hairpin opens into a loop, as
/// real hairpins do.
pub(super) fn open_tight_bends(line: Polyline, min_radius_m: f64) -> Polyline {
    replace_tight_stretches(line, min_radius_m, |stretch| relax_bend(stretch, min_radius_m))
}

/// Replaces each stretch of a line that lies round bends tighter than `min_radius_m`.
fn replace_tight_stretches(line: Polyline, min_radius_m: f64, replace: impl Fn(Polyline) -> Polyline) -> Polyline {
    let reach_m = RELAX_REACH_RADII * min_radius_m;
    let mut stretches: Vec<[f64; 2]> = Vec::new();
    for index in (1..line.points().len() - 1).filter(|&index| is_too_tight(line.curvature(index), min_radius_m)) {
        let along_m = line.distances_m()[index];
        let stretch = [(along_m - reach_m).max(0.0), (along_m + reach_m).min(line.length_m())];
        match stretches.last_mut() {
            Some(last) if last[1] + 1.0 >= stretch[0] => last[1] = stretch[1],
            _ => stretches.push(stretch),
        }
    }
    if stretches.is_empty() {
        return line;
    }
    let (mut points, mut done_m) = (Vec::new(), 0.0);
    for [from_m, to_m] in stretches {
        points.extend(line.slice(done_m, from_m).points());
        points.extend(replace(line.slice(from_m, to_m)).points());
        done_m = to_m;
    }
    points.extend(line.slice(done_m, line.length_m()).points());
    Polyline::new(points)
}

fn is_too_tight(curvature: f64, min_radius_m: f64) -> bool {
    curvature.abs() * min_radius_m > 1.05
}

/// Moves the points of a stretch of line, round by round, until no bend in the stretch is too tight.
fn relax_bend(mut line: Polyline, min_radius_m: f64) -> Polyline {
    let is_hairpin = line.direction_at(0.0).dot(line.direction_at(line.length_m())) < -0.5;
    let least_length_m = line.length_m() + if is_hairpin { HAIRPIN_LOOP_M } else { -MAX_SHORTENING_M };
    for spacing_m in RELAX_SPACINGS_M.into_iter().skip(usize::from(line.peak_curvature() * min_radius_m < 2.0)) {
        for _ in 0..RELAX_ROUNDS {
            let even = line.resampled(spacing_m);
            if !is_too_tight(even.peak_curvature(), min_radius_m) {
                line = Polyline::new(catmull_rom(even.points(), false, ARC_SPACING_M));
                break;
            }
            let inward_fraction =
                if line.length_m() < least_length_m { LOOP_FORMING_FRACTION } else { CORNER_CUTTING_FRACTION };
            let mut points = even.points().to_vec();
            (0..PASSES_PER_ROUND).for_each(|_| straighten(&mut points, min_radius_m, inward_fraction));
            line = Polyline::new(catmull_rom(Polyline::new(points).points(), false, ARC_SPACING_M));
        }
    }
    line
}

/// Wherever three consecutive points bend too much, moves the middle point inward and its neighbours outward.
fn straighten(points: &mut [DVec3], min_radius_m: f64, inward_fraction: f64) {
    let last = points.len() - 1;
    for index in 1..last {
        let [before, here, after] = [index - 1, index, index + 1].map(|at| points[at].truncate());
        let sag = before.midpoint(after) - here;
        let allowed_m = 0.9 * before.distance(here) * here.distance(after) / (2.0 * min_radius_m);
        if sag.length_squared() > allowed_m * allowed_m {
            let excess = (sag * (1.0 - allowed_m / sag.length())).extend(0.0);
            points[index] += excess * inward_fraction;
            for neighbour in [index - 1, index + 1].into_iter().filter(|&at| at != 0 && at != last) {
                points[neighbour] -= excess * (1.0 - inward_fraction);
            }
        }
    }
}
