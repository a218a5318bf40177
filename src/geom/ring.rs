//! Rings: polygons on the map, given by their corners without the first repeated.

use glam::DVec2;

/// The last runs back to the first corner.
pub(crate) fn edges(ring: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// Negative if it runs clockwise.
pub(crate) fn signed_area_m2(ring: &[DVec2]) -> f64 {
    edges(ring).map(|[from, to]| (from - ring[0]).perp_dot(to - ring[0])).sum::<f64>() / 2.0
}

/// By the parity of the edges that a ray eastward crosses.
pub(crate) fn encloses(ring: &[DVec2], point: DVec2) -> bool {
    let is_crossed = |&[from, to]: &[DVec2; 2]| {
        (from.y > point.y) != (to.y > point.y) && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
    };
    edges(ring).filter(is_crossed).count() % 2 == 1
}

/// The least and the greatest corner of the box round some points. With none, they are the wrong way round.
pub(crate) fn bounds(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    points.into_iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], point| [min.min(point), max.max(point)])
}

/// An anticlockwise octagon round a segment.
pub(crate) fn capsule(from: DVec2, to: DVec2, radius_m: f64) -> [DVec2; 8] {
    let along = (to - from).normalize_or(DVec2::X) * radius_m;
    let end = [(0.38, -1.0), (0.92, -0.4), (0.92, 0.4), (0.38, 1.0)].map(|corner| along.rotate(corner.into()));
    std::array::from_fn(|index| if index < 4 { to + end[index] } else { from - end[index - 4] })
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
