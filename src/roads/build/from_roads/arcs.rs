//! Draws the curves inside a junction: connections between lanes, turning circles and kerbs.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use crate::geom::{Hermite, Polyline, dubins_path};
use crate::roads::network::Arm;
use crate::roads::{EnvelopeSize, RoadClass, Side, Turn};

pub(super) const ARC_SPACING_M: f64 = 0.5;
const KERB_SPACING_M: f64 = 1.0;
/// The radius on which a bus swings wide. It leaves some steering lock to spare for the changes of direction.
const WIDE_SWING_RADIUS_M: f64 = 5.8;
/// The furthest that a wide swing may lie from the path of a car.
const MAX_SWING_M: f64 = 5.0;

/// The dimensions of a dead end's turning circle.
#[derive(Clone, Copy)]
pub(super) struct TurningCircle {
    /// The radius of the path that a rear axle follows.
    pub radius_m: f64,
    /// The distance from that path to the kerb, which leaves room for the nose to swing.
    pub kerb_margin_m: f64,
    /// The largest envelope that may use the circle.
    pub largest: EnvelopeSize,
}

impl TurningCircle {
    pub(super) const FOR_CARS: Self = Self { radius_m: 5.5, kerb_margin_m: 2.5, largest: EnvelopeSize::Light };
    const FOR_BUSES: Self = Self { radius_m: 8.0, kerb_margin_m: 4.0, largest: EnvelopeSize::Heavy };

    pub(super) fn at_end_of(class: RoadClass) -> Self {
        if class >= RoadClass::Secondary { Self::FOR_BUSES } else { Self::FOR_CARS }
    }
}

/// One end of a curve: a position and a unit direction of travel.
pub(super) type PathEnd = (DVec3, DVec2);

/// Draws the gentlest simple curve between two ends: a Hermite arc, or a straight run with a circular arc.
pub(super) fn joining_curve((from, heading_in): PathEnd, (to, heading_out): PathEnd, spacing_m: f64) -> Polyline {
    let turn_rad = heading_in.angle_to(heading_out).abs();
    let scale = Turn::between(heading_in, heading_out).arc_scale(turn_rad);
    let arc = |from: DVec3, to: DVec3| Hermite::between(from, heading_in, to, heading_out, scale).points(spacing_m);
    let direct = Polyline::new(arc(from, to).collect());
    // If the two headings' lines cross, the longer leg can run straight and leave a circular arc to do the turning.
    let (chord, sine) = ((to - from).truncate(), heading_in.perp_dot(heading_out));
    let (leg_in_m, leg_out_m) = (chord.perp_dot(heading_out) / sine, heading_in.perp_dot(chord) / sine);
    let leg_m = leg_in_m.min(leg_out_m);
    if sine.abs() < 0.05 || leg_m < 0.1 {
        return direct;
    }
    let bend =
        arc(from + (heading_in * (leg_in_m - leg_m)).extend(0.0), to - (heading_out * (leg_out_m - leg_m)).extend(0.0));
    let circular = Polyline::new(std::iter::once(from).chain(bend).chain([to]).collect());
    if (turn_rad / 2.0).tan() / leg_m < direct.peak_curvature() { circular } else { direct }
}

/// Draws the shortest path between two ends that turns on no smaller radius than `radius_m`.
pub(super) fn dubins_curve((from, heading_in): PathEnd, (to, heading_out): PathEnd, radius_m: f64) -> Polyline {
    let points = dubins_path((from.truncate(), heading_in), (to.truncate(), heading_out), radius_m, ARC_SPACING_M);
    let height_m = |rank: usize| from.z + (to.z - from.z) * rank as f64 / (points.len() - 1) as f64;
    Polyline::new(points.iter().enumerate().map(|(rank, point)| point.extend(height_m(rank))).collect())
}

