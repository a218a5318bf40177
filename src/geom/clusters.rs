//! A mesh that is divided into clusters, each of which is culled and given its level of detail by itself.

use std::ops::Range;

use glam::Vec3;

use super::aabb::Aabb;
use super::mesh::{Material, Mesh, MeshVertex};

/// The fragment shaders among which the scenery's triangles are divided, so that a plain wall does not pay for the
/// registers and the branches of a shop. `scenery.wgsl` has an entry point for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SceneryShader {
    Plain,
    Glazing,
    Facade,
    Shop,
}

/// The indices of a cluster's triangles for each [`SceneryShader`], which follow one another.
pub(crate) type IndicesByShader = [Range<u32>; SceneryShader::ALL.len()];

#[derive(Clone, Debug)]
pub(crate) struct MeshCluster {
    pub bounds: Aabb<Vec3>,
    pub full: IndicesByShader,
    /// The indices in the simplified mesh, unless the full triangles serve at any distance.
    pub simplified: Option<IndicesByShader>,
}

#[derive(Debug, Default)]
pub(crate) struct ClusteredMesh {
    pub full: Mesh,
    pub simplified: Mesh,
    pub clusters: Vec<MeshCluster>,
}

impl SceneryShader {
    pub(crate) const ALL: [Self; 4] = [Self::Plain, Self::Glazing, Self::Facade, Self::Shop];

    fn of(vertex: &MeshVertex) -> Self {
        use Material::*;
        let is_any = |materials: &[Material]| materials.iter().any(|&it| it as u8 == vertex.material);
        match () {
            () if is_any(&[Glass, Window]) => Self::Glazing,
            () if is_any(&[Windows, BrickWindows, Balconies, Ribbons]) => Self::Facade,
            () if is_any(&[ShopWindow, ShopFront]) => Self::Shop,
            () => Self::Plain,
        }
    }
}

impl ClusteredMesh {
    /// Makes a cluster of whatever `add` appends to the full and the simplified mesh.
    pub(crate) fn add_cluster(&mut self, add: impl FnOnce(&mut Mesh, &mut Mesh)) {
        let [full, simplified] = [&self.full, &self.simplified].map(|mesh| (mesh.vertices.len(), mesh.indices.len()));
        add(&mut self.full, &mut self.simplified);
        let vertices = self.full.vertices[full.0..].iter().chain(&self.simplified.vertices[simplified.0..]);
        let bounds = Aabb::from_points(vertices.map(|vertex| Vec3::from(vertex.position)));
        if let Some(full) = sort_by_shader(&mut self.full, full.1) {
            self.clusters.push(MeshCluster {
                bounds,
                full,
                simplified: sort_by_shader(&mut self.simplified, simplified.1),
            });
        }
    }
}

/// Sorts a mesh's triangles from an index on. `None` if there are none.
fn sort_by_shader(mesh: &mut Mesh, first: usize) -> Option<IndicesByShader> {
    let mut lists = SceneryShader::ALL.map(|_| Vec::new());
    for triangle in mesh.indices[first..].as_chunks::<3>().0 {
        lists[SceneryShader::of(&mesh.vertices[triangle[0] as usize]) as usize].extend(triangle);
    }
    mesh.indices.truncate(first);
    let ranges = lists.map(|mut list| {
        let start = mesh.indices.len() as u32;
        mesh.indices.append(&mut list);
        start..mesh.indices.len() as u32
    });
    (mesh.indices.len() > first).then_some(ranges)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Surface;

    #[test]
    fn clusters_share_out_the_triangles_by_shader_and_bound_their_own() {
        let mut mesh = ClusteredMesh::default();
        let cube =
            |mesh: &mut Mesh, x: f32, material| mesh.cuboid(Vec3::X * x, Vec3::X * x + 1.0, Surface::new(material, 0));
        mesh.add_cluster(|full, _| cube(full, 0.0, Material::Brick));
        mesh.add_cluster(|_, _| {});
        mesh.add_cluster(|full, simplified| {
            cube(full, 5.0, Material::ShopFront);
            cube(full, 7.0, Material::Matte);
            cube(simplified, 9.0, Material::Window);
        });
        let summary = |it: &MeshCluster| (it.full.clone(), it.simplified.clone(), it.bounds.min.x, it.bounds.max.x);
        assert_eq!(
            Vec::from_iter(mesh.clusters.iter().map(summary)),
            [
                ([0..36, 36..36, 36..36, 36..36], None, 0.0, 1.0),
                ([36..72, 72..72, 72..72, 72..108], Some([0..0, 0..36, 36..36, 36..36]), 5.0, 10.0)
            ]
        );
        assert_eq!(mesh.full.vertices[mesh.full.indices[72] as usize].material, Material::ShopFront as u8);
    }
}
