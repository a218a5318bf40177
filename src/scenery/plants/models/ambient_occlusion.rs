//! Bakes ambient occlusion into a plant's vertices, by marching rays through a coarse grid of the plant's surface area.

use glam::{IVec3, Vec2, Vec3};

use super::GOLDEN_ANGLE_RAD;
use super::model::PlantModel;
use crate::geom::Aabb;

const GRID_SIDE_CELLS: i32 = 14;
const RAYS: usize = 8;
/// The fraction of a triangle's area that stops a ray. It is low because cards are partly holes and face every way.
const OPACITY: f32 = 0.24;
/// The least light that a vertex gets. Light scatters from leaf to leaf, so even the heart of a crown has some.
const MIN_LIGHT: f32 = 0.22;

/// Darkens both models by the foliage of the full model, and writes each vertex's level of detail.
pub(super) fn bake(models: &mut [PlantModel; 2]) {
    let Aabb { min, max } = Aabb::from_points(models[0].vertices.iter().map(|vertex| vertex.position));
    let cell = (max - min).max_element() * 1.01 / GRID_SIDE_CELLS as f32;
    let index = |point: Vec3| {
        let at = (point - min) / cell;
        let is_inside = at.min_element() >= 0.0 && at.max_element() < GRID_SIDE_CELLS as f32;
        is_inside.then(|| at.as_ivec3().dot(IVec3::new(1, GRID_SIDE_CELLS, GRID_SIDE_CELLS * GRID_SIDE_CELLS)) as usize)
    };
    let mut optical_depths = vec![0.0; GRID_SIDE_CELLS.pow(3) as usize];
    for triangle in models[0].indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| models[0].vertices[index as usize].position);
        let depth = (b - a).cross(c - a).length() / 2.0 * OPACITY / (cell * cell);
        let quarters = [a, b, c].map(|corner| (a + b + c + corner * 3.0) / 6.0);
        quarters.into_iter().filter_map(index).for_each(|at| optical_depths[at] += depth / 3.0);
    }
    let rays: [Vec3; RAYS] = std::array::from_fn(|ray| {
        let up = 1.0 - 1.1 * (ray as f32 + 0.5) / RAYS as f32;
        (Vec2::from_angle(ray as f32 * GOLDEN_ANGLE_RAD) * (1.0 - up * up).sqrt()).extend(up) * cell
    });
    for (level, model) in (0..).zip(models) {
        for vertex in &mut model.vertices {
            // Rays start further inside a simplified model, because the corners of its cards stick out of the crown.
            let start = vertex.position + vertex.normal() * cell * if level == 0 { 0.3 } else { -0.5 };
            let transmittance = |ray: &Vec3| {
                let cells = (1..GRID_SIDE_CELLS).filter_map(|step| index(start + *ray * step as f32));
                (-cells.map(|at| optical_depths[at]).sum::<f32>()).exp()
            };
            let open = (rays.iter().map(transmittance).sum::<f32>() / RAYS as f32 * 1.15).min(1.0);
            vertex.light = (f32::from(vertex.light) * (MIN_LIGHT + (1.0 - MIN_LIGHT) * open)) as u8;
            vertex.level = level;
        }
    }
}
