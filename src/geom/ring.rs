//! Functions on rings. A ring is a polygon on the map, given as its corners without the first corner repeated.

use earcut::Earcut;
use glam::{DVec2, Vec3};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;

use super::Segment;

/// The edges of a ring in order. The last edge runs back to the first corner.
pub(crate) fn ring_edges(ring: &[DVec2]) -> impl Iterator<Item = Segment> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| Segment { from, to })
}

/// The area of a ring, which is negative if the ring runs clockwise.
pub(crate) fn signed_area_m2(ring: &[DVec2]) -> f64 {
    ring_edges(ring).map(|Segment { from, to }| (from - ring[0]).perp_dot(to - ring[0])).sum::<f64>() / 2.0
}

/// Whether a point is inside a ring, by the parity of the edges that an eastward ray from the point crosses.
pub(crate) fn encloses(ring: &[DVec2], point: DVec2) -> bool {
    let is_crossed = |&Segment { from, to }: &Segment| {
        (from.y > point.y) != (to.y > point.y) && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
    };
    ring_edges(ring).filter(is_crossed).count() % 2 == 1
}

pub(crate) fn longest_edge(ring: &[DVec2]) -> Option<Segment> {
    ring_edges(ring).max_by(|a, b| a.vector().length_squared().total_cmp(&b.vector().length_squared()))
}

/// The unit vector along a ring's longest edge.
pub(crate) fn longest_edge_direction(ring: &[DVec2]) -> DVec2 {
    longest_edge(ring).map_or(DVec2::X, |edge| edge.vector().normalize_or(DVec2::X))
}

/// Cuts a polygon with holes into triangles that face up. `place` gives the position in the mesh of each corner.
pub(crate) fn triangulate(plan: &[Vec<DVec2>], place: impl Fn(DVec2) -> Vec3) -> Vec<[Vec3; 3]> {
    let corners: Vec<Vec3> = plan.iter().flatten().map(|&at| place(at)).collect();
    let ring_starts = plan.iter().scan(0, |end, ring| Some(std::mem::replace(end, *end + ring.len() as u32)));
    let (hole_starts, mut indices): (Vec<u32>, Vec<u32>) = (ring_starts.skip(1).collect(), Vec::new());
    let offsets = plan.iter().flatten().map(|&at| (at - plan[0][0]).to_array());
    Earcut::new().earcut(offsets, &hole_starts, &mut indices);
    let triangles = indices.as_chunks::<3>().0.iter().map(|three| three.map(|index| corners[index as usize]));
    triangles.map(|[a, b, c]| if (b - a).cross(c - a).z > 0.0 { [a, b, c] } else { [a, c, b] }).collect()
}

/// An anticlockwise octagon that approximates the area within `radius_m` of a segment.
pub(crate) fn capsule(from: DVec2, to: DVec2, radius_m: f64) -> [DVec2; 8] {
    let along = (to - from).normalize_or(DVec2::X) * radius_m;
    let end = [(0.38, -1.0), (0.92, -0.4), (0.92, 0.4), (0.38, 1.0)].map(|corner| along.rotate(corner.into()));
    std::array::from_fn(|index| if index < 4 { to + end[index] } else { from - end[index - 4] })
}

/// The parts of a polygon that lie outside some rings. Each polygon is its outer ring and then its holes.
pub(crate) fn subtract_rings(polygon: &[Vec<DVec2>], rings: &[impl AsRef<[DVec2]>]) -> Vec<Vec<Vec<DVec2>>> {
    let origin = polygon[0][0];
    let local = |ring: &[DVec2]| ring.iter().map(|&at| (at - origin).to_array()).collect::<Vec<_>>();
    let own: Vec<_> = polygon.iter().map(|ring| local(ring)).collect();
    let others: Vec<_> = rings.iter().map(|ring| local(ring.as_ref())).collect();
    let restored = |ring: &Vec<[f64; 2]>| ring.iter().map(|&at| DVec2::from(at) + origin).collect();
    let parts = own.overlay(&others, OverlayRule::Difference, FillRule::NonZero);
    parts.iter().map(|part| part.iter().map(restored).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_ring_encloses_as_many_square_metres_as_its_area_either_way_round() {
        let far = DVec2::new(4e8, -7e8);
        let corners = [[0.0, 0.0], [9.0, 0.0], [9.0, 7.0], [6.0, 7.0], [6.0, 2.0], [0.0, 2.0]];
        let mut ring = corners.map(|corner| far + DVec2::from(corner));
        for area_m2 in [33.0, -33.0] {
            let middles = (0..144).map(|at| far + DVec2::new(f64::from(at % 12), f64::from(at / 12)) - 0.5);
            assert_eq!((signed_area_m2(&ring), middles.filter(|&at| encloses(&ring, at)).count()), (area_m2, 33));
            ring.reverse();
        }
    }
}
