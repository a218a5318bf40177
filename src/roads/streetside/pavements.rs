//! Lays out the walkways along links and round the corners of junctions, clear of every vehicle.

use glam::DVec3;

use super::cross_section::{
    CROSSING_INSET_M, JunctionCorner, KERB_HEIGHT_M, KerbPoint, PAVEMENT_WIDTH_M, corner_sides, end_of, has_walkway,
    is_corner_paved, kerb_point, shifted,
};
use super::vehicle_space::VehicleSpace;
use super::walkway::{PERSON_RADIUS_M, WalkNodeId, WalkPoint, Walkway};
use crate::geom::Support;
use crate::roads::network::{Junction, LinkId};
use crate::roads::{Network, Side};

/// People's centres keep this far from the kerb, which leaves room for poles and for an overhanging vehicle.
const KERB_MARGIN_M: f64 = 0.7;
/// A person's centre keeps this far from anything that a vehicle can cover.
pub(super) const VEHICLE_MARGIN_M: f64 = PERSON_RADIUS_M as f64 + 0.05;
/// A pavement that leaves people's centres less than this to either side is too narrow to walk.
const MIN_HALF_WIDTH_M: f64 = 0.15;
const CORNER_SPACING_M: f64 = 1.0;
/// Points are dropped from a walkway while that changes it by less than this, and leaves no longer a segment than this.
const SIMPLIFY_TOLERANCE_M: f64 = 0.03;
const MAX_SEGMENT_M: f64 = 24.0;

/// The place on a corner at which a link's pavement ends, and at which its arm can be crossed.
#[derive(Clone, Copy)]
pub(super) struct CornerEnd {
    pub node: WalkNodeId,
    pub point: WalkPoint,
    /// The top of the kerb in front of `point`.
    pub kerb: DVec3,
}

/// The walkways round a junction's corners, and the ends of those corners on each arm's left and right.
pub(super) fn lay_corners(
    network: &Network,
    space: &VehicleSpace,
    junction: &Junction,
) -> (Vec<Walkway>, Vec<[Option<CornerEnd>; 2]>) {
    let (mut walkways, mut arm_ends) = (Vec::new(), vec![[None; 2]; junction.arms.len()]);

    for (index, corner) in JunctionCorner::all(network, junction).enumerate() {
        let sides = corner_sides(network, corner.arms);
        let is_paved = is_corner_paved(sides, |link, side| has_walkway(network, link, side))
            && !sides.iter().any(|(link, _)| link.is_stub);
        if junction.support == Support::Tunnel || !is_paved || corner.line.points().len() < 2 {
            continue;
        }
        let inset_m = CROSSING_INSET_M.min(0.45 * corner.line.length_m());
        let length_m = corner.line.length_m() - 2.0 * inset_m;
        let steps = (length_m / CORNER_SPACING_M).ceil().max(1.0);
        let kerbs: Vec<KerbPoint> =
            (0..=steps as u32).map(|step| corner.point_at(inset_m + length_m * f64::from(step) / steps)).collect();
        let points: Vec<Option<WalkPoint>> = kerbs.iter().map(|kerb| fit_pavement(space, kerb)).collect();
        let nodes = [0, 1]
            .map(|end| WalkNodeId::beside(corner.arms[end].link, end_of(network, corner.arms[end]), sides[end].1));
        for (end, at) in [0, kerbs.len() - 1].into_iter().enumerate() {
            let kerb = kerbs[at].position + DVec3::Z * KERB_HEIGHT_M;
            arm_ends[(index + end) % junction.arms.len()][end] =
                points[at].map(|point| CornerEnd { node: nodes[end], point, kerb });
        }
        walkways.extend(unbroken_runs(&points, nodes.map(Some)));
    }
    (walkways, arm_ends)
}

