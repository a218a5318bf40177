//! Static meshes in tiles: uploaded within a budget, then culled, and drawn in more or less detail by distance.

use bytemuck::Pod;
use glam::{DVec3, Vec3};

use super::buffer::{self, Instances};
use super::shadows::{Role, View};
use super::{DrawCounts, Frame, Gpu, Quality};
use crate::geom::{Mesh, MeshVertex};

/// A tile is drawn in full within these distances.
const HIGH_NEAR_M: f32 = 220.0;
const LOW_NEAR_M: f32 = 60.0;
/// Shadows are cast by the full meshes only into maps with texels finer than this.
const NEAR_SHADOW_TEXEL_M: f32 = 0.1;

/// A vertex of a tile, which is relative to the tile's origin.
pub(super) trait TileVertex: Pod {
    fn position(&self) -> Vec3;
}

impl TileVertex for MeshVertex {
    fn position(&self) -> Vec3 {
        self.position.into()
    }
}

pub(super) struct Triangles<V> {
    pub vertices: Vec<V>,
    pub indices: Vec<u32>,
}

impl From<Mesh> for Triangles<MeshVertex> {
    fn from(Mesh { vertices, indices }: Mesh) -> Self {
        Self { vertices, indices }
    }
}

/// A tile before it is uploaded.
pub(super) struct TileSource<V> {
    origin: DVec3,
    meshes: [Triangles<V>; 2],
}

impl<V> TileSource<V> {
    /// The meshes are near, then far.
    pub(super) fn new(origin: DVec3, meshes: [impl Into<Triangles<V>>; 2]) -> Self {
        Self { origin, meshes: meshes.map(Into::into) }
    }
}

/// A mesh on the GPU.
pub(super) struct Uploaded {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    pub index_count: usize,
}

impl Uploaded {
    /// `None` for an empty mesh, whose buffers could not be bound.
    pub(super) fn new<V: Pod>(gpu: &Gpu, label: &str, mesh: &Triangles<V>) -> Option<Self> {
        (!mesh.indices.is_empty()).then(|| Self {
            vertices: buffer::filled(gpu, label, wgpu::BufferUsages::VERTEX, &mesh.vertices),
            indices: buffer::filled(gpu, label, wgpu::BufferUsages::INDEX, &mesh.indices),
            index_count: mesh.indices.len(),
        })
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, instances: std::ops::Range<u32>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.index_count as u32, 0, instances);
    }
}

struct Tile {
    origin: DVec3,
    bounds: [Vec3; 2],
    /// Near, then far.
    meshes: [Option<Uploaded>; 2],
}

struct Draw {
    view: usize,
    tile: usize,
    detail: usize,
    distance_m: f32,
}

pub(super) struct Tiles<V> {
    label: &'static str,
    near_m: f32,
    shown: Vec<Tile>,
    /// The next set: what is still to upload, and what is done. It takes the place of the shown set all at once.
    next: Option<(Vec<TileSource<V>>, Vec<Tile>)>,
    /// Each shown tile's origin, relative to the camera.
    origins: Instances<Vec3>,
    draws: Vec<Draw>,
}

impl<V: TileVertex> Tiles<V> {
    pub(super) const ORIGIN_LAYOUT: wgpu::VertexBufferLayout<'static> =
        Instances::<Vec3>::layout(&wgpu::vertex_attr_array![8 => Float32x3]);

    pub(super) fn new(gpu: &Gpu, label: &'static str, quality: Quality) -> Self {
        let near_m = if quality == Quality::High { HIGH_NEAR_M } else { LOW_NEAR_M };
        Self { label, near_m, shown: Vec::new(), next: None, origins: Instances::new(gpu, label), draws: Vec::new() }
    }

    pub(super) fn replace(&mut self, tiles: impl IntoIterator<Item = TileSource<V>>) {
        self.next = Some((tiles.into_iter().collect(), Vec::new()));
    }

    pub(super) fn is_uploading(&self) -> bool {
        self.next.is_some()
    }

    /// Uploads whole tiles for as long as any budget is left.
    pub(super) fn upload(&mut self, gpu: &Gpu, budget_bytes: &mut usize) {
        let Some((waiting, done)) = &mut self.next else { return };
        while let Some(source) = waiting.pop_if(|_| *budget_bytes > 0) {
            let meshes = || source.meshes.iter();
            let bytes = meshes().map(|mesh| size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..])).sum();
            *budget_bytes = budget_bytes.saturating_sub(bytes);
            let positions = meshes().flat_map(|mesh| &mesh.vertices).map(V::position);
            let bounds = positions.fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
            let meshes = source.meshes.each_ref().map(|mesh| Uploaded::new(gpu, self.label, mesh));
            if meshes.iter().any(Option::is_some) {
                done.push(Tile { origin: source.origin, bounds, meshes });
            }
        }
        if let Some((_, done)) = self.next.take_if(|(waiting, _)| waiting.is_empty()) {
            self.shown = done;
        }
    }

    pub(super) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, views: &[View], counts: &mut DrawCounts) {
        self.origins.items.clear();
        self.draws.clear();
        for (index, tile) in self.shown.iter().enumerate() {
            let origin = frame.camera.near(tile.origin);
            self.origins.items.push(origin);
            let [min, max] = tile.bounds.map(|corner| corner + origin);
            let nearest = Vec3::ZERO.clamp(min, max);
            if f64::from(nearest.truncate().length()) > frame.land.lod().reach_m() {
                continue;
            }
            let distance_m = nearest.length();
            for (view_index, view) in views.iter().enumerate().filter(|(_, view)| view.frustum.touches_box(min, max)) {
                let far = match view.role {
                    Role::Main => distance_m > self.near_m,
                    Role::NearShadows { texel_m } => distance_m > self.near_m || texel_m > NEAR_SHADOW_TEXEL_M,
                    Role::LandShadows => continue,
                };
                let Some(mesh) = &tile.meshes[usize::from(far)] else { continue };
                counts.add(mesh.index_count, 1, view.role == Role::Main);
                self.draws.push(Draw { view: view_index, tile: index, detail: usize::from(far), distance_m });
            }
        }
        self.draws.sort_unstable_by(|a, b| a.distance_m.total_cmp(&b.distance_m).then(a.tile.cmp(&b.tile)));
        self.origins.upload(gpu);
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        pass.set_vertex_buffer(1, self.origins.slice());
        for draw in self.draws.iter().filter(|draw| draw.view == view) {
            if let Some(mesh) = &self.shown[draw.tile].meshes[draw.detail] {
                mesh.draw(pass, draw.tile as u32..draw.tile as u32 + 1);
            }
        }
    }
}
