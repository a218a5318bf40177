//! A mesh that is divided into clusters, each of which is culled and given its level of detail by itself.

use std::ops::Range;

use glam::Vec3;

use super::aabb::Aabb;
use super::mesh::Mesh;

#[derive(Clone, Debug)]
pub(crate) struct MeshCluster {
    pub bounds: Aabb<Vec3>,
    /// The cluster's indices in the full mesh.
    pub full: Range<u32>,
    /// The cluster's indices in the simplified mesh. The range is empty if the full triangles serve at any distance.
    pub simplified: Range<u32>,
}

/// The clusters lie one after another in both meshes, so neighbours in the list can be drawn as one range.
#[derive(Debug, Default)]
pub(crate) struct ClusteredMesh {
    pub full: Mesh,
    pub simplified: Mesh,
    pub clusters: Vec<MeshCluster>,
}

impl ClusteredMesh {
    /// Makes a cluster of whatever `add` appends to the full and the simplified mesh.
    pub(crate) fn add_cluster(&mut self, add: impl FnOnce(&mut Mesh, &mut Mesh)) {
        let lengths =
            |it: &Self| [&it.full, &it.simplified].map(|mesh| (mesh.vertices.len(), mesh.indices.len() as u32));
        let [full, simplified] = lengths(self);
        add(&mut self.full, &mut self.simplified);
        let [full_end, simplified_end] = lengths(self).map(|(_, indices)| indices);
        let vertices = self.full.vertices[full.0..].iter().chain(&self.simplified.vertices[simplified.0..]);
        let bounds = Aabb::from_points(vertices.map(|vertex| Vec3::from(vertex.position)));
        if full_end > full.1 {
            self.clusters.push(MeshCluster {
                bounds,
                full: full.1..full_end,
                simplified: simplified.1..simplified_end,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Surface;

    #[test]
    fn clusters_share_out_the_triangles_and_bound_their_own() {
        let mut mesh = ClusteredMesh::default();
        let cube = |mesh: &mut Mesh, x: f32| mesh.cuboid(Vec3::X * x, Vec3::X * x + 1.0, Surface::matte(0));
        mesh.add_cluster(|full, _| cube(full, 0.0));
        mesh.add_cluster(|_, _| {});
        mesh.add_cluster(|full, simplified| {
            [5.0, 7.0].into_iter().for_each(|x| cube(full, x));
            cube(simplified, 9.0);
        });
        let summary = |it: &MeshCluster| (it.full.clone(), it.simplified.clone(), it.bounds.min.x, it.bounds.max.x);
        assert_eq!(
            Vec::from_iter(mesh.clusters.iter().map(summary)),
            [(0..36, 0..0, 0.0, 1.0), (36..108, 0..36, 5.0, 10.0)]
        );
    }
}