/// The walkways on both sides of a link. `corner_point` gives the point of each node that a corner has reached.
pub(super) fn lay_link(
    network: &Network,
    space: &VehicleSpace,
    id: LinkId,
    corner_point: impl Fn(WalkNodeId) -> Option<WalkPoint>,
) -> Vec<Walkway> {
    let (link, mut walkways) = (&network.links[id], Vec::new());
    for side in Side::BOTH.into_iter().filter(|&side| !link.is_stub && has_walkway(network, link, side)) {
        let nodes = [0, 1].map(|end| WalkNodeId::beside(id, end, side));
        let is_in_open = |at: usize| {
            link.support[at.saturating_sub(1)..link.support.len().min(at + 2)].iter().all(|it| *it != Support::Tunnel)
        };
        let beside = (0..link.support.len())
            .map(|at| is_in_open(at).then(|| fit_pavement(space, &kerb_point(link, at, side))).flatten());
        let points: Vec<_> =
            [corner_point(nodes[0])].into_iter().chain(beside).chain([corner_point(nodes[1])]).collect();
        walkways.extend(unbroken_runs(&points, nodes.map(Some)));
    }
    walkways
}

/// The widest part of the pavement behind a kerb that no vehicle can reach.
fn fit_pavement(space: &VehicleSpace, kerb: &KerbPoint) -> Option<WalkPoint> {
    let back_m = PAVEMENT_WIDTH_M + kerb.extra_width_m - f64::from(PERSON_RADIUS_M);
    let (middle_m, half_width_m) = (KERB_MARGIN_M.midpoint(back_m), (back_m - KERB_MARGIN_M) / 2.0);
    let moved_by = |shift_m: f64| {
        let position = shifted(kerb.position, kerb.outward, middle_m + shift_m) + DVec3::Z * KERB_HEIGHT_M;
        (position, (half_width_m - shift_m.abs()).min(space.clearance_m(position, None) - VEHICLE_MARGIN_M))
    };
    let mut best = moved_by(0.0);
    let shift_m = ((half_width_m - best.1) / 2.0).min(half_width_m - MIN_HALF_WIDTH_M);
    if shift_m > 0.0 {
        best = [shift_m, -shift_m].map(moved_by).into_iter().fold(best, |a, b| if b.1 > a.1 { b } else { a });
    }
    (best.1 >= MIN_HALF_WIDTH_M).then_some(WalkPoint { position: best.0, half_width_m: best.1 as f32 })
}

/// A walkway for each run of points that has no gap. `nodes` are those at the first and the last of `points`.
pub(super) fn unbroken_runs(
    points: &[Option<WalkPoint>],
    nodes: [Option<WalkNodeId>; 2],
) -> impl Iterator<Item = Walkway> {
    let mut first = 0;
    points.split(Option::is_none).filter_map(move |run| {
        let ends = [nodes[0].filter(|_| first == 0), nodes[1].filter(|_| first + run.len() == points.len())];
        first += run.len() + 1;
        let run: Vec<WalkPoint> = run.iter().flatten().copied().collect();
        (run.len() > 1).then(|| Walkway::new(simplified(&run), ends))
    })
}

fn simplified(points: &[WalkPoint]) -> Vec<WalkPoint> {
    let (mut kept, mut rest) = (vec![points[0]], points);
    while rest.len() > 1 {
        let can_skip_to = |&end: &usize| {
            let length_m = rest[0].position.distance(rest[end].position);
            let is_on_chord = |point: &WalkPoint| {
                let chord = rest[0].lerp(rest[end], rest[0].position.distance(point.position) / length_m);
                let narrowing_m = f64::from((chord.half_width_m - point.half_width_m).abs());
                chord.position.distance(point.position) + narrowing_m < SIMPLIFY_TOLERANCE_M
            };
            length_m < MAX_SEGMENT_M && rest[1..end].iter().all(is_on_chord)
        };
        rest = &rest[(2..rest.len()).take_while(can_skip_to).last().unwrap_or(1)..];
        kept.push(rest[0]);
    }
    kept
}
