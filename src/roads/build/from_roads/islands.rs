//! Clears the islands of roundabouts, so that the roads which cross a ring end at it.

use glam::DVec2;

use super::section::RoadSection;
use crate::geom::{Polyline, encloses};
use crate::roads::Road;

/// A section that was cut at a ring ends within this distance of the ring's centre line.
const ON_RING_M: f64 = 1.0;

/// Removes the sections that lie wholly inside a ring with an island. A bridge over the ring is not cut by it, and stays.
pub(super) fn clear_islands(sections: &mut Vec<RoadSection>, roads: &[(&Road, Polyline)]) {
    for (_, ring) in roads.iter().filter(|(road, _)| road.has_island) {
        let (outline, bounds) =
            (Vec::from_iter(ring.points().iter().map(|point| point.truncate())), ring.aabb().expanded(ON_RING_M));
        let is_within =
            |point: DVec2| bounds.contains(point) && (encloses(&outline, point) || ring.nearest(point).1 < ON_RING_M);
        sections.retain(|section| {
            section.road.has_island || !section.line.points().iter().all(|point| is_within(point.truncate()))
        });
    }
}