/// Draws the path on which a bus takes a turn that is too `tight` for it, by swinging wide before and after. There is
/// none if the bus would have to stray far from the turn.
pub(super) fn wide_swing_curve(from: PathEnd, to: PathEnd, tight: &Polyline) -> Option<Polyline> {
    let line = dubins_curve(from, to, WIDE_SWING_RADIUS_M);
    line.points().iter().all(|point| tight.nearest(point.truncate()).1 < MAX_SWING_M).then_some(line)
}

fn circle(centre: DVec3, radius_m: f64, from_rad: f64, sweep_rad: f64) -> impl Iterator<Item = DVec3> {
    let steps = ((sweep_rad.abs() * radius_m / ARC_SPACING_M).ceil() as usize).max(1);
    (0..=steps).map(move |step| {
        centre + (DVec2::from_angle(from_rad + sweep_rad * step as f64 / steps as f64) * radius_m).extend(0.0)
    })
}

/// Draws a bulb-shaped loop at an arm's mouth, counter-clockwise, and returns its points and its centre.
///
/// The loop starts and ends `half_gap_m` either side of the mouth. It swings out on a reverse curve of radius
/// `flare_m`, goes round a circle of `radius_m`, and swings back.
fn turning_bulb(arm: &Arm, half_gap_m: f64, flare_m: f64, radius_m: f64) -> (Vec<DVec3>, DVec3) {
    let ahead = -arm.outward;
    let flare_rad = ((half_gap_m + flare_m) / (flare_m + radius_m)).min(1.0).acos();
    let centre = arm.mouth + (ahead * (flare_m + radius_m) * flare_rad.sin()).extend(0.0);
    let beside = |side: f64| arm.mouth + (ahead.perp() * side * (half_gap_m + flare_m)).extend(0.0);
    let left_rad = ahead.perp().to_angle();
    let points = circle(beside(-1.0), flare_m, left_rad, -flare_rad)
        .chain(circle(centre, radius_m, left_rad - PI - flare_rad, PI + 2.0 * flare_rad))
        .chain(circle(beside(1.0), flare_m, left_rad + PI + flare_rad - TAU, -flare_rad));
    (points.collect(), centre)
}

/// Draws the U-turn between two lanes at a dead end.
pub(super) fn u_turn_curve(arm: &Arm, from: PathEnd, to: PathEnd, drive_on: Side, radius_m: f64) -> Polyline {
    let half_gap_m = from.0.distance(to.0) / 2.0;
    let between = Arm { mouth: from.0.midpoint(to.0), ..arm.clone() };
    let (mut points, _) = turning_bulb(&between, half_gap_m, radius_m, radius_m.max(half_gap_m));
    if drive_on == Side::Left {
        points.reverse();
    }
    Polyline::new(points)
}

/// Draws the kerb round a dead end's turning circle. Returns the kerb and the circle's centre.
pub(super) fn turning_circle(arm: &Arm, circle: TurningCircle) -> (Vec<DVec3>, DVec3) {
    let radius_m = circle.radius_m.max(arm.half_width_m) + circle.kerb_margin_m;
    let (points, centre) = turning_bulb(arm, arm.half_width_m, circle.radius_m - 1.75, radius_m);
    (Polyline::new(points).even_points(KERB_SPACING_M).collect(), centre)
}

/// Draws a junction's kerbs, each from one arm's left corner to the next arm's right corner.
pub(super) fn kerbs(arms: &[Arm]) -> Vec<Vec<DVec3>> {
    let corner = |arm: &Arm, side: f64| arm.mouth + (arm.outward.perp() * side * arm.half_width_m).extend(0.0);
    let kerb = |(arm, next): (&Arm, &Arm)| {
        let (from, to) = (corner(arm, 1.0), corner(next, -1.0));
        let line = joining_curve((from, -arm.outward), (to, next.outward), KERB_SPACING_M);
        if line.peak_curvature() < 1e-6 { vec![from, to] } else { line.points().to_vec() }
    };
    arms.iter().zip(arms.iter().cycle().skip(1)).map(kerb).collect()
}
