//! Lists the corridors of a network: the strips of ground that the land is cut and filled to meet.

use glam::DVec3;

use super::Side;
use super::network::{JunctionKind, LinkSide, Network};
use super::streetside::cross_section::{KerbPoint, corner_sides, lane_edge_point, shifted};
use crate::geom::{Corridor, Polyline, Support};

/// The spacing of the spokes that level a wide junction. The land is level for 3 m each side of a corridor, so they
/// leave no gap.
const SPOKE_SPACING_M: f64 = 6.0;
/// A kerb nearer to the junction's centre than this needs no spokes, since the strips along the arms and kerbs cover
/// it.
const SPOKES_BEYOND_M: f64 = 10.0;

/// The corridors along every real link and over every junction's surface.
pub(crate) fn corridors(network: &Network) -> Vec<Corridor> {
    let mut corridors = Vec::new();
    for (_, link) in network.real_links() {
        let points = link.centre.points();
        let support = |segment: usize| link.segment_support(segment);
        let mut start = 0;
        for end in 1..points.len() {
            if end + 1 == points.len() || support(end) != support(start) {
                let half_width_m = (start..=end).map(|index| link.half_width_m(index)).fold(0.0, f64::max);
                let [left_m, right_m] = link.sides.each_ref().map(LinkSide::widening_m);
                let middle = |at: usize| shifted(points[at], link.centre.tangent(at).perp(), (left_m - right_m) / 2.0);
                corridors.push(Corridor {
                    points: (start..=end).map(middle).collect(),
                    half_width_m: half_width_m + left_m.midpoint(right_m),
                    support: support(start),
                });
                start = end;
            }
        }
        for side in Side::BOTH.into_iter().filter(|&side| !link.side(side).is_widened) {
            let Some(spaces_m) = &link.side(side).parking_m else { continue };
            let half_width_m = LinkSide::BAY_DEPTH_M / 2.0;
            let middle = |edge: KerbPoint| shifted(edge.position, edge.outward, half_width_m);
            let beside = link.point_index_at(spaces_m.start).saturating_sub(1)
                ..=(link.point_index_at(spaces_m.end) + 1).min(points.len() - 1);
            let points = beside.map(|at| middle(lane_edge_point(link, at, side))).collect();
            corridors.push(Corridor { points, half_width_m, support: Support::Ground });
        }
    }
    for junction in network.junctions.iter().filter(|junction| network.has_surface(junction)) {
        let mut claim = |points: Vec<DVec3>, half_width_m: f64| {
            corridors.push(Corridor { points, half_width_m, support: junction.support });
        };
        for (index, (arm, kerb)) in junction.arms.iter().zip(&junction.kerbs).enumerate() {
            // The strip stops short of the arm's mouth, which keeps the strip's round end off the link's slope.
            let inner = arm.mouth.move_towards(junction.centre, arm.half_width_m);
            let from_mouth_m = arm.mouth.distance(junction.centre);
            if from_mouth_m > arm.half_width_m + 0.1 {
                let turning_circle = junction.kind == JunctionKind::DeadEnd;
                let kerb_m = kerb[kerb.len() / 2].distance(junction.centre);
                claim(vec![junction.centre, inner], if turning_circle { kerb_m } else { arm.half_width_m });
            }
            let sides = corner_sides(network, [arm, &junction.arms[(index + 1) % junction.arms.len()]]);
            claim(kerb.clone(), sides.map(|(link, side)| link.side(side).widening_m()).into_iter().fold(0.5, f64::max));
            // Spokes from the centre to the kerb level the parts of a wide junction that the arms' strips miss.
            let rim = Polyline::new(kerb.clone());
            for point in rim.even_points(SPOKE_SPACING_M).filter(|at| at.distance(junction.centre) > SPOKES_BEYOND_M) {
                claim(vec![junction.centre, point.move_towards(junction.centre, 3.0)], 0.5);
            }
        }
    }
    corridors
}
