//! Lays a paved surface over the land, in triangles that are small enough to follow it.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};

use crate::geom::{Aabb, Mesh, Surface, subtract_rings, triangulate};
use crate::terrain::Ground;

const MAX_EDGE_M: f32 = 4.5;
/// A road that is further than this above or below a surface does not cut it.
const SAME_LEVEL_M: f64 = 4.0;

/// The parts of a polygon that lie more than a margin from the roads at its own heights.
pub(super) fn clear_of_roads(
    plan: &[Vec<DVec2>],
    ground: &Ground,
    margin_m: f64,
    heights_m: Range<f64>,
) -> Vec<Vec<Vec<DVec2>>> {
    let (area, heights_m) =
        (Aabb::from_points(plan[0].iter().copied()), heights_m.start - SAME_LEVEL_M..heights_m.end + SAME_LEVEL_M);
    subtract_rings(plan, &ground.carriageway_outlines(area, margin_m, heights_m))
}

/// Covers a polygon with holes. `place` gives the position of a point of the surface, relative to `origin`.
pub(super) fn add_draped_plan(
    mesh: &mut Mesh,
    plan: &[Vec<DVec2>],
    surface: Surface,
    (origin, place): (DVec3, impl Fn(DVec2) -> Vec3),
) {
    let on_ground = |point: Vec3| place(origin.truncate() + point.truncate().as_dvec2());
    triangulate(plan, &place).into_iter().for_each(|triangle| add_draped(mesh, triangle, surface, &on_ground));
}

/// Adds a triangle, and halves its edges until they are short enough. Whether an edge is halved depends on its length
/// alone, so the triangles on its two sides never part.
fn add_draped(mesh: &mut Mesh, mut corners: [Vec3; 3], surface: Surface, on_ground: &impl Fn(Vec3) -> Vec3) {
    let length_m = |from: usize| corners[from].truncate().distance(corners[(from + 1) % 3].truncate());
    let longest = (0..3).max_by(|&a, &b| length_m(a).total_cmp(&length_m(b)));
    let Some(from) = longest.filter(|&from| length_m(from) > MAX_EDGE_M) else {
        // The normal of a sliver may point anywhere, so the whole surface is lit as if it were level.
        let indices = corners.map(|corner| mesh.vertex(corner, Vec3::Z, surface));
        return mesh.indices.extend(indices);
    };
    corners.rotate_left(from);
    let ([a, b, c], middle) = (corners, on_ground(corners[0].midpoint(corners[1])));
    [[a, middle, c], [middle, b, c]].into_iter().for_each(|half| add_draped(mesh, half, surface, on_ground));
}
