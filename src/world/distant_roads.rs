//! Lifts the endless country's distant roads onto the land. That land is too coarse to be cut down to them, and would
//! bury parts of a mountain road.

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashMap;

use crate::geom::TileKey;
use crate::roads::mesh::RoadSurfaces;

/// For each level of tile, the spacings of the land that it may be drawn on and that is not fully cut.
const UNCUT_SPACINGS_M: [&[f64]; TileKey::ROOT_LEVEL as usize + 1] = [&[], &[], &[], &[], &[32.0], &[32.0, 64.0]];
/// A buried road is lifted this much farther than to the surface, because the land may rise between its vertices.
const OVERSHOOT_SHARE: f64 = 0.5;
const MAX_OVERSHOOT_M: f64 = 4.0;

/// Lifts the roads of a tile of `level`. `height_m` gives the land's height at a point, in a mesh of a given spacing.
pub(super) fn lift_onto_land(roads: &mut RoadSurfaces, origin: DVec3, level: u8, height_m: impl Fn(DVec2, f64) -> f64) {
    let mut samples = FxHashMap::default();
    let mut land_m = |point: DVec2, spacing_m: f64| {
        let (cell, within) = ((point / spacing_m).floor().as_ivec2(), (point / spacing_m).fract_gl());
        // Each quad of the land is divided along its rising diagonal.
        let side = if within.x > within.y { IVec2::X } else { IVec2::Y };
        let [first, middle, last] = [cell, cell + side, cell + 1].map(|corner| {
            *samples
                .entry((corner, spacing_m as u32))
                .or_insert_with(|| height_m(corner.as_dvec2() * spacing_m, spacing_m))
        });
        first + (middle - first) * within.max_element() + (last - middle) * within.min_element()
    };
    for vertex in roads.vertices.iter_mut().filter(|vertex| vertex.is_above_ground()) {
        let at = origin + vertex.position.as_dvec3();
        let depths_m =
            UNCUT_SPACINGS_M[usize::from(level)].iter().map(|&spacing_m| land_m(at.truncate(), spacing_m) - at.z);
        let depth_m = depths_m.fold(0.0, f64::max);
        vertex.position.z += (depth_m + (depth_m * OVERSHOOT_SHARE).min(MAX_OVERSHOOT_M)) as f32;
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use glam::Vec3;

    use super::*;
    use crate::roads::mesh::RoadVertex;

    #[test]
    fn only_buried_roads_in_distant_tiles_are_lifted() {
        let heights_m = |level: u8| {
            let mut roads = RoadSurfaces { vertices: vec![RoadVertex::zeroed(); 2], ..Default::default() };
            (roads.vertices[0].position, roads.vertices[1].position) =
                (Vec3::new(-10.0, 7.0, 0.0), Vec3::new(50.0, 7.0, 0.0));
            lift_onto_land(&mut roads, DVec3::ZERO, level, |point, _| point.x / 2.0);
            [0, 1].map(|index| roads.vertices[index].position.z)
        };
        assert_eq!([heights_m(3), heights_m(5)], [[0.0, 0.0], [0.0, 29.0]]);
    }
}
