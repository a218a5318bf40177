//! Cuts holes in a mesh, for the windows of a vehicle and for the well of its cabin.

use glam::{FloatExt, Vec3, Vec4};

use crate::geom::{Mesh, MeshVertex};

/// Removes the part of the triangles, from `first_index` on, where all four of a vertex's `depths` are positive. The
/// depths are taken to be linear within a triangle.
pub(super) fn cut_hole(mesh: &mut Mesh, first_index: usize, depths: impl Fn(&MeshVertex) -> Vec4) {
    for triangle in mesh.indices.split_off(first_index).as_chunks::<3>().0 {
        let mut rest: Vec<(u32, Vec4)> = triangle.map(|index| (index, depths(&mesh.vertices[index as usize]))).into();
        if rest.iter().fold(Vec4::MIN, |deepest, corner| deepest.max(corner.1)).min_element() <= 0.0 {
            mesh.indices.extend(triangle);
            continue;
        }
        for edge in 0..4 {
            let (mut outside, mut inside) = (Vec::new(), Vec::new());
            for (&(from, near), &(to, far)) in rest.iter().zip(rest.iter().cycle().skip(1)) {
                if near[edge] > 0.0 {
                    inside.push((from, near))
                } else {
                    outside.push(from)
                }
                if (near[edge] > 0.0) != (far[edge] > 0.0) {
                    let (share, crossing) = (near[edge] / (near[edge] - far[edge]), mesh.vertices.len() as u32);
                    mesh.vertices.push(between(mesh.vertices[from as usize], mesh.vertices[to as usize], share));
                    inside.push((crossing, near.lerp(far, share)));
                    outside.push(crossing);
                }
            }
            mesh.indices
                .extend(outside.array_windows().skip(1).flat_map(|&[second, third]| [outside[0], second, third]));
            rest = inside;
        }
    }
}

fn between(from: MeshVertex, to: MeshVertex, share: f32) -> MeshVertex {
    MeshVertex {
        position: Vec3::from(from.position).lerp(to.position.into(), share).into(),
        normal: std::array::from_fn(|part| f32::from(from.normal[part]).lerp(to.normal[part].into(), share) as i8),
        pattern: std::array::from_fn(|part| f32::from(from.pattern[part]).lerp(to.pattern[part].into(), share) as i16),
        ..from
    }
}

#[cfg(test)]
mod tests {
    use glam::{vec3, vec4};

    use super::*;
    use crate::geom::Surface;

    #[test]
    fn a_hole_takes_its_own_area_and_leaves_the_faces_wound_as_they_were() {
        for (right, area_left) in [(3.0, 14.0), (9.0, 13.0)] {
            let (mut mesh, corners) = (Mesh::default(), [(0.0, 0.0), (4.0, 0.0), (4.0, 4.0), (0.0, 4.0)]);
            mesh.face(&corners.map(|(x, y)| vec3(x, y, 0.0)), Surface::matte(0));
            cut_hole(&mut mesh, 0, |&MeshVertex { position: [x, y, _], .. }| {
                vec4(x - 1.0, right - x, y - 2.0, 3.0 - y)
            });
            let corner = |index: u32| Vec3::from(mesh.vertices[index as usize].position);
            let area = |&[a, b, c]: &[u32; 3]| (corner(b) - corner(a)).cross(corner(c) - corner(a)).z / 2.0;
            assert!((mesh.indices.as_chunks().0.iter().map(area).sum::<f32>() - area_left).abs() < 1e-4);
        }
    }
}
